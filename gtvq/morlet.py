"""The Morlet wavelet decomposition of section 2.1."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from common import images
from common.arrays import Array, Floats, Strips
from common.blocks import Block, magnitude
from common.images import ImageLike, Pixels
from common.maps import Bank
from common.views import CLASSIC_SIDE, View
from gtvq import bands
from gtvq.parameters import Filters

PASS_ROWS = 256  # that the long wavelengths are computed for at a time
CACHE_BYTES = 400_000  # of jets that are written at a time


def decompose(image: ImageLike, **options: Any) -> Block:
    """The Morlet block of an image file or array. The options are the fields of `Filters`.

    `jets` is complex64 (rows, cols, frequency, orientation), with frequency 0 the lowest.
    """
    filters, path = Filters(**options), Path(image if isinstance(image, str | os.PathLike) else "")
    return block_of(images.read_image(image), filters, path.stem, path.name)


def block_of(pixels: Pixels, filters: Filters, name: str, source: str, in_strips: bool = False) -> Block:
    """`in_strips` leaves the jets to be computed when they are read or written, a few rows at a time."""
    grey = images.grey(pixels)
    plane = np.zeros((grey.shape[0], grey.shape[1] + bands.AT_ONCE), np.float32)
    plane[:, : -bands.AT_ONCE] = laplacian(grey) if filters.laplacian else grey
    magnitudes = np.empty(grey.shape, np.float32) if filters.normalize else None

    def rows_of(start: int, stop: int) -> Array:
        jets = _responses(plane, filters, start, stop)
        if magnitudes is not None:
            magnitudes[start:stop] = magnitude(jets)
            jets /= np.maximum(magnitudes[start:stop, :, None, None], np.float32(1e-30))
        return jets

    jets = Strips((*grey.shape, filters.frequencies, filters.orientations), np.dtype(np.complex64), rows_of)
    jet_range, saliency_range = (np.array(filters.span(part), np.int32) for part in ("jets", "saliency"))
    view, wavelengths = _thumbnail(pixels, name, source), np.array(filters.wavelengths)
    return Block(
        view, _bank(filters), wavelengths, jet_range, saliency_range, jets if in_strips else jets[:], magnitudes
    )


def laplacian(grey: Floats) -> Floats:
    """Figure 2.5: 24 in the centre of 5x5 weights of −1. The border is continued, so that it draws no edge."""
    rows, cols = grey.shape
    padded = np.pad(grey - grey[0, 0], 2, mode="edge")  # a blank image of any brightness gives exactly 0
    columns = sum((padded[shift : shift + rows] for shift in range(1, 5)), padded[:rows])
    result = 25 * padded[2:-2, 2:-2]
    for shift in range(5):
        result -= columns[:, shift : shift + cols]
    return np.asarray(result, np.float32)


def _responses(plane: Floats, filters: Filters, start: int, stop: int) -> Array:
    shape = stop - start, plane.shape[1] - bands.AT_ONCE, filters.frequencies, filters.orientations
    jets = np.empty(shape, np.complex64)
    numbers = jets.reshape(*shape[:2], -1).view(np.float32)
    rows_at_once = max(1, CACHE_BYTES // numbers.strides[0])
    for top in range(0, len(jets), PASS_ROWS):
        bands.fill(_bands(filters), plane, not filters.pad, start + top, numbers[top : top + PASS_ROWS], rows_at_once)
    return jets


@lru_cache(8)
def _bands(filters: Filters) -> list[bands.Band]:
    count = filters.orientations
    return [
        bands.band(
            wavelength,
            filters.sigma,
            range(count)[first : first + bands.GROUP],
            count,
            2 * (frequency * count + first),
            filters.tuning,
            filters.complex,
        )
        for frequency, wavelength in enumerate(filters.wavelengths)
        for first in range(0, count, bands.GROUP)
    ]


def _bank(filters: Filters) -> Bank:
    wavelengths = filters.wavelengths[slice(*filters.span("jets"))]
    words = [
        "wavelengths " + "/".join(f"{wavelength:g}" for wavelength in wavelengths),
        f"{filters.orientations} orientations",
        f"sigma {filters.sigma:.3g}",
        "complex" if filters.complex else "real",
        "tuned" if filters.tuning else "untuned",
        *["no Laplacian"] * (not filters.laplacian),
    ]
    return Bank(", ".join(words), len(wavelengths), filters.orientations)


def _thumbnail(pixels: Pixels, name: str, source: str) -> View:
    """For drawing on."""
    step = -(-max(pixels.shape[:2]) // CLASSIC_SIDE)
    picture = pixels[step // 2 :: step, step // 2 :: step] if min(pixels.shape[:2]) > step else pixels[::step, ::step]
    return View(name, source, images.as_bytes(picture).copy(), np.array([0.0, 0, pixels.shape[1], pixels.shape[0]]))
