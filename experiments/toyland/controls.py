"""What the links add: the method against versions of it with a part taken out, over several maps."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from common.graphs import Graph, ModelGraph
from dylinkgm import ClassicMatcher, Recognition
from experiments import outcomes
from experiments.toyland.build import Build, Replica, Study

LOW_INITIAL = 0.03  # a J/T so small that a neuron's first links cannot latch it
ARRANGEMENTS = 8
Answers = dict[str, Recognition]  # of each version of the method


class Spread(NamedTuple):
    mean: float
    deviation: float

    @classmethod
    def of(cls, counts: list[int]) -> "Spread":
        return cls(float(np.mean(counts)), float(np.std(counts, ddof=1)))


def spreads(tallies: list[dict[str, int]]) -> dict[str, Spread]:
    """Of each count, over the seeds."""
    return {key: Spread.of([tally[key] for tally in tallies]) for key in tallies[0]}


def scrambled(graph: Graph, rng: np.random.Generator) -> Graph:
    """The same labels and as many edges, but between other nodes."""
    return replace(graph, edges=rng.permutation(len(graph.labels)).astype(np.int32)[graph.edges])


def links_per_neuron(matcher: ClassicMatcher) -> float:
    return len(matcher.planes.sources) / len(matcher.planes.labels)


def latchable(matcher: ClassicMatcher) -> int:
    """The model neurons whose links are strong enough at the start to hold them up."""
    planes, matching = matcher.planes, matcher.matching
    support = np.bincount(planes.targets, matching.initial * planes.ceilings, len(planes.labels))
    return int((support >= matching.neuron_threshold).sum())


def varied(matcher: ClassicMatcher, **changes: float) -> ClassicMatcher:
    return ClassicMatcher(matcher.model, replace(matcher.matching, **changes))  # type: ignore[arg-type]


def _versions(full: ClassicMatcher) -> dict[str, ClassicMatcher]:
    return {
        "none": varied(full, initial=0),
        "frozen": varied(full, peak=0),
        "ratio": varied(full, d2=full.matching.d1 / links_per_neuron(full)),
        "low": varied(full, initial=LOW_INITIAL),
        "full": full,
    }


def _controlled(replica: Replica, graphs: list[Graph], rng: np.random.Generator) -> list[Answers]:
    full, versions = replica.matcher, _versions(replica.matcher)
    return [
        {
            "labels": outcomes.counted(full, graph),
            "scrambled": outcomes.matched(full, scrambled(graph, rng)),
            **{name: outcomes.matched(matcher, graph) for name, matcher in versions.items()},
        }
        for graph in graphs
    ]


def _among_rearrangements(replica: Replica, graph: Graph, truth: str, rng: np.random.Generator) -> Answers:
    """Against the right model and copies of it whose labels have changed places, in a random order."""
    model = replica.matcher.model
    right = model.graph(model.views.names.index(truth))
    rivals = [
        replace(right, labels=rng.permutation(right.labels), view=replace(right.view, name=f"rearranged {number}"))
        for number in range(1, ARRANGEMENTS)
    ]
    rivals.insert(rng.integers(ARRANGEMENTS), right)
    full = ClassicMatcher(
        ModelGraph.joined([ModelGraph.of(each, model.map) for each in rivals]), replica.matcher.matching
    )
    return {
        "labels": outcomes.counted(full, graph),
        "frozen": outcomes.matched(varied(full, peak=0), graph),
        "low": outcomes.matched(varied(full, initial=LOW_INITIAL), graph),
        "full": outcomes.matched(full, graph),
    }


def _over_seeds(answers: list[list[Answers]], truths: list[str]) -> dict[str, dict[str, Spread]]:
    """From the answers for each seed and case: each version's counts."""
    tallies = defaultdict(list)
    for of_seed in answers:
        for version in of_seed[0]:
            tallies[version].append(outcomes.tally(zip((each[version] for each in of_seed), truths, strict=True)))
    return {version: spreads(each) for version, each in tallies.items()}


def study(build: Build) -> Study:
    rng, truths = np.random.default_rng(0), [str(case.truth) for case in build.recognised]
    controlled, rearranged = [], []
    for replica in build.replicas:
        graphs = [replica.graph(case.block) for case in build.recognised]
        controlled.append(_controlled(replica, graphs, rng))
        rearranged.append([_among_rearrangements(replica, *each, rng) for each in zip(graphs, truths, strict=True)])
    own = build.own.matcher
    return {
        "toys": _over_seeds(controlled, truths),
        "rearranged": _over_seeds(rearranged, truths),
        "cases": len(truths),
        "seeds": len(build.replicas),
        "arrangements": ARRANGEMENTS,
        "initial": own.matching.initial,
        "low_initial": LOW_INITIAL,
        "links_per_neuron": links_per_neuron(own),
        "neurons": len(own.planes.labels),
        "latchable": latchable(own),
        "latchable_low": latchable(varied(own, initial=LOW_INITIAL)),
    }
