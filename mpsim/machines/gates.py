"""The AND cells that a machine needs, and which of them lead into each state."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import networkx as nx

from mpsim.errors import Place
from mpsim.machines import patterns
from mpsim.machines.machine import EMPTY_MOVE, Machine, Transition


@dataclass(eq=False)
class Gate:
    """Fires one tick after the machine is in one of `sources` and reads `guard`."""

    name: str
    note: str
    sources: tuple[str, ...]
    guard: str | None  # None: whatever the inputs are
    targets: frozenset[str]
    emits: frozenset[str]
    place: Place | None = None
    is_else: bool = False


def start_and_gates(machine: Machine) -> tuple[Gate, list[Gate]]:
    """The cell that leads into the start state, and a gate for each group of transitions."""
    empty_moves = nx.DiGraph(
        (t.source, t.target) for t in machine.transitions if t.guard == EMPTY_MOVE
    )

    @cache
    def arrival(*states: str) -> tuple[frozenset[str], frozenset[str]]:
        further = (nx.descendants(empty_moves, s) for s in states if s in empty_moves)
        reached = frozenset(states).union(*further)
        return reached, frozenset().union(*(machine.moore.get(s, ()) for s in reached))

    note = f"fires at tick 0 only, and leads into {', '.join(machine.starts)}"
    start = Gate("start", note, (), None, *arrival(*machine.starts), machine.place)
    gates = []
    for group in _groups(machine):
        first = group[0]
        targets = dict.fromkeys(t.target for t in group if t.target is not None)
        reached, moore = arrival(*targets)
        emits = moore.union(*(transition.emits for transition in group))
        sources = tuple(dict.fromkeys(transition.source for transition in group))
        name, note = _name(machine, first), _note(first, sources, sorted(emits))
        guard, place = first.guard, first.place
        gates.append(Gate(name, note, sources, guard, reached, emits, place, guard is None))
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
            if machine.choice or t.everywhere:
                key = t.guard, t.target, t.emits
            else:
                key = t.source, t.guard if machine.symbols or t.guard is None else k
            groups[key].append(t)
    return iter(groups.values())


def _name(machine: Machine, transition: Transition) -> str:
    if transition.guard is None:
        return f"was_{transition.source}"
    guard = transition.guard if machine.symbols else transition.guard.replace("-", "x")
    if machine.choice:
        return f"c_{guard}_to_{transition.target}"
    return f"c_{'any' if transition.everywhere else transition.source}_{guard}"


def _note(transition: Transition, sources: tuple[str, ...], emits: list[str]) -> str:
    source = "any state" if transition.everywhere else ", ".join(sources)
    guard = "else" if transition.guard is None else f"on {transition.guard}"
    note = f"{source} -> {transition.target or 'no state'} {guard}"
    note += f" emit {', '.join(emits)}" if emits else ""
    return note + (", unless a rival fires too" if transition.guard is None else "")


def together(machine: Machine, gates: list[Gate]) -> dict[str, int]:
    """For each state of a deterministic machine, a bound on how many cells lead into it at once."""
    result = Counter(dict.fromkeys(machine.states, 1))
    if machine.symbols:
        return result
    parallel = defaultdict(list)
    for gate in gates:
        if gate.guard is not None:
            for source in gate.sources:
                for target in gate.targets:
                    parallel[source, target].append(gate.guard)
    for (_, target), guards in parallel.items():
        result[target] = max(result[target], *(s.bit_count() for s in patterns.overlaps(guards)))
    return result
