"""The pose method's vector map: a basis for labels, and two levels of units that index them (6.2.7)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Ints, SignedBytes, aligned, aligned_copy
from common.numerics.compiled import inlined, kernel
from common.numerics.lanes import Lanes, empty_ranking, load, ranked, squared_distance, store, total
from common.store import Record

RAW_SIZE = 156  # a constellation: 13 points of 12 directions
RAW_NORM = 255  # its Euclidean length, as uint8
LABEL_SIZE = 48  # `_project` is written for three times 16
LABEL_NORM = 200  # a label's Euclidean length, as int8
UNRELATED = 2 * LABEL_NORM**2  # the squared distance at which two labels' similarity, their cosine, is 0
BEAM = 3  # units of the upper level whose own maps are searched
MAX_UNITS = 256  # of one map
ITEMS = 2**14


@dataclass(frozen=True)
class IndexMap(Record):
    kind: ClassVar[str] = "index map"
    mean: Floats  # (RAW_SIZE,), of constellations at length 1
    basis: Floats  # (RAW_SIZE, LABEL_SIZE)
    upper: SignedBytes  # (units, LABEL_SIZE): a square map, row by row
    lower: SignedBytes  # (units of upper, units, LABEL_SIZE): a square map under each of those
    errors: Floats  # of the upper map while it learned
    error_window: int
    trained_on: int  # views

    def __post_init__(self) -> None:
        shapes = self.mean.shape, self.basis.shape, self.upper.shape, self.lower.shape[2:]
        if shapes != ((RAW_SIZE,), (RAW_SIZE, LABEL_SIZE), (len(self.lower), LABEL_SIZE), (LABEL_SIZE,)):
            raise ValueError("the map's parts do not fit")

    @property
    def size(self) -> int:
        return int(self.lower.shape[0] * self.lower.shape[1])

    def labels_of(self, constellations: Bytes) -> Array:
        return project(constellations, self.mean, self.basis)

    def nearest_units(self, labels: Array, count: int) -> Ints:
        """(labels, count) units of the lower level, nearest first."""
        return nearest_units(labels, self.upper, self.lower, count)

    def summary(self) -> dict[str, Any]:
        return {
            "units": f"{len(self.upper)} x {self.lower.shape[1]}",
            "dimensions": LABEL_SIZE,
            "views": self.trained_on,
        }


def project(constellations: Bytes, mean: Floats, basis: Floats) -> Array:
    labels = np.empty((len(constellations), LABEL_SIZE), np.int8)
    _project(constellations, -RAW_NORM * (mean @ basis), aligned_copy(basis), labels, aligned(3, RAW_SIZE + 4))
    return labels


def nearest_units(labels: Array, upper: Array, lower: Array, count: int) -> Ints:
    beam = min(BEAM, len(upper))
    units = np.empty((len(labels), min(count, 8, beam * lower.shape[1])), np.int32)
    _nearest_units(labels, upper, lower, units, np.empty(16, np.int32))
    return units


@kernel
def _project(raw: Bytes, offset: Floats, basis: Floats, labels: Array, scratch: Floats) -> None:
    """Two nodes at a time, so that each row of the basis is loaded once for both."""
    first, second, rounding = scratch[0], scratch[1], scratch[2]
    for node in range(0, len(raw), 2):
        other = min(node + 1, len(raw) - 1)
        a0, a1, a2 = b0, b1, b2 = load(offset, 0, 16), load(offset, 16, 16), load(offset, 32, 16)
        for index in range(0, RAW_SIZE, 16):
            at = min(index, RAW_SIZE - 16)
            store(first, at, load(raw, node * RAW_SIZE + at, 16))
            store(second, at, load(raw, other * RAW_SIZE + at, 16))
        for index in range(RAW_SIZE):
            at = index * LABEL_SIZE
            w0, w1, w2 = load(basis, at, 16), load(basis, at + 16, 16), load(basis, at + 32, 16)
            a0, a1, a2 = a0 + w0 * first[index], a1 + w1 * first[index], a2 + w2 * first[index]
            b0, b1, b2 = b0 + w0 * second[index], b1 + w1 * second[index], b2 + w2 * second[index]
        _round(a0, a1, a2, rounding, labels[node])
        _round(b0, b1, b2, rounding, labels[other])


@inlined
def _round(first: Lanes, second: Lanes, third: Lanes, scratch: Floats, label: Array) -> None:
    gain = LABEL_NORM / np.sqrt(total(first * first + second * second + third * third) + 1e-20)
    store(scratch, 0, first * gain)
    store(scratch, 16, second * gain)
    store(scratch, 32, third * gain)
    for index in range(LABEL_SIZE):
        label[index] = np.int32(min(max(scratch[index], np.float32(-127)), np.float32(127)) + np.float32(128.5)) - 128


@inlined
def key_of(distance: int, item: int) -> int:
    """A distance and one of ITEMS items as one int32 that sorts by distance."""
    return min(distance >> 1, 2**31 // ITEMS - 2) * ITEMS + item


@inlined
def distance_of(key: int) -> int:
    return key // ITEMS * 2


@inlined
def item_of(key: int) -> int:
    return key & (ITEMS - 1)


@kernel
def _nearest_units(labels: Array, upper: Array, lower: Array, units: Ints, keys: Ints) -> None:
    size = lower.shape[1]
    for node in range(len(labels)):
        ranking = empty_ranking(8)
        for unit in range(len(upper)):
            ranking = ranked(ranking, key_of(squared_distance(labels, node, upper, unit, LABEL_SIZE), unit))
        store(keys, 0, ranking)
        ranking = empty_ranking(8)
        for place in range(min(BEAM, len(upper))):
            first = (keys[place] & (ITEMS - 1)) * size
            for unit in range(size):
                distance = squared_distance(labels, node, lower, first + unit, LABEL_SIZE)
                ranking = ranked(ranking, key_of(distance, place * MAX_UNITS + unit))
        store(keys, 8, ranking)
        for place in range(units.shape[1]):
            item = keys[8 + place] & (ITEMS - 1)
            units[node, place] = (keys[item // MAX_UNITS] & (ITEMS - 1)) * size + item % MAX_UNITS
