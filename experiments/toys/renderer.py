"""Grey pictures of a mesh on a black backdrop: Blinn-Phong shading with a shadow map."""

import numpy as np
from numpy.typing import NDArray

from experiments.toys.camera import Camera, Light
from experiments.toys.meshes import Floats, Mesh, unit
from experiments.toys.raster import interpolate, rasterise

Picture = NDArray[np.uint8]

SHININESS = 30
SHADOW_BIAS = 2.5  # Shadow-map pixels by which a point is lifted, so that it does not shade itself.


def render(mesh: Mesh, camera: Camera, light: Light, size: int = 128, *, supersampling: int = 3) -> Picture:
    """A (size, size) 8-bit picture; each pixel is the mean of supersampling² samples."""
    return render_with_alpha(mesh, camera, light, size, supersampling=supersampling)[0]


def render_with_alpha(
    mesh: Mesh, camera: Camera, light: Light, size: int = 128, *, supersampling: int = 3
) -> tuple[Picture, Floats]:
    """The picture and each pixel's coverage, 0 to 1. Over a backdrop: picture + (1 - alpha) * backdrop."""
    if size < 1 or supersampling < 1:
        raise ValueError(f"size and supersampling must be at least 1, not {size} and {supersampling}")
    fine = size * supersampling
    points = _to_pixels(camera.project(mesh.vertices), fine)
    fragments = rasterise(points, mesh.faces, fine)
    attributes = np.column_stack([mesh.vertices, mesh.normals, mesh.albedo])
    surface = interpolate(attributes, points, mesh.faces, fragments, fine)
    positions, normals, albedo = surface[:, :3], unit(surface[:, 3:6]), surface[:, 6]

    lamp = light.axes(camera)
    lit = _lit_share(mesh, positions, normals, lamp, fine) if light.shadows else 1.0
    facing = np.maximum(normals @ lamp[2], 0)
    halfway = unit(lamp[2] + camera.axes[2])
    highlight = np.maximum(normals @ halfway, 0) ** SHININESS * (facing > 0)
    grey = albedo * light.ambient + lit * (albedo * light.diffuse * facing + light.specular * highlight)

    row, col = np.divmod(fragments.pixels, fine)
    pixel = row // supersampling * size + col // supersampling
    brightness, alpha = (
        np.bincount(pixel, weights, size * size).reshape(size, size) / supersampling**2
        for weights in (np.clip(grey, 0, 1), None)
    )
    return np.rint(255 * brightness).astype(np.uint8), alpha


def _to_pixels(frame: Floats, size: int) -> Floats:
    """(right, up, nearness) in a frame from -1 to 1 as (col, row, nearness)."""
    middle = (size - 1) / 2
    pixels: Floats = frame * np.array([size / 2, -size / 2, 1]) + np.array([middle, middle, 0])
    return pixels


def _lit_share(mesh: Mesh, positions: Floats, normals: Floats, lamp: Floats, size: int) -> Floats:
    """How much of the lamp reaches each surface point, from the four nearest shadow-map pixels."""
    to_lamp = lamp.T / np.linalg.norm(mesh.vertices, axis=1).max()
    fragments = rasterise(_to_pixels(mesh.vertices @ to_lamp, size), mesh.faces, size)
    blocker = np.full(size * size, -np.inf)
    blocker[fragments.pixels] = fragments.nearness
    lifted = positions @ to_lamp + (normals @ lamp.T) * (SHADOW_BIAS * 2 / size)
    col, row, nearness = _to_pixels(lifted, size).T
    corner = row.astype(np.intp) * size + col.astype(np.intp)
    tests = [blocker.take(corner + step, mode="clip") <= nearness for step in (0, 1, size, size + 1)]
    share: Floats = np.mean(tests, axis=0)
    return share
