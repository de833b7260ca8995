"""The second round of links: with a pose in hand, every cell of a view looks for its partner where it should be."""

import math
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Shorts, SignedBytes
from common.numerics.compiled import inlined, integer, kernel, single
from common.numerics.nearest import squared_distance
from common.parameters import for_kernels
from common.pose.constellations import (
    BLUENESS,
    CIRCLE,
    DIRECTION,
    INPUT_CELL,
    LEVEL,
    OUTLINE,
    REDNESS,
    ROLE,
    SAME_CELL,
    TURN,
    Subgraphs,
    X,
    Y,
    position,
)
from common.pose.index import LABEL_SIZE, UNRELATED
from common.pose.poses import LocalMap, Pose, level_shift, local_map, pose_in, put_pose
from common.pose.pyramid import SIZES, on_field
from dylinkgm.pose.colouring import Casts
from dylinkgm.pose.geometry import UNKNOWNS, Pairs, fit_homography
from dylinkgm.pose.parameters import Verification
from dylinkgm.pose.scene import BORDER, HIDDEN, Scene

NO_PARTNER = -1
PATCHES = 5  # a view is cut into this many across and down, to see how evenly it is found


class Hypotheses(NamedTuple):
    """Views at poses, each in its own light."""

    views: Ints
    poses: Array  # (hypotheses, 8)
    casts: Casts


class Readings(NamedTuple):
    """One number of each kind for each hypothesis."""

    evidence: Array  # Σ max(similarity − reference + lead, 0): how much speaks for the view against the gallery
    cells: Array  # of the view, at the levels that the input has
    coverage: Array  # the share of the view that was found, whatever else is enrolled
    evenness: Array  # 1 if all its patches are found equally well, and 1/n if only one in n is
    linked: Array  # the number of links


class Partners(NamedTuple):
    """The links of one hypothesis."""

    pairs: Pairs  # their weights are those of the fit
    nodes: Ints  # of the input
    similarities: Floats  # less what a difference in colour costs


class ModelNodes(NamedTuple):
    nodes: Shorts
    labels: SignedBytes
    starts: Ints  # of each view's nodes
    extents: Floats  # (views, 2): width and height

    @classmethod
    def of(cls, graphs: Subgraphs) -> "ModelNodes":
        return cls(graphs.nodes, graphs.labels[:], graphs.starts, graphs.extents)


class _Work(NamedTuple):
    """Scratch for one hypothesis."""

    links: Partners
    cells: Floats  # (PATCHES, PATCHES): the view's cells in each patch
    found: Floats  # (PATCHES, PATCHES): the sum of their links' quality
    near: Ints  # (9,): the nodes that one cell chooses from
    system: Array  # for `fit_homography`


class _Link(NamedTuple):
    node: int  # of the view
    partner: int  # of the input, or NO_PARTNER
    similarity: float
    is_hidden: bool  # behind an earlier find


def verify(
    scene: Scene, model: ModelNodes, hypotheses: Hypotheses, rules: Verification, stride: int = 1
) -> tuple[Readings, Partners]:
    """Link every `stride`th cell of each view at its pose, and refit the poses in place.

    Returns the readings, scaled up to all cells, and the last hypothesis's links.
    """
    views = hypotheses.views
    readings = Readings(*np.empty((len(Readings._fields), len(views))))
    most = int((model.starts[views + 1] - model.starts[views]).max())
    work = _Work(
        Partners(Pairs.empty(most), np.empty(most, np.int32), np.empty(most, np.float32)),
        cells=np.empty((PATCHES, PATCHES), np.float32),
        found=np.empty((PATCHES, PATCHES), np.float32),
        near=np.empty(9, np.int32),
        system=np.empty((UNKNOWNS, UNKNOWNS + 1)),
    )
    _verify_each(scene, model, hypotheses, stride, for_kernels(rules), work, readings)
    last, used = work.links, slice(int(readings.linked[-1]))
    return readings, Partners(last.pairs.part(used), last.nodes[used], last.similarities[used])


@kernel
def _verify_each(
    scene: Scene,
    model: ModelNodes,
    hypotheses: Hypotheses,
    stride: int,
    rules: Verification,
    work: _Work,
    out: Readings,
) -> None:
    for index, view in enumerate(hypotheses.views):
        linked = _read(scene, model, hypotheses, index, stride, rules, work, out)
        if linked >= rules.fewest_links:
            extent = model.extents[view, 0], model.extents[view, 1]
            start = pose_in(hypotheses.poses, index)
            refitted = fit_homography(work.links.pairs, linked, start, extent, rules, work.system)
            put_pose(hypotheses.poses, index, refitted)


@inlined
def _read(
    scene: Scene,
    model: ModelNodes,
    hypotheses: Hypotheses,
    index: int,
    stride: int,
    rules: Verification,
    work: _Work,
    out: Readings,
) -> int:
    """Link one hypothesis's cells into `work.links`, write its readings, and return the number of links.

    A link's quality q runs from 0 at the least similarity to 1. Its cell is found by q (1 + q) / 2, and less if its
    colour differs. coverage = Σ worth · found / (Σ worth − what is hidden + few_cells).
    """
    view = hypotheses.views[index]
    pose = pose_in(hypotheses.poses, index)
    evidence = found = expected = hidden = 0.0
    linked = passed = 0
    pairs = work.links.pairs
    work.cells[:] = 0
    work.found[:] = 0
    after, last = integer(model.starts[view]), model.starts[view + 1]
    while after < last:
        first, after = after, _next_cell(model.nodes, after, last)
        passed += 1
        if passed % stride:
            continue
        u, v = position(model.nodes, first)
        level = model.nodes[first, LEVEL] + level_shift(local_map(pose, u, v))
        if not 0 <= level < len(scene.shapes):
            continue
        link = _best_link(scene, model, range(first, after), pose, level, rules, work.near)
        patch = _patch(v, model.extents[view, 1]), _patch(u, model.extents[view, 0])
        worth = rules.outline_worth if model.nodes[first, ROLE] & OUTLINE else 1.0
        expected += worth
        hidden += worth * link.is_hidden
        work.cells[patch] += not link.is_hidden
        if link.partner == NO_PARTNER or link.is_hidden:
            continue
        difference = _colour_difference(scene, model, link, hypotheses.casts, index)
        similarity = link.similarity - rules.colour_weight * difference
        evidence += max(similarity - scene.references[link.partner] + rules.lead, 0.0)
        quality = (link.similarity - rules.least_similarity) / (1 - rules.least_similarity)
        found += worth * quality * (1 + quality) / 2 / (1 + difference / rules.other_colour**2)
        work.found[patch] += max(similarity - rules.least_similarity, 0.0)
        pairs.x[linked], pairs.y[linked] = position(scene.nodes, link.partner)
        pairs.u[linked], pairs.v[linked] = position(model.nodes, link.node)
        pairs.weights[linked] = stride * quality**2 / SIZES[model.nodes[first, LEVEL]]
        work.links.nodes[linked] = link.partner
        work.links.similarities[linked] = similarity
        linked += 1
    expected -= min(hidden, rules.most_hidden * expected)
    out.evidence[index] = stride * evidence
    out.cells[index] = stride * work.cells.sum()
    out.coverage[index] = stride * found / (stride * expected + rules.few_cells)
    out.evenness[index] = _evenness(work, stride)
    out.linked[index] = linked
    return linked


@inlined
def _next_cell(nodes: Shorts, first: int, last: int) -> int:
    """A cell has a node for each backdrop. This is the first node after those of the cell at `first`."""
    after = first + 1
    while after < last and nodes[after, ROLE] & SAME_CELL:
        after += 1
    return after


@inlined
def _patch(place: float, extent: float) -> int:
    return min(max(int(PATCHES * place / extent), 0), PATCHES - 1)


@inlined
def _evenness(work: _Work, stride: int) -> float:
    """(Σ √(cells · found))² / (Σ cells · Σ found) over the patches, damped when there is little of either."""
    overlap = 0.0
    for row in range(PATCHES):
        for col in range(PATCHES):
            overlap += stride * np.sqrt(work.cells[row, col] * work.found[row, col])
    return float(overlap**2 / (stride * work.cells.sum() + 1) / (stride * work.found.sum() + 1))


@inlined
def _best_link(
    scene: Scene, model: ModelNodes, cell: range, pose: Pose, level: int, rules: Verification, near: Ints
) -> _Link:
    """The most similar pair of one of the `cell`'s nodes and an input node in the 3x3 cells round its place.

    similarity = cosine of the labels − straying · (distance from that place)²
    """
    rows, cols = scene.shapes[level, 0], scene.shapes[level, 1]
    best, best_node, best_partner = rules.least_similarity, cell.start, NO_PARTNER
    is_hidden = False
    for node in cell:
        u, v = position(model.nodes, node)
        local = local_map(pose, u, v)
        x, y = on_field(local.x, level), on_field(local.y, level)
        col = (x + 0.5) / INPUT_CELL + BORDER
        row = (y + 0.5) / INPUT_CELL + BORDER
        if not (1 <= col < cols - 1 and 1 <= row < rows - 1):
            continue
        middle = scene.starts[level] + int(row) * cols + int(col)
        is_hidden |= scene.grid[middle] == HIDDEN
        direction = _carried_direction(local, model.nodes[node, DIRECTION])
        for place in range(_facing(scene, middle, cols, direction, rules.turn_slack, near)):
            partner = np.uint64(near[place])
            distance = single(squared_distance(scene.labels, partner, model.labels, node, LABEL_SIZE))
            astray = (single(scene.nodes[partner, X]) - x) ** 2 + (single(scene.nodes[partner, Y]) - y) ** 2
            similarity = single(1) - distance / single(UNRELATED) - rules.straying * astray
            if similarity > best:
                best, best_node, best_partner = similarity, node, near[place]
    return _Link(best_node, best_partner, best, is_hidden)


@inlined
def _carried_direction(local: LocalMap, direction: int) -> int:
    """A node's direction is across an edge, so it is carried by the inverse transpose of the derivatives."""
    cos, sin = CIRCLE[direction & (TURN - 1), 0], CIRCLE[direction & (TURN - 1), 1]
    angle = np.arctan2(single(local.xu * sin - local.xv * cos), single(local.yv * cos - local.yu * sin))
    return int(np.rint(angle * (TURN / (2 * math.pi))))


@inlined
def _facing(scene: Scene, middle: int, cols: int, direction: int, slack: int, near: Ints) -> int:
    """Put into `near` the nodes of the 3x3 cells round `middle` that have about this direction; return how many."""
    count = 0
    for row in range(-1, 2):
        for col in range(-1, 2):
            node = near[count] = scene.grid[np.uint64(middle + row * cols + col)]
            turn = (scene.nodes[np.uint64(max(node, 0)), DIRECTION] - direction + slack) & (TURN - 1)
            count += (node >= 0) & (turn <= 2 * slack)  # no branch, because it could not be predicted
    return count


@inlined
def _colour_difference(scene: Scene, model: ModelNodes, link: _Link, casts: Casts, index: int) -> float:
    """Squared, with the cast taken out; 0 if the input or the view is grey."""
    saturation = casts.saturation[index]
    red = scene.nodes[link.partner, REDNESS] - saturation * model.nodes[link.node, REDNESS] - casts.red[index]
    blue = scene.nodes[link.partner, BLUENESS] - saturation * model.nodes[link.node, BLUENESS] - casts.blue[index]
    return red * red + blue * blue if saturation else 0.0
