"""Section 6.2.9."""

import shutil

import numpy as np
import pytest
from PIL import Image

import avq
import gtvq
import sgmaker
from common.errors import DylinkError
from sgmaker.classic.fusion import nearest_edges
from tests.support import refusal, rows, run, toy


def features(name, size, crop=128):
    block = gtvq.decompose(toy(name)[:crop])
    return gtvq.quantize(block, avq.train(gtvq.select(block), avq.Learning(size=size, iterations=500)))


def test_labels_correlate_within_a_mode_as_before_and_between_modes_not_at_all():
    first, second = features("car", 3).map, features("boat", 2).map
    vectors = sgmaker.joint_map([first, second]).unit_vectors
    correlations = vectors @ vectors.T
    np.testing.assert_allclose(correlations[:9, :9], first.unit_vectors @ first.unit_vectors.T, atol=1e-6)
    np.testing.assert_allclose(correlations[9:13, 9:13], second.unit_vectors @ second.unit_vectors.T, atol=1e-6)
    assert not correlations[:9, 9:].any()


def test_each_mode_keeps_its_graph_and_near_nodes_of_two_modes_are_joined():
    modes = features("car", 3), features("boat", 2)
    first, second = (sgmaker.graph_of(mode, sgmaker.Sampling(max_neighbours=4)) for mode in modes)
    fused, count = sgmaker.fused_graph(modes), len(first.labels)
    assert fused.labels.tolist() == [*first.labels, *(second.labels + 9)]
    crosses = (fused.edges < count).sum(axis=1) == 1
    assert fused.edges[~crosses].tolist() == [*first.edges.tolist(), *(second.edges + count).tolist()]
    assert set(fused.edges[crosses, 1] < count) == {True, False}
    assert np.linalg.norm(np.subtract(*fused.positions[fused.edges[crosses].T]), axis=1).max() < 35


def test_a_node_hears_only_its_nearest_within_reach():
    sources, destinations = np.array([[0, 0], [3, 0], [5, 0]]), np.array([[6, 0], [-4, 0], [50, 0]])
    assert nearest_edges(sources, destinations, 6.5, 2).tolist() == [[2, 0], [1, 0], [0, 1]]
    assert nearest_edges(sources[:0], destinations, 6.5, 2).shape == (0, 2)


def test_modes_of_different_sizes_are_refused():
    with pytest.raises(DylinkError, match="128x128 and 128x100"):
        sgmaker.fused_graph([features("car", 2), features("car", 2, crop=100)])


def test_two_colour_planes_tell_apart_what_each_confuses(tmp_path):
    (tmp_path / "photos").mkdir()
    for red in ("car", "boat"):
        for blue in ("shoe", "phone"):
            Image.fromarray(np.dstack([toy(red), toy("football"), toy(blue)])).save(
                tmp_path / f"photos/{red}-{blue}.png"
            )

    def call(line, runner=run, **options):
        return runner(*line.split(), cwd=tmp_path, **options)

    def answers(modes):
        call(f"sgmaker model {modes} -o model.h5")
        call(f"sgmaker input {modes} -o graphs")
        return call("dylinkgm match model.h5 graphs", rows)

    for colour in ("red", "blue"):
        call(f"gtvq decompose photos --colour {colour} -o blocks")
        call("gtvq select blocks -o jets.h5")
        call("avq train jets.h5 -o map.h5")
        call(f"gtvq quantize blocks --map map.h5 -o {colour}")
        assert [len(row["tied"]) for row in answers(colour)] == [1] * 4
    assert [(row["label"] == row["object"], row["tied"]) for row in answers("red --with blue")] == [(True, [])] * 4

    assert "single mode" in call("dylinkgm match model.h5 graphs/car-shoe.png.h5 --turns 2", refusal)
    assert "4 up to date" in call("sgmaker input red --with blue -o graphs").stderr
    shutil.move(tmp_path / "blue/car-shoe.png.h5", tmp_path / "blue/van.png.h5")
    assert "no feature image of car-shoe" in call("sgmaker input red --with blue -o graphs", refusal)


def test_modes_are_refused_for_the_pose_method(stages, tmp_path):
    line = refusal("sgmaker", "input", "pyramids", "--with", "features", "-o", tmp_path, status=2, cwd=stages)
    assert "--with does not apply" in line
