"""The one way to run a circuit."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist, lower
from mpsim.engines.choice import Choice
from mpsim.engines.engine import Job, State
from mpsim.engines.stimulus import Stimulus, rows_of
from mpsim.engines.trace import Columns, Trace
from mpsim.errors import MpsimError, located

SETTLED = "settled"
PATIENCE = 1_000_000  # ticks, for a run with `until` and no `ticks`

# A block of ticks is short enough to stay in the cache, and to let Ctrl-C through.
_BLOCK_ENTRIES = 2**18
_BLOCK_SECONDS = 0.05

Values = Mapping[str, Any]


class Simulator:
    """Runs a circuit from tick 0, and goes on from where it stands.

    Args:
        engine: `auto`, `reference` or `event`.
        seed: for `order random` and `RandomBits`.
        init: values at tick 0, in place of the cells' own.
        stuck: signals that keep one value throughout.
    """

    def __init__(
        self,
        circuit: Circuit | Netlist,
        engine: str = "auto",
        seed: int = 0,
        init: Values | None = None,
        stuck: Values | None = None,
    ) -> None:
        self.netlist = circuit if isinstance(circuit, Netlist) else lower(circuit)
        self.seed = _count(seed, "a seed")
        self._stuck = self.netlist.assign(stuck or {})
        self._running = self.netlist.with_stuck(*self._stuck)
        self._initial = self.netlist.initial_values(init or {})
        self._choice = Choice(engine, self._running, self.seed)
        self._batch_choice = Choice(engine, self._running, self.seed)
        self.reset()

    @property
    def engine(self) -> str:
        """The engine in use; `auto` until the first run has chosen one."""
        return self._choice.name

    def reset(self) -> None:
        """Goes back to before tick 0."""
        self._choice.load(self._start(self._initial))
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
        given = Stimulus(self.netlist, stimulus or {}, self.seed)
        columns, length, first = self._columns(watch), _length(given, ticks, until), self.tick
        blocks = self._go_on(given, length, columns, until)
        return Trace(columns, *_joined(blocks, columns, None if until else length, first))

    def stream(
        self,
        stimulus: Values | None = None,
        ticks: int | None = None,
        watch: Iterable[str] = (),
        until: str | None = None,
    ) -> Iterator[Trace]:
        """Like `run`, but yields the trace in pieces, so that its length takes no memory."""
        given = Stimulus(self.netlist, stimulus or {}, self.seed)
        return self._go_on(given, _length(given, ticks, until), self._columns(watch), until)

    def step(self, inputs: Values | None = None, watch: Iterable[str] = ()) -> dict[str, Any]:
        """Computes one tick, and returns the outputs at that tick."""
        trace = self.run({name: [value] for name, value in (inputs or {}).items()}, 1, watch)
        return {name: v[0] if v.ndim > 1 else v[0].item() for name, v in trace.items()}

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
        given = Stimulus(self.netlist, stimulus or {}, self.seed, batch=True)
        columns, length = self._columns(watch), _length(given, ticks, None)
        shared, own = self._batch_init(init or {})
        counts = given.streams | {len(values) for _, values in own}
        if len(counts) != 1:
            found = " and ".join(map(str, sorted(counts))) or "none"
            raise MpsimError(f"a batch needs one number of streams, and this has {found}")
        table = _table((counts.pop(), length), columns)
        self._batch_choice.spend(len(table) * length)
        for stream, rows in enumerate(table):
            values = shared.copy()
            for signals, per_stream in own:
                values[signals] = per_stream[stream]
            self._batch_choice.load(self._start(values))
            for block in self._blocks(self._batch_choice, given, length, columns, None, 0, stream):
                rows[block.first : block.first + block.ticks] = block.table
        return Trace(columns, table)

    def _batch_init(self, init: Values) -> tuple[Array, list[tuple[Array, Array]]]:
        shared, own = self._initial.copy(), []
        for name, given in init.items():
            signals, values = self.netlist.directory.find(name), exact.array(given)
            self.netlist.refuse_inputs(signals.ravel())
            if values.ndim == 0 or values.shape == signals.shape:
                chosen, numbers = self.netlist.assign({name: values})
                shared[chosen] = numbers
                continue
            with located(None, f"`{name}`"):
                values = rows_of(values, signals.shape, are_bits=False)
                self.netlist.check_values(signals.ravel(), values)
            own.append((signals.ravel(), values))
        return shared, own

    def _start(self, values: Array) -> State:
        values = values.copy()
        values[self._stuck[0]] = self._stuck[1]
        return State.initial(values)

    def _columns(self, watch: Iterable[str]) -> Columns:
        directory = self.netlist.directory
        patterns = [watch] if isinstance(watch, str) else watch
        names = [name for pattern in patterns for name in directory.match(pattern)]
        inputs = set(directory.inputs)
        wanted = [*(name for name in names if name in inputs), *directory.outputs.names, *names]
        return Columns.of(self.netlist, dict.fromkeys(wanted))

    def _go_on(
        self, given: Stimulus, length: int, columns: Columns, until: str | None
    ) -> Iterator[Trace]:
        if self._interrupted:
            raise MpsimError("the last run broke off in the middle of a tick", hint="call reset()")
        blocks = self._blocks(self._choice, given, length, columns, until, self.tick)
        if until not in (None, SETTLED):
            self.netlist.directory.find(until or "")
        self._interrupted = True
        for block in blocks:
            self.tick, self._interrupted = block.first + block.ticks, False
            yield block
            self._interrupted = True
        self._interrupted = False

    def _blocks(
        self,
        choice: Choice,
        given: Stimulus,
        length: int,
        columns: Columns,
        until: str | None,
        first: int,
        stream: int | None = None,
    ) -> Iterator[Trace]:
        """At least one block, so that even a run of no ticks tells its columns."""
        is_free = self._running.is_input[given.signals]
        job = Job(given.signals[is_free], columns.signals, np.zeros(0, np.int32))
        if until == SETTLED:
            # What changed before this run is not known, so it is given time to arrive.
            under_way = int(self._running.reach.max(initial=1)) if first else 1
            job.calm = first + max(length if given.endless else given.ticks or 0, under_way)
        elif until is not None:
            job.awaited = self.netlist.directory.find(until).ravel()

        if length == 0:
            yield Trace(columns, _table((0,), columns), first)
        most = max(1, _BLOCK_ENTRIES // max(job.driven.size + job.recorded.size, 1))
        size = max(1, 2**22 // (self._running.fibers.size + self._running.size + 1024))
        done = 0
        while done < length and not job.stopped:
            count = min(size, most, length - done)
            engine = choice.expect(count if until else length - done)
            drive = given.block(done, count, first, stream)
            began = time.perf_counter()
            rows = engine.advance(job, drive if is_free.all() else drive[:, is_free])
            size = 4 * count if time.perf_counter() - began < _BLOCK_SECONDS else max(1, count // 2)
            choice.spend(len(rows))
            yield Trace(columns, rows.astype(columns.dtype, copy=False), first + done, job.stopped)
            done += len(rows)


def join(pieces: Iterable[Trace]) -> Trace:
    """One trace from the pieces that `Simulator.stream` yields."""
    pieces = iter(pieces)
    head = next(pieces)
    blocks = (block for part in ([head], pieces) for block in part)
    return Trace(head.columns, *_joined(blocks, head.columns, None, head.first))


def _joined(
    blocks: Iterable[Trace], columns: Columns, length: int | None, first: int
) -> tuple[Array, int, bool]:
    if length is not None:
        table = _table((length,), columns)
        for block in blocks:
            table[block.first - first : block.first - first + block.ticks] = block.table
        return table, first, False
    tables, size, stopped = [], 0, False
    for block in blocks:
        tables.append(block.table)
        size, stopped = size + block.table.nbytes, block.stopped
        limits.TRACE.check(size)
    return np.concatenate(tables), first, stopped


def _table(front: tuple[int, ...], columns: Columns) -> Array:
    size = np.dtype(columns.dtype).itemsize * max(columns.signals.size, 1)
    limits.TRACE.check(int(np.prod(front, dtype=object)) * size)
    return np.empty((*front, columns.signals.size), columns.dtype)


def _length(given: Stimulus, ticks: int | None, until: str | None) -> int:
    if ticks is not None:
        return _count(ticks, "the number of ticks")
    if until is not None:
        return PATIENCE
    if given.ticks is None:
        raise MpsimError("nothing says when the run ends", hint="give `ticks` or `until`")
    return given.ticks


def _count(value: object, what: str) -> int:
    count = exact.whole(value, what)
    if not 0 <= count < 2**63:
        raise MpsimError(f"{what} is between 0 and 2**63 - 1, not {count}")
    return count
