"""The first round of links: each leading input node against the model nodes that are filed near it."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Mask, Shorts, SignedBytes
from common.numerics.compiled import inlined, integer, kernel
from common.numerics.short_vectors import empty_ranking, ranked, squared_distance, store
from common.parameters import for_kernels
from common.pose.constellations import BLUENESS, LEADING, REDNESS, ROLE, PoseGraph
from common.pose.index import ITEMS, LABEL_SIZE, UNRELATED, IndexMap, distance_of, item_of, key_of
from dylinkgm.pose.inverted import BLUE, IS_COLOURED, RED, InvertedIndex
from dylinkgm.pose.parameters import Linking

NEAREST = 16  # model nodes that an input node's links are chosen from: the lanes of one ranking
NO_TARGET = -1


class Links(NamedTuple):
    leaders: Ints  # input nodes
    targets: Ints  # (leaders, links) model nodes, at most one of a view; NO_TARGET where there are fewer
    ceilings: Floats  # (leaders, links) T: a link's similarity above the leader's reference
    references: Floats  # (leaders,) the similarity of the nearest model node that got no link

    def of(self, chosen: Mask) -> "Links":
        return Links(self.leaders[chosen], self.targets[chosen], self.ceilings[chosen], self.references[chosen])


class _Leaders(NamedTuple):
    nodes: Shorts
    labels: SignedBytes
    units: Ints  # (leaders, visited)
    has_colour: bool


class _Nearest(NamedTuple):
    """Scratch for one leader."""

    seen: Ints  # the entries that it was compared with
    keys: Ints  # the NEAREST of those, each a distance and a place in `seen`
    views: Ints  # of the links so far


def link(map: IndexMap, index: InvertedIndex, graph: PoseGraph, labels: Array, rules: Linking) -> Links:
    """The links of an input's leading nodes."""
    leading = np.flatnonzero(graph.nodes[:, ROLE] & LEADING).astype(np.int32)
    labels = labels.take(leading, axis=0)
    leaders = _Leaders(
        graph.nodes.take(leading, axis=0), labels, map.nearest_units(labels, rules.units_visited), graph.coloured
    )
    links = Links(
        leading,
        targets=np.full((len(leading), rules.links), NO_TARGET, np.int32),
        ceilings=np.zeros((len(leading), rules.links), np.float32),
        references=np.empty(len(leading), np.float32),
    )
    nearest = _Nearest(np.empty(ITEMS, np.int32), np.empty(NEAREST, np.int32), np.empty(NEAREST, np.int32))
    _search(leaders, index, for_kernels(rules), nearest, links)
    return links


@kernel
def _search(leaders: _Leaders, index: InvertedIndex, rules: Linking, nearest: _Nearest, links: Links) -> None:
    """Fill `links`: for each leader, rank the entries of its units and link it to the first few."""
    for leader in range(len(leaders.labels)):
        count = _rank(leaders, leader, index, rules, nearest)
        _choose(nearest, count, index, rules, links, leader)


@inlined
def _rank(leaders: _Leaders, leader: int, index: InvertedIndex, rules: Linking, nearest: _Nearest) -> int:
    """Find the NEAREST entries by |label − label|² + colour_weight · |chroma − chroma|²; return their number."""
    redness = leaders.nodes[leader, REDNESS]
    blueness = leaders.nodes[leader, BLUENESS]
    colour_weight = rules.colour_weight * leaders.has_colour
    most_of_a_unit = ITEMS // leaders.units.shape[1]
    ranking = empty_ranking(NEAREST)
    seen = np.uint64(0)  # unsigned indices spare numba its check for negative ones
    for unit in leaders.units[leader]:
        last = min(index.ends[unit], index.starts[unit] + most_of_a_unit)
        for entry in range(np.uint64(index.starts[unit]), np.uint64(last)):
            distance = squared_distance(leaders.labels, leader, index.labels, entry, LABEL_SIZE)
            if colour_weight:
                in_chroma = (index.colours[entry, RED] - redness) ** 2 + (index.colours[entry, BLUE] - blueness) ** 2
                distance += colour_weight * index.colours[entry, IS_COLOURED] * in_chroma
            ranking = ranked(ranking, key_of(distance, integer(seen)))
            nearest.seen[seen] = entry
            seen += np.uint64(1)
    store(nearest.keys, 0, ranking)
    return min(integer(seen), NEAREST)


@inlined
def _choose(nearest: _Nearest, count: int, index: InvertedIndex, rules: Linking, links: Links, leader: int) -> None:
    """Link the leader to each view's nearest entry. The first that gets no link for lack of room is the reference."""
    reference = float(rules.least_similarity)
    linked = 0
    for place in range(count):
        entry = nearest.seen[item_of(nearest.keys[place])]
        similarity = 1 - distance_of(nearest.keys[place]) / UNRELATED
        is_new_view = True
        for earlier in range(linked):
            is_new_view &= nearest.views[earlier] != index.views[entry]
        if similarity <= reference or place == NEAREST - 1 or (is_new_view and linked == rules.links):
            reference = max(similarity, reference)
            break
        if is_new_view:
            nearest.views[linked] = index.views[entry]
            links.targets[leader, linked] = index.nodes[entry]
            links.ceilings[leader, linked] = similarity
            linked += 1
    links.references[leader] = reference
    for place in range(linked):
        links.ceilings[leader, place] -= reference
