"""The pose method's pyramid (6.2.5): the same picture at levels half an octave apart, and each level's field."""

import math

import numpy as np

from common.files.images import LUMA, has_alpha
from common.numerics.arrays import Bytes, Floats, aligned
from common.numerics.compiled import kernel, single
from common.numerics.short_vectors import load, maximum, store
from common.pose.pyramid import CHANNELS, MARGIN, STEP, Pyramid, level_starts
from common.views import ROUGH, View
from gtvq.pose.parameters import Levels
from gtvq.pose.resampling import PLANES, shrunk
from gtvq.pose.responses import Scratch, respond

MASK = PLANES - 1
DIMMEST_OBJECT = 0.4  # against white; one that is dimmer still was underexposed


def pyramid_of(view: View, is_model: bool, levels: Levels = Levels()) -> Pyramid:
    """The pyramid of a view that `frame` made.

    A model that was cut from its backdrop is also seen on black or white, because its outline depends on that.
    """
    sizes = _level_sizes(view.picture.shape[0], view.picture.shape[1], levels)
    shapes = np.array(sizes, np.int32) // 2
    starts = level_starts(shapes).tolist()
    pictures = _on_backdrops(view, levels)
    fields = aligned(len(pictures), starts[-1], CHANNELS)
    scratch = Scratch.up_to(*sizes[0])
    for points, picture in zip(fields, pictures, strict=True):
        for level, (rows, cols) in enumerate(sizes):
            if level:
                picture = shrunk(picture, (rows, cols), levels.blur)
            field = points[starts[level] : starts[level + 1]].reshape(rows // 2, cols // 2, CHANNELS)
            respond(picture, levels, scratch, field)
    return Pyramid(view, is_model, shapes, fields)


def _level_sizes(rows: int, cols: int, levels: Levels) -> list[tuple[int, int]]:
    """In pixels, with the margin."""
    height, width = rows - 2 * MARGIN, cols - 2 * MARGIN
    count = 1 + max(0, int(math.log(math.sqrt(height * width) / levels.coarsest, STEP)))
    return [
        (math.ceil(height / STEP**level) + 2 * MARGIN, math.ceil(width / STEP**level) + 2 * MARGIN)
        for level in range(count)
    ]


def _on_backdrops(view: View, levels: Levels) -> list[Floats]:
    """(rows, cols, PLANES) pictures, each with its brightest value at 1. The first has the photograph's backdrop."""
    picture = view.picture
    brightest_down = picture.max(axis=0)
    brightest = max(int((brightest_down[:, :-1] if has_alpha(picture) else brightest_down).max()), 1)
    own = np.empty((*picture.shape[:2], PLANES), np.float32)
    _spread(picture, single(1 / brightest), own)
    if not has_alpha(picture) or view.outlined_by in ROUGH:
        return [own]
    white = min(255 / brightest, 1 / DIMMEST_OBJECT)
    backdrop = own[0, 0, :MASK] @ LUMA
    others = [other for other in (0, white) if abs(other - backdrop) > levels.other_backdrop * white]
    return [own, *(_with_backdrop(own, other) for other in others)]


def _with_backdrop(picture: Floats, grey: float) -> Floats:
    change = np.append(grey - picture[0, 0, :MASK], 0).astype(np.float32)
    gains = np.array([1 / max(grey, 1)] * MASK + [1], np.float32)
    changed = np.empty_like(picture)
    _add_behind(picture, change, gains, changed)
    return changed


@kernel
def _spread(picture: Bytes, gain: float, planes: Floats) -> None:
    """From 1 to 4 channels to (rows, cols, PLANES): the colours times `gain`, and the mask from 0 to 1."""
    rows, cols, channels = picture.shape
    step = int(channels > 2)
    is_masked = channels % 2 == 0
    for row in range(rows):
        for col in range(cols):
            for colour in range(MASK):
                planes[row, col, colour] = picture[row, col, colour * step] * gain
            planes[row, col, MASK] = picture[row, col, channels - 1] * single(1 / 255) if is_masked else 1


@kernel
def _add_behind(picture: Floats, change: Floats, gains: Floats, changed: Floats) -> None:
    """changed = gains · max(picture + change · (1 − mask), 0), for (rows, cols, PLANES) pictures."""
    rows, cols, _ = picture.shape
    for row in range(rows):
        for col in range(cols):
            at = (row * cols + col) * PLANES
            pixel = load(picture, at, PLANES) + load(change, 0, PLANES) * (1 - picture[row, col, MASK])
            store(changed, at, maximum(pixel, 0.0) * load(gains, 0, PLANES))
