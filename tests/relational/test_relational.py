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
from common.errors import DylinkError
from experiments.gluender import ARM, BAR, LETTER_B, RING, drawn
from relational.transformations import transformed, window_profile
from tests.support import TOYS, refusal, rows, run, toy


def transcription(pattern, comparison, version):
    """The paper's formulas for one i: δ and α of each window k, by shift j."""
    side, margin, profile = len(pattern), 4 * len(pattern) + 8, window_profile(comparison)
    t = np.zeros((side + 2 * margin,) * 2)
    row, col = version.corner + margin
    t[row : row + version.values.shape[0], col : col + version.values.shape[1]] = version.values
    shifts = range(-3 * side, 3 * side + 1)
    compare = {"absolute": lambda s: np.abs(t - s), "squared": lambda s: (t - s) ** 2, "product": lambda s: t * s}[
        comparison.comparator
    ]
    for row, col in itertools.product(comparison.corners, repeat=2):
        window = np.zeros_like(pattern)
        window[row : row + len(profile), col : col + len(profile)] = profile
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
    window=st.sampled_from([0, 3]),
    profile=st.sampled_from(["flat", "hann", "gaussian"]),
    index=st.integers(0, 9),
)
def test_the_fast_path_equals_the_papers_formulas(comparator, seed, binary, window, profile, index):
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
        stride=2,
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
    assert (len(digital.gamma), len(digital.comparison.corners) ** 2, len(optical.gamma)) == (24, 81, 200)
    assert (optical.angles[optical.gamma.argmax()], optical.scales[optical.gamma.argmax()]) == (0, 1)
    assert np.abs(relational.features(drawn([BAR, ARM], 52, (3, -4))).normalised - digital.normalised).max() < 0.08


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


@given(st.integers(-179, 180), st.floats(0.7, 1.6))
def test_compare_recovers_a_planted_turn_scale_and_shift(degrees, scale):
    first = Image.fromarray(np.pad(np.uint8(255) * ndimage.binary_fill_holes(toy("boat") > 8), 40))
    second = np.asarray(
        first.resize((round(208 * scale),) * 2, Image.Resampling.BICUBIC).rotate(degrees, Image.Resampling.BICUBIC)
    )
    found, moved = (relational.compare(np.asarray(first), each) for each in (second, np.pad(second, ((9, 0), (30, 0)))))
    assert abs((found.angle - degrees + 180) % 360 - 180) < 2
    assert found.scale == pytest.approx(scale, rel=0.03)
    assert (moved.dx - found.dx, moved.dy - found.dy) == pytest.approx((30, 9), abs=0.5)


def test_six_is_nine_turned_and_classify_tells_them_apart(tmp_path):
    six = [*[[(row / 2 + 7, col / 2) for row, col in RING[0]]], [(7, -7), (-8, -5), (-16, 4)]]
    (tmp_path / "examples").mkdir()
    for name, degrees in (("examples/6", 0), ("examples/9", 180), ("a", 12), ("b", 165)):
        Image.fromarray(255 - 255 * drawn(six, degrees).astype(np.uint8)).save(tmp_path / f"{name}.png")
    Image.fromarray(255 * drawn(LETTER_B).astype(np.uint8)).save(tmp_path / "examples/B.png")
    (found,) = rows("relational", "compare", "examples/6.png", "examples/9.png", cwd=tmp_path)
    assert abs(found["angle"]) > 177
    assert [row["best"] for row in rows("relational", "classify", "examples", "a.png", "b.png", cwd=tmp_path)] == [
        "6",
        "9",
    ]


def test_photographs_are_classified_at_any_turn(photos):
    examples = relational.Examples(photos, "photograph")
    turned = (Image.fromarray(toy(name)).rotate(130, Image.Resampling.BICUBIC, expand=True) for name in TOYS)
    assert [examples.classify(np.asarray(each)).best for each in turned] == list(TOYS)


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
