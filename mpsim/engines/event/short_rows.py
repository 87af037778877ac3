"""Copies short rows of fibers end to end. Importing this module imports numba.

One long loop over the copy takes half as long as a short loop for each row, because the processor
cannot guess where such a loop ends. For the same reason, each row is copied as at least three
pieces, which overlap if it is short.
"""

from typing import Any

import numba
from llvmlite import ir
from numba import extending

from mpsim.circuit.exact import Array
from mpsim.engines.shared.intrinsics import prefetch
from mpsim.support.jit import kernel

PIECE = 16  # fibers in a cache line. A piece may reach this far past the end of its row.
BUFFER = 256  # fibers that are collected before they are used, so that they stay in the cache


def _copy_typed(_typing: Any, copy: Any, _at: Any, fibers: Any, _first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def piece(k: int) -> Any:
            data = context.make_array(signature.args[k])(context, builder, arguments[k]).data
            vector = ir.VectorType(data.type.pointee, PIECE)
            return builder.bitcast(builder.gep(data, [arguments[k + 1]]), vector.as_pointer())

        builder.store(builder.load(piece(2), align=1), piece(0), align=1)

    return numba.void(copy, numba.int64, fibers, numba.int64), generate


_copy_piece: Any = extending.intrinsic(_copy_typed)


@kernel
def prefetch_row(fibers: Array, first: Any, end: Any) -> None:
    last = max(end - 1, first + PIECE - 1)
    prefetch(fibers, first)
    prefetch(fibers, min(first + PIECE, last))
    prefetch(fibers, min(first + 2 * PIECE, last))
    prefetch(fibers, last)


@kernel
def append_row(copy: Array, length: int, fibers: Array, first: Any, end: Any) -> Any:
    """Returns the new length of the copy."""
    last = max(end - first - PIECE, 0)
    for at in (0, min(PIECE, last), last):
        _copy_piece(copy, length + at, fibers, first + at)
    at = 2 * PIECE
    while at < last:
        _copy_piece(copy, length + at, fibers, first + at)
        at += PIECE
    return length + end - first
