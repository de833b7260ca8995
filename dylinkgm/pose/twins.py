"""A close look, pixel by pixel, that tells objects of one design apart.

A word or a number changes a few of a view's hundreds of nodes, which is less than a change of light does. So the
input and the views are brought into one frame, and are compared only where the views differ from each other.
"""

import math
from typing import NamedTuple

import numpy as np

from common.files.images import LUMA
from common.numerics.arrays import Array, Bytes, Floats, quantile
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import Vector, bilinear, lane, load, store
from common.pose.colours import chroma
from common.pose.poses import LocalMap, Pose, local_map, scale_of
from common.pose.pyramid import CORNER, MARGIN
from dylinkgm.pose.parameters import Twins

GREY, REDNESS, BLUENESS, ON_OBJECT = range(4)
TWO_TAPS_FROM = 2  # the picture's pixels in one of the frame's, from which a corner needs 2x2 samples
CONTRAST_WINDOW = 13  # pixels over which the edges' strength is evened out
FAINT_EDGES = 0.1  # of the mean energy is added to the local one, so that noise on a flat surface stays small
DIFFERENCE_WINDOW = 7  # pixels over which two views must differ


class Warped(NamedTuple):
    """A picture in the common frame."""

    edges: Floats  # (2, rows, cols): the gradient down and across, with local contrast at 1
    colours: Floats | None  # (2, rows, cols): redness and blueness
    on_object: Floats  # (rows, cols) from 0 to 1


def warped(picture: Bytes, pose: Pose, shape: tuple[int, int]) -> Warped:
    """`pose` carries the frame, which has this `shape`, into the `picture`."""
    from scipy.ndimage import uniform_filter

    scale = scale_of(pose.at(shape[1] / 2, shape[0] / 2))
    corners = np.empty((shape[0] + 1, shape[1] + 1, 4), np.float32)
    planes = np.empty((4, *shape), np.float32)
    _warp(picture, pose, 1 + (scale > TWO_TAPS_FROM), corners, planes)
    edges = np.array(np.gradient(planes[GREY]))
    energy = edges[0] ** 2 + edges[1] ** 2
    edges /= np.sqrt(np.abs(uniform_filter(energy, CONTRAST_WINDOW)) + FAINT_EDGES * energy.mean() + 1e-5)
    return Warped(edges, planes[REDNESS : BLUENESS + 1] if picture.shape[2] > 2 else None, planes[ON_OBJECT])


@kernel
def _warp(picture: Bytes, pose: Pose, taps: int, corners: Floats, planes: Floats) -> None:
    """Fill (4, rows, cols) `planes`. A pixel is the mean of its corners, and a corner that of taps² bilinear samples.

    `corners` is (rows + 1, cols + 1, 4) scratch.
    """
    rows, cols, channels = picture.shape
    step = int(channels > 2)  # from one colour to the next
    width = corners.shape[1]
    for row in range(len(corners)):
        for col in range(width):
            store(corners, 4 * (row * width + col), _mean_around(picture, local_map(pose, col, row), taps))
    for row in range(planes.shape[1]):
        for col in range(planes.shape[2]):
            centre = local_map(pose, col + 0.5, row + 0.5)
            above, below = 4 * (row * width + col), 4 * ((row + 1) * width + col)
            upper = load(corners, above, 4) + load(corners, above + 4, 4)
            lower = load(corners, below, 4) + load(corners, below + 4, 4)
            mean = (upper + lower) * 0.25
            red, green, blue = lane(mean, 0), lane(mean, step), lane(mean, 2 * step)
            is_inside = 0 <= centre.x <= cols - 2 * MARGIN and 0 <= centre.y <= rows - 2 * MARGIN
            planes[GREY, row, col] = LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
            planes[REDNESS, row, col], planes[BLUENESS, row, col] = chroma(red, green, blue)
            planes[ON_OBJECT, row, col] = is_inside * (lane(mean, channels - 1) if channels % 2 == 0 else 1)


@inlined
def _mean_around(picture: Bytes, centre: LocalMap, taps: int) -> Vector:
    """The channels from 0 to 1, as the first lanes of four. The last row is not read, so that four bytes always fit."""
    rows, cols, channels = picture.shape
    total = load(picture, 0, 4) * 0.0
    for down in range(taps):
        v = (down + 0.5) / taps - 0.5
        for across in range(taps):
            u = (across + 0.5) / taps - 0.5
            x = min(max(centre.x + centre.xu * u + centre.xv * v + CORNER, 0), cols - 1.001)
            y = min(max(centre.y + centre.yu * u + centre.yv * v + CORNER, 0), rows - 2.001)
            above = (int(y) * cols + int(x)) * channels
            below = above + cols * channels
            upper = load(picture, above, 4), load(picture, above + channels, 4)
            lower = load(picture, below, 4), load(picture, below + channels, 4)
            total = total + bilinear(upper, lower, x - int(x), y - int(y))
    return total * (1 / (255 * taps**2))


def likeness(first: Warped, second: Warped) -> float:
    """The correlation of their edges, where both show the object."""
    weights = first.on_object * second.on_object

    def product(one: Warped, other: Warped) -> float:
        return float(np.vdot(one.edges * weights, other.edges))

    return product(first, second) / math.sqrt(product(first, first) * product(second, second) + 1e-9)


def are_twins(seen: Warped, first: Warped, second: Warped, activity: float, rules: Twins) -> bool:
    """Whether two views that fit nearly equally well are of one design. The `first` has this `activity`.

    Another colour or a redrawn layout changes many edges. Such cousins count if the input says clearly which it is.
    """
    alike = likeness(first, second)
    if alike >= rules.twin_from:
        return True
    if activity < rules.cousin_activity:
        return False
    is_cousin = alike >= rules.cousin_from or likeness(seen, first) >= rules.exact_from
    return is_cousin and abs(preference(seen, first, second, rules)) >= rules.clearly


def preference(seen: Warped, first: Warped, second: Warped, rules: Twins) -> float:
    """1 if what is `seen` is the first view wherever the two differ, −1 if it is the second, and 0 if neither.

    With s, a and b as their edges and colours: Σ (|s − b|² − |s − a|²) / (Σ |a − b|² + least_area).
    """
    from scipy.ndimage import uniform_filter

    weights = seen.on_object * first.on_object * second.on_object
    features = [picture.edges for picture in (seen, first, second)]
    if seen.colours is not None and first.colours is not None and second.colours is not None:
        colours = _in_one_light(seen.colours, first.colours, second.colours, weights, rules)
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


def _in_one_light(seen: Array, first: Array, second: Array, weights: Floats, rules: Twins) -> list[Array]:
    """Each (2, rows, cols) chroma, with cast and saturation made equal where the two views have the same colours."""
    seen, first, second = (each / (1 + np.sqrt(_squares(each)) / rules.vivid) for each in (seen, first, second))
    sample = np.s_[:, ::3, ::3]
    own, one, other = (each[sample][:, weights[sample[1:]] > 0.5] for each in (seen, first, second))
    if not own.size:
        return [seen, first, second]
    apart = _squares(one - other)
    agree = apart <= quantile(apart, rules.agreeing)
    own, one, other = (each[:, agree] for each in (own, one, other))
    means = [each.mean(axis=1)[:, None, None] for each in (own, one, other)]
    spreads = [math.sqrt(each.var(axis=1).sum() + rules.chroma_unit) for each in (own, (one + other) / 2)]
    gain = min(max(spreads[1] / spreads[0], 0.5), 2)
    return [gain * (seen - means[0]), first - means[1], second - means[2]]
