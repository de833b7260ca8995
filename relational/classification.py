"""Naming a pattern after the example that it is most like."""

import os
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from common.batch import Batch
from common.errors import DylinkError
from common.files.discovery import Found, discover
from common.files.reading import ImageLike
from common.numerics.arrays import Array
from relational.alignment import FITTING
from relational.invariants import distance
from relational.parameters import Comparison, Preparation
from relational.relations import Description, Match, Relation, descriptions

CLOSE_CALL = 2.0  # an example is always tried if its Γ is within this many times the nearest one's distance
PROMISING = 0.6  # an example whose activity is this similar is aligned at once,
CONVINCING = 0.9  # and this overlap spares the examples that are no close call
MOST_TRIED = 100
CONTENDING = 0.7  # of the best similarity of activity: an example that reaches this is always aligned
UPRIGHT = 45  # degrees


@dataclass(frozen=True)
class Example:
    """One way to read an image of a class."""

    name: str
    source: str
    description: Description


@dataclass(frozen=True)
class Classification:
    """The class of a pattern, and how its example lies against it."""

    best: str
    example: str  # the file
    relation: Relation  # of the example to the pattern
    nearest: str  # the class by Γ alone
    distance: float  # the root mean square difference in Γ/max(Γ) from `example`


class _Trial(NamedTuple):
    example: Example
    match: Match


class Examples:
    """A folder of examples: a subfolder is a class, and so is an image at the top.

    `kind` is one of the choices of `Preparation`. Without `refine` no pattern is laid on another, as in the paper.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        kind: str = Preparation.prepare,
        comparison: Comparison = Comparison(),
        batch: Batch | None = None,
        *,
        refine: bool = True,
    ) -> None:
        self.kind, self.comparison, self.refine = kind, comparison, refine
        found = list(discover([Path(folder)]))
        read = (batch or Batch()).map(partial(_examples, kind, comparison), found, "examples")
        self.examples = list(chain.from_iterable(read))
        if not self.examples:
            raise DylinkError(f"{folder}: holds no usable example")
        self._gammas = np.array([each.description.gamma for each in self.examples])

    def classify(self, image: ImageLike) -> Classification:
        """The class of an image file or array. Of examples that fit alike, as 6 and 9 do, an upright one wins."""
        probes = descriptions(image, self.kind, self.comparison)
        distances = [distance(self._gammas, probe.gamma) for probe in probes]
        trials = list(chain.from_iterable(map(self._by_activity, probes, distances)))
        example, match = _winner(_refined(trials) if self.refine else trials)
        nearest = self.examples[int(distances[0].argmin())]
        return Classification(example.name, example.source, match.relation, nearest.name, match.distance)

    def _by_activity(self, probe: Description, distances: Array) -> list[_Trial]:
        """The examples in the order of their Γ, until alignment has found one convincing and the rest are far."""
        trials, is_convinced = [], False
        close = CLOSE_CALL * distances.min() + 0.01
        for index in np.argsort(distances, kind="stable")[:MOST_TRIED].tolist():
            if is_convinced and distances[index] > close:
                break
            match = Match.of(self.examples[index].description, probe)
            trials.append(_Trial(self.examples[index], match))
            if self.refine and not is_convinced and match.fits.best >= PROMISING:
                is_convinced = match.refined.fits.best >= CONVINCING
        return trials


def _refined(trials: list[_Trial]) -> list[_Trial]:
    """Aligned in the order of their activity's similarity, until one fits and the rest trail."""
    ranked = sorted(trials, key=lambda each: each.match.fits.best, reverse=True)
    contending = CONTENDING * ranked[0].match.fits.best
    refined, best = [], 0.0
    for example, match in ranked:
        if best >= FITTING and match.fits.best < contending:
            break
        refined.append(_Trial(example, match.refined))
        best = max(best, refined[-1].match.fits.best)
    return refined


def _winner(trials: list[_Trial]) -> _Trial:
    best = max(each.match.fits.best for each in trials)
    alike = [each for each in trials if each.match.fits.best >= best - each.match.tie]
    return max(alike, key=lambda each: (abs(each.match.relation.angle) <= UPRIGHT, each.match.fits.best))


def _examples(kind: str, comparison: Comparison, found: Found) -> list[Example]:
    return [Example(found.name, found.source, each) for each in descriptions(found.path, kind, comparison)]
