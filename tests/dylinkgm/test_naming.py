"""The score: what gets a name, and what stays unknown."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from dylinkgm import Gallery, PoseMethod
from dylinkgm.pose.parameters import Rules, Twins
from experiments.packs import pack
from experiments.toys import scenes
from tests.drawn import arrays, clutter, cut_out, on, room
from tests.support import run


def answer(gallery, image, **options):
    return gallery.recognize(np.asarray(image), **options)


@pytest.fixture(scope="module")
def packs():
    return Gallery.enroll(arrays({f"pack{seed}": pack(seed) for seed in range(6)}), whole=True)


@pytest.mark.parametrize("count", [1, 2, 40])
def test_one_threshold_serves_a_gallery_of_any_size(count):
    gallery = Gallery.enroll(arrays({f"pack{seed}": pack(seed) for seed in range(count)}), whole=True)
    assert answer(gallery, on(clutter(0), pack(0), degrees=25, scale=0.8)).label == "pack0"
    assert [answer(gallery, on(clutter(seed), shown)).label for seed, shown in enumerate(map(cut_out, range(4)))] == [
        None
    ] * 4


def test_the_score_is_the_manuals_formula():
    gallery = Gallery.enroll(arrays({"toy": [on(room(turn), cut_out(1, turn), scale=1.5) for turn in (0, 170)]}))
    (match,) = gallery.matches(np.asarray(on(room(5), cut_out(1, 20), scale=1.3)))
    cues, signs = match.verdict.winner.cues, match.verdict.signs
    activity = np.dot(cues, [3.1, -0.8, 1.5, 4, 9.8, 1.2])
    assert (signs.guessed, signs.views) == (1, np.log(2))
    terms = [1, np.log(activity - 7 + 2), match.recognition.coverage, cues.colour_agreement, signs.slant, 1, np.log(2)]
    log_odds = np.dot(terms, [-6.6, 2.8, 10, 0.8, 3, 2.3, -0.8])
    assert np.log(match.verdict.score / (1 - match.verdict.score)) == pytest.approx(log_odds, abs=0.01)


def test_best_does_not_depend_on_the_threshold(packs):
    image = on(on(room(0), pack(1), (180, 240), scale=0.5), pack(2), (420, 240))
    answers = [answer(packs, image, threshold=each) for each in (0, 0.5, 1)]
    assert len({(each.best, each.score, each.x, each.candidates) for each in answers}) == 1
    assert answers[0].label == answers[0].best


def test_the_most_prominent_object_is_best_though_a_smaller_one_is_clearer(packs):
    worn = on(pack(2), clutter(5, (200, 70)), (100, 35))
    image = on(on(room(1), pack(1), (100, 110), scale=0.7), worn, (360, 250), scale=1.5)
    assert answer(packs, image).label == "pack2"


def test_coverage_is_the_share_that_was_found(packs):
    whole = answer(packs, on(room(2), pack(3)))
    half = answer(packs, on(on(room(2), pack(3)), room(3, (220, 130)), (320, 305)))
    assert (whole.label, half.label) == ("pack3", "pack3")
    assert half.coverage == pytest.approx(0.55 * whole.coverage, rel=0.25)


def test_two_objects_that_fit_equally_well_are_unknown_and_both_shown(tmp_path):
    for name, seed in (("one", 0), ("copy", 0), ("other", 1)):
        pack(seed).save(tmp_path / f"{name}.png")
    gallery = Gallery.enroll(tmp_path, whole=True)
    on(room(0), pack(0), degrees=10).save(tmp_path / "new.jpg")
    found = gallery.recognize(tmp_path / "new.jpg")
    assert (found.label, set(found.ranking[:2])) == (None, {"one", "copy"})
    assert (found.score, found.candidates[0].score) == pytest.approx((0.5, 0.5), abs=0.1)
    gallery.save(tmp_path / "g.h5")
    table = run("dylinkgm", "recognize", "g.h5", "new.jpg", cwd=tmp_path).stdout
    assert ("one" in table, "copy" in table, "other" in table) == (True, True, False)


def with_band(colour):
    design = pack(7)
    ImageDraw.Draw(design).rectangle((130, 10, 190, 50), colour)
    return design


TWINS = {
    "number": {str(number): pack(7, f"Blend No. {number}") for number in range(10, 18)},
    "word": {word: pack(7, f"Tea, {word}") for word in ("mild", "wild", "mint")},
    "colour": {"red": with_band((200, 70, 70)), "green": with_band((50, 150, 60)), "blue": with_band((70, 105, 250))},
}


@pytest.mark.parametrize("kind", TWINS)
def test_near_twins_are_told_apart(kind):
    gallery = Gallery.enroll(arrays(TWINS[kind]), whole=True)
    found = [answer(gallery, on(clutter(1), each, degrees=20, scale=1.2)).label for each in TWINS[kind].values()]
    assert found == list(TWINS[kind])


def test_without_the_close_look_a_number_does_not_decide():
    blind = PoseMethod(rules=Rules(twins=Twins(proof=0)))
    gallery = Gallery.enroll(arrays(TWINS["number"]), blind, whole=True)
    assert answer(gallery, on(clutter(1), TWINS["number"]["12"], degrees=20, scale=1.2)).label is None


def test_next_to_nothing_is_unknown():
    gallery = Gallery.enroll(arrays({f"toy{seed}": [cut_out(seed, 0), cut_out(seed, 90)] for seed in range(12)}))
    squares = [on("black", Image.new("RGB", (side, side), "white")) for side in (1, 60)]
    assert {answer(gallery, each).label for each in (*squares, *map(clutter, range(3)), *map(room, range(3)))} == {None}


def test_the_classic_method_keeps_its_threshold(photos):
    classic = Gallery.enroll(photos, "classic")
    answers = [classic.recognize(shot.picture()) for shot in scenes.distortions()]
    assert all((each.label is not None) == (each.score >= 0.27) and each.coverage is None for each in answers)
    assert any(0.27 < each.score < 0.67 for each in answers)
