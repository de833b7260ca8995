"""The taps that stand for the wavelets of each frequency.

A wavelet is separable, and its mirror image has the same factors. So the wavelets at θ and at 180° − θ
are four real filters: cosine or sine across, times cosine or sine down.

A long wavelet is a plain Gaussian blur followed by a narrower wavelet. The blur leaves so little detail
that the second needs a tap only every few pixels, the stride, and only every so many rows are computed.
Part of the blur down the columns is saved for the end, where it interpolates between those rows.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints
from gtvq import wavelets
from gtvq.classic.parameters import Filters

BLUR, SPREAD = 1.0, 0.8  # in strides: the widths of the blur down the columns, and of the interpolation
REACH = 3.9  # widths from which a Gaussian counts as 0
TUNED = 2, -1  # the weight of an orientation and of its two neighbours (2.1.5)
NEIGHBOURS = 6  # rows that the interpolation takes
BEFORE = NEIGHBOURS // 2 - 1  # of those lie before the pixel's own
DOWN_COS, DOWN_SIN, ACROSS_COS, ACROSS_SIN = range(4)


class Bands(NamedTuple):
    """One entry for each frequency. Taps run from the centre outwards, and are padded with zeros."""

    strides: Ints
    reaches: Ints  # the last tap
    taps: Floats  # (bands, angles from 0° to 90°, taps, DOWN_COS to ACROSS_SIN)
    interpolation: Floats  # (bands, rows past a computed one, NEIGHBOURS)
    tuning: Floats  # (2, 2): for the real and the imaginary part, the weight of an orientation and of its neighbours


@lru_cache(8)
def bands_of(filters: Filters) -> Bands:
    strides, taps, interpolation = [], [], []
    for wavelength in filters.wavelengths:
        width = wavelets.window(wavelength, filters.sigma)
        strides.append(stride := max(1, int(min(width / 2, wavelength / 8) + 1e-9)))
        taps.append(_taps(wavelength, filters.orientations, width, stride))
        distances = np.arange(stride)[:, None] - stride * (np.arange(NEIGHBOURS) - BEFORE)
        interpolation.append(stride * _gaussian(distances, SPREAD * stride))
    return Bands(
        np.array(strides, np.int32),
        np.array([len(each) - 1 for each in taps], np.int32),
        _stacked(taps).swapaxes(1, 2).copy(),
        _stacked(interpolation),
        np.outer((1, filters.complex), TUNED if filters.tuning else (1, 0)).astype(np.float32),
    )


@lru_cache(64)
def blur_of(stride: int) -> tuple[Floats, Floats]:
    """The blur's taps down and across, from the centre outwards."""
    down, across = (
        _gaussian(np.arange(int(REACH * width) + 1), width) if stride > 1 else np.ones(1)
        for width in (BLUR * stride, _whole_blur(stride))
    )
    return down.astype(np.float32), across.astype(np.float32)


def _whole_blur(stride: int) -> float:
    return math.hypot(BLUR, SPREAD) * stride if stride > 1 else 0.0


def _taps(wavelength: float, orientations: int, width: float, stride: int) -> Array:
    """(taps, angles, 4) of the narrower wavelet that makes the one of this `width` after the blur."""
    blur = _whole_blur(stride)
    narrower = math.sqrt(width**2 - blur**2)
    offsets, parts = np.arange(0, REACH * max(narrower, 1), stride), []
    for waves in wavelets.wave_vectors(wavelength, np.arange(orientations // 2 + 1), orientations):
        gain = stride * width / narrower * np.exp((waves * blur * width / narrower) ** 2 / 2)
        factor = gain * wavelets.factor(offsets, narrower, waves * (width / narrower) ** 2)
        parts += [factor.real, factor.imag]
    return np.stack(parts, axis=-1)


def _gaussian(offsets: Array, width: float) -> Array:
    return np.asarray(np.exp(-((offsets / width) ** 2) / 2) / (math.sqrt(2 * math.pi) * width))


def _stacked(arrays: list[Array]) -> Floats:
    stack = np.zeros((len(arrays), *max(each.shape for each in arrays)), np.float32)
    for row, each in zip(stack, arrays, strict=True):
        row[: len(each)] = each
    return stack
