"""What happens to an image before the wavelets: the Laplacian (2.1.3), and the blur that `bands` asks for."""

import numpy as np

from common.numerics.arrays import Array, Floats, aligned
from common.numerics.compiled import inlined, kernel, single
from common.numerics.lanes import load, store
from gtvq.classic.bands import blur_of

STEP = 32  # pixels that the blur works on at once: twice 16 lanes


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


def blur(plane: Floats, cols: int, wrap: bool, first: int, stride: int, margin: int, out: Floats) -> None:
    """Every `stride`th row from the `first`, with `margin` columns past each side. `out` is a multiple of STEP wide."""
    down, across = blur_of(stride)
    line = np.zeros(out.shape[1] + 2 * len(across) + STEP, np.float32)
    _blur(plane, cols, wrap, first, stride, margin, down, across, line, np.empty((len(across), 2), np.int64), out)


@inlined
def _source_row(row: int, rows: int, wrap: bool) -> int:
    return row if 0 <= row < rows else row % rows if wrap else rows


@inlined
def _weighted_sum(source: Floats, starts: Array, taps: Floats, count: int, out: Floats) -> None:
    """Of `count` pixels. Each tap but the first weighs the pixels from both its `starts` on."""
    for col in range(0, count, STEP):
        left, right = load(source, starts[0, 0] + col, 16), load(source, starts[0, 0] + col + 16, 16)
        left, right = left * taps[0], right * taps[0]
        for tap in range(1, len(taps)):
            one, other = starts[tap, 0] + col, starts[tap, 1] + col
            left = left + (load(source, one, 16) + load(source, other, 16)) * taps[tap]
            right = right + (load(source, one + 16, 16) + load(source, other + 16, 16)) * taps[tap]
        store(out, col, left)
        store(out, col + 16, right)


@kernel
def _blur(
    plane: Floats,
    cols: int,
    wrap: bool,
    first: int,
    stride: int,
    margin: int,
    down: Floats,
    across: Floats,
    line: Floats,
    starts: Array,
    out: Floats,
) -> None:
    rows, width, reach = len(plane) - 1, plane.shape[1], len(across) - 1
    start = margin + reach
    for index in range(len(out)):
        row = first + index * stride
        for tap in range(len(down)):
            starts[tap, 0] = _source_row(row - tap, rows, wrap) * width
            starts[tap, 1] = _source_row(row + tap, rows, wrap) * width
        _weighted_sum(plane, starts, down, cols, line[start:])
        for col in range(start if wrap else 0):
            line[start - 1 - col] = line[start + cols - 1 - col]
            line[start + cols + col] = line[start + col]
        for tap in range(len(across)):
            starts[tap, 0], starts[tap, 1] = reach - tap, reach + tap
        _weighted_sum(line, starts, across, out.shape[1], out[index])
