"""Eq. 2.2 with the taps of `bands`, in tiles that are 16 pixels wide: one pixel to a lane."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Floats, Ints, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import WIDTH, Vector, load, prefetch, store, transpose
from gtvq.classic import prefilters
from gtvq.classic.bands import ACROSS_COS, ACROSS_SIN, BEFORE, DOWN_COS, DOWN_SIN, NEIGHBOURS, Bands

TILE_ROWS = 64
PAIR = 2 * WIDTH  # two numbers of each pixel: cosine and sine, or real and imaginary

assert NEIGHBOURS == 6  # `_interpolate` keeps that many rows in registers


class _Blurred(NamedTuple):
    """The rows that the bands filter, one stride's after another's."""

    rows: Floats
    origins: Ints  # of each band: where the image's row 0 is, or would be
    margin: int  # columns before the image's first


class _Scratch(NamedTuple):
    """The last axis of each is 16 pixels."""

    halfway: Floats  # (angles, rows, cosine or sine): filtered across
    untuned: Floats  # (orientations −1 to n, real or imaginary) of one row
    coarse: Floats  # (rows, a band's numbers): the computed rows of a band with a stride
    tile: Floats  # (rows, a jet's numbers)


def convolve(plane: Floats, bands: Bands, wrap: bool, top: int, jets: Floats) -> None:
    """Fill `jets` with the responses from row `top` on. A jet is (frequency, orientation, real or imaginary)."""
    (rows, cols, depth), (count, angles, taps, _) = jets.shape, bands.taps.shape
    height, numbers = min(rows, TILE_ROWS), depth // count
    scratch = _Scratch(
        aligned(angles, height + NEIGHBOURS + 2 * taps, 2, WIDTH),
        aligned(numbers // 2 + 2, 2, WIDTH),
        aligned(height + NEIGHBOURS, numbers, WIDTH),
        aligned(height, depth, WIDTH),
    )
    _convolve(_blurred(plane, bands, wrap, top, rows, cols), bands, top, scratch, jets)


def _blurred(plane: Floats, bands: Bands, wrap: bool, top: int, rows: int, cols: int) -> _Blurred:
    strides = bands.strides.tolist()
    reaches = {stride: reach for reach, stride in sorted(zip(bands.reaches.tolist(), strides, strict=True))}
    spans = {
        stride: range(top // stride - BEFORE - reach, (top + rows - 1) // stride + NEIGHBOURS - BEFORE + reach)
        for stride, reach in reaches.items()
    }
    margin = max(stride * reach for stride, reach in reaches.items())
    width = cols + 2 * margin + WIDTH - 1
    blurred = aligned(sum(map(len, spans.values())), width + -width % prefilters.STEP)
    origins: dict[int, int] = {}
    start = 0
    for stride, span in spans.items():
        wanted = prefilters.Sampling(cols, wrap, span.start * stride, stride, margin)
        prefilters.blur(plane, wanted, blurred[start : start + len(span)])
        origins[stride] = start - span.start
        start += len(span)
    return _Blurred(blurred, np.array([origins[stride] for stride in strides], np.int32), margin)


class _Band(NamedTuple):
    """One frequency."""

    stride: int
    reach: int
    taps: Floats  # (angles, taps, DOWN_COS to ACROSS_SIN)


@kernel
def _convolve(blurred: _Blurred, bands: Bands, top: int, scratch: _Scratch, jets: Floats) -> None:
    """Fill (rows, cols, a jet's numbers) `jets`, tile by tile."""
    for start in range(0, len(jets), TILE_ROWS):
        for left in range(0, jets.shape[1], WIDTH):
            _fill_tile(blurred, bands, top + start, left, scratch, jets[start : start + TILE_ROWS])


@inlined
def _fill_tile(blurred: _Blurred, bands: Bands, top: int, left: int, scratch: _Scratch, jets: Floats) -> None:
    """Each band is filtered across, then down, then tuned; and interpolated if it has a stride."""
    rows, numbers = len(jets), scratch.coarse.shape[1]
    fetched = 0
    for index in range(len(bands.strides)):
        band = _Band(bands.strides[index], bands.reaches[index], bands.taps[index])
        first, count = top, rows  # of the rows that are computed
        if band.stride > 1:
            first = top // band.stride - BEFORE
            count = (top + rows - 1) // band.stride - top // band.stride + NEIGHBOURS
        start = blurred.origins[index] + first - band.reach
        _filter_across(
            blurred.rows[start : start + count + 2 * band.reach], blurred.margin + left, band, scratch.halfway
        )
        for row in range(count):
            _filter_down(scratch.halfway, row + band.reach, band, scratch.untuned)
            tuned = scratch.coarse[row] if band.stride > 1 else scratch.tile[row, index * numbers :]
            _tune(scratch.untuned, bands.tuning, tuned)
            fetched = _fetch(jets, left, fetched)
        if band.stride > 1:
            weights = bands.interpolation[index, : band.stride]
            _interpolate(scratch.coarse, top % band.stride, weights, index * numbers, scratch.tile[:rows])
    for row in range(rows):
        _deliver(scratch.tile[row], jets[row, left:])


@inlined
def _fetch(jets: Floats, left: int, thirds: int) -> int:
    """Bring a third of one more row of the tile's jets into the cache, so that memory works while the filters do."""
    rows, cols, depth = jets.shape
    row, third = divmod(thirds, 3)
    if row < rows:
        for line in range(third * depth // 3, (third + 1) * depth // 3):
            prefetch(jets, (row * cols + left) * depth + WIDTH * line)
    return thirds + 1


@inlined
def _filter_across(rows: Floats, left: int, band: _Band, halfway: Floats) -> None:
    """cos = Σ c[t] (before + after) and sin = Σ s[t] (before − after), over the pixels t strides to either side.

    Two angles are taken at a time, so that each pixel is loaded once for both.
    """
    for angle in range(0, len(band.taps), 2):
        other = min(angle + 1, len(band.taps) - 1)
        taps, other_taps = band.taps[angle], band.taps[other]
        for row in range(len(rows)):
            at = row * rows.shape[1] + left
            centre = load(rows, at, WIDTH)
            cos = centre * taps[0, ACROSS_COS]
            other_cos = centre * other_taps[0, ACROSS_COS]
            sin = other_sin = centre * 0.0
            for tap in range(1, band.reach + 1):
                even, odd = _even_and_odd(rows, at, tap * band.stride)
                cos = cos + even * taps[tap, ACROSS_COS]
                sin = sin + odd * taps[tap, ACROSS_SIN]
                other_cos = other_cos + even * other_taps[tap, ACROSS_COS]
                other_sin = other_sin + odd * other_taps[tap, ACROSS_SIN]
            _store_pair(halfway[angle], row, cos, sin)
            _store_pair(halfway[other], row, other_cos, other_sin)


@inlined
def _even_and_odd(values: Floats, at: int, distance: int) -> tuple[Vector, Vector]:
    before = load(values, at - distance, WIDTH)
    after = load(values, at + distance, WIDTH)
    return before + after, before - after


@inlined
def _store_pair(pairs: Floats, index: int, first: Vector, second: Vector) -> None:
    store(pairs, index * PAIR, first)
    store(pairs, index * PAIR + WIDTH, second)


@inlined
def _filter_down(halfway: Floats, row: int, band: _Band, untuned: Floats) -> None:
    """One row's responses. An angle's four products (across, down) give an orientation and its mirror image."""
    orientations = len(untuned) - 2
    at = row * PAIR
    for angle in range(len(band.taps)):
        values, taps = halfway[angle], band.taps[angle]
        cos_cos = load(values, at, WIDTH) * taps[0, DOWN_COS]
        sin_cos = load(values, at + WIDTH, WIDTH) * taps[0, DOWN_COS]
        cos_sin = sin_sin = cos_cos * 0.0
        for tap in range(1, band.reach + 1):
            even, odd = _even_and_odd(values, at, tap * PAIR)
            cos_cos = cos_cos + even * taps[tap, DOWN_COS]
            cos_sin = cos_sin + odd * taps[tap, DOWN_SIN]
            even, odd = _even_and_odd(values, at + WIDTH, tap * PAIR)
            sin_cos = sin_cos + even * taps[tap, DOWN_COS]
            sin_sin = sin_sin + odd * taps[tap, DOWN_SIN]
        _store_pair(untuned, 1 + angle, cos_cos - sin_sin, cos_sin + sin_cos)
        _store_pair(untuned, 1 + orientations - angle, cos_cos + sin_sin, cos_sin - sin_cos)
    real = load(untuned, orientations * PAIR, WIDTH)
    imaginary = load(untuned, orientations * PAIR + WIDTH, WIDTH)
    _store_pair(untuned, 0, real, imaginary * -1.0)  # half a turn conjugates the response


@inlined
def _tune(untuned: Floats, tuning: Floats, tuned: Floats) -> None:
    """Orientation column tuning (2.1.5): each orientation, weighted, plus its two neighbours, weighted."""
    for orientation in range(len(untuned) - 2):
        for part in range(2):
            before = orientation * PAIR + part * WIDTH
            own = load(untuned, before + PAIR, WIDTH)
            neighbours = load(untuned, before, WIDTH) + load(untuned, before + 2 * PAIR, WIDTH)
            store(tuned, before, own * tuning[part, 0] + neighbours * tuning[part, 1])


@inlined
def _interpolate(coarse: Floats, phase: int, weights: Floats, first: int, tile: Floats) -> None:
    """The tile's numbers from the `first` on, each Σ weights · the NEIGHBOURS computed rows round it.

    The tile's top lies `phase` rows past a computed one.
    """
    rows, depth, _ = tile.shape
    numbers, stride = coarse.shape[1], len(weights)
    step = numbers * WIDTH
    for start in range(-phase, rows, stride):
        for number in range(numbers):
            at = (start + phase) // stride * step + number * WIDTH
            upper = _three_rows(coarse, at, step)
            lower = _three_rows(coarse, at + 3 * step, step)
            for row in range(max(start, 0), min(start + stride, rows)):
                own = weights[np.uint64(row - start)]
                blend = upper[0] * own[0] + upper[1] * own[1] + upper[2] * own[2]
                blend = blend + lower[0] * own[3] + lower[1] * own[4] + lower[2] * own[5]
                store(tile, (row * depth + first + number) * WIDTH, blend)


@inlined
def _three_rows(values: Floats, at: int, step: int) -> tuple[Vector, Vector, Vector]:
    return load(values, at, WIDTH), load(values, at + step, WIDTH), load(values, at + 2 * step, WIDTH)


@inlined
def _deliver(numbers: Floats, jets: Floats) -> None:
    """One row of a tile, from (numbers, pixels) to (pixels, numbers)."""
    depth = len(numbers)
    if len(jets) >= WIDTH and depth >= WIDTH:
        for start in range(0, depth, WIDTH):
            first = min(start, depth - WIDTH)
            transpose(numbers, WIDTH * first, jets, first, depth)
    else:
        for pixel in range(min(len(jets), WIDTH)):
            for number in range(depth):
                jets[pixel, number] = numbers[number, pixel]
