"""Section 6.2.5, from the shell and from Python."""

import shutil

import numpy as np
import pytest
from PIL import Image

from dylinkgm import Gallery, Shifts
from dylinkgm.classic.matcher import Shift
from tests.support import TOYS, refusal, rows, run, scene, toy


@pytest.fixture(scope="module")
def classic(photos):
    return Gallery.enroll(photos, "classic")


def graph_of(pixels, stages, folder):
    Image.fromarray(pixels).save(folder / "input.png")
    run("gtvq", "decompose", "input.png", "-o", "block.h5", cwd=folder)
    run("gtvq", "quantize", "block.h5", "--map", stages / "map.h5", "-o", "features.h5", cwd=folder)
    run("sgmaker", "input", "features.h5", "-o", "graph.h5", cwd=folder)
    return folder / "graph.h5"


def test_turns_and_sizes_are_tried_outwards():
    assert Shifts(turns=6).angles == [0, 60, -60, 120, -120, 180]
    assert Shifts(sizes=5).scales == pytest.approx([1, 2**-0.5, 2**0.5, 0.5, 2])


@pytest.mark.parametrize(("name", "degrees"), list(zip(TOYS, (60, -90, 150, 180), strict=True)))
def test_a_turned_toy_is_named_with_its_turn(classic, name, degrees):
    image = scene((name, 90, 90, degrees, 1), size=(180, 180))
    answer, plain = classic.with_shifts(Shifts(turns=12)).recognize(image), classic.recognize(image)
    assert (answer.label, answer.angle, answer.scale) == (name, degrees, 1)
    assert plain.angle is None
    assert plain.score < answer.score


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_a_toy_of_another_size_is_named_with_its_size(classic, scale):
    answer = classic.with_shifts(Shifts(sizes=3)).recognize(scene(("shoe", 128, 128, 0, scale), size=(256, 256)))
    assert (answer.label, answer.angle, answer.scale) == ("shoe", 0, scale)


def test_a_crowded_graph_of_another_size_counts_for_less(classic):
    model, matcher = classic.model, classic.matcher
    nodes = np.diff(model.starts)
    graph = model.graph(int(nodes.argmax()))
    usual, other = (matcher.trial(graph, Shift(0, scale)).potentials for scale in (1, 0.5))
    np.testing.assert_allclose(other, usual * nodes / nodes.max(), rtol=1e-5)


def test_a_blank_image_has_no_match_at_any_shift(classic):
    assert classic.with_shifts(Shifts(turns=2, sizes=3)).recognize(np.zeros((1, 9), np.uint8)).best is None


def test_match_and_recognize_agree_and_a_search_can_stop_early(classic, stages, tmp_path):
    graph = graph_of(np.rot90(toy("car")), stages, tmp_path)
    classic.save(tmp_path / "gallery.h5")
    (named,) = rows("dylinkgm", "recognize", "gallery.h5", "input.png", "--turns", 4, cwd=tmp_path)
    (tmp_path / "input.png").unlink()  # the graph's own picture serves
    (whole,) = rows("dylinkgm", "match", stages / "model.h5", graph, "--turns", 4)
    (early,) = rows("dylinkgm", "match", stages / "model.h5", graph, "--turns", 4, "--enough", 0.9)
    for row in (named, whole, early):
        assert (row["label"], row["angle"], row["score"]) == ("car", 90, named["score"])
    assert (whole["trials"], early["trials"]) == (4, 2)
    assert early["iterations"] < whole["iterations"]


def test_a_large_image_is_read_again_unless_it_has_changed(stages, photos, tmp_path):
    graph = graph_of(scene(("car", 150, 70, 180, 1), size=(300, 140)), stages, tmp_path)
    assert rows("dylinkgm", "match", stages / "model.h5", graph, "--turns", 2)[0]["angle"] == 180
    shutil.copy(photos / "boat/0.png", tmp_path / "input.png")
    assert "gone or has changed" in refusal("dylinkgm", "match", stages / "model.h5", graph, "--turns", 2)


def test_shifts_that_cannot_apply_are_refused(gallery_file, stages, photos):
    assert "classic method only" in refusal("dylinkgm", "recognize", gallery_file, photos, "--turns", 4, status=2)
    assert "classic method only" in refusal("dylinkgm", "match", "pose.h5", "views", "--sizes", 3, status=2, cwd=stages)
    assert "must be odd" in refusal("dylinkgm", "match", "model.h5", "graphs", "--sizes", 2, status=2, cwd=stages)
