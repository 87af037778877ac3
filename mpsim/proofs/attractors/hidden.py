"""The part of a state that `integrate` cells add: potentials, and refractory ticks that are left.

While the search runs, each of these numbers is a few bits at the end of the state, highest bit
first. Some patterns of those bits stand for no number, and are not states.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpsim.circuit import exact, kinds
from mpsim.circuit.discrete import whole_cells
from mpsim.circuit.exact import Array, Number
from mpsim.circuit.netlist import Netlist


class Variable(NamedTuple):
    """Its values are `(first + k) * unit`, for k from 0 to `last`."""

    signal: int
    name: str
    last: int
    first: int = 0
    unit: Number = 1

    @property
    def width(self) -> int:
        return self.last.bit_length()


class HiddenState:
    """The variables of the cells that are marked in `is_free`, if they have several values."""

    def __init__(self, netlist: Netlist, is_free: Array) -> None:
        self.variables = [v for v in _variables(netlist) if v.last and is_free[v.signal]]
        self.names = [f"{netlist.name(v.signal)}.{v.name}" for v in self.variables]
        self.width = sum(v.width for v in self.variables)
        self.count = math.prod(v.last + 1 for v in self.variables)

    def codes(self, before: int) -> Array:
        """Every state that has `before` other bits, as a binary number, in rising order."""
        codes = np.arange(2**before)
        for variable in self.variables:
            codes = (codes[:, None] << variable.width | np.arange(variable.last + 1)).ravel()
        return codes

    def random(self, generator: np.random.Generator, count: int) -> Array:
        """Rows of bits, in which each value of a variable is equally likely."""
        blocks = [np.zeros((count, 0), np.int64)]
        for variable in self.variables:
            bits, again = np.zeros((count, variable.width), np.int64), np.arange(count)
            while again.size:
                bits[again] = generator.integers(2, size=(again.size, variable.width))
                again = again[_numbers(bits[again]) > variable.last]
            blocks.append(bits)
        return np.hstack(blocks)

    def decoded(self, states: Array) -> Array:
        """The states with a number for each variable, in place of its bits."""
        if not self.variables:
            return states
        at = states.shape[1] - self.width
        columns = [states[:, :at].astype(object)]
        for variable in self.variables:
            steps = _numbers(states[:, at : (at := at + variable.width)]) + variable.first
            columns.append(np.array([[exact.checked(k * variable.unit)] for k in steps], object))
        return np.hstack(columns)


def _variables(netlist: Netlist) -> Iterator[Variable]:
    for cell in whole_cells(netlist) if kinds.INTEGRATE in netlist.kinds else ():
        if own := cell.integrator:
            lowest, highest = own.potentials
            yield Variable(cell.signal, "v", highest - lowest, lowest, own.unit)
            yield Variable(cell.signal, "rest", own.refractory)


def _numbers(bits: Array) -> Array:
    """Python's integers, because a potential may need more than 64 bits."""
    return bits.astype(object) @ np.array([1 << k for k in range(bits.shape[1])][::-1], object)
