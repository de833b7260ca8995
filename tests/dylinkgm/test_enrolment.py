"""Enrolling from any photograph."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from common import store
from common.errors import DylinkError
from common.views import Outline
from dylinkgm import Gallery, PoseMethod
from experiments.packs import pack, written
from gtvq import Levels
from tests.drawn import arrays, clutter, cut_out, on, room
from tests.support import ROOT, refusal, run, toy


def label(gallery, image):
    return gallery.recognize(np.asarray(image)).label


def taken(gallery, index=0):
    """Left, top, right and bottom of what was taken for the object."""
    view = gallery.model.views[index]
    return view.in_photograph(np.array([[5.5, 5.5], np.array(view.picture.shape[1::-1]) - 6.5])).ravel() + 0.5


def table(horizon=260):
    return on((235, 235, 230), Image.new("RGB", (640, 480), (150, 110, 70)), (320, horizon + 240))


def in_hand(item):
    scene = Image.new("RGB", (640, 480), (200, 205, 210))
    ImageDraw.Draw(scene).rectangle((280, 300, 360, 480), (205, 150, 120))
    return on(scene, item)


SETTINGS = {
    "on a table": lambda item: on(table(), item),
    "on a low table": lambda item: on(table(330), item),
    "in a hand": in_hand,
    "in a room": lambda item: on(room(0), item),
    "on a patterned cloth": lambda item: on(clutter(0), item),
    "letterboxed": lambda item: ImageOps.pad(on(room(1), item), (640, 640), color="black"),
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_surroundings_are_not_enrolled(setting):
    toys = {f"toy{seed}": cut_out(seed, side=300) for seed in range(4)}
    gallery = Gallery.enroll(arrays({name: SETTINGS[setting](each) for name, each in toys.items()}))
    assert [label(gallery, on((90, 120, 150), each, (250, 280), 30)) for each in toys.values()] == list(toys)
    assert label(gallery, SETTINGS[setting](Image.new("RGBA", (9, 9)))) is None
    assert label(gallery, SETTINGS[setting](cut_out(9, side=300))) is None


@pytest.mark.parametrize("grey", [0, 51, 128, 255])
def test_a_logo_on_transparency_is_found_on_what_it_stands_out_from(grey):
    logos = {word: written(Image.new("RGBA", (420, 200)), word, (grey,) * 3, 90) for word in ("Quartz", "Ibex")}
    gallery = Gallery.enroll(arrays(logos))
    for word, logo in logos.items():
        assert label(gallery, logo) == label(gallery, on("white" if grey < 200 else "black", logo)) == word


def test_a_pack_that_fills_the_frame_keeps_its_own_colour():
    packs = {colour: written(Image.new("RGB", (300, 400), colour), "Muesli", "white", 60) for colour in ("red", "blue")}
    gallery = Gallery.enroll(arrays(packs))
    np.testing.assert_allclose(taken(gallery), [0, 0, 300, 400], atol=1)
    assert [label(gallery, on(room(0), each, degrees=15, scale=0.8)) for each in packs.values()] == list(packs)


def test_long_thin_signs_keep_their_letters():
    texts = {6: "Fresh milk 2", 12: "Aisle nine: rice and beans", 20: "Keep this door closed at all times, thank you"}
    signs = {
        text: written(Image.new("RGB", (40 * ratio, 40), "gold"), text, "navy", 34) for ratio, text in texts.items()
    }
    gallery = Gallery.enroll(arrays(signs))
    assert [label(gallery, on(room(2, (900, 350)), sign)) for sign in signs.values()] == list(signs)


def test_twenty_nearly_equal_frames_are_as_good_as_one():
    frame = np.asarray(on("black", cut_out(0)))
    frames = [(frame + np.random.default_rng(seed).normal(size=frame.shape)).clip(0, 255) / 255 for seed in range(20)]
    others = arrays({f"toy{seed}": cut_out(seed) for seed in range(1, 4)})
    one, many = (Gallery.enroll(others | {"toy0": each}) for each in (frames[:1], frames))
    new = np.asarray(on("black", cut_out(0, 82)))
    assert many.recognize(new).label == "toy0"
    assert many.recognize(new).score == pytest.approx(one.recognize(new).score, abs=0.05)


def test_what_recurs_is_the_object_though_something_else_stands_out():
    places = [(190, 200), (450, 260), (200, 290)]
    shelves = [
        on(on(room(number), pack(10 + number), (640 - x, y), scale=0.9), pack(0), (x, y), 10 * number)
        for number, (x, y) in enumerate(places)
    ]
    gallery = Gallery.enroll(arrays({"pack": shelves}))
    assert set(gallery.model.views.outlined_by) == {Outline.RECURRING}
    np.testing.assert_allclose(taken(gallery), [90, 70, 290, 330], atol=35)
    assert label(gallery, on(room(9), pack(0))) == "pack"
    assert label(gallery, on(room(9), pack(10))) is None


def test_surroundings_that_recur_too_are_not_taken_for_the_object():
    scene = on(clutter(0), cut_out(0))
    gallery = Gallery.enroll(arrays({"toy": [scene, scene.rotate(2)]}))
    assert Outline.RECURRING not in gallery.model.views.outlined_by


def test_enroll_says_what_it_guessed_and_whole_overrules_it(tmp_path):
    on(room(0), cut_out(0)).save(tmp_path / "a.jpg")
    cut_out(1).save(tmp_path / "b.png")
    said = run("dylinkgm", "enroll", ".", "-o", "g.h5", cwd=tmp_path).stderr
    assert "Guessed in 1 of 2: the object is what stands out near the middle in a.jpg\n" in said
    assert "Guessed" not in run("dylinkgm", "enroll", "a.jpg", "-o", "g.h5", "--add", "--whole", cwd=tmp_path).stderr
    gallery = Gallery.load(tmp_path / "g.h5")
    assert gallery.objects == {"b": ["b.png"], "a": ["a.jpg"]}
    np.testing.assert_allclose(taken(gallery, 1), [0, 0, 640, 480], atol=1)


@pytest.fixture
def shelf(tmp_path):
    """A photograph of two packs, and a COCO document that has a box for one and a polygon for the other."""
    (tmp_path / "photos").mkdir()
    on(on(clutter(0), pack(0), (150, 200)), pack(1), (450, 250)).save(tmp_path / "photos/shelf.png")
    return {
        "images": [{"id": 7, "file_name": "shelf.png", "width": 640, "height": 480}],
        "categories": [{"id": 1, "name": "thé"}, {"id": 2, "name": "rice"}],
        "annotations": [
            {"image_id": 7, "category_id": 1, "bbox": [50, 70, 200, 260], "segmentation": []},
            {"image_id": 7, "category_id": 2, "segmentation": [[350, 120, 550, 120, 550, 380, 350, 300]]},
        ],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("file_name", ["shelf.png", "C:\\data\\photos\\shelf.png", "./images/shelf.png"])
def test_boxes_say_where_and_what_the_objects_are(shelf, encoding, file_name, tmp_path):
    shelf["images"][0]["file_name"] = file_name
    (tmp_path / "boxes.json").write_text(json.dumps(shelf, ensure_ascii=False), encoding)
    gallery = Gallery.enroll(tmp_path / "photos", boxes=tmp_path / "boxes.json")
    assert gallery.objects == {"thé": ["shelf.png#1"], "rice": ["shelf.png#2"]}
    np.testing.assert_allclose(
        [taken(gallery, 0), taken(gallery, 1)], [[50, 70, 250, 330], [350, 120, 550, 380]], atol=1
    )
    assert gallery.model.views[1].picture[-10, 10, 3] == 0
    assert [label(gallery, on(room(0), pack(seed))) for seed in (0, 1)] == ["thé", "rice"]


def test_boxes_drawn_on_a_smaller_copy_are_scaled(shelf, tmp_path):
    shelf["images"][0] |= {"width": 320, "height": 240}
    shelf["annotations"] = [{"image_id": 7, "category_id": 1, "bbox": [25, 35, 100, 130]}]
    (tmp_path / "boxes.json").write_text(json.dumps(shelf))
    run("dylinkgm", "enroll", "photos", "-o", "g.h5", "--boxes", "boxes.json", cwd=tmp_path)
    np.testing.assert_allclose(taken(Gallery.load(tmp_path / "g.h5")), [50, 70, 250, 330], atol=1)


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("images", {"width": 480, "height": 640}, "drawn on 480x640"),
        ("images", {"file_name": "other.png"}, "none of the photographs"),
        ("annotations", {"bbox": [700, 0, 50, 50]}, "outside"),
        ("annotations", {"bbox": [0, 0, float("nan"), 50]}, "not a number"),
        ("annotations", {"bbox": None}, "not a COCO file"),
        ("annotations", {"category_id": 9}, "missing"),
    ],
)
def test_boxes_that_do_not_fit_are_refused(shelf, key, change, cause, tmp_path):
    shelf[key][0] |= change
    (tmp_path / "boxes.json").write_text(json.dumps(shelf))
    with pytest.raises(DylinkError, match=cause):
        Gallery.enroll(tmp_path / "photos", boxes=tmp_path / "boxes.json")


def test_a_file_name_that_fits_two_photographs_is_refused(shelf, tmp_path):
    shutil.copytree(tmp_path / "photos", tmp_path / "more")
    (tmp_path / "boxes.json").write_text(json.dumps(shelf))
    assert "several images" in refusal("dylinkgm", "enroll", ".", "-o", "g.h5", "--boxes", "boxes.json", cwd=tmp_path)


def test_a_gallery_records_its_parameters_and_describes_inputs_by_them(photos, tmp_path):
    changed = Gallery.enroll(photos, PoseMethod(levels=Levels(wavelength=6)))
    changed.save(tmp_path / "g.h5")
    assert store.header(tmp_path / "g.h5")[1].parameters["Levels"]["wavelength"] == 6
    assert Gallery.load(tmp_path / "g.h5").recognize(toy("car")) == changed.recognize(toy("car"))


@pytest.mark.parametrize("method", ["pose", "classic"])
def test_a_gallery_of_format_1_knows_its_photographs_again(method, tmp_path):
    path = shutil.copy(ROOT / f"tests/formats/v1/gallery-{method}.h5", tmp_path / "g.h5")
    Image.fromarray(toy("car")).save(tmp_path / "car.png")
    Image.fromarray(toy("boat")).save(tmp_path / "shoe.png")
    run("dylinkgm", "enroll", "car.png", "-o", path, "--add", cwd=tmp_path)
    run("dylinkgm", "enroll", "shoe.png", "-o", path, "--add", "--name", "shoe", cwd=tmp_path)
    assert Gallery.load(path).objects == {"car": ["car.png"], "shoe": ["shoe.png", "shoe.png (2)"]}
