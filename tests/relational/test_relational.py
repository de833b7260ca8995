import csv
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage

import relational
from common import store
from common.errors import DylinkError
from experiments.gluender.drawings import ARM, BAR, LETTER_B, RING, drawn
from relational.invariants import Features
from relational.transformations import transformed, window_profile, windows
from tests.support import ROOT, refusal, rows, run, toy


def transcription(pattern, comparison, version):
    """The paper's formulas for one i: δ and α of each window k, by shift j."""
    side, margin = len(pattern), 4 * len(pattern) + 8
    t = np.zeros((side + 2 * margin,) * 2)
    row, col = version.corner + margin
    t[row : row + version.values.shape[0], col : col + version.values.shape[1]] = version.values
    shifts = range(-3 * side, 3 * side + 1)
    compare = {"absolute": lambda s: np.abs(t - s), "squared": lambda s: (t - s) ** 2, "product": lambda s: t * s}[
        comparison.comparator
    ]
    for row, col, size in windows(comparison):
        window = np.zeros_like(pattern)
        window[row : row + size, col : col + size] = window_profile(comparison, size)
        w = np.pad(pattern * window, margin)
        delta = np.array([[compare(np.roll(w, (y, x), (0, 1))).sum() for x in shifts] for y in shifts])
        yield delta, delta if comparison.comparator == "product" else np.maximum(compare(0).sum() - delta, 0)


def assert_section(section, expected, side):
    row, col = section.first + 3 * side
    np.testing.assert_allclose(
        section.values, expected[row : row + section.values.shape[0], col : col + section.values.shape[1]], atol=1e-4
    )


@pytest.mark.parametrize("comparator", ["absolute", "squared", "product"])
@given(
    seed=st.integers(0, 999),
    binary=st.booleans(),
    window_and_sizes=st.sampled_from([(0, 1), (3, 1), (4, 2)]),
    profile=st.sampled_from(["flat", "hann", "gaussian"]),
    index=st.integers(0, 9),
)
def test_the_fast_path_equals_the_papers_formulas(comparator, seed, binary, window_and_sizes, profile, index):
    window, sizes = window_and_sizes
    rng = np.random.default_rng(seed)
    pattern = (rng.random((5, 5)) < 0.5) * (1.0 if binary else rng.random((5, 5)))
    pattern[2, 2] = 1
    features = relational.features(
        pattern,
        plane=5,
        rotations=5,
        scales=2,
        smallest=0.8,
        largest=1.3,
        window=window,
        window_sizes=sizes,
        stride=2 * sizes,
        profile=profile,
        comparator=comparator,
    )
    deltas, alphas = zip(*transcription(pattern, features.comparison, features.version(index)), strict=True)
    assert features.gamma[index] == pytest.approx(sum(alphas).max(), abs=1e-4)
    assert_section(features.beta(index), sum(alphas), 5)
    assert_section(features.delta(index, seed % len(deltas)), deltas[seed % len(deltas)], 5)
    assert_section(features.alpha(index, seed % len(deltas)), alphas[seed % len(deltas)], 5)


def test_transformations_turn_counter_clockwise_and_lose_nothing():
    pattern = np.random.default_rng(0).random((9, 6)).astype(np.float32) + 0.1
    np.testing.assert_allclose(transformed(pattern, 90, 1).values[1:-1, 1:-1][:6, :9], np.rot90(pattern), atol=1e-6)
    for degrees, scale in ((45, 1), (200, 2), (10, 0.5)):
        assert transformed(pattern, degrees, scale).values.sum() == pytest.approx(scale**2 * pattern.sum(), rel=0.03)


@given(st.integers(0, 999), st.integers(0, 3), st.integers(-1, 1), st.integers(-1, 1))
def test_gamma_ignores_quarter_turns_and_shifts_by_the_stride(seed, quarters, down, across):
    rng, pattern = np.random.default_rng(seed), np.zeros((64, 64))
    pattern[18:43, 20:46] = rng.random((25, 26)) * (rng.random((25, 26)) < 0.2)
    moved = np.roll(np.rot90(pattern, quarters), (6 * down, 6 * across), (0, 1))
    np.testing.assert_allclose(
        relational.features(moved).gamma, relational.features(pattern).gamma, rtol=1e-4, atol=1e-4
    )


def test_the_two_experiments():
    digital, optical = (relational.features(drawn([BAR, ARM]), preset) for preset in ("digital", "optical"))
    assert (len(digital.gamma), digital.comparison.windows, len(optical.gamma)) == (24, 81, 200)
    assert (optical.angles[optical.gamma.argmax()], optical.scales[optical.gamma.argmax()]) == (0, 1)
    assert np.abs(relational.features(drawn([BAR, ARM], 52, (3, -4))).normalised - digital.normalised).max() < 0.08


def test_further_windows_have_half_the_side_and_half_the_stride():
    places = windows(relational.Comparison(window_sizes=2)).tolist()
    assert places[:2] + places[80:83] + places[-1:] == [
        [0, 0, 16], [0, 6, 16], [48, 48, 16], [1, 1, 8], [1, 4, 8], [55, 55, 8]
    ]  # fmt: skip


def test_mixed_windows_are_stored_shown_and_checked(probes, tmp_path):
    features = "relational", "features", probes / "car/4.png", "-o", tmp_path / "f.h5"
    run(*features, "--window-sizes", 2)
    assert rows("relational", "info", tmp_path / "f.h5")[0]["windows"] == 9**2 + 19**2
    run("relational", "show", tmp_path / "f.h5", "-o", tmp_path / "f.png", "-k", 300)
    assert "--window-sizes has no effect" in run(*features, "--window-sizes", 2, "--window", 0).stderr
    assert "at least 8" in refusal(*features, "--window-sizes", 3, "--window", 6, status=2)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_file_without_window_sizes_has_one_and_its_sections_give_its_gamma(version):
    stored = store.read(ROOT / "tests/formats" / version / "relational.h5", Features)
    assert stored.comparison == relational.Comparison()
    assert [stored.beta(index).values.max() for index in range(24)] == pytest.approx(stored.gamma, rel=1e-4)


@pytest.mark.parametrize("order", [2, 3, 4, 5, 6, 7])
def test_symmetry_is_read_from_gamma(order):
    turns = np.arange(2 * order) * math.pi / order + 0.2
    points = 150 + 150j + np.tile([130, 55], order) * np.exp(1j * turns)
    ImageDraw.Draw(star := Image.new("L", (300, 300))).polygon([(point.real, point.imag) for point in points], 255)
    assert relational.features(relational.prepare(np.asarray(star)).values).symmetry == order


@pytest.mark.parametrize(("sides", "radius"), list(itertools.product((8, 9, 10, 12), (60, 140))))
def test_a_polygon_that_is_nearly_round_keeps_its_order(sides, radius):
    ImageDraw.Draw(picture := Image.new("L", (300, 300))).regular_polygon((150, 150, radius), sides, 11, 255)
    assert relational.features(relational.prepare(np.asarray(picture)).values).symmetry == sides


def test_a_ring_is_circular_and_a_letter_is_not():
    assert [relational.features(relational.prepare(drawn(each)).values).symmetry for each in (RING, LETTER_B)] == [0, 1]


def test_a_silhouette_its_negative_and_its_outline_give_one_pattern():
    shape = ndimage.binary_fill_holes(np.asarray(Image.fromarray(toy("shoe")).resize((500, 500))) > 8)
    outline = ndimage.binary_dilation(shape, iterations=2) ^ ndimage.binary_erosion(shape, iterations=2)
    for other in (~shape, ~outline, shape[::4, ::4]):
        found = relational.compare(shape, other)
        assert found.similarity > 0.85
        assert abs(found.angle) < 2


def test_features_go_to_files_tables_and_pictures(probes, tmp_path):
    run("relational", "features", probes, "-o", tmp_path / "all.csv", "--rotations", 8)
    table = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    expected = relational.features(relational.prepare(probes / "boat/4.png").values, rotations=8).gamma
    assert [float(table[0][f"gamma_{45 * turn}"]) for turn in range(8)] == pytest.approx(expected, rel=1e-5)
    run("relational", "features", probes / "car/4.png", "-o", tmp_path / "f.h5", "--preset", "optical", "--scales", 2)
    assert rows("relational", "info", tmp_path / "f.h5")[0]["transformations"] == 40
    run("relational", "show", tmp_path / "f.h5", "-o", tmp_path / "f.png", "-i", 3, "-k", 40)
    assert "too large" in refusal(
        "relational", "features", probes / "car/4.png", "-o", tmp_path / "g.h5", "--prepare", "none"
    )


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [(np.zeros((9, 9)), "empty"), (np.ones((65, 9)), "too large"), (-np.eye(9), "negative"), (np.ones(9), "2D")],
)
def test_unusable_patterns_are_named(pattern, cause):
    with pytest.raises(DylinkError, match=cause):
        relational.features(pattern)
