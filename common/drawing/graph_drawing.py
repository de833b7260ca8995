"""Graphs of both methods over their pictures."""

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from common.drawing import figures
from common.files import images
from common.graphs import Graph, ModelGraph
from common.numerics.arrays import Array
from common.pose import constellations
from common.pose.constellations import CIRCLE, DIRECTION, LEVEL, OTHER_BACKDROP, ROLE, PoseModel
from common.pose.pyramid import SIZES
from common.views import GUESSES, ROUGH, View

MOST_VIEWS = 36  # of a model that are drawn
VEIL = 0.8  # the opacity of the white over a view's surroundings


def draw_lines(axes: Axes, starts: Array, ends: Array, **style: object) -> LineCollection:
    lines = LineCollection(list(np.stack([starts, ends], axis=1)), **style)  # type: ignore[arg-type]
    axes.add_collection(lines, autolim=False)
    return lines


def draw_graph(axes: Axes, graph: Graph, labelled: bool, title: str = "") -> None:
    """A node's text is its number and its label, as in figure 5.13."""
    figures.draw_view(axes, graph.view, title)
    draw_lines(axes, *graph.positions[graph.edges.T], color=figures.SKY, linewidth=0.6, alpha=0.8)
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


def draw_pose_graph(axes: Axes, view: View, nodes: Array, title: str = "") -> None:
    """A stroke from each node along its direction, as long as its level is coarse."""
    figures.draw_view(axes, view, title, alpha_is_mask=True)
    nodes = nodes[nodes[:, ROLE] & OTHER_BACKDROP == 0]
    points = constellations.positions(nodes)
    ends = points + 2.5 * CIRCLE[nodes[:, DIRECTION]] * SIZES[nodes[:, LEVEL], None]
    draw_lines(
        axes, view.in_photograph(points), view.in_photograph(ends), array=nodes[:, LEVEL], cmap="spring", linewidth=0.7
    )


def _draw_taken(axes: Axes, view: View, nodes: Array, name: str) -> None:
    """A model's view with its nodes. What was not taken for the object is veiled, and a guess says so."""
    draw_pose_graph(axes, view, nodes, f"{name}\n{view.outlined_by}" if view.outlined_by in GUESSES else name)
    axes.collections[-1].set_alpha(0.45)
    if view.outlined_by in ROUGH and images.has_alpha(view.picture):
        veil = np.ones((*view.picture.shape[:2], 4))
        veil[..., 3] = VEIL * (1 - images.as_floats(view.picture[..., -1]))
        axes.imshow(veil, extent=axes.images[0].get_extent())


def model_figure(model: ModelGraph | PoseModel, labelled: bool = False) -> Figure:
    count = len(model.views)
    indices = range(0, count, -(-count // MOST_VIEWS))
    title = f"{len(indices)} of {count} views" * (len(indices) < count)
    figure, panels = figures.grid(len(indices), 3.6 if labelled else 2.2, title, 3 if labelled else 5 + (count > 10))
    for index, axes in zip(indices, panels, strict=True):
        name = figures.short(model.views.names[index], 22)
        if isinstance(model, PoseModel):
            _draw_taken(axes, *model.graphs.view(index), name)
        else:
            draw_graph(axes, model.graph(index), labelled, name)
    return figure
