"""The language's definition in plain Python: every cell looks at every fiber on every tick.

All other engines must agree with it. It wins on jobs that end before numba would have started.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE, KINDS, PULSE, VETO, integrate
from mpsim.circuit.netlist import Netlist
from mpsim.circuit.noise import NO_SIGNAL
from mpsim.engines.engine import Job, State, overflow
from mpsim.engines.shared import draws
from mpsim.engines.shared.shuffle import shuffle, shuffle_key

Value = Any  # an int for a bit or a sign, else a float


class ReferenceEngine:
    def __init__(self, netlist: Netlist, seed: int) -> None:
        self.netlist, self.seed = netlist, seed
        self.kind = [KINDS[number] for number in netlist.kind.tolist()]
        self.reach, self.is_graded = netlist.reach.tolist(), netlist.is_graded.tolist()
        self.is_exact, self.has_exact_sum = (
            netlist.is_exact.tolist(),
            netlist.has_exact_sum.tolist(),
        )
        thresholds = zip(exact.unpack(netlist.threshold), self.is_exact, strict=True)
        self.threshold = [number if keep else float(number) for number, keep in thresholds]
        # What the rules see as `cell`: the settings and, after `load`, the hidden state.
        self.variables = {
            cell: SimpleNamespace(
                threshold=float(self.threshold[cell]),
                **{s.name: float(netlist.settings[s.name][cell]) for s in kind.settings},
            )
            for cell, kind in enumerate(self.kind)
            if kind.settings or kind.state
        }
        self.hidden = [(cell, name) for cell in self.variables for name in self.kind[cell].state]
        self.exact_potentials = {
            c for c in self.variables if self.kind[c] is INTEGRATE and self.is_exact[c]
        }
        self.variables |= {cell: netlist.exact_settings(cell) for cell in self.exact_potentials}
        cells, *columns = (column.tolist() for column in netlist.noise)
        keys = draws.draw_keys(netlist, netlist.noise.cells, seed).tolist()
        self.noise = dict(zip(cells, zip(*columns, keys, strict=True), strict=True))

        # A fiber inside an ordered array gets delay 0: it reads the tick that is being computed.
        self.fibers: list[list[tuple[int, int, Value]]] = [[] for _ in self.kind]
        self.vetoes: list[list[tuple[int, int]]] = [[] for _ in self.kind]
        for row, inner in zip(netlist.fibers.rows(), netlist.is_inner.tolist(), strict=True):
            source, cell, weight, delay, veto, _ = row
            if veto:
                self.vetoes[cell].append((source, delay - inner))
            else:
                number = weight if self.has_exact_sum[cell] else float(weight)
                self.fibers[cell].append((source, delay - inner, number))

        self.cells = [cell for cell, kind in enumerate(self.kind) if kind.rule]
        self.tick = 0
        self.past: list[dict[int, Value]] = []  # for each signal, its value by tick

    def load(self, state: State) -> None:
        self.tick = state.tick
        self.past = [{} for _ in self.kind]
        latest, columns = max(state.tick - 1, 0), (state.signal, state.age, state.value)
        for signal, age, value in zip(*(column.tolist() for column in columns), strict=True):
            self._set(signal, latest - age, value)
        for cell, name in self.hidden:
            value = state.hidden[name][cell] if name in state.hidden else 0
            if not isinstance(value, Fraction):
                value = int(value) if cell in self.exact_potentials else float(value)
            setattr(self.variables[cell], name, value)

    def state(self) -> State:
        latest = max(self.tick - 1, 0)
        rows = [
            (s, latest - t, v) for s, past in enumerate(self.past) for t, v in past.items() if v
        ]
        signal, age, value = np.array(rows, np.float64).reshape(-1, 3).T
        dtype = object if self.exact_potentials else float
        hidden = {name: np.zeros(self.netlist.size, dtype) for name in self.netlist.state_names}
        for cell, name in self.hidden:
            hidden[name][cell] = getattr(self.variables[cell], name)
        return State(self.tick, signal.astype(int), age.astype(int), value, hidden)

    def _hidden_values(self) -> list[float]:
        return [getattr(self.variables[cell], name) for cell, name in self.hidden]

    def advance(self, job: Job, drive: Array) -> Array:
        driven, recorded, awaited = job.driven.tolist(), job.recorded.tolist(), job.awaited.tolist()
        rows = []
        for given in drive.tolist():
            t, hidden_before = self.tick, self._hidden_values()
            self._compute(driven, given, job.stream)
            rows.append([self._recorded(number, t) for number in recorded])
            fired = any(self.past[signal].get(t, 0) > 0 for signal in awaited)
            job.stopped = fired or self._settled(job, t, hidden_before)
            self._end_tick()
            if job.stopped:
                break
        return np.array(rows, np.float64)

    def stepper(self, job: Job, drive: Array, record: Array) -> Callable[[], None]:
        driven, recorded = job.driven.tolist(), list(enumerate(job.recorded.tolist()))
        row: Any = record.data

        def step() -> None:
            self._compute(driven, drive.tolist(), job.stream)
            for column, number in recorded:
                row[column] = self._recorded(number, self.tick)
            self._end_tick()

        return step

    def _compute(self, driven: list[int], given: list[Value], stream: int) -> None:
        for k, signal in enumerate(driven):
            self._set(signal, self.tick, given[k])
        if self.tick > 0:
            self._update_cells(self.tick, stream)

    def _end_tick(self) -> None:
        t, reach = self.tick, self.reach
        for signal, past in enumerate(self.past):
            past.pop(t - reach[signal], None)
        self.tick += 1

    def _recorded(self, number: int, t: int) -> Value:
        cell = number - len(self.past)
        return self.past[number].get(t, 0) if cell < 0 else exact.nearest(self.variables[cell].v)

    def _set(self, signal: int, t: int, value: float) -> None:
        if value:
            self.past[signal][t] = float(value) if self.is_graded[signal] else int(value)

    def _update_cells(self, t: int, stream: int) -> None:
        past, cells = self.past, self.cells[:]
        for name, first, size, random in self.netlist.ordered:
            for cell in range(first, first + size):  # it keeps its value until its turn comes
                past[cell][t] = past[cell].get(t - 1, 0)
            if random:
                turns, at = list(range(first, first + size)), cells.index(first)
                shuffle(turns, shuffle_key(self.seed, name), t, stream)
                cells[at : at + size] = turns

        overflowed = []
        for cell in cells:
            is_vetoed = False
            for s, delay in self.vetoes[cell]:
                is_vetoed |= past[s].get(t - delay, 0) > 0
            total: Value = 0
            for s, delay, w in () if is_vetoed else self.fibers[cell]:
                total += w * past[s].get(t - delay, 0)
            kind, value = self.kind[cell], 0.0
            if kind is INTEGRATE:
                value = self._integrate(cell, t, total, is_vetoed)
            elif not is_vetoed:
                assert kind.rule
                a = total - self.threshold[cell]
                value = kind.rule(a, past[cell].get(t - 1, 0), self.variables.get(cell))
                if isinstance(a, float) and not math.isfinite(a):
                    value = math.nan
            if not math.isfinite(value):
                overflowed.append(cell)
                value = 0
            elif cell in self.noise:
                value = self._with_noise(cell, t, stream, None if is_vetoed else a, value)
            # A float among the bits would make the exact sums round.
            past[cell][t] = value if self.is_graded[cell] else int(value)
        if overflowed:
            raise overflow(self.netlist, min(overflowed), t)

    def _integrate(self, cell: int, t: int, total: Value, is_vetoed: bool) -> float:
        """The cell's new value, or NaN if its numbers overflow."""
        own, fibers = self.variables[cell], (*self.fibers[cell], *self.vetoes[cell])
        is_reached = any(self.past[s].get(t - delay, 0) for s, delay, *_ in fibers)
        carried = PULSE * is_reached | VETO * is_vetoed
        if self.is_exact[cell]:
            return integrate(total, carried, own)
        counts = not (is_vetoed or own.rest)
        value = integrate(float(total), carried, own)
        return math.nan if counts and not (math.isfinite(total) and math.isfinite(own.v)) else value

    def _with_noise(self, cell: int, t: int, stream: int, a: Value | None, value: Value) -> Value:
        """`a` is the activation, or None if the cell is vetoed."""
        temperature, source, error, keys = self.noise[cell]
        lowest = self.kind[cell].values.lowest
        if source != NO_SIGNAL:
            temperature = self.past[source].get(t - 1, 0)
        if temperature > 0 and a is not None:
            chance = draws.chance_of_one(float(a), temperature, lowest)
            value = 1 if draws.draw(keys[0], keys[1], t, stream) < draws.cutoff(chance) else lowest
        if error and draws.draw(keys[2], keys[3], t, stream) < draws.cutoff(error):
            value = draws.opposite(value, lowest)
        return value

    def _settled(self, job: Job, t: int, hidden_before: list[float]) -> bool:
        if job.settled_at is None:
            return False
        for past, reach in zip(self.past, self.reach, strict=True):
            now, before = past.get(t, 0), past.get(t - 1, 0)
            if abs(now - before) > job.still * abs(now):
                job.settled_at = max(job.settled_at, t + reach)
        for (cell, name), before in zip(self.hidden, hidden_before, strict=True):
            now = getattr(self.variables[cell], name)
            # The least change of a potential can make its cell fire, unless it is only the
            # rounding of graded values.
            is_strict = self.kind[cell] is INTEGRATE and (self.has_exact_sum[cell] or name != "v")
            if now != before and (is_strict or abs(now - before) > job.still * abs(now)):
                job.settled_at = max(job.settled_at, t + 1)
        return t >= job.settled_at
