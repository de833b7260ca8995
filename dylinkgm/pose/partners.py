"""Each cell's partner: the input node that is most like it, near the place to which a pose carries it.

The work is cut into short loops with few branches, which run much faster than one loop that does it all.
"""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Floats, Ints, Mask, Shorts, SignedBytes
from common.numerics.compiled import inlined, single, unsigned
from common.numerics.nearest import squared_distance
from common.pose.constellations import CIRCLE, DIRECTION, INPUT_CELL, LEVEL, ROLE, SAME_CELL, TURN, Subgraphs, position
from common.pose.labels import LABEL_SIZE, UNRELATED
from common.pose.poses import Pose, level_shift, local_map
from common.pose.pyramid import on_field
from dylinkgm.pose.parameters import Verification
from dylinkgm.pose.scene import BORDER, HIDDEN, Scene

NO_PARTNER = -1
NEAR = 9  # cells of the input that one node looks at: 3x3
ARCTANGENT = 0.97239411, -0.19194795  # atan r ≈ a r + b r³, within 0.3° for r from 0 to 1


class ModelNodes(NamedTuple):
    nodes: Shorts
    labels: SignedBytes
    starts: Ints  # of each view's nodes
    extents: Floats  # (views, 2): width and height
    most: int  # nodes of one view

    @classmethod
    def of(cls, graphs: Subgraphs) -> "ModelNodes":
        return cls(graphs.nodes, graphs.labels[:], graphs.starts, graphs.extents, graphs.most_nodes)


class Cells(NamedTuple):
    """One view's cells, at the levels that the input has. A cell has a node for each backdrop."""

    firsts: Ints  # its first node
    nodes: Ints  # the one that found the partner
    partners: Ints  # an input node, or NO_PARTNER
    similarities: Floats
    is_hidden: Mask  # behind an earlier find


class _Points(NamedTuple):
    """The nodes that take part: first in the view, and then where the pose carries them."""

    nodes: Ints
    x: Floats
    y: Floats
    cos: Floats  # of the direction in the view
    sin: Floats
    directions: Ints  # in the input
    shifts: Ints  # in levels


class _Aims(NamedTuple):
    """Where the pose carries the cells' nodes, if that is within the input."""

    nodes: Ints
    cells: Ints  # in `Cells`
    places: Ints  # in the scene's grid
    widths: Ints  # of the grid at that level
    directions: Ints


class _Tries(NamedTuple):
    """The pairs that are worth comparing."""

    aims: Ints
    partners: Ints


class Pairing(NamedTuple):
    """The result, and scratch."""

    cells: Cells
    points: _Points
    aims: _Aims
    tries: _Tries

    @classmethod
    def empty(cls, nodes: int) -> "Pairing":
        """For views of up to so many nodes."""
        firsts, best, partners = np.empty((3, nodes), np.int32)
        chosen, directions, shifts = np.empty((3, nodes), np.int32)
        x, y, cos, sin = np.empty((4, nodes), np.float32)
        return cls(
            Cells(firsts, best, partners, np.empty(nodes, np.float32), np.empty(nodes, bool)),
            _Points(chosen, x, y, cos, sin, directions, shifts),
            _Aims(*np.empty((5, nodes), np.int32)),
            _Tries(*np.empty((2, NEAR * nodes), np.int32)),
        )


@inlined
def pair(
    scene: Scene, model: ModelNodes, view: int, pose: Pose, stride: int, rules: Verification, work: Pairing
) -> int:
    """Fill `work.cells` with every `stride`th cell of the view, and return their number."""
    points = _choose(model, view, stride, work.points)
    _carry(pose, work.points, points)
    cells, aims = _aim(scene, model.nodes, points, work)
    tries = _list_tries(scene, work.aims, aims, rules.turn_slack, work.tries)
    for cell in range(cells):
        work.cells.partners[cell] = NO_PARTNER
        work.cells.similarities[cell] = rules.least_similarity
    _keep_best(scene, model, tries, work)
    return cells


@inlined
def _choose(model: ModelNodes, view: int, stride: int, points: _Points) -> int:
    """Begin `points` with the nodes of every `stride`th cell, and return their number."""
    count = passed = 0
    for node in range(np.uint64(model.starts[view]), np.uint64(model.starts[view + 1])):
        passed += not model.nodes[node, ROLE] & SAME_CELL
        passed = 0 if passed == stride else passed
        points.nodes[unsigned(count)] = node
        count += passed == 0
    for point in range(count):
        chosen = unsigned(points.nodes[point])
        direction = model.nodes[chosen, DIRECTION] & (TURN - 1)
        points.x[point], points.y[point] = position(model.nodes, chosen)
        points.cos[point] = CIRCLE[direction, 0]
        points.sin[point] = CIRCLE[direction, 1]
    return count


@inlined
def _carry(pose: Pose, points: _Points, count: int) -> None:
    """Into the input. This loop looks nothing up, so it is compiled to vector instructions.

    A node's direction is across an edge, so it is carried by the inverse transpose of the derivatives.
    """
    for point in range(count):
        local = local_map(pose, points.x[point], points.y[point])
        cos, sin = points.cos[point], points.sin[point]
        points.x[point] = local.x
        points.y[point] = local.y
        points.shifts[point] = level_shift(local)
        points.directions[point] = direction_of(
            single(local.yv * cos - local.yu * sin), single(local.xu * sin - local.xv * cos)
        )


@inlined
def _aim(scene: Scene, nodes: Shorts, count: int, work: Pairing) -> tuple[int, int]:
    """Fill `work.aims` and begin `work.cells`; return the numbers of cells and of aims."""
    points = work.points
    cells = aims = level = 0
    for point in range(count):
        node = unsigned(points.nodes[point])
        starts_cell = not nodes[node, ROLE] & SAME_CELL
        own_level = nodes[node, LEVEL] + points.shifts[point]
        level = own_level if starts_cell else level
        if not 0 <= level < len(scene.shapes):
            continue
        work.cells.firsts[unsigned(cells)] = node  # the next node overwrites this, unless it starts a cell
        work.cells.is_hidden[unsigned(cells)] = False
        cells += starts_cell
        col = (on_field(points.x[point], level) + single(0.5)) / single(INPUT_CELL) + single(BORDER)
        row = (on_field(points.y[point], level) + single(0.5)) / single(INPUT_CELL) + single(BORDER)
        rows, cols = scene.shapes[level, 0], scene.shapes[level, 1]
        if (cells > 0) & (col >= 1) & (col < cols - 1) & (row >= 1) & (row < rows - 1):
            aim, cell = unsigned(aims), unsigned(cells - 1)
            place = unsigned(scene.starts[level] + int(row) * cols + int(col))
            work.cells.is_hidden[cell] |= scene.grid[place] == HIDDEN
            work.aims.nodes[aim] = node
            work.aims.cells[aim] = cell
            work.aims.places[aim] = place
            work.aims.widths[aim] = cols
            work.aims.directions[aim] = points.directions[point]
            aims += 1
    return cells, aims


@inlined
def direction_of(x: float, y: float) -> int:
    """atan2(y, x) in steps of a TURN, from −TURN / 2 up. The library's is exact, but takes longer than all the rest."""
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + single(1e-30))
    radians = ratio * (single(ARCTANGENT[0]) + single(ARCTANGENT[1]) * ratio * ratio)
    in_octant = int(radians * single(TURN / (2 * np.pi)) + single(0.5))
    in_quadrant = in_octant if abs(x) >= abs(y) else TURN // 4 - in_octant
    in_half = in_quadrant if x >= 0 else TURN // 2 - in_quadrant
    return in_half if y >= 0 else -in_half


@inlined
def _list_tries(scene: Scene, aims: _Aims, count: int, slack: int, tries: _Tries) -> int:
    """Fill `tries` with the nodes in the 3x3 cells round each aim that have about its direction; return how many."""
    listed = np.uint64(0)  # unsigned indices spare numba its check for negative ones
    for aim in range(count):
        middle, width, least = aims.places[aim], aims.widths[aim], aims.directions[aim] - slack
        for row in range(-1, 2):
            for col in range(-1, 2):
                place = np.uint64(middle + row * width + col)
                partner = scene.grid[place]
                is_facing = (scene.directions[place] - least) & (TURN - 1) <= 2 * slack
                tries.aims[listed] = aim
                tries.partners[listed] = partner
                listed += np.uint64((partner >= 0) & is_facing)
    return int(listed)


@inlined
def _keep_best(scene: Scene, model: ModelNodes, tries: int, work: Pairing) -> None:
    """Give each cell its best try, by the labels' similarity = 1 − |label − label|² / UNRELATED."""
    cells, aims = work.cells, work.aims
    for index in range(tries):
        aim, partner = unsigned(work.tries.aims[index]), unsigned(work.tries.partners[index])
        node, cell = unsigned(aims.nodes[aim]), unsigned(aims.cells[aim])
        distance = single(squared_distance(scene.labels, partner, model.labels, node, LABEL_SIZE))
        similarity = single(1) - distance / single(UNRELATED)
        is_better = similarity > cells.similarities[cell]
        cells.nodes[cell] += is_better * (node - cells.nodes[cell])
        cells.partners[cell] += is_better * (partner - cells.partners[cell])
        cells.similarities[cell] = max(similarity, cells.similarities[cell])
