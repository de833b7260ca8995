"""The eight toys, each facing +x, centred on the origin and scaled to radius 1."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from experiments.toys.meshes import Floats, Mesh, join, unit
from experiments.toys.primitives import box, ellipsoid, lathe, loft, painted, prism, skin, smooth, tube, wheel


@cache
def biplane() -> Mesh:
    """An open-cockpit biplane, about as long as it is wide."""
    body = [(-1, 0.02, 0.1, 0.02), (-0.3, -0.12, 0.14, 0.11), (0.3, -0.17, 0.17, 0.15), (0.7, -0.16, 0.16, 0.15)]
    wing = ellipsoid((0.25, 0.032, 0.96), 0.95, squareness=4, sides=40).turned("z", 7)
    fin = [(-0.6, 0.08), (-0.8, 0.4), (-0.9, 0.45), (-0.9, 0.05)]
    rudder = [(-0.9, 0), (-0.9, 0.45), (-1, 0.42), (-1.06, 0.3), (-1.06, 0.1), (-1, 0)]
    side = join(
        *(tube([(x - 0.1, -0.14, 0.72), (x, 0.42, 0.72)], 0.018, 0.7) for x in (0.2, 0.5)),
        *(tube([(x, 0.12, 0.08), (x, 0.42, 0.2)], 0.014, 0.7) for x in (0.25, 0.48)),
        tube([(0.12, -0.14, 0.72), (0.5, 0.42, 0.72)], 0.009, 0.6),
        tube([(0.3, -0.14, 0.15), (0.4, 0.42, 0.72)], 0.008, 0.6),
        *(tube([(x, -0.12, 0.1), (0.48, -0.42, 0.28)], 0.02, 0.7) for x in (0.25, 0.6)),
        wheel(0.14, 0.08, 0.45, 0.95).moved(0.48, -0.42, 0.32),
        ellipsoid((0.085, 0.085, 0.025), 0.98).moved(-0.35, 0.015, 0.097),
        ellipsoid((0.04, 0.04, 0.02), 0.2).moved(-0.35, 0.015, 0.112),
    )
    return join(
        loft(smooth(body, 5), 0.6),
        lathe([(0.64, 0.18), (0.78, 0.185), (0.84, 0.15)], 0.85),
        lathe([(0.84, 0.12), (0.85, 0.12)], 0.25),
        ellipsoid((0.1, 0.05, 0.05), 0.95).moved(0.88),
        ellipsoid((0.025, 0.19, 0.045), 0.8).moved(y=0.19).turned("x", 90).paired().turned("x", 65).moved(0.9),
        wing.moved(0.36, 0.44),
        wing.scaled(1, 1, 0.9).moved(0.24, -0.15),
        ellipsoid((0.15, 0.02, 0.38), 0.95, squareness=3).moved(-0.85, 0.08),
        prism(fin, 0.035, 0.6),
        prism(rudder, 0.035, 0.95),
        ellipsoid((0.14, 0.04, 0.09), 0.15).moved(-0.04, 0.14),
        ellipsoid((0.065, 0.075, 0.065), 0.85).moved(-0.05, 0.21),
        tube([(0.48, -0.42, -0.3), (0.48, -0.42, 0.3)], 0.014, 0.6),
        tube([(-0.78, 0, 0), (-0.88, -0.14, 0)], 0.016, 0.7),
        side.paired(),
    ).normalised()


@cache
def boat() -> Mesh:
    """A tugboat with a wheelhouse, a funnel and a mast."""
    plan = smooth([(-1, 0.04), (-0.9, 0.24), (-0.4, 0.36), (0.3, 0.35), (0.75, 0.2), (1, 0.01)], 6)
    outline = np.concatenate([plan, plan[::-1] * (1, -1)])
    x, z = outline.T
    sheer = 0.04 * x + 0.1 * x**2

    def strakes(levels: list[tuple[float, float, float, float]], albedo: float) -> Mesh:
        rings = [np.column_stack([x * long, y + sheer * rise, z * wide]) for y, rise, long, wide in levels]
        return skin(np.stack(rings), albedo)

    porthole = lathe([(-0.01, 0.04), (0.01, 0.04)], 0.12).turned("y", 90)
    lifebelt = [(0.07 * np.cos(a), 0.07 * np.sin(a), 0) for a in np.linspace(0, 2 * np.pi, 20)]
    side = join(
        *(porthole.moved(along, 0.14, 0.22) for along in (-0.45, -0.28, -0.11, 0.06, 0.23)),
        *(box(0.11, 0.12, 0.02, 0.12).moved(along, 0.4, 0.175) for along in (0.1, 0.27)),
        box(0.02, 0.12, 0.12, 0.12).moved(0.37, 0.4, 0.08),
        *(tube(lifebelt, 0.022, 0.95).moved(along, -0.12, 0.37) for along in (-0.45, 0, 0.36)),
    )
    return join(
        strakes([(-0.36, 0, 0.76, 0.55), (-0.22, 0.4, 0.88, 0.88), (-0.04, 1, 1, 1)], 0.55),
        strakes([(-0.04, 1, 1.01, 1.03), (0.01, 1, 1.02, 1.03)], 0.9),
        box(1, 0.26, 0.44, 0.95).moved(-0.08, 0.11),
        box(1.06, 0.03, 0.5, 0.5).moved(-0.08, 0.25),
        box(0.38, 0.26, 0.35, 0.95).moved(0.18, 0.38),
        box(0.47, 0.04, 0.43, 0.45).moved(0.19, 0.52),
        tube([(-0.28, 0.25, 0), (-0.33, 0.72, 0)], 0.11, 0.5, sides=20),
        tube([(-0.31, 0.52, 0), (-0.32, 0.62, 0)], 0.116, 0.98, sides=20),
        tube([(0.2, 0.5, 0), (0.2, 0.88, 0)], 0.014, 0.85),
        prism([(0.2, 0.88), (0, 0.82), (0.2, 0.75)], 0.01, 0.8),
        tube([(0.72, 0.05, 0), (0.72, 0.2, 0)], 0.035, 0.5),
        side.paired(),
    ).normalised()


@cache
def car() -> Mesh:
    """A four-door saloon."""
    body = [
        (-1, -0.1, 0.08, 0.32),
        (-0.92, -0.17, 0.17, 0.39),
        (-0.4, -0.19, 0.19, 0.41),
        (0.4, -0.19, 0.18, 0.41),
        (0.9, -0.17, 0.11, 0.39),
        (1, -0.1, 0.04, 0.32),
    ]
    arch = lathe([(-0.01, 0.235), (0.01, 0.235)], 0.08).turned("y", 90)
    side = join(
        prism([(-0.6, 0.2), (-0.13, 0.2), (-0.13, 0.42), (-0.42, 0.42)], 0.02, 0.18).moved(z=0.33),
        prism([(-0.07, 0.2), (0.39, 0.2), (0.17, 0.42), (-0.07, 0.42)], 0.02, 0.18).moved(z=0.33),
        *(arch.moved(x, -0.16, 0.405) for x in (-0.58, 0.6)),
        *(wheel(0.195, 0.14, 0.4, 0.98).moved(x, -0.19, 0.38) for x in (-0.58, 0.6)),
        *(box(0.012, 0.27, 0.02, 0.25).moved(x, -0.005, 0.402) for x in (-0.1, 0.33)),
        *(box(0.08, 0.025, 0.03, 0.25).moved(x, 0.08, 0.41) for x in (-0.3, 0)),
        ellipsoid((0.06, 0.05, 0.08), 1).moved(0.96, 0.02, 0.28),
        ellipsoid((0.05, 0.045, 0.08), 0.3).moved(-0.96, 0.06, 0.3),
    )
    bumper = ellipsoid((0.1, 0.04, 0.42), 0.95, squareness=4)
    return join(
        loft(smooth(body, 5), 0.75, squareness=7, sides=48),
        prism([(-0.72, 0.15), (0.52, 0.15), (0.2, 0.46), (-0.1, 0.48), (-0.45, 0.46)], 0.66, 0.75),
        box(0.33, 0.012, 0.57, 0.18).turned("z", -44).moved(0.345, 0.325),
        box(0.29, 0.012, 0.57, 0.18).turned("z", 49).moved(-0.575, 0.325),
        box(0.02, 0.09, 0.36, 0.2).moved(1, -0.02),
        *(bumper.moved(x, -0.12) for x in (-0.95, 0.95)),
        side.paired(),
    ).normalised()


@cache
def helicopter() -> Mesh:
    """A light helicopter on skids, with a glazed nose."""
    body = [
        (-0.3, 0.02, 0.17, 0.06),
        (-0.05, -0.2, 0.24, 0.2),
        (0.3, -0.27, 0.27, 0.26),
        (0.6, -0.25, 0.17, 0.22),
        (0.78, -0.18, 0.01, 0.11),
        (0.82, -0.11, -0.08, 0.01),
    ]
    cabin = loft(smooth(body, 16), 0.85, squareness=2.4, sides=96)
    x, y, _ = cabin.vertices.T
    glass = (y > -0.05) & ((x > 0.44) | ((x > 0.14) & (x < 0.38) & (y < 0.17)))
    cabin = painted(painted(cabin, glass, 0.28), (y < -0.11) & (y > -0.16), 0.45)
    blade = box(0.9, 0.022, 0.11, 0.8).turned("x", 10).moved(0.5)
    skid = smooth([(-0.15, -0.44, 0.27), (0.55, -0.44, 0.27), (0.68, -0.42, 0.27), (0.76, -0.35, 0.27)], 4)
    legs = [tube([(along, -0.18, 0.13), (along, -0.44, 0.27)], 0.018, 0.7) for along in (0.05, 0.47)]
    return join(
        cabin,
        tube([(-0.2, 0.09, 0), (-1.08, 0.16, 0)], [0.085, 0.035], 0.7, sides=16),
        prism([(-0.95, 0.15), (-1.1, 0.42), (-1.19, 0.42), (-1.11, -0.02)], 0.03, 0.55),
        box(0.12, 0.018, 0.42, 0.9).moved(-0.72, 0.14),
        *(box(0.42, 0.04, 0.014, 0.98).turned("z", a).moved(-1.08, 0.2, 0.07) for a in (35, 125)),
        tube([(-1.08, 0.2, 0), (-1.08, 0.2, 0.09)], 0.028, 0.4),
        ellipsoid((0.24, 0.09, 0.12), 0.55, squareness=3).moved(0.12, 0.27),
        tube([(0.18, 0.3, 0), (0.18, 0.5, 0)], 0.028, 0.8),
        ellipsoid((0.08, 0.04, 0.08), 0.5).moved(0.18, 0.5),
        *(blade.turned("y", a).moved(0.18, 0.49) for a in (20, 110, 200, 290)),
        join(tube(skid, 0.022, 0.9), *legs).paired(),
    ).normalised()


@cache
def elephant() -> Mesh:
    """A standing elephant with tusks and a curled trunk."""
    trunk = smooth(
        [
            (0.62, 0.26, 0, 0.19),
            (0.82, 0.1, 0, 0.125),
            (0.88, -0.16, 0, 0.09),
            (0.93, -0.38, 0, 0.07),
            (1.05, -0.44, 0, 0.055),
            (1.15, -0.33, 0, 0.05),
        ],
        6,
    )
    tusk = smooth([(0.68, 0.06, 0.14, 0.04), (0.84, -0.08, 0.2, 0.035), (1.08, -0.04, 0.22, 0.006)], 6)
    leg = lathe(smooth([(0, 0.145), (0.12, 0.125), (0.4, 0.14), (0.75, 0.18)], 3), 0.62).turned("z", 90)
    nail = ellipsoid((0.03, 0.04, 0.035), 1, sides=10).moved(0.13, 0.04)
    leg = join(leg, *(nail.turned("y", a) for a in (-80, -40, 0, 40, 80))).moved(y=-0.7)
    ear = join(ellipsoid((0.23, 0.27, 0.035), 0.82), ellipsoid((0.14, 0.24, 0.03), 0.82).moved(0.04, -0.14))
    side = join(
        ear.moved(-0.18).turned("y", 32).moved(0.47, 0.3, 0.26),
        tube(tusk[:, :3], tusk[:, 3], 1),
        ellipsoid((0.032, 0.032, 0.03), 0.05, sides=12).moved(0.68, 0.33, 0.195),
    )
    stance = [(0.2, 0.2, 7), (0.14, -0.2, -7), (-0.54, 0.2, -6), (-0.48, -0.2, 8)]
    return join(
        ellipsoid((0.62, 0.42, 0.37), 0.62, squareness=2.3, sides=40).moved(-0.17, 0.12),
        ellipsoid((0.3, 0.31, 0.25), 0.65, sides=32).moved(0.52, 0.29),
        tube(trunk[:, :3], trunk[:, 3], 0.65, sides=18),
        *(leg.turned("z", swing).moved(x, 0, z) for x, z, swing in stance),
        tube(smooth([(-0.74, 0.26, 0), (-0.87, 0.1, 0), (-0.9, -0.18, 0)], 5), 0.022, 0.62),
        ellipsoid((0.035, 0.07, 0.035), 0.4, sides=12).moved(-0.9, -0.22),
        side.paired(),
    ).normalised()


@cache
def football() -> Mesh:
    """An American football with two stripes, seams and laces, tilted as on a stand."""

    def seam(x: Floats | float, degrees: Floats | float) -> Floats:
        radius, angle = _football_radius(x), np.radians(degrees)
        return np.column_stack(np.broadcast_arrays(x, radius * np.cos(angle), radius * np.sin(angle)))

    along = np.linspace(-1, 1, 101)
    ball = lathe(np.column_stack([along, _football_radius(along)]), 0.5, sides=48)
    return (
        join(
            painted(ball, np.abs(np.abs(ball.vertices[:, 0]) - 0.58) < 0.07, 0.98),
            *(tube(seam(along[::2], a), 0.009, 0.2, sides=6) for a in (50, 140, 230, 320)),
            tube(seam(np.linspace(-0.38, 0.38, 12), 50), 0.022, 1),
            *(tube(seam(x, np.linspace(39, 61, 5)), 0.02, 1) for x in np.linspace(-0.3, 0.3, 7)),
        )
        .turned("z", 15)
        .normalised()
    )


def _football_radius(x: Floats | float) -> Floats:
    return np.asarray(0.58 * (1.002 - np.square(x)) ** 0.75)


@cache
def phone() -> Mesh:
    """A push-button desk telephone with its handset in the cradle and a coiled cord."""
    keys = [box(0.1, 0.06, 0.14, 1).moved(0.145 * (row - 1.5), 0.02, z) for row in range(4) for z in (-0.2, 0, 0.2)]
    keypad = join(box(0.66, 0.02, 0.7, 0.2), *keys).turned("z", -35).moved(0.3, 0.145)
    grip = smooth([(0, 0.6, -0.64), (0, 0.71, -0.42), (0, 0.75, 0), (0, 0.71, 0.42), (0, 0.6, 0.64)], 6)
    cup = lathe([(0, 0.2), (0.06, 0.215), (0.14, 0.19), (0.24, 0.11), (0.27, 0.01)], 0.9).turned("z", 90)
    handset = join(tube(grip, 0.09, 0.9, sides=16), cup.turned("x", 14).moved(0, 0.42, 0.62).paired())
    cord = smooth([(-0.25, 0.5, 0.8), (-0.1, 0.3, 0.92), (0.15, -0.05, 0.9), (0.45, -0.2, 0.76), (0.4, -0.2, 0.5)], 40)
    tangents = unit(np.gradient(cord, axis=0))
    outwards = unit(np.cross(tangents, (1, 1, 0)))
    turn = np.linspace(0, 2 * np.pi * 16, len(cord))[:, None]
    coil = cord + 0.05 * (np.cos(turn) * outwards + np.sin(turn) * np.cross(tangents, outwards))
    return join(
        prism([(-0.55, -0.22), (0.65, -0.22), (0.65, -0.1), (-0.05, 0.39), (-0.48, 0.39)], 1.04, 0.65),
        box(1.26, 0.07, 1.1, 0.4).moved(0.05, -0.25),
        keypad,
        *(box(0.06, 0.28, 0.09, 0.5).moved(x, 0.52, 0.28).paired() for x in (-0.37, -0.13)),
        handset.moved(-0.25),
        tube(coil, 0.017, 0.8, sides=6),
    ).normalised()


@cache
def shoe() -> Mesh:
    """A laced ankle-high trainer with a white sole and toe cap."""
    sections = smooth(
        [
            (-0.96, 0.5, 0.03),
            (-0.9, 0.74, 0.19),
            (-0.7, 0.72, 0.27),
            (-0.45, 0.68, 0.28),
            (-0.2, 0.76, 0.29),
            (0.1, 0.54, 0.32),
            (0.45, 0.35, 0.34),
            (0.8, 0.27, 0.26),
            (0.96, 0.17, 0.12),
            (1, 0.06, 0.02),
        ],
        10,
    )
    x, height, width = sections.T
    arch = np.linspace(0, np.pi, 61)
    up, across = np.sin(arch) ** 0.7, np.cos(arch)
    rings = np.stack(np.broadcast_arrays(x[:, None], np.outer(height, up), np.outer(width, across)), axis=-1)
    opening = 1 - ((rings[..., 0] + 0.56) / 0.32) ** 2 - (rings[..., 2] / 0.17) ** 2
    rings[..., 1] -= 0.3 * np.sqrt(np.maximum(opening, 0))
    upper = skin(rings, 0.55)
    along, y, z = upper.vertices.T
    hollow = ((along + 0.56) / 0.32) ** 2 + (z / 0.17) ** 2 < 1
    upper = painted(painted(upper, along > 0.62, 0.95), hollow, 0.12)
    upper = painted(upper, (along < -0.72) & (y < 0.35), 0.85)
    rim = np.linspace(0, 2 * np.pi, 41)
    rim_x, rim_z = 0.32 * np.cos(rim) - 0.56, 0.17 * np.sin(rim)
    rim_y = np.interp(rim_x, x, height) * (1 - (rim_z / np.interp(rim_x, x, width)) ** 2) ** 0.35
    laces = [rings[index, 16:45:2] for index in (41, 45, 49, 52, 55, 58)]
    sole = np.column_stack([x * 1.03, np.full_like(x, -0.12), np.full_like(x, 0.04), width + 0.025])
    return join(
        upper,
        loft(sole, 0.98, squareness=8),
        loft(sole * (1.004, 0, 0, 1.02) + (0, -0.05, -0.025, 0), 0.3, squareness=8, sides=16),
        tube(np.column_stack([rim_x, rim_y, rim_z]), 0.035, 0.85),
        *(tube(lace, 0.024, 1) for lace in laces),
        *(ellipsoid((0.035,) * 3, 0.15, sides=10).moved(*lace[0]).paired() for lace in laces),
        ellipsoid((0.16, 0.03, 0.12), 0.7).turned("z", -50).moved(-0.24, 0.79),
    ).normalised()


TOYS: Mapping[str, Callable[[], Mesh]] = {
    toy.__name__: toy for toy in (biplane, boat, car, helicopter, elephant, football, phone, shoe)
}
