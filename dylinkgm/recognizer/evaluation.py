"""How well a gallery names images whose objects are known."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from common import store
from common.batch import Batch
from common.files.discovery import Found, discover
from common.shell import console
from dylinkgm.recognizer.gallery import Gallery
from dylinkgm.results import UNKNOWN, Recognition

MOST_MISTAKES = 200  # that are kept to be shown
ALL = "(all)"


@dataclass
class Tally:
    """An enrolled object is right when it is the best match; any other when it is left unknown."""

    enrolled: set[str]
    answers: dict[str, Counter[str | None]] = field(default_factory=lambda: defaultdict(Counter))
    named: Counter[str] = field(default_factory=Counter)  # right, and with a score above the threshold
    mistakes: list[tuple[Found, Recognition]] = field(default_factory=list)

    def count(self, found: Found, recognition: Recognition) -> None:
        truth = store.as_utf8(found.name)
        answer = recognition.best if truth in self.enrolled else recognition.label
        self.answers[truth][answer] += 1
        self.named[truth] += recognition.label == truth
        if answer != self.expected(truth) and len(self.mistakes) < MOST_MISTAKES:
            self.mistakes.append((found, recognition))

    def expected(self, truth: str) -> str | None:
        return truth if truth in self.enrolled else None

    def rows(self) -> list[dict[str, Any]]:
        """One for each object, and a last one for all."""
        rows = []
        for truth, answers in sorted(self.answers.items()):
            wrong = [
                {"name": name or UNKNOWN, "count": count}
                for name, count in answers.most_common()
                if name != self.expected(truth)
            ]
            rows.append(_row(truth, answers.total(), answers[self.expected(truth)], self.named[truth], wrong))
        totals = (sum(row[key] for row in rows) for key in ("images", "correct", "named"))
        return [*rows, _row(ALL, next(totals), next(totals), next(totals), [])] if rows else []


def _row(name: str, images: int, correct: int, named: int, confusions: list[Any]) -> dict[str, Any]:
    accuracy = round(correct / images, 4)
    return {
        "object": name,
        "images": images,
        "correct": correct,
        "accuracy": accuracy,
        "named": named,
        "confusions": confusions,
    }


def evaluate(
    gallery: Gallery, inputs: Sequence[Path], name: str | None, threshold: float | None, batch: Batch
) -> Tally:
    tally = Tally(set(gallery.objects))
    for found, recognition in batch.map(
        partial(_recognized, gallery, threshold), discover(inputs, name=name), "images"
    ):
        tally.count(found, recognition)
    if strangers := sorted(tally.answers.keys() - tally.enrolled):
        console.note(f"Not enrolled, and so right when unknown: {console.some(strangers)}")
    return tally


def _recognized(gallery: Gallery, threshold: float | None, found: Found) -> tuple[Found, Recognition]:
    return found, gallery.recognize(found.path, threshold)
