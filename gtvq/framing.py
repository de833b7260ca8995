"""From a photograph of any size to the picture that a pyramid is built on."""

import math

import numpy as np

from common import images
from common.arrays import Bytes
from common.constellations import LONGEST_VIEW
from common.images import Pixels
from common.masks import bounds
from common.pyramid import MARGIN
from common.views import View
from gtvq.backdrop import Content, content_of, matte, solid

OBJECT_SIDE = 96  # a view is scaled to the area of a square with this side
SCENE_PIXELS = 320_000  # a scene is scaled down to this; an object of 48 pixels can still be found in it
LONGEST_SCENE = 8192  # pixels, however narrow it is
SURVEY_SIDE = 512  # a larger photograph is searched for its content at this size
GREY_SPREAD = 2  # a picture whose channels never differ by more has no colour


def frame(pixels: Pixels, is_model: bool, name: str = "", source: str = "") -> View:
    """Crop a plain backdrop away, scale what is left, and put a margin round it.

    The picture is grey or RGB. A model's has an alpha channel too, which marks the object, unless
    the object fills the frame.
    """
    if images.has_alpha(pixels) and pixels[..., -1].min() >= (255 if pixels.dtype == np.uint8 else 1):
        pixels = np.ascontiguousarray(pixels[..., :-1])
    rows, cols, content = _survey(pixels, is_model)
    height, width = rows.stop - rows.start, cols.stop - cols.start
    zoom = _zoom(height, width, is_model)
    size = max(1, round(height * zoom)), max(1, round(width * zoom))
    picture = _opaque(images.resized(pixels[rows, cols], *size), pixels)
    picture = _with_margin(picture, content.backdrop if content else None)
    if picture.shape[2] == 3 and not _has_colour(picture):
        picture = np.ascontiguousarray(picture[..., 1:2])
    if content and is_model:
        mask = images.resized(content.mask[..., None] * np.uint8(255), *size)
        mask = _with_margin(mask, np.zeros(1, np.uint8))[..., 0]
        picture = np.dstack([picture, mask if images.has_alpha(pixels) else matte(picture, mask, zoom)])
    across, down = MARGIN * width / size[1], MARGIN * height / size[0]
    box = cols.start - across, rows.start - down, width + 2 * across, height + 2 * down
    return View(name, source, picture, np.array(box, np.float64))


def _survey(pixels: Pixels, is_model: bool) -> tuple[slice, slice, Content | None]:
    """The rows and columns that hold the content, and on a plain backdrop the content within them."""
    small = images.at_most(pixels, SURVEY_SIDE)
    picture = _opaque(small, pixels)
    if images.has_alpha(small):
        mask = images.as_bytes(small[..., -1]) > 32
        content: Content | None = Content(picture.reshape(mask.size, -1)[small[..., -1].argmin()], mask)
    elif (content := content_of(picture, shaded=is_model or small is not pixels)) and is_model:
        content = Content(content.backdrop, solid(content.mask))
    if not content or not content.mask.any():
        return slice(0, pixels.shape[0]), slice(0, pixels.shape[1]), None
    found = bounds(content.mask)
    rows, cols = (
        slice(part.start * side // small_side, -(-part.stop * side // small_side))
        for part, side, small_side in zip(found, pixels.shape, small.shape, strict=False)
    )
    return rows, cols, Content(content.backdrop, content.mask[found])


def _zoom(height: int, width: int, is_model: bool) -> float:
    side = math.sqrt(height * width)
    as_view = min(OBJECT_SIDE / side, (LONGEST_VIEW - 2 * MARGIN) / max(height, width))
    most = min(math.sqrt(SCENE_PIXELS) / side, LONGEST_SCENE / max(height, width))
    return as_view if is_model else min(max(as_view, 1), most)


def _opaque(part: Pixels, whole: Pixels) -> Bytes:
    """8-bit grey or RGB. Deeper pixels are stretched first, so that a dim photograph keeps its detail."""
    if part.dtype == np.uint8:
        return images.as_bytes(images.flattened(part)) if images.has_alpha(part) else np.ascontiguousarray(part)
    if images.has_alpha(part):
        return images.as_bytes(images.flattened(part))
    low, high = float(whole.min()) * (whole.shape[2] == 1), float(whole.max())
    return images.as_bytes((part - low) / max(high - low, 1e-12))


def _has_colour(picture: Bytes) -> bool:
    sample = picture[::3, ::3].astype(np.int16)
    return bool(max(np.abs(sample[..., channel] - sample[..., 1]).max() for channel in (0, 2)) > GREY_SPREAD)


def _with_margin(picture: Bytes, backdrop: Bytes | None) -> Bytes:
    if backdrop is None:
        return np.pad(picture, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)), mode="edge")
    rows, cols, _ = picture.shape
    padded = backdrop[None, None].repeat(cols + 2 * MARGIN, axis=1).repeat(rows + 2 * MARGIN, axis=0)
    padded[MARGIN:-MARGIN, MARGIN:-MARGIN] = picture
    return padded
