"""The picture of a pyramid."""

import math

import numpy as np
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from common.drawing import figures
from common.pose.pyramid import DIRECTIONS, Pyramid
from common.shell.show import Drawings


def _levels(pyramid: Pyramid) -> Figure:
    """Hue is the direction towards the brighter side of an edge."""
    figure, axes = figures.grid(len(pyramid.shapes) + 1, title=pyramid.view.name)
    figures.draw_view(axes[0], pyramid.view, "Working picture", alpha_is_mask=True)
    for index, each in enumerate(axes[1:]):
        field = pyramid.level(index)[..., :DIRECTIONS] @ np.exp(2j * math.pi * np.arange(DIRECTIONS) / DIRECTIONS)
        strength = np.sqrt(np.abs(field) / max(np.abs(field).max(), 1e-9))
        hsv = np.dstack([np.angle(field) / (2 * math.pi) % 1, np.ones_like(strength), strength])
        figures.draw(each, hsv_to_rgb(hsv.clip(0, 1)), f"Level {index}", interpolation="nearest")
    return figure


DRAWINGS: Drawings = {Pyramid: {"overview": _levels}}
