"""The first round of links: each leading input node against the model nodes that are filed near it."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Mask, Shorts
from common.numerics.compiled import inlined, kernel
from common.numerics.nearest import (
    BUNDLE,
    LONGEST_RUN,
    Ranking,
    distance_of,
    empty_ranking,
    plus_weighted,
    ranked,
    row_of,
    run_of,
    squared_distances,
    take_nearest,
)
from common.parameters import for_kernels
from common.pose.constellations import BLUENESS, LEADING, REDNESS, ROLE, PoseGraph
from common.pose.index import LABEL_SIZE, UNRELATED, IndexMap
from dylinkgm.pose.inverted import CHROMA, InvertedIndex
from dylinkgm.pose.parameters import Linking

NEAREST = 16  # model nodes that an input node's links are chosen from
NO_TARGET = -1


class Links(NamedTuple):
    leaders: Ints  # input nodes
    targets: Ints  # (leaders, links) model nodes, at most one of a view; NO_TARGET where there are fewer
    ceilings: Floats  # (leaders, links) T: a link's similarity above the leader's reference
    references: Floats  # (leaders,) the similarity of the nearest model node that got no link

    def of(self, chosen: Mask) -> "Links":
        return Links(*(column.compress(chosen, axis=0) for column in self))


class _Leaders(NamedTuple):
    labels: Shorts
    chroma: Shorts  # (leaders, CHROMA)
    units: Ints  # (leaders, visited)
    order: Array  # in which they are searched: by their nearest units, whose entries then stay in the cache
    has_colour: bool


def link(map: IndexMap, index: InvertedIndex, graph: PoseGraph, labels: Array, rules: Linking) -> Links:
    """The links of an input's leading nodes."""
    leading = np.flatnonzero(graph.nodes[:, ROLE] & LEADING).astype(np.int32)
    labels = labels.take(leading, axis=0)
    units = map.nearest_units(labels, rules.units_visited)
    leaders = _Leaders(
        labels=labels.astype(np.int16),
        chroma=graph.nodes[leading, REDNESS : BLUENESS + 1],
        units=units,
        order=units[:, 0].astype(np.uint16).argsort(kind="stable"),
        has_colour=graph.coloured,
    )
    links = Links(
        leading,
        targets=np.full((len(leading), rules.links), NO_TARGET, np.int32),
        ceilings=np.zeros((len(leading), rules.links), np.float32),
        references=np.empty(len(leading), np.float32),
    )
    _search(leaders, index, for_kernels(rules), np.empty(rules.links, np.int32), links)
    return links


@kernel
def _search(leaders: _Leaders, index: InvertedIndex, rules: Linking, views: Ints, links: Links) -> None:
    """Fill `links`: for each leader, rank the entries of its units and link it to the first few.

    A leader is linked to each view's nearest entry. The first that gets no link for lack of room is its reference.
    `views` is scratch for those that one leader is linked to.
    """
    for leader in leaders.order:
        ranking = _ranking(leaders, leader, index, rules)
        reference = float(rules.least_similarity)
        linked = 0
        for place in range(NEAREST):
            key, ranking = take_nearest(ranking)
            similarity = 1 - distance_of(key) / UNRELATED
            if similarity <= reference:  # so is that of NO_KEY
                break
            entry = index.starts[leaders.units[leader, run_of(key)]] + row_of(key)
            is_new_view = not _is_among(views, linked, index.views[entry])
            if place == NEAREST - 1 or (is_new_view and linked == rules.links):
                reference = similarity
                break
            if is_new_view:
                views[linked] = index.views[entry]
                links.targets[leader, linked] = index.nodes[entry]
                links.ceilings[leader, linked] = similarity
                linked += 1
        links.references[leader] = reference
        for place in range(linked):
            links.ceilings[leader, place] -= reference


@inlined
def _ranking(leaders: _Leaders, leader: int, index: InvertedIndex, rules: Linking) -> Ranking:
    """Of its units' entries, by |label − label|² + colour_weight · |chroma − chroma|², if both have colour."""
    colour_weight = rules.colour_weight * leaders.has_colour
    ranking = empty_ranking()
    for run, unit in enumerate(leaders.units[leader]):
        entries = min(index.ends[unit] - index.starts[unit], LONGEST_RUN)
        for first in range(0, entries, BUNDLE):
            bundle = (index.starts[unit] + first) // BUNDLE
            in_labels = squared_distances(leaders.labels, leader, index.labels, bundle, LABEL_SIZE)
            in_chroma = squared_distances(leaders.chroma, leader, index.chroma, bundle, CHROMA)
            distances = plus_weighted(in_labels, in_chroma, colour_weight, index.is_coloured, bundle)
            ranking = ranked(ranking, distances, run, first, entries)
    return ranking


@inlined
def _is_among(views: Ints, count: int, view: int) -> bool:
    """Among the first `count`. It compares with all, because an early return could not be predicted."""
    is_found = False
    for place in range(len(views)):
        is_found |= (views[place] == view) & (place < count)
    return is_found
