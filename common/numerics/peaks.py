"""Local maxima, kept apart. Training jets and nodes are both chosen this way."""

import numpy as np

from common.numerics.arrays import Array, Floats, Mask


def local_maxima(values: Floats, candidates: Mask) -> Array:
    """The (row, col) of the candidates that no neighbour exceeds, highest first."""
    from scipy.ndimage import maximum_filter

    points = np.argwhere(candidates & (values == maximum_filter(values, 3)))
    return np.asarray(points[np.argsort(-values[tuple(points.T)], kind="stable")])


def spaced(points: Array, distance: float) -> list[int]:
    """The indices of the (row, col) points that are not nearer than `distance` to an earlier one that stays."""
    side = max(distance, 1.0)
    cells: dict[tuple[int, int], list[complex]] = {}
    kept = []
    for index, (row, col) in enumerate(points.tolist()):
        down, across, here = int(row // side), int(col // side), complex(row, col)
        near = (cells.get((down + i, across + j), ()) for i in (0, -1, 1) for j in (0, -1, 1))
        if all(abs(here - other) >= side for cell in near for other in cell):
            cells.setdefault((down, across), []).append(here)
            kept.append(index)
    return kept
