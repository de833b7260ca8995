"""Colour for the pose method (6.2.9): two logarithmic ratios, so that a colour cast is a common shift."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Bytes, Ints, SignedBytes
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import bilinear, lane, load
from common.pose.poses import Pose, level_shift, local_map
from common.pose.pyramid import on_field

CHROMA_SCALE = 50  # chroma values for a ratio of e
DARK = 0.03  # of the brightest value is added to every channel, so that noise in the dark has no colour
SWATCH = 32  # an object's colours are kept at this many points across and down
SWATCH_LEVEL = 1  # the level of the pyramid that they are taken from
RED_PLANE, BLUE_PLANE, OBJECT_PLANE = range(3)

_STEPS = 1020
_LOGS = (CHROMA_SCALE * np.log(np.arange(_STEPS + 1) / _STEPS + DARK)).astype(np.float32)


@inlined
def chroma(red: float, green: float, blue: float) -> tuple[float, float]:
    """Redness and blueness of channels from 0 to 1; both fit an int8."""
    red = _LOGS[np.uint32(min(red * single(_STEPS), single(_STEPS)))]
    green = _LOGS[np.uint32(min(green * single(_STEPS), single(_STEPS)))]
    blue = _LOGS[np.uint32(min(blue * single(_STEPS), single(_STEPS)))]
    limit = single(127)
    return min(max(red - green, -limit), limit), (blue + blue - red - green) * single(1 / 3)


class ColourLevels(NamedTuple):
    """A pose graph's colours."""

    values: Bytes  # (points, 4): red, green, blue and object mask. The levels lie end to end, each row by row
    shapes: Ints  # (levels, 2)
    starts: Ints


class Colour(NamedTuple):
    redness: float
    blueness: float
    on_object: float  # from 0 to 1
    light: float  # the sum of the channels, from 0 to 3


@inlined
def colour_at(levels: ColourLevels, level: int, x: float, y: float) -> Colour:
    """Between the four points of a level round (x, y), in the units of a `Pose`. All 0 outside the picture."""
    rows, cols = levels.shapes[level, 0], levels.shapes[level, 1]
    col, row = on_field(x, level), on_field(y, level)
    if not (0 <= col < cols - 1 and 0 <= row < rows - 1):
        return Colour(single(0), single(0), single(0), single(0))
    above = (levels.starts[level] + int(row) * cols + int(col)) * 4
    below = above + cols * 4
    upper = load(levels.values, above, 4), load(levels.values, above + 4, 4)
    lower = load(levels.values, below, 4), load(levels.values, below + 4, 4)
    mixed = bilinear(upper, lower, col - single(int(col)), row - single(int(row))) * (1 / 255)
    red, green, blue = lane(mixed, 0), lane(mixed, 1), lane(mixed, 2)
    redness, blueness = chroma(red, green, blue)
    return Colour(redness, blueness, lane(mixed, 3), red + green + blue)


@inlined
def swatch_level(levels: ColourLevels, pose: Pose, width: float, height: float) -> int:
    """The level that shows a view of this size at this pose as its swatch does."""
    level = SWATCH_LEVEL + level_shift(local_map(pose, width / 2, height / 2))
    return min(max(level, 0), len(levels.shapes) - 1)


def swatch_of(levels: ColourLevels, width: int, height: int) -> SignedBytes:
    """(3, SWATCH, SWATCH) over a view's object: redness, blueness, and the percent that is object."""
    swatch = np.empty((3, SWATCH, SWATCH), np.int8)
    _fill_swatch(levels, Pose(), width, height, swatch)
    return swatch


@kernel
def _fill_swatch(levels: ColourLevels, unmoved: Pose, width: int, height: int, swatch: SignedBytes) -> None:
    level = swatch_level(levels, unmoved, width, height)
    for row in range(SWATCH):
        for col in range(SWATCH):
            colour = colour_at(levels, level, (col + 0.5) * width / SWATCH, (row + 0.5) * height / SWATCH)
            swatch[RED_PLANE, row, col] = np.rint(colour.redness)
            swatch[BLUE_PLANE, row, col] = np.rint(colour.blueness)
            swatch[OBJECT_PLANE, row, col] = np.rint(100 * colour.on_object)
