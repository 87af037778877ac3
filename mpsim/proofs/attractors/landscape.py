"""The attractors that were found, and their forms as text, CSV and JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.names import fresh
from mpsim.errors import counted, percent
from mpsim.formats.traces.text import csv_fields, csv_rows

_MOST_SHOWN = 20  # attractors, and states of each
_ELEMENT = re.compile(r"(.*\[)([0-9]{1,9})\]")


@dataclass(frozen=True)
class Attractor:
    """A fixed point or a cycle.

    Attributes:
        states: One state for a fixed point, or the states of a cycle, beginning with the smallest.
            A state has one value for each name in `Landscape.cells`.
        basin: How many of the initial states lead to this attractor. It is `None` after a search
            by `period`.
    """

    states: list[list[int]]
    basin: int | None


def from_smallest(cycle: list[list[int]]) -> list[list[int]]:
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]


class StateGraph(NamedTuple):
    """Every state of a small circuit, and the state that follows it.

    Attributes:
        states: An array with a row for each state.
        successors: For each state, the number of the row that holds the next state.
    """

    states: Array
    successors: Array


@dataclass(frozen=True)
class Landscape:
    """All the attractors that were found for a circuit. `print` shows the first 20.

    Attributes:
        cells: The name of each value in a state. `A(t-1)` is the value that `A` had one tick ago.
            It is part of the state if a fiber with a long delay has not delivered it yet.
        attractors: The attractors, with the largest basin first. After a search by `period`, the
            shortest come first.
        starts: How many initial states were tried. A search by `period` tries none.
        is_sample: Whether those were a random sample, and not all the possible states.
        unfinished: How many runs of a sample were stopped before they repeated a state.
        period: The longest period that was searched for, or `None` if states were tried.
        signs: Those of `cells` whose values are -1 and +1, and not 0 and 1.
        graph: All the states, if all were tried and there are at most 65,536. Otherwise `None`.
        hidden: Those of `cells` that are the hidden state of an `integrate` cell. `n.v` is the
            potential of `n`, which may be a `Fraction`, and `n.rest` counts the refractory ticks
            that are left.
    """

    cells: list[str]
    attractors: list[Attractor]
    starts: int
    is_sample: bool
    unfinished: int = 0
    period: int | None = None
    signs: frozenset[str] = frozenset()
    graph: StateGraph | None = field(default=None, repr=False, compare=False)
    hidden: frozenset[str] = frozenset()

    def describe(self, state: Sequence[int]) -> str:
        """Names the cells that fire in a state, and gives the signs, as in `A B=-1 x[0:3]=+-+`.

        Args:
            state: One value for each name in `cells`.

        Returns:
            The text. It is `(none)` if there are no signs and no cell fires.
        """

        def run_of(position: int) -> object:
            """The same for signs that are neighbours in one row of an array."""
            name = self.cells[position]
            element = name in self.signs and _ELEMENT.fullmatch(name)
            return (element[1], int(element[2]) - position) if element else position

        words = []
        for _, run in groupby(range(len(state)), run_of):
            first, *rest = run
            name, value = self.cells[first], state[first]
            if rest and (element := _ELEMENT.fullmatch(name)):
                signs = "".join("-0+"[state[position] + 1] for position in (first, *rest))
                words.append(f"{element[1]}{element[2]}:{int(element[2]) + len(signs)}]={signs}")
            elif name in self.signs:
                words.append(f"{name}={value:+}" if value else f"{name}=0")
            elif value:
                words.append(f"{name}={exact.text(value)}" if name in self.hidden else name)
        return " ".join(words) or "(none)"

    def title(self, attractor: Attractor) -> str:
        """Says what kind an attractor is, as in `cycle of 2, basin 8 (50.0%)`.

        Args:
            attractor: One of `attractors`.

        Returns:
            The text.
        """
        length, basin = len(attractor.states), attractor.basin
        kind = "fixed point" if length == 1 else f"cycle of {length:,}"
        return f"{kind}, basin {basin:,} ({percent(basin, self.starts, 1)})" if basin else kind

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        starts = counted(self.starts, "random start" if self.is_sample else "start")
        scope = f"of period up to {self.period:,}" if self.period else f"from {starts}"
        key = "the cells that fire" if len(self.signs) < len(self.cells) else ""
        key = " and ".join(filter(None, [key, "the signs" if self.signs else ""]))
        key += ", and the potentials and refractory ticks that are not 0" * bool(self.hidden)
        found = f"{counted(len(self.attractors), 'attractor')} {scope}"
        yield f"{found}; each state shows {key}" if key and self.attractors else found
        for attractor in self.attractors[:_MOST_SHOWN]:
            yield self.title(attractor)
            yield from (f"  {self.describe(state)}" for state in attractor.states[:_MOST_SHOWN])
            if len(attractor.states) > _MOST_SHOWN:
                yield "  ..."
        if (more := len(self.attractors) - _MOST_SHOWN) > 0:
            yield f"... and {more:,} more; the CSV and JSON forms list them all"
        if self.unfinished:
            late = counted(self.unfinished, "start")
            yield f"{late} did not reach a cycle within the limit on ticks"

    def to_csv(self) -> str:
        """Writes a table with a row for each state of each attractor.

        Returns:
            The text. The columns are `attractor` (counted from 1), `period`, `basin`, `step`
            (counted from 0), and then `cells`.
        """
        own = [fresh(name, set(self.cells)) for name in ("attractor", "period", "basin", "step")]
        return csv_fields([[*own, *self.cells]]) + csv_rows(
            [number, len(attractor.states), attractor.basin, step, *map(exact.compact, state)]
            for number, attractor in enumerate(self.attractors, 1)
            for step, state in enumerate(attractor.states)
        )

    def to_json(self) -> str:
        """Writes the attractors as JSON.

        Returns:
            One line, with `cells`, `attractors`, `starts`, `is_sample` and `unfinished`. After a
            search by `period`, it has that too.
        """
        found = {"cells": self.cells, "attractors": list(map(vars, self.attractors))}
        search = {"starts": self.starts, "is_sample": self.is_sample, "unfinished": self.unfinished}
        period = {"period": self.period} if self.period else {}
        return json.dumps(found | search | period, default=exact.for_json)
