"""What stays stable across photographs (6.2.1).

Each photograph is matched, whole, against some others. Between two of one object, what recurs is the object, unless it
reaches the frame, as in a burst of frames. Between two of different objects, what recurs right up to the frame is the
place where both were taken.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from common.files import images
from common.numerics.arrays import Array, Bytes, Floats
from common.pose.constellations import PoseGraph, PoseModel, positions
from common.pose.poses import Pose
from common.pose.pyramid import CORNER
from common.views import Clues
from dylinkgm.pose.inverted import index_of
from dylinkgm.pose.parameters import Rules, Stability
from dylinkgm.pose.search import Search

GRID = 48  # points across and down a map of what recurs
FRAME = 4  # of those count as lying at the frame


def worth_comparing(names: Sequence[str], pictures: Sequence[Bytes], stability: Stability) -> Array:
    """(photographs, photographs): whether two show one object, or have so much colour in common as one place gives."""
    bins = [np.ravel_multi_index(tuple(_rgb(each[::4, ::4]).reshape(-1, 3).T // 64), (4, 4, 4)) for each in pictures]
    shares = np.array([np.bincount(each, minlength=4**3) / np.size(each) for each in bins])
    in_common = np.minimum(shares[:, None], shares).sum(axis=2)
    related = (np.array(names)[:, None] == names) | (in_common >= stability.same_place)
    return np.asarray(related & ~np.eye(len(names), dtype=bool))


def clues(
    model: PoseModel, inputs: Sequence[PoseGraph], compared: Array, rules: Rules, stability: Stability
) -> list[Clues]:
    """For each photograph. The `model`'s views and the `inputs` are the same photographs, in the same order."""
    names = model.views.names
    recurring, surroundings = np.zeros((2, len(inputs), GRID, GRID), np.float32)
    for own, graph in enumerate(inputs):
        others = np.flatnonzero(compared[own])
        siblings = model.taken(others)
        search = Search.of(siblings, index_of(siblings, rules.linking), graph, rules, np.zeros(len(others)))
        for view, pose in _poses(search, stability):
            other, found = others[view], _found(search, view, pose, stability)
            if found.max() < 1 or found.mean() < stability.least_area:
                continue
            is_clear_of_frame = 1 - found[FRAME:-FRAME, FRAME:-FRAME].sum() / found.sum() < stability.most_at_frame
            if names[own] == names[other] and is_clear_of_frame:
                np.maximum(recurring[other], found, out=recurring[other])
            elif names[own] != names[other] and not is_clear_of_frame:
                same = _unchanged(inputs[other].view.picture, graph.view.picture, pose, stability)
                if same.mean() >= stability.least_place:
                    np.maximum(surroundings[other], same, out=surroundings[other])
    return [
        Clues(recurring=own if own.any() else None, surroundings=place if place.any() else None)
        for own, place in zip(recurring, surroundings, strict=True)
    ]


def _poses(search: Search, stability: Stability) -> Iterator[tuple[int, Pose]]:
    """The best few of each view."""
    bound = search.bound
    for view in np.unique(bound.views).tolist():
        tried = np.flatnonzero(bound.views == view)[: stability.poses]
        tried = tried[bound.weights[tried] >= stability.weaker_pose * bound.weights[tried].max()]
        for pose in search.refitted(bound.views[tried], bound.poses[tried]).tolist():
            yield view, Pose(*pose)


def _found(search: Search, view: int, pose: Pose, stability: Stability) -> Array:
    """(GRID, GRID) from 0 to 1: the local mean, over the view's cells, of their links' leads at this pose."""
    graphs, links, blur = search.graphs, search.partners(view, pose), _blurring(stability.blur * GRID)
    references = search.scene.references[links.nodes] - search.rules.verification.allowance
    leads = (links.similarities - np.maximum(references, stability.least_similarity)) / stability.full_lead

    if leads.clip(0, 1).sum() < stability.least_area * stability.by_chance * np.diff(graphs.starts)[view]:
        return np.zeros((GRID, GRID))

    def density(points: Array, weights: Array | None = None) -> Array:
        col, row = (points / graphs.extents[view] * GRID).clip(0, GRID - 1).astype(int).T
        counts = np.bincount(row * GRID + col, weights, GRID**2).reshape(GRID, GRID).astype(np.float32)
        return np.asarray(blur @ counts @ blur)

    cells = density(positions(graphs.nodes_of(view)) - CORNER)
    mean = density(np.c_[links.pairs.u, links.pairs.v], leads.clip(0, 1)) / (cells + 0.2 * cells.mean())
    return np.asarray(((mean - stability.by_chance) / (stability.surely - stability.by_chance)).clip(0, 1))


@cache
def _blurring(width: float) -> Floats:
    """The (GRID, GRID) matrix of a Gaussian blur along one axis."""
    distances = np.arange(GRID) - np.arange(GRID)[:, None]
    return np.asarray(np.exp(-((distances / width) ** 2) / 2), np.float32)


def _unchanged(picture: Bytes, other: Bytes, pose: Pose, stability: Stability) -> Floats:
    """(GRID, GRID) from 0 to 1: where `other` has the `picture`'s colours, after the pose and a change of exposure."""
    rows, cols = np.array(picture.shape[:2]) - (2 * CORNER + 1)
    points = np.dstack(np.meshgrid(np.arange(cols), np.arange(rows))) + CORNER + 0.5
    own, seen = (
        images.resized(_sampled(each, at), GRID, GRID)
        for each, at in ((picture, points), (other, pose.carried(points)))
    )
    gains = np.median((own + 0.02) / (seen + 0.02), axis=(0, 1))
    differences = np.linalg.norm(own - gains * seen, axis=2)
    return np.asarray(np.exp(-((differences / stability.other_colour) ** 2)), np.float32)


def _sampled(picture: Bytes, points: Array) -> Floats:
    """The colours of the pixels nearest to (rows, cols, 2) points of x and y."""
    col, row = np.moveaxis(np.rint(points).clip(0, np.array(picture.shape[1::-1]) - 1).astype(int), 2, 0)
    return images.as_floats(_rgb(picture[row, col]))


def _rgb(picture: Bytes) -> Bytes:
    return np.broadcast_to(picture, (*picture.shape[:2], 3))
