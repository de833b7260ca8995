"""Pictures of pose graphs and models."""

from matplotlib.figure import Figure

from common.drawing import figures
from common.drawing.pose_graphs import draw_pose_graph, model_figure
from common.pose.constellations import LEVEL, PoseGraph, PoseModel
from common.shell.show import Drawings


def _pose_graph(graph: PoseGraph) -> Figure:
    figure, axes = figures.grid(len(graph.shapes), 2.6, f"{graph.view.name}: {len(graph.nodes)} nodes", 5)
    for level, each in enumerate(axes):
        draw_pose_graph(each, graph.view, graph.nodes[graph.nodes[:, LEVEL] == level], f"Level {level}")
    return figure


DRAWINGS: Drawings = {PoseGraph: {"overview": _pose_graph}, PoseModel: {"overview": model_figure}}
