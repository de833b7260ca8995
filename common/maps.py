"""The dissertation's vector map, and what tells one map or bank of filters from another."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from common.errors import DylinkError
from common.numerics.arrays import Floats, Ints, check_range, check_shapes, lengths, unit
from common.store import Record, digest, read

SCORES_AT_ONCE = 2**16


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

    def validate(self) -> None:
        check_shapes(
            (self.hits, (len(self.hits), len(self.hits))),
            (self.vectors, (None,) * 3),
            (self.errors, (self.errors.size,)),
        )
        check_range(self.hits, 0, 2**31)

    def __post_init__(self) -> None:
        if self.vectors.shape != (*self.hits.shape, self.bank.depth):
            raise ValueError("the vectors do not fit the map")

    @cached_property
    def tag(self) -> MapTag:
        return MapTag(digest(self.vectors), self.name, self.hits.size)

    @property
    def units(self) -> Floats:
        return self.vectors.reshape(self.hits.size, -1)

    @cached_property
    def unit_vectors(self) -> Floats:
        """The `units` at length 1."""
        return unit(self.units)

    def quantize(self, jets: Floats) -> tuple[Ints, Floats]:
        """Eq. 2.10 and Eq. 3.2: each of the (n, d) unit jets' label and error."""
        labels, errors = np.empty(len(jets), np.int32), np.empty(len(jets), np.float32)
        halves, step = lengths(self.units) ** 2 / 2, 1 + SCORES_AT_ONCE // len(self.units)
        for part in (slice(start, start + step) for start in range(0, len(jets), step)):
            scores = jets[part] @ self.units.T  # |x − m|² is least where x·m − |m|²/2 is largest
            labels[part] = np.subtract(scores, halves, out=scores).argmax(axis=1)
            errors[part] = lengths(jets[part] - self.units[labels[part]])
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
