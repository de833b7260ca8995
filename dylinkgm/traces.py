"""A match's course: g-cell activity over time."""

from dataclasses import dataclass
from typing import Any, ClassVar

from common.numerics.arrays import Floats, Ints, check_indices, check_shapes
from common.store import Record


@dataclass(frozen=True)
class Trace(Record):
    kind: ClassVar[str] = "trace"
    name: str  # of the input's object
    quantity: str
    cells: tuple[str, ...]  # each g-cell's object
    activities: Floats  # (iterations, g-cells)
    leaders: Ints  # the g-cells of the winner and the runners-up
    settled: int | None = None  # the iteration from which the strongest g-cell held still

    def validate(self) -> None:
        check_shapes((self.activities, (len(self.activities), len(self.cells))), (self.leaders, (None,)))

    def __post_init__(self) -> None:
        check_indices([(self.leaders, min(len(self.cells), self.activities.shape[1]))])

    def summary(self) -> dict[str, Any]:
        return {
            "object": self.name,
            "winner": self.cells[self.leaders[0]],
            "g-cells": len(self.cells),
            "iterations": len(self.activities),
            "settled": self.settled,
        }
