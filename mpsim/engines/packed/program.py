"""One tick of a net of `step` cells, as a list of gates with up to four inputs."""

from array import array
from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np

from mpsim.circuit.discrete import WholeCell, whole_cells
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist

# A full adder writes its carry to the slot of its fourth operand.
MAJORITY, TWO_OF_FOUR, ALL_FOUR, FULL_ADDER = range(4)
# The last slot and the last negation are those of the result. A negation is 0 or -1.
STEP = np.dtype([("slots", "u4", 5), ("negations", "i1", 5), ("gate", "u1")], align=True)
_NEAR = 64  # cells, whose sources all fit in the first cache
_MOST_SPLIT = 5  # inputs of a cell; for more of them, adders take fewer gates

Bit = int  # a slot, or `~slot` for its negation
Term = tuple[int, Bit]  # with its weight, which is positive


def _readers_together(netlist: Netlist) -> Array:
    """The cells, in an order in which many read what has just been loaded into the cache."""
    fibers = netlist.fibers
    fan_out = np.bincount(fibers.source, minlength=netlist.size)
    most_read = np.zeros(netlist.size, np.int64)
    np.maximum.at(most_read, fibers.target, fan_out[fibers.source] << 32 | fibers.source)
    cells = np.flatnonzero(~netlist.is_input)
    return cells[np.argsort(most_read[cells], kind="stable")]


class Program:
    """Slots hold the old values of all signals, then their new values, a 0, and some scratch.

    Attributes:
        places: each signal's slot among the old values. They follow the order of the steps, so
            that a tick writes its results one after the other.
    """

    def __init__(self, netlist: Netlist) -> None:
        size = netlist.size
        self._zero = 2 * size
        self.slots = self._free = self._zero + 1
        self._rows = array("q")  # six numbers for each step: the gate, the operands and the result
        counts = np.zeros(size, np.int64)
        for cell in whole_cells(netlist):
            self._free, self._start = self._zero + 1, len(self._rows)
            self._add(cell, size + cell.signal)
            counts[cell.signal] = (len(self._rows) - self._start) // 6
        rows, starts = np.array(self._rows).reshape(-1, 6), np.cumsum(counts) - counts
        order = _readers_together(netlist)
        # The processor predicts branches better if similar steps follow each other.
        keys = rows[starts[order], 0], counts[order], np.arange(order.size) // _NEAR
        order = order[np.lexsort(keys)]
        moves = starts[order] - (np.cumsum(counts[order]) - counts[order])
        rows = rows[np.arange(len(rows)) + moves.repeat(counts[order])]
        self.places = np.argsort(np.concatenate([order, np.flatnonzero(netlist.is_input)]))
        slots = np.concatenate([self.places, size + self.places, np.arange(2 * size, self.slots)])
        bits = rows[:, 1:]
        self.steps: Array = np.zeros(len(rows), STEP)
        self.steps["gate"], self.steps["negations"] = rows[:, 0], bits >> 63
        self.steps["slots"] = slots[np.maximum(bits, ~bits)]

    def _scratch(self) -> Bit:
        self._free += 1
        self.slots = max(self.slots, self._free)
        return self._free - 1

    def _gate(self, gate: int, bits: Sequence[Bit]) -> Bit:
        result = self._scratch()
        self._rows.extend([gate, *bits, *[~self._zero] * (4 - len(bits)), result])
        return result

    def _all(self, bits: Sequence[Bit]) -> Bit:
        queue = deque(bit for bit in bits if bit != ~self._zero)
        while len(queue) > 1:
            some = [queue.popleft() for _ in range(min(4, len(queue)))]
            gate = (MAJORITY, [*some, self._zero]) if len(some) == 2 else (ALL_FOUR, some)
            queue.append(self._gate(*gate))
        return queue[0] if queue else ~self._zero

    def _add(self, cell: WholeCell, slot: int) -> None:
        # A negative weight is a positive one on the negated source, with a higher threshold.
        need = cell.threshold - sum(min(weight, 0) for _, _, weight in cell.fibers)
        terms = [(w, source) if w > 0 else (-w, ~source) for source, _, w in cell.fibers if w]
        fires = self._reaches(sorted(terms), need, [~source for source, _ in cell.vetoes])
        # If the cell's last gate gives the answer, it writes to the slot. Otherwise a copy does.
        rows = self._rows
        if len(rows) == self._start or rows[-6] == FULL_ADDER or rows[-1] not in (fires, ~fires):
            fires = self._gate(MAJORITY, [fires] * 3)
        if rows[-6] == MAJORITY and fires < 0:  # this gate cannot negate its result
            rows[-5], rows[-4], rows[-3], fires = ~rows[-5], ~rows[-4], ~rows[-3], ~fires
        rows[-1] = slot if fires >= 0 else ~slot

    def _reaches(self, terms: list[Term], need: int, conditions: Sequence[Bit] = ()) -> Bit:
        """Whether the terms, which are sorted, add up to `need`, and all the conditions hold."""
        spare = sum(weight for weight, _ in terms) - need
        if need <= 0 or spare < 0:
            return self._all(conditions) if need <= 0 else self._zero
        # A large cell must be a plain AND or OR here. Otherwise the recursion could get too deep.
        telling = terms[-1 if len(terms) <= _MOST_SPLIT else 0][0]
        if conditions or telling > spare:  # some terms are indispensable
            needed, rest = [t for t in terms if t[0] > spare], [t for t in terms if t[0] <= spare]
            others = self._reaches(rest, need - sum(weight for weight, _ in needed))
            return self._all([*conditions, *(bit for _, bit in needed), others])
        if telling >= need:  # some are enough alone, so the negation cannot do without theirs
            return ~self._reaches([(weight, ~bit) for weight, bit in terms], spare + 1)
        if len(terms) > _MOST_SPLIT:
            return self._by_adders([(min(weight, need), bit) for weight, bit in terms], need)
        bits, (heaviest, last) = [bit for _, bit in terms], terms[-1]
        if len(terms) == 3:
            return self._gate(MAJORITY, bits)
        if len(terms) == 4 and terms[0][0] + terms[1][0] >= need:
            return self._gate(TWO_OF_FOUR, bits)
        if len(terms) == 4 and terms[0][0] + terms[1][0] > spare:
            return ~self._gate(TWO_OF_FOUR, [~bit for bit in bits])
        # The first case implies the second, so the last bit decides only where the two differ.
        cases = [self._reaches(terms[:-1], rest) for rest in (need, need - heaviest)]
        return self._gate(MAJORITY, [last, *cases])

    def _by_adders(self, terms: list[Term], need: int) -> Bit:
        columns: dict[int, deque[Bit]] = defaultdict(deque)
        for weight, bit in terms:
            for place in range(weight.bit_length()):
                if weight >> place & 1:
                    columns[place].append(bit)
        reached = ~self._zero  # whether the lower places reach those of `need`
        for place in range(sum(weight for weight, _ in terms).bit_length()):
            column = columns[place]
            while len(column) > 1:
                some = [column.popleft() if column else self._zero for _ in range(3)]
                columns[place + 1].append(carry := self._scratch())
                column.append(self._gate(FULL_ADDER, [*some, carry]))
            digit = column[0] if column else self._zero
            if need >> place & 1:
                reached = self._all([reached, digit])
            elif reached != ~self._zero:
                reached = ~self._all([~reached, ~digit])
        return reached
