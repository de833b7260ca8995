"""Records in files, also in those that other tools have touched."""

import os
import shutil

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtvq
from common import store
from common.blocks import Block, FeatureImage, MiniBlock
from common.errors import DylinkError
from common.pose.constellations import PoseGraph
from dylinkgm import Gallery
from dylinkgm.traces import Trace
from tests.support import ROOT, refusal, run, toy


def rewritten(source, target, name, dtype, **options):
    with h5py.File(shutil.copy(source, target), "r+") as file:
        values = file.pop(name)[()]
        file.create_dataset(name, data=values.astype(dtype), **options)
    return target


@pytest.mark.parametrize(
    ("dtype", "options"), [("<c8", {"compression": "gzip"}), (">c8", {}), ("<c8", {}), ("<c16", {})]
)
def test_a_repacked_block_gives_the_same_jets(dtype, options, stages, tmp_path):
    original = stages / "blocks/car/0.png.h5"
    with store.opened(rewritten(original, tmp_path / "b.h5", "jets", dtype, **options)) as file:
        selected = gtvq.select(file.read(Block, streaming=True))
    np.testing.assert_array_equal(selected.jets, gtvq.select(store.read(original, Block)).jets)


def test_double_precision_is_read_and_fractions_are_no_bytes(stages, tmp_path):
    jets = store.read(rewritten(stages / "jets.h5", tmp_path / "j.h5", "jets", float), MiniBlock).jets
    np.testing.assert_array_equal(jets, store.read(stages / "jets.h5", MiniBlock).jets, strict=True)
    with pytest.raises(DylinkError, match="damaged"):
        store.read(rewritten(stages / "views/car/0.png.h5", tmp_path / "v.h5", "constellations", float), PoseGraph)


@given(
    st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1, max_size=3),
    st.none() | st.integers(0, 2**40),
    st.integers(0, 3),
)
def test_a_record_comes_back_as_it_was(tmp_path_factory, names, settled, iterations):
    activities = np.arange(2 * iterations * len(names), dtype=np.float32).reshape(2 * iterations, len(names))[::2]
    trace = Trace(names[0], "", tuple(names), activities, np.zeros(1, np.int32), settled)
    store.write(path := tmp_path_factory.mktemp("trace") / "t.h5", trace)
    again = store.read(path, Trace)
    assert (again.name, again.cells, again.settled) == (names[0], tuple(names), settled)
    np.testing.assert_array_equal(again.activities, activities, strict=True)
    with h5py.File(path) as file:
        assert (file.attrs["name"], file["cells"].asstr()[0]) == (names[0], names[0])


@pytest.mark.parametrize(
    ("version", "options"),
    [
        (1, {}),
        (1, {"compression": "gzip"}),
        (1, {"compression": "gzip", "chunks": (1, 176, 176, 4), "shuffle": True}),
        (2, {"compression": "gzip"}),
    ],
)
def test_a_repacked_gallery_keeps_its_pictures(version, options, gallery_file, tmp_path):
    original = ROOT / "tests/formats/v1/gallery-pose.h5" if version == 1 else gallery_file
    name = "pose/graphs/views/pictures" + "/bytes" * (version > 1)
    changed = Gallery.load(path := rewritten(original, tmp_path / "g.h5", name, np.uint8, **options), pictures=False)
    changed.add({"phone": toy("phone")})
    changed.save(path)
    before, after = (Gallery.load(each).model.views for each in (original, path))
    for index in range(len(before)):
        np.testing.assert_array_equal(after[index].picture, before[index].picture)


def test_what_cannot_be_opened_is_refused_with_its_cause(stages, tmp_path):
    with h5py.File(path := shutil.copy(stages / "map.h5", tmp_path / "m.h5"), "r+") as file:
        file.attrs["format_version"] = np.ones(5000, int)
    assert "not one value" in refusal("avq", "info", path)
    with h5py.File(path), pytest.raises(DylinkError, match="has it open"):
        store.header(path)
    os.mkfifo(pipe := tmp_path / "pipe.h5")
    assert "not an ordinary file" in refusal("avq", "info", pipe)


def test_an_edited_input_is_not_up_to_date_and_keeps_its_own_parameters(stages, probes, tmp_path):
    def quantize():
        return run("gtvq", "quantize", "b.h5", "--map", stages / "map.h5", "-o", "f.h5", cwd=tmp_path).stderr

    run("gtvq", "decompose", probes / "car/4.png", "--no-pad", "-o", "b.h5", cwd=tmp_path)
    assert "1 written" in quantize()
    assert "1 up to date" in quantize()
    with h5py.File(tmp_path / "b.h5", "r+") as file:
        file["jets"][:64] = 0
    assert "1 written" in quantize()
    assert not store.read(tmp_path / "f.h5", FeatureImage).saliency[:64].any()
    assert store.header(tmp_path / "f.h5")[1].parameters["Filters"]["pad"] is False
