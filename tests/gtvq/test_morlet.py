import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

import avq
import gtvq
from common import store
from common.blocks import NO_LABEL, Block
from common.errors import ParameterError
from common.files import hdf5
from common.files.reading import read_image
from common.numerics import arrays
from gtvq.classic import morlet, quantisation, selection
from tests.support import toy


def direct(image, filters):
    """Eq. 2.1 and 2.2 as they are written."""
    mask = -np.ones((5, 5))
    mask[2, 2] = 24
    plane = ndimage.convolve(image.astype(float), mask, mode="nearest") if filters.laplacian else image
    count = filters.orientations
    jets = np.empty((*image.shape, filters.frequencies, count + 2), complex)
    for frequency, wavelength in enumerate(filters.wavelengths):
        k = 2 * math.pi / wavelength
        reach = math.ceil(6 * filters.sigma / k)
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        padded = np.pad(plane, reach, "constant" if filters.pad else "wrap")
        for index, angle in enumerate(np.arange(-1, count + 1) * math.pi / count):
            wavelet = np.exp(
                -(x * x + y * y) * k * k / (2 * filters.sigma**2) + 1j * k * (x * math.cos(angle) + y * math.sin(angle))
            )
            jets[:, :, frequency, index] = signal.fftconvolve(
                padded, wavelet if filters.complex else wavelet.real, "valid"
            )
    return 2 * jets[..., 1:-1] - jets[..., :-2] - jets[..., 2:] if filters.tuning else jets[..., 1:-1]


def test_every_standard_filter_is_within_half_a_percent_of_direct_convolution():
    image = toy("car") / np.float32(255)
    jets, expected = gtvq.decompose(image).jets, direct(image, gtvq.Filters())
    assert jets.dtype == np.complex64
    assert jets.shape == (128, 128, 5, 6)
    assert (np.abs(jets - expected).max(axis=(0, 1)) < 0.005 * np.abs(expected).max(axis=(0, 1))).all()


@given(
    st.tuples(st.integers(1, 150), st.integers(1, 70)),
    st.fixed_dictionaries(
        {
            "orientations": st.integers(1, 13),
            "frequencies": st.integers(1, 4),
            "wavelength": st.floats(2.5, 9),
            "step": st.floats(1.2, 2),
            "sigma": st.floats(0.8, 4),
            "complex": st.booleans(),
            "pad": st.booleans(),
            "tuning": st.booleans(),
            "laplacian": st.booleans(),
        }
    ),
)
def test_any_filters_match_direct_convolution(shape, options):
    image = np.random.default_rng(0).random(shape).astype(np.float32)
    expected = direct(image, gtvq.Filters(**options))
    # Real, tuned or wrapped responses can cancel, so the yardstick is each frequency's plain response.
    plain = direct(image, gtvq.Filters(**options | {"complex": True, "tuning": False, "pad": True}))
    scale = np.maximum(np.abs(expected), np.abs(plain)).max(axis=(0, 1, 3), keepdims=True) + 0.1
    jets = gtvq.decompose(image, **options).jets
    assert (np.abs(jets - expected) < 0.015 * scale).all()
    strip = slice(shape[0] // 3, shape[0] - shape[0] // 7)
    tiled = morlet.block_of(read_image(image), gtvq.Filters(**options), "", "", in_strips=True)
    np.testing.assert_array_equal(tiled.jets[strip], jets[strip])


@pytest.mark.parametrize("orientation", range(6))
def test_a_grating_excites_its_own_filter(orientation):
    y, x = np.indices((96, 96))
    angle = orientation * math.pi / 6
    grating = 0.5 + 0.5 * np.cos(2 * math.pi / 8 * (x * math.cos(angle) + y * math.sin(angle)))
    assert np.abs(gtvq.decompose(grating).jets[48, 48, 3]).argmax() == orientation


def test_a_plain_backdrop_draws_no_edge():
    assert not gtvq.decompose(np.full((40, 50), 0.83)).jets.any()


def test_strips_give_the_same_files_as_the_whole(tmp_path, monkeypatch):
    whole = gtvq.decompose(toy("boat"))
    map = avq.train(gtvq.select(whole), avq.Learning(size=4, iterations=500))
    jets, features = gtvq.select(whole), gtvq.quantize(whole, map)
    monkeypatch.setattr(arrays, "STRIP_BYTES", 13 * 128 * 240)
    monkeypatch.setattr(hdf5, "WORTH_MAPPING", 0)
    store.write(tmp_path / "b.h5", morlet.block_of(read_image(toy("boat")), gtvq.Filters(), "", "", in_strips=True))
    with store.opened(tmp_path / "b.h5") as file:
        tiled = file.read(Block, streaming=True)
        assert isinstance(tiled.jets, arrays.Strips)
        np.testing.assert_array_equal(tiled.jets[:], whole.jets)
        np.testing.assert_array_equal(gtvq.select(tiled).jets, jets.jets)
        again = gtvq.quantize(tiled, map)
    for name in ("labels", "error", "continuity", "saliency"):
        np.testing.assert_array_equal(getattr(again, name), getattr(features, name))


def test_a_normalised_block_has_unit_jets_and_the_same_features():
    plain, normalised = gtvq.decompose(toy("shoe")), gtvq.decompose(toy("shoe"), normalize=True)
    np.testing.assert_allclose(np.linalg.norm(normalised.jets, axis=(2, 3)), 1, atol=1e-5)
    np.testing.assert_allclose(normalised.saliency, plain.saliency, rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(normalised.features(slice(60, 62)), plain.features(slice(60, 62)), atol=1e-5)


def test_saliency_takes_the_high_frequencies_and_jets_the_low():
    block = gtvq.decompose(toy("shoe"))
    np.testing.assert_allclose(block.saliency, np.linalg.norm(block.jets[:, :, 1:], axis=(2, 3)), rtol=1e-5)
    low = block.jets[64, 64, :4].ravel()
    np.testing.assert_allclose(
        block.features(slice(64, 65))[0, 64], np.r_[low.real, low.imag] / np.linalg.norm(low), atol=1e-6
    )


@given(st.floats(1, 3.5), st.integers(1, 6), st.integers(2, 6))
def test_continuity_is_equation_3_1(radius, rows, cols):
    jets = arrays.unit(np.random.default_rng(1).normal(size=(rows, cols, 5)))
    for here, value in np.ndenumerate(quantisation.continuity(jets, radius)):
        near = [jets[there] @ jets[here] for there in np.ndindex(rows, cols) if 0 < math.dist(here, there) <= radius]
        assert value == pytest.approx(np.mean(near), abs=1e-5)


def test_labels_are_the_nearest_vectors_above_the_threshold():
    block = gtvq.decompose(toy("car"))
    map = avq.train(gtvq.select(block), avq.Learning(size=5, iterations=1000))
    features = gtvq.quantize(block, map, gtvq.Quantisation(threshold=40))
    labelled = features.labels != NO_LABEL
    np.testing.assert_array_equal(labelled, block.saliency >= arrays.percent_of_range(block.saliency, 40))
    distances = np.linalg.norm(block.features(slice(None))[labelled][:, None] - map.units, axis=2)
    np.testing.assert_allclose(features.error[labelled], distances.min(axis=1), atol=1e-5)
    np.testing.assert_allclose(
        distances[np.arange(len(distances)), features.labels[labelled]], distances.min(axis=1), atol=1e-5
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"by": "threshold"}, [[2, 2], [10, 10], [10, 11], [10, 13]]),
        ({"by": "maxima"}, [[2, 2], [10, 10]]),
        ({"by": "maxima", "min_distance": 2}, [[2, 2], [10, 10], [10, 13]]),
        ({"by": "maximum"}, [[2, 2]]),
        ({"by": "maximum", "radius": 5}, [[10, 10]]),
    ],
)
def test_jets_are_selected_as_appendix_g_says(options, expected):
    saliency = np.zeros((21, 21), np.float32)
    saliency[[2, 10, 10, 10, 18], [2, 10, 11, 13, 18]] = 1, 0.9, 0.8, 0.7, 0.4
    assert selection.chosen_points(saliency, gtvq.Selection(**options)).tolist() == expected


@pytest.mark.parametrize(
    "options", [{"orientations": 100, "frequencies": 6}, {"frequencies": 40}, {"jets_from": 9}, {"sigma": math.nan}]
)
def test_impossible_filters_are_refused(options):
    with pytest.raises(ParameterError):
        gtvq.Filters(**options)
