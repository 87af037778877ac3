"""How well a memory holds its patterns, measured by running it."""

from dataclasses import dataclass

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import counted
from mpsim.models.probing import Memory
from mpsim.models.training import Progress, quiet

_MOST_FLIPS = 5_000
_WORK = 100_000_000  # probes times the size of the net, roughly


@dataclass(frozen=True)
class Assessment:
    """A pattern is *held* if it is stable and comes back after some single flip.

    Stability alone misleads: with all weights 0, every state is stable.
    """

    patterns: int
    tried: int  # all of them, unless there are too many
    stable: int
    held: int
    flips: int
    repaired: int

    def __str__(self) -> str:
        among = counted(self.tried, "pattern")
        among += f" sampled from {self.patterns:,}" if self.tried < self.patterns else ""
        return (
            f"holds {self.held:,} of {among}: {self.stable:,} stable, and {self.repaired:,} of "
            f"{self.flips:,} single flips repaired ({self.repaired / self.flips:.0%})"
        )


def assess(circuit: Circuit, seed: int = 0, progress: Progress = quiet) -> Assessment:
    """Tries every single flip of every pattern where that is quick, and otherwise a sample."""
    memory, rng = Memory(circuit, seed=seed), np.random.default_rng(seed)
    count, size = memory.stored.values.shape
    probes = int(np.clip(_WORK // (20 * count**2 if memory.races else size**2), 60, _MOST_FLIPS))
    tried = min(count, max(probes // 3, 100) if memory.races else 2_000)
    clean = memory.stored.values[np.sort(rng.permutation(count)[:tried])]

    def returned(rows: Array, wanted: Array) -> Array:
        results = memory.recall(rows, progress=progress)
        is_back = [
            r.outcome == "stored" and (r.state == w).all()
            for r, w in zip(results, wanted, strict=True)
        ]
        return np.array(is_back, bool)

    def repairs(rows: Array, each: int) -> Array:
        wanted = np.repeat(rows, each, axis=0)
        flipped = wanted.copy()
        cells = np.concatenate([rng.choice(size, each, replace=False) for _ in rows])
        flipped[np.arange(len(flipped)), cells] *= -1
        return returned(flipped, wanted).reshape(len(rows), each)

    stable = returned(clean, clean)
    repaired = repairs(clean, int(np.clip(probes // tried, 1, size)))
    held = stable & repaired.any(axis=1)
    if (doubtful := stable & ~held).any() and repaired.shape[1] < min(8, size):
        held[doubtful] = repairs(clean[doubtful], min(8, size)).any(axis=1)
    return Assessment(
        count, tried, int(stable.sum()), int(held.sum()), repaired.size, int(repaired.sum())
    )
