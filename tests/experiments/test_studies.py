import numpy as np
import pytest

from common.graphs import ModelGraph
from dylinkgm import ClassicMatcher, Matching, Recognition
from experiments import outcomes
from experiments.stickville import drawings, jets, links
from experiments.toyland import controls


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (Recognition("car", 0.9, "car"), "win"),
        (Recognition("car", 0.1, None, tied=()), "weak"),
        (Recognition("car", 1.0, "car", tied=("boat",)), "tie"),
        (Recognition("boat", 1.0, "boat", tied=("car",)), "tie"),
        (Recognition("boat", 1.0, "boat", tied=("shoe",)), "wrong"),
        (Recognition(), "wrong"),
    ],
)
def test_only_a_clear_named_answer_is_a_win(answer, outcome):
    assert outcomes.outcome_of(answer, "car") == outcome


def test_only_links_tell_arrangements_apart():
    tallies = links.arrangements()["tallies"]
    assert tallies["whole", "labels"]["tie"] == tallies["whole", "frozen"]["tie"] == 50
    assert tallies["whole", "labels"]["first"] == 10
    assert tallies["whole", "full"]["win"] >= 45


def test_the_designed_vectors_label_their_own_drawings():
    assert jets.elements()["right"] == 21


def test_scrambling_moves_the_edges_and_nothing_else():
    key = drawings.key("key", list(range(8)))
    scrambled = controls.scrambled(key, np.random.default_rng(0))
    assert scrambled.labels is key.labels
    assert sorted(np.bincount(scrambled.edges.ravel())) == sorted(np.bincount(key.edges.ravel()))
    assert set(map(frozenset, scrambled.edges.tolist())) != set(map(frozenset, key.edges.tolist()))


@pytest.mark.parametrize(("initial", "count"), [(0.2, 0), (0.3, 6), (0.5, 8)])
def test_a_neuron_can_latch_if_its_first_links_reach_the_threshold(initial, count):
    model = ModelGraph.of(drawings.key("key", list(range(8))), drawings.unrelated_map())
    assert controls.latchable(ClassicMatcher(model, Matching(links="identical", initial=initial))) == count
