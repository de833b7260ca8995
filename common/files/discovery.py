"""Finding the files that a command's arguments mean, and the object that each one shows."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from common.errors import DylinkError

# Formats that cannot be read are found too, so that they are reported and not silently left out.
UNREADABLE = {
    **dict.fromkeys((".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2"), "camera raw"),
    ".jxl": "JPEG XL",
    ".dcm": "DICOM",
}
IMAGES = frozenset(UNREADABLE) | {
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".tif", ".tiff", ".btf", ".bmp", ".dib"),
    *(".gif", ".webp", ".avif", ".jp2", ".j2k", ".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".tga", ".pcx"),
    *(".heic", ".heif", ".hif"),
}
VIDEOS = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mts", ".3gp", ".ogv"})
HDF5 = frozenset({".h5", ".hdf5"})
_DROPPINGS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


@dataclass(frozen=True)
class Found:
    path: Path  # as given or found
    relative: Path  # below the folder that all the arguments share; unique within a call
    name: str  # the object: the first subfolder, or else the file's stem

    @property
    def source(self) -> str:
        return self.relative.as_posix()

    def __str__(self) -> str:
        return str(self.path)


def absolute(path: Path) -> Path:
    """Unlike with `resolve`, links keep their names."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def common_folder(arguments: Sequence[Path]) -> Path:
    """The deepest that holds them all. It has no parts if they lie on different drives."""
    folders = [absolute(path if path.is_dir() else path.parent).parts for path in arguments]
    return Path(*(names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))


def discover(arguments: Sequence[Path], suffixes: frozenset[str] = IMAGES, name: str | None = None) -> Iterator[Found]:
    """Each file argument, and each folder's files with these suffixes, recursively and sorted.

    A missing file is passed on, to fail when it is read, so that a batch carries on past it.
    With a `name` they all show that object.
    """
    shared = len(common_folder(arguments).parts)
    count = 0
    for given in arguments:
        parts = absolute(given).parts
        base = Path(*parts[shared:]) if shared else Path(parts[0].strip(":\\"), *parts[1:])
        if given.is_dir():
            for below in _walk(given, (), suffixes, frozenset()):
                count += 1
                own = below[0] if len(below) > 1 else base.name or Path(below[0]).stem
                yield Found(given.joinpath(*below), base.joinpath(*below), name or own)
        else:
            count += 1
            yield Found(given, base, name or base.parent.name or given.stem)
    if not count:
        noun = "images" if suffixes == IMAGES else "HDF5 files"
        raise DylinkError(f"{', '.join(map(str, arguments))}: no {noun} found")


def _walk(
    top: Path, below: tuple[str, ...], suffixes: frozenset[str], ancestors: frozenset[Path]
) -> Iterator[tuple[str, ...]]:
    folder = top.joinpath(*below)
    if (real := folder.resolve()) in ancestors:  # a link back up the tree
        return
    try:
        with os.scandir(folder) as entries:
            listing = sorted((entry.name, entry.is_dir()) for entry in entries)
    except OSError:
        if not below:
            raise
        yield below  # reading it reports the cause
        return
    for name, is_folder in listing:
        if name.startswith(".") or name in _DROPPINGS:
            continue
        if is_folder:
            yield from _walk(top, (*below, name), suffixes, ancestors | {real})
        elif name[name.rfind(".") :].lower() in suffixes:
            yield (*below, name)
