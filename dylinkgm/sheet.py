"""The sheet that `explain` draws on: the image beside the winning view, and the runners-up."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from common.drawing import figures
from common.files import images
from common.files.reading import Source
from common.numerics.arrays import Array
from common.views import View
from dylinkgm.matchers import Account
from dylinkgm.results import RUNNERS_UP, Recognition

SHOWN_SIDE = 720  # pixels of the image's longer side
HEIGHT, ACCOUNT_HEIGHT = 3.6, 1.7  # inches of the two pictures, and of the bars below them
GAP = 0.06  # between the two pictures, which are 1 high
LINK, WEAK, EDGE = figures.YELLOW, "#ff5a36", figures.SKY


class Sheet:
    """The image and the winning view on one pair of axes, so that lines can run between them."""

    def __init__(
        self, source: Source, views: list[View], answers: list[Recognition], accounts: list[Account], masked: bool
    ) -> None:
        """`views` are those of the first answer's winner and runners-up. If they are `masked`, alpha hides nothing."""
        rows, cols = source.shape
        small = images.at_most(source.pixels(SHOWN_SIDE / max(rows, cols)), SHOWN_SIDE)
        self.image = View("", "", images.as_bytes(images.brightened(small)), np.array([0.0, 0, cols, rows]))
        self.width = min(max(cols / rows, 1), 2)
        self.view = views[0] if views else None
        self.moving: list[Artist] = []
        self._across, self._below = HEIGHT * (self.width + GAP + 1), ACCOUNT_HEIGHT * bool(accounts)
        self.figure = Figure((self._across + 1.6, self._below + HEIGHT + 0.8), figures.DPI)
        self.axes = self._panel(0.1, self._below + 0.35, self._across, HEIGHT)
        for view, place in zip([self.image, *views[:1]], (self.on_image, self.on_view), strict=False):
            (left, top), (right, bottom) = place(view.box[:2] - 0.5 + [[0, 0], view.box[2:]])
            self.axes.imshow(figures.seen(view, masked and view is not self.image), extent=(left, right, bottom, top))
        self.axes.set(xlim=(0, self.width + GAP + 1), ylim=(1, 0))
        self.axes.set_axis_off()
        inches = self.figure.dpi_scale_trans
        self.figure.text(0.1, self._below + HEIGHT + 0.52, _headline(answers[0]), fontsize=11, transform=inches)
        self.caption = self.figure.text(0.1, self._below + 0.11, "", color="#444444", fontsize=9, transform=inches)
        self._draw_runners_up(views[1:], answers[0], masked)
        self._draw_accounts(accounts)
        for answer in answers if len(answers) > 1 else ():
            self._outline(answer)

    def _panel(self, left: float, bottom: float, width: float, height: float) -> Axes:
        """In inches."""
        across, down = self.figure.get_size_inches()
        return self.figure.add_axes((left / across, bottom / down, width / across, height / down))

    def _draw_runners_up(self, views: list[View], answer: Recognition, masked: bool) -> None:
        step = HEIGHT / RUNNERS_UP
        for place, (view, candidate) in enumerate(zip(views, answer.candidates, strict=True), 1):
            axes = self._panel(self._across + 0.2, self._below + 0.35 + HEIGHT - place * step, 1.3, 0.76 * step)
            axes.imshow(figures.seen(view, masked))
            axes.set_title(f"{figures.short(candidate.name, 13)} {candidate.score:.2f}", fontsize=8, pad=2)
            axes.set_axis_off()

    def _draw_accounts(self, accounts: list[Account]) -> None:
        half = (self._across + 1.6) / 2
        for place, account in enumerate(accounts):
            title = textwrap.fill(figures.short(account.title, 130), int(half * 13))
            inches = self.figure.dpi_scale_trans
            self.figure.text(0.1 + place * half, self._below - 0.05, title, fontsize=9, va="top", transform=inches)
            axes = self._panel(place * half + 1.9, 0.1, half - 2.1, self._below - 0.5)
            values = list(account.parts.values())
            bars = axes.barh(range(len(values)), values, color=[figures.BLUE if each > 0 else WEAK for each in values])
            axes.bar_label(bars, fmt="%+.2f", fontsize=8, padding=2)
            axes.set_yticks(range(len(values)), [figures.short(each, 30) for each in account.parts], fontsize=8)
            axes.tick_params(length=0, labelbottom=False)
            axes.spines[:].set_visible(False)
            axes.use_sticky_edges = False
            axes.margins(x=0.25)
            axes.invert_yaxis()

    def _outline(self, answer: Recognition) -> None:
        corners = self.on_image(np.array(answer.corners) - 0.5)
        self.axes.fill(*corners.T, fill=False, edgecolor=figures.GREEN, linewidth=1.5)
        backing = {"facecolor": "black", "pad": 1, "linewidth": 0}
        text = f"{figures.short(str(answer.best), 14)} {answer.score:.2f}"
        x, y = corners.mean(axis=0)
        self.axes.text(x, y, text, color="white", fontsize=6, ha="center", bbox=backing, clip_on=True)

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
    tie = f", tied with {figures.short(', '.join(answer.tied), 24)}" if answer.tied else ""
    return f"{verdict}: score {answer.score:.2f}{pose}{tie}"
