"""The model plane, the g-cells and the T-links, which stay fixed during a match (4.2 and 4.4.1)."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from common.graphs import ModelGraph
from common.numerics.arrays import Array, Floats, Ints, starts_of
from dylinkgm.classic.parameters import Matching

NEGLIGIBLE = 0.01  # a weaker link from input to model is left out


class Planes(NamedTuple):
    labels: Ints  # of the model plane's neurons
    neurons: Ints  # the neuron of each node of the model graph
    graph_starts: Ints  # of each graph's nodes
    # The links C^M, sorted by source.
    starts: Ints
    sources: Ints
    targets: Ints
    ceilings: Floats
    # The same links by target.
    inbound_starts: Ints
    inbound: Ints
    # Runs of neurons that no link leaves: the graphs, unless they share neurons.
    island_starts: Ints
    islands: Ints  # of each neuron
    readout: Floats  # T^GM of each node of the model graph


def planes_of(model: ModelGraph, matching: Matching) -> Planes:
    neurons = shared_neurons(model, matching.mixing, matching.seed)
    count = int(neurons.max()) + 1
    labels = np.empty(count, np.int32)
    labels[neurons] = model.labels
    sources, targets = distinct(neurons[model.edges], matching.directed).T.copy()
    ceilings = model_links(model.map.unit_vectors, labels, sources, targets, matching)
    readout = g_cell_links(model, matching)
    by_source, by_target = (starts_of(np.bincount(ends, minlength=count)) for ends in (sources, targets))
    inbound = np.argsort(targets, kind="stable").astype(np.int32)
    sizes = np.diff(model.starts) if count == len(neurons) else np.array([count])
    islands = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return Planes(
        labels,
        neurons,
        model.starts,
        by_source,
        sources,
        targets,
        ceilings,
        by_target,
        inbound,
        starts_of(sizes),
        islands,
        readout,
    )


def distinct(edges: Ints, directed: bool) -> Ints:
    """Sorted, each once; undirected edges once in each direction."""
    both = (edges if directed else np.concatenate([edges, edges[:, ::-1]])).astype(np.int64)
    return np.column_stack(np.divmod(np.unique(both[:, 0] << 32 | both[:, 1]), 1 << 32)).astype(np.int32)


def feature_correlation(first: Floats, second: Floats) -> Floats:
    """Eq. 4.14 for unit model vectors, clipped at 0 so that an even power does not turn opposites into twins."""
    return np.asarray(np.einsum("...d,...d->...", first, second).clip(0, 1), np.float32)


def input_links(vectors: Floats, inputs: Ints, matching: Matching) -> Floats:
    """T^MI from each of the input's labels to every label of the map: Eq. 4.11 or Eq. 4.13."""
    if matching.links == "identical":
        return np.asarray((inputs[:, None] == np.arange(len(vectors))), np.float32)
    links = feature_correlation(vectors[inputs, None], vectors).astype(np.float64) ** matching.mi_exponent
    return np.asarray(np.where(links < NEGLIGIBLE, 0, links), np.float32)


def model_links(vectors: Floats, labels: Ints, sources: Ints, targets: Ints, matching: Matching) -> Floats:
    """T^M of each edge: Eq. 4.10 or Eq. 4.15."""
    if matching.links == "identical":
        return np.ones(len(sources), np.float32)
    return 1 - cluster_correlation(vectors, labels, sources, targets) ** np.float32(matching.m_exponent)


def g_cell_links(model: ModelGraph, matching: Matching) -> Floats:
    """T^GM of each node: Eq. 4.12, or Eq. 4.17 scaled as in it, so that a g-cell's links sum to 1."""
    links = np.ones(len(model.labels), np.float32)
    if matching.links == "correlation":
        alike = neighbour_correlation(model.map.unit_vectors, model.labels, model.edges)
        links = np.maximum(1 - alike ** np.float32(matching.gm_exponent), np.float32(1e-6))
    return np.asarray(links / np.repeat(np.add.reduceat(links, model.starts[:-1]), np.diff(model.starts)), np.float32)


def cluster_correlation(vectors: Floats, labels: Ints, sources: Ints, targets: Ints) -> Floats:
    """Eq. 4.16: the mean correlation of each link's source j with itself and the neighbours common to both ends.

    Where the ends have no neighbour in common, the other end stands in; j alone would cut every such link.
    """
    from scipy.sparse import csr_array

    if not len(sources):
        return np.empty(0, np.float32)
    first, second = distinct(np.column_stack([sources, targets]), directed=False).T
    shape = len(labels), len(labels)
    alike = csr_array((_correlations(vectors, labels[first], labels[second]), (first, second)), shape)
    joined = csr_array((np.ones(len(first), np.float32), (first, second)), shape)
    sums, common = (alike @ joined)[sources, targets], (joined @ joined)[sources, targets]
    return np.asarray((1 + np.where(common, sums, alike[sources, targets])) / (1 + np.maximum(common, 1)), np.float32)


def neighbour_correlation(vectors: Floats, labels: Ints, edges: Ints) -> Floats:
    """For Eq. 4.17: a g-cell has no label, so a node is compared with its neighbours in its own graph."""
    first, second = distinct(edges, directed=False).T
    sums = np.bincount(first, _correlations(vectors, labels[first], labels[second]), len(labels))
    return np.asarray(sums / np.maximum(np.bincount(first, minlength=len(labels)), 1), np.float32)


def _correlations(vectors: Floats, first: Ints, second: Ints) -> Floats:
    pairs, places = np.unique(first.astype(np.int64) * len(vectors) + second, return_inverse=True)
    return feature_correlation(vectors[pairs // len(vectors)], vectors[pairs % len(vectors)])[places]


def shared_neurons(model: ModelGraph, mixing: float, seed: int) -> Ints:
    """A neuron for each node. With chance `mixing` it is one of the same label that an earlier graph has."""
    neurons = np.arange(len(model.labels), dtype=np.int32)
    if not mixing:
        return neurons
    shares = np.random.default_rng(seed).random(len(neurons)) < mixing
    with_label: dict[int, list[int]] = defaultdict(list)
    count = 0
    for first, last in zip(model.starts, model.starts[1:], strict=False):
        taken: Counter[int] = Counter()
        earlier = {label: len(with_label[label]) for label in model.labels[first:last].tolist()}
        for node, label in enumerate(model.labels[first:last].tolist(), first):
            if shares[node] and taken[label] < earlier[label]:
                neurons[node] = with_label[label][taken[label]]
                taken[label] += 1
            else:
                neurons[node], count = count, count + 1
                with_label[label].append(count - 1)
    return neurons


def mixing_factors(neurons: Ints, starts: Ints) -> Array:
    """Eq. 4.27 for each pattern."""
    others = np.bincount(neurons)[neurons] - 1  # S(i) of Eq. 4.28 and Eq. 4.29, less the pattern itself
    return np.asarray(np.add.reduceat(others, starts[:-1]) / np.diff(starts) / max(len(starts) - 2, 1))
