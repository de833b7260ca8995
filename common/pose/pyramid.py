"""The pose method's counterpart of a Morlet block: pooled responses at levels half an octave apart."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from common.numerics.arrays import Floats, Ints, check_range, check_shapes, starts_of
from common.numerics.compiled import inlined, single
from common.store import Record
from common.views import LONGEST_PICTURE, View

MARGIN = 6  # pixels of backdrop round a view's picture, and round every level made from it
CORNER = MARGIN - 0.5  # x and y of the top left corner inside the margin; pixel centres are whole numbers
STEP = 2**0.5  # a level's pixels against the next finer level's
MAX_LEVELS = 16
SIZES = (STEP ** np.arange(MAX_LEVELS)).astype(np.float32)  # of each level's pixels
DIRECTIONS = 12
CHANNELS = 16  # of a field: the directions, then these
RED, GREEN, BLUE, ON_OBJECT = range(DIRECTIONS, CHANNELS)
ONLY_DIRECTIONS = (np.arange(CHANNELS) < DIRECTIONS).astype(np.float32)  # weights that leave the colours out


class Level(NamedTuple):
    """One field's place among the points."""

    number: int
    start: int
    rows: int
    cols: int


@dataclass(frozen=True)
class Pyramid(Record):
    """A field has one point for every 2x2 pixels of its level. The levels' points lie end to end."""

    kind: ClassVar[str] = "pyramid"
    view: View
    is_model: bool  # framed as a view to enrol, not as a scene to search
    shapes: Ints  # (levels, 2): each field's rows and columns
    fields: Floats  # (backdrops, points, CHANNELS); the first backdrop is the photograph's own

    def validate(self) -> None:
        check_levels(self.shapes, self.view)
        check_shapes((self.fields, (None, None, CHANNELS)))
        check_range(self.fields, 0, 1000)

    def __post_init__(self) -> None:
        if self.fields.shape[1:] != (self.starts[-1], CHANNELS) or self.shapes.min() < 2:
            raise ValueError("the fields do not fit the levels")

    @cached_property
    def starts(self) -> Ints:
        return level_starts(self.shapes)

    def level(self, index: int) -> Floats:
        """(rows, cols, CHANNELS)."""
        start, stop = self.starts[index : index + 2]
        return self.fields[0, start:stop].reshape(*self.shapes[index], CHANNELS)

    def summary(self) -> dict[str, Any]:
        return {
            "object": self.view.name,
            "framed as": "view" if self.is_model else "scene",
            "working size": "{1}x{0}".format(*self.view.picture.shape),
            "levels": len(self.shapes),
            "backdrops": len(self.fields),
        }


def check_levels(shapes: Ints, view: View) -> None:
    check_shapes((shapes, (None, 2)))
    check_range(np.array(len(shapes)), 1, MAX_LEVELS)
    check_range(shapes, 2, LONGEST_PICTURE // 2)
    check_range(np.array(view.picture.shape[:2]), 2 * MARGIN + 1, LONGEST_PICTURE)


def level_starts(shapes: Ints) -> Ints:
    """Where each level of these rows and columns starts when they lie end to end, and where the last one ends."""
    return starts_of(shapes.prod(axis=1))


@inlined
def in_pixels(point: int, level: int) -> float:
    """A row or column of a level's field, in the finest level's pixels from the CORNER."""
    return single(2 * point + 1 - MARGIN) * SIZES[level]  # type: ignore[no-any-return]


@inlined
def on_field(pixels: float, level: int) -> float:
    """The inverse of `in_pixels`."""
    return single(pixels * 0.5 / SIZES[level] + (MARGIN - 1) / 2)
