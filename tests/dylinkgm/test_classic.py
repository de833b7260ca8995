import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common import store
from common.graphs import Graph, ModelGraph
from common.numerics.arrays import unit
from dylinkgm import ClassicMatcher, Matching
from dylinkgm.classic import phases, planes, spotlight
from dylinkgm.classic.matcher import Run
from experiments.stickville import drawings, studies
from tests import support

GRAPHS, MAP = drawings.graphs()
BY_NAME = {graph.view.name: graph for graph in GRAPHS}
MODEL = ModelGraph.joined([ModelGraph.of(graph, MAP) for graph in GRAPHS])


def match(name, priors=None, **options):
    return ClassicMatcher(MODEL, Matching(links="identical", **options), priors).match(BY_NAME[name], 0.25)


def dense_run(matcher, graph, lit, fall):
    """Chapter 4 with whole matrices: binary neurons, rail capture, bind and latch."""
    links, options, count = matcher.planes, matcher.matching, len(matcher.planes.labels)
    ceilings = np.zeros((count, count))
    ceilings[links.targets, links.sources] = links.ceilings
    from_input = planes.input_links(matcher.model.map.unit_vectors, graph.labels, options)[:, links.labels]
    shares, trace = np.full((count, count), options.initial), []
    for nodes in lit:
        on = from_input[nodes].sum(axis=0) >= 0.5
        gains = options.d1 * np.logical_and.outer(on, on) - fall * np.logical_xor.outer(on, on)
        shares = (shares + gains * options.peak * (1 - (2 * shares - 1) ** 2)).clip(0, 1)
        state = np.zeros(count)
        for light in (1, 0):
            while not np.array_equal(
                state, state := (shares * ceilings @ state + light * from_input.sum(axis=0) >= 0.5) * 1.0
            ):
                pass
        drive = np.add.reduceat(state[links.neurons] * links.readout, links.graph_starts[:-1])
        trace.append(1 / (1 + np.exp(-0.5 * (drive - 0.5))))
    return trace


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"mixing": 1}, {"spotlight": 3}])
def test_the_sparse_matcher_equals_whole_matrices(stages, options):
    matcher = ClassicMatcher(store.read(stages / "model.h5", ModelGraph), Matching(d2=0.05, **options))
    run = Run(matcher, graph := store.read(stages / "graphs/car/0.png.h5", Graph))
    activities = run.advance(60)
    np.testing.assert_allclose(activities, dense_run(matcher, graph, run.lit, 0.05), atol=1e-5)


@pytest.mark.parametrize("name", BY_NAME)
def test_stickville_comes_out_as_in_section_5_1_4(name):
    found = match(name)
    assert found.recognition.best == ("Cross" if name == "Window" else name)
    assert found.trace.activities.min() == pytest.approx(0.438, abs=5e-4)
    assert found.trace.activities.max() == pytest.approx(0.562, abs=5e-4)
    assert len(found.trace.activities) >= found.trace.settled + 20


@pytest.mark.parametrize(
    "options",
    [
        {"graded": True},
        {"euler_step": 0.5},
        {"neuron_decay": 0.8, "g_decay": 0.5},
        {"dynamic": "hebbian"},
        {"directed": True},
        {"mixing": 1},
    ],
)
def test_the_polygon_is_recalled_with_other_neurons_and_dynamics(options):
    answer = match("Polygon", **options).recognition
    assert answer.best == "Polygon"
    assert answer.score > 0.9


def test_the_constant_update_suffers_from_the_halo_and_rail_capture_does_not():
    def bound(**options):
        run = Run(ClassicMatcher(MODEL, Matching(links="identical", **options)), BY_NAME["Polygon"])
        run.advance(200)
        return run.state.strengths[:20].mean()

    assert bound(dynamic="constant") < 0.2
    assert bound() > 0.99


def test_the_commoner_correlation_decides_the_rail():
    outcomes = {(together, against): shares for together, against, *shares in studies.rails()["rows"]}
    assert outcomes[50, 10][0] > 0.95
    assert outcomes[10, 50][1] > 0.95
    assert outcomes[0, 0][2] == 1


def test_equal_g_cells_are_reported_as_a_tie():
    window = match("Window").recognition
    assert (window.best, window.tied) == ("Cross", ("Window", "Square"))
    assert match("Polygon").recognition.tied == ()
    assert match("Window", {"Window": 0.2}).recognition.tied == ()  # both scores are clipped to 1


def test_match_prints_a_tie_but_not_between_views_of_one_object(tmp_path):
    cross = BY_NAME["Cross"]
    twin = replace(cross, view=replace(cross.view, name="Twin"))
    store.write(tmp_path / "cross.h5", cross)
    for name, second in (("views", cross), ("twins", twin)):
        store.write(tmp_path / f"{name}.h5", ModelGraph.joined([ModelGraph.of(each, MAP) for each in (cross, second)]))
    assert support.rows("dylinkgm", "match", "views.h5", "cross.h5", cwd=tmp_path)[0]["tied"] == []
    head, line = support.run("dylinkgm", "match", "twins.h5", "cross.h5", cwd=tmp_path).stdout.splitlines()
    assert line[head.index("tied") :].startswith("Twin")


def test_a_prior_tips_a_tie_but_not_a_clear_case():
    assert match("Window", {"Window": 0.2}).recognition.best == "Window"
    assert match("Polygon", {"Window": 1}, feedback=0.1, competition=0.3).recognition.best == "Polygon"


def test_competition_holds_a_rival_down_and_feedback_speeds_a_leader():
    assert (
        match("Square", competition=0.5).recognition.candidates[0].score
        < match("Square").recognition.candidates[0].score
    )
    assert (
        match("Polygon", feedback=0.4).trace.activities[:12, 0].sum() > match("Polygon").trace.activities[:12, 0].sum()
    )


def test_iterations_are_capped():
    trace = match("Window", max_iterations=7).trace
    assert (len(trace.activities), trace.settled) == (7, None)


def test_a_single_node_and_no_nodes():
    cross, matcher = BY_NAME["Cross"], ClassicMatcher(MODEL)
    for count in (1, 0):
        part = replace(
            cross,
            positions=cross.positions[:count],
            labels=cross.labels[:count],
            saliency=cross.saliency[:count],
            edges=cross.edges[:0],
        )
        found = matcher.match(part, 0.25)
        assert found.recognition.label is None if count else found is None


def test_opposite_vectors_are_not_linked():
    vectors = unit(np.array([[1, 0], [-1, 0], [1, 0.1]]))
    links = planes.input_links(vectors, np.array([0]), Matching())[0]
    assert links.tolist() == pytest.approx([1, 0, vectors[2, 0] ** 80], rel=1e-4)


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda edge: edge[0] != edge[1]), min_size=1))
def test_cluster_correlation_is_equation_4_16(edges):
    vectors = unit(np.random.default_rng(0).normal(size=(7, 3)))
    sources, targets = np.array(sorted(edges), np.int32).T
    near = spotlight.neighbours_of(np.column_stack([sources, targets]), 7)
    expected = [
        np.mean([max(vectors[j] @ vectors[k], 0) for k in (j, *(set(near[i]) & set(near[j]) or [i]))])
        for j, i in zip(sources, targets, strict=True)
    ]
    np.testing.assert_allclose(planes.cluster_correlation(vectors, np.arange(7), sources, targets), expected, atol=1e-5)


def test_mixing_factors_are_equation_4_27():
    twins = ModelGraph.joined([ModelGraph.of(BY_NAME[name], MAP) for name in ("Cross", "Cross", "Polygon")])
    assert planes.mixing_factors(planes.shared_neurons(twins, 1, 0), twins.starts).tolist() == [0.5, 0.5, 0]
    assert not planes.mixing_factors(planes.shared_neurons(twins, 0, 0), twins.starts).any()


def test_the_spotlight_starts_at_the_most_salient_node_moves_along_edges_and_starves_none():
    window = BY_NAME["Window"]
    near = spotlight.neighbours_of(window.edges, 21)
    lit = list(itertools.islice(spotlight.scan(near, window.saliency, 2), 150))
    assert lit[0][0] == window.saliency.argmax()
    assert all(warm in near[hot] for hot, warm in lit)
    assert all(after[0] == before[0] or after[0] in near[before[0]] for before, after in itertools.pairwise(lit))
    assert set(itertools.chain(*lit)) == set(range(21))


def test_a_saccade_takes_the_most_salient_of_the_shortest_paths():
    near = spotlight.neighbours_of(np.array([[0, 1], [0, 2], [1, 3], [2, 3], [0, 4], [4, 5], [5, 3]]), 6)
    assert spotlight.next_step(near, [0, 0.2, 0.4, 0, 9, 9], 0, 3) == 2


def test_nothing_latches_before_links_have_grown():
    run = Run(ClassicMatcher(MODEL, Matching(links="identical", d1=0)), BY_NAME["Cross"])
    run.advance(30)
    assert not run.state.latching[phases.OUTPUT].any()
