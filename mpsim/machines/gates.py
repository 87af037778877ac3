"""The AND cells that a machine needs, and which of them lead into each state."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from mpsim.errors import Place
from mpsim.machines.guards import overlaps
from mpsim.machines.machine import EMPTY_MOVE, Machine, Transition


@dataclass(eq=False)
class Gate:
    """A cell that fires one tick after the machine is in one of `sources` and reads a guard."""

    name: str
    note: str
    sources: tuple[str, ...]
    guards: tuple[str, ...]  # one pattern, symbols of which any will do, or none at all
    targets: frozenset[str]
    emits: frozenset[str]
    place: Place | None = None
    is_else: bool = False


def start_and_gates(machine: Machine) -> tuple[Gate, list[Gate]]:
    """The cell that leads into the start state, and a gate for each group of transitions."""

    @cache
    def arrival(*states: str) -> tuple[frozenset[str], frozenset[str]]:
        reached = machine.closure(states)
        return reached, machine.moore_outputs(reached)

    note = f"fires at tick 0 only, and leads into {', '.join(machine.starts)}"
    start = Gate("start", note, (), (), *arrival(*machine.starts), machine.place)
    gates = []
    for group in _groups(machine):
        first = group[0]
        targets = dict.fromkeys(t.target for t in group if t.target is not None)
        reached, moore = arrival(*targets)
        emits = moore.union(*(transition.emits for transition in group))
        sources = tuple(dict.fromkeys(transition.source for transition in group))
        guards = tuple(dict.fromkeys(t.guard for t in group if t.guard is not None))
        name, note = _name(machine, first), _note(first, sources, guards, sorted(emits))
        gates.append(Gate(name, note, sources, guards, reached, emits, first.place, not guards))
    return start, gates


def _groups(machine: Machine) -> Iterator[list[Transition]]:
    """The transitions that share a cell."""
    row = {symbol: k for k, symbol in enumerate(machine.symbols)}
    groups = defaultdict(list)
    for transitions in machine.leaving.values():
        for k, t in enumerate(sorted(transitions, key=lambda t: row.get(t.guard or "", 0))):
            key: tuple[object, ...]
            if t.guard == EMPTY_MOVE:
                continue
            if t.cell:
                key = t.cell, t.target, t.emits
            elif machine.nondeterminism:
                key = t.guard, t.target, t.emits
            else:
                key = t.source, t.guard if machine.symbols or t.guard is None else k
            groups[key].append(t)
    return iter(groups.values())


def _name(machine: Machine, transition: Transition) -> str:
    if transition.cell:
        return transition.cell
    if transition.guard is None:
        return f"was_{transition.source}"
    guard = transition.guard if machine.symbols else transition.guard.replace("-", "x")
    if machine.nondeterminism:
        return f"c_{guard}_to_{transition.target}"
    return f"c_{transition.source}_{guard}"


def _note(
    first: Transition, sources: Sequence[str], guards: Sequence[str], emits: list[str]
) -> str:
    def some(names: Sequence[str]) -> str:
        return ", ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)

    guard = f"on {some(guards)}" if guards else "else"
    note = f"{some(sources)} -> {first.target or 'no state'} {guard}"
    note += f" emit {', '.join(emits)}" if emits else ""
    return note + ("" if guards else ", unless a rival fires too")


def together(machine: Machine, gates: list[Gate]) -> dict[str, int]:
    """For each state of a deterministic machine, the most cells that can lead into it at once."""
    result = Counter(dict.fromkeys(machine.states, 1))
    if machine.symbols:
        return result
    parallel = defaultdict(list)
    for gate in gates:
        if gate.guards:
            for source in gate.sources:
                for target in gate.targets:
                    parallel[source, target].append(gate.guards[0])
    for (_, target), guards in parallel.items():
        result[target] = max(result[target], *(s.bit_count() for s in overlaps(guards)))
    return result
