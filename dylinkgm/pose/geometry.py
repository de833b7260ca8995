"""Fitting a pose to weighted links, by least squares."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats
from common.numerics.compiled import inlined, kernel
from common.pose.poses import Pose, area_gain, local_map
from dylinkgm.pose.parameters import Verification

UNKNOWNS = 8  # of a homography, in the order of a `Pose`
XU, XV, X0, YU, YV, Y0, WU, WV = range(UNKNOWNS)
STEEPEST = 3.0  # the most that one corner of a view may be further away than another


class Pairs(NamedTuple):
    """Links as pairs of points, in the units of a `Pose`."""

    x: Floats  # in the input
    y: Floats
    u: Floats  # in the view
    v: Floats
    weights: Floats

    @classmethod
    def empty(cls, *shape: int) -> "Pairs":
        return cls(*np.empty((len(cls._fields), *shape), np.float32))

    def part(self, chosen: object) -> "Pairs":
        return Pairs(*(column[chosen] for column in self))  # type: ignore[call-overload]


class Centre(NamedTuple):
    """The weighted mean of pairs."""

    x: float
    y: float
    u: float
    v: float
    weight: float  # of them all


@inlined
def centre_of(pairs: Pairs, count: int) -> Centre:
    x = y = u = v = 0.0
    total = 1e-12
    for link in range(count):
        weight = pairs.weights[link]
        total += weight
        x += weight * pairs.x[link]
        y += weight * pairs.y[link]
        u += weight * pairs.u[link]
        v += weight * pairs.v[link]
    return Centre(x / total, y / total, u / total, v / total, total)


@kernel
def fit_similarity(pairs: Pairs, count: int, expected: complex, trust: float) -> Pose:
    """The turn, scale and shift that carry the first `count` pairs best.

    With points as complex numbers p (input) and q (view) about their means, turn and scale are the factor
    (mean(p conj(q)) + trust · expected) / (mean(|q|²) + trust). numba is slow to compile complex products.
    """
    centre = centre_of(pairs, count)
    real, imaginary, variance = trust * expected.real, trust * expected.imag, trust + 1e-12
    for link in range(count):
        share = pairs.weights[link] / centre.weight
        x, y = pairs.x[link] - centre.x, pairs.y[link] - centre.y
        u, v = pairs.u[link] - centre.u, pairs.v[link] - centre.v
        real += share * (x * u + y * v)
        imaginary += share * (y * u - x * v)
        variance += share * (u * u + v * v)
    cos, sin = real / variance, imaginary / variance  # times the scale
    x0 = centre.x - (cos * centre.u - sin * centre.v)
    y0 = centre.y - (sin * centre.u + cos * centre.v)
    return Pose(cos, -sin, x0, sin, cos, y0, 0.0, 0.0)


@kernel
def fit_homography(
    pairs: Pairs, count: int, start: Pose, extent: tuple[float, float], rules: Verification, system: Array
) -> Pose:
    """The pose that carries the first `count` pairs best; `start` if that would fold a view of this width and height.

    Points are centred, and scaled so that the view has an area of 1 on both sides. Each pair then gives two linear
    equations, xu u + xv v + x0 − x (wu u + wv v) = x and likewise for y. Shear, perspective and change have fixed
    costs, so the pose bends only as far as the links pay for. `system` is (UNKNOWNS, UNKNOWNS + 1) scratch.
    """
    centre = centre_of(pairs, count)
    before = local_map(start, centre.u, centre.v)
    scale = np.sqrt(abs(area_gain(before))) + 1e-9
    view_unit = np.sqrt(extent[0] * extent[1])
    input_unit = view_unit * scale
    system[:] = 0
    for link in range(count):
        u = (pairs.u[link] - centre.u) / view_unit
        v = (pairs.v[link] - centre.v) / view_unit
        x = (pairs.x[link] - centre.x) / input_unit
        y = (pairs.y[link] - centre.y) / input_unit
        _add_equation(system, (XU, XV, X0, WU, WV), (u, v, 1.0, -x * u, -x * v), x, pairs.weights[link])
        _add_equation(system, (YU, YV, Y0, WU, WV), (u, v, 1.0, -y * u, -y * v), y, pairs.weights[link])
    _add_equation(system, (XU, YV), (1.0, -1.0), 0.0, rules.shear_cost)
    _add_equation(system, (XV, YU), (1.0, 1.0), 0.0, rules.shear_cost)
    unchanged = Pose(before.xu / scale, before.xv / scale, 0.0, before.yu / scale, before.yv / scale, 0.0, 0.0, 0.0)
    for unknown in range(UNKNOWNS):
        cost = rules.inertia + rules.perspective_cost * (unknown >= WU)
        _add_equation(system, (unknown,), (1.0,), unchanged[unknown], cost)
    pose = _in_pixels(_solved(system), centre, view_unit, input_unit)
    return pose if _is_unfolded(pose, extent) else start


@inlined
def _add_equation(
    system: Array, unknowns: tuple[int, ...], factors: tuple[float, ...], value: float, weight: float
) -> None:
    """Add weight · (Σ factor · unknown − value)² to the normal equations, whose last column is their right side."""
    for row in range(len(unknowns)):
        weighted = weight * factors[row]
        for col in range(len(unknowns)):
            system[unknowns[row], unknowns[col]] += weighted * factors[col]
        system[unknowns[row], UNKNOWNS] += weighted * value


@inlined
def _solved(system: Array) -> Pose:
    """By Gauss-Jordan elimination. The system is positive definite, so no rows need swapping."""
    for pivot in range(UNKNOWNS):
        gain = 1 / system[pivot, pivot]
        for col in range(UNKNOWNS + 1):
            system[pivot, col] *= gain
        for row in range(UNKNOWNS):
            factor = system[row, pivot] * (row != pivot)
            for col in range(UNKNOWNS + 1):
                system[row, col] -= factor * system[pivot, col]
    values = system[:, UNKNOWNS]
    return Pose(values[XU], values[XV], values[X0], values[YU], values[YV], values[Y0], values[WU], values[WV])


@inlined
def _in_pixels(centred: Pose, centre: Centre, view_unit: float, input_unit: float) -> Pose:
    """A pose between centred and scaled points, as one between pixels."""
    wu = centred.wu / view_unit
    wv = centred.wv / view_unit
    w0 = max(1 - wu * centre.u - wv * centre.v, 1e-9)
    scale = input_unit / view_unit
    xu = scale * centred.xu + centre.x * wu
    xv = scale * centred.xv + centre.x * wv
    yu = scale * centred.yu + centre.y * wu
    yv = scale * centred.yv + centre.y * wv
    x0 = input_unit * centred.x0 + centre.x - xu * centre.u - xv * centre.v
    y0 = input_unit * centred.y0 + centre.y - yu * centre.u - yv * centre.v
    return Pose(xu / w0, xv / w0, x0 / w0, yu / w0, yv / w0, y0 / w0, wu / w0, wv / w0)


@inlined
def _is_unfolded(pose: Pose, extent: tuple[float, float]) -> bool:
    """Whether the whole view lies well before the horizon, and is seen from its front."""
    across = pose.wu * extent[0]
    down = pose.wv * extent[1]
    nearest = 1 + min(across, 0) + min(down, 0)
    furthest = 1 + max(across, 0) + max(down, 0)
    return furthest < STEEPEST * nearest and area_gain(local_map(pose, 0.0, 0.0)) > 1e-6
