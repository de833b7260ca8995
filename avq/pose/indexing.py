"""The pose method's map: learned from a gallery's own nodes, and larger for a larger gallery (6.2.7)."""

import math
from collections.abc import Sequence

import numpy as np

from avq.kohonen import learn
from avq.parameters import Learning
from avq.pose.parameters import Indexing
from common.errors import DylinkError
from common.numerics.arrays import Array, Bytes, Floats
from common.pose.index import IndexMap, Units
from common.pose.labels import LABEL_NORM, LABEL_SIZE, RAW_NORM, RAW_SIZE, Projection


def train_index(
    sample: Sequence[Bytes], views: int, seed: int = Learning.seed, indexing: Indexing = Indexing()
) -> IndexMap:
    """A map for a gallery of `views`, from the constellations of a sample of them."""
    count = sum(map(len, sample))
    if not count:
        raise DylinkError("the views have no nodes to learn from")
    rng = np.random.default_rng(seed)
    thinned = np.concatenate([each[:: 1 + count // indexing.basis_nodes] for each in sample])
    mean, basis = _principal_axes(thinned, indexing)
    projection = Projection.of(mean, basis)
    labels = np.concatenate([projection.labels_of(each) for each in sample])
    units = max(1, count * views / len(sample) / indexing.nodes_per_unit)
    upper_side = min(math.ceil((2 * units) ** 0.25), indexing.max_side)
    lower_side = min(max(round(math.sqrt(units) / upper_side), 1), indexing.max_side)
    upper, errors = _map_of(labels, upper_side, 4 * indexing.steps_per_unit, rng)
    parents = Units.of(upper[:1], upper[None]).nearest(labels, 1)[:, 0]
    order, ends = np.argsort(parents, kind="stable"), np.bincount(parents, minlength=len(upper)).cumsum()
    lower = [
        _map_of(labels[members] if len(members) else parent[None], lower_side, indexing.steps_per_unit, rng)[0]
        for parent, members in zip(upper, np.split(order, ends[:-1]), strict=True)
    ]
    return IndexMap(
        mean, basis, upper, np.stack(lower), errors / np.float32(LABEL_NORM), Learning().error_window, views
    )


def _principal_axes(constellations: Bytes, indexing: Indexing) -> tuple[Floats, Floats]:
    mean = (constellations.mean(axis=0) / RAW_NORM).astype(np.float32)
    centred = constellations / np.float32(RAW_NORM) - mean
    variances, axes = np.linalg.eigh((centred.T @ centred / len(centred)).astype(np.float64))
    strongest = np.arange(RAW_SIZE)[::-1][:LABEL_SIZE]
    basis = axes[:, strongest] / (variances[strongest] + indexing.ridge) ** indexing.whitening
    return mean, np.ascontiguousarray(basis, np.float32)


def _map_of(labels: Array, side: int, steps_per_unit: int, rng: np.random.Generator) -> tuple[Array, Floats]:
    """A small neighbourhood, because an index needs low error more than smoothness."""
    learning = Learning(size=side, radius=1.0, iterations=steps_per_unit * side**2)
    samples = labels[rng.integers(len(labels), size=learning.iterations)].astype(np.float32)
    start = samples[: side**2].reshape(side, side, -1)
    vectors, errors = learn(start, samples, np.ones(len(samples), np.float32), learning, rng)
    return np.rint(vectors).astype(np.int8).reshape(side**2, -1), errors
