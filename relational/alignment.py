"""Refining a pose by laying one pattern on the other. This is template matching, and no part of the paper's method."""

import math

import numpy as np
from scipy import ndimage

from common.numerics.arrays import Array, Floats
from common.numerics.compiled import kernel
from relational.poses import Fits, around, every_pose, is_within, with_slopes
from relational.preparation import moments

COARSE, FINE = 2.5, 0.8  # the blurs at which the patterns are matched
STEPS = 8  # at each blur
DAMPING = np.diag([10, 10, 0.01, 0.01])  # of a step in the factor and in the landing
FITTING = 0.75  # an overlap below this casts doubt on the poses that were given,
TURNS = around(24)  # so these turns are tried too
FINALISTS = 4
TIE = 0.02  # overlaps that are this close fit alike


class Field:
    """A blurred pattern. Its points are measured from its centroid."""

    def __init__(self, pattern: Floats, centre: Array, blur: float) -> None:
        margin = math.ceil(3 * blur)
        self.values = ndimage.gaussian_filter(np.pad(pattern, margin), blur)
        self.values /= self.values.max()
        self.centre = complex(*centre + margin)
        points = np.argwhere(self.values > 0.05)[:: math.ceil(blur)]
        self.points, self.weights = points @ [1, 1j] - self.centre, self.values[tuple(points.T)]

    def onto(self, other: "Field", poses: Array) -> tuple[Array, Array]:
        """At each pose: this field's overlap with the other, and the Gauss-Newton step from there."""
        overlaps, systems = np.zeros(len(poses)), np.zeros((len(poses), 4, 5))
        _linearise(self.points, self.weights, other.values, poses + np.array([0, other.centre]), overlaps, systems)
        steps = np.linalg.solve(systems[..., :4] + DAMPING, systems[..., 4:])[..., 0]
        return overlaps, np.ascontiguousarray(steps).view(np.complex128)


class Shape:
    """A pattern, ready to be aligned."""

    def __init__(self, pattern: Floats) -> None:
        centre, self.radius = moments(pattern)
        self.coarse, self.fine = (Field(pattern, centre, blur) for blur in (COARSE, FINE))


def aligned(first: Shape, second: Shape, starts: Array) -> Fits:
    """The (poses, 2) `starts`, refined. A similarity is how much of both patterns overlaps.

    No turn at all is always among the results, so that it can win a tie.
    """
    ratio = second.radius / first.radius
    fits = _refined(first, second, np.vstack([[ratio, 0], starts]))
    if fits.best >= FITTING:
        return fits
    sizes = [ratio] if abs(math.log(ratio)) < 0.1 else [ratio, 1]
    others = _refined(first, second, every_pose(np.outer(sizes, TURNS), np.zeros(1)))
    return Fits(np.vstack([fits.poses, others.poses]), np.hstack([fits.similarities, others.similarities]))


def _refined(first: Shape, second: Shape, starts: Array) -> Fits:
    """All at the coarse blur; then the first one and the best few at the fine blur."""
    coarse = _descended(first.coarse, second.coarse, starts)
    return _descended(first.fine, second.fine, np.vstack([coarse.poses[0], coarse.distinct(FINALISTS).poses]))


def _descended(first: Field, second: Field, poses: Array) -> Fits:
    """The poses after some steps, and how much of both patterns then overlaps."""
    for _ in range(STEPS):
        _, steps = first.onto(second, poses)
        poses = poses + steps
    poses[poses[:, 0] == 0, 0] = 1
    inverses = np.column_stack([1 / poses[:, 0], -poses[:, 1] / poses[:, 0]])
    there, _ = first.onto(second, poses)
    back, _ = second.onto(first, inverses)
    return Fits(poses, np.sqrt(there * back))


@kernel
def _linearise(points: Array, weights: Floats, field: Floats, poses: Array, overlaps: Array, systems: Array) -> None:
    """For each pose: Σ min(field, weight) / Σ weight, and the (4, 5) normal equations of Σ (field − weight)².

    The sums run over the complex `points`, with the (rows, cols) field read where the pose puts them. The unknowns are
    the real and imaginary parts of the factor, and then of the landing.
    """
    for index in range(len(poses)):
        total = 0.0
        for point, weight in zip(points, weights):  # noqa: B905 - numba has no `strict`
            total += weight
            place = poses[index, 0] * point + poses[index, 1]
            if not is_within(field, place):
                continue
            value, down, across = with_slopes(field, place)
            overlaps[index] += min(value, weight)
            by_zoom = down * point.real + across * point.imag
            by_turn = across * point.real - down * point.imag
            terms = by_zoom, by_turn, down, across, weight - value
            for one in range(4):
                for other in range(5):
                    systems[index, one, other] += terms[one] * terms[other]
        overlaps[index] /= total
