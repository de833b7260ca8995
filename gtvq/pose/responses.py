"""From one level's picture to its field: the odd response of one short wavelet, rectified, tuned and pooled.

The wavelet is separable, so its odd part is Im(down · across) = Re down · Im across + Im down · Re across. The first
product is 0 at 90° and the second at 0°, and mirrored orientations differ only in the sign of the first. So three of
each give all six orientations. A short vector holds WIDTH pixels of one row.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from common.files.images import LUMA
from common.numerics.arrays import Floats, aligned
from common.numerics.compiled import inlined, integer, kernel, single
from common.numerics.short_vectors import WIDTH, Vector, load, maximum, store, transpose
from common.pose.pyramid import CHANNELS, DIRECTIONS
from gtvq import wavelets
from gtvq.pose.parameters import Levels
from gtvq.pose.resampling import PLANES, clamped

REACH = 3  # taps on each side of the filter's centre
ORIENTATIONS = DIRECTIONS // 2
PRODUCTS = 3  # of each kind
POOLED = 4  # rows and columns of pixels that a point averages

assert ORIENTATIONS == 2 * PRODUCTS
assert DIRECTIONS + PLANES == CHANNELS == WIDTH


class _Wavelet(NamedTuple):
    """Each factor is (PRODUCTS, REACH + 1): from the centre on. Real parts are even, and imaginary ones odd."""

    real_down: Floats  # at 0°, 30° and 60°
    imaginary_across: Floats
    imaginary_down: Floats  # at 30°, 60° and 90°
    real_across: Floats
    tuning: float


class Scratch(NamedTuple):
    """Rows are `span` long: a level's columns, continued to both sides."""

    grey: Floats  # (rows + 2 REACH, span): the level's brightness, continued above and below
    filtered: Floats  # (2 PRODUCTS, span): one row, filtered down
    tuned: Floats  # (span / WIDTH, POOLED, DIRECTIONS, WIDTH): the last rows' directions; row r lies at r mod POOLED
    tile: Floats  # (CHANNELS, WIDTH): some of those, pooled down
    line: Floats  # (span, CHANNELS): all of those and the colours, pooled down

    @classmethod
    def up_to(cls, rows: int, cols: int) -> "Scratch":
        span = _span.py_func(cols)  # type: ignore[attr-defined]
        return cls(
            grey=aligned((rows + 2 * REACH) * span),
            filtered=aligned(2 * PRODUCTS * span),
            tuned=aligned(span // WIDTH, POOLED, DIRECTIONS, WIDTH),
            tile=np.zeros((CHANNELS, WIDTH), np.float32),
            line=aligned(span, CHANNELS),
        )


def respond(picture: Floats, levels: Levels, scratch: Scratch, field: Floats) -> None:
    """Fill the (rows / 2, cols / 2, CHANNELS) `field` from the (rows, cols, PLANES) `picture`."""
    _respond(picture, _wavelet(levels), scratch, field)


@cache
def _wavelet(levels: Levels) -> _Wavelet:
    offsets, width = np.arange(REACH + 1), wavelets.window(levels.wavelength, levels.sigma)
    waves = wavelets.wave_vectors(levels.wavelength, np.arange(PRODUCTS + 1), ORIENTATIONS)
    down, across = (wavelets.factor(offsets, width, each).T for each in waves)
    factors = down.real[:-1], across.imag[:-1], down.imag[1:], across.real[1:]
    return _Wavelet._make([*np.array(factors, np.float32, order="C"), single(levels.tuning)])


@inlined
def _span(cols: int) -> int:
    """Whole vectors, and one more for the filter's reach."""
    return (cols + 2 * WIDTH - 1) // WIDTH * WIDTH


@kernel
def _respond(picture: Floats, wavelet: _Wavelet, scratch: Scratch, field: Floats) -> None:
    """field[r, c] = Σ w[i] w[j] tuned[2r − 1 + i, 2c − 1 + j], with w = (1, 3, 3, 1) / 8 and the border continued."""
    rows, cols = 2 * field.shape[0], picture.shape[1]
    span = _span(cols)
    _fill_grey(picture, span, scratch.grey)
    for row in range(rows):
        _filter_down(scratch.grey, row, span, wavelet, scratch.filtered)
        for col in range(0, cols, WIDTH):
            responses = _filtered_across(scratch.filtered, col, span, wavelet)
            _tune(responses, wavelet.tuning, scratch.tuned[col // WIDTH, row % POOLED])
        if row == rows - 1 or (row > 0 and row % 2 == 0):
            upper = (row - 1) // 2 * 2
            _pool_down(picture, (max(upper - 1, 0), upper, upper + 1, min(upper + 2, rows - 1)), scratch)
            _pool_across(scratch.line, cols, field[upper // 2])


@inlined
def _fill_grey(picture: Floats, span: int, grey: Floats) -> None:
    rows, cols, _ = picture.shape
    for row in range(rows + 2 * REACH):
        pixels = picture[clamped(row - REACH, rows)]
        line = grey[row * span :]
        inner = line[REACH:]
        for col in range(cols):
            inner[col] = pixels[col, 0] * LUMA[0] + pixels[col, 1] * LUMA[1] + pixels[col, 2] * LUMA[2]
        for col in range(REACH):
            line[col] = inner[0]
        for col in range(cols, span - REACH):
            inner[col] = inner[cols - 1]


@inlined
def _even(values: Floats, at: int, step: int, taps: Floats) -> Vector:
    """Σ taps[|t|] · values[at + t · step], for t from −REACH to REACH."""
    total = load(values, at, WIDTH) * taps[0]
    for tap in range(1, REACH + 1):
        total = total + (load(values, at + tap * step, WIDTH) + load(values, at - tap * step, WIDTH)) * taps[tap]
    return total


@inlined
def _odd(values: Floats, at: int, step: int, taps: Floats) -> Vector:
    """Σ sign(t) · taps[|t|] · values[at + t · step], likewise."""
    total = (load(values, at + step, WIDTH) - load(values, at - step, WIDTH)) * taps[1]
    for tap in range(2, REACH + 1):
        total = total + (load(values, at + tap * step, WIDTH) - load(values, at - tap * step, WIDTH)) * taps[tap]
    return total


@inlined
def _filter_down(grey: Floats, row: int, span: int, wavelet: _Wavelet, filtered: Floats) -> None:
    """Fill `filtered`: for each product, this row under the real factor and then under the imaginary one."""
    for col in range(0, span, WIDTH):
        at = (row + REACH) * span + col
        for product in range(PRODUCTS):
            store(filtered, 2 * product * span + col, _even(grey, at, span, wavelet.real_down[product]))
            store(filtered, (2 * product + 1) * span + col, _odd(grey, at, span, wavelet.imaginary_down[product]))


@inlined
def _products(filtered: Floats, col: int, span: int, wavelet: _Wavelet, product: int) -> tuple[Vector, Vector]:
    """Re down · Im across at `product` · 30°, and Im down · Re across at 30° more."""
    at = 2 * product * span + col + REACH
    first = _odd(filtered, at, integer(1), wavelet.imaginary_across[product])
    second = _even(filtered, at + span, integer(1), wavelet.real_across[product])
    return first, second


@inlined
def _filtered_across(filtered: Floats, col: int, span: int, wavelet: _Wavelet) -> tuple[Vector, ...]:
    """The response at each orientation from 0° to 150°, for the pixels from this column on."""
    first_0, second_30 = _products(filtered, col, span, wavelet, integer(0))
    first_30, second_60 = _products(filtered, col, span, wavelet, integer(1))
    first_60, second_90 = _products(filtered, col, span, wavelet, integer(2))
    return first_0, second_30 + first_30, second_60 + first_60, second_90, second_60 - first_60, second_30 - first_30


@inlined
def _tune(responses: tuple[Vector, ...], tuning: float, tuned: Floats) -> None:
    """tuned[d] = max(±response − tuning · the strongest, 0). Direction d is brighter towards d · 30°."""
    strongest = responses[0]
    for response in responses:
        strongest = maximum(strongest, maximum(response, response * -1.0))
    lowered = strongest * -tuning
    for orientation, response in enumerate(responses):
        store(tuned, orientation * WIDTH, maximum(lowered + response, 0.0))
        store(tuned, (orientation + ORIENTATIONS) * WIDTH, maximum(lowered - response, 0.0))


@inlined
def _pooled(before: Vector, first: Vector, second: Vector, after: Vector) -> Vector:
    return (first + second) * (3 / 8) + (before + after) * (1 / 8)


@inlined
def _pool_down(picture: Floats, rows: tuple[int, int, int, int], scratch: Scratch) -> None:
    """Fill `scratch.line` from these POOLED rows: with their directions, and then with the picture's own PLANES."""
    cols = picture.shape[1]
    for col in range(0, cols, WIDTH):
        recent = scratch.tuned[col // WIDTH]
        above, upper = recent[rows[0] % POOLED], recent[rows[1] % POOLED]
        lower, below = recent[rows[2] % POOLED], recent[rows[3] % POOLED]
        for at in range(0, DIRECTIONS * WIDTH, WIDTH):
            values = load(above, at, WIDTH), load(upper, at, WIDTH), load(lower, at, WIDTH), load(below, at, WIDTH)
            store(scratch.tile, at, _pooled(*values))
        transpose(scratch.tile, 0, scratch.line, col * CHANNELS, CHANNELS)
    above, upper, lower, below = picture[rows[0]], picture[rows[1]], picture[rows[2]], picture[rows[3]]
    for col in range(cols):
        at = col * PLANES
        colours = load(above, at, PLANES), load(upper, at, PLANES), load(lower, at, PLANES), load(below, at, PLANES)
        store(scratch.line, col * CHANNELS + DIRECTIONS, _pooled(*colours))


@inlined
def _pool_across(line: Floats, cols: int, points: Floats) -> None:
    for point in range(cols // 2):
        before = load(line, max(2 * point - 1, 0) * CHANNELS, CHANNELS)
        first = load(line, 2 * point * CHANNELS, CHANNELS)
        second = load(line, (2 * point + 1) * CHANNELS, CHANNELS)
        after = load(line, min(2 * point + 2, cols - 1) * CHANNELS, CHANNELS)
        store(points, point * CHANNELS, _pooled(before, first, second, after))
