"""How well a gallery names images whose objects are known."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from common import store
from common.batch import Batch
from common.files.discovery import Found, discover
from common.shell import console
from dylinkgm.recognizer.gallery import Gallery
from dylinkgm.results import DIGITS, UNKNOWN

ALL = "(all)"
COUNTS = "named", "misnamed", "unknown", "strangers", "strangers_named"


@dataclass(frozen=True, slots=True)
class Trial:
    found: Found
    truth: str
    is_enrolled: bool
    best: str | None
    view: str | None
    score: float

    @property
    def is_best(self) -> bool:
        return self.best == self.truth

    def label(self, threshold: float) -> str | None:
        return self.best if self.score >= threshold else None

    def answer(self, threshold: float) -> str | None:
        """What `correct` goes by: an enrolled object's best match, and a stranger's label."""
        return self.best if self.is_enrolled else self.label(threshold)

    def is_correct(self, threshold: float) -> bool:
        return self.answer(threshold) == (self.truth if self.is_enrolled else None)

    def counts(self, threshold: float) -> list[str]:
        """Which of COUNTS it adds to."""
        if not self.is_enrolled:
            return ["strangers"] + ["strangers_named"] * (self.label(threshold) is not None)
        return ["unknown" if self.label(threshold) is None else "named" if self.is_best else "misnamed"]


@dataclass(frozen=True)
class Tally:
    trials: list[Trial]
    threshold: float

    def by_object(self) -> dict[str, list[Trial]]:
        groups = defaultdict(list)
        for trial in self.trials:
            groups[trial.truth].append(trial)
        return dict(sorted(groups.items()))

    def rows(self) -> list[dict[str, Any]]:
        """One for each object, and a last one for all."""
        rows = [self._row(name, trials) for name, trials in self.by_object().items()]
        return [*rows, self._row(ALL, self.trials) | {"confusions": []}] if rows else []

    def _row(self, name: str, trials: list[Trial]) -> dict[str, Any]:
        counts = Counter(count for trial in trials for count in trial.counts(self.threshold))
        wrong = Counter(trial.answer(self.threshold) for trial in trials if not trial.is_correct(self.threshold))
        correct = len(trials) - wrong.total()
        return {
            "object": name,
            "images": len(trials),
            "correct": correct,
            "accuracy": round(correct / len(trials), DIGITS),
            "named": counts["named"],
            "confusions": [{"name": other or UNKNOWN, "count": count} for other, count in wrong.most_common()],
            **{key: counts[key] for key in COUNTS},
            "threshold": self.threshold,
        }

    def headline(self) -> list[str]:
        """What a user would get."""
        total = self._row(ALL, self.trials)
        known, strangers = total["images"] - total["strangers"], total["strangers"]

        def share(key: str, count: int) -> str:
            return f"{total[key]} ({100 * total[key] / count:.1f}%)"

        lines = []
        if known:
            lines.append(
                f"Of {known} images of enrolled objects: {share('named', known)} named rightly, "
                f"{share('misnamed', known)} named wrongly, {share('unknown', known)} unknown."
            )
        if strangers:
            lines.append(f"Of {strangers} images of strangers: {share('strangers_named', strangers)} named.")
        return [*lines, f"The threshold is {self.threshold:g}."]


def threshold_at(rate: float, trials: list[Trial]) -> float | None:
    """The lowest that names no more than this share of the strangers; None if that share is less than one of them."""
    scores = sorted((each.score for each in trials if not each.is_enrolled), reverse=True)
    allowed = math.floor(rate * len(scores) + 1e-9)
    return min(round(scores[allowed] + 10**-DIGITS, DIGITS), 1.0) if 0 < allowed < len(scores) else None


def evaluate(gallery: Gallery, inputs: Sequence[Path], name: str | None, batch: Batch) -> list[Trial]:
    enrolled = frozenset(gallery.objects)
    trials = list(batch.map(partial(_trial, gallery, enrolled), discover(inputs, name=name), "images"))
    if strangers := sorted({each.truth for each in trials} - enrolled):
        console.note(f"Not enrolled, and so counted as strangers: {console.some(strangers)}")
    return trials


def _trial(gallery: Gallery, enrolled: frozenset[str], found: Found) -> Trial:
    truth, answer = store.as_utf8(found.name), gallery.recognize(found.path)
    return Trial(found, truth, truth in enrolled, answer.best, answer.view, answer.score)
