"""What a node sees: the directions at its own point and on two rings round it, turned to its own direction.

Nodes are taken a batch at a time through four short loops. Each loop reads only what an earlier one wrote, so the
processor can work on several nodes at once; one long loop takes three times as long.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Bytes, Floats, Ints, Shorts, aligned, aligned_copy
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import (
    WIDTH,
    Vector,
    bilinear,
    floor,
    load,
    maximum,
    minimum,
    picker,
    root,
    store,
    total,
)
from common.pose.colours import chroma
from common.pose.constellations import BLUENESS, DIRECTION, INPUT_CELL, LEVEL, MODEL_CELL, REDNESS, TURN, X, Y
from common.pose.labels import RAW_NORM, RAW_SIZE
from common.pose.pyramid import BLUE, CHANNELS, DIRECTIONS, GREEN, ON_OBJECT, ONLY_DIRECTIONS, RED, Level
from sgmaker.pose.parameters import Nodes
from sgmaker.pose.pools import POOLS, REACH, WIDE, WIDEST, Pools, add_row, point_at

RING = 6  # points on each of the two rings
POINTS = 1 + 2 * RING
BATCH = 8  # nodes

assert POINTS * DIRECTIONS == RAW_SIZE
assert 2 * RING <= WIDTH
_first_eight, _last_four = picker(*range(8)), picker(*range(8, DIRECTIONS))
_filled_up = picker(*(each % DIRECTIONS for each in range(WIDTH)))
_the_rest = picker(*(each % DIRECTIONS for each in range(WIDTH, 2 * WIDTH)))


class Described(NamedTuple):
    nodes: Shorts  # (nodes, COLUMNS), with their directions and colours
    constellations: Bytes  # (nodes, RAW_SIZE)
    on_object: Floats  # the share of each one's WIDEST pool that is object


class _Seen(NamedTuple):
    """What the nodes of one level read."""

    level: Level
    fields: Floats  # (points, CHANNELS)
    pools: Pools


class _Pattern(NamedTuple):
    """From a node with each direction to its rings' points, in the points of a field. The inner ring comes first."""

    x: Floats  # (TURN, WIDTH)
    y: Floats
    reach: int  # rows above and below a node that are read
    directions: Floats  # ONLY_DIRECTIONS


class _Batch(NamedTuple):
    """Scratch."""

    corners: Ints  # (BATCH, WIDTH): in its level, the point above and left of each of a node's rings' points
    across: Floats  # (BATCH, WIDTH): how far past that corner it lies
    down: Floats
    jets: Floats  # (BATCH, POINTS, 2 WIDTH): the directions over and over, so that any turn can be read in one piece
    gains: Floats  # (BATCH,) RAW_NORM² / Σ jets

    @classmethod
    def empty(cls) -> "_Batch":
        across, down = aligned(2, BATCH, WIDTH)
        corners = np.empty((BATCH, WIDTH), np.int32)
        return cls(corners, across, down, aligned(BATCH, POINTS, 2 * WIDTH), np.empty(BATCH, np.float32))


def describe(fields: Floats, shapes: Ints, nodes: Shorts, parameters: Nodes) -> Described:
    """From one backdrop's (points, CHANNELS) fields. The nodes come in the order of their cells, and are filled in."""
    pattern = _pattern(parameters)
    pools = Pools.holding(2 * pattern.reach + max(MODEL_CELL, INPUT_CELL), int(shapes[:, 1].max()))
    described = Described(nodes, np.empty((len(nodes), RAW_SIZE), np.uint8), np.empty(len(nodes), np.float32))
    _describe(fields, shapes, pools, pattern, _Batch.empty(), described)
    return described


@cache
def _pattern(parameters: Nodes) -> _Pattern:
    """The outer ring's points lie between the inner ring's."""
    inner = np.exp(2j * math.pi * np.arange(RING) / RING)
    points = np.r_[parameters.inner_ring * inner, parameters.outer_ring * inner * np.exp(1j * math.pi / RING)]
    turned = np.exp(2j * math.pi * np.arange(TURN) / TURN)[:, None] * np.resize(points, WIDTH)
    return _Pattern(
        aligned_copy(turned.real), aligned_copy(turned.imag), int(np.abs(points).max() + 1.001), ONLY_DIRECTIONS
    )


@kernel
def _describe(fields: Floats, shapes: Ints, pools: Pools, pattern: _Pattern, batch: _Batch, out: Described) -> None:
    """Fill `out`. The pools grow row by row, and a node is taken as soon as they reach below its rings."""
    start = taken = ready = 0
    for number in range(len(shapes)):
        level = Level(number, start, shapes[number, 0], shapes[number, 1])
        for row in range(-REACH, level.rows):
            add_row(pools, fields, level, row)
            lowest = row if row == level.rows - 1 else row - pattern.reach
            while ready < len(out.nodes) and out.nodes[ready, LEVEL] == number and out.nodes[ready, Y] <= lowest:
                ready += 1
            for first in range(taken, ready, BATCH):
                _describe_batch(_Seen(level, fields, pools), pattern, first, min(BATCH, ready - first), batch, out)
            taken = ready
        start += level.rows * level.cols


@inlined
def _describe_batch(seen: _Seen, pattern: _Pattern, first: int, count: int, batch: _Batch, out: Described) -> None:
    """constellation = RAW_NORM · √(jets / Σ jets), which has the length RAW_NORM."""
    nodes, constellations = out.nodes[first:], out.constellations[first:]
    for slot in range(count):
        point = _point_of(seen.level, nodes[slot]) & seen.pools.mask
        _orient(seen.pools.points[WIDE, point], nodes[slot])
        out.on_object[first + slot] = seen.pools.points[WIDEST, point, ON_OBJECT]
    for slot in range(count):
        _place_rings(seen.level, pattern, nodes[slot], batch, slot)
    for slot in range(count):
        sums = _sample(seen, nodes[slot], batch, slot)
        mass = total(sums * load(pattern.directions, 0, CHANNELS)) + single(1e-12)
        batch.gains[slot] = single(RAW_NORM**2) / mass
    for slot in range(count):
        _write_turned(batch.jets[slot], nodes[slot, DIRECTION], batch.gains[slot], constellations[slot])


@inlined
def _point_of(level: Level, node: Shorts) -> int:
    return int(level.start + node[Y] * level.cols + node[X])


@inlined
def _orient(pooled: Floats, node: Shorts) -> None:
    """Fill in the node's direction and colour."""
    redness, blueness = chroma(pooled[RED], pooled[GREEN], pooled[BLUE])
    node[DIRECTION] = _dominant_direction(pooled)
    node[REDNESS] = np.rint(redness)
    node[BLUENESS] = np.rint(blueness)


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
def _place_rings(level: Level, pattern: _Pattern, node: Shorts, batch: _Batch, slot: int) -> None:
    """Fill one slot's `corners`, `across` and `down`. A point beyond the level's border is moved onto it."""
    rows, cols = level.rows, level.cols
    x = minimum(maximum(load(pattern.x, node[DIRECTION] * WIDTH, WIDTH) + node[X], 0.0), cols - 1)
    y = minimum(maximum(load(pattern.y, node[DIRECTION] * WIDTH, WIDTH) + node[Y], 0.0), rows - 1)
    left = minimum(floor(x), cols - 2)
    top = minimum(floor(y), rows - 2)
    store(batch.corners, slot * WIDTH, top * cols + left)
    store(batch.across, slot * WIDTH, x - left)
    store(batch.down, slot * WIDTH, y - top)


@inlined
def _sample(seen: _Seen, node: Shorts, batch: _Batch, slot: int) -> Vector:
    """Fill one slot's `jets`, and return their sum. The inner ring reads the WIDE pool, and the outer the WIDEST."""
    jets, level, mask = batch.jets[slot], seen.level, seen.pools.mask
    sums = load(seen.fields, _point_of(level, node) * CHANNELS, CHANNELS)
    _put_repeated(sums, jets[0])
    for pool in range(POOLS):
        points = seen.pools.points[pool]
        for point in range(pool * RING, (pool + 1) * RING):
            above = level.start + batch.corners[slot, point]
            below = above + level.cols
            upper = point_at(points, above, mask), point_at(points, above + 1, mask)
            lower = point_at(points, below, mask), point_at(points, below + 1, mask)
            jet = bilinear(upper, lower, batch.across[slot, point], batch.down[slot, point])
            _put_repeated(jet, jets[1 + point])
            sums = sums + jet
    return sums


@inlined
def _put_repeated(jet: Vector, row: Floats) -> None:
    store(row, 0, _filled_up(jet, jet))
    store(row, WIDTH, _the_rest(jet, jet))


@inlined
def _write_turned(jets: Floats, direction: int, gain: float, constellation: Bytes) -> None:
    """Turning a jet is a shift along its directions (6.2.5): linear between the two nearest whole shifts."""
    shift, rest = divmod(direction * DIRECTIONS, TURN)
    later = single(rest / TURN) * gain
    earlier = gain - later
    for point in range(POINTS):
        at = point * 2 * WIDTH + shift
        turned = load(jets, at, CHANNELS) * earlier + load(jets, at + 1, CHANNELS) * later
        rounded = root(turned + 1e-4) + 0.5
        store(constellation, point * DIRECTIONS, _first_eight(rounded, rounded))
        store(constellation, point * DIRECTIONS + 8, _last_four(rounded, rounded))
