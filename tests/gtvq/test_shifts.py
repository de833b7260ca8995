import numpy as np
import pytest

import gtvq
from common.numerics.arrays import Strips, unit
from gtvq.classic import shifts
from gtvq.classic.prefilters import laplacian_gain, plane_of
from tests.support import texture


def pattern(degrees=0.0, size=1.0, side=129):
    """Three unlike blobs round the middle, turned counter-clockwise as displayed."""
    down, across = np.indices((side, side)) - (side - 1) / 2
    points = (across - 1j * down) * np.exp(-1j * np.radians(degrees)) / size
    blobs = [np.exp(-(np.abs(points - centre) ** 2) / width**2) for centre, width in ((3, 3), (-2 + 8j, 4), (-14, 7))]
    return (sum(blobs) / 2).astype(np.float32)[..., None]


def middle(block):
    row, col = np.array(block.jets.shape[:2]) // 2
    return block.features(slice(row, row + 1))[0, col]


@pytest.mark.parametrize("degrees", [30, 90, -150, 180, 17, -100])
def test_turning_the_jets_undoes_turning_the_image(degrees):
    upright, block = middle(gtvq.decompose(pattern())), gtvq.decompose(pattern(degrees))
    assert middle(shifts.turned(block, degrees)) @ upright > 0.995
    assert middle(block) @ upright < 0.95


def test_a_step_of_orientation_only_reorders_and_conjugates():
    block = gtvq.decompose(texture(20, 30))
    expected = np.concatenate([block.jets[..., -1:].conj(), block.jets[..., :-1]], axis=-1)
    np.testing.assert_allclose(shifts.turned(block, 30).jets, expected, atol=1e-3)


@pytest.mark.parametrize("size", [0.5, 0.75, 2])
def test_jets_at_another_size_undo_that_size(size):
    usual, scene = gtvq.decompose(pattern(side=120)), pattern(size=size, side=round(120 * size))
    block = shifts.block_at_size(scene, gtvq.Filters(), size)
    assert block.bank == usual.bank
    assert middle(block) @ middle(usual) > 0.98
    assert middle(gtvq.decompose(scene)) @ middle(usual) < 0.95


def test_a_wave_of_half_the_length_is_heard_as_loudly_at_half_size():
    def wave(length):
        return np.tile(
            0.5 + 0.4 * np.cos(2 * np.pi * np.arange(8 * length) / length, dtype=np.float32), (8 * length, 1)
        )

    usual = gtvq.decompose(wave(8)).jets[32, 32, 3, 0]
    halved = shifts.block_at_size(wave(4)[..., None], gtvq.Filters(), 0.5).jets[32, 32, 3, 0]
    assert abs(halved) == pytest.approx(abs(usual), rel=0.05)


def test_half_size_reads_one_frequency_further_along():
    pixels = pattern(size=0.5, side=64)
    shifted = gtvq.decompose(pixels).jets[:, :, 1:].reshape(-1, 4, 6)
    fine = shifts.block_at_size(pixels, gtvq.Filters(), 0.5).jets[:, :, :4]
    coarse = fine.reshape(64, 2, 64, 2, 4, 6).mean(axis=(1, 3)).reshape(-1, 4, 6)
    for frequency in range(4):
        first, second = (unit(jets[:, frequency].ravel().view(np.float32)) for jets in (shifted, coarse))
        assert first @ second > 0.99


def test_a_large_image_is_shifted_in_strips_to_the_same_jets(monkeypatch):
    pixels = texture(40, 50)[..., None]
    whole = shifts.turned(shifts.block_at_size(pixels, gtvq.Filters(), 0.5), 45).jets
    monkeypatch.setattr(shifts, "CLASSIC_SIDE", 16)
    strips = shifts.turned(shifts.block_at_size(pixels, gtvq.Filters(), 0.5), 45).jets
    assert isinstance(strips, Strips)
    np.testing.assert_allclose(np.concatenate([strips[:33], strips[33:]]), whole, atol=1e-2)


def test_the_laplacians_gain_is_that_of_the_mask():
    down, across = np.indices((32, 32))
    wave = np.cos(0.3 * down + 0.7 * across).astype(np.float32)
    np.testing.assert_allclose(plane_of(wave, True)[2:30, 2:30], laplacian_gain(0.3, 0.7) * wave[2:30, 2:30], atol=1e-4)
