"""Explains why a signal has its value at a tick."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Number
from mpsim.circuit.fibers import index_by
from mpsim.circuit.kinds import BITS, CELL_KINDS, INTEGRATE
from mpsim.circuit.names import POTENTIAL
from mpsim.circuit.noise import NO_SIGNAL
from mpsim.designs import Design
from mpsim.engines.shared import draws
from mpsim.engines.shared.shuffle import shuffle, shuffle_key
from mpsim.errors import MpsimError, Place
from mpsim.running import Setup, prepare
from mpsim.signals.potentials import cells_of
from mpsim.simulation.simulator import Simulator, checked_count

_EXPLANATIONS = limits.Limit(10_000, "causes")


class Term(NamedTuple):
    """One fiber into the cell, and the value that it carried.

    Attributes:
        source: the signal that the fiber comes from.
        tick: the tick at which the source had this value.
        value: the value of the source.
        weight: the weight of the fiber, or None for a veto.
        place: where the fiber is in the source text, or None.
    """

    source: str
    tick: int
    value: float
    weight: Number | None
    place: Place | None


class Charging(NamedTuple):
    """One tick of the potential of an `integrate` cell.

    Attributes:
        before: the potential at the previous tick.
        leaked: how much of that the leak takes.
        bias: the bias of the cell.
        after: the potential at this tick.
        fired_at: if the cell is refractory, the tick at which it fired. Otherwise None.
        is_unprompted: whether the cell is `prompted`, and no fiber carried anything.
        is_strict: whether the cell must pass its threshold, and not only reach it.
    """

    before: float
    leaked: float
    bias: float
    after: float
    fired_at: int | None
    is_unprompted: bool
    is_strict: bool


class Luck(NamedTuple):
    """What the noise of a cell did at one tick.

    Attributes:
        temperature: the temperature.
        source: the signal that gives the temperature, or None.
        chance: the chance that the cell is 1, before any error. It is None if the temperature is
            not above 0, or if the cell is vetoed.
        erred: whether its `error` turned the value into the opposite one.
    """

    temperature: float
    source: str | None
    chance: float | None
    erred: bool


@dataclass(frozen=True)
class Explanation:
    """How one signal got its value at one tick.

    For an input, for a stuck cell and at tick 0 nothing is computed. Then `sum`, `threshold` and
    `previous` are None, and `terms` is empty.

    Attributes:
        signal: the name of the signal.
        tick: the tick.
        value: the value of the signal.
        kind: `input`, `stuck`, or the kind of the cell.
        place: where the signal is declared, or None.
        sum: the weighted sum of what reached the cell.
        threshold: the threshold of the cell.
        previous: the value of the cell one tick earlier.
        terms: a `Term` for each fiber into the cell.
        charging: for an `integrate` cell, what happened to its potential.
        luck: for a noisy cell, what its noise did.
    """

    signal: str
    tick: int
    value: float
    kind: str
    place: Place | None
    sum: Number | float | None = None
    threshold: Number | None = None
    previous: float | None = None
    terms: tuple[Term, ...] = ()
    charging: Charging | None = None
    luck: Luck | None = None

    @property
    def vetoes(self) -> list[Term]:
        """The terms of the vetoes that were active."""
        return [term for term in self.terms if term.weight is None and term.value > 0]

    def causes(self) -> list[tuple[str, int]]:
        """Lists the earlier values that decided this one.

        Returns:
            Pairs of a signal and a tick. They are the active vetoes, if there are any. Otherwise
            they are the signals that added to the sum and, for a silent `step` cell, those that
            could have excited it. For a refractory cell, the cause is its last spike.
        """
        if self.sum is None:
            return []
        if self.charging and self.charging.fired_at is not None:
            return [(self.signal, self.charging.fired_at)]
        kind = CELL_KINDS[self.kind]
        lacks = kind.values == BITS and not self.value
        terms = self.vetoes or [
            t for t in self.terms if t.weight and (t.value or (lacks and t.weight > 0))
        ]
        found = [(term.source, term.tick) for term in terms if term.tick >= 0]
        keeps = kind.has_memory or (
            kind.reads_previous == "in a tie" and self.sum == self.threshold
        )
        if keeps and not self.vetoes:
            found.append((self.signal, self.tick - 1))
        if self.luck and self.luck.source and not self.vetoes:
            found.append((self.luck.source, self.tick - 1))
        return list(dict.fromkeys(found))


def why(
    circuit: Design | Simulator,
    signal: str,
    tick: int,
    stimulus: Mapping[str, Any] | None = None,
    depth: int | None = 0,
    **setup: Unpack[Setup],
) -> list[Explanation]:
    """Explains why a signal has its value at a tick.

    Args:
        circuit: The circuit, or a simulator of it, which is reset first.
        signal: The name of one cell, input or output. The potential `n.v` stands for its cell.
        tick: The tick.
        stimulus: The inputs, as for `run`.
        depth: Also explain the causes, this many steps back. None goes back to the inputs.
        **setup: Other inputs, initial values and the seed. See `Setup`.

    Returns:
        The explanation of that value, followed by those of its causes.

    Raises:
        MpsimError: The signal is unknown or is an array, or an input is wrong.
    """
    simulator, stimulus = prepare(circuit, stimulus, setup)
    if cells_of(simulator.netlist, signal) is not None:
        signal = signal.removesuffix(POTENTIAL)
    signals, tick = simulator.netlist.directory.find(signal), checked_count(tick, "a tick")
    limits.EXPLAINED_TICK.check(tick)
    if signals.size != 1:
        hint = f"name one of it, such as `{signal}{'[0]' * signals.ndim}`"
        raise MpsimError(f"`{signal}` is an array", hint=hint)
    steps = tick if depth is None else checked_count(depth, "a depth")
    refractory = np.max(simulator.running.settings.get("refractory", 0))
    span = (steps + 1) * int(max(simulator.running.reach.max(), refractory)) + 1
    past = _Past(simulator, simulator.last_ticks(stimulus, tick + 1, span), tick)
    return list(past.explanations(simulator.netlist.name(int(signals.flat[0])), tick, depth))


class _Past:
    def __init__(self, simulator: Simulator, values: exact.Array, last: int) -> None:
        self.simulator, self.netlist = simulator, simulator.running
        self._values, self._first = values, last + 1 - len(values)
        self._starts, self._order = index_by(self.netlist.fibers.target, self.netlist.size)

    def value(self, signal: int, tick: int) -> float:
        found = self._values[tick - self._first, signal].item() if tick >= 0 else 0
        return found if self.netlist.is_graded[signal] else int(found)

    def explanations(self, name: str, tick: int, depth: int | None) -> Iterator[Explanation]:
        steps = {(name, tick): 0}
        queue = list(steps)
        for name, tick in queue:  # grows on the way
            yield (found := self._explain(name, tick))
            if depth is None or steps[name, tick] < depth:
                new = [cause for cause in found.causes() if cause not in steps]
                steps |= dict.fromkeys(new, steps[name, tick] + 1)
                queue += new
                _EXPLANATIONS.check(len(queue))

    def _explain(self, name: str, tick: int) -> Explanation:
        netlist = self.netlist
        cell = int(netlist.directory.find(name))
        kind = "input" if netlist.is_input[cell] else netlist.kind_of(cell).name
        kind = "stuck" if cell in self.simulator.stuck else kind
        head = name, tick, self.value(cell, tick), kind, netlist.place(cell)
        if kind in ("input", "stuck") or tick == 0:
            return Explanation(*head)
        own = self._order[self._starts[cell] : self._starts[cell + 1]]
        rows, before = netlist.fibers.take(own).rows(), self._before(cell, tick)
        terms = []
        for fiber, (source, _, weight, delay, veto, _) in zip(own, rows, strict=True):
            when = tick if delay == 1 and source in before else tick - delay
            place = origin if isinstance(origin := netlist.origin(fiber), Place) else None
            value = self.value(source, when)
            terms.append(Term(netlist.name(source), when, value, None if veto else weight, place))
        total = sum(term.weight * term.value for term in terms if term.weight is not None)
        threshold = exact.number(netlist.threshold[cell])
        found = Explanation(*head, total, threshold, self.value(cell, tick - 1), tuple(terms))
        if netlist.kind_of(cell) is INTEGRATE:
            return replace(found, charging=self._charging(cell, tick, terms))
        if cell in netlist.noise.cells:
            a = None if found.vetoes else float(total - threshold)
            return replace(found, luck=self._luck(cell, tick, a))
        return found

    def _charging(self, cell: int, tick: int, terms: list[Term]) -> Charging:
        netlist, row = self.netlist, tick - self._first
        own = netlist.settings_of(cell)
        column = netlist.size + np.searchsorted(netlist.integrating, cell)
        before, after = self._values[row - 1 : row + 1, column].tolist()
        earliest = max(tick - int(own.refractory), 1)
        spikes = np.flatnonzero(self._values[earliest - self._first : row, cell]).tolist()
        return Charging(
            before,
            float(own.leak) * before,
            float(own.bias),
            after,
            earliest + spikes[-1] if spikes else None,
            bool(own.prompted) and not any(term.value for term in terms),
            bool(own.strict),
        )

    def _luck(self, cell: int, tick: int, a: float | None) -> Luck:
        netlist, lowest = self.netlist, self.netlist.kind_of(cell).values.lowest
        own = netlist.noise.take(netlist.noise.cells == cell)
        _, temperature, source, error = (column.item() for column in own)
        name = None if source == NO_SIGNAL else netlist.name(source)
        temperature = self.value(source, tick - 1) if name else temperature
        chance = None
        if temperature > 0 and a is not None:
            chance = round(draws.chance_of_one(a, temperature, lowest), 9)
        keys = draws.draw_keys(netlist, own.cells, self.simulator.seed)[0].tolist()
        erred = draws.draw(keys[2], keys[3], tick, 0) < draws.cutoff(error)
        return Luck(
            temperature, name, chance, erred and bool(lowest == 0 or self.value(cell, tick))
        )

    def _before(self, cell: int, tick: int) -> set[int]:
        """The cells of the same array that were updated before this one in this tick."""
        for name, first, size, is_random in self.netlist.ordered:
            if first <= cell < first + size:
                turns = list(range(first, first + size))
                if is_random:
                    shuffle(turns, shuffle_key(self.simulator.seed, name), tick, stream=0)
                return set(turns[: turns.index(cell)])
        return set()
