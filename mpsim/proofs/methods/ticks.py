"""Asks about one tick at a time, with a method that knows nothing about time."""

from collections.abc import Callable, Generator
from itertools import count

from mpsim.proofs.logic.gates import Model
from mpsim.proofs.logic.pipelines import MOST_BITS, aligned, over_time, without_twins
from mpsim.proofs.methods.method import Finding, Method

# Looks for inputs that make the output of a model without latches true. It yields its second
# argument now and then, and returns the inputs, or None if there are none.
Satisfying = Generator[int, None, list[bool] | None]
Satisfy = Callable[[Model, int], Satisfying]


def tick_by_tick(model: Model, satisfy: Satisfy, name: str) -> Method:
    """Without loops, all ticks after the sequential depth pose the same question.

    With loops, a proof needs k-induction: any k ticks with a false output, from any state, are
    followed by another one.
    """
    known: list[int] = []
    if model.memory:
        yield 0
        model = without_twins(model)
    memory = model.memory
    if memory and memory * model.size <= MOST_BITS:
        # Until the first inputs have passed through a pipeline, its outputs are constants.
        known = over_time(model, [(0, 0)] * model.inputs, memory + 1, 1)
    for tick in count() if memory is None else range(memory + 1):
        yield tick
        if known and known[model.outputs[0] ^ 1] >> tick & 1:
            continue
        if memory is None:
            logic, (*earlier, last), _ = aligned(model, range(tick + 1), from_anywhere=True)
            is_first = logic.and_(logic.any(earlier) ^ 1, last)
            if (yield from satisfy(logic.model([is_first]), tick)) is None:
                break
        question = aligned(model, [tick], known)
        values = yield from satisfy(question.logic.model(question.outputs), tick)
        if values is not None:
            return Finding(name, question.rows(values, tick + 1, model.inputs))
    return Finding(name)
