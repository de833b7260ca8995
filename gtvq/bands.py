"""Convolution with up to six Morlet wavelets of one wavelength (Eq. 2.2).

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
REACH = 4  # a window's widths at which it is cut off
SPREAD = 0.8  # the interpolating Gaussian's width, in strides
NEIGHBOURS = 6  # that it takes along each axis
AT_ONCE = 4  # columns that a kernel works on together

_swapped = picker(*range(8, 16), *range(8))
_before, _own, _after = (
    picker(*(lane + part for lane in range(first, first + GROUP) for part in (0, 8)), 0, 0, 0, 0)
    for first in range(3)
)
_first_eight, _next_four = picker(*range(8)), picker(*range(8, 12))


@dataclass(frozen=True)
class Band:
    stride: int
    down: Floats  # (taps, 16): eight real parts, then eight imaginary parts
    across: Floats  # (taps, 2, 16): the real parts twice; the imaginary parts negated and as they are
    mixing: Floats  # (2, 16): the weights of an orientation and of its neighbours, real and imaginary in turn
    interpolation: Floats  # (stride, neighbours)

    def fill(self, plane: Floats, wrap: bool, top: int, out: Floats, offset: int, count: int) -> None:
        """Write the responses from row `top` on as `count` numbers from `offset` of `out`'s last axis."""
        rows, cols, _ = out.shape
        neighbours, stride = self.interpolation.shape[1], self.stride
        before = (neighbours - 1) // 2
        first = top // stride - before
        shape = (top + rows - 1) // stride - top // stride + neighbours, (cols - 1) // stride + neighbours
        coarse = aligned(shape[0], shape[1] + 1, 16)
        line = aligned((shape[1] + 2) * stride + len(self.down) + AT_ONCE, 16)
        line[...] = 0
        _filter(
            plane,
            wrap,
            first * stride,
            before * stride,
            stride,
            self.down,
            self.across,
            self.mixing,
            line,
            coarse,
        )
        _interpolate(coarse, self.interpolation, top % stride, line, out, offset, count)


def band(wavelength: float, sigma: float, first: int, count: int, tuning: bool, is_complex: bool) -> Band:
    """For the orientations from `first` on, of `count` in all."""
    width = wavelets.window(wavelength, sigma)
    stride = max(1, int(min(width / 2, wavelength / 8) + 1e-9))
    spread = SPREAD * stride if stride > 1 else 0.0
    narrower = math.sqrt(width**2 - spread**2)
    offsets = -np.arange(-math.ceil(REACH * narrower), math.ceil(REACH * narrower) + 1)
    factors = []
    # Past either end of the orientations the wave vector is reversed, which conjugates the response.
    for waves in wavelets.wave_vectors(wavelength, first + np.arange(-1, GROUP + 1), count):
        waves = waves * (width / narrower) ** 2
        joint = narrower * spread / width
        gain = stride / (math.sqrt(2 * math.pi) * joint) * np.exp((waves * joint) ** 2 / 2) if spread else 1
        factors.append(wavelets.factor(offsets, narrower, waves) * gain)
    down, across = factors
    distances = np.arange(stride)[:, None] - stride * (np.arange(NEIGHBOURS) - (NEIGHBOURS - 1) // 2)
    return Band(
        stride,
        aligned_copy(np.hstack([down.real, down.imag])),
        aligned_copy(np.hstack([across.real, across.real, -across.imag, across.imag]).reshape(-1, 2, 16)),
        np.outer((2, -1) if tuning else (1, 0), np.tile((1, is_complex), 8)).astype(np.float32),
        np.exp(-((distances / spread) ** 2) / 2).astype(np.float32)
        if spread
        else np.ones((1, 1), np.float32),
    )


@inlined
def _tuned(responses: Lanes, mixing: Floats) -> Lanes:
    """Orientation column tuning (2.1.5), and real and imaginary parts side by side."""
    neighbours = _before(responses, responses) + _after(responses, responses)
    return _own(responses, responses) * load(mixing, 0, 16) + neighbours * load(mixing, 16, 16)


@inlined
def _filter_columns(plane: Floats, wrap: bool, top: int, taps: Floats, line: Floats, start: int) -> None:
    """`plane` has AT_ONCE columns of zeros past its last."""
    rows, width = plane.shape
    first, last = (0, len(taps)) if wrap else (max(0, -top), min(len(taps), rows - top))
    for col in range(0, width - AT_ONCE, AT_ONCE):
        a = b = c = d = load(taps, 0, 16) * 0.0
        row = (top + first) % rows if wrap else top + first
        for tap in range(first, last):
            weights, values = load(taps, tap * 16, 16), plane[np.uint64(row)]
            a, b = a + weights * values[np.uint64(col)], b + weights * values[np.uint64(col + 1)]
            c, d = c + weights * values[np.uint64(col + 2)], d + weights * values[np.uint64(col + 3)]
            row = row + 1 if row + 1 < rows else 0
        at = (start + col) * 16
        store(line, at, a), store(line, at + 16, b), store(line, at + 32, c), store(line, at + 48, d)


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
    line: Floats,
    coarse: Array,
) -> None:
    """The responses at every `stride`th pixel, from row `top` and from `left` columns before the first."""
    cols, reach = plane.shape[1] - AT_ONCE, len(down) // 2
    start = left + reach
    for row in range(len(coarse)):
        _filter_columns(plane, wrap, top + row * stride - reach, down, line, start)
        for col in range(len(line) if wrap else 0):
            store(line, col * 16, load(line, (start + (col - start) % cols) * 16, 16))
        for col in range(0, coarse.shape[1] - 1, 2):
            a = b = c = d = load(down, 0, 16) * 0.0
            for tap in range(len(across)):
                real, imaginary = load(across, tap * 32, 16), load(across, tap * 32 + 16, 16)
                one, next_one = (
                    load(line, (col * stride + tap) * 16, 16),
                    load(line, ((col + 1) * stride + tap) * 16, 16),
                )
                a, b = a + real * one, b + imaginary * _swapped(one, one)
                c, d = c + real * next_one, d + imaginary * _swapped(next_one, next_one)
            store(coarse, (row * coarse.shape[1] + col) * 16, _tuned(a + b, mixing))
            store(coarse, (row * coarse.shape[1] + col + 1) * 16, _tuned(c + d, mixing))


@inlined
def _blend(values: Floats, at: int, step: int, weights: Floats) -> Lanes:
    total = load(values, at, 16) * weights[0]
    if len(weights) > 1:
        for neighbour in range(1, NEIGHBOURS):
            total = total + load(values, at + neighbour * step, 16) * weights[neighbour]
    return total


@kernel
def _interpolate(
    coarse: Floats, weights: Floats, phase: int, line: Floats, out: Floats, offset: int, count: int
) -> None:
    rows, cols, depth = out.shape
    stride, width = len(weights), coarse.shape[1]
    for row in range(rows):
        above, part = divmod(row + phase, stride)
        for col in range(width - 1):
            store(line, (col + 1) * 16, _blend(coarse, (above * width + col) * 16, width * 16, weights[part]))
        before = part = 0
        for col in range(cols):
            jet, at = _blend(line, (before + 1) * 16, 16, weights[part]), (row * cols + col) * depth + offset
            if count == 2 * GROUP:
                store(out, at, _first_eight(jet, jet)), store(out, at + 8, _next_four(jet, jet))
            else:
                store(line, 0, jet)
                for lane in range(count):
                    out[row, col, offset + lane] = line[0, lane]
            before, part = (before, part + 1) if part + 1 < stride else (before + 1, 0)
