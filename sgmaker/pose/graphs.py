"""From a pyramid to a pose graph."""

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Mask
from common.numerics.compiled import kernel
from common.numerics.short_vectors import load, store
from common.pose.constellations import INPUT_CELL, MODEL_CELL, OTHER_BACKDROP, OUTLINE, ROLE, SAME_CELL, PoseGraph
from common.pose.pyramid import CHANNELS, ON_OBJECT, RED, Pyramid
from sgmaker.pose.constellations import describe
from sgmaker.pose.parameters import Nodes
from sgmaker.pose.peaks import peaks_of
from sgmaker.pose.pools import WIDEST, pools_of

COLOURS = CHANNELS - RED


def pose_graph(pyramid: Pyramid, parameters: Nodes = Nodes()) -> PoseGraph:
    """A node at the most salient point of every cell that is not blank, each with its constellation."""
    pools = pools_of(pyramid)
    peaks = peaks_of(pyramid, MODEL_CELL if pyramid.is_model else INPUT_CELL)
    kept = peaks.saliency > max(parameters.floor * peaks.saliency[0].max(), parameters.faintest)
    if pyramid.is_model:
        own, widest = (
            np.take_along_axis(each[..., ON_OBJECT], peaks.points, 1) for each in (pyramid.fields, pools[:, WIDEST])
        )
        peaks.nodes[..., ROLE], kept = _model_roles(kept & (own > parameters.on_object_from), widest, parameters)
    cells, backdrops = np.nonzero(kept.T)
    nodes = peaks.nodes[backdrops, cells]
    constellations = describe(pyramid, pools, nodes, np.ascontiguousarray(backdrops), parameters)
    colours = np.empty((pyramid.starts[-1], COLOURS), np.uint8)
    _round_colours(pyramid.fields[0], colours)
    return PoseGraph(pyramid.view, pyramid.is_model, pyramid.shapes, nodes, constellations, colours)


def _model_roles(kept: Mask, on_object: Floats, parameters: Nodes) -> tuple[Array, Mask]:
    """The roles of (backdrops, cells) nodes, and which to keep: another backdrop changes only those that see it."""
    is_other = (np.arange(len(kept)) > 0)[:, None]
    kept = kept & ((on_object < parameters.clear_from) | ~is_other)
    is_outline = on_object < parameters.inside_from
    is_alternative = kept.cumsum(axis=0) > 1
    return OUTLINE * is_outline + OTHER_BACKDROP * is_other + SAME_CELL * is_alternative, kept


@kernel
def _round_colours(fields: Floats, colours: Bytes) -> None:
    """(points, COLOURS) from 0 to 255, out of (points, CHANNELS) from 0 to 1."""
    for point in range(len(fields)):
        store(colours, point * COLOURS, load(fields, point * CHANNELS + RED, COLOURS) * 255.0 + 0.5)
