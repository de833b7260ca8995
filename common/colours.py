"""Colour for the pose method (6.2.9): two logarithmic ratios, so that a colour cast is a common shift."""

import numpy as np

from common.arrays import Array, Bytes, Floats, Ints
from common.compiled import inlined, kernel, single
from common.lanes import bilinear, load, store
from common.pyramid import on_level

CHROMA_SCALE = 50  # chroma values for a ratio of e
DARK = 0.03  # of the brightest value is added to every channel, so that noise in the dark has no colour
SWATCH = 32  # an object's colours are kept at this many points across and down
SWATCH_LEVEL = 1  # the level of the pyramid that they are taken from
RED_PLANE, BLUE_PLANE, OBJECT_PLANE, LIGHT_PLANE = range(4)

_STEPS = 1020
_LOGS = (CHROMA_SCALE * np.log(np.arange(_STEPS + 1) / _STEPS + DARK)).astype(np.float32)


@inlined
def chroma(red: float, green: float, blue: float) -> tuple[float, float]:
    """Redness and blueness of channels from 0 to 1; both fit an int8."""
    red = _LOGS[np.uint32(min(red * single(_STEPS), single(_STEPS)))]
    green = _LOGS[np.uint32(min(green * single(_STEPS), single(_STEPS)))]
    blue = _LOGS[np.uint32(min(blue * single(_STEPS), single(_STEPS)))]
    limit = single(127)
    return min(max(red - green, -limit), limit), (2 * blue - red - green) * single(1 / 3)


def swatch_of(colours: Bytes, shapes: Ints, starts: Ints, width: int, height: int) -> Array:
    """(3, SWATCH, SWATCH) int8 over a view's object: redness, blueness, and how much is object, to 100."""
    planes = np.empty((4, SWATCH, SWATCH), np.float32)
    level = min(SWATCH_LEVEL, len(shapes) - 1)
    identity = np.array([1.0, 0, 0, 0, 1, 0])
    everywhere = np.ones((SWATCH, SWATCH), np.int8)
    sample_swatch(
        colours, shapes, starts, level, identity, width, height, everywhere, 1, 1, planes, np.empty(4, np.float32)
    )
    planes[OBJECT_PLANE] *= 100
    return np.rint(planes[:3]).astype(np.int8)


@kernel
def sample_swatch(
    colours: Bytes,
    shapes: Ints,
    starts: Ints,
    level: int,
    pose: Array,
    width: int,
    height: int,
    wanted: Array,
    least: int,
    stride: int,
    planes: Floats,
    scratch: Floats,
) -> None:
    """The four planes at every `stride`th point of a `width` by `height` object that lies at `pose`.

    They are zero where `wanted` is less than `least`, and outside the picture.
    """
    rows, cols = shapes[level, 0], shapes[level, 1]
    for row in range(0, SWATCH, stride):
        for col in range(0, SWATCH, stride):
            x, y = on_level(pose, (col + 0.5) * width / SWATCH, (row + 0.5) * height / SWATCH, level)
            red = blue = on_object = light = single(0)
            if wanted[row, col] >= least and 0 <= x < cols - 1 and 0 <= y < rows - 1:
                at = (starts[level] + int(y) * cols + int(x)) * 4
                upper = load(colours, at, 4), load(colours, at + 4, 4)
                lower = load(colours, at + cols * 4, 4), load(colours, at + cols * 4 + 4, 4)
                store(scratch, 0, bilinear(upper, lower, x - single(int(x)), y - single(int(y))) * (1 / 255))
                red, blue = chroma(scratch[0], scratch[1], scratch[2])
                on_object, light = scratch[3], scratch[0] + scratch[1] + scratch[2]
            planes[RED_PLANE, row, col], planes[BLUE_PLANE, row, col] = red, blue
            planes[OBJECT_PLANE, row, col], planes[LIGHT_PLANE, row, col] = on_object, light
