"""Eq. 2.2 with the taps of `bands`, in tiles that are 16 pixels wide: one pixel to a lane."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Floats, Ints, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.lanes import load, prefetch, store, transpose
from gtvq.classic import prefilters
from gtvq.classic.bands import ACROSS_COS, ACROSS_SIN, BEFORE, DOWN_COS, DOWN_SIN, NEIGHBOURS, Bands

TILE_ROWS = 64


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
        aligned(angles, height + NEIGHBOURS + 2 * taps, 2, 16),
        aligned(numbers // 2 + 2, 2, 16),
        aligned(height + NEIGHBOURS, numbers, 16),
        aligned(height, depth, 16),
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
    width = cols + 2 * margin + 15
    blurred, origins, start = aligned(sum(map(len, spans.values())), width + -width % prefilters.STEP), {}, 0
    for stride, span in spans.items():
        prefilters.blur(plane, cols, wrap, span.start * stride, stride, margin, blurred[start : start + len(span)])
        origins[stride], start = start - span.start, start + len(span)
    return _Blurred(blurred, np.array([origins[stride] for stride in strides], np.int32), margin)


@kernel
def _convolve(blurred: _Blurred, bands: Bands, top: int, scratch: _Scratch, jets: Floats) -> None:
    for start in range(0, len(jets), TILE_ROWS):
        for left in range(0, jets.shape[1], 16):
            _fill_tile(blurred, bands, top + start, left, scratch, jets[start : start + TILE_ROWS])


@inlined
def _fill_tile(blurred: _Blurred, bands: Bands, top: int, left: int, scratch: _Scratch, jets: Floats) -> None:
    halfway, untuned, coarse, tile = scratch
    rows, numbers, fetched = len(jets), coarse.shape[1], 0
    for band in range(len(bands.strides)):
        stride, reach, taps = bands.strides[band], bands.reaches[band], bands.taps[band]
        first, count = top, rows
        if stride > 1:
            first, count = top // stride - BEFORE, (top + rows - 1) // stride - top // stride + NEIGHBOURS
        start = blurred.origins[band] + first - reach
        _filter_across(
            blurred.rows[start : start + count + 2 * reach], blurred.margin + left, stride, taps, reach, halfway
        )
        for row in range(count):
            _filter_down(halfway, row + reach, taps, reach, untuned)
            _tune(untuned, bands.tuning, coarse[row] if stride > 1 else tile[row, band * numbers :])
            fetched = _fetch(jets, left, fetched)
        if stride > 1:
            _interpolate(coarse, top % stride, bands.interpolation[band, :stride], band * numbers, tile[:rows])
    for row in range(rows):
        _deliver(tile[row], jets[row, left:])


@inlined
def _fetch(jets: Floats, left: int, thirds: int) -> int:
    """Bring a third of one more row of the tile's jets into the cache, so that memory works while the filters do."""
    rows, cols, depth = jets.shape
    if thirds < 3 * rows:
        for line in range(thirds % 3 * depth // 3, (thirds % 3 + 1) * depth // 3):
            prefetch(jets, (thirds // 3 * cols + left) * depth + 16 * line)
    return thirds + 1


@inlined
def _filter_across(rows: Floats, left: int, stride: int, taps: Floats, reach: int, out: Floats) -> None:
    """Two angles at a time. The cosine is even and the sine odd, so pixels go in pairs."""
    for angle in range(0, len(taps), 2):
        other = min(angle + 1, len(taps) - 1)
        a, b, out_a, out_b = taps[angle], taps[other], out[angle], out[other]
        for row in range(len(rows)):
            at = row * rows.shape[1] + left
            cos_a, cos_b = load(rows, at, 16) * a[0, ACROSS_COS], load(rows, at, 16) * b[0, ACROSS_COS]
            sin_a = sin_b = cos_a * 0.0
            for tap in range(1, reach + 1):
                before, after = load(rows, at - tap * stride, 16), load(rows, at + tap * stride, 16)
                even, odd = before + after, before - after
                cos_a, sin_a = cos_a + even * a[tap, ACROSS_COS], sin_a + odd * a[tap, ACROSS_SIN]
                cos_b, sin_b = cos_b + even * b[tap, ACROSS_COS], sin_b + odd * b[tap, ACROSS_SIN]
            store(out_a, 32 * row, cos_a)
            store(out_a, 32 * row + 16, sin_a)
            store(out_b, 32 * row, cos_b)
            store(out_b, 32 * row + 16, sin_b)


@inlined
def _filter_down(halfway: Floats, row: int, taps: Floats, reach: int, out: Floats) -> None:
    """One row's responses: each angle gives an orientation and its mirror image."""
    count, at = len(out) - 2, 32 * row
    for angle in range(len(taps)):
        values, weights = halfway[angle], taps[angle]
        cos_cos = load(values, at, 16) * weights[0, DOWN_COS]
        sin_cos = load(values, at + 16, 16) * weights[0, DOWN_COS]
        cos_sin = sin_sin = cos_cos * 0.0
        for tap in range(1, reach + 1):
            cos, sin = weights[tap, DOWN_COS], weights[tap, DOWN_SIN]
            above, below = load(values, at - 32 * tap, 16), load(values, at + 32 * tap, 16)
            cos_cos, cos_sin = cos_cos + (above + below) * cos, cos_sin + (above - below) * sin
            above, below = load(values, at - 32 * tap + 16, 16), load(values, at + 32 * tap + 16, 16)
            sin_cos, sin_sin = sin_cos + (above + below) * cos, sin_sin + (above - below) * sin
        store(out, 32 * (1 + angle), cos_cos - sin_sin)
        store(out, 32 * (1 + angle) + 16, cos_sin + sin_cos)
        store(out, 32 * (1 + count - angle), cos_cos + sin_sin)
        store(out, 32 * (1 + count - angle) + 16, cos_sin - sin_cos)
    store(out, 0, load(out, 32 * count, 16))  # half a turn conjugates the response
    store(out, 16, load(out, 32 * count + 16, 16) * -1.0)


@inlined
def _tune(untuned: Floats, tuning: Floats, out: Floats) -> None:
    """Orientation column tuning (2.1.5)."""
    for at in range(0, untuned.size - 64, 32):
        for part in range(2):
            here = at + 16 * part
            neighbours = load(untuned, here, 16) + load(untuned, here + 64, 16)
            store(out, here, load(untuned, here + 32, 16) * tuning[part, 0] + neighbours * tuning[part, 1])


@inlined
def _interpolate(coarse: Floats, phase: int, weights: Floats, first: int, tile: Floats) -> None:
    """The tile's numbers from the `first` on. Its top lies `phase` rows past a computed one."""
    (rows, depth, _), numbers, stride = tile.shape, coarse.shape[1], len(weights)
    for start in range(-phase, rows, stride):
        for number in range(numbers):
            at, step = ((start + phase) // stride * numbers + number) * 16, numbers * 16
            a, b, c = load(coarse, at, 16), load(coarse, at + step, 16), load(coarse, at + 2 * step, 16)
            at += 3 * step
            d, e, f = load(coarse, at, 16), load(coarse, at + step, 16), load(coarse, at + 2 * step, 16)
            for row in range(max(start, 0), min(start + stride, rows)):
                w = weights[np.uint64(row - start)]
                blend = a * w[0] + b * w[1] + c * w[2] + d * w[3] + e * w[4] + f * w[5]
                store(tile, (row * depth + first + number) * 16, blend)


@inlined
def _deliver(numbers: Floats, jets: Floats) -> None:
    """One row of a tile, from (numbers, pixels) to (pixels, numbers)."""
    depth = len(numbers)
    if len(jets) >= 16 and depth >= 16:
        for start in range(0, depth, 16):
            first = min(start, depth - 16)
            transpose(numbers, 16 * first, jets, first, depth)
    else:
        for pixel in range(min(len(jets), 16)):
            for number in range(depth):
                jets[pixel, number] = numbers[number, pixel]
