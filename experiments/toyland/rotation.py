"""Section 6.2.5: a search over turns takes longer the further the object is turned."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from common.drawing import figures
from common.numerics.arrays import Array
from common.views import View
from dylinkgm import Recognition, Shifts
from experiments import outcomes
from experiments.toyland.build import Build, Replica, Study
from experiments.toys import scenes

SHIFTS = Shifts(turns=12, enough=0.5)
ANGLES = range(0, 181, 30)
SIDE = 160  # of a frame that holds a toy at any angle
MODEL_SIDE = 128


class Search(NamedTuple):
    truth: str
    angle: int
    answer: Recognition
    iterations: int
    unturned: Recognition  # the answer without a search

    @property
    def is_right(self) -> bool:
        """In its object and in its turn."""
        return self.answer.best == self.truth and ((self.answer.angle or 0) - self.angle) % 360 == 0


def _search(replica: Replica, shot: scenes.Shot, angle: int) -> Search:
    camera = replace(shot.camera, roll=angle, zoom=shot.camera.zoom * MODEL_SIDE / SIDE)
    pixels = replace(shot, camera=camera).picture(SIDE)[..., None]
    view, matcher = View.whole(shot.name, "", pixels, pixels), replica.matcher
    _, unturned = next(replica.stages.shifted_graphs(pixels, view, Shifts()))
    match = matcher.match_shifted(replica.stages.shifted_graphs(pixels, view, SHIFTS), enough=SHIFTS.enough)
    assert match
    return Search(shot.name, angle, match.recognition, sum(match.iterations), outcomes.matched(matcher, unturned))


def _plot(searches: list[Search], line: Array) -> Image.Image:
    figure, (axes,) = figures.panels(1, 1, 8, 3.6)
    for is_right, marker, colour, label in (
        (True, "o", figures.BLUE, "right object and turn"),
        (False, "x", figures.ORANGE, "wrong object or turn"),
    ):
        if chosen := [(abs(each.angle), each.iterations) for each in searches if each.is_right == is_right]:
            axes.plot(*np.transpose(chosen), marker, color=colour, alpha=0.6, markersize=5, label=label)
    axes.plot(ANGLES, np.polyval(line, ANGLES), color="black", linewidth=1, label="line fitted to all")
    axes.set(xlabel="turn of the input, in degrees", ylabel="iterations until the search stops", xticks=ANGLES)
    axes.set_ylim(bottom=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return figures.rendered(figure)


def study(build: Build) -> Study:
    """Every other toy is turned clockwise."""
    searches = [
        _search(build.own, shot, angle * (-1) ** number)
        for number, shot in enumerate(scenes.models().values())
        for angle in ANGLES
    ]
    angles, iterations = [abs(each.angle) for each in searches], [each.iterations for each in searches]
    line = np.polyfit(angles, iterations, 1)
    return {
        "figure": _plot(searches, line),
        "shifts": SHIFTS,
        "slope": float(line[0]),
        "correlation": float(np.corrcoef(angles, iterations)[0, 1]),
        "turned": outcomes.tally((each.answer, each.truth) for each in searches),
        "unturned": outcomes.tally((each.unturned, each.truth) for each in searches),
        "right_turns": sum(each.is_right for each in searches),
    }
