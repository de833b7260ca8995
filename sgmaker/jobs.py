"""What the commands do with one file."""

from typing import Any

from common import store
from common.blocks import FeatureImage
from common.files.discovery import Found
from common.graphs import Graph, ModelGraph
from common.pose import constellations as pose
from common.pose.constellations import PoseGraph, PoseModel, Subgraphs
from common.pose.index import IndexMap
from common.pose.pyramid import Pyramid
from common.store import File
from sgmaker.constellations import pose_graph
from sgmaker.parameters import Sampling
from sgmaker.sparse import graph_of


def classic_input(sampling: Sampling, file: File) -> Graph:
    return graph_of(file.read(FeatureImage), sampling)


def classic_part(sampling: Sampling, file: File) -> ModelGraph:
    features = file.read(FeatureImage)
    return ModelGraph.of(graph_of(features, sampling), features.map)


def pose_input(file: File) -> PoseGraph:
    return pose_graph(file.read(Pyramid))


def pose_part(map: IndexMap, file: File) -> Subgraphs:
    record: Any = file.read(PoseGraph, Pyramid)
    return Subgraphs.of(pose_graph(record) if isinstance(record, Pyramid) else record, map)


def describe(found: Found) -> list[dict[str, Any]]:
    record: Any = store.read(found.path, Graph, ModelGraph, PoseGraph, PoseModel)
    if isinstance(record, Graph | ModelGraph):
        graphs = [record] if isinstance(record, Graph) else map(record.graph, range(len(record.views)))
        return [row for graph in graphs for row in _classic_rows(graph)]
    views = (
        [(record.view, record.nodes)]
        if isinstance(record, PoseGraph)
        else map(record.graphs.view, range(len(record.views)))
    )
    return [
        {
            "object": view.name,
            "view": view.source,
            "node": index,
            "x": round(x, 1),
            "y": round(y, 1),
            "level": node[pose.LEVEL],
            "direction": round(node[pose.DIRECTION] * 360 / pose.TURN),
        }
        for view, nodes in views
        for index, (node, (x, y)) in enumerate(
            zip(nodes.tolist(), view.in_photograph(pose.positions(nodes)).tolist(), strict=True)
        )
    ]


def _classic_rows(graph: Graph) -> list[dict[str, Any]]:
    return [
        {
            "object": graph.view.name,
            "view": graph.view.source,
            "node": node,
            "x": x,
            "y": y,
            "label": int(graph.labels[node]),
            "saliency": round(float(graph.saliency[node]), 3),
            "from": graph.edges[graph.edges[:, 1] == node, 0].tolist(),
        }
        for node, (x, y) in enumerate(graph.positions.tolist())
    ]
