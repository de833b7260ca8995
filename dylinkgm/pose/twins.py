"""A close look, pixel by pixel, that tells objects of one design apart.

A word or a number changes a few of a view's hundreds of nodes, which is less than a change of light does. So the
input and the views are brought into one frame, and are compared only where the views differ from each other.
"""

import math
from typing import NamedTuple

import numpy as np

from common.files.images import LUMA
from common.numerics.arrays import Array, Bytes, Floats
from common.numerics.compiled import kernel, single
from common.pose.colours import chroma
from common.pose.poses import Pose, local_map, scale_of
from common.pose.pyramid import CORNER
from dylinkgm.pose.parameters import Twins

GREY, REDNESS, BLUENESS, ON_OBJECT = range(4)
MOST_TAPS = 4  # across and down, that one pixel of the frame averages
CONTRAST_WINDOW = 13  # pixels over which the edges' strength is evened out
FAINT_EDGES = 0.1  # of the mean energy is added to the local one, so that noise on a flat surface stays small
DIFFERENCE_WINDOW = 7  # pixels over which two views must differ


class Look(NamedTuple):
    """A picture in the common frame."""

    edges: Floats  # (2, rows, cols): the gradient down and across, with local contrast at 1
    colours: Floats | None  # (2, rows, cols): redness and blueness
    on_object: Floats  # (rows, cols) from 0 to 1


def look_at(picture: Bytes, pose: Pose, shape: tuple[int, int]) -> Look:
    """`pose` carries the frame, which has this `shape`, into the `picture`."""
    from scipy.ndimage import uniform_filter

    scale = scale_of(pose.at(shape[1] / 2, shape[0] / 2))
    planes = np.empty((4, *shape), np.float32)
    _warp(picture, pose, min(max(math.ceil(scale), 2), MOST_TAPS), planes)
    edges = np.array(np.gradient(planes[GREY]))
    energy = edges[0] ** 2 + edges[1] ** 2
    edges /= np.sqrt(np.abs(uniform_filter(energy, CONTRAST_WINDOW)) + FAINT_EDGES * energy.mean() + 1e-5)
    return Look(edges, planes[REDNESS : BLUENESS + 1] if picture.shape[2] > 2 else None, planes[ON_OBJECT])


@kernel
def _warp(picture: Bytes, pose: Pose, taps: int, planes: Floats) -> None:
    """Fill (4, rows, cols) `planes`. Each pixel is the mean of taps² bilinear samples, spread over two pixels."""
    rows, cols, channels = picture.shape
    last_colour = 2 * (channels > 2)
    gain = single(1 / (255 * taps**2))
    for row in range(planes.shape[1]):
        for col in range(planes.shape[2]):
            centre = local_map(pose, col + 0.5, row + 0.5)
            red = green = blue = alpha = single(0)
            for down in range(taps):
                for across in range(taps):
                    u = (2 * across + 1) / taps - 1
                    v = (2 * down + 1) / taps - 1
                    x = min(max(centre.x + centre.xu * u + centre.xv * v + CORNER, 0), cols - 1.001)
                    y = min(max(centre.y + centre.yu * u + centre.yv * v + CORNER, 0), rows - 1.001)
                    for near_row in range(int(y), int(y) + 2):
                        for near_col in range(int(x), int(x) + 2):
                            weight = single((1 - abs(x - near_col)) * (1 - abs(y - near_row))) * gain
                            red += weight * picture[near_row, near_col, 0]
                            green += weight * picture[near_row, near_col, last_colour // 2]
                            blue += weight * picture[near_row, near_col, last_colour]
                            alpha += weight * picture[near_row, near_col, channels - 1]
            is_inside = 0 <= centre.x <= cols - 2 * CORNER - 1 and 0 <= centre.y <= rows - 2 * CORNER - 1
            planes[GREY, row, col] = LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
            planes[REDNESS, row, col], planes[BLUENESS, row, col] = chroma(red, green, blue)
            planes[ON_OBJECT, row, col] = is_inside * (alpha if channels % 2 == 0 else 1)


def likeness(first: Look, second: Look) -> float:
    """The correlation of their edges, where both show the object."""
    weights = first.on_object * second.on_object

    def product(one: Look, other: Look) -> float:
        return float(np.vdot(one.edges * weights, other.edges))

    return product(first, second) / math.sqrt(product(first, first) * product(second, second) + 1e-9)


def preference(seen: Look, first: Look, second: Look, rules: Twins) -> float:
    """1 if what is `seen` is the first view wherever the two differ, −1 if it is the second, and 0 if neither.

    With s, a and b as their edges and colours: Σ (|s − b|² − |s − a|²) / (Σ |a − b|² + least_area).
    """
    from scipy.ndimage import uniform_filter

    weights = seen.on_object * first.on_object * second.on_object
    features = [look.edges for look in (seen, first, second)]
    if seen.colours is not None and first.colours is not None and second.colours is not None:
        between = (first.colours + second.colours) / 2
        colours = (_without_cast(each, between, weights) for each in (seen.colours, first.colours, second.colours))
        features = [
            np.concatenate([own, each / rules.chroma_unit]) for own, each in zip(features, colours, strict=True)
        ]
    input, one, other = features
    apart = _squares(one - other) * weights
    differing = uniform_filter(apart, DIFFERENCE_WINDOW) > rules.differing_from
    nearer = (_squares(input - other) - _squares(input - one)) * weights
    return float(np.clip(nearer[differing].sum() / (apart[differing].sum() + rules.least_area + 1e-9), -1, 1))


def _squares(values: Array) -> Array:
    return np.asarray(np.einsum("i...,i...->...", values, values))


def _without_cast(colours: Floats, reference: Array, weights: Floats) -> Array:
    """`colours` less their median shift from the `reference`, over a sample of the points with weight."""
    shifts = (colours - reference)[:, ::4, ::4][:, weights[::4, ::4] > 0.5]
    return np.asarray(colours - np.median(shifts, axis=1)[:, None, None] if shifts.size else colours)
