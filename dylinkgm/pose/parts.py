"""Which parts of a view were found. A find explains only those, since another object may lie on the rest."""

import numpy as np

from common.numerics.arrays import Array, Mask, quantile
from dylinkgm.pose.parameters import Rules
from dylinkgm.pose.verification import Partners

SIDE = 8  # parts across and down a view
OUTSIDE = SIDE**2  # the number of one more part, for all that lies outside it
WELL_FOUND = 0.75  # the quantile of the parts' support that counts as usual for a find


def of(points: Array, extent: Array) -> Array:
    """The number of the part that each of the (points, 2) lies in, for a view of this width and height."""
    col, row = np.floor(points / extent * SIDE).T
    is_inside = (np.minimum(col, row) >= 0) & (np.maximum(col, row) < SIDE)
    return np.where(is_inside, row * SIDE + col, OUTSIDE).astype(int)


def found(nodes: Array, links: Partners, extent: Array, rules: Rules) -> Mask:
    """For each part, from the (nodes, 2) places of the view's nodes and from their links.

    support = Σ (similarity − least similarity)² / (nodes + 1), over the part.
    """
    last = extent - 0.01  # a node in the view's margin counts for the nearest part
    node_parts = of(nodes.clip(0, last), extent)
    link_parts = of(np.column_stack([links.pairs.u, links.pairs.v]).clip(0, last), extent)
    strengths = (links.similarities - rules.verification.least_similarity).clip(0) ** 2
    counts = np.bincount(node_parts, minlength=OUTSIDE + 1)
    support = np.bincount(link_parts, strengths, OUTSIDE + 1) / (counts + 1)
    usual = quantile(support[counts > 0], WELL_FOUND)
    return np.asarray(support > rules.scenes.explained * usual)
