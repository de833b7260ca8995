"""What the commands do with feature images and graphs."""

from functools import partial
from pathlib import Path
from typing import Any

from common.blocks import FeatureImage
from common.errors import ParameterError
from common.graphs import Graph, ModelGraph
from common.shell import stage
from common.store import File, Record
from sgmaker.classic.fusion import fused_graph, joint_map
from sgmaker.classic.modes import Modes
from sgmaker.classic.parameters import GraphOptions

READS: tuple[type[Record], ...] = (FeatureImage,)
WRITES: tuple[type[Record], ...] = Graph, ModelGraph


def make_inputs(call: stage.Call, options: GraphOptions) -> None:
    modes = Modes.of(call, options.modes)
    recipe = stage.Recipe(call.command, Graph, options.parameters, variant=modes.fingerprint)
    stage.convert_each(partial(_input, options, modes), recipe, call)


def make_model(call: stage.Call, map_file: Path | None, options: GraphOptions) -> None:
    if map_file:
        raise ParameterError("--map is only for pose graphs and pyramids")
    modes = Modes.of(call, options.modes)
    recipe = stage.Recipe(call.command, ModelGraph, options.parameters, variant=modes.fingerprint)
    stage.combine_all(partial(_part, options, modes), ModelGraph.joined, recipe, call)


def describe(file: File) -> list[dict[str, Any]]:
    if file.kind == Graph.kind:
        return _rows(file.read(Graph))
    model = file.read(ModelGraph)
    return [row for index in range(len(model.views)) for row in _rows(model.graph(index))]


def _input(options: GraphOptions, modes: Modes, file: File) -> Graph:
    return fused_graph(modes.read(file), options.sampling, options.fusion)


def _part(options: GraphOptions, modes: Modes, file: File) -> ModelGraph:
    scene = modes.read(file)
    return ModelGraph.of(fused_graph(scene, options.sampling, options.fusion), joint_map([mode.map for mode in scene]))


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
