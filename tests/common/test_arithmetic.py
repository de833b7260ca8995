"""The quick stand-ins for numpy's and scipy's functions give their results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from common.numerics.arrays import quantile
from common.numerics.blurring import blurred

SEEDS = st.integers(0, 2**16)


@given(SEEDS, st.integers(1, 50), st.floats(0, 1))
def test_a_quantile(seed, count, share):
    values = np.random.default_rng(seed).normal(size=count)
    assert quantile(values, share) == pytest.approx(np.quantile(values, share))


@given(SEEDS, st.lists(st.integers(1, 12), min_size=1, max_size=3), st.sampled_from(["reflect", "constant"]))
def test_a_blur(seed, shape, border):
    values = np.random.default_rng(seed).random(shape)
    np.testing.assert_allclose(blurred(values, 1.2, border), gaussian_filter(values, 1.2, mode=border), atol=1e-5)
