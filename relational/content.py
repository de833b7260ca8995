"""Finding what an image shows: what differs from its backdrop, however wide the margins are."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from common.errors import DylinkError
from common.files import images
from common.numerics.arrays import Array, Floats, Mask
from common.numerics.masks import backdrop_of, border_of, bounds, without_specks
from relational.strokes import slenderness

SURVEY_SIDE = 1024  # a larger image is searched for its content at this size
PLAIN = 0.1  # of the range of colours: the most that a plain backdrop varies
PLAIN_SHARE = 0.6  # of the border, which must be that plain
VISIBLE = 0.2  # of the greatest contrast: anything fainter is backdrop
SHADED = 0.02  # with more than this share of smooth middle tones, an image is not one of ink and paper
CLOSE_CALL = 3.0  # either tone may be the figure if their costs are within this factor


@dataclass(frozen=True)
class Raster:
    """Values, and where they lie in the image."""

    values: Floats
    zoom: float  # its pixels for one of the image's
    origin: Array  # the (row, col) in the image of its pixel (0, 0)

    def in_image(self, point: Array) -> Array:
        """The (row, col) in the image of a (row, col) here."""
        return np.asarray(self.origin + point / self.zoom)


@dataclass(frozen=True)
class Content:
    """An image without its margins."""

    contrast: Raster  # from 0 on the backdrop to 1; the brightness, if the backdrop is not plain
    is_plain: bool


def contents_of(pixels: images.Pixels) -> list[Content]:
    """What differs from each likely backdrop, the likelier first. Without a plain one, all of the image."""
    survey = _survey(pixels, np.zeros(2))
    if backdrops := _backdrops(survey.values):
        return [Content(_cut_out(pixels, survey, backdrop), is_plain=True) for backdrop in backdrops]
    return [Content(replace(survey, values=images.luma(survey.values)), is_plain=False)]


def _survey(pixels: images.Pixels, corner: Array) -> Raster:
    """The (rows, cols, channels) colours of the part of an image that starts at `corner`, shrunk if it is large."""
    small = images.at_most(pixels, SURVEY_SIDE)
    zoom = max(small.shape[:2]) / max(pixels.shape[:2])
    return Raster(images.flattened(small), zoom, corner + 0.5 / zoom - 0.5)


def _cut_out(pixels: images.Pixels, survey: Raster, backdrop: Array) -> Raster:
    """The contrast with the backdrop, with a narrow margin round all that is visible."""
    contrast = _contrast(survey.values, backdrop)
    box = _box_in(contrast)
    if survey.zoom < 1 and max(contrast[box].shape) < SURVEY_SIDE / 4:  # wide margins must not cost resolution
        rows, cols = (
            slice(int(max(part.start - 2, 0) / survey.zoom), math.ceil((part.stop + 2) / survey.zoom)) for part in box
        )
        survey = _survey(pixels[rows, cols], np.array([rows.start, cols.start]))
        contrast = _contrast(survey.values, backdrop)
        box = _box_in(contrast)
    margin = 2 + max(contrast[box].shape) // 20
    first = np.array([part.start for part in box]) - margin
    return Raster(_with_margin(contrast, box, margin), survey.zoom, survey.in_image(first))


def _contrast(colours: Floats, backdrop: Array) -> Floats:
    difference = np.abs(colours - backdrop).max(axis=2)
    return np.asarray(difference / difference.max(), np.float32)


def _box_in(contrast: Floats) -> tuple[slice, slice]:
    return bounds(without_specks(contrast > VISIBLE))


def _with_margin(contrast: Floats, box: tuple[slice, slice], margin: int) -> Floats:
    """The box and so many pixels round it. Beyond the image lies backdrop."""
    rows, cols = (slice(part.start, part.stop + 2 * margin) for part in box)
    return np.pad(contrast, margin)[rows, cols]


def _backdrops(colours: Floats) -> list[Array]:
    """The colours that a plain backdrop may have. It is the border's, unless a tight crop has put ink there."""
    flat = colours.reshape(-1, colours.shape[2])
    lows, spans = flat.min(axis=0), np.ptp(flat, axis=0)
    channel = int(spans.argmax())
    if not spans[channel]:
        raise DylinkError("the pattern is empty")
    tones = (colours[..., channel] - lows[channel]) / spans[channel]
    border = border_of(tones)
    is_clear = border.max() < VISIBLE or border.min() > 1 - VISIBLE
    if not is_clear and _is_ink_and_paper(tones):
        return [np.median(colours[paper], axis=0) for paper in _papers(tones)]
    colour, noise = backdrop_of(border_of(colours), PLAIN_SHARE)
    return [colour] if noise <= PLAIN * spans[channel] else []


def _papers(tones: Floats) -> list[Mask]:
    """The pixels of the tone that is likelier to be the paper; in a close call, then those of the other."""
    papers = [tones < VISIBLE, tones > 1 - VISIBLE]
    costs = [_cost_as_figure(tones > 0.5), _cost_as_figure(tones <= 0.5)]
    return [papers[index] for index in np.argsort(costs) if costs[index] <= CLOSE_CALL * min(costs)]


def _is_ink_and_paper(tones: Floats) -> bool:
    """Whether there are two tones, with those between them only along edges."""
    is_middle = (tones > VISIBLE) & (tones < 1 - VISIBLE)
    return bool(ndimage.binary_erosion(is_middle).mean() < SHADED and is_middle.mean() < 0.5)


def _cost_as_figure(mask: Mask) -> float:
    """Of two tones, the figure is the one with less of the border, fewer pieces and a more slender shape."""
    border_share = border_of(mask).mean()
    if border_share in (0, 1):
        return math.inf if border_share else 0.0
    _, pieces = ndimage.label(without_specks(mask), np.ones((3, 3)))
    depths = np.asarray(ndimage.distance_transform_edt(np.pad(mask, 1)))
    return float(border_share * pieces**2 / slenderness(depths))
