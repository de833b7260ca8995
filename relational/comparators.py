"""The paper's units S and C: every shift of every detail, compared with a transformed pattern.

Δ is never stored. Where a detail s is zero, t adds as much to δ as to τ. So τ − δ is a sum over the
detail's own few pixels: of 2·min(t, s) − s for the absolute difference, and of 2·t·s − s² for the squared one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, starts_of
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import WIDTH, Vector, load, maximum, minimum, store
from relational.transformations import Transformed

TILE_ROWS, TILE_COLS = 4, WIDTH  # shifts that the kernel takes together

assert TILE_ROWS == 4  # `_overlaps` keeps that many rows in registers


@dataclass(frozen=True)
class Section:
    """A value for every shift j that makes the two patterns meet."""

    values: Floats
    first: Array  # the (row, col) shift of values[0, 0]

    def every(self, step: int) -> "Section":
        """The shifts that are multiples of `step`."""
        skip = -self.first % step
        return Section(self.values[skip[0] :: step, skip[1] :: step], self.first + skip)


class Comparator:
    """Holds the details' pixels that are not zero."""

    def __init__(self, details: Floats, corners: Array, kind: str) -> None:
        self.kind, self.side = kind, details.shape[1]
        used = details.any(axis=(1, 2))
        details, corners = details[used], corners[used]
        windows, rows, cols = np.nonzero(details)
        self.values, self.starts = (
            details[windows, rows, cols],
            starts_of(np.bincount(windows, minlength=len(details))),
        )
        self.points = (np.column_stack([rows, cols]) + corners[windows]).astype(np.int32)
        ends = (function.reduceat(self.points, self.starts[:-1]) for function in (np.minimum, np.maximum))
        self.boxes = np.hstack(list(ends)) if len(details) else np.empty((0, 4), np.int32)
        self.reach = int(self.points.max(initial=0))
        self.gain = 1.0 if kind == "product" else 2.0
        power = {"absolute": self.values, "squared": self.values**2, "product": 0 * self.values}[kind]
        self.losses = np.bincount(windows, power, len(details)).astype(np.float32)
        # No shift has α above 0 unless at least this much of t lies under the detail.
        self.needs = self.losses / (2 * (details.max(axis=(1, 2), initial=0) if kind == "squared" else 1))

    def tau(self, pattern: Transformed) -> float:
        """τ: δ for an empty detail."""
        return float((pattern.values.astype(np.float64) ** (2 if self.kind == "squared" else 1)).sum())

    def activity(self, pattern: Transformed) -> Section:
        """β: the sum of α over the details. The product needs no threshold, so its α is δ."""
        return self._sum(pattern, True)

    def delta(self, pattern: Transformed) -> Section:
        """δ, if this holds just one detail."""
        section = self._sum(pattern, False)
        values = section.values if self.kind == "product" else self.tau(pattern) + self.losses.sum() - section.values
        return Section(values.astype(np.float32), section.first)

    def _sum(self, pattern: Transformed, thresholded: bool) -> Section:
        rows, cols = pattern.values.shape
        margin = self.side + TILE_COLS
        canvas = np.zeros((rows + 2 * margin, cols + 2 * margin), np.float32)
        canvas[margin:-margin, margin:-margin] = pattern.values
        sums = np.zeros((rows + self.reach + TILE_ROWS, cols + self.reach + TILE_COLS), np.float32)
        offsets = self.points @ np.array([canvas.shape[1], 1])
        losses, needs = (self.losses, self.needs) if thresholded else (0 * self.losses, 0 * self.needs)
        details = _Details(offsets, self.values, self.starts, self.boxes, losses, needs, self.reach)
        masses = canvas.cumsum(axis=0, dtype=np.float64).cumsum(axis=1)
        _accumulate(_Canvas(canvas, masses, margin), details, self.kind == "absolute", self.gain, sums)
        return Section(sums[: rows + self.reach, : cols + self.reach], pattern.corner - self.reach)


class _Canvas(NamedTuple):
    values: Floats  # t, with a margin of zeros
    masses: Array  # its integral image
    margin: int


class _Details(NamedTuple):
    offsets: Array  # of each pixel on the canvas, at the shift 0
    values: Floats
    starts: Ints  # of each detail's pixels
    boxes: Ints  # (details, 4): top, left, bottom and right
    losses: Floats
    needs: Array
    reach: int  # the last row or column of any


@kernel
def _accumulate(canvas: _Canvas, details: _Details, by_minimum: bool, gain: float, sums: Floats) -> None:
    """sums[j] += Σ over details of max(gain · overlap(j) − loss, 0), for every shift j, a tile of them at a time."""
    rows, cols = canvas.values.shape
    across = sums.shape[1]
    for detail in range(len(details.boxes)):
        box = details.boxes[detail]
        top, left, bottom, right = box[0], box[1], box[2], box[3]
        for row in range(canvas.margin - bottom, rows - canvas.margin - top, TILE_ROWS):
            for col in range(canvas.margin - right, cols - canvas.margin - left, TILE_COLS):
                above, below = canvas.masses[row + top - 1], canvas.masses[row + bottom + TILE_ROWS - 1]
                first, last = col + left - 1, col + right + TILE_COLS - 1
                if below[last] - below[first] - above[last] + above[first] <= details.needs[detail]:
                    continue
                overlaps = _overlaps(canvas.values, row * cols + col, details, detail, by_minimum)
                corner = (row - canvas.margin + details.reach) * across + col - canvas.margin + details.reach
                for down in range(TILE_ROWS):
                    at = corner + down * across
                    alpha = maximum(overlaps[down] * gain - details.losses[detail], 0.0)
                    store(sums, at, load(sums, at, WIDTH) + alpha)


@inlined
def _overlaps(canvas: Floats, shift: int, details: _Details, detail: int, by_minimum: bool) -> tuple[Vector, ...]:
    """Σ min(t, s), or Σ t · s, over a detail's pixels: for each row of the tile that starts at this `shift`."""
    width = canvas.shape[1]
    first = second = third = fourth = load(canvas, 0, WIDTH)  # the margin's zeros
    for pixel in range(np.uint64(details.starts[detail]), np.uint64(details.starts[detail + 1])):
        at = shift + details.offsets[pixel]
        value = details.values[pixel]
        first = first + _compared(canvas, at, value, by_minimum)
        second = second + _compared(canvas, at + width, value, by_minimum)
        third = third + _compared(canvas, at + 2 * width, value, by_minimum)
        fourth = fourth + _compared(canvas, at + 3 * width, value, by_minimum)
    return first, second, third, fourth


@inlined
def _compared(canvas: Floats, at: int, value: float, by_minimum: bool) -> Vector:
    return minimum(load(canvas, at, WIDTH), value) if by_minimum else load(canvas, at, WIDTH) * value
