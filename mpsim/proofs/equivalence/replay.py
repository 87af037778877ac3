"""Replays a counterexample in the simulator, so that every reported difference is confirmed."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.functions.function import Function
from mpsim.machines.answers import answers
from mpsim.machines.machine import Machine
from mpsim.proofs.equivalence.miter import Question, Streams
from mpsim.proofs.equivalence.sides import Sides
from mpsim.simulation.simulator import Simulator


class Difference(NamedTuple):
    output: str
    tick: int
    expected: int
    got: int
    expected_so_far: list[int | None]
    got_so_far: list[int]
    after_gap: bool
    word: list[str] | None


def first_difference(
    sides: Sides, question: Question, streams: Streams, ticks: int
) -> Difference | None:
    """The first difference between the two sides within `ticks` ticks of the miter, if any."""
    lag, (inputs, spec_inputs, length) = question.lag, streams
    end = ticks + min(lag, 0)  # of the circuit's ticks
    trace = Simulator(sides.circuit).run(inputs, max(end, 0))
    wanted, halted = _specified(sides, spec_inputs, max(ticks - max(lag, 0), 0), question.partial)
    if sides.answer_lag is not None:
        last = length + sides.answer_lag  # the entry that answers the whole word
        wanted = {n: [*v[: last + 1], *[None] * (len(v) - last - 1)] for n, v in wanted.items()}

    found = []
    first = min(lag, 0) - 1 if question.from_tick is None else question.from_tick
    for name, own in sides.ports.outputs.items():
        got = trace[own].tolist()
        expected = {t: wanted[name][t - lag + 1] if t - lag >= -1 else 0 for t in range(first, end)}
        for tick, value in expected.items():
            if value is not None and value != (actual := got[tick] if tick >= 0 else 0):
                so_far = [expected.get(t) for t in range(tick + 1)], got[: max(tick + 1, 0)]
                after_gap = halted[max(tick - lag + 1, 0)]
                word = _word(sides, spec_inputs, tick - lag + 1)
                found.append(Difference(own, tick, value, actual, *so_far, after_gap, word))
                break
    return min(found, key=lambda difference: difference.tick, default=None)


def _specified(
    sides: Sides, inputs: Mapping[str, Array], ticks: int, partial: bool
) -> tuple[dict[str, list[int | None]], list[bool]]:
    """The specification's outputs from tick -1 on (None: any value), and whether it has halted."""
    spec = sides.spec
    if isinstance(spec, Function):
        names = spec.input_names
        rows = [spec.evaluate([inputs[name][tick] for name in names]) for tick in range(ticks)]
        columns = {n: [None, *(row[k] for row in rows)] for k, n in enumerate(spec.output_names)}
        return columns, [False] * (ticks + 1)
    if not isinstance(spec, Machine):
        trace = Simulator(spec).run(inputs, ticks)
        outputs = {name: [0, *trace[name].tolist()] for name in sides.ports.outputs}
        return outputs, [False] * (ticks + 1)
    said = list(answers(spec, (_letter(spec, inputs, tick) for tick in range(ticks))))
    outputs = {name: [] for name in spec.output_names}
    for answer in said:
        for name, values in outputs.items():
            is_open = name in answer.unspecified or (answer.halted and partial)
            values.append(None if is_open else int(name in answer.emitted))
    return outputs, [answer.halted for answer in said]


def _word(sides: Sides, inputs: Mapping[str, Array], ticks: int) -> list[str] | None:
    spec = sides.spec
    if not isinstance(spec, Machine) or not spec.symbols or ticks < 0:
        return None
    return [letter for tick in range(ticks) if (letter := _letter(spec, inputs, tick))]


def _letter(machine: Machine, inputs: Mapping[str, Array], tick: int) -> str | None:
    if machine.symbols:
        return next((symbol for symbol in machine.symbols if inputs[f"s_{symbol}"][tick]), None)
    if machine.enable and not inputs[machine.enable][tick]:
        return None
    return "".join(str(int(inputs[wire][tick])) for wire in machine.wires)


def shortened(sides: Sides, streams: Streams, length: int) -> Streams:
    """The same streams, with zeros from `length` on wherever an input is not fixed."""
    fixed = (
        {*sides.fixed},
        {other for name, other in sides.ports.inputs.items() if name in sides.fixed},
    )
    own, theirs = (
        {n: v if n in kept else v * (np.arange(v.size) < length) for n, v in given.items()}
        for given, kept in zip(streams[:2], fixed, strict=True)
    )
    return Streams(own, theirs, min(length, streams.length))
