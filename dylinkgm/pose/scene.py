"""An input graph's nodes by place, so that the second round can look them up."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Mask, Shorts, SignedBytes
from common.numerics.compiled import kernel
from common.pose.constellations import DIRECTION, INPUT_CELL, LEVEL, PoseGraph, X, Y
from common.pose.pyramid import level_starts
from dylinkgm.pose.links import Links

BORDER = 2  # empty cells round each level of the grid
EMPTY, HIDDEN = -1, -2


class Scene(NamedTuple):
    nodes: Shorts
    labels: SignedBytes
    references: Floats  # each node's: the similarity that it reaches with the gallery by chance
    cells: Ints  # each node's place in the grid
    grid: Ints  # each cell's node, or EMPTY, or HIDDEN. The levels lie end to end, each row by row
    directions: Shorts  # of each cell's node
    shapes: Ints  # (levels, 2): rows and columns of cells
    starts: Ints  # of each level's cells

    def hide(self, nodes: Array) -> None:
        """Another object explains these nodes, so a view that has nodes there is not blamed for their absence."""
        self.grid[self.cells[nodes]] = HIDDEN

    def is_hidden(self, nodes: Array) -> Mask:
        return np.asarray(self.grid[self.cells[nodes]] == HIDDEN)


def scene_of(graph: PoseGraph, labels: SignedBytes, links: Links) -> Scene:
    shapes = (-(-graph.shapes // INPUT_CELL) + 2 * BORDER).astype(np.int32)
    starts = level_starts(shapes)
    scene = Scene(
        graph.nodes,
        labels,
        references=np.ones(len(labels), np.float32),
        cells=np.empty(len(labels), np.int32),
        grid=np.full(starts[-1], EMPTY, np.int32),
        directions=np.zeros(starts[-1], np.int16),
        shapes=shapes,
        starts=starts,
    )
    _place(scene, links)
    return scene


@kernel
def _place(scene: Scene, links: Links) -> None:
    """Fill the grid. Every node takes the reference of the leader of its 2x2 cells."""
    nodes = scene.nodes
    for node in range(len(nodes)):
        level = nodes[node, LEVEL]
        row = nodes[node, Y] // INPUT_CELL + BORDER
        col = nodes[node, X] // INPUT_CELL + BORDER
        scene.cells[node] = scene.starts[level] + row * scene.shapes[level, 1] + col
        scene.grid[scene.cells[node]] = node
        scene.directions[scene.cells[node]] = nodes[node, DIRECTION]
    for leader, node in enumerate(links.leaders):
        width = scene.shapes[nodes[node, LEVEL], 1]
        in_lower_row = nodes[node, Y] // INPUT_CELL % 2
        in_right_col = nodes[node, X] // INPUT_CELL % 2
        corner = scene.cells[node] - in_lower_row * width - in_right_col
        for row in range(2):
            for col in range(2):
                follower = scene.grid[corner + row * width + col]
                if follower != EMPTY:
                    scene.references[follower] = links.references[leader]
