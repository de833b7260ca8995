import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.numerics import short_vectors
from common.numerics.compiled import kernel
from common.numerics.short_vectors import bilinear, lane, largest, load, maximum, minimum, root, store, total, transpose

SEEDS = st.integers(0, 2**16)
interleaved = short_vectors.picker(0, 16, 1, 17, 15, 31, 2, 2)


@kernel
def _elementwise(first, second, out):
    a, b = load(first, 3, 16), load(second, 0, 16)
    for row, result in enumerate((a + b, a - b, a * b, a * 2.5, maximum(a, b), minimum(a, 0.5), root(b * b))):
        store(out, 16 * row, result)
    store(out, 16 * 7, bilinear((a, b), (b, a * b), 0.25, 0.5))
    store(out, 16 * 8, interleaved(a, b))
    return total(a), largest(a), lane(a, 5)


@given(SEEDS)
def test_arithmetic_is_numpys(seed):
    first, b = np.random.default_rng(seed).normal(size=(2, 19)).astype(np.float32)
    out, a, b = np.zeros((9, 16), np.float32), first[3:], b[:16]
    assert _elementwise(first, b, out) == pytest.approx((a.sum(), a.max(), a[5]), abs=1e-5)
    mixed = (0.75 * a + 0.25 * b + 0.75 * b + 0.25 * a * b) / 2
    expected = [a + b, a - b, a * b, a * 2.5, np.maximum(a, b), np.minimum(a, 0.5), abs(b), mixed]
    np.testing.assert_allclose(out[:8], expected, atol=1e-5)
    np.testing.assert_array_equal(out[8], [a[0], b[0], a[1], b[1], a[15], b[15], a[2], a[2], *[0] * 8])


@kernel
def _halved(values, out):
    store(out, 1, load(values, 2, 4) * 0.5)


def test_bytes_are_widened_and_rounded_down():
    _halved(np.array([9, 9, 255, 3, 0, 128, 9], np.uint8), out := np.full(6, 7, np.uint8))
    assert out.tolist() == [7, 127, 1, 0, 64, 7]


@kernel
def _floored(values, out):
    store(out, 0, short_vectors.floor(load(values, 0, 4)))


@pytest.mark.parametrize("kind", [np.int16, np.int32])
def test_the_floor_is_stored_in_wider_integers(kind):
    _floored(np.array([-1.5, -0.25, 2, 300.75], np.float32), out := np.zeros(4, kind))
    assert out.tolist() == [-2, -1, 2, 300]


@kernel
def _transposed(source, target):
    transpose(source, 16, target, 2, 20)


def test_a_square_is_transposed_into_wider_rows():
    source, target = np.arange(17 * 16, dtype=np.float32).reshape(17, 16), np.zeros((16, 20), np.float32)
    _transposed(source, target)
    np.testing.assert_array_equal(target, np.pad(source[1:].T, ((0, 0), (2, 2))))
