"""A map that expands until its quantisation error is small enough (6.2.7)."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from avq.classic import training
from avq.classic.parameters import Growth
from avq.parameters import MAX_ITERATIONS, Learning
from common.blocks import MiniBlock
from common.errors import ParameterError
from common.maps import VectorMap
from common.numerics.arrays import Floats
from common.shell import console

EXPANSION = 1.2  # of the map's side in each round


class Round(NamedTuple):
    map: VectorMap
    error: float  # Eq. 3.2, the mean over the training jets


def grow(jets: MiniBlock, growth: Growth, learning: Learning = Learning(), start: VectorMap | None = None) -> VectorMap:
    """The map of the last of the `rounds`; without a target, the plain map. It warns if the target is missed."""
    if not growth.target_error:
        return training.train(jets, learning, start)
    for map, error in rounds(jets, growth, learning, start):
        console.note(f"{len(map.hits)}x{len(map.hits)} units: mean quantisation error {error:.3f}")
    if error > growth.target_error:
        console.warn(f"the map stops at {len(map.hits)} rows with an error of {error:.3f}, above --target-error")
    return map


def rounds(jets: MiniBlock, growth: Growth, learning: Learning, start: VectorMap | None = None) -> Iterator[Round]:
    """Train to the end, and while the error is above the target, stretch the map over more units and train it again.

    Every round has as many steps for each unit as the first.
    """
    if not learning.iterations:
        raise ParameterError("--target-error needs --iterations above 0")
    largest = min(growth.max_size, math.isqrt(training.MAX_NUMBERS // jets.bank.depth))
    map = training.train(jets, learning, start)
    used = jets.jets[training.used_jets(jets, learning)]
    steps_per_unit = learning.iterations / map.hits.size
    while True:
        error = float(map.quantize(used)[1].mean())
        yield Round(map, error)
        if error <= growth.target_error or len(map.hits) >= largest:
            return
        size = min(math.ceil(EXPANSION * len(map.hits)), largest)
        steps = min(round(steps_per_unit * size**2), MAX_ITERATIONS)
        vectors = stretched(map.vectors, size, learning.wrap)
        larger = replace(map, vectors=vectors, hits=np.zeros((size, size), np.int32))
        map = training.train(jets, replace(learning, size=size, iterations=steps), larger)


def stretched(vectors: Floats, size: int, wrap: bool) -> Floats:
    """(size, size, d) vectors, interpolated linearly between those of a smaller map, so that its order is kept."""
    old = len(vectors)
    places = np.linspace(0, old, size, endpoint=False) if wrap else np.linspace(0, old - 1, size)
    weights = np.array([np.interp(places, np.arange(old), unit, period=old if wrap else None) for unit in np.eye(old)])
    return np.ascontiguousarray(np.einsum("ar,bc,abd->rcd", weights, weights, vectors, optimize=True), np.float32)
