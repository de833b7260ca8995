"""The Morlet wavelet decomposition of section 2.1."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from common.blocks import Block, magnitude, numbers_of
from common.files import images
from common.files.images import Pixels
from common.files.reading import ImageLike, read_image
from common.maps import Bank
from common.numerics.arrays import Array, Bytes, Floats, Strips
from common.views import CLASSIC_SIDE, View
from gtvq.classic.bands import bands_of
from gtvq.classic.convolution import convolve
from gtvq.classic.parameters import COLOURS, Filters
from gtvq.classic.prefilters import plane_of


def decompose(image: ImageLike, **options: Any) -> Block:
    """The Morlet block of an image file or array. The options are the fields of `Filters`.

    `jets` is complex64 (rows, cols, frequency, orientation), with frequency 0 the lowest.
    """
    filters, path = Filters(**options), Path(image if isinstance(image, str | os.PathLike) else "")
    return block_of(read_image(image), filters, path.stem, path.name)


def block_of(pixels: Pixels, filters: Filters, name: str, source: str, in_strips: bool = False) -> Block:
    """`in_strips` leaves the jets to be computed when they are read or written, a few rows at a time."""
    grey = _colour_plane(pixels, filters.colour)
    plane = plane_of(grey, filters.laplacian)
    magnitudes = np.empty(grey.shape, np.float32) if filters.normalize else None
    shape = *grey.shape, filters.frequencies, filters.orientations

    def rows_of(start: int, stop: int) -> Array:
        jets = np.empty((stop - start, *shape[1:]), np.complex64)
        convolve(plane, bands_of(filters), not filters.pad, start, numbers_of(jets))
        if magnitudes is not None:
            magnitudes[start:stop] = magnitude(jets)
            jets /= np.maximum(magnitudes[start:stop, :, None, None], np.float32(1e-30))
        return jets

    jets = Strips(shape, np.dtype(np.complex64), rows_of)
    jet_range, saliency_range = (np.array(filters.span(part), np.int32) for part in ("jets", "saliency"))
    view, wavelengths = View.whole(name, source, thumbnail(pixels), pixels), np.array(filters.wavelengths)
    return Block(
        view, bank_of(filters), wavelengths, jet_range, saliency_range, jets if in_strips else jets[:], magnitudes
    )


def _colour_plane(pixels: Pixels, colour: str) -> Floats:
    """(rows, cols) values from 0 to 1. A grey image is its own red, green and blue."""
    if colour == "grey" or pixels.shape[2] < len(COLOURS):
        return images.grey(pixels)
    return np.ascontiguousarray(images.flattened(pixels)[..., COLOURS.index(colour)])


def bank_of(filters: Filters) -> Bank:
    wavelengths = filters.wavelengths[slice(*filters.span("jets"))]
    words = [
        "wavelengths " + "/".join(f"{wavelength:g}" for wavelength in wavelengths),
        f"{filters.orientations} orientations",
        f"sigma {filters.sigma:.3g}",
        "complex" if filters.complex else "real",
        "tuned" if filters.tuning else "untuned",
        *["no Laplacian"] * (not filters.laplacian),
        *[filters.colour] * (filters.colour != "grey"),
    ]
    return Bank(", ".join(words), len(wavelengths), filters.orientations)


def thumbnail(pixels: Pixels) -> Bytes:
    """The picture that a block keeps, for drawing on."""
    step = -(-max(pixels.shape[:2]) // CLASSIC_SIDE)
    picture = pixels[step // 2 :: step, step // 2 :: step] if min(pixels.shape[:2]) > step else pixels[::step, ::step]
    return images.as_bytes(picture).copy()
