"""Array types, and the few operations on them that every stage needs."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.errors import DylinkError

Array = NDArray[Any]
Floats = NDArray[np.float32]
Complexes = NDArray[np.complex64]
Ints = NDArray[np.int32]
Shorts = NDArray[np.int16]
Bytes = NDArray[np.uint8]
SignedBytes = NDArray[np.int8]
Mask = NDArray[np.bool_]

STRIP_BYTES = 48 << 20


@dataclass(frozen=True)
class Strips:
    """An array too large to hold at once: slices of its rows are computed or read when asked for."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fetch: Callable[[int, int], Array]

    def __getitem__(self, rows: slice) -> Array:
        start, stop, step = rows.indices(self.shape[0])
        return self.fetch(start, stop)[::step]

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the array itself."""
        return np.asarray, (self[:],)


def strips(array: Array | Strips) -> Iterator[slice]:
    """Slices that cover the rows of `array`, each of at most `STRIP_BYTES` or one row."""
    row_bytes = math.prod(array.shape[1:]) * array.dtype.itemsize
    step = max(1, STRIP_BYTES // max(row_bytes, 1))
    return (slice(start, min(start + step, array.shape[0])) for start in range(0, array.shape[0], step))


def aligned(*shape: int) -> Floats:
    """An uninitialised array that starts on a cache line, so that no 16 lanes of it straddle two."""
    size = math.prod(shape)
    memory = np.empty(size + 15, np.float32)
    return memory[(skip := -memory.ctypes.data % 64 // 4) : skip + size].reshape(shape)


def aligned_copy(values: Array) -> Floats:
    copy = aligned(*values.shape)
    copy[...] = values
    return copy


def deflated(picture: Bytes, level: int = 1) -> Bytes:
    """A zlib stream of the pixels, row by row. libdeflate writes and reads it three times as fast as zlib does."""
    from imagecodecs import deflate_encode

    return np.frombuffer(deflate_encode(picture.tobytes(), level), np.uint8)


def inflated(stream: Bytes | bytes, shape: Iterable[int]) -> Bytes:
    from imagecodecs import DeflateError, deflate_decode

    sides = [int(side) for side in shape]
    try:
        return np.frombuffer(deflate_decode(stream, out=bytearray(math.prod(sides))), np.uint8).reshape(sides)
    except (DeflateError, ValueError) as error:
        raise DylinkError("a stored picture is damaged") from error


def lengths(vectors: Array) -> Floats:
    """Euclidean length along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), np.float32)


def unit(vectors: Array) -> Floats:
    """`vectors` at length 1 along the last axis; a zero vector stays zero."""
    return np.asarray(vectors / np.maximum(lengths(vectors), np.float32(1e-30))[..., None], np.float32)


def starts_of(counts: Array | list[int]) -> Ints:
    """Where each of consecutive runs of these lengths starts, and where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.int32)
    np.add.accumulate(counts, out=starts[1:], dtype=np.int32)
    return starts


def evenly(count: int, most: int) -> list[int]:
    """Up to `most` of so many indices, evenly spread."""
    size = min(count, most)
    return [index * count // size for index in range(size)]


def in_runs(starts: Ints, chosen: Array) -> tuple[Mask, Ints]:
    """Which items belong to the runs at these rising indices, and where those runs start once they are alone."""
    counts = np.diff(starts)
    return np.repeat(np.isin(np.arange(len(counts)), chosen), counts), starts_of(counts[chosen])


def quantile(values: Array, share: float) -> float:
    """As `np.quantile` of a row of numbers, which takes a tenth of a millisecond however few they are."""
    place = share * (len(values) - 1)
    below, above = np.sort(values)[[math.floor(place), math.ceil(place)]].tolist()
    return float(below + (above - below) * (place % 1))


def percent_of_range(values: Array, percent: float) -> float:
    """The dissertation's thresholds: a percentage of the way from the smallest value to the largest."""
    low, high = float(values.min()), float(values.max())
    return low + (high - low) * percent / 100


def disc(radius: float) -> Ints:
    """(row, col) offsets within `radius` of the origin, nearest first, so the origin leads."""
    reach = int(radius)
    offsets = np.indices((2 * reach + 1,) * 2, np.int32).reshape(2, -1).T - reach
    distance = np.hypot(*offsets.T)
    order = np.argsort(distance, kind="stable")
    return np.asarray(offsets[order[distance[order] <= radius]], np.int32)


def check_shapes(*expected: tuple[Array | Strips, tuple[int | None, ...]]) -> None:
    """Each (array, shape), where None stands for any length but 0."""
    for array, shape in expected:
        fits = (own > 0 if wanted is None else own == wanted for own, wanted in zip(array.shape, shape, strict=False))
        if len(array.shape) != len(shape) or not all(fits):
            raise ValueError(f"an array of shape {array.shape} does not fit the others")


def check_range(values: Array, low: float, high: float) -> None:
    if values.size and not low <= values.min() <= values.max() <= high:
        raise ValueError(f"a value is not a number from {low:g} to {high:g}")


def check_starts(starts: Array, count: int) -> None:
    """That they cut `count` items into runs, none of them empty."""
    if (
        starts.ndim != 1
        or not len(starts)
        or starts[0] != 0
        or starts[-1] != count
        or (starts[1:] <= starts[:-1]).any()
    ):
        raise ValueError("the starts do not fit what they divide")


def check_indices(indices: Iterable[tuple[Array, int]]) -> None:
    """Kernels index without checks, so a record checks each (array, limit) of indices when it is made."""
    if any(array.size and not 0 <= array.min() <= array.max() < limit for array, limit in indices):
        raise ValueError("an index is out of range")
