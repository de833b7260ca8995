"""The pose method's graphs. Nodes carry a position, a level and a direction, and those take the place of edges."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from common.errors import DylinkError
from common.numerics.arrays import (
    Array,
    Bytes,
    Floats,
    Ints,
    Shorts,
    SignedBytes,
    Strips,
    check_indices,
    check_range,
    check_shapes,
    check_starts,
    in_runs,
    starts_of,
)
from common.numerics.compiled import inlined
from common.numerics.spools import Growing, Spool
from common.pose.colours import SWATCH, ColourLevels, swatch_of
from common.pose.entries import Entries
from common.pose.index import IndexMap
from common.pose.labels import LABEL_SIZE, RAW_SIZE
from common.pose.pyramid import CORNER, MARGIN, MAX_LEVELS, check_levels, in_pixels, level_starts
from common.store import MAPPED, STREAMED, Record
from common.views import BLANK, LONGEST_PICTURE, View, Views

# The columns of a table of nodes, all int16.
X, Y, LEVEL, DIRECTION, REDNESS, BLUENESS, ROLE, COLUMNS = range(8)
TURN = 256  # DIRECTION counts this many steps round, from the x axis towards the y axis
CIRCLE = np.exp(2j * np.pi * np.arange(TURN) / TURN).astype(np.complex64).view(np.float32).reshape(-1, 2)
INPUT_CELL = 2  # an input has one node in a square of this many points of a field
MODEL_CELL = 3

# Bits of ROLE.
LEADING = 1  # of an input: the most salient of 2x2 cells, which searches the whole model
OUTLINE = 2  # of a model: the backdrop is part of what it sees
OTHER_BACKDROP = 4  # of a model: seen on another backdrop than the photograph's
SAME_CELL = 8  # of a model: an alternative to the node before it


@dataclass(frozen=True)
class PoseGraph(Record):
    kind: ClassVar[str] = "pose graph"
    view: View
    is_model: bool
    shapes: Ints  # (levels, 2): rows and columns of the fields that the nodes lie on
    nodes: Shorts  # (nodes, COLUMNS)
    constellations: Bytes  # (nodes, RAW_SIZE)
    colours: Bytes  # (points, 4): red, green, blue and object mask at every point of the fields

    def validate(self) -> None:
        check_levels(self.shapes, self.view)
        check_shapes((self.nodes, (len(self.nodes), COLUMNS)))
        check_range(self.nodes[:, DIRECTION], 0, TURN - 1)
        check_range(self.nodes[:, [REDNESS, BLUENESS]], -128, 127)

    def __post_init__(self) -> None:
        if self.constellations.shape != (len(self.nodes), RAW_SIZE) or self.nodes.shape[1] != COLUMNS:
            raise ValueError("the nodes and their labels do not fit")
        check_indices([(self.nodes[:, LEVEL], min(len(self.shapes), MAX_LEVELS))])
        if (self.nodes[:, Y::-1].astype(np.uint16) >= self.shapes.take(self.nodes[:, LEVEL], axis=0)).any():
            raise ValueError("a node lies outside its level")
        if self.colours.shape != (self.starts[-1], 4):
            raise ValueError("the colours do not fit the levels")

    @cached_property
    def starts(self) -> Ints:
        return level_starts(self.shapes)

    @property
    def colour_levels(self) -> ColourLevels:
        return ColourLevels(self.colours, self.shapes, self.starts)

    @property
    def coloured(self) -> bool:
        return bool(self.view.picture.shape[2] > 2)

    def summary(self) -> dict[str, Any]:
        return {
            "object": self.view.name,
            "framed as": "view" if self.is_model else "scene",
            "nodes": len(self.nodes),
            "levels": len(self.shapes),
            "colour": self.coloured,
        }


@dataclass(frozen=True)
class Subgraphs:
    """The labelled nodes of one or more views, view after view."""

    views: Views
    swatches: SignedBytes  # (views, 3, SWATCH, SWATCH)
    starts: Ints
    nodes: Shorts = field(metadata=MAPPED)  # (nodes, COLUMNS)
    labels: SignedBytes | Strips = field(metadata=STREAMED)  # (nodes, LABEL_SIZE)
    units: Ints = field(metadata=MAPPED)  # the unit of the map that each node is filed under

    @cached_property
    def coloured(self) -> Array:
        return np.asarray(self.views.shapes[:, 2] > 2)

    @cached_property
    def extents(self) -> Floats:
        """(views, 2): width and height inside the margin."""
        return np.ascontiguousarray(self.views.shapes[:, 1::-1] - 2 * MARGIN, np.float32)

    @cached_property
    def most_nodes(self) -> int:
        """Of one view."""
        return int(np.diff(self.starts).max())

    @cached_property
    def owners(self) -> Ints:
        """Each node's view."""
        return np.repeat(np.arange(len(self.views), dtype=np.int32), np.diff(self.starts))

    @classmethod
    def of(cls, graph: PoseGraph, index: IndexMap, views: Views | None = None) -> "Subgraphs":
        if not graph.is_model:
            raise DylinkError("was framed as a scene; a model needs `gtvq pyramid --views`")
        if not len(graph.nodes):
            raise DylinkError(BLANK)
        labels = index.labels_of(graph.constellations)
        views = views or Views.of(graph.view)
        height, width = (side - 2 * MARGIN for side in graph.view.picture.shape[:2])
        swatch = swatch_of(graph.colour_levels, width, height)
        return cls(
            views, swatch[None], starts_of([len(labels)]), graph.nodes, labels, index.nearest_units(labels, 1)[:, 0]
        )

    @classmethod
    def joined(cls, parts: Iterable["Subgraphs"]) -> "Subgraphs":
        views, pictures, labels = [], Spool(), Growing(may_spill=True)
        swatches, counts, nodes, units = (Growing() for _ in range(4))
        for part in parts:
            views.append(part.views.kept_in(pictures))
            swatches.add(part.swatches)
            counts.add(np.diff(part.starts))
            nodes.add(part.nodes)
            labels.add(part.labels)
            units.add(part.units)
        starts = starts_of(counts.array())
        return cls(Views.joined(views), swatches.array(), starts, nodes.array(), labels.rows(), units.array())

    def view(self, index: int) -> tuple[View, Array]:
        """One view and its nodes."""
        return self.views[index], self.nodes_of(index)

    def nodes_of(self, view: int) -> Array:
        return self.nodes[self.starts[view] : self.starts[view + 1]]

    def taken(self, indices: Array) -> "Subgraphs":
        """The views at these rising indices."""
        kept, starts = in_runs(self.starts, indices)
        return Subgraphs(
            self.views.taken(indices).kept_in(Spool()),
            self.swatches[indices],
            starts,
            self.nodes[kept],
            Growing(may_spill=True).add(self.labels, kept).rows(),
            self.units[kept],
        )


@dataclass(frozen=True)
class PoseModel(Record):
    kind: ClassVar[str] = "pose model"
    map: IndexMap
    graphs: Subgraphs
    entries: Entries | None = None

    def validate(self) -> None:
        graphs = self.graphs
        check_starts(graphs.starts, len(graphs.nodes))
        check_range(graphs.views.shapes[:, :2], 2 * MARGIN + 1, LONGEST_PICTURE)
        check_range(graphs.nodes[:, DIRECTION], 0, TURN - 1)
        if self.entries:
            self.entries.check(self.map.size, len(graphs.nodes), len(graphs.views))

    def __post_init__(self) -> None:
        graphs, count = self.graphs, len(self.graphs.nodes)
        shapes = graphs.nodes.shape, graphs.labels.shape, graphs.units.shape, graphs.starts.shape
        if shapes != ((count, COLUMNS), (count, LABEL_SIZE), (count,), (len(graphs.views) + 1,)):
            raise ValueError("the nodes and their labels do not fit")
        if graphs.swatches.shape != (len(graphs.views), 3, SWATCH, SWATCH):
            raise ValueError("the colours do not fit the views")
        check_indices([(graphs.units, self.map.size), (graphs.starts, count + 1), (graphs.nodes[:, LEVEL], MAX_LEVELS)])

    @classmethod
    def of(cls, map: IndexMap, parts: Iterable[Subgraphs]) -> "PoseModel":
        return cls(map, Subgraphs.joined(parts))

    @property
    def views(self) -> Views:
        return self.graphs.views

    def taken(self, indices: Array) -> "PoseModel":
        return PoseModel(self.map, self.graphs.taken(indices))

    def summary(self) -> dict[str, Any]:
        return {"method": "pose", **self.views.summary(), "nodes": len(self.graphs.nodes), "map units": self.map.size}


def positions(nodes: Array) -> Array:
    """The nodes' (x, y) in the pixels of their view's picture."""
    return np.asarray(in_pixels.py_func(nodes[:, [X, Y]], nodes[:, [LEVEL]]) + CORNER, float)  # type: ignore[attr-defined]


@inlined
def position(nodes: Array, node: int) -> tuple[float, float]:
    """One node's x and y, in the units of a `Pose`."""
    return in_pixels(nodes[node, X], nodes[node, LEVEL]), in_pixels(nodes[node, Y], nodes[node, LEVEL])
