"""Translates circuits and machines into AND gates and latches.

A machine is translated directly and is not compiled first, so that a proof can check the compiler.
"""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mpsim import limits
from mpsim.circuit import kinds
from mpsim.circuit.discrete import NEWEST, check_discrete, whole_cells
from mpsim.circuit.netlist import Netlist
from mpsim.machines.machine import EMPTY_MOVE, Machine
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.integrators import Bits, encode_integrator
from mpsim.proofs.logic.sums import Sums


class Value(NamedTuple):
    """A signal at the present tick: +1, -1, or 0 if neither literal is true."""

    above: int
    below: int = FALSE


def check_encodable(netlist: Netlist, job: str) -> None:
    limits.GATES.check(netlist.size + netlist.fibers.size // 10)
    check_discrete(netlist, job)


def encode_circuit(
    sums: Sums, netlist: Netlist, inputs: Mapping[str, int], deadline: float = math.inf
) -> dict[str, Value]:
    """Adds the circuit's gates, given a literal for each input, and returns its outputs by name.

    Raises `TimeoutError` when the deadline passes.
    """
    directory = netlist.directory
    given = {int(directory.find(name)): Value(literal) for name, literal in inputs.items()}
    now, _ = encode_cells(sums, netlist, given, deadline)
    outputs = zip(directory.outputs.names.flat(), directory.outputs.signals, strict=True)
    return {name: now[signal] for name, signal in outputs}


def encode_cells(
    sums: Sums, netlist: Netlist, given: Mapping[int, Value], deadline: float
) -> tuple[dict[int, Value], dict[int, dict[str, Bits]]]:
    """Adds the cells that are not `given`. Returns each signal's value, and the hidden states."""
    logic, now, hidden = sums.logic, dict(given), {}
    inits = netlist.init.tolist()
    for signal in range(netlist.size):
        if (kind := netlist.kind_of(signal)) is not kinds.BIT_INPUT and signal not in given:
            above = logic.latch(inits[signal] > 0)
            below = FALSE if kind.values == kinds.BITS else logic.latch(inits[signal] < 0)
            now[signal] = Value(above, below)
    coming = dict(given)

    def carried(source: int, delay: int) -> Value:
        if delay <= 1:
            return coming[source] if delay == NEWEST else now[source]
        return Value(*(logic.delayed(literal, delay - 1) for literal in now[source]))

    for signal, kind, threshold, fibers, vetoes, integrator in whole_cells(netlist):
        if time.monotonic() > deadline:
            raise TimeoutError
        if signal in given:
            continue
        terms: list[tuple[int, int]] = []
        for source, delay, weight in fibers:
            above, below = carried(source, delay)
            terms += (above, weight), (below, -weight)
        free = logic.all(carried(*veto).above ^ 1 for veto in vetoes)
        if integrator:
            pulses = [*(x for x, _ in terms), *(carried(*veto).below for veto in vetoes)]
            prompt = logic.any(pulses) if integrator.prompted else TRUE
            fires, hidden[signal] = encode_integrator(sums, integrator, terms, prompt, free)
            coming[signal], logic.next[now[signal].above] = Value(fires), fires
            continue
        reached, old = sums.at_least(terms, threshold), now[signal]
        new = Value(reached, FALSE if kind is kinds.STEP else reached ^ 1)
        if kind is kinds.SPIN:
            beyond = sums.at_least(terms, threshold + 1)
            keeps = logic.and_(reached, old.above), logic.and_(beyond ^ 1, old.below)
            new = Value(logic.or_(beyond, keeps[0]), logic.or_(reached ^ 1, keeps[1]))
        coming[signal] = Value(*(logic.and_(literal, free) for literal in new))
        logic.next.update((latch, n) for latch, n in zip(old, coming[signal], strict=True) if latch)
    return now, hidden


class MachineOutputs(NamedTuple):
    """The literals for a machine's response to the present input."""

    emits: dict[str, int]
    unspecified: dict[str, int]
    halted: int


def encode_machine(
    logic: Logic, machine: Machine, inputs: Mapping[str, int], moves: int
) -> MachineOutputs:
    """Adds the machine's gates, given a literal for each symbol or wire.

    The machine takes a transition only at ticks at which the literal `moves` is true.
    """
    first = machine.closure(machine.starts)
    states = {state: logic.latch(state in first) for state in machine.states}
    guards: dict[str, int] = {}

    def guard(text: str) -> int:
        if text not in guards:
            bits = zip(machine.wires, text, strict=False)
            wanted = logic.all(inputs[wire] ^ (bit == "0") for wire, bit in bits if bit != "-")
            guards[text] = logic.and_(moves, inputs[text] if machine.symbols else wanted)
        return guards[text]

    into, emitting, by_unspecified = defaultdict(list), defaultdict(list), defaultdict(list)
    for state, leaving in machine.leaving.items():
        for transition in (t for t in leaving if t.guard != EMPTY_MOVE):
            if transition.guard is None:
                fits = logic.all([moves, *(guard(t.guard) ^ 1 for t in leaving if t.guard)])
            else:
                fits = guard(transition.guard)
            taken = logic.and_(states[state], fits)
            targets = machine.closure([transition.target] if transition.target is not None else [])
            for target in targets:
                into[target].append(taken)
            for name in transition.emits | machine.moore_outputs(targets):
                emitting[name].append(taken)
            by_unspecified[transition.unspecified].append(taken)
    for state, latch in states.items():
        logic.next[latch] = logic.any([logic.and_(latch, moves ^ 1), *into[state]])

    kinds = {names: logic.any(taken) for names, taken in by_unspecified.items()}
    moved = logic.any(kinds.values())
    # Transitions can overlap. An output is unspecified only if all that are taken leave it so.
    unspecified = {}
    for name in frozenset().union(*kinds):
        is_open = logic.all(taken ^ 1 for names, taken in kinds.items() if name not in names)
        unspecified[name] = logic.and_(moved, is_open)
    waits = logic.and_(moves ^ 1, logic.any(states.values()))
    emits = {name: logic.any(emitting[name]) for name in machine.output_names}
    return MachineOutputs(emits, unspecified, logic.or_(moved, waits) ^ 1)


def one_of(logic: Logic, count: int) -> list[int]:
    """One-hot literals, decoded from new inputs. If all those are 0, the first one is true."""
    if count == 0:
        return []
    bits: Sequence[int] = [logic.input() for _ in range((count - 1).bit_length())]
    codes = [
        logic.all(bit ^ (code >> k & 1 == 0) for k, bit in enumerate(bits))
        for code in range(1, count)
    ]
    return [logic.any(codes) ^ TRUE, *codes]


def fixed_input(logic: Logic, sequence: Sequence[int]) -> int:
    """A literal that takes these values in turn, and then keeps the last."""
    literal = TRUE if sequence[-1] else FALSE
    for value in reversed(sequence[:-1]):
        earlier = logic.latch(bool(value))
        logic.next[earlier], literal = literal, earlier
    return literal
