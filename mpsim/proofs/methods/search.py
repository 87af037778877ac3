"""Breadth-first search through the reachable states. It is best when there are few of them.

If there are many inputs, it does not try every combination. It first evaluates a state with all
inputs unknown, and then splits into cases only on the inputs that the next state depends on.
"""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import Model
from mpsim.proofs.logic.levels import WORD, Levels
from mpsim.proofs.methods.method import Finding, Method

_UNKNOWN = 2
_MOST_ENUMERATED = 6  # inputs
_FEW_LANES = 2_048  # this many lanes take hardly longer than one
_MOST_BYTES = 400_000_000  # of states
_STATE_BYTES = 200  # Python's overhead for each stored state


def search(model: Model) -> Method:
    width = len(model.init)
    states = lanes.keys(np.array([model.init], np.uint8))
    came_by: dict[bytes, tuple[int, bytes]] = {states[0]: (-1, b"")}
    is_narrow = model.inputs <= _MOST_ENUMERATED
    if is_narrow:
        first_cases = lanes.counting(model.inputs)
    else:
        first_cases = np.full((1, model.inputs), _UNKNOWN, np.uint8)
    most = int(np.clip(2**28 // (model.first_gate * 16 + len(model.gates)), 64, 16_384))

    levels = Levels.if_shallow(model) if is_narrow else None

    def path(state: int, last: Array) -> Array:
        rows = [last]
        while state > 0:
            state, case = came_by[states[state]]
            rows.append(np.frombuffer(case, np.uint8))
        return np.array(rows[::-1]) == 1

    done = depth = 0
    while done < len(states):
        layer, done = range(done, len(states)), len(states)
        step = most // len(first_cases)
        for start in range(0, len(layer), step):
            chosen = np.array(layer[start : start + step])
            stack = [(chosen.repeat(len(first_cases)), np.tile(first_cases, (len(chosen), 1)))]
            while stack:
                owners, cases = stack.pop()
                if len(owners) > most:
                    stack.append((owners[most:], cases[most:]))
                    owners, cases = owners[:most], cases[:most]
                rows = lanes.from_keys([states[k] for k in owners.tolist()], width)
                if levels and len(cases) <= WORD:
                    bad, following = levels.step(np.hstack([cases, rows]))
                    needed = cases[:, :0]
                else:
                    bad, following, needed = _try(model, rows, cases, is_narrow)
                if bad:
                    lane = lanes.first(bad)
                    return Finding("search", path(owners[lane], cases[lane]))
                is_open = needed.any(axis=1)
                decided = np.flatnonzero(~is_open)
                for lane, key in zip(decided.tolist(), lanes.keys(following[decided]), strict=True):
                    if key not in came_by:
                        came_by[key] = int(owners[lane]), cases[lane].tobytes()
                        states.append(key)
                if decided.size < len(cases):
                    stack.append(_split(owners[is_open], cases[is_open], needed[is_open]))
                if len(states) * (_STATE_BYTES + width // 8 + model.inputs) > _MOST_BYTES:
                    return None
                yield depth
        depth += 1
    return Finding("search")


def _try(model: Model, states: Array, cases: Array, is_narrow: bool) -> tuple[int, Array, Array]:
    """Returns the lanes with a true output, the next states, and the unknown inputs they need."""
    count = len(cases)
    given = list(zip(lanes.to_lanes(cases == 1), lanes.to_lanes(cases == 0), strict=True))
    true = model.evaluate(given + lanes.known(lanes.to_lanes(states), count), count)
    following = lanes.to_rows([true[literal] for literal in model.next], count)
    needed = lanes.to_rows([] if is_narrow else _needed_inputs(model, true), count)
    return true[model.outputs[0]], following, needed


def _needed_inputs(model: Model, true: list[int]) -> list[int]:
    """For each input, the lanes in which a path of unknowns leads from it to a result."""
    every, needed = true[1], [0] * (len(true) // 2)
    for literal in (*model.next, model.outputs[0]):
        needed[literal >> 1] = every
    for node in range(len(needed) - 1, 0, -1):
        if needed[node]:
            needed[node] &= every ^ (true[2 * node] | true[2 * node + 1])
            if node >= model.first_gate:
                for literal in model.gates[node - model.first_gate]:
                    needed[literal >> 1] |= needed[node]
    return needed[1 : 1 + model.inputs]


def _split(owners: Array, cases: Array, needed: Array) -> tuple[Array, Array]:
    """Splits each case on its first needed input, and on further ones while the cases are few."""
    while True:
        is_open = needed.any(axis=1)
        lower = np.arange(len(cases))[is_open], needed.argmax(axis=1)[is_open]
        cases[lower], needed[lower] = 0, 0
        upper = cases[is_open]
        upper[np.arange(len(upper)), lower[1]] = 1
        owners, cases = np.concatenate([owners, owners[is_open]]), np.vstack([cases, upper])
        needed = np.vstack([needed, needed[is_open]])
        if 2 * len(cases) > _FEW_LANES or not needed.any():
            return owners, cases
