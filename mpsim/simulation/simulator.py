"""The one way to run a circuit."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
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
from mpsim.errors import MpsimError, option
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine
from mpsim.signals import frames, potentials
from mpsim.signals.stimulus import Input, RandomBits, Stimulus
from mpsim.signals.trace import Columns, Trace, join
from mpsim.simulation import batch
from mpsim.simulation.batch_choice import BatchChoice
from mpsim.simulation.choice import Choice
from mpsim.simulation.runs import SETTLED, blocks
from mpsim.simulation.steps import Step

MAX_TICKS = 1_000_000  # ticks, for a run with `until` and no `ticks`
_MOST_STREAMS = 2**32  # that `shuffle` tells apart
_KEPT_PLANS = 2**20  # in signals, with 256 more for each plan

Values = Mapping[str, Any]


class Settled(NamedTuple):
    """How each stream of `Simulator.settle` ended.

    Attributes:
        last: for each recorded name, its last value in each stream.
        ticks: the last tick of each stream.
        settled: for each stream, whether it settled before the ticks ran out.
    """

    last: Mapping[str, Array]  # a row a stream
    ticks: Array  # the tick of that row
    settled: Array  # False where the ticks ran out first


class Simulator:
    """Runs a circuit. The first run starts at tick 0, and each later run continues the last.

    A copy of a simulator (shallow, deep or pickled) continues from the same tick, and does not
    affect the original. Later changes to the circuit do not affect the simulator.

    Args:
        circuit: the circuit. A machine is first compiled to its canonical net.
        engine: `"auto"`, or the name of one engine.
        seed: decides the random draws of noise, `order random` and `RandomBits`.
        init: by name, values at tick 0 that replace the cells' own.
        stuck: by name, signals that keep one value at every tick.

    Attributes:
        tick: the next tick to be computed.
        seed: the seed.
        netlist: the circuit in the form of arrays.
        running: the same, after the fibers into stuck signals have been removed.
        stuck: the numbers of the stuck signals.
        initial: each signal's value at tick 0.

    Raises:
        MpsimError: if the engine cannot run this circuit, or `init` or `stuck` has an unknown
            name or a value that the signal cannot have.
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
        self.stuck, held = stuck_values(self.netlist, _by_name(stuck))
        self.running = self.netlist.with_stuck(self.stuck, held)
        self.initial = self.netlist.initial_values(_by_name(init))
        self.initial[self.stuck] = held
        catalogue.check(engine, self.running)
        self._choice = Choice(engine, self.running, self.seed)
        self._batch_choice = BatchChoice(engine, self.running, self.seed)
        self._last_choice: Choice | BatchChoice = self._choice
        self._moves = 0  # how often the state has changed
        self._inputs: dict[str, Input] = {}
        self._watched: dict[object, Columns] = {}  # by the watch list
        self._steps: dict[object, Step] = {}  # by the names of the inputs and the watch list
        self._steppers: dict[Step, Callable[[], object]] = {}  # on the engine that is in use
        self._stepping: object = None  # that engine
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes its own plans."""
        return vars(self) | {
            "_inputs": {},
            "_watched": {},
            "_steps": {},
            "_steppers": {},
            "_stepping": None,
        }

    def __copy__(self) -> "Simulator":
        """Shares only the netlists, which never change."""
        return copy.deepcopy(self, {id(net): net for net in (self.netlist, self.running)})

    @property
    def engine(self) -> str:
        """The engine of the last run or batch; `auto` until one has been chosen."""
        return self._last_choice.name

    def reset(self) -> None:
        """Goes back to the start, so that the next run begins at tick 0."""
        self._choice.load(State.initial(self.initial))
        self._steppers.clear()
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
        """Runs the circuit, and records its outputs.

        Args:
            stimulus: for each input, a list with its value at each tick, or `RandomBits`. The
                value of an array is a list or, for an array of bits, a whole number. An input is
                0 where nothing is given. A DataFrame with a column for each input also works.
            ticks: how many ticks to run. The default is the length of the stimulus or, with
                `until`, one million.
            watch: more signals to record. A `*` in a name stands for any text. `n.v` is the
                potential of the `integrate` cell `n`.
            until: the name of a signal, to stop when it fires; or `"settled"`, to stop when
                nothing can change any more.

        Returns:
            The recorded values.

        Raises:
            MpsimError: if a name or value is wrong, nothing says when the run ends, the trace
                would be too large, or a value overflows.
        """
        run = self._plan(stimulus, ticks, watch, until)
        if until is not None:
            return join(self._go_on(run))
        table, first = run.columns.table(run.length), self.tick
        for _ in self._go_on(run, table):
            pass
        return Trace(run.columns, table, first)

    def stream(
        self,
        stimulus: Values | None = None,
        ticks: int | None = None,
        watch: Iterable[str] = (),
        until: str | None = None,
    ) -> Iterator[Trace]:
        """Like `run`, but gives the trace in pieces, so that a long run needs little memory.

        Args:
            stimulus: as for `run`.
            ticks: as for `run`.
            watch: as for `run`.
            until: as for `run`.

        Returns:
            An iterator over the pieces, in order.

        Raises:
            MpsimError: as for `run`, and if the simulator is run or reset between two pieces.
        """
        return self._go_on(self._plan(stimulus, ticks, watch, until))

    def step(self, inputs: Values | None = None, watch: Iterable[str] = ()) -> dict[str, Any]:
        """Computes one tick.

        Args:
            inputs: by name, the value of each input at this tick. The others are 0.
            watch: more signals to return.

        Returns:
            By name, the values of the outputs and the watched signals at this tick.

        Raises:
            MpsimError: if a name or value is wrong, or a value overflows.
        """
        given = inputs if type(inputs) is dict else _by_name(inputs)
        watch = watch if type(watch) is tuple else _patterns(watch)
        step = self._steps.get((watch, *given))
        if step is None or self._interrupted:
            return self._step_by_run(given, watch)
        for name, write in step.writers:
            if not write(given[name]):
                return self._step_by_run(given, watch)
        self._interrupted, self._last_choice = True, self._choice
        if self._choice.spend(1) or step not in self._steppers:
            self._prepare(step)
        self._steppers[step]()
        self.tick += 1
        self._moves += 1
        self._interrupted = False
        return step.read()

    def _step_by_run(self, given: Values, watch: tuple[str, ...]) -> dict[str, Any]:
        """`run` checks the names and takes any value. Later steps with these names get a plan."""
        stimulus = {k: v if isinstance(v, RandomBits) else [v] for k, v in given.items()}
        trace = self.run(stimulus, 1, watch)
        if (key := (watch, *given)) not in self._steps:
            step = Step(self.netlist, given, trace.columns, self.stuck)
            _keep(self._steps, key, step, step.size)
        return {name: v[0] if v.ndim > 1 else v[0].item() for name, v in trace.items()}

    def _prepare(self, step: Step) -> None:
        engine = self._choice.expect(0, step.job)
        if engine is not self._stepping:
            self._steppers.clear()
        if step not in self._steppers:
            self._stepping, self._steppers[step] = engine, step.on(engine)

    def last_ticks(self, stimulus: Values | None, ticks: int, count: int) -> Array:
        """Runs from tick 0, and keeps the values of all signals at the last few ticks.

        Args:
            stimulus: as for `run`.
            ticks: how many ticks to run.
            count: how many of them to keep.

        Returns:
            An array with a row for each kept tick, and a column for each signal number. After
            these comes a column for the potential of each `integrate` cell.

        Raises:
            MpsimError: as for `run`.
        """
        self.reset()
        run = self._plan(stimulus, ticks, ())
        netlist = self.netlist
        numbers = np.concatenate([np.arange(netlist.size), netlist.size + netlist.integrating])
        every = Columns.numbered(netlist, netlist.directory.signals, numbers.astype(np.int32))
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
        """Runs many independent streams, each from tick 0.

        Args:
            stimulus: as for `run`, but each value has one more axis in front, for the streams.
            ticks: as for `run`.
            watch: as for `run`.
            init: values at tick 0. A value with an extra first axis differs between the streams.
            streams: how many streams there are, or the range of their numbers. The random draws
                of a stream depend on its number, and stream 0 has those of a single run.

        Returns:
            The recorded values. Their first axis is the stream.

        Raises:
            MpsimError: as for `run`, and if the number of streams is unclear.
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
        """Runs many streams without a stimulus until each has settled, and keeps the last values.

        Args:
            init: as for `run_batch`.
            ticks: the most ticks to run.
            watch: more signals to record.
            still: a graded value has settled once it changes by less than this fraction of
                itself in a tick.
            streams: as for `run_batch`.

        Returns:
            The last values and the last tick of each stream, and whether it settled.

        Raises:
            MpsimError: as for `run_batch`.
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
            self.netlist,
            stimulus or {},
            self.seed,
            self.stuck,
            batch=is_batch,
            first_stream=first,
            known=self._inputs,
        )
        if ticks is None:
            ticks = given.ticks if until is None else MAX_TICKS
        if ticks is None:
            raise MpsimError("nothing says when the run ends", hint="give `ticks` or `until`")
        if until == SETTLED:
            self.running.refuse_noise(
                "the run cannot settle", f"run for a fixed time, with {option('ticks')}"
            )
        elif until is not None:
            self.netlist.directory.find(until)
        length = checked_count(ticks, "the number of ticks")
        return Run(self.running, given, length, self._columns(watch), until, still)

    def _columns(self, watch: Iterable[str]) -> Columns:
        directory, patterns = self.netlist.directory, _patterns(watch)
        if patterns in self._watched:
            return self._watched[patterns]
        names = [name for pattern in patterns for name in potentials.match(self.netlist, pattern)]
        inputs = set(directory.inputs)
        wanted = [*(name for name in names if name in inputs), *directory.outputs.names, *names]
        columns = Columns.of(self.netlist, dict.fromkeys(wanted))
        _keep(self._watched, patterns, columns, columns.signals.size)
        return columns

    def _go_on(self, run: Run, table: Array | None = None) -> Iterator[Trace]:
        if self._interrupted:
            raise MpsimError("the last run broke off in the middle of a tick", hint="call reset()")
        self._interrupted, self._last_choice = True, self._choice
        self._steppers.clear()
        end = self.tick + run.length
        for block in blocks(run, self._choice, self.tick, table=table):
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


def _patterns(watch: Iterable[str]) -> tuple[str, ...]:
    return (watch,) if isinstance(watch, str) else tuple(watch or ())


def _keep(plans: dict[object, Any], key: object, plan: object, size: int) -> None:
    """Keeps a plan for later calls, and forgets the others if they may take much memory."""
    if len(plans) * (size + 256) > _KEPT_PLANS:
        plans.clear()
    plans[key] = plan


def _by_name(values: Any) -> Values:
    """A dict, a row of a DataFrame, or the columns of one."""
    if values is None:
        return {}
    if frames.is_pandas(values):
        return frames.by_label(values)
    if not isinstance(values, Mapping):
        raise MpsimError(f"expected names with their values, found a `{type(values).__name__}`")
    return values


def stuck_values(netlist: Netlist, stuck: Values) -> tuple[Array, Array]:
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
