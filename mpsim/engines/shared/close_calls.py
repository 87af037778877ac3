"""Decides for an exact cell whose rounded activation is too close to 0 to be trusted.

The sum is first repeated in float64. If that is too close as well, the exact activation, as a whole
number, is small even though its terms are not. So the terms can be added modulo 2**64, which is
what the processor does anyway. Python works out a cell's whole numbers when they are first needed.
Importing this module imports numba.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.intrinsics import PythonObject
from mpsim.engines.shared.scaling import Scaled, whole_numbers
from mpsim.support.jit import compiled, kernel

_CELL = np.dtype(
    [
        ("threshold", "f8"),
        ("slack", "f8"),
        ("at_rest", "f8"),  # has the sign of the activation while no fiber carries anything
        ("residue", "i8"),  # of the threshold
        ("unit", "f8"),  # of the residues; 0 until they are known
    ]
)


class _WholeNumbers(PythonObject):
    def __init__(self, netlist: Netlist, fibers: Array, starts: Array, cells: Array) -> None:
        self._netlist, self._fibers, self._starts, self._cells = netlist, fibers, starts, cells
        self.residues = np.zeros(fibers.size, np.int64)

    def activation(self, cell: int, carried: Array) -> float:
        """It also fills in the cell's residues, unless even a close call could outgrow them."""
        own, row = self._cells[cell], slice(*self._starts[cell : cell + 2].tolist())
        weights = self._netlist.fibers.weight[self._fibers[row]]
        unit, threshold, whole = whole_numbers(self._netlist, cell, weights)
        if unit < 2**61 / max(own["slack"], 1e-250):
            own["residue"], *self.residues[row] = map(_residue, (threshold, *whole))
            own["unit"] = unit  # last, because another thread may be looking
        excess = sum(map(int.__mul__, whole, carried.tolist())) - threshold
        return excess / unit or ((excess > 0) - (excess < 0)) * math.ulp(0)


def _residue(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


class CloseCalls(NamedTuple):
    """The fibers of cell c are at `starts[c]:starts[c + 1]`."""

    starts: Array
    reads: Array
    weights: Array
    residues: Array
    cells: Array
    whole_numbers: _WholeNumbers


def close_calls(netlist: Netlist, scaled: Scaled, has_slack: Array, reads: Array) -> CloseCalls:
    """`reads` says where each fiber's value will be found."""
    fibers = netlist.fibers
    chosen = np.flatnonzero(has_slack[fibers.target] & ~fibers.veto).astype(np.int32)
    size = netlist.size if has_slack.any() else 0
    starts, order = index_by(fibers.target[chosen], size)
    chosen, cells = chosen[order], np.zeros(size, _CELL)
    cells["threshold"], cells["slack"] = scaled.threshold[:size], scaled.slack[:size]
    cells["at_rest"] = -np.sign(netlist.threshold[:size]).astype(float) * np.maximum(
        np.abs(cells["threshold"]), math.ulp(0)
    )
    numbers = _WholeNumbers(netlist, chosen, starts, cells)
    own_reads = reads[chosen].astype(np.uint32)
    return CloseCalls(starts, own_reads, scaled.weight[chosen], numbers.residues, cells, numbers)


@compiled
def _ask(numbers: _WholeNumbers, cell: int, reads: Array, values: Array, stride: int) -> float:
    carried = np.empty(reads.size, np.int64)
    for k in range(reads.size):
        carried[k] = values[reads[k] * stride]
    with numba.objmode(a="float64"):
        a = numbers.activation(cell, carried)
    return a  # noqa: RET504 (numba forbids a return inside the block)


@kernel
def activation(calls: CloseCalls, cell: int, values: Array, stride: int) -> float:
    """A float near the cell's scaled activation, with the right sign.

    A fiber carries `values[stride * read]`.
    """
    own, first, end = calls.cells[cell], calls.starts[cell], calls.starts[cell + 1]
    reads, weights = calls.reads[first:end], calls.weights[first:end]
    a, is_reached = -own.threshold, False
    for k in range(reads.size):
        value = values[np.uint64(reads[k] * stride)]
        a += weights[k] * value
        is_reached |= value != 0
    if not is_reached:
        return own.at_rest
    if abs(a) > own.slack:
        return a
    if not own.unit:
        return _ask(calls.whole_numbers, cell, reads, values, stride)
    residues, excess = calls.residues[first:end], -own.residue
    for k in range(reads.size):
        excess += residues[k] * np.int64(values[np.uint64(reads[k] * stride)])
    return excess / own.unit
