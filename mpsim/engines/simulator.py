"""The one way to run a circuit."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist, lower
from mpsim.engines import batch, catalogue
from mpsim.engines.batch_choice import BatchChoice
from mpsim.engines.choice import Choice
from mpsim.engines.engine import STILL, State
from mpsim.engines.runs import SETTLED, Run
from mpsim.engines.stimulus import Stimulus
from mpsim.engines.trace import Columns, Trace, join
from mpsim.errors import MpsimError
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine

PATIENCE = 1_000_000  # ticks, for a run with `until` and no `ticks`

Values = Mapping[str, Any]


class Settled(NamedTuple):
    """The end of each stream of `Simulator.settle`."""

    last: Mapping[str, Array]  # a row a stream
    ticks: Array  # the tick of that row
    settled: Array  # False where the ticks ran out first


class Simulator:
    """Runs a circuit from tick 0, and goes on from where it stands.

    Args:
        engine: `auto`, or the name of one engine.
        seed: for `order random` and `RandomBits`.
        init: values at tick 0, in place of the cells' own.
        stuck: signals that keep one value throughout.

    Attributes:
        netlist, running: the lowered circuit, and that with its stuck signals cut off.
        initial: each signal's value at tick 0.
    """

    def __init__(
        self,
        circuit: Circuit | Machine | Netlist,
        engine: str = "auto",
        seed: int = 0,
        init: Values | None = None,
        stuck: Values | None = None,
    ) -> None:
        if isinstance(circuit, Machine):
            circuit = canonical_net(circuit)
        self.netlist = circuit if isinstance(circuit, Netlist) else lower(circuit)
        self.seed = checked_count(seed, "a seed")
        self.stuck, held = self.netlist.assign(stuck or {})
        self.running = self.netlist.with_stuck(self.stuck, held)
        self.initial = self.netlist.initial_values(init or {})
        self.initial[self.stuck] = held
        catalogue.check(engine, self.running)
        self._choice = Choice(engine, self.running, self.seed)
        self._batch_choice = BatchChoice(engine, self.running, self.seed)
        self._last_choice: Choice | BatchChoice = self._choice
        self.reset()

    @property
    def engine(self) -> str:
        """The engine of the last run or batch; `auto` until one has been chosen."""
        return self._last_choice.name

    def reset(self) -> None:
        """Goes back to before tick 0."""
        self._choice.load(State.initial(self.initial))
        self.tick = 0
        self._interrupted = False

    def run(
        self,
        stimulus: Values | None = None,
        ticks: int | None = None,
        watch: Iterable[str] = (),
        until: str | None = None,
    ) -> Trace:
        """Runs for `ticks`, by default as long as the stimulus, and records outputs and `watch`.

        Args:
            stimulus: a value a tick for each input. An array takes a list a tick or, if it is
                of bits, a whole number. Inputs are 0 where nothing is given.
            watch: further names to record; `*` in a name stands for any text.
            until: a signal, to stop when it fires; or `settled`, when nothing can change.
        """
        run = self._plan(stimulus, ticks, watch, until)
        if until is not None:
            return join(self._go_on(run))
        table, first = run.columns.table(run.length), self.tick
        for block in self._go_on(run):
            table[block.first - first : block.first - first + block.ticks] = block.table
        return Trace(run.columns, table, first)

    def stream(
        self,
        stimulus: Values | None = None,
        ticks: int | None = None,
        watch: Iterable[str] = (),
        until: str | None = None,
    ) -> Iterator[Trace]:
        """Like `run`, but yields the trace in pieces, so that its length takes no memory."""
        return self._go_on(self._plan(stimulus, ticks, watch, until))

    def step(self, inputs: Values | None = None, watch: Iterable[str] = ()) -> dict[str, Any]:
        """Computes one tick, and returns the outputs at that tick."""
        trace = self.run({name: [value] for name, value in (inputs or {}).items()}, 1, watch)
        return {name: v[0] if v.ndim > 1 else v[0].item() for name, v in trace.items()}

    def last_ticks(self, stimulus: Values | None, ticks: int, count: int) -> Array:
        """Runs from tick 0, and gives the last `count` ticks with a column for every signal."""
        self.reset()
        run = self._plan(stimulus, ticks, ())
        netlist = self.netlist
        signals = np.arange(netlist.size, dtype=np.int32)
        every = Columns(netlist.directory.signals, signals, netlist.is_bit, netlist.is_graded)
        first = max(ticks - count, 0)
        table = every.table(ticks - first)
        for block in self._go_on(replace(run, columns=every)):
            kept = block.between(first, ticks)
            table[kept.first - first : kept.first - first + kept.ticks] = kept.table
        return table

    def run_batch(
        self,
        stimulus: Values | None = None,
        ticks: int | None = None,
        watch: Iterable[str] = (),
        init: Values | None = None,
    ) -> Trace:
        """Runs independent streams from tick 0. The first axis of each value counts the streams.

        A value in `init` is shared by all streams unless it has that extra axis.
        """
        streams = self._batch(self._plan(stimulus, ticks, watch, is_batch=True), init or {})
        return Trace(streams.run.columns, self._batch_choice.engine(streams).run_batch(streams))

    def settle(
        self, init: Values, ticks: int = PATIENCE, watch: Iterable[str] = (), still: float = STILL
    ) -> Settled:
        """Runs a batch without a stimulus until each stream settles, and keeps only its end.

        A graded value counts as settled once it moves by less than `still` of itself in a tick.
        """
        run = self._plan({}, max(ticks, 1), watch, SETTLED, still, is_batch=True)
        streams = self._batch(run, init)
        values, *rest = self._batch_choice.engine(streams).settle(streams)
        return Settled(dict(Trace(streams.run.columns, values)), *rest)

    def _batch(self, run: Run, init: Values) -> batch.Batch:
        self._last_choice = self._batch_choice
        return batch.plan(run, self.netlist, self.initial, init, self.stuck)

    def _plan(
        self,
        stimulus: Values | None,
        ticks: int | None,
        watch: Iterable[str],
        until: str | None = None,
        still: float = STILL,
        is_batch: bool = False,
    ) -> Run:
        if not isinstance(stimulus, Mapping | None):
            raise MpsimError("a stimulus maps the names of inputs to their values")
        given = Stimulus(self.netlist, stimulus or {}, self.seed, self.stuck, batch=is_batch)
        if ticks is None:
            ticks = given.ticks if until is None else PATIENCE
        if ticks is None:
            raise MpsimError("nothing says when the run ends", hint="give `ticks` or `until`")
        if until is not None and until != SETTLED:
            self.netlist.directory.find(until)
        length = checked_count(ticks, "the number of ticks")
        return Run(self.running, given, length, self._columns(watch), until, still)

    def _columns(self, watch: Iterable[str]) -> Columns:
        directory = self.netlist.directory
        patterns = [watch] if isinstance(watch, str) else watch or ()
        names = [name for pattern in patterns for name in directory.match(pattern)]
        inputs = set(directory.inputs)
        wanted = [*(name for name in names if name in inputs), *directory.outputs.names, *names]
        return Columns.of(self.netlist, dict.fromkeys(wanted))

    def _go_on(self, run: Run) -> Iterator[Trace]:
        if self._interrupted:
            raise MpsimError("the last run broke off in the middle of a tick", hint="call reset()")
        self._interrupted, self._last_choice = True, self._choice
        for block in run.blocks(self._choice, self.tick):
            self.tick, self._interrupted = block.first + block.ticks, False
            yield block
            self._interrupted = True
        self._interrupted = False


def checked_count(value: object, what: str) -> int:
    count = exact.whole(value, what)
    if not 0 <= count < 2**63:
        raise MpsimError(f"{what} is between 0 and 2**63 - 1, not {count}")
    return count
