"""The pose method's chain of stages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from avq.pose import indexing
from avq.pose.parameters import Indexing
from common.batch import Failure, attempt
from common.errors import DylinkError
from common.files.images import Pixels
from common.files.reading import Source
from common.numerics.arrays import Bytes
from common.parameters import Parameters, recorded
from common.pose.constellations import PoseGraph, PoseModel, Subgraphs
from common.pose.index import IndexMap
from common.shell import cli
from common.store import Record
from common.views import Clues, Outline, View, Views
from dylinkgm.classic.parameters import Matching
from dylinkgm.matchers import Account
from dylinkgm.pose import accounts, stability
from dylinkgm.pose.inverted import with_entries
from dylinkgm.pose.matcher import Match, PoseMatcher
from dylinkgm.pose.parameters import Looks, Rules, Stability
from dylinkgm.recognizer.looks import Seeker
from dylinkgm.recognizer.method import Method
from dylinkgm.recognizer.photographs import Marking, Opened, Photograph
from gtvq.pose import framing, levels, regions
from gtvq.pose.parameters import Framing, Guessing, Levels
from gtvq.pose.regions import Region
from sgmaker.pose.graphs import pose_graph
from sgmaker.pose.parameters import Nodes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dylinkgm.sheet import Sheet

HASTY_INDEX = {"steps_per_unit": 8, "basis_nodes": 4000}  # for a few photographs, each searched once
SAME_SHAPE = 0.02  # the most that a marked image's proportions may differ from the photograph's


@dataclass(frozen=True)
class PoseMethod(Method[PoseGraph, IndexMap, Subgraphs, PoseModel, PoseMatcher, Match]):
    """The default method. Pass one to `Gallery.enroll` to change any of its parameters."""

    name: ClassVar[str] = "pose"
    graph_type: ClassVar[type[Record]] = PoseGraph
    locates: ClassVar[bool] = True
    masks_views: ClassVar[bool] = True
    framing: Framing = Framing()
    guessing: Guessing = Guessing()
    stability: Stability = Stability()
    levels: Levels = Levels()
    nodes: Nodes = Nodes()
    indexing: Indexing = Indexing()
    rules: Rules = Rules()
    looks: Looks = Looks()

    @classmethod
    def recorded(cls, settings: Mapping[str, Any]) -> Self:
        """An input must be described as the gallery's views were."""
        return cls(
            levels=recorded(Levels, settings), nodes=recorded(Nodes, settings), indexing=recorded(Indexing, settings)
        )

    @property
    def parameters(self) -> tuple[Parameters, ...]:
        return self.framing, self.guessing, self.stability, self.levels, self.nodes, self.indexing

    @property
    def siblings(self) -> int:
        return self.stability.siblings

    @property
    def most_studied(self) -> int:
        return self.indexing.sample_views

    def views(self, photographs: Sequence[Opened], foil: Photograph | None) -> list[View | Failure]:
        surveys = {
            each: regions.survey(each.pixels, self.framing) for each in photographs if not each.photograph.marking
        }
        unclear = {each: survey.picture for each, survey in surveys.items() if not survey.evident}
        if unclear and foil:
            with suppress(DylinkError):  # it is reported in its own turn
                other = foil.opened()
                unclear[other] = regions.survey(other.pixels, self.framing).picture
        clues = self._clues(unclear)

        def view(opened: Opened) -> View:
            photograph = opened.photograph
            if photograph.marking:
                region = self._marked(opened.pixels, photograph.marking)
            else:
                region = regions.object_in(surveys[opened], self.guessing, clues.get(opened, Clues()))
            return framing.view_of(opened.pixels, region, photograph.name, photograph.source, self.framing)

        return attempt(view, list(photographs))

    def _marked(self, pixels: Pixels, marking: Marking) -> Region:
        """Polygons that were drawn on a smaller or larger copy are scaled."""
        if not marking.polygons:
            return regions.whole(pixels, Outline.USER)
        size = np.array(pixels.shape[1::-1])
        zoom = size / (marking.size or size)
        if abs(zoom[0] / zoom[1] - 1) > SAME_SHAPE:
            drawn_on = "{:g}x{:g}".format(*size / zoom)
            raise DylinkError(f"is {size[0]}x{size[1]} pixels when upright, but its box was drawn on {drawn_on}")
        return regions.marked(pixels, [polygon * zoom for polygon in marking.polygons], self.framing)

    def _clues(self, small: dict[Opened, Bytes]) -> dict[Opened, Clues]:
        """What photographs say of each other, from a `small` picture of each."""
        if len(small) < 2:
            return {}
        photographs, pictures = list(small), list(small.values())
        names = [each.photograph.name for each in photographs]
        compared = stability.worth_comparing(names, pictures, self.stability)
        chosen = np.flatnonzero(compared.any(axis=1)).tolist()
        sized = replace(self.framing, largest_view=self.stability.side)
        wholes = (
            framing.view_of(pictures[each], regions.whole(pictures[each]), names[each], "", sized) for each in chosen
        )
        pyramids = [levels.pyramid_of(view, True, self.levels) for view in wholes]
        graphs = [pose_graph(pyramid, self.nodes) for pyramid in pyramids]
        if not (graphs and all(len(graph.nodes) for graph in graphs)):
            return {}
        hasty = replace(self.indexing, **HASTY_INDEX)
        map = indexing.train_index([graph.constellations for graph in graphs], len(graphs), indexing=hasty)
        model = PoseModel.of(map, (Subgraphs.of(graph, map, Views.of(graph.view, packing=0)) for graph in graphs))
        inputs = [pose_graph(replace(pyramid, is_model=False), self.nodes) for pyramid in pyramids]
        found = stability.clues(model, inputs, compared[np.ix_(chosen, chosen)], self.rules, self.stability)
        return {photographs[index]: clues for index, clues in zip(chosen, found, strict=True)}

    def study(self, view: View) -> PoseGraph:
        return pose_graph(levels.pyramid_of(view, True, self.levels), self.nodes)

    def learn(self, studied: Sequence[PoseGraph], views: int, seed: int) -> IndexMap:
        return indexing.train_index([graph.constellations for graph in studied], views, seed, self.indexing)

    def map_of(self, model: PoseModel) -> IndexMap:
        return model.map

    def part(self, map: IndexMap, view: Views, studied: PoseGraph | None) -> Subgraphs:
        return Subgraphs.of(studied or self.study(view[0]), map, view)

    def join(self, map: IndexMap, old: PoseModel | None, parts: Iterable[Subgraphs]) -> PoseModel:
        return PoseModel.of(map, chain([old.graphs], parts) if old else parts)

    def finds(self, matcher: PoseMatcher, source: Source, threshold: float) -> Iterator[Match]:
        return Seeker(source, matcher, self._input_graph, self.framing, self.looks, threshold).finds()

    def _input_graph(self, scene: View) -> PoseGraph:
        return pose_graph(levels.pyramid_of(scene, False, self.levels), self.nodes)

    def matcher(self, model: PoseModel, priors: Mapping[str, float]) -> PoseMatcher:
        return PoseMatcher(model, priors, self.rules)

    def for_storing(self, model: PoseModel) -> PoseModel:
        return with_entries(model, self.rules.linking)

    def with_options(self, matching: Matching) -> tuple[Self, tuple[Parameters, ...]]:
        cli.refuse_options(Matching, "applies to the classic method only")
        return self, tuple(vars(self.rules).values())

    def accounts(self, find: Match, rival: str | None) -> list[Account]:
        return [accounts.of_score(find), *([accounts.against(find, rival)] if rival else [])]

    def figure(self, model: PoseModel) -> "Figure":
        from common.drawing.pose_graphs import model_figure

        return model_figure(model)

    def steps(self, sheet: "Sheet", find: Match) -> Iterator[str]:
        from dylinkgm.pose.pictures import steps

        return steps(sheet, find)
