"""The two phases of an iteration (4.3.3.1), and the g-cells. Work is done only where neurons fire or change."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints
from common.numerics.compiled import inlined, integer, kernel, single
from dylinkgm.classic.planes import Planes
from dylinkgm.dynamics import hebbian, rail_capture, temporal_correlation, update_constant

CONSTANT, HEBBIAN, RAIL = range(3)
THRESHOLD, GAIN, DECAY, STEP = range(4)  # the entries of a kind of neuron; a gain of 0 stands for binary
OUTPUT, POTENTIAL, INPUT, SENT = range(4)  # the rows of a plane's state
BIND_STEPS = 3  # neural steps under each spotlight, if neurons have a memory (6.2.6.2)
MAX_SETTLING = 60  # neural steps; latching can oscillate (footnote 20)
SETTLED = 1e-3


class Rules(NamedTuple):
    neuron: Floats
    g_cell: Floats
    dynamic: int
    gains: Floats  # k; or α and κ; or P, d1 and d2
    feedback: float
    competition: float
    priors: Floats  # what each g-cell hears from above
    objects: Ints  # of each g-cell


class State(NamedTuple):
    from_input: Floats  # T^MI, (input neurons, model neurons)
    floodlight: Floats  # what each model neuron hears when all input neurons fire
    expectation: Floats  # what it hears from the g-cells
    strengths: Floats  # J^M
    inputs: Floats  # the states of the planes
    binding: Floats
    latching: Floats
    g_cells: Floats
    drives: Floats  # what each g-cell hears from its nodes and its prior
    stale: Array  # islands whose links or expectation have changed since they last latched


@kernel
def iterate(planes: Planes, rules: Rules, state: State, spotlights: Ints, activities: Floats) -> None:
    """One iteration for each row of lit input neurons, which is filled up with −1."""
    has_memory = rules.neuron[DECAY] * rules.neuron[STEP] != 1
    for index in range(len(spotlights)):
        for node in range(state.inputs.shape[1]):
            state.inputs[INPUT, node] = 0
        for node in spotlights[index]:
            state.inputs[INPUT, node] += node >= 0
        if rules.feedback:
            _feed_back(planes, rules.feedback * rules.g_cell[DECAY], state)
        for _ in range(BIND_STEPS if has_memory else 1):
            _transmit(rules.neuron, state)
        _update_links(planes, rules.dynamic, rules.gains, state)
        for island in range(len(state.stale)):
            if state.stale[island]:
                _latch(planes, rules.neuron, state, planes.island_starts[island], planes.island_starts[island + 1])
        _read_out(planes, rules, state)
        for cell in range(activities.shape[1]):
            activities[index, cell] = state.g_cells[OUTPUT, cell]
        for island in range(len(state.stale)):
            state.stale[island] = rules.feedback > 0


@inlined
def _euler_step(plane: Floats, first: int, last: int, neuron: Floats) -> bool:
    """Whether any of these neurons is still changing after one step.

    The potential follows Eq. 4.20, which is Euler's step for Eq. 4.18; at the defaults it is Eq. 4.21,
    the summed input of Eq. 4.19. The output is Eq. 4.5, with the step of Eq. 4.6 or the sigmoid of Eq. 4.8.
    """
    threshold, gain, step = neuron[THRESHOLD], neuron[GAIN], neuron[STEP]
    memory = single(1) - neuron[DECAY] * step
    changing = 0
    outputs, potentials, inputs = plane[OUTPUT], plane[POTENTIAL], plane[INPUT]
    for index in range(np.uint64(first), np.uint64(last)):
        potential = memory * potentials[index] + step * inputs[index]
        changing |= abs(memory * (potential - potentials[index])) > single(SETTLED)
        potentials[index] = potential
    for index in range(np.uint64(first), np.uint64(last if gain else first)):
        output = single(1 / (1 + np.exp(min(gain * (threshold - potentials[index]), 80))))
        changing |= abs(output - outputs[index]) > SETTLED
        outputs[index] = output
    for index in range(np.uint64(first), np.uint64(first if gain else last)):
        output = single(potentials[index] >= threshold)
        changing |= output != outputs[index]
        outputs[index] = output
    return changing > 0


@inlined
def _transmit(neuron: Floats, state: State) -> None:
    """One neural step of the bind phase. J^M is blocked, so the model plane hears only the other planes."""
    heard, expectation = state.binding[INPUT], state.expectation
    _euler_step(state.inputs, integer(0), len(state.from_input), neuron)
    for index in range(len(heard)):
        heard[index] = expectation[index]
    for source in range(len(state.from_input)):
        output, weights = state.inputs[OUTPUT, source], state.from_input[source]
        for index in range(len(heard) if output else 0):
            heard[index] += output * weights[index]
    _euler_step(state.binding, integer(0), len(heard), neuron)


@inlined
def _updated(strength: float, ceiling: float, first: float, second: float, dynamic: int, gains: Floats) -> float:
    """A link's next J, from its two neurons' outputs."""
    correlation = temporal_correlation(first, second)
    if dynamic == CONSTANT:
        return update_constant(strength, ceiling, correlation, gains[0])
    return ceiling * rail_capture(strength / ceiling, correlation, gains[0], gains[1], gains[2]) if ceiling else 0.0


@inlined
def _update_links(planes: Planes, dynamic: int, gains: Floats, state: State) -> None:
    """The end of the bind phase: every link follows the correlation of its two neurons."""
    outputs, strengths, ceilings = state.binding[OUTPUT], state.strengths, planes.ceilings
    for neuron in range(len(outputs)):
        output = outputs[neuron]
        if not output and dynamic != HEBBIAN:
            continue
        state.stale[planes.islands[neuron]] = True
        into = planes.inbound[planes.inbound_starts[neuron] : planes.inbound_starts[neuron + 1]]
        if dynamic == HEBBIAN:
            total = 0.0
            for link in into:
                total += ceilings[link]
            for link in into:
                product = output * outputs[planes.sources[link]]
                strengths[link] = hebbian(strengths[link], ceilings[link], total, product, gains[0], gains[1])
            continue
        for link in range(planes.starts[neuron], planes.starts[neuron + 1]):
            other = outputs[planes.targets[link]]
            strengths[link] = _updated(strengths[link], ceilings[link], output, other, dynamic, gains)
        for link in into:
            other = outputs[planes.sources[link]]
            if not other:  # or else the source has seen to it
                strengths[link] = _updated(strengths[link], ceilings[link], output, other, dynamic, gains)


@inlined
def _latch(planes: Planes, neuron: Floats, state: State, first: int, last: int) -> None:
    """Settle under the floodlight, then without it, so that only neurons that hold each other up still fire."""
    plane, neurons = state.latching, range(np.uint64(first), np.uint64(last))
    outputs, inputs, sent = plane[OUTPUT], plane[INPUT], plane[SENT]
    for index in neurons:
        outputs[index] = plane[POTENTIAL, index] = sent[index] = 0
        inputs[index] = state.expectation[index]
    for switch in (single(1), single(-1)):
        for index in neurons:
            inputs[index] += switch * state.floodlight[index]
        for _ in range(MAX_SETTLING):
            if not _euler_step(plane, integer(first), integer(last), neuron):
                break
            for index in neurons:
                change = outputs[index] - sent[index]
                sent[index] = outputs[index]
                if change:
                    for link in range(np.uint64(planes.starts[index]), np.uint64(planes.starts[index + np.uint64(1)])):
                        inputs[np.uint32(planes.targets[link])] += state.strengths[link] * change


@inlined
def _read_out(planes: Planes, rules: Rules, state: State) -> None:
    """The g-cells hear their nodes through T^GM. Each is held back by how far another object leads it (6.2.3)."""
    drives, inputs = state.drives, state.g_cells[INPUT]
    leader = 0
    for cell in range(len(drives)):
        if state.stale[min(cell, len(state.stale) - 1)]:
            drive = rules.priors[cell]
            for node in range(np.uint64(planes.graph_starts[cell]), np.uint64(planes.graph_starts[cell + 1])):
                drive += planes.readout[node] * state.latching[OUTPUT, np.uint32(planes.neurons[node])]
            drives[cell] = drive
        leader = cell if drives[cell] > drives[leader] else leader
    for cell in range(len(drives)):
        lead = (drives[leader] - drives[cell]) * (rules.objects[cell] != rules.objects[leader])
        inputs[cell] = drives[cell] - rules.competition * lead
    _euler_step(state.g_cells, integer(0), len(drives), rules.g_cell)


@inlined
def _feed_back(planes: Planes, weight: float, state: State) -> None:
    """J^MG (6.2.3): a neuron hears the strongest g-cell that it belongs to. One below zero inhibits."""
    for index in range(len(state.expectation)):
        state.expectation[index] = -1
    for cell in range(state.g_cells.shape[1]):
        for neuron in planes.neurons[planes.graph_starts[cell] : planes.graph_starts[cell + 1]]:
            state.expectation[neuron] = max(state.expectation[neuron], weight * state.g_cells[POTENTIAL, cell])
