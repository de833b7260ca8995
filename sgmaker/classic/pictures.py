"""Pictures of graphs, and of how their nodes are chosen."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common.blocks import FeatureImage
from common.drawing import figures
from common.drawing.classic_graphs import draw_graph, model_figure
from common.graphs import Graph, ModelGraph
from common.shell.show import Drawings
from sgmaker.classic.parameters import Sampling
from sgmaker.classic.sparse import Samples, graph_of, sample

ARRAYS = ("maxima", "gamma", "sampling")


def drawings(sampling: Sampling) -> Drawings:
    styles = {"overview": False, "labelled": True, "unlabelled": False}
    return {
        Graph: {name: partial(_graph, labelled or name == "overview") for name, labelled in styles.items()},
        ModelGraph: {name: partial(model_figure, labelled=labelled) for name, labelled in styles.items()},
        FeatureImage: {
            "overview": partial(_choice, sampling, (*ARRAYS, "unlabelled")),
            **{name: partial(_choice, sampling, (name,)) for name in (*ARRAYS, "labelled", "unlabelled")},
        },
    }


def _graph(labelled: bool, graph: Graph) -> Figure:
    figure, (axes,) = figures.panels(1, 1, 6, 6)
    draw_graph(
        axes, graph, labelled, f"{figures.short(graph.view.name)}: {len(graph.labels)} nodes, {len(graph.edges)} edges"
    )
    return figure


def _choice(sampling: Sampling, subjects: tuple[str, ...], features: FeatureImage) -> Figure:
    side = 3.0 if len(subjects) > 1 else 5.0
    figure, axes = figures.panels(1, len(subjects), side, side, features.view.name)
    samples = sample(features, sampling)
    for each, subject in zip(axes, subjects, strict=True):
        if subject in ARRAYS:
            _array(each, subject, features, samples)
        else:
            draw_graph(each, graph_of(features, sampling), subject == "labelled", "Graph")
    return figure


def _array(axes: Axes, subject: str, features: FeatureImage, samples: Samples) -> None:
    if subject == "gamma":
        figures.draw(axes, np.ma.masked_invalid(samples.gamma), "Γ array")
        return
    if subject == "maxima":
        figures.draw(axes, features.saliency, "Local maxima of the saliency")
    else:
        figures.draw(axes, features.saliency, "Sampling array: before, after", alpha=0.25)
        axes.scatter(samples.points[:, 1], samples.points[:, 0], s=22, c=figures.BLUE, linewidths=0)
    axes.scatter(samples.maxima[:, 1], samples.maxima[:, 0], s=4, c=figures.ORANGE, linewidths=0)
