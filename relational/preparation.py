"""From an ordinary image to what the method expects: lines about two pixels wide, centred, at a standard size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import ndimage

from common.errors import DylinkError
from common.files import images
from common.files.reading import ImageLike, read_image
from common.numerics.arrays import Array, Floats, Mask
from common.numerics.masks import without_specks
from relational.content import VISIBLE, Content, Raster, contents_of
from relational.parameters import Comparison, Preparation
from relational.strokes import Strokes, slenderness
from relational.transformations import on_plane

WORKING_PLANES = 3  # the content is worked on at this many times the plane's side
RADIUS = 0.28  # of the plane's side: the root mean square distance of the lines from their centre,
REACH = 0.47  # unless that would put the furthest ones beyond this
LINE = 0.7  # the Gaussian that draws a line, in the plane's pixels
FAINT = 0.15  # of a line's height is taken off, so that a pattern is mostly zero

THIN = 0.12  # of the content's radius: strokes no wider than this are surely lines
THIN_PIXELS = 4.5  # and so are strokes this thin in the image
NEARLY = 1.5  # strokes up to so many times as wide may be lines too
BOLD = 4.4  # wider strokes are taken for lines from this slenderness,
UNEVEN = 3.0  # up to this unevenness
DOUBTFUL = 3.3  # from this slenderness a figure may be either bold lines or a silhouette


class Pattern(Raster):
    """What the method compares. Its `values` lie on the plane, and `in_image` leads back to the image."""


def prepare(image: ImageLike, kind: str = Preparation.prepare, plane: int = Comparison.plane) -> Pattern:
    """The pattern in an image file or array. `kind` is one of the choices of `Preparation`."""
    return next(readings(image, kind, plane))


def readings(image: ImageLike, kind: str, plane: int) -> Iterator[Pattern]:
    """The patterns that an image may stand for, the likelier first. A bold letter is strokes, and a shape too."""
    pixels, kind = read_image(image), Preparation(kind).prepare
    if kind == "none":
        values, move = on_plane(images.grey(pixels), plane)
        yield Pattern(values, 1.0, -move.astype(float))
        return
    for content in contents_of(pixels):
        figure = _Figure(content, plane)
        yield from map(figure.pattern, figure.kinds() if kind == "auto" else [kind])


@dataclass(frozen=True)
class _Figure:
    """An image's content at the working size."""

    content: Content
    plane: int

    def kinds(self) -> list[str]:
        """What it may be, the likelier first."""
        if not self.content.is_plain:
            return ["photograph"]
        strokes = self._strokes
        _, radius = moments(strokes.depths > 0)
        thin_in_image = THIN_PIXELS * self._zoom * self.content.contrast.zoom
        thin = max(THIN * radius, min(thin_in_image, radius / 2))
        if strokes.width <= thin:
            return ["lines"]
        is_nearly_thin = strokes.width <= NEARLY * thin
        if self._is_shaded():
            return ["photograph", "lines"] if is_nearly_thin else ["photograph"]
        slender = slenderness(strokes.depths)
        if slender >= BOLD and strokes.unevenness <= UNEVEN:
            return ["lines", "silhouette"]
        return ["silhouette", "lines"] if is_nearly_thin or slender >= DOUBTFUL else ["silhouette"]

    def pattern(self, kind: str) -> Pattern:
        """Read as this kind."""
        ink = {"lines": self._centre_lines, "silhouette": self._outline, "photograph": self._edges}[kind]()
        if not ink.any():
            raise DylinkError("the pattern is empty")
        source = self.content.contrast
        return _drawn(Raster(ink, source.zoom * self._zoom, source.origin), self.plane)

    def _centre_lines(self) -> Floats:
        """A dot has no centre line, and stays as it is."""
        lines = self._strokes.centre_lines
        return ndimage.gaussian_filter(lines if lines.any() else self._strokes.depths.astype(np.float32), 0.8)

    def _outline(self) -> Floats:
        return ndimage.gaussian_gradient_magnitude(without_specks(self._contrast > 0.5).astype(np.float32), 1.0)

    def _edges(self) -> Floats:
        edges = ndimage.gaussian_gradient_magnitude(self._contrast, LINE * WORKING_PLANES, mode="nearest")
        return np.asarray(np.maximum(edges - 0.2 * np.percentile(edges, 99), 0))

    def _is_shaded(self) -> bool:
        """Whether more than a tenth of what lies well inside the figure is in middle tones."""
        depths = np.asarray(ndimage.distance_transform_edt(self._contrast > 0.15))
        inside = self._contrast[depths > 2 * max(WORKING_PLANES, self._zoom)]
        return bool(len(inside) and np.mean(inside > 0.75) <= 0.9)

    @cached_property
    def _zoom(self) -> float:
        return float(WORKING_PLANES * self.plane / max(self.content.contrast.values.shape))

    @cached_property
    def _contrast(self) -> Floats:
        """About 1 on the figure."""
        contrast = self._at_working_size(self.content.contrast.values, blur=0.4)
        return np.asarray(contrast / np.percentile(contrast[contrast > VISIBLE * contrast.max()], 90))

    @cached_property
    def _strokes(self) -> Strokes:
        """Shrinking makes a hairline faint, so each stroke is cut at half of its own height."""
        contrast = self.content.contrast.values
        is_near_ink = ndimage.maximum_filter(without_specks(contrast > VISIBLE), 3)
        smooth = self._at_working_size(contrast * is_near_ink, blur=max(1.0, 0.4 * self._zoom))
        heights = ndimage.maximum_filter(smooth, 2 * math.ceil(max(3, 1.5 * self._zoom)) + 1)
        faintest = 0.5 * VISIBLE * min(self._zoom, 1) / math.sqrt(2 * math.pi)  # half a faint hairline's height
        is_ink: Mask = smooth > np.maximum(heights / 2, faintest)
        is_ink[[0, -1]] = is_ink[:, [0, -1]] = False  # every stroke needs two banks
        if not is_ink.any():
            raise DylinkError("the pattern is empty")
        return Strokes.of(is_ink)

    def _at_working_size(self, values: Floats, blur: float) -> Floats:
        shape = np.ceil(np.array(values.shape) * self._zoom).astype(int)
        return _resampled(values, self._zoom, np.zeros(2), shape, blur, "nearest")


def _resampled(
    values: Array, zoom: float, corner: Array, shape: Array, blur: float, mode: Literal["constant", "nearest"]
) -> Floats:
    """Sampled from `corner` on, after a Gaussian of `blur` new pixels."""
    smooth = ndimage.gaussian_filter(values, blur / zoom, mode=mode)
    sampled = ndimage.affine_transform(smooth, [1 / zoom] * 2, corner, tuple(shape), order=1, mode=mode)
    return np.asarray(sampled, np.float32)


def moments(pattern: Array) -> tuple[Array, float]:
    """The centroid, and the root mean square distance from it."""
    points, weights = np.argwhere(pattern), pattern[pattern > 0]
    centre = np.average(points, axis=0, weights=weights)
    return centre, math.sqrt(np.average(((points - centre) ** 2).sum(axis=1), weights=weights) + 0.5)


def _drawn(ink: Raster, plane: int) -> Pattern:
    """The ink on the plane, centred, at the standard size, with lines of height 1."""
    centre, radius = moments(ink.values)
    distances = np.hypot(*(np.argwhere(ink.values) - centre).T)
    furthest = np.percentile(distances, 99.5, weights=ink.values[ink.values > 0], method="inverted_cdf")
    zoom = plane / max(radius / RADIUS, furthest / REACH)
    spare = math.ceil(4 * LINE / zoom)
    corner = centre - (plane - 1) / 2 / zoom
    values = _resampled(np.pad(ink.values, spare), zoom, corner + spare, np.array([plane, plane]), LINE, "constant")
    height = np.percentile(values, 60, weights=values, method="inverted_cdf")
    lines = ((values / height - FAINT) / (1 - FAINT)).clip(0, 1)
    return Pattern(lines.astype(np.float32), float(ink.zoom * zoom), ink.in_image(corner))
