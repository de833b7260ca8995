"""Colour as a second opinion (6.2.9): at a pose, do the input's colours vary as the view's do?"""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Mask, SignedBytes
from common.numerics.compiled import inlined, kernel, single
from common.parameters import for_kernels
from common.pose.colours import BLUE_PLANE, OBJECT_PLANE, RED_PLANE, SWATCH, ColourLevels, colour_at, swatch_level
from common.pose.constellations import PoseGraph, Subgraphs
from common.pose.poses import Pose, local_map, pose_in
from dylinkgm.pose.parameters import Colouring

FEW_POINTS = 8  # a correlation from this many points is believed by half


class Casts(NamedTuple):
    """For each view: the input's chroma is the view's times `saturation`, plus `red` and `blue`. All 0 for grey."""

    saturation: Floats
    red: Floats
    blue: Floats

    @classmethod
    def grey(cls, count: int) -> "Casts":
        return cls(*np.zeros((3, count), np.float32))

    def of(self, chosen: Array | slice) -> "Casts":
        return Casts(*(column[chosen] for column in self))


class Colours(NamedTuple):
    """What the comparison finds, for each view."""

    casts: Casts
    pattern: Floats  # the correlation of the chroma, over the points that are not hidden
    agreement: Floats  # the share of those points


class _Swatches(NamedTuple):
    """Of the views that are compared."""

    planes: SignedBytes  # (views, 3, SWATCH, SWATCH)
    extents: Floats  # (views, 2): width and height
    coloured: Mask


class Samples(NamedTuple):
    """The chroma of the same points in the input and in the view."""

    input_red: Floats
    input_blue: Floats
    view_red: Floats
    view_blue: Floats


class Cast(NamedTuple):
    """One of `Casts`."""

    saturation: float
    red: float
    blue: float


class _Moments(NamedTuple):
    """Weighted means over samples, with chroma as a vector: p in the input and q in the view."""

    weight: float  # the sum of the weights
    input_red: float
    input_blue: float
    view_red: float
    view_blue: float
    inputs: float  # of p·p
    views: float  # of q·q
    products: float  # of p·q


def compare(
    graph: PoseGraph, graphs: Subgraphs, views: Ints, poses: Array, rules: Colouring, stride: int = 1
) -> Colours:
    """From every `stride`th row and column of the views' swatches. Without colour a view fares like a fair match."""
    pattern = np.full(len(views), rules.grey_correlation, np.float32)
    agreement = np.full(len(views), rules.grey_agreement, np.float32)
    colours = Colours(Casts.grey(len(views)), pattern, agreement)
    if graph.coloured:
        swatches = _Swatches(graphs.swatches[views], graphs.extents[views], graphs.coloured[views])
        samples = Samples(*np.empty((4, SWATCH**2), np.float32))
        _compare_each(graph.colour_levels, swatches, poses, stride, for_kernels(rules), samples, colours)
    return colours


@kernel
def _compare_each(
    levels: ColourLevels,
    swatches: _Swatches,
    poses: Array,
    stride: int,
    rules: Colouring,
    samples: Samples,
    out: Colours,
) -> None:
    for index in range(len(poses)):
        if swatches.coloured[index]:
            count = _sample(levels, swatches, index, pose_in(poses, index), stride, rules, samples)
            cast, pattern, agreement = regress(samples, count, rules)
            belief = count * stride**2 / (count * stride**2 + FEW_POINTS)
            out.casts.saturation[index], out.casts.red[index], out.casts.blue[index] = cast
            out.pattern[index] = belief * pattern
            out.agreement[index] = agreement


@inlined
def _sample(
    levels: ColourLevels, swatches: _Swatches, index: int, pose: Pose, stride: int, rules: Colouring, samples: Samples
) -> int:
    """Fill `samples` with the swatch's points that are object, and lit in the input; return their number."""
    planes = swatches.planes[index]
    width, height = swatches.extents[index, 0], swatches.extents[index, 1]
    level = swatch_level(levels, pose, width, height)
    count = 0
    for row in range(0, SWATCH, stride):
        for col in range(0, SWATCH, stride):
            if planes[OBJECT_PLANE, row, col] < rules.inside:
                continue
            place = local_map(pose, (col + 0.5) * width / SWATCH, (row + 0.5) * height / SWATCH)
            colour = colour_at(levels, level, place.x, place.y)
            samples.input_red[count] = colour.redness
            samples.input_blue[count] = colour.blueness
            samples.view_red[count] = planes[RED_PLANE, row, col]
            samples.view_blue[count] = planes[BLUE_PLANE, row, col]
            count += colour.light > rules.lit
    return count


@kernel
def regress(samples: Samples, count: int, rules: Colouring) -> tuple[Cast, float, float]:
    """Fit p = saturation · q + cast, each round giving less weight to what fits worst.

    Only `cast_share` of the mean shift is allowed as cast. Returns the cast, the correlation of p and q, and the
    mean weight.
    """
    cast = Cast(single(1), single(0), single(0))
    for done in range(rules.rounds):
        strictness = single(1 / rules.outlier**2 if done else 0)
        means = _moments(samples, count, cast, strictness, rules.vivid)
        shared = means.input_red * means.view_red + means.input_blue * means.view_blue
        views_own = means.view_red**2 + means.view_blue**2
        covariance = means.products - rules.cast_share * shared + rules.saturation_trust
        variance = means.views - rules.cast_share * views_own + rules.saturation_trust
        saturation = min(max(covariance / variance, rules.palest), rules.richest)
        red = rules.cast_share * (means.input_red - saturation * means.view_red)
        blue = rules.cast_share * (means.input_blue - saturation * means.view_blue)
        cast = Cast(single(saturation), single(red), single(blue))
    input_variance = max(means.inputs - means.input_red**2 - means.input_blue**2, 0) + rules.flat
    view_variance = max(means.views - views_own, 0) + rules.flat
    correlation = (means.products - shared + rules.flat) / np.sqrt(input_variance * view_variance)
    return cast, correlation, (means.weight + 0.5) / (count + 1)


@inlined
def _moments(samples: Samples, count: int, cast: Cast, strictness: float, vivid: float) -> _Moments:
    """With the weight 1 / (1 + strictness · |p − saturation · q − cast|² / leeway)² for each sample.

    The leeway is 1 + |q|² / vivid². A vivid colour has a channel near 0, whose logarithm a little glare moves far.
    """
    total = single(1e-6)
    input_red = input_blue = view_red = view_blue = inputs = views = products = single(0)
    for index in range(count):
        p_red, p_blue = samples.input_red[index], samples.input_blue[index]
        q_red, q_blue = samples.view_red[index], samples.view_blue[index]
        red_miss = p_red - cast.saturation * q_red - cast.red
        blue_miss = p_blue - cast.saturation * q_blue - cast.blue
        leeway = single(1) + (q_red**2 + q_blue**2) / vivid**2
        weight = (leeway / (leeway + strictness * (red_miss**2 + blue_miss**2))) ** 2
        total += weight
        input_red += weight * p_red
        input_blue += weight * p_blue
        view_red += weight * q_red
        view_blue += weight * q_blue
        inputs += weight * (p_red * p_red + p_blue * p_blue)
        views += weight * (q_red * q_red + q_blue * q_blue)
        products += weight * (p_red * q_red + p_blue * q_blue)
    return _Moments(
        total,
        input_red / total,
        input_blue / total,
        view_red / total,
        view_blue / total,
        inputs / total,
        views / total,
        products / total,
    )
