"""Turns a vector of `step` cells into steps that add up their inputs in binary.

A *plane* is a vector that brings each of the cells at most one input: a window of the state for a
diagonal, or a vector of wires that leave the network.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.vector.program import ALL, Program, Value


class Cells(NamedTuple):
    """Each array has a column for each lane. The planes are first the windows, then the wires."""

    starts: list[int]  # of the windows
    wires: range
    weights: Array  # a row for each plane
    vetoes: Array
    threshold: Array  # infinite for an input
    is_used: Array


class _Term(NamedTuple):
    value: Value
    mask: int  # the lanes in which it counts
    is_clean: bool  # whether it is 0 in the other lanes


def _masks(rows: Array) -> list[int]:
    return [int.from_bytes(row, "little") for row in np.packbits(rows, axis=1, bitorder="little")]


class Adder:
    def __init__(self, program: Program, cells: Cells) -> None:
        self._program, self._cells = program, cells
        (self._used,) = _masks(cells.is_used[None])

    def fires(self) -> Value:
        program, cells = self._program, self._cells
        # A negative weight is a positive one on the negated source, with a higher threshold.
        need = np.maximum(cells.threshold - np.minimum(cells.weights, 0).sum(axis=0), 0)
        weights = np.minimum(np.abs(cells.weights), need).astype(np.int64)
        total = weights.sum(axis=0)
        digits = self._sum(weights, int(total.max()).bit_length())
        # A cell fires if adding this to its sum carries beyond the last digit.
        bias = 2 ** len(digits) - np.minimum(need, total + 1).astype(np.int64)
        *biases, always = map(self._constant, _masks(bias >> np.c_[: len(digits) + 1] & 1 > 0))
        fires = program.zero
        for digit, bit in zip(digits, biases, strict=True):
            fires = program.majority(bit, digit, fires)
        fires = program.select(always, program.one, fires)
        vetoes = [self._term(k, mask, 0) for k, mask in enumerate(_masks(cells.vetoes)) if mask]
        for veto in self._merged(vetoes):
            fires = program.select(veto, program.zero, fires)
        return fires

    def _constant(self, mask: int) -> Value:
        mask &= self._used
        return self._program.constant(ALL if mask == self._used else mask)

    def _sum(self, weights: Array, places: int) -> list[Value]:
        """The digits of the sums, from the lowest."""
        program, negative = self._program, _masks(self._cells.weights < 0)
        digits, carries, present = [], list[Value](), int(np.bitwise_or.reduce(weights, axis=None))
        for place in range(places):
            masks = _masks(weights & 1 << place > 0) if present >> place & 1 else []
            terms = [
                self._term(k, mask & ~negative[k], mask & negative[k])
                for k, mask in enumerate(masks)
                if mask
            ]
            column, carries = deque([*self._merged(terms), *carries]), []
            while len(column) > 1:
                some = [column.popleft() if column else program.zero for _ in range(3)]
                total, carry = program.add(*some)
                column.append(total)
                carries.append(carry)
            digits.append(column[0] if column else program.zero)
        return digits

    def _term(self, plane: int, plain: int, negated: int) -> _Term:
        """The plane's bits in the lanes `plain`, and their negations in the lanes `negated`."""
        program, starts = self._program, self._cells.starts
        if plane < len(starts):
            value, is_ready = program.window(starts[plane], not plain), not (plain and negated)
        else:
            value, is_ready = self._cells.wires[plane - len(starts)], not negated
        if not is_ready:
            value = program.select(value, self._constant(plain), self._constant(negated))
        return _Term(value, plain | negated, not is_ready)

    def _merged(self, terms: list[_Term]) -> list[Value]:
        """Terms with no lane in common share a vector, as where an array wraps around."""
        program, groups = self._program, list[_Term]()
        unfilled = deque[int](maxlen=16)  # a limit, so that the search takes little time
        for term in sorted(terms, key=lambda term: -term.mask.bit_count()):
            k = next((k for k in unfilled if not groups[k].mask & term.mask), len(groups))
            if k == len(groups):
                groups.append(term)
                unfilled.append(k)
            else:
                value, mask, is_clean = groups[k]
                value = program.select(self._constant(term.mask), term.value, value)
                groups[k] = _Term(value, mask | term.mask, is_clean)
            if groups[k].mask == self._used:
                unfilled.remove(k)
        return [
            value if is_clean else program.select(self._constant(mask), value, program.zero)
            for value, mask, is_clean in groups
        ]
