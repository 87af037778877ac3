"""A vector of 32 numbers for the kernels. Importing this module imports numba.

Its operators work lane by lane and keep the vector's type, and a plain number stands for the same
number in every lane. So the functions of `draws.py` take vectors too. numba itself would widen
each number to 64 bits, and leave a loop as short as this one without vector instructions.
"""

import operator
from typing import Any, cast

import numba
from llvmlite import ir
from numba import extending
from numba.core.datamodel import default_manager

from mpsim.support.jit import Function

LANES = 32


def inlined(function: Function) -> Function:
    """For a kernel's helper, whose vectors should stay in registers."""
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, extending.register_jitable(**options)(function))


class _Vector(numba.types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.is_float = dtype, isinstance(dtype, numba.types.Float)
        super().__init__(f"lanes of {dtype}")

    @property
    def in_llvm(self) -> Any:
        return ir.VectorType(default_manager.lookup(self.dtype).get_value_type(), LANES)


_MASK = _Vector(numba.boolean)
extending.register_model(_Vector)(
    lambda manager, vector: extending.models.PrimitiveModel(manager, vector, vector.in_llvm)
)


def _operands(context: Any, builder: Any, types: Any, values: Any, vector: _Vector) -> list[Any]:
    def spread(type_: Any, value: Any) -> Any:
        number = context.cast(builder, value, type_, vector.dtype)
        first = builder.insert_element(vector.in_llvm(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _Vector(numba.int32).in_llvm(None))

    return [v if t == vector else spread(t, v) for t, v in zip(types, values, strict=True)]


def _vector_among(*types: Any) -> Any:
    vectors = {type_ for type_ in types if isinstance(type_, _Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _define(function: Any, instruction: str) -> None:
    compares = not instruction[0].isalpha()

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector_among(*signature.args)
        a, b = _operands(context, builder, signature.args, values, vector)
        if not compares and vector.is_float:  # a product and a sum may become one instruction
            return getattr(builder, f"f{instruction}")(a, b, flags=["contract"])
        if not compares:
            return getattr(builder, instruction)(a, b)
        if vector.is_float:
            return builder.fcmp_ordered(instruction, a, b)
        compare = builder.icmp_signed if vector.dtype.signed else builder.icmp_unsigned
        return compare(instruction, a, b)

    def result(a: Any, b: Any) -> Any:
        vector = _vector_among(a, b)
        return _MASK if vector and compares else vector

    extending.type_callable(function)(lambda _context: result)
    for pair in (_Vector, _Vector), (_Vector, numba.types.Number), (numba.types.Number, _Vector):
        extending.lower_builtin(function, *pair)(generate)


for _function, _instruction in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.truediv: "div",  # only for floats
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.rshift: "lshr",  # zeros come in from the left
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
}.items():
    _define(_function, _instruction)


def _address(context: Any, builder: Any, types: Any, array: Any, index: Any) -> Any:
    data = context.make_array(types[0])(context, builder, array).data
    offset = context.cast(builder, index, types[1], numba.intp)
    pointer = _Vector(types[0].dtype).in_llvm.as_pointer()
    return builder.bitcast(builder.gep(data, [offset]), pointer)


def _load(_typing: Any, array: Any, index: Any) -> Any:
    """The entries from `array[index]` on, which must follow each other in memory."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, *values), align=1)

    return _Vector(array.dtype)(array, index), generate


def _store(_typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature.args, *values[:2]), align=1)

    return numba.void(array, index, _Vector(array.dtype)), generate


def _convert(_typing: Any, given: Any, dtype: Any) -> Any:
    """A number in every lane, or a vector of floats or signed integers, in another type."""
    new = _Vector(dtype.dtype)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if given == new or not isinstance(given, _Vector):
            return _operands(context, builder, [given], values[:1], new)[0]
        change = builder.fptrunc if given.is_float else builder.sitofp
        return (change if new.is_float else builder.sext)(values[0], new.in_llvm)

    return new(given, dtype), generate


def _view(_typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as another type."""
    new = _Vector(dtype.dtype)
    return new(vector, dtype), lambda _c, builder, _s, v: builder.bitcast(v[0], new.in_llvm)


def _where(_typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    vector = _vector_among(yes, no)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(
            values[0], *_operands(context, builder, (yes, no), values[1:], vector)
        )

    return vector(mask, yes, no), generate


def _as_bits(_typing: Any, mask: Any) -> Any:
    """A comparison as a number, with a bit for each lane."""
    return numba.uint32(mask), lambda _c, builder, _s, v: builder.bitcast(v[0], ir.IntType(LANES))


load: Any = extending.intrinsic(_load)
store: Any = extending.intrinsic(_store)
convert: Any = extending.intrinsic(_convert)
view: Any = extending.intrinsic(_view)
where: Any = extending.intrinsic(_where)
as_bits: Any = extending.intrinsic(_as_bits)
