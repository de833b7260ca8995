"""What the commands do with feature images and graphs."""

from functools import partial
from pathlib import Path
from typing import Any

from common.blocks import FeatureImage
from common.errors import ParameterError
from common.graphs import Graph, ModelGraph
from common.shell import stage
from common.store import File, Record
from sgmaker.classic.parameters import Sampling
from sgmaker.classic.sparse import graph_of

READS: tuple[type[Record], ...] = (FeatureImage,)
WRITES: tuple[type[Record], ...] = Graph, ModelGraph


def make_inputs(call: stage.Call, sampling: Sampling) -> None:
    stage.convert_each(partial(_input, sampling), stage.Recipe(call.command, Graph, (sampling,)), call)


def make_model(call: stage.Call, map_file: Path | None, sampling: Sampling) -> None:
    if map_file:
        raise ParameterError("--map is only for pose graphs and pyramids")
    recipe = stage.Recipe(call.command, ModelGraph, (sampling,))
    stage.combine_all(partial(_part, sampling), ModelGraph.joined, recipe, call)


def describe(file: File) -> list[dict[str, Any]]:
    if file.kind == Graph.kind:
        return _rows(file.read(Graph))
    model = file.read(ModelGraph)
    return [row for index in range(len(model.views)) for row in _rows(model.graph(index))]


def _input(sampling: Sampling, file: File) -> Graph:
    return graph_of(file.read(FeatureImage), sampling)


def _part(sampling: Sampling, file: File) -> ModelGraph:
    features = file.read(FeatureImage)
    return ModelGraph.of(graph_of(features, sampling), features.map)


def _rows(graph: Graph) -> list[dict[str, Any]]:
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
