"""The sheet that `explain` draws on: the image beside the winning view, and the runners-up."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from common.drawing import figures
from common.files import images
from common.numerics.arrays import Array
from common.views import View
from dylinkgm.results import RUNNERS_UP, Recognition

SHOWN_SIDE = 720  # pixels of the image's longer side
GAP = 0.06  # between the two pictures, which are 1 high
LINK, WEAK, EDGE = figures.YELLOW, "#ff5a36", figures.SKY


class Sheet:
    """The image and the winning view on one pair of axes, so that lines can run between them."""

    def __init__(self, pixels: images.Pixels, views: list[View], answer: Recognition, masked: bool) -> None:
        small = images.at_most(pixels, SHOWN_SIDE)
        self.image = View.whole("", "", images.as_bytes(images.brightened(small)), pixels)
        self.width = min(max(pixels.shape[1] / pixels.shape[0], 1), 2)
        self.view = views[0] if views else None
        self.moving: list[Artist] = []
        inches = 3.6 * (self.width + GAP + 1)
        self.figure = Figure((inches + 1.6, 4.4), figures.DPI)
        self.axes = self.figure.add_axes((0.1 / (inches + 1.6), 0.08, inches / (inches + 1.6), 3.6 / 4.4))
        for view, place in zip([self.image, *views[:1]], (self.on_image, self.on_view), strict=False):
            (left, top), (right, bottom) = place(view.box[:2] - 0.5 + [[0, 0], view.box[2:]])
            self.axes.imshow(figures.seen(view, masked and view is not self.image), extent=(left, right, bottom, top))
        self.axes.set(xlim=(0, self.width + GAP + 1), ylim=(1, 0))
        self.axes.set_axis_off()
        self.figure.text(0.012, 0.935, _headline(answer), fontsize=11)
        self.caption = self.figure.text(0.012, 0.025, "", color="#444444", fontsize=9)
        for place_number, (view, candidate) in enumerate(zip(views[1:], answer.candidates, strict=True)):
            height = 3.6 / 4.4 / RUNNERS_UP
            axes = self.figure.add_axes(
                (
                    (inches + 0.2) / (inches + 1.6),
                    0.08 + height * (RUNNERS_UP - 1 - place_number),
                    1.3 / (inches + 1.6),
                    height * 0.76,
                )
            )
            axes.imshow(figures.seen(view, masked))
            axes.set_title(f"{figures.short(candidate.name, 13)} {candidate.score:.2f}", fontsize=8, pad=2)
            axes.set_axis_off()

    def on_image(self, points: Array) -> Array:
        return self._placed(points, self.image.box, 0, self.width)

    def on_view(self, points: Array) -> Array:
        assert self.view
        return self._placed(points, self.view.box, self.width + GAP, 1)

    @staticmethod
    def _placed(points: Array, box: Array, left: float, width: float) -> Array:
        """Points of a photograph, whose `box` is centred in a panel."""
        zoom = min(width / box[2], 1 / box[3])
        return np.asarray((points + 0.5 - box[:2] - box[2:] / 2) * zoom + [left + width / 2, 0.5])

    def clear(self) -> None:
        while self.moving:
            self.moving.pop().remove()

    def lines(
        self, starts: Array, ends: Array, colours: Any, alpha: Any, width: float = 0.8, dots: bool = False
    ) -> None:
        rgba = to_rgba_array(colours, np.broadcast_to(alpha, len(starts))) if len(starts) else LINK
        self.moving.append(figures.draw_lines(self.axes, starts, ends, colors=rgba, linewidths=width))
        for points in (starts, ends) if dots and len(starts) else ():
            self.moving.append(self.axes.scatter(points[:, 0], points[:, 1], s=7, c=rgba, linewidths=0, zorder=3))


def _headline(answer: Recognition) -> str:
    if answer.best is None:
        return "Unknown: there is nothing to match"
    name = figures.short(answer.best, 24)
    verdict = name if answer.label else f"Unknown; the nearest is {name}"
    pose = f", turned {round(answer.angle)}°, size ×{answer.scale:.2f}" if answer.angle is not None else ""
    return f"{verdict}: score {answer.score:.2f}{pose}"
