"""Calls that could go wrong without a word, and the processes that they run in."""

import csv
import io
import mmap
import os
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from common import store
from common.files import discovery, hdf5
from common.numerics import spools
from common.shell import stage
from dylinkgm import Gallery
from dylinkgm.recognizer import cli
from tests.support import refusal, rows, run, toy, words


def saved(folder, **toys):
    folder.mkdir(parents=True, exist_ok=True)
    for stem, name in toys.items():
        Image.fromarray(toy(name)).save(folder / f"{stem.lstrip('_')}.png")


def test_two_folders_of_like_file_names_are_not_merged(tmp_path):
    saved(tmp_path / "boat", _1="boat", _2="shoe")
    saved(tmp_path / "car", _1="car", _2="phone")
    run("dylinkgm", "enroll", "boat", "-o", "g.h5", cwd=tmp_path)
    line = refusal("dylinkgm", "enroll", "car", "-o", "g.h5", "--add", status=2, cwd=tmp_path)
    assert "`dylinkgm enroll car -o GALLERY --add --name car`" in line
    assert Gallery.load(tmp_path / "g.h5").objects == {"1": ["1.png"], "2": ["2.png"]}


@pytest.mark.parametrize("paths", ["shop Downloads/cat.png", "shop/car.png Downloads/cat.png", "all Downloads"])
def test_a_call_that_could_mean_two_things_is_refused(paths, tmp_path):
    saved(tmp_path / "shop", car="car", boat="boat")
    saved(tmp_path / "Downloads", cat="shoe")
    saved(tmp_path / "all", logo="phone")
    saved(tmp_path / "all/mug", front="car")
    assert "--name" in refusal("dylinkgm", "enroll", *paths.split(), "-o", "g.h5", status=2, cwd=tmp_path)


def test_the_manuals_layouts_keep_their_meaning(photos):
    for paths in (list(photos.iterdir()), list(photos.glob("*/*")), [photos]):
        assert sorted(Gallery.enroll(paths).objects) == ["boat", "car", "elephant", "shoe"]


def test_an_edited_photograph_can_be_told_from_the_old_one(tmp_path):
    saved(tmp_path, car="car", boat="boat")
    gallery = Gallery.enroll(tmp_path)
    ImageEnhance.Brightness(Image.open(tmp_path / "car.png")).enhance(0.8).save(tmp_path / "car.png")
    gallery.add(tmp_path)
    gallery.remove("car.png")
    assert gallery.objects == {"boat": ["boat.png"], "car": ["car.png (2)"]}


def test_a_rerun_sets_outputs_aside_whose_photographs_are_gone(tmp_path):
    saved(tmp_path / "photos", car="car", boat="boat")
    saved(tmp_path / "more", shoe="shoe")

    def rerun():
        said = run("gtvq", "pyramid", "photos", "--views", "-o", "pyramids", cwd=tmp_path).stderr
        run("sgmaker", "input", "pyramids", "-o", "views", cwd=tmp_path)
        return said, [row["object"] for row in rows("sgmaker", "info", "views", cwd=tmp_path)]

    run("gtvq", "pyramid", "more", "--views", "-o", "pyramids", cwd=tmp_path)
    shutil.rmtree(tmp_path / "more")
    rerun()
    (tmp_path / "photos/car.png").rename(tmp_path / "photos/van.png")
    said, objects = rerun()
    assert objects == ["boat", "shoe", "van"]
    assert "inputs are gone: car.png.h5" in said
    assert (tmp_path / "pyramids/.outdated/car.png.h5").exists()


@pytest.mark.parametrize(
    ("call", "option"),
    [
        ("dylinkgm match model.h5 graphs/car --neuron-gain 3", "--neuron-gain"),
        ("dylinkgm match model.h5 graphs/car --kappa 3", "--kappa"),
        ("dylinkgm match model.h5 graphs/car --kappa 3 --dynamic hebbian", None),
        ("gtvq select blocks/car -o OUT.h5 --by threshold --min-distance 3", "--min-distance"),
        ("gtvq show blocks/car/0.png.h5 -o OUT.png --what saliency --at 3 3", "--at"),
        ("sgmaker show model.h5 -o OUT.png --rho 0.2", "--rho"),
        ("relational symmetry CAR --rotations 8", "--rotations"),
        ("relational features CAR -o OUT.h5 --smallest 0.7", "--smallest"),
        ("relational features CAR -o OUT.h5 --smallest 0.7 --preset optical", None),
    ],
)
def test_an_option_without_effect_says_so(call, option, stages, photos, tmp_path):
    call = call.replace("OUT", str(tmp_path / "out")).replace("CAR", str(photos / "car/0.png"))
    said = run(*call.split(), "--quiet", cwd=stages).stderr
    assert said.startswith(f"Warning: {option} has no effect") if option else not said


def test_threads_share_a_gallery_and_leave_the_warnings_alone(photos):
    gallery, names = Gallery.enroll(photos), ["phone", "football", "helicopter", "biplane-0"]
    gallery.recognize(photos / "car/0.png")
    filters = list(warnings.filters)
    with ThreadPoolExecutor(8) as threads:
        adding = [threads.submit(gallery.add, {name: toy(name)}) for name in names]
        assert {each.label for each in threads.map(gallery.recognize, [photos / "car/0.png"] * 40)} == {"car"}
    assert [each.result() for each in adding] == [None] * 4
    assert set(names) <= gallery.objects.keys()
    assert warnings.filters == filters


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-", "2>&1 | true"])
def test_a_gallery_is_written_though_nobody_listens(closing, photos, tmp_path):
    line = " ".join(words("dylinkgm", "enroll", photos, "-o", "g.h5"))
    assert "Traceback" not in subprocess.run(f"{line} {closing}", shell=True, cwd=tmp_path, stderr=-1, text=True).stderr
    assert len(Gallery.load(tmp_path / "g.h5").objects) == 4


def test_a_carriage_return_stays_within_its_cell(gallery_file, tmp_path):
    Image.fromarray(toy("car")).save(tmp_path / "a\rb.png")
    output = subprocess.check_output(words("dylinkgm", "recognize", gallery_file, ".", "--format", "csv"), cwd=tmp_path)
    assert [row[0] for row in csv.reader(io.StringIO(output.decode(), newline=""))] == ["image", "a\rb.png"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_a_rewritten_gallery_keeps_its_owner_and_group(gallery_file, tmp_path):
    os.chown(path := shutil.copy(gallery_file, tmp_path / "g.h5"), 1234, 5678)
    run("dylinkgm", "remove", path, "car")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a script needs a main guard")
def test_workers_need_no_main_guard(photos, tmp_path):
    (tmp_path / "script.py").write_text(
        "import multiprocessing, common.batch, dylinkgm\n"
        "multiprocessing.set_start_method('forkserver'); common.batch.SOLO_SECONDS = 0\n"
        f"print(len(dylinkgm.Gallery.enroll({str(photos)!r}, batch=dylinkgm.Batch(jobs=2)).objects))"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "4\n"


def test_paths_on_two_drives(monkeypatch):
    assert stage._path_from(PureWindowsPath("C:/out"), PureWindowsPath("D:/a.png")) == "D:\\a.png"
    monkeypatch.setattr(discovery, "absolute", lambda path: PureWindowsPath(str(path)))
    found = discovery.discover([Path("C:/x/a.png"), Path("D:/x/a.png")])
    assert [each.source for each in found] == ["C/x/a.png", "D/x/a.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("call", ["remove PATH car", "enroll PHONE -o PATH --add"])
def test_a_large_gallery_stays_on_the_disk_and_is_closed_before_it_is_replaced(
    call, gallery_file, tmp_path, monkeypatch
):
    path, write = shutil.copy(gallery_file, tmp_path / "g.h5"), store.write
    Image.fromarray(toy("phone")).save(tmp_path / "phone.png")

    def closed_first(*arguments, **options):
        assert path not in [each.resolve() for each in Path("/proc/self/fd").iterdir()]
        write(*arguments, **options)

    monkeypatch.setattr(spools, "IN_MEMORY", 20_000)
    monkeypatch.setattr(hdf5, "WORTH_MAPPING", 0)
    monkeypatch.setattr(store, "write", closed_first)
    monkeypatch.setattr(cli.console, "verbose", False)
    name, *rest = call.replace("PATH", str(path)).replace("PHONE", str(tmp_path / "phone.png")).split()
    cli.main.commands[name].main([*rest, "--quiet"], standalone_mode=False)
    mapped, whole, old = Gallery.load(path, pictures=False), Gallery.load(path), Gallery.load(gallery_file)
    assert not isinstance(mapped.model.graphs.labels, np.ndarray)
    assert isinstance(mapped.model.graphs.nodes.base.base, mmap.mmap)
    assert mapped.recognize(toy("shoe")) == whole.recognize(toy("shoe"))
    np.testing.assert_array_equal(mapped.model.views[1].picture, old.model.views[1].picture)
    np.testing.assert_array_equal(whole.model.graphs.labels[:999], old.model.graphs.labels[:999])
