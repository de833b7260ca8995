"""The patterns, drawn from the paper's descriptions. A stroke is a list of (row, col) round the plane's centre."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from common.numerics.arrays import Array, Floats
from relational.transformations import turning

PLANE, FINE = 64, 4  # strokes are drawn FINE times as large

Point = tuple[float, float]
Stroke = Sequence[Point]


def _bow(top: float, bottom: float, reach: float) -> Stroke:
    turns = np.linspace(0, np.pi, 24)
    arc = zip((top + bottom) / 2 - np.cos(turns) * (bottom - top) / 2, reach * np.sin(turns), strict=True)
    return [(top, -8), *arc, (bottom, -8)]


def _closed(turns: Array, radii: Array | float) -> Stroke:
    corners = list(zip(radii * np.cos(turns), radii * np.sin(turns), strict=True))
    return [*corners, corners[0]]


LETTER_B = [[(-16.0, -8.0), (16.0, -8.0)], _bow(-16, -1, 8), _bow(-1, 16, 10)]
LETTER_W = [[(-14.0, -16.0), (14.0, -8.0), (-6.0, 0.0), (14.0, 8.0), (-14.0, 16.0)]]
LETTER_M = [[(14.0, -14.0), (-14.0, -9.0), (8.0, 0.0), (-14.0, 9.0), (14.0, 14.0)]]  # steeper than the W, and deeper
BAR, ARM = [(-14.0, -7.0), (14.0, -7.0)], [(14.0, -7.0), (-6.0, 13.0)]
RING = [_closed(np.linspace(0, 2 * np.pi, 89, endpoint=False), 14)]


def random_polygon(rng: np.random.Generator) -> Stroke:
    """With five to nine corners."""
    corners = int(rng.integers(5, 10))
    turns = (np.arange(corners) + rng.uniform(-0.3, 0.3, corners)) * 2 * np.pi / corners
    return _closed(turns, rng.uniform(11, 25, corners))


def drawn(strokes: Sequence[Stroke], degrees: float = 0, shift: Point = (0, 0)) -> Floats:
    """Binary, with lines two pixels wide."""
    canvas = Image.new("L", (PLANE * FINE,) * 2)
    for stroke in strokes:
        points = (np.array(stroke) @ turning(degrees).T + shift + PLANE / 2) * FINE - 0.5
        ImageDraw.Draw(canvas).line(points[:, ::-1].ravel().tolist(), 255, 2 * FINE, joint="curve")
    return (np.asarray(canvas.reduce(FINE)) > 127).astype(np.float32)


def broken(pattern: Array, rng: np.random.Generator) -> Array:
    """Without the fifth of it that is nearest to one of its points."""
    distance = np.linalg.norm(np.indices(pattern.shape).T - rng.choice(np.argwhere(pattern)), axis=-1).T
    return np.asarray(pattern * (distance > np.quantile(distance[pattern > 0], 0.2)))
