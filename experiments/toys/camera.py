"""The camera and the lamp. All angles are in degrees."""

from dataclasses import dataclass

import numpy as np

from experiments.toys.meshes import Floats, rotation


def view_axes(azimuth: float, elevation: float) -> Floats:
    """Rows (right, up, towards the viewer) for someone who looks at the origin from this direction."""
    return rotation("x", elevation) @ rotation("y", azimuth - 90)


@dataclass(frozen=True)
class Camera:
    """A pinhole camera aimed at the origin.

    Azimuth 0 is head-on and 90 shows the toy facing right. `distance` is in mesh units. `zoom` is the
    focal length in half frame widths, so a length at the origin is magnified by zoom / distance.
    Positive `roll` turns the picture counter-clockwise.
    """

    azimuth: float = 90
    elevation: float = 10
    distance: float = 6
    zoom: float = 5.2
    roll: float = 0

    @property
    def axes(self) -> Floats:
        """Rows (right, up, towards the camera) in the toy's coordinates."""
        return rotation("z", self.roll) @ view_axes(self.azimuth, self.elevation)

    def project(self, points: Floats) -> Floats:
        """(N, 3) points as (right, up, 1 / depth); the frame runs from -1 to 1."""
        right, up, towards = self.axes @ points.T
        depth = self.distance - towards
        if np.any(depth <= 0):
            raise ValueError(f"at distance {self.distance}, part of the mesh is behind the camera")
        return np.column_stack([self.zoom * right / depth, self.zoom * up / depth, 1 / depth])


@dataclass(frozen=True)
class Light:
    """A distant lamp. The three strengths are shares of full white.

    The toy stands on a turntable, so `azimuth` counts from the camera's, positive to the picture's left.
    `elevation` counts from the horizon.
    """

    azimuth: float = -20
    elevation: float = 30
    ambient: float = 0.3
    diffuse: float = 0.75
    specular: float = 0.15
    shadows: bool = True

    def axes(self, camera: Camera) -> Floats:
        """Rows (right, up, towards the lamp) in the toy's coordinates."""
        return view_axes(camera.azimuth + self.azimuth, self.elevation)
