"""The pose matcher's kernels against plain references, and against planted answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.numerics.compiled import kernel
from common.parameters import for_kernels
from common.pose.constellations import COLUMNS, DIRECTION, LEADING, LEVEL, ROLE, X, Y
from common.pose.poses import Pose, inverse_of
from dylinkgm import Gallery
from dylinkgm.pose import binding, colouring, geometry, inverted, links, partners, twins, verification
from dylinkgm.pose.geometry import Pairs
from dylinkgm.pose.parameters import Binding, Colouring, Linking, Verification
from experiments.packs import pack
from tests.drawn import arrays, clutter, on
from tests.reference import fields, matching
from tests.support import toy

SEEDS = st.integers(0, 2**16)


def best_match(gallery, image):
    return gallery.matches(np.atleast_3d(np.asarray(image)))[0]


def test_links_go_to_each_views_nearest_node_in_the_visited_units(gallery):
    model, graph, rules = gallery.model, best_match(gallery, toy("car")).search.graph, Linking(links=3, copies=99)
    labels = model.map.labels_of(graph.constellations)
    found = links.link(model.map, inverted.index_of(model, rules), graph, labels, rules)
    np.testing.assert_array_equal(found.leaders, np.flatnonzero(graph.nodes[:, ROLE] & LEADING))
    visited = model.map.nearest_units(labels[found.leaders], rules.units_visited)
    for leader, units, targets, ceilings, reference in zip(found.leaders, visited, *found[1:], strict=True):
        linked, expected = matching.links(labels[leader], units, model, rules)
        assert reference == pytest.approx(expected, abs=1e-4)
        views = model.graphs.owners[targets[targets >= 0]]
        assert dict(zip(views, ceilings + reference, strict=False)) == pytest.approx(linked, abs=1e-4)


@given(SEEDS)
def test_binding_is_rail_capture_round_the_best_supported_link(gallery, seed):
    rng, graphs, rules = np.random.default_rng(seed), gallery.model.graphs, Binding()
    targets = rng.choice(graphs.starts[1], 60, replace=False).astype(np.int32)
    nodes = graphs.nodes[targets].copy()
    nodes[:, [X, Y]] += rng.integers(-3, 4, (60, 2)).astype(np.int16)
    nodes[:, DIRECTION] += rng.integers(-20, 21, 60).astype(np.int16)
    nodes[40:, : DIRECTION + 1] = rng.integers(0, [60, 60, 3, 256], (20, DIRECTION + 1))
    ceilings = rng.uniform(0.05, 0.3, 60).astype(np.float32)
    planted = links.Links(np.arange(60, dtype=np.int32), targets[:, None], ceilings[:, None], 0 * ceilings)
    pairs, shares = binding.bind(planted, nodes.reshape(-1, COLUMNS), graphs, rules).of(0)
    agrees = matching.agreement(nodes, graphs.nodes[targets], rules)
    cluster = np.flatnonzero(agrees[(agrees @ ceilings - ceilings / 2).argmax()])
    sectors = (nodes[cluster, DIRECTION] - graphs.nodes[targets[cluster], DIRECTION]) % 256 // 32
    cluster = cluster[np.argsort(sectors, kind="stable")]
    np.testing.assert_allclose(pairs.x + 1j * pairs.y, matching.places(nodes[cluster]), atol=1e-3)
    expected = matching.captured(agrees[np.ix_(cluster, cluster)], ceilings[cluster], rules)
    np.testing.assert_allclose(shares[-1], expected, atol=1e-4)


@pytest.mark.parametrize(("ceiling", "views"), [(0.01, [0]), (0.15, [0, 1])])
def test_a_link_far_weaker_than_its_nodes_best_takes_no_part(gallery, ceiling, views):
    graphs, leader = gallery.model.graphs, np.zeros(1, np.int32)
    planted = links.Links(leader, graphs.starts[None, :2], np.array([[0.2, ceiling]], np.float32), np.zeros(1))
    assert binding.bind(planted, graphs.nodes[:1], graphs, Binding()).views.tolist() == views


def test_a_lone_link_gives_the_pose_that_it_implies(gallery):
    graphs = gallery.model.graphs
    node = graphs.nodes[:1].copy()
    node[:, [LEVEL, DIRECTION]] += np.array([2, 64], np.int16)
    only = np.zeros((1, 1), np.int32)
    planted = links.Links(only[0], only, np.ones((1, 1), np.float32), np.zeros(1, np.float32))
    pose = Pose(*binding.bind(planted, node, graphs, Binding()).poses[0])
    assert (pose.xu, pose.xv, pose.yu, pose.yv) == pytest.approx((0, -2, 2, 0), abs=1e-3)


def planted_pairs(pose, seed, count=40):
    points = np.random.default_rng(seed).uniform(0, 100, count) + 1j * np.random.default_rng(seed + 1).uniform(
        0, 80, count
    )
    carried = np.array([matching.carried(pose, point) for point in points])
    return Pairs(*np.array([carried.real, carried.imag, points.real, points.imag, np.ones(count)], np.float32))


@given(st.floats(-2, 2), st.floats(0.3, 2), SEEDS)
def test_the_similarity_fit_recovers_a_planted_pose(cos, sin, seed):
    planted = Pose(cos, -sin, 40, sin, cos, -7)
    assert geometry.fit_similarity(planted_pairs(planted, seed), 40, 0j, 0.0) == pytest.approx(planted, abs=1e-3)
    assert geometry.fit_similarity(planted_pairs(planted, seed), 40, 2j, 1e12)[:2] == pytest.approx((0, -2), abs=1e-3)


@given(st.floats(-0.3, 0.3), st.floats(-0.003, 0.003), st.floats(-0.003, 0.003), SEEDS)
def test_the_homography_fit_recovers_shear_and_perspective(shear, wu, wv, seed):
    planted, rules = (
        Pose(1.2, shear, 40, 0.1, 1.0, -7, wu, wv),
        Verification(inertia=1e-6, shear_cost=0, perspective_cost=0),
    )
    fitted = geometry.fit_homography(
        planted_pairs(planted, seed), 40, Pose(), (100.0, 80.0), for_kernels(rules), np.empty((8, 9))
    )
    corners = np.array([[0, 0], [100, 0], [100, 80], [0, 80]])
    np.testing.assert_allclose(fitted.carried(corners), planted.carried(corners), atol=0.02)


def test_a_fit_that_would_mirror_the_view_is_refused():
    mirrored, rules = planted_pairs(Pose(xu=-1.0), 0), for_kernels(Verification())
    assert geometry.fit_homography(mirrored, 40, Pose(), (100.0, 80.0), rules, np.empty((8, 9))) == Pose()


@kernel
def _direction(x, y):
    return partners.direction_of(x, y)


@given(st.floats(-np.pi, np.pi), st.floats(1e-3, 1e3))
def test_a_direction_is_the_arctangent(angle, length):
    found = _direction(np.float32(length * np.cos(angle)), np.float32(length * np.sin(angle)))
    assert abs((found - angle * 128 / np.pi + 128) % 256 - 128) < 0.71


@pytest.mark.parametrize("cast", [(0, 0, 0), (0.9, 4, -3)])
def test_the_second_round_reads_what_the_formulas_say(cast):
    gallery = Gallery.enroll(arrays({seed: on("white", pack(seed), scale=0.3) for seed in range(3)}))
    match, rules = best_match(gallery, on(clutter(0, (130, 130)), pack(1), degrees=30, scale=0.33)), Verification()
    winner, scene, graphs = match.verdict.winner, match.search.scene, gallery.model.graphs
    casts = colouring.Casts(*np.array(cast, np.float32)[:, None])
    hypotheses = verification.Hypotheses(np.array([winner.view], np.int32), np.array([winner.pose]), casts)
    read, _ = verification.verify(scene, partners.ModelNodes.of(graphs), hypotheses, rules)
    expected = matching.readings(scene, graphs, winner.view, winner.pose, np.array(cast), rules)
    assert (read.evidence[0], read.coverage[0], read.linked[0]) == pytest.approx(expected, rel=0.005)
    assert expected[2] > 100


@given(SEEDS)
def test_the_colour_regression(seed):
    rng = np.random.default_rng(seed)
    own = rng.normal(10, 25, (200, 2))
    seen = np.where(rng.random((200, 1)) < 0.3, rng.normal(0, 30, (200, 2)), 0.8 * own + rng.normal(5, 2, (200, 2)))
    samples = colouring.Samples(*np.ascontiguousarray(np.c_[seen, own].T, np.float32))
    cast, correlation, agreement = colouring.regress(samples, 200, for_kernels(Colouring()))
    assert (*cast, correlation, agreement) == pytest.approx(matching.regression(seen, own, Colouring()), abs=2e-3)


def test_a_picture_is_warped_into_the_frame():
    picture, pose = np.asarray(pack(0)), Pose(1.5, -0.4, 40, 0.4, 1.5, 10)
    framed = twins.warped(picture, pose, (50, 40))
    colours = np.dstack([matching.warped(picture[..., channel] / 255, pose, (50, 40), 2) for channel in range(3)])
    np.testing.assert_allclose(np.moveaxis(framed.colours, 0, 2), fields.chroma(colours), atol=2)
    slopes = np.array(np.gradient(colours @ [0.299, 0.587, 0.114]))
    strong = np.hypot(*slopes) > 0.01
    np.testing.assert_allclose(
        (framed.edges / np.hypot(*framed.edges + 1e-9))[:, strong],
        (slopes / np.hypot(*slopes + 1e-9))[:, strong],
        atol=0.01,
    )


@given(st.integers(0, 2**16))
def test_the_inverse_of_a_homography(seed):
    matrix = np.random.default_rng(seed).normal(size=(3, 3))
    np.testing.assert_allclose(inverse_of(matrix), np.linalg.inv(matrix), rtol=1e-6)
    assert np.isfinite(inverse_of(np.ones((3, 3)))).all()
