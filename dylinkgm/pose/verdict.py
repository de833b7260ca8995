"""Which candidate wins, and how sure that is.

    confidence = logistic(bias + Σ weight · sign),   score = confidence · share

The confidence is the chance that the image shows the winner or one of its twins. Its main sign is the lead in activity
over the next object. The share is the winner's part of that chance: 1 if it has no twins.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from common.pose.constellations import PoseGraph
from common.pose.poses import Pose, inverse_of, scale_of, slant_of
from common.pose.pyramid import MARGIN
from common.views import Outline, Views
from dylinkgm.pose import twins
from dylinkgm.pose.parameters import Naming, Rules
from dylinkgm.pose.search import Candidate
from dylinkgm.pose.twins import Warped

NO_LEAD = 2.0  # added to the lead, so that a tie has a logarithm
MOST_VIEWS = 5  # further views of an object mostly repeat the others
OFF_CENTRE_COST = 2.0  # prominence falls by e for a squared distance from the centre of 1 over this, in sides


class Signs(NamedTuple):
    """What speaks for the winner being right. `Naming` says what each is, and has its weight."""

    lead: float
    coverage: float
    colours: float
    slant: float
    guessed: float
    views: float

    def confidence(self, naming: Naming) -> float:
        log_odds = naming.bias + sum(getattr(naming, name) * sign for name, sign in self._asdict().items())
        return 0.5 + math.tanh(log_odds / 2) / 2  # the logistic function, in a form that cannot overflow


@dataclass(frozen=True)
class Verdict:
    winner: Candidate
    signs: Signs
    confidence: float
    shares: dict[str, float]  # of the confidence: the winner's and each twin's

    @property
    def score(self) -> float:
        return self.confidence * self.shares[self.winner.name]

    def score_of(self, other: Candidate) -> float:
        """A twin has its share. Any other has the winner's score, lowered by the activity that it lacks."""
        if other.name in self.shares:
            return min(self.confidence * self.shares[other.name], self.score)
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
                if verdict.confidence >= self.rules.naming.contender:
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
            lead=lead_of(leader, [each for each in self.finalists if each.name not in shares], self.rules.naming),
            coverage=leader.coverage,
            colours=leader.cues.colour_agreement * leader.has_colour,
            slant=min(slant_of(leader.centre), 1),
            guessed=float(self.views.outlined_by[leader.view] == Outline.FIGURE),
            views=math.log(min(views, MOST_VIEWS)),
        )
        return Verdict(winner, signs, signs.confidence(self.rules.naming), shares)

    def _among_twins(self, leader: Candidate) -> tuple[Candidate, dict[str, float]]:
        """The winner, and its own and each twin's share."""
        rules, frame = self.rules.twins, _Frame(leader)
        if leader.coverage >= rules.least_coverage and (rivals := self._close_rivals(leader)):
            seen, own = frame.warped(self.picture, Pose()), self._warped(frame, leader)
            if twins.likeness(seen, own) >= rules.least_likeness:
                pictures = {rival: self._warped(frame, rival) for rival in rivals}
                alike = {
                    rival: picture
                    for rival, picture in pictures.items()
                    if twins.are_twins(seen, own, picture, leader.activity, rules)
                }
                return self._contest(seen, {leader: own} | alike)
        return leader, {leader.name: 1.0}

    def _warped(self, frame: "_Frame", candidate: Candidate) -> Warped:
        return frame.warped(self.views[candidate.view].picture, candidate.pose)

    def _close_rivals(self, leader: Candidate) -> list[Candidate]:
        """The best view of each other object that fits the same place nearly as well."""
        rivals: dict[str, Candidate] = {}
        for each in self.finalists:
            is_close = each.activity > leader.activity - self.rules.twins.reach
            if each.name != leader.name and is_close and each.spot.is_shared_with(leader.spot):
                rivals.setdefault(each.name, each)
        return list(rivals.values())

    def _contest(self, seen: Warped, pictures: dict[Candidate, Warped]) -> tuple[Candidate, dict[str, float]]:
        """The one that holds off each challenger in turn; and everyone's share, by its margin against that one."""

        def margin(first: Candidate, second: Candidate) -> float:
            if first is second:
                return 0.0
            preference = twins.preference(seen, pictures[first], pictures[second], self.rules.twins)
            return first.activity - second.activity + self.rules.twins.proof * preference

        winner, *challengers = pictures
        for challenger in challengers:
            if margin(winner, challenger) < 0:
                winner = challenger
        odds = {each.name: math.exp(-max(margin(winner, each), 0)) for each in pictures}
        return winner, {name: each / sum(odds.values()) for name, each in odds.items()}


def lead_of(leader: Candidate, rivals: list[Candidate], naming: Naming) -> float:
    """ln(its activity above the best rival's + NO_LEAD). One elsewhere may really be there, so it counts less."""
    capped = (
        each.activity if each.spot.is_shared_with(leader.spot) else min(each.activity, naming.elsewhere)
        for each in rivals
    )
    next_activity = max([naming.floor(leader.has_colour), *capped])
    return math.log(max(leader.activity - next_activity, 0) + NO_LEAD)


class _Frame:
    """The leader's view, at no finer a resolution than the input has it."""

    def __init__(self, leader: Candidate) -> None:
        zoom = min(scale_of(leader.centre), 1)
        self.shape = max(round(leader.extent[1] * zoom), 2), max(round(leader.extent[0] * zoom), 2)
        self.to_input = leader.pose.matrix @ np.diag([1 / zoom, 1 / zoom, 1])

    def warped(self, picture: np.ndarray, pose: Pose) -> Warped:
        """`pose` carries the picture into the input."""
        return twins.warped(picture, Pose.of(inverse_of(pose.matrix) @ self.to_input), self.shape)
