import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dylinkgm import Gallery
from experiments.stickville import drawings
from experiments.toys import scenes
from tests.support import TOYS, scene, texture, toy


def centre_of(image):
    rows, cols = np.nonzero(image > 8)
    return complex(cols.min() + cols.max(), rows.min() + rows.max()) / 2


@given(st.sampled_from(TOYS), st.integers(-179, 180), st.floats(0.55, 1.6))
def test_a_planted_pose_is_recovered(gallery, name, degrees, scale):
    answer = gallery.recognize(scene((name, 230, 150, degrees, scale)))
    centre = 229.5 + 149.5j + (centre_of(toy(name)) - 63.5 - 63.5j) * scale * np.exp(-1j * np.radians(degrees))
    assert (answer.label, answer.view) == (name, f"{name}/0.png")
    assert abs((answer.angle - degrees + 180) % 360 - 180) < 3
    assert answer.scale == pytest.approx(scale, rel=0.05)
    assert abs(complex(answer.x, answer.y) - centre) < 3
    assert all(each.score <= answer.score and each.name != name for each in answer.candidates)


@pytest.mark.parametrize(
    "image", [toy("phone"), toy("football"), texture(200, 300)], ids=["phone", "football", "texture"]
)
def test_what_was_never_enrolled_is_unknown(gallery, image):
    assert gallery.recognize(image).label is None
    assert gallery.recognize_all(image) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (128, 128, 3), (3, 2, 4)])
def test_a_blank_image_has_nothing_to_match(gallery, shape):
    answer = gallery.recognize(np.full(shape, 255, np.uint8))
    assert (answer.best, answer.label, answer.score) == (None, None, 0)


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 4))
def test_noise_of_any_shape_is_unknown(gallery, rows, cols, channels):
    assert gallery.recognize(np.random.default_rng(rows).random((rows, cols, channels))).label is None


def test_a_very_long_thin_image_is_unknown(gallery):
    assert gallery.recognize(np.random.default_rng(0).random((2, 150_000))).label is None


def test_every_object_is_found_with_twins_and_overlaps(gallery):
    placed = [
        ("car", 90, 80, 20, 1),
        ("car", 320, 220, -100, 0.8),
        ("shoe", 260, 80, 0, 1),
        ("elephant", 320, 90, 45, 1),
    ]
    answers = gallery.recognize_all(scene(*placed))
    assert len(answers) == len(placed)
    for name, x, y, *_ in placed:
        assert any(each.label == name and np.hypot(each.x - x, each.y - y) < 15 for each in answers)


def test_an_object_a_sixth_of_a_large_scene_is_found(gallery):
    answer = gallery.recognize(scene(("boat", 1200, 400, 30, 2.4), backdrop=texture(1224, 1632)))
    assert answer.best == "boat"
    assert np.hypot(answer.x - 1200, answer.y - 400) < 25


def test_one_photograph_is_a_gallery_and_scores_like_a_larger_one(gallery, probes):
    single = Gallery.enroll({"car": toy("car")})
    assert single.recognize(probes / "car/4.png").score == pytest.approx(
        gallery.recognize(probes / "car/4.png").score, abs=0.1
    )
    assert single.recognize(toy("shoe")).label is None


@pytest.mark.parametrize("kind", ["white", "alpha", "small", "large", "full frame"])
def test_views_as_people_take_them(kind):
    def taken(name):
        if kind == "alpha":
            return np.dstack([np.where(toy(name) > 8, toy(name), texture(128, 128)), np.uint8(255) * (toy(name) > 8)])
        if kind == "full frame":
            return scene((name, 64, 64, 0, 1), backdrop=texture(128, 128, len(name)))
        side = {"white": 600, "small": 64, "large": 3000}[kind]
        return scene(
            (name, side // 2, side // 2, 0, side / (128 if kind == "small" else 400)),
            size=(side, side),
            backdrop=250 * (kind == "white"),
        )

    gallery = Gallery.enroll({name: taken(name) for name in TOYS})
    assert [gallery.recognize(scene((name, 200, 150, 70, 1.1))).best for name in TOYS] == list(TOYS)


def test_colour_tells_twins_apart_and_grey_meets_colour(gallery):
    def painted(left, right):
        tint = np.where(np.arange(128)[:, None] < 64, left, right)
        return (toy("car")[..., None] * tint).astype(np.uint8)

    red, blue = (1, 0.4, 0.3), (0.3, 0.5, 1)
    twins = {"red": painted(red, red), "blue": painted(blue, blue), "both": painted(red, blue)}
    coloured = Gallery.enroll(twins | {"shoe": np.dstack([toy("shoe")] * 3) * np.array([1, 0.8, 0.5]) / 255})
    for name, image in twins.items():
        assert coloured.recognize(np.rot90(image * np.array([0.9, 1, 0.95]) / 255)).label == name
        assert gallery.recognize(image).label == "car"
    assert coloured.recognize(toy("shoe")).label == "shoe"


def test_the_window_is_not_taken_for_the_cross():
    pictures = {name: drawings.image(strokes) for name, strokes in drawings.OBJECTS.items()}
    gallery = Gallery.enroll(pictures)
    for name, picture in pictures.items():
        assert (
            gallery.recognize(
                np.asarray(Image.fromarray(picture).rotate(33, Image.Resampling.BICUBIC, expand=True))
            ).best
            == name
        )


def test_all_thirteen_toyland_distortions():
    gallery = Gallery.enroll({name: shot.picture() for name, shot in scenes.models().items()})
    assert [gallery.recognize(shot.picture()).best for shot in scenes.distortions()] == [
        shot.model for shot in scenes.distortions()
    ]
