"""HDF5 files through h5py: opening them safely, and the arrays that are too large to copy."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from common.numerics.arrays import Array, Bytes, Strips, check_starts, strips
from common.numerics.spools import Mapped

T = TypeVar("T")
WORTH_MAPPING = 32 << 20  # bytes
Group = Any  # an h5py.Group
SCALARS = {str: h5py.string_dtype(), bool: np.dtype(bool), int: np.dtype(np.int64), float: np.dtype(np.float64)}


@contextmanager
def created(path: Path) -> Iterator[Group]:
    """Unbuffered, which `h5py.File` has no option for: HDF5 cannot recover if a full disk fails a closing dataset."""
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_sieve_buf_size(0)
    access.set_file_locking(False, True)
    access.set_alignment(4096, 64)  # of large datasets, for mapping them
    file = h5py.File(h5py.h5f.create(os.fsencode(path), h5py.h5f.ACC_TRUNC, fapl=access))
    try:
        yield file
    finally:
        try:
            file.close()
        except RuntimeError as error:
            raise OSError("the disk is full or failing") from error


def opened(path: Path) -> h5py.File:
    """Without a lock: a file is never changed in place."""
    return h5py.File(path, "r", locking=False)


def attribute(group: Group, name: str, kind: type[T]) -> T:
    """`kind` is one of SCALARS."""
    value = np.asarray(group.attrs[name])
    if value.size != 1:
        raise ValueError(f"{name} is not one value")
    convert: Callable[[object], T] = kind
    return convert(value.item().decode() if isinstance(value.item(), bytes) else value.item())


def array(group: Group, name: str) -> Array:
    dataset = group[name]
    if dataset.dtype.kind not in "iufc":
        raise TypeError(f"{name} does not hold numbers")
    return np.asarray(dataset[()], dataset.dtype.newbyteorder("="))


def array_on_disk(group: Group, name: str, wanted: type) -> Array | Strips:
    """Rows are mapped, not copied. A dataset that is small, or that another tool has repacked, is read whole."""
    dataset = group[name]
    if (mapped := _mapped(dataset, wanted)) is None:
        return array(group, name)
    return mapped.strips(dataset.id.get_offset(), dataset.shape, dataset.dtype)


def _mapped(dataset: Any, wanted: type) -> Mapped | None:
    offset = dataset.id.get_offset()
    if offset is None or dataset.dtype != wanted or dataset.nbytes <= WORTH_MAPPING:
        return None
    if offset + dataset.nbytes > dataset.file.id.get_filesize():
        raise ValueError("an array is cut short")
    return Mapped(dataset.file.id.get_vfd_handle())


def write_array(group: Group, name: str, values: Array | Strips) -> None:
    dataset = group.create_dataset(name, values.shape, values.dtype)
    for rows in strips(values):
        dataset[rows] = values[rows]


def streams(group: Group, lazily: bool) -> tuple[Bytes | Strips, ...]:
    """Byte strings of different lengths. `lazily`, each is read when it is used."""
    dataset, ends = group["bytes"], array(group, "starts")
    check_starts(ends, len(dataset))
    if lazily and (mapped := _mapped(dataset, np.uint8)):
        offset = dataset.id.get_offset()
        return tuple(
            mapped.strips(offset + start, (stop - start,), dataset.dtype) for start, stop in pairwise(ends.tolist())
        )
    return tuple(np.split(array(group, "bytes").astype(np.uint8, casting="safe", copy=False), ends[1:-1]))


def write_streams(group: Group, values: Sequence[Bytes | Strips]) -> None:
    values = list(values)
    group["starts"] = starts = np.cumsum([0, *(each.shape[0] for each in values)])
    dataset = group.create_dataset("bytes", (starts[-1],), np.uint8)
    for start, stream in zip(starts, values, strict=False):
        dataset[start : start + stream.shape[0]] = stream[:]
