"""The pose method from an input graph to its finds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from common.errors import DylinkError
from common.pose.constellations import PoseGraph, PoseModel
from common.pose.poses import degrees_of, scale_of
from common.pose.pyramid import CORNER
from dylinkgm.pose.binding import Bindings
from dylinkgm.pose.finds import Claim, Finds
from dylinkgm.pose.footprints import Footprint
from dylinkgm.pose.geometry import Pairs
from dylinkgm.pose.inverted import index_of
from dylinkgm.pose.parameters import THRESHOLD, Rules
from dylinkgm.pose.search import Candidate, Search, Spot
from dylinkgm.pose.verdict import Judge, Verdict
from dylinkgm.results import DIGITS, RUNNERS_UP, Recognition, recognition_of
from dylinkgm.traces import Trace


@dataclass(frozen=True)
class Match:
    """A find: its answer, and all that led to it."""

    search: Search
    candidates: list[Candidate]  # the finalists, most active first, and then the rest
    verdict: Verdict
    threshold: float

    @property
    def bound(self) -> Bindings:
        return self.search.bound

    @property
    def finalists(self) -> list[Candidate]:
        return [each for each in self.candidates if each.is_finalist]

    @cached_property
    def ranking(self) -> list[Candidate]:
        """The winner, then the other objects' best candidates by their scores."""
        best = {self.verdict.winner.name: self.verdict.winner}
        for each in self.candidates:
            best.setdefault(each.name, each)
        return sorted(best.values(), key=self.verdict.score_of, reverse=True)[: RUNNERS_UP + 1]

    @property
    def views(self) -> list[int]:
        return [each.view for each in self.ranking]

    @cached_property
    def footprint(self) -> Footprint:
        return self.search.footprint(self.verdict.winner)

    @property
    def claim(self) -> Claim:
        return Claim(self.verdict.winner.name, self.footprint, self.verdict.confidence)

    @property
    def links(self) -> Pairs:
        return self.search.partners(self.verdict.winner.view, self.verdict.winner.pose).pairs

    @property
    def trace(self) -> Trace:
        cells = tuple(self.search.graphs.views.names[view] for view in self.bound.views.tolist())
        leaders = np.array([each.binding for each in self.ranking], np.int32)
        return Trace(self.search.graph.view.name, "bound weight", cells, self.bound.course(), leaders)

    @cached_property
    def recognition(self) -> Recognition:
        winner, views, seen = self.verdict.winner, self.search.graphs.views, self.search.graph.view
        x, y = seen.in_photograph(np.array([winner.centre.x, winner.centre.y]) + CORNER).tolist()
        input_pixel = math.sqrt(seen.box[2] * seen.box[3] / math.prod(seen.picture.shape[:2]))
        view_pixel = math.sqrt(views.boxes[winner.view, 2:].prod() / views.shapes[winner.view, :2].prod())
        (left, top), (right, bottom) = self.footprint.bounds.clip(0, seen.frame).tolist()
        scores = ((each.name, self.verdict.score_of(each)) for each in self.ranking)
        return replace(
            recognition_of(scores, self.threshold, views.sources[winner.view]),
            coverage=round(winner.coverage, DIGITS),
            x=round(x, 1),
            y=round(y, 1),
            angle=round(degrees_of(winner.centre), 1) + 0.0,  # never −0
            scale=round(scale_of(winner.centre) * input_pixel / view_pixel, DIGITS),
            corners=tuple((x, y) for x, y in (self.footprint.corners.round(1) + 0.0).tolist()),
            box=(round(left, 1), round(top, 1), round(right - left, 1), round(bottom - top, 1)),
        )


class PoseMatcher:
    """Finds a model's objects in pose graphs. A prior P for an object multiplies its evidence by 1 + P."""

    def __init__(self, model: PoseModel, priors: Mapping[str, float] | None = None, rules: Rules = Rules()) -> None:
        self.model, self.rules = model, rules
        self.index = index_of(model, rules.linking)
        self.expected = rules.weighing.evidence * np.log1p([(priors or {}).get(name, 0) for name in model.views.names])

    def match(self, graph: PoseGraph, threshold: float = THRESHOLD, every: bool = False) -> list[Match]:
        """The best match, or with `every` all that reach the threshold, if any does. Empty if nothing links."""
        found = list(islice(self.finds(graph, threshold), None if every else 1))
        return [match for match in found if match.recognition.label is not None] or found[:1]

    def finds(self, graph: PoseGraph, threshold: float) -> Iterator[Match]:
        """The most prominent object, and then the others. The threshold has no part in the search."""
        search = self.search(graph)
        if first := self.best(search, threshold):
            yield first
            yield from self.others(search, first)

    def search(self, graph: PoseGraph) -> Search:
        """The first round of links."""
        if graph.is_model:
            raise DylinkError("was framed as a view to enrol; make an input's pyramid without --views")
        return Search.of(self.model, self.index, graph, self.rules, self.expected)

    def best(self, search: Search, threshold: float, spot: Spot | None = None) -> Match | None:
        """In the whole input, or at one spot."""
        quick = [each for each in search.quick if spot is None or each.spot.is_shared_with(spot)]
        return self._judged(search, quick, threshold) if quick else None

    def others(
        self, search: Search, first: Match, closer: Callable[[Match], Match] = lambda same: same
    ) -> Iterator[Match]:
        """The objects besides the `first`, each as `closer` sees it.

        What a find explains is taken out of the search, and the rest is bound again, until that brings nothing new.
        """
        rules, finds = self.rules.scenes, Finds(self.rules.scenes, first.claim)
        quick, search = search.quick, search.branch()
        heard: dict[int, list[Candidate]] = defaultdict(list)  # by their views: the leaders of the spots so far
        while True:
            has_gained = False
            for rivals in self._by_spot(quick):
                leader = rivals[0]
                if any(self._adds_nothing(leader, earlier) for earlier in heard[leader.view]):
                    continue
                heard[leader.view].append(leader)
                match = self._judged(search, rivals, first.threshold)
                if match.verdict.confidence < rules.faintest:
                    continue
                is_clear = match.verdict.confidence >= rules.faint
                if finds.could_take(match.claim) and finds.take((seen := closer(match)).claim):
                    has_gained |= is_clear
                    yield seen
                if is_clear:
                    search.take_out(match.verdict.winner)
            if not has_gained:
                return
            search = search.for_the_rest()
            quick = search.quick

    def _adds_nothing(self, leader: Candidate, earlier: Candidate) -> bool:
        """Whether a spot is as it was before other finds were taken out, so that it would be judged the same."""
        return leader.repeats(earlier) and abs(leader.activity - earlier.activity) < self.rules.scenes.unchanged

    def _by_spot(self, quick: list[Candidate]) -> Iterator[list[Candidate]]:
        """Each spot's candidates, the most active spot first, as long as that stands out from chance."""
        while quick and quick[0].activity > self.rules.naming.floor(quick[0].has_colour) + self.rules.scenes.promise:
            spot = quick[0].spot
            yield [each for each in quick if each.spot.is_shared_with(spot)]
            quick = [each for each in quick if not each.spot.is_shared_with(spot)]

    def _judged(self, search: Search, quick: list[Candidate], threshold: float) -> Match:
        """If the leader has twins, the whole family gets a second hearing at its pose."""

        def judged(heard: list[Candidate], close: float) -> Match:
            candidates = search.candidates(heard, close)
            finalists = [each for each in candidates if each.is_finalist]
            verdict = Judge(search.graph, self.model.views, finalists, self.rules).verdict()
            return Match(search, candidates, verdict, threshold)

        match, reach = judged(quick, self.rules.shortlist.close), self.rules.twins.reach
        winner, heard = match.verdict.winner, {each.name for each in match.finalists}
        if len(match.verdict.shares) == 1:
            return match
        family = [each for each in search.at_pose_of(winner) if each.activity > winner.activity - reach]
        if {each.name for each in family} <= heard:
            return match
        return judged(sorted([*match.candidates, *family], key=lambda each: -each.activity), reach)
