"""The pose method's graphs over their pictures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common.drawing import figures
from common.files import images
from common.numerics.arrays import Array
from common.pose import constellations
from common.pose.constellations import CIRCLE, DIRECTION, LEVEL, OTHER_BACKDROP, ROLE, PoseModel
from common.pose.pyramid import SIZES
from common.views import GUESSES, ROUGH, View

VEIL = 0.8  # the opacity of the white over a view's surroundings


def draw_pose_graph(axes: Axes, view: View, nodes: Array, title: str = "") -> None:
    """A stroke from each node along its direction, as long as its level is coarse."""
    figures.draw_view(axes, view, title, alpha_is_mask=True)
    nodes = nodes[nodes[:, ROLE] & OTHER_BACKDROP == 0]
    points = constellations.positions(nodes)
    ends = points + 2.5 * CIRCLE[nodes[:, DIRECTION]] * SIZES[nodes[:, LEVEL], None]
    figures.draw_lines(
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


def model_figure(model: PoseModel) -> Figure:
    def draw_one(axes: Axes, index: int, name: str) -> None:
        _draw_taken(axes, *model.graphs.view(index), name)

    return figures.draw_views(model.views.names, draw_one)
