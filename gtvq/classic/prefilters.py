"""What happens to an image before the wavelets: the Laplacian (2.1.3), and the blur that `bands` asks for."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, aligned
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import WIDTH, load, store
from gtvq.classic.bands import blur_of

STEP = 2 * WIDTH  # pixels that the blur works on at once


def plane_of(grey: Floats, with_laplacian: bool) -> Floats:
    """What `blur` reads: the image, then zeros to a multiple of STEP columns, and a last row of zeros."""
    rows, cols = grey.shape
    plane = aligned(rows + 1, cols + -cols % STEP)
    plane[rows], plane[:, cols:] = 0, 0
    if with_laplacian:
        laplacian(np.require(grey, requirements=["C", "W"]), np.empty(cols + 4, np.float32), plane)
    else:
        plane[:rows, :cols] = grey
    return plane


def filtered(grey: Floats) -> Floats:
    """Figure 5.23: the Laplacian of a (rows, cols) image."""
    rows, cols = grey.shape
    return plane_of(grey, with_laplacian=True)[:rows, :cols]


def laplacian_gain(down: Array, across: Array) -> Array:
    """Figure 2.6: the factor by which `laplacian` scales waves of these wave numbers, in radians a pixel."""
    box_down, box_across = (1 + 2 * np.cos(waves) + 2 * np.cos(2 * waves) for waves in (down, across))
    return np.asarray(25 - box_down * box_across)


@kernel
def laplacian(grey: Floats, line: Floats, out: Floats) -> None:
    """Figure 2.5: 24 in the centre of 5x5 weights of −1. The border is continued, so that it draws no edge."""
    rows, cols = grey.shape
    level = grey[0, 0]  # taken from every pixel, so that a blank image of any brightness gives exactly 0
    for row in range(rows):
        sums, own, result = line[2:], grey[row], out[row]
        for col in range(cols):
            sums[col] = 0
        for near in range(row - 2, row + 3):
            pixels = grey[min(max(near, 0), rows - 1)]
            for col in range(cols):
                sums[col] += pixels[col] - level
        line[0] = line[1] = sums[0]
        sums[cols] = sums[cols + 1] = sums[cols - 1]
        for col in range(cols):
            box = line[col] + line[col + 1] + line[col + 2] + line[col + 3] + line[col + 4]
            result[col] = single(25) * (own[col] - level) - box


class Sampling(NamedTuple):
    """Which part of a blurred plane is wanted."""

    cols: int  # of the image
    wraps: bool  # beyond its edges; otherwise it is 0 there
    first: int  # row
    stride: int  # between rows
    margin: int  # columns past each side


class _Blur(NamedTuple):
    down: Floats  # taps from the centre outwards
    across: Floats
    line: Floats  # scratch: one row, blurred down
    starts: Array  # scratch: (taps, 2), where the two runs of pixels begin that each tap weighs


def blur(plane: Floats, wanted: Sampling, out: Floats) -> None:
    """Fill `out`, which is a multiple of STEP wide, with the Gaussian blur that the stride asks for."""
    down, across = blur_of(wanted.stride)
    line = np.zeros(out.shape[1] + 2 * len(across) + STEP, np.float32)
    _blur(plane, wanted, _Blur(down, across, line, np.empty((len(across), 2), np.int64)), out)


@kernel
def _blur(plane: Floats, wanted: Sampling, blur: _Blur, out: Floats) -> None:
    """out[i, c] = Σ down[|r|] across[|s|] plane[first + i · stride + r, c − margin + s]"""
    rows, width = len(plane) - 1, plane.shape[1]
    reach = len(blur.across) - 1
    start = wanted.margin + reach  # of the image in the line
    for index in range(len(out)):
        row = wanted.first + index * wanted.stride
        for tap in range(len(blur.down)):
            blur.starts[tap, 0] = _source_row(row - tap, rows, wanted.wraps) * width
            blur.starts[tap, 1] = _source_row(row + tap, rows, wanted.wraps) * width
        _weighted_sum(plane, blur.starts, blur.down, wanted.cols, blur.line[start:])
        for col in range(start if wanted.wraps else 0):
            blur.line[start - 1 - col] = blur.line[start + wanted.cols - 1 - col]
            blur.line[start + wanted.cols + col] = blur.line[start + col]
        for tap in range(len(blur.across)):
            blur.starts[tap, 0] = reach - tap
            blur.starts[tap, 1] = reach + tap
        _weighted_sum(blur.line, blur.starts, blur.across, out.shape[1], out[index])


@inlined
def _source_row(row: int, rows: int, wraps: bool) -> int:
    """The row after the last is all 0."""
    if 0 <= row < rows:
        return row
    return row % rows if wraps else rows


@inlined
def _weighted_sum(source: Floats, starts: Array, taps: Floats, count: int, out: Floats) -> None:
    """Of `count` pixels. The first tap weighs one run of `source`, and each other the sum of two."""
    for col in range(0, count, STEP):
        left = load(source, starts[0, 0] + col, WIDTH) * taps[0]
        right = load(source, starts[0, 0] + col + WIDTH, WIDTH) * taps[0]
        for tap in range(1, len(taps)):
            one = starts[tap, 0] + col
            other = starts[tap, 1] + col
            left = left + (load(source, one, WIDTH) + load(source, other, WIDTH)) * taps[tap]
            right = right + (load(source, one + WIDTH, WIDTH) + load(source, other + WIDTH, WIDTH)) * taps[tap]
        store(out, col, left)
        store(out, col + WIDTH, right)
