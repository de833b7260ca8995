from dataclasses import replace

import pytest
from hypothesis import settings
from PIL import Image

from dylinkgm import Gallery
from experiments.toys import scenes
from tests.support import TOYS, run

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


def _write(folder, turns):
    for name in TOYS:
        shot = scenes.models()[name]
        (folder / name).mkdir(parents=True)
        for turn in turns:
            camera = replace(shot.camera, azimuth=shot.camera.azimuth + turn)
            Image.fromarray(replace(shot, camera=camera).picture()).save(folder / name / f"{turn}.png")
    return folder


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Two views of each of four toys."""
    return _write(tmp_path_factory.mktemp("data") / "photos", (0, 90))


@pytest.fixture(scope="session")
def probes(tmp_path_factory):
    """A third view of each."""
    return _write(tmp_path_factory.mktemp("data") / "new", (4,))


@pytest.fixture(scope="session")
def gallery(photos):
    return Gallery.enroll(photos)


@pytest.fixture(scope="session")
def gallery_file(gallery, tmp_path_factory):
    gallery.save(path := tmp_path_factory.mktemp("gallery") / "gallery.h5")
    return path


@pytest.fixture(scope="session")
def stages(photos, tmp_path_factory):
    """The files of both methods' stage commands."""
    out = tmp_path_factory.mktemp("stages")
    for line in (
        f"gtvq decompose {photos} -o blocks",
        "gtvq select blocks -o jets.h5",
        "avq train jets.h5 -o map.h5",
        "gtvq quantize blocks --map map.h5 -o features",
        "sgmaker input features -o graphs",
        "sgmaker model features -o model.h5",
        "dylinkgm match model.h5 graphs --trace traces",
        f"gtvq pyramid {photos} --views -o pyramids",
        "sgmaker input pyramids -o views",
        "avq train views -o index.h5",
        "sgmaker model views --map index.h5 -o pose.h5",
    ):
        run(*line.split(), cwd=out)
    return out
