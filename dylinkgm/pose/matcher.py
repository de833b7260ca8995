"""The pose method from an input graph to an answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from common.arrays import Array, Floats, Ints
from common.colours import OBJECT_PLANE, SWATCH
from common.constellations import PoseGraph, PoseModel, positions
from common.errors import DylinkError
from common.pyramid import CORNER, MARGIN
from dylinkgm.pose import fusion
from dylinkgm.pose.binding import Bindings, bind
from dylinkgm.pose.geometry import carried
from dylinkgm.pose.guided import CELLS, EVIDENCE, EXPECTED, FOUND, Input
from dylinkgm.pose.links import InvertedIndex, Links
from dylinkgm.results import RUNNERS_UP, Recognition, is_named, recognition_of
from dylinkgm.traces import Trace

BINDINGS = 32  # poses that get a quick second round, and one more for every so many leading nodes:
LEADERS_PER_BINDING = 40
FINALISTS = 8  # of those get a full one
HOPELESS = 0.2  # a binding with less than this share of the best weight is dropped
FEWEST = 12  # unless it is among the first so many, or is needed for a runner-up
BEATEN = 0.5  # likewise for the activity after the quick round
QUICK = 4  # the quick round takes every fourth cell, and every second row and column of the colours
QUICK_TRUST = 0.5  # in its colour correlation
FEW_CELLS = 20  # added to a view's cells, so that a handful of lucky links is no match
BOUND_POWER, AGREEING_POWER, CORRELATION_WEIGHT = 0.25, 0.5, 3.0
COVERING = 30  # percent of a swatch's point that must be object to hide what is behind it
MAX_OBJECTS = 200  # in one scene


@dataclass(frozen=True)
class Match:
    """An answer, and what `explain` draws of it."""

    recognition: Recognition
    views: Ints  # the best view of the winner and of each runner-up
    pose: Array
    links: Floats  # a table of the second round's links
    name: str
    cells: tuple[str, ...]  # each binding's object
    bound: Bindings
    leaders: Array  # the bindings of `views`

    @property
    def trace(self) -> Trace:
        return Trace(self.name, "bound weight", self.cells, self.bound.course(), self.leaders.astype(np.int32))


@dataclass(frozen=True)
class _Finalists:
    """Best first. Those that lost the quick round follow with a binding and an activity alone."""

    bindings: Array
    poses: Array
    colours: Floats
    activities: Array  # of the g-cells: how much speaks for each view against the rest of the gallery
    scores: Array  # how much of each view is found, whatever else is enrolled


class PoseMatcher:
    def __init__(self, model: PoseModel, priors: Mapping[str, float] | None = None) -> None:
        self.model, self.index = model, InvertedIndex(model)
        self.names = model.graphs.views.names
        self.expectations = np.array([1 + (priors or {}).get(name, 0) for name in self.names])

    def match(self, graph: PoseGraph, threshold: float, every: bool = False) -> list[Match]:
        """The best match, or with `every` all that reach the threshold, if any does. Empty if nothing links."""
        if graph.is_model:
            raise DylinkError("was framed as a view to enrol; make an input's pyramid without --views")
        labels = self.model.map.labels_of(graph.constellations)
        links = self.index.links(graph.nodes, labels, graph.coloured)
        placed = Input(graph.nodes, labels, graph.shapes, links)
        matches: list[Match] = []
        while len(matches) < MAX_OBJECTS and len((bound := self._bind(graph, links)).views):
            finalists = self._judge(graph, placed, bound)
            named = [place for place, score in enumerate(finalists.scores) if is_named(score, threshold)]
            if matches and not named:
                break
            first = named[0] if every and named else 0
            matches.append(self._answer(graph, placed, bound, finalists, first, threshold))
            if not (every and named):
                break
            explained = self._covers(matches[-1], graph)
            placed.hide(explained)
            links = links.of(~explained[links.leaders])
        return matches

    def _bind(self, graph: PoseGraph, links: Links) -> Bindings:
        most = BINDINGS + len(links.leaders) // LEADERS_PER_BINDING
        return bind(links, graph.nodes, self.model.graphs.nodes, self.index.owners, len(self.names), most)

    def _judge(self, graph: PoseGraph, placed: Input, bound: Bindings) -> _Finalists:
        """A quick look at the bindings that have a chance, then a full one at the best of those."""
        has_chance = bound.weights >= HOPELESS * bound.weights.max()
        firsts: dict[str, int] = {}
        for index, view in enumerate(bound.views.tolist()):
            firsts.setdefault(self.names[view], index)
        has_chance[:FEWEST] = has_chance[list(firsts.values())[: RUNNERS_UP + 1]] = True
        hopeful = np.flatnonzero(has_chance)
        quick = self._look(graph, placed, bound, hopeful, bound.poses[hopeful], quick=True)
        close = int(np.count_nonzero(quick.activities >= BEATEN * quick.activities[0]))
        count = min(close, FINALISTS * max(len(bound.views), BINDINGS) // BINDINGS)
        full = self._look(graph, placed, bound, quick.bindings[:count], quick.poses[:count], quick=False)
        rest = quick.activities[count:] * full.activities[0] / max(quick.activities[0], 1e-30)
        return _Finalists(
            np.concatenate([full.bindings, quick.bindings[count:]]),
            full.poses,
            full.colours,
            np.concatenate([full.activities, np.minimum(rest, full.activities[-1])]),
            full.scores,
        )

    def _look(
        self, graph: PoseGraph, placed: Input, bound: Bindings, chosen: Array, poses: Array, quick: bool
    ) -> _Finalists:
        views, graphs = bound.views[chosen], self.model.graphs
        colours = fusion.compare(graph, graphs, views, poses, math.isqrt(QUICK) if quick else 1)
        readings, _ = placed.follow(graphs, views, poses, colours, QUICK if quick else 1)
        # Evidence grows with the share of the input that a view explains, and the root keeps a
        # large view from winning by size alone: the Window beats the Cross, and only on a window.
        activities = readings[:, EVIDENCE] / np.sqrt(readings[:, CELLS] + FEW_CELLS)
        activities *= bound.weights[chosen] ** BOUND_POWER * colours[:, fusion.AGREEING] ** AGREEING_POWER
        activities *= np.exp(CORRELATION_WEIGHT * (QUICK_TRUST if quick else 1) * colours[:, fusion.CORRELATION])
        activities *= self.expectations[views]
        scores = readings[:, FOUND] / (readings[:, EXPECTED] + FEW_CELLS)
        order = np.argsort(-activities, kind="stable")
        return _Finalists(chosen[order], poses[order], colours[order], activities[order], scores[order])

    def _answer(
        self, graph: PoseGraph, placed: Input, bound: Bindings, finalists: _Finalists, first: int, threshold: float
    ) -> Match:
        """Runners-up score the winner's score times their share of its activity."""
        graphs, views = self.model.graphs, bound.views[finalists.bindings[first:]]
        pose = finalists.poses[first : first + 1]
        _, links = placed.follow(graphs, views[:1], pose, finalists.colours[first:], 1)
        shares = (finalists.activities[first:] + 1e-12) / (finalists.activities[first] + 1e-12)
        names = [self.names[view] for view in views]
        rows, cols, _ = graphs.views.shapes[views[0]].tolist()
        x, y = graph.view.in_photograph(carried(pose[0], np.array([cols - 1, rows - 1]) / 2)).tolist()
        a, b, _, c, d, _ = pose[0].tolist()
        areas = (
            graph.view.box[2:].prod() / math.prod(graph.view.picture.shape[:2]),
            graphs.views.boxes[views[0], 2:].prod() / (rows * cols),
        )
        recognition = recognition_of(
            zip(names, finalists.scores[first] * shares, strict=True),
            threshold,
            graphs.views.sources[views[0]],
            round(x, 1),
            round(y, 1),
            round(math.degrees(math.atan2(b - c, a + d)), 1) + 0.0,
            round(math.sqrt(abs(a * d - b * c) * areas[0] / areas[1]), 4),
        )
        leaders = finalists.bindings[first:][[names.index(name) for name in recognition.ranking]]
        cells = tuple(self.names[view] for view in bound.views.tolist())
        return Match(recognition, bound.views[leaders], pose[0], links, graph.view.name, cells, bound, leaders)

    def _covers(self, match: Match, graph: PoseGraph) -> Array:
        """Which input nodes lie on the matched object, or so near that they see its outline."""
        from scipy.ndimage import binary_dilation

        graphs, matrix = self.model.graphs, match.pose.reshape(2, 3)
        on_view = np.linalg.solve(matrix[:, :2], (positions(graph.nodes) - CORNER - matrix[:, 2]).T)
        size = graphs.views.shapes[match.views[0], 1::-1, None] - 2 * MARGIN
        mask = binary_dilation(np.pad(graphs.swatches[match.views[0], OBJECT_PLANE] > COVERING, 2))
        col, row = np.floor(on_view / size * SWATCH + 2).clip(0, SWATCH + 3).astype(int)
        return np.asarray(mask[row, col])
