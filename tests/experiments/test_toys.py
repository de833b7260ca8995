"""The renderer obeys optics, and the Toyland shots are what their captions say."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from experiments.toys import Camera, Light, random_toy, render, render_with_alpha, scenes
from experiments.toys.__main__ import main
from experiments.toys.meshes import Mesh, join
from experiments.toys.primitives import box, ellipsoid

FLAT = Light(ambient=1, diffuse=0, specular=0)
SIDE = Camera(azimuth=90, elevation=0)


def sphere(radius: float, albedo: float = 1) -> Mesh:
    return ellipsoid((radius, radius, radius), albedo, sides=64)


def centroid(picture: np.ndarray) -> tuple[float, float]:
    """(right, up) of the centre of brightness, in pixels from the middle."""
    row, col = (np.average(index, weights=picture) - 63.5 for index in np.indices(picture.shape))
    return float(col), float(-row)


@pytest.mark.parametrize("distance", [2.5, 6])
def test_a_sphere_has_its_perspective_silhouette(distance: float) -> None:
    picture, alpha = render_with_alpha(sphere(1), Camera(30, 20, distance, zoom=2), FLAT)
    radius = 64 * 2 / np.sqrt(distance**2 - 1)
    assert alpha.sum() == pytest.approx(np.pi * radius**2, rel=0.01)
    np.testing.assert_allclose(picture, 255 * alpha, atol=0.51)


@pytest.mark.parametrize(("azimuth", "elevation", "towards"), [(60, 0, (-1, 0)), (-60, 0, (1, 0)), (0, 60, (0, 1))])
def test_the_bright_side_faces_the_light(azimuth: float, elevation: float, towards: tuple[int, int]) -> None:
    offset = np.array(centroid(render(sphere(1), SIDE, Light(azimuth, elevation))))
    np.testing.assert_allclose(offset / np.linalg.norm(offset), towards, atol=0.02)


@pytest.mark.parametrize(("azimuth", "grey"), [(0, 51), (180, 255)])
def test_nearer_hides_farther(azimuth: float, grey: int) -> None:
    pair = join(sphere(0.3, 0.2).moved(0.5), sphere(0.3).moved(-0.5))
    assert render(pair, Camera(azimuth, 0), FLAT)[64, 64] == grey


def test_a_shadow_leaves_only_ambient_light() -> None:
    scene = join(box(2, 2, 0.02, 1), sphere(0.2).moved(-0.6, 0, 0.6))
    light = Light(45, 0, ambient=0.2, diffuse=0.8, specular=0)
    lit = round(255 * (0.2 + 0.8 * np.cos(np.pi / 4)))
    assert list(render(scene, SIDE, light)[64, [64, 100]]) == [51, lit]
    assert render(scene, SIDE, replace(light, shadows=False))[64, 64] == lit


def test_roll_turns_the_picture_counter_clockwise() -> None:
    right, up = centroid(render(sphere(0.1).moved(0.8), replace(SIDE, roll=17), FLAT))
    assert np.degrees(np.arctan2(up, right)) == pytest.approx(17, abs=0.2)


def test_a_mesh_out_of_frame_leaves_it_black() -> None:
    assert not render(sphere(0.1).moved(y=3), SIDE, Light()).any()


def test_a_camera_inside_the_mesh_is_refused() -> None:
    with pytest.raises(ValueError, match="behind the camera"):
        render(sphere(1), Camera(distance=0.5), FLAT)


def test_random_toys_are_repeatable_and_distinct() -> None:
    pictures = [render(random_toy(seed), Camera(), Light(), 32).tobytes() for seed in (0, 0, 1, 2, 3)]
    assert pictures[0] == pictures[1]
    assert len(set(pictures)) == 4


def test_models_fill_the_frame() -> None:
    for shot in scenes.models().values():
        columns = np.flatnonzero(shot.picture().any(axis=0))
        assert 0.8 <= (np.ptp(columns) + 1) / 128 <= 0.85, shot.name


def test_only_the_last_card_hides_more_than_half() -> None:
    hidden = {shot.name: shot.hidden_share() for shot in scenes.distortions() if shot.card}
    assert 0.5 < hidden.pop("occluded-d") < 0.8
    assert all(0.1 < share < 0.5 for share in hidden.values())


@pytest.mark.parametrize("degrees", [15, 30])
def test_the_light_moves_by_the_stated_angle(degrees: int) -> None:
    moved = next(shot for shot in scenes.distortions() if shot.name == f"light-{degrees}")
    before, after = (shot.light.axes(shot.camera)[2] for shot in (scenes.models()["biplane-90"], moved))
    assert np.degrees(np.arccos(before @ after)) == pytest.approx(degrees)


def test_training_views_are_not_test_views() -> None:
    tests = (*scenes.models().values(), *scenes.aspect(), *scenes.distortions())
    training = {(shot.toy, shot.camera.azimuth) for shot in scenes.training()}
    assert training.isdisjoint((shot.toy, shot.camera.azimuth) for shot in tests)


def test_the_command_writes_every_shot(tmp_path: Path) -> None:
    assert CliRunner().invoke(main, [str(tmp_path), "--size", "32"]).exit_code == 0
    counts = {folder.name: len(list(folder.rglob("*.png"))) for folder in tmp_path.iterdir()}
    assert counts == {"models": 9, "training": 30, "aspect": 19, "distortions": 13}
    assert np.asarray(Image.open(tmp_path / "distortions/car/azimuth-80.png")).shape == (32, 32)
    for azimuth in (0, 90):
        model = tmp_path / f"models/biplane-{azimuth}.png"
        assert model.read_bytes() == (tmp_path / f"aspect/biplane-{azimuth:03}.png").read_bytes()
