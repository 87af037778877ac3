"""Runs a memory from each probe, and reports how the run ended."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.cells import sized
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import lower
from mpsim.errors import MpsimError, counted
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import stored_patterns
from mpsim.models.memories.hamming import TICKS_PER_STEP
from mpsim.models.memories.hopfield import weight_unit
from mpsim.models.memories.temperature import SWEEPS, at_temperature, late_averages
from mpsim.models.training import Progress, check_positive, quiet
from mpsim.signals.frames import is_pandas
from mpsim.simulation.simulator import MAX_TICKS, Simulator

Outcome = Literal["stored", "complement", "spurious", "settled", "cycle", "tie", "unsettled"]

_SWEEPS = 1_000  # for cells that are +1 or -1
_TIME = 500  # for bistable cells, in the units of dx/dt
_TOLERANCE = 1e-6  # a bistable cell has settled when dx/dt is at most this fraction of x
_FIRST_ROUND = 32  # ticks
_LONGEST_CYCLE = 256  # longer cycles are not detected
_GROUP = 256  # probes between two reports of progress


@dataclass
class Recall:
    """How the run from one probe ended.

    A net with noisy cells never stops changing. Its run has a fixed length, and its `state` is the
    sign of each cell's `mean`. It counts as settled if the cells' averages have the same signs in
    the third and in the last quarter of the run.

    Attributes:
        outcome: `stored` or `complement` if the net settled at a stored pattern or at its negative,
            and `spurious` if it settled elsewhere. `settled` if it settled and its patterns are not
            known. `cycle` if a state repeated, `tie` if several patterns are equally near, and
            `unsettled` if the state was still changing at the last tick.
        match: For `stored` and `complement`, the index of the stored pattern. Otherwise None.
        ticks: The tick at which the run ended.
        state: The sign of each cell at the end. For a Hamming net, it is the winning pattern.
        tied: For a `tie`, the indices of the tied patterns.
        period: For a `cycle`, its length in ticks.
        mean: For a net with noisy cells, the average of each cell over the second half of the run,
            from -1 to 1. Otherwise None.
    """

    outcome: Outcome
    match: int | None
    ticks: int
    state: Array
    tied: list[int] = field(default_factory=list)
    period: int = 0
    mean: Array | None = None

    def is_at(self, pattern: Array) -> bool:
        """Tells whether the net settled at a pattern.

        Args:
            pattern: A row of +1 and -1.

        Returns:
            True if the state stopped changing and equals the pattern.
        """
        is_at_rest = self.outcome in ("stored", "complement", "spurious", "settled")
        return is_at_rest and bool((self.state == pattern).all())


class Memory:
    """A memory that is set up once, and can then recall many probes.

    Args:
        circuit: A Hopfield net, a bistable gradient network, a Hamming net or a MaxNet.
        engine: The name of the simulation engine.
        seed: The seed for noisy cells and for a random order of updates.
        patterns: For a net that was built by hand, the patterns that it stores.
        temperature: The temperature of a Hopfield net's cells, as for `recall`.

    Raises:
        MpsimError: The circuit is not a memory, the patterns do not fit it, or it cannot have
            this temperature.

    Attributes:
        stored: The stored patterns. There are none if the circuit does not list them.
        model: `hopfield`, `bgn`, `hamming` or `maxnet`. It is None for a net built by hand.
        has_maxnet: Whether this is a Hamming net or a MaxNet.
        is_noisy: Whether it has cells with a temperature or an error.
        simulator: The simulator that runs the circuit.
        cells: The signal numbers of the array `x`.
    """

    def __init__(
        self,
        circuit: Circuit,
        engine: str = "auto",
        seed: int = 0,
        *,
        patterns: object = None,
        temperature: float | None = None,
    ) -> None:
        check_circuit(circuit)
        cells = circuit.directory.get("x")
        netlist = lower(circuit)
        self.model = circuit.meta.get("model")
        self.has_maxnet = self.model in ("hamming", "maxnet")
        if cells is None or bool(netlist.is_input[cells].any()) != self.has_maxnet:
            hint = "a memory has an array of cells `x`; for a feed-forward net, use `predict`"
            raise MpsimError(f"`{circuit.name}` is not a memory", hint=hint)
        self.cells = np.atleast_1d(cells)
        if temperature is not None:
            unit = weight_unit(circuit, cells.size)
            netlist = at_temperature(netlist, self.cells, temperature, unit)
        self.simulator = Simulator(netlist, engine, seed)
        self.is_noisy = bool(netlist.noise.cells.size)
        self.stored = stored_patterns(circuit, cells.size, patterns)
        if self.has_maxnet:
            competitors = circuit.directory.find("m")
            if competitors.shape != (len(self.stored) if self.model == "hamming" else cells.size,):
                raise MpsimError("the array `m` must have a cell for each pattern or score")
        self._outcomes: dict[bytes, tuple[Outcome, int | None]] = {}
        for k, key in enumerate(_keys(self.stored.values)):
            self._outcomes.setdefault(key, ("stored", k))
        for k, key in enumerate(_keys(-self.stored.values)):
            self._outcomes.setdefault(key, ("complement", k))

    def recall(
        self, probes: object, ticks: int | None = None, progress: Progress = quiet
    ) -> list[Recall]:
        """Runs the memory from each probe.

        Args:
            probes: Anything that `Patterns.of` accepts. For a MaxNet, rows of scores from 0 to 1.
            ticks: Stop a run after this many ticks. The default depends on the model.
            progress: Is called with the number of finished probes and their total.

        Returns:
            One result for each probe.

        Raises:
            MpsimError: The probes do not fit the net.
        """
        rows = self.checked(probes)
        check_positive(ticks=ticks)
        results: list[Recall] = []
        size = 8 * _GROUP if self._is_discrete else _GROUP
        if self.has_maxnet:
            size = 1
        for start in range(0, len(rows), size):
            group = rows[start : start + size]
            if self.has_maxnet:
                results.append(self._run_maxnet(group[0], ticks))
            else:
                results += (self._average if self.is_noisy else self._relax)(group, ticks, start)
            progress(len(results), len(rows))
        return results

    def course(self, probe: Array, ticks: int, stream: int = 0) -> Array:
        """Records the run from one probe.

        Args:
            probe: One row of `checked(probes)`.
            ticks: The number of ticks to run.
            stream: The probe's position among the probes given to `recall`. Noise and a random
                order of updates depend on it.

        Returns:
            A row of the values of `x` for each tick. For a Hamming net or a MaxNet, a row of the
                values of `m` for each step.
        """
        if self.has_maxnet:
            return np.concatenate([values for _, values in self._steps(probe, max(ticks, 2))])
        init = {"x": self._states(probe[None])}
        trace = self.simulator.run_batch({}, ticks, "x", init, range(stream, stream + 1))
        return trace["x"].reshape(ticks, -1)

    def checked(self, probes: object) -> Array:
        """Checks that probes fit this net.

        Args:
            probes: The probes, as for `recall`.

        Returns:
            A row for each probe, with the columns in the order of the net's cells.

        Raises:
            MpsimError: The probes have the wrong size, titles or values.
        """
        shape: tuple[int, ...]
        if self.model == "maxnet":
            rows, shape, place = np.atleast_2d(exact.array(probes)).astype(float), (), None
            if (wrong := np.flatnonzero(((rows < 0) | (rows > 1)).any(axis=-1))).size:
                message = f"row {wrong[0]} has a score outside 0 to 1, which a MaxNet would clip"
                raise MpsimError(message)
        else:
            patterns = Patterns.of(probes)
            rows, shape, place = (
                patterns.in_order_of(self.stored.titles),
                patterns.shape,
                patterns.place,
            )
            is_plain = place is None or (is_pandas(probes) and not patterns.titles)
            if is_plain and rows.shape == self.stored.shape:  # one picture
                return rows.reshape(1, -1)
        is_turned = len(shape) == len(self.stored.shape) == 2 and shape[0] != shape[1]
        if rows.shape[1:] != (self.cells.size,) or (is_turned and shape != self.stored.shape):
            cells = counted(rows.shape[-1], "cell")
            found, own = _in_brackets(shape), _in_brackets(self.stored.shape)
            message = f"a probe has {cells}{found}, and the net has {self.cells.size}{own}"
            raise MpsimError(message, place)
        return rows

    @property
    def _is_discrete(self) -> bool:
        return not self.simulator.netlist.is_graded[self.cells].any()

    @property
    def _is_closed(self) -> bool:
        """Whether `x` is the whole state, which is needed to resume a run or detect a cycle."""
        netlist = self.simulator.netlist
        is_random = any(array.random for array in netlist.ordered)
        has_more_state = is_random or netlist.reach.max() > 1 or netlist.state_names
        return netlist.size == self.cells.size and not has_more_state

    @property
    def _is_bit(self) -> bool:
        return bool(self.simulator.netlist.is_bit[self.cells].all())

    def _states(self, probes: Array) -> Array:
        return ((probes + 1) // 2 if self._is_bit else probes).reshape(-1, *self.cells.shape)

    def _average(self, probes: Array, limit: int | None, first: int) -> list[Recall]:
        ticks, results = limit or SWEEPS, []
        averages = late_averages(self.simulator, self._states(probes), ticks, first)
        for earlier, later in 2 * averages - 1 if self._is_bit else averages:
            mean = (earlier + later) / 2
            state = np.sign(np.where(mean == 0, later, mean)).astype(np.int8)
            is_steady = (np.sign(earlier) == np.sign(later)).all()
            result = self._classified(state, ticks) if is_steady else self._stopped(state, ticks, 0)
            results.append(replace(result, mean=mean))
        return results

    def _relax(self, probes: Array, limit: int | None, first: int) -> list[Recall]:
        netlist = self.simulator.netlist
        dt = float(netlist.settings["dt"][self.cells].min()) if "dt" in netlist.settings else 0
        dt = dt or 1.0
        limit = limit or (_SWEEPS if self._is_discrete else min(int(_TIME / dt), MAX_TICKS))
        is_bit, in_rounds = self._is_bit, self._is_closed and self._is_discrete

        results: dict[int, Recall] = {}
        pending, done = np.arange(len(probes)), 0
        states = self._states(probes)
        while pending.size:
            length = min(max(_FIRST_ROUND, done), limit - done) if in_rounds else limit
            streams = range(first, first + len(states))  # a random order takes only one round
            ends = self.simulator.settle({"x": states}, length + 1, "x", _TOLERANCE * dt, streams)
            states, settled = ends.last["x"], ends.settled
            ticks = (ends.ticks[settled] + done - 1).tolist()
            named = self._all_classified(_signs(states[settled], is_bit), ticks)
            results.update(zip(pending[settled].tolist(), named, strict=True))
            pending, states, done = pending[~settled], states[~settled], done + length

            periods = self._periods(states, min(done, _LONGEST_CYCLE))
            over = (periods > 0) | (done >= limit)
            found = pending[over].tolist(), _signs(states[over], is_bit), periods[over].tolist()
            for k, state, period in zip(*found, strict=True):
                results[k] = self._stopped(state, done, period)
            pending, states = pending[~over], states[~over]
        return [results[k] for k in range(len(probes))]

    def _periods(self, states: Array, longest: int) -> Array:
        """The number of ticks after which each state repeats exactly, or 0 if it does not."""
        periods = np.zeros(len(states), int)
        if not self._is_closed:
            return periods
        step = max(1, 2**22 // (self.cells.size * longest))
        for start in range(0, len(states), step):
            init = {"x": states[start : start + step]}
            x = self.simulator.run_batch(ticks=longest + 1, watch="x", init=init)["x"]
            again = (x[:, 1:] == x[:, :1]).reshape(len(x), longest, -1).all(axis=2)
            periods[start : start + step] = np.where(again.any(axis=1), again.argmax(axis=1) + 1, 0)
        return periods

    def _classified(self, state: Array, ticks: int) -> Recall:
        return self._all_classified(state[None], [ticks])[0]

    def _all_classified(self, states: Array, ticks: list[int]) -> list[Recall]:
        # A state can be spurious only if the stored patterns are known.
        other: tuple[Outcome, None] = ("spurious" if self._outcomes else "settled", None)
        found = (self._outcomes.get(key, other) for key in _keys(states))
        rows = zip(found, ticks, states, strict=True)
        return [Recall(outcome, match, tick, state) for (outcome, match), tick, state in rows]

    def _stopped(self, state: Array, ticks: int, period: int) -> Recall:
        if period == 1:
            return self._classified(state, ticks)
        return Recall("cycle" if period else "unsettled", None, ticks, state, period=period)

    def _run_maxnet(self, probe: Array, limit: int | None) -> Recall:
        """Runs the MaxNet until all of its cells that are above 0 have the same value."""
        count = self.cells.size if self.model == "maxnet" else len(self.stored)
        # A lead grows by 1 + 1/count a step, and floats differ by at least e**-40 of their size.
        limit = limit or 100 * (count + 2)
        for tick, values in self._steps(probe, limit):
            leaders = values == values.max(axis=1, keepdims=True)
            if (over := (leaders | (values == 0)).all(axis=1)).any():
                step = int(over.argmax())
                return self._won(np.flatnonzero(leaders[step]), tick + TICKS_PER_STEP * step)
        return Recall("unsettled", None, limit, np.zeros(self.cells.size, np.int8))

    def _steps(self, probe: Array, limit: int) -> Iterator[tuple[int, Array]]:
        """Yields the values of `m` at every step, in blocks, each with its first tick."""
        simulator, stimulus = self.simulator, {"x": probe[None]}
        simulator.reset()
        simulator.run(stimulus, 1 if self.model == "maxnet" else 2)
        while simulator.tick <= limit:
            tick = simulator.tick
            wanted = min(max(tick, _FIRST_ROUND), 2**20 // simulator.netlist.size)
            length = TICKS_PER_STEP * max(1, wanted // TICKS_PER_STEP)
            yield tick, simulator.run({}, min(length, limit + 1 - tick), "m")["m"][::TICKS_PER_STEP]

    def _won(self, leaders: Array, tick: int) -> Recall:
        if self.model == "maxnet":
            state = np.isin(np.arange(self.cells.size), leaders).astype(np.int8)
        else:  # in a tie, the cells on which the patterns disagree are 0
            rows = self.stored.values[leaders]
            state = rows[0] * (rows == rows[0]).all(axis=0)
        if leaders.size == 1:
            return Recall("stored", int(leaders[0]), tick, state)
        return Recall("tie", None, tick, state, leaders.tolist())


def _keys(states: Array) -> list[bytes]:
    """For each row of signs, a short text that no other row has."""
    packed = np.hstack([np.packbits(states > 0, axis=1), np.packbits(states < 0, axis=1)])
    return np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel().tolist()


def _in_brackets(shape: tuple[int, ...]) -> str:
    return f" ({sized(shape)})" if len(shape) == 2 else ""


def _signs(states: Array, is_bit: bool) -> Array:
    signs = 2 * states - 1 if is_bit else np.sign(states)
    return signs.astype(np.int8, copy=False).reshape(len(states), math.prod(states.shape[1:]))


def recall(
    circuit: Circuit,
    probes: object,
    *,
    ticks: int | None = None,
    engine: str = "auto",
    seed: int = 0,
    patterns: object = None,
    temperature: float | None = None,
) -> list[Recall]:
    """Runs a memory from each probe. To add noise and get scores, use `recall_trials`.

    Args:
        circuit: A Hopfield net, a bistable gradient network, a Hamming net or a MaxNet.
        probes: Anything that `Patterns.of` accepts. For a MaxNet, rows of scores from 0 to 1.
        ticks: Stop a run after this many ticks. The default depends on the model.
        engine: The name of the simulation engine.
        seed: The seed for noisy cells and for a random order of updates. Each probe gets its own
            random draws.
        patterns: For a net that was built by hand, the patterns that it stores.
        temperature: Makes the cells of a Hopfield net noisy. For a trained net it has the scale
            that books use, in which a single pattern is lost above 1. For given weights it has
            the scale of those weights. `Recall` says how such a run is judged.

    Returns:
        One result for each probe.

    Raises:
        MpsimError: The circuit is not a memory, the probes do not fit it, or it cannot have this
            temperature.
    """
    memory = Memory(circuit, engine, seed, patterns=patterns, temperature=temperature)
    return memory.recall(probes, ticks)
