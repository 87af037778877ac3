"""Decides for an exact cell whose rounded activation is too close to 0 to be trusted.

The sum is first repeated in float64. If that is too close as well, the exact activation, as a whole
number, is small even though its terms are not. So the terms can be added modulo 2**64, which is
what the processor does anyway. Python works out a cell's whole numbers when they are first needed.
Importing this module imports numba.
"""

import math
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.intrinsics import PythonObject, ask, atomic_count, atomic_load
from mpsim.engines.shared.scaling import Scaled, WholeNumbers, whole_numbers
from mpsim.support.jit import kernel

_CELL = np.dtype(
    [
        ("threshold", "f8"),
        ("slack", "f8"),
        ("at_rest", "f8"),  # the activation while no fiber carries anything
        ("residue", "i8"),  # of the threshold
        ("unit", "f8"),  # of the residues; 0 until they are known
    ]
)


class CloseCalls(NamedTuple):
    """The fibers of cell c are at `starts[c]:starts[c + 1]`."""

    starts: Array
    reads: Array
    weights: Array
    residues: Array
    cells: Array
    has_residues: Array  # one column, which tells other threads that they are complete


class ExactSums(PythonObject):
    """Works out the sums of the chosen cells in whole numbers, however large."""

    def __init__(
        self, netlist: Netlist, scaled: Scaled, chosen: Array, reads: Array, dtype: np.dtype
    ) -> None:
        """Fiber k carries the value at `reads[k]`, in an array of this type."""
        fibers, size = netlist.fibers, netlist.size if chosen.any() else 0
        own = np.flatnonzero(chosen[fibers.target] & ~fibers.veto).astype(np.int32)
        starts, order = index_by(fibers.target[own], size)
        own, cells = own[order], np.zeros(size, _CELL)
        cells["threshold"], cells["slack"] = scaled.threshold[:size], scaled.slack[:size]
        magnitudes = np.maximum(np.abs(cells["threshold"]), math.ulp(0))
        cells["at_rest"] = -np.sign(netlist.threshold[:size]).astype(float) * magnitudes
        residues, flags = np.zeros(own.size, np.int64), np.zeros((size, 1), np.int64)
        self.calls = CloseCalls(
            starts, reads[own].astype(np.uint32), scaled.weight[own], residues, cells, flags
        )
        self._netlist, self._fibers, self._type = netlist, own, np.ctypeslib.as_ctypes_type(dtype)
        self._numbers: dict[int, WholeNumbers] = {}

    def _row(self, cell: int) -> slice:
        return slice(*self.calls.starts[cell : cell + 2].tolist())

    def whole_numbers(self, cell: int) -> WholeNumbers:
        if cell not in self._numbers:
            weights = self._netlist.fibers.weight[self._fibers[self._row(cell)]]
            self._numbers[cell] = whole_numbers(self._netlist, cell, weights)
        return self._numbers[cell]

    def total(self, cell: int, values: Array) -> int:
        """In the unit of the cell's `whole_numbers`."""
        carried = values[self.calls.reads[self._row(cell)]].tolist()
        pairs = zip(self.whole_numbers(cell).weights, carried, strict=True)
        return sum(w if v > 0 else -w for w, v in pairs if v)

    def activation(self, cell: int, address: int, size: int, stride: int) -> float:
        """A kernel can pass only numbers, so it gives the address and the size of the values.

        This also fills in the cell's residues, unless even a close call could outgrow them.
        """
        values = np.ctypeslib.as_array((self._type * size).from_address(address))
        unit, threshold, weights = self.whole_numbers(cell)
        excess, own = self.total(cell, values[::stride]) - threshold, self.calls.cells[cell]
        if unit < 2**61 / max(float(own["slack"]), 1e-250):
            residues = ((number + 2**63) % 2**64 - 2**63 for number in (threshold, *weights))
            own["residue"], *self.calls.residues[self._row(cell)] = residues
            own["unit"] = unit
            self._numbers.pop(cell, None)
        return excess / unit or ((excess > 0) - (excess < 0)) * math.ulp(0)


@kernel
def activation(
    calls: CloseCalls, sums: ExactSums, cell: np.int64, values: Array, stride: np.int64
) -> float:
    """A float near the cell's scaled activation, with the right sign.

    A fiber carries `values[stride * read]`.
    """
    own, a, is_reached = calls.cells[cell], 0.0, False
    fibers = range(np.uint64(calls.starts[cell]), np.uint64(calls.starts[cell + 1]))
    for k in fibers:
        value = values[np.uint64(calls.reads[k] * stride)]
        a += calls.weights[k] * value
        is_reached |= value != 0
    if not is_reached:
        return own.at_rest
    if abs(a - own.threshold) > own.slack:
        return a - own.threshold
    if atomic_load(calls.has_residues, cell, 0):
        excess = -own.residue
        for k in fibers:
            excess += calls.residues[k] * np.int64(values[np.uint64(calls.reads[k] * stride)])
        return excess / own.unit
    a = ask(sums, "activation", cell, values.ctypes.data, values.size, stride)
    if own.unit:
        atomic_count(calls.has_residues, cell, 0, 0)
    return a
