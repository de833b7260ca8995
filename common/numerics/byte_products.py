"""Sums of products of bytes, in 16 bits. One vector instruction then does twice the work that it does in 32."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from common.numerics.intrinsics import VectorType, called, instructions, pointer_to, repeated, shuffled
from common.numerics.short_vectors import WIDTH

_SHORT = ir.IntType(16)
_PIECE = 32  # bytes that AVX2 takes at once


def _paired_byte_products(context: Any, builder: Any, unsigned: Any, signed: Any) -> Any:
    """The products of 32 uint8 and 32 int8 lanes, added in pairs to int16 with saturation.

    x86 has one instruction for this, which LLVM does not find by itself.
    """
    sums = ir.VectorType(_SHORT, _PIECE // 2)
    _, _, features = context.codegen().magic_tuple()
    if "+avx2" in features.split(","):
        return called(builder, "llvm.x86.avx2.pmadd.ub.sw", sums, unsigned, signed)
    wide = ir.VectorType(_SHORT, _PIECE)
    products = builder.mul(builder.zext(unsigned, wide), builder.sext(signed, wide))
    even, odd = (shuffled(builder, products, products, [*range(start, _PIECE, 2)]) for start in (0, 1))
    return called(builder, f"llvm.sadd.sat.v{sums.count}i16", sums, even, odd)


def _bytes_at(context: Any, builder: Any, array: tuple[Any, Any], offset: Any, count: int = _PIECE) -> Any:
    """`count` consecutive bytes of an array, which is given as its type and its value."""
    return builder.load(pointer_to(context, builder, *array, offset, count), align=1)


def _over_and_over(builder: Any, few: Any) -> Any:
    """A few bytes, repeated to 32."""
    as_one = builder.bitcast(few, ir.IntType(8 * few.type.count))
    return builder.bitcast(repeated(builder, as_one, _PIECE // few.type.count), ir.VectorType(few.type.element, _PIECE))


@instructions
def weighted_sums(_: Any, values: Any, weights: Any, vectors: Any) -> Any:
    """sums[j] = Σ values[i] · weights[i / 2, j, i mod 2], as so many `vectors` of WIDTH float32 lanes.

    `values` is uint8 and `weights` is (len(values) / 2, vectors · WIDTH, 2) int8. Every sum must fit int16.
    """
    count = vectors.literal_value
    result = types.UniTuple(VectorType(WIDTH), count)

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        totals = [cgutils.alloca_once_value(builder, ir.VectorType(_SHORT, WIDTH)(None)) for _ in range(count)]
        pairs = builder.extract_value(context.make_array(weights)(context, builder, args[1]).shape, 0)
        with cgutils.for_range(builder, pairs) as loop:
            pair = _bytes_at(context, builder, (values, args[0]), builder.mul(loop.index, pairs.type(2)), 2)
            row = builder.mul(loop.index, pairs.type(count * _PIECE))
            for place, total in enumerate(totals):
                own = _bytes_at(context, builder, (weights, args[1]), builder.add(row, row.type(place * _PIECE)))
                products = _paired_byte_products(context, builder, _over_and_over(builder, pair), own)
                builder.store(builder.add(builder.load(total), products), total)
        floats = [builder.sitofp(builder.load(total), ir.VectorType(ir.FloatType(), WIDTH)) for total in totals]
        return context.make_tuple(builder, result, floats)

    return result(values, weights, vectors), build
