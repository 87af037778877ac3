"""Many random runs of a model at once. They can find a difference, but cannot prove anything."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mpsim.errors import MpsimError
from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import Logic, Model
from mpsim.proofs.logic.pipelines import MOST_BITS, over_time
from mpsim.proofs.logic.sums import expanded

LANES = 256
EVERY_LANE = (1 << LANES) - 1


def _draw(count: int, quiet: int, busy: int, rng: random.Random) -> int:
    """Lanes that are 1 with probability 1/4 in `quiet`, 3/4 in `busy`, and 1/2 in the rest."""
    a, b = rng.getrandbits(count), rng.getrandbits(count)
    return a & ~(b & quiet) | b & busy


def _thirds(count: int) -> tuple[int, int]:
    first = (1 << count // 3) - 1
    return first, first << count // 3


def random_run(
    model: Model, state: list[bool], rng: random.Random, runs: int = LANES
) -> Iterator[list[int]]:
    """Yields the result of `Model.evaluate` for each tick, on random inputs."""
    quiet, busy = _thirds(runs)
    latches = [(value << runs) - value for value in state]
    while True:
        inputs = [_draw(runs, quiet, busy, rng) for _ in range(model.inputs)]
        true = model.evaluate(lanes.known(inputs + latches, runs), runs)
        yield true
        latches = [true[literal] for literal in model.next]


class Waves(Logic):
    """The values of some literals in random runs. It calculates with them, and builds no gates.

    `delayed` takes one of those literals and gives a *wave*, and the other methods work on waves.
    A wave is twice its lanes, plus 1 if it is negated. Lane `tick * runs + run` stands for that
    tick of that run. So many lags can be tried on a single simulation.
    """

    def __init__(self, logic: Logic, literals: Sequence[int], ticks: int, deadline: float) -> None:
        super().__init__()
        model, rng = logic.model(literals), random.Random(0)
        runs = self._runs = 8 * min(max(MOST_BITS // (8 * model.size * ticks), 1), LANES // 8)
        if model.memory is not None and model.size * ticks <= MOST_BITS:
            count = runs * ticks
            at_every_tick = ((1 << count) - 1) // ((1 << runs) - 1)
            quiet, busy = (third * at_every_tick for third in _thirds(runs))
            inputs = [_draw(count, quiet, busy, rng) for _ in range(model.inputs)]
            true = over_time(model, lanes.known(inputs, count), ticks, runs)
            columns = [true[literal] for literal in model.outputs]
        else:
            with suppress(TimeoutError, MpsimError):
                model = expanded(model, deadline)  # cells with the same sources then share gates
            rows: list[list[bytes]] = []
            for true in random_run(model, model.init, rng, runs):
                rows.append([true[x].to_bytes(runs // 8, "little") for x in model.outputs])
                if len(rows) == ticks or time.monotonic() > deadline:
                    break
            ticks = len(rows)
            columns = [int.from_bytes(b"".join(c), "little") for c in zip(*rows, strict=True)]
        self.ticks, self._every = ticks, (1 << runs * ticks) - 1
        self._columns = dict(zip(literals, columns, strict=True))

    def _lanes(self, wave: int) -> int:
        return wave >> 1 ^ self._every if wave & 1 else wave >> 1

    def delayed(self, literal: int, ticks: int, before: bool = False) -> int:
        with_tick_before = self._columns[literal] << self._runs | (before << self._runs) - before
        shift = self._runs * min(ticks, self.ticks + 1)
        return (with_tick_before << shift >> self._runs & self._every) << 1

    def and_(self, a: int, b: int) -> int:
        return (self._lanes(a) & self._lanes(b)) << 1

    def xor(self, a: int, b: int) -> int:
        return a ^ b

    def first_tick(self, wave: int) -> float:
        """The first tick at which the wave is true in some run, or else infinity."""
        return lanes.first(true) // self._runs if (true := self._lanes(wave)) else math.inf
