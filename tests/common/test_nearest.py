import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from common.numerics.compiled import kernel
from common.numerics.nearest import (
    BUNDLE,
    NO_KEY,
    bundled,
    distance_of,
    empty_ranking,
    plus_weighted,
    put_nearest,
    ranked,
    row_of,
    run_of,
    squared_distance,
    squared_distances,
    take_nearest,
    whole_bundles,
)

SEEDS = st.integers(0, 2**16)


@kernel
def _between(first, second):
    return squared_distance(first, 1, second, 2, 48)


@given(SEEDS)
def test_the_distance_between_two_rows(seed):
    first, second = np.random.default_rng(seed).integers(-128, 128, (2, 3, 48)).astype(np.int8)
    assert _between(first, second) == np.square(first[1].astype(int) - second[2]).sum()


@kernel
def _rank(queries, bundles, flags, count, keys):
    ranking = empty_ranking()
    for bundle in range(len(bundles)):
        own = squared_distances(queries, 1, bundles, bundle, 6)
        ranking = ranked(ranking, plus_weighted(own, own, 2, flags, bundle), 5, bundle * BUNDLE, count)
    put_nearest(keys, 1, ranking)
    for place in range(BUNDLE):
        keys[0, place], ranking = take_nearest(ranking)


@given(SEEDS, st.integers(1, 70), st.sampled_from([3, 60]))
def test_a_ranking_keeps_the_nearest_rows_in_order(seed, count, reach):
    rng = np.random.default_rng(seed)
    queries = rng.integers(-reach, reach, (2, 6)).astype(np.int16)
    rows = rng.integers(-reach, reach, (whole_bundles(count), 6)).astype(np.int8)
    flags = rng.integers(2, size=len(rows)).astype(np.int8)
    distances = (np.square(rows.astype(int) - queries[1]).sum(axis=1) * (1 + 2 * flags))[:count] // 2 * 2
    _rank(queries, bundled(rows), flags, count, both := np.empty((2, BUNDLE), np.int32))
    keys, at_once = both
    np.testing.assert_array_equal(at_once, keys)
    found = [tuple(part.py_func(key) for part in (distance_of, run_of, row_of)) for key in keys[keys != NO_KEY]]
    assert found == [(distances[row], 5, row) for row in np.argsort(distances, kind="stable")[:BUNDLE]]
