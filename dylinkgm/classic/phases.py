"""The two phases of an iteration (4.3.3.1). Only neurons that fire are visited, so binary ones cost little."""

import numpy as np

from common.arrays import Array, Floats, Ints
from common.compiled import inlined, kernel
from dylinkgm.dynamics import hebbian, rail_capture, temporal_correlation, update_constant

CONSTANT, HEBBIAN, RAIL = range(3)
# The entries of `neuron`. A gain of 0 stands for a binary neuron.
THRESHOLD, GAIN, DECAY, STEP = range(4)
MAX_SETTLING = 60  # neural steps; latching can oscillate (footnote 20)
SETTLED = 1e-3


@kernel
def euler_step(potentials: Floats, inputs: Floats, neuron: Floats, outputs: Floats) -> bool:
    """Eq. 4.20, then Eq. 4.6 or 4.8. Whether any neuron is still changing."""
    threshold, gain, decay, step = neuron[THRESHOLD], neuron[GAIN], neuron[DECAY], neuron[STEP]
    has_memory, changing = decay * step != 1, 0
    for index in range(len(potentials)):
        change = (inputs[index] - decay * potentials[index]) * step
        potentials[index] = potentials[index] + change if has_memory else inputs[index] * step
        changing += has_memory & (abs(change) > SETTLED)
    if gain:
        for index in range(len(potentials)):
            output = 1 / (1 + np.exp(min(-gain * (potentials[index] - threshold), 80)))
            changing += abs(output - outputs[index]) > SETTLED
            outputs[index] = output
    else:
        for index in range(len(potentials)):
            fires = np.float32(potentials[index] >= threshold)
            changing += fires != outputs[index]
            outputs[index] = fires
    return changing > 0


@inlined
def _updated(strength: float, ceiling: float, first: float, second: float, rule: int, gains: Floats) -> float:
    correlation = temporal_correlation(first, second)
    if rule == CONSTANT:
        return update_constant(strength, ceiling, correlation, gains[0])
    return ceiling * rail_capture(strength / ceiling, correlation, gains[0], gains[1], gains[2]) if ceiling else 0.0


@kernel
def update_links(outputs: Floats, starts: Ints, sources: Ints, targets: Ints, inbound_starts: Ints, inbound: Ints,
                 ceilings: Floats, rule: int, gains: Floats, strengths: Floats) -> None:
    """The end of the bind phase: every link follows the correlation of its two neurons."""
    for neuron in range(len(outputs)):
        into = inbound[inbound_starts[neuron] : inbound_starts[neuron + 1]]
        if rule == HEBBIAN:
            total = 0.0
            for link in into:
                total += ceilings[link]
            for link in into:
                product = outputs[neuron] * outputs[sources[link]]
                strengths[link] = hebbian(strengths[link], ceilings[link], total, product, gains[0], gains[1])
        elif outputs[neuron]:
            for link in range(starts[neuron], starts[neuron + 1]):
                strengths[link] = _updated(strengths[link], ceilings[link], outputs[neuron], outputs[targets[link]], rule, gains)
            for link in into:
                if not outputs[sources[link]]:
                    strengths[link] = _updated(strengths[link], ceilings[link], outputs[neuron], 0.0, rule, gains)


@kernel
def latch(floodlight: Floats, expectation: Floats, starts: Ints, targets: Ints, strengths: Floats, neuron: Floats, state: Array) -> None:
    """Settle under the floodlight, then without it. `state[0]` ends as the outputs of the neurons that hold each other up."""
    outputs, potentials, inputs = state[0], state[1], state[2]
    for index in range(len(outputs)):
        outputs[index] = potentials[index] = 0
    for light in (np.float32(1), np.float32(0)):
        for _ in range(MAX_SETTLING):
            for index in range(len(outputs)):
                inputs[index] = light * floodlight[index] + expectation[index]
            for index in range(len(outputs)):
                output = outputs[index]
                if output:
                    for link in range(np.uint64(starts[index]), np.uint64(starts[index + 1])):
                        inputs[np.uint32(targets[link])] += strengths[link] * output
            if not euler_step(potentials, inputs, neuron, outputs):
                break
