"""Finds attractors and their basins by running a circuit from its initial states."""

from collections import Counter

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.proofs.attractors.landscape import Attractor, StateGraph, from_smallest
from mpsim.proofs.attractors.states import StateSpace

_MOST_TICKS = 100_000  # of one sampled run
_GROUP_ENTRIES = 2**22


def every_start(space: StateSpace) -> tuple[list[Attractor], StateGraph | None]:
    """Computes the successor of every state, and finds the cycles of that function.

    A state is coded as an integer. The low bits are the values of the cells. The high bits
    mark the -1/+1 cells that a veto has set to 0.
    """
    width = space.width
    places = 1 << np.arange(width)[::-1]

    def decoded(codes: Array) -> Array:
        rows = space.from_bits((codes[:, None] & places > 0).astype(np.int8))
        if not space.is_ternary.any():
            return rows
        return rows * ((codes[:, None] >> width) & places == 0)

    def following(codes: Array) -> Array:
        rows = space.run(decoded(codes), 1)[:, 0]
        return (rows > 0) @ places | (((rows == 0) & space.is_ternary) @ places) << width

    codes, nexts = np.zeros(0, np.int64), np.zeros(0, np.int64)
    new = space.hidden.codes(space.visible)
    while new.size:
        limits.ENTRIES.check(codes.size + new.size)
        groups = np.array_split(new, 1 + new.size * width // _GROUP_ENTRIES)
        found = np.concatenate([following(group) for group in groups])
        codes, nexts = np.concatenate([codes, new]), np.concatenate([nexts, found])
        new = np.setdiff1d(found[found >= 2**width], codes[space.count :])
    order = np.argsort(codes, kind="stable")
    codes = codes[order]
    step = np.searchsorted(codes, nexts[order]) if codes[-1] >= codes.size else nexts

    # Pointer jumping: each round doubles the ticks, and keeps the lowest state on the way.
    far, lowest = step, np.arange(codes.size)
    for _ in range(codes.size.bit_length()):
        lowest, far = np.minimum(lowest, lowest[far]), far[far]
    heads, basins = np.unique(lowest[far[: space.count]], return_counts=True)
    on_cycle = np.unique(far)
    rows = dict(zip(on_cycle.tolist(), decoded(codes[on_cycle]).tolist(), strict=True))
    results = []
    for head, basin in zip(heads.tolist(), basins.tolist(), strict=True):
        cycle = [head]
        while (state := int(step[cycle[-1]])) != head:
            cycle.append(state)
        results.append(Attractor(from_smallest([rows[state] for state in cycle]), basin))
    is_small = codes.size <= limits.DRAWN_STATES.most
    return results, StateGraph(decoded(codes), step) if is_small else None


def some_starts(space: StateSpace, count: int, seed: int) -> list[Attractor]:
    """Finds cycles by Brent's method: doubles the length of a run until its start recurs."""
    width, generator = space.width, np.random.default_rng(seed)
    visible = generator.integers(2, size=(count, space.visible))
    states = space.from_bits(np.hstack([visible, space.hidden.random(generator, count)]))
    basins: Counter[tuple[tuple[int, ...], ...]] = Counter()
    window, too_long = 4, min(2 * _MOST_TICKS, 16 * _GROUP_ENTRIES // max(width, 1))
    while len(states) and window < too_long:
        left = []
        groups = min(len(states), 1 + states.size * window // _GROUP_ENTRIES)
        for group in np.array_split(states, groups):
            for start, run in zip(group, space.run(group, window), strict=True):
                if (again := np.flatnonzero((run == start).all(axis=1))).size:
                    cycle = from_smallest(run[: again[0] + 1].tolist())
                    basins[tuple(map(tuple, cycle))] += 1
                else:
                    left.append(run[-1].copy())
        states, window = np.array(left, np.int8), 2 * window
    return [Attractor(list(map(list, cycle)), basin) for cycle, basin in basins.items()]
