"""From photographs to views."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from common import store
from common.batch import Batch, Failure, attempt
from common.errors import DylinkError, ParameterError
from common.numerics.spools import Spool
from common.shell import console
from common.store import PathLike
from common.views import BLANK, GUESSES, View, Views
from dylinkgm.recognizer import boxes
from dylinkgm.recognizer.method import NOTHING, AnyMethod
from dylinkgm.recognizer.photographs import Marking, Opened, Photograph, Photographs, listed

MAX_VIEWS = 200_000


@dataclass(frozen=True)
class Request:
    """What to enrol. The fields are the arguments of `Gallery.enroll`."""

    photographs: Photographs
    name: str | None
    boxes: PathLike | None
    whole: bool

    def listed(self, method: AnyMethod) -> list[Photograph]:
        if self.boxes and not method.locates:
            raise ParameterError("--boxes needs the pose method")
        photographs = listed(self.photographs, self.name)
        if self.boxes:
            photographs = boxes.marked(photographs, Path(self.boxes), keep_names=bool(self.name))
        if len(photographs) > MAX_VIEWS:
            raise DylinkError(f"{len(photographs):,} views are more than the limit of {MAX_VIEWS:,}")
        return [replace(each, marking=each.marking or Marking()) for each in photographs] if self.whole else photographs


@dataclass(frozen=True)
class _Group:
    """Photographs that are compared with each other."""

    photographs: list[Photograph]
    foil: Photograph | None  # of another object, if they all show one

    def __str__(self) -> str:
        return str(self.photographs[0])


def views_of(method: AnyMethod, photographs: list[Photograph], batch: Batch) -> list[Views]:
    """Each photograph that can be read, at working resolution."""
    groups = list(_groups(photographs, method.siblings))
    views, spool = [], Spool()
    for outcomes in batch.map(partial(_views, method), groups, "groups of photographs"):
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                batch.fail(outcome.message)
            else:
                views.append(outcome.kept_in(spool))
    if not views:
        raise DylinkError(NOTHING)
    return views


def note_guesses(views: list[Views]) -> None:
    """Tell the user what was taken for the object, where the photograph did not make it evident."""
    guessed = False
    for outline, words in GUESSES.items():
        if sources := [view.sources[0] for view in views if view.outlined_by[0] == outline]:
            guessed = True
            console.note(f"Guessed in {len(sources)} of {len(views)}: the object is {words} in {console.some(sources)}")
    if guessed:
        console.note("`dylinkgm show` draws what was taken; --boxes or --whole lets you decide")


def _groups(photographs: list[Photograph], most: int) -> Iterator[_Group]:
    """Each object's photographs in parts of nearly equal size, and small neighbours together."""
    groups: list[list[Photograph]] = []
    for _, run in groupby(photographs, lambda photograph: photograph.name):
        own = list(run)
        parts = math.ceil(len(own) / most)
        if groups and len(groups[-1]) + len(own) <= most:
            groups[-1] += own
        else:
            groups += [own[part * len(own) // parts : (part + 1) * len(own) // parts] for part in range(parts)]
    foil = next((each for each in photographs if each.name != photographs[0].name), None)
    for index, group in enumerate(groups):
        if index and groups[index - 1][-1].name != group[0].name:
            foil = groups[index - 1][-1]
        yield _Group(group, foil if group[0].name == group[-1].name else None)


def _views(method: AnyMethod, group: _Group) -> list[Views | Failure]:
    read = attempt(Photograph.opened, group.photographs)
    opened = [each for each in read if isinstance(each, Opened)]
    views = map(_stored, opened, method.views(opened, group.foil))
    return [each if isinstance(each, Failure) else next(views) for each in read]


def _stored(opened: Opened, view: View | Failure) -> Views | Failure:
    if isinstance(view, Failure):
        return view
    if (view.picture == view.picture[0]).all() and (view.picture[0] == view.picture[0, 0]).all():
        return Failure(f"{opened}: {BLANK}")
    return Views.of(view, store.digest(opened.pixels))
