import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from common.numerics.spools import Growing


@given(st.lists(st.integers(0, 4), min_size=1, max_size=5))
def test_growing_is_concatenation(counts):
    parts = [np.random.default_rng(count).integers(99, size=(count, 6))[:, ::2] for count in counts]
    growing = Growing()
    for part in parts:
        growing.add(part)
    np.testing.assert_array_equal(growing.array(), np.concatenate(parts), strict=True)
