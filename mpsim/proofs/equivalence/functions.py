"""Compares what two sides compute from a single input: once they have settled, or at a lag."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import Netlist, lower
from mpsim.designs import Design
from mpsim.errors import MpsimError, option
from mpsim.functions.function import Function
from mpsim.functions.settled import check_settles
from mpsim.machines.machine import Machine
from mpsim.proofs.equivalence.miter import Miter, Question
from mpsim.proofs.equivalence.prover import EXTRA_SECONDS, Prover
from mpsim.proofs.equivalence.sides import Pairing, Sides, stated_lag
from mpsim.proofs.equivalence.verdicts import Proved, Refuted, Undecided, Verdict
from mpsim.proofs.methods.portfolio import decide
from mpsim.simulation.simulator import Simulator

_STREAMS = "every input"


def is_timeless(circuit: Design, spec: Design, lag: int | None) -> bool:
    """Whether a function is compared with no regard to time, because no lag is asked of it."""
    if isinstance(spec, Function):
        wanted = spec.lag if lag is None else lag
        if isinstance(circuit, Function):
            return None in (wanted, circuit.lag) or wanted == circuit.lag
        return wanted is None and stated_lag(circuit) is None
    if isinstance(circuit, Function) and isinstance(spec, Circuit):
        return lag is None and circuit.lag is None and not structure.loop_cells(lower(spec)).size
    return False


def compare_streams(
    pairing: Pairing,
    lag: int | None,
    from_tick: int | Literal["latency"] | None,
    method: str,
    deadline: float,
) -> Verdict:
    """Compares a circuit that gets a new input at every tick with a function, from its lag on."""
    lag = next(given for given in (lag, pairing.spec_lag, pairing.lag) if given is not None)
    if lag < 0:
        raise MpsimError("a circuit cannot be ahead of a function, so the lag is at least 0")
    sides = pairing.on_every_input()
    start = structure.latency(sides.circuit) if isinstance(from_tick, str) else from_tick
    start = max(lag, start or 0)
    try:
        prover = Prover(sides, method, deadline, words_end=False)
        verdict = prover.verdict([lag], start, False)
    except TimeoutError:
        return Undecided(lag, method, start, _STREAMS, 0)
    if not isinstance(verdict, Refuted):
        return verdict
    tick, row = verdict.tick - lag, dict.fromkeys(sides.inputs, 0)
    for own, name in sides.ports.inputs.items():
        values = sides.fixed.get(own) or [*verdict.inputs[own], 0]
        row[name] = int(values[min(tick, len(values) - 1)])
    is_right = False
    with suppress(MpsimError):  # it may have loops
        soon = min(deadline, time.monotonic() + EXTRA_SECONDS)
        is_right = isinstance(compare_settled(pairing, None, method, soon), Proved)
    verdict = replace(verdict, row=row, right_when_settled=is_right)
    if is_right and (latency := structure.latency(sides.circuit)) != lag:
        return replace(verdict, right_at_lag=prover.proving_lag([latency], latency, False))
    return verdict


def compare_settled(
    pairing: Pairing, function: Function | None, method: str, deadline: float
) -> Verdict:
    """Compares the outputs for held inputs. `function` is given if the circuit is its net."""
    if isinstance(pairing.spec, Machine):
        raise MpsimError(f"{option('settled')} needs a function or a circuit, and not a machine")
    hint = f"to compare it tick by tick, give {option('lag')}"
    check_settles(pairing.circuit, "the circuit cannot be compared once it has settled", hint)
    if isinstance(pairing.spec, Netlist):
        check_settles(pairing.spec, "the specification has no settled outputs")
    sides = pairing.on_every_input()
    for name, values in sides.fixed.items():
        if len(set(values)) > 1:
            message = f"{option('stimulus')} changes `{name}` over time, but each input is held"
            hint = f"to keep it at 1, give {option('stuck', {name: 1})}"
            raise MpsimError(f"{message} when no lag is asked for", hint=hint)
    held = {name: values[-1:] for name, values in sides.fixed.items()}
    sides = replace(sides, fixed=held, settled=True, function=function)
    is_direct = function is not None and isinstance(sides.spec, Function)
    more: dict[str, Any] = {"matched": sides.ports.guessed, "settled": not is_direct}
    try:
        miter = Miter(sides, deadline)
    except TimeoutError:
        return Undecided(None, method, None, _STREAMS, 0, **more)
    found = decide(miter.logic.model([miter.differs(Question(0, None, False))]), method, deadline)
    if isinstance(found, int):
        return Undecided(None, method, None, _STREAMS, 0, **more)
    if found.inputs is None:
        return Proved(None, found.method, None, _STREAMS, **more)
    own, theirs = ({n: int(v[-1]) for n, v in s.items()} for s in miter.streams(found.inputs)[:2])
    return Refuted(None, found.method, None, _STREAMS, **_difference(sides, own, theirs), **more)


def _difference(sides: Sides, own: dict[str, int], theirs: dict[str, int]) -> dict[str, Any]:
    """The fields of a `Refuted`. The simulator confirms the difference that the proof found."""
    history = _history(sides.circuit, own)
    got, wanted = _answers(sides.function or sides.circuit, own), _answers(sides.spec, theirs)
    for name, output in sides.ports.outputs.items():
        if (expected := wanted[name]) not in (None, got[output]):
            values = history[output]
            return {
                "inputs": {port: [bit] * len(values) for port, bit in own.items()},
                "output": output,
                "tick": len(values) - 1,
                "expected": expected,
                "got": values[-1],
                "expected_so_far": [*[None] * (len(values) - 1), expected],
                "got_so_far": values,
                "row": theirs,
                "left_open": got[output] is None,
            }
    raise AssertionError("the simulator does not confirm a counterexample")


def _history(net: Netlist, row: dict[str, int]) -> dict[str, list[int]]:
    """Each output until the circuit has settled."""
    ticks = structure.settling_time(net) + 1
    trace = Simulator(net).run({name: [bit] * ticks for name, bit in row.items()}, ticks)
    return {name: trace[name].tolist() for name in net.directory.outputs.names.flat()}


def _answers(side: Netlist | Machine | Function, row: dict[str, int]) -> dict[str, int | None]:
    if isinstance(side, Function):
        answers = side.evaluate([row[name] for name in side.input_names])
        return dict(zip(side.output_names, answers, strict=True))
    assert isinstance(side, Netlist)
    return {name: values[-1] for name, values in _history(side, row).items()}
