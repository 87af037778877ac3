"""Many random runs of a model at once. They can find a difference, but cannot prove anything."""

import math
import random
import time
from collections.abc import Iterator

from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import Model

LANES = 256
EVERY_LANE = (1 << LANES) - 1


def random_run(model: Model, state: list[bool], rng: random.Random) -> Iterator[list[int]]:
    """Yields the result of `Model.evaluate` for each tick, on random inputs.

    An input is 1 with probability 1/4 in a third of the lanes, 3/4 in another, and 1/2 in the rest.
    """
    quiet = (1 << LANES // 3) - 1
    busy = quiet << LANES // 3
    latches = [EVERY_LANE * value for value in state]
    while True:
        draws = ((rng.getrandbits(LANES), rng.getrandbits(LANES)) for _ in range(model.inputs))
        inputs = [a & ~(b & quiet) | b & busy for a, b in draws]
        true = model.evaluate(lanes.known(inputs + latches, LANES), LANES)
        yield true
        latches = [true[literal] for literal in model.next]


def first_seen(model: Model, ticks: int, rng: random.Random, deadline: float) -> list[float]:
    """For each output, the first tick at which it was true; infinity if it never was."""
    seen = [math.inf] * len(model.outputs)
    for tick, true in zip(range(ticks), random_run(model, model.init, rng), strict=False):
        pairs = zip(seen, model.outputs, strict=True)
        seen = [min(old, tick) if true[literal] else old for old, literal in pairs]
        if math.inf not in seen or time.monotonic() > deadline:
            break
    return seen
