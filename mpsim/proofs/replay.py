"""Plays a counterexample in the simulator, so that only a real difference is ever shown."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.simulator import Simulator
from mpsim.machines.answers import answers
from mpsim.machines.machine import Machine
from mpsim.proofs.miter import Miter, Question


class Difference(NamedTuple):
    output: str
    tick: int
    expected: int
    got: int
    expected_so_far: list[int | None]
    got_so_far: list[int]
    after_gap: bool


def first_difference(
    miter: Miter,
    question: Question,
    inputs: Mapping[str, Array],
    spec_inputs: Mapping[str, Array],
    ticks: int,
) -> Difference | None:
    """Among the first `ticks` of the miter's ticks."""
    lag, spec = question.lag, miter.spec
    trace = Simulator(miter.circuit).run(inputs, max(ticks + min(lag, 0), 0))
    wanted: dict[str, list[int | None]]  # from the specification's tick -1
    count = max(ticks - max(lag, 0), 0)
    if isinstance(spec, Machine):
        said = list(answers(spec, (_letter(spec, spec_inputs, t) for t in range(count))))
        wanted = {
            name: [
                None
                if name in a.unspecified or (a.halted and question.partial)
                else int(name in a.emitted)
                for a in said
            ]
            for name in spec.output_names
        }
        halted = [answer.halted for answer in said]
    else:
        theirs = Simulator(spec).run(spec_inputs, count)
        wanted = {name: [0, *theirs[name].tolist()] for name in miter.ports.outputs}
        halted = [False] * (count + 1)

    found = []
    first = min(lag, 0) - 1 if question.from_tick is None else question.from_tick
    for name, own in miter.ports.outputs.items():
        got = trace[own].tolist()
        expected = {
            t: wanted[name][max(t - lag + 1, 0)] if t - lag >= -1 else 0
            for t in range(first, ticks + min(lag, 0))
        }
        for tick, value in expected.items():
            if value is not None and value != (actual := got[tick] if tick >= 0 else 0):
                so_far = [expected.get(t) for t in range(tick + 1)], got[: max(tick + 1, 0)]
                found.append(
                    Difference(own, tick, value, actual, *so_far, halted[max(tick - lag + 1, 0)])
                )
                break
    return min(found, key=lambda difference: difference.tick, default=None)


def _letter(machine: Machine, inputs: Mapping[str, Array], tick: int) -> str | None:
    if machine.symbols:
        return next((symbol for symbol in machine.symbols if inputs[f"s_{symbol}"][tick]), None)
    if machine.enable and not inputs[machine.enable][tick]:
        return None
    return "".join(str(int(inputs[wire][tick])) for wire in machine.wires)


def shortened(inputs: Mapping[str, Array], length: int) -> dict[str, Array]:
    return {name: np.asarray(values[:length]) for name, values in inputs.items()}
