"""How well a memory holds its patterns, measured by running it."""

from dataclasses import dataclass

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, counted, percent
from mpsim.models.memories.recall import Memory
from mpsim.models.memories.trapping import Traps
from mpsim.models.training import Progress, quiet

_FEWEST_FLIPS, _MOST_FLIPS = 60, 5_000
_MOST_PATTERNS = 2_000
_EXTRA_FLIPS = 8  # further flips for a stable pattern whose first flips were not repaired
_WORK = 100_000_000  # a rough limit on the number of probes times the size of the net


@dataclass(frozen=True)
class Assessment:
    """How well a memory holds its patterns. `str(assessment)` says this in one line.

    A pattern is *held* if it is stable, and the net also restores it after at least one of the
    tested single flips. Stability alone is not enough: if all weights are 0, every state is stable.

    Attributes:
        patterns: The number of stored patterns.
        tried: How many of them were tested. That is all of them, unless there are very many.
        stable: How many of the tested patterns the net leaves unchanged.
        held: How many of the tested patterns are held.
        flips: The number of tests in which one cell of a pattern was flipped.
        repaired: In how many of those tests the net restored the pattern.
    """

    patterns: int
    tried: int
    stable: int
    held: int
    flips: int
    repaired: int

    def __str__(self) -> str:
        among = counted(self.tried, "pattern")
        if self.tried < self.patterns:
            among += f" sampled from {self.patterns:,}"
        return (
            f"holds {self.held:,} of {among}: {self.stable:,} stable, and {self.repaired:,} of "
            f"{self.flips:,} single flips repaired ({percent(self.repaired, self.flips)})"
        )


def assess(circuit: Circuit, seed: int = 0, progress: Progress = quiet) -> Assessment:
    """Tests how well a memory holds its patterns, by running it.

    For a small net, every cell of every pattern is flipped in turn. For a large net, a random
    sample of such flips is tested.

    Args:
        circuit: A memory made by `hopfield`, `bgn` or `hamming`.
        seed: The seed for all random choices.
        progress: Is called with the work done so far and the total.

    Returns:
        The numbers of stable and held patterns, and of repaired flips.

    Raises:
        MpsimError: The circuit is not a memory, or does not list its patterns in `meta`.
    """
    memory, rng = Memory(circuit, seed=seed), np.random.default_rng(seed)
    if not len(memory.stored):
        raise MpsimError("this net has no `meta patterns` to assess it on")
    count, size = memory.stored.values.shape
    probe_work = 20 * count * (count + size // 20) if memory.has_maxnet else size**2
    probes = int(np.clip(_WORK // probe_work, _FEWEST_FLIPS, _MOST_FLIPS))
    tried = min(count, max(probes // 3, 100) if memory.has_maxnet else _MOST_PATTERNS)
    clean = memory.stored.values[np.sort(rng.permutation(count)[:tried])]
    traps = Traps(circuit, memory.simulator)

    def returned(rows: Array, wanted: Array) -> Array:
        found = np.zeros(len(rows), bool)
        if (may_return := ~traps.are_lost(rows, wanted)).any():
            results = memory.recall(rows[may_return], progress=progress)
            pairs = zip(results, wanted[may_return], strict=True)
            found[may_return] = [r.outcome == "stored" and (r.state == w).all() for r, w in pairs]
        return found

    def repairs(rows: Array, each: int) -> Array:
        wanted = np.repeat(rows, each, axis=0)
        flipped = wanted.copy()
        cells = np.concatenate([rng.choice(size, each, replace=False) for _ in rows])
        flipped[np.arange(len(flipped)), cells] *= -1
        return returned(flipped, wanted).reshape(len(rows), each)

    stable = returned(clean, clean)
    repaired = repairs(clean, int(np.clip(probes // tried, 1, size)))
    held = stable & repaired.any(axis=1)
    doubtful, chances = stable & ~held, min(_EXTRA_FLIPS, size)
    if doubtful.any() and repaired.shape[1] < chances:
        held[doubtful] = repairs(clean[doubtful], chances).any(axis=1)
    return Assessment(
        patterns=count,
        tried=tried,
        stable=int(stable.sum()),
        held=int(held.sum()),
        flips=repaired.size,
        repaired=int(repaired.sum()),
    )
