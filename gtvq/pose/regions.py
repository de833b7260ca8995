"""Which part of a photograph is the object to enrol, or the scene to search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from common.errors import DylinkError
from common.files import images
from common.files.images import Pixels
from common.files.reading import Source
from common.numerics.arrays import Array, Bytes, Mask
from common.numerics.masks import bounds, convex_hull
from common.views import Clues, Outline
from gtvq.pose import backdrop, resampling
from gtvq.pose.figure import figure_of
from gtvq.pose.parameters import Framing, Guessing

CAMERA_RATIOS = 4 / 3, 3 / 2, 16 / 9
OPAQUE_FROM = 32  # of 255


@dataclass(frozen=True)
class Region:
    """A rectangle of a photograph."""

    rows: slice
    cols: slice
    outlined_by: Outline | None = None
    mask: Mask | None = None  # the object within it, at any resolution; None if it is all object
    backdrop: Bytes | None = None  # the plain colour round it, if there is one

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.stop - self.rows.start, self.cols.stop - self.cols.start

    def narrowed(self, mask: Mask, outlined_by: Outline | None, backdrop: Bytes | None = None) -> "Region":
        """The rectangle round a `mask` that spans this region."""
        inner = bounds(mask)
        rows, cols = (
            slice(outer.start + part.start * side // points, outer.start - (-part.stop * side // points))
            for outer, part, side, points in zip((self.rows, self.cols), inner, self.shape, mask.shape, strict=True)
        )
        return Region(rows, cols, outlined_by, mask[inner], backdrop)

    def around(self, bounds: Array) -> "Region":
        """Its part between the least and the greatest (x, y)."""
        cols, rows = (
            slice(*np.clip([math.floor(low), math.ceil(high)], own.start, own.stop).tolist())
            for own, low, high in zip((self.cols, self.rows), *bounds.tolist(), strict=True)
        )
        return self if (rows, cols) == (self.rows, self.cols) else Region(rows, cols, backdrop=self.backdrop)

    def reduced(self, shape: tuple[int, ...], full: tuple[int, int]) -> tuple[slice, slice]:
        """Its rows and columns in a copy of the photograph that has this `shape`."""
        rows, cols = (
            slice(own.start * side // whole, -(-own.stop * side // whole))
            for own, side, whole in zip((self.rows, self.cols), shape, full, strict=False)
        )
        return rows, cols

    def filled(self, outlined_by: Outline) -> "Region":
        return Region(self.rows, self.cols, outlined_by)


def whole(pixels: Pixels, outlined_by: Outline | None = None) -> Region:
    return Region(slice(0, pixels.shape[0]), slice(0, pixels.shape[1]), outlined_by)


def marked(pixels: Pixels, polygons: Sequence[Array], framing: Framing) -> Region:
    """What lies within the user's (corners, 2) polygons of x and y, whose origin is the photograph's corner."""
    corners, size = np.concatenate(polygons), np.array(pixels.shape[1::-1])
    first = np.floor(corners.min(axis=0).clip(0, size)).astype(int)
    last = np.ceil(corners.max(axis=0).clip(0, size)).astype(int)
    if (last - first < 2).any():
        raise DylinkError(f"its box lies outside its {size[0]}x{size[1]} pixels, or has no area")
    zoom = framing.survey_side / (last - first)
    canvas = Image.new("1", (framing.survey_side,) * 2)
    for polygon in polygons:
        ImageDraw.Draw(canvas).polygon(((polygon - first) * zoom).ravel().tolist(), fill=1)
    mask = np.asarray(canvas)
    return Region(slice(first[1], last[1]), slice(first[0], last[0]), Outline.USER, None if mask.all() else mask)


def scene_in(source: Source, framing: Framing) -> Region:
    """All but a plain or transparent backdrop."""
    rows, cols = source.shape
    frame, pixels = Region(slice(0, rows), slice(0, cols)), source.pixels(framing.glance_side / max(rows, cols))
    if images.has_alpha(pixels):
        return _cut_out(resampling.at_most(pixels, framing.survey_side), frame)
    step, is_shaded = -(-max(pixels.shape[:2]) // framing.glance_side), max(rows, cols) > framing.survey_side
    if step > 1 and not backdrop.may_be_plain(backdrop.opaque(pixels[::step], pixels), framing, step=step):
        return frame
    small = resampling.at_most(pixels, framing.survey_side)
    content = backdrop.content_of(backdrop.opaque(small, pixels), is_shaded, framing)
    return frame.narrowed(content.mask, None, content.backdrop) if content else frame


@dataclass(frozen=True)
class Survey:
    """A first look at a photograph to enrol."""

    region: Region  # the photograph without the bars of a letterbox
    picture: Bytes  # of that region, small
    evident: Region | None  # the object, if it need not be guessed


def survey(pixels: Pixels, framing: Framing) -> Survey:
    """The object is evident from alpha, from a plain backdrop, or because the photograph is a crop already."""
    small, frame = resampling.at_most(pixels, framing.survey_side), whole(pixels)
    picture = backdrop.opaque(small, pixels)
    if images.has_alpha(pixels):
        return Survey(frame, picture, _cut_out(small, frame))
    region, picture = _without_letterbox(frame, picture, framing)
    return Survey(region, picture, _evident(picture, region, framing))


def object_in(surveyed: Survey, guessing: Guessing, clues: Clues = Clues()) -> Region:
    """What is evident; or else the figure; or the whole frame, if it has print all over it.

    The `clues` span the survey's picture.
    """
    if surveyed.evident:
        return surveyed.evident
    region, figure = surveyed.region, figure_of(surveyed.picture, guessing, Clues(clues.recurring))
    as_taken = _has_ratio(region, CAMERA_RATIOS, 0.004)
    is_printed = figure.marks > (guessing.marks_as_taken if as_taken else guessing.marks)
    if clues.surroundings is not None and (as_taken or not is_printed):  # packs of one brand share a border too
        changed = figure_of(surveyed.picture, guessing, clues).mask
        if changed.mean() > guessing.least_change:
            return region.narrowed(changed, Outline.CHANGED)
    if not figure.mask.any() or (is_printed and clues.recurring is None):
        return region.filled(Outline.FRAME)
    return region.narrowed(figure.mask, Outline.FIGURE if clues.recurring is None else Outline.RECURRING)


def _without_letterbox(frame: Region, picture: Bytes, framing: Framing) -> tuple[Region, Bytes]:
    """Catalogues put white bars beside a cover too. So between white bars a photograph is known by its proportions."""
    bars = None if _is_cropped(frame, framing) else backdrop.bars_of(picture, framing)
    if bars and bars.is_filled:
        inner = frame.narrowed(bars.between, None).filled(Outline.FRAME)
        if picture[0, 0].min() < backdrop.PAPER or _has_ratio(inner, CAMERA_RATIOS, 0.02):
            return inner, np.ascontiguousarray(picture[bounds(bars.between)])
    return frame, picture


def _evident(picture: Bytes, region: Region, framing: Framing) -> Region | None:
    is_cropped = _is_cropped(region, framing)
    if content := backdrop.content_of(picture, True, framing):
        if is_cropped or not (backdrop.is_held(content.mask, framing) or backdrop.has_horizon(content)):
            return _on_backdrop(picture, content, region, framing)
    elif picture[0, 0].min() >= backdrop.PAPER and (bars := backdrop.bars_of(picture, framing)):
        return region.narrowed(bars.between, None).filled(Outline.BACKDROP)  # a pack shot as tall as its page
    return region.filled(Outline.FRAME) if is_cropped else None


def _cut_out(small: Pixels, frame: Region) -> Region:
    mask = images.as_bytes(small[..., -1]) > OPAQUE_FROM
    behind = np.full(small.shape[2] - 1, backdrop.contrasting(small), np.uint8)
    return frame.narrowed(mask, Outline.ALPHA, behind) if mask.any() else frame


def _on_backdrop(picture: Bytes, content: backdrop.Content, region: Region, framing: Framing) -> Region:
    """Print lies on its object's own surface, which is the whole frame if it has a colour that studios avoid."""
    shape = backdrop.shape_of(content.mask, framing)
    is_coloured = np.ptp(content.backdrop) > framing.own_colour_from * int(picture.max())
    if is_coloured and (shape.is_in_pieces or backdrop.is_flat(picture[shape.solid], framing)):
        return region.filled(Outline.FRAME)
    mask = convex_hull(shape.solid) if shape.is_in_pieces else shape.solid
    return region.narrowed(mask, Outline.BACKDROP, content.backdrop)


def _is_cropped(region: Region, framing: Framing) -> bool:
    """No camera takes a picture as small as this, or as narrow."""
    return max(region.shape) <= framing.thumbnail_side or max(region.shape) > framing.strip_ratio * min(region.shape)


def _has_ratio(region: Region, ratios: Sequence[float], tolerance: float) -> bool:
    return any(abs(max(region.shape) / min(region.shape) / ratio - 1) < tolerance for ratio in ratios)
