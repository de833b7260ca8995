"""A gallery's file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from common import store
from common.graphs import ModelGraph
from common.pose.constellations import PoseModel

Model = PoseModel | ModelGraph


@dataclass(frozen=True)
class GalleryFile(store.Record):
    """One of the two models, each of which holds its map and its views."""

    kind: ClassVar[str] = "gallery"
    seed: int
    trained_on: int  # the views that there were when the map was learned
    pose: PoseModel | None = None
    classic: ModelGraph | None = None

    def __post_init__(self) -> None:
        if (self.pose is None) == (self.classic is None):
            raise ValueError("a gallery holds one model")

    @property
    def model(self) -> Model:
        model = self.pose or self.classic
        assert model is not None
        return model

    def summary(self) -> dict[str, Any]:
        return self.model.summary()


def read_model(path: Path) -> Model:
    """The model in a model file or a gallery, without its pictures."""
    record: Any = store.read(path, ModelGraph, PoseModel, GalleryFile, pictures=False)
    model: Model = record.model if isinstance(record, GalleryFile) else record
    return model


def method_of(model: Model) -> str:
    return "pose" if isinstance(model, PoseModel) else "classic"
