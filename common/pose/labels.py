"""From constellations to labels: a projection in 16-bit integers, which takes half the time of one in floats."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Bytes, Floats, Shorts, SignedBytes
from common.numerics.compiled import inlined, kernel
from common.numerics.integer_sums import Sums, as_floats, plus_pairs, zeros
from common.numerics.short_vectors import WIDTH, floor, load, maximum, minimum, store, total

RAW_SIZE = 156  # a constellation: 13 points of 12 directions
RAW_NORM = 255  # its Euclidean length, as uint8
LABEL_SIZE = 48
LABEL_NORM = 200  # a label's Euclidean length, as int8
UNRELATED = 2 * LABEL_NORM**2  # the squared distance at which two labels' similarity, their cosine, is 0
LARGEST_WEIGHT = 2**15 - 1

assert LABEL_SIZE == 3 * WIDTH
assert RAW_SIZE * RAW_NORM * LARGEST_WEIGHT < 2**31

Thirds = tuple[Sums, Sums, Sums]  # LABEL_SIZE numbers


class Projection(NamedTuple):
    weights: Shorts  # (RAW_SIZE / 2, LABEL_SIZE, 2): the basis at any scale, with its rows interleaved in pairs
    centre: Floats  # (LABEL_SIZE,): what the mean constellation projects to

    @classmethod
    def of(cls, mean: Floats, basis: Floats) -> "Projection":
        """From the arrays of an `IndexMap`."""
        rounded = np.rint(basis * (LARGEST_WEIGHT / max(float(np.abs(basis).max()), 1e-20)))
        weights = np.ascontiguousarray(rounded.reshape(-1, 2, LABEL_SIZE).swapaxes(1, 2), np.int16)
        return cls(weights, np.asarray(RAW_NORM * (mean @ rounded), np.float32))

    def labels_of(self, constellations: Bytes) -> SignedBytes:
        """label = (constellation − RAW_NORM · mean) · basis, at the length LABEL_NORM."""
        labels = np.empty((len(constellations), LABEL_SIZE), np.int8)
        _project(constellations, self, np.empty((2, RAW_SIZE), np.int16), labels)
        return labels


@kernel
def _project(constellations: Bytes, projection: Projection, wide: Shorts, labels: SignedBytes) -> None:
    """Two nodes at a time, so that the weights are loaded once for both. `wide` is scratch for their constellations."""
    for node in range(0, len(labels), 2):
        other = min(node + 1, len(labels) - 1)
        for index in range(RAW_SIZE):
            wide[0, index] = constellations[node, index]
        for index in range(RAW_SIZE):
            wide[1, index] = constellations[other, index]
        first = second = zeros(), zeros(), zeros()
        for index in range(0, RAW_SIZE, 2):
            first = _plus_two_rows(first, projection.weights, wide[0], index)
            second = _plus_two_rows(second, projection.weights, wide[1], index)
        _round(first, projection.centre, labels[node])
        _round(second, projection.centre, labels[other])


@inlined
def _plus_two_rows(sums: Thirds, weights: Shorts, constellation: Shorts, index: int) -> Thirds:
    at = index * LABEL_SIZE
    return (
        plus_pairs(sums[0], weights, at, constellation, index),
        plus_pairs(sums[1], weights, at + 2 * WIDTH, constellation, index),
        plus_pairs(sums[2], weights, at + 4 * WIDTH, constellation, index),
    )


@inlined
def _round(sums: Thirds, centre: Floats, label: SignedBytes) -> None:
    """Less the centre, at the length LABEL_NORM, and within ±127."""
    first = as_floats(sums[0]) - load(centre, 0, WIDTH)
    second = as_floats(sums[1]) - load(centre, WIDTH, WIDTH)
    third = as_floats(sums[2]) - load(centre, 2 * WIDTH, WIDTH)
    gain = LABEL_NORM / np.sqrt(total(first * first + second * second + third * third) + 1e-20)
    for place, values in enumerate((first, second, third)):
        store(label, place * WIDTH, floor(minimum(maximum(values * gain, -127.0), 127.0) + 0.5))
