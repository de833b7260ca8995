"""The first round of links: each leading input node against the model nodes that are filed near it."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Mask, Shorts, SignedBytes, starts_of, strips
from common.numerics.compiled import inlined, integer, kernel
from common.numerics.short_vectors import empty_ranking, ranked, squared_distance, store
from common.parameters import for_kernels
from common.pose.constellations import BLUENESS, LEADING, REDNESS, ROLE, PoseModel
from common.pose.index import ITEMS, LABEL_SIZE, UNRELATED, distance_of, item_of, key_of
from dylinkgm.pose.parameters import Linking

NEAREST = 16  # model nodes that an input node's links are chosen from: the lanes of one ranking
LOOKING_BACK = 64  # entries of a unit among which a node's copies are looked for
NO_TARGET = -1


class Links(NamedTuple):
    leaders: Ints  # input nodes
    targets: Ints  # (leaders, links) model nodes, at most one of a view; NO_TARGET where there are fewer
    ceilings: Floats  # (leaders, links) T: a link's similarity above the leader's reference
    references: Floats  # (leaders,) the similarity of the nearest model node that got no link

    def of(self, chosen: Mask) -> "Links":
        return Links(self.leaders[chosen], self.targets[chosen], self.ceilings[chosen], self.references[chosen])


class InvertedIndex(NamedTuple):
    """The model's nodes in the order of their units, so that a search reads memory in runs."""

    starts: Ints  # of each unit's entries
    nodes: Ints  # each entry's model node
    views: Ints  # and its view
    labels: SignedBytes  # (entries, LABEL_SIZE)
    colours: SignedBytes  # (entries, 3): redness, blueness, and 1 if the view has colour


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


def index_of(model: PoseModel, rules: Linking) -> InvertedIndex:
    graphs = model.graphs
    starts = starts_of(np.bincount(graphs.units, minlength=model.map.size))
    nodes = np.empty(len(graphs.units), np.int32)
    _sort_by_unit(graphs.units, starts.copy(), nodes)
    labels = np.empty((len(nodes), LABEL_SIZE), np.int8)
    colours = np.empty((len(nodes), 3), np.int8)
    views = np.empty_like(nodes)
    for part in strips(labels):  # `take` makes a wider copy of its indices
        np.take(graphs.labels[:], nodes[part], axis=0, out=labels[part], mode="clip")
        np.take(graphs.owners, nodes[part], out=views[part], mode="clip")
        colours[part, :2] = graphs.nodes.take(nodes[part], axis=0)[:, [REDNESS, BLUENESS]]
        colours[part, 2] = graphs.coloured[views[part]]
    index = InvertedIndex(starts, nodes, views, labels, colours)
    _drop_copies(index, graphs.views.objects, for_kernels(rules))
    return index


@kernel
def _sort_by_unit(units: Ints, places: Ints, order: Ints) -> None:
    """A counting sort, which keeps the views' order within a unit. `places` starts as the units' starts."""
    for node in range(len(units)):
        order[places[units[node]]] = node
        places[units[node]] += 1


@kernel
def _drop_copies(index: InvertedIndex, objects: Ints, rules: Linking) -> None:
    """Close the index up over the nodes that other views of their object have filed often enough.

    Twenty frames of one pose would otherwise fill every leader's NEAREST, and be their own reference.
    """
    kept = 0
    for unit in range(len(index.starts) - 1):
        first = index.starts[unit]
        index.starts[unit] = kept
        for entry in range(first, index.starts[unit + 1]):
            if _copies_before(index, objects, entry, index.starts[unit], kept, rules) < rules.copies:
                _move(index, entry, kept)
                kept += 1
    index.starts[-1] = kept


@inlined
def _copies_before(index: InvertedIndex, objects: Ints, entry: int, first: int, last: int, rules: Linking) -> int:
    """Among the entries from `first` to `last`, going back as long as they are of this entry's object."""
    view = index.views[entry]
    copies = 0
    for other in range(last - 1, max(first, last - LOOKING_BACK) - 1, -1):
        if objects[index.views[other]] != objects[view]:
            break
        similarity = 1 - squared_distance(index.labels, entry, index.labels, other, LABEL_SIZE) / UNRELATED
        copies += index.views[other] != view and similarity >= rules.copy_from
    return copies


@inlined
def _move(index: InvertedIndex, entry: int, place: int) -> None:
    index.nodes[place] = index.nodes[entry]
    index.views[place] = index.views[entry]
    for column in range(LABEL_SIZE):
        index.labels[place, column] = index.labels[entry, column]
    for column in range(3):
        index.colours[place, column] = index.colours[entry, column]


def link(model: PoseModel, index: InvertedIndex, nodes: Shorts, labels: Array, coloured: bool, rules: Linking) -> Links:
    """The links of an input's leading `nodes`."""
    leading = np.flatnonzero(nodes[:, ROLE] & LEADING).astype(np.int32)
    labels = labels.take(leading, axis=0)
    leaders = _Leaders(
        nodes.take(leading, axis=0), labels, model.map.nearest_units(labels, rules.units_visited), coloured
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
        last = min(index.starts[unit + 1], index.starts[unit] + most_of_a_unit)
        for entry in range(np.uint64(index.starts[unit]), np.uint64(last)):
            distance = squared_distance(leaders.labels, leader, index.labels, entry, LABEL_SIZE)
            if colour_weight:
                in_chroma = (index.colours[entry, 0] - redness) ** 2 + (index.colours[entry, 1] - blueness) ** 2
                distance += colour_weight * index.colours[entry, 2] * in_chroma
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
