"""The public sets are read in the layouts that they are downloaded in."""

import numpy as np
from PIL import Image

from benchmarks import datasets
from tests.support import toy


def saved(picture, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


def test_coil_numbers_its_views_in_steps_of_five_degrees(tmp_path):
    for name in ("obj4__18", "obj4__2", "obj11__0"):
        saved(toy("car"), tmp_path / "coil-20-proc" / f"{name}.png")
    coil = datasets.coil20(tmp_path)
    assert {name: list(views) for name, views in coil.objects.items()} == {"obj04": ["010", "090"], "obj11": ["000"]}
    cutout = coil.objects["obj04"]["090"]()
    np.testing.assert_allclose(cutout[..., 0] * 255, toy("car"), atol=6)
    assert (cutout[0, 0, 3], cutout[64, 64, 3]) == (0, 1)


def test_eth_objects_are_cut_out_by_their_maps(tmp_path):
    mask = np.pad(np.full((64, 64), 255, np.uint8), 32)
    for name, view in (("cow1", "068-090"), ("cow1", "022-000"), ("cow9", "068-090")):
        saved(np.full((128, 128, 3), (51, 102, 204), np.uint8), tmp_path / name / f"{name}-{view}.png")
        saved(mask, tmp_path / name / "maps" / f"{name}-{view}-map.png")
    objects = datasets.eth80(tmp_path).objects
    assert {name: list(views) for name, views in objects.items()} == {"cow1": ["068-090"]}
    np.testing.assert_allclose(objects["cow1"]["068-090"](), mask[..., None] / 255 * (0.2, 0.4, 0.8, 1), atol=1e-6)


def test_the_first_silhouette_of_each_class_is_taken(tmp_path):
    for number, name in enumerate(("bat-1", "bat-11", "device0-01", "device0-2")):
        saved(np.pad(np.full((3, 1 + number), 255, np.uint8), 2), tmp_path / f"{name}.gif")
    assert {name: mask.sum() for name, mask in datasets.silhouettes(tmp_path).items()} == {"bat": 3, "device0": 9}
