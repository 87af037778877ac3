"""Random runs of a model, many at once. They suggest and they rule out, but never prove."""

import math
import random
import time
from collections.abc import Iterator

from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import Model

LANES = 256
EVERY_LANE = (1 << LANES) - 1


def random_run(model: Model, state: list[bool], rng: random.Random) -> Iterator[list[int]]:
    """What `Model.evaluate` gives at each tick. A third of the lanes are quiet, a third busy."""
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
