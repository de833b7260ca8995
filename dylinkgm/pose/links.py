"""The first round of links: each leading input node against the model nodes that are filed near it."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Mask, Shorts
from common.numerics.compiled import inlined, kernel, single, unsigned
from common.numerics.nearest import (
    BUNDLE,
    LONGEST_RUN,
    Ranking,
    distance_of,
    empty_ranking,
    plus_weighted,
    put_nearest,
    ranked,
    row_of,
    run_of,
    squared_distances,
)
from common.numerics.short_vectors import prefetch
from common.parameters import for_kernels
from common.pose.constellations import BLUENESS, LEADING, REDNESS, ROLE, PoseGraph
from common.pose.entries import CHROMA
from common.pose.index import IndexMap
from common.pose.labels import LABEL_SIZE, UNRELATED
from dylinkgm.pose.inverted import InvertedIndex
from dylinkgm.pose.parameters import Linking

NEAREST = BUNDLE  # model nodes that an input node's links are chosen from
NO_TARGET = -1
BATCH = 32  # leaders
AHEAD = 2  # leaders by which the fetching of entries runs ahead
CACHE_LINE = 64  # bytes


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


class _Scratch(NamedTuple):
    keys: Ints  # (leaders, NEAREST): of each one's nearest entries
    last_leaders: Ints  # of each view: the last that met it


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
        targets=np.empty((len(leading), rules.links), np.int32),
        ceilings=np.empty((len(leading), rules.links), np.float32),
        references=np.empty(len(leading), np.float32),
    )
    scratch = _Scratch(np.empty((len(leading), NEAREST), np.int32), np.full(index.view_count, -1, np.int32))
    _search(leaders, index, for_kernels(rules), scratch, links)
    return links


@kernel
def _search(leaders: _Leaders, index: InvertedIndex, rules: Linking, scratch: _Scratch, links: Links) -> None:
    """Fill `links`. The ranking has a loop of its own, where no unforeseen branch holds it up."""
    order = leaders.order
    for first in range(0, len(order), BATCH):
        batch = range(first, min(first + BATCH, len(order)))
        for place in batch:
            _fetch(index, leaders.units[order[min(place + AHEAD, len(order) - 1)]])
            put_nearest(scratch.keys, order[place], _ranking(leaders, order[place], index, rules))
        for place in batch:
            _link_nearest(order[place], leaders.units[order[place]], index, rules, scratch, links)


@inlined
def _fetch(index: InvertedIndex, units: Ints) -> None:
    """Start bringing these units' entries into the cache."""
    for unit in units:
        for entry in range(index.starts[unit], index.ends[unit], BUNDLE):
            prefetch(index.views, entry)
            prefetch(index.nodes, entry)
            prefetch(index.chroma, entry * CHROMA)
            prefetch(index.is_coloured, entry)
            for offset in range(0, BUNDLE * LABEL_SIZE, CACHE_LINE):
                prefetch(index.labels, entry * LABEL_SIZE + offset)


@inlined
def _link_nearest(
    leader: int, units: Ints, index: InvertedIndex, rules: Linking, scratch: _Scratch, links: Links
) -> None:
    """A leader is linked to each view's nearest entry. The first for which there is no room is its reference."""
    targets, ceilings = links.targets[leader], links.ceilings[leader]
    reference = rules.least_similarity
    linked = 0
    for place, key in enumerate(scratch.keys[leader]):
        similarity = single(1) - single(distance_of(key)) / single(UNRELATED)
        if similarity <= reference:  # so is that of NO_KEY
            break
        entry = unsigned(index.starts[unsigned(units[run_of(key)])] + row_of(key))
        view = unsigned(index.views[entry])
        is_new_view = scratch.last_leaders[view] != leader
        scratch.last_leaders[view] = leader
        if (place == NEAREST - 1) | (linked + is_new_view > rules.links):
            reference = similarity
            break
        if linked < rules.links:  # the next entry overwrites this one, unless its view is new
            targets[linked] = index.nodes[entry]
            ceilings[linked] = similarity
        linked += is_new_view
    links.references[leader] = reference
    for place in range(rules.links):
        targets[place] = targets[place] if place < linked else NO_TARGET
        ceilings[place] = ceilings[place] - reference if place < linked else single(0)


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
