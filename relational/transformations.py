"""The paper's units T and W: transformed versions of a pattern, and windowed details of it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from common.errors import DylinkError
from common.numerics.arrays import Array, Floats
from common.numerics.masks import bounds
from relational.parameters import Comparison


def on_plane(pattern: Array, side: int) -> tuple[Floats, Array]:
    """The pattern on a square plane, centred if it has another size; and how far (row, col) that moved it."""
    pattern = np.asarray(pattern)
    if pattern.ndim != 2 or pattern.dtype.kind not in "buif":
        raise DylinkError(f"a pattern is a 2D array of real numbers, not {pattern.dtype} of shape {pattern.shape}")
    if not (np.isfinite(pattern).all() and 0 <= pattern.min(initial=0) <= pattern.max(initial=0) < 1e12):
        raise DylinkError("a pattern's values must be finite and not negative")
    pattern = pattern.astype(np.float32)
    if not pattern.any():
        raise DylinkError("the pattern is empty")
    content, first = cropped(pattern)
    (rows, cols), last = content.shape, first + content.shape
    if max(rows, cols) > side:
        raise DylinkError(
            f"the pattern, {cols}x{rows}, is too large for the {side}x{side} plane; prepare it or raise --plane"
        )
    move = (side - np.array(pattern.shape)) // 2 if max(pattern.shape) <= side else (side - first - last) // 2
    plane = np.zeros((side, side), np.float32)
    plane[tuple(map(slice, first + move, last + move))] = content
    return plane, move


def cropped(pattern: Array) -> tuple[Array, Array]:
    """What is not zero, and its first (row, col)."""
    rows, cols = bounds(pattern)
    return pattern[rows, cols], np.array([rows.start, cols.start])


def turning(degrees: float, scale: float = 1) -> Array:
    """The matrix that turns (row, col) offsets counter-clockwise as displayed."""
    cos, sin = (round(part(math.radians(degrees)), 15) for part in (math.cos, math.sin))
    return np.asarray(np.array([[cos, -sin], [sin, cos]]) * scale)


@dataclass(frozen=True)
class Transformed:
    """t_i, on a canvas that loses no corner."""

    values: Floats
    corner: Array  # of the canvas, in the plane's (row, col)
    centre: Array  # where the pattern's centre lies on the canvas
    pivot: Array  # and where it lay on the plane
    matrix: Array  # that turned and zoomed it

    def carried(self, point: Array) -> Array:
        """Where a (row, col) of the pattern has come to lie on the plane."""
        return np.asarray(self.corner + self.centre + self.matrix @ (point - self.pivot))


def transformed(pattern: Floats, degrees: float, scale: float) -> Transformed:
    """Turned and zoomed about the middle of its bounding rectangle, so that a shifted pattern gives the same t.

    The canvas's pixels are the pattern's own after the nearest quarter turn, which is therefore exact.
    """
    content, first = cropped(pattern)
    size = np.array(content.shape)
    if scale < 1:  # or thin lines would break up
        content = ndimage.gaussian_filter(
            np.pad(content, margin := math.ceil(1 / scale)), 0.4 * math.sqrt(scale**-2 - 1), mode="constant"
        )
        first, size = first - margin, size + 2 * margin
    parity = (size[::-1] if math.floor(degrees / 90 + 0.5) % 2 else size) % 2
    shape = 2 * np.ceil(np.abs(turning(degrees, scale)) @ (size + 1) / 2).astype(int) + parity
    back, centre = turning(-degrees, 1 / scale), (shape - 1) / 2
    values = ndimage.affine_transform(
        content, back, (size - 1) / 2 - back @ centre, tuple(shape), order=1, mode="grid-constant"
    )
    return Transformed(values, first + (size - shape) // 2, centre, first + (size - 1) / 2, turning(degrees, scale))


def window_profile(comparison: Comparison, side: int) -> Floats:
    """The (side, side) weights of a window."""
    x = (np.arange(side) + 0.5) / side - 0.5
    profiles = {"flat": np.ones(side), "hann": np.cos(math.pi * x) ** 2, "gaussian": np.exp(-8 * x**2)}
    weights = profiles[comparison.profile if comparison.window else "flat"]
    return np.outer(weights, weights).astype(np.float32)


def windows(comparison: Comparison) -> Array:
    """(windows, 3): each one's first row, first column and side. Those of one size follow each other row by row."""
    return np.array([(row, col, side) for side, corners in comparison.grids for row in corners for col in corners])


def details(pattern: Floats, comparison: Comparison) -> tuple[Floats, Array]:
    """w_k: (windows, side, side) values, and each window's first (row, col). Smaller ones are filled up with zeros."""
    places, largest = windows(comparison), comparison.grids[0].side
    values = np.zeros((len(places), largest, largest), np.float32)
    for side, _ in comparison.grids:
        has_side = places[:, 2] == side
        cut = np.lib.stride_tricks.sliding_window_view(pattern, (side, side))[places[has_side, 0], places[has_side, 1]]
        values[has_side, :side, :side] = cut * window_profile(comparison, side)
    return values, places[:, :2]
