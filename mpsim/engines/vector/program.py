"""A list of steps on whole vectors, in which equal steps are done only once."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.shared.simd import BITS, aligned

BYTES = BITS // 8
ALL = 2**BITS - 1  # a mask is a whole number with a bit for each lane
# The places are counted in bytes. A step with a `carry` adds three bits. One with 0 there selects:
# it takes the second operand where the third is 1, and the first elsewhere.
STEP = np.dtype([(name, "u4") for name in ("first", "second", "third", "result", "carry")])
# A vector of the state, moved down by 0 to 7 bits and perhaps negated.
COPY = np.dtype([("source", "u4"), ("result", "u4"), ("shift", "u4"), ("negation", "i4")])

Value = int  # the number of a vector that a step can read


class Code(NamedTuple):
    """All vectors lie in `memory`: the state between two margins, then the wires, then the rest."""

    copies: Array
    steps: Array
    memory: Array
    state: Array  # a view of it, in words
    wires: Array


class Program:
    def __init__(self, vectors: int, wires: int) -> None:
        """The state has `vectors` vectors, and the network `wires`."""
        self._vectors, self._wires = vectors, wires
        self._count = wires  # the first values are the wires
        self._constants: dict[int, Value] = {}
        self._windows: dict[tuple[int, bool], Value] = {}
        self._steps: dict[tuple[Value, Value, Value, bool], Value] = {}
        self._results: dict[Value, int] = {}  # the vector of the state that each is written to
        self.zero, self.one = self.constant(0), self.constant(ALL)

    def _new(self, count: int = 1) -> Value:
        self._count += count
        return self._count - count

    def constant(self, mask: int) -> Value:
        if mask not in self._constants:
            self._constants[mask] = self._new()
        return self._constants[mask]

    def window(self, start: int, is_negated: bool) -> Value:
        """The bits of the old state from `start` on, which counts from the margin before it."""
        if (start, is_negated) not in self._windows:
            self._windows[start, is_negated] = self._new()
        return self._windows[start, is_negated]

    def _step(self, first: Value, second: Value, third: Value, adds: bool) -> Value:
        if (key := (first, second, third, adds)) not in self._steps:
            self._steps[key] = self._new(1 + adds)
        return self._steps[key]

    def select(self, where: Value, yes: Value, no: Value) -> Value:
        if where == self.one or yes == no:
            return yes
        if where == self.zero:
            return no
        is_same = (yes, no) == (self.one, self.zero)
        return where if is_same else self._step(no, yes, where, False)

    def add(self, a: Value, b: Value, c: Value) -> tuple[Value, Value]:
        """The sum and the carry of three bits."""
        total = self._step(a, b, c, True)
        return total, total + 1

    def majority(self, a: Value, b: Value, c: Value) -> Value:
        for known, x, y in ((a, b, c), (b, a, c), (c, a, b)):
            if known == self.zero:
                return self.select(x, y, self.zero)
            if known == self.one:
                return self.select(x, self.one, y)
        return self.add(a, b, c)[1]

    def write(self, vector: int, value: Value) -> None:
        """Makes `value` a vector of the new state."""
        first, second, third, adds = next(reversed(self._steps), (0, 0, 0, True))
        if adds or self._steps[first, second, third, adds] != value or value in self._results:
            # The third operand has no effect here, and only makes the step a new one.
            value = self._step(value, value, self.constant(vector), False)
        self._results[value] = vector

    def code(self) -> Code:
        first_wire = self._vectors + 3
        places = {wire: (first_wire + wire) * BYTES for wire in range(self._wires)}
        places |= {value: (1 + vector) * BYTES for value, vector in self._results.items()}
        first_constant = first_wire + self._wires
        for k, value in enumerate(self._constants.values(), first_constant):
            places[value] = k * BYTES
        copies = self._copies(places, first_constant + len(self._constants))
        steps, end = self._placed(places, first_constant + len(self._constants) + len(copies))

        memory = aligned(end * BYTES // 8).view(np.uint8)
        masks = b"".join(mask.to_bytes(BYTES, "little") for mask in self._constants)
        memory[first_constant * BYTES :][: len(masks)] = np.frombuffer(masks, np.uint8)
        state = memory[BYTES : (1 + self._vectors) * BYTES].view(np.uint64)
        wires = memory[first_wire * BYTES : first_constant * BYTES].view(np.uint64)
        return Code(copies, steps, memory, state, wires)

    def _copies(self, places: dict[Value, int], first: int) -> Array:
        """A load can start at any byte. So eight shifted copies of the state give every window."""
        needed = {
            (start % 8, is_negated, vector)
            for start, is_negated in self._windows
            for vector in (start // BITS, (start // 8 + BYTES - 1) // BYTES)
        }
        found = {copy: k * BYTES for k, copy in enumerate(sorted(needed), first)}
        for (start, is_negated), value in self._windows.items():
            places[value] = found[start % 8, is_negated, start // BITS] + start % BITS // 8
        rows = [(v * BYTES, place, shift, -negated) for (shift, negated, v), place in found.items()]
        return np.array(rows, COPY)

    def _placed(self, places: dict[Value, int], end: int) -> tuple[Array, int]:
        """The steps that matter. A place is used again once its value has had its last reader."""
        rows, free = [], list[int]()
        temporary: dict[Value, int] = {}

        def place(value: Value) -> int:
            nonlocal end
            if value in places:
                return places[value]
            if value not in temporary:
                if not free:
                    free.append(end * BYTES)
                    end += 1
                temporary[value] = free.pop()
            return temporary[value]

        # Going backwards, a value lives from its first appearance to the step that computes it.
        for (*operands, adds), value in reversed(self._steps.items()):
            results = range(value, value + 1 + adds)
            if any(result in temporary or result in places for result in results):
                result, carry = place(value), place(value + 1) if adds else 0
                free += (temporary.pop(result) for result in results if result in temporary)
                rows.append((*map(place, operands), result, carry))
        return np.array(rows[::-1], STEP), end
