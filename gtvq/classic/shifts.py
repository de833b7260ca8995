"""Jets shifted along orientation and frequency, which undoes a turn and a change of size (6.2.5)."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from common.blocks import Block
from common.errors import ParameterError
from common.files.images import Pixels
from common.numerics.arrays import Array, Complexes, Floats, Strips
from common.views import CLASSIC_SIDE
from gtvq import wavelets
from gtvq.classic.morlet import bank_of, block_of
from gtvq.classic.parameters import SHORTEST_WAVELENGTH, Filters
from gtvq.classic.prefilters import laplacian_gain

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LOBES = 3  # of the sinc on each side, in interpolation between pixels


def turned(block: Block, degrees: float) -> Block:
    """The jets that an object turned counter-clockwise by `degrees` would have if it were upright.

    Every jet stays at its pixel.
    """
    if not degrees:
        return block
    mixture = _orientation_shift(block.bank.orientations, degrees)

    def rows_of(start: int, stop: int) -> Array:
        jets = block.jets[start:stop]
        parts = jets.view(np.float32).reshape(-1, len(mixture))
        return np.asarray((parts @ mixture).view(np.complex64).reshape(jets.shape))

    jets = Strips(block.jets.shape, np.dtype(np.complex64), rows_of)
    return replace(block, jets=jets if isinstance(block.jets, Strips) else jets[:])


def _orientation_shift(count: int, degrees: float) -> Floats:
    """The (2·count, 2·count) matrix for one frequency's responses, real and imaginary parts in turn.

    new(φ) = old(φ − degrees). A half turn conjugates a response, so `count` orientations give 2·count round the
    circle. Between those the Fourier series interpolates; a whole number of steps only reorders and conjugates.
    """
    harmonics = np.arange(count + 1)
    weights = np.fft.irfft(np.exp(-1j * harmonics * math.radians(degrees)), 2 * count)
    old, new = np.indices((count, count))
    direct = weights[(new - old) % (2 * count)]
    conjugated = weights[(new - old + count) % (2 * count)]
    mixture = np.zeros((2 * count, 2 * count), np.float32)
    mixture[::2, ::2] = direct + conjugated
    mixture[1::2, 1::2] = direct - conjugated
    return mixture


def block_at_size(pixels: Pixels, filters: Filters, size: float) -> Block:
    """The jets that an object of `size` times its usual size would have at the usual size.

    They are those of `size` times each wavelength: at a half, one octave further along the frequency axis. They are
    read every `size` pixels, so that nodes can lie as finely on the object as they did on its model. The block keeps
    the name of the usual bank, so that the usual map labels it.
    """
    if filters.wavelength * size < SHORTEST_WAVELENGTH:
        raise ParameterError(f"--sizes needs wavelengths of {SHORTEST_WAVELENGTH / size:.3g} pixels or more")
    rows, cols = pixels.shape[:2]
    in_strips = rows * cols > CLASSIC_SIDE**2
    if size == 1:
        return block_of(pixels, filters, "", "", in_strips)
    shifted = replace(filters, wavelength=filters.wavelength * size, normalize=False)
    block = block_of(pixels, shifted, "", "", in_strips)
    jets = _resampled(block.jets, size, (_gains(filters) / _gains(shifted)).astype(np.float32))
    return replace(block, bank=bank_of(filters), jets=jets if in_strips else jets[:])


def _resampled(jets: Complexes | Strips, spacing: float, factors: Floats) -> Strips:
    """The jets at about every `spacing` pixels, times (frequency, orientation) `factors`."""
    rows, cols, *jet = jets.shape
    down, across = _interpolation(rows, spacing), _interpolation(cols, spacing)

    def rows_of(start: int, stop: int) -> Array:
        weights = down[start:stop]
        needed = slice(int(weights.indices.min()), int(weights.indices.max()) + 1)
        source = jets[needed] * factors
        tall = weights[:, needed] @ source.view(np.float32).reshape(len(source), -1)
        wide = np.stack([across @ row.reshape(cols, -1) for row in tall])
        return wide.view(np.complex64).reshape(len(wide), -1, *jet)

    return Strips((down.shape[0], across.shape[0], *jet), np.dtype(np.complex64), rows_of)


def _interpolation(count: int, spacing: float) -> "csr_array[np.float32]":
    """(samples, count) Lanczos weights, for samples that span `count` pixels evenly. The border is continued."""
    from scipy.sparse import csr_array

    samples = max(round(count / spacing), 1)
    centres = (np.arange(samples)[:, None] + 0.5) * count / samples - 0.5
    taps = np.floor(centres).astype(np.intp) + np.arange(1 - LOBES, 1 + LOBES)
    weights = np.sinc(taps - centres) * np.sinc((taps - centres) / LOBES)
    weights /= weights.sum(axis=1, keepdims=True)
    places = np.arange(samples).repeat(2 * LOBES), taps.clip(0, count - 1).ravel()
    return csr_array((weights.astype(np.float32).ravel(), places), (samples, count))


def _gains(filters: Filters) -> Array:
    """(frequencies, orientations): each filter's response to its own wave, up to a common factor.

    It is the window's area times the Laplacian's gain, which falls short of |k|² at the shortest wavelengths.
    """
    wavelengths, count = np.array(filters.wavelengths)[:, None], filters.orientations
    if not filters.laplacian:
        return np.asarray(wavelengths**2)
    waves = [wavelets.wave_vectors(wavelength, np.arange(count), count) for wavelength in filters.wavelengths]
    return np.asarray(wavelengths**2 * [laplacian_gain(*each) for each in waves])
