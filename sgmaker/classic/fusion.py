"""One graph from several aligned images of a scene (6.2.9). Each image is a mode, and has its own map."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from common.blocks import FeatureImage
from common.errors import DylinkError
from common.graphs import MAX_NODES, Graph
from common.maps import Bank, VectorMap
from common.numerics.arrays import Array, Ints, starts_of
from sgmaker.classic.parameters import Fusion, Sampling
from sgmaker.classic.sparse import graph_at, sample


def joint_map(maps: Sequence[VectorMap]) -> VectorMap:
    """The units of all maps, one map after another, and then empty ones to fill a square.

    Each mode has components of its own, so labels of one mode correlate as before, and of two modes not at all.
    """
    from scipy.linalg import block_diag

    if len(maps) == 1:
        return maps[0]
    units, hits = block_diag(*(map.units for map in maps)), np.concatenate([map.hits.ravel() for map in maps])
    side = math.ceil(math.sqrt(len(units)))
    empty = side**2 - len(units)
    vectors = np.pad(units, ((0, empty), (0, 0))).astype(np.float32).reshape(side, side, -1)
    bank = Bank(" + ".join(map.bank.filters for map in maps), units.shape[1] // 2, 1)
    name = " + ".join(map.name for map in maps if map.name)
    return VectorMap(bank, vectors, np.zeros(0, np.float32), np.pad(hits, (0, empty)).reshape(side, side), 1, name)


def fused_graph(modes: Sequence[FeatureImage], sampling: Sampling = Sampling(), fusion: Fusion = Fusion()) -> Graph:
    """Every mode's own nodes and edges, and edges between near nodes of different modes.

    Its labels are those of the modes' `joint_map`, and its view is the first mode's.
    """
    _check_aligned(modes)
    # The modes share a node's edges. With many more, a mode that matches would latch the nodes of one that does not.
    own_neighbours = max(sampling.max_neighbours // len(modes), sampling.min_neighbours, 1)
    sampling = replace(sampling, max_neighbours=own_neighbours)
    samples = [sample(mode, sampling) for mode in modes]
    graphs = [graph_at(mode, each, sampling) for mode, each in zip(modes, samples, strict=True)]
    if len(graphs) == 1:
        return graphs[0]
    first_nodes = starts_of([len(graph.labels) for graph in graphs])
    if first_nodes[-1] > MAX_NODES:
        raise DylinkError(f"{first_nodes[-1]:,} nodes are more than the limit of {MAX_NODES:,}; raise --min-distance")
    first_labels = starts_of([graph.map.units for graph in graphs])
    scale = max((each.scale for each in samples if len(each.points)), default=1)
    reach = sampling.max_distance * scale
    edges = [graph.edges + first for graph, first in zip(graphs, first_nodes, strict=False)]
    for source, destination in permutations(range(len(graphs)), 2):
        between = nearest_edges(graphs[source].positions, graphs[destination].positions, reach, fusion.mode_neighbours)
        edges.append(between + first_nodes[[source, destination]])
    return Graph(
        modes[0].view,
        joint_map([mode.map for mode in modes]).tag,
        np.concatenate([graph.positions for graph in graphs]),
        np.concatenate([graph.labels + first for graph, first in zip(graphs, first_labels, strict=False)]),
        np.concatenate([graph.saliency / graph.saliency.max(initial=1e-30) for graph in graphs]),  # sensors differ
        _by_destination(np.concatenate(edges)),
    )


def nearest_edges(sources: Array, destinations: Array, reach: float, most: int) -> Ints:
    """(source, destination) edges into each of the (m, 2) destinations, from its `most` nearest sources in `reach`."""
    distances = np.linalg.norm(destinations[:, None] - sources, axis=2)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :most]
    destination, rank = np.nonzero(np.take_along_axis(distances, nearest, axis=1) <= reach)
    return np.column_stack([nearest[destination, rank], destination]).astype(np.int32)


def _by_destination(edges: Ints) -> Ints:
    return edges[np.argsort(edges[:, 1], kind="stable")]


def _check_aligned(modes: Sequence[FeatureImage]) -> None:
    sizes = ["{1}x{0}".format(*mode.labels.shape) for mode in modes]
    if len(set(sizes)) != 1:
        raise DylinkError(f"the modes of a scene must be aligned images of one size, not of {' and '.join(sizes)}")
