"""WIDTH sums of products of int16 numbers, side by side in the int32 lanes of a short vector."""

from typing import Any

from llvmlite import ir
from numba import types

from common.numerics.intrinsics import INT, VectorType, instructions, paired_products, pointer_to, repeated
from common.numerics.short_vectors import WIDTH

Sums = Any
_SUMS = VectorType(WIDTH, is_integer=True)


@instructions
def zeros(_: Any) -> Any:
    return _SUMS(), lambda *_: ir.Constant(ir.VectorType(INT, WIDTH), None)


@instructions
def as_floats(_: Any, sums: Any) -> Any:
    def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.sitofp(args[0], ir.VectorType(ir.FloatType(), WIDTH))

    return VectorType(WIDTH)(sums), build


@instructions
def plus_pairs(_: Any, sums: Any, weights: Any, at: Any, values: Any, index: Any) -> Any:
    """sums[i] + weights[at + 2i] · values[index] + weights[at + 2i + 1] · values[index + 1]"""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pairs = builder.load(pointer_to(context, builder, weights, args[1], args[2], 2 * WIDTH), align=1)
        pair = builder.load(pointer_to(context, builder, values, args[3], args[4], 2), align=1)
        factors = builder.bitcast(repeated(builder, builder.bitcast(pair, INT), WIDTH), pairs.type)
        return builder.add(args[0], paired_products(builder, pairs, factors))

    return _SUMS(sums, weights, types.intp, values, types.intp), build
