"""Pixels, and what every stage does with them.

`Pixels` are (rows, cols, channels) with 1 to 4 channels (grey, grey and alpha, RGB,
RGBA), upright, white high, either uint8 or float32 in [0, 1].
"""

import numpy as np
from PIL import Image

from common.errors import DylinkError
from common.numerics.arrays import Array, Floats

Pixels = Array

MAX_PIXELS = 260_000_000
ORIENTATION = 0x0112  # the EXIF tag
SIDEWAYS = 5, 6, 7, 8  # its values that swap rows and columns
REDUCING_GAP = 3  # a picture is first averaged in whole blocks, down to no less than this many times the wanted size
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def standardised(pixels: Array) -> Pixels:
    """Of any array of shape (rows, cols) or (rows, cols, 1 to 4)."""
    shape = pixels.shape
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0 or pixels.dtype.kind not in "buif":
        raise DylinkError(
            f"an image is (rows, cols) or (rows, cols, 1 to 4) real numbers, not {pixels.dtype} of shape {shape}"
        )
    check_size(pixels.shape[1], pixels.shape[0])
    pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels)
    if has_alpha(pixels):
        return np.dstack([unit_range(pixels[..., :-1]), unit_range(pixels[..., -1:], stretch=False)])
    return np.ascontiguousarray(unit_range(pixels))


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise DylinkError(f"{width}x{height} is more than the limit of {MAX_PIXELS:,} pixels")


def upright(pixels: Array, orientation: object) -> Array:
    """Undo an EXIF orientation. Values outside 2 to 8 mean upright."""
    if orientation in SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def unit_range(values: Array, stretch: bool = True) -> Floats:
    """8 and 16 bits are scaled by their type. Other numbers are kept if they lie in [0, 1], else fitted."""
    if values.dtype in (np.uint8, np.uint16):
        return np.asarray(values / np.float32(np.iinfo(values.dtype).max), np.float32)
    least, most = float(values.min(initial=0)), float(values.max(initial=0))
    if not np.isfinite((least, most)).all():
        raise DylinkError("the image has NaN or infinite pixels")
    low, high = least if stretch else 0, max(most, 1)
    if (low, high) == (0, 1):
        return values.astype(np.float32, copy=False)
    return np.asarray((values.astype(np.result_type(values, np.float32)) - low) / (high - low), np.float32)


def has_alpha(pixels: Pixels) -> bool:
    return pixels.shape[2] in (2, 4)


def without_idle_alpha(pixels: Pixels) -> Pixels:
    """An alpha channel that hides nothing says nothing."""
    if has_alpha(pixels) and pixels[..., -1].min() >= (255 if pixels.dtype == np.uint8 else 1):
        return np.ascontiguousarray(pixels[..., :-1])
    return pixels


def as_floats(pixels: Pixels) -> Floats:
    return np.asarray(pixels * np.float32(1 / 255) if pixels.dtype == np.uint8 else pixels, np.float32)


def luma(colours: Floats) -> Floats:
    """(rows, cols) brightness of (rows, cols, 1 or 3) colours."""
    return np.asarray(colours @ LUMA) if colours.shape[2] == 3 else colours[..., 0]


def flattened(pixels: Pixels) -> Floats:
    """(rows, cols, 1 or 3) colours. What is transparent becomes black, or white behind a black object."""
    values = as_floats(pixels)
    if not has_alpha(pixels):
        return values
    alpha = values[..., -1:]
    colours = values[..., :-1] * alpha
    return colours + (1 - alpha) if colours.max(axis=2).sum() < 0.04 * alpha.sum() else colours


def grey(pixels: Pixels) -> Floats:
    """(rows, cols) brightness in [0, 1]."""
    return np.ascontiguousarray(luma(flattened(pixels)))


def resized(pixels: Pixels, rows: int, cols: int) -> Pixels:
    """Resample with a filter that does not alias. Colour hidden under alpha does not bleed out."""
    if pixels.shape[:2] == (rows, cols):
        return pixels

    def resample(planes: Array) -> Array:
        image = Image.fromarray(planes)
        return np.asarray(image.resize((cols, rows), Image.Resampling.BICUBIC, reducing_gap=REDUCING_GAP))

    if pixels.dtype == np.uint8:
        return np.atleast_3d(resample(pixels[..., 0] if pixels.shape[2] == 1 else pixels))
    planes = list(np.moveaxis(pixels, 2, 0))
    if not has_alpha(pixels):
        return np.dstack([resample(plane) for plane in planes]).clip(0, 1)
    alpha = resample(planes[-1])
    colours = [resample(plane * planes[-1]) / np.maximum(alpha, 1e-6) for plane in planes[:-1]]
    return np.dstack([*colours, alpha]).clip(0, 1)


def fitted(pixels: Pixels, longest: int) -> Pixels:
    """`pixels` resized so that the longer side is `longest`."""
    return resized(pixels, *shape_within(pixels, longest))


def shape_within(pixels: Pixels, longest: int) -> tuple[int, int]:
    """Rows and columns in the same proportions, of which the more are `longest`."""
    zoom = longest / max(pixels.shape[:2])
    return max(1, round(pixels.shape[0] * zoom)), max(1, round(pixels.shape[1] * zoom))


def at_most(pixels: Pixels, longest: int) -> Pixels:
    """`pixels`, `fitted` if they are larger."""
    return fitted(pixels, longest) if max(pixels.shape[:2]) > longest else pixels


def brightened(pixels: Pixels) -> Pixels:
    """Deep pixels with their brightest value at 1, so that a dim picture keeps its detail in 8 bits."""
    if pixels.dtype == np.uint8 or has_alpha(pixels):
        return pixels
    return np.asarray(pixels / max(float(pixels.max()), 1e-12))


def as_bytes(values: Array) -> Array:
    return values if values.dtype == np.uint8 else (values.clip(0, 1) * 255 + 0.5).astype(np.uint8)
