"""How an answer is counted. Only a clear, named and right one is a win."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from typing import Any

import numpy as np

from common.graphs import Graph
from dylinkgm import ClassicMatcher, Recognition
from dylinkgm.classic.parameters import THRESHOLD
from dylinkgm.classic.planes import input_links
from dylinkgm.results import Candidate, recognition_of


class Outcome(StrEnum):
    WIN = "win"
    WEAK = "weak"  # the right object leads alone, but below the threshold
    TIE = "tie"  # it shares the lead
    WRONG = "wrong"


def outcome_of(answer: Recognition, truth: str) -> Outcome:
    if answer.tied and truth in (answer.best, *answer.tied):
        return Outcome.TIE
    if answer.best != truth:
        return Outcome.WRONG
    return Outcome.WIN if answer.label else Outcome.WEAK


def tally(answers: Iterable[tuple[Recognition, str]]) -> dict[str, int]:
    """Of (answer, truth) pairs: each outcome, how many have the truth "first" whatever its lead, and "all"."""
    pairs = list(answers)
    counts = Counter(outcome_of(answer, truth) for answer, truth in pairs)
    first = sum(answer.best == truth for answer, truth in pairs)
    return {**{outcome.value: counts[outcome] for outcome in Outcome}, "first": first, "all": len(pairs)}


def answer_in(row: dict[str, Any]) -> Recognition:
    """From a line that `match` or `recognize` printed."""
    values = {key: row[key] for key in vars(Recognition())}
    values["candidates"] = tuple(Candidate(**each) for each in row["candidates"])
    return Recognition(**values)


def matched(matcher: ClassicMatcher, graph: Graph) -> Recognition:
    match = matcher.match(graph)
    return match.recognition if match else Recognition()


def label_shares(matcher: ClassicMatcher, graph: Graph) -> dict[str, float]:
    """For each model of one view, the share of its nodes that a label of the input can fire."""
    model, matching = matcher.model, matcher.matching
    links = input_links(model.map.unit_vectors, graph.labels, matching).max(axis=0, initial=0)
    fired = np.split(links[model.labels] >= matching.neuron_threshold, model.starts[1:-1])
    return {name: float(nodes.mean()) for name, nodes in zip(model.views.names, fired, strict=True)}


def counted(matcher: ClassicMatcher, graph: Graph) -> Recognition:
    """The control that uses no edge and no link: the largest of the `label_shares` wins."""
    shares = label_shares(matcher, graph)
    answer = recognition_of(sorted(shares.items(), key=lambda each: -each[1]), THRESHOLD, "")
    tied = [name for name, share in shares.items() if share == max(shares.values()) and name != answer.best]
    return replace(answer, tied=tuple(tied))
