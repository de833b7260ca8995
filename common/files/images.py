"""The one image reader.

Every image becomes `Pixels`: (rows, cols, channels) with 1 to 4 channels (grey, grey and alpha, RGB,
RGBA), upright, white high, either uint8 or float32 in [0, 1].
"""

import logging
import os
import warnings
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError

from common.errors import DylinkError
from common.files.discovery import UNREADABLE
from common.numerics.arrays import Array, Floats

Pixels = Array
ImageLike = str | os.PathLike[str] | Array

MAX_PIXELS = 160_000_000
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ORIENTATION = 0x0112
_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis")

logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_image(image: ImageLike) -> Pixels:
    """The pixels of an image file, or of an array of shape (rows, cols) or (rows, cols, 1 to 4)."""
    if not isinstance(image, str | os.PathLike):
        return _standardised(np.asarray(image))
    path = Path(image)
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise DylinkError(f"{path}: not an ordinary file")
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            return _standardised(_decode(file, path.suffix.lower()))
    except MemoryError:
        raise
    except Exception as error:  # decoders meet damaged data with every kind of exception
        raise DylinkError(f"{path}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, DylinkError):
        return str(error)
    if isinstance(error, Image.DecompressionBombError):
        return f"more than the limit of {MAX_PIXELS:,} pixels"
    if isinstance(error, UnidentifiedImageError):
        return "not an image in a known format"
    if isinstance(error, OSError) and error.errno and error.filename:
        return os.strerror(error.errno)
    return f"the image is damaged or cut short ({error})"


def _decode(file: BinaryIO, suffix: str) -> Array:
    start = file.read(32)
    file.seek(0)
    if not start:
        raise DylinkError("the file is empty")
    if start.startswith(b"\x89HDF"):
        raise DylinkError("an HDF5 file, not an image")
    unreadable = "HEIC" if start[8:12] in _HEIC_BRANDS else UNREADABLE.get(suffix)
    if unreadable and not start.startswith(b"\xff\xd8"):
        raise DylinkError(f"{unreadable} cannot be read; export it as JPEG, PNG or TIFF")
    if start[:4] in _TIFF_MAGIC:
        return _decode_tiff(file)
    with Image.open(file) as image:
        # A camera's MPO holds previews and depth maps after the photograph; they are not pages.
        _check_extent(image.width, image.height, 1 if image.format == "MPO" else getattr(image, "n_frames", 1))
        if image.format == "PNG" and start[24] == 16:  # Pillow would keep 8 bits of 16-bit colour
            import imagecodecs

            file.seek(0)
            pixels = imagecodecs.png_decode(file.read())
        elif image.has_transparency_data:
            pixels = np.asarray(image if image.mode in ("LA", "RGBA") else image.convert("RGBA"))
        elif image.mode in ("1", "L", "RGB", "F") or image.mode.startswith("I"):
            pixels = np.asarray(image)
        else:
            pixels = np.asarray(image.convert("RGB"))
        return _upright(pixels, image.getexif().get(_ORIENTATION, 1))


def _decode_tiff(file: BinaryIO) -> Array:
    import tifffile

    with tifffile.TiffFile(file) as tiff:
        pages = [page for page in tiff.pages if not (page.is_reduced or page.is_mask)] or [tiff.pages[0]]
        page = pages[0]
        stacked = (tiff.imagej_metadata or {}).get("images", 1)
        _check_extent(page.imagewidth, page.imagelength, max(len(pages), page.imagedepth, stacked))
        kind = page.photometric.name
        colours = {"MINISWHITE": 1, "MINISBLACK": 1, "PALETTE": 1, "SEPARATED": 4}.get(kind, 3)
        has_alpha = bool(page.extrasamples) and page.extrasamples[0] != 0
        if colours == 1 and page.samplesperpixel > 1 + has_alpha:
            raise DylinkError(f"holds {page.samplesperpixel} channels that are not colours; save each alone")
        if kind in ("CIELAB", "YCBCR"):
            file.seek(0)
            return np.asarray(Image.open(file).convert("RGB"))  # Pillow turns TIFF upright itself
        if kind not in ("MINISWHITE", "MINISBLACK", "PALETTE", "SEPARATED", "RGB"):
            raise DylinkError(f"TIFF of the kind {kind} cannot be read; export it as RGB or grey")
        pixels = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        pixels = np.moveaxis(pixels, 0, -1).reshape(*pixels.shape[1:3], -1)[..., : colours + has_alpha]
        return _upright(_tiff_colours(pixels, page, kind, colours), page.tags.valueof(_ORIENTATION, 1))


def _tiff_colours(pixels: Array, page: Any, kind: str, colours: int) -> Array:
    if kind == "PALETTE":
        pixels = np.dstack(
            [_unit_range(page.colormap.T)[pixels[..., 0].astype(np.uint16)], _unit_range(pixels[..., 1:])]
        )
        return pixels
    if pixels.dtype.kind == "u" and page.bitspersample not in (8, 16, 32, 64):
        pixels = pixels / np.float32(2 ** np.max(page.bitspersample) - 1)
    if kind in ("MINISWHITE", "SEPARATED"):
        pixels = _unit_range(pixels)
        light = 1 - pixels[..., :colours]
        light = light[..., :3] * light[..., 3:] if kind == "SEPARATED" else light
        return np.dstack([light, pixels[..., colours:]])
    return pixels


def _check_extent(width: int, height: int, pages: int = 1) -> None:
    if pages > 1:
        raise DylinkError(f"holds {pages} pages or frames; save each as a file of its own")
    if width * height > MAX_PIXELS:
        raise DylinkError(f"{width}x{height} is more than the limit of {MAX_PIXELS:,} pixels")


def _upright(pixels: Array, orientation: Any) -> Array:
    """Undo an EXIF orientation. Values outside 2 to 8 mean upright."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def _standardised(pixels: Array) -> Pixels:
    shape = pixels.shape
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0 or pixels.dtype.kind not in "buif":
        raise DylinkError(
            f"an image is (rows, cols) or (rows, cols, 1 to 4) real numbers, not {pixels.dtype} of shape {shape}"
        )
    _check_extent(pixels.shape[1], pixels.shape[0])
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels)
    if has_alpha(pixels):
        return np.dstack([_unit_range(pixels[..., :-1]), _unit_range(pixels[..., -1:], stretch=False)])
    return np.ascontiguousarray(_unit_range(pixels))


def _unit_range(values: Array, stretch: bool = True) -> Floats:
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
        return np.asarray(Image.fromarray(planes).resize((cols, rows), Image.Resampling.BICUBIC))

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
    zoom = longest / max(pixels.shape[:2])
    return resized(pixels, max(1, round(pixels.shape[0] * zoom)), max(1, round(pixels.shape[1] * zoom)))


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
