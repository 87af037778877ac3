"""Shares each tick of one stream between several cores. Importing this module imports numba.

An engine splits the work of a tick into `Team.parts` parts that write to different places, so
that the result does not depend on who does which part. The leading thread runs

    begin(board)
    part = take(board, 0)
    while part >= 0:
        ...
        finish(board, part)
        part = take(board, 0)
    join(board)

and each of the other threads runs

    part = wait_for_part(board, member)
    while part >= 0:
        ...
        finish(board, part)
        part = wait_for_part(board, member)

A thread takes its own part first, which is in its cache, and then any that nobody has taken. So
the leader can also run alone. The threads wait by spinning, because a tick is often shorter than
the time that a sleeping thread needs to wake.
"""

import platform
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils

from mpsim.circuit.exact import Array
from mpsim.engines.shared import threads
from mpsim.engines.shared.intrinsics import atomic_count, atomic_load
from mpsim.support.jit import Function

Result = TypeVar("Result")

# The board has a row for each part, and a last row for the leader. Each number is that of a round,
# which lasts from `begin` to `join`. The rows are wide, so that no two share a cache line.
_ROW = 16
_TAKEN, _DONE = 0, 1  # in a part's row
_ROUND, _IS_OVER = 0, 1  # in the leader's row

LEAST_PART = 8_000  # nanoseconds: a smaller part costs more to hand over than it saves
LEAST_CALL = 2_000_000  # nanoseconds of work that repay starting the threads
_MOST_PARTS = 8
_FAIR_SHARE = 0.75  # of the time, that each thread must have had a core
_LONGEST_REST = 31  # after crowded calls, the leader works alone for up to so many times as long


class Team:
    def __init__(self, tick_cost: float) -> None:
        """`tick_cost` is the most that a tick is expected to take on one core, in nanoseconds."""
        self.parts = int(max(1, min(threads.cores(), _MOST_PARTS, tick_cost // LEAST_PART)))
        self.board = np.zeros((self.parts + 1, _ROW), np.int64)
        self._alone_until, self._rest = 0.0, 0

    def shares(self, work: float) -> bool:
        """Whether `run` would now use other threads for this much work."""
        return self.parts > 1 and work >= LEAST_CALL and time.perf_counter() >= self._alone_until

    def run(self, lead: Callable[[], Result], assist: Callable[[int], Any], work: float) -> Result:
        """Calls `lead`, and meanwhile `assist(member)` on other threads, if that is likely to gain.

        `work` is about how long `lead` would take alone, in nanoseconds.
        """
        if not self.shares(work):
            return lead()
        began, self.board[-1, _IS_OVER] = time.perf_counter(), False
        with ThreadPoolExecutor(self.parts - 1) as pool:
            try:
                others = [pool.submit(_timed, assist, member) for member in range(1, self.parts)]
                result, own_time = _timed(lead)
            finally:
                self.board[-1, _IS_OVER] = True
        elapsed = time.perf_counter() - began
        # A thread that loses its core in the middle of a part holds up all the others.
        is_crowded = min(own_time, *(other.result()[1] for other in others)) < _FAIR_SHARE * elapsed
        self._alone_until = time.perf_counter() + is_crowded * self._rest * elapsed
        self._rest = min(2 * self._rest + 1, _LONGEST_REST) if is_crowded else self._rest // 4
        return result


def _timed(function: Callable[..., Result], *arguments: int) -> tuple[Result, float]:
    """The result, and for how long the thread had a core."""
    began = time.thread_time()
    return function(*arguments), time.thread_time() - began


def _pause_typed(_typing: Any) -> Any:
    """Tells the processor that this is a waiting loop, which leaves more to a sibling thread."""

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        if platform.machine().lower() in ("x86_64", "amd64"):
            kind = ir.FunctionType(ir.VoidType(), [])
            name = "llvm.x86.sse2.pause"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return numba.void(), generate


_pause: Any = extending.intrinsic(_pause_typed)
_in_kernels: Callable[[Function], Function] = extending.register_jitable(_nrt=False)


@_in_kernels
def begin(board: Array) -> None:
    """Opens a round. All that the leader wrote before is seen by whoever takes a part."""
    leader = len(board) - 1
    atomic_count(board, leader, _ROUND, board[leader, _ROUND])


@_in_kernels
def take(board: Array, member: int) -> int:
    """A part of this round that nobody has taken, or -1."""
    parts = len(board) - 1
    last_round = atomic_load(board, parts, _ROUND) - 1
    for k in range(member, member + parts):
        part = k if k < parts else k - parts
        if atomic_load(board, part, _TAKEN) == last_round and atomic_count(
            board, part, _TAKEN, last_round
        ):
            return part
    return -1


@_in_kernels
def finish(board: Array, part: int) -> None:
    atomic_count(board, part, _DONE, board[part, _DONE])


@_in_kernels
def join(board: Array) -> None:
    """Waits until every part of the round is done."""
    parts = len(board) - 1
    for part in range(parts):
        while atomic_load(board, part, _DONE) != board[parts, _ROUND]:
            _pause()


@_in_kernels
def wait_for_part(board: Array, member: int) -> int:
    """The next part for a thread other than the leader, or -1 once the leader has returned."""
    while not atomic_load(board, len(board) - 1, _IS_OVER):
        part = take(board, member)
        if part >= 0:
            return part
        _pause()
    return -1
