"""The one way to run a circuit."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import exact, kinds
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist, lower
from mpsim.engines import catalogue
from mpsim.engines.batch import Batch
from mpsim.engines.engine import STILL, Run, State
from mpsim.errors import MpsimError
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine
from mpsim.signals import frames
from mpsim.signals.stimulus import RandomBits, Stimulus
from mpsim.signals.trace import Columns, Trace, join
from mpsim.simulation import batch
from mpsim.simulation.batch_choice import BatchChoice
from mpsim.simulation.choice import Choice
from mpsim.simulation.runs import SETTLED, blocks

MAX_TICKS = 1_000_000  # ticks, for a run with `until` and no `ticks`
_MOST_STREAMS = 2**32  # that `shuffle` tells apart

Values = Mapping[str, Any]


class Settled(NamedTuple):
    """The end of each stream of `Simulator.settle`."""

    last: Mapping[str, Array]  # a row a stream
    ticks: Array  # the tick of that row
    settled: Array  # False where the ticks ran out first


class Simulator:
    """Runs a circuit from tick 0, and goes on from where it stands.

    A copy, shallow, deep or pickled, goes on from the same tick and leaves the original alone.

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
        self.stuck, held = _held(self.netlist, _by_name(stuck))
        self.running = self.netlist.with_stuck(self.stuck, held)
        self.initial = self.netlist.initial_values(_by_name(init))
        self.initial[self.stuck] = held
        catalogue.check(engine, self.running)
        self._choice = Choice(engine, self.running, self.seed)
        self._batch_choice = BatchChoice(engine, self.running, self.seed)
        self._last_choice: Choice | BatchChoice = self._choice
        self._moves = 0  # how often the state has changed
        self.reset()

    def __copy__(self) -> "Simulator":
        """Shares only the netlists, which never change."""
        return copy.deepcopy(self, {id(net): net for net in (self.netlist, self.running)})

    @property
    def engine(self) -> str:
        """The engine of the last run or batch; `auto` until one has been chosen."""
        return self._last_choice.name

    def reset(self) -> None:
        """Goes back to before tick 0."""
        self._choice.load(State.initial(self.initial))
        self.tick = 0
        self._moves += 1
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
                of bits, a whole number. Inputs are 0 where nothing is given. A DataFrame has a
                column for each input.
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
        given = _by_name(inputs).items()
        trace = self.run({k: v if isinstance(v, RandomBits) else [v] for k, v in given}, 1, watch)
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
        streams: int | range | None = None,
    ) -> Trace:
        """Runs independent streams from tick 0. The first axis of each value counts the streams.

        Args:
            init: a value is shared by all streams unless it has that extra axis.
            streams: how many there are, or the range of their numbers. A stream's random draws
                depend on its number, and those of stream 0 are the single run's.
        """
        numbers = _stream_numbers(streams)
        run = self._plan(stimulus, ticks, watch, is_batch=True, streams=numbers)
        planned = self._batch(run, init, numbers)
        table = self._batch_choice.run_batch(planned)
        return Trace(run.columns, table, first_stream=run.stimulus.first_stream)

    def settle(
        self,
        init: Values | None = None,
        ticks: int = MAX_TICKS,
        watch: Iterable[str] = (),
        still: float = STILL,
        streams: int | range | None = None,
    ) -> Settled:
        """Runs a batch without a stimulus until each stream settles, and keeps only its end.

        A graded value counts as settled once it moves by less than `still` of itself in a tick.
        """
        numbers = _stream_numbers(streams)
        run = self._plan({}, max(ticks, 1), watch, SETTLED, still, is_batch=True, streams=numbers)
        planned = self._batch(run, init, numbers)
        values, *rest = self._batch_choice.settle(planned)
        return Settled(dict(Trace(run.columns, values)), *rest)

    def _batch(self, run: Run, init: Values | None, streams: range | None) -> Batch:
        self._last_choice = self._batch_choice
        return batch.plan(run, self.netlist, self.initial, _by_name(init), self.stuck, streams)

    def _plan(
        self,
        stimulus: Values | None,
        ticks: int | None,
        watch: Iterable[str],
        until: str | None = None,
        still: float = STILL,
        is_batch: bool = False,
        streams: range | None = None,
    ) -> Run:
        if frames.is_pandas(stimulus):
            stimulus = frames.stimulus_of(stimulus, self.netlist, self.tick, is_batch)
        if not isinstance(stimulus, Mapping | None):
            raise MpsimError("a stimulus maps the names of inputs to their values")
        first = streams.start if streams else 0
        given = Stimulus(
            self.netlist, stimulus or {}, self.seed, self.stuck, batch=is_batch, first_stream=first
        )
        if ticks is None:
            ticks = given.ticks if until is None else MAX_TICKS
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
        end = self.tick + run.length
        for block in blocks(run, self._choice, self.tick):
            self.tick, self._interrupted = block.first + block.ticks, False
            self._moves += bool(block.ticks)
            moves, is_last = self._moves, block.stopped or self.tick == end
            yield block
            if is_last:
                return
            if moves != self._moves:
                message = "the simulator was run or reset between two pieces of this stream"
                raise MpsimError(message, hint="run a copy of it, or start a new stream")
            self._interrupted, self._last_choice = True, self._choice


def _by_name(values: Any) -> Values:
    """A dict, a row of a DataFrame, or the columns of one."""
    if values is None:
        return {}
    if frames.is_pandas(values):
        return frames.by_label(values)
    if not isinstance(values, Mapping):
        raise MpsimError(f"expected names with their values, found a `{type(values).__name__}`")
    return values


def _held(netlist: Netlist, stuck: Values) -> tuple[Array, Array]:
    """The stuck signals, and their values."""
    held = netlist.assign(stuck)
    for name, value in stuck.items():
        signals = netlist.directory.find(name)
        if takes_a_number(netlist, signals) and np.ndim(value) == 0 and exact.array(value) == 1:
            hint = f"write [1] * {signals.size} for every bit, or list the bits from the lowest"
            raise MpsimError(f"`{name}`: 1 is ambiguous for an input array of bits", hint=hint)
    return held


def takes_a_number(netlist: Netlist, signals: Array) -> bool:
    """Whether these are an input array of bits, for which a stimulus reads 1 as the number one."""
    return signals.size > 1 and bool((netlist.kind[signals] == kinds.BIT_INPUT.number).all())


def _stream_numbers(streams: int | range | None) -> range | None:
    if streams is None:
        return None
    if not isinstance(streams, range):
        streams = range(checked_count(streams, "the number of streams"))
    if streams.step != 1 or streams.start < 0 or streams.stop > _MOST_STREAMS:
        raise MpsimError(f"streams are numbered in steps of 1, from 0 to {_MOST_STREAMS - 1:,}")
    return streams


def checked_count(value: object, what: str) -> int:
    count = exact.whole(value, what)
    if not 0 <= count < 2**63:
        raise MpsimError(f"{what} is between 0 and 2**63 - 1, not {count}")
    return count
