"""What it takes to write LLVM's vector instructions for numba. This is the use of numba's internals."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

INT = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    """numba's type for `width` float32 or int32 lanes."""

    def __init__(self, width: int, is_integer: bool = False) -> None:
        self.width, self.is_integer = width, is_integer
        super().__init__(name=f"Vector({width}, {is_integer})")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: VectorType) -> None:
        super().__init__(manager, lanes, ir.VectorType(INT if lanes.is_integer else ir.FloatType(), lanes.width))


register_model(VectorType)(_VectorModel)


def instructions(typer: Callable[..., Any]) -> Callable[..., Any]:
    """`typer` takes the arguments' types, and returns the signature and a function that writes the instructions."""
    compiled: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return compiled


def pointer_to(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, width: int) -> Any:
    """To `width` elements from this offset."""
    data = context.make_array(array_type)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), width)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    """These lanes of two values laid end to end."""
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INT, len(order)), order))


def broadcast(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    """A number in every float32 lane; a vector stays as it is."""
    if isinstance(kind, VectorType):
        return value
    return repeated(builder, context.cast(builder, value, kind, types.float32), width)


def repeated(builder: Any, value: Any, width: int) -> Any:
    """A number of any type in so many lanes."""
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, INT(0))
    return shuffled(builder, single, single, [0] * width)


def paired_products(builder: Any, first: Any, second: Any) -> Any:
    """The products of int16 lanes, added in pairs to int32. LLVM knows this pattern as one multiply-add."""
    count = first.type.count
    products = builder.mul(*(builder.sext(each, ir.VectorType(INT, count)) for each in (first, second)))
    even, odd = (shuffled(builder, products, products, [*range(start, count, 2)]) for start in (0, 1))
    return builder.add(even, odd)


def called(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """The result of one of LLVM's own functions."""
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)
