"""HDF5 files. A record is a dataclass; its fields become datasets, attributes and groups by their types."""

import hashlib
import json
import os
import typing
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import Field, dataclass, field, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from common.errors import DylinkError
from common.files import hdf5
from common.files.atomic import replacing
from common.files.migrations import UPGRADES
from common.numerics.arrays import Array, Bytes, Complexes, Floats, Ints, Shorts, SignedBytes, Strips
from common.parameters import Parameters

PathLike = str | os.PathLike[str]

FORMAT_VERSION = 2
LARGEST = 1e15  # of a real number in a file, so that its square is still one in single precision
STREAMED = {"on disk": "in strips"}  # field metadata: this array can stay on disk as `Strips`
MAPPED = {"on disk": "whole"}  # and this one as one array, which processes then share
_DTYPES: dict[Any, type] = {
    Floats: np.float32,
    Complexes: np.complex64,
    Ints: np.int32,
    Shorts: np.int16,
    Bytes: np.uint8,
    SignedBytes: np.int8,
}
_CAUSES = ("signature", "not an HDF5 file"), ("n't match", "this program has it open with h5py; close it first")


class Record:
    """What a file holds. Subclasses are dataclasses.

    Kernels index without checks. So a record, and each part of one, has a `validate` that is called when it is read
    and that raises a ValueError unless all that they rely on holds.
    """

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
    origin: str | None = None  # likewise, to the file that this stage made it from


@dataclass(frozen=True)
class _Root:
    kind: str
    format_version: int
    parameters: str
    history: str
    fingerprint: str
    image: str
    origin: str | None = None


def digest(*parts: Array | Strips | bytes | str) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part) if isinstance(part, str) else part
        hasher.update(hashlib.sha256(data if isinstance(data, bytes) else np.ascontiguousarray(data[:]).data).digest())
    return hasher.hexdigest()[:16]


def as_utf8(text: str) -> str:
    """`text` with NUL, and any bytes of a file name that are not UTF-8, spelled out."""
    return text.replace("\0", "\\x00").encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def write(path: PathLike, record: Record, provenance: Provenance | None = None, durable: bool = False) -> None:
    """Write `record` whole or not at all. Only a file of the same kind is replaced."""
    path, provenance = Path(path), provenance or Provenance()
    check_replaceable(path, type(record))
    root = _Root(
        record.kind,
        FORMAT_VERSION,
        json.dumps(provenance.parameters),
        "\n".join(provenance.history),
        provenance.fingerprint,
        provenance.image,
        provenance.origin,
    )
    with replacing(path, durable) as temporary, hdf5.created(temporary) as file:
        _write_fields(file, root)
        _write_fields(file, record)


@cache
def _layout(record_type: type) -> list[tuple[Field[Any], Any]]:
    """Each field and its type; of a union, the first member."""
    hints = typing.get_type_hints(record_type)
    unions = typing.Union, UnionType
    kinds = {
        name: typing.get_args(hint)[0] if typing.get_origin(hint) in unions else hint for name, hint in hints.items()
    }
    return [(each, kinds[each.name]) for each in fields(record_type)]


def _write_fields(group: hdf5.Group, record: Any) -> None:
    for each, kind in _layout(record.__class__):
        if (value := getattr(record, name := each.name)) is None:
            continue
        if kind in hdf5.SCALARS:
            group.attrs.create(name, as_utf8(value) if kind is str else value, dtype=hdf5.SCALARS[kind])
        elif kind == tuple[str, ...]:
            group[name] = np.array([as_utf8(text) for text in value], hdf5.SCALARS[str])
        elif kind == Sequence[Bytes | Strips]:
            hdf5.write_streams(group.create_group(name), value)
        elif is_dataclass(kind):
            _write_fields(group.create_group(name), value)
        else:
            hdf5.write_array(group, name, value)


class _Reading(NamedTuple):
    version: int
    streaming: bool = False


def _read_fields(group: hdf5.Group, record_type: Any, reading: _Reading) -> Any:
    values: dict[str, Any] = {}
    for each, kind in _layout(record_type):
        name = each.name
        if upgrade := UPGRADES.get(reading.version, {}).get((record_type.__name__, name)):
            values[name] = upgrade(group)
        elif _may_be_absent(record_type, each) and name not in group and name not in group.attrs:
            continue
        elif kind in hdf5.SCALARS:
            values[name] = hdf5.attribute(group, name, kind)
        elif kind == tuple[str, ...]:
            values[name] = tuple(group[name].asstr()[()])
        elif kind == Sequence[Bytes | Strips]:
            values[name] = hdf5.streams(group[name], lazily=reading.streaming)
        elif is_dataclass(kind):
            values[name] = _read_fields(group[name], kind, reading)
        else:
            on_disk = each.metadata.get("on disk") if reading.streaming else None
            array = _read_array(group, name, _DTYPES.get(kind), lazily=bool(on_disk))
            values[name] = array[:] if on_disk == "whole" else array
    record = record_type(**values)
    if hasattr(record, "validate"):
        record.validate()
    return record


def _may_be_absent(record_type: type, field: Field[Any]) -> bool:
    """An optional part; or a parameter that was added since, whose default is what the file was made with."""
    return field.default is None or issubclass(record_type, Parameters)


def _read_array(group: hdf5.Group, name: str, dtype: type | None, lazily: bool) -> Array | Strips:
    """Another tool may have saved it in double precision."""
    array = hdf5.array_on_disk(group, name, dtype) if lazily and dtype else hdf5.array(group, name)
    if isinstance(array, Strips):
        return replace(array, fetch=lambda start, stop: _finite(array.fetch(start, stop), name))
    converted = _finite(array, name).astype(dtype or np.result_type(array, 0.0), casting="same_kind", copy=False)
    if converted.dtype.kind not in "fc" and converted is not array and (converted != array).any():
        raise ValueError(f"{name} holds numbers that are too large")
    return converted


def _finite(values: Array, name: str) -> Array:
    if values.dtype.kind in "fc" and values.size:
        numbers = values.reshape(-1).view(values.real.dtype)
        if not -LARGEST < numbers.min() <= numbers.max() < LARGEST:
            raise _Damage(f"{name} holds NaN, or a number that is too large")
    return values


class _Damage(DylinkError, ValueError):
    """Also found after the file was opened, in an array that is read in parts."""


class File:
    """An open file that one of the programs wrote, in a format that this version reads."""

    def __init__(self, path: Path, group: hdf5.Group) -> None:
        self.path, self._group = path, group
        with self._as_damage():
            if not {"kind", "format_version"} <= group.attrs.keys():
                raise DylinkError(f"{path}: an HDF5 file, but not one of dylink's")
            if (version := hdf5.attribute(group, "format_version", int)) > FORMAT_VERSION:
                raise DylinkError(
                    f"{path}: has format version {version} and this dylink reads up to {FORMAT_VERSION}; upgrade it"
                )
            root = _read_fields(group, _Root, _Reading(version))
            history, parameters = tuple(root.history.splitlines()), json.loads(root.parameters)
        self.version: int = version
        self.kind, self.provenance = (
            root.kind,
            Provenance(history, root.fingerprint, parameters, root.image, root.origin),
        )

    def read(self, *types: type[R], streaming: bool = False) -> R:
        """The record, which is of one of these types.

        With `streaming`, its large arrays stay on the disk until they are used.
        """
        record_type = self.type_among(*types)
        with self._as_damage():
            record: R = _read_fields(self._group, record_type, _Reading(self.version, streaming))
        return record

    def type_among(self, *types: type[R]) -> type[R]:
        """The one that the file holds. Any other kind is an error."""
        by_kind = {each.kind: each for each in types}
        if self.kind not in by_kind:
            raise DylinkError(f"{self.path}: is a file of kind '{self.kind}', not '" + "' or '".join(by_kind) + "'")
        return by_kind[self.kind]

    @contextmanager
    def _as_damage(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise DylinkError(f"{self.path}: the file is damaged ({error})") from error


@contextmanager
def opened(path: Path) -> Iterator[File]:
    if path.exists() and not path.is_file():
        raise DylinkError(f"{path}: " + ("is a folder, not a file" if path.is_dir() else "not an ordinary file"))
    with ExitStack() as stack:
        try:
            group = stack.enter_context(hdf5.opened(path))
        except OSError as error:
            cause = next((cause for words, cause in _CAUSES if words in str(error)), "the file is cut short or damaged")
            raise DylinkError(f"{path}: {os.strerror(error.errno) if error.errno else cause}") from error
        yield File(path, group)


def header(path: Path) -> tuple[str, Provenance]:
    """A file's kind and provenance, without its contents."""
    with opened(path) as file:
        return file.kind, file.provenance


def read(path: PathLike, *types: type[R]) -> R:
    with opened(Path(path)) as file:
        return file.read(*types)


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
