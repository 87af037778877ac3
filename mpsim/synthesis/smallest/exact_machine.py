"""Asks a SAT solver for a net with loops that has a given number of cells."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mpsim.proofs.logic.gates import FALSE, TRUE
from mpsim.synthesis.smallest.machine_nets import Cell, Fiber, Net
from mpsim.synthesis.smallest.unknowns import Search, Unknowns


class Example(NamedTuple):
    """What one output must be at each tick, or None for any value, after these inputs."""

    rows: Sequence[tuple[int, ...]]  # the inputs at each tick; later ones are 0
    output: int
    values: Sequence[int | None]


class Sizes(NamedTuple):
    inputs: int
    outputs: int
    lag: int
    cells: int

    @property
    def sources(self) -> list[tuple[int, int]]:
        """What each cell may read, and with which delay."""
        inputs = [(x, delay) for delay in range(1, self.lag + 1) for x in range(self.inputs)]
        return inputs + [(self.inputs + cell, 1) for cell in range(self.cells)]


def find_net(
    sizes: Sizes, weight: int, examples: list[Example], mistake: Callable[[Net], Example | None]
) -> Search[Net | None]:
    """A net without a `mistake`, or None if none has such small weights.

    Each cell reads every cell with delay 1, and every input with each delay up to the lag. The
    solver knows only the `examples`, which gain the mistake of each wrong net.
    """
    question = _Question(sizes, weight)
    while (yield from question.solve()):
        net = question.net()
        # An example that another search has met is far cheaper than a proof.
        example = next((e for e in examples if _fails(net, sizes, e)), None)
        if example is None:
            if (example := mistake(net)) is None:
                return net
            examples.append(example)
        question.require(example)
    return None


def _recent(sizes: Sizes, rows: Sequence[tuple[int, ...]], tick: int) -> tuple[int, ...]:
    """The inputs that arrive at this tick: those of one tick ago, then of two, and so on."""
    ticks = range(tick - 1, tick - 1 - sizes.lag, -1)
    return tuple(b for t in ticks for b in (rows[t] if 0 <= t < len(rows) else [0] * sizes.inputs))


def _fails(net: Net, sizes: Sizes, example: Example) -> bool:
    state = [cell.init for cell in net.cells]
    for tick, value in enumerate(example.values):
        if tick:
            bits = dict(
                zip(sizes.sources, (*_recent(sizes, example.rows, tick), *state), strict=True)
            )
            sums = (sum(f.weight * bits[f.source, f.delay] for f in c.fibers) for c in net.cells)
            state = [int(total >= c.threshold) for total, c in zip(sums, net.cells, strict=True)]
        if value not in (None, state[net.outputs[example.output] - sizes.inputs]):
            return True
    return False


class _Question(Unknowns):
    def __init__(self, sizes: Sizes, weight: int) -> None:
        super().__init__()
        self.sizes, self.sources = sizes, sizes.sources
        outputs, cells = sizes.outputs, sizes.cells
        reach = weight * len(self.sources)
        self.weights = [[self.number(-weight, weight) for _ in self.sources] for _ in range(cells)]
        self.thresholds = [self.number(-reach, reach + 1) for _ in range(cells)]
        self.inits = tuple(self.logic.input() for _ in range(cells))
        # The outputs' cells are the first ones, in the order of their first use.
        self.shows = [
            [self.logic.input() for _ in range(min(k + 1, cells))] for k in range(outputs)
        ]
        for shows in self.shows:
            self.solver.add(*shows)
        self._next: dict[tuple[int, ...], tuple[int, ...]] = {}

    def require(self, example: Example) -> None:
        state = self.inits
        for tick, value in enumerate(example.values):
            if tick:
                recent = _recent(self.sizes, example.rows, tick)
                state = self._step((*(TRUE if bit else FALSE for bit in recent), *state))
            if value is not None:
                for is_shown, fires in zip(self.shows[example.output], state, strict=False):
                    self.solver.add(is_shown ^ 1, fires ^ 1 ^ value)

    def _step(self, sources: tuple[int, ...]) -> tuple[int, ...]:
        if sources not in self._next:
            self._next[sources] = tuple(
                self.fires(map(self.times, weights, sources), threshold)
                for weights, threshold in zip(self.weights, self.thresholds, strict=True)
            )
        return self._next[sources]

    def net(self) -> Net:
        is_true, cells = self.solver.value, []
        for weights, threshold, init in zip(self.weights, self.thresholds, self.inits, strict=True):
            pairs = zip(self.sources, map(self.value, weights), strict=True)
            fibers = [Fiber(source, weight, delay) for (source, delay), weight in pairs if weight]
            cells.append(Cell(fibers, self.value(threshold), int(is_true(init))))
        shown = [list(map(is_true, shows)).index(True) for shows in self.shows]
        return Net(cells, [self.sizes.inputs + cell for cell in shown])
