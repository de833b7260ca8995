"""Photographs at working resolution: one, and all those of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from common.arrays import Array, Bytes, Ints
from common.errors import DylinkError
from common.hdf5 import deflated
from common.store import Deflated

CLASSIC_SIDE = 256  # the largest picture that a classic file keeps
BLANK = "has nothing to enrol: the picture is blank"
_TO_RGBA = {1: [0, 0, 0], 2: [0, 0, 0, 1], 3: [0, 1, 2], 4: [0, 1, 2, 3]}
_FROM_RGBA = {1: [0], 2: [0, 3], 3: [0, 1, 2], 4: [0, 1, 2, 3]}


@dataclass(frozen=True)
class View:
    """A part of a photograph, resampled."""

    name: str  # of the object
    source: str  # the photograph's path below the folder that it was found in
    picture: Bytes  # (rows, cols, 1 to 4)
    box: Array  # left, top, width and height of `picture` in the photograph's pixels

    @classmethod
    def whole(cls, name: str, source: str, picture: Bytes, photograph: Array) -> "View":
        """A `picture` that shows all of the `photograph`."""
        return cls(name, source, picture, np.array([0.0, 0, *photograph.shape[1::-1]]))

    def in_photograph(self, points: Array) -> Array:
        """(x, y) points of `picture` in the photograph's pixels; pixel centres are whole numbers in both."""
        return np.asarray(self.box[:2] + (points + 0.5) * self.box[2:] / self.picture.shape[1::-1] - 0.5)


@dataclass(frozen=True)
class Views:
    """Many views as columns. Each picture lies at the top left of an RGBA canvas."""

    names: tuple[str, ...]
    sources: tuple[str, ...]
    shapes: Ints
    boxes: Array
    pictures: Deflated | None = None  # None when a file was read without them

    def __post_init__(self) -> None:
        if not 0 < len(self) == len(self.sources) == len(self.shapes) == len(self.boxes):
            raise ValueError("the views' columns differ in length")

    @classmethod
    def of(cls, view: View, side: int) -> "Views":
        rows, cols, channels = view.picture.shape
        canvas = np.zeros((side, side, 4), np.uint8)
        canvas[:rows, :cols, 3] = 255
        for to, channel in enumerate(_TO_RGBA[channels]):
            canvas[:rows, :cols, to] = view.picture[..., channel]
        pictures = Deflated(canvas.shape, (deflated(canvas),))
        return cls((view.name,), (view.source,), np.array([view.picture.shape], np.int32), view.box[None], pictures)

    @classmethod
    def joined(cls, parts: Sequence["Views"]) -> "Views":
        return cls(
            tuple(name for part in parts for name in part.names),
            tuple(source for part in parts for source in part.sources),
            np.concatenate([part.shapes for part in parts]),
            np.concatenate([part.boxes for part in parts]),
            Deflated(parts[0].stored.shape, tuple(chunk for part in parts for chunk in part.stored.chunks)),
        )

    def taken(self, indices: Array) -> "Views":
        return Views(
            tuple(self.names[index] for index in indices),
            tuple(self.sources[index] for index in indices),
            self.shapes[indices],
            self.boxes[indices],
            Deflated(self.stored.shape, tuple(self.stored.chunks[index] for index in indices)),
        )

    @property
    def stored(self) -> Deflated:
        if self.pictures is None:
            raise DylinkError("this needs the gallery's pictures, and it was loaded without them")
        return self.pictures

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> View:
        rows, cols, channels = self.shapes[index]
        picture = np.take(self.stored[index][:rows, :cols], _FROM_RGBA[channels], axis=2)
        return View(self.names[index], self.sources[index], picture, self.boxes[index])

    def by_object(self) -> dict[str, list[str]]:
        """Each object's photographs."""
        sources: dict[str, list[str]] = {}
        for name, source in zip(self.names, self.sources, strict=True):
            sources.setdefault(name, []).append(source)
        return sources

    def summary(self) -> dict[str, Any]:
        enrolled = self.by_object()
        return {"objects": len(enrolled), "views": len(self), "enrolled": enrolled}
