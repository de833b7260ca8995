"""Kohonen's learning rule, Eq. 2.3 to 2.7."""

import numpy as np

from avq.parameters import Learning
from common.numerics.arrays import Array, Floats, Ints, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.lanes import load, store, total
from common.shell import console

STEPS_AT_ONCE = 50_000


def neighbourhood(size: int, radius: float, wrap: bool) -> tuple[Ints, Floats]:
    """(row, col) displacements δ within `radius`, and exp(−δ²/2σ²) of Eq. 2.7 with σ a third of the radius."""
    reach = np.arange(size) - size // 2 if wrap else np.arange(1 - size, size)
    offsets = np.stack(np.meshgrid(reach, reach, indexing="ij"), axis=-1).reshape(-1, 2)
    squares = (offsets**2).sum(axis=1)
    inside = squares <= radius**2
    weights = np.exp(-squares[inside] / (2 * max(radius / 3, 1e-6) ** 2))
    return offsets[inside].astype(np.int32), weights.astype(np.float32)


def peak_gains(strengths: Floats, steps: Array, learning: Learning) -> Floats:
    """The rest of Eq. 2.7: the nominal gain, times each sample's scaled magnitude, times 1 − t/t_max."""
    return np.asarray(
        learning.gain * strengths * (1 - steps / learning.iterations if learning.decay else 1), np.float32
    )


def learn(
    start: Floats, samples: Floats, strengths: Floats, learning: Learning, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The (size, size, d) map that grows from `start`, and the mean error in each window of steps.

    Each step draws one of the (n, d) `samples`; its gain is scaled by that sample's strength.
    """
    size, _, depth = start.shape
    units, samples = _padded(start.reshape(-1, depth)), _padded(samples)
    offsets, weights = neighbourhood(size, learning.radius, learning.wrap)
    count, window = learning.iterations, learning.error_window
    sums = np.zeros(-(-count // window))
    rounds = range(0, count, STEPS_AT_ONCE)
    for first in console.progress(rounds, "rounds", len(rounds)) if len(rounds) > 1 else rounds:
        steps = np.arange(first, min(first + STEPS_AT_ONCE, count))
        order = rng.integers(len(samples), size=len(steps))
        gains, errors = peak_gains(strengths[order], steps, learning), np.empty(len(steps), np.float32)
        _learn(units, size, learning.wrap, offsets, weights, samples, order, gains, errors)
        partial = np.bincount(steps // window - first // window, errors)
        sums[first // window :][: len(partial)] += partial
    lengths = np.minimum(window, count - window * np.arange(len(sums)))
    return np.ascontiguousarray(units[:, :depth]).reshape(start.shape), (sums / lengths).astype(np.float32)


def _padded(vectors: Array) -> Floats:
    """(n, d) float32 vectors, with zeros appended to make d a multiple of 16."""
    rows = aligned(len(vectors), vectors.shape[1] + -vectors.shape[1] % 16)
    rows[:, : vectors.shape[1]], rows[:, vectors.shape[1] :] = vectors, 0
    return rows


@inlined
def _nearest(units: Floats, jets: Floats, index: int) -> tuple[int, float]:
    """Eq. 2.3 and Eq. 2.4: the unit nearest to one of the jets, and its distance. Both arrays are `_padded`."""
    depth = units.shape[1]
    winner, least = 0, np.float32(3e38)
    for unit in range(len(units)):
        difference = load(units, unit * depth, 16) - load(jets, index * depth, 16)
        squares = difference * difference
        for at in range(16, depth, 16):
            difference = load(units, unit * depth + at, 16) - load(jets, index * depth + at, 16)
            squares = squares + difference * difference
        distance = total(squares)
        if distance < least:
            winner, least = unit, distance
    return winner, np.sqrt(least)


@kernel
def _learn(
    units: Floats,
    size: int,
    wrap: bool,
    offsets: Ints,
    weights: Floats,
    samples: Floats,
    order: Array,
    gains: Floats,
    errors: Floats,
) -> None:
    """Eq. 2.5 and Eq. 2.6: the winner and its neighbourhood, and no others, move towards each sample in turn."""
    depth = units.shape[1]
    for step in range(len(order)):
        winner, errors[step] = _nearest(units, samples, order[step])
        top, left = divmod(winner, size)
        for neighbour in range(len(offsets)):
            row, col = top + offsets[neighbour, 0], left + offsets[neighbour, 1]
            if wrap:
                row += size * ((row < 0) - (row >= size))
                col += size * ((col < 0) - (col >= size))
            if 0 <= row < size and 0 <= col < size:
                alpha = gains[step] * weights[neighbour]
                for at in range(0, depth, 16):
                    vector = load(units, (row * size + col) * depth + at, 16)
                    towards = load(samples, order[step] * depth + at, 16) - vector
                    store(units, (row * size + col) * depth + at, vector + towards * alpha)
