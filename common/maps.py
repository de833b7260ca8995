"""The dissertation's vector map, and the search for a jet's nearest model vector."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from common.arrays import Array, Floats, Ints, aligned
from common.compiled import inlined, kernel
from common.errors import DylinkError
from common.lanes import load, total
from common.store import Record, digest, read


@dataclass(frozen=True)
class Bank:
    """The filters that a jet's components come from. Jets of different banks cannot be compared."""

    filters: str  # in words
    frequencies: int
    orientations: int

    @property
    def depth(self) -> int:
        """The real numbers in a jet."""
        return 2 * self.frequencies * self.orientations

    def check(self, other: "Bank", theirs: str, ours: str) -> None:
        if other != self:
            raise DylinkError(f"{theirs} has jets of {other.filters}, but {ours} has jets of {self.filters}")


@dataclass(frozen=True)
class MapTag:
    """Which map a label belongs to."""

    identity: str
    name: str
    units: int

    def __str__(self) -> str:
        return f"{self.name} ({self.identity})".lstrip()

    def check(self, other: "MapTag", theirs: str, ours: str) -> None:
        if other.identity != self.identity:
            raise DylinkError(f"{theirs} was labelled with the vector map {other}, but {ours} with {self}")


@dataclass(frozen=True)
class VectorMap(Record):
    """A label is a unit's index, row by row."""

    kind: ClassVar[str] = "vector map"
    bank: Bank
    vectors: Floats  # (rows, cols, 2·frequencies·orientations): the real parts, then the imaginary parts
    errors: Floats  # the mean quantisation error in each window of training steps
    hits: Ints  # (rows, cols): the training jets that each unit is nearest to
    error_window: int
    name: str = ""  # of the file that it was read from, for messages

    def __post_init__(self) -> None:
        if self.vectors.shape != (*self.hits.shape, self.bank.depth):
            raise ValueError("the vectors do not fit the map")

    @cached_property
    def tag(self) -> MapTag:
        return MapTag(digest(self.vectors), self.name, self.hits.size)

    @property
    def units(self) -> Floats:
        return self.vectors.reshape(self.hits.size, -1)

    def quantize(self, jets: Floats) -> tuple[Ints, Floats]:
        """Eq. 2.10 and 3.2: each of the (n, d) unit jets' label and error."""
        labels, errors = np.empty(len(jets), np.int32), np.empty(len(jets), np.float32)
        _quantize(padded(self.units), padded(jets), labels, errors)
        return labels, errors

    def summary(self) -> dict[str, Any]:
        return {
            "size": "{}x{}".format(*self.hits.shape),
            "identity": self.tag.identity,
            "jets": self.bank.filters,
            "training jets": int(self.hits.sum()),
            "units hit": int(np.count_nonzero(self.hits)),
            "last error": float(self.errors[-1]) if len(self.errors) else None,
        }


def read_map(path: Path) -> VectorMap:
    return replace(read(path, VectorMap), name=path.name)


def padded(vectors: Array) -> Floats:
    """(n, d) float32 vectors, with zeros appended to make d a multiple of 16."""
    rows = aligned(len(vectors), vectors.shape[1] + -vectors.shape[1] % 16)
    rows[:, : vectors.shape[1]], rows[:, vectors.shape[1] :] = vectors, 0
    return rows


@inlined
def nearest(units: Floats, jets: Floats, index: int) -> tuple[int, float]:
    """Eq. 2.3 and 2.4: the unit nearest to one of the jets, and its distance. Both arrays are `padded`."""
    depth = units.shape[1]
    winner, least = 0, np.float32(3e38)
    for unit in range(len(units)):
        difference = load(units, unit * depth, 16) - load(jets, index * depth, 16)
        squares = difference * difference
        for at in range(16, depth, 16):
            difference = load(units, unit * depth + at, 16) - load(jets, index * depth + at, 16)
            squares = squares + difference * difference
        distance = total(squares)
        if distance < least:
            winner, least = unit, distance
    return winner, np.sqrt(least)


@kernel
def _quantize(units: Floats, jets: Floats, labels: Ints, errors: Floats) -> None:
    for index in range(len(jets)):
        labels[index], errors[index] = nearest(units, jets, index)
