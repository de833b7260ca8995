"""The photographs to enrol: which they are, and what the user says of them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from common.errors import DylinkError
from common.files.discovery import discover
from common.files.images import Pixels
from common.files.reading import ImageLike, read_image
from common.numerics.arrays import Array
from common.store import PathLike, as_utf8
from dylinkgm.recognizer import naming

Photographs = PathLike | Iterable[PathLike] | Mapping[str, ImageLike | Iterable[ImageLike]]


@dataclass(frozen=True)
class Marking:
    """Where the user says that the object is."""

    polygons: tuple[Array, ...] = ()  # each (corners, 2): x and y from the top left corner. None means the whole frame
    size: tuple[float, float] | None = None  # the width and height of the image that they were drawn on


@dataclass(frozen=True)
class Photograph:
    name: str  # of the object
    source: str  # what its view is called
    image: ImageLike
    marking: Marking | None = None
    is_named_by_file: bool = False

    def __post_init__(self) -> None:
        for field in ("name", "source"):
            object.__setattr__(self, field, as_utf8(getattr(self, field)))

    def opened(self) -> "Opened":
        return Opened(self, read_image(self.image))

    def __str__(self) -> str:
        return os.fspath(self.image) if isinstance(self.image, str | os.PathLike) else self.source


@dataclass(frozen=True, eq=False)
class Opened:
    """A photograph that has been read."""

    photograph: Photograph
    pixels: Pixels

    def __str__(self) -> str:
        return str(self.photograph)


def listed(photographs: Photographs, name: str | None = None) -> list[Photograph]:
    """Files and folders, or each object's images by its name. `name` makes them all one object."""
    if isinstance(photographs, Mapping):
        by_name: Mapping[str, Any] = photographs
        return [
            Photograph(name or str(key), _source(image, f"{key}/{index}"), image)
            for key, views in by_name.items()
            for index, image in enumerate([views] if _is_one_image(views) else views)
        ]
    paths: list[Any] = [photographs] if _is_one_image(photographs) else list(photographs)  # type: ignore[arg-type]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise DylinkError('images that are not files need their objects\' names: pass {"name": [image, ...]}')
    paths = [Path(path) for path in paths]
    found = list(discover(paths, name=name)) if paths else []
    if not name:
        naming.check_arguments(paths, found)
    return [
        Photograph(each.name, each.source, each.path, is_named_by_file=not name and len(each.relative.parts) == 1)
        for each in found
    ]


def _is_one_image(views: object) -> bool:
    return isinstance(views, str | bytes | bytearray | memoryview | np.ndarray) or not isinstance(views, Iterable)


def _source(image: ImageLike, otherwise: str) -> str:
    return Path(image).name if isinstance(image, str | os.PathLike) else otherwise
