"""The classic method from an input graph to an answer: bind and latch until the strongest g-cell holds still."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from common.graphs import Graph, ModelGraph
from common.numerics.arrays import Floats
from dylinkgm.classic import phases, spotlight
from dylinkgm.classic.parameters import THRESHOLD, Matching
from dylinkgm.classic.planes import input_links, planes_of
from dylinkgm.results import DIGITS, Recognition, is_named, recognition_of
from dylinkgm.traces import Trace

PRIOR_WEIGHT = 0.5  # a certain expectation counts as much as this share of a graph latched
# A true link needs two correlations to reach the high rail, gets about one in a sweep of the
# spotlight, and can be anti-correlated in every other iteration.
SWEEPS = 2


class Shift(NamedTuple):
    """How an object lies against its model (6.2.5)."""

    angle: float  # degrees counter-clockwise
    scale: float


class Trial(NamedTuple):
    """One input graph, run until it converged."""

    graph: Graph
    potentials: Floats  # of each g-cell at the end
    present: Floats  # the share of each g-cell's nodes whose label the input has
    activities: Floats  # (iterations, g-cells)
    settled: int | None
    shift: Shift | None  # that was undone in the graph's jets, if shifts are tried


@dataclass(frozen=True)
class Match:
    recognition: Recognition
    views: list[int]  # the best view of the winner and of each runner-up
    trace: Trace  # of the trial that won
    scores: dict[str, float]  # of every object
    graph: Graph  # of the trial that won
    matcher: "ClassicMatcher"
    iterations: tuple[int, ...]  # of each trial


class ClassicMatcher:
    """Dynamic link matching against one model graph. `priors` raise the g-cells of the objects that they name."""

    def __init__(
        self, model: ModelGraph, matching: Matching = Matching(), priors: Mapping[str, float] | None = None
    ) -> None:
        self.model, self.matching, self.names = model, matching, model.views.names
        self.planes = planes_of(model, matching)
        self.priors = PRIOR_WEIGHT * np.array([(priors or {}).get(name, 0) for name in self.names], np.float32)
        self.objects = model.views.objects

    def match(self, graph: Graph, threshold: float = THRESHOLD) -> Match | None:
        """None for a graph without nodes."""
        trial = self.trial(graph)
        return self.decide([trial], threshold) if trial else None

    def match_shifted(
        self, graphs: Iterable[tuple[Shift, Graph]], threshold: float = THRESHOLD, enough: float = 0
    ) -> Match | None:
        """Section 6.2.5: one trial after another, each on the same image with its jets shifted in another way.

        The search ends early if a score reaches `enough`, unless that is 0. None if no graph has nodes.
        """
        trials = []
        for shift, graph in graphs:
            if trial := self.trial(graph, shift):
                trials.append(trial)
                if enough and is_named(self.score(trial.potentials).max(), enough):
                    break
        return self.decide(trials, threshold) if trials else None

    def check(self, graph: Graph) -> None:
        """That its labels are those of the model's map."""
        self.model.map.tag.check(graph.map, "the graph", "the model")

    def trial(self, graph: Graph, shift: Shift | None = None) -> Trial | None:
        """None for a graph without nodes."""
        self.check(graph)
        if not len(graph.labels):
            return None
        run, planes = Run(self, graph), self.planes
        activities, settled = run.converge()
        heard = run.state.floodlight.clip(0, 1)[planes.neurons]
        present = np.add.reduceat(heard * planes.readout, planes.graph_starts[:-1])
        potentials = run.state.g_cells[phases.POTENTIAL]
        if shift and shift.scale != 1:
            # An object that is read at too small a size has a crowded graph, whose many labels latch any small model.
            potentials *= np.minimum(np.diff(planes.graph_starts) / len(graph.labels), 1)
        return Trial(graph, potentials, present, activities, settled, shift)

    def score(self, potentials: Floats) -> Floats:
        """The share of each g-cell's graph that latched, with its prior."""
        return np.asarray((potentials * self.matching.g_decay).clip(0, 1), np.float32)

    def decide(self, trials: Sequence[Trial], threshold: float) -> Match:
        """The most active g-cell of any trial wins, and each object has its best score in any of them.

        Equally active g-cells tie. Of those, the one with more of its labels in the input is put first, and then the
        one that rose sooner.
        """
        potentials = np.concatenate([trial.potentials for trial in trials])
        present = np.concatenate([trial.present for trial in trials])
        earliness = np.concatenate([trial.activities.mean(axis=0, dtype=np.float64) for trial in trials])
        order = np.lexsort((-earliness, -present.round(DIGITS), -potentials.round(DIGITS)))
        trial_of, view_of = np.divmod(order, len(self.names))
        places: dict[str, int] = {}  # of each object's best g-cell in that order
        for place, view in enumerate(view_of.tolist()):
            places.setdefault(self.names[view], place)
        ranked_scores, levels = self.score(potentials[order]), potentials[order].round(DIGITS)
        scores = {name: float(ranked_scores[place]) for name, place in places.items()}
        recognition = recognition_of(scores.items(), threshold, self.model.views.sources[view_of[0]])
        tied = tuple(name for name, place in places.items() if place and levels[place] == levels[0])
        views = view_of[[places[name] for name in recognition.ranking]].astype(np.int32)
        won = trials[trial_of[0]]
        if won.shift:
            angle, scale = (round(each, DIGITS) for each in won.shift)
            recognition = replace(recognition, angle=angle, scale=scale)
        trace = Trace(won.graph.view.name, "g-cell activity", self.names, won.activities, views, won.settled)
        iterations = tuple(len(trial.activities) for trial in trials)
        return Match(replace(recognition, tied=tied), views.tolist(), trace, scores, won.graph, self, iterations)

    def finds(self, graph: Graph, threshold: float) -> Iterator[Match]:
        """The one match, if there is any."""
        if match := self.match(graph, threshold):
            yield match


class Run:
    """One input graph on the input plane."""

    def __init__(self, matcher: ClassicMatcher, graph: Graph) -> None:
        self.planes, self.options = planes, options = matcher.planes, matcher.matching
        neighbours = spotlight.neighbours_of(graph.edges, len(graph.labels))
        self.patience = math.ceil(SWEEPS * spotlight.sweep(neighbours, options.spotlight))
        self.scan = spotlight.scan(neighbours, graph.saliency, options.spotlight)
        self.lit: list[list[int]] = []  # in each iteration so far, the hot neuron first
        fall = options.d2 if options.d2 >= 0 else options.d1 / max(self.patience, 1)
        dynamic, gains = {
            "constant": (phases.CONSTANT, [options.constant]),
            "hebbian": (phases.HEBBIAN, [options.alpha, options.kappa]),
            "rail": (phases.RAIL, [options.peak, options.d1, fall]),
        }[options.dynamic]
        neuron = (
            options.neuron_threshold,
            options.neuron_gain * options.graded,
            options.neuron_decay,
            options.euler_step,
        )
        g_cell = options.g_threshold, options.g_gain, options.g_decay, options.euler_step
        self.rules = phases.Rules(
            np.array(neuron, np.float32),
            np.array(g_cell, np.float32),
            dynamic,
            np.array(gains, np.float32),
            options.feedback,
            options.competition,
            matcher.priors,
            matcher.objects,
        )
        from_input = np.take(input_links(matcher.model.map.unit_vectors, graph.labels, options), planes.labels, axis=1)
        inputs, binding, latching, g_cells = (
            np.zeros((4, len(cells)), np.float32)
            for cells in (graph.labels, planes.labels, planes.labels, matcher.names)
        )
        self.state = phases.State(
            from_input,
            from_input.sum(axis=0),
            np.zeros(len(planes.labels), np.float32),
            planes.ceilings * np.float32(options.initial),
            inputs,
            binding,
            latching,
            g_cells,
            np.zeros(len(matcher.names), np.float32),
            np.ones(len(planes.island_starts) - 1, np.bool_),
        )

    def advance(self, count: int) -> Floats:
        """The (count, g-cells) activities of the next iterations."""
        lit = list(itertools.islice(self.scan, count))
        self.lit += lit
        spotlights = np.array(list(itertools.zip_longest(*lit, fillvalue=-1)), np.int32).T.copy()
        activities = np.empty((count, len(self.rules.priors)), np.float32)
        phases.iterate(self.planes, self.rules, self.state, spotlights, activities)
        return activities

    def converge(self) -> tuple[Floats, int | None]:
        """All g-cells rest at first, so nothing counts as convergence until the spotlight has been everywhere."""
        options, parts = self.options, []
        unlit, level, since, count = set(range(len(self.state.from_input))), 0.0, 0, 0
        while count < options.max_iterations:
            due = max(self.patience - count, since + options.window - count, len(unlit) // options.spotlight, 1)
            parts.append(self.advance(min(due, options.max_iterations - count)))
            unlit.difference_update(*self.lit[count:])
            for strongest in parts[-1].max(axis=1).tolist():
                count += 1
                if abs(strongest - level) > options.delta:
                    level, since = strongest, count
            if not unlit and count >= max(self.patience, since + options.window) and level >= options.activity:
                return np.concatenate(parts), since
        return np.concatenate(parts), None
