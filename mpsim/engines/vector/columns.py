"""Moves values between the bits of the state and the bytes of a stimulus or a trace."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.shared.simd import SPREAD, load_bits, store_bits
from mpsim.support.jit import kernel

_ONE, _SIX, _LAST = np.uint64(1), np.uint64(6), np.uint64(63)


class Columns(NamedTuple):
    """Pairs of a column and its lane.

    The kernels touch the word after that of a run's lane, so the state must have one to spare.
    """

    runs: Array  # each stands for `SPREAD` columns in neighbouring lanes
    singles: Array

    @staticmethod
    def of(lanes: Array) -> "Columns":
        pairs = np.column_stack([np.arange(lanes.size), lanes]).astype(np.uint32)
        whole = lanes.size - lanes.size % SPREAD
        is_run = (np.diff(lanes[:whole].reshape(-1, SPREAD)) == 1).all(axis=1)
        is_single = np.pad(~is_run.repeat(SPREAD), (0, lanes.size - whole), constant_values=True)
        return Columns(pairs[:whole:SPREAD][is_run], pairs[is_single])


@kernel
def to_bits(columns: Columns, row: Array, state: Array) -> None:
    """Sets the lanes whose column is 1."""
    runs, singles = columns
    for k in range(len(runs)):
        bits, lane = load_bits(row, runs[k, 0]), np.uint64(runs[k, 1])
        word, shift = lane >> _SIX, lane & _LAST
        state[word] |= bits << shift
        state[word + _ONE] |= bits >> _ONE >> _LAST - shift
    for k in range(len(singles)):
        lane = np.uint64(singles[k, 1])
        state[lane >> _SIX] |= np.uint64(row[singles[k, 0]]) << (lane & _LAST)


@kernel
def to_bytes(columns: Columns, state: Array, row: Array) -> None:
    runs, singles = columns
    for k in range(len(runs)):
        lane = np.uint64(runs[k, 1])
        word, shift = lane >> _SIX, lane & _LAST
        bits = state[word] >> shift | state[word + _ONE] << _ONE << _LAST - shift
        store_bits(row, runs[k, 0], bits)
    for k in range(len(singles)):
        lane = np.uint64(singles[k, 1])
        row[singles[k, 0]] = state[lane >> _SIX] >> (lane & _LAST) & _ONE
