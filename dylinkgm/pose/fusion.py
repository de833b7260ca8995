"""Colour as a second opinion (6.2.9): at a pose, do the input's colours vary as the view's do?"""

import numpy as np

from common.arrays import Array, Bytes, Floats, Ints
from common.colours import BLUE_PLANE, LIGHT_PLANE, OBJECT_PLANE, RED_PLANE, SWATCH, SWATCH_LEVEL, sample_swatch
from common.compiled import kernel, single, whole
from common.constellations import PoseGraph, Subgraphs
from common.pyramid import MARGIN
from dylinkgm.pose.geometry import level_shift

# What a comparison finds. The input's chroma is the view's times SATURATION, plus the cast.
SATURATION, RED_CAST, BLUE_CAST, CORRELATION, AGREEING = range(5)
WITHOUT_COLOUR = np.array([0, 0, 0, 0.7, 0.6], np.float32)  # a grey view fares like a middling true match

INSIDE = 95  # percent of a swatch's point that must be object
LIT = 0.12  # the sum of the channels below which a point shows no colour
CAST_SHARE = 0.8  # of a common shift is put down to the light; the rest counts against the view
SATURATION_TRUST = 300.0  # the variance in chroma that weighs as much as the belief that saturation is kept
PALEST, RICHEST = 0.6, 1.6  # saturation
ROUNDS = 4  # of the fit
OUTLIER = 5.0  # the difference in chroma from which a point is taken to be hidden
FLAT = 0.3  # a variance in chroma that is no pattern


def compare(graph: PoseGraph, graphs: Subgraphs, views: Ints, poses: Array, stride: int) -> Floats:
    """(views, 5) findings, from every `stride`th row and column of the views' swatches."""
    findings = WITHOUT_COLOUR[None].repeat(len(views), axis=0)
    if graph.coloured:
        _compare(
            graph.colours,
            graph.shapes,
            graph.starts,
            graphs.swatches,
            graphs.views.shapes,
            views,
            poses,
            stride,
            findings,
            np.empty((4, SWATCH, SWATCH), np.float32),
            np.empty((4, SWATCH**2 + 1), np.float32),
        )
    return findings


@kernel
def _compare(
    colours: Bytes,
    shapes: Ints,
    starts: Ints,
    swatches: Array,
    sizes: Ints,
    views: Ints,
    poses: Array,
    stride: int,
    findings: Floats,
    planes: Floats,
    pairs: Floats,
) -> None:
    for index in range(len(views)):
        swatch, size = swatches[views[index]], sizes[views[index]]
        if size[2] <= 2:
            continue
        level = min(max(SWATCH_LEVEL + level_shift(poses[index]), 0), len(shapes) - 1)
        sample_swatch(
            colours,
            shapes,
            starts,
            level,
            poses[index],
            size[1] - 2 * MARGIN,
            size[0] - 2 * MARGIN,
            swatch[OBJECT_PLANE],
            whole(INSIDE),
            stride,
            planes,
            pairs[0],
        )
        count = 0
        for row in range(0, SWATCH, stride):
            for col in range(0, SWATCH, stride):
                pairs[0, count], pairs[1, count] = planes[RED_PLANE, row, col], planes[BLUE_PLANE, row, col]
                pairs[2, count], pairs[3, count] = swatch[RED_PLANE, row, col], swatch[BLUE_PLANE, row, col]
                count += planes[LIGHT_PLANE, row, col] > LIT
        _regress(pairs, count, findings[index])


@kernel
def _regress(pairs: Floats, count: int, finding: Floats) -> None:
    """Fit the input's chroma (a, b) to the view's (c, d), each round giving less weight to what fits worst."""
    one = gain = single(1)
    red = blue = strictness = single(0)
    for _ in range(ROUNDS):
        total = single(1e-6)
        a = b = c = d = inputs = views = products = single(0)
        for index in range(count):
            p, q, r, s = pairs[0, index], pairs[1, index], pairs[2, index], pairs[3, index]
            weight = (one / (one + ((p - gain * r - red) ** 2 + (q - gain * s - blue) ** 2) * strictness)) ** 2
            total, a, b, c, d = total + weight, a + weight * p, b + weight * q, c + weight * r, d + weight * s
            inputs, views = inputs + weight * (p * p + q * q), views + weight * (r * r + s * s)
            products += weight * (p * r + q * s)
        a, b, c, d = a / total, b / total, c / total, d / total
        inputs, views, products = inputs / total, views / total, products / total
        slope = (products - CAST_SHARE * (a * c + b * d) + SATURATION_TRUST) / (
            views - CAST_SHARE * (c * c + d * d) + SATURATION_TRUST
        )
        gain, strictness = single(min(max(slope, PALEST), RICHEST)), single(OUTLIER**-2)
        red, blue = single(CAST_SHARE * (a - gain * c)), single(CAST_SHARE * (b - gain * d))
        spreads = (max(inputs - a * a - b * b, 0) + FLAT) * (max(views - c * c - d * d, 0) + FLAT)
        finding[CORRELATION] = (products - a * c - b * d + FLAT) / np.sqrt(spreads)
        finding[AGREEING] = (total + 0.5) / (count + 1)
    finding[SATURATION], finding[RED_CAST], finding[BLUE_CAST] = gain, red, blue
