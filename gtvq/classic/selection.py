"""Choosing the jets that a map learns from (appendix G, mini-block parameters)."""

import numpy as np

from common.blocks import Block, MiniBlock
from common.numerics.arrays import Array, Floats, percent_of_range
from common.numerics.peaks import local_maxima, spaced
from gtvq.classic.parameters import Selection


def select(block: Block, selection: Selection = Selection()) -> MiniBlock:
    """The block's most salient jets, (jets, depth), to train a map on."""
    points = chosen_points(block.saliency, selection)
    jets = np.empty((len(points), block.bank.depth), np.float32)
    for rows in block.strips():
        if (inside := (points[:, 0] >= rows.start) & (points[:, 0] < rows.stop)).any():
            jets[inside] = block.features(rows, (points[inside, 0] - rows.start, points[inside, 1]))
    return MiniBlock(block.bank, jets, block.saliency[tuple(points.T)])


def chosen_points(saliency: Floats, selection: Selection) -> Array:
    """(n, 2) rows and columns."""
    candidates = (saliency >= percent_of_range(saliency, selection.threshold)) & (saliency > 0)
    if selection.radius >= 0:
        down, across = (np.arange(side, dtype=np.float32) - side // 2 for side in saliency.shape)
        candidates &= np.hypot(down[:, None], across) <= selection.radius
    if selection.by == "maxima":
        points = local_maxima(saliency, candidates)
        points = points[spaced(points, selection.min_distance)]
    else:
        points = np.argwhere(candidates)
    if selection.by == "maximum" and len(points):
        return points[[saliency[candidates].argmax()]]
    count = min(len(points), selection.limit)
    return np.asarray(points[np.arange(count) * len(points) // max(count, 1)])
