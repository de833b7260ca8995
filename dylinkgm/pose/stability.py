"""What stays stable across photographs (6.2.1).

Each photograph is matched, whole, against some others. Between two of one object, what recurs is the object, unless it
reaches the frame, as in a burst of frames. Between two of different objects, what recurs right up to the frame is the
place where both were taken.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from common.files import images
from common.numerics.arrays import Array, Bytes, Floats
from common.numerics.blurring import blurred
from common.pose.constellations import PoseGraph, PoseModel, positions
from common.pose.poses import Pose
from common.pose.pyramid import CORNER
from common.views import Clues
from dylinkgm.pose.footprints import UNIT_SQUARE
from dylinkgm.pose.inverted import new_index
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
    graphs, names = model.graphs, model.views.names
    recurring, surroundings = np.zeros((2, len(inputs), GRID, GRID), np.float32)
    cells = [
        _density(positions(graphs.nodes_of(view)) - CORNER, graphs.extents[view], stability)
        for view in range(len(inputs))
    ]
    for own, graph in enumerate(inputs):
        search = Search.of(model, new_index(model, rules.linking, compared[own]), graph, rules, np.zeros(len(inputs)))
        for other, pose in _poses(search, stability):
            found = _found(search, other, pose, cells[other], stability)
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
    """The best few of each view. Refitting often makes one pose out of several."""
    bound = search.bound
    for view in np.unique(bound.views).tolist():
        tried = np.flatnonzero(bound.views == view)[: stability.poses]
        least = max(stability.weaker_pose * bound.weights[tried].max(), stability.least_bound)
        tried = tried[bound.weights[tried] >= least]
        earlier: list[Array] = []
        for pose in map(Pose._make, search.refitted(bound.views[tried], bound.poses[tried]).tolist()):
            corners = pose.carried(UNIT_SQUARE * search.graphs.extents[view])
            if all(np.abs(corners - each).max() > stability.same_pose for each in earlier):
                earlier.append(corners)
                yield view, pose


def _found(search: Search, view: int, pose: Pose, cells: Floats, stability: Stability) -> Array:
    """(GRID, GRID) from 0 to 1: the local mean of the links' leads at this pose. `cells` is the view's `_density`."""
    graphs, links = search.graphs, search.partners(view, pose)
    references = search.scene.references[links.nodes] - search.rules.verification.allowance
    leads = ((links.similarities - np.maximum(references, stability.least_similarity)) / stability.full_lead).clip(0, 1)
    if leads.sum() < stability.least_area * stability.by_chance * len(graphs.nodes_of(view)):
        return np.zeros((GRID, GRID))
    linked = _density(np.column_stack([links.pairs.u, links.pairs.v]), graphs.extents[view], stability, leads)
    mean = linked / (cells + 0.2 * cells.mean())
    return np.asarray(((mean - stability.by_chance) / (stability.surely - stability.by_chance)).clip(0, 1))


def _density(points: Array, extent: Array, stability: Stability, weights: Array | None = None) -> Floats:
    """(GRID, GRID): the blurred count of (points, 2) in a view of this width and height."""
    col, row = ((points[:, axis] * (GRID / extent[axis])).clip(0, GRID - 1).astype(int) for axis in range(2))
    counts = np.bincount(row * GRID + col, weights, GRID**2).reshape(GRID, GRID).astype(np.float32)
    return blurred(counts, stability.blur * GRID, "constant")


def _unchanged(picture: Bytes, other: Bytes, pose: Pose, stability: Stability) -> Floats:
    """(GRID, GRID) from 0 to 1: where `other` has the `picture`'s colours, after the pose and a change of exposure."""
    rows, cols = np.array(picture.shape[:2]) - (2 * CORNER + 1)
    across, down = ((np.arange(2 * GRID) + 0.5) * side / (2 * GRID) + CORNER for side in (cols, rows))
    points = np.dstack(np.meshgrid(across, down))
    own, seen = _sampled(picture, points), _sampled(other, pose.carried(points))
    gains = np.median((own + 0.02) / (seen + 0.02), axis=(0, 1))
    differences = np.linalg.norm(own - gains * seen, axis=2)
    return np.asarray(np.exp(-((differences / stability.other_colour) ** 2)), np.float32)


def _sampled(picture: Bytes, points: Array) -> Floats:
    """(GRID, GRID, 3) colours. Each is the mean of the pixels nearest to 2x2 of the `points`, which are x and y."""
    rows, cols, channels = picture.shape
    col, row = (np.rint(points[..., axis]).clip(0, side - 1).astype(int) for axis, side in enumerate((cols, rows)))
    colours = images.as_floats(_rgb(picture.reshape(-1, channels).take(row * cols + col, axis=0)))
    pairs = colours[::2] + colours[1::2]
    return np.asarray((pairs[:, ::2] + pairs[:, 1::2]) / 4)


def _rgb(picture: Bytes) -> Bytes:
    return np.broadcast_to(picture, (*picture.shape[:2], 3))
