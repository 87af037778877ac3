"""A vector of 1,024 bits for the kernels, with `& | ^ +`. Importing this module imports numba.

LLVM turns each operation into the widest instructions that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending

from mpsim.circuit.exact import Array

WORDS = 16
BITS = 64 * WORDS
_IR = ir.VectorType(ir.IntType(64), WORDS)
_LANES = ir.VectorType(ir.IntType(32), WORDS)


class _VectorType(numba.types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("bit_vector")
extending.register_model(_VectorType)(
    lambda manager, type_: extending.models.PrimitiveModel(manager, type_, _IR)
)


def aligned(words: Array | int) -> Array:
    """Zeros, or a copy, that starts on a cache line, so that no load spans two."""
    size = words if isinstance(words, int) else words.size
    room = np.zeros(size + 8, np.uint64)
    result = room[-room.ctypes.data % 64 // 8 :][:size]
    if not isinstance(words, int):
        result[:] = words.ravel()
    return result


def _intrinsic(result: Any, generate: Callable[..., Any]) -> Callable[..., Any]:
    def typed(*arguments: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return generate(context, builder, signature.args, *values)

        return result(*arguments), build

    return typed


def _address(context: Any, builder: Any, types: Any, array: Any, word: Any) -> Any:
    data = context.make_array(types[0])(context, builder, array).data
    offset = context.cast(builder, word, types[1], numba.intp)
    return builder.bitcast(builder.gep(data, [offset]), _IR.as_pointer())


def _load(context: Any, builder: Any, types: Any, array: Any, word: Any) -> Any:
    return builder.load(_address(context, builder, types, array, word), align=1)


def _splat(context: Any, builder: Any, types: Any, word: Any) -> Any:
    value = context.cast(builder, word, types[0], numba.int64)
    first = builder.insert_element(_IR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _LANES(None))


def _store(context: Any, builder: Any, types: Any, array: Any, word: Any, vector: Any) -> None:
    builder.store(vector, _address(context, builder, types, array, word), align=1)


def _exchange(builder: Any, x: Any, mask: Any, distance: int, upper: bool) -> Any:
    """Swaps the pairs of bits `distance` apart that `mask` marks at their lower or upper bit."""
    is_mine = [bool(bit & distance) == upper for bit in range(BITS)]
    own = _IR([sum(is_mine[64 * word + bit] << bit for bit in range(64)) for word in range(WORDS)])

    def moved(vector: Any, up: bool) -> Any:
        if distance >= 64:
            partners = _LANES([word ^ distance // 64 for word in range(WORDS)])
            return builder.shuffle_vector(vector, vector, partners)
        shift = builder.shl if up else builder.lshr
        return shift(vector, _IR([distance] * WORDS))

    differ = builder.and_(builder.xor(x, moved(x, upper)), builder.and_(mask, own))
    return builder.xor(x, builder.xor(differ, moved(differ, not upper)))


def _permute(context: Any, builder: Any, types: Any, array: Any, word: Any, x: Any) -> Any:
    first, levels = _address(context, builder, types, array, word), BITS.bit_length() - 1
    for upper, order in ((False, range(levels)), (True, reversed(range(levels)))):
        for level in order:
            mask = builder.load(builder.gep(first, [ir.IntType(64)(level)]), align=1)
            x = _exchange(builder, x, mask, BITS >> level + 1, upper)
    return x


load: Any = extending.intrinsic(lambda _, array, word: _intrinsic(_VECTOR, _load)(array, word))
store: Any = extending.intrinsic(
    lambda _, array, word, x: _intrinsic(numba.void, _store)(array, word, x)
)
# The same word in every lane: -1 sets all bits.
splat: Any = extending.intrinsic(lambda _, word: _intrinsic(_VECTOR, _splat)(word))
# A Beneš network within one vector, with a mask for each distance from BITS / 2 down to 1. A mask's
# lower bits are the switches on the way in, and its upper bits those on the way out.
permute: Any = extending.intrinsic(
    lambda _, masks, word, x: _intrinsic(_VECTOR, _permute)(masks, word, x)
)


def _define(function: Any, instruction: str) -> None:
    def generate(_context: Any, builder: Any, _types: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b)

    native = extending.intrinsic(lambda _, a, b: _intrinsic(_VECTOR, generate)(a, b))
    overload = extending.overload(function)
    overload(lambda a, b: (lambda a, b: native(a, b)) if a == b == _VECTOR else None)


_define(operator.add, "add")  # word by word
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
