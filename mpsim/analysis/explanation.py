"""Explains why a signal has its value at a tick."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.exact import Number
from mpsim.circuit.fibers import index_by
from mpsim.circuit.kinds import BITS, CELL_KINDS
from mpsim.designs import Design
from mpsim.engines.shared.shuffle import shuffle, shuffle_key
from mpsim.errors import MpsimError, Place
from mpsim.running import Setup, prepare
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

    @property
    def vetoes(self) -> list[Term]:
        """The terms of the vetoes that were active."""
        return [term for term in self.terms if term.weight is None and term.value > 0]

    def causes(self) -> list[tuple[str, int]]:
        """Lists the earlier values that decided this one.

        Returns:
            Pairs of a signal and a tick. They are the active vetoes, if there are any. Otherwise
            they are the signals that added to the sum and, for a silent `step` cell, those that
            could have excited it.
        """
        if self.sum is None:
            return []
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
        signal: The name of one cell, input or output.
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
    signals, tick = simulator.netlist.directory.find(signal), checked_count(tick, "a tick")
    limits.EXPLAINED_TICK.check(tick)
    if signals.size != 1:
        hint = f"name one of it, such as `{signal}{'[0]' * signals.ndim}`"
        raise MpsimError(f"`{signal}` is an array", hint=hint)
    steps = tick if depth is None else checked_count(depth, "a depth")
    span = (steps + 1) * int(simulator.running.reach.max()) + 1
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
        return Explanation(*head, total, threshold, self.value(cell, tick - 1), tuple(terms))

    def _before(self, cell: int, tick: int) -> set[int]:
        """The cells of the same array that were updated before this one in this tick."""
        for name, first, size, is_random in self.netlist.ordered:
            if first <= cell < first + size:
                turns = list(range(first, first + size))
                if is_random:
                    shuffle(turns, shuffle_key(self.simulator.seed, name), tick, stream=0)
                return set(turns[: turns.index(cell)])
        return set()
