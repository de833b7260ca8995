"""The dissertation's graphs: selection function 3 for the nodes (3.1), and the edges' constraints (3.2)."""

from dataclasses import dataclass

import numpy as np

from common.blocks import NO_LABEL, FeatureImage
from common.errors import DylinkError
from common.graphs import MAX_NODES, Graph
from common.numerics.arrays import Array, Floats, Ints, disc, percent_of_range
from common.numerics.masks import bounds
from common.numerics.peaks import local_maxima, spaced
from sgmaker.classic.parameters import Sampling


@dataclass(frozen=True)
class Samples:
    """The sampling array, as (row, col) points."""

    gamma: Floats
    maxima: Array  # of the saliency
    points: Array  # those that are left, where Γ has moved them
    scale: float  # the object's size against the standard


def graph_of(features: FeatureImage, sampling: Sampling = Sampling()) -> Graph:
    """The sparse graph of a feature image: labelled nodes at salient points, and edges between near ones."""
    return graph_at(features, sample(features, sampling), sampling)


def graph_at(features: FeatureImage, samples: Samples, sampling: Sampling) -> Graph:
    """With a node at each point of the sampling array."""
    at = tuple(samples.points.T)
    positions, edges = (samples.points[:, ::-1].astype(np.int32), connect(samples.points, samples.scale, sampling))
    return Graph(features.view, features.map.tag, positions, features.labels[at], features.saliency[at], edges)


def gamma_array(continuity: Floats, error: Floats, rho: float) -> Floats:
    """Eq. 3.3."""
    return np.asarray(rho * continuity - (1 - rho) * error, np.float32)


def sample(features: FeatureImage, sampling: Sampling) -> Samples:
    from scipy.ndimage import median_filter

    arrays = {"saliency": features.saliency, "gamma": gamma_array(features.continuity, features.error, sampling.rho)}
    for _ in range(sampling.median_passes):
        arrays[sampling.median_of] = median_filter(arrays[sampling.median_of], sampling.median_size)
    saliency, labelled = arrays["saliency"], features.labels != NO_LABEL
    gamma = np.where(labelled, arrays["gamma"], np.float32(-np.inf))
    salient = labelled & (saliency >= percent_of_range(saliency, sampling.threshold))
    maxima = local_maxima(saliency, salient)
    if not len(maxima):
        return Samples(gamma, maxima, maxima, 1.0)
    scale = max(salient[bounds(salient)].shape) / sampling.standard_size
    moved = relocated(maxima, gamma, sampling.gamma_radius)
    points = moved[spaced(moved, sampling.min_distance * scale)]
    if len(points) > MAX_NODES:
        raise DylinkError(f"{len(points):,} nodes are more than the limit of {MAX_NODES:,}; raise --min-distance")
    return Samples(gamma, maxima, points, float(scale))


def relocated(points: Array, gamma: Floats, radius: float) -> Array:
    """Each point moved to the largest Γ within `radius`."""
    reach, offsets = int(radius), disc(radius)
    padded = np.pad(gamma, reach, constant_values=-np.inf)
    moves = np.empty(len(points), np.intp)
    for first in range(0, len(points), 256):
        around = points[first : first + 256, None] + offsets + reach
        moves[first : first + 256] = padded[around[..., 0], around[..., 1]].argmax(axis=1)
    return np.asarray(points + offsets[moves])


def connect(points: Array, scale: float, sampling: Sampling) -> Ints:
    """(source, destination) edges. The fewest neighbours outrank the longest edge, and that the most neighbours."""
    edges = [np.empty((0, 2), np.intp)]
    for destination, point in enumerate(points):
        distances = np.hypot(*(points - point).T)
        within = int((distances <= sampling.max_distance * scale).sum()) - 1
        count = max(min(within, sampling.max_neighbours), sampling.min_neighbours)
        sources = np.argsort(distances, kind="stable")[1 : count + 1]
        edges.append(np.column_stack([sources, np.full_like(sources, destination)]))
    return np.concatenate(edges).astype(np.int32)
