"""A vector of 1,024 bits for the kernels. Importing this module imports numba.

It has the operators `& | ^ + << >>`, of which the last three work on each word by itself.
LLVM turns each operation into the widest instructions that the processor has.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending

from mpsim.circuit.exact import Array

WORDS = 16
BITS = 64 * WORDS
LEVELS = BITS.bit_length()  # of a Beneš network, that stay within two vectors
SPREAD = 32
_BYTES = ir.VectorType(ir.IntType(8), SPREAD)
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


def _repeat(context: Any, builder: Any, types: Any, octet: Any) -> Any:
    octets = ir.VectorType(ir.IntType(8), 8 * WORDS)
    value = context.cast(builder, octet, types[0], numba.int8)
    first = builder.insert_element(octets(None), value, ir.IntType(32)(0))
    zeros = ir.VectorType(ir.IntType(32), 8 * WORDS)(None)
    return builder.bitcast(builder.shuffle_vector(first, first, zeros), _IR)


def _store(context: Any, builder: Any, types: Any, array: Any, word: Any, vector: Any) -> None:
    builder.store(vector, _address(context, builder, types, array, word), align=1)


def _rotate(builder: Any, x: Any, distance: int) -> Any:
    """Each bit takes the value of the one `distance` above it in its word, which wraps around."""
    if not distance % 64:
        return x
    down, up = (_IR([amount % 64] * WORDS) for amount in (distance, -distance))
    return builder.or_(builder.lshr(x, down), builder.shl(x, up))


def _exchange(levels: Sequence[int]) -> Callable[..., None]:
    """Swaps bits between two vectors, once for each level, where that level's mask says so.

    At level k, bit i of the first vector faces bit i + 2**k of the same word in the second, if k is
    below 6. Then it faces bit i ^ 2**k, and at the last level bit i.
    """

    def generate(context: Any, builder: Any, types: Any, *values: Any) -> None:
        first = _address(context, builder, types[:2], *values[:2])
        masks = _address(context, builder, types[2:], *values[2:])
        second = builder.gep(first, [ir.IntType(64)(1)])
        a, b = builder.load(first, align=1), builder.load(second, align=1)
        bits = words = 0

        # The second vector goes straight from one level's position to the next one's.
        def moved(x: Any, distance: int) -> Any:
            nonlocal bits, words
            new_bits, new_words = distance % 64, distance // 64 % WORDS
            x = builder.shuffle_vector(x, x, _LANES([k ^ words ^ new_words for k in range(WORDS)]))
            x, bits, words = _rotate(builder, x, new_bits - bits), new_bits, new_words
            return x

        for k, level in enumerate(levels):
            b, mask = moved(b, 1 << level), builder.gep(masks, [ir.IntType(64)(k)])
            differ = builder.and_(builder.xor(a, b), builder.load(mask, align=1))
            a, b = builder.xor(a, differ), builder.xor(b, differ)
        builder.store(a, first, align=1)
        builder.store(moved(b, 0), second, align=1)

    return lambda _, words, word, masks, at: _intrinsic(numba.void, generate)(
        words, word, masks, at
    )


def _byte_address(context: Any, builder: Any, types: Any, array: Any, index: Any) -> Any:
    address = _address(context, builder, types, array, index)
    return builder.bitcast(address, _BYTES.as_pointer())


def _store_bits(context: Any, builder: Any, types: Any, array: Any, index: Any, word: Any) -> None:
    bits = builder.trunc(context.cast(builder, word, types[2], numba.uint64), ir.IntType(SPREAD))
    octets = builder.zext(builder.bitcast(bits, ir.VectorType(ir.IntType(1), SPREAD)), _BYTES)
    builder.store(octets, _byte_address(context, builder, types, array, index), align=1)


def _load_bits(context: Any, builder: Any, types: Any, array: Any, index: Any) -> Any:
    octets = builder.load(_byte_address(context, builder, types, array, index), align=1)
    bits = builder.icmp_unsigned("!=", octets, _BYTES(None))
    return builder.zext(builder.bitcast(bits, ir.IntType(SPREAD)), ir.IntType(64))


load: Any = extending.intrinsic(lambda _, array, word: _intrinsic(_VECTOR, _load)(array, word))
store: Any = extending.intrinsic(
    lambda _, array, word, x: _intrinsic(numba.void, _store)(array, word, x)
)
# The same word in every lane: -1 sets all bits.
splat: Any = extending.intrinsic(lambda _, word: _intrinsic(_VECTOR, _splat)(word))
# The same byte everywhere.
repeat: Any = extending.intrinsic(lambda _, octet: _intrinsic(_VECTOR, _repeat)(octet))
# The first and the last levels of a Beneš network, for the two vectors that start at a word.
exchange_up: Any = extending.intrinsic(_exchange(range(LEVELS)))
exchange_down: Any = extending.intrinsic(_exchange(range(LEVELS)[::-1]))
# Between the lowest `SPREAD` bits of a word, and as many bytes that are 0 or 1. As in `load`
# and `store`, the index counts through all the rows of an array.
store_bits: Any = extending.intrinsic(
    lambda _, array, index, word: _intrinsic(numba.void, _store_bits)(array, index, word)
)
load_bits: Any = extending.intrinsic(
    lambda _, array, index: _intrinsic(numba.uint64, _load_bits)(array, index)
)


def _define(function: Any, instruction: str) -> None:
    def generate(_context: Any, builder: Any, _types: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b)

    native = extending.intrinsic(lambda _, a, b: _intrinsic(_VECTOR, generate)(a, b))
    overload = extending.overload(function)
    overload(lambda a, b: (lambda a, b: native(a, b)) if a == b == _VECTOR else None)


_define(operator.add, "add")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
