"""Randomly assembled toys, for galleries that need many distinct objects."""

import numpy as np

from experiments.toys.meshes import Mesh, join
from experiments.toys.primitives import box, ellipsoid, lathe, prism, tube, wheel


def random_toy(seed: int) -> Mesh:
    """A body with 6 to 10 painted parts or pairs of parts, at radius 1. One seed gives one toy."""
    rng = np.random.default_rng(seed)
    radii = rng.uniform((0.5, 0.2, 0.2), (0.8, 0.45, 0.45))
    body = ellipsoid(radii.tolist(), rng.uniform(0.4, 0.9), squareness=rng.uniform(1.6, 5), sides=20)
    parts = [body]
    for _ in range(rng.integers(6, 11)):
        anchor = body.vertices[rng.integers(len(body.vertices))]
        heading = np.degrees(np.arctan2(-anchor[2], anchor[0])) + rng.uniform(-40, 40)
        pitch = np.degrees(np.arctan2(anchor[1], np.hypot(anchor[0], anchor[2]))) + rng.uniform(-40, 40)
        part = _random_part(rng).turned("x", rng.uniform(0, 360)).turned("z", pitch).turned("y", heading)
        part = part.moved(*(0.9 * anchor))
        parts.append(part.paired() if rng.random() < 0.5 else part)
    return join(*parts).normalised()


def _random_part(rng: np.random.Generator) -> Mesh:
    """A part that is fixed at the origin and reaches out along +x."""
    length, height, width = rng.uniform((0.25, 0.1, 0.1), (0.65, 0.35, 0.35))
    paint, trim = rng.uniform(0.25, 1, 2)
    match rng.integers(6):
        case 0:
            band = box(length / 4, height * 1.1, width * 1.1, trim)
            return join(box(length, height, width, paint), band).moved(length / 3)
        case 1:
            return ellipsoid((length / 2, height / 1.5, width / 1.5), paint, sides=12).moved(length / 3)
        case 2:
            profile = np.column_stack([np.linspace(-0.05, length, 4), rng.uniform(0.03, 0.2, 4)])
            return lathe(profile, paint, sides=12)
        case 3:
            return prism([(-0.1, -height), (length, rng.uniform(-0.3, 0.3)), (-0.1, height)], 0.05, paint)
        case 4:
            return wheel(0.1 + height / 2, 0.12, paint, trim).turned("y", 90).moved(0.08)
        case _:
            stalk = tube([(-0.05, 0, 0), (length / 2, 0, 0), (length, height, 0)], 0.04, paint, sides=8)
            return join(stalk, ellipsoid((0.1, 0.1, 0.1), trim, sides=10).moved(length, height))
