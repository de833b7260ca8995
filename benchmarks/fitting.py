"""Fitting the pose method's weights, and measuring each set with weights that were fitted without it.

`Weighing` is a conditional logit among an image's finalists, and `Naming` a logistic regression on the winner's signs.
The finalists are those that the present weights lead to, so after a large change of the method, fit twice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks import photographs
from benchmarks.photo_sets import PhotoSet
from benchmarks.timing import Row
from common.numerics.arrays import Array
from dylinkgm import Gallery, PoseMethod
from dylinkgm.pose.matcher import Match
from dylinkgm.pose.parameters import Naming, Rules, Weighing
from dylinkgm.pose.search import Candidate, Cues
from dylinkgm.pose.verdict import Signs, lead_of

MOST_PROBES = 800  # of a set, for each half of its objects
SINGLES = 10  # galleries of one object
SINGLES_WEIGHT = 0.5  # against the galleries of half the objects
HOPELESS = 0.01  # added to the right answer's chance, so that no probe counts without limit


@dataclass(frozen=True)
class Trial:
    """One probe against one gallery."""

    finalists: list[Candidate]
    family: set[str]  # the winner and its twins
    shows: Array  # (finalists,): whether it is of the object that the probe shows
    signs: Signs
    is_right: bool  # the winner or one of its twins
    is_known: bool
    is_single: bool  # the gallery has one object

    @cached_property
    def cues(self) -> Array:
        """(finalists, cues)"""
        return np.array([each.cues for each in self.finalists])

    def reweighed(self, weighing: Weighing) -> "Trial":
        """With the lead that the same winner has under other weights."""
        activities = self.cues @ _in_order(weighing)
        finalists = [replace(each, activity=own) for each, own in zip(self.finalists, activities, strict=True)]
        leader = max((each for each in finalists if each.name in self.family), key=lambda each: each.activity)
        rivals = [each for each in finalists if each.name not in self.family]
        return replace(self, signs=self.signs._replace(lead=lead_of(leader, rivals, Naming())))


def held_out(sets: Sequence[PhotoSet]) -> Iterator[Row]:
    """The weights from all sets; then each set's figures, by the weights from the other sources."""
    trials = [list(_trials(photos)) for photos in sets]
    yield {"set": "(weights from all)", "figures": _weights(_fitted(trials))}
    for photos in sets:
        rules = _fitted([own for own, other in zip(trials, sets, strict=True) if other.source != photos.source])
        (row,) = photographs.measured(photos, {"held out": partial(photographs.ours, method=PoseMethod(rules=rules))})
        figures = (f"{key} {row[key]}" for key in ("best", "named", "misnamed", "strangers", "at 5%"))
        yield {"set": photos.name, "figures": ", ".join(figures)}


def _in_order(weighing: Weighing) -> Array:
    """The weights in the order of `Cues`."""
    return np.array([getattr(weighing, name) for name in Cues._fields])


def _weights(rules: Rules) -> str:
    values = vars(rules.weighing) | {name: getattr(rules.naming, name) for name in ("bias", *Signs._fields)}
    return ", ".join(f"{name} {value:.2f}" for name, value in values.items())


def _trials(photos: PhotoSet) -> Iterator[Trial]:
    rng, probes = np.random.default_rng(0), photos.labelled()
    singles = [{name: photos.gallery[name]} for name in rng.permutation(list(photos.gallery))[:SINGLES].tolist()]
    for objects in (photos.half(0).gallery, photos.half(1).gallery, *singles):
        gallery, is_single = Gallery.enroll(objects), len(objects) == 1
        shuffled = [probes[index] for index in rng.permutation(len(probes))]
        own, others = ([each for each in shuffled if (each[0] in objects) == known] for known in (True, False))
        count = 12 if is_single else MOST_PROBES // 2
        for name, path in own[:count] + others[:count]:
            for match in gallery.matches(path):
                assert isinstance(match, Match)
                yield Trial(
                    finalists=match.finalists,
                    family=set(match.verdict.shares),
                    shows=np.array([each.name == name for each in match.finalists]),
                    signs=match.verdict.signs,
                    is_right=name in match.verdict.shares,
                    is_known=name in objects,
                    is_single=is_single,
                )


def _fitted(sets: list[list[Trial]]) -> Rules:
    weighing = _weighing(sets)
    return Rules(weighing=weighing, naming=_naming([[each.reweighed(weighing) for each in own] for own in sets]))


def _weighing(sets: list[list[Trial]]) -> Weighing:
    """Every set counts the same.

    A logit leaves the activities' level free, but other parameters, such as the activity of chance, depend on it. So
    the first finalists' mean activity is held where it is.
    """
    contests = [[each for each in trials if each.shows.any() and not each.is_single] for trials in sets]
    trials = [each for own in contests for each in own]
    weights = np.concatenate([np.full(len(own), 1 / len(own)) for own in contests])
    cues = np.zeros((len(trials), max(len(each.cues) for each in trials), len(Cues._fields)))
    is_finalist, shows = np.zeros((2, *cues.shape[:2]), bool)
    for index, each in enumerate(trials):
        used = index, slice(len(each.cues))
        cues[used], is_finalist[used], shows[used] = each.cues, True, each.shows

    present, typical = _in_order(Weighing()), np.average(cues[:, 0], 0, weights)

    def loss(values: Array) -> float:
        activities, drift = cues @ values, typical @ (values - present)
        chances = np.exp(logsumexp(activities, 1, shows) - logsumexp(activities, 1, is_finalist))
        return float(-weights @ np.log(chances + HOPELESS) + 1e-4 * values @ values + drift**2)

    return Weighing(**dict(zip(Cues._fields, minimize(loss, present).x.tolist(), strict=True)))


def _naming(sets: list[list[Trial]]) -> Naming:
    """Within a set, strangers count as much as enrolled objects."""
    groups = [
        (
            SINGLES_WEIGHT if single else 1,
            [each for each in trials if (each.is_known, each.is_single) == (known, single)],
        )
        for trials in sets
        for known in (True, False)
        for single in (True, False)
    ]
    weights = np.array([weight / len(group) for weight, group in groups for _ in group])
    signs = np.array([(1, *each.signs) for _, group in groups for each in group])
    outcomes = np.array([1 if each.is_right else -1 for _, group in groups for each in group])

    def loss(values: Array) -> float:
        return float(weights @ np.logaddexp(0, -outcomes * (signs @ values)) / weights.sum() + 5e-6 * values @ values)

    values = minimize(loss, np.zeros(signs.shape[1])).x.tolist()
    return replace(Naming(), **dict(zip(("bias", *Signs._fields), values, strict=True)))
