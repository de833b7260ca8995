"""Arrays that stay on the disk, so that a large gallery is built and read in little memory."""

import math
import mmap
import os
import tempfile
import weakref
from typing import Any

import numpy as np

from common.numerics.arrays import Array, Mask, Strips, strips

IN_MEMORY = 32 << 20  # bytes that a spool holds before it takes to a temporary file


class Mapped:
    """A file whose parts are mapped when they are asked for, and let go after use. It keeps the file open."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = os.dup(descriptor)
        weakref.finalize(self, os.close, self._descriptor)

    def strips(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Strips:
        row_bytes = math.prod(shape[1:]) * dtype.itemsize

        def rows(start: int, stop: int) -> Array:
            first = offset + start * row_bytes
            skip, size = first % mmap.ALLOCATIONGRANULARITY, max(stop - start, 0) * row_bytes
            if not size:
                return np.empty((0, *shape[1:]), dtype)
            mapped = mmap.mmap(self._descriptor, skip + size, access=mmap.ACCESS_COPY, offset=first - skip)
            return np.ndarray((stop - start, *shape[1:]), dtype, mapped, skip)

        return Strips(shape, dtype, rows)


class Spool:
    """Keeps arrays: the first ones in memory, and the rest in a temporary file without a name."""

    def __init__(self) -> None:
        self._held = 0
        self._file: Any = None

    def kept(self, array: Array | Strips) -> Array | Strips:
        """The same values, which no longer depend on any other file."""
        values = array[:]
        self._held += values.nbytes
        if self._held <= IN_MEMORY:
            return values.copy() if isinstance(array, Strips) else values
        offset = self.write(values)
        return self.mapped.strips(offset, values.shape, values.dtype)

    def write(self, values: Array | bytearray) -> int:
        """Append to the file, and return the offset."""
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the spool
            weakref.finalize(self, self._file.close)
            self.mapped = Mapped(self._file.fileno())
        offset: int = self._file.tell()
        self._file.write(values)
        self._file.flush()
        return offset


class Growing:
    """An array that rows are added to until it is taken. Unlike a list to concatenate, it never holds them twice."""

    def __init__(self, may_spill: bool = False) -> None:
        self._bytes = bytearray()
        self._row: np.dtype[Any] | None = None
        self._spool = Spool() if may_spill else None
        self._spilled = 0

    def add(self, array: Array | Strips, chosen: Mask | None = None) -> "Growing":
        """All its rows, or the `chosen` ones."""
        if self._row is None:
            self._row = np.dtype((array.dtype, array.shape[1:]))
        if array.shape[1:] != self._row.shape:
            raise ValueError("the rows differ in shape")
        for part in strips(array):
            rows = array[part] if chosen is None else array[part][chosen[part]]
            self._bytes += np.ascontiguousarray(rows, self._row.base).data
            if len(self._bytes) > IN_MEMORY:
                self._spill()
        return self

    def _spill(self) -> None:
        if self._spool:
            self._spool.write(self._bytes)
            self._spilled += len(self._bytes)
            self._bytes = bytearray()

    def array(self) -> Array:
        """If it may not spill."""
        return np.frombuffer(self._bytes, self._row)

    def rows(self) -> Array | Strips:
        if not (self._spool and self._row and self._spilled):
            return self.array()
        self._spill()
        shape = self._spilled // self._row.itemsize, *self._row.shape
        return self._spool.mapped.strips(0, shape, self._row.base)
