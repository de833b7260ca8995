"""The pose method's nodes: the most salient point of every cell, labelled by the directions round it."""

import math
from functools import cache

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Ints, aligned
from common.numerics.compiled import inlined, kernel, single
from common.numerics.lanes import Lanes, bilinear, load, picker, root, store, total
from common.pose.colours import chroma
from common.pose.constellations import (
    BLUENESS,
    CIRCLE,
    COLUMNS,
    DIRECTION,
    INPUT_CELL,
    LEADING,
    LEVEL,
    MODEL_CELL,
    OTHER_BACKDROP,
    OUTLINE,
    REDNESS,
    ROLE,
    SAME_CELL,
    TURN,
    PoseGraph,
    X,
    Y,
)
from common.pose.index import RAW_NORM, RAW_SIZE
from common.pose.pyramid import BLUE, CHANNELS, DIRECTIONS, GREEN, MARGIN, ON_OBJECT, RED, Pyramid
from sgmaker.pose.parameters import Nodes
from sgmaker.pose.pools import POOLS, WIDE, WIDEST, pools_of

RING = 6  # points on each of the two rings

_ONLY_DIRECTIONS = np.array([1] * DIRECTIONS + [0] * (CHANNELS - DIRECTIONS), np.float32)
_first_eight, _last_four = picker(*range(8)), picker(*range(8, 12))


@cache
def _rings(parameters: Nodes) -> Floats:
    """(2 RING, 3): each point's offset along and across the node's direction, and its pool."""
    angles = np.arange(RING) * 2 * math.pi / RING
    rings = (parameters.inner_ring, angles, WIDE), (parameters.outer_ring, angles + math.pi / RING, WIDEST)
    points = [(radius * math.cos(at), radius * math.sin(at), pool) for radius, turns, pool in rings for at in turns]
    return np.array(points, np.float32)


def pose_graph(pyramid: Pyramid, parameters: Nodes = Nodes()) -> PoseGraph:
    cell = MODEL_CELL if pyramid.is_model else INPUT_CELL
    starts, pools = pyramid.starts, pools_of(pyramid)
    cells = int((-(-pyramid.shapes // cell)).prod(axis=1).sum())
    peaks = np.empty((len(pyramid.fields), cells, COLUMNS), np.int16)
    saliency = np.empty(peaks.shape[:2], np.float32)
    on_object = np.empty((2, *saliency.shape), np.float32)
    for backdrop, fields in enumerate(pyramid.fields):
        _peaks(
            fields,
            pools[backdrop, WIDEST],
            pyramid.shapes,
            starts,
            cell,
            _ONLY_DIRECTIONS,
            peaks[backdrop],
            saliency[backdrop],
            on_object[0, backdrop],
            on_object[1, backdrop],
        )
    kept = saliency > max(parameters.floor * saliency[0].max(), parameters.faintest)
    if pyramid.is_model:
        peaks[..., ROLE], kept = _model_roles(
            kept & (on_object[0] > parameters.on_object_from), on_object[1], parameters
        )
    in_cell, backdrops = np.nonzero(kept.T)
    nodes = peaks[backdrops, in_cell]
    constellations = np.empty((len(nodes), RAW_SIZE), np.uint8)
    scratch = aligned(1 + 2 * RING, 2 * CHANNELS)
    _describe(
        pyramid.fields,
        pools,
        pyramid.shapes,
        starts,
        backdrops.astype(np.int32),
        _rings(parameters),
        CIRCLE,
        _ONLY_DIRECTIONS,
        nodes,
        constellations,
        scratch,
    )
    colours = np.empty((starts[-1], 4), np.uint8)
    _colours(pyramid.fields[0], colours)
    return PoseGraph(pyramid.view, pyramid.is_model, pyramid.shapes, nodes, constellations, colours)


@kernel
def _colours(field: Floats, colours: Array) -> None:
    for point in range(len(field)):
        store(colours, point * 4, load(field, point * CHANNELS + RED, 4) * 255.0 + 0.5)


def _model_roles(kept: Array, on_object: Floats, parameters: Nodes) -> tuple[Array, Array]:
    """The roles of (backdrops, cells) nodes, and which to keep: another backdrop changes only those that see it."""
    is_other = (np.arange(len(kept)) > 0)[:, None]
    kept = kept & ((on_object < parameters.clear_from) | ~is_other)
    return OUTLINE * (on_object < parameters.inside_from) + OTHER_BACKDROP * is_other + SAME_CELL * (
        kept.cumsum(axis=0) > 1
    ), kept


@kernel
def _peaks(
    fields: Floats,
    widest: Floats,
    shapes: Ints,
    starts: Ints,
    cell: int,
    directions: Floats,
    peaks: Array,
    saliency: Floats,
    on_narrow: Floats,
    on_wide: Floats,
) -> None:
    """Every cell's most salient point, leaving out the outer part of the margin; and the leading ones."""
    weights, index, edge = load(directions, 0, 16), 0, MARGIN // 2 - 1
    for level in range(len(shapes)):
        rows, cols, first = shapes[level, 0], shapes[level, 1], index
        for top in range(0, rows, cell):
            for left in range(0, cols, cell):
                best, x, y = single(0), left, top
                for row in range(max(top, edge), min(top + cell, rows - edge)):
                    for col in range(max(left, edge), min(left + cell, cols - edge)):
                        value = total(load(fields, (starts[level] + row * cols + col) * 16, 16) * weights)
                        better = value > best
                        best, x, y = max(value, best), col if better else x, row if better else y
                point = starts[level] + y * cols + x
                peaks[index, X], peaks[index, Y], peaks[index, LEVEL], peaks[index, ROLE] = x, y, level, 0
                saliency[index] = best
                on_narrow[index], on_wide[index] = fields[point, ON_OBJECT], widest[point, ON_OBJECT]
                index += 1
        down, across = (rows + cell - 1) // cell, (cols + cell - 1) // cell
        for top in range(0, down, 2):
            for left in range(0, across, 2):
                leader = first + top * across + left
                for row in range(top, min(top + 2, down)):
                    for other in range(first + row * across + left, first + row * across + min(left + 2, across)):
                        leader = other if saliency[other] > saliency[leader] else leader
                peaks[leader, ROLE] = LEADING


@inlined
def _dominant_direction(responses: Floats) -> int:
    """The peak of a parabola through the strongest direction and its neighbours, in steps of a TURN."""
    best, peak = 0, responses[0]
    for direction in range(1, DIRECTIONS):
        best, peak = direction if responses[direction] > peak else best, max(peak, responses[direction])
    before = responses[best - 1 if best else DIRECTIONS - 1]
    after = responses[best + 1 if best < DIRECTIONS - 1 else 0]
    offset = single(0.5) * (after - before) / (2 * peak - before - after + single(1e-12))
    return int((best + DIRECTIONS + offset) * (TURN / DIRECTIONS) + 0.5) % TURN


@inlined
def _sample(fields: Floats, start: int, rows: int, cols: int, x: float, y: float) -> Lanes:
    x = min(max(x, single(0)), single(cols - 1.001))
    y = min(max(y, single(0)), single(rows - 1.001))
    left, top = min(int(x), cols - 2), min(int(y), rows - 2)
    at = (start + top * cols + left) * 16
    upper = load(fields, at, 16), load(fields, at + 16, 16)
    lower = load(fields, at + cols * 16, 16), load(fields, at + cols * 16 + 16, 16)
    return bilinear(upper, lower, x - single(left), y - single(top))


@inlined
def _twice(jet: Lanes, row: Floats) -> Lanes:
    """Write the directions twice over, so that any turn of them can be read in one piece."""
    store(row, 0, jet)
    store(row, DIRECTIONS, jet)
    return jet


@kernel
def _describe(
    fields: Floats,
    pools: Floats,
    shapes: Ints,
    starts: Ints,
    backdrops: Ints,
    rings: Floats,
    circle: Floats,
    directions: Floats,
    nodes: Array,
    constellations: Bytes,
    scratch: Floats,
) -> None:
    """Each node's direction, colour and constellation. Turning a jet is a shift along its directions (6.2.5)."""
    size = fields.shape[1]
    for index in range(len(nodes)):
        node, backdrop = nodes[index], backdrops[index]
        rows, cols, start = shapes[node[LEVEL], 0], shapes[node[LEVEL], 1], starts[node[LEVEL]]
        own = start + node[Y] * cols + node[X]
        here = pools[backdrop, WIDE, own]
        redness, blueness = chroma(here[RED], here[GREEN], here[BLUE])
        node[REDNESS], node[BLUENESS] = np.rint(redness), np.rint(blueness)
        node[DIRECTION] = _dominant_direction(here)
        cos, sin = circle[node[DIRECTION], 0], circle[node[DIRECTION], 1]
        mass = _twice(load(fields[backdrop], own * CHANNELS, 16), scratch[0])
        for point in range(len(rings)):
            along, across, pool = rings[point, 0], rings[point, 1], int(rings[point, 2])
            x, y = (single(node[X]) + along * cos - across * sin, single(node[Y]) + along * sin + across * cos)
            jet = _sample(pools, (backdrop * POOLS + pool) * size + start, rows, cols, x, y)
            mass = mass + _twice(jet, scratch[1 + point])
        scale = single(RAW_NORM**2) / (total(mass * load(directions, 0, 16)) + single(1e-12))
        whole, part = divmod(node[DIRECTION] * DIRECTIONS, TURN)
        later = single(part / TURN) * scale
        for point in range(len(scratch)):
            at = point * 32 + whole
            jet = root(load(scratch, at, 16) * (scale - later) + load(scratch, at + 1, 16) * later + 1e-4) + 0.5
            store(constellations, index * RAW_SIZE + point * DIRECTIONS, _first_eight(jet, jet))
            store(constellations, index * RAW_SIZE + point * DIRECTIONS + 8, _last_four(jet, jet))
