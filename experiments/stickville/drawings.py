"""Stickville's objects as strokes, as images and as graphs."""

import cmath
import itertools
from collections import defaultdict

import numpy as np
from PIL import Image, ImageDraw

from common.graphs import Graph
from common.maps import Bank, VectorMap
from common.numerics.arrays import Bytes, Ints
from common.views import View

Strokes = list[tuple[complex, complex]]  # x + jy, from −1 to 1
SIDE, REACH, FINE = 128, 44, 4


def path(*points: complex) -> Strokes:
    return list(itertools.pairwise(points))


_CROSS = [*path(-1, 0, 1), *path(-1j, 0, 1j)]
CORNERS = {**{f"corner {number}": path(1j**number, 0, 1j ** (number + 1)) for number in range(1, 5)}, "cross": _CROSS}
OBJECTS = {
    "Polygon": path(-0.9 - 0.3j, -0.1 - 1j, 0.9 - 0.7j, 0.7 + 0.5j, -0.6 + 0.9j, -0.9 - 0.3j),
    "Cross": _CROSS,
    "Triangle": path(-1j, 1 + 1j, -1 + 1j, -1j),
    "Letter A": [*path(-1 + 1j, -0.6 + 0.2j, -1j, 0.6 + 0.2j, 1 + 1j), *path(-0.6 + 0.2j, 0.6 + 0.2j)],
    "Rhombus": path(-1 + 0.6j, -0.4 - 0.6j, 0.95 - 0.6j, 0.35 + 0.6j, -1 + 0.6j),
    "Square": path(-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j),
    "Window": [*_CROSS, *path(-1 - 1j, -1j, 1 - 1j, 1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j)],
}

_UP, _RIGHT, _LEFT = -0.6j, 0.14 - 0.4j, -0.14 - 0.4j
TEETH = (  # the tips of the strokes that leave each kind of junction on a key
    (_UP,),
    (-_UP,),
    (_UP, -_UP),
    (_LEFT, _RIGHT),
    (-_LEFT, -_RIGHT),
    (_LEFT, _RIGHT, -_LEFT, -_RIGHT),
    (_LEFT, _RIGHT, -_UP),
    (_UP, -_LEFT, -_RIGHT),
)


def _pixel(point: complex) -> tuple[float, float]:
    return SIDE // 2 + REACH * point.real, SIDE // 2 + REACH * point.imag


def image(strokes: Strokes) -> Bytes:
    """White lines on black. The point 0 is the centre of pixel (64, 64)."""
    canvas = Image.new("L", (SIDE * FINE,) * 2)
    for stroke in strokes:
        ends = [tuple((value + 0.5) * FINE - 0.5 for value in _pixel(end)) for end in stroke]
        ImageDraw.Draw(canvas).line([value for end in ends for value in end], 255, 2 * FINE)
    return np.asarray(canvas.reduce(FINE))


def _features(strokes: Strokes) -> tuple[dict[complex, frozenset[int]], list[tuple[complex, complex]]]:
    """A feature at every vertex and in the middle of every stroke, known by the directions that leave it."""
    leaving: dict[complex, set[int]] = defaultdict(set)
    edges = []
    for start, end in strokes:
        middle = (start + end) / 2
        for one, other in ((start, middle), (middle, start), (middle, end), (end, middle)):
            leaving[one].add(round(np.degrees(cmath.phase(other - one))) % 360)
            edges.append((one, other))
    features = {point: frozenset(directions) for point, directions in leaving.items() if len(directions) > 1}
    return features, [edge for edge in edges if set(edge) <= features.keys()]


def unrelated_map() -> VectorMap:
    """No two of its vectors correlate."""
    side = 6
    vectors = np.eye(side * side, 48, dtype=np.float32).reshape(side, side, -1)
    return VectorMap(Bank("Stickville", 4, 6), vectors, np.zeros(0, np.float32), np.zeros((side, side), np.int32), 1)


def key(name: str, teeth: list[int]) -> Graph:
    """A bar with these `TEETH` from the left. Each junction is a node, and is joined to the next."""
    roots = np.linspace(-1.15, 1.15, len(TEETH))[: len(teeth)].astype(complex).tolist()
    strokes = [(root, root + tip) for root, tooth in zip(roots, teeth, strict=True) for tip in TEETH[tooth]]
    picture = image([(roots[0] - 0.2, roots[-1] + 0.2), *strokes])[..., None]
    return Graph(
        View.whole(name, name, picture, picture),
        unrelated_map().tag,
        np.rint([_pixel(root) for root in roots]).astype(np.int32),
        np.array(teeth, np.int32),
        np.linspace(1, 0.5, len(teeth), dtype=np.float32),
        np.array(list(itertools.pairwise(range(len(teeth)))), np.int32),
    )


def graphs() -> tuple[list[Graph], VectorMap]:
    """The seven objects segmented as in figure 5.15, and a map with one unrelated vector for each feature."""
    segmented = {name: _features(strokes) for name, strokes in OBJECTS.items()}
    kinds = list(dict.fromkeys(kind for features, _ in segmented.values() for kind in features.values()))
    map = unrelated_map()
    made = []
    for name, (features, edges) in segmented.items():
        points, picture = list(features), image(OBJECTS[name])[..., None]
        labels: Ints = np.array([kinds.index(kind) for kind in features.values()], np.int32)
        made.append(
            Graph(
                View.whole(name, name, picture, picture),
                map.tag,
                np.rint([_pixel(point) for point in points]).astype(np.int32),
                labels,
                np.linspace(1, 0.5, len(points), dtype=np.float32),
                np.array([[points.index(end) for end in edge] for edge in edges], np.int32),
            )
        )
    return made, map
