"""Morlet blocks, mini-blocks and feature images: what `gtvq` makes for the classic method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from common.maps import Bank, VectorMap
from common.numerics.arrays import (
    Array,
    Complexes,
    Floats,
    Ints,
    Strips,
    check_indices,
    check_range,
    check_shapes,
    lengths,
    strips,
    unit,
)
from common.store import STREAMED, Record
from common.views import View

NO_LABEL = -1


@dataclass(frozen=True)
class Block(Record):
    kind: ClassVar[str] = "block"
    view: View
    bank: Bank  # of the jets that go on to the map
    wavelengths: Array  # of each frequency, the lowest first
    jet_range: Ints  # the first frequency and the one past the last, of the jets that go on to the map
    saliency_range: Ints
    jets: Complexes | Strips = field(metadata=STREAMED)  # (rows, cols, frequency, orientation)
    magnitudes: Floats | None = None  # of a normalised block: the length that each jet had

    def validate(self) -> None:
        check_shapes(
            (self.jets, (None,) * 4), (self.wavelengths, (None,)), (self.jet_range, (2,)), (self.saliency_range, (2,))
        )
        if self.magnitudes is not None:
            check_shapes((self.magnitudes, self.jets.shape[:2]))

    def __post_init__(self) -> None:
        if self.jets.shape[2:] != (len(self.wavelengths), self.bank.orientations):
            raise ValueError("the jets do not fit the filters")
        jets, saliency = (self.wavelengths[slice(*chosen)] for chosen in (self.jet_range, self.saliency_range))
        if len(jets) != self.bank.frequencies or not len(saliency):
            raise ValueError("a range of frequencies does not fit the filters")

    def responses(self, rows: slice) -> Array:
        """The unnormalised jets of these rows."""
        jets = self.jets[rows]
        return jets if self.magnitudes is None else jets * self.magnitudes[rows, :, None, None]

    def numbers(self, rows: slice) -> Floats:
        """(rows, cols, d): the part of these rows' jets that goes on to the map, as it is stored."""
        return numbers_of(self.jets[rows][..., slice(*self.jet_range), :])

    def features(self, rows: slice, within: tuple[Any, ...] = ()) -> Floats:
        """The unit jets of these rows, or of some pixels `within` them."""
        return unit_jets(self.numbers(rows)[within])

    def strips(self) -> Iterator[slice]:
        return strips(self.jets)

    @cached_property
    def saliency(self) -> Floats:
        """(rows, cols) jet magnitudes over the saliency's frequencies (2.1.6)."""
        chosen = slice(*self.saliency_range)
        return np.concatenate([magnitude(self.responses(rows)[:, :, chosen]) for rows in self.strips()])

    def summary(self) -> dict[str, Any]:
        return {
            "object": self.view.name,
            "size": "{1}x{0}".format(*self.jets.shape),
            "wavelengths": ", ".join(f"{wavelength:g}" for wavelength in self.wavelengths),
            "orientations": self.bank.orientations,
            "normalised": self.magnitudes is not None,
            "jets": self.bank.filters,
        }


def numbers_of(jets: Array) -> Floats:
    """A (rows, cols, d) view of (rows, cols, frequency, orientation) jets: real and imaginary parts in turn."""
    return jets.reshape(*jets.shape[:2], -1).view(np.float32)


def unit_jets(numbers: Floats) -> Floats:
    """Jets as the map takes them: of length 1, all real parts and then all imaginary parts."""
    return unit(np.concatenate([numbers[..., ::2], numbers[..., 1::2]], axis=-1))


def magnitude(jets: Array) -> Floats:
    """The length of each jet of (rows, cols, frequency, orientation)."""
    return lengths(numbers_of(jets))


@dataclass(frozen=True)
class MiniBlock(Record):
    """Unit jets whose positions no longer matter."""

    kind: ClassVar[str] = "mini-block"
    bank: Bank
    jets: Floats  # (n, d), as from `unit_jets`
    saliency: Floats  # (n,)

    def __post_init__(self) -> None:
        if self.jets.shape != (len(self.saliency), self.bank.depth):
            raise ValueError("the jets do not fit the filters")
        check_shapes((self.saliency, (len(self.jets),)))
        check_range(self.jets, -2, 2)
        check_range(self.saliency, 1e-45, np.inf)

    @classmethod
    def joined(cls, parts: Sequence["MiniBlock"]) -> "MiniBlock":
        for part in parts:
            parts[0].bank.check(part.bank, "one input", "the first")
        jets, saliency = (
            np.concatenate([part.jets for part in parts]),
            np.concatenate([part.saliency for part in parts]),
        )
        return cls(parts[0].bank, jets, saliency)

    def summary(self) -> dict[str, Any]:
        return {"count": len(self.jets), "jets": self.bank.filters}


@dataclass(frozen=True)
class FeatureImage(Record):
    """Four (rows, cols) arrays, and the map that the labels belong to."""

    kind: ClassVar[str] = "feature image"
    view: View
    map: VectorMap
    labels: Ints  # NO_LABEL below the quantisation threshold
    error: Floats  # Eq. 3.2
    continuity: Floats  # Eq. 3.1
    saliency: Floats

    def validate(self) -> None:
        check_shapes((self.labels, (None, None)))

    def __post_init__(self) -> None:
        if not self.labels.shape == self.error.shape == self.continuity.shape == self.saliency.shape:
            raise ValueError("the arrays differ in size")
        check_indices([(self.labels + 1, self.map.hits.size + 1)])

    def summary(self) -> dict[str, Any]:
        labelled = self.labels != NO_LABEL
        return {
            "object": self.view.name,
            "size": "{1}x{0}".format(*self.labels.shape),
            "map": str(self.map.tag),
            "labelled pixels": int(labelled.sum()),
            "mean error": float(self.error[labelled].mean()) if labelled.any() else None,
        }
