"""Scan conversion of triangles into a z-buffer, all triangles at once."""

from dataclasses import dataclass

import numpy as np

from experiments.toys.meshes import Floats, Indices


@dataclass(frozen=True, eq=False)
class Fragments:
    """For each covered pixel: its flat index, the face seen there, and that face's nearness."""

    pixels: Indices
    faces: Indices
    nearness: Floats


def rasterise(points: Floats, faces: Indices, size: int) -> Fragments:
    """The nearest front face at each pixel of a square frame.

    `points` are (V, 3) as (col, row, nearness), with pixel centres at whole numbers. Nearness must be
    linear across the picture of a face: 1 / depth in perspective, -depth in a parallel projection.
    """
    corners = points[faces]
    planes = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    front = np.flatnonzero(planes[:, 2] < -1e-9)
    corners, planes = corners[front], planes[front]
    per_col, per_row = -planes[:, :2].T / planes[:, 2]
    at_origin = corners[:, 0, 2] - per_col * corners[:, 0, 0] - per_row * corners[:, 0, 1]

    face, row, left, right = _spans(corners, size)
    span, col = _whole_numbers(left, right, size)
    nearness = (at_origin[face] + per_row[face] * row)[span] + per_col[face][span] * col
    pixels = (row * size)[span] + col

    z_buffer = np.full(size * size, -np.inf)
    np.maximum.at(z_buffer, pixels, nearness)
    nearest = nearness == z_buffer[pixels]
    seen = np.full(size * size, -1)
    np.maximum.at(seen, pixels[nearest], front[face][span[nearest]])
    covered = np.flatnonzero(seen >= 0)
    return Fragments(covered, seen[covered], z_buffer[covered])


def _spans(corners: Floats, size: int) -> tuple[Indices, Indices, Floats, Floats]:
    """(triangle, row, left, right) for each row of pixels that each triangle crosses."""
    downwards = np.take_along_axis(corners[..., :2], corners[..., 1].argsort(axis=1)[..., None], axis=1)
    face, row = _whole_numbers(downwards[:, 0, 1], downwards[:, 2, 1], size)
    top, middle, bottom = downwards[face].transpose(1, 0, 2)

    def crossing(start: Floats, end: Floats) -> Floats:
        return start[:, 0] + (row - start[:, 1]) * (end[:, 0] - start[:, 0]) / (end[:, 1] - start[:, 1])

    upper = (row < middle[:, 1])[:, None]
    long_side = crossing(top, bottom)
    short_side = crossing(np.where(upper, top, middle), np.where(upper, middle, bottom))
    return face, row, np.minimum(long_side, short_side), np.maximum(long_side, short_side)


def _whole_numbers(low: Floats, high: Floats, size: int) -> tuple[Indices, Indices]:
    """(interval, n) for every whole n with low <= n < high and 0 <= n < size."""
    start, stop = np.clip(np.ceil([low, high]), 0, size).astype(np.intp)
    counts = stop - start
    interval = np.repeat(np.arange(len(counts)), counts)
    return interval, np.arange(len(interval)) + (stop - np.cumsum(counts))[interval]


def interpolate(values: Floats, points: Floats, faces: Indices, fragments: Fragments, size: int) -> Floats:
    """(V, K) vertex values at each fragment, correct in perspective if nearness is 1 / depth."""
    visible, face = np.unique(fragments.faces, return_inverse=True)
    corners = points[faces[visible]]
    weighted = values[faces[visible]] * corners[..., 2:]
    corners[..., 2] = 1
    planes = np.linalg.solve(corners, weighted)
    row, col = np.divmod(fragments.pixels, size)
    position = np.column_stack([col, row, np.ones(len(row))]) / fragments.nearness[:, None]
    result: Floats = np.einsum("ni,nik->nk", position, planes[face])
    return result
