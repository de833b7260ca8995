"""The classic method from an input graph to an answer: bind and latch until the strongest g-cell holds still."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from common.arrays import Array, Floats, unit
from common.graphs import Graph, ModelGraph
from dylinkgm.classic import phases, spotlight
from dylinkgm.classic.planes import input_links, planes_of
from dylinkgm.parameters import Matching
from dylinkgm.results import Recognition, by_object

PRIOR_WEIGHT = 0.25  # a certain expectation counts as much as this share of a graph latched
BIND_STEPS = 3  # neural steps under each spotlight, if neurons have a memory (6.2.6.2)


@dataclass(frozen=True)
class Iteration:
    """The arrays are the matcher's own, and change with the next iteration."""

    lit: list[int]  # input nodes, the hot one first
    strengths: Floats  # J^M
    latched: Floats  # the outputs of the model plane
    potentials: Floats  # of the g-cells
    activities: Floats


@dataclass(frozen=True)
class Match:
    recognition: Recognition
    views: Array  # the best view of the winner and of each runner-up
    activities: Floats  # (iterations, g-cells)
    settled: int | None  # the iterations that it took, without the window; None if it did not converge


class ClassicMatcher:
    def __init__(self, model: ModelGraph, matching: Matching = Matching(), priors: Mapping[str, float] | None = None) -> None:
        self.model, self.matching = model, matching
        self.planes, self.vectors = planes_of(model, matching), unit(model.map.units)
        self.names = model.views.names
        self.priors = PRIOR_WEIGHT * np.array([(priors or {}).get(name, 0) for name in self.names], np.float32)
        self.objects = np.unique(self.names, return_inverse=True)[1]

    def match(self, graph: Graph, threshold: float) -> Match | None:
        """None for a graph without nodes."""
        self.model.map.tag.check(graph.map, "the graph", "the model")
        if not len(graph.labels):
            return None
        options = self.matching
        unlit, least = set(range(len(graph.labels))), len(graph.edges) / max(options.spotlight - 1, 1) * LEAST
        trace, level, since, settled = [], 0.0, 0, None
        for count, iteration in enumerate(self.iterations(graph), 1):
            trace.append(iteration.activities.copy())
            unlit.difference_update(iteration.lit)
            if abs((strongest := float(iteration.activities.max())) - level) > options.delta:
                level, since = strongest, count
            # Every g-cell rests at first, which must not pass for convergence.
            if not unlit and count >= least and count - since >= options.window and strongest >= options.activity:
                settled = since
            if settled is not None or count == options.max_iterations:
                break
        activities = np.array(trace)
        # Of equal g-cells the one that got there sooner wins; of silent ones, the one with most labels in the input.
        floodlit = self._read(np.minimum(self._input_links(graph).sum(axis=0), 1))
        order = np.lexsort((-floodlit, -activities.sum(axis=0, dtype=np.float64).round(4), -iteration.potentials.round(5)))
        scores = (iteration.potentials[order] * options.g_decay).clip(0, 1)
        names = [self.names[view] for view in order]
        winner, *others = by_object(zip(names, scores, strict=True))
        label = winner.name if winner.score >= threshold else None
        recognition = Recognition(winner.name, winner.score, label, self.model.views.sources[order[0]], candidates=tuple(others))
        return Match(recognition, order[[names.index(each.name) for each in (winner, *others)]], activities, settled)

    def iterations(self, graph: Graph) -> Iterator[Iteration]:
        """The system's dynamics, without end."""
        options, planes = self.matching, self.planes
        neuron = np.array([options.neuron_threshold, options.neuron_gain * options.graded, options.neuron_decay, options.euler_step], np.float32)
        g_cell = np.array([options.g_threshold, options.g_gain, options.g_decay, options.euler_step], np.float32)
        steps = 1 if options.neuron_decay * options.euler_step == 1 else BIND_STEPS
        neighbours = spotlight.neighbours_of(graph.edges, len(graph.labels))
        rule, gains = self._dynamic(neighbours)
        from_input = self._input_links(graph)
        floodlight, strengths = from_input.sum(axis=0), planes.ceilings * np.float32(options.initial)
        light, input_potentials, input_outputs = np.zeros((3, len(graph.labels)), np.float32)
        expectation, potentials, outputs = np.zeros((3, len(planes.labels)), np.float32)
        state = np.zeros((3, len(planes.labels)), np.float32)
        g_potentials, g_outputs = np.zeros((2, len(self.names)), np.float32)
        for lit in spotlight.scan(neighbours, graph.saliency, options.spotlight):
            if options.feedback:
                per_node = np.repeat(options.feedback * options.g_decay * g_potentials, np.diff(self.model.starts))
                expectation[:] = np.bincount(planes.neurons, per_node) / np.bincount(planes.neurons)
            light[:] = 0
            light[lit] = 1
            for _ in range(steps):  # bind: J^M is blocked
                phases.euler_step(input_potentials, light, neuron, input_outputs)
                phases.euler_step(potentials, input_outputs @ from_input + expectation, neuron, outputs)
            phases.update_links(outputs, planes.starts, planes.sources, planes.targets, planes.inbound_starts,
                                planes.inbound, planes.ceilings, rule, gains, strengths)
            phases.latch(floodlight, expectation, planes.starts, planes.targets, strengths, neuron, state)
            drive = self._read(state[0]) + self.priors
            phases.euler_step(g_potentials, drive - self._rivalry(drive) if options.competition else drive, g_cell, g_outputs)
            yield Iteration(lit, strengths, state[0], g_potentials, g_outputs)

    def _input_links(self, graph: Graph) -> Floats:
        """T^MI, (input neurons, model neurons)."""
        return np.take(input_links(self.vectors, graph.labels, self.matching), self.planes.labels, axis=1)

    def _read(self, outputs: Floats) -> Floats:
        """What reaches each g-cell through T^GM."""
        per_node = outputs[self.planes.neurons] if self.matching.mixing else outputs
        return np.add.reduceat(per_node * self.planes.readout, self.model.starts[:-1])

    def _rivalry(self, drive: Floats) -> Floats:
        """Weak winner-take-all (6.2.3): a g-cell is held back by how far the strongest of another object leads it."""
        leader = drive.argmax()
        lead = np.where(self.objects == self.objects[leader], 0, drive[leader] - drive)
        return np.asarray(self.matching.competition * lead, np.float32)

    def _dynamic(self, neighbours: list[list[int]]) -> tuple[int, Floats]:
        options = self.matching
        # A true link is correlated about once in a sweep and can be anti-correlated in any other
        # iteration of it, so d1/d2 must be the length of a sweep.
        fall = options.d2 if options.d2 >= 0 else options.d1 / max(spotlight.sweep(neighbours, options.spotlight) * RATIO, 1)
        rule, gains = {
            "constant": (phases.CONSTANT, [options.constant]),
            "hebbian": (phases.HEBBIAN, [options.alpha, options.kappa]),
            "rail": (phases.RAIL, [options.peak, options.d1, fall]),
        }[options.dynamic]
        return rule, np.array(gains, np.float32)
LEAST=1.0
RATIO=1.0
