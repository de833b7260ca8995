"""TIFF, through tifffile: imageio gives neither the pages below a thumbnail nor what their samples mean."""

import io
from collections.abc import Iterator
from typing import Any

import imagecodecs
import numpy as np
import tifffile

from common.errors import DylinkError
from common.files import images
from common.numerics.arrays import Array

COLOURS = {"MINISWHITE": 1, "MINISBLACK": 1, "PALETTE": 1, "RGB": 3, "SEPARATED": 4}  # samples of each kind
PREMULTIPLIED, UNSPECIFIED = tifffile.EXTRASAMPLE.ASSOCALPHA, tifffile.EXTRASAMPLE.UNSPECIFIED
THUMBNAIL_SHARE = 0.25  # a page with no more of the largest's pixels, and about its proportions, is its preview


def pages_in(data: bytes) -> Iterator[Array]:
    """Each page's pixels, upright. Previews and masks are no pages."""
    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        pages = [each for page in tiff.pages for each in (page, *(page.pages or ())) if not each.is_mask]
        largest = max(pages, key=_area)
        if (count := max(largest.imagedepth, (tiff.imagej_metadata or {}).get("images", 1))) > len(pages):
            raise DylinkError(f"holds a stack of {count} planes in one page; save each as a page or file of its own")
        for page in pages:
            if page is largest or not _is_preview(page, largest):
                images.check_size(page.imagewidth, page.imagelength)
                yield images.upright(_pixels(page, data), page.tags.valueof(images.ORIENTATION))


def _area(page: Any) -> int:
    return int(page.imagewidth * page.imagelength)


def _is_preview(page: Any, largest: Any) -> bool:
    proportions = page.imagewidth * largest.imagelength / (page.imagelength * largest.imagewidth)
    return bool(page.is_reduced or (_area(page) <= THUMBNAIL_SHARE * _area(largest) and 0.7 < proportions < 1.4))


def _pixels(page: Any, data: bytes) -> Array:
    kind = page.photometric.name
    if kind in ("CIELAB", "YCBCR") or tifffile.COMPRESSION(page.compression).name.startswith("CCITT"):
        return _by_libtiff(page, data)
    if kind not in COLOURS:
        raise DylinkError(f"TIFF of the kind {kind} cannot be read; export it as RGB or grey")
    colours = COLOURS[kind]
    has_alpha = bool(page.extrasamples) and page.extrasamples[0] != UNSPECIFIED
    if colours == 1 and page.samplesperpixel > 1 + has_alpha:
        raise DylinkError(f"holds {page.samplesperpixel} channels that are not colours; save each alone")
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)[..., : colours + has_alpha]
    if kind == "PALETTE":
        palette = images.unit_range(page.colormap.T)
        return np.dstack([palette[samples[..., 0].astype(np.uint16)], images.unit_range(samples[..., 1:])])
    if samples.dtype.kind == "u" and page.bitspersample not in (8, 16, 32, 64):
        samples = samples / np.float32(2 ** np.max(page.bitspersample) - 1)
    if has_alpha and page.extrasamples[0] == PREMULTIPLIED:
        samples = images.unit_range(samples)
        samples[..., :-1] = (samples[..., :-1] / np.maximum(samples[..., -1:], 1e-6)).clip(0, 1)
    return _from_ink(images.unit_range(samples), colours) if kind in ("MINISWHITE", "SEPARATED") else samples


def _from_ink(samples: Array, inks: int) -> Array:
    light = 1 - samples[..., :inks]
    return np.dstack([light[..., :3] * light[..., 3:] if inks > 1 else light, samples[..., inks:]])


def _by_libtiff(page: Any, data: bytes) -> Array:
    """As it is stored. libtiff reads a file's first page, so the header is pointed at this one; and it mirrors."""
    form = page.parent.tiff
    size = form.offsetsize
    pointer = int(page.offset).to_bytes(size, "little" if form.byteorder == "<" else "big")
    pixels = imagecodecs.tiff_decode(data[:size] + pointer + data[2 * size :], 0, asrgb=True)
    mirrored = (int(page.tags.valueof(images.ORIENTATION) or 1) - 1) % 4 + 1
    return images.upright(pixels[..., : 1 if page.samplesperpixel == 1 else 3], mirrored)
