"""From one level's picture to the next coarser one's."""

from functools import cache

import numpy as np

from common.numerics.arrays import Floats, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import load, store
from common.pose.pyramid import MARGIN, STEP

PLANES = 4  # of a level's picture: red, green, blue and object mask, which are one short vector
TAPS = 4
PHASES = 64  # places between two pixels that have weights of their own


def shrunk(finer: Floats, shape: tuple[int, int], blur: float) -> Floats:
    """The (rows, cols, PLANES) picture with pixels STEP times as large. The corner inside the margin stays in place."""
    coarser = np.empty((*shape, PLANES), np.float32)
    _shrink(finer, _weights(blur), aligned(finer.shape[1], PLANES), coarser)
    return coarser


@cache
def _weights(blur: float) -> Floats:
    """(PHASES, TAPS) of a Gaussian, for a sample that lies so far past the second of its pixels."""
    distances = np.arange(-1, TAPS - 1) - (np.arange(PHASES)[:, None] + 0.5) / PHASES
    weights = np.exp(-(distances**2) / (2 * blur**2))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@inlined
def clamped(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@inlined
def _source(index: int) -> tuple[int, int]:
    """The first of the finer pixels behind a coarser one, and the phase of their weights."""
    centre = (index + 0.5 - MARGIN) * STEP + MARGIN - 0.5
    steps = int((centre + MARGIN) * PHASES)  # the margin keeps it above 0, where `int` rounds down
    return steps // PHASES - MARGIN - 1, steps % PHASES


@kernel
def _shrink(finer: Floats, weights: Floats, line: Floats, coarser: Floats) -> None:
    """coarser[r, c] = Σ w[i] w[j] finer[source(r) + i, source(c) + j]: down into one `line`, and then across."""
    rows, cols, _ = finer.shape
    for row in range(coarser.shape[0]):
        top, phase = _source(row)
        for col in range(cols):
            total = load(finer, (clamped(top, rows) * cols + col) * PLANES, PLANES) * weights[phase, 0]
            for tap in range(1, TAPS):
                pixel = load(finer, (clamped(top + tap, rows) * cols + col) * PLANES, PLANES)
                total = total + pixel * weights[phase, tap]
            store(line, col * PLANES, total)
        for col in range(coarser.shape[1]):
            left, phase = _source(col)
            total = load(line, clamped(left, cols) * PLANES, PLANES) * weights[phase, 0]
            for tap in range(1, TAPS):
                total = total + load(line, clamped(left + tap, cols) * PLANES, PLANES) * weights[phase, tap]
            store(coarser, (row * coarser.shape[1] + col) * PLANES, total)
