"""From an ordinary image to what the method expects: lines about two pixels wide, centred, at a standard size."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from common.errors import DylinkError
from common.files import images
from common.files.reading import ImageLike, read_image
from common.numerics.arrays import Array, Floats, Mask
from common.numerics.masks import backdrop_of, border_of, bounds, without_specks
from relational.parameters import Comparison, Preparation
from relational.transformations import on_plane

SURVEY_SIDE = 1024  # a larger image is searched for its content at this size
WORKING_PLANES = 3  # the content is worked on at this many times the plane's side
RADIUS = 0.28  # of the plane's side: the root mean square distance of the lines from their centre
LINE = 0.7  # the Gaussian that draws a line, in the plane's pixels
THIN = 0.12  # of the content's radius: strokes no wider than this are lines, not shapes
THIN_PIXELS = 4.5  # and so are strokes this thin in the image
FAINT = 0.15  # of a line's height is taken off, so that a pattern is mostly zero


@dataclass(frozen=True)
class Pattern:
    values: Floats  # on the plane
    zoom: float  # the plane's pixels for one of the image's
    origin: Array  # the (row, col) in the image of the plane's pixel (0, 0)

    def in_image(self, point: Array) -> Array:
        return np.asarray(self.origin + point / self.zoom)


def prepare(image: ImageLike, kind: str = Preparation.prepare, plane: int = Comparison.plane) -> Pattern:
    """`kind` is one of the choices of `Preparation`."""
    pixels, kind = read_image(image), Preparation(kind).prepare
    if kind == "none":
        values, move = on_plane(images.grey(pixels), plane)
        return Pattern(values, 1.0, -move.astype(float))
    contrast, is_plain, zoom, origin = _content(pixels, WORKING_PLANES * plane)
    solid = contrast > 0.5
    if kind == "auto":
        kind = _kind_of(contrast, solid, zoom) if is_plain else "photograph"
    if kind == "photograph":
        ink = ndimage.gaussian_gradient_magnitude(contrast, 0.7 * WORKING_PLANES, mode="nearest")
        ink = np.maximum(ink - 0.2 * np.percentile(ink, 99), 0)
    elif kind == "lines":
        ink = contrast * ndimage.binary_dilation(without_specks(contrast > 0.25), iterations=2)
    else:
        ink = ndimage.gaussian_gradient_magnitude(without_specks(solid).astype(np.float32), 1.0)
    if not ink.any():
        raise DylinkError("the pattern is empty")
    values, scale, corner = _drawn(ink, plane)
    return Pattern(values, zoom * scale, origin + corner / zoom)


def _content(pixels: images.Pixels, side: int) -> tuple[Floats, bool, float, Array]:
    """What differs from the backdrop, cropped and scaled to `side`.

    Also whether the backdrop is plain, the zoom, and the origin.
    """
    small = images.at_most(pixels, SURVEY_SIDE)
    colours = images.flattened(small)
    span = float(np.ptp(colours.reshape(-1, colours.shape[2]), axis=0).max())
    if not span:
        raise DylinkError("the pattern is empty")
    backdrop, noise = backdrop_of(border_of(colours), 0.6)
    is_plain = noise <= 0.1 * span
    contrast = np.abs(colours - backdrop).max(axis=2) if is_plain else images.luma(colours)
    first = np.zeros(2, int)
    if is_plain:
        contrast = np.pad(contrast / contrast.max(), spare := 2 + max(contrast.shape) // 20)
        tight = bounds(without_specks(contrast > 0.2))
        spare_now = 2 + max(part.stop - part.start for part in tight) // 20
        box = tuple(slice(part.start - spare_now, part.stop + spare_now) for part in tight)
        contrast, first = contrast[box], np.array([part.start for part in box]) - spare
    zoom = side / max(contrast.shape)
    contrast = _resampled(
        contrast, zoom, np.zeros(2), np.ceil(np.array(contrast.shape) * zoom).astype(int), 0.4, "nearest"
    )
    reduction = max(small.shape[:2]) / max(pixels.shape[:2])
    return (
        contrast / np.percentile(contrast[contrast > 0.2 * contrast.max()], 90),
        is_plain,
        zoom * reduction,
        (first + 0.5) / reduction - 0.5,
    )


def _kind_of(contrast: Floats, solid: Mask, zoom: float) -> str:
    depth = np.asarray(ndimage.distance_transform_edt(solid))
    width, radius = (4 * np.median(depth[solid] - 0.5), moments(solid)[1])  # depths spread evenly across a stroke
    if width <= max(THIN * radius, min(THIN_PIXELS * zoom, radius / 2)):
        return "lines"
    inside = contrast[np.asarray(ndimage.distance_transform_edt(contrast > 0.15)) > 2 * WORKING_PLANES]
    return "silhouette" if not len(inside) or np.mean(inside > 0.75) > 0.9 else "photograph"


def _resampled(values: Array, zoom: float, corner: Array, shape: Array, blur: float, mode: Any = "constant") -> Floats:
    """Sampled from `corner` on, after a Gaussian of `blur` new pixels."""
    smooth = ndimage.gaussian_filter(values, blur / zoom, mode=mode)
    return np.asarray(
        ndimage.affine_transform(smooth, [1 / zoom] * 2, corner, tuple(shape), order=1, mode=mode), np.float32
    )


def moments(pattern: Array) -> tuple[Array, float]:
    """The centroid, and the root mean square distance from it."""
    points, weights = np.argwhere(pattern), pattern[pattern > 0]
    centre = np.average(points, axis=0, weights=weights)
    return centre, math.sqrt(np.average(((points - centre) ** 2).sum(axis=1), weights=weights) + 0.5)


def _drawn(ink: Array, plane: int) -> tuple[Floats, float, Array]:
    """The ink on the plane, with lines of height 1; its zoom; and where the plane's first pixel lies in it."""
    centre, radius = moments(ink)
    farthest = np.percentile(
        np.hypot(*(np.argwhere(ink) - centre).T), 99.5, weights=ink[ink > 0], method="inverted_cdf"
    )
    zoom = plane / max(radius / RADIUS, farthest / 0.47)
    spare = math.ceil(4 * LINE / zoom)
    corner = centre - (plane - 1) / 2 / zoom
    values = _resampled(np.pad(ink, spare), zoom, corner + spare, np.array([plane, plane]), LINE)
    height = np.percentile(values, 60, weights=values, method="inverted_cdf")
    return ((values / height - FAINT) / (1 - FAINT)).clip(0, 1).astype(np.float32), zoom, corner
