"""Sets of real photographs, from the folders that their publishers' downloads unpack to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import click
from PIL import Image, ImageOps

from benchmarks.suite import CONDITIONS
from common.files.discovery import discover

Objects = dict[str, list[Path]]

SHOP_VIEWS = 5  # of each carton, in the gallery of shop photographs
COVERS = 50
CAMERAS = ("Canon", "Droid", "E63", "Palm")
THINGS_ENROLLED = 2


@dataclass(frozen=True)
class PhotoSet:
    name: str
    source: str  # sets of one source share their probes, so a rule is fitted without them all
    gallery: Objects
    probes: Objects

    def __post_init__(self) -> None:
        if not (self.gallery and self.probes):
            raise click.ClickException(f"the folder for {self.name} holds none of the set's images")

    def labelled(self) -> list[tuple[str, Path]]:
        return [(name, path) for name, paths in self.probes.items() for path in paths]

    def thinned(self, every: int) -> "PhotoSet":
        probes: Objects = defaultdict(list)
        for name, path in self.labelled()[::every]:
            probes[name].append(path)
        return replace(self, probes=dict(probes))

    def half(self, first: int = 0) -> "PhotoSet":
        """With every second object enrolled, so that the others are strangers."""
        return replace(self, gallery=dict(list(self.gallery.items())[first::2]))


def cartons(folder: Path) -> list[PhotoSet]:
    """The Grocery Store Dataset's packages: {train,test,iconic-images-and-descriptions}/Packages/<kind>/<name>/."""
    iconic, train, test = (
        _by_folder(folder.glob(f"**/{part}/Packages/*/*/*.jpg"))
        for part in ("iconic-images-and-descriptions", "train", "test")
    )
    in_shop = {
        name: [paths[view * len(paths) // SHOP_VIEWS] for view in range(SHOP_VIEWS)] for name, paths in train.items()
    }
    return [PhotoSet("cartons", "cartons", iconic, test), PhotoSet("cartons, in-shop", "cartons", in_shop, test)]


def covers(folder: Path, out: Path) -> list[PhotoSet]:
    """Stanford Mobile Visual Search, the folder dvd_covers: {Reference,Canon,Droid,E63,Palm}/<number>.jpg."""

    def taken_by(*cameras: str) -> Objects:
        objects: Objects = defaultdict(list)
        for camera in cameras:
            for path in sorted(folder.glob(f"{camera}/*.jpg"))[:COVERS]:
                objects[path.stem].append(_shrunk(path, 800, out / "covers" / camera))
        return dict(objects)

    return [PhotoSet("covers", "covers", taken_by("Reference"), taken_by(*CAMERAS))]


def things(folder: Path, out: Path) -> list[PhotoSet]:
    """DreamBooth: <subject>/<number>.jpg. One subject is a drawing, and is left out."""
    subjects = {
        name: [_shrunk(path, 720, out / "things" / name) for path in paths]
        for name, paths in _by_folder(folder.glob("**/[0-9][0-9].jpg")).items()
        if name != "red_cartoon"
    }
    return [_split("things", subjects, THINGS_ENROLLED)]


def faces(folder: Path) -> list[PhotoSet]:
    """The ORL Database of Faces: s<person>/<number>.pgm. The first photograph of each person is enrolled."""
    return [_split("faces", _by_folder(folder.glob("**/s*/*.pgm")), 1)]


def laid_out(folder: Path) -> list[PhotoSet]:
    """Any folder with probes/<object>/ and one or more gallery*/<object>/."""
    probes = objects_in(folder / "probes")
    return [
        PhotoSet(folder.name + gallery.name.removeprefix("gallery"), folder.name, objects_in(gallery), probes)
        for gallery in sorted(folder.glob("gallery*"))
    ]


def studio(folder: Path) -> PhotoSet:
    """A suite of composites, with all its conditions together."""
    probes = objects_in(*(folder / condition for condition in CONDITIONS))
    return PhotoSet(folder.name, folder.name, objects_in(folder / "gallery"), probes)


def objects_in(*folders: Path) -> Objects:
    return _by_folder(found.path for folder in folders for found in discover([folder]))


def _by_folder(paths: Iterable[Path]) -> Objects:
    objects: Objects = defaultdict(list)
    for path in sorted(paths):
        objects[path.parent.name].append(path)
    return dict(sorted(objects.items()))


def _split(name: str, objects: Objects, enrolled: int) -> PhotoSet:
    gallery = {each: paths[:enrolled] for each, paths in objects.items()}
    return PhotoSet(name, name, gallery, {each: paths[enrolled:] for each, paths in objects.items()})


def _shrunk(path: Path, side: int, folder: Path) -> Path:
    """A copy with at most this longer side, or the file itself if it is no larger."""
    with Image.open(path) as image:
        if max(image.size) <= side:
            return path
        folder.mkdir(parents=True, exist_ok=True)
        upright = ImageOps.exif_transpose(image)
        upright.thumbnail((side, side), Image.Resampling.LANCZOS)
        upright.save(folder / path.name, quality=90)
    return folder / path.name
