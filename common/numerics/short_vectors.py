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
from numba.extending import intrinsic, models, overload, register_model

from common.numerics.compiled import inlined

Vector = Any
WIDTH = 16  # of the widest
_INT = ir.IntType(32)
_FAST = ("contract", "nsz")


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int, is_integer: bool = False) -> None:
        self.width, self.is_integer = width, is_integer
        super().__init__(name=f"Vector({width}, {is_integer})")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _VectorType) -> None:
        super().__init__(manager, lanes, ir.VectorType(_INT if lanes.is_integer else ir.FloatType(), lanes.width))


register_model(_VectorType)(_VectorModel)


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    compiled: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return compiled


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, width: int) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), width)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    if isinstance(kind, _VectorType):
        return value
    single = ir.Constant(ir.VectorType(ir.FloatType(), 1), None)
    single = builder.insert_element(single, context.cast(builder, value, kind, types.float32), _INT(0))
    return _shuffle(builder, single, single, [0] * width)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


@_intrinsic
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """`width` consecutive elements of a float32 or uint8 array."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = _pointer(context, builder, array, args[0], args[1], width.literal_value)
        values = builder.load(pointer, align=1)
        if array.dtype == types.uint8:
            return builder.uitofp(values, ir.VectorType(ir.FloatType(), width.literal_value))
        return values

    return _VectorType(width.literal_value)(array, types.intp, width), build


@_intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write the lanes to consecutive elements of an array of their type, or rounded down to uint8."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        values, pointer = args[2], _pointer(context, builder, array, args[0], args[1], lanes.width)
        if array.dtype == types.uint8:
            values = builder.fptosi(values, ir.VectorType(_INT, lanes.width))
            values = builder.trunc(values, ir.VectorType(ir.IntType(8), lanes.width))
        builder.store(values, pointer, align=1)

    return types.void(array, types.intp, lanes), build


@_intrinsic
def lane(_: Any, lanes: Any, index: Any) -> Any:
    """One of the numbers."""

    def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.extract_element(args[0], args[1])

    return types.float32(lanes, types.int32), build


@_intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching an element into the cache. It need not exist."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = builder.bitcast(_pointer(context, builder, array, args[0], args[1], 1), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _INT(0), _INT(2), _INT(1))

    return types.void(array, types.intp), build


@_intrinsic
def transpose(_: Any, source: Any, start: Any, target: Any, offset: Any, step: Any) -> Any:
    """Write the columns of the 16x16 float32 numbers at `start` as rows, from `offset` on and `step` apart."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        def pointer(kind: Any, array: Any, first: Any, apart: Any, index: int) -> Any:
            at = builder.add(first, builder.mul(apart, first.type(index)))
            return _pointer(context, builder, kind, array, at, 16)

        rows = [builder.load(pointer(source, args[0], args[1], args[1].type(16), row), align=1) for row in range(16)]
        for size in (1, 2, 4, 8):  # swap the blocks of this size that lie off the diagonal
            upper = [lane + 16 - size if lane & size else lane for lane in range(16)]
            lower = [lane + size for lane in upper]
            rows = [
                _shuffle(builder, rows[row & ~size], rows[row | size], lower if row & size else upper)
                for row in range(16)
            ]
        for row, values in enumerate(rows):
            builder.store(values, pointer(target, args[2], args[3], args[4], row), align=1)

    return types.void(source, types.intp, target, types.intp, types.intp), build


def picker(*order: int) -> Callable[[Vector, Vector], Vector]:
    """A function that picks these lanes out of two values laid end to end."""

    @_intrinsic
    def pick(_: Any, first: Any, second: Any) -> Any:
        def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
            return _shuffle(builder, args[0], args[1], list(order))

        return _VectorType(len(order))(first, second), build

    return pick


def _elementwise(combine: Callable[[Any, Any, Any], Any]) -> Callable[[Vector, Any], Vector]:
    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return combine(builder, args[0], _broadcast(context, builder, args[1], right, left.width))

        return left(left, right), build

    return apply


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _sum(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right, flags=_FAST)


def _define(symbol: Any, combine: Callable[[Any, Any, Any], Any]) -> None:
    apply = _elementwise(combine)

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if isinstance(left, _VectorType) else None

    overload(symbol, strict=False, jit_options={"forceinline": True})(choose)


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
    @_intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
            values = args[0]
            while (half := values.type.count // 2) > 0:
                low, high = (_shuffle(builder, values, values, [*range(at, at + half)]) for at in (0, half))
                values = combine(builder, low, high)
            return builder.extract_element(values, _INT(0))

        return types.float32(lanes), build

    return reduce


total = _reduction(_sum)
largest = _reduction(_larger)


@_intrinsic
def root(_: Any, lanes: Any) -> Any:
    """The square root of every lane."""

    def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _call(builder, f"llvm.sqrt.v{lanes.width}f32", args[0].type, args[0])

    return lanes(lanes), build


@_intrinsic
def squared_distance(_: Any, first: Any, row: Any, second: Any, other_row: Any, width: Any) -> Any:
    """The squared distance between one row each of two int8 arrays, whose `width` is a multiple of 16."""
    count = width.literal_value

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums = ir.Constant(ir.VectorType(_INT, 8), None)
        for start in range(0, count, 16):  # in the pattern that LLVM knows as one multiply-add of pairs
            parts = []
            for kind, array, index in ((first, *args[:2]), (second, *args[2:4])):
                offset = builder.add(builder.mul(index, index.type(count)), index.type(start))
                values = builder.load(_pointer(context, builder, kind, array, offset, 16), align=1)
                parts.append(builder.sext(values, ir.VectorType(ir.IntType(16), 16)))
            difference = builder.sext(builder.sub(*parts), ir.VectorType(_INT, 16))
            squares = builder.mul(difference, difference)
            even, odd = (_shuffle(builder, squares, squares, [*range(at, 16, 2)]) for at in (0, 1))
            sums = builder.add(sums, builder.add(even, odd))
        return _call(builder, "llvm.vector.reduce.add.v8i32", _INT, sums)

    return types.int32(first, types.intp, second, types.intp, width), build


@_intrinsic
def empty_ranking(_: Any, width: Any) -> Any:
    """`width` int32 lanes for `ranked` to fill, each the largest int32."""

    def build(*_: Any) -> Any:
        return ir.Constant(ir.VectorType(_INT, width.literal_value), [2**31 - 1] * width.literal_value)

    return _VectorType(width.literal_value, is_integer=True)(width), build


@_intrinsic
def ranked(_: Any, ranking: Any, key: Any) -> Any:
    """The smallest of a sorted ranking's keys and one more, sorted. Nothing in it can be mispredicted."""

    def build(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        keys, width = args[0], ranking.width
        new = builder.insert_element(keys, args[1], _INT(0))
        new = _shuffle(builder, new, new, [0] * width)
        before = _shuffle(builder, keys, new, [width, *range(width - 1)])
        pushed = _call(builder, f"llvm.smax.v{width}i32", keys.type, before, new)
        return _call(builder, f"llvm.smin.v{width}i32", keys.type, keys, pushed)

    return ranking(ranking, types.int32), build
