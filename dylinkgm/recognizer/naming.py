"""Refusing a call whose paths could name the objects in two ways."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from common.errors import ParameterError
from common.files.discovery import Found


def check_arguments(paths: Sequence[Path], found: list[Found]) -> None:
    """Several arguments are parts of the folder that holds them all. These calls do not look like that."""
    folders, given = [path for path in paths if path.is_dir()], set(paths)
    by_folder = [each for each in found if each.path in given and len(each.relative.parts) > 1]
    if folders and by_folder:
        _refuse(by_folder[0])
    stems = Counter(each.path.stem for each in by_folder)
    is_one_each = len({each.name for each in by_folder}) == len(stems) == len(by_folder)
    if is_one_each and (
        worded := [each for each in by_folder if each.path.stem.isalpha() and each.path.stem != each.name]
    ):
        _refuse(worded[0])
    for folder in folders if len(paths) > 1 else ():
        inside = [each for each in found if each.path.is_relative_to(folder)]
        loose = [each for each in inside if each.path.parent == folder and each.name != each.path.stem]
        if loose and len(loose) < len(inside):
            _refuse(loose[0])


def _refuse(found: Found) -> NoReturn:
    path, stem, name = (shlex.quote(str(each)) for each in (found.path, found.path.stem, found.name))
    raise ParameterError(
        f"{found}: could show {found.path.stem} or {found.name}. Give one folder at a time, with --add, and then "
        f"`dylinkgm enroll {path} -o GALLERY --add --name {stem}`, or the same with `--name {name}`"
    )


def refuse_merger(path: Path, name: str) -> NoReturn:
    """An image that is named by its file, and is unlike the enrolled object of that name."""
    file, folder = shlex.quote(str(path)), shlex.quote(str(path.parent))
    as_one = f"dylinkgm enroll {folder} -o GALLERY --add --name {shlex.quote(path.absolute().parent.name)}"
    as_view = f"dylinkgm enroll {file} -o GALLERY --add --name {shlex.quote(name)}"
    raise ParameterError(
        f"{path}: is unlike the enrolled {name}. If its folder is one object, type `{as_one}`; "
        f"if it is another view of {name}, `{as_view}`"
    )
