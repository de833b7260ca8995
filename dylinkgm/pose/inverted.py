"""Filing a model's nodes under their units."""

import json
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Ints, Mask, Shorts, SignedBytes, starts_of, strips
from common.numerics.compiled import inlined, kernel
from common.numerics.nearest import bundled, squared_distance, whole_bundles
from common.numerics.short_vectors import prefetch
from common.parameters import for_kernels
from common.pose.constellations import BLUENESS, LEVEL, REDNESS, PoseModel, Subgraphs
from common.pose.entries import BLUE, CHROMA, RED, Entries
from common.pose.labels import LABEL_SIZE, UNRELATED
from dylinkgm.pose.parameters import Linking

LOOKING_BACK = 64  # entries of a unit among which a node's copies are looked for
AHEAD = 12  # nodes by which the fetching of their places runs ahead
WORTH_STORING = 1_000_000  # nodes; filing so many takes a fifth of a second


class InvertedIndex(NamedTuple):
    """`Entries`, as kernels take them. `labels` and `chroma` are rows while they are filed, and then bundles."""

    starts: Ints
    ends: Ints
    nodes: Ints
    views: Ints
    labels: SignedBytes
    chroma: SignedBytes
    is_coloured: SignedBytes
    view_count: int


class _Strip(NamedTuple):
    """Some of the model's nodes, with what is known of all."""

    filed: Ints  # those to file, in rising order
    first: int  # the node that `labels` starts with
    labels: SignedBytes
    nodes: Shorts
    units: Ints
    owners: Ints
    objects: Ints  # of each view
    coloured: Mask  # of each view


def index_of(model: PoseModel, rules: Linking) -> InvertedIndex:
    """The one that the model has stored, if that was filed by the same rules; or else a new one."""
    if model.entries and model.entries.filed_by == _filing(rules):
        arrays = (getattr(model.entries, name) for name in InvertedIndex._fields[:-1])
        return InvertedIndex._make([*arrays, len(model.views)])
    return new_index(model, rules)


def with_entries(model: PoseModel, rules: Linking) -> PoseModel:
    """The model as it is stored: with its entries, if it is large."""
    if len(model.graphs.nodes) < WORTH_STORING:
        return model
    return replace(model, entries=Entries(_filing(rules), *index_of(model, rules)[:-1]))


def _filing(rules: Linking) -> str:
    return json.dumps({"most_filed": rules.most_filed, "copies": rules.copies, "copy_from": rules.copy_from})


def new_index(model: PoseModel, rules: Linking, chosen: Mask | None = None) -> InvertedIndex:
    """Of all the model's views, or of the `chosen` ones."""
    graphs = model.graphs
    filed = _filed(graphs, rules)
    if chosen is not None:
        filed = filed.compress(chosen.take(graphs.owners.take(filed)))
    starts = starts_of(whole_bundles(np.bincount(graphs.units[filed], minlength=model.map.size)))
    entries = int(starts[-1])
    index = InvertedIndex(
        starts,
        ends=starts[:-1].copy(),
        nodes=np.zeros(entries, np.int32),
        views=np.zeros(entries, np.int32),
        labels=np.zeros((entries, LABEL_SIZE), np.int8),
        chroma=np.zeros((entries, CHROMA), np.int8),
        is_coloured=np.zeros(entries, np.int8),
        view_count=len(graphs.views),
    )
    for part in strips(graphs.labels):
        own = filed[slice(*filed.searchsorted(np.array([part.start, part.stop], np.int32)))]
        known = graphs.nodes, graphs.units, graphs.owners, graphs.views.objects, graphs.coloured
        _file(_Strip(own, part.start, graphs.labels[part], *known), for_kernels(rules), index)
    return index._replace(labels=bundled(index.labels), chroma=bundled(index.chroma))


def _filed(graphs: Subgraphs, rules: Linking) -> Ints:
    """All; but a very large gallery leaves out its views' finest levels, as far as it must."""
    levels = graphs.nodes[:, LEVEL].astype(np.int8)
    least = 0
    while np.count_nonzero(levels >= least) > rules.most_filed:
        least += 1
    return np.flatnonzero(levels >= least).astype(np.int32)


@kernel
def _file(strip: _Strip, rules: Linking, index: InvertedIndex) -> None:
    """Append each node to its unit's entries, unless other views of its object have filed it often enough.

    Twenty frames of one pose would otherwise fill every ranking, and be their own reference.
    """
    for place, node in enumerate(strip.filed):
        _fetch(strip, strip.filed[min(place + AHEAD, len(strip.filed) - 1)], index)
        unit, view = strip.units[node], strip.owners[node]
        entry = index.ends[unit]
        index.nodes[entry] = node
        index.views[entry] = view
        label, filed = strip.labels[node - strip.first], index.labels[entry]
        for column in range(LABEL_SIZE):
            filed[column] = label[column]
        index.chroma[entry, RED] = strip.nodes[node, REDNESS]
        index.chroma[entry, BLUE] = strip.nodes[node, BLUENESS]
        index.is_coloured[entry] = strip.coloured[view]
        index.ends[unit] += _copies_before(index, strip.objects, index.starts[unit], entry, rules) < rules.copies


@inlined
def _fetch(strip: _Strip, node: int, index: InvertedIndex) -> None:
    """Start bringing the place where this node will be filed into the cache."""
    entry = index.ends[strip.units[node]]
    prefetch(index.nodes, entry)
    prefetch(index.views, entry)
    prefetch(index.labels, entry * LABEL_SIZE)
    prefetch(index.labels, (entry + 1) * LABEL_SIZE - 1)
    prefetch(index.chroma, entry * CHROMA)
    prefetch(index.is_coloured, entry)


@inlined
def _copies_before(index: InvertedIndex, objects: Ints, first: int, entry: int, rules: Linking) -> int:
    """Among the entries from `first` up to this one, going back as long as they are of its object."""
    view = index.views[entry]
    furthest = (1 - rules.copy_from) * UNRELATED
    copies = 0
    for other in range(entry - 1, max(first, entry - LOOKING_BACK) - 1, -1):
        if index.views[other] == view:
            continue
        if objects[index.views[other]] != objects[view]:
            break
        copies += squared_distance(index.labels, entry, index.labels, other, LABEL_SIZE) <= furthest
    return copies
