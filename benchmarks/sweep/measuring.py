"""Times one net of the sweep: on `auto`, on each engine, and in the plain loop.

All times are warm: the engines are compiled and set up, and `auto` has made its choice.
"""

import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import numpy as np

import mpsim
from benchmarks.peers.plain_loop import Arrays, PlainLoop
from benchmarks.sweep.cases import Case, draw_drive, draw_net
from benchmarks.timing import timed
from mpsim.circuit.netlist import Netlist
from mpsim.engines.catalogue import SPECS, EngineSpec

_SECONDS = 0.03  # that one repeat should take, at least
_LEAST_TICKS = 40  # after the longest delay
_MOST_DRIVE = 2**24  # values
_MOST_SET_UP = 5e9  # nanoseconds
_LONGEST_WARM_UP = 12  # seconds
_HOPELESS = 4  # an engine that takes this many times as long as `auto` is timed only once

# From inputs by stream, tick and column: the outputs likewise, and the seconds taken.
Runner = Callable[[np.ndarray], tuple[np.ndarray, float]]


class Outcome(NamedTuple):
    case: Case
    activity: float
    chosen: str  # by `auto`
    method: str  # of the loop
    seconds: dict[str, float]  # for a tick of `auto`, of the `loop` and of each engine

    @property
    def best(self) -> str:
        return min(self.seconds.keys() - {"auto", "loop"}, key=self.seconds.__getitem__)

    def ratio(self, peer: str) -> float:
        return self.seconds[peer] / self.seconds["auto"]


def measure(case: Case, rng: np.random.Generator, repeats: int) -> Outcome:
    circuit, net = draw_net(rng, case)
    least = _LEAST_TICKS + case.delay
    drive = draw_drive(
        rng, case, net.inputs, max(_MOST_DRIVE // (case.streams * net.inputs), least)
    )
    loop, auto = _quickest_loop(net, drive[:, :least]), mpsim.Simulator(circuit)
    runners = {"loop": loop.run, "auto": _runner(auto, case.streams)}
    for spec in filter(lambda spec: _is_worth_trying(spec, auto.netlist, case), SPECS.values()):
        # Where streams run one after the other, two of them tell the time of all.
        streams = case.streams if spec.batch else min(case.streams, 2)
        runners[spec.name] = _runner(mpsim.Simulator(auto.netlist, spec.name), streams)
    set_up = max(run(drive[:, :2])[1] for run in runners.values())
    _warm_up(auto, drive, min(6 * set_up, _LONGEST_WARM_UP))

    first = {name: _long_enough(run, drive, least) for name, run in runners.items()}
    times = {name: [seconds / trace.shape[1]] for name, (trace, seconds) in first.items()}
    for name, (trace, _) in first.items():
        _check(trace, first["loop"][0], name, case)
    close = [name for name in runners if times[name][0] < _HOPELESS * times["auto"][0]]
    for _ in range(repeats - 1):
        drive = np.roll(drive, 1, axis=2)  # a new stimulus, which no table has seen
        for name in close:
            ticks = first[name][0].shape[1]
            times[name].append(runners[name](drive[:, :ticks])[1] / ticks)

    sample = PlainLoop(net._replace(outputs=np.arange(min(case.cells, 10_000))), loop.method)
    activity = (sample.run(drive[:1, : 2 * least])[0][:, least // 2 :] != 0).mean()
    seconds = {name: median(found) for name, found in times.items()}
    return Outcome(case, activity, auto.engine, loop.method, seconds)


def _runner(simulator: mpsim.Simulator, streams: int) -> Runner:
    def run(drive: np.ndarray) -> tuple[np.ndarray, float]:
        if len(drive) > 1:
            trace, seconds = timed(simulator.run_batch, {"x": drive[:streams]})
            return trace.table, seconds * len(drive) / streams
        simulator.reset()
        trace, seconds = timed(simulator.run, {"x": drive[0]})
        return trace.table[None], seconds

    return run


def _quickest_loop(net: Arrays, drive: np.ndarray) -> PlainLoop:
    loops = [PlainLoop(net, method) for method in PlainLoop.methods(net, len(drive))]
    return min(loops, key=lambda loop: loop.run(drive)[1]) if loops[1:] else loops[0]


def _is_worth_trying(spec: EngineSpec, netlist: Netlist, case: Case) -> bool:
    """On a large net, the reference takes minutes to run, and the packed engine to set up."""
    if not (spec.single or case.streams > 1) or spec.unsupported(netlist):
        return False
    if spec.name == "reference":
        return netlist.fibers.size < 100
    return spec.name != "packed" or spec.costs[0](netlist, case.streams).set_up < _MOST_SET_UP


def _warm_up(auto: mpsim.Simulator, drive: np.ndarray, seconds: float) -> None:
    """`auto` sets an engine up only when that pays.

    So one stream begins a very long run, until the engine stays the same. A batch is repeated for
    longer than any set-up takes.
    """
    began, ticks, engine = time.perf_counter(), _LEAST_TICKS, auto.engine
    if len(drive) == 1:
        for _ in auto.stream({"x": mpsim.RandomBits(drive[0, :10_000].mean())}, 10**12):
            if auto.engine != engine:
                began, engine = time.perf_counter(), auto.engine
            if auto.tick > 100 and time.perf_counter() > began + 0.3:
                return
    while time.perf_counter() < began + max(seconds, 0.2):
        ticks *= 1 + (timed(auto.run_batch, {"x": drive[:, :ticks]})[1] < _SECONDS)
        ticks = min(ticks, drive.shape[1])


def _long_enough(run: Runner, drive: np.ndarray, ticks: int) -> tuple[np.ndarray, float]:
    """A run of so many ticks that the time of a call hardly counts."""
    while True:
        trace, seconds = run(drive[:, :ticks])
        if seconds > _SECONDS or ticks >= drive.shape[1]:
            return trace, seconds
        ticks = int(ticks * min(1.5 * _SECONDS / seconds, 100))


def _check(ours: np.ndarray, theirs: np.ndarray, name: str, case: Case) -> None:
    """Rounding differences grow in a chaotic net, so only the first graded values are compared."""
    is_exact = ours.dtype.kind == "i" and case.kind != "leaky"
    ticks = min(ours.shape[1], theirs.shape[1] if is_exact else 6)
    if not np.allclose(ours[:, :ticks], theirs[: len(ours), :ticks], rtol=0, atol=1e-7):
        raise SystemExit(f"the traces of `{name}` and the loop differ on: {case}")
