"""From one level's picture to its field: the odd response of one short wavelet, rectified, tuned and pooled.

The wavelet is separable, so its odd part is Im(down · across) = Re down · Im across + Im down · Re across. One short
vector holds both products for all six orientations: the first in its lower half and the second in its upper half.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from common.files.images import LUMA
from common.numerics.arrays import Floats, aligned, aligned_copy
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import Vector, largest, load, maximum, picker, store
from common.pose.pyramid import CHANNELS, DIRECTIONS
from gtvq import wavelets
from gtvq.pose.parameters import Levels
from gtvq.pose.shrinking import PLANES, clamped

REACH = 3  # taps on each side of the filter's centre
TAPS = 2 * REACH + 1
ORIENTATIONS = DIRECTIONS // 2
HALF = CHANNELS // 2
POOLED = 4  # rows and columns of pixels that a point averages

assert ORIENTATIONS <= HALF
assert DIRECTIONS + PLANES == CHANNELS
_lower_half, _upper_half = picker(*range(HALF)), picker(*range(HALF, CHANNELS))
_both_signs = picker(*range(ORIENTATIONS), *range(HALF, HALF + ORIENTATIONS), *[0] * PLANES)
_widened = picker(*[*range(PLANES)] * (CHANNELS // PLANES))
_with_colours = picker(*range(DIRECTIONS), *range(CHANNELS, CHANNELS + PLANES))


class _Wavelet(NamedTuple):
    down: Floats  # (TAPS, CHANNELS)
    across: Floats
    tuning: float


class Scratch(NamedTuple):
    grey: Floats  # the level's brightness row by row, continued by REACH rows above and below
    filtered: Floats  # (cols + 2 REACH, CHANNELS): one row, filtered down and continued to both sides
    tuned: Floats  # (cols, CHANNELS): that row's directions and colours
    recent: Floats  # (POOLED, cols / 2, CHANNELS): the last such rows, pooled across; row r lies at r mod POOLED

    @classmethod
    def up_to(cls, rows: int, cols: int) -> "Scratch":
        return cls(
            grey=np.empty((rows + 2 * REACH) * cols, np.float32),
            filtered=aligned(cols + 2 * REACH, CHANNELS),
            tuned=aligned(cols, CHANNELS),
            recent=aligned(POOLED, cols // 2, CHANNELS),
        )


def respond(picture: Floats, levels: Levels, scratch: Scratch, field: Floats) -> None:
    """Fill the (rows / 2, cols / 2, CHANNELS) `field` from the (rows, cols, PLANES) `picture`."""
    _respond(picture, _wavelet(levels), scratch, field)


@cache
def _wavelet(levels: Levels) -> _Wavelet:
    offsets, width = np.arange(-REACH, REACH + 1), wavelets.window(levels.wavelength, levels.sigma)
    waves = wavelets.wave_vectors(levels.wavelength, np.arange(ORIENTATIONS), ORIENTATIONS)
    down, across = (wavelets.factor(offsets, width, each) for each in waves)

    def halves(lower: Floats, upper: Floats) -> Floats:
        return aligned_copy(np.hstack([np.pad(each, ((0, 0), (0, HALF - ORIENTATIONS))) for each in (lower, upper)]))

    return _Wavelet(halves(down.real, down.imag), halves(across.imag, across.real), single(levels.tuning))


@kernel
def _respond(picture: Floats, wavelet: _Wavelet, scratch: Scratch, field: Floats) -> None:
    """field[r, c] = Σ w[i] w[j] tuned[2r − 1 + i, 2c − 1 + j], with w = (1, 3, 3, 1) / 8 and the border continued."""
    _fill_grey(picture, scratch.grey)
    rows = 2 * field.shape[0]
    for row in range(rows):
        _filter_down(scratch.grey, row, picture.shape[1], wavelet, scratch.filtered)
        _filter_across(scratch.filtered, picture[row], wavelet, scratch.tuned)
        _pool_across(scratch.tuned, picture.shape[1], scratch.recent[row % POOLED])
        if row == rows - 1 or (row > 0 and row % 2 == 0):
            point_row = (row - 1) // 2
            _pool_down(scratch.recent, 2 * point_row, rows, field[point_row])


@inlined
def _fill_grey(picture: Floats, grey: Floats) -> None:
    rows, cols, _ = picture.shape
    for row in range(rows + 2 * REACH):
        pixels = picture[clamped(row - REACH, rows)]
        greys = grey[row * cols :]
        for col in range(cols):
            greys[col] = pixels[col, 0] * LUMA[0] + pixels[col, 1] * LUMA[1] + pixels[col, 2] * LUMA[2]


@inlined
def _filter_down(grey: Floats, row: int, cols: int, wavelet: _Wavelet, filtered: Floats) -> None:
    """filtered[c] = Σ down[t] · grey[row − REACH + t, c − REACH]"""
    for col in range(cols + 2 * REACH):
        top = np.uint64(row * cols + clamped(col - REACH, cols))
        total = load(wavelet.down, 0, CHANNELS) * grey[top]
        for tap in range(1, TAPS):
            total = total + load(wavelet.down, tap * CHANNELS, CHANNELS) * grey[top + np.uint64(tap * cols)]
        store(filtered, col * CHANNELS, total)


@inlined
def _filter_across(filtered: Floats, pixels: Floats, wavelet: _Wavelet, tuned: Floats) -> None:
    """tuned[c] = the directions of Σ across[t] · filtered[c + t], and then the pixel's own PLANES."""
    for col in range(len(pixels)):
        total = load(wavelet.across, 0, CHANNELS) * load(filtered, col * CHANNELS, CHANNELS)
        for tap in range(1, TAPS):
            weights = load(wavelet.across, tap * CHANNELS, CHANNELS)
            total = total + weights * load(filtered, (col + tap) * CHANNELS, CHANNELS)
        colours = load(pixels, col * PLANES, PLANES)
        store(tuned, col * CHANNELS, _with_colours(_directions(total, wavelet.tuning), _widened(colours, colours)))


@inlined
def _directions(products: Vector, tuning: float) -> Vector:
    """max(±response − tuning · the strongest, 0). Direction d is brighter towards d · 30°."""
    response = _lower_half(products, products) + _upper_half(products, products)
    opposite = response * -1.0
    strongest = largest(maximum(response, opposite))
    return maximum(_both_signs(response, opposite) - strongest * tuning, 0.0)


@inlined
def _pool_across(tuned: Floats, cols: int, pooled: Floats) -> None:
    for point in range(cols // 2):
        left = load(tuned, max(2 * point - 1, 0) * CHANNELS, CHANNELS)
        inner = load(tuned, 2 * point * CHANNELS, CHANNELS) + load(tuned, (2 * point + 1) * CHANNELS, CHANNELS)
        right = load(tuned, min(2 * point + 2, cols - 1) * CHANNELS, CHANNELS)
        store(pooled, point * CHANNELS, inner * 3.0 + left + right)


@inlined
def _pool_down(recent: Floats, row: int, rows: int, points: Floats) -> None:
    """The `points` that lie between this `row` of pixels and the next."""
    above, upper = recent[max(row - 1, 0) % POOLED], recent[row % POOLED]
    lower, below = recent[(row + 1) % POOLED], recent[min(row + 2, rows - 1) % POOLED]
    for at in range(0, points.size, CHANNELS):
        inner = load(upper, at, CHANNELS) + load(lower, at, CHANNELS)
        outer = load(above, at, CHANNELS) + load(below, at, CHANNELS)
        store(points, at, (inner * 3.0 + outer) * (1 / 64))
