import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtvq
import sgmaker
from common.blocks import FeatureImage
from common.files.reading import read_image
from common.numerics.peaks import spaced
from common.pose import constellations
from common.pose.constellations import DIRECTION, LEVEL, TURN
from experiments.stickville import drawings
from sgmaker.classic import sparse
from tests.support import texture

POINTS = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), min_size=1, max_size=25, unique=True).map(np.array)


def planted(peaks, best=None, side=120):
    """Bumps of saliency, and one pixel of high continuity."""
    y, x = np.indices((side, side))
    saliency = sum(height * np.exp(-((y - row) ** 2 + (x - col) ** 2) / 30) for row, col, height in peaks)
    continuity = np.full((side, side), 0.5, np.float32)
    continuity[best or (0, 0)] = 1
    graphs, map = drawings.graphs()
    return FeatureImage(
        graphs[0].view, map, (x // 10).astype(np.int32), 0 * continuity, continuity, saliency.astype(np.float32)
    )


def test_nodes_lie_at_salient_maxima_and_move_to_the_largest_gamma():
    graph = sgmaker.graph_of(planted([(20, 20, 1), (20, 90, 0.8), (90, 50, 0.6), (100, 100, 0.2)], best=(22, 92)))
    np.testing.assert_allclose(graph.positions, [[20, 20], [92, 22], [50, 90]], atol=1)
    assert graph.labels[1] == 9


def test_distances_grow_with_the_object():
    shape = [(0, 0), (0, 1), (1, 0), (3, 3), (3, 2), (2, 3), (0, 3)]
    sampling = sgmaker.Sampling(min_neighbours=0, max_distance=37)
    small, large = (
        sgmaker.graph_of(
            planted(
                [(20 + step * row, 20 + step * col, 1 - index / 50) for index, (row, col) in enumerate(shape)], side=260
            ),
            sampling,
        )
        for step in (25, 70)
    )
    assert set(map(tuple, small.edges)) == set(map(tuple, large.edges))
    assert len(small.edges) == 8


@given(POINTS, st.floats(0, 20))
def test_spacing_keeps_exactly_the_points_that_have_room(points, distance):
    kept = []
    for index, point in enumerate(points):
        kept += [index] * all(math.dist(point, points[other]) >= distance for other in kept)
    assert spaced(points, distance) == kept


@given(POINTS, st.integers(0, 4), st.integers(4, 8))
def test_edges_follow_the_priority_of_constraints(points, fewest, most):
    edges = sparse.connect(points, 0.5, sgmaker.Sampling(min_neighbours=fewest, max_neighbours=most))
    for node, point in enumerate(points):
        wanted = []
        for distance in sorted(math.dist(point, other) for other in points)[1:]:
            wanted += [distance] * (len(wanted) < fewest or (distance <= 15 and len(wanted) < most))
        assert [math.dist(point, points[source]) for source in edges[edges[:, 1] == node, 0]] == pytest.approx(wanted)


def test_a_quarter_turn_turns_the_nodes_and_leaves_their_constellations():
    image = texture(120, 120)
    first, second = (
        sgmaker.pose_graph(
            gtvq.pyramid_of(gtvq.frame(read_image(each), False, framing=gtvq.Framing(enlargement=1)), False)
        )
        for each in (image, np.rot90(image))
    )
    turned = {
        tuple(point): index
        for index, point in enumerate(constellations.positions(second.nodes).round(1))
        if not second.nodes[index, LEVEL]
    }
    finest = list(
        itertools.takewhile(
            lambda each: not first.nodes[each[0], LEVEL], enumerate(constellations.positions(first.nodes))
        )
    )
    pairs = np.array([(index, turned[y, 131 - x]) for index, (x, y) in finest if (y, 131 - x) in turned]).T
    assert pairs.shape[1] > 0.95 * len(finest)
    assert np.mean((first.nodes[pairs[0], DIRECTION] - second.nodes[pairs[1], DIRECTION]) % TURN == TURN // 4) > 0.95
    assert (
        np.median(np.abs(first.constellations[pairs[0]].astype(int) - second.constellations[pairs[1]]).max(axis=1)) <= 1
    )
    np.testing.assert_allclose(np.linalg.norm(first.constellations, axis=1), 255, atol=2)
