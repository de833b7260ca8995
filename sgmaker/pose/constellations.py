"""What a node sees: the directions at its own point and on two rings round it, turned to its own direction."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Ints, Shorts, aligned
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import Vector, bilinear, load, picker, root, store, total
from common.pose.colours import chroma
from common.pose.constellations import BLUENESS, CIRCLE, DIRECTION, LEVEL, REDNESS, TURN, X, Y
from common.pose.index import RAW_NORM, RAW_SIZE
from common.pose.pyramid import BLUE, CHANNELS, DIRECTIONS, GREEN, ONLY_DIRECTIONS, RED, Pyramid
from sgmaker.pose.parameters import Nodes
from sgmaker.pose.pools import WIDE, WIDEST

RING = 6  # points on each of the two rings
POINTS = 1 + 2 * RING

assert POINTS * DIRECTIONS == RAW_SIZE
_first_eight, _last_four = picker(*range(8)), picker(*range(8, DIRECTIONS))


class _Fields(NamedTuple):
    own: Floats  # (backdrops, points, CHANNELS)
    pools: Floats  # (backdrops, POOLS, points, CHANNELS)
    shapes: Ints
    starts: Ints


class _Pattern(NamedTuple):
    """The rings' points, in the points of a field."""

    along: Floats  # the node's direction
    across: Floats
    pools: Ints
    directions: Floats  # ONLY_DIRECTIONS
    circle: Floats  # CIRCLE


def describe(pyramid: Pyramid, pools: Floats, nodes: Shorts, backdrops: Array, parameters: Nodes) -> Bytes:
    """The (nodes, RAW_SIZE) constellations. Each node's direction and colour are filled in too."""
    fields = _Fields(pyramid.fields, pools, pyramid.shapes, pyramid.starts)
    constellations = np.empty((len(nodes), RAW_SIZE), np.uint8)
    _describe(fields, _pattern(parameters), nodes, backdrops, aligned(POINTS, 2 * CHANNELS), constellations)
    return constellations


@cache
def _pattern(parameters: Nodes) -> _Pattern:
    """The outer ring's points lie between the inner ring's, and read a wider pool."""
    inner = np.exp(2j * math.pi * np.arange(RING) / RING)
    points = np.r_[parameters.inner_ring * inner, parameters.outer_ring * inner * np.exp(1j * math.pi / RING)]
    pools = np.repeat([WIDE, WIDEST], RING).astype(np.int32)
    return _Pattern(points.real.astype(np.float32), points.imag.astype(np.float32), pools, ONLY_DIRECTIONS, CIRCLE)


@kernel
def _describe(
    fields: _Fields, pattern: _Pattern, nodes: Shorts, backdrops: Array, jets: Floats, constellations: Bytes
) -> None:
    """constellation = RAW_NORM · √(jets / Σ jets), which has the length RAW_NORM. `jets` is scratch."""
    for index in range(len(nodes)):
        node, backdrop = nodes[index], backdrops[index]
        point = fields.starts[node[LEVEL]] + node[Y] * fields.shapes[node[LEVEL], 1] + node[X]
        pooled = fields.pools[backdrop, WIDE, point]
        redness, blueness = chroma(pooled[RED], pooled[GREEN], pooled[BLUE])
        node[REDNESS] = np.rint(redness)
        node[BLUENESS] = np.rint(blueness)
        node[DIRECTION] = _dominant_direction(pooled)
        centre = load(fields.own[backdrop], point * CHANNELS, CHANNELS)
        _put_twice(centre, jets[0])
        sums = centre + _sample_rings(fields, pattern, node, backdrop, jets)
        mass = total(sums * load(pattern.directions, 0, CHANNELS)) + single(1e-12)
        _write_turned(jets, node[DIRECTION], single(RAW_NORM**2) / mass, constellations[index])


@inlined
def _dominant_direction(responses: Floats) -> int:
    """The peak of a parabola through the strongest direction and its neighbours, in steps of a TURN."""
    best, peak = 0, responses[0]
    for direction in range(1, DIRECTIONS):
        best = direction if responses[direction] > peak else best
        peak = max(peak, responses[direction])
    before = responses[best - 1 if best else DIRECTIONS - 1]
    after = responses[best + 1 if best < DIRECTIONS - 1 else 0]
    offset = single(0.5) * (after - before) / (2 * peak - before - after + single(1e-12))
    return int((best + DIRECTIONS + offset) * (TURN / DIRECTIONS) + 0.5) % TURN


@inlined
def _sample_rings(fields: _Fields, pattern: _Pattern, node: Shorts, backdrop: int, jets: Floats) -> Vector:
    """Fill `jets` from the second on, and return their sum."""
    rows, cols = fields.shapes[node[LEVEL], 0], fields.shapes[node[LEVEL], 1]
    cos, sin = pattern.circle[node[DIRECTION], 0], pattern.circle[node[DIRECTION], 1]
    sums = load(pattern.directions, 0, CHANNELS) * 0.0
    for point in range(len(pattern.pools)):
        x = single(node[X]) + pattern.along[point] * cos - pattern.across[point] * sin
        y = single(node[Y]) + pattern.along[point] * sin + pattern.across[point] * cos
        level = fields.pools[np.uint64(backdrop), np.uint64(pattern.pools[point])]
        jet = _between_points(level, fields.starts[node[LEVEL]], rows, cols, x, y)
        _put_twice(jet, jets[1 + point])
        sums = sums + jet
    return sums


@inlined
def _between_points(points: Floats, start: int, rows: int, cols: int, x: float, y: float) -> Vector:
    """Bilinear, with the border continued."""
    x = min(max(x, single(0)), single(cols - 1.001))
    y = min(max(y, single(0)), single(rows - 1.001))
    left = min(int(x), cols - 2)
    top = min(int(y), rows - 2)
    above = (start + top * cols + left) * CHANNELS
    below = above + cols * CHANNELS
    upper = load(points, above, CHANNELS), load(points, above + CHANNELS, CHANNELS)
    lower = load(points, below, CHANNELS), load(points, below + CHANNELS, CHANNELS)
    return bilinear(upper, lower, x - single(left), y - single(top))


@inlined
def _put_twice(jet: Vector, row: Floats) -> None:
    """Write the directions twice over, so that any turn of them can be read in one piece."""
    store(row, 0, jet)
    store(row, DIRECTIONS, jet)


@inlined
def _write_turned(jets: Floats, direction: int, gain: float, constellation: Bytes) -> None:
    """Turning a jet is a shift along its directions (6.2.5): linear between the two nearest whole shifts."""
    shift, rest = divmod(direction * DIRECTIONS, TURN)
    later = single(rest / TURN) * gain
    earlier = gain - later
    for point in range(POINTS):
        at = point * 2 * CHANNELS + shift
        turned = load(jets, at, CHANNELS) * earlier + load(jets, at + 1, CHANNELS) * later
        rounded = root(turned + 1e-4) + 0.5
        store(constellation, point * DIRECTIONS, _first_eight(rounded, rounded))
        store(constellation, point * DIRECTIONS + 8, _last_four(rounded, rounded))
