"""Copies short rows of fibers end to end. Importing this module imports numba.

One long loop over the copy takes half as long as a short loop for each row, because the processor
cannot guess where such a loop ends.
"""

from typing import Any

from mpsim.circuit.exact import Array
from mpsim.engines.shared.intrinsics import prefetch
from mpsim.engines.shared.simd import BITS, load, store
from mpsim.support.jit import kernel

OVERRUN = BITS // 32  # fibers in a vector, which may reach this far past the end of a row
# Fibers that are collected before they are used. They stay in the nearest cache, and the next rows
# arrive from memory meanwhile.
BUFFER = 256
_LINE = 16  # fibers


@kernel
def prefetch_row(fibers: Array, first: int, end: int) -> None:
    for line in range(3):
        prefetch(fibers, first + line * _LINE)
    prefetch(fibers, end)


@kernel
def append_row(copy: Array, length: int, fibers: Array, first: Any, end: Any) -> Any:
    """Returns the new length of the copy."""
    last = max(end - first - OVERRUN, 0)
    store(copy, length, load(fibers, first))
    at = OVERRUN
    while at < last:
        store(copy, length + at, load(fibers, first + at))
        at += OVERRUN
    store(copy, length + last, load(fibers, first + last))
    return length + end - first
