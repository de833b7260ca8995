"""A pose: the homography that carries a view's points to an input's.

(u, v) is a point of the view and (x, y) one of the input. Both are in the pixels of their picture, measured from
the top left corner inside its margin.

    x = (xu u + xv v + x0) / w,   y = (yu u + yv v + y0) / w,   w = wu u + wv v + 1

Kernels take a `Pose` by value, and many of them as the rows of a (poses, 8) table.
"""

import math
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array
from common.numerics.compiled import inlined
from common.pose.pyramid import CORNER

NEAREST_DEPTH = 0.05  # of w; a point nearer the horizon than this is carried as if it lay here
_FRACTION_BITS, _EXPONENT_OF_ONE = 23, 127  # of a float32


class LocalMap(NamedTuple):
    """Where a pose carries one point, and its derivatives there."""

    x: float
    y: float
    xu: float
    xv: float
    yu: float
    yv: float


class Pose(NamedTuple):
    xu: float = 1.0
    xv: float = 0.0
    x0: float = 0.0
    yu: float = 0.0
    yv: float = 1.0
    y0: float = 0.0
    wu: float = 0.0
    wv: float = 0.0

    @classmethod
    def of(cls, matrix: Array) -> "Pose":
        return cls(*(matrix.ravel()[:-1] / matrix[2, 2]).tolist())

    @property
    def matrix(self) -> Array:
        return np.array([*self, 1.0]).reshape(3, 3)

    def at(self, u: float, v: float) -> LocalMap:
        return local_map.py_func(self, u, v)  # type: ignore[attr-defined, no-any-return]

    def carried(self, points: Array) -> Array:
        """(points, 2) x and y in a view's picture, at their place in the input's. Pixel centres are whole numbers."""
        return projected(self.matrix, points - CORNER) + CORNER


def inverse_of(matrix: Array) -> Array:
    """Of a 3x3 homography, by its cofactors. Unlike numpy's, this is quick, and finite if the matrix is singular."""
    (a, b, c), (d, e, f), (g, h, i) = matrix.tolist()
    adjugate = [
        [e * i - f * h, c * h - b * i, b * f - c * e],
        [f * g - d * i, a * i - c * g, c * d - a * f],
        [d * h - e * g, b * g - a * h, a * e - b * d],
    ]
    determinant = a * adjugate[0][0] + b * adjugate[1][0] + c * adjugate[2][0]
    return np.asarray(np.array(adjugate) / (determinant or 1))


def projected(matrix: Array, points: Array) -> Array:
    """(..., 2) points of x and y, carried by a 3x3 homography. Rows of x, y and w are quicker than short columns."""
    projective = matrix[:, :2] @ points.reshape(-1, 2).T + matrix[:, 2:]
    return np.asarray(projective[:2] / np.maximum(projective[2], NEAREST_DEPTH)).T.reshape(points.shape)


@inlined
def pose_in(table: Array, row: int) -> Pose:
    values = table[row]
    return Pose(values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7])


@inlined
def put_pose(table: Array, row: int, pose: Pose) -> None:
    for column in range(len(pose)):
        table[row, column] = pose[column]


@inlined
def local_map(pose: Pose, u: float, v: float) -> LocalMap:
    nearness = 1 / max(pose.wu * u + pose.wv * v + 1, NEAREST_DEPTH)
    x = (pose.xu * u + pose.xv * v + pose.x0) * nearness
    y = (pose.yu * u + pose.yv * v + pose.y0) * nearness
    xu = (pose.xu - x * pose.wu) * nearness
    xv = (pose.xv - x * pose.wv) * nearness
    yu = (pose.yu - y * pose.wu) * nearness
    yv = (pose.yv - y * pose.wv) * nearness
    return LocalMap(x, y, xu, xv, yu, yv)


@inlined
def area_gain(local: LocalMap) -> float:
    """Square pixels of the input for one of the view. Negative if the pose mirrors."""
    return local.xu * local.yv - local.xv * local.yu


@inlined
def level_shift(local: LocalMap) -> int:
    """How many levels coarser the input shows this point than the view does. A level halves the area.

    That is log₂ of the area's gain, rounded: the binary exponent of √2 times the gain, read from its bits.
    """
    bits = np.float32(max(area_gain(local) * math.sqrt(2), 1e-9)).view(np.int32)
    return int(bits >> _FRACTION_BITS) - _EXPONENT_OF_ONE


def scale_of(local: LocalMap) -> float:
    return math.sqrt(abs(area_gain.py_func(local)))  # type: ignore[attr-defined]


def degrees_of(local: LocalMap) -> float:
    """The turn, counter-clockwise as displayed."""
    return math.degrees(math.atan2(local.xv - local.yu, local.xu + local.yv))


def slant_of(local: LocalMap) -> float:
    """The logarithm of the longest stretch over the shortest: 0 face on, and 0.69 at 60° from that."""
    kept = math.hypot(local.xu + local.yv, local.yu - local.xv)
    mirrored = math.hypot(local.xu - local.yv, local.yu + local.xv)
    return math.log((kept + mirrored + 1e-9) / (abs(kept - mirrored) + 1e-9))
