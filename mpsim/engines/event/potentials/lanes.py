"""The step of a sweep, in vector instructions. Importing this module imports numba.

It is written for LLVM directly, because the same loop in Python compiles to slower code.
"""

from typing import Any

import numba
from llvmlite import ir
from numba import extending

from mpsim.circuit.kinds import PULSE
from mpsim.engines.event.potentials.layout import LARGEST, LISTED

LANES = 16
_FLOATS = ir.VectorType(ir.DoubleType(), LANES)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def address(argument: int, index: Any) -> Any:
        array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
        vector = ir.VectorType(context.get_data_type(signature.args[argument].dtype), LANES)
        return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())

    def each(like: Any, number: float) -> Any:
        return like.type([number] * LANES)

    first, divides, places = arguments[4:]
    pointers = [address(k, first) for k in range(3)]
    v, total, carried = (builder.load(pointer, align=1) for pointer in pointers)
    leak, bias, floor, threshold, divisor = (
        builder.load(address(3, builder.extract_value(places, k)), align=1) for k in range(5)
    )
    pushed = total if total.type == _FLOATS else builder.sitofp(total, _FLOATS)
    undivided = builder.block
    with builder.if_then(divides):
        # An empty instruction, without which LLVM does the slow division in either case.
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        quotient, divided = builder.fdiv(pushed, divisor), builder.block
    added = builder.phi(_FLOATS)
    added.add_incoming(pushed, undivided)
    added.add_incoming(quotient, divided)

    kept = builder.fmul(builder.fsub(each(v, 1), leak), v)
    u = builder.fadd(builder.fadd(kept, bias), added)
    is_within = builder.and_(
        builder.fcmp_ordered("<", u, threshold), builder.fcmp_ordered(">", u, each(v, -LARGEST))
    )
    is_plain = builder.and_(is_within, builder.icmp_unsigned("<=", carried, each(carried, PULSE)))
    floored = builder.select(builder.fcmp_ordered(">", u, floor), u, floor)
    if_plain = floored, each(total, 0), each(carried, 0)
    otherwise = v, total, builder.or_(carried, each(carried, LISTED))
    others = builder.not_(builder.bitcast(is_plain, ir.IntType(LANES)))
    for pointer, new in zip(pointers, if_plain, strict=True):
        builder.store(new, pointer, align=1)
    with builder.if_then(builder.icmp_unsigned("!=", others, others.type(0)), likely=False):
        for pointer, new, old in zip(pointers, if_plain, otherwise, strict=True):
            builder.store(builder.select(is_plain, new, old), pointer, align=1)
    return builder.zext(others, ir.IntType(64))


def _leak_and_add(
    _typing: Any,
    v: Any,
    total: Any,
    carried: Any,
    columns: Any,
    first: Any,
    divides: Any,
    places: Any,
) -> Any:
    """Updates those of LANES cells that only leak and add, and gives a bit for each of the others.

    `places` says where in `columns` each of the settings in `SWEPT` starts.
    """
    return numba.int64(v, total, carried, columns, numba.int64, numba.boolean, places), _generate


leak_and_add: Any = extending.intrinsic(_leak_and_add)
