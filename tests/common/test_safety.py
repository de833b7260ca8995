"""Nothing is lost, shown with real processes."""

import os
import resource
import shutil
import signal
import subprocess
import time

import h5py
import pytest
from PIL import Image

from common import store
from common.blocks import Block
from dylinkgm import Gallery
from tests.support import refusal, run, texture, toy, words


def limited(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_write_leaves_the_old_file(number, stages, tmp_path):
    old = shutil.copy(stages / "blocks/car/0.png.h5", tmp_path / "block.h5").read_bytes()
    Image.fromarray(texture(1800, 1800)).save(tmp_path / "large.bmp")
    process = subprocess.Popen(
        words("gtvq", "decompose", "large.bmp", "-o", "block.h5"), cwd=tmp_path, stderr=subprocess.PIPE, text=True
    )
    while not any(path.stat().st_size for path in tmp_path.glob(".*.part")):
        assert process.poll() is None
        time.sleep(0.002)
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert (tmp_path / "block.h5").read_bytes() == old
    assert len(list(tmp_path.glob(".*.part"))) == (number == signal.SIGKILL)


@pytest.mark.parametrize("room", [100, 5000, 200_000])
def test_a_full_disk_leaves_the_gallery_and_no_litter(room, gallery_file, probes, tmp_path):
    path = shutil.copy(gallery_file, tmp_path / "g.h5")
    line = refusal("dylinkgm", "enroll", probes, "-o", path, "--add", **limited(resource.RLIMIT_FSIZE, room))
    assert "cannot be written" in line
    assert path.read_bytes() == gallery_file.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_a_read_only_folder_can_be_read_and_is_not_written(gallery_file, probes, tmp_path):
    path = shutil.copy(gallery_file, tmp_path / "g.h5")
    tmp_path.chmod(0o555)
    before = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    assert "cannot be written" in refusal("dylinkgm", "enroll", probes, "-o", path, "--add", before=before)
    assert "car" in run("dylinkgm", "recognize", path, probes, before=before).stdout
    assert path.read_bytes() == gallery_file.read_bytes()


def test_writers_at_once_all_land_and_a_reader_works_meanwhile(gallery_file, tmp_path):
    path, names = (shutil.copy(gallery_file, tmp_path / "g.h5"), ("phone", "football", "helicopter", "biplane-0"))
    for name in names:
        Image.fromarray(toy(name)).save(tmp_path / f"{name}.png")
    writers = [
        subprocess.Popen(words("dylinkgm", "enroll", f"{name}.png", "-o", path, "--add", "-q"), cwd=tmp_path)
        for name in names
    ]
    while any(writer.poll() is None for writer in writers):
        assert Gallery.load(path).recognize(toy("car")).label == "car"
    assert [writer.returncode for writer in writers] == [0] * 4
    assert set(names) <= Gallery.load(path).objects.keys()


def test_a_rerun_redoes_only_what_has_changed(probes, tmp_path):
    folder = shutil.copytree(probes, tmp_path / "in")

    def note(*options):
        return run("gtvq", "decompose", folder, "-o", tmp_path / "out", *options).stderr.splitlines()[-1]

    assert note().endswith("4 written")
    shutil.copy2(folder / "boat/4.png", folder / "car/4.png")
    assert note().endswith("1 written, 3 up to date")
    assert note("--no-tuning").endswith("4 written")
    assert store.header(tmp_path / "out/car/4.png.h5")[1].parameters["Filters"]["tuning"] is False


def test_wrong_files_get_one_line_and_change_nothing(stages, probes, tmp_path):
    block, map = stages / "blocks/car/0.png.h5", shutil.copy(stages / "map.h5", tmp_path / "map.h5")
    (tmp_path / "cut.h5").write_bytes(block.read_bytes()[:99_999])
    with h5py.File(shutil.copy(map, tmp_path / "newer.h5"), "r+") as file:
        file.attrs["format_version"] = 99
    with h5py.File(shutil.copy(stages / "model.h5", tmp_path / "damaged.h5"), "r+") as file:
        file["edges"][0, 0] = 10**9
    h5py.File(tmp_path / "foreign.h5", "w").close()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for cause, *call in (
        ("No such file", "gtvq", "select", "missing.h5", "-o", "x.h5"),
        ("cut short", "gtvq", "select", "cut.h5", "-o", "x.h5"),
        ("not an HDF5", "avq", "train", probes / "car/4.png", "-o", map),
        ("'block', not 'vector map'", "gtvq", "quantize", block, "--map", block, "-o", "x.h5"),
        ("version 99", "avq", "info", "newer.h5"),
        ("damaged", "dylinkgm", "match", "damaged.h5", stages / "graphs"),
        ("not replaced", "gtvq", "decompose", probes / "car/4.png", "-o", map),
        ("not replaced", "dylinkgm", "enroll", probes, "-o", "foreign.h5", "--force"),
        ("never replaced", "avq", "train", stages / "jets.h5", "--start", map, "-o", map),
    ):
        assert cause in refusal(*call, cwd=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_labels_of_another_map_are_refused_naming_both(stages, tmp_path):
    run("avq", "train", stages / "jets.h5", "-o", "other.h5", "--seed", 1, cwd=tmp_path)
    run("gtvq", "quantize", stages / "blocks/car/0.png.h5", "--map", "other.h5", "-o", "f.h5", cwd=tmp_path)
    run("sgmaker", "input", "f.h5", "-o", "g.h5", cwd=tmp_path)
    for call in (
        ("dylinkgm", "match", stages / "model.h5", "g.h5"),
        ("sgmaker", "model", stages / "features", "f.h5", "-o", "m.h5"),
    ):
        line = refusal(*call, cwd=tmp_path)
        assert "other.h5 (" in line
        assert "map.h5 (" in line


@pytest.mark.parametrize(
    "call",
    [
        "gtvq decompose a.png -o b.h5 --orientations 180 --frequencies 60",
        "gtvq decompose a.png -o b.h5 --sigma nan",
        "avq train j.h5 -o m.h5 --size 100000",
        "sgmaker input f.h5 -o g.h5 --min-neighbours 9",
        "dylinkgm match m.h5 g.h5 --prior car",
        "dylinkgm recognize g.h5 a.png --threshold 7",
        "dylinkgm recognize g.h5 a.png --jobs 0",
        "relational features a.png -o f.h5 --plane 100000",
    ],
)
def test_a_wrong_call_is_refused_before_memory_is_taken(call, tmp_path):
    assert refusal(*call.split(), status=2, cwd=tmp_path, **limited(resource.RLIMIT_AS, 200 << 20)).startswith(
        "Error: "
    )


def test_a_block_is_plain_hdf5(stages):
    with h5py.File(path := stages / "blocks/car/0.png.h5") as file:
        assert (file["jets"].shape, file["jets"].dtype) == ((128, 128, 5, 6), "complex64")
        assert (file.attrs["kind"], file.attrs["format_version"]) == (Block.kind, 2)
    assert [line.split()[:2] for line in store.header(stages / "model.h5")[1].history] == [
        ["gtvq", "decompose"],
        ["gtvq", "select"],
        ["avq", "train"],
        ["gtvq", "quantize"],
        ["sgmaker", "model"],
    ]
    assert store.read(path, Block).view.name == "car"
