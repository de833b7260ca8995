"""The pose method's nodes and labels against plain references."""

from dataclasses import replace

import numpy as np
import pytest

import avq
import gtvq
import sgmaker
from common.pose.constellations import BLUENESS, DIRECTION, LEADING, LEVEL, REDNESS, ROLE, X, Y
from common.pose.labels import LABEL_NORM
from experiments.packs import pack
from sgmaker.pose.peaks import peaks_of
from tests.reference import fields


@pytest.fixture(scope="module")
def pyramid():
    return gtvq.pyramid_of(gtvq.frame(np.asarray(pack(0).resize((90, 111))), False), False)


@pytest.mark.parametrize("cell", [2, 3])
def test_a_peak_is_its_cells_most_salient_point(pyramid, cell):
    peaks = peaks_of(pyramid, cell)
    expected = np.array(
        [each for level in range(len(pyramid.shapes)) for each in fields.peaks(pyramid.level(level), cell)]
    )
    np.testing.assert_allclose(peaks.saliency[0], expected[:, 2], atol=1e-5)
    found = np.c_[peaks.nodes[0][:, [X, Y]], peaks.nodes[0][:, ROLE] == LEADING]
    assert (found == expected[:, [0, 1, 3]]).all(axis=1)[expected[:, 2] > 0.05].mean() > 0.98  # but for ties


@pytest.mark.parametrize("is_model", [False, True])
@pytest.mark.parametrize("rings", [(2, 4), (9.5, 0.5)])
def test_a_constellation_is_the_turned_jets_of_two_rings(pyramid, rings, is_model):
    parameters = sgmaker.Nodes(inner_ring=rings[0], outer_ring=rings[1])
    graph = sgmaker.pose_graph(replace(pyramid, is_model=is_model), parameters)
    for node, constellation in list(zip(graph.nodes.tolist(), graph.constellations, strict=True))[::20]:
        level = pyramid.level(node[LEVEL])
        pooled = fields.pooled(level)[node[Y], node[X]]
        assert (node[DIRECTION] - fields.direction(pooled[:12]) + 128) % 256 == pytest.approx(128, abs=0.51)
        np.testing.assert_allclose([node[REDNESS], node[BLUENESS]], fields.chroma(pooled[12:15]), atol=2)
        expected = fields.constellation(level, node[X], node[Y], node[DIRECTION], parameters)
        np.testing.assert_allclose(constellation, expected, atol=0.7)


def test_labels_and_their_units(pyramid):
    constellations = sgmaker.pose_graph(pyramid).constellations[:1001]
    map = avq.train_index([constellations], 40)
    labels = map.labels_of(constellations)
    errors = np.linalg.norm(labels - fields.labels(constellations, map), axis=1)
    assert errors.max() < 0.05 * LABEL_NORM  # the basis is rounded to 8 bits
    for label, units in list(zip(labels, map.nearest_units(labels, 3), strict=True))[::20]:
        distances = np.square(map.lower.reshape(map.size, -1)[units] - label.astype(float)).sum(axis=1)
        np.testing.assert_allclose(distances, fields.unit_distances(label, map, 3), atol=1)
