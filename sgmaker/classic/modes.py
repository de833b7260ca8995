"""Finding the feature images that show one scene in other modes, as `--with` names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common import store
from common.blocks import FeatureImage
from common.errors import DylinkError, ParameterError
from common.files.atomic import protect_inputs
from common.files.discovery import IMAGES, Found
from common.shell import stage


@dataclass(frozen=True)
class Modes:
    scenes: dict[Path, str]  # of each input
    others: tuple[dict[str, Path], ...]  # for each further mode, the file of each scene

    @classmethod
    def of(cls, call: stage.Call, others: Sequence[Path]) -> "Modes":
        """Each of the `others` is a folder that is laid out as the inputs are, or a file beside a single input."""
        if not others:
            return cls({}, ())
        protect_inputs(call.out, others)
        scenes = {found.path: _scene(found) for found in stage.files(call.inputs, call.out)}
        return cls(scenes, tuple(_files_of(other, list(scenes.values()), call.out) for other in others))

    @property
    def fingerprint(self) -> str:
        """It changes with any file of a further mode."""
        paths = [path for files in self.others for path in files.values()]
        return "".join(store.digest(str(path), str(path.stat().st_mtime_ns)) for path in paths)

    def read(self, file: store.File) -> list[FeatureImage]:
        """An input, and its scene in each further mode."""
        modes = [file.read(FeatureImage)]
        for files in self.others:
            if (scene := self.scenes[file.path]) not in files:
                raise DylinkError(f"{file.path}: a folder of --with has no feature image of {scene}")
            modes.append(store.read(files[scene], FeatureImage))
        return modes


def _scene(found: Found) -> str:
    """The file's path without its suffixes, so that a.png.h5 and a.tif.h5 show the same scene."""
    image = found.relative.with_suffix("")
    return (image.with_suffix("") if image.suffix.lower() in IMAGES else image).as_posix()


def _files_of(other: Path, scenes: list[str], out: Path) -> dict[str, Path]:
    if not other.is_dir():
        if len(scenes) > 1:
            raise ParameterError(f"{other}: several inputs need a folder after --with")
        store.header(other)
        return dict.fromkeys(scenes, other)
    files: dict[str, Path] = {}
    for found in stage.files([other], out):
        if (first := files.setdefault(_scene(found), found.path)) != found.path:
            raise DylinkError(f"{first} and {found} have one name, so --with cannot tell which is meant")
    return files
