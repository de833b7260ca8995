"""A gallery: enrolled objects, and the questions that it answers."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from avq.parameters import Learning
from common import console, images, store
from common.atomic import locked
from common.batch import Batch
from common.constellations import PoseModel
from common.errors import DylinkError, ParameterError
from common.images import ImageLike
from common.stage import HISTORY_LINES
from common.store import PathLike
from dylinkgm import parameters
from dylinkgm.classic.matcher import ClassicMatcher
from dylinkgm.galleries import GalleryFile, Model, method_of
from dylinkgm.jobs import matcher_for
from dylinkgm.parameters import THRESHOLD, Matching, check_threshold
from dylinkgm.pose.matcher import PoseMatcher
from dylinkgm.recognizer import enrolment
from dylinkgm.recognizer.enrolment import Photographs
from dylinkgm.recognizer.methods import METHODS
from dylinkgm.results import Recognition


class Gallery:
    """Make one with `enroll` or `load`. An image is a path or an array."""

    def __init__(self, model: Model, seed: int, trained_on: int, provenance: store.Provenance | None = None) -> None:
        self.model, self.seed, self.trained_on = model, seed, trained_on
        self.history = list(provenance.history if provenance else ())
        self._saved_as = {provenance.fingerprint} if provenance else set()

    @classmethod
    def enroll(
        cls,
        photographs: Photographs,
        method: str = parameters.METHODS[0],
        *,
        name: str | None = None,
        seed: int = Learning.seed,
        batch: Batch | None = None,
    ) -> "Gallery":
        """From a folder, a list of files and folders, or a mapping of names to images.

        In a folder, a subfolder is an object and its images are views; an image at the top is an object.
        """
        if method not in METHODS:
            raise ParameterError(f"the method must be one of {', '.join(METHODS)}, not {method}")
        batch, seed = batch or Batch(), Learning(seed=seed).seed
        views = enrolment.views_of(METHODS[method], enrolment.listed(photographs, name), batch)
        return cls(enrolment.learned(METHODS[method], views, seed, batch), seed, len(views))

    @classmethod
    def load(cls, path: PathLike, pictures: bool = True) -> "Gallery":
        """Without `pictures`, the views' pictures stay on the disk until they are needed, which saves memory."""
        with store.opened(Path(path)) as file:
            return cls.of(file, pictures=pictures)

    @classmethod
    def of(cls, file: store.File, **options: bool) -> "Gallery":
        """The options are those of `File.read`. With `streaming`, changing a gallery does not hold its labels twice."""
        record = file.read(GalleryFile, **options)
        return cls(record.model, record.seed, record.trained_on, file.provenance)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Only `force` replaces a gallery other than the one that this was loaded from or saved as."""
        views = self.model.views
        fingerprint = store.digest(self.method, str(self.seed), *views.names, *views.sources, *views.pictures)
        models: dict[str, Any] = {self.method: self.model}
        provenance = store.Provenance(
            tuple(self.history[-HISTORY_LINES:]), fingerprint, {"method": self.method, "seed": self.seed}
        )
        with locked(Path(path)):
            old = store.check_replaceable(Path(path), GalleryFile)
            if old and not force and old.fingerprint not in {fingerprint, *self._saved_as}:
                raise DylinkError(
                    f"{path}: holds another gallery, or has changed since it was loaded; it is not replaced"
                )
            store.write(Path(path), GalleryFile(self.seed, self.trained_on, **models), provenance, durable=True)
        self._saved_as.add(fingerprint)

    @property
    def method(self) -> str:
        return method_of(self.model)

    @property
    def objects(self) -> dict[str, list[str]]:
        """Each object's views."""
        return self.model.views.by_object()

    def add(self, photographs: Photographs, *, name: str | None = None, batch: Batch | None = None) -> None:
        """Enrol more objects or views; one that is there already is passed over.

        The rest stays as it is, until the gallery has doubled since its map was learned. Then all is learned anew.
        """
        method, batch, old = METHODS[self.method], batch or Batch(), self.model.views
        views = enrolment.views_of(method, enrolment.listed(photographs, name), batch)
        fresh = enrolment.unseen(views, old)
        if len(fresh) < len(views):
            console.note(f"{len(views) - len(fresh)} of the views are enrolled already")
        if fresh and len(old) + len(fresh) >= 2 * self.trained_on:
            views = [*(old.taken(np.array([index])) for index in range(len(old))), *fresh]
            self._become(enrolment.learned(method, views, self.seed, batch))
            self.trained_on = len(views)
        elif fresh:
            self._become(enrolment.extended(method, self.model, fresh, batch))

    def remove(self, *names: str) -> None:
        """Forget these objects with all their views. A name that is no object's may be a view's."""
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
        self._become(self.model.taken(np.array(kept)))

    def _become(self, model: Model) -> None:
        self.model = model
        vars(self).pop("matcher", None)

    @cached_property
    def matcher(self) -> ClassicMatcher | PoseMatcher:
        return matcher_for(self.model, Matching(), {})

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own matcher, which is as large as the model."""
        return {key: value for key, value in vars(self).items() if key != "matcher"}

    def recognize(self, image: ImageLike, threshold: float = THRESHOLD) -> Recognition:
        """The best match. Its `label` is None if its score is below `threshold`."""
        return self.answers(image, threshold, every=False)[0]

    def recognize_all(self, image: ImageLike, threshold: float = THRESHOLD) -> list[Recognition]:
        """Every object in a scene that reaches `threshold`, the clearest first."""
        return [answer for answer in self.answers(image, threshold, every=True) if answer.label is not None]

    def answers(self, image: ImageLike, threshold: float, every: bool) -> list[Recognition]:
        """At least one, which may be unknown."""
        _, matches = self.matches(images.read_image(image), threshold, every)
        return [match.recognition for match in matches] or [Recognition()]

    def matches(self, pixels: images.Pixels, threshold: float, every: bool = False) -> tuple[Any, list[Any]]:
        """The image's graph, and what the matcher makes of it."""
        check_threshold(threshold)
        if every and not isinstance(self.model, PoseModel):
            raise ParameterError("finding every object needs a gallery of the pose method")
        graph = METHODS[self.method].graph(self.model.map, pixels)
        if isinstance(self.matcher, PoseMatcher):
            return graph, self.matcher.match(graph, threshold, every)
        return graph, [match] if (match := self.matcher.match(graph, threshold)) else []

    def explain(self, image: ImageLike, picture: PathLike, threshold: float = THRESHOLD) -> Recognition:
        """`recognize`, and a picture of why: a PNG, or a GIF of the links as they bind."""
        from dylinkgm.recognizer.explanation import explain

        return explain(self, image, Path(picture), threshold)
