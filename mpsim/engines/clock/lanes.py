"""The values of one signal in several streams, as a vector. Importing this module imports numba.

`lanes` is a tuple with an entry for each stream. Its length is part of its type, so numba compiles
the same kernel to plain numbers for one stream, and to vector instructions for many.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending


class _Vector(numba.types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        super().__init__(f"{count} lanes of {dtype}")
        self.dtype, is_float = dtype, dtype == numba.float64
        self.ir = ir.VectorType(ir.DoubleType() if is_float else ir.IntType(dtype.bitwidth), count)


extending.register_model(_Vector)(
    lambda manager, type_: extending.models.PrimitiveModel(manager, type_, type_.ir)
)


def _intrinsic(result: Any, types: tuple[Any, ...], generate: Callable[..., Any]) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return generate(context, builder, signature, *values)

    return result(*types), build


def _address(context: Any, builder: Any, signature: Any, array: Any, row: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, array).data
    row = context.cast(builder, row, signature.args[1], numba.intp)
    first = builder.gep(data, [builder.mul(row, row.type(vector.count))])
    return builder.bitcast(first, vector.as_pointer())


def _load(context: Any, builder: Any, signature: Any, array: Any, row: Any, _lanes: Any) -> Any:
    vector = signature.return_type.ir
    return builder.load(_address(context, builder, signature, array, row, vector), align=1)


def _store(context: Any, builder: Any, signature: Any, array: Any, row: Any, x: Any) -> None:
    builder.store(x, _address(context, builder, signature, array, row, x.type), align=1)


def _spread(builder: Any, vector: Any, number: Any) -> Any:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _splat(_context: Any, builder: Any, signature: Any, number: Any, _lanes: Any) -> Any:
    return _spread(builder, signature.return_type.ir, number)


def _plus(_context: Any, builder: Any, _signature: Any, total: Any, weight: Any, x: Any) -> Any:
    if not isinstance(weight.type, ir.VectorType):
        weight = _spread(builder, total.type, weight)
    if isinstance(x.type.element, ir.IntType):
        return builder.add(total, builder.mul(weight, builder.sext(x, total.type)))
    return builder.fadd(total, builder.fmul(weight, x, flags=["contract"]), flags=["contract"])


def _sum(_context: Any, builder: Any, _signature: Any, x: Any) -> Any:
    add = builder.add if isinstance(x.type.element, ir.IntType) else builder.fadd
    while (half := x.type.count // 2) > 0:
        picks = ir.VectorType(ir.IntType(32), half)
        x = add(*(builder.shuffle_vector(x, x, picks([*range(k, k + half)])) for k in (0, half)))
    return builder.extract_element(x, ir.IntType(32)(0))


def _unless(_context: Any, builder: Any, _signature: Any, x: Any, veto: Any) -> Any:
    zero = x.type(None)
    compare = (
        builder.icmp_signed if isinstance(x.type.element, ir.IntType) else builder.fcmp_ordered
    )
    return builder.select(compare(">", veto, zero), zero, x)


load: Any = extending.intrinsic(
    lambda _, array, row, lanes: _intrinsic(
        _Vector(array.dtype, lanes.count), (array, row, lanes), _load
    )
)
store: Any = extending.intrinsic(
    lambda _, array, row, x: _intrinsic(numba.void, (array, row, x), _store)
)
splat: Any = extending.intrinsic(
    lambda _, number, lanes: _intrinsic(_Vector(number, lanes.count), (number, lanes), _splat)
)
# total + weight * x
plus: Any = extending.intrinsic(
    lambda _, total, weight, x: _intrinsic(total, (total, weight, x), _plus)
)
sum_of: Any = extending.intrinsic(lambda _, x: _intrinsic(x.dtype, (x,), _sum))
# x, but 0 in the lanes where `veto` is above 0
unless: Any = extending.intrinsic(lambda _, x, veto: _intrinsic(x, (x, veto), _unless))


def _convert(builder: Any, x: Any, wanted: Any) -> Any:
    if x.type == wanted:
        return x
    if isinstance(wanted.element, ir.IntType):
        return builder.fptosi(x, wanted)
    return builder.sitofp(x, wanted)


def _like(_context: Any, builder: Any, signature: Any, x: Any, _array: Any) -> Any:
    return _convert(builder, x, signature.return_type.ir)


def _where(_context: Any, builder: Any, _signature: Any, *operands: Any) -> Any:
    """A plain number among the operands stands for one in each lane."""
    vector = next(x.type for x in operands if isinstance(x.type, ir.VectorType))
    left, right, *choices = (
        x if x.type == vector else _spread(builder, vector, x) for x in operands
    )
    return builder.select(builder.fcmp_ordered(">=", left, right), *choices)


# x, converted to the type of an array's entries
like: Any = extending.intrinsic(
    lambda _, x, array: _intrinsic(_Vector(array.dtype, x.ir.count), (x, array), _like)
)
# For floats: `then` in the lanes where left >= right, and `otherwise` in the others
if_at_least: Any = extending.intrinsic(
    lambda _, left, right, then, otherwise: _intrinsic(left, (left, right, then, otherwise), _where)
)


def _define(function: Any, instruction: str) -> None:
    """An operator for a vector of floats, with another or a plain float on its right."""

    def generate(_context: Any, builder: Any, _signature: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(
            a, b if b.type == a.type else _spread(builder, a.type, b)
        )

    native = extending.intrinsic(lambda _, a, b: _intrinsic(a, (a, b), generate))
    overload = extending.overload(function)
    overload(lambda a, b: (lambda a, b: native(a, b)) if isinstance(a, _Vector) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
