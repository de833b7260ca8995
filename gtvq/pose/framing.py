"""From a photograph of any size to the picture that a pyramid is built on."""

import math
from dataclasses import replace

import numpy as np

from common.files.images import Pixels
from common.files.reading import ImageLike, Source, open_image, read_image
from common.numerics.arrays import Bytes
from common.pose.pyramid import MARGIN
from common.views import Outline, View
from gtvq.pose import backdrop, regions, resampling
from gtvq.pose.parameters import Framing, Guessing
from gtvq.pose.regions import Region

GREY_SPREAD = 2  # a picture whose channels never differ by more has no colour


def frame(
    pixels: ImageLike,
    is_model: bool,
    name: str = "",
    source: str = "",
    framing: Framing = Framing(),
    guessing: Guessing = Guessing(),
) -> View:
    """Find the object to enrol, or the scene to search; scale it, and put a margin round it.

    The picture is grey or RGB. A model's has an alpha channel too, which marks the object, unless it is all object.
    """
    if is_model:
        pixels = read_image(pixels)
        return view_of(pixels, regions.object_in(regions.survey(pixels, framing), guessing), name, source, framing)
    opened = open_image(pixels)
    region = regions.scene_in(opened, framing)
    return replace(
        scene_of(opened, region, zoom_of_scene(region, framing.scene_side, framing)), name=name, source=source
    )


def scene_of(source: Source, region: Region, zoom: float) -> View:
    """The picture to search of this region."""
    picture, box = _resampled(source.pixels(zoom), source.shape, region, zoom)
    return View("", "", picture, box, size=np.array(source.shape[::-1], np.float64))


def zoom_of_scene(region: Region, side: int, framing: Framing) -> float:
    """Up to the area of a square with this side. A small scene is enlarged as a view would be."""
    return min(max(_zoom_as_view(region, framing), 1), _zoom_within(region, side, framing.longest_scene))


def view_of(pixels: Pixels, region: Region, name: str, source: str, framing: Framing) -> View:
    """The view to enrol of this region."""
    zoom = _zoom_as_view(region, framing)
    picture, box = _resampled(pixels, (pixels.shape[0], pixels.shape[1]), region, zoom)
    if region.mask is not None:
        rows, cols = (side - 2 * MARGIN for side in picture.shape[:2])
        mask = np.pad(resampling.resized(region.mask[..., None] * np.uint8(255), rows, cols)[..., 0], MARGIN)
        if region.outlined_by is Outline.BACKDROP:
            mask = backdrop.matte(picture, mask, zoom)
        picture = _with_alpha(picture, mask)
    return View(name, source, picture, box, region.outlined_by and region.outlined_by.value)


def _zoom_as_view(region: Region, framing: Framing) -> float:
    """Somewhat larger than the photograph has it, because the wavelet is too long for its finest detail."""
    side = math.sqrt(math.prod(region.shape))
    enlarged = max(framing.enlargement, framing.smallest_view / side)
    return min(enlarged, _zoom_within(region, framing.largest_view, framing.longest_view))


def _zoom_within(region: Region, side: int, longest: int) -> float:
    """The largest that keeps to the area of a square with this `side`, and to the `longest` side."""
    return min(side / math.sqrt(math.prod(region.shape)), longest / max(region.shape))


def _resampled(pixels: Pixels, full: tuple[int, int], region: Region, zoom: float) -> tuple[Bytes, np.ndarray]:
    """The region's picture with its margin, and the box of that in the photograph.

    `pixels` may be smaller than the `full` photograph. Then the region grows to their whole pixels.
    """
    part = region.reduced(pixels.shape, full)
    (top, bottom), (left, right) = (
        (own.start * whole / side, own.stop * whole / side)
        for own, side, whole in zip(part, pixels.shape, full, strict=False)
    )
    height, width = bottom - top, right - left
    rows, cols = max(1, round(height * zoom)), max(1, round(width * zoom))
    behind = None if region.backdrop is None else int(region.backdrop[0])
    picture = backdrop.opaque(resampling.resized(pixels[part], rows, cols), pixels, behind)
    picture = with_margin(picture, region.backdrop)
    if picture.shape[2] == 3 and not _has_colour(picture):
        picture = np.ascontiguousarray(picture[..., 1:2])
    across, down = MARGIN * width / cols, MARGIN * height / rows
    box = left - across, top - down, width + 2 * across, height + 2 * down
    return picture, np.array(box, np.float64)


def _with_alpha(picture: Bytes, alpha: Bytes) -> Bytes:
    """Plane by plane, because numpy copies a few channels at a time slowly."""
    return np.stack([*np.moveaxis(picture, 2, 0), alpha], axis=2)


def _has_colour(picture: Bytes) -> bool:
    red, green, blue = (picture[::3, ::3, channel].astype(np.int16) for channel in range(3))
    return any(np.abs(other - green).max() > GREY_SPREAD for other in (red, blue))


def with_margin(picture: Bytes, colour: Bytes | None = None) -> Bytes:
    """Of this colour, or else of the pixels along the edge."""
    rows, cols, channels = picture.shape
    padded = np.empty((rows + 2 * MARGIN, cols + 2 * MARGIN, channels), np.uint8)
    inner = padded[MARGIN:-MARGIN]
    inner[:, MARGIN:-MARGIN] = picture
    inner[:, :MARGIN] = picture[:, :1] if colour is None else colour
    inner[:, -MARGIN:] = picture[:, -1:] if colour is None else colour
    padded[:MARGIN] = inner[0] if colour is None else colour
    padded[-MARGIN:] = inner[-1] if colour is None else colour
    return padded
