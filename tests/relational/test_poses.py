"""Poses and names: from where the activity lies, and refined by alignment."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import relational
from experiments.gluender.drawings import LETTER_B, LETTER_M, LETTER_W, RING, broken, drawn, random_polygon
from relational import alignment
from relational.activity import REACH
from relational.poses import every_pose
from relational.preparation import moments
from relational.relations import descriptions
from tests.support import TOYS, rows, run, toy


def apart(first, second):
    """In degrees."""
    return abs((first - second + 180) % 360 - 180)


def save(pattern, path):
    Image.fromarray(np.uint8(255 * pattern)).save(path)


def activity_of(pattern):
    return descriptions(pattern, "none", relational.Comparison())[0].activity


def test_the_similarity_of_activities_equals_its_formula():
    first, second = activity_of(drawn(LETTER_B)), activity_of(drawn(LETTER_W))
    poses = every_pose(np.array([1, 0.9j, -0.7 + 0.9j]), np.array([0, 3 - 2j]))
    rows, cols = np.indices(first.sections.shape[1:]) - REACH
    expected = np.zeros(len(poses))
    for index, (factor, landing) in enumerate(poses):
        for own, other, turn in zip(first.sections, second.sections, first.factors, strict=True):
            moved = factor * (rows + 1j * cols) + (turn - 1) * landing / first.spacing
            there = ndimage.map_coordinates(other, [moved.real + REACH, moved.imag + REACH], order=1)
            expected[index] += abs(factor) * np.sum(own * there)
    assert first.similarities(second, poses) == pytest.approx(expected, abs=1e-3)
    assert first.fits_on(first).best == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_the_activity_gives_the_pose_although_damage_moves_the_centroid(seed):
    rng = np.random.default_rng(seed)
    polygon, degrees = [random_polygon(rng)], rng.uniform(0, 360)
    first, whole = drawn(polygon), drawn(polygon, degrees, (3, -2))
    found = relational.compare(first, broken(whole, rng), "none", refine=False)
    assert apart(found.angle, degrees) < 3
    assert found.scale == pytest.approx(1, abs=0.05)
    assert (found.dy, found.dx) == pytest.approx(moments(whole)[0] - moments(first)[0], abs=1)


def test_an_m_is_a_w_turned_without_any_alignment(monkeypatch):
    monkeypatch.delattr(alignment, "aligned")
    assert apart(relational.compare(drawn(LETTER_W), drawn(LETTER_M), refine=False).angle, 180) < 2


def test_the_comparator_and_the_windows_shape_the_unrefined_answer(tmp_path):
    save(drawn(LETTER_W), tmp_path / "W.png")
    save(drawn(LETTER_M, 20), tmp_path / "M.png")
    choices = (), ("--comparator", "squared"), ("--comparator", "product"), ("--window-sizes", 2)
    found = [rows("relational", "compare", "--no-refine", *each, "W.png", "M.png", cwd=tmp_path)[0] for each in choices]
    assert len({each["similarity"] for each in found}) == len(choices)
    assert max(apart(each["angle"], 200) for each in found) < 4


def test_a_global_comparison_without_alignment_is_warned_of(probes):
    image = probes / "car/4.png"
    assert "too little activity" in run("relational", "compare", "--no-refine", "--window", 0, image, image).stderr


@pytest.mark.parametrize("options", [{"window": 0}, {"rotations": 1}, {"plane": 96}, {"preset": "optical"}], ids=str)
def test_alignment_finds_the_pose_whatever_the_comparison(options):
    assert apart(relational.compare(drawn(LETTER_B), drawn(LETTER_B, 143), **options).angle, 143) < 2


@pytest.mark.parametrize("refine", [True, False])
def test_of_turns_that_fit_alike_the_smallest_is_given(refine):
    cross = [[(-20, 0), (20, 0)], [(0, -20), (0, 20)]]
    assert relational.compare(drawn(cross), drawn(cross, 200), refine=refine).angle == pytest.approx(20, abs=2)


def test_the_activity_names_broken_outlines_that_gamma_does_not(tmp_path):
    rng = np.random.default_rng(7)
    polygons = {name: [random_polygon(rng)] for name in "abcdefghij"}
    for name, polygon in polygons.items():
        save(drawn(polygon), tmp_path / f"{name}.png")
    examples = relational.Examples(tmp_path, refine=False)
    answers = {
        name: examples.classify(broken(drawn(each, rng.uniform(0, 360)), rng)) for name, each in polygons.items()
    }
    assert sum(answer.best == name for name, answer in answers.items()) >= 9
    assert sum(answer.nearest == name for name, answer in answers.items()) <= 7


@pytest.mark.parametrize("refine", [True, False])
@settings(max_examples=12)
@given(st.integers(-179, 180), st.floats(0.7, 1.6))
def test_compare_recovers_a_planted_turn_scale_and_shift(refine, degrees, scale):
    first = Image.fromarray(np.pad(np.uint8(255) * ndimage.binary_fill_holes(toy("boat") > 8), 40))
    second = np.asarray(
        first.resize((round(208 * scale),) * 2, Image.Resampling.BICUBIC).rotate(degrees, Image.Resampling.BICUBIC)
    )
    padded = np.pad(second, ((9, 0), (30, 0)))
    found, moved = (relational.compare(np.asarray(first), each, refine=refine) for each in (second, padded))
    assert apart(found.angle, degrees) < (2 if refine else 3)  # the activity's samples favour quarter turns
    assert found.scale == pytest.approx(scale, rel=0.03)
    assert (moved.dx - found.dx, moved.dy - found.dy) == pytest.approx((30, 9), abs=0.5)


@pytest.mark.parametrize("way", ["--refine", "--no-refine"])
def test_six_is_nine_turned_and_classify_tells_them_apart(way, tmp_path):
    six = [*[[(row / 2 + 7, col / 2) for row, col in RING[0]]], [(7, -7), (-8, -5), (-16, 4)]]
    (tmp_path / "examples").mkdir()
    for name, degrees in (("examples/6", 0), ("examples/9", 180), ("a", 12), ("b", 165)):
        Image.fromarray(255 - 255 * drawn(six, degrees).astype(np.uint8)).save(tmp_path / f"{name}.png")
    Image.fromarray(255 * drawn(LETTER_B).astype(np.uint8)).save(tmp_path / "examples/B.png")
    (found,) = rows("relational", "compare", way, "examples/6.png", "examples/9.png", cwd=tmp_path)
    assert abs(found["angle"]) > 177
    answers = rows("relational", "classify", way, "examples", "a.png", "b.png", cwd=tmp_path)
    assert [row["best"] for row in answers] == ["6", "9"]


def test_photographs_are_classified_at_any_turn(photos):
    examples = relational.Examples(photos, "photograph")
    turned = (Image.fromarray(toy(name)).rotate(130, Image.Resampling.BICUBIC, expand=True) for name in TOYS)
    assert [examples.classify(np.asarray(each)).best for each in turned] == list(TOYS)
