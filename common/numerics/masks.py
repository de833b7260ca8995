"""What every way of telling an object from its backdrop needs."""

from functools import reduce

import numpy as np
from PIL import Image, ImageDraw

from common.numerics.arrays import Array, Mask

SPECK = 0.02  # a patch smaller than this share of the largest is dirt


def border_of(values: Array) -> Array:
    """The pixels along the four sides, end to end."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def backdrop_of(border: Array, share: float) -> tuple[Array, float]:
    """The median colour of a (pixels, channels) border, and the most that this `share` of it differs from that."""
    colour = np.sort(border, axis=0)[len(border) // 2]
    return colour, noise_of(border - colour, share)


def noise_of(residuals: Array, share: float) -> float:
    """The most that this `share` of (pixels, channels) residuals reach in any channel."""
    return float(np.sort(largest_of(residuals))[int(share * len(residuals))])


def largest_of(residuals: Array) -> Array:
    """The largest magnitude among each pixel's channels. `max` is slow along so short an axis."""
    return np.asarray(reduce(np.maximum, np.abs(residuals).T))


def without_specks(mask: Mask) -> Mask:
    from scipy.ndimage import label

    patches, _ = label(mask, np.ones((3, 3)))
    areas = np.bincount(patches.ravel(), minlength=2)
    areas[0] = 0
    return np.asarray((areas > SPECK * areas.max())[patches])


def extremes(values: Array, reach: int, choose: np.ufunc) -> Array:
    """`np.maximum` or `np.minimum` over the square round each point. scipy's filters take five times as long."""
    result = values.copy()
    for lines in (result, result.T):
        for _ in range(reach):
            pairs = choose(lines[:-1], lines[1:])
            lines[:-1] = pairs
            choose(lines[1:], pairs, out=lines[1:])
    return result


def convex_hull(mask: Mask) -> Mask:
    """Something in `mask` must be true."""
    from scipy.spatial import ConvexHull

    rows = np.flatnonzero(mask.any(axis=1))
    lefts, rights = mask[rows].argmax(axis=1), mask.shape[1] - mask[rows, ::-1].argmax(axis=1) - 1
    corners = np.concatenate([np.c_[x, y] for x in (lefts, rights + 0.5) for y in (rows, rows + 0.5)])
    canvas = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(canvas).polygon(corners[ConvexHull(corners).vertices].astype(int).ravel().tolist(), fill=1)
    return np.asarray(np.asarray(canvas) | mask)


def bounds(values: Array) -> tuple[slice, slice]:
    """The rows and columns of the rectangle round what is not zero. Something must be."""
    rows, cols = np.flatnonzero(values.any(axis=1)), np.flatnonzero(values.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(cols[0], cols[-1] + 1)
