"""Naming a pattern after the example that it is most like."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from common.batch import Batch
from common.errors import DylinkError
from common.files.discovery import Found, discover
from common.files.reading import ImageLike
from common.numerics.arrays import Floats
from relational.alignment import TIE, Relation, Shape, relation
from relational.invariants import distance, features_of
from relational.parameters import Comparison, Preparation
from relational.preparation import prepare

CLOSE_CALL = 2.0  # an example is aligned too if its Γ is within this many times the nearest one's distance
CONVINCING = 0.9  # until one aligns this well, further examples are tried in the order of their Γ
MOST_TRIED = 100


@dataclass(frozen=True)
class Example:
    name: str
    source: str
    shape: Shape
    gamma: Floats  # normalised


@dataclass(frozen=True)
class Classification:
    best: str
    example: str
    relation: Relation  # of the example to the pattern
    nearest: str  # by Γ alone
    distance: float  # the root mean square difference in Γ/max(Γ) from `example`


class Examples:
    """A folder of examples: a subfolder is a class, and so is an image at the top."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        kind: str = Preparation.prepare,
        comparison: Comparison = Comparison(),
        batch: Batch | None = None,
    ) -> None:
        self.kind, self.comparison = kind, comparison
        found = list(discover([Path(folder)]))
        self.examples = list((batch or Batch()).map(partial(_example, kind, comparison), found, "examples"))
        if not self.examples:
            raise DylinkError(f"{folder}: holds no usable example")

    def classify(self, image: ImageLike) -> Classification:
        """Γ is blind to turns, so of examples that fit alike, as 6 and 9 do, the least turned one wins."""
        pattern = prepare(image, self.kind, self.comparison.plane)
        shape, gamma = Shape(pattern), features_of(pattern.values, self.comparison).normalised
        distances = distance(np.array([each.gamma for each in self.examples]), gamma)
        order, best = np.argsort(distances, kind="stable").tolist(), 0.0
        tried: dict[int, Relation] = {}
        for index in order[:MOST_TRIED]:
            if best >= CONVINCING and distances[index] > CLOSE_CALL * distances[order[0]] + 0.01:
                break
            tried[index] = relation(self.examples[index].shape, shape)
            best = max(best, tried[index].similarity)
        alike = [index for index, each in tried.items() if each.similarity >= best - TIE]
        index = min(alike, key=lambda index: (abs(tried[index].angle) > 45, -tried[index].similarity))
        chosen = self.examples[index]
        return Classification(
            chosen.name, chosen.source, tried[index], self.examples[order[0]].name, round(float(distances[index]), 4)
        )


def _example(kind: str, comparison: Comparison, found: Found) -> Example:
    pattern = prepare(found.path, kind, comparison.plane)
    return Example(found.name, found.source, Shape(pattern), features_of(pattern.values, comparison).normalised)
