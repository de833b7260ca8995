"""Binding. Each link implies a pose; links to one view that agree on it drive each other to the high rail."""

import math
from dataclasses import dataclass

import numpy as np

from common.arrays import Array, Floats, Ints
from common.compiled import inlined, kernel, single
from common.constellations import CIRCLE, DIRECTION, LEVEL, TURN
from common.pyramid import SIZES
from dylinkgm.dynamics import rail_capture
from dylinkgm.pose.geometry import PX, PY, QX, QY, RIGID, WEIGHT, fit, position
from dylinkgm.pose.links import Links

# Further rows of a table of links, whose WEIGHT is the ceiling T.
COS, SIN, SCALE, SHIFT, SLACK, SUPPORT, ROWS = range(WEIGHT + 1, WEIGHT + 8)

SLACK_PIXELS = 7  # of its level: how far one link's pose may miss a link beside it
SPREAD = 0.1  # added to the square of that, for every square pixel between the two
LEAST_COSINE = math.cos(math.radians(32))
CROWDING = 3  # a link that agrees with a seed at this many times the spread seeds nothing itself
CLUSTER = 96  # links that take part in one binding
ITERATIONS = 6
PEAK, RISE, FALL = 0.2, 2.0, 1.0  # P, d1 and d2
LINK_TRUST = 200.0  # the links' own turn and scale, against what their positions say


@dataclass(frozen=True)
class Bindings:
    """Views and poses worth a second look, best supported first."""

    views: Ints
    poses: Array  # (bindings, 6)
    weights: Floats  # the sum of each one's J
    counts: Ints  # of each one's links
    links: Floats  # (bindings, WEIGHT + 1, CLUSTER) tables
    shares: Floats  # (bindings, ITERATIONS + 1, CLUSTER): J/T, step by step

    def of(self, index: int) -> tuple[Floats, Floats]:
        """One binding's `links` and `shares`."""
        return self.links[index, :, : self.counts[index]], self.shares[index, :, : self.counts[index]]

    def course(self) -> Floats:
        """(ITERATIONS + 1, bindings) `weights`, step by step."""
        sums = [shares @ (links[WEIGHT] / shares[-1]) for links, shares in map(self.of, range(len(self.views)))]
        return np.asarray(np.transpose(sums) / np.array(sums)[:, -1] * self.weights, np.float32)


def bind(links: Links, nodes: Array, model_nodes: Array, owners: Ints, views: int, most: int) -> Bindings:
    starts, table = np.zeros(views + 2, np.int32), np.empty((ROWS, links.targets.size), np.float32)
    _tabulate(links.leaders, links.targets, links.ceilings, nodes, model_nodes, owners, CIRCLE, starts, table)
    seeds = np.empty((most, 2), np.int32)
    seeds = seeds[: _seed(table, starts, np.empty((views, 2), np.int32), seeds)]
    count = len(seeds)
    bound = Bindings(
        seeds[:, 0].copy(),
        np.empty((count, 6)),
        np.empty(count, np.float32),
        np.empty(count, np.int32),
        np.empty((count, WEIGHT + 1, CLUSTER), np.float32),
        np.empty((count, ITERATIONS + 1, CLUSTER), np.float32),
    )
    _capture(
        table,
        starts,
        seeds,
        bound.poses,
        bound.weights,
        bound.counts,
        bound.links,
        bound.shares,
        np.empty((ROWS, CLUSTER), np.float32),
        np.empty((CLUSTER, CLUSTER), np.float32),
    )
    return bound


@kernel
def _tabulate(
    leaders: Ints,
    targets: Ints,
    ceilings: Floats,
    nodes: Array,
    model_nodes: Array,
    owners: Ints,
    circle: Floats,
    starts: Ints,
    table: Floats,
) -> None:
    """The links view by view, each with the pose that it implies."""
    for index in range(len(leaders)):
        for target in targets[index]:
            if target >= 0:
                starts[owners[target] + 2] += 1
    for view in range(2, len(starts)):
        starts[view] += starts[view - 1]
    for index in range(len(leaders)):
        node = leaders[index]
        for place in range(targets.shape[1]):
            target = targets[index, place]
            if target < 0:
                break
            link = starts[owners[target] + 1]
            starts[owners[target] + 1] += 1
            table[PX, link], table[PY, link] = position(nodes, node)
            table[QX, link], table[QY, link] = position(model_nodes, target)
            table[WEIGHT, link] = ceilings[index, place] + 1e-6
            turned = (nodes[node, DIRECTION] - model_nodes[target, DIRECTION]) & (TURN - 1)
            table[COS, link], table[SIN, link] = circle[turned, 0], circle[turned, 1]
            table[SCALE, link] = SIZES[nodes[node, LEVEL]] / SIZES[model_nodes[target, LEVEL]]
            table[SHIFT, link] = nodes[node, LEVEL] - model_nodes[target, LEVEL]
            table[SLACK, link] = (SLACK_PIXELS * SIZES[nodes[node, LEVEL]]) ** 2


@inlined
def _agree(table: Floats, first: int, second: int, spread: float) -> bool:
    """Whether two links turn and scale alike, and the first one's pose carries the second's node into place."""
    a, b = np.uint64(first), np.uint64(second)
    x, y = table[PX, b] - table[PX, a], table[PY, b] - table[PY, a]
    u, v = table[QX, b] - table[QX, a], table[QY, b] - table[QY, a]
    cos, sin = table[COS, a] * table[SCALE, a], table[SIN, a] * table[SCALE, a]
    miss = (cos * u - sin * v - x) ** 2 + (sin * u + cos * v - y) ** 2
    in_place: bool = miss <= table[SLACK, a] + single(spread) * (x * x + y * y)
    turned: bool = table[COS, a] * table[COS, b] + table[SIN, a] * table[SIN, b] >= single(LEAST_COSINE)
    scaled: bool = abs(table[SHIFT, a] - table[SHIFT, b]) <= single(1)
    return in_place & turned & scaled


@kernel
def _seed(table: Floats, starts: Ints, best: Array, seeds: Ints) -> int:
    """The (view, link) of the best supported links, no two of them for the same pose; and their number."""
    views = 0
    for view in range(len(starts) - 2):
        first, last = np.uint64(starts[view]), np.uint64(starts[view + 1])
        best[views, 0], best[views, 1] = view, first
        for link in range(first, last):
            support = -table[WEIGHT, link] / single(2)
            for other in range(first, last):
                support += table[WEIGHT, other] * single(_agree(table, link, other, SPREAD))
            table[SUPPORT, link] = support
            if support > table[SUPPORT, best[views, 1]]:
                best[views, 1] = link
        views += int(last > first)
    for count in range(len(seeds)):
        place, most = -1, single(0)
        for other in range(views):
            if table[SUPPORT, best[other, 1]] > most:
                place, most = other, table[SUPPORT, best[other, 1]]
        if place < 0:
            return count
        view, seed = best[place, 0], best[place, 1]
        seeds[count, 0], seeds[count, 1], table[SUPPORT, seed] = view, seed, 0
        for link in range(starts[view], starts[view + 1]):
            table[SUPPORT, link] *= single(not _agree(table, seed, link, SPREAD * CROWDING))
            if table[SUPPORT, link] > table[SUPPORT, best[place, 1]]:
                best[place, 1] = link
    return len(seeds)


@inlined
def _gather(table: Floats, first: int, last: int, seed: int, cluster: Floats) -> tuple[int, float]:
    """Copy the links that agree with the seed, evenly thinned to a CLUSTER; their number, and the thinning."""
    agreeing = count = seen = 0
    for link in range(first, last):
        agreeing += _agree(table, seed, link, SPREAD)
    kept = min(agreeing, CLUSTER)
    for link in range(first, last):
        if _agree(table, seed, link, SPREAD):
            if seen * kept >= count * agreeing and count < kept:
                for row in range(ROWS):
                    cluster[row, count] = table[row, link]
                count += 1
            seen += 1
    return count, agreeing / max(count, 1)


@kernel
def _capture(
    table: Floats,
    starts: Ints,
    seeds: Ints,
    poses: Array,
    weights: Floats,
    counts: Ints,
    links: Floats,
    shares: Floats,
    cluster: Floats,
    agreement: Floats,
) -> None:
    """Rail capture round each seed. A link is correlated while it has half the support of the best one."""
    for index in range(len(seeds)):
        view, share, pose = seeds[index, 0], shares[index], poses[index]
        count, thinning = _gather(table, starts[view], starts[view + 1], seeds[index, 1], cluster)
        for link in range(count):
            share[0, link] = 0.5
            for other in range(count):
                agreement[link, other] = cluster[WEIGHT, other] * single(_agree(cluster, link, other, SPREAD))
        for step in range(ITERATIONS):
            most = single(0)
            for link in range(count):
                support = single(0)
                for other in range(count):
                    support += agreement[link, other] * share[step, other]
                cluster[SUPPORT, link], most = support, max(most, support)
            for link in range(count):
                correlation = 1.0 if 2 * cluster[SUPPORT, link] >= most else -1.0
                share[step + 1, link] = rail_capture(share[step, link], correlation, PEAK, RISE, FALL)
        total = cos = sin = 1e-12
        for link in range(count):
            strength = cluster[WEIGHT, link] * share[ITERATIONS, link]
            for row in range(WEIGHT):
                links[index, row, link] = cluster[row, link]
            links[index, WEIGHT, link], total = strength, total + strength
            cos += strength * cluster[SCALE, link] * cluster[COS, link]
            sin += strength * cluster[SCALE, link] * cluster[SIN, link]
        pose[0], pose[1], pose[3], pose[4] = cos / total, -sin / total, sin / total, cos / total
        fit(links[index], count, LINK_TRUST, RIGID, pose)
        weights[index], counts[index] = total * thinning, count
