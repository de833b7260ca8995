"""Photographs at working resolution: one, and all those of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Ints, Strips, check_range, check_shapes, deflated, inflated
from common.numerics.spools import Spool

CLASSIC_SIDE = 256  # the largest picture that a classic file keeps
LONGEST_PICTURE = 20_000
BLANK = "has nothing to enrol: the picture is blank"


class Outline(StrEnum):
    """What told the object from its surroundings, in a view of the pose method."""

    ALPHA = "alpha"
    BACKDROP = "plain backdrop"
    USER = "user"  # a box, a polygon, or the whole frame
    FRAME = "guess: whole frame"
    FIGURE = "guess: what stands out"
    RECURRING = "guess: what recurs"
    CHANGED = "guess: what is new to the place"


GUESSES: dict[str, str] = {
    Outline.FRAME: "the whole frame",
    Outline.FIGURE: "what stands out near the middle",
    Outline.RECURRING: "what its other photographs show too",
    Outline.CHANGED: "what other photographs of the same place lack",
}
ROUGH = Outline.USER, *GUESSES  # these do not follow the object's edge, so no other backdrop can be put behind it


class Clues(NamedTuple):
    """What other photographs say of one. Each is a map from 0 to 1, of any size, that spans it."""

    recurring: Floats | None = None  # photographs of the same object show this too
    surroundings: Floats | None = None  # photographs of other objects show this too


def _check_pictures(shapes: Array, boxes: Array) -> None:
    check_range(shapes[:, :2], 1, LONGEST_PICTURE)
    check_range(shapes[:, 2], 1, 4)
    check_range(boxes[:, :2], -1e9, 1e9)
    check_range(boxes[:, 2:], 1e-3, 1e9)


@dataclass(frozen=True)
class View:
    """A part of a photograph, resampled."""

    name: str  # of the object
    source: str  # the photograph's path below the folder that it was found in
    picture: Bytes  # (rows, cols, 1 to 4)
    box: Array  # left, top, width and height of `picture` in the photograph's pixels
    outlined_by: str | None = None  # an `Outline`
    size: Array | None = None  # the photograph's width and height

    def validate(self) -> None:
        check_shapes((self.picture, (None, None, None)), (self.box, (4,)), (self.frame, (2,)))
        _check_pictures(np.array([self.picture.shape]), self.box[None])

    @classmethod
    def whole(cls, name: str, source: str, picture: Bytes, photograph: Array) -> "View":
        """A `picture` that shows all of the `photograph`."""
        return cls(name, source, picture, np.array([0.0, 0, *photograph.shape[1::-1]]))

    @property
    def frame(self) -> Array:
        """The photograph's width and height, or as far as it is known to reach."""
        return np.asarray(self.box[:2] + self.box[2:] if self.size is None else self.size)

    def in_picture(self, points: Array) -> Array:
        """The inverse of `in_photograph`."""
        return np.asarray((points + 0.5 - self.box[:2]) * self.picture.shape[1::-1] / self.box[2:] - 0.5)

    def in_photograph(self, points: Array) -> Array:
        """(x, y) points of `picture` in the photograph's pixels; pixel centres are whole numbers in both."""
        return np.asarray(self.box[:2] + (points + 0.5) * self.box[2:] / self.picture.shape[1::-1] - 0.5)


@dataclass(frozen=True)
class Views:
    """Many views as columns."""

    names: tuple[str, ...]
    sources: tuple[str, ...]
    outlined_by: tuple[str, ...]
    originals: tuple[str, ...]  # a digest of each photograph's pixels; empty if it is not known
    shapes: Ints
    boxes: Array
    pictures: Sequence[Bytes | Strips]  # deflated

    def validate(self) -> None:
        check_shapes((self.shapes, (len(self), 3)), (self.boxes, (len(self), 4)))
        _check_pictures(self.shapes, self.boxes)

    def __post_init__(self) -> None:
        if not len(self) or any(len(column) != len(self) for column in self._columns().values()):
            raise ValueError("the views' columns differ in length")

    @classmethod
    def of(cls, view: View, original: str = "", packing: int = 1) -> "Views":
        return cls(
            names=(view.name,),
            sources=(view.source,),
            outlined_by=(str(view.outlined_by or ""),),
            originals=(original,),
            shapes=np.array([view.picture.shape], np.int32),
            boxes=view.box[None],
            pictures=(deflated(view.picture, packing),),
        )

    @classmethod
    def joined(cls, parts: Sequence["Views"]) -> "Views":
        def column(name: str) -> Any:
            pieces = [getattr(part, name) for part in parts]
            if isinstance(pieces[0], np.ndarray):
                return np.concatenate(pieces)
            return tuple(item for piece in pieces for item in piece)

        return cls(**{name: column(name) for name in parts[0]._columns()})

    def taken(self, indices: Array) -> "Views":
        def chosen(column: Any) -> Any:
            return column[indices] if isinstance(column, np.ndarray) else tuple(column[index] for index in indices)

        return Views(**{name: chosen(column) for name, column in self._columns().items()})

    def kept_in(self, spool: Spool) -> "Views":
        return replace(self, pictures=tuple(map(spool.kept, self.pictures)))

    def _columns(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def objects(self) -> Ints:
        """For each view, a number that stands for its object."""
        return np.unique(self.names, return_inverse=True)[1].astype(np.int32)

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> View:
        picture = inflated(self.pictures[index][:], self.shapes[index])
        return View(self.names[index], self.sources[index], picture, self.boxes[index], self.outlined_by[index] or None)

    def by_object(self) -> dict[str, list[str]]:
        """Each object's photographs."""
        sources: dict[str, list[str]] = {}
        for name, source in zip(self.names, self.sources, strict=True):
            sources.setdefault(name, []).append(source)
        return sources

    def summary(self) -> dict[str, Any]:
        enrolled = self.by_object()
        return {"objects": len(enrolled), "views": len(self), "enrolled": enrolled}
