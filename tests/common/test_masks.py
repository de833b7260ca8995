import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from common.numerics.masks import extremes
from gtvq.pose.backdrop import shape_of
from gtvq.pose.parameters import Framing


@pytest.mark.parametrize(
    ("choose", "reference"), [(np.maximum, ndimage.maximum_filter), (np.minimum, ndimage.minimum_filter)]
)
@given(st.integers(0, 2**16), st.integers(1, 20), st.integers(1, 20), st.integers(0, 6))
def test_extremes_are_those_of_scipys_filters(choose, reference, seed, rows, cols, reach):
    values = np.random.default_rng(seed).integers(256, size=(rows, cols), dtype=np.uint8)
    np.testing.assert_array_equal(extremes(values, reach, choose), reference(values, 2 * reach + 1))


@pytest.mark.parametrize(("side", "is_piece"), [(0, False), (2, False), (15, True)])
def test_a_shape_has_no_holes_and_no_specks(side, is_piece):
    solid, other = np.zeros((2, 100, 100), bool)
    solid[10:60, 10:60] = True
    other[80 : 80 + side, 80 : 80 + side] = True
    mask = solid | other
    mask[12:58, 12:58] = False
    shape = shape_of(mask, Framing())
    np.testing.assert_array_equal(shape.solid, solid | other & is_piece)
    assert shape.is_in_pieces == is_piece
