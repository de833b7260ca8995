import numpy as np
import pytest

import avq
from avq.classic import growth
from common import store
from common.blocks import MiniBlock
from common.maps import Bank, VectorMap
from common.numerics.arrays import unit
from tests.support import refusal, run

JETS = MiniBlock(Bank("random", 1, 4), unit(np.random.default_rng(0).normal(size=(60, 8))), np.ones(60, np.float32))
SMALL = avq.Learning(size=4, iterations=2000)


def test_the_map_grows_until_the_error_is_reached_and_no_further():
    *before, last = growth.rounds(JETS, avq.Growth(target_error=0.3), SMALL)
    assert len(before) > 1
    assert min(each.error for each in before) > 0.3 >= last.map.quantize(JETS.jets)[1].mean()
    assert last.map.hits.sum() == 60


def test_without_a_target_it_is_the_plain_map():
    np.testing.assert_array_equal(avq.grow(JETS, avq.Growth(), SMALL).vectors, avq.train(JETS, SMALL).vectors)


@pytest.mark.parametrize(("wrap", "size", "expected"), [(True, 4, [0, 1, 2, 1]), (False, 3, [0, 1, 2])])
def test_new_units_lie_between_the_old_ones(wrap, size, expected):
    vectors = 2 * np.indices((2, 2), np.float32).transpose(1, 2, 0)
    stretched = growth.stretched(vectors, size, wrap)
    np.testing.assert_allclose(stretched, np.stack(np.meshgrid(expected, expected, indexing="ij"), axis=-1))


def test_train_grows_from_the_shell_and_warns_if_it_falls_short(stages, tmp_path):
    store.write(tmp_path / "jets.h5", JETS)
    call = "avq", "train", "jets.h5", "-o", "map.h5", "--size", 4, "--iterations", 2000, "--target-error", 0.3, "-q"
    assert not run(*call, cwd=tmp_path).stderr
    assert store.read(tmp_path / "map.h5", VectorMap).quantize(JETS.jets)[1].mean() <= 0.3
    assert "stops at 6 rows" in run(*call, "--max-size", 6, cwd=tmp_path).stderr
    line = refusal("avq", "train", stages / "views", "-o", tmp_path / "index.h5", "--target-error", 0.3, status=2)
    assert "does not apply to an index map" in line
