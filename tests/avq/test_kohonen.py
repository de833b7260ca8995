import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import avq
from avq import kohonen
from common.blocks import MiniBlock
from common.errors import DylinkError
from common.maps import Bank
from common.numerics.arrays import unit
from common.pose.labels import LABEL_SIZE, RAW_SIZE, Projection

BANK = Bank("test", 1, 3)


def clusters(count=4):
    centres = unit(np.random.default_rng(0).normal(size=(count, BANK.depth)))
    return MiniBlock(BANK, centres, np.linspace(1, 0.4, count, dtype=np.float32))


@given(st.integers(1, 6), st.floats(0.5, 4), st.booleans(), st.booleans())
def test_learning_is_equations_2_3_to_2_7(size, radius, wrap, decay):
    jets, steps = clusters(7), 60
    start = unit(np.random.default_rng(1).normal(size=(size, size, BANK.depth)))
    learning = avq.Learning(size=size, radius=radius, wrap=wrap, decay=decay, iterations=steps, error_window=25)
    vectors, errors = kohonen.learn(start, jets.jets, jets.saliency, learning, np.random.default_rng(2))
    expected, each_error = start.astype(float), []
    for step, index in enumerate(np.random.default_rng(2).integers(7, size=steps)):
        distances = np.linalg.norm(expected - jets.jets[index], axis=2)
        winner = np.unravel_index(distances.argmin(), distances.shape)
        each_error.append(distances.min())
        for place in np.ndindex(size, size):
            apart = np.abs(np.subtract(place, winner))
            if (delta := math.hypot(*np.minimum(apart, size - apart) if wrap else apart)) <= radius:
                alpha = (
                    0.3
                    * jets.saliency[index]
                    * (1 - decay * step / steps)
                    * math.exp(-(delta**2) / (2 * (radius / 3) ** 2))
                )
                expected[place] += alpha * (jets.jets[index] - expected[place])
    np.testing.assert_allclose(vectors, expected, atol=1e-4)
    np.testing.assert_allclose(errors, [np.mean(each_error[first : first + 25]) for first in (0, 25, 50)], atol=1e-4)


def test_planted_clusters_get_a_unit_each_and_the_seed_decides_which():
    maps = [avq.train(clusters(), avq.Learning(size=8, iterations=3000, seed=seed)) for seed in (0, 0, 1)]
    assert maps[0].quantize(clusters().jets)[1].max() < 0.05
    assert np.count_nonzero(maps[0].hits) == 4
    assert maps[0].tag == maps[1].tag != maps[2].tag


def test_jets_below_the_threshold_teach_nothing():
    map = avq.train(clusters(), avq.Learning(size=8, iterations=3000, threshold=70))
    assert (map.quantize(clusters().jets)[1] < 0.05).tolist() == [True, True, False, False]


def test_learning_goes_on_from_a_map_of_the_same_filters():
    first = avq.train(clusters(), avq.Learning(size=5))
    assert avq.train(clusters(), avq.Learning(iterations=0), first).tag == first.tag
    with pytest.raises(DylinkError, match=r"other.*test"):
        avq.train(MiniBlock(Bank("other", 1, 3), clusters().jets, clusters().saliency), start=first)


def test_the_index_grows_with_the_gallery_and_leads_to_near_labels():
    rng = np.random.default_rng(0)
    patterns = (128 + 16 * rng.normal(size=(6000, 6)) @ rng.normal(size=(6, RAW_SIZE))).clip(10)
    nodes = (255 * unit(patterns)).astype(np.uint8)
    small, large = (avq.train_index(np.split(nodes, 10), views) for views in (10, 80))
    assert large.size > 4 * small.size
    labels, noisy = small.labels_of(nodes), small.labels_of((nodes + rng.integers(-1, 2, nodes.shape)).astype(np.uint8))
    assert (small.nearest_units(noisy, 3) == small.nearest_units(labels, 1)).any(axis=1).mean() > 0.95


@given(st.integers(0, 2**16))
def test_a_label_is_the_projection_of_its_constellation(seed):
    rng = np.random.default_rng(seed)
    basis = np.linalg.qr(rng.normal(size=(RAW_SIZE, LABEL_SIZE)))[0] * rng.uniform(1, 3, LABEL_SIZE)
    largest_sums = [*basis.T.clip(min=0), *-basis.T.clip(max=0)]
    nodes = np.rint(255 * unit(np.array([*rng.random((50, RAW_SIZE)) ** 3, *largest_sums]))).astype(np.uint8)
    mean = nodes.mean(axis=0) / 255
    labels = Projection.of(mean, basis).labels_of(nodes)
    expected = (200 * unit((nodes / 255 - mean) @ basis)).clip(-127, 127)
    assert (unit(labels.astype(float)) * unit(expected)).sum(axis=1).min() > 0.998  # the basis has 8 bits
