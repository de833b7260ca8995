"""The pose method's pyramid: one short wavelet at every level, rectified, tuned and pooled (6.2.5)."""

import math
from functools import cache

import numpy as np

from common.files.images import LUMA, has_alpha
from common.numerics.arrays import Array, Bytes, Floats, aligned, aligned_copy
from common.numerics.compiled import inlined, kernel
from common.numerics.lanes import Lanes, largest, load, maximum, picker, store
from common.pose.pyramid import CHANNELS, DIRECTIONS, MARGIN, STEP, Pyramid, level_starts
from common.views import ROUGH, View
from gtvq import wavelets
from gtvq.pose.parameters import Levels

REACH = 3  # taps on each side of the filter's centre
DIMMEST_OBJECT = 0.4  # against white; one that is dimmer still was underexposed

_lower_half, _upper_half = picker(*range(8)), picker(*range(8, 16))
_directions = picker(*range(6), *range(8, 14), 6, 6, 6, 6)
_widened = picker(*range(4), *range(4), *range(4), *range(4))
_with_colours = picker(*range(DIRECTIONS), *range(16, 20))


def pyramid_of(view: View, is_model: bool, levels: Levels = Levels()) -> Pyramid:
    """A model cut from its backdrop is also seen on black or white, because its outline depends on that."""
    sizes = _level_sizes(view.picture.shape[0], view.picture.shape[1], levels)
    shapes = np.array(sizes, np.int32) // 2
    starts = level_starts(shapes)
    pictures = _on_backdrops(view, levels)
    fields = aligned(len(pictures), int(starts[-1]), CHANNELS)
    line = aligned(2, sizes[0][1] + 2 * REACH, CHANNELS)
    grey = np.empty((sizes[0][0] + 2 * REACH) * sizes[0][1], np.float32)
    for points, level in zip(fields, pictures, strict=True):
        for index, (rows, cols) in enumerate(sizes):
            if index:
                finer, level = level, np.empty((rows, cols, 4), np.float32)
                _shrink(finer, _shrinking_taps(levels.blur), level, line)
            field = points[starts[index] : starts[index + 1]].reshape(rows // 2, cols // 2, CHANNELS)
            _respond(level, levels.tuning, _odd_taps(levels), field, grey, line[0], line[1])
    return Pyramid(view, is_model, shapes, fields)


def _level_sizes(rows: int, cols: int, levels: Levels) -> list[tuple[int, int]]:
    inner = rows - 2 * MARGIN, cols - 2 * MARGIN
    count = 1 + max(0, int(math.log(math.sqrt(inner[0] * inner[1]) / levels.coarsest, STEP)))
    sides = [[math.ceil(side / STEP**level) + 2 * MARGIN for side in inner] for level in range(count)]
    return [(rows, cols) for rows, cols in sides]


def _on_backdrops(view: View, levels: Levels) -> list[Floats]:
    """(rows, cols, 4) red, green, blue and object mask, with the brightest value at 1."""
    picture = view.picture
    own = np.empty((*picture.shape[:2], 4), np.float32)
    colours = picture[..., :-1] if has_alpha(picture) else picture
    brightest = max(int(colours.max()), 1)
    _spread(picture, 1 / brightest, own)
    if not has_alpha(picture) or view.outlined_by in ROUGH:
        return [own]
    backdrop = own[0, 0, :3]
    white = min(255 / brightest, 1 / DIMMEST_OBJECT)
    others = [other for other in (0, white) if abs(other - backdrop @ LUMA) > levels.other_backdrop * white]
    return [own, *(_with_backdrop(own, other) for other in others)]


def _with_backdrop(level: Floats, grey: float) -> Floats:
    """With the brightest value at 1 again."""
    change = np.append(grey - level[0, 0, :3], 0).astype(np.float32)
    gains = np.array([1 / max(grey, 1)] * 3 + [1], np.float32)
    out = np.empty_like(level)
    _add_behind(level, change, gains, out)
    return out


@kernel
def _add_behind(level: Floats, change: Floats, gains: Floats, out: Floats) -> None:
    """out = gains · max(level + change · (1 − object mask), 0), for (rows, cols, 4) levels."""
    for row in range(level.shape[0]):
        for col in range(level.shape[1]):
            at = (row * level.shape[1] + col) * 4
            changed = load(level, at, 4) + load(change, 0, 4) * (1 - level[row, col, 3])
            store(out, at, maximum(changed, 0.0) * load(gains, 0, 4))


@cache
def _odd_taps(levels: Levels) -> Floats:
    """(2, taps, 16). Im(down · across) is the sum of the two halves of the lanes' product."""
    count = DIRECTIONS // 2
    offsets, width = np.arange(-REACH, REACH + 1), wavelets.window(levels.wavelength, levels.sigma)
    down, across = (
        wavelets.factor(offsets, width, waves)
        for waves in wavelets.wave_vectors(levels.wavelength, np.arange(count), count)
    )
    taps = np.zeros((2, len(offsets), 2, 8), np.float32)
    taps[..., :count] = np.stack([[down.real, down.imag], [across.imag, across.real]]).swapaxes(1, 2)
    return aligned_copy(taps.reshape(2, -1, 16))


@cache
def _shrinking_taps(blur: float) -> Floats:
    """Four weights for each 64th of a pixel that a sample may lie past the second of them."""
    weights = np.exp(-((np.arange(-1, 3) - (np.arange(64)[:, None] + 0.5) / 64) ** 2) / (2 * blur**2))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@kernel
def _spread(picture: Bytes, gain: float, level: Floats) -> None:
    channels = picture.shape[2]
    step, masked = int(channels > 2), channels % 2 == 0
    for row in range(picture.shape[0]):
        for col in range(picture.shape[1]):
            for channel in range(3):
                level[row, col, channel] = picture[row, col, channel * step] * np.float32(gain)
            level[row, col, 3] = picture[row, col, channels - 1] * np.float32(1 / 255) if masked else 1


@inlined
def _within(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@inlined
def _source(index: int) -> tuple[int, int]:
    """The first of the four finer pixels behind a pixel, and which weights they get."""
    position = int(((index + 0.5 - MARGIN) * STEP + MARGIN - 0.5 + MARGIN) * 64)
    return position // 64 - MARGIN - 1, position % 64


@kernel
def _shrink(finer: Floats, taps: Floats, level: Floats, line: Floats) -> None:
    rows, cols, _ = finer.shape
    for row in range(level.shape[0]):
        top, phase = _source(row)
        for col in range(cols):
            total = load(finer, (_within(top, rows) * cols + col) * 4, 4) * taps[phase, 0]
            for tap in range(1, 4):
                total = total + load(finer, (_within(top + tap, rows) * cols + col) * 4, 4) * taps[phase, tap]
            store(line, col * 4, total)
        for col in range(level.shape[1]):
            left, phase = _source(col)
            total = load(line, _within(left, cols) * 4, 4) * taps[phase, 0]
            for tap in range(1, 4):
                total = total + load(line, _within(left + tap, cols) * 4, 4) * taps[phase, tap]
            store(level, (row * level.shape[1] + col) * 4, total)


@inlined
def _rectified(halves: Lanes, tuning: float) -> Lanes:
    """Twelve tuned directions from the six odd responses. Direction d is brighter towards d·30°."""
    response = _lower_half(halves, halves) + _upper_half(halves, halves)
    opposite = response * -1.0
    weakened = _directions(response, opposite) - largest(maximum(response, opposite)) * np.float32(tuning)
    return maximum(weakened, 0.0)


@kernel
def _respond(
    level: Floats, tuning: float, taps: Floats, field: Floats, grey: Floats, line: Array, tuned: Array
) -> None:
    """Rectified responses and colours, averaged by [1 3 3 1] at every second pixel."""
    rows, cols, _ = level.shape
    count = 2 * REACH + 1
    for row in range(rows + 2 * REACH):
        pixels, greys = level[_within(row - REACH, rows)], grey[row * cols :]
        for col in range(cols):
            greys[col] = pixels[col, 0] * LUMA[0] + pixels[col, 1] * LUMA[1] + pixels[col, 2] * LUMA[2]
    for row in range(2 * field.shape[0]):
        for col in range(cols + 2 * REACH):
            at = np.uint64(row * cols + _within(col - REACH, cols))
            total = load(taps, 0, 16) * grey[at]
            for tap in range(1, count):
                total = total + load(taps, tap * 16, 16) * grey[at + np.uint64(tap * cols)]
            store(line, col * 16, total)
        for col in range(cols):
            total = load(taps, count * 16, 16) * load(line, col * 16, 16)
            for tap in range(1, count):
                total = total + load(taps, (count + tap) * 16, 16) * load(line, (col + tap) * 16, 16)
            colours = load(level, (row * cols + col) * 4, 4)
            store(tuned, col * 16, _with_colours(_rectified(total, tuning), _widened(colours, colours)))
        _halve(tuned, cols, row, field)


@inlined
def _halve(tuned: Floats, cols: int, row: int, field: Floats) -> None:
    """Add one row of pixels to the two rows of points that it counts in."""
    rows, width, _ = field.shape
    own = row // 2 * width
    other = _within(row // 2 + (1 if row % 2 else -1), rows) * width
    for col in range(width):
        outer = load(tuned, max(2 * col - 1, 0) * 16, 16) + load(tuned, min(2 * col + 2, cols - 1) * 16, 16)
        share = ((load(tuned, 32 * col, 16) + load(tuned, 32 * col + 16, 16)) * 3.0 + outer) * (1 / 64)
        store(field, (own + col) * 16, share * 3.0 + load(field, (own + col) * 16, 16) if row else share * 3.0)
        is_first = row % 2 == 1 and other != own
        store(field, (other + col) * 16, share if is_first else share + load(field, (other + col) * 16, 16))
