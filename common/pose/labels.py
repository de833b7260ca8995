"""From constellations to labels: a projection in bytes, which takes a quarter of the time of one in floats."""

import math
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Bytes, Floats, SignedBytes, aligned
from common.numerics.byte_products import weighted_sums
from common.numerics.compiled import kernel
from common.numerics.short_vectors import WIDTH, floor, load, maximum, minimum, store, total

RAW_SIZE = 156  # a constellation: 13 points of 12 directions
RAW_NORM = 255  # its Euclidean length, as uint8
LABEL_SIZE = 48
LABEL_NORM = 200  # a label's Euclidean length, as int8
UNRELATED = 2 * LABEL_NORM**2  # the squared distance at which two labels' similarity, their cosine, is 0
LONGEST_WEIGHTS = 118  # the Euclidean length of a column's positive or negative weights, before they are rounded
ROUNDING = math.sqrt(RAW_SIZE) / 2  # the most that rounding adds to a length
THIRDS = 3

assert LABEL_SIZE == THIRDS * WIDTH
assert (RAW_NORM + ROUNDING) * (LONGEST_WEIGHTS + ROUNDING) < 2**15  # so every sum fits int16


class Projection(NamedTuple):
    weights: SignedBytes  # (RAW_SIZE / 2, LABEL_SIZE, 2): the basis in steps, with its rows interleaved in pairs
    steps: Floats  # (LABEL_SIZE,): of each column's weights
    centre: Floats  # (LABEL_SIZE,): the sums of the mean constellation

    @classmethod
    def of(cls, mean: Floats, basis: Floats) -> "Projection":
        """From the arrays of an `IndexMap`."""
        lengths = np.linalg.norm([basis.clip(min=0), basis.clip(max=0)], axis=1).max(axis=0)
        steps = (lengths.clip(min=1e-20) / LONGEST_WEIGHTS).astype(np.float32)
        rounded = np.rint(basis / steps)
        weights = aligned(RAW_SIZE // 2, LABEL_SIZE // 2).view(np.int8).reshape(-1, LABEL_SIZE, 2)
        weights[:] = rounded.reshape(-1, 2, LABEL_SIZE).swapaxes(1, 2)
        return cls(weights, steps, np.asarray(RAW_NORM * (mean @ rounded), np.float32))

    def labels_of(self, constellations: Bytes) -> SignedBytes:
        """label = (constellation − RAW_NORM · mean) · basis, at the length LABEL_NORM."""
        labels = np.empty((len(constellations), LABEL_SIZE), np.int8)
        _project(constellations, self, labels)
        return labels


@kernel
def _project(constellations: Bytes, projection: Projection, labels: SignedBytes) -> None:
    """Fill (nodes, LABEL_SIZE) `labels` with steps · (sums − centre), at the length LABEL_NORM and within ±127."""
    centre, steps = projection.centre, projection.steps
    for node in range(len(labels)):
        sums = weighted_sums(constellations[node], projection.weights, THIRDS)
        first = (sums[0] - load(centre, 0, WIDTH)) * load(steps, 0, WIDTH)
        second = (sums[1] - load(centre, WIDTH, WIDTH)) * load(steps, WIDTH, WIDTH)
        third = (sums[2] - load(centre, 2 * WIDTH, WIDTH)) * load(steps, 2 * WIDTH, WIDTH)
        gain = LABEL_NORM / np.sqrt(total(first * first + second * second + third * third) + 1e-20)
        for place, values in enumerate((first, second, third)):
            store(labels[node], place * WIDTH, floor(minimum(maximum(values * gain, -127.0), 127.0) + 0.5))
