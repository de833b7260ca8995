"""The Morlet wavelet of Eq. 2.1, as the two one-dimensional factors that every filter here is made of."""

import math

import numpy as np

from common.numerics.arrays import Array


def wave_vectors(wavelength: float, orientations: Array, count: int) -> tuple[Array, Array]:
    """The row and column parts of k. Orientation o of n points o·180°/n from the columns towards the rows."""
    angles, length = orientations * math.pi / count, 2 * math.pi / wavelength
    return length * np.sin(angles), length * np.cos(angles)


def window(wavelength: float, sigma: float) -> float:
    """Σ = σ/|k|, in pixels."""
    return sigma * wavelength / (2 * math.pi)


def factor(offsets: Array, width: float, waves: Array) -> Array:
    """Eq. 2.1 along one axis: (offsets, waves) values of exp(−x²/2Σ² + jxk)."""
    x = np.asarray(offsets, np.float64)[..., None]
    return np.asarray(np.exp(-(x**2) / (2 * width**2) + 1j * x * waves))
