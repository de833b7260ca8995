"""The pose method's vector map: a basis for labels, and two levels of units that index them (6.2.7)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Ints, Shorts, SignedBytes, check_range, check_shapes
from common.numerics.compiled import kernel
from common.numerics.nearest import (
    BUNDLE,
    DEPTH,
    LONGEST_RUN,
    RUNS,
    bundled,
    empty_ranking,
    ranked,
    row_of,
    run_of,
    squared_distances,
    take_nearest,
    whole_bundles,
)
from common.pose.labels import LABEL_SIZE, RAW_SIZE, Projection
from common.store import Record

BEAM = 3  # units of the upper level whose own maps are searched
MAX_UNITS = 256  # of one map

assert BEAM <= RUNS
assert MAX_UNITS <= LONGEST_RUN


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
        return self._projection.labels_of(constellations)

    def nearest_units(self, labels: Array, count: int) -> Ints:
        """(labels, count) units of the lower level, nearest first."""
        return self._units.nearest(labels, count)

    @cached_property
    def _projection(self) -> Projection:
        return Projection.of(self.mean, self.basis)

    @cached_property
    def _units(self) -> "Units":
        return Units.of(self.upper, self.lower)

    def summary(self) -> dict[str, Any]:
        return {
            "units": f"{len(self.upper)} x {self.lower.shape[1]}",
            "dimensions": LABEL_SIZE,
            "views": self.trained_on,
        }


class Units(NamedTuple):
    """A map's two levels as bundles."""

    upper: SignedBytes
    lower: SignedBytes  # each map in whole bundles
    upper_size: int
    lower_size: int  # of one map

    @classmethod
    def of(cls, upper: SignedBytes, lower: SignedBytes) -> "Units":
        """From the arrays of an `IndexMap`."""
        return cls(_in_bundles(upper[None]), _in_bundles(lower), len(upper), lower.shape[1])

    def nearest(self, labels: SignedBytes, count: int) -> Ints:
        """(labels, count) units of the lower level, nearest first, out of those under the BEAM nearest upper units."""
        parents = np.empty(min(BEAM, self.upper_size), np.int32)
        units = np.empty((len(labels), min(count, DEPTH, len(parents) * self.lower_size)), np.int32)
        _nearest_units(labels.astype(np.int16), self, parents, units)
        return units


def _in_bundles(maps: SignedBytes) -> SignedBytes:
    rows = np.zeros((len(maps), whole_bundles(maps.shape[1]), LABEL_SIZE), np.int8)
    rows[:, : maps.shape[1]] = maps
    return bundled(rows.reshape(-1, LABEL_SIZE))


@kernel
def _nearest_units(labels: Shorts, map: Units, parents: Ints, units: Ints) -> None:
    """Fill `units`, by |label − unit|². `parents` is scratch for the upper units whose maps are searched.

    A lower unit's number is its upper unit's times their count, plus its own.
    """
    bundles_of_a_map = len(map.lower) // map.upper_size
    for node in range(len(labels)):
        upper = empty_ranking()
        for bundle in range(len(map.upper)):
            distances = squared_distances(labels, node, map.upper, bundle, LABEL_SIZE)
            upper = ranked(upper, distances, 0, bundle * BUNDLE, map.upper_size)
        lower = empty_ranking()
        for run in range(len(parents)):
            key, upper = take_nearest(upper)
            parents[run] = row_of(key)
            first = parents[run] * bundles_of_a_map
            for bundle in range(bundles_of_a_map):
                distances = squared_distances(labels, node, map.lower, first + bundle, LABEL_SIZE)
                lower = ranked(lower, distances, run, bundle * BUNDLE, map.lower_size)
        for rank in range(units.shape[1]):
            key, lower = take_nearest(lower)
            units[node, rank] = parents[run_of(key)] * map.lower_size + row_of(key)
