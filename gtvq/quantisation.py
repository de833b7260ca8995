"""From a block to a feature image: labels (Eq. 2.10), their errors (Eq. 3.2) and continuity (Eq. 3.1)."""

from collections.abc import Iterator

import numpy as np

from common.arrays import Floats, disc, percent_of_range
from common.blocks import NO_LABEL, Block, FeatureImage
from common.maps import VectorMap
from gtvq.parameters import Quantisation


def quantize(block: Block, map: VectorMap, quantisation: Quantisation = Quantisation()) -> FeatureImage:
    map.bank.check(block.bank, "the block", f"the map {map.name}".rstrip())
    saliency = block.saliency
    labelled = (saliency >= percent_of_range(saliency, quantisation.threshold)) & (saliency > 0)
    labels, error = np.full(saliency.shape, NO_LABEL, np.int32), np.zeros_like(saliency)
    continuous = np.empty_like(saliency)
    for rows, jets, continuous[rows] in with_continuity(block, quantisation.continuity_radius):
        labels[rows][labelled[rows]], error[rows][labelled[rows]] = map.quantize(jets[labelled[rows]])
    return FeatureImage(block.view, map, labels, error, continuous, saliency)


def with_continuity(block: Block, radius: float) -> Iterator[tuple[slice, Floats, Floats]]:
    """Strip by strip: its rows, its unit jets and their continuity."""
    for rows in block.strips():
        top = max(rows.start - int(radius), 0)
        jets = block.features(slice(top, rows.stop + int(radius)))
        own = slice(rows.start - top, rows.stop - top)
        yield rows, jets[own], continuity(jets, radius)[own]


def continuity(jets: Floats, radius: float) -> Floats:
    """Eq. 3.1: the mean dot product of each of (rows, cols, d) unit jets with its neighbours in the array."""
    rows, cols, _ = jets.shape
    sums, counts = np.zeros((2, rows, cols), np.float32)
    for down, across in disc(radius).tolist():
        if (down, across) > (0, 0) and down < rows and abs(across) < cols:
            here = slice(0, rows - down), slice(max(-across, 0), cols - max(across, 0))
            there = slice(down, rows), slice(max(across, 0), cols - max(-across, 0))
            products = np.einsum("rcd,rcd->rc", jets[here], jets[there])
            for side in (here, there):
                sums[side] += products
                counts[side] += 1
    return np.asarray(sums / np.maximum(counts, 1), np.float32)
