"""Poses of one pattern on another, and the choice among them.

A point is a complex number, row + j·col, from its pattern's centroid. A pose is a pair of them, (factor, landing),
and carries the point p of the first pattern to factor · p + landing on the second.
"""

import math
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats
from common.numerics.compiled import inlined

SAME_TURN = 15  # degrees within which two poses are one answer


class Fits(NamedTuple):
    """Poses, and how well each fits."""

    poses: Array  # (poses, 2) complex
    similarities: Array

    @property
    def best(self) -> float:
        """The highest similarity."""
        return float(self.similarities.max())

    def distinct(self, count: int) -> "Fits":
        """The best so many, best first, of which no two have nearly the same turn."""
        turns, left = np.angle(self.poses[:, 0]), self.similarities.astype(float)
        chosen: list[int] = []
        while len(chosen) < count and left.max() > -math.inf:
            chosen.append(int(left.argmax()))
            left[np.cos(turns - turns[chosen[-1]]) > math.cos(math.radians(SAME_TURN))] = -math.inf
        return Fits(self.poses[chosen], self.similarities[chosen])

    def least_turned(self, tie: float) -> int:
        """The index of the best pose; of those within `tie` of the best, as a symmetry gives, the least turned."""
        turns = np.abs(np.angle(self.poses[:, 0], deg=True))
        is_alike = self.similarities >= self.best - tie
        is_least = is_alike & (turns <= turns[is_alike].min() + SAME_TURN / 2)
        return int(np.where(is_least, self.similarities, -math.inf).argmax())


def around(count: int) -> Array:
    """So many factors that turn in equal steps, from 0°."""
    return np.exp(2j * np.pi * np.arange(count) / count)


def every_pose(factors: Array, landings: Array) -> Array:
    """(poses, 2): each factor with each landing."""
    return np.column_stack([np.repeat(factors, len(landings)), np.tile(landings, factors.size)])


@inlined
def is_within(field: Floats, place: complex) -> bool:
    """Whether the four pixels round `place`, measured from the pixel (0, 0), all lie on the field."""
    return bool(0 <= place.real < field.shape[0] - 1 and 0 <= place.imag < field.shape[1] - 1)


@inlined
def with_slopes(field: Floats, place: complex) -> tuple[float, float, float]:
    """The bilinear value of a (rows, cols) field at a place within it, and its derivatives down and across."""
    row, col = int(place.real), int(place.imag)
    down, across = place.real - row, place.imag - col
    upper_slope = field[row, col + 1] - field[row, col]
    lower_slope = field[row + 1, col + 1] - field[row + 1, col]
    upper = field[row, col] + upper_slope * across
    lower = field[row + 1, col] + lower_slope * across
    return upper + (lower - upper) * down, lower - upper, upper_slope + (lower_slope - upper_slope) * down
