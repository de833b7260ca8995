"""The picture of why: the image beside the winning view, the links between them, and the runners-up."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from common.drawing import figures
from common.drawing.graph_drawing import draw_lines
from common.files import images
from common.files.atomic import protect_inputs
from common.files.images import ImageLike
from common.graphs import Graph
from common.numerics.arrays import Array
from common.pose.constellations import PoseGraph
from common.pose.pyramid import CORNER
from common.views import View
from dylinkgm.classic import phases
from dylinkgm.classic.matcher import ClassicMatcher, Run
from dylinkgm.classic.matcher import Match as ClassicMatch
from dylinkgm.pose.geometry import Pairs
from dylinkgm.pose.matcher import Match as PoseMatch
from dylinkgm.results import RUNNERS_UP, Recognition

if TYPE_CHECKING:
    from dylinkgm.recognizer.gallery import Gallery

SHOWN_SIDE = 720  # pixels of the image's longer side
GAP = 0.06  # between the two pictures, which are 1 high
MOST_LINKS = 40
FIRST_FRAMES, LATER_FRAMES = 30, 15  # of a classic film: every iteration, then evenly chosen ones
LINK, WEAK, EDGE = figures.YELLOW, "#ff5a36", figures.SKY


def explain(gallery: "Gallery", image: ImageLike, path: Path, threshold: float | None) -> Recognition:
    figures.check_suffix(path, ".png", ".gif")
    protect_inputs(path, [Path(image)] if isinstance(image, str | os.PathLike) else [])
    pixels = images.read_image(image)
    graph, matches = gallery.matches(pixels, threshold)
    match: Any = matches[0] if matches else None
    recognition: Recognition = match.recognition if match else Recognition()
    with figures.styled():
        sheet = Sheet(
            pixels, [gallery.model.views[view] for view in (match.views if match else ())], recognition, gallery.method
        )
        if not match:
            steps: Iterator[str] = iter([""])
        elif isinstance(gallery.matcher, ClassicMatcher):
            steps = _classic_steps(sheet, gallery.matcher, graph, match)
        else:
            steps = _pose_steps(sheet, graph, match)
        frames = []
        for caption in steps:
            sheet.caption.set_text(caption)
            frames += [figures.rendered(sheet.figure)] if path.suffix.lower() == ".gif" else []
        if frames:
            figures.save_film(frames, 450 if gallery.method == "pose" else 220, path)
        else:
            figures.save(sheet.figure, path)
    return recognition


class Sheet:
    """The image and the winning view on one pair of axes, so that lines can run between them."""

    def __init__(self, pixels: images.Pixels, views: list[View], answer: Recognition, method: str) -> None:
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
            self.axes.imshow(
                figures.seen(view, method == "pose" and view is not self.image), extent=(left, right, bottom, top)
            )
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
            axes.imshow(figures.seen(view, method == "pose"))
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
        self.moving.append(draw_lines(self.axes, starts, ends, colors=rgba, linewidths=width))
        for points in (starts, ends) if dots and len(starts) else ():
            self.moving.append(self.axes.scatter(points[:, 0], points[:, 1], s=7, c=rgba, linewidths=0, zorder=3))


def _headline(answer: Recognition) -> str:
    if answer.best is None:
        return "Unknown: there is nothing to match"
    name = figures.short(answer.best, 24)
    verdict = name if answer.label else f"Unknown; the nearest is {name}"
    pose = f", turned {round(answer.angle)}°, size ×{answer.scale:.2f}" if answer.angle is not None else ""
    return f"{verdict}: score {answer.score:.2f}{pose}"


def _pose_steps(sheet: Sheet, graph: PoseGraph, match: PoseMatch) -> Iterator[str]:
    view = sheet.view
    assert view

    def ends(links: Pairs) -> tuple[Array, Array]:
        inputs, targets = np.c_[links.x, links.y] + CORNER, np.c_[links.u, links.v] + CORNER
        return sheet.on_image(graph.view.in_photograph(inputs)), sheet.on_view(view.in_photograph(targets))

    first_links, course = match.bound.of(match.ranking[0].binding)
    for step, shares in enumerate(course):
        sheet.clear()
        sheet.lines(*ends(first_links), np.where(shares >= 0.5, LINK, WEAK), shares**2 * 0.8, dots=True)
        yield f"Binding, step {step}: links that agree on a pose grow, and the others fade"
    sheet.clear()
    links = match.links
    strongest = np.sort(np.argsort(-links.weights, kind="stable")[: 3 * MOST_LINKS])[::3]
    sheet.lines(*ends(links.part(strongest)), LINK, 0.7, dots=True)
    for outline in _outlines(view):
        points = sheet.on_image(graph.view.in_photograph(match.verdict.winner.pose.carried(outline)))
        sheet.lines(points[:-1], points[1:], EDGE, 1, 1.8)
    source = figures.short(view.source, 40)
    yield f"{len(strongest)} of {len(links.weights)} links to {source}, and its outline at the pose"


def _outlines(view: View) -> list[Array]:
    if images.has_alpha(view.picture):
        return list(contour_generator(z=view.picture[..., -1], line_type="Separate").lines(127))  # type: ignore[arg-type]
    left = top = CORNER
    bottom, right = np.array(view.picture.shape[:2]) - 1 - CORNER
    return [np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])]


def _classic_steps(sheet: Sheet, matcher: ClassicMatcher, graph: Graph, match: ClassicMatch) -> Iterator[str]:
    """The match again, step by step."""
    planes, total = matcher.planes, len(match.trace.activities)
    first, last = matcher.model.starts[match.views[0] :][:2]
    links = slice(planes.starts[first], planes.starts[last])
    inputs, nodes = sheet.on_image(graph.positions), sheet.on_view(matcher.model.positions)
    run = Run(matcher, graph)
    similarity = run.state.from_input[:, first:last]
    for count in np.union1d(
        np.arange(1, min(FIRST_FRAMES, total)), np.linspace(min(FIRST_FRAMES, total), total, LATER_FRAMES, dtype=int)
    ):
        run.advance(count - len(run.lit))
        sheet.clear()
        sheet.lines(inputs[graph.edges[:, 0]], inputs[graph.edges[:, 1]], EDGE, 0.35, 0.6, dots=True)
        bound = run.state.strengths[links] / planes.ceilings[links].clip(1e-9)
        sheet.lines(nodes[planes.sources[links]], nodes[planes.targets[links]], EDGE, bound.clip(0.08, 1), 1.1)
        latched = run.state.latching[phases.OUTPUT, first:last] > 0.5
        partnered = np.flatnonzero(latched & (similarity.max(axis=0) >= matcher.matching.neuron_threshold))
        sheet.lines(inputs[similarity.argmax(axis=0)[partnered]], nodes[first + partnered], LINK, 0.7, dots=True)
        if count < total:
            firing = nodes[first:last][run.state.binding[phases.OUTPUT, first:last] > 0.5]
            lit = np.vstack([inputs[run.lit[-1]], firing])
            sheet.moving.append(
                sheet.axes.scatter(
                    lit[:, 0], lit[:, 1], s=150, facecolors="none", edgecolors=WEAK, linewidths=2, zorder=4
                )
            )
        yield f"Iteration {count} of {total}: {latched.sum()} of the view's {last - first} nodes are latched"
