"""Painted triangle meshes and their transforms. x points forward, y up, z to the toy's right."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Axis = Literal["x", "y", "z"]


def rotation(axis: Axis, degrees: float) -> Floats:
    """The (3, 3) right-handed rotation about an axis."""
    index = "xyz".index(axis)
    first, second = (index + 1) % 3, (index + 2) % 3
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = np.cos(np.radians(degrees))
    matrix[second, first] = np.sin(np.radians(degrees))
    matrix[first, second] = -matrix[second, first]
    return matrix


def unit(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length 1; zero stays zero."""
    lengths: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-30)[..., None]


@dataclass(frozen=True, eq=False)
class Mesh:
    """Vertices and normals (V, 3), albedo (V,) from 0 to 1, faces (F, 3) anticlockwise from outside."""

    vertices: Floats
    normals: Floats
    albedo: Floats
    faces: Indices

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Mesh:
        """A translated copy."""
        return replace(self, vertices=self.vertices + np.array([x, y, z]))

    def turned(self, axis: Axis, degrees: float) -> Mesh:
        """A copy rotated about an axis through the origin."""
        return self.transformed(rotation(axis, degrees))

    def scaled(self, x: float, y: float, z: float) -> Mesh:
        """A copy stretched along each axis; a negative factor reflects."""
        return self.transformed(np.diag([x, y, z]))

    def transformed(self, matrix: Floats) -> Mesh:
        """A copy under an invertible (3, 3) linear map."""
        faces = self.faces if np.linalg.det(matrix) > 0 else self.faces[:, ::-1]
        return Mesh(self.vertices @ matrix.T, unit(self.normals @ np.linalg.inv(matrix)), self.albedo, faces)

    def paired(self) -> Mesh:
        """This part and its mirror image on the other side of the toy."""
        return join(self, self.scaled(1, 1, -1))

    def normalised(self) -> Mesh:
        """A copy with its bounding box centred on the origin and its farthest vertex at distance 1."""
        centred = self.vertices - (self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2
        return replace(self, vertices=centred / np.linalg.norm(centred, axis=1).max())


def join(*parts: Mesh) -> Mesh:
    """One mesh made of all the parts."""
    offsets = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.albedo for part in parts]),
        np.concatenate([part.faces + offset for part, offset in zip(parts, offsets, strict=True)]),
    )
