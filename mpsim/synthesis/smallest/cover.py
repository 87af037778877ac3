"""Covers a state table with few cubes, as Espresso does for functions of many-valued inputs.

A cube has some values of each input field, some states, and some columns: the outputs and next
states that it makes 1. It may include any row in which none of its columns must be 0.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from mpsim.synthesis.smallest.state_table import StateTable, check_time, members

_PATIENCE = 25  # rounds without a gain


class Cube(NamedTuple):
    """Each part is a set, as the bits of a whole number."""

    values: int  # of the input fields, and then the states
    columns: int  # the outputs, and then the next states


class Cover:
    """Sets of rows are whole numbers too, so that one operation handles all the rows."""

    def __init__(self, table: StateTable, deadline: float) -> None:
        self.deadline, self.chance, self.outputs = deadline, random.Random(0), table.outputs
        self.first_state = sum(table.masks).bit_length()
        self.masks = [*table.masks, (1 << len(table.rows)) - 1 << self.first_state]
        self.rows: list[Cube] = []
        self.having = [0] * (self.first_state + len(table.rows))  # the rows with each value
        self.ones = [0] * (table.outputs + len(table.rows))  # by column
        allowed = self.ones.copy()
        for state, rows in enumerate(table.rows):
            check_time(deadline)
            for guard, targets, ones, free in rows:
                columns = ones | sum(1 << table.outputs + target for target in targets)
                cube, row = (
                    Cube(guard | 1 << self.first_state + state, columns),
                    1 << len(self.rows),
                )
                self.rows.append(cube)
                for sets, bits in (self.having, cube.values), (self.ones, columns), (allowed, free):
                    for k in members(bits):
                        sets[k] |= row
        self.every = (1 << len(self.rows)) - 1
        self.zeros = [self.every & ~(a | b) for a, b in zip(self.ones, allowed, strict=True)]
        self.twins = self._join_outputs()

    def _join_outputs(self) -> list[int]:
        """Outputs that never disagree share a column. Returns the column of each."""
        twins: list[int] = []
        ones, zeros = self.ones, self.zeros
        for k in range(self.outputs):
            check_time(self.deadline)
            fits = (j for j in twins if not (ones[j] & zeros[k] or ones[k] & zeros[j]))
            twins.append(j := next(fits, k))
            if j != k:
                ones[j], zeros[j] = ones[j] | ones[k], zeros[j] | zeros[k]
                ones[k], zeros[k] = 0, self.every
        return twins

    def _any(self, sets: list[int], bits: int) -> int:
        return reduce(or_, map(sets.__getitem__, members(bits)), 0)

    def _parts(self, cube: Cube) -> list[int]:
        """For each field, the rows that share a value with the cube. Last, those it must miss."""
        shared = [self._any(self.having, cube.values & mask) for mask in self.masks]
        return [*shared, self._any(self.zeros, cube.columns)]

    def touched(self, cube: Cube) -> int:
        return reduce(and_, self._parts(cube)[:-1])

    def _inside(self, cube: Cube) -> int:
        *fields, states = self.masks
        outside = self._any(self.having, sum(fields) & ~cube.values)
        return self._any(self.having, cube.values & states) & ~outside

    def covers(self) -> Iterator[list[Cube]]:
        """Covers with fewer and fewer cubes. It raises `TimeoutError` at the deadline."""
        rows = [[0, 0] for _ in self.rows]
        for column, ones in enumerate(self.ones):
            for row in members(ones):
                rows[row][column >= self.outputs] |= 1 << column
        pairs = list(zip(self.rows, rows, strict=True))
        whole = [Cube(row.values, sum(parts)) for row, parts in pairs if any(parts)]
        # The second start lets the outputs and the next states find their own cubes.
        split = [Cube(row.values, part) for row, parts in pairs for part in parts if part]
        runs, best, idle = [whole, split], len(split) + 1, 0
        while (idle := idle + 1) <= _PATIENCE:
            for k, cubes in enumerate(runs):
                runs[k] = self._reduced(self._expanded(self._merged(cubes)))
                if len(runs[k]) < best:
                    best, idle = len(runs[k]), 0
                    yield runs[k]

    def _merged(self, cubes: Iterable[Cube]) -> list[Cube]:
        """Each cube in turn takes in every later one that it can."""
        waiting, merged = [(cube, self._parts(cube)) for cube in cubes], []
        self.chance.shuffle(waiting)
        while waiting:
            check_time(self.deadline)
            (values, columns), parts = waiting.pop()
            touched, rest = reduce(and_, parts[:-1]), []
            for other, theirs in waiting:
                if touched & theirs[-1] or reduce(and_, both := list(map(or_, parts, theirs))):
                    rest.append((other, theirs))
                else:
                    values, columns, parts = values | other.values, columns | other.columns, both
                    touched = reduce(and_, parts[:-1])
            merged.append(Cube(values, columns))
            waiting = rest
        return merged

    def widened(self, cube: Cube, fields: Iterable[int]) -> Cube:
        """The cube with as many more values of these fields as are allowed."""
        values, parts = cube.values, self._parts(cube)
        for k in fields:
            forbidden = reduce(and_, parts[:k] + parts[k + 1 :])
            for value in members(self.masks[k] & ~values):
                if not self.having[value] & forbidden:
                    values |= 1 << value
                    parts[k] |= self.having[value]
        return Cube(values, cube.columns)

    def _expanded(self, cubes: Iterable[Cube]) -> Iterator[Cube]:
        """Larger cubes, so that some of the others are no longer needed."""
        for cube in cubes:
            check_time(self.deadline)
            fields = self.chance.sample(range(len(self.masks)), len(self.masks))
            cut = self.chance.randint(0, len(fields))
            cube = self.widened(cube, fields[:cut])
            touched = self.touched(cube)
            columns = sum(1 << k for k, zeros in enumerate(self.zeros) if not zeros & touched)
            yield self.widened(Cube(cube.values, columns), fields[cut:])

    def _reduced(self, cubes: Iterable[Cube]) -> list[Cube]:
        """Shrinks each cube in turn to what no other one covers, or drops it if that is nothing."""
        cubes, kept = list(cubes), []
        self.chance.shuffle(cubes)
        covered: dict[int, dict[int, int]] = defaultdict(dict)  # by column and cube
        for k, cube in enumerate(cubes):
            covered_here = self._inside(cube)
            for column in members(cube.columns):
                covered[column][k] = covered_here
        for k, cube in enumerate(cubes):
            check_time(self.deadline)
            rows = columns = 0
            for column in members(cube.columns):
                own = covered[column].pop(k) & self.ones[column]
                if own := own & ~reduce(or_, covered[column].values(), 0):
                    rows, columns = rows | own, columns | 1 << column
            if rows:
                values = sum(1 << v for v in members(cube.values) if self.having[v] & rows)
                kept.append(Cube(values, columns))
                covered_here = self._inside(kept[-1])
                for column in members(columns):
                    covered[column][k] = covered_here
        return kept
