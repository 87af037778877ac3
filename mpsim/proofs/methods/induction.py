"""k-induction with latch correspondence. It is best for two circuits with a similar structure.

Random runs suggest which latches always have the same value. If a set of such guesses holds at the
start, and implies itself one tick later, then it is true and those latches are merged. After that,
the method proves that any k ticks without a difference are followed by another one.
"""

import random
from collections import defaultdict
from collections.abc import Generator
from itertools import count

from mpsim.proofs.logic.gates import FALSE, Logic, Model
from mpsim.proofs.logic.sampling import EVERY_LANE, random_run
from mpsim.proofs.logic.sat import Solver
from mpsim.proofs.methods.bounded import Unrolling
from mpsim.proofs.methods.method import Finding, Method

_NEVER_CHANGES = -1  # a member of the class of the latches that keep their first value


def merged(model: Model) -> Generator[int, None, Model]:
    """Merges the latches that are proved to be always equal, or always opposite."""
    rng = random.Random(0)
    classes = [[_NEVER_CHANGES, *range(len(model.init))]]

    def refine(latches: list[int]) -> None:
        nonlocal classes
        groups = defaultdict(list)
        for number, members in enumerate(classes):
            for k in members:
                changes = 0 if k == _NEVER_CHANGES else latches[k] ^ EVERY_LANE * model.init[k]
                groups[number, changes].append(k)
        classes = [members for members in groups.values() if len(members) > 1]

    state, ticks = model.init, 64
    while True:
        # States that follow one that fits the guesses also fit every guess that can be proved.
        refine([EVERY_LANE * value for value in state])
        for _, true in zip(range(ticks), random_run(model, state, rng), strict=False):
            refine([true[literal] for literal in model.next])
            yield 0

        logic = Logic()
        inputs = [logic.input() for _ in range(model.inputs)]
        leader = {k: members[0] for members in classes for k in members}
        own = {k: logic.latch(False) for k in range(len(model.init)) if leader.get(k, k) == k}
        changed = own | {_NEVER_CHANGES: FALSE}  # whether a latch differs from its first value
        latches = (changed[leader.get(k, k)] ^ value for k, value in enumerate(model.init))
        new = model.copy_into(logic, inputs, latches)
        later = [new[literal] ^ init for literal, init in zip(model.next, model.init, strict=True)]
        later.append(FALSE)  # at _NEVER_CHANGES
        solver = Solver(logic)
        solver.define(later)
        guess_fails = logic.any(logic.xor(later[k], later[leader[k]]) for k in leader)
        if not (yield from solver.solve([guess_fails], 0)):
            logic.next = {latch: later[k] for k, latch in own.items()}
            return logic.model([new[literal] for literal in model.outputs])
        state, ticks = [solver.value(new[literal]) for literal in model.next], 8


def induction(model: Model) -> Method:
    model = yield from merged(model)
    base, step = Unrolling(model), Unrolling(model, from_anywhere=True)
    states: list[list[int]] = []
    for tick in count():
        if not (base.has_room and step.has_room):
            break
        states.append(step.state)
        step.solver.define(step.state)
        bad = step.tick()
        if not (yield from _can_reach_bad_state(step, states, bad, tick)):
            return Finding("induction")
        step.solver.add(bad ^ 1)
        if (yield from base.solver.solve([base.tick()], tick)):
            return Finding("induction", base.solution())
    return None


def _can_reach_bad_state(
    step: Unrolling, states: list[list[int]], bad: int, depth: int
) -> Generator[int, None, bool]:
    """The induction step. Only paths without a repeated state count, so induction always ends."""
    while (yield from step.solver.solve([bad], depth)):
        seen: dict[tuple[bool, ...], list[int]] = {}
        for state in states:
            earlier = seen.setdefault(tuple(map(step.solver.value, state)), state)
            if earlier is not state:
                step.solver.add(*map(step.logic.xor, earlier, state))
                break
        else:
            return True
        if not step.has_room:
            return True
    return False
