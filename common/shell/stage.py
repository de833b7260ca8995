"""Running a stage over files: where outputs go, what they record, and which are already up to date."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, TypeVar

from common import store
from common.batch import Batch
from common.errors import DylinkError, ParameterError
from common.files.atomic import protect_inputs
from common.files.discovery import HDF5, Found, discover
from common.parameters import Parameters, settings_of
from common.shell import console, outdated
from common.store import File, Provenance, Record

R = TypeVar("R", bound=Record)

HISTORY_LINES = 40


@dataclass(frozen=True)
class Recipe:
    """All that shapes a stage's output, apart from its main inputs."""

    command: str
    product: type[Record]
    parameters: tuple[Parameters, ...]
    also_reads: tuple[Path, ...] = ()
    variant: str = ""  # whatever else sets this output apart

    def provenance(self, inputs: Iterable[Provenance]) -> Provenance:
        history: dict[str, None] = {}
        parameters: dict[str, Any] = {}
        fingerprint = store.digest(_version(), self.product.kind, self.variant, json.dumps(self._settings))
        for source in (*self._also_read, *inputs):  # an input's own parameters outrank those behind its map
            history |= dict.fromkeys(source.history)
            parameters |= source.parameters
            fingerprint = store.digest(fingerprint, source.fingerprint)
        lines = (*list(history)[-HISTORY_LINES:], self.command)
        return Provenance(lines, fingerprint, parameters | self._settings)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return settings_of(self.parameters)

    @cached_property
    def _also_read(self) -> list[Provenance]:
        return [store.header(path)[1] for path in self.also_reads]


@dataclass(frozen=True)
class Call:
    """What a stage command was asked to work on."""

    command: str  # the whole line, for the history
    inputs: Sequence[Path]
    out: Path
    batch: Batch


@cache
def _version() -> str:
    return version("dylink")


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def of_image(found: Found) -> Provenance:
    """An image is known by its bytes and its object's name."""
    if found.path.exists() and not found.path.is_file():
        raise DylinkError(f"{found}: not a readable file")
    with found.path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").digest()
    fingerprint = store.digest(content, found.name, found.source)
    return Provenance(fingerprint=fingerprint, image=str(found.path.resolve()))


def of_file(file: File) -> Provenance:
    """A stage's file is known by its fingerprint; by its size and time if it was saved without one."""
    own = file.provenance
    image = own.image and str(file.path.resolve().parent / own.image)
    return replace(own, image=image, fingerprint=own.fingerprint or _stamp(file.path))


@dataclass(frozen=True)
class Destination:
    """One output for each input: a file itself, or a folder that mirrors the inputs."""

    path: Path
    is_folder: bool

    @classmethod
    def given(cls, path: Path, inputs: Sequence[Path]) -> "Destination":
        is_folder = path.is_dir() or path.suffix.lower() not in HDF5
        if not is_folder and (len(inputs) > 1 or inputs[0].is_dir()):
            raise ParameterError(f"{path}: several inputs need a folder as their output")
        if is_folder and path.is_file():
            raise DylinkError(f"{path}: is a file; the output is a folder, or a file that ends in .h5")
        return cls(path, is_folder)

    def of(self, found: Found, also_reads: tuple[Path, ...]) -> Path:
        """An image keeps its suffix, so that a.png and a.jpg stay apart."""
        suffix = "" if found.relative.suffix.lower() in HDF5 else ".h5"
        target = self.path / f"{found.relative}{suffix}" if self.is_folder else self.path
        protect_inputs(target, (found.path, *also_reads))
        return target


def _path_from(folder: Path, path: Path) -> str:
    """Relative, unless the two lie on different drives."""
    return store.as_utf8(os.path.relpath(path, folder) if path.anchor == folder.anchor else str(path))


@dataclass(frozen=True)
class _Conversion:
    recipe: Recipe
    destination: Destination

    def from_image(self, convert: Callable[[Found], Record], found: Found) -> bool:
        return self._update(found, of_image(found), partial(convert, found), 0)

    def from_file(self, convert: Callable[[File], Record], found: Found) -> bool:
        with store.opened(found.path) as file:
            return self._update(found, of_file(file), partial(convert, file), found.path.stat().st_mtime_ns)

    def _update(self, found: Found, source: Provenance, make: Callable[[], Record], changed: int) -> bool:
        """Whether the output had to be made.

        A file that another tool edits keeps its fingerprint, so the time when it `changed` counts too.
        """
        target = self.destination.of(found, self.recipe.also_reads)
        folder = target.resolve().parent
        image = source.image and _path_from(folder, Path(source.image))
        origin = _path_from(folder, found.path.parent.resolve() / found.path.name)
        provenance = replace(self.recipe.provenance([source]), image=image, origin=origin)
        if old := store.check_replaceable(target, self.recipe.product):
            written = target.stat().st_mtime_ns
            if old.fingerprint == provenance.fingerprint and changed <= written:
                if any(path.stat().st_mtime_ns > written for path in (found.path, *self.recipe.also_reads)):
                    os.utime(target)  # Make goes by the time
                return False
            if self.destination.is_folder and old.image not in ("", image) and (folder / old.image).exists():
                other = (folder / old.image).resolve()
                raise DylinkError(f"{found}: {target} was made from {other}; choose another output folder")
        store.write(target, make(), provenance)
        return True


class Reader(Protocol):
    """A method's part of a stage."""

    READS: tuple[type[Record], ...]


M = TypeVar("M", bound=Reader)


def method_for(call: Call, methods: Sequence[M]) -> M:
    """The one that reads the first readable input, or else the first. It reports the inputs that it cannot use."""
    by_kind = {each.kind: method for method in methods for each in method.READS}
    for found in files(call.inputs, call.out):
        with suppress(DylinkError):
            return by_kind.get(store.header(found.path)[0], methods[0])
    return methods[0]


def files(inputs: Sequence[Path], out: Path | None) -> Iterable[Found]:
    """An output that lies inside an input folder is no input."""
    found, output = discover(inputs, HDF5), out and out.resolve()
    if not output or any(path.resolve().is_relative_to(output) for path in inputs):
        return found
    return (each for each in found if not each.path.resolve().is_relative_to(output))


def convert_images(convert: Callable[[Found], Record], recipe: Recipe, call: Call, name: str | None = None) -> None:
    """One output from each image."""
    conversion = _Conversion(recipe, Destination.given(call.out, call.inputs))
    _count(call.batch.map(partial(conversion.from_image, convert), discover(call.inputs, name=name)), call.out)
    outdated.set_aside(call.inputs, call.out, recipe.product.kind)


def convert_each(convert: Callable[[File], Record], recipe: Recipe, call: Call) -> None:
    """One output from each of an earlier stage's files."""
    conversion = _Conversion(recipe, Destination.given(call.out, call.inputs))
    _count(call.batch.map(partial(conversion.from_file, convert), files(call.inputs, call.out)), call.out)
    outdated.set_aside(call.inputs, call.out, recipe.product.kind)


def _count(outcomes: Iterable[bool], out: Path) -> None:
    made = skipped = 0
    for was_made in outcomes:
        made, skipped = made + was_made, skipped + (not was_made)
    console.note(f"{out}: {made} written" + f", {skipped} up to date" * bool(skipped))


def combine_all(take: Callable[[File], Any], combine: Callable[[list[Any]], R], recipe: Recipe, call: Call) -> None:
    """One output from all the inputs. If any of them fails, an existing output stays as it was."""
    inputs, out, batch = call.inputs, call.out, call.batch
    protect_inputs(out, (*inputs, *recipe.also_reads))
    found = list(files(inputs, out))
    old = store.check_replaceable(out, recipe.product)
    taken = list(batch.map(partial(_with_provenance, take), found))
    if batch.failures and (old or not taken):
        return
    if not taken:
        raise DylinkError(f"{out}: is the only file among the inputs")
    store.write(out, combine([part for _, part in taken]), recipe.provenance(source for source, _ in taken))
    console.note(f"{out}: written from {len(taken)} file{'s' * (len(taken) > 1)}")


def _with_provenance(take: Callable[[File], Any], found: Found) -> tuple[Provenance, Any]:
    with store.opened(found.path) as file:
        return of_file(file), take(file)
