"""From photographs to a model."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from avq.indexing import sample_of
from common import images, store
from common.batch import Batch
from common.discovery import discover
from common.errors import DylinkError
from common.images import ImageLike
from common.store import PathLike
from common.views import BLANK, Views
from dylinkgm.galleries import Model

Photographs = PathLike | Sequence[PathLike] | Mapping[str, ImageLike | Sequence[ImageLike]]

MAX_VIEWS = 200_000


@dataclass(frozen=True)
class Photograph:
    name: str
    source: str
    image: ImageLike

    def __str__(self) -> str:
        return os.fspath(self.image) if isinstance(self.image, str | os.PathLike) else self.source


def listed(photographs: Photographs, name: str | None = None) -> list[Photograph]:
    """Files and folders, or each object's images by its name. `name` makes them all one object."""
    if isinstance(photographs, Mapping):
        by_name: Mapping[str, Any] = photographs
        return [
            Photograph(
                name or str(key), Path(image).name if isinstance(image, str | os.PathLike) else f"{key}/{index}", image
            )
            for key, views in by_name.items()
            for index, image in enumerate(views if isinstance(views, list | tuple) else [views])
        ]
    paths = [photographs] if isinstance(photographs, str | os.PathLike) else photographs
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise DylinkError('arrays need their objects\' names: pass {"name": [image, ...]}')
    found = discover([Path(path) for path in paths], name=name) if paths else ()
    return [Photograph(each.name, each.source, each.path) for each in found]


def views_of(method: Any, photographs: list[Photograph], batch: Batch) -> list[Views]:
    """Each photograph that can be read, at working resolution."""
    if len(photographs) > MAX_VIEWS:
        raise DylinkError(f"{len(photographs):,} views are more than the limit of {MAX_VIEWS:,}")
    views = list(batch.map(partial(_view, method), photographs, "images"))
    if not views:
        raise DylinkError("there is no image to enrol")
    return views


def _view(method: Any, photograph: Photograph) -> Views:
    view = method.view(
        images.read_image(photograph.image), store.as_utf8(photograph.name), store.as_utf8(photograph.source)
    )
    if (view.picture == view.picture[0, 0]).all():
        raise DylinkError(BLANK)
    return Views.of(view)


def unseen(views: list[Views], old: Views) -> list[Views]:
    """Those that `old` lacks. Pictures are compared unpacked, because not every zlib packs them alike."""
    names = [view.names[0] for view in views]
    shared = set(names) & set(old.names)
    known = {(name, store.digest(old[index].picture)) for index, name in enumerate(old.names) if name in shared}
    return [
        view
        for name, view in zip(names, views, strict=True)
        if name not in shared or (name, store.digest(view[0].picture)) not in known
    ]


def learned(method: Any, views: list[Views], seed: int, batch: Batch) -> Model:
    """A model of these views, with a map of their own."""
    sample = sample_of(len(views))
    studied = list(batch.map(partial(_study, method), [views[index] for index in sample], "views"))
    map = method.learn(studied, len(views), seed)
    known = dict(zip(sample, studied, strict=True))
    return _labelled(method, map, None, (_Pending(view, known.get(index)) for index, view in enumerate(views)), batch)


def extended(method: Any, model: Model, views: list[Views], batch: Batch) -> Model:
    """`model` and these views, labelled with its map."""
    return _labelled(method, model.map, model, (_Pending(view, None) for view in views), batch)


@dataclass(frozen=True)
class _Pending:
    view: Views
    studied: Any

    def __str__(self) -> str:
        return self.view.sources[0]


def _study(method: Any, view: Views) -> Any:
    return method.study(view[0])


def _part(method: Any, map: Any, pending: _Pending) -> Any:
    return method.part(map, pending.view, pending.studied)


def _labelled(method: Any, map: Any, old: Model | None, pending: Iterable[_Pending], batch: Batch) -> Model:
    parts = batch.map(partial(_part, method, map), list(pending), "views")
    first = list(islice(parts, 1))
    if not (first or old):
        raise DylinkError("there is no image to enrol")
    model: Model = method.join(map, old, chain(first, parts))
    return model
