"""A large gallery stores its entries, and so answers without filing its nodes again."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

from common.errors import DylinkError
from dylinkgm import Gallery, PoseMethod
from dylinkgm.pose import inverted
from dylinkgm.pose.parameters import Linking, Rules
from experiments.packs import pack

PACKS = {f"pack{seed}": pack(seed) for seed in range(4)}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(inverted, "WORTH_STORING", 1000)
    monkeypatch.setattr("common.files.hdf5.WORTH_MAPPING", 1000)
    gallery = Gallery.enroll(PACKS, whole=True)
    gallery.save(tmp_path / "packs.h5")
    return gallery, tmp_path / "packs.h5"


@pytest.mark.parametrize("pictures", [True, False])
def test_stored_entries_give_the_same_answers_without_filing(stored, monkeypatch, pictures):
    gallery, path = stored
    expected = [gallery.recognize(image.rotate(30)) for image in PACKS.values()]
    monkeypatch.delattr(inverted, "new_index")
    loaded = Gallery.load(path, pictures)
    assert [loaded.recognize(image.rotate(30)) for image in PACKS.values()] == expected


def test_entries_follow_every_change(stored):
    _, path = stored
    gallery = Gallery.load(path)
    gallery.remove("pack0")
    gallery.add({"pack9": pack(9)}, whole=True)
    gallery.save(path)
    loaded = Gallery.load(path)
    assert loaded.model.entries
    assert [loaded.recognize(pack(seed)).label for seed in (0, 1, 9)] == [None, "pack1", "pack9"]


def test_entries_of_other_rules_are_not_used(stored, tmp_path):
    gallery, _ = stored
    coarse = replace(PoseMethod(), rules=Rules(linking=Linking(most_filed=500)))
    Gallery.enroll(PACKS, coarse, whole=True).save(tmp_path / "coarse.h5")
    assert Gallery.load(tmp_path / "coarse.h5").recognize(pack(2)) == gallery.recognize(pack(2))


def test_a_small_gallery_stores_none(tmp_path):
    Gallery.enroll(PACKS, whole=True).save(tmp_path / "small.h5")
    assert Gallery.load(tmp_path / "small.h5").model.entries is None


@pytest.mark.parametrize("name", ["starts", "ends", "nodes", "views", "is_coloured"])
@pytest.mark.parametrize("extreme", ["min", "max"])
def test_damaged_entries_are_refused(stored, name, extreme):
    _, path = stored
    with h5py.File(path, "r+") as file:
        column = file["pose/entries"][name]
        column[3] = getattr(np.iinfo(column.dtype), extreme)
    with pytest.raises(DylinkError, match="damaged"):
        Gallery.load(path)
