"""The paper's units S and C: every shift of every detail, compared with a transformed pattern.

Δ is never stored. Where a detail s is zero, t adds as much to δ as to τ. So τ − δ is a sum over the
detail's own few pixels: of 2·min(t, s) − s for the absolute difference, and of 2·t·s − s² for the squared one.
"""

from dataclasses import dataclass

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, starts_of
from common.numerics.compiled import inlined, kernel
from common.numerics.lanes import Lanes, load, maximum, minimum, store
from relational.transformations import Transformed

TILE_ROWS, TILE_COLS = 4, 16  # shifts that the kernel takes together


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
        _accumulate(
            canvas,
            canvas.cumsum(axis=0, dtype=np.float64).cumsum(axis=1),
            margin,
            offsets,
            self.values,
            self.starts,
            self.boxes,
            self.kind == "absolute",
            self.gain,
            losses,
            needs,
            self.reach,
            sums,
        )
        return Section(sums[: rows + self.reach, : cols + self.reach], pattern.corner - self.reach)


@inlined
def _compared(canvas: Floats, at: int, value: float, by_minimum: bool) -> Lanes:
    return minimum(load(canvas, at, 16), value) if by_minimum else load(canvas, at, 16) * value


@inlined
def _add(sums: Floats, at: int, overlap: Lanes, gain: float, loss: float) -> None:
    store(sums, at, load(sums, at, 16) + maximum(overlap * gain - loss, 0.0))


@kernel
def _accumulate(
    canvas: Floats,
    masses: Array,
    margin: int,
    offsets: Array,
    values: Floats,
    starts: Ints,
    boxes: Ints,
    by_minimum: bool,
    gain: float,
    losses: Floats,
    needs: Array,
    reach: int,
    sums: Floats,
) -> None:
    """Add each detail's α to `sums`. `masses` is the canvas's integral image."""
    width, across = canvas.shape[1], sums.shape[1]
    for detail in range(len(boxes)):
        top, left, bottom, right = boxes[detail, 0], boxes[detail, 1], boxes[detail, 2], boxes[detail, 3]
        for row in range(margin - bottom, len(canvas) - margin - top, TILE_ROWS):
            for col in range(margin - right, width - margin - left, TILE_COLS):
                above, below = masses[row + top - 1], masses[row + bottom + TILE_ROWS - 1]
                first, last = col + left - 1, col + right + TILE_COLS - 1
                if below[last] - below[first] - above[last] + above[first] <= needs[detail]:
                    continue
                a = b = c = d = load(canvas, 0, 16)  # zeros
                for pixel in range(np.uint64(starts[detail]), np.uint64(starts[detail + 1])):
                    at, value = row * width + col + offsets[pixel], values[pixel]
                    a, b = (
                        a + _compared(canvas, at, value, by_minimum),
                        b + _compared(canvas, at + width, value, by_minimum),
                    )
                    c = c + _compared(canvas, at + 2 * width, value, by_minimum)
                    d = d + _compared(canvas, at + 3 * width, value, by_minimum)
                at = (row - margin + reach) * across + col - margin + reach
                _add(sums, at, a, gain, losses[detail])
                _add(sums, at + across, b, gain, losses[detail])
                _add(sums, at + 2 * across, c, gain, losses[detail])
                _add(sums, at + 3 * across, d, gain, losses[detail])
