"""From an input graph to the views that it may show, each with its pose and its activity."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from common.numerics.arrays import Array, Ints
from common.pose.constellations import PoseGraph, PoseModel, Subgraphs, positions
from common.pose.poses import LocalMap, Pose, inverse_of, scale_of
from common.pose.pyramid import CORNER
from dylinkgm.pose import colouring, parts
from dylinkgm.pose.binding import Bindings, bind
from dylinkgm.pose.footprints import UNIT_SQUARE, Footprint
from dylinkgm.pose.inverted import InvertedIndex
from dylinkgm.pose.links import NO_TARGET, Links, link
from dylinkgm.pose.parameters import Rules
from dylinkgm.pose.partners import ModelNodes
from dylinkgm.pose.scene import Scene, scene_of
from dylinkgm.pose.verification import Hypotheses, Partners, refit, verify
from dylinkgm.results import RUNNERS_UP

QUICK_CELLS, QUICK_COLOURS = 4, 2  # the strides of the quick round
REFITTING_CELLS = 2  # and of the rounds that only improve a finalist's pose
RIVALS = 2  # objects besides the leader that always get a full round
NO_EVIDENCE = 0.1  # added to the evidence, so that it has a logarithm
SAME_SPOT = 0.4  # of the larger one's size: the most that two rivals' centres lie apart
SAME_POSE = 0.08  # of a candidate's size
OTHER_SIZE = 2.2  # from this ratio of sizes, one candidate lies within the other

Value = TypeVar("Value")  # a number, or one for each candidate


class Cues(NamedTuple, Generic[Value]):
    """What speaks for a view at its pose. `Weighing` says what each is, and has its weight."""

    evidence: Value
    cells: Value
    bound: Value
    evenness: Value
    colour_pattern: Value
    colour_agreement: Value


class Spot(NamedTuple):
    """Roughly where a candidate lies, in the units of a `Pose`."""

    x: float
    y: float
    size: float  # the side of a square with its area

    def is_shared_with(self, other: "Spot") -> bool:
        """Whether they are rivals for one object."""
        return math.hypot(self.x - other.x, self.y - other.y) <= SAME_SPOT * max(self.size, other.size) and (
            max(self.size, other.size) < OTHER_SIZE * min(self.size, other.size)
        )


@dataclass(frozen=True)
class Candidate:
    """A view at a pose: a g-cell."""

    name: str  # of the object
    view: int
    binding: int
    pose: Pose
    extent: tuple[float, float]  # the view's width and height
    cues: Cues[float]
    activity: float  # the weighted sum of the cues, and the object's expectation
    coverage: float
    has_colour: bool  # in both the view and the input
    is_finalist: bool  # it had the full round

    @cached_property
    def centre(self) -> LocalMap:
        return self.pose.at(self.extent[0] / 2, self.extent[1] / 2)

    @cached_property
    def spot(self) -> Spot:
        return Spot(self.centre.x, self.centre.y, scale_of(self.centre) * math.sqrt(math.prod(self.extent)))

    def repeats(self, other: "Candidate") -> bool:
        """Whether it is the same view at so nearly the same pose that refitting would make them one."""
        near = SAME_POSE * self.spot.size
        return (
            self.view == other.view
            and math.dist(self.centre[:2], other.centre[:2]) < near
            and math.dist(self.centre[2:], other.centre[2:]) * max(self.extent) / 2 < near
        )


@dataclass(frozen=True)
class Search:
    """One input's links to a model, and their bindings. Each find can be taken out, to search the rest again."""

    graphs: Subgraphs
    nodes: ModelNodes  # of the `graphs`, as kernels take them
    graph: PoseGraph  # the input
    rules: Rules
    expected: Array  # added to each view's activity
    scene: Scene
    links: Links
    bound: Bindings

    @classmethod
    def of(cls, model: PoseModel, index: InvertedIndex, graph: PoseGraph, rules: Rules, expected: Array) -> "Search":
        """The first round of links, bound."""
        graphs, labels = model.graphs, model.map.labels_of(graph.constellations)
        links = link(model.map, index, graph, labels, rules.linking)
        bound = bind(links, graph.nodes, graphs, rules.binding)
        return cls(graphs, ModelNodes.of(graphs), graph, rules, expected, scene_of(graph, labels, links), links, bound)

    @cached_property
    def quick(self) -> list[Candidate]:
        """The bindings that have a chance, after a quick second round; the most active first."""
        if not len(self.bound.views):
            return []
        hopeful = self._hopeful(self.bound)
        return self._weighed(self.bound.views[hopeful], hopeful, self.bound.poses[hopeful], is_final=False)

    def _rebound(self, links: Links) -> "Search":
        """The same search with other links."""
        return replace(self, links=links, bound=bind(links, self.graph.nodes, self.graphs, self.rules.binding))

    def only(self, name: str) -> "Search":
        """The same search with the links to one object alone."""
        is_own = np.array(self.graphs.views.names)[self.graphs.owners[self.links.targets]] == name
        targets = np.where(is_own, self.links.targets, NO_TARGET).astype(np.int32)
        return self._rebound(self.links._replace(targets=targets, ceilings=self.links.ceilings * is_own))

    def at_pose_of(self, leader: Candidate) -> list[Candidate]:
        """The views that have the leader's proportions and any links, each put in its place, after a quick round.

        Among many twins most links are equally good for all, so one may have no binding of its own at that pose.
        """
        graphs, rules = self.graphs, self.rules.twins
        zooms = np.array(leader.extent) / graphs.extents
        votes = np.bincount(graphs.owners[self.links.targets[self.links.targets != NO_TARGET]], minlength=len(zooms))
        votes *= np.abs(np.log(zooms[:, 0] / zooms[:, 1])) <= rules.same_shape
        views = np.argsort(-votes, kind="stable")[: min(np.count_nonzero(votes), rules.most_tried)].astype(np.int32)
        poses = np.array([Pose.of(leader.pose.matrix * [*zooms[view], 1]) for view in views])
        return self._weighed(views, np.full(len(views), leader.binding), poses, is_final=False) if len(views) else []

    def footprint(self, candidate: Candidate) -> Footprint:
        return Footprint.of(self.graphs, candidate.view, candidate.pose, self.graph.view)

    def candidates(self, quick: list[Candidate], close: float) -> list[Candidate]:
        """Of some of the `quick` ones: the finalists, most active first, and after them the rest.

        Every object that trails by less than `close` is a finalist.
        """
        chosen, beaten = self._shortlist(quick, close)
        bindings, poses = np.array([each.binding for each in chosen]), np.array([each.pose for each in chosen])
        views = np.array([each.view for each in chosen], np.int32)
        finalists = self._weighed(views, bindings, self.refitted(views, poses), is_final=True)
        least = finalists[-1].activity
        return finalists + [
            replace(each, activity=min(each.activity, least), is_finalist=False)
            if each.is_finalist or each.activity > least
            else each
            for each in beaten
        ]

    def _hopeful(self, bound: Bindings) -> Array:
        """The bindings that have a chance, and those that are needed to have runners-up."""
        has_chance = bound.weights >= self.rules.shortlist.hopeless * bound.weights.max()
        has_chance[: self.rules.shortlist.fewest] = True
        _, first_of_each = np.unique(self.graphs.views.objects[bound.views], return_index=True)
        has_chance[np.sort(first_of_each)[: RUNNERS_UP + 1]] = True
        return np.flatnonzero(has_chance)

    def _shortlist(self, quick: list[Candidate], close: float) -> tuple[list[Candidate], list[Candidate]]:
        """The finalists, and the rest. A strong one that trails may be another object elsewhere in the image."""
        rules, leader = self.rules.shortlist, quick[0].activity
        least = min(leader - rules.beaten, self.rules.naming.strong)
        chosen: list[Candidate] = []
        beaten: list[Candidate] = []
        views: Counter[str] = Counter()
        for each in quick:
            is_new = each.name not in views
            is_needed = is_new and (len(views) <= RIVALS or each.activity > leader - close)
            has_room = len(chosen) < rules.finalists and views[each.name] < rules.views
            if is_needed or (has_room and each.activity > least and not any(map(each.repeats, chosen))):
                chosen.append(each)
                views[each.name] += 1
            else:
                beaten.append(each)
        return chosen, beaten

    def _weighed(self, views: Ints, bindings: Array, poses: Array, is_final: bool) -> list[Candidate]:
        """The candidates, most active first, of these views with these bindings' weights. Their poses are refitted."""
        rules, graphs, bound = self.rules, self.graphs, self.bound
        cell_stride, colour_stride = (1, 1) if is_final else (QUICK_CELLS, QUICK_COLOURS)
        colours = colouring.compare(self.graph, graphs, views, poses, rules.colouring, colour_stride)
        hypotheses = Hypotheses(views, poses.copy(), colours.casts)
        readings, _ = verify(self.scene, self.nodes, hypotheses, rules.verification, cell_stride)
        columns = Cues(
            evidence=np.log(readings.evidence + NO_EVIDENCE),
            cells=np.log(readings.cells + rules.verification.few_cells),
            bound=np.log(bound.weights[bindings] + NO_EVIDENCE),
            evenness=readings.evenness,
            colour_pattern=colours.pattern,
            colour_agreement=np.log(colours.agreement),
        )
        cues = np.array(columns).T
        activities = cues @ [getattr(rules.weighing, name) for name in Cues._fields] + self.expected[views]
        fields = views, bindings, hypotheses.poses, graphs.extents[views], cues, activities, readings.coverage
        rows = zip(*(each.tolist() for each in (*fields, colours.casts.saturation > 0)), strict=True)
        names = graphs.views.names
        candidates = [
            Candidate(
                names[view],
                view,
                binding,
                Pose(*pose),
                tuple(extent),
                Cues(*own),
                activity,
                coverage,
                has_colour,
                is_final,
            )
            for view, binding, pose, extent, own, activity, coverage, has_colour in rows
        ]
        return sorted(candidates, key=lambda each: -each.activity)

    def refitted(self, views: Ints, poses: Array) -> Array:
        """The (views, 8) poses after the rounds that only improve them."""
        unlit = Hypotheses(views, poses.copy(), colouring.Casts.grey(len(views)))
        refit(self.scene, self.nodes, unlit, self.rules.verification, REFITTING_CELLS)
        return unlit.poses

    def partners(self, view: int, pose: Pose) -> Partners:
        """The second round's links."""
        views, poses = np.array([view], np.int32), np.array([pose])
        casts = colouring.compare(self.graph, self.graphs, views, poses, self.rules.colouring).casts
        return verify(self.scene, self.nodes, Hypotheses(views, poses, casts), self.rules.verification)[1]

    def branch(self) -> "Search":
        """A copy to take finds out of. This one stays as the first find saw it."""
        return replace(self, scene=self.scene._replace(grid=self.scene.grid.copy()))

    def take_out(self, candidate: Candidate) -> None:
        """Leave the nodes that this find explains out of all further rounds."""
        extent = np.array(candidate.extent)
        own = positions(self.graphs.nodes_of(candidate.view)) - CORNER
        found = parts.found(own, self.partners(candidate.view, candidate.pose), extent, self.rules)
        near = self._within(candidate.pose.carried(UNIT_SQUARE * extent + CORNER))
        to_view = Pose.of(inverse_of(candidate.pose.matrix))
        in_view = to_view.carried(self._positions[:, near].T) - CORNER
        self.scene.hide(near[found[parts.of(in_view, extent)]])

    def for_the_rest(self) -> "Search":
        """Bound again, without the links of the nodes that were taken out."""
        return self._rebound(self.links.of(~self.scene.is_hidden(self.links.leaders)))

    def _within(self, corners: Array) -> Array:
        """The input's nodes in the upright rectangle round these points."""
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        x, y = self._positions
        return np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))

    @cached_property
    def _positions(self) -> Array:
        """(2, nodes): x and y of the input's."""
        return np.ascontiguousarray(positions(self.graph.nodes).T, np.float32)
