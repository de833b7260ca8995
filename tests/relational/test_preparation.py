"""A pattern does not depend on the pen, the size of the image, its tones or its margins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

import relational
from relational.strokes import Strokes
from relational.transformations import cropped

CAPITALS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # a tightly cropped I is a blank image
TONES = st.sampled_from([(255, 0), (0, 255), (60, 200), (170, 90)])  # of ink and paper
MARGINS = st.tuples(*[st.sampled_from([0, 0, 1, 7, 150])] * 4)
LETTER_H = [[(0.25, 0.15), (0.25, 0.85)], [(0.75, 0.15), (0.75, 0.85)], [(0.25, 0.5), (0.75, 0.5)]]


def penned(strokes, side, width):
    """The ink, from 0 to 1, of a round pen. Points are (x, y), as shares of the side."""
    pixels, distance = np.arange(side) + 1j * np.arange(side)[:, None], np.inf
    for stroke in strokes:
        points = np.array(stroke) @ [side, 1j * side]
        for start, step in zip(points, np.diff(points), strict=False):
            along = ((pixels - start) / step).real.clip(0, 1)
            distance = np.minimum(distance, np.abs(pixels - start - along * step))
    return (width / 2 + 0.5 - distance).clip(0, 1)


def polygon(sides, degrees):
    turns = np.radians(degrees) + 2 * np.pi * np.arange(sides + 1) / sides
    return [0.5 + 0.4 * np.column_stack([np.cos(turns), np.sin(turns)])]


def typed(letter, size, weight="normal"):
    file = font_manager.findfont(font_manager.FontProperties(family="DejaVu Sans", weight=weight))
    canvas = Image.new("L", (2 * size, 2 * size))
    ImageDraw.Draw(canvas).text((size // 2, size // 4), letter, 255, ImageFont.truetype(str(file), size))
    return np.asarray(canvas) / 255


def framed(ink, margins, tones=(255, 0)):
    """Cropped to the ink, and then given these margins."""
    ink = np.pad(cropped(ink)[0], np.reshape(margins, (2, 2)))
    return np.uint8(np.rint(tones[1] + (tones[0] - tones[1]) * ink))


def assert_same(first, second, least):
    found = relational.compare(first, second)
    assert found.similarity > least
    assert abs(found.angle) < 3
    return found


@pytest.mark.parametrize("degrees", [0, 20, 45])
@pytest.mark.parametrize("width", [2, 7, 20])
def test_a_bars_centre_line_has_its_place_and_length(degrees, width):
    step = 0.35 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    lines = Strokes.of(penned([[0.5 - step, 0.5 + step]], 200, width) > 0.49).centre_lines
    off_line = (np.argwhere(lines) - 100) @ [step[0], -step[1]] / 0.35
    assert np.average(np.abs(off_line), weights=lines[lines > 0]) < 0.7
    assert lines.sum() == pytest.approx(140, rel=0.2)  # counting its pixels would be 41% off at 45°


@pytest.mark.parametrize("sides", [3, 4, 5, 6])
def test_a_polygon_drawn_two_pixels_wide_has_its_symmetry(sides):
    ImageDraw.Draw(picture := Image.new("L", (400, 400), 255)).regular_polygon((200, 200, 160), sides, 0, None, 0, 2)
    assert relational.features(relational.prepare(np.asarray(picture)).values).symmetry == sides


@given(st.integers(3, 10), st.integers(0, 359), st.integers(60, 500), st.floats(0, 0.1), MARGINS, TONES)
def test_symmetry_holds_for_any_pen_size_margins_and_tones(sides, degrees, side, boldness, margins, tones):
    image = framed(penned(polygon(sides, degrees), side, max(boldness * side, 1)), margins, tones)
    assert relational.features(relational.prepare(image).values, rotations=1).symmetry == sides


@given(st.integers(50, 500), st.floats(0, 0.12), MARGINS, TONES)
def test_an_h_is_the_same_for_any_pen_size_margins_and_tones(side, boldness, margins, tones):
    image = framed(penned(LETTER_H, side, max(boldness * side, 1)), margins, tones)
    found = assert_same(penned(LETTER_H, 200, 4), image, 0.85)
    assert found.scale == pytest.approx(side / 200, rel=0.05)


@given(st.sampled_from(CAPITALS), st.sampled_from(["normal", "bold"]), st.integers(30, 300), MARGINS, TONES)
def test_margins_and_tones_do_not_change_a_typed_letter(letter, weight, size, margins, tones):
    ink = typed(letter, size, weight)
    assert_same(ink, framed(ink, margins, tones), 0.93)


def test_bold_letters_are_named_after_light_ones(tmp_path):
    for letter in "BDHKPRX":
        Image.fromarray(framed(typed(letter, 90), [9] * 4)).save(tmp_path / f"{letter}.png")
    examples = relational.Examples(tmp_path)
    bold = (framed(typed(letter, 60, "bold"), [0] * 4, (0, 255)) for letter in "BDHKPRX")
    assert "".join(examples.classify(each).best for each in bold) == "BDHKPRX"


def test_a_bold_letter_also_matches_its_outline():
    letter = typed("R", 300, "bold")
    assert_same(letter, np.hypot(*np.gradient(letter)) > 0.1, 0.85)


def test_a_hairline_in_a_large_image_and_a_small_letter_in_one_survive():
    small = penned(LETTER_H, 40, 2)
    hairline = Image.new("L", (3000, 3000))
    for stroke in LETTER_H:
        ImageDraw.Draw(hairline).line((3000 * np.ravel(stroke)).tolist(), 255)
    assert_same(small, np.asarray(hairline), 0.85)
    found = assert_same(small, np.pad(np.uint8(255 * small), ((900, 2000), (2500, 400))), 0.97)
    assert (found.dx, found.dy) == pytest.approx((2500, 900), abs=0.3)


@pytest.mark.parametrize(("letter", "order"), [("Q", 1), ("J", 1), ("O", 2), ("H", 2), ("Z", 2)])
def test_a_small_odd_part_breaks_a_symmetry(letter, order):
    assert relational.features(relational.prepare(framed(typed(letter, 40), (9,) * 4)).values).symmetry == order
