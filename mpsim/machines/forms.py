"""Rewrites a machine into the forms that other notations need. Its net answers as before."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mpsim import limits
from mpsim.circuit.names import fresh
from mpsim.errors import MpsimError, command, counted, listing, option
from mpsim.machines.guards import common
from mpsim.machines.machine import Machine, Transition


def fully_specified(machine: Machine) -> Machine:
    """Gives each transition a target and definite outputs, which rows of KISS2 need not have.

    An unspecified output becomes 0, as in the net. A missing target becomes a state that halts.
    """
    if all(t.target is not None and not t.unspecified for t in machine.transitions):
        return machine
    machine.check()
    halt = fresh("halt", set(machine.states))
    transitions: list[Transition] = []
    for state, rows in machine.leaving.items():
        definite = [t._replace(target=t.target or halt, unspecified=frozenset()) for t in rows]
        if replace(machine, states=[state], transitions=definite).nondeterminism:
            definite = []
            for row in _separated(rows, "-" * len(machine.wires)):
                limits.TRANSITIONS.check(len(transitions) + len(definite), machine.place)
                definite.append(row._replace(target=row.target or halt, unspecified=frozenset()))
        transitions += definite
    halts = any(transition.target == halt for transition in transitions)
    return replace(machine, states=[*machine.states, *[halt] * halts], transitions=transitions)


def _separated(rows: list[Transition], everything: str) -> Iterator[Transition]:
    """Splits overlapping patterns until those that still overlap have the same outcome."""
    stack = [(everything, rows)]
    while stack:
        region, rows = stack.pop()
        guards = [common(region, row.guard or region) for row in rows]
        if len({(row.target, row.emits) for row in rows}) <= 1:
            yield from (rows[0]._replace(guard=guard) for guard in dict.fromkeys(guards))
        elif all(guard == region for guard in guards):
            target = next((row.target for row in rows if row.target), None)
            emits = frozenset().union(*(row.emits for row in rows))
            yield rows[0]._replace(guard=region or None, target=target, emits=emits)
        else:
            free = (i for i, bit in enumerate(region) if bit == "-")
            i = max(free, key=lambda i: sum(guard[i] != "-" for guard in guards))
            for bit in "10":
                inside = [
                    r for r, guard in zip(rows, guards, strict=True) if guard[i] in (bit, "-")
                ]
                stack.append((region[:i] + bit + region[i + 1 :], inside))


def on_characters(machine: Machine, what: str) -> Machine:
    """A fully specified machine whose symbols are single characters. One wire becomes 0 and 1.

    `what` names the notation that needs this, for the messages.
    """
    machine.check()
    if len(wires := [*machine.wires, *filter(None, [machine.enable])]) > 1 or machine.enable:
        problem = f"this machine reads {counted(len(wires), 'wire')}: {listing(wires)}"
        symbols = f"{command('extract')} with {option('symbols', True)} reads them as symbols"
        hint = symbols if all(wire.startswith("s_") for wire in wires) else None
        raise MpsimError(f"{what} reads symbols or one wire, but {problem}", machine.place, hint)
    if long := [symbol for symbol in machine.symbols if len(symbol) > 1]:
        message = f"in {what} a symbol is one character, but this machine has {listing(long)}"
        raise MpsimError(message, machine.place)
    machine = fully_specified(machine)
    if wires:
        bits: dict[str | None, list[str | None]] = {"-": ["0", "1"]}
        rows = [
            t._replace(guard=b) for t in machine.transitions for b in bits.get(t.guard, [t.guard])
        ]
        machine = replace(machine, symbols=["0", "1"], inputs={}, transitions=rows)
    rows = [t for leaving in machine.leaving.values() for t in leaving]
    if any(t.guard is None for t in rows):
        raise MpsimError(f"{what} reads symbols, but this machine has no input", machine.place)
    distinct = {(t.source, t.guard, t.target, t.emits): t for t in rows}
    return replace(machine, transitions=list(distinct.values()))


def as_moore(machine: Machine) -> Machine:
    """Moves all outputs to the states, with a copy of a state for each output on the way into it.

    The machine must be fully specified.
    """
    if not any(transition.emits for transition in machine.transitions):
        return machine
    copies: dict[str, dict[frozenset[str], str]] = defaultdict(dict)
    taken = set(machine.states)

    def copy_of(state: str, outputs: frozenset[str]) -> str:
        own = copies[state]
        if outputs not in own:
            own[outputs] = fresh(f"{state}_{len(own)}", taken) if own else state
            taken.add(own[outputs])
        return own[outputs]

    for state in machine.starts:
        copy_of(state, machine.moore_outputs([state]))
    targets = [copy_of(t.target or "", machine.emitted(t)) for t in machine.transitions]
    for state in machine.states:
        if not copies[state]:
            copy_of(state, machine.moore_outputs([state]))
    limits.TRANSITIONS.check(sum(len(copies[t.source]) for t in machine.transitions), machine.place)
    return replace(
        machine,
        states=[name for state in machine.states for name in copies[state].values()],
        transitions=[
            Transition(source, t.guard, target, place=t.place)
            for t, target in zip(machine.transitions, targets, strict=True)
            for source in copies[t.source].values()
        ],
        moore={
            name: outputs for own in copies.values() for outputs, name in own.items() if outputs
        },
    )
