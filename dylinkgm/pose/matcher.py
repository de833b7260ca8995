"""The pose method from an input graph to an answer."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from common.errors import DylinkError
from common.pose.constellations import PoseGraph, PoseModel
from common.pose.poses import degrees_of, scale_of
from common.pose.pyramid import CORNER
from dylinkgm.pose.binding import Bindings
from dylinkgm.pose.geometry import Pairs
from dylinkgm.pose.links import index_of
from dylinkgm.pose.parameters import THRESHOLD, Rules
from dylinkgm.pose.search import Candidate, Search
from dylinkgm.pose.verdict import Judge, Verdict
from dylinkgm.results import DIGITS, MAX_OBJECTS, RUNNERS_UP, Recognition, recognition_of
from dylinkgm.traces import Trace


@dataclass(frozen=True)
class Match:
    """An answer, and what `explain` draws of it."""

    recognition: Recognition
    verdict: Verdict
    ranking: list[Candidate]  # the best of the winner and of each runner-up
    finalists: list[Candidate]
    bound: Bindings
    search: Search

    @property
    def views(self) -> list[int]:
        return [each.view for each in self.ranking]

    @property
    def links(self) -> Pairs:
        return self.search.partners(self.verdict.winner.view, self.verdict.winner.pose).pairs

    @property
    def trace(self) -> Trace:
        cells = tuple(self.search.graphs.views.names[view] for view in self.bound.views.tolist())
        leaders = np.array([each.binding for each in self.ranking], np.int32)
        return Trace(self.search.graph.view.name, "bound weight", cells, self.bound.course(), leaders)


class PoseMatcher:
    """A prior P for an object multiplies its evidence by 1 + P."""

    def __init__(self, model: PoseModel, priors: Mapping[str, float] | None = None, rules: Rules = Rules()) -> None:
        self.model, self.rules = model, rules
        self.index = index_of(model, rules.linking)
        self.expected = rules.weighing.evidence * np.log1p([(priors or {}).get(name, 0) for name in model.views.names])

    def match(self, graph: PoseGraph, threshold: float = THRESHOLD, every: bool = False) -> list[Match]:
        """The best match, or with `every` all that reach the threshold, if any does. Empty if nothing links."""
        finds = list(islice(self.finds(graph, threshold), MAX_OBJECTS if every else 1))
        return [match for match in finds if match.recognition.label is not None] or finds[:1]

    def finds(self, graph: PoseGraph, threshold: float) -> Iterator[Match]:
        """Each find is taken out of the input before the next is sought. The threshold has no part in that."""
        if graph.is_model:
            raise DylinkError("was framed as a view to enrol; make an input's pyramid without --views")
        search = Search(self.model, self.index, graph, self.rules, self.expected)
        while len((bound := search.bind()).views):
            candidates = search.candidates(bound)
            finalists = [each for each in candidates if each.is_finalist]
            verdict = Judge(graph, self.model.views, finalists, self.rules).verdict()
            ranking = _ranking(verdict, candidates)
            yield Match(
                self._recognition(graph, verdict, ranking, threshold), verdict, ranking, finalists, bound, search
            )
            is_faint = verdict.winner.activity < self.rules.naming.chance
            if is_faint or not search.take_out(verdict.winner):
                return

    def _recognition(
        self, graph: PoseGraph, verdict: Verdict, ranking: list[Candidate], threshold: float
    ) -> Recognition:
        winner, views = verdict.winner, self.model.views
        x, y = graph.view.in_photograph(np.array([winner.centre.x, winner.centre.y]) + CORNER).tolist()
        input_pixel = math.sqrt(graph.view.box[2:].prod() / math.prod(graph.view.picture.shape[:2]))
        view_pixel = math.sqrt(views.boxes[winner.view, 2:].prod() / views.shapes[winner.view, :2].prod())
        scores = ((each.name, verdict.score_of(each)) for each in ranking)
        return replace(
            recognition_of(scores, threshold, views.sources[winner.view]),
            coverage=round(winner.coverage, DIGITS),
            x=round(x, 1),
            y=round(y, 1),
            angle=round(degrees_of(winner.centre), 1) + 0.0,  # never −0
            scale=round(scale_of(winner.centre) * input_pixel / view_pixel, DIGITS),
        )


def _ranking(verdict: Verdict, candidates: list[Candidate]) -> list[Candidate]:
    """The winner, then the other objects' best candidates by their scores."""
    best = {verdict.winner.name: verdict.winner}
    for each in candidates:
        best.setdefault(each.name, each)
    return sorted(best.values(), key=verdict.score_of, reverse=True)[: RUNNERS_UP + 1]
