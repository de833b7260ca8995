"""From a block to a feature image: labels (Eq. 2.10), their errors (Eq. 3.2) and continuity (Eq. 3.1)."""

from collections.abc import Iterator

import numpy as np

from common.blocks import NO_LABEL, Block, FeatureImage, unit_jets
from common.maps import VectorMap
from common.numerics.arrays import Floats, disc, lengths, percent_of_range
from gtvq.classic.parameters import Quantisation

JETS_AT_ONCE = 1024  # so few stay in the cache


def quantize(block: Block, map: VectorMap, quantisation: Quantisation = Quantisation()) -> FeatureImage:
    """Label each salient jet with the map's nearest unit. Labels, errors and continuity have the image's shape."""
    map.bank.check(block.bank, "the block", f"the map {map.name}".rstrip())
    saliency = block.saliency
    labelled = (saliency >= percent_of_range(saliency, quantisation.threshold)) & (saliency > 0)
    labels, error = np.full(saliency.shape, NO_LABEL, np.int32), np.zeros_like(saliency)
    continuous = np.empty_like(saliency)
    for rows, jets, continuous[rows] in with_continuity(block, quantisation.continuity_radius):
        chosen = np.argwhere(labelled[rows])
        for start in range(0, len(chosen), JETS_AT_ONCE):
            at = tuple(chosen[start : start + JETS_AT_ONCE].T)
            labels[rows][at], error[rows][at] = map.quantize(unit_jets(jets[at]))
    return FeatureImage(block.view, map, labels, error, continuous, saliency)


def with_continuity(block: Block, radius: float) -> Iterator[tuple[slice, Floats, Floats]]:
    """Strip by strip: its rows, its `Block.numbers` and their continuity."""
    for rows in block.strips():
        top = max(rows.start - int(radius), 0)
        jets = block.numbers(slice(top, rows.stop + int(radius)))
        own = slice(rows.start - top, rows.stop - top)
        yield rows, jets[own], continuity(jets, radius)[own]


def continuity(jets: Floats, radius: float) -> Floats:
    """Eq. 3.1: the mean dot product of each of (rows, cols, d) jets with its neighbours, all taken at length 1."""
    rows, cols, _ = jets.shape
    sums, counts = np.zeros((2, rows, cols), np.float32)
    gains = 1 / np.maximum(lengths(jets), np.float32(1e-18))
    for down, across in disc(radius).tolist():
        if (down, across) > (0, 0) and down < rows and abs(across) < cols:
            here = slice(0, rows - down), slice(max(-across, 0), cols - max(across, 0))
            there = slice(down, rows), slice(max(across, 0), cols - max(-across, 0))
            products = np.einsum("rcd,rcd->rc", jets[here], jets[there]) * gains[here] * gains[there]
            for side in (here, there):
                sums[side] += products
                counts[side] += 1
    return np.asarray(sums / np.maximum(counts, 1), np.float32)
