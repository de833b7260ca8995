"""The first round of links: each leading input node against the model nodes that are filed near it."""

from dataclasses import dataclass

import numpy as np

from common.arrays import Array, Floats, Ints, starts_of, strips
from common.compiled import kernel, whole
from common.constellations import BLUENESS, LEADING, REDNESS, ROLE, PoseModel
from common.index import ITEMS, LABEL_NORM, LABEL_SIZE, key_of
from common.lanes import empty_ranking, ranked, squared_distance, store

UNRELATED = 2 * LABEL_NORM**2  # the squared distance at which two labels' similarity is 0
LEAST_SIMILARITY = 0.5
UNITS_VISITED = 3
LINKS = 8  # of one input node
NEAREST = 16  # model nodes that they are chosen from
COLOUR_WEIGHT = 20  # of a squared difference in chroma; low, because the colour cast is not yet known


@dataclass(frozen=True)
class Links:
    leaders: Ints  # input nodes
    targets: Ints  # (leaders, LINKS) model nodes, at most one of a view; −1 where there are fewer
    ceilings: Floats  # (leaders, LINKS) T: a link's similarity above the leader's reference
    references: Floats  # (leaders,) the similarity of the nearest model node that got no link

    def of(self, chosen: Array) -> "Links":
        return Links(self.leaders[chosen], self.targets[chosen], self.ceilings[chosen], self.references[chosen])


class InvertedIndex:
    """The model's nodes in the order of their units, so that a search reads memory in runs."""

    def __init__(self, model: PoseModel) -> None:
        graphs, count = model.graphs, len(model.graphs.units)
        self.map = model.map
        self.starts = starts_of(np.bincount(graphs.units, minlength=model.map.size))
        self.owners = np.repeat(np.arange(len(graphs.views), dtype=np.int32), np.diff(graphs.starts))
        self.nodes, self.colours = np.empty(count, np.int32), np.empty((count, 3), np.int8)
        _file(graphs.units, graphs.nodes, self.owners, graphs.coloured, self.starts.copy(), self.nodes, self.colours)
        self.labels = np.empty((count, LABEL_SIZE), np.int8)
        for part in strips(self.labels):  # `take` makes a wider copy of its indices
            np.take(graphs.labels[:], self.nodes[part], axis=0, out=self.labels[part], mode="clip")

    def links(self, nodes: Array, labels: Array, coloured: bool) -> Links:
        leaders = np.flatnonzero(nodes[:, ROLE] & LEADING).astype(np.int32)
        shape = len(leaders), LINKS
        links = Links(leaders, np.empty(shape, np.int32), np.empty(shape, np.float32), np.empty(shape[0], np.float32))
        leading = np.take(labels, leaders, axis=0)
        _search(
            leading,
            np.take(nodes, leaders, axis=0),
            self.map.nearest_units(leading, UNITS_VISITED),
            COLOUR_WEIGHT * coloured,
            self.starts,
            self.labels,
            self.colours,
            self.nodes,
            self.owners,
            links.targets,
            links.ceilings,
            links.references,
            np.empty((2, ITEMS), np.int32),
        )
        return links


@kernel
def _file(units: Ints, nodes: Array, owners: Ints, coloured: Array, places: Ints, order: Ints, colours: Array) -> None:
    for node in range(len(units)):
        place = places[units[node]]
        places[units[node]] += 1
        order[place], colours[place, 2] = node, coloured[owners[node]]
        colours[place, 0], colours[place, 1] = nodes[node, REDNESS], nodes[node, BLUENESS]


@kernel
def _search(
    labels: Array,
    nodes: Array,
    units: Ints,
    colour_weight: int,
    starts: Ints,
    filed: Array,
    colours: Array,
    order: Ints,
    owners: Ints,
    targets: Ints,
    ceilings: Floats,
    references: Floats,
    scratch: Ints,
) -> None:
    keys, slots = scratch[0], scratch[1]
    for node in range(len(labels)):
        red, blue = nodes[node, REDNESS], nodes[node, BLUENESS]
        ranking, seen = empty_ranking(NEAREST), np.uint64(0)
        for unit in units[node]:
            last = min(starts[unit + 1], starts[unit] + ITEMS // UNITS_VISITED)
            for slot in range(np.uint64(starts[unit]), np.uint64(last)):
                distance = squared_distance(labels, node, filed, slot, LABEL_SIZE)
                if colour_weight:
                    squares = (colours[slot, 0] - red) ** 2 + (colours[slot, 1] - blue) ** 2
                    distance += colour_weight * colours[slot, 2] * squares
                ranking, slots[seen] = ranked(ranking, key_of(distance, whole(seen))), slot
                seen += np.uint64(1)
        store(keys, 0, ranking)
        count, reference, last = 0, LEAST_SIMILARITY, min(whole(seen), NEAREST)
        for place in range(last):
            keys[NEAREST + place] = order[slots[keys[place] & (ITEMS - 1)]]
            keys[2 * NEAREST + place] = owners[keys[NEAREST + place]]
        for place in range(last):
            similarity, view, is_new = (1 - keys[place] // ITEMS * (2 / UNRELATED), keys[2 * NEAREST + place], True)
            for before in range(NEAREST):
                is_new &= (before >= place) | (keys[2 * NEAREST + before] != view)
            if similarity <= LEAST_SIMILARITY or place == NEAREST - 1 or (is_new and count == LINKS):
                reference = max(similarity, LEAST_SIMILARITY)
                break
            if is_new:
                targets[node, count], ceilings[node, count] = keys[NEAREST + place], similarity
                count += 1
        references[node] = reference
        for place in range(LINKS):
            targets[node, place] = targets[node, place] if place < count else -1
            ceilings[node, place] = ceilings[node, place] - reference if place < count else 0
