"""Finding, outlining and counting, and the answers that other tools read."""

import csv
import importlib.util
import io
import json
import subprocess

import imageio.v3 as iio
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from common.errors import DylinkError
from dylinkgm import Gallery
from dylinkgm.recognizer.outputs import folder_name
from experiments.packs import pack
from tests.drawn import arrays, clutter, cut_out, on, room, warped
from tests.support import refusal, rows, run, words

ROW = [0, 1, 1, 2, 3, 0]


@pytest.fixture(scope="module")
def packs():
    return Gallery.enroll(arrays({f"pack{seed}": pack(seed) for seed in range(6)}), whole=True)


@pytest.fixture
def folder(packs, tmp_path):
    packs.save(tmp_path / "g.h5")
    shelf().save(tmp_path / "shelf.jpg", quality=92)
    return tmp_path


def shelf():
    scene = room(0, (900, 420))
    for place in range(12):
        scene = on(
            scene, pack(ROW[place % 6] + place // 6), (90 + 142 * (place % 6), 110 + 200 * (place // 6)), scale=0.68
        )
    return scene


def test_every_pack_of_a_shelf_is_found_once_with_its_box(packs):
    found = sorted(packs.recognize_all(shelf()), key=lambda each: (each.y > 210, each.x))
    assert [each.label for each in found] == [f"pack{seed + row}" for row in (0, 1) for seed in ROW]
    expected = [(22 + 142 * col, 22 + 200 * row, 136, 177) for row in (0, 1) for col in range(6)]
    np.testing.assert_allclose([each.box for each in found], expected, atol=3)


def test_the_threshold_only_filters_and_the_first_find_is_the_plain_answer(packs):
    image = on(shelf(), room(3, (300, 130)), (300, 150))
    every = packs.recognize_all(image, threshold=0)
    for threshold in (0.5, 0.9, 0.99):
        assert packs.recognize_all(image, threshold) == [each for each in every if each.score >= threshold]
    assert every[0] == packs.recognize(image)


def test_an_object_a_twentieth_of_a_large_photographs_width_is_found(packs):
    scene = on(clutter(0, (1000, 750)).resize((4000, 3000)), pack(4), (3100, 700), degrees=25)
    scene.save(file := io.BytesIO(), "JPEG", quality=90)
    found = packs.recognize(file.getvalue())
    assert found.label == "pack4"
    assert (found.x, found.y) == pytest.approx((3100, 700), abs=3)


def test_an_object_within_anothers_outline_is_found(packs):
    image = on(on(room(0, (700, 700)), pack(0), scale=2.4), pack(1), (330, 300), 10, 0.7)
    assert [each.label for each in packs.recognize_all(image)] == ["pack0", "pack1"]


def test_corners_follow_perspective(packs):
    rng, errors = np.random.default_rng(0), []
    for seed in range(6):
        corners = np.array([[200, 90], [440, 90], [440, 402], [200, 402]]) + rng.uniform(-24, 24, (4, 2))
        found = packs.recognize(warped(clutter(seed), pack(seed), corners))
        errors.append(np.linalg.norm(found.corners - corners, axis=1).mean() / np.hypot(240, 312))
    assert np.median(errors) < 0.008


def test_a_box_goes_round_the_outline_and_stays_in_the_image():
    gallery, turned = Gallery.enroll({"toy": cut_out(0, side=300)}), cut_out(0, side=300).rotate(45)
    left, top, right, bottom = turned.getchannel("A").point(lambda alpha: alpha > 127).getbbox()
    box = gallery.recognize(on(room(0, (300, 300)), turned)).box
    np.testing.assert_allclose(box, [left, top, right - left, bottom - top], atol=8)
    cut = gallery.recognize(on(room(0, (300, 300)), turned, (240, 150)))
    assert cut.box[0] + cut.box[2] == pytest.approx(300)
    assert max(x for x, _ in cut.corners) > 300


def test_coco_drawings_and_crops(folder):
    call = "recognize", "g.h5", "shelf.jpg", "--all", "--draw", "drawn", "--crops", "crops"
    (folder / "found.json").write_text(run("dylinkgm", *call, "--format", "coco", cwd=folder).stdout)
    coco = COCO(str(folder / "found.json"))
    assert [coco.imgs[1][key] for key in ("file_name", "width", "height")] == ["shelf.jpg", 900, 420]
    assert len(coco.getAnnIds(catIds=coco.getCatIds("pack1"))) == 4
    assert coco.annToMask(coco.anns[1]).sum() == pytest.approx(136 * 177, rel=0.05)
    assert np.abs(iio.imread(folder / "drawn/shelf.jpg").astype(int) - shelf()).max() > 150
    crops = sorted(folder.glob("crops/pack1/*.jpg"))
    assert len(crops) == 4
    assert np.abs(np.asarray(Image.open(crops[0]).resize((50, 65)), int) - pack(1).resize((50, 65))).mean() < 8
    run("dylinkgm", *call, cwd=folder)
    shelf().save(folder / "drawn/shelf.jpg")
    assert "not written by this command" in refusal("dylinkgm", *call, cwd=folder)
    assert "never replaced" in refusal("dylinkgm", "recognize", "g.h5", "shelf.jpg", "--draw", ".", cwd=folder)


def test_outputs_inside_the_folder_of_inputs_are_not_read_again(folder):
    first, second = (rows("dylinkgm", "recognize", "g.h5", ".", "--draw", "drawn", cwd=folder) for _ in range(2))
    assert len(first) == len(second) == 1


@pytest.mark.parametrize("name", ["..", ".", "../up", "/etc/x", "a\\..\\b", "C:", "con", "x" * 999, "a\nb", ""])
def test_a_name_never_leads_out_of_the_folder(name, tmp_path):
    (made := tmp_path / folder_name(name)).mkdir()
    assert list(tmp_path.iterdir()) == [made]
    assert folder_name(name) != folder_name(name + "x")


@pytest.mark.parametrize("format", ["jsonl", "csv", "table"])
def test_each_path_on_stdin_is_answered_before_the_next_is_sent(folder, format):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(
        words("dylinkgm", "recognize", "g.h5", "-", "--format", format), cwd=folder, **pipes
    ) as child:
        for line, expected in (("\ufeffshelf.jpg\r\n", "pack"), ("\nmissing.jpg\n", "No such file")):
            child.stdin.write(line)
            child.stdin.flush()
            while (answer := child.stdout.readline()).startswith("image"):
                pass
            assert expected in answer
    assert child.returncode == 1


def test_the_last_row_of_a_path_says_so(folder):
    found = rows("dylinkgm", "recognize", "g.h5", "-", "--all", input="shelf.jpg\n", cwd=folder)
    assert [row["last"] for row in found] == [False] * 11 + [True]


@pytest.mark.parametrize("name", ["film.mp4", "film.gif"])
def test_each_frame_has_its_answer_number_and_time(folder, packs, name):
    frames = np.array([on(room(frame), pack(seed)) for frame, seed in enumerate((0, 0, 1, 2))])
    iio.imwrite(folder / name, frames, **({"fps": 5, "plugin": "FFMPEG"} if name.endswith("4") else {"duration": 200}))
    expected = [(0, 0, "pack0"), (1, 0.2, "pack0"), (2, 0.4, "pack1"), (3, 0.6, "pack2")]
    found = rows("dylinkgm", "recognize", "g.h5", name, "--draw", "drawn", cwd=folder)
    assert [(row["frame"], row["time"], row["label"]) for row in found] == expected
    assert [(each.frame, each.time, each.label) for each in packs.recognize_frames(folder / name)] == expected
    assert len(list(folder.glob("drawn/*"))) == 4


def test_a_video_without_its_back_end_says_what_to_install(packs, tmp_path, monkeypatch):
    (tmp_path / "a.mp4").write_text("no film")
    with pytest.raises(DylinkError, match="not a video"):
        next(packs.recognize_frames(tmp_path / "a.mp4"))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(DylinkError, match="'video' extra"):
        next(packs.recognize_frames(tmp_path / "a.mp4"))


def test_any_iterable_of_paths_is_enrolled(photos):
    assert len(Gallery.enroll(photos.glob("*/0.png")).objects) == 4
    assert Gallery.enroll({"car": photos.glob("car/0.png")}).objects == {"car": ["0.png"]}


def test_evaluate_headlines_the_names_and_finds_a_threshold(folder):
    shown = {"pack0": [0, 0, 1, 20], **{f"stranger{seed}": [seed, seed + 20] for seed in range(6, 10)}, "twin": [2, 3]}
    for name, seeds in shown.items():
        (folder / "new" / name).mkdir(parents=True)
        for number, seed in enumerate(seeds):
            on(room(number), pack(seed, "" if seed < 6 else "?")).save(folder / "new" / name / f"{number}.jpg")
    table = run("dylinkgm", "evaluate", "g.h5", "new", "--report", "r.html", cwd=folder).stdout
    assert table.splitlines()[:2] == [
        "Of 4 images of enrolled objects: 2 (50.0%) named rightly, 1 (25.0%) named wrongly, 1 (25.0%) unknown.",
        "Of 10 images of strangers: 2 (20.0%) named.",
    ]
    assert "Right, but not named" in (folder / "r.html").read_text()
    total = rows("dylinkgm", "evaluate", "g.h5", "new", "--false-alarms", 0.3, cwd=folder)[-1]
    assert total["strangers_named"] == 3
    assert rows("dylinkgm", "evaluate", "g.h5", "new", "--threshold", total["threshold"], cwd=folder)[-1] == total
    assert "too few" in run("dylinkgm", "evaluate", "g.h5", "new", "--false-alarms", 0.01, "-q", cwd=folder).stderr


def test_explain_accounts_for_the_score_and_for_a_loser(folder, packs):
    found = rows("dylinkgm", "explain", "g.h5", "shelf.jpg", "-o", "a.png", "--all", "--object", "pack5", cwd=folder)
    score, loser = found[0]["why"]
    assert len(found) == 12
    assert 1 / (1 + np.exp(-sum(score["parts"].values()))) == pytest.approx(found[0]["score"], abs=0.005)
    assert loser["title"].startswith("pack5 did not win")
    assert sum(loser["parts"].values()) < -5
    assert "not enrolled" in refusal(
        "dylinkgm", "explain", "g.h5", "shelf.jpg", "-o", "a.png", "--object", "x", status=2, cwd=folder
    )
    assert packs.explain(shelf())._repr_png_().startswith(b"\x89PNG")


def test_corners_and_box_in_csv_are_json(folder):
    (row,) = csv.DictReader(
        io.StringIO(run("dylinkgm", "recognize", "g.h5", "shelf.jpg", "--format", "csv", cwd=folder).stdout)
    )
    assert (np.shape(json.loads(row["corners"])), np.shape(json.loads(row["box"]))) == ((4, 2), (4,))
