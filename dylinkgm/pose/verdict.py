"""Which candidate wins, and how sure that is.

    score = logistic(bias + Σ weight · sign) · share

The first factor is the chance that the winner's design is what the image shows. Its main sign is the lead in activity
over the next object. The share is the winner's part of that chance among its twins: 1 if it has none.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from common.pose.constellations import PoseGraph
from common.pose.poses import Pose, foreshortening_of, scale_of
from common.pose.pyramid import MARGIN
from common.views import Outline, Views
from dylinkgm.pose import twins
from dylinkgm.pose.parameters import Naming, Rules
from dylinkgm.pose.search import Candidate
from dylinkgm.pose.twins import Look

NO_LEAD = 2.0  # added to the lead, so that a tie has a logarithm
MOST_TRIES = 5  # further views of an object mostly repeat the others
OFF_CENTRE_COST = 2.0  # prominence falls by e for a squared distance from the centre of 1 over this, in sides


class Signs(NamedTuple):
    """What speaks for the winner being right. `Naming` says what each is, and has its weight."""

    lead: float
    coverage: float
    foreshortening: float
    unconfirmed: float
    tries: float

    def chance(self, naming: Naming) -> float:
        log_odds = naming.bias + sum(getattr(naming, name) * sign for name, sign in self._asdict().items())
        return 0.5 + math.tanh(log_odds / 2) / 2


@dataclass(frozen=True)
class Verdict:
    winner: Candidate
    signs: Signs
    design: float  # the chance that the image shows the winner or one of its twins
    shares: dict[str, float]  # of that chance: the winner's and each twin's

    @property
    def score(self) -> float:
        return self.design * self.shares[self.winner.name]

    def score_of(self, other: Candidate) -> float:
        """A twin has its share. Any other has the winner's score, lowered by the activity that it lacks."""
        if other.name in self.shares:
            return min(self.design * self.shares[other.name], self.score)
        return self.score * math.exp(min(other.activity - self.winner.activity, 0))


class Judge:
    """Of one input's finalists, which come most active first."""

    def __init__(self, graph: PoseGraph, views: Views, finalists: list[Candidate], rules: Rules) -> None:
        self.picture, self.views, self.rules = graph.view.picture, views, rules
        self.finalists = finalists

    def verdict(self) -> Verdict:
        """On the most active candidate; or on a more prominent one elsewhere, if that is likely too."""
        leader, *others = self.finalists
        for each in sorted(others, key=self._prominence, reverse=True):
            if self._prominence(each) <= self._prominence(leader):
                break
            if self._leads_its_place(each):
                verdict = self._verdict_on(each)
                if verdict.design >= self.rules.naming.contender:
                    return verdict
        return self._verdict_on(leader)

    def _leads_its_place(self, candidate: Candidate) -> bool:
        rivals = (each for each in self.finalists if each.spot.is_shared_with(candidate.spot))
        return candidate.activity > self.rules.naming.strong and next(rivals) is candidate

    def _prominence(self, candidate: Candidate) -> float:
        """The area that it takes, and less towards the frame."""
        height, width = (side - 2 * MARGIN for side in self.picture.shape[:2])
        off_centre = (candidate.centre.x / width - 0.5) ** 2 + (candidate.centre.y / height - 0.5) ** 2
        return min(candidate.spot.size**2, width * height) * math.exp(-OFF_CENTRE_COST * off_centre)

    def _verdict_on(self, leader: Candidate) -> Verdict:
        """A close look may put one of the leader's twins in its place."""
        winner, shares = self._among_twins(leader)
        views = int(np.count_nonzero(self.views.objects == self.views.objects[leader.view]))
        signs = Signs(
            lead=math.log(max(leader.activity - self._next_activity(leader, set(shares)), 0) + NO_LEAD),
            coverage=leader.coverage,
            foreshortening=min(foreshortening_of(leader.centre), 1),
            unconfirmed=float(self.views.outlined_by[leader.view] == Outline.FIGURE),
            tries=math.log(min(views, MOST_TRIES)),
        )
        return Verdict(winner, signs, signs.chance(self.rules.naming), shares)

    def _among_twins(self, leader: Candidate) -> tuple[Candidate, dict[str, float]]:
        """The winner, and its own and each twin's share."""
        rules, frame = self.rules.twins, _Frame(leader)
        if leader.coverage >= rules.least_coverage and (rivals := self._close_rivals(leader)):
            seen, own = frame.look_at(self.picture, Pose()), self._look(frame, leader)
            if twins.likeness(seen, own) >= rules.least_likeness:
                looks = {rival: self._look(frame, rival) for rival in rivals}
                alike = {
                    rival: look
                    for rival, look in looks.items()
                    if twins.are_twins(seen, own, look, leader.activity, rules)
                }
                return self._contest(seen, {leader: own} | alike)
        return leader, {leader.name: 1.0}

    def _look(self, frame: "_Frame", candidate: Candidate) -> Look:
        return frame.look_at(self.views[candidate.view].picture, candidate.pose)

    def _close_rivals(self, leader: Candidate) -> list[Candidate]:
        """The best view of each other object that fits the same place nearly as well."""
        rivals: dict[str, Candidate] = {}
        for each in self.finalists:
            is_close = each.activity > leader.activity - self.rules.twins.reach
            if each.name != leader.name and is_close and each.spot.is_shared_with(leader.spot):
                rivals.setdefault(each.name, each)
        return list(rivals.values())

    def _contest(self, seen: Look, looks: dict[Candidate, Look]) -> tuple[Candidate, dict[str, float]]:
        """The one that holds off each challenger in turn; and everyone's share, by its margin against that one."""

        def margin(first: Candidate, second: Candidate) -> float:
            if first is second:
                return 0.0
            preference = twins.preference(seen, looks[first], looks[second], self.rules.twins)
            return first.activity - second.activity + self.rules.twins.proof * preference

        winner, *challengers = looks
        for challenger in challengers:
            if margin(winner, challenger) < 0:
                winner = challenger
        odds = {each.name: math.exp(-max(margin(winner, each), 0)) for each in looks}
        return winner, {name: each / sum(odds.values()) for name, each in odds.items()}

    def _next_activity(self, leader: Candidate, design: set[str]) -> float:
        """Of the best object of another design. One that lies elsewhere may really be there, so it counts less."""
        naming = self.rules.naming
        rivals = (each for each in self.finalists if each.name not in design)
        capped = (
            each.activity if each.spot.is_shared_with(leader.spot) else min(each.activity, naming.elsewhere)
            for each in rivals
        )
        return max([naming.floor(leader.has_colour), *capped])


class _Frame:
    """The leader's view, at no finer a resolution than the input has it."""

    def __init__(self, leader: Candidate) -> None:
        zoom = min(scale_of(leader.centre), 1)
        self.shape = max(round(leader.extent[1] * zoom), 2), max(round(leader.extent[0] * zoom), 2)
        self.to_input = leader.pose.matrix @ np.diag([1 / zoom, 1 / zoom, 1])

    def look_at(self, picture: np.ndarray, pose: Pose) -> Look:
        """`pose` carries the picture into the input."""
        return twins.look_at(picture, Pose.of(np.linalg.solve(pose.matrix, self.to_input)), self.shape)
