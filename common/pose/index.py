"""The pose method's vector map: a basis for labels, and two levels of units that index them (6.2.7)."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Ints, SignedBytes, aligned_copy, check_range, check_shapes
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import Vector, empty_ranking, load, ranked, squared_distance, store, total
from common.store import Record

RAW_SIZE = 156  # a constellation: 13 points of 12 directions
RAW_NORM = 255  # its Euclidean length, as uint8
THIRD = 16  # of a label is one short vector
LABEL_SIZE = 48
LABEL_NORM = 200  # a label's Euclidean length, as int8
UNRELATED = 2 * LABEL_NORM**2  # the squared distance at which two labels' similarity, their cosine, is 0
BEAM = 3  # units of the upper level whose own maps are searched
MAX_UNITS = 256  # of one map
ITEMS = 2**14  # that one ranking can tell apart
RANKED = 8  # the most units that are ranked for a label

assert LABEL_SIZE == 3 * THIRD
assert BEAM <= RANKED
assert BEAM * MAX_UNITS <= ITEMS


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

    def validate(self) -> None:
        check_shapes((self.lower, (None, None, LABEL_SIZE)), (self.errors, (self.errors.size,)))
        check_range(np.array(self.lower.shape[:2]), 1, MAX_UNITS)
        check_range(self.basis, -1e6, 1e6)
        check_range(self.mean, -1, 1)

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


class _Projection(NamedTuple):
    offset: Floats  # (LABEL_SIZE,): what the mean constellation projects to, negated
    basis: Floats  # (RAW_SIZE, LABEL_SIZE)


class _Pair(NamedTuple):
    """Scratch for two nodes."""

    first: Floats  # (RAW_SIZE,): its constellation
    second: Floats
    label: Floats  # (LABEL_SIZE,) before it is rounded


def project(constellations: Bytes, mean: Floats, basis: Floats) -> SignedBytes:
    """label = (constellation − RAW_NORM · mean) · basis, at the length LABEL_NORM."""
    labels = np.empty((len(constellations), LABEL_SIZE), np.int8)
    projection = _Projection(-RAW_NORM * (mean @ basis), aligned_copy(basis))
    _project(constellations, projection, _Pair(*np.empty((3, RAW_SIZE), np.float32)), labels)
    return labels


@kernel
def _project(constellations: Bytes, projection: _Projection, pair: _Pair, labels: SignedBytes) -> None:
    """Two nodes at a time, so that each row of the basis is loaded once for both."""
    for node in range(0, len(labels), 2):
        other = min(node + 1, len(labels) - 1)
        _widen(constellations[node], pair.first)
        _widen(constellations[other], pair.second)
        first = second = _thirds(projection.offset, 0)
        for index in range(RAW_SIZE):
            row = _thirds(projection.basis, index * LABEL_SIZE)
            first = _plus_times(first, row, pair.first[index])
            second = _plus_times(second, row, pair.second[index])
        _round(first, pair.label, labels[node])
        _round(second, pair.label, labels[other])


Thirds = tuple[Vector, Vector, Vector]  # LABEL_SIZE numbers


@inlined
def _widen(constellation: Bytes, numbers: Floats) -> None:
    for start in range(0, RAW_SIZE, THIRD):
        at = min(start, RAW_SIZE - THIRD)
        store(numbers, at, load(constellation, at, THIRD))


@inlined
def _thirds(numbers: Floats, at: int) -> Thirds:
    return load(numbers, at, THIRD), load(numbers, at + THIRD, THIRD), load(numbers, at + 2 * THIRD, THIRD)


@inlined
def _plus_times(sums: Thirds, row: Thirds, factor: float) -> Thirds:
    return sums[0] + row[0] * factor, sums[1] + row[1] * factor, sums[2] + row[2] * factor


@inlined
def _round(sums: Thirds, scratch: Floats, label: SignedBytes) -> None:
    """At the length LABEL_NORM, and within ±127."""
    squares = sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2]
    gain = LABEL_NORM / np.sqrt(total(squares) + 1e-20)
    for third in range(3):
        store(scratch, third * THIRD, sums[third] * gain)
    for index in range(LABEL_SIZE):
        bounded = min(max(scratch[index], single(-127)), single(127))
        label[index] = np.int32(bounded + single(128.5)) - 128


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


class _Rankings(NamedTuple):
    """Scratch for one label: RANKED keys each."""

    upper: Ints  # their items are units
    lower: Ints  # their items are a place in `upper` times MAX_UNITS, plus a unit under that one


def nearest_units(labels: SignedBytes, upper: SignedBytes, lower: SignedBytes, count: int) -> Ints:
    """(labels, count) units of the lower level, nearest first, out of those under the BEAM nearest upper units."""
    beam = min(BEAM, len(upper))
    units = np.empty((len(labels), min(count, RANKED, beam * lower.shape[1])), np.int32)
    _nearest_units(labels, upper, lower, _Rankings(*np.empty((2, RANKED), np.int32)), units)
    return units


@kernel
def _nearest_units(labels: SignedBytes, upper: SignedBytes, lower: SignedBytes, keys: _Rankings, units: Ints) -> None:
    """Fill `units`, by |label − unit|². A lower unit's number is its upper unit's times their count, plus its own."""
    size = lower.shape[1]
    for node in range(len(labels)):
        ranking = empty_ranking(RANKED)
        for unit in range(len(upper)):
            ranking = ranked(ranking, key_of(squared_distance(labels, node, upper, unit, LABEL_SIZE), unit))
        store(keys.upper, 0, ranking)
        ranking = empty_ranking(RANKED)
        for place in range(min(BEAM, len(upper))):
            first = item_of(keys.upper[place]) * size
            for unit in range(size):
                distance = squared_distance(labels, node, lower, first + unit, LABEL_SIZE)
                ranking = ranked(ranking, key_of(distance, place * MAX_UNITS + unit))
        store(keys.lower, 0, ranking)
        for rank in range(units.shape[1]):
            place, unit = divmod(item_of(keys.lower[rank]), MAX_UNITS)
            units[node, rank] = item_of(keys.upper[place]) * size + unit
