"""Files that other tools have touched."""

import shutil

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtvq
from common import arrays, store
from common.blocks import Block, MiniBlock
from common.constellations import PoseGraph
from common.errors import DylinkError
from dylinkgm.traces import Trace


def rewritten(source, target, name, dtype, **options):
    with h5py.File(shutil.copy(source, target), "r+") as file:
        values = file.pop(name)[()]
        file.create_dataset(name, data=values.astype(dtype), **options)
    return target


@pytest.mark.parametrize(("dtype", "options"), [("<c8", {"compression": "gzip"}), (">c8", {}), ("<c8", {})])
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


@given(st.lists(st.integers(0, 4), min_size=1, max_size=5))
def test_growing_is_concatenation(counts):
    parts, growing = (
        [np.random.default_rng(count).integers(99, size=(count, 6))[:, ::2] for count in counts],
        arrays.Growing(),
    )
    for part in parts:
        growing.add(part)
    np.testing.assert_array_equal(growing.array(), np.concatenate(parts), strict=True)
