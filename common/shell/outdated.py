"""Setting a stage's own outputs aside once their inputs are gone, so that later stages do not take them up."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from common import store
from common.errors import DylinkError
from common.files.discovery import HDF5, common_folder, discover
from common.shell import console

FOLDER = ".outdated"  # hidden, so that no stage looks into it


def set_aside(inputs: Sequence[Path], out: Path, kind: str) -> None:
    """Those files of this kind under `out` that were made from a file in one of the input folders that is gone."""
    folders, root = [path.resolve() for path in inputs if path.is_dir()], common_folder(inputs)
    moved = []
    with suppress(DylinkError):  # there is no output at all
        for found in discover([out], HDF5) if folders and out.is_dir() else ():
            mirrored = root / found.relative
            if not (mirrored.exists() or mirrored.with_suffix("").exists()) and _is_orphan(found.path, folders, kind):
                _move(found.path, out / FOLDER / found.relative)
                moved.append(found.source)
    if moved:
        console.note(f"{out / FOLDER}: holds {len(moved)} more whose inputs are gone: {console.some(moved)}")


def _is_orphan(path: Path, folders: list[Path], kind: str) -> bool:
    """A file of format 1 knows only its photograph."""
    try:
        own_kind, provenance = store.header(path)
    except DylinkError:
        return False
    origin = Path(os.path.normpath(path.resolve().parent / (provenance.origin or provenance.image or ".")))
    is_ours = not provenance.origin or any(origin.is_relative_to(folder) for folder in folders)
    return own_kind == kind and is_ours and not os.path.lexists(origin)


def _move(path: Path, target: Path) -> None:
    """Nothing that was set aside before is replaced."""
    target.parent.mkdir(parents=True, exist_ok=True)
    names = (target.with_stem(target.stem + f"-{number}" * (number > 1)) for number in count(1))
    path.rename(next(each for each in names if not each.exists()))
