"""Files written by released versions. They are never written again; a new format version gets a new folder."""

from pathlib import Path

import pytest

from common import blocks, graphs, maps, store
from common.pose import constellations, index, pyramid
from dylinkgm import Gallery, traces
from dylinkgm.recognizer import galleries
from relational import invariants
from tests.support import rows, toy

FOLDER = Path(__file__).parent
KINDS = (
    *(blocks.Block, blocks.MiniBlock, blocks.FeatureImage, maps.VectorMap, graphs.Graph, graphs.ModelGraph),
    *(pyramid.Pyramid, index.IndexMap, constellations.PoseGraph, constellations.PoseModel),
    *(galleries.GalleryFile, traces.Trace, invariants.Features),
)


@pytest.mark.parametrize("version", range(1, store.FORMAT_VERSION + 1))
def test_every_kind_of_every_version_opens(version):
    records = [store.read(path, *KINDS) for path in (FOLDER / f"v{version}").glob("*.h5")]
    assert {type(record) for record in records if record.summary()} == set(KINDS)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("v*/gallery-*.h5")), ids=str)
def test_an_old_gallery_recognises_and_grows(path):
    gallery = Gallery.load(path)
    gallery.add({"boat": toy("boat")})
    assert [gallery.recognize(toy(name)).label for name in ("car", "shoe", "boat")] == ["car", "shoe", "boat"]


def test_old_graphs_match_their_old_model():
    assert rows("dylinkgm", "match", FOLDER / "v1/model.h5", FOLDER / "v1/graph.h5")[0]["best"] == "car"
