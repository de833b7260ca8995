"""Telling an object from the plain backdrop that it was photographed on."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from common.arrays import Array, Bytes, Mask
from common.compiled import kernel
from common.masks import border_of, without_specks

PLAIN_SHARE = 0.7  # of the border must be backdrop; the object may touch the rest
PLAIN_NOISE = 0.04  # the most that a plain backdrop varies, as a share of the picture's range
FAINTEST = 0.025  # the least that an object differs from a noiseless backdrop, likewise
RIM = 2  # pixels of the photograph over which an outline is blurred


@dataclass(frozen=True)
class Content:
    backdrop: Bytes  # one colour
    mask: Mask  # what differs from it


def content_of(picture: Bytes, shaded: bool) -> Content | None:
    """None unless the border of the (rows, cols, 1 or 3) picture is plain.

    A `shaded` backdrop may change smoothly, as lamps and lenses make it.
    """
    rows, cols, channels = picture.shape
    border = border_of(picture).astype(np.int16)
    span = int(picture.max()) - int(picture.min())
    colour = np.sort(border, axis=0)[len(border) // 2].astype(np.uint8)
    noise = _noise(border - colour)
    expected = colour[None].repeat(cols, axis=0)
    if shaded and noise > 1:
        expected = _shading(border, rows, cols)
        noise = _noise(border - border_of(expected))
    if noise > PLAIN_NOISE * span:
        return None
    mask = np.empty((rows, cols), np.bool_)
    _differing(picture, expected.reshape(-1, cols, channels), FAINTEST * span + 3 * noise, mask)
    return Content(colour, mask)


def _noise(residuals: Array) -> float:
    return float(np.sort(np.abs(residuals).max(axis=1))[int(PLAIN_SHARE * len(residuals))])


def _shading(border: Array, rows: int, cols: int) -> Bytes:
    """The quadratic surface that fits the border, leaving out what fits worst."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in (rows, cols)), indexing="ij")
    terms = np.dstack([np.ones_like(x), x, y, x * y, x * x, y * y])
    on_border, residuals = border_of(terms), border - np.median(border, axis=0)
    for _ in range(4):
        fitting = np.abs(residuals).max(axis=1) <= 2 * _noise(residuals)
        weights = np.linalg.lstsq(on_border[fitting], border[fitting].astype(np.float32))[0]
        residuals = border - on_border @ weights
    return np.asarray((terms @ weights + 0.5).clip(0, 255), np.uint8)


@kernel
def _differing(picture: Bytes, expected: Bytes, tolerance: float, mask: Mask) -> None:
    """`expected` has the picture's rows, or one row for all."""
    last = picture.shape[2] - 1
    for row in range(picture.shape[0]):
        seen, wanted = picture[row], expected[min(row, len(expected) - 1)]
        for col in range(picture.shape[1]):
            first = abs(np.int32(seen[col, 0]) - np.int32(wanted[col, 0]))
            second = abs(np.int32(seen[col, last // 2]) - np.int32(wanted[col, last // 2]))
            third = abs(np.int32(seen[col, last]) - np.int32(wanted[col, last]))
            mask[row, col] = max(first, second, third) > tolerance


def solid(mask: Mask) -> Mask:
    """`mask` without its specks and with its holes filled. `binary_fill_holes` takes several times as long."""
    from scipy.ndimage import label

    gaps, _ = label(np.pad(~without_specks(mask), 1, constant_values=True))
    return np.asarray(gaps[1:-1, 1:-1] != gaps[0, 0])


def matte(picture: Bytes, mask: Bytes, zoom: float) -> Bytes:
    """A `mask` takes in the rim, where pixels are part backdrop. This says how much of each is object.

    Without it, the object would bring a fringe of its old backdrop to every other one.
    """
    from scipy.ndimage import maximum_filter, minimum_filter

    width = 2 * math.ceil(RIM * max(zoom, 1)) + 1
    contrast = functools.reduce(np.maximum, np.abs(np.moveaxis(picture - picture[0, 0].astype(np.int16), 2, 0)))
    share = contrast / np.maximum(maximum_filter(contrast, width), 1)
    return np.asarray(np.maximum(minimum_filter(mask, width), (share * maximum_filter(mask, 3)).astype(np.uint8)))
