"""The figures of section 5.2 that no single `show` command draws."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from common.drawing import figures
from common.files import images
from common.files.reading import read_image
from dylinkgm.pictures import draw_trace
from dylinkgm.traces import Trace
from experiments.toyland import controls, dissertation
from experiments.toyland.build import Build, Case, Study
from gtvq.classic.prefilters import filtered


def laplacians(models: list[Case]) -> Image.Image:
    """Figure 5.23."""
    figure, axes = figures.grid(len(models), 1.9, most_across=5)
    for each, case in zip(axes, models, strict=True):
        figures.draw(each, filtered(images.grey(read_image(case.picture))), case.shot.name, signed=True)
    return figures.rendered(figure)


def aspect_curve(aspects: list[Case]) -> Image.Image:
    """Figure 5.37."""
    angles, names = [case.shot.camera.azimuth for case in aspects], aspects[0].trace.cells
    final = np.array([case.trace.activities[-1] for case in aspects])
    figure, (axes,) = figures.panels(1, 1, 8, 3.4)
    axes.axvspan(dissertation.HEAD_ON, dissertation.SIDE_ON, color="#f2f2f2", label="unsteady in the dissertation")
    others = axes.plot(angles, final[:, ["biplane" not in name for name in names]], color=figures.GREY, linewidth=0.7)
    others[0].set_label("the other models")
    for name, colour in (("biplane-0", figures.ORANGE), ("biplane-90", figures.BLUE)):
        axes.plot(angles, final[:, names.index(name)], "o-", color=colour, markersize=4, label=name)
    axes.set(xlabel="aspect of the input, in degrees", ylabel="final g-cell activity", xticks=angles[::3])
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return figures.rendered(figure)


def _draw_course(axes: Axes, trace: Trace, title: str) -> None:
    draw_trace(axes, trace)
    axes.set(title=title, ylim=(0.43, 0.57))


def courses(cases: list[Case]) -> Image.Image:
    """Figures 5.39 to 5.45."""
    figure, axes = figures.panels(-(-len(cases) // 2), 2, 5, 2.2)
    for each, case in zip(axes, cases, strict=False):
        _draw_course(each, case.trace, f"{case.truth}: {case.shot.caption.lower()}")
    for each in axes[len(cases) :]:
        each.set_axis_off()
    return figures.rendered(figure)


def _longest_leader(trace: Trace) -> tuple[str, int, int]:
    """The object that leads alone for the most iterations, their number, and that of all iterations."""
    leading = trace.activities == trace.activities.max(axis=1, keepdims=True)
    leaders = Counter(trace.cells[row.argmax()] for row in leading if row.sum() == 1)
    name, count = max(leaders.items(), key=lambda each: each[1], default=("none", 0))
    return name, count, len(trace.activities)


def head_start(build: Build) -> Study:
    """Figure 5.44 again, with links that start too weak to latch anything."""
    case, initials = build.case("occluded-a"), (build.own.matcher.matching.initial, controls.LOW_INITIAL)
    figure, axes = figures.panels(1, 2, 5, 2.6)
    leaders = []
    for each, initial in zip(axes, initials, strict=True):
        match = controls.varied(build.own.matcher, initial=initial).match(case.graph)
        assert match
        _draw_course(each, match.trace, f"Links start at J/T = {initial}")
        leaders.append(_longest_leader(match.trace))
    return {"figure": figures.rendered(figure), "leaders": leaders}


def study(build: Build) -> Study:
    return {
        "laplacians": laplacians(build.cases_in("models")),
        "aspect_curve": aspect_curve(build.cases_in("aspect")),
        "courses": courses(build.cases_in("distortions")),
        "head_start": head_start(build),
    }
