"""What stays stable across an object's photographs (6.2.1).

Each photograph is matched, whole, against the others. The object recurs, at some pose; its surroundings mostly do not.
If they do, as in a burst of frames, then what recurs reaches the frame, and says nothing about the object.
"""

from collections.abc import Sequence

import numpy as np

from common.arrays import Array, Floats
from common.constellations import PoseGraph, PoseModel, positions
from common.poses import Pose
from common.pyramid import CORNER
from dylinkgm.pose.links import index_of
from dylinkgm.pose.parameters import Rules, Stability
from dylinkgm.pose.search import Search

GRID = 48  # points across and down a map of what recurs
FRAME = 4  # of those count as lying at the frame


def recurring(model: PoseModel, inputs: Sequence[PoseGraph], rules: Rules, stability: Stability) -> list[Floats | None]:
    """For each photograph a (GRID, GRID) map from 0 to 1, or None if nothing recurs that could be the object.

    The `model`'s views and the `inputs` are the same photographs, in the same order.
    """
    count = len(inputs)
    maps = np.zeros((count, GRID, GRID), np.float32)
    for own, graph in enumerate(inputs):
        others = np.delete(np.arange(count), own)
        siblings = model.taken(others)
        search = Search(siblings, index_of(siblings, rules.linking), graph, rules, np.zeros(len(others)))
        bound = search.bind()
        for view, photograph in enumerate(others):
            tried = np.flatnonzero(bound.views == view)[: stability.poses]
            for pose in search.refitted(bound.views[tried], bound.poses[tried]) if len(tried) else ():
                found = _found(search, view, Pose(*pose.tolist()), stability)
                if _could_be_object(found, stability):
                    np.maximum(maps[photograph], found, out=maps[photograph])
    return [each if each.any() else None for each in maps]


def _found(search: Search, view: int, pose: Pose, stability: Stability) -> Array:
    """How well each place of the view is found at this pose: the local mean, over its cells, of their links' leads."""
    from scipy.ndimage import gaussian_filter

    graphs, links = search.graphs, search.partners(view, pose)
    width, height = graphs.extents[view].tolist()

    def density(u: Array, v: Array, weights: Array | None = None) -> Array:
        counts, *_ = np.histogram2d(v, u, GRID, [(0, height), (0, width)], weights=weights)
        return np.asarray(gaussian_filter(counts, stability.blur * GRID, mode="constant"))

    references = search.scene.references[links.nodes] - search.rules.verification.lead
    leads = (links.similarities - np.maximum(references, stability.least_similarity)) / stability.full_lead
    cells = density(*(positions(graphs.nodes[graphs.starts[view] : graphs.starts[view + 1]]) - CORNER).T)
    mean = density(links.pairs.u, links.pairs.v, leads.clip(0, 1)) / (cells + 0.2 * cells.mean())
    return np.asarray(((mean - stability.by_chance) / (stability.surely - stability.by_chance)).clip(0, 1))


def _could_be_object(found: Array, stability: Stability) -> bool:
    at_frame = 1 - found[FRAME:-FRAME, FRAME:-FRAME].sum() / max(found.sum(), 1e-9)
    return bool(found.max() == 1 and found.mean() > stability.least_area and at_frame < stability.most_at_frame)
