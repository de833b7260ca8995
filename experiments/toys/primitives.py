"""Closed solids, each a skin stretched over a stack of rings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from experiments.toys.meshes import Floats, Indices, Mesh, unit

Rows = Sequence[Sequence[float]] | Floats


def skin(rings: Floats, albedo: float) -> Mesh:
    """A capped solid through (rings, points, 3) closed loops. A repeated ring or point makes a crease."""
    first, last = (np.broadcast_to(ring.mean(axis=0), ring.shape) for ring in rings[[0, -1]])
    grid = np.stack([first, rings[0], *rings, rings[-1], last])
    vertices = grid.reshape(-1, 3)
    faces = _grid_faces(*grid.shape[:2])
    corners = vertices[faces]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    if np.sum(areas * corners[:, 0]) < 0:  # A negative volume: the faces point inwards.
        faces, areas = faces[:, ::-1], -areas
    normals = np.zeros_like(vertices)
    np.add.at(normals, faces, areas[:, None])
    return Mesh(vertices, unit(normals), np.full(len(vertices), albedo), faces[np.any(areas != 0, axis=1)])


def _grid_faces(rings: int, points: int) -> Indices:
    here = np.arange((rings - 1) * points).reshape(-1, points)
    beside = np.roll(here, -1, axis=1)
    triangles = [here, beside, beside + points, here, beside + points, here + points]
    return np.stack(triangles, axis=-1).reshape(-1, 3)


def _circle(sides: int, squareness: float = 2) -> tuple[Floats, Floats]:
    """Points of the superellipse |u|^squareness + |v|^squareness = 1."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    cos, sin = np.cos(angles), np.sin(angles)
    radius = (np.abs(cos) ** squareness + np.abs(sin) ** squareness) ** (-1 / squareness)
    return radius * cos, radius * sin


def smooth(rows: Rows, steps: int) -> Floats:
    """A curve through the rows that never overshoots them, with `steps` samples from each to the next."""
    spans = len(rows) - 1
    curve = PchipInterpolator(np.arange(spans + 1), np.asarray(rows, dtype=np.float64))
    return np.asarray(curve(np.linspace(0, spans, spans * steps + 1)), dtype=np.float64)


def loft(sections: Rows, albedo: float, squareness: float = 2, sides: int = 32) -> Mesh:
    """A hull through (x, bottom, top, half width) sections, elliptical at squareness 2 and boxy above."""
    x, bottom, top, half_width = np.asarray(sections, dtype=np.float64).T[..., None]
    up, across = _circle(sides, squareness)
    y = (top + bottom + (top - bottom) * up) / 2
    return skin(np.stack(np.broadcast_arrays(x, y, half_width * across), axis=-1), albedo)


def lathe(profile: Rows, albedo: float, sides: int = 24) -> Mesh:
    """A solid of revolution about the x axis through (x, radius) points."""
    return loft([(x, -radius, radius, radius) for x, radius in profile], albedo, sides=sides)


def ellipsoid(radii: Sequence[float], albedo: float, squareness: float = 2, sides: int = 24) -> Mesh:
    """An ellipsoid at the origin; a squareness above 2 swells it towards a rounded box."""
    x, girth = (values[: sides // 2 + 1] for values in _circle(sides, squareness))
    girth = np.maximum(girth, 1e-3)
    return loft(np.column_stack([x, -girth, girth, girth]), albedo, squareness, sides).scaled(*radii)


def prism(outline: Rows, thickness: float, albedo: float) -> Mesh:
    """A convex (x, y) outline extruded evenly to both sides of z = 0, with sharp edges."""
    points = np.repeat(np.asarray(outline, dtype=np.float64), 2, axis=0)
    return skin(np.stack([np.insert(points, 2, z, axis=1) for z in (-thickness / 2, thickness / 2)]), albedo)


def box(length: float, height: float, width: float, albedo: float) -> Mesh:
    """A box at the origin with these full extents along x, y and z."""
    x, y = length / 2, height / 2
    return prism([(-x, -y), (x, -y), (x, y), (-x, y)], width, albedo)


def tube(path: Rows, radius: ArrayLike, albedo: float, sides: int = 10) -> Mesh:
    """A round tube along (x, y, z) points, with one radius or a radius for each point."""
    points = np.asarray(path, dtype=np.float64)
    tangents = unit(np.gradient(points, axis=0))
    side = np.eye(3)[np.abs(tangents[0]).argmin()]
    cos, sin = _circle(sides)
    circles = []
    for tangent in tangents:
        side = unit(side - (side @ tangent) * tangent)
        circles.append(np.outer(cos, side) + np.outer(sin, np.cross(tangent, side)))
    return skin(points[:, None] + np.reshape(radius, (-1, 1, 1)) * np.stack(circles), albedo)


def wheel(radius: float, width: float, tyre: float, hub: float) -> Mesh:
    """A wheel on the z axis; `tyre` and `hub` are albedos."""
    profile = [(-0.6, 0), (-0.55, 0.59), (-0.5, 0.61), (-0.5, 0.85), (-0.3, 1)]
    profile += [(-x, girth) for x, girth in reversed(profile)]
    mesh = lathe(profile, tyre)
    inside = np.hypot(mesh.vertices[:, 1], mesh.vertices[:, 2]) < 0.6
    return painted(mesh, inside, hub).scaled(width, radius, radius).turned("y", 90)


def painted(mesh: Mesh, where: ArrayLike, albedo: float) -> Mesh:
    """A copy with a new albedo on the vertices that the mask `where` selects."""
    return replace(mesh, albedo=np.where(where, albedo, mesh.albedo))
