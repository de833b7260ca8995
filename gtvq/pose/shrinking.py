"""From one level's picture to the next coarser one's."""

from functools import cache
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Floats, Ints
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import WIDTH, load, store
from common.pose.pyramid import MARGIN, STEP
from common.views import LONGEST_PICTURE

PLANES = 4  # of a level's picture: red, green, blue and object mask, which are one short vector
TAPS = 4
OVERHANG = MARGIN + TAPS  # finer pixels by which the taps reach beyond the border, at most


class _Sampling(NamedTuple):
    """For each row or column of the coarser picture."""

    firsts: Ints  # of the TAPS finer pixels behind it, which may lie outside the picture
    weights: Floats  # (pixels, TAPS)


def shrunk(finer: Floats, shape: tuple[int, int], blur: float) -> Floats:
    """The (rows, cols, PLANES) picture with pixels STEP times as large. The corner inside the margin stays in place."""
    coarser = np.empty((*shape, PLANES), np.float32)
    line = np.empty((finer.shape[1] + 2 * OVERHANG, PLANES), np.float32)
    _shrink(finer, _sampling(blur), line, coarser)
    return coarser


@cache
def _sampling(blur: float) -> _Sampling:
    """By a Gaussian of this width."""
    centres = (np.arange(LONGEST_PICTURE) + 0.5 - MARGIN) * STEP + MARGIN - 0.5
    firsts = np.floor(centres).astype(np.int32) - 1
    weights = np.exp(-((firsts[:, None] + np.arange(TAPS) - centres[:, None]) ** 2) / (2 * blur**2))
    return _Sampling(firsts, np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32))


@inlined
def clamped(index: int, count: int) -> int:
    return min(max(index, 0), count - 1)


@kernel
def _shrink(finer: Floats, sampling: _Sampling, line: Floats, coarser: Floats) -> None:
    """coarser[r, c] = Σ w[i] w[j] finer[first(r) + i, first(c) + j], with the border continued.

    Each row is filtered down into the `line`, which has OVERHANG more pixels on both sides, and then across.
    """
    cols = finer.shape[1]
    for row in range(coarser.shape[0]):
        _filter_down(finer, sampling.firsts[row], sampling.weights[row], line[OVERHANG:])
        for col in range(OVERHANG):
            store(line, col * PLANES, load(line, OVERHANG * PLANES, PLANES))
            store(line, (OVERHANG + cols + col) * PLANES, load(line, (OVERHANG + cols - 1) * PLANES, PLANES))
        for col in range(coarser.shape[1]):
            at = (OVERHANG + sampling.firsts[col]) * PLANES
            total = load(line, at, PLANES) * sampling.weights[col, 0]
            for tap in range(1, TAPS):
                total = total + load(line, at + tap * PLANES, PLANES) * sampling.weights[col, tap]
            store(coarser[row], col * PLANES, total)


@inlined
def _filter_down(finer: Floats, top: int, weights: Floats, line: Floats) -> None:
    """line = Σ weights[t] · finer[top + t]. The last vector overlaps the one before it, so that none runs over."""
    rows, cols, _ = finer.shape
    for start in range(0, cols * PLANES, WIDTH):
        at = min(start, cols * PLANES - WIDTH)
        total = load(finer[clamped(top, rows)], at, WIDTH) * weights[0]
        for tap in range(1, TAPS):
            total = total + load(finer[clamped(top + tap, rows)], at, WIDTH) * weights[tap]
        store(line, at, total)
