"""One tick of a net of `step` cells, as a list of look-ups in truth tables of up to four bits."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from mpsim.circuit.discrete import WholeCell, whole_cells
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist

WIDTH = 4
STEP = np.dtype([("result", "u4"), ("operands", "u4", WIDTH), ("count", "u2"), ("table", "u2")])
_PARITY = 0b1001_0110  # the table of an odd count among up to three bits

Bit = tuple[int, bool]  # a slot, and whether it is negated


@cache
def _table(weights: tuple[int, ...], need: int) -> int:
    """Bit k is set if the weights that the bits of k pick reach `need`."""
    sums = [0]
    for weight in weights:
        sums += [total + weight for total in sums]
    return sum(1 << k for k, total in enumerate(sums) if total >= need)


def _negated(table: int, negations: Sequence[bool]) -> int:
    flips = sum(negation << place for place, negation in enumerate(negations))
    if not flips:
        return table
    return sum((table >> (k ^ flips) & 1) << k for k in range(1 << len(negations)))


class Program:
    """Slots hold the old values of all signals, then their new values, then one cell's scratch."""

    def __init__(self, netlist: Netlist) -> None:
        self._size = self.slots = 2 * netlist.size
        self._steps: list[tuple[int, list[int], int, int]] = []
        # The processor predicts branches better if similar steps follow each other.
        for cell in sorted(whole_cells(netlist), key=lambda c: len(c.fibers) + len(c.vetoes)):
            self._free = self._size
            self._add(cell, netlist.size + cell.signal)
        self.steps: Array = np.array(self._steps, STEP)

    def _look_up(self, bits: Sequence[Bit], table: int, result: int | None = None) -> Bit:
        if result is None:
            result, self._free = self._free, self._free + 1
            self.slots = max(self.slots, self._free)
        operands = [slot for slot, _ in bits] + [0] * (WIDTH - len(bits))
        table = _negated(table, [negation for _, negation in bits])
        self._steps.append((result, operands, len(bits), table))
        return result, False

    def _gathered(self, bits: Sequence[Bit], need: Callable[[int], int]) -> Bit:
        """An OR or an AND of many bits, four at a time."""
        queue = deque(bits)
        while len(queue) > 1:
            some = [queue.popleft() for _ in range(min(WIDTH, len(queue)))]
            queue.append(self._look_up(some, _table((1,) * len(some), need(len(some)))))
        return queue[0]

    def _add(self, cell: WholeCell, result: int) -> None:
        need = cell.threshold - sum(min(weight, 0) for _, _, weight in cell.fibers)
        counted = cell.fibers if need > 0 else []
        terms = [((source, w < 0), min(abs(w), need)) for source, _, w in counted if w]
        vetoes = [(source, False) for source, _ in cell.vetoes]
        if len(terms) + len(vetoes) > WIDTH:
            vetoes = [self._gathered(vetoes, lambda _: 1)] if vetoes else []
        if len(terms) + len(vetoes) > WIDTH:
            terms, need = [(self._reaches(terms, need), 1)], 1
        weights = tuple(weight for _, weight in terms)
        outweighs = -sum(weights) + min(need, 0) - 1
        table = _table(weights + (outweighs,) * len(vetoes), need)
        self._look_up([bit for bit, _ in terms] + vetoes, table, result)

    def _reaches(self, terms: list[tuple[Bit, int]], need: int) -> Bit:
        total, bits = sum(weight for _, weight in terms), [bit for bit, _ in terms]
        lightest = min(weight for _, weight in terms)
        if lightest >= need:
            return self._gathered(bits, lambda _: 1)
        if total - lightest < need <= total:
            return self._gathered(bits, lambda count: count)
        columns: dict[int, deque[Bit]] = defaultdict(deque)
        for bit, weight in terms:
            for place in range(weight.bit_length()):
                if weight >> place & 1:
                    columns[place].append(bit)
        reached = self._look_up([], 1)  # whether the lower places reach those of `need`
        for place in range(max(total, need).bit_length()):
            column = columns[place]
            while len(column) > 1:
                some = [column.popleft() for _ in range(min(3, len(column)))]
                column.append(self._look_up(some, _PARITY))
                columns[place + 1].append(self._look_up(some, _table((1,) * len(some), 2)))
            table = _table((1,) * (1 + len(column)), 1 + (need >> place & 1))
            reached = self._look_up([reached, *column], table)
        return reached
