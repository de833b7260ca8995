"""The picture of a pyramid."""

import math

import numpy as np
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from common.drawing import figures
from common.numerics.arrays import Array
from common.pose.pyramid import DIRECTIONS, Pyramid
from common.shell.show import Drawings


def directions_of(pyramid: Pyramid, level: int) -> Array:
    """A field as colours. Hue is the direction towards the brighter side of an edge."""
    field = pyramid.level(level)[..., :DIRECTIONS] @ np.exp(2j * math.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    strength = np.sqrt(np.abs(field) / max(np.abs(field).max(), 1e-9))
    hsv = np.dstack([np.angle(field) / (2 * math.pi) % 1, np.ones_like(strength), strength])
    return np.asarray(hsv_to_rgb(hsv.clip(0, 1)))


def _levels(pyramid: Pyramid) -> Figure:
    figure, axes = figures.grid(len(pyramid.shapes) + 1, title=pyramid.view.name)
    figures.draw_view(axes[0], pyramid.view, "Working picture", alpha_is_mask=True)
    for level, each in enumerate(axes[1:]):
        figures.draw(each, directions_of(pyramid, level), f"Level {level}", interpolation="nearest")
    return figure


DRAWINGS: Drawings = {Pyramid: {"overview": _levels}}
