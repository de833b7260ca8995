"""Whatever another tool does to an array, a file is either refused or safe to use."""

import shutil
from contextlib import suppress

import h5py
import numpy as np
import pytest

import avq
import gtvq
import sgmaker
from common import store
from common.blocks import Block, FeatureImage, MiniBlock
from common.errors import DylinkError
from common.graphs import Graph, ModelGraph
from common.maps import VectorMap
from common.pose.constellations import PoseGraph, PoseModel, Subgraphs
from common.pose.index import IndexMap
from common.pose.pyramid import Pyramid
from dylinkgm import ClassicMatcher, Gallery, PoseMatcher
from dylinkgm.pictures import trace_figure
from dylinkgm.traces import Trace
from relational.invariants import Features
from tests.support import ROOT, refusal, toy

FOLDER = ROOT / f"tests/formats/v{store.FORMAT_VERSION}"


def sound(name, kind):
    return store.read(FOLDER / name, kind)


def as_scene():
    return sgmaker.pose_graph(gtvq.pyramid_of(gtvq.frame(toy("car")[56:72], False), False))


USES = {
    "block.h5": (Block, lambda block: (gtvq.select(block), gtvq.quantize(block, sound("map.h5", VectorMap)))),
    "jets.h5": (MiniBlock, lambda jets: assert_finite(avq.train(jets, avq.Learning(size=2, iterations=9)).vectors)),
    "map.h5": (VectorMap, lambda map: gtvq.quantize(sound("block.h5", Block), map)),
    "features.h5": (FeatureImage, sgmaker.graph_of),
    "graph.h5": (Graph, lambda graph: ClassicMatcher(sound("model.h5", ModelGraph)).match(graph)),
    "model.h5": (ModelGraph, lambda model: (model.graph(0), ClassicMatcher(model).match(sound("graph.h5", Graph)))),
    "trace.h5": (Trace, trace_figure),
    "pyramid.h5": (Pyramid, sgmaker.pose_graph),
    "pose-graph.h5": (PoseGraph, lambda graph: Subgraphs.of(graph, sound("index.h5", IndexMap))),
    "index.h5": (IndexMap, lambda map: Subgraphs.of(sound("pose-graph.h5", PoseGraph), map)),
    "pose-model.h5": (PoseModel, lambda model: PoseMatcher(model).match(as_scene(), every=True)),
    "relational.h5": (Features, lambda features: features.beta(0)),
}


def assert_finite(values):
    assert np.isfinite(values).all()


def planted(values, number, rng):
    edited = values.astype(np.result_type(values, np.float32) if isinstance(number, float) else values.dtype)
    edited.reshape(-1)[rng.integers(max(values.size, 1)) :][:1] = number
    return edited


EDITS = (
    lambda values, rng: 0 * values,
    lambda values, rng: values[::-1],
    lambda values, rng: values[:-1],
    lambda values, rng: values[:0],
    lambda values, rng: values[..., :-1],
    lambda values, rng: values[None],
    lambda values, rng: values.ravel(),
    lambda values, rng: values.ravel()[:1].sum(),
    lambda values, rng: -values.astype(np.result_type(values, np.int8)),
    lambda values, rng: planted(values, np.nan, rng),
    lambda values, rng: planted(values, np.iinfo(values.dtype).max if values.dtype.kind in "iu" else 1e30, rng),
    lambda values, rng: rng.permutation(values.ravel()).reshape(values.shape),
)


def use(name, path):
    if name.startswith("gallery"):
        gallery = Gallery.load(path)
        return gallery.recognize(toy("car")), gallery.model.views[0]
    kind, action = USES[name]
    record = store.read(path, kind)
    return record.summary(), action(record)


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.h5")))
@pytest.mark.parametrize("seed", [0, 1])
def test_every_edit_of_every_array(name, seed, tmp_path):
    path, rng, arrays = tmp_path / name, np.random.default_rng(seed), {}
    with h5py.File(FOLDER / name) as file:
        file.visititems(lambda key, item: arrays.update({key: item[()]}) if isinstance(item, h5py.Dataset) else None)
    refused = 0
    for key, values in arrays.items():
        for edit in EDITS[1:4] if values.dtype == object else EDITS[seed % 2 :: 2] + EDITS[:1]:
            with h5py.File(shutil.copy(FOLDER / name, path), "r+") as file:
                del file[key]
                file[key] = edit(values, rng)
            refused += 1
            with suppress(DylinkError):
                use(name, path)
                refused -= 1
    assert refused >= len(arrays)


def test_one_nan_trains_no_map(stages, tmp_path):
    with h5py.File(shutil.copy(stages / "jets.h5", tmp_path / "jets.h5"), "r+") as file:
        file["jets"][3, 5] = np.nan
    assert "NaN" in refusal("avq", "train", "jets.h5", "-o", "map.h5", cwd=tmp_path)
    assert not (tmp_path / "map.h5").exists()
