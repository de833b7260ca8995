"""Attributes, datasets and groups, through h5py's low-level calls.

A stage's file is a few dozen small items, and h5py's `File` takes four times as long over each.
"""

import mmap
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py import h5a, h5d, h5f, h5g, h5i, h5p, h5s, h5t

from common.numerics.arrays import Array, Bytes, Strips, strips

SCALARS = {str: h5py.string_dtype(), bool: np.dtype(bool), int: np.dtype(np.int64), float: np.dtype(np.float64)}

_ACCESS = h5p.create(h5p.FILE_ACCESS)
# Unbuffered, so that a full disk fails the write that meets it: HDF5 cannot recover from a dataset that fails to close.
_ACCESS.set_sieve_buf_size(0)
_ACCESS.set_file_locking(False, True)
_ACCESS.set_fclose_degree(h5f.CLOSE_STRONG)
_ACCESS.set_alignment(4096, 64)  # of large datasets, for mapping them
_UNDATED = h5p.create(h5p.DATASET_CREATE)
_UNDATED.set_obj_track_times(False)
_SCALAR = h5s.create(h5s.SCALAR)


@contextmanager
def created(path: Path) -> Iterator["Group"]:
    file = h5f.create(os.fsencode(path), h5f.ACC_TRUNC, fapl=_ACCESS)
    try:
        yield Group(file)
    finally:
        try:
            file.close()
        except RuntimeError as error:
            raise OSError("the disk is full or failing") from error


@contextmanager
def opened(path: Path) -> Iterator["Group"]:
    with closing(h5f.open(os.fsencode(path), h5f.ACC_RDONLY, fapl=_ACCESS)) as file:
        yield Group(file)


class Group:
    def __init__(self, id: h5g.GroupID) -> None:
        self.id = id

    def has(self, name: str) -> bool:
        return bool(h5a.exists(self.id, name.encode()) or self.id.links.exists(name.encode()))

    def group(self, name: str) -> "Group":
        return Group(h5g.open(self.id, name.encode()))

    def new_group(self, name: str) -> "Group":
        return Group(h5g.create(self.id, name.encode()))

    def attribute(self, name: str, kind: type) -> Any:
        """`kind` is one of SCALARS."""
        attribute, value = h5a.open(self.id, name.encode()), np.empty((), SCALARS[kind])
        if attribute.get_space().get_simple_extent_npoints() != 1:  # `read` would not check
            raise ValueError(f"{name} is not one value")
        attribute.read(value, _types(value.dtype)[1])
        return value.item().decode() if kind is str else value.item()

    def write_attribute(self, name: str, kind: type, value: Any) -> None:
        in_file, in_memory = _types(SCALARS[kind])
        h5a.create(self.id, name.encode(), in_file, _SCALAR).write(np.array(value, SCALARS[kind]), in_memory)

    def array(self, name: str) -> Array:
        dataset = h5d.open(self.id, name.encode())
        values = np.empty(dataset.shape, _dtype(dataset.get_type().encode()).newbyteorder("="))
        dataset.read(h5s.ALL, h5s.ALL, values, _types(values.dtype)[1])
        return values

    def array_on_disk(self, name: str, wanted: type) -> Array | Strips:
        """Rows are mapped, not copied. Only a dataset that another tool has repacked or converted is read whole."""
        dataset = h5d.open(self.id, name.encode())
        shape, dtype, offset = dataset.shape, _dtype(dataset.get_type().encode()), dataset.get_offset()
        if offset is None or dtype != wanted:
            return self.array(name)

        def rows(start: int, stop: int) -> Array:
            mapped = mmap.mmap(h5i.get_file_id(dataset).get_vfd_handle(), 0, access=mmap.ACCESS_READ)
            return np.ndarray(shape, dtype, mapped, offset)[start:stop]

        rows(0, 0)  # fails now if the file is too short
        return Strips(shape, dtype, rows)

    def write_array(self, name: str, array: Array | Strips) -> None:
        in_file, in_memory = _types(array.dtype)
        dataset = h5d.create(self.id, name.encode(), in_file, h5s.create_simple(array.shape), _UNDATED)
        if isinstance(array, Strips):
            for rows in strips(array):
                space, shape = dataset.get_space(), (rows.stop - rows.start, *array.shape[1:])
                space.select_hyperslab((rows.start, *[0] * (len(shape) - 1)), shape)
                dataset.write(h5s.create_simple(shape), space, array[rows], in_memory)
        else:
            dataset.write(h5s.ALL, h5s.ALL, np.ascontiguousarray(array), in_memory)

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(self.dataset(name).asstr()[()])

    def write_texts(self, name: str, texts: Sequence[str]) -> None:
        self.write_array(name, np.array(texts, SCALARS[str]))

    def dataset(self, name: str) -> h5py.Dataset:
        return h5py.Group(self.id)[name]

    def streams(self, name: str, mapped: bool) -> tuple[Bytes, ...]:
        """Byte strings of different lengths. If they are `mapped`, each is read when it is first used."""
        group = self.group(name)
        values = (group.array_on_disk("bytes", np.uint8) if mapped else group.array("bytes"))[:]
        return tuple(np.split(values.astype(np.uint8, casting="safe", copy=False), group.array("starts")[1:-1]))

    def write_streams(self, name: str, streams: Sequence[Bytes]) -> None:
        group, streams = self.new_group(name), list(streams)
        starts = np.cumsum([0, *map(len, streams)])
        group.write_array("starts", starts)
        dataset = h5py.Group(group.id).create_dataset("bytes", (starts[-1],), np.uint8)
        for start, stream in zip(starts, streams, strict=False):
            dataset[start : start + len(stream)] = stream


@cache
def _types(dtype: np.dtype[Any]) -> tuple[h5t.TypeID, h5t.TypeID]:
    """In a file, and in memory."""
    return h5t.py_create(dtype, logical=True), h5t.py_create(dtype)


@cache
def _dtype(encoded: bytes) -> np.dtype[Any]:
    dtype: np.dtype[Any] = h5t.decode(encoded).dtype
    if dtype.kind not in "iufc":
        raise TypeError("an array does not hold numbers")
    return dtype
