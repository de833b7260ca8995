"""The centre lines of strokes: what is left of a drawing when the width of its pen is forgotten."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from common.numerics.arrays import Array, Floats, Mask

FACING = math.cos(math.radians(130))  # two banks at a wider angle face each other; at a smaller one they form a corner
MEETING = math.cos(math.radians(60))  # the angle that is enough where strokes meet, which is deeper than a stroke
LEAST_GAP = 2.0  # pixels between two banks; nearer ones are steps of one bank


def slenderness(depths: Array) -> float:
    """A mask's area over the square of its greatest width: for a bar, its length over its width.

    `depths` are each pixel's distance from the backdrop.
    """
    return float(np.count_nonzero(depths) / (2 * depths.max() - 1) ** 2)


@dataclass(frozen=True)
class Strokes:
    """A mask, read as the trace of a pen."""

    centre_lines: Floats  # the length of centre line in each pixel
    half_width: float  # the usual distance from a centre line to its banks
    depths: Array  # each pixel's distance from the backdrop

    @classmethod
    def of(cls, mask: Mask) -> "Strokes":
        """A centre line runs between two neighbouring pixels whose nearest banks face each other."""
        depths, banks = ndimage.distance_transform_edt(mask, return_indices=True)
        divides = [_Divides.along(axis, banks) for axis in (0, 1)]
        facing_depths = np.concatenate([each.depths[each.cosines < FACING] for each in divides])
        half_width = float(np.median(facing_depths)) if len(facing_depths) else float(depths.max())
        centre_lines = np.zeros(mask.shape, np.float32)
        for each in divides:
            is_junction = (each.cosines < MEETING) & (each.depths > half_width)
            is_kept = (each.cosines < FACING) | is_junction
            for pixels in (each.before, each.after):
                centre_lines[tuple(pixels[:, is_kept])] += each.lengths[is_kept] / 2
        return cls(centre_lines, half_width, depths)

    @property
    def width(self) -> float:
        """That of most of the area. Across a stroke, depths spread evenly from 0 to half its width."""
        return 4 * float(np.median(self.depths[self.depths > 0] - 0.5))

    @property
    def unevenness(self) -> float:
        """The greatest width over the usual one."""
        return float(self.depths.max() / self.half_width)


@dataclass(frozen=True)
class _Divides:
    """The pairs of neighbouring pixels that are nearest to different banks."""

    before: Array  # (2, pairs): row and column
    after: Array
    cosines: Array  # of the angle between the two banks, seen from between the pixels
    depths: Array  # the mean distance to them
    lengths: Array  # of centre line that a pair stands for; so a slanted line weighs no more than an upright one

    @classmethod
    def along(cls, axis: int, banks: Array) -> "_Divides":
        """`banks` is (2, rows, cols): the nearest pixel of the backdrop to each pixel."""
        gaps = np.hypot(*np.diff(banks, axis=axis + 1))
        before = np.array(np.nonzero(gaps >= LEAST_GAP))
        after = before + np.eye(2, dtype=int)[:, [axis]]
        middle = (before + after) / 2
        first, second = (banks[:, rows, cols] - middle for rows, cols in (before, after))
        first_depths, second_depths = np.hypot(*first), np.hypot(*second)
        cosines = (first * second).sum(axis=0) / (first_depths * second_depths)
        lengths = np.abs(first - second)[axis] / gaps[tuple(before)]
        return cls(before, after, cosines, (first_depths + second_depths) / 2, lengths)
