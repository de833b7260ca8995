import csv
import io
import shutil
import zlib

import numpy as np
import pytest
from PIL import Image

from common import views
from common.errors import DylinkError
from dylinkgm import Gallery
from tests.support import TOYS, refusal, rows, run, scene, toy


@pytest.mark.parametrize("method", ["pose", "classic"])
def test_enroll_agrees_with_the_stage_commands(method, photos, probes, stages, tmp_path):
    run("dylinkgm", "enroll", photos, "-o", tmp_path / "g.h5", "--method", method)
    if method == "pose":
        run("gtvq", "pyramid", probes, "-o", tmp_path / "f")
    else:
        run("gtvq", "decompose", probes, "-o", tmp_path / "b")
        run("gtvq", "quantize", tmp_path / "b", "--map", stages / "map.h5", "-o", tmp_path / "f")
    run("sgmaker", "input", tmp_path / "f", "-o", tmp_path / "i")
    staged = rows("dylinkgm", "match", stages / ("pose.h5" if method == "pose" else "model.h5"), tmp_path / "i")
    chained = rows("dylinkgm", "recognize", tmp_path / "g.h5", probes)
    assert " ".join(chained[0]).startswith("image best score label view x y angle scale candidates coverage")
    assert [row["best"] for row in chained] == [row["object"] for row in staged] == list(TOYS)
    for one, other in zip(chained, staged, strict=True):
        assert {key: other[key] for key in one if key != "image"} == {key: one[key] for key in one if key != "image"}


@pytest.mark.parametrize("method", ["pose", "classic"])
def test_adding_keeps_the_rest_and_removing_undoes_it(method, photos, tmp_path):
    gallery = Gallery.enroll(photos, method)
    map, before = gallery.model.map, gallery.recognize(toy("shoe"))
    gallery.add({"a phone": toy("phone")})
    gallery.add(photos)
    assert gallery.model.map is map
    gallery.save(tmp_path / "g.h5")
    again = Gallery.load(tmp_path / "g.h5")
    assert len(again.model.views) == 9
    assert again.recognize(toy("phone")).label == "a phone"
    again.remove("a phone")
    assert again.recognize(toy("shoe")) == before
    again.remove("boat")
    assert again.recognize(toy("shoe")).label == "shoe"
    with pytest.raises(DylinkError, match="boat"):
        again.remove("boat")


def test_a_gallery_that_has_doubled_learns_anew(photos):
    gallery = Gallery.enroll({"phone": toy("phone")})
    gallery.add(photos)
    assert gallery.trained_on == 9
    assert [gallery.recognize(toy(name)).label for name in ("phone", *TOYS)] == ["phone", *TOYS]


def test_a_gallery_is_replaced_only_on_request(gallery_file, tmp_path):
    path = shutil.copy(gallery_file, tmp_path / "g.h5")
    Image.fromarray(toy("phone")).save(phone := tmp_path / "phone.png")
    assert "--add" in refusal("dylinkgm", "enroll", phone, "-o", path)
    assert "pose" in refusal("dylinkgm", "enroll", phone, "-o", path, "--add", "--method", "classic", status=2)
    run("dylinkgm", "enroll", phone, tmp_path / "missing.png", "-o", path, "--force", status=1)
    with pytest.raises(DylinkError, match="another gallery"):
        Gallery.enroll(phone).save(path)
    assert path.read_bytes() == gallery_file.read_bytes()
    stale = Gallery.load(path)
    run("dylinkgm", "enroll", phone, "-o", path, "--add")
    run("dylinkgm", "remove", path, "car")
    assert list(rows("dylinkgm", "info", path)[0]["enrolled"]) == ["boat", "elephant", "shoe", "phone"]
    with pytest.raises(DylinkError, match="changed"):
        stale.save(path)
    run("dylinkgm", "enroll", phone, "-o", path, "--force")
    assert Gallery.load(path).objects == {"phone": ["phone.png"]}
    assert sorted(each.name for each in tmp_path.iterdir()) == ["g.h5", "phone.png"]


def test_all_prints_a_row_for_each_object(gallery_file, tmp_path):
    Image.fromarray(scene(("car", 100, 100, 0, 1), ("boat", 300, 200, 90, 1))).save(tmp_path / "a.png")
    Image.new("L", (50, 50)).save(tmp_path / "b.png")
    found = rows("dylinkgm", "recognize", gallery_file, tmp_path, "--all")
    assert {(row["image"][-5:], row["label"]) for row in found} == {
        ("a.png", "car"),
        ("a.png", "boat"),
        ("b.png", None),
    }


def test_names_stay_text_in_tables_pages_and_pictures(tmp_path):
    names = {"=1+1": "car", "<img src=x onerror=alert(1)>": "boat", r"$\bad{$ 日本": "shoe"}
    for name, shown in names.items():
        for folder, picture in (("photos", shown), ("new", "car")):
            (tmp_path / folder / name).mkdir(parents=True)
            Image.fromarray(toy(picture)).save(tmp_path / folder / name / "a.png")
    run("dylinkgm", "enroll", "photos", "-o", "g.h5", cwd=tmp_path)
    table = run("dylinkgm", "evaluate", "g.h5", "new", "--report", "r.html", "--format", "csv", cwd=tmp_path).stdout
    by_object = {row["object"]: row for row in csv.DictReader(io.StringIO(table))}
    assert by_object["'=1+1"]["accuracy"] == "1"
    assert by_object[r"$\bad{$ 日本"]["confusions"] == "'=1+1 1"
    assert (by_object["(all)"]["images"], by_object["(all)"]["correct"]) == ("3", "1")
    page = (tmp_path / "r.html").read_text()
    assert "<img src=x" not in page
    assert "&lt;img src=x" in page
    assert page.count('class="pair"') == 2


@pytest.mark.parametrize("method", ["pose", "classic"])
def test_explain_draws_a_picture_and_a_film(method, photos, probes, tmp_path):
    gallery = Gallery.enroll(photos, method)
    for name in ("why.png", "why.gif"):
        assert gallery.explain(probes / "car/4.png", tmp_path / name) == gallery.recognize(probes / "car/4.png")
    red, green, blue = np.moveaxis(np.asarray(Image.open(tmp_path / "why.png")).astype(int), 2, 0)
    assert np.count_nonzero((red > blue + 80) & (green > blue + 80)) > 500  # the yellow links
    assert Image.open(tmp_path / "why.gif").n_frames > 6
    assert gallery.explain(np.zeros((9, 9)), tmp_path / "why.png").best is None
    shutil.copy(probes / "car/4.png", tmp_path / "mine.png")
    with pytest.raises(DylinkError, match="not written by this command"):
        gallery.explain(toy("car"), tmp_path / "mine.png")


def test_a_view_is_known_again_however_it_was_packed(photos, monkeypatch):
    gallery = Gallery.enroll(photos)
    monkeypatch.setattr(views, "deflated", lambda picture, _: np.frombuffer(zlib.compress(picture.tobytes(), 9), "u1"))
    gallery.add(photos)
    assert len(gallery.model.views) == 8


def test_one_view_is_removed_and_one_folder_is_evaluated(gallery_file, probes, tmp_path):
    path = shutil.copy(gallery_file, tmp_path / "g.h5")
    run("dylinkgm", "remove", path, "car/90.png")
    assert Gallery.load(path).objects["car"] == ["car/0.png"]
    assert rows("dylinkgm", "evaluate", path, probes / "car", "--name", "car")[-1]["correct"] == 1
    assert "New: 4" in run("dylinkgm", "enroll", probes / "car", "-o", path, "--add").stderr
    run("dylinkgm", "enroll", probes / "boat", "-o", path, "--add", "--name", "boat")
    assert "several objects" in refusal("dylinkgm", "remove", path, "4.png")
