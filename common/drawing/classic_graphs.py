"""The dissertation's graphs over their pictures."""

from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common.drawing import figures
from common.graphs import Graph, ModelGraph


def draw_graph(axes: Axes, graph: Graph, labelled: bool, title: str = "") -> None:
    """A node's text is its number and its label, as in figure 5.13."""
    figures.draw_view(axes, graph.view, title)
    figures.draw_lines(axes, *graph.positions[graph.edges.T], color=figures.SKY, linewidth=0.6, alpha=0.8)
    axes.scatter(
        graph.positions[:, 0],
        graph.positions[:, 1],
        s=14,
        c=figures.YELLOW,
        edgecolors="black",
        linewidths=0.5,
        zorder=3,
    )
    halo = [patheffects.withStroke(linewidth=2, foreground="black")]
    for node in range(len(graph.labels) * labelled):
        axes.annotate(
            f"{node},{graph.labels[node]}",
            tuple(graph.positions[node]),
            (3, 3),
            textcoords="offset points",
            color="white",
            fontsize=7,
            path_effects=halo,
        )


def model_figure(model: ModelGraph, labelled: bool = False) -> Figure:
    def draw_one(axes: Axes, index: int, name: str) -> None:
        draw_graph(axes, model.graph(index), labelled, name)

    return figures.draw_views(model.views.names, draw_one, large=labelled)
