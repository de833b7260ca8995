"""The dissertation's chain of stages, with its parameters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from avq.classic import training
from avq.parameters import Learning
from common.batch import Failure
from common.blocks import Block, MiniBlock
from common.files import images
from common.files.images import Pixels
from common.files.reading import Source
from common.graphs import Graph, ModelGraph
from common.maps import VectorMap
from common.parameters import Parameters
from common.store import Provenance, Record
from common.views import CLASSIC_SIDE, View, Views
from dylinkgm.classic.matcher import ClassicMatcher, Match, Shift
from dylinkgm.classic.parameters import Matching, Shifts
from dylinkgm.matchers import Account
from dylinkgm.recognizer.method import Method
from dylinkgm.recognizer.photographs import Opened, Photograph
from dylinkgm.recognizer.shifted import Stages, pixels_behind
from dylinkgm.results import DIGITS
from gtvq.classic import morlet, selection
from gtvq.classic.parameters import Filters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dylinkgm.sheet import Sheet

DISSERTATION_SIDE = 128  # the classic filters suit images of this size, so much larger ones are scaled to it


@dataclass(frozen=True)
class ClassicMethod(Method[MiniBlock, VectorMap, ModelGraph, ModelGraph, ClassicMatcher, Match]):
    """The 1992 system. It takes every photograph whole."""

    name: ClassVar[str] = "classic"
    graph_type: ClassVar[type[Record]] = Graph
    locates: ClassVar[bool] = False
    masks_views: ClassVar[bool] = False
    matching: Matching = Matching()
    shifts: Shifts = Shifts()

    @property
    def blank_keys(self) -> tuple[str, ...]:
        return "x", "y", "coverage", "corners", "box", *(() if self.shifts.are_tried else ("angle", "scale", "trials"))

    def views(self, photographs: Sequence[Opened], foil: Photograph | None) -> list[View | Failure]:
        return [_view(each.pixels, each.photograph.name, each.photograph.source) for each in photographs]

    def study(self, view: View) -> MiniBlock:
        return selection.select(_block(view))

    def learn(self, studied: Sequence[MiniBlock], views: int, seed: int) -> VectorMap:
        return training.train(MiniBlock.joined(studied), Learning(seed=seed))

    def map_of(self, model: ModelGraph) -> VectorMap:
        return model.map

    def part(self, map: VectorMap, view: Views, studied: MiniBlock | None) -> ModelGraph:
        return ModelGraph.of(_graph(map, view[0]), map, view)

    def join(self, map: VectorMap, old: ModelGraph | None, parts: Iterable[ModelGraph]) -> ModelGraph:
        return ModelGraph.joined([old, *parts] if old else list(parts))

    def finds(self, matcher: ClassicMatcher, source: Source, threshold: float) -> Iterator[Match]:
        view, map = _view(source.pixels(), "", ""), matcher.model.map
        if not self.shifts.are_tried:
            return matcher.finds(_graph(map, view), threshold)
        return self._shifted_finds(matcher, Stages(map).shifted_graphs(view.picture, view, self.shifts), threshold)

    def finds_in_graph(
        self, matcher: ClassicMatcher, graph: Graph, provenance: Provenance, threshold: float
    ) -> Iterator[Match]:
        if not self.shifts.are_tried:
            return matcher.finds(graph, threshold)
        matcher.check(graph)
        stages = Stages.recorded(matcher.model.map, provenance.parameters)
        graphs = stages.shifted_graphs(pixels_behind(graph, provenance), graph.view, self.shifts)
        return self._shifted_finds(matcher, graphs, threshold)

    def _shifted_finds(
        self, matcher: ClassicMatcher, graphs: Iterable[tuple[Shift, Graph]], threshold: float
    ) -> Iterator[Match]:
        if match := matcher.match_shifted(graphs, threshold, self.shifts.enough):
            yield match

    def matcher(self, model: ModelGraph, priors: Mapping[str, float]) -> ClassicMatcher:
        return ClassicMatcher(model, self.matching, priors)

    def with_options(self, matching: Matching) -> tuple[Self, tuple[Parameters, ...]]:
        return replace(self, matching=matching), (matching, self.shifts)

    def with_shifts(self, shifts: Shifts) -> Self:
        return replace(self, shifts=shifts)

    def course(self, find: Match | None) -> dict[str, Any]:
        """How long a classic match took, and where each object's strongest g-cell ended in the trial that won."""
        if not find:
            return {"iterations": 0, "settled": None, "activities": [], "trials": 0}
        trace = find.trace
        last: dict[str, float] = {}
        for cell in np.argsort(-trace.activities[-1], kind="stable"):
            last.setdefault(trace.cells[cell], round(float(trace.activities[-1, cell]), DIGITS))
        activities = [{"name": name, "activity": activity} for name, activity in last.items()]
        iterations, trials = sum(find.iterations), len(find.iterations)
        return {"iterations": iterations, "settled": trace.settled, "activities": activities, "trials": trials}

    def accounts(self, find: Match, rival: str | None) -> list[Account]:
        shown = [*find.recognition.ranking, *filter(None, [rival])]
        title = "The share of each object's best graph that latched"
        return [Account(title, {name: round(find.scores[name], DIGITS) for name in shown})]

    def figure(self, model: ModelGraph) -> "Figure":
        from common.drawing.classic_graphs import model_figure

        return model_figure(model)

    def steps(self, sheet: "Sheet", find: Match) -> Iterator[str]:
        from dylinkgm.classic.pictures import steps

        return steps(sheet, find)


def _view(pixels: Pixels, name: str, source: str) -> View:
    small = images.fitted(pixels, DISSERTATION_SIDE) if max(pixels.shape[:2]) > CLASSIC_SIDE else pixels
    return View.whole(name, source, images.as_bytes(images.brightened(small)), pixels)


def _block(view: View) -> Block:
    return morlet.block_of(view.picture, Filters(), view.name, view.source)


def _graph(map: VectorMap, view: View) -> Graph:
    return Stages(map).graph(_block(view), view)
