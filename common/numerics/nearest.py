"""Finding the nearest rows of int8 numbers, in kernels.

A *bundle* holds BUNDLE rows with their columns interleaved in pairs, so that one vector instruction works on all of
them. A *key* is an int32 that holds a distance and says which row has it. A *ranking* keeps the DEPTH smallest keys
of each of the BUNDLE lanes, which takes no branch. So its first DEPTH keys are exact. Of its first 16, one is missing
only if more than DEPTH of them fall into one lane: about 3 times in 10,000.
"""

import math
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from common.numerics.arrays import Shorts, SignedBytes
from common.numerics.compiled import inlined, kernel
from common.numerics.intrinsics import (
    INT,
    VectorType,
    called,
    instructions,
    paired_products,
    pointer_to,
    repeated,
    shuffled,
)

Ranking = Any
BUNDLE = 16
DEPTH = 6
RUNS = 8  # of rows, that one ranking can tell apart
LONGEST_RUN = 2**11
ITEMS = RUNS * LONGEST_RUN
CHAINS = 4  # of additions, which the processor works on side by side
NO_KEY = 2**31 - 1
_FURTHEST = 2**31 // ITEMS - 2  # half the greatest distance that a key holds
_SHORT = ir.IntType(16)
_LANES = VectorType(BUNDLE, is_integer=True)
_RANKING = types.UniTuple(_LANES, DEPTH)


def bundled(rows: SignedBytes) -> SignedBytes:
    """(bundles, width / 2, BUNDLE, 2) out of (bundles · BUNDLE, width) rows, whose memory it takes over."""
    pairs = rows.view(np.int16).reshape(-1, BUNDLE, rows.shape[1] // 2)
    _transpose_each(pairs.reshape(len(pairs), math.prod(pairs.shape[1:])), np.empty(pairs.shape[1:], np.int16))
    return rows.reshape(len(pairs), rows.shape[1] // 2, BUNDLE, 2)


def whole_bundles(rows: Any) -> Any:
    """A number of rows, or an array of such numbers, rounded up."""
    return -(-rows // BUNDLE) * BUNDLE


@kernel
def _transpose_each(bundles: Shorts, scratch: Shorts) -> None:
    """Each row of `bundles` holds a matrix of the shape of `scratch`, (BUNDLE, columns), and then its transpose."""
    columns = np.uint64(scratch.shape[1])
    for bundle in bundles:
        for row in range(np.uint64(BUNDLE)):
            for column in range(columns):
                scratch[row, column] = bundle[row * columns + column]
        for column in range(columns):
            for row in range(np.uint64(BUNDLE)):
                bundle[column * np.uint64(BUNDLE) + row] = scratch[row, column]


@inlined
def distance_of(key: int) -> int:
    """Rounded down to an even number."""
    return key // ITEMS * 2


@inlined
def run_of(key: int) -> int:
    return key // LONGEST_RUN % RUNS


@inlined
def row_of(key: int) -> int:
    """Within its run."""
    return key % LONGEST_RUN


def _constant(values: list[int]) -> Any:
    return ir.Constant(ir.VectorType(INT, len(values)), values)


def _everywhere(builder: Any, value: Any) -> Any:
    return repeated(builder, value, BUNDLE)


def _summed_squares(builder: Any, first: Any, second: Any) -> Any:
    """(first − second)² of int16 lanes, added in pairs."""
    difference = builder.sub(first, second)
    return paired_products(builder, difference, difference)


def _loaded(context: Any, builder: Any, array: tuple[Any, Any], row: Any, place: tuple[int, int, int]) -> Any:
    """Numbers of one row as int16 lanes. `array` is its type and value; `place` is the row's width, start and count."""
    width, start, count = place
    offset = builder.add(builder.mul(row, row.type(width)), row.type(start))
    values = builder.load(pointer_to(context, builder, *array, offset, count), align=1)
    return builder.sext(values, ir.VectorType(_SHORT, count))


@instructions
def squared_distance(_: Any, first: Any, row: Any, second: Any, other_row: Any, width: Any) -> Any:
    """Between one row each of two int8 arrays, whose `width` is a multiple of 16."""
    columns = width.literal_value

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums = _constant([0] * 8)
        for start in range(0, columns, 16):
            one = _loaded(context, builder, (first, args[0]), args[1], (columns, start, 16))
            other = _loaded(context, builder, (second, args[2]), args[3], (columns, start, 16))
            sums = builder.add(sums, _summed_squares(builder, one, other))
        return called(builder, "llvm.vector.reduce.add.v8i32", INT, sums)

    return types.int32(first, types.intp, second, types.intp, width), build


@instructions
def squared_distances(_: Any, queries: Any, row: Any, bundles: Any, bundle: Any, width: Any) -> Any:
    """Between one row of int16 `queries`, whose values fit int8, and each row of one bundle."""
    columns = width.literal_value

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        terms = []
        for start in range(0, columns, 2):
            pair = _loaded(context, builder, (queries, args[0]), args[1], (columns, start, 2))
            in_bundle = columns * BUNDLE, start * BUNDLE, 2 * BUNDLE
            pairs = _loaded(context, builder, (bundles, args[2]), args[3], in_bundle)
            query = builder.bitcast(_everywhere(builder, builder.bitcast(pair, INT)), pairs.type)
            terms.append(_summed_squares(builder, query, pairs))
        chains = [reduce(builder.add, terms[first::CHAINS]) for first in range(min(CHAINS, len(terms)))]
        kept_apart = [_larger(builder, chain, _constant([0] * BUNDLE)) for chain in chains]  # or LLVM makes them one
        return reduce(builder.add, kept_apart)

    return _LANES(queries, types.intp, bundles, types.intp, width), build


@instructions
def plus_weighted(_: Any, distances: Any, further: Any, weight: Any, flags: Any, bundle: Any) -> Any:
    """distances + weight · further, for those rows of a bundle whose int8 `flags` are 1 and not 0."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        chosen = _loaded(context, builder, (flags, args[3]), args[4], (BUNDLE, 0, BUNDLE))
        weights = builder.mul(builder.sext(chosen, args[0].type), _everywhere(builder, args[2]))
        return builder.add(args[0], builder.mul(args[1], weights))

    return _LANES(distances, further, types.int32, flags, types.intp), build


@instructions
def empty_ranking(_: Any) -> Any:
    return _RANKING(), lambda context, builder, *_: _packed(context, builder, [_constant([NO_KEY] * BUNDLE)] * DEPTH)


@instructions
def ranked(_: Any, ranking: Any, distances: Any, run: Any, first_row: Any, rows: Any) -> Any:
    """The ranking with one more bundle, which starts at `first_row` of a `run` of so many `rows`.

    key = ⌊distance / 2⌋ · ITEMS + run · LONGEST_RUN + row
    """

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        own_rows = builder.add(_everywhere(builder, args[3]), _constant([*range(BUNDLE)]))
        items = builder.add(_everywhere(builder, builder.mul(args[2], INT(LONGEST_RUN))), own_rows)
        halves = _smaller(builder, builder.ashr(args[1], _constant([1] * BUNDLE)), _constant([_FURTHEST] * BUNDLE))
        keys = builder.add(builder.mul(halves, _constant([ITEMS] * BUNDLE)), items)
        exists = builder.icmp_signed("<", own_rows, _everywhere(builder, args[4]))
        sinking = builder.select(exists, keys, _constant([NO_KEY] * BUNDLE))
        layers = []
        for layer in cgutils.unpack_tuple(builder, args[0]):
            layers.append(_smaller(builder, layer, sinking))
            sinking = _larger(builder, layer, sinking)
        return _packed(context, builder, layers)

    return _RANKING(ranking, distances, types.int32, types.int32, types.int32), build


@instructions
def take_nearest(_: Any, ranking: Any) -> Any:
    """The smallest key, or NO_KEY if none is left; and the ranking without it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        layers = [*cgutils.unpack_tuple(builder, args[0]), _constant([NO_KEY] * BUNDLE)]
        smallest = layers[0]
        for step in (8, 4, 2, 1):  # until every lane has it
            partners = shuffled(builder, smallest, smallest, [lane ^ step for lane in range(BUNDLE)])
            smallest = _smaller(builder, smallest, partners)
        is_its_lane = builder.icmp_signed("==", layers[0], smallest)
        risen = [builder.select(is_its_lane, below, layer) for layer, below in pairwise(layers)]
        results = builder.extract_element(smallest, INT(0)), _packed(context, builder, risen)
        return context.make_tuple(builder, signature.return_type, results)

    return types.Tuple([types.int32, _RANKING])(ranking), build


@instructions
def put_nearest(_: Any, keys: Any, row: Any, ranking: Any) -> Any:
    """Write the BUNDLE smallest keys, in order, to one row of `keys`. For so many this is quicker than taking each."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        def merged(first: Any, second: Any) -> Any:
            """The smaller half of two sorted vectors rises and then falls, so one round of a bitonic sort orders it."""
            backwards = shuffled(builder, second, second, [*reversed(range(BUNDLE))])
            return _exchanged(builder, _smaller(builder, first, backwards), BUNDLE)

        layers = cgutils.unpack_tuple(builder, args[2])
        for size in (2, 4, 8, BUNDLE):
            layers = [_exchanged(builder, layer, size) for layer in layers]
        nearest = merged(reduce(merged, layers[::2]), reduce(merged, layers[1::2]))
        offset = builder.mul(args[1], args[1].type(BUNDLE))
        builder.store(nearest, pointer_to(context, builder, keys, args[0], offset, BUNDLE), align=1)

    return types.void(keys, types.intp, ranking), build


def _exchanged(builder: Any, keys: Any, size: int) -> Any:
    """One round of Batcher's bitonic sort: blocks of this size, which rise and fall, come to rise or fall in turn."""
    step = size
    while step := step // 2:
        partners = shuffled(builder, keys, keys, [lane ^ step for lane in range(BUNDLE)])
        choices = [lane + BUNDLE * (bool(lane & step) != bool(lane & size)) for lane in range(BUNDLE)]
        keys = shuffled(builder, _smaller(builder, keys, partners), _larger(builder, keys, partners), choices)
    return keys


def _packed(context: Any, builder: Any, layers: list[Any]) -> Any:
    return context.make_tuple(builder, _RANKING, layers)


def _smaller(builder: Any, first: Any, second: Any) -> Any:
    return called(builder, f"llvm.smin.v{BUNDLE}i32", first.type, first, second)


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return called(builder, f"llvm.smax.v{BUNDLE}i32", first.type, first, second)
