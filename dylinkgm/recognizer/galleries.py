"""A gallery's file."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from common import store
from common.graphs import ModelGraph
from common.pose.constellations import PoseModel
from dylinkgm.recognizer.method import AnyMethod, Enrolled
from dylinkgm.recognizer.registry import METHODS, method_named


@dataclass(frozen=True)
class GalleryFile(store.Record):
    """One model, in the field that has its method's name. A model holds its map and its views."""

    kind: ClassVar[str] = "gallery"
    seed: int
    trained_on: int  # the views that there were when the map was learned
    pose: PoseModel | None = None
    classic: ModelGraph | None = None

    def __post_init__(self) -> None:
        if sum(getattr(self, name) is not None for name in METHODS) != 1:
            raise ValueError("a gallery holds one model")

    @classmethod
    def of(cls, method: str, model: Any, seed: int, trained_on: int) -> "GalleryFile":
        return cls(seed, trained_on, **{method: model})

    @property
    def method(self) -> str:
        return next(name for name in METHODS if getattr(self, name) is not None)

    @property
    def model(self) -> Enrolled:
        model: Enrolled = getattr(self, self.method)
        return model

    def summary(self) -> dict[str, Any]:
        return self.model.summary()


def chain_of(method: str, file: store.File) -> AnyMethod:
    """With the parameters that the file records."""
    chain: AnyMethod = method_named(method).recorded(file.provenance.parameters)
    return chain


def read_model(path: Path) -> tuple[AnyMethod, Enrolled]:
    """The model in a model file or a gallery, without its pictures; and its method."""
    methods = {resolve_name(entry.model): name for name, entry in METHODS.items()}
    with store.opened(path) as file:
        record = file.read(*methods, GalleryFile, streaming=True)
        if isinstance(record, GalleryFile):
            return chain_of(record.method, file), record.model
        return chain_of(methods[type(record)], file), record
