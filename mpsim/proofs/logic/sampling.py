"""Many random runs of a model at once. They can find a difference, but cannot prove anything."""

import math
import random
import time
from collections.abc import Iterator

from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import Model
from mpsim.proofs.logic.pipelines import MOST_BITS, over_time

LANES = 256
EVERY_LANE = (1 << LANES) - 1


def _draw(count: int, quiet: int, busy: int, rng: random.Random) -> int:
    """Lanes that are 1 with probability 1/4 in `quiet`, 3/4 in `busy`, and 1/2 in the rest."""
    a, b = rng.getrandbits(count), rng.getrandbits(count)
    return a & ~(b & quiet) | b & busy


def _thirds(count: int) -> tuple[int, int]:
    first = (1 << count // 3) - 1
    return first, first << count // 3


def random_run(model: Model, state: list[bool], rng: random.Random) -> Iterator[list[int]]:
    """Yields the result of `Model.evaluate` for each tick, on random inputs."""
    quiet, busy = _thirds(LANES)
    latches = [EVERY_LANE * value for value in state]
    while True:
        inputs = [_draw(LANES, quiet, busy, rng) for _ in range(model.inputs)]
        true = model.evaluate(lanes.known(inputs + latches, LANES), LANES)
        yield true
        latches = [true[literal] for literal in model.next]


def first_seen(model: Model, ticks: int, rng: random.Random, deadline: float) -> list[float]:
    """For each output, the first tick at which it was true; infinity if it never was."""
    runs = min(LANES, MOST_BITS // (model.size * ticks))
    if model.memory is not None and runs > 0:
        count = runs * ticks
        at_every_tick = ((1 << count) - 1) // ((1 << runs) - 1)
        quiet, busy = (third * at_every_tick for third in _thirds(runs))
        inputs = [_draw(count, quiet, busy, rng) for _ in range(model.inputs)]
        true = over_time(model, lanes.known(inputs, count), ticks, runs)
        found = (true[literal] for literal in model.outputs)
        return [lanes.first(where) // runs if where else math.inf for where in found]
    seen = [math.inf] * len(model.outputs)
    for tick, true in zip(range(ticks), random_run(model, model.init, rng), strict=False):
        pairs = zip(seen, model.outputs, strict=True)
        seen = [min(old, tick) if true[literal] else old for old, literal in pairs]
        if math.inf not in seen or time.monotonic() > deadline:
            break
    return seen
