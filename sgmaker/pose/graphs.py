"""From a pyramid to a pose graph."""

import numpy as np

from common.numerics.arrays import Bytes, Floats, Mask, Shorts
from common.numerics.compiled import kernel
from common.numerics.short_vectors import load, store
from common.pose.constellations import INPUT_CELL, MODEL_CELL, OTHER_BACKDROP, OUTLINE, ROLE, SAME_CELL, PoseGraph
from common.pose.pyramid import CHANNELS, ON_OBJECT, RED, Pyramid
from sgmaker.pose.constellations import describe
from sgmaker.pose.parameters import Nodes
from sgmaker.pose.peaks import Peaks, peaks_of

COLOURS = CHANNELS - RED


def pose_graph(pyramid: Pyramid, parameters: Nodes = Nodes()) -> PoseGraph:
    """A node at the most salient point of every cell that is not blank, each with its constellation."""
    peaks = peaks_of(pyramid, MODEL_CELL if pyramid.is_model else INPUT_CELL)
    kept = peaks.saliency > max(parameters.floor * peaks.saliency[0].max(), parameters.faintest)
    if pyramid.is_model:
        nodes, constellations = _model_nodes(pyramid, peaks, kept, parameters)
    else:
        nodes = peaks.nodes[0].compress(kept[0], axis=0)
        constellations = describe(pyramid.fields[0], pyramid.shapes, nodes, parameters).constellations
    colours = np.empty((pyramid.starts[-1], COLOURS), np.uint8)
    _round_colours(pyramid.fields[0], colours)
    return PoseGraph(pyramid.view, pyramid.is_model, pyramid.shapes, nodes, constellations, colours)


def _model_nodes(pyramid: Pyramid, peaks: Peaks, salient: Mask, parameters: Nodes) -> tuple[Shorts, Bytes]:
    """The nodes on the object, cell by cell, and their constellations. Another backdrop adds only those that see it."""
    own = np.take_along_axis(pyramid.fields[..., ON_OBJECT], peaks.points, 1)
    chosen = salient & (own > parameters.on_object_from)
    described = [
        describe(fields, pyramid.shapes, nodes.compress(its_own, axis=0), parameters)
        for fields, nodes, its_own in zip(pyramid.fields, peaks.nodes, chosen, strict=True)
    ]
    nodes, constellations, on_object = map(np.concatenate, zip(*described, strict=True))
    backdrops, cells = np.nonzero(chosen)
    nodes[:, ROLE] = OUTLINE * (on_object < parameters.inside_from) + OTHER_BACKDROP * (backdrops > 0)
    kept = np.flatnonzero((backdrops == 0) | (on_object < parameters.clear_from))
    kept = kept[cells[kept].argsort(kind="stable")]
    nodes[kept, ROLE] += SAME_CELL * (np.diff(cells[kept], prepend=-1) == 0)
    return nodes.take(kept, axis=0), constellations.take(kept, axis=0)


@kernel
def _round_colours(fields: Floats, colours: Bytes) -> None:
    """(points, COLOURS) from 0 to 255, out of (points, CHANNELS) from 0 to 1."""
    for point in range(len(fields)):
        store(colours, point * COLOURS, load(fields, point * CHANNELS + RED, COLOURS) * 255.0 + 0.5)
