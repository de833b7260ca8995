"""Binding. Each link implies a pose; links to one view that agree on it drive each other to the high rail."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Shorts
from common.numerics.compiled import inlined, kernel, single, unsigned
from common.parameters import for_kernels
from common.pose.constellations import CIRCLE, DIRECTION, LEVEL, TURN, Subgraphs, position
from common.pose.poses import Pose, put_pose
from common.pose.pyramid import SIZES
from dylinkgm.dynamics import rail_capture
from dylinkgm.pose.geometry import Pairs, fit_similarity
from dylinkgm.pose.links import NO_TARGET, Links
from dylinkgm.pose.parameters import Binding

CLUSTER = 96  # links that take part in one binding
SECTORS = 8  # of turns, by which a view's votes are sorted; links agree only within a sector or with its neighbours
ITERATIONS = 6  # of rail capture
FAINTEST = 1e-6  # added to every ceiling, so that a link that only equals its reference still counts


class Votes(NamedTuple):
    """Links, each with the pose that it implies."""

    pairs: Pairs  # their weights are the ceilings T
    cos: Floats  # of the turn
    sin: Floats
    scales: Floats
    shifts: Floats  # in levels
    slacks: Floats  # the square of how far the pose may miss a link beside it
    supports: Floats  # the weight of the links that agree

    @classmethod
    def empty(cls, count: int) -> "Votes":
        return cls(Pairs.empty(count), *np.empty((len(cls._fields) - 1, count), np.float32))


class Bindings(NamedTuple):
    """Views and poses worth a second look, best supported first."""

    views: Ints
    poses: Array  # (bindings, 8)
    weights: Floats  # the sum of each one's J
    counts: Ints  # of each one's links
    pairs: Pairs  # (bindings, CLUSTER), whose weights are the final J
    shares: Floats  # (bindings, ITERATIONS + 1, CLUSTER): J/T, step by step

    def of(self, index: int) -> tuple[Pairs, Floats]:
        """One binding's `pairs` and `shares`."""
        used = slice(self.counts[index])
        return self.pairs.part((index, used)), self.shares[index, :, used]

    def course(self) -> Floats:
        """(ITERATIONS + 1, bindings) `weights`, step by step."""
        each = map(self.of, range(len(self.views)))
        sums = np.transpose([shares @ (pairs.weights / shares[-1]) for pairs, shares in each])
        return np.asarray(sums / sums[-1] * self.weights, np.float32)


class _Linked(NamedTuple):
    inputs: Shorts  # (links, COLUMNS): each link's node in the input
    targets: Shorts  # and in the model
    ceilings: Floats


class _Seeds(NamedTuple):
    views: Ints  # counting only those that were voted for
    votes: Ints


def bind(links: Links, nodes: Shorts, graphs: Subgraphs, rules: Binding) -> Bindings:
    """From the links between an input's `nodes` and the model's `graphs`."""
    is_strong = links.ceilings >= rules.weakest_link * links.ceilings[:, :1]
    used = np.flatnonzero(is_strong & (links.targets != NO_TARGET))
    targets = links.targets.take(used)
    inputs = links.leaders.take(used // links.targets.shape[1])
    linked = _Linked(nodes.take(inputs, axis=0), graphs.nodes.take(targets, axis=0), links.ceilings.take(used))
    voted_for, views = _numbered(graphs.owners.take(targets), len(graphs.views))
    sectors = np.zeros(len(voted_for) * SECTORS + 1, np.int32)
    votes, compiled = Votes.empty(len(used)), for_kernels(rules)
    _tabulate(linked, views, compiled, sectors, votes)
    _count_support(votes, sectors, compiled)
    starts = sectors[::SECTORS].copy()

    seeds = _Seeds(*np.empty((2, rules.bindings + len(links.leaders) // rules.leaders_per_binding), np.int32))
    count = _choose_seeds(votes, starts, np.empty(len(voted_for), np.int32), compiled, seeds)

    bound = Bindings(
        views=voted_for[seeds.views[:count]],
        poses=np.empty((count, len(Pose._fields))),
        weights=np.empty(count, np.float32),
        counts=np.empty(count, np.int32),
        pairs=Pairs.empty(count, CLUSTER),
        shares=np.empty((count, ITERATIONS + 1, CLUSTER), np.float32),
    )
    agreement = np.empty((CLUSTER, CLUSTER), np.float32)
    _bind_each(votes, starts, seeds, compiled, Votes.empty(CLUSTER), agreement, bound)
    return bound


def _numbered(views: Ints, count: int) -> tuple[Ints, Ints]:
    """The views that occur, and each of `views` as its place among those."""
    occurs = np.bincount(views, minlength=count) > 0
    return np.flatnonzero(occurs).astype(np.int32), (occurs.cumsum(dtype=np.int32) - 1).take(views)


@kernel
def _tabulate(linked: _Linked, views: Ints, rules: Binding, sectors: Ints, votes: Votes) -> None:
    """Fill `votes` by a counting sort: view by view, and within a view by turn. `sectors` gets each run's start."""
    inputs, targets = linked.inputs, linked.targets
    for link in range(len(views)):
        sectors[_sector(views[link], _turn(linked, link))] += 1
    for later in range(1, len(sectors)):
        sectors[later] += sectors[later - 1]
    for link in range(len(views) - 1, -1, -1):
        turn = _turn(linked, link)
        sector = _sector(views[link], turn)
        sectors[sector] -= 1
        vote = unsigned(sectors[sector])
        votes.pairs.x[vote], votes.pairs.y[vote] = position(inputs, link)
        votes.pairs.u[vote], votes.pairs.v[vote] = position(targets, link)
        votes.pairs.weights[vote] = linked.ceilings[link] + single(FAINTEST)
        votes.cos[vote] = CIRCLE[turn, 0]
        votes.sin[vote] = CIRCLE[turn, 1]
        votes.scales[vote] = SIZES[inputs[link, LEVEL]] / SIZES[targets[link, LEVEL]]
        votes.shifts[vote] = inputs[link, LEVEL] - targets[link, LEVEL]
        votes.slacks[vote] = (rules.slack * SIZES[inputs[link, LEVEL]]) ** 2


@inlined
def _turn(linked: _Linked, link: int) -> int:
    return int(linked.inputs[link, DIRECTION] - linked.targets[link, DIRECTION]) & (TURN - 1)


@inlined
def _sector(view: int, turn: int) -> int:
    return unsigned(view * SECTORS + turn * SECTORS // TURN)


@inlined
def _agree(votes: Votes, first_vote: int, second_vote: int, spread: float, least_cosine: float) -> bool:
    """Whether two links turn and scale alike, and the first one's pose carries the second's node into place.

    With p and q from the first link's points to the second's, in place is |pose(q) − p|² ≤ slack + spread · |p|².
    """
    first, second = np.uint64(first_vote), np.uint64(second_vote)
    x = votes.pairs.x[second] - votes.pairs.x[first]
    y = votes.pairs.y[second] - votes.pairs.y[first]
    u = votes.pairs.u[second] - votes.pairs.u[first]
    v = votes.pairs.v[second] - votes.pairs.v[first]
    cos = votes.cos[first] * votes.scales[first]
    sin = votes.sin[first] * votes.scales[first]
    miss = (cos * u - sin * v - x) ** 2 + (sin * u + cos * v - y) ** 2
    in_place: bool = miss <= votes.slacks[first] + spread * (x * x + y * y)
    turned: bool = votes.cos[first] * votes.cos[second] + votes.sin[first] * votes.sin[second] >= least_cosine
    scaled: bool = abs(votes.shifts[first] - votes.shifts[second]) <= single(1)
    return in_place & turned & scaled


@kernel
def _count_support(votes: Votes, sectors: Ints, rules: Binding) -> None:
    """support = Σ T over the links to the same view that agree, with the link's own T at half."""
    for sector in range(len(sectors) - 1):
        first = sector - sector % SECTORS  # of the view
        last = first + SECTORS - 1
        near = sectors[max(sector - 1, first)], sectors[min(sector + 1, last) + 1]
        opposite = first if sector == last else last  # the neighbour across the full turn
        across = sectors[opposite], sectors[opposite + (not first < sector < last)]
        for vote in range(sectors[sector], sectors[sector + 1]):
            agreeing = _weight_agreeing(votes, vote, near, rules) + _weight_agreeing(votes, vote, across, rules)
            votes.supports[vote] = agreeing - votes.pairs.weights[vote] / single(2)


@inlined
def _weight_agreeing(votes: Votes, vote: int, others: tuple[int, int], rules: Binding) -> float:
    spread, least_cosine = rules.spread, rules.least_cosine
    total = single(0)
    for other in range(np.uint64(others[0]), np.uint64(others[1])):
        total += votes.pairs.weights[other] * single(_agree(votes, vote, other, spread, least_cosine))
    return total


@inlined
def _best_supported(supports: Floats, first: int, last: int) -> int:
    best, most = unsigned(first), supports[first]
    for vote in range(np.uint64(first), np.uint64(last)):
        if supports[vote] > most:
            best, most = unsigned(vote), supports[vote]
    return best


@kernel
def _choose_seeds(votes: Votes, starts: Ints, offers: Ints, rules: Binding, seeds: _Seeds) -> int:
    """Fill `seeds` with the best supported links, no two of them for the same pose; return their number.

    `offers` is scratch for each view's best link. The supports are used up.
    """
    for view in range(len(offers)):
        offers[view] = _best_supported(votes.supports, starts[view], starts[view + 1])
    for count in range(len(seeds.views)):
        taken, most = -1, single(0)
        for offer, vote in enumerate(offers):
            if votes.supports[vote] > most:
                taken, most = offer, votes.supports[vote]
        if taken < 0:
            return count
        view = seeds.views[count] = taken
        seed = seeds.votes[count] = offers[taken]
        votes.supports[seed] = 0
        for vote in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            is_same_pose = _agree(votes, seed, vote, rules.spread, rules.least_cosine)
            votes.supports[vote] *= single(not is_same_pose)
        offers[taken] = _best_supported(votes.supports, starts[view], starts[view + 1])
    return len(seeds.views)


@kernel
def _bind_each(
    votes: Votes, starts: Ints, seeds: _Seeds, rules: Binding, cluster: Votes, agreement: Floats, bound: Bindings
) -> None:
    """Fill `bound`: rail capture round each seed, and the pose of the links that it leaves."""
    for index in range(len(bound.views)):
        view = seeds.views[index]
        count, thinning = _gather(votes, starts[view], starts[view + 1], seeds.votes[index], rules, cluster)
        _capture(cluster, count, rules, agreement, bound.shares[index])
        total = 1e-12
        cos = sin = 0.0  # of the links' own turns, times their scales
        for link in range(count):
            strength = cluster.pairs.weights[link] * bound.shares[index, ITERATIONS, link]
            total += strength
            cos += strength * cluster.scales[link] * cluster.cos[link]
            sin += strength * cluster.scales[link] * cluster.sin[link]
            cluster.pairs.weights[link] = strength
            for column in range(len(cluster.pairs)):
                bound.pairs[column][index, link] = cluster.pairs[column][link]
        implied = complex(cos / total, sin / total)
        put_pose(bound.poses, index, fit_similarity(cluster.pairs, count, implied, rules.link_trust))
        bound.weights[index] = total * thinning
        bound.counts[index] = count


@inlined
def _gather(votes: Votes, first: int, last: int, seed: int, rules: Binding, cluster: Votes) -> tuple[int, float]:
    """Copy the links that agree with the seed, evenly thinned to a CLUSTER; return their number and the thinning."""
    agreeing = 0
    for vote in range(first, last):
        agreeing += _agree(votes, seed, vote, rules.spread, rules.least_cosine)
    wanted = min(agreeing, CLUSTER)
    count = passed = 0
    for vote in range(first, last):
        if _agree(votes, seed, vote, rules.spread, rules.least_cosine):
            if passed * wanted >= count * agreeing and count < wanted:
                _copy(votes, vote, cluster, count)
                count += 1
            passed += 1
    return count, agreeing / max(count, 1)


@inlined
def _copy(votes: Votes, vote: int, cluster: Votes, place: int) -> None:
    for column in range(len(votes.pairs)):
        cluster.pairs[column][place] = votes.pairs[column][vote]
    cluster.cos[place] = votes.cos[vote]
    cluster.sin[place] = votes.sin[vote]
    cluster.scales[place] = votes.scales[vote]
    cluster.shifts[place] = votes.shifts[vote]
    cluster.slacks[place] = votes.slacks[vote]


@inlined
def _capture(cluster: Votes, count: int, rules: Binding, agreement: Floats, shares: Floats) -> None:
    """Fill the (ITERATIONS + 1, CLUSTER) `shares` by Eq. 4.24, from halfway between the rails.

    A link's support is Σ J over those that agree. It is correlated while it has half the support of the best one.
    """
    spread, least_cosine = rules.spread, rules.least_cosine
    for link in range(count):
        shares[0, link] = 0.5
        for other in range(count):
            agrees = _agree(cluster, link, other, spread, least_cosine)
            agreement[link, other] = cluster.pairs.weights[other] * single(agrees)
    for step in range(ITERATIONS):
        most = single(0)
        for link in range(count):
            support = single(0)
            for other in range(count):
                support += agreement[link, other] * shares[step, other]
            cluster.supports[link] = support
            most = max(most, support)
        for link in range(count):
            correlation = 1.0 if 2 * cluster.supports[link] >= most else -1.0
            shares[step + 1, link] = rail_capture(shares[step, link], correlation, rules.peak, rules.rise, rules.fall)
