"""Convolution with Morlet wavelets (Eq. 2.2), in bands of up to six that share a wavelength.

The wavelet is separable, so the columns are filtered first and then the rows. A long wavelength is
narrow in frequency, so it is computed at every few pixels only. Its Gaussian is then split in two:
the wider part filters, the narrower part interpolates, and together they are the wavelet again.
"""

import math
from dataclasses import dataclass

import numpy as np

from common.arrays import Array, Floats, aligned, aligned_copy
from common.compiled import inlined, kernel
from common.lanes import Lanes, load, picker, store
from gtvq import wavelets

GROUP = 6  # orientations at once; with a neighbour on each side for tuning they fill 16 lanes
REACH, SHORT_REACH = 4.0, 3.0  # widths at which a window is cut off; a long wave must keep short ones out
SPREAD = 0.8  # the interpolating Gaussian's width, in strides
NEIGHBOURS = 6  # that it takes along each axis
BEFORE = NEIGHBOURS // 2 - 1  # of those lie before the pixel's own
AT_ONCE = 4  # columns that a kernel works on together

_swapped = picker(*range(8, 16), *range(8))
_before, _own, _after = (
    picker(*(lane + part for lane in range(first, first + GROUP) for part in (0, 8)), 0, 0, 0, 0) for first in range(3)
)
_first_eight, _next_four = picker(*range(8)), picker(*range(8, 12))


@dataclass(frozen=True)
class Band:
    offset: int  # where its numbers start in a jet
    count: int  # and how many they are
    stride: int
    down: Floats  # (taps, 16): eight real parts, then eight imaginary parts
    across: Floats  # (reach + 1, 2, 16) from the centre outwards: the real parts twice, then ± the imaginary
    mixing: Floats  # (2, 16): the weights of an orientation and of its neighbours, real and imaginary in turn
    interpolation: Floats  # (stride, NEIGHBOURS)


def band(
    wavelength: float, sigma: float, orientations: range, count: int, offset: int, tuning: bool, is_complex: bool
) -> Band:
    """For some `orientations` of `count` in all."""
    width = wavelets.window(wavelength, sigma)
    stride = max(1, int(min(width / 2, wavelength / 8) + 1e-9))
    spread = SPREAD * stride if stride > 1 else 0.0
    narrower = math.sqrt(width**2 - spread**2)
    reach = math.ceil(REACH * narrower) if spread else round(SHORT_REACH * width + max(width / 2, 0.4))
    factors = []
    # Past either end of the orientations the wave vector is reversed, which conjugates the response.
    for waves in wavelets.wave_vectors(wavelength, orientations.start + np.arange(-1, GROUP + 1), count):
        waves, joint = waves * (width / narrower) ** 2, narrower * spread / width
        gain = stride / (math.sqrt(2 * math.pi) * joint) * np.exp((waves * joint) ** 2 / 2) if spread else 1
        factors.append(wavelets.factor(-np.arange(-reach, reach + 1), narrower, waves) * gain)
    down, across = factors[0], factors[1][reach:]
    distances = np.arange(stride)[:, None] - stride * (np.arange(NEIGHBOURS) - BEFORE)
    return Band(
        offset,
        2 * len(orientations),
        stride,
        aligned_copy(np.hstack([down.real, down.imag])),
        aligned_copy(np.hstack([across.real, across.real, across.imag, -across.imag]).reshape(-1, 2, 16)),
        np.outer((2, -1) if tuning else (1, 0), np.tile((1, is_complex), 8)).astype(np.float32),
        np.exp(-((distances / (spread or 1)) ** 2) / 2).astype(np.float32),
    )


def fill(bands: list[Band], plane: Floats, wrap: bool, top: int, out: Floats, rows_at_once: int) -> None:
    """The (rows, cols, numbers) responses from row `top` on. `plane` has AT_ONCE columns of zeros past its last.

    All bands write a few rows before any goes on, so that those rows stay in the cache.
    """
    rows, cols, _ = out.shape
    longest = max(len(band.down) + (NEIGHBOURS + 2 * AT_ONCE) * band.stride for band in bands)
    line, scratch = aligned(cols + longest, 16), aligned(1, cols + NEIGHBOURS + AT_ONCE, 16)
    sources, coarse = np.empty(longest, np.int64), []
    for band in bands:
        first, last = top // band.stride, (top + rows - 1) // band.stride
        shape = last - first + NEIGHBOURS, (cols - 1) // band.stride + NEIGHBOURS
        coarse.append(values := aligned(*shape, 16) if band.stride > 1 else scratch)
        if band.stride > 1:
            _filter(
                plane,
                wrap,
                (first - BEFORE) * band.stride,
                BEFORE * band.stride,
                band.stride,
                band.down,
                band.across,
                band.mixing,
                sources,
                line,
                scratch,
                values,
                0,
                16,
            )
    for start in range(0, rows, rows_at_once):
        part = out[start : start + rows_at_once]
        for band, values in zip(bands, coarse, strict=True):
            if band.stride > 1:
                _interpolate(
                    values, band.interpolation, top % band.stride + start, line, scratch, part, band.offset, band.count
                )
            else:
                _filter(
                    plane,
                    wrap,
                    top + start,
                    0,
                    1,
                    band.down,
                    band.across,
                    band.mixing,
                    sources,
                    line,
                    scratch,
                    part,
                    band.offset,
                    band.count,
                )


@inlined
def _put(out: Floats, at: int, count: int, numbers: Lanes, scratch: Floats) -> None:
    """Write the first `count` lanes."""
    if count == 2 * GROUP:
        store(out, at, _first_eight(numbers, numbers))
        store(out, at + 8, _next_four(numbers, numbers))
    elif count == 16:
        store(out, at, numbers)
    else:
        store(scratch, 0, numbers)
        for lane in range(count):
            store(out, at + lane, load(scratch, lane, 1))


@inlined
def _tuned(responses: Lanes, mixing: Floats) -> Lanes:
    """Orientation column tuning (2.1.5), and real and imaginary parts side by side."""
    neighbours = _before(responses, responses) + _after(responses, responses)
    return _own(responses, responses) * load(mixing, 0, 16) + neighbours * load(mixing, 16, 16)


@inlined
def _filter_columns(
    plane: Floats, wrap: bool, top: int, taps: Floats, sources: Array, line: Floats, start: int
) -> None:
    rows, width = plane.shape
    first, last = (0, len(taps)) if wrap else (max(0, -top), min(len(taps), rows - top))
    for tap in range(first, last):
        sources[tap] = ((top + tap) % rows if wrap else top + tap) * width
    for col in range(0, width - AT_ONCE, AT_ONCE):
        a = b = c = d = load(taps, 0, 16) * 0.0
        for tap in range(np.uint64(first), np.uint64(max(first, last))):
            weights, at = load(taps, np.int64(tap) * 16, 16), sources[tap] + col
            a, b = a + weights * plane[0, np.uint64(at)], b + weights * plane[0, np.uint64(at + 1)]
            c, d = c + weights * plane[0, np.uint64(at + 2)], d + weights * plane[0, np.uint64(at + 3)]
        store(line, (start + col) * 16, a)
        store(line, (start + col + 1) * 16, b)
        store(line, (start + col + 2) * 16, c)
        store(line, (start + col + 3) * 16, d)


@inlined
def _filter_row(line: Floats, at: int, other: int, taps: Floats) -> tuple[Lanes, Lanes]:
    """At two places. The wavelet's real part is even and its imaginary part odd, so taps go in pairs."""
    even, other_even = load(taps, 0, 16) * load(line, at, 16), load(taps, 0, 16) * load(line, other, 16)
    odd = other_odd = load(taps, 16, 16)  # zeros
    for tap in range(16, 16 * len(taps), 16):
        real, imaginary = load(taps, 2 * tap, 16), load(taps, 2 * tap + 16, 16)
        right, left = load(line, at + tap, 16), load(line, at - tap, 16)
        even, odd = even + real * (right + left), odd + imaginary * (right - left)
        right, left = load(line, other + tap, 16), load(line, other - tap, 16)
        other_even, other_odd = other_even + real * (right + left), other_odd + imaginary * (right - left)
    return even + _swapped(odd, odd), other_even + _swapped(other_odd, other_odd)


@kernel
def _filter(
    plane: Floats,
    wrap: bool,
    top: int,
    left: int,
    stride: int,
    down: Floats,
    across: Floats,
    mixing: Floats,
    sources: Array,
    line: Floats,
    scratch: Floats,
    out: Floats,
    offset: int,
    count: int,
) -> None:
    """The responses at every `stride`th pixel, from row `top` and from `left` columns before the first."""
    cols, reach, (_, width, depth) = plane.shape[1] - AT_ONCE, len(down) // 2, out.shape
    start, end = left + reach, width * stride + 2 * reach + 1
    for col in range(end):
        if not start <= col < start + cols:
            store(line, col * 16, load(across, 16, 16))
    for row in range(len(out)):
        _filter_columns(plane, wrap, top + row * stride - reach, down, sources, line, start)
        for col in range(end if wrap else 0):
            store(line, col * 16, load(line, (start + (col - start) % cols) * 16, 16))
        at, source = row * width * depth + offset, reach * 16
        for col in range(0, width, 2):
            first, second = _filter_row(line, source, source + stride * 16, across)
            _put(out, at, count, _tuned(first, mixing), scratch)
            if col + 1 < width:
                _put(out, at + depth, count, _tuned(second, mixing), scratch)
            at, source = at + 2 * depth, source + 32 * stride


@inlined
def _six(values: Floats, at: int, step: int) -> tuple[Lanes, ...]:
    return (
        load(values, at, 16),
        load(values, at + step, 16),
        load(values, at + 2 * step, 16),
        load(values, at + 3 * step, 16),
        load(values, at + 4 * step, 16),
        load(values, at + 5 * step, 16),
    )


@inlined
def _blend(near: tuple[Lanes, ...], weights: Floats) -> Lanes:
    first = near[0] * weights[0] + near[1] * weights[1] + near[2] * weights[2]
    return first + (near[3] * weights[3] + near[4] * weights[4] + near[5] * weights[5])


@kernel
def _interpolate(
    coarse: Floats, weights: Floats, phase: int, line: Floats, scratch: Floats, out: Floats, offset: int, count: int
) -> None:
    stride, width, depth = len(weights), coarse.shape[1], out.shape[2]
    for row in range(len(out)):
        above, part = divmod(row + phase, stride)
        for col in range(width):
            store(line, col * 16, _blend(_six(coarse, (above * width + col) * 16, width * 16), weights[part]))
        at = row * out.shape[1] * depth + offset
        for col in range(width - NEIGHBOURS + 1):
            near = _six(line, col * 16, 16)
            for part in range(min(stride, out.shape[1] - col * stride)):
                _put(out, at, count, _blend(near, weights[np.uint64(part)]), scratch)
                at += depth
