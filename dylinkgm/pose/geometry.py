"""Poses, and their least-squares fit to weighted links.

A pose is six numbers, two rows of an affine map that takes a view's points to the input's. Points are
in the pixels of their picture, measured from the top left corner inside its margin.
"""

import math

import numpy as np

from common.arrays import Array, Floats
from common.compiled import inlined, kernel, single
from common.constellations import LEVEL, TURN, X, Y
from common.pyramid import CORNER, MARGIN, SIZES

# The rows of a table of links: the point in the input, the point in the view, and the link's weight.
PX, PY, QX, QY, WEIGHT = range(5)
RIGID = 1e9  # a stiffness that allows no shear


@inlined
def position(nodes: Array, node: int) -> tuple[float, float]:
    size = SIZES[nodes[node, LEVEL]]
    return single(2 * nodes[node, X] + 1 - MARGIN) * size, single(2 * nodes[node, Y] + 1 - MARGIN) * size


@inlined
def level_shift(pose: Array) -> int:
    """How many levels coarser the input shows the object than the view does. A level halves the area."""
    return int(np.floor(np.log2(max(pose[0] * pose[4] - pose[1] * pose[3], 1e-9)) + 0.5))


@inlined
def turn(pose: Array) -> int:
    """In the steps of a node's direction."""
    return int(np.rint(np.arctan2(pose[3] - pose[1], pose[0] + pose[4]) * TURN / (2 * math.pi)))


@kernel
def fit(links: Floats, count: int, trust: float, stiffness: float, pose: Array) -> None:
    """Move `pose` to where it carries the first `count` links best.

    The rotation and scale that it has count as much as links with a variance of `trust` square pixels.
    Shear and stretch cost `stiffness`, in the same unit.
    """
    total = px = py = qx = qy = 1e-12
    for link in range(count):
        weight = links[WEIGHT, link]
        total, px, py = total + weight, px + weight * links[PX, link], py + weight * links[PY, link]
        qx, qy = qx + weight * links[QX, link], qy + weight * links[QY, link]
    px, py, qx, qy = px / total, py / total, qx / total, qy / total
    uu = uv = vv = xu = xv = yu = yv = 0.0
    for link in range(count):
        weight = links[WEIGHT, link] / total
        x, y, u, v = links[PX, link] - px, links[PY, link] - py, links[QX, link] - qx, links[QY, link] - qy
        uu, uv, vv = uu + weight * u * u, uv + weight * u * v, vv + weight * v * v
        xu, xv, yu, yv = xu + weight * x * u, xv + weight * x * v, yu + weight * y * u, yv + weight * y * v
    cos = (xu + yv + trust * (pose[0] + pose[4]) / 2) / (uu + vv + trust)
    sin = (yu - xv + trust * (pose[3] - pose[1]) / 2) / (uu + vv + trust)
    uu, vv, xu, yv = uu + stiffness, vv + stiffness, xu + stiffness * cos, yv + stiffness * cos
    xv, yu = xv - stiffness * sin, yu + stiffness * sin
    determinant = uu * vv - uv * uv
    pose[0], pose[1] = (xu * vv - xv * uv) / determinant, (xv * uu - xu * uv) / determinant
    pose[3], pose[4] = (yu * vv - yv * uv) / determinant, (yv * uu - yu * uv) / determinant
    pose[2], pose[5] = px - pose[0] * qx - pose[1] * qy, py - pose[3] * qx - pose[4] * qy


def carried(pose: Array, points: Array) -> Array:
    """(x, y) points of a view's picture, at their place in the input's picture."""
    matrix = pose.reshape(2, 3)
    return np.asarray((points - CORNER) @ matrix[:, :2].T + matrix[:, 2] + CORNER)
