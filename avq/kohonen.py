"""Kohonen's learning rule, Eq. 2.3 to 2.7."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from avq.parameters import Learning
from common.numerics.arrays import Array, Floats, Ints, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import WIDTH, load, store, total
from common.shell import console

STEPS_AT_ONCE = 50_000


class _Grid(NamedTuple):
    """The map, and its units' neighbourhood."""

    units: Floats  # (size², d), `_padded`
    size: int
    wraps: bool
    offsets: Ints  # (neighbours, 2)
    weights: Floats


class _Steps(NamedTuple):
    samples: Array  # the index of each step's
    gains: Floats  # at the winner
    errors: Floats  # filled in: the winner's distance


@lru_cache(16)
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
    grid = _Grid(units, size, learning.wrap, *neighbourhood(size, learning.radius, learning.wrap))
    count, window = learning.iterations, learning.error_window
    sums = np.zeros(-(-count // window))
    rounds = range(0, count, STEPS_AT_ONCE)
    for first in console.progress(rounds, "rounds", len(rounds)) if len(rounds) > 1 else rounds:
        steps = np.arange(first, min(first + STEPS_AT_ONCE, count))
        order = rng.integers(len(samples), size=len(steps))
        gains, errors = peak_gains(strengths[order], steps, learning), np.empty(len(steps), np.float32)
        _learn(grid, samples, _Steps(order, gains, errors))
        partial = np.bincount(steps // window - first // window, errors)
        sums[first // window :][: len(partial)] += partial
    lengths = np.minimum(window, count - window * np.arange(len(sums)))
    return np.ascontiguousarray(units[:, :depth]).reshape(start.shape), (sums / lengths).astype(np.float32)


def _padded(vectors: Array) -> Floats:
    """(n, d) float32 vectors, with zeros appended to make d a multiple of WIDTH."""
    rows = aligned(len(vectors), vectors.shape[1] + -vectors.shape[1] % WIDTH)
    rows[:, : vectors.shape[1]], rows[:, vectors.shape[1] :] = vectors, 0
    return rows


@inlined
def _nearest(units: Floats, jets: Floats, index: int) -> tuple[int, float]:
    """Eq. 2.3 and Eq. 2.4: the unit nearest to one of the jets, and its distance. Both arrays are `_padded`."""
    depth = units.shape[1]
    winner, least = 0, np.float32(3e38)
    for unit in range(len(units)):
        difference = load(units, unit * depth, WIDTH) - load(jets, index * depth, WIDTH)
        squares = difference * difference
        for at in range(WIDTH, depth, WIDTH):
            difference = load(units, unit * depth + at, WIDTH) - load(jets, index * depth + at, WIDTH)
            squares = squares + difference * difference
        distance = total(squares)
        if distance < least:
            winner, least = unit, distance
    return winner, np.sqrt(least)


@kernel
def _learn(grid: _Grid, samples: Floats, steps: _Steps) -> None:
    """Eq. 2.5 and Eq. 2.6: the winner and its neighbourhood, and no others, move towards each sample in turn."""
    size = grid.size
    for step, sample in enumerate(steps.samples):
        winner, steps.errors[step] = _nearest(grid.units, samples, sample)
        top, left = divmod(winner, size)
        for neighbour in range(len(grid.offsets)):
            row = top + grid.offsets[neighbour, 0]
            col = left + grid.offsets[neighbour, 1]
            if grid.wraps:
                row += size * ((row < 0) - (row >= size))
                col += size * ((col < 0) - (col >= size))
            if 0 <= row < size and 0 <= col < size:
                _move(grid.units[row * size + col], samples[sample], steps.gains[step] * grid.weights[neighbour])


@inlined
def _move(unit: Floats, sample: Floats, alpha: float) -> None:
    """unit += alpha · (sample − unit)"""
    for at in range(0, len(unit), WIDTH):
        vector = load(unit, at, WIDTH)
        store(unit, at, vector + (load(sample, at, WIDTH) - vector) * alpha)
