"""Which views are new to a gallery."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from common.files import images
from common.numerics.arrays import Array, unit
from common.views import Outline, View, Views
from dylinkgm.recognizer.naming import refuse_merger
from dylinkgm.recognizer.photographs import Photograph

SAMPLES = 24  # across and down, at which two views of one photograph are compared
SAME_FROM = 0.95  # their correlation
EDITED_FROM = 0.85  # and that of a photograph and its edited copy


@dataclass(frozen=True)
class Additions:
    fresh: list[Views]
    outdated: set[int]  # old views, whose photographs the user has now marked in another way


def additions(views: list[Views], old: Views) -> Additions:
    """A photograph that is enrolled already is passed over, unless the user now says where its object is."""
    of_object = defaultdict(list)
    for index, name in enumerate(old.names):
        of_object[name].append(index)
    taken = set(zip(old.names, old.sources, strict=True))
    fresh, outdated, confirmed = [], set(), set()
    for view in views:
        same = [index for index in of_object[view.names[0]] if _of_one_photograph(view, old, index)]
        if view.outlined_by[0] == Outline.USER:
            outdated.update(same)
            same = [index for index in same if _marked_alike(view, old, index)]
            confirmed.update(same)
        if not same:
            fresh.append(view)
    outdated -= confirmed
    taken -= {(old.names[index], old.sources[index]) for index in outdated}
    return Additions([_told_apart(view, taken) for view in fresh], outdated)


def check_mergers(photographs: list[Photograph], views: list[Views], old: Views) -> None:
    """A file's name alone does not make it a view of an enrolled object: two folders may each hold a 1.png."""
    by_file = {(each.name, each.source): each for each in photographs if each.is_named_by_file}
    enrolled = set(old.names)
    for view in views:
        if (photograph := by_file.get((view.names[0], view.sources[0]))) and photograph.name in enrolled:
            own = [index for index, name in enumerate(old.names) if name == photograph.name]
            if not any(
                _of_one_photograph(view, old, index) or _likeness(view[0], old[index]) > EDITED_FROM for index in own
            ):
                refuse_merger(Path(str(photograph)), photograph.name)


def _of_one_photograph(view: Views, old: Views, index: int) -> bool:
    """Files of format 1 have no digest of the photograph, so there the pictures are compared."""
    if old.originals[index]:
        return old.originals[index] == view.originals[0]
    if np.array_equal(view[0].picture, old[index].picture):
        return True
    return old.sources[index] == view.sources[0] and _likeness(view[0], old[index]) > SAME_FROM


def _marked_alike(view: Views, old: Views, index: int) -> bool:
    return old.outlined_by[index] == Outline.USER and np.array_equal(view[0].picture, old[index].picture)


def _likeness(first: View, second: View) -> float:
    """Their correlation, where their boxes overlap."""
    start = np.maximum(first.box[:2], second.box[:2])
    end = np.minimum(first.box[:2] + first.box[2:], second.box[:2] + second.box[2:])
    return float(_sampled(first, start, end) @ _sampled(second, start, end)) if (end - start > 1).all() else 0.0


def _sampled(view: View, start: Array, end: Array) -> Array:
    """The brightness between two corners in the photograph, with mean 0 and length 1."""
    colours = view.picture[..., :-1] if images.has_alpha(view.picture) else view.picture
    size = np.array(colours.shape[1::-1])
    corners = ((np.array([start, end]) - view.box[:2]) * size / view.box[2:]).clip(0, size)
    grey = Image.fromarray(images.grey(colours))
    samples = np.asarray(grey.resize((SAMPLES, SAMPLES), Image.Resampling.BILINEAR, tuple(corners.ravel()))).ravel()
    return unit(samples - samples.mean())


def _told_apart(view: Views, taken: set[tuple[str, str]]) -> Views:
    """With a number after its source, if its object has another view called so. The new name is `taken` too."""
    (name,), (source,) = view.names, view.sources
    choices = (source + f" ({number})" * (number > 1) for number in count(1))
    source = next(each for each in choices if (name, each) not in taken)
    taken.add((name, source))
    return replace(view, sources=(source,))
