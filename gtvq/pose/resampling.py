"""Resampling by a separable filter: a photograph to its working size, and each level's picture to the next."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from common.files import images
from common.files.images import Pixels
from common.numerics.arrays import Array, Floats, Ints
from common.numerics.compiled import inlined, kernel, unsigned
from common.numerics.short_vectors import WIDTH, load, maximum, minimum, store
from common.pose.pyramid import MARGIN, STEP
from common.views import LONGEST_PICTURE

PLANES = 4  # of a level's picture: red, green, blue and object mask, which are one short vector
TAPS = 4  # of a filter come in groups of so many
CUBIC_REACH = 2  # pixels on each side


class _Sampling(NamedTuple):
    """For each row or column of the result."""

    firsts: Ints  # of the pixels behind it, which may lie outside the picture
    weights: Floats  # (pixels, a multiple of TAPS)


class _Filter(NamedTuple):
    down: _Sampling
    across: _Sampling
    rounding: float  # added to every value
    ceiling: float


def resized(pixels: Pixels, rows: int, cols: int) -> Pixels:
    """As `images.resized`, and four times as fast for the usual photograph, which has 8 bits and no alpha."""
    is_usual = pixels.dtype == np.uint8 and not images.has_alpha(pixels) and pixels[0].size >= WIDTH
    if not is_usual or pixels.shape[:2] == (rows, cols):
        return images.resized(pixels, rows, cols)
    filter = _Filter(_cubic(pixels.shape[0], rows), _cubic(pixels.shape[1], cols), rounding=0.5, ceiling=255.0)
    return _filtered(pixels, (rows, cols), filter)


def at_most(pixels: Pixels, longest: int) -> Pixels:
    """`resized` so that no side is longer than this."""
    return resized(pixels, *images.shape_within(pixels, min(longest, max(pixels.shape[:2]))))


def shrunk(finer: Floats, shape: tuple[int, int], blur: float) -> Floats:
    """The (rows, cols, PLANES) picture with pixels STEP times as large. The corner inside the margin stays in place."""
    return _filtered(finer, shape, _Filter(_gaussian(blur), _gaussian(blur), rounding=0.0, ceiling=math.inf))


@lru_cache(16)
def _cubic(before: int, after: int) -> _Sampling:
    """From so many pixels to so many, by Keys's (1981) cubic. It is widened for a reduction, so as not to alias."""
    width = max(before / after, 1)
    centres = (np.arange(after) + 0.5) * (before / after) - 0.5
    firsts = np.floor(centres - CUBIC_REACH * width) + 1
    taps = np.arange(TAPS * math.ceil(2 * CUBIC_REACH * width / TAPS))
    apart = np.abs(firsts[:, None] + taps - centres[:, None]) / width
    near = (1.5 * apart - 2.5) * apart**2 + 1
    far = -0.5 * (apart - 1) * np.minimum(apart - CUBIC_REACH, 0) ** 2
    return _normalised(firsts, np.where(apart < 1, near, far))


@cache
def _gaussian(blur: float) -> _Sampling:
    """From any level to the next, by a Gaussian of this width."""
    centres = (np.arange(LONGEST_PICTURE) + 0.5 - MARGIN) * STEP + MARGIN - 0.5
    firsts = np.floor(centres) - 1
    return _normalised(firsts, np.exp(-((firsts[:, None] + np.arange(TAPS) - centres[:, None]) ** 2) / (2 * blur**2)))


def _normalised(firsts: Array, weights: Array) -> _Sampling:
    return _Sampling(firsts.astype(np.int32), np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32))


def _filtered(picture: Array, shape: tuple[int, int], filter: _Filter) -> Array:
    """Of a (rows, cols, channels) picture with at least WIDTH numbers in a row."""
    _, cols, channels = picture.shape
    source = np.ascontiguousarray(picture).view()
    source.flags.writeable = False  # as a decoder's pixels are; one compiled kernel then serves all
    overhang = MARGIN + filter.across.weights.shape[1] + PLANES
    line = np.empty((cols + 2 * overhang) * channels, np.float32)
    size = math.prod(shape) * channels
    target = np.empty(size + PLANES, picture.dtype)[:size].reshape(*shape, channels)
    _resample(source, filter, overhang, line, target)
    return target


@inlined
def clamped(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@kernel
def _resample(source: Array, filter: _Filter, overhang: int, line: Floats, target: Array) -> None:
    """target[r, c] = Σ w[i] w[j] source[first(r) + i, first(c) + j], with the border continued.

    Each row is filtered down into the `line`, which has an `overhang` of pixels on both sides, and then across.
    """
    _, cols, channels = source.shape
    left, right = overhang * channels, (overhang + cols) * channels
    for row in range(target.shape[0]):
        _filter_down(source, filter.down.firsts[row], filter.down.weights[row], line[left:])
        for beyond in range(left):
            line[unsigned(left - 1 - beyond)] = line[unsigned(left - 1 - beyond + channels)]
            line[unsigned(right + beyond)] = line[unsigned(right + beyond - channels)]
        _filter_across(line[left:], filter, target[row])


@inlined
def _filter_down(source: Array, top: int, weights: Floats, line: Floats) -> None:
    """line = Σ weights[t] · source[top + t]. The last vector overlaps the one before it, so that none runs over."""
    rows, cols, channels = source.shape
    size = cols * channels
    for group in range(0, len(weights), TAPS):
        first, second = clamped(top + group, rows) * size, clamped(top + group + 1, rows) * size
        third, fourth = clamped(top + group + 2, rows) * size, clamped(top + group + 3, rows) * size
        own = weights[group], weights[group + 1], weights[group + 2], weights[group + 3]
        last = load(line, size - WIDTH, WIDTH)  # as it is before the vector that it overlaps is added to
        for start in range(0, size, WIDTH):
            at = min(start, size - WIDTH)
            total = load(source, first + at, WIDTH) * own[0] + load(source, second + at, WIDTH) * own[1]
            total = total + load(source, third + at, WIDTH) * own[2] + load(source, fourth + at, WIDTH) * own[3]
            if group:
                total = total + (load(line, at, WIDTH) if at == start else last)
            store(line, at, total)


@inlined
def _filter_across(line: Floats, filter: _Filter, pixels: Array) -> None:
    """Fill one row's (cols, channels) `pixels`. Each is written as PLANES numbers, and the next overwrites the rest."""
    cols, channels = pixels.shape
    firsts, weights = filter.across
    for col in range(cols):
        at = firsts[col] * channels
        total = load(line, at, PLANES) * 0.0 + filter.rounding
        for group in range(np.uint64(weights.shape[1] // TAPS)):
            for tap in range(TAPS):
                total = total + load(line, at, PLANES) * weights[col, unsigned(group * TAPS + tap)]
                at += channels
        store(pixels, col * channels, minimum(maximum(total, 0.0), filter.ceiling))
