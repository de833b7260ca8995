"""HDF5 files. A record is a dataclass; its fields become datasets, attributes and groups by their types."""

import hashlib
import json
import os
import typing
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import h5py
import numpy as np

from common.arrays import Array, Bytes, Strips, strips
from common.atomic import replacing
from common.errors import DylinkError
from common.parameters import Parameters

FORMAT_VERSION = 1
STREAMED = {"streamed": True}  # field metadata: `opened` leaves this array on disk, as `Strips`


class Record:
    """What a file holds. Subclasses are dataclasses."""

    kind: ClassVar[str]

    def summary(self) -> dict[str, Any]:
        """The facts that `info` prints."""
        raise NotImplementedError


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Provenance:
    """The root attributes that say how a file came to be."""

    history: tuple[str, ...] = ()
    fingerprint: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    image: str = ""  # the path from this file to the photograph that it was made from, if there is just one


@dataclass(frozen=True)
class Deflated:
    """Equal-sized 8-bit pictures, kept compressed in memory. In a file they are an ordinary gzip dataset."""

    shape: tuple[int, ...]
    chunks: tuple[bytes, ...]

    @staticmethod
    def pack(picture: Bytes) -> bytes:
        return zlib.compress(picture.tobytes(), 1)

    def __getitem__(self, index: int) -> Bytes:
        try:
            return np.frombuffer(zlib.decompress(self.chunks[index]), np.uint8).reshape(self.shape)
        except (zlib.error, ValueError) as error:
            raise DylinkError(f"stored picture {index} is damaged") from error


def digest(*parts: Array | bytes | str) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part) if isinstance(part, str) else part
        hasher.update(hashlib.sha256(data if isinstance(data, bytes) else data.tobytes()).digest())
    return hasher.hexdigest()[:16]


def as_utf8(text: str) -> str:
    """`text` with any bytes of a file name that are not UTF-8 spelled out."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def settings(*groups: Parameters) -> dict[str, Any]:
    return {type(group).__name__: asdict(group) for group in groups}


def write(path: Path, record: Record, provenance: Provenance | None = None, durable: bool = False) -> None:
    """Write `record` whole or not at all. Only a file of the same kind is replaced."""
    provenance = provenance or Provenance()
    check_replaceable(path, type(record))
    with replacing(path, durable) as temporary, _created(temporary) as file:
        file.attrs.update(
            kind=record.kind,
            format_version=FORMAT_VERSION,
            parameters=json.dumps(provenance.parameters),
            history=as_utf8("\n".join(provenance.history)),
            fingerprint=provenance.fingerprint,
            image=as_utf8(provenance.image),
        )
        _write_fields(file, record)


@contextmanager
def _created(path: Path) -> Iterator[h5py.File]:
    # Unbuffered, so that a full disk fails the write that meets it: HDF5 cannot recover from a
    # dataset that fails to close.
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_sieve_buf_size(0)
    access.set_file_locking(False, True)
    access.set_fclose_degree(h5py.h5f.CLOSE_STRONG)
    file = h5py.File(h5py.h5f.create(os.fsencode(path), h5py.h5f.ACC_TRUNC, fapl=access))
    try:
        yield file
    finally:
        try:
            file.close()
        except RuntimeError as error:
            raise OSError("the disk is full or failing") from error


def _write_fields(group: h5py.Group, record: Any) -> None:
    for each in fields(record):
        name, value = each.name, getattr(record, each.name)
        if isinstance(value, Strips):
            dataset = group.create_dataset(name, value.shape, value.dtype)
            for rows in strips(value):
                dataset[rows] = value[rows]
        elif isinstance(value, Deflated):
            shape, chunk = (len(value.chunks), *value.shape), (1, *value.shape)
            dataset = group.create_dataset(name, shape, np.uint8, chunks=chunk, compression="gzip")
            for index, packed in enumerate(value.chunks):
                dataset.id.write_direct_chunk((index,) + (0,) * len(value.shape), packed)
        elif is_dataclass(value):
            _write_fields(group.create_group(name), value)
        elif isinstance(value, np.ndarray):
            group[name] = value
        elif isinstance(value, tuple):
            group.create_dataset(name, data=[as_utf8(text) for text in value], dtype=h5py.string_dtype())
        elif value is not None:
            group.attrs[name] = as_utf8(value) if isinstance(value, str) else value


@cache
def _field_types(record_type: type) -> dict[str, Any]:
    """Each field's type; of a union, the first member."""
    hints = typing.get_type_hints(record_type)
    return {name: (typing.get_args(hint) or [hint])[0] for name, hint in hints.items()}


def _read_fields(group: h5py.Group, record_type: Any, streaming: bool, pictures: bool) -> Any:
    values: dict[str, Any] = {}
    attributes = dict(group.attrs)
    for each in fields(record_type):
        name, kind = each.name, _field_types(record_type)[each.name]
        if name in attributes:
            value = attributes[name]
            values[name] = value.item() if isinstance(value, np.generic) else value
        elif (item := group.get(name)) is None:
            continue
        elif isinstance(item, h5py.Group):
            values[name] = _read_fields(item, kind, streaming, pictures)
        elif kind is Deflated:
            if not pictures:
                continue
            corner = (0,) * (item.ndim - 1)
            chunks = tuple(item.id.read_direct_chunk((index, *corner))[1] for index in range(len(item)))
            values[name] = Deflated(item.shape[1:], chunks)
        elif kind is str:
            values[name] = tuple(item.asstr()[()])
        elif streaming and each.metadata.get("streamed"):
            values[name] = _on_disk(item)
        else:
            values[name] = item[()]
    return record_type(**values)


def _on_disk(dataset: h5py.Dataset) -> Strips:
    return Strips(dataset.shape, dataset.dtype, lambda start, stop: dataset[start:stop])


@contextmanager
def _checked(path: Path) -> Iterator[h5py.File]:
    """An open file that one of the programs wrote, in a format that this version reads."""
    if path.is_dir():
        raise DylinkError(f"{path}: is a folder, not a file")
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        cause = "the file is cut short or damaged" if "signature" not in str(error) else "not an HDF5 file"
        raise DylinkError(f"{path}: {os.strerror(error.errno) if error.errno else cause}") from error
    with file:
        with _as_damage(path):
            kind, version = file.attrs.get("kind"), file.attrs.get("format_version")
        if not isinstance(kind, str) or not isinstance(version, np.integer):
            raise DylinkError(f"{path}: an HDF5 file, but not one of dylink's")
        if version > FORMAT_VERSION:
            raise DylinkError(
                f"{path}: has format version {version} and this dylink reads up to {FORMAT_VERSION}; upgrade it"
            )
        yield file


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, KeyError, TypeError, ValueError, IndexError) as error:
        raise DylinkError(f"{path}: the file is damaged ({error})") from error


def header(path: Path) -> tuple[str, Provenance]:
    """A file's kind and provenance, without its contents."""
    with _checked(path) as file, _as_damage(path):
        root = dict(file.attrs)
        history = tuple(root["history"].splitlines())
        return root["kind"], Provenance(history, root["fingerprint"], json.loads(root["parameters"]), root["image"])


@contextmanager
def opened(path: Path, *types: type[R], streaming: bool = True, pictures: bool = False) -> Iterator[R]:
    """The record in a file of one of these types. Its streamed fields are readable within the block."""
    with _checked(path) as file:
        kind = file.attrs["kind"]
        by_kind = {each.kind: each for each in types}
        if kind not in by_kind:
            raise DylinkError(f"{path}: is a file of kind '{kind}', not '" + "' or '".join(by_kind) + "'")
        with _as_damage(path):
            record = _read_fields(file, by_kind[kind], streaming, pictures)
        yield record


def read(path: Path, *types: type[R], pictures: bool = True) -> R:
    with opened(path, *types, streaming=False, pictures=pictures) as record:
        return record


def check_replaceable(path: Path, record_type: type[Record]) -> Provenance | None:
    """The provenance of the file that writing to `path` would replace. Refuses one of another kind."""
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return None
    try:
        kind, provenance = header(path)
    except DylinkError as error:
        raise DylinkError(f"{error}; it is not replaced, so remove it or choose another name") from error
    if kind != record_type.kind:
        raise DylinkError(f"{path}: is a file of kind '{kind}' and is not replaced by a '{record_type.kind}'")
    return provenance


def check_indices(indices: Iterable[tuple[Array, int]]) -> None:
    """Kernels index without checks, so a record checks each (array, limit) of indices when it is made."""
    if any(array.size and not 0 <= array.min() <= array.max() < limit for array, limit in indices):
        raise ValueError("an index is out of range")
