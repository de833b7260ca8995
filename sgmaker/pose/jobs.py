"""What the commands do with pyramids and pose graphs."""

from functools import partial
from pathlib import Path
from typing import Any

from common import store
from common.errors import ParameterError
from common.numerics.arrays import Array
from common.pose.constellations import DIRECTION, LEVEL, TURN, PoseGraph, PoseModel, Subgraphs, positions
from common.pose.index import IndexMap
from common.pose.pyramid import Pyramid
from common.shell import cli, stage
from common.store import File, Record
from common.views import View
from sgmaker.classic.parameters import GraphOptions, Sampling
from sgmaker.pose.graphs import pose_graph
from sgmaker.pose.parameters import Nodes

READS: tuple[type[Record], ...] = Pyramid, PoseGraph
WRITES: tuple[type[Record], ...] = PoseGraph, PoseModel
FUSION_OPTIONS = "with", "mode_neighbours"


def make_inputs(call: stage.Call, options: GraphOptions) -> None:
    cli.refuse_options(Sampling, "does not apply to pyramids", also=FUSION_OPTIONS)
    stage.convert_each(_input, stage.Recipe(call.command, PoseGraph, (Nodes(),)), call)


def make_model(call: stage.Call, map_file: Path | None, options: GraphOptions) -> None:
    if not map_file:
        raise ParameterError("--map is needed for pose graphs and pyramids")
    cli.refuse_options(Sampling, "does not apply to the pose method", also=FUSION_OPTIONS)
    map = store.read(map_file, IndexMap)
    recipe = stage.Recipe(call.command, PoseModel, (Nodes(),), (map_file,))
    stage.combine_all(partial(_part, map), partial(PoseModel.of, map), recipe, call)


def describe(file: File) -> list[dict[str, Any]]:
    if file.kind == PoseGraph.kind:
        graph = file.read(PoseGraph)
        return _rows(graph.view, graph.nodes)
    model = file.read(PoseModel)
    return [row for index in range(len(model.views)) for row in _rows(*model.graphs.view(index))]


def _input(file: File) -> PoseGraph:
    return pose_graph(file.read(Pyramid))


def _part(map: IndexMap, file: File) -> Subgraphs:
    return Subgraphs.of(_input(file) if file.kind == Pyramid.kind else file.read(PoseGraph), map)


def _rows(view: View, nodes: Array) -> list[dict[str, Any]]:
    points = view.in_photograph(positions(nodes)).tolist()
    return [
        {
            "object": view.name,
            "view": view.source,
            "node": index,
            "x": round(x, 1),
            "y": round(y, 1),
            "level": node[LEVEL],
            "direction": round(node[DIRECTION] * 360 / TURN),
        }
        for index, (node, (x, y)) in enumerate(zip(nodes.tolist(), points, strict=True))
    ]
