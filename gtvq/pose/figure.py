"""Guessing which part of an everyday photograph is the object.

A photographer puts the object near the middle and clear of the frame. So a point is likely to be object if it is
central, and if every way from it to the frame crosses a change of colour: the minimum barrier distance of Strand et
al. (2013), by the raster scan of Zhang et al. (2015). Colour models of the object and its surroundings then refine
each other, as in GrabCut (Rother et al., 2004).
"""

import math
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Bytes, Floats, Mask, quantile
from common.numerics.blurring import blurred
from common.numerics.compiled import inlined, kernel, single
from common.views import Clues
from gtvq.pose import resampling
from gtvq.pose.parameters import Guessing

SCANS = 4  # two from the top left and two from the bottom right
# From RGB to brightness, red against green, and yellow against blue. Brightness counts less, because of shadows.
OPPONENTS = np.array([[0.2, 1.2, 0.5], [0.2, -1.2, 0.5], [0.2, 0, -1]], np.float32) / 255


class Figure(NamedTuple):
    mask: Mask  # small, with the photograph's proportions
    marks: float  # how sharply things stand out beside it; print on a pack gives far more than a room does


def figure_of(picture: Bytes, guessing: Guessing, clues: Clues = Clues()) -> Figure:
    """The part of the picture that is most likely the object."""
    from scipy.ndimage import binary_dilation

    zoom = guessing.side / math.sqrt(picture.shape[0] * picture.shape[1])
    rows, cols = (max(8, round(side * zoom)) for side in picture.shape[:2])
    colours = np.broadcast_to(resampling.resized(picture, rows, cols), (rows, cols, 3)) @ OPPONENTS
    barriers = barrier_distances(colours)
    recurring, surroundings = (
        None if each is None else resampling.resized(each[..., None], rows, cols)[..., 0] for each in clues
    )
    off_centre = _squared_distances_from_centre(np.ones((rows, cols)) if recurring is None else recurring)
    enclosed = (barriers / max(quantile(barriers[off_centre < 0.1], 0.9), 1e-3)).clip(0, 1)
    prior = guessing.enclosure_weight * enclosed - off_centre / guessing.reach**2 - guessing.doubt
    if recurring is not None:
        prior += guessing.recurrence_weight * (recurring - guessing.recurrence_from)
    if surroundings is not None:
        prior += guessing.change_weight * (guessing.change_from - surroundings)
    mask = _central_patches(_refined(prior, colours, guessing) > 0.5, off_centre)
    mask = binary_dilation(mask)
    beside = barriers[~binary_dilation(mask)]
    return Figure(mask, quantile(beside, 0.95) if beside.size else math.inf)


def _squared_distances_from_centre(weights: Array) -> Array:
    """From the weights' centre of mass, with the picture's sides at 1."""
    y, x = np.meshgrid(*(np.linspace(0, 1, side) for side in weights.shape), indexing="ij")
    return np.asarray((x - np.average(x, weights=weights)) ** 2 + (y - np.average(y, weights=weights)) ** 2)


def _refined(prior: Array, colours: Floats, guessing: Guessing) -> Array:
    """Each point's chance of being object, from the log odds `prior`, its colour, and its neighbours' chances."""
    from scipy.special import expit

    bins = np.rint((colours - colours.min(axis=(0, 1))) / guessing.colour_bin).astype(int)
    shape = tuple(bins.max(axis=(0, 1)) + 1)
    bin_of = np.ravel_multi_index(tuple(np.moveaxis(bins, 2, 0)), shape)

    def frequency_among(weights: Array) -> Array:
        histogram = np.bincount(bin_of.ravel(), weights.ravel(), math.prod(shape)) / (weights.sum() + 1e-9)
        smoothed = blurred(histogram.reshape(shape), 0.7, "constant")
        return np.asarray(smoothed.ravel()[bin_of] + guessing.rarest_colour)

    chances = expit(prior)
    for _ in range(guessing.rounds):
        by_colour = np.log(frequency_among(chances) / frequency_among(1 - chances)).clip(-3, 3)
        own = blurred(guessing.colour_weight * by_colour + guessing.prior_weight * prior, 1.2)
        neighbours = 2 * blurred(chances, 2.5) - 1
        chances = expit(own + guessing.neighbour_weight * neighbours)
    return np.asarray(chances)


def _central_patches(mask: Mask, off_centre: Array) -> Mask:
    """The patch that weighs most near the centre, and those that come close to it, with their holes filled."""
    from scipy.ndimage import binary_fill_holes, label

    patches, _ = label(mask)
    weights = np.bincount(patches.ravel(), np.exp(-8 * off_centre).ravel())
    weights[0] = 0
    return np.asarray(binary_fill_holes((weights > 0.4 * weights.max())[patches]))


def barrier_distances(colours: Floats) -> Floats:
    """(rows, cols) for (rows, cols, 3) colours: the least, over paths to the frame, of Σ over channels (max − min)."""
    distances = np.zeros(colours.shape[:2], np.float32)
    distances[1:-1, 1:-1] = np.inf
    _scan(_Paths(colours, distances, highest=colours.copy(), lowest=colours.copy()))
    return distances


class _Paths(NamedTuple):
    """Each point's best path so far."""

    colours: Floats
    distances: Floats
    highest: Floats  # of each channel along the path
    lowest: Floats


@kernel
def _scan(paths: _Paths) -> None:
    """Offer each inner point the paths of the two neighbours that the scan has just passed."""
    rows, cols = paths.distances.shape
    for scan in range(SCANS):
        step = 1 if scan % 2 == 0 else -1
        for down in range(1, rows - 1):
            row = down if step > 0 else rows - 1 - down
            for across in range(1, cols - 1):
                col = across if step > 0 else cols - 1 - across
                _extend(paths, row - step, col, row, col)
                _extend(paths, row, col - step, row, col)


@inlined
def _extend(paths: _Paths, from_row: int, from_col: int, row: int, col: int) -> None:
    """Take the neighbour's path if its barrier, with this point added, is lower than this point's own."""
    barrier = single(0)
    for channel in range(3):
        own = paths.colours[row, col, channel]
        barrier += max(paths.highest[from_row, from_col, channel], own)
        barrier -= min(paths.lowest[from_row, from_col, channel], own)
    if barrier < paths.distances[row, col]:
        paths.distances[row, col] = barrier
        for channel in range(3):
            own = paths.colours[row, col, channel]
            paths.highest[row, col, channel] = max(paths.highest[from_row, from_col, channel], own)
            paths.lowest[row, col, channel] = min(paths.lowest[from_row, from_col, channel], own)
