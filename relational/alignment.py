"""How one pattern lies against another. Γ forgets that on purpose, so it is found by laying one on the other."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from common.files.reading import ImageLike
from common.numerics.arrays import Array, Floats
from common.numerics.compiled import inlined, kernel
from relational.parameters import Comparison, Preparation
from relational.preparation import Pattern, moments, prepare

TURNS = 24  # that a search starts from
FINALISTS = 4
COARSE, FINE = 2.5, 0.8  # the blurs at which the patterns are matched
STEPS = 8
TIE = 0.02  # of similarities this close, the smaller turn is preferred


@dataclass(frozen=True)
class Relation:
    """The second pattern is the first, turned and scaled about its centroid and then shifted."""

    similarity: float  # 0 to 1: the overlap of the two once they are aligned
    angle: float  # degrees counter-clockwise as displayed, above −180 and up to 180
    scale: float
    dx: float  # in the images' pixels, to the right
    dy: float  # and down


def compare(
    first: ImageLike, second: ImageLike, kind: str = Preparation.prepare, plane: int = Comparison.plane
) -> Relation:
    """Of two image files or arrays. Arrays that are patterns already take the `kind` "none"."""
    return relation(Shape(prepare(first, kind, plane)), Shape(prepare(second, kind, plane)))


class Field:
    """A blurred pattern. Points are complex numbers, row + j·col, from its centroid."""

    def __init__(self, pattern: Floats, centre: Array, blur: float) -> None:
        margin = math.ceil(3 * blur)
        self.values = ndimage.gaussian_filter(np.pad(pattern, margin), blur)
        self.values /= self.values.max()
        self.centre = complex(*centre + margin)
        points = np.argwhere(self.values > 0.05)[:: math.ceil(blur)]
        self.points, self.weights = points @ [1, 1j] - self.centre, self.values[tuple(points.T)]

    def onto(self, other: "Field", poses: Array) -> tuple[Array, Array]:
        """At each pose (factor, landing): this field's overlap with the other, and the Gauss-Newton step from there."""
        overlaps, systems = np.zeros(len(poses)), np.zeros((len(poses), 4, 5))
        _linearise(self.points, self.weights, other.values, poses + np.array([0, other.centre]), overlaps, systems)
        steps = np.linalg.solve(systems[..., :4] + np.diag([10, 10, 0.01, 0.01]), systems[..., 4:])[..., 0]
        return overlaps, np.ascontiguousarray(steps).view(np.complex128)


class Shape:
    """A pattern, ready to be aligned."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.centre, self.radius = moments(pattern.values)
        self.coarse, self.fine = (Field(pattern.values, self.centre, blur) for blur in (COARSE, FINE))


def relation(first: Shape, second: Shape) -> Relation:
    """A pose is a complex factor, which turns and scales, and the point where the first one's centroid lands."""
    ratio = second.radius / first.radius
    factors = np.outer(
        [ratio] if abs(math.log(ratio)) < 0.1 else [ratio, 1], np.exp(2j * math.pi * np.arange(TURNS) / TURNS)
    ).ravel()
    poses, similarities = _refined(first.coarse, second.coarse, np.column_stack([factors, 0 * factors]))
    order = np.argsort(-similarities, kind="stable")
    _, distinct = np.unique(np.rint(np.angle(poses[order, 0], deg=True) / 10) % 36, return_index=True)
    poses, similarities = _refined(first.fine, second.fine, poses[[0, *order[np.sort(distinct)[:FINALISTS]]]])
    alike = np.flatnonzero(similarities >= similarities.max() - TIE)
    index = min(alike, key=lambda index: (round(abs(np.angle(poses[index, 0], deg=True)) / 20), -similarities[index]))
    factor, landing = poses[index].tolist()
    landed = second.pattern.in_image(second.centre + np.array([landing.real, landing.imag]))
    dy, dx = ((landed - first.pattern.in_image(first.centre)).round(1) + 0.0).tolist()
    angle = round(180 - (180 - round(math.degrees(np.angle(factor)), 1)) % 360, 1)
    scale = abs(factor) * first.pattern.zoom / second.pattern.zoom
    return Relation(round(float(similarities[index]), 4), angle, round(scale, 3), dx, dy)


def _refined(first: Field, second: Field, poses: Array) -> tuple[Array, Array]:
    """The poses after some steps, and how much of both patterns then overlaps."""
    for _ in range(STEPS):
        poses = poses + first.onto(second, poses)[1]
    poses[:, 0] += poses[:, 0] == 0
    inverses = np.column_stack([1 / poses[:, 0], -poses[:, 1] / poses[:, 0]])
    return poses, np.sqrt(first.onto(second, poses)[0] * second.onto(first, inverses)[0])


@kernel
def _linearise(points: Array, weights: Floats, field: Floats, poses: Array, overlaps: Array, systems: Array) -> None:
    """For each pose: Σ min(field, weight) / Σ weight, and the (4, 5) normal equations of Σ (field − weight)².

    The unknowns are the real and imaginary parts of the factor, and then of the landing.
    """
    for index in range(len(poses)):
        total = 0.0
        for point, weight in zip(points, weights):  # noqa: B905 - numba has no `strict`
            total += weight
            place = poses[index, 0] * point + poses[index, 1]
            if not (0 <= place.real < field.shape[0] - 1 and 0 <= place.imag < field.shape[1] - 1):
                continue
            value, down, across = _with_slopes(field, place.real, place.imag)
            overlaps[index] += min(value, weight)
            by_zoom = down * point.real + across * point.imag
            by_turn = across * point.real - down * point.imag
            terms = by_zoom, by_turn, down, across, weight - value
            for one in range(4):
                for other in range(5):
                    systems[index, one, other] += terms[one] * terms[other]
        overlaps[index] /= total


@inlined
def _with_slopes(field: Floats, y: float, x: float) -> tuple[float, float, float]:
    """The bilinear value, and its derivatives down and across."""
    row, col = int(y), int(x)
    upper_slope = field[row, col + 1] - field[row, col]
    lower_slope = field[row + 1, col + 1] - field[row + 1, col]
    upper = field[row, col] + upper_slope * (x - col)
    lower = field[row + 1, col] + lower_slope * (x - col)
    across = upper_slope + (lower_slope - upper_slope) * (y - row)
    return upper + (lower - upper) * (y - row), lower - upper, across
