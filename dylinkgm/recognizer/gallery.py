"""A gallery: enrolled objects, and the questions that it answers."""

import os
import threading
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from avq.parameters import Learning
from common import store
from common.batch import Batch
from common.errors import DylinkError, ParameterError
from common.files.atomic import locked, protect_inputs
from common.files.reading import ImageLike, frames_of, open_image
from common.parameters import settings_of
from common.shell import console
from common.shell.stage import HISTORY_LINES
from common.store import PathLike
from common.views import Views
from dylinkgm.classic.parameters import Shifts
from dylinkgm.matchers import Match, Matcher
from dylinkgm.recognizer import enrolment
from dylinkgm.recognizer.additions import additions, check_mergers
from dylinkgm.recognizer.galleries import GalleryFile, chain_of
from dylinkgm.recognizer.method import AnyMethod, Enrolled
from dylinkgm.recognizer.photographs import Photographs
from dylinkgm.recognizer.registry import DEFAULT, method_named, threshold_for
from dylinkgm.results import Recognition

if TYPE_CHECKING:
    from PIL import Image

    from dylinkgm.recognizer.explanation import Explanation

__all__ = ["Batch", "DylinkError", "Gallery"]  # the package offers all three


class Gallery:
    """Enrolled objects. Make one with `enroll` or `load`; threads may share it.

    An image is a path, a file's bytes, a Pillow image or an array. A `threshold` of None is the method's own.
    """

    def __init__(self, chain: AnyMethod, record: GalleryFile, provenance: store.Provenance | None = None) -> None:
        self.chain, self.model, self.seed, self.trained_on = chain, record.model, record.seed, record.trained_on
        self.history = list(provenance.history if provenance else ())
        self._saved_as = {provenance.fingerprint} if provenance else set()
        self._matcher: Matcher[Any, Match] | None = None
        self._changing = threading.RLock()

    @classmethod
    def enroll(
        cls,
        photographs: Photographs,
        method: str | AnyMethod = DEFAULT,
        *,
        name: str | None = None,
        boxes: PathLike | None = None,
        whole: bool = False,
        seed: int = Learning.seed,
        batch: Batch | None = None,
    ) -> "Gallery":
        """From a folder, a list of files and folders, or a mapping of names to images.

        In a folder, a subfolder is an object and its images are views; an image at the top is an object. `name` makes
        them all one object. `boxes` is a COCO file that says where the objects are; with `whole` they fill the frame.
        """
        chain: AnyMethod = method_named(method)() if isinstance(method, str) else method
        batch, seed = batch or Batch(), Learning(seed=seed).seed
        views = enrolment.views_of(chain, enrolment.Request(photographs, name, boxes, whole).listed(chain), batch)
        enrolment.note_guesses(views)
        return cls(chain, GalleryFile.of(chain.name, chain.learned(views, seed, batch), seed, len(views)))

    @classmethod
    def load(cls, path: PathLike, pictures: bool = True) -> "Gallery":
        """Without `pictures`, a large gallery's pictures and labels stay on the disk until they are used."""
        with store.opened(Path(path)) as file:
            record = file.read(GalleryFile, streaming=not pictures)
            return cls(chain_of(record.method, file), record, file.provenance)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Only `force` replaces a gallery other than the one that this was loaded from or saved as."""
        with self._changing:
            self._save(Path(path), force)

    def _save(self, path: Path, force: bool) -> None:
        views = self.model.views
        fingerprint = store.digest(self.method, str(self.seed), *views.names, *views.sources, *views.pictures)
        record = GalleryFile.of(self.method, self.chain.for_storing(self.model), self.seed, self.trained_on)
        settings = {"method": self.method, "seed": self.seed, **settings_of(self.chain.parameters)}
        provenance = store.Provenance(tuple(self.history[-HISTORY_LINES:]), fingerprint, settings)
        with locked(path):
            old = store.check_replaceable(path, GalleryFile)
            if old and not force and old.fingerprint not in {fingerprint, *self._saved_as}:
                raise DylinkError(
                    f"{path}: holds another gallery, or has changed since it was loaded; it is not replaced"
                )
            store.write(path, record, provenance, durable=True)
        self._saved_as.add(fingerprint)

    @property
    def method(self) -> str:
        """Its name: "pose" or "classic"."""
        return self.chain.name

    @property
    def objects(self) -> dict[str, list[str]]:
        """Each object's views."""
        return self.model.views.by_object()

    def add(
        self,
        photographs: Photographs,
        *,
        name: str | None = None,
        boxes: PathLike | None = None,
        whole: bool = False,
        batch: Batch | None = None,
    ) -> None:
        """Enrol more objects or views, given as for `enroll`. A photograph that is there already is passed over.

        The rest stays as it is, until the gallery has doubled since its map was learned. Then all is learned anew.
        """
        batch = batch or Batch()
        listed = enrolment.Request(photographs, name, boxes, whole).listed(self.chain)
        views = enrolment.views_of(self.chain, listed, batch)
        with self._changing:
            check_mergers(listed, views, self.model.views)
            self._add(views, batch)

    def _add(self, views: list[Views], batch: Batch) -> None:
        old = self.model.views
        change = additions(views, old)
        if len(change.fresh) < len(views):
            console.note(f"{len(views) - len(change.fresh)} of the views are enrolled already")
        if change.outdated:
            console.note(f"Marked anew: {console.some([old.sources[index] for index in sorted(change.outdated)])}")
        enrolment.note_guesses(change.fresh)
        kept = np.delete(np.arange(len(old)), list(change.outdated))
        if change.fresh and (not len(kept) or len(kept) + len(change.fresh) >= 2 * self.trained_on):
            views = [*(old.taken(index) for index in kept[:, None]), *change.fresh]
            self._become(self.chain.learned(views, self.seed, batch))
            self.trained_on = len(views)
        elif change.fresh or change.outdated:
            rest = self.model.taken(kept) if change.outdated else self.model
            self._become(self.chain.extended(rest, change.fresh, batch))

    def remove(self, *names: str) -> None:
        """Forget these objects with all their views. A name that is no object's may be a view's."""
        with self._changing:
            self._become(self.model.taken(np.array(self._without(names))))

    def _without(self, names: tuple[str, ...]) -> list[int]:
        views, gone = self.model.views, set(map(store.as_utf8, names))
        single = gone - set(views.names)
        if strangers := single - set(views.sources):
            raise DylinkError(f"no object or view called {min(strangers)} is enrolled")
        pairs = list(zip(views.names, views.sources, strict=True))
        for source in single:
            if len({name for name, other in pairs if other == source}) > 1:
                raise DylinkError(f"several objects have a view called {source}; remove the object instead")
        if not (
            kept := [index for index, (name, source) in enumerate(pairs) if name not in gone and source not in single]
        ):
            raise DylinkError("a gallery must keep at least one object; delete its file instead")
        return kept

    def _become(self, model: Enrolled) -> None:
        self.model = model
        self._matcher = None

    @property
    def matcher(self) -> Matcher[Any, Match]:
        """Built when it is first needed."""
        with self._changing:
            self._matcher = matcher = self._matcher or self.chain.matcher(self.model, {})
        return matcher

    def __getstate__(self) -> dict[str, Any]:
        """Another process builds its own matcher, which is as large as the model."""
        return vars(self) | {"_matcher": None, "_changing": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _changing=threading.RLock())

    def with_shifts(self, shifts: Shifts) -> "Gallery":
        """A copy of a classic gallery that tries these turns and sizes of every image (6.2.5). They are not saved."""
        other = copy(self)
        other.chain, other.history = self.chain.with_shifts(shifts), list(self.history)
        return other

    def recognize(self, image: ImageLike, threshold: float | None = None) -> Recognition:
        """The best match. Its `label` is None if its score is below `threshold`."""
        return self.answers(image, threshold, every=False)[0]

    def recognize_all(self, image: ImageLike, threshold: float | None = None) -> list[Recognition]:
        """Every object in a scene that reaches `threshold`, the most prominent first."""
        return [answer for answer in self.answers(image, threshold, every=True) if answer.label is not None]

    def recognize_frames(
        self, image: ImageLike, threshold: float | None = None, every: bool = False
    ) -> Iterator[Recognition]:
        """The answers for each frame of a video or animation, or each page of a file, with their `frame` and `time`."""
        for source in frames_of(image):
            yield from self.answers(source, threshold, every)

    def answers(self, image: ImageLike, threshold: float | None, every: bool) -> list[Recognition]:
        """At least one, which may be unknown."""
        source = open_image(image)
        answers = [match.recognition for match in self.matches(source, threshold, every)] or [Recognition()]
        return (
            answers
            if source.frame is None
            else [replace(each, frame=source.frame, time=source.time) for each in answers]
        )

    def matches(self, image: ImageLike, threshold: float | None = None, every: bool = False) -> list[Match]:
        """The best match, or with `every` all that reach the threshold, if any does. Empty if nothing links."""
        threshold = threshold_for(self.method, threshold)
        if every and not self.chain.locates:
            raise ParameterError("finding every object needs a gallery of the pose method")
        finds = self.chain.finds(self.matcher, open_image(image), threshold)
        found: list[Match] = list(islice(finds, None if every else 1))
        return [match for match in found if match.recognition.label is not None] or found[:1]

    @overload
    def explain(
        self, image: ImageLike, picture: None = None, threshold: float | None = None, **options: Any
    ) -> "Image.Image": ...

    @overload
    def explain(
        self, image: ImageLike, picture: PathLike, threshold: float | None = None, **options: Any
    ) -> Recognition: ...

    def explain(
        self, image: ImageLike, picture: PathLike | None = None, threshold: float | None = None, **options: Any
    ) -> "Recognition | Image.Image":
        """A picture of why, as a Pillow image. The options are `every` and `object`, as for `explanation`.

        Given a `picture`'s path, it writes that and returns the answer: a PNG, or a GIF of the links as they bind.
        """
        if picture is None:
            return self.explanation(image, threshold, **options).frames(every_step=False)[0]
        check_picture(Path(picture), image)
        explanation = self.explanation(image, threshold, **options)
        explanation.save(Path(picture))
        return explanation.answers[0]

    def explanation(
        self, image: ImageLike, threshold: float | None = None, every: bool = False, object: str | None = None
    ) -> "Explanation":
        """With `every` it outlines all finds. With an `object`, it says why that one did not win."""
        from dylinkgm.recognizer.explanation import Explanation

        if object is not None and object not in self.objects:
            raise ParameterError(f"--object names {object}, which is not enrolled")
        source = open_image(image)
        finds = self.matches(source, threshold, every)
        accounts = self.chain.accounts(finds[0], object) if finds else []
        return Explanation(self.chain, self.model.views, source, finds, accounts)


def check_picture(path: Path, image: ImageLike) -> None:
    """That an explanation of the image can be written there."""
    from common.drawing.figures import check_suffix

    check_suffix(path, ".png", ".gif")
    protect_inputs(path, [Path(image)] if isinstance(image, str | os.PathLike) else [])
