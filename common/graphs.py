"""The dissertation's sparse graphs: labelled nodes and unlabelled, directed edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from common.errors import DylinkError
from common.maps import MapTag, VectorMap
from common.numerics.arrays import (
    Array,
    Floats,
    Ints,
    check_indices,
    check_range,
    check_shapes,
    check_starts,
    in_runs,
    starts_of,
)
from common.numerics.spools import Spool
from common.store import Record
from common.views import BLANK, View, Views

MAX_NODES = 4000  # of one object


def _check_nodes(positions: Ints, labels: Ints, saliency: Floats, edges: Ints) -> None:
    count = labels.size
    check_shapes((positions, (count, 2)), (labels, (count,)), (saliency, (count,)), (edges, (len(edges), 2)))
    check_range(saliency, 0, np.inf)


@dataclass(frozen=True)
class Graph(Record):
    kind: ClassVar[str] = "graph"
    view: View
    map: MapTag
    positions: Ints  # (nodes, 2): x and y in the photograph, for pictures only
    labels: Ints
    saliency: Floats
    edges: Ints  # (edges, 2): source and destination

    def validate(self) -> None:
        _check_nodes(self.positions, self.labels, self.saliency, self.edges)

    def __post_init__(self) -> None:
        if not len(self.positions) == len(self.labels) == len(self.saliency):
            raise ValueError("the nodes' columns differ in length")
        check_indices([(self.edges, len(self.labels)), (self.labels, self.map.units)])

    def summary(self) -> dict[str, Any]:
        return {"object": self.view.name, "nodes": len(self.labels), "edges": len(self.edges), "map": str(self.map)}


@dataclass(frozen=True)
class ModelGraph(Record):
    """Many graphs, disjoint, one after another."""

    kind: ClassVar[str] = "model graph"
    map: VectorMap
    views: Views
    starts: Ints  # of each view's nodes
    positions: Ints
    labels: Ints
    saliency: Floats
    edges: Ints  # graph after graph, which is all the order that `graph` needs to search them

    def validate(self) -> None:
        _check_nodes(self.positions, self.labels, self.saliency, self.edges)
        check_starts(self.starts, len(self.labels))
        graphs = self.starts.searchsorted(self.edges, "right")
        if (graphs[:, 0] != graphs[:, 1]).any() or (np.diff(graphs[:, 0]) < 0).any():
            raise ValueError("the edges do not lie graph after graph")

    def __post_init__(self) -> None:
        count = len(self.labels)
        if len(self.starts) != len(self.views) + 1 or self.starts[-1] != count or (np.diff(self.starts) < 1).any():
            raise ValueError("the nodes do not fit the views")
        check_indices([(self.edges, count), (self.labels, self.map.hits.size)])

    @classmethod
    def of(cls, graph: Graph, map: VectorMap, views: Views | None = None) -> "ModelGraph":
        if not len(graph.labels):
            raise DylinkError(BLANK)
        views = views or Views.of(graph.view)
        return cls(
            map, views, starts_of([len(graph.labels)]), graph.positions, graph.labels, graph.saliency, graph.edges
        )

    @classmethod
    def joined(cls, parts: Sequence["ModelGraph"]) -> "ModelGraph":
        for part in parts:
            parts[0].map.tag.check(part.map.tag, part.views.sources[0], parts[0].views.sources[0])
        offsets = starts_of([len(part.labels) for part in parts])
        return cls(
            parts[0].map,
            Views.joined([part.views for part in parts]).kept_in(Spool()),
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.positions for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.saliency for part in parts]),
            np.concatenate([part.edges + offset for part, offset in zip(parts, offsets, strict=False)]),
        )

    def taken(self, indices: Array) -> "ModelGraph":
        """The views at these rising indices."""
        kept, starts = in_runs(self.starts, indices)
        edges = (kept.cumsum(dtype=np.int32) - 1)[self.edges[kept[self.edges[:, 0]]]]
        columns = self.positions[kept], self.labels[kept], self.saliency[kept]
        return ModelGraph(self.map, self.views.taken(indices).kept_in(Spool()), starts, *columns, edges)

    def graph(self, index: int) -> Graph:
        nodes = slice(*(ends := self.starts[index : index + 2]))
        edges = self.edges[slice(*self.edges[:, 1].searchsorted(ends))] - ends[0]
        return Graph(
            self.views[index], self.map.tag, self.positions[nodes], self.labels[nodes], self.saliency[nodes], edges
        )

    def summary(self) -> dict[str, Any]:
        counts = {"nodes": len(self.labels), "edges": len(self.edges)}
        return {"method": "classic", **self.views.summary(), **counts, "map": str(self.map.tag)}
