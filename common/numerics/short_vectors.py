"""Short vectors for kernels.

numba vectorises long loops, but not arithmetic on a pixel's dozen filter responses or on one
label. These intrinsics hand such work to LLVM as portable vector instructions. A `Vector` is 4, 8 or 16
float32 numbers, its lanes, with elementwise `+`, `-` and `*`; a scalar on the right is broadcast.
Offsets count elements from the start of a C-contiguous array and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload

from common.numerics.compiled import HELPER_OPTIONS, inlined
from common.numerics.intrinsics import INT, VectorType, broadcast, called, instructions, pointer_to, shuffled

Vector = Any
WIDTH = 16  # of the widest
_FAST = ("contract", "nsz")


@instructions
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """`width` consecutive elements of a float32 or uint8 array."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = pointer_to(context, builder, array, args[0], args[1], width.literal_value)
        values = builder.load(pointer, align=1)
        if array.dtype == types.uint8:
            return builder.uitofp(values, ir.VectorType(ir.FloatType(), width.literal_value))
        return values

    return VectorType(width.literal_value)(array, types.intp, width), build


@instructions
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write the lanes to consecutive elements of an array. For an array of integers they are rounded towards 0."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        values, pointer = args[2], pointer_to(context, builder, array, args[0], args[1], lanes.width)
        if isinstance(array.dtype, types.Integer):
            values = builder.fptosi(values, ir.VectorType(INT, lanes.width))
            values = builder.trunc(values, ir.VectorType(ir.IntType(array.dtype.bitwidth), lanes.width))
        builder.store(values, pointer, align=1)

    return types.void(array, types.intp, lanes), build


@instructions
def lane(_: Any, lanes: Any, index: Any) -> Any:
    """One of the numbers."""

    def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.extract_element(args[0], args[1])

    return types.float32(lanes, types.int32), build


@instructions
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching an element into the cache. It need not exist."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = builder.bitcast(pointer_to(context, builder, array, args[0], args[1], 1), cgutils.voidptr_t)
        called(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, INT(0), INT(2), INT(1))

    return types.void(array, types.intp), build


@instructions
def transpose(_: Any, source: Any, start: Any, target: Any, offset: Any, step: Any) -> Any:
    """Write the columns of the 16x16 float32 numbers at `start` as rows, from `offset` on and `step` apart."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        def pointer(kind: Any, array: Any, first: Any, apart: Any, index: int) -> Any:
            at = builder.add(first, builder.mul(apart, first.type(index)))
            return pointer_to(context, builder, kind, array, at, 16)

        rows = [builder.load(pointer(source, args[0], args[1], args[1].type(16), row), align=1) for row in range(16)]
        for size in (1, 2, 4, 8):  # swap the blocks of this size that lie off the diagonal
            upper = [lane + 16 - size if lane & size else lane for lane in range(16)]
            lower = [lane + size for lane in upper]
            rows = [
                shuffled(builder, rows[row & ~size], rows[row | size], lower if row & size else upper)
                for row in range(16)
            ]
        for row, values in enumerate(rows):
            builder.store(values, pointer(target, args[2], args[3], args[4], row), align=1)

    return types.void(source, types.intp, target, types.intp, types.intp), build


def picker(*order: int) -> Callable[[Vector, Vector], Vector]:
    """A function that picks these lanes out of two values laid end to end."""

    @instructions
    def pick(_: Any, first: Any, second: Any) -> Any:
        def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
            return shuffled(builder, args[0], args[1], list(order))

        return VectorType(len(order))(first, second), build

    return pick


def _elementwise(combine: Callable[[Any, Any, Any], Any]) -> Callable[[Vector, Any], Vector]:
    @instructions
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return combine(builder, args[0], broadcast(context, builder, args[1], right, left.width))

        return left(left, right), build

    return apply


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _sum(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right, flags=_FAST)


def _define(symbol: Any, combine: Callable[[Any, Any, Any], Any]) -> None:
    apply = _elementwise(combine)

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if isinstance(left, VectorType) else None

    overload(symbol, strict=False, jit_options=HELPER_OPTIONS)(choose)


_define(operator.add, _sum)
_define(operator.sub, lambda builder, left, right: builder.fsub(left, right, flags=_FAST))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=_FAST))
maximum = _elementwise(_larger)
minimum = _elementwise(lambda builder, left, right: builder.select(builder.fcmp_ordered("<", left, right), left, right))


@inlined
def bilinear(upper: tuple[Vector, Vector], lower: tuple[Vector, Vector], across: float, down: float) -> Vector:
    """Between the left and right neighbours in two rows."""
    above, below = upper[0] + (upper[1] - upper[0]) * across, lower[0] + (lower[1] - lower[0]) * across
    return above + (below - above) * down


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Callable[[Vector], Any]:
    @instructions
    def reduce(_: Any, lanes: Any) -> Any:
        def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
            values = args[0]
            while (half := values.type.count // 2) > 0:
                low, high = (shuffled(builder, values, values, [*range(at, at + half)]) for at in (0, half))
                values = combine(builder, low, high)
            return builder.extract_element(values, INT(0))

        return types.float32(lanes), build

    return reduce


total = _reduction(_sum)
largest = _reduction(_larger)


def _in_each_lane(function: str) -> Callable[[Vector], Vector]:
    @instructions
    def apply(_: Any, lanes: Any) -> Any:
        def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
            return called(builder, f"llvm.{function}.v{lanes.width}f32", args[0].type, args[0])

        return lanes(lanes), build

    return apply


root = _in_each_lane("sqrt")
floor = _in_each_lane("floor")
