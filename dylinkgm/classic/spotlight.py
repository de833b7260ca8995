"""The spotlight of attention and its saccades (4.3.3.2)."""

from collections.abc import Iterator

import numpy as np

from common.numerics.arrays import Floats, Ints
from dylinkgm.classic.planes import distinct


def neighbours_of(edges: Ints, count: int) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for node, other in distinct(edges, directed=False).tolist():
        neighbours[node].append(other)
    return neighbours


def sweep(neighbours: list[list[int]], size: int) -> float:
    """The iterations that it takes to light every edge once."""
    return sum(map(len, neighbours)) / 2 / max(size - 1, 1)


def scan(neighbours: list[list[int]], saliency: Floats, size: int) -> Iterator[list[int]]:
    """The lit neurons of each iteration, the hot one first, without end.

    The spotlight dwells on the most salient neuron until each neighbour has been warm, then travels to
    the one that is most salient now. Being lit makes a neuron less salient, so that none is starved.
    """
    interest: list[float] = (saliency / max(float(np.max(saliency)), 1e-30)).tolist()

    def light(hot: int, preferred: set[int]) -> list[int]:
        warm = sorted(neighbours[hot], key=lambda node: (node not in preferred, -interest[node]))
        lit = [hot, *warm[: size - 1]]
        for node in lit:
            interest[node] -= 1 / max(len(neighbours[node]), 1)
        return lit

    hot = interest.index(max(interest))
    while True:
        waiting = set(neighbours[hot])
        while True:
            yield (lit := light(hot, waiting))
            waiting -= set(lit)
            if not waiting or size == 1:
                break
        destination = interest.index(max(interest))
        while (hot := next_step(neighbours, interest, hot, destination)) != destination:
            yield light(hot, set())


def next_step(neighbours: list[list[int]], interest: list[float], start: int, destination: int) -> int:
    """The first neuron on the most salient of the shortest paths; the destination itself if no path leads there."""
    seen, frontier = {destination}, {destination: 0.0}
    while frontier and start != destination:
        if steps := [node for node in neighbours[start] if node in frontier]:
            return max(steps, key=frontier.__getitem__)
        wider: dict[int, float] = {}
        for node, worth in frontier.items():
            for other in neighbours[node]:
                if other not in seen:
                    wider[other] = max(wider.get(other, -np.inf), worth + interest[other])
        seen.update(wider)
        frontier = wider
    return destination
