"""The second round of links: with a pose in hand, every node of a view looks for its partner where it should be."""

import numpy as np

from common.arrays import Array, Floats, Ints
from common.compiled import inlined, kernel, single, whole
from common.constellations import (
    BLUENESS,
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
)
from common.index import LABEL_SIZE
from common.lanes import squared_distance
from common.pyramid import SIZES, level_starts, on_level
from dylinkgm.pose.fusion import BLUE_CAST, RED_CAST, SATURATION
from dylinkgm.pose.geometry import PX, PY, QX, QY, WEIGHT, fit, level_shift, position, turn
from dylinkgm.pose.links import UNRELATED, Links

# What is read off each pose.
EVIDENCE, CELLS, FOUND, EXPECTED, LINKED, READINGS = range(6)

TURN_SLACK = 24  # steps of a TURN: 34°
LEAST_SIMILARITY = 0.4
STRAYING = 0.006  # similarity lost for every square point that a partner is out of place
LEAD = 0.1  # evidence is a link's similarity above its node's reference, plus this
COLOUR_WEIGHT = 0.001  # similarity lost for a squared difference in chroma, once the cast is known
OTHER_COLOUR = 20.0  # the difference in chroma at which a node counts as half found
OUTLINE_WORTH = 0.3  # many objects share an outline, and every backdrop changes it
TRUST, STIFFNESS = 20.0, 200.0
FEWEST_LINKS = 4  # that a pose is refitted to
MOST_HIDDEN = 0.5  # of a view is excused because other objects cover it
BORDER = 2  # empty cells round each level of the grid
EMPTY, HIDDEN = -1, -2


class Input:
    """An input graph's nodes by place."""

    def __init__(self, nodes: Array, labels: Array, field_shapes: Ints, links: Links) -> None:
        self.nodes, self.labels = nodes, labels
        self.shapes = (-(-field_shapes // INPUT_CELL) + 2 * BORDER).astype(np.int32)
        self.starts = level_starts(self.shapes)
        self.grid = np.full(self.starts[-1], EMPTY, np.int32)
        self.cells = np.empty(len(nodes), np.int32)
        self.references = np.ones(len(nodes), np.float32)
        _place(nodes, self.shapes, self.starts, links.leaders, links.references, self.grid, self.cells, self.references)

    def hide(self, chosen: Array) -> None:
        """Another object explains these nodes, so a view that has nodes there is not blamed for their absence."""
        self.grid[self.cells[chosen]] = HIDDEN

    def follow(
        self, graphs: Subgraphs, views: Ints, poses: Array, colours: Floats, stride: int
    ) -> tuple[Array, Floats]:
        """Link every `stride`th cell of each view at its pose, and refit the pose in place.

        Returns (views, READINGS), and the table of the last view's links.
        """
        readings = np.empty((len(views), READINGS))
        links = np.empty((WEIGHT + 1, int((graphs.starts[views + 1] - graphs.starts[views]).max())), np.float32)
        _follow(
            self.nodes,
            self.labels,
            self.references,
            self.shapes,
            self.starts,
            self.grid,
            graphs.nodes,
            graphs.labels[:],
            graphs.starts,
            views,
            poses,
            colours,
            stride,
            readings,
            links,
            np.empty(9, np.int32),
        )
        return readings, links[:, : int(readings[-1, LINKED])]


@kernel
def _place(
    nodes: Array,
    shapes: Ints,
    starts: Ints,
    leaders: Ints,
    leaders_references: Floats,
    grid: Ints,
    cells: Ints,
    references: Floats,
) -> None:
    """Fill the grid. Every node takes the reference of the leader of its 2x2 cells."""
    for node in range(len(nodes)):
        level, row, col = nodes[node, LEVEL], nodes[node, Y] // INPUT_CELL, nodes[node, X] // INPUT_CELL
        cells[node] = starts[level] + (row + BORDER) * shapes[level, 1] + col + BORDER
        grid[cells[node]] = node
    for index in range(len(leaders)):
        node = leaders[index]
        width = shapes[nodes[node, LEVEL], 1]
        corner = cells[node] - nodes[node, Y] // INPUT_CELL % 2 * width - nodes[node, X] // INPUT_CELL % 2
        for cell in (corner + 0, corner + 1, corner + width + 0, corner + width + 1):
            if grid[cell] >= 0:
                references[grid[cell]] = leaders_references[index]


@inlined
def _partner(
    nodes: Array,
    labels: Array,
    grid: Ints,
    cell: int,
    width: int,
    x: float,
    y: float,
    direction: int,
    model_labels: Array,
    target: int,
    near: Ints,
) -> tuple[int, float]:
    """The node in the nine cells round `cell` that is most like the target, and its similarity."""
    count = 0
    for row in range(-1, 2):
        for col in range(-1, 2):
            node = near[count] = grid[np.uint64(cell + row * width + col)]
            turned = (nodes[np.uint64(max(node, 0)), DIRECTION] - direction + TURN_SLACK) & (TURN - 1)
            count += (node >= 0) & (turned <= 2 * TURN_SLACK)
    partner, best = -1, single(0)
    for place in range(count):
        index = np.uint64(near[place])
        similarity = single(1) - single(squared_distance(labels, index, model_labels, target, LABEL_SIZE)) / single(
            UNRELATED
        )
        similarity -= single(STRAYING) * ((single(nodes[index, X]) - x) ** 2 + (single(nodes[index, Y]) - y) ** 2)
        partner, best = near[place] if similarity > best else partner, max(best, similarity)
    return partner, best


@inlined
def _colour_difference(nodes: Array, node: int, model_nodes: Array, target: int, colour: Floats) -> float:
    """Squared, with the cast taken out; 0 if the input or the view is grey."""
    red = nodes[node, REDNESS] - colour[SATURATION] * model_nodes[target, REDNESS] - colour[RED_CAST]
    blue = nodes[node, BLUENESS] - colour[SATURATION] * model_nodes[target, BLUENESS] - colour[BLUE_CAST]
    return red * red + blue * blue if colour[SATURATION] else 0.0


@kernel
def _follow(
    nodes: Array,
    labels: Array,
    references: Floats,
    shapes: Ints,
    starts: Ints,
    grid: Ints,
    model_nodes: Array,
    model_labels: Array,
    model_starts: Ints,
    views: Ints,
    poses: Array,
    colours: Floats,
    stride: int,
    readings: Array,
    links: Floats,
    near: Ints,
) -> None:
    for index in range(len(views)):
        pose, last = poses[index], model_starts[views[index] + 1]
        shift, turned = level_shift(pose), turn(pose)
        evidence = cells = found = expected = hidden = 0.0
        first, linked, waiting = whole(model_starts[views[index]]), 0, 0
        while first < last:
            cell, first = first, first + 1
            while first < last and model_nodes[first, ROLE] & SAME_CELL:
                first += 1
            level, waiting = model_nodes[cell, LEVEL] + shift, waiting - 1 if waiting else stride - 1
            if waiting or not 0 <= level < len(shapes):
                continue
            best, partner, target, covered = single(LEAST_SIMILARITY), -1, cell, False
            for node in range(cell, first):  # the same cell on each backdrop
                u, v = position(model_nodes, node)
                x, y = on_level(pose, u, v, level)
                col, row = (x + 0.5) / INPUT_CELL + BORDER, (y + 0.5) / INPUT_CELL + BORDER
                if 1 <= col < shapes[level, 1] - 1 and 1 <= row < shapes[level, 0] - 1:
                    at, direction = (
                        starts[level] + int(row) * shapes[level, 1] + int(col),
                        model_nodes[node, DIRECTION],
                    )
                    other, similarity = _partner(
                        nodes, labels, grid, at, shapes[level, 1], x, y, direction + turned, model_labels, node, near
                    )
                    covered |= grid[at] == HIDDEN
                    if similarity > best:
                        best, partner, target = similarity, other, node
            worth = OUTLINE_WORTH if model_nodes[cell, ROLE] & OUTLINE else 1.0
            cells, expected, hidden = cells + 1, expected + worth, hidden + worth * covered
            if partner >= 0 and not covered:
                difference = _colour_difference(nodes, partner, model_nodes, target, colours[index])
                evidence += max(best - COLOUR_WEIGHT * difference - references[partner] + LEAD, 0.0)
                share = (best - LEAST_SIMILARITY) / (1 - LEAST_SIMILARITY)
                share *= (1 + share) / 2 / (1 + difference / OTHER_COLOUR**2)
                found += worth * share
                links[PX, linked], links[PY, linked] = position(nodes, partner)
                links[QX, linked], links[QY, linked] = position(model_nodes, target)
                links[WEIGHT, linked] = share / SIZES[model_nodes[target, LEVEL]]
                linked += 1
        if linked >= FEWEST_LINKS:
            fit(links, linked, TRUST, STIFFNESS, pose)
        out = readings[index]
        out[EVIDENCE], out[CELLS], out[FOUND] = evidence * stride, cells * stride, found * stride
        out[EXPECTED], out[LINKED] = (expected - min(hidden, expected * MOST_HIDDEN)) * stride, linked
