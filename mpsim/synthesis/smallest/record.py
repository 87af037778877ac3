"""What a search for the fewest cells has found and ruled out, and the turns of its parts."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mpsim.circuit.circuit import Circuit
from mpsim.errors import counted
from mpsim.synthesis.compiler import Progress
from mpsim.synthesis.smallest.unknowns import Search, TooLargeError

# How to start each search, by its name and its number of cells.
Searches = Mapping[tuple[str, int], Callable[[], Search[None]]]

_HEAD_START = 2_000


@dataclass(frozen=True)
class Smallest:
    """The result of `smallest_net`: a proved net, and what is known about smaller ones.

    Attributes:
        circuit: The net with the fewest cells that was found.
        at_least: Every net within `bounds` has at least this many cells.
        bounds: The nets that were searched, in words.
        weights_ruled_out: No net within `bounds` has fewer cells than `circuit` and also no weight
            larger than this in size, where a veto counts as a large weight. It is 0 if nothing
            of the kind was shown, or if `is_minimal` says more.
        timed_out: Whether the timeout ended the search.
    """

    circuit: Circuit
    at_least: int
    bounds: str
    weights_ruled_out: int
    timed_out: bool

    @property
    def is_minimal(self) -> bool:
        """Whether it was shown that no net within `bounds` has fewer cells."""
        return self.at_least >= self.circuit.cell_count

    def summary(self) -> str:
        """Returns a few sentences: how many cells the net has, and whether fewer are possible."""
        found = f"{counted(self.circuit.cell_count, 'cell')} at lag {self.circuit.meta['lag']}"
        found += ", proved on every input."
        if self.is_minimal:
            return f"{found}\nFewer cells are impossible for {self.bounds}."
        reason = "the time ran out" if self.timed_out else "it is too large for a complete search"
        parts = [found, f"A smaller net may exist: {reason}."]
        facts = [f"at least {self.at_least} cells are needed"] * (self.at_least > 1)
        if self.weights_ruled_out:
            largest = self.weights_ruled_out
            facts.append(f"fewer cells need a veto or a weight outside -{largest} to {largest}")
        return "\n".join(parts + [f"For {self.bounds}, {', and '.join(facts)}."] * bool(facts))


class Record:
    """The best net so far and the lower bounds, which all the searches share."""

    def __init__(self, timeout: float, progress: Progress) -> None:
        self.timeout, self.progress = timeout, progress
        self.deadline = time.monotonic() + timeout
        self.best: Circuit | None = None
        self.at_least = 1
        self.was_cut = False  # a step had only a part of the time, and could have used more
        self._weights: dict[int, int] = {}

    def on_turn(self) -> None:
        self.progress("searching", min(1 - (self.deadline - time.monotonic()) / self.timeout, 1))

    def offer(self, circuit: Circuit) -> None:
        if self.best is None or circuit.cell_count < self.best.cell_count:
            self.best = circuit

    def rule_out(self, cells: int, weight: int | None) -> None:
        """No net of at most this many cells has weights up to this size. None is any size."""
        if weight is None:
            self.at_least = max(self.at_least, cells + 1)
        else:
            self._weights[cells] = max(self._weights.get(cells, 0), weight)

    def open_sizes(self, most: int) -> range:
        """The numbers of cells, up to `most`, that would be a gain and are not ruled out."""
        return range(self.at_least, min(most + 1, self.best.cell_count if self.best else most + 1))

    def take_turns(self, wanted: Callable[[], Searches]) -> None:
        """Gives the next step to the search that has done the least work, until all have ended.

        Work is not measured in time, so that the result can be repeated. A search for more cells
        is less likely to end, and so starts later and gets less.
        """
        running: dict[tuple[str, int], Search[None]] = {}
        work: dict[tuple[str, int], float] = {}
        while time.monotonic() < self.deadline:
            starts = {key: start for key, start in wanted().items() if work.get(key) != math.inf}
            if not starts:
                return
            running = {key: search for key, search in running.items() if key in starts}
            key = min(starts, key=lambda key: (work.get(key, 0) + _HEAD_START * key[1]) * key[1])
            self.on_turn()
            try:
                running[key] = running.get(key) or starts[key]()
                work[key] = work.get(key, 0) + next(running[key])
            except (StopIteration, TooLargeError):
                work[key] = math.inf

    def result(self, bounds: str) -> Smallest:
        assert self.best is not None
        cells = self.best.cell_count
        weight = self._weights.get(cells - 1, 0) if self.at_least < cells else 0
        is_cut = self.at_least < cells and (self.was_cut or time.monotonic() > self.deadline)
        return Smallest(self.best, min(self.at_least, cells), bounds, weight, is_cut)
