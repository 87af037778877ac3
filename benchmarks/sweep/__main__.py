"""Compares `auto` with a plain loop and with every engine, on many random nets.

All times are warm: the engines are compiled and set up, and `auto` has made its choice.
"""

import argparse
import time
from collections.abc import Callable
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np

import mpsim
from benchmarks.peers.plain_loop import Arrays, PlainLoop
from benchmarks.sweep.cases import Case, draw_case, draw_drive, draw_net
from benchmarks.timing import shown, timed
from mpsim.circuit.netlist import Netlist
from mpsim.engines.catalogue import SPECS, EngineSpec

_SECONDS = 0.03  # that one repeat of the quickest should take
_MOST_SET_UP = 5e9  # nanoseconds
_MOST_DRIVE = 2**25
_HOPELESS = 5  # an engine that is this many times as slow as `auto` is not timed again


class Outcome(NamedTuple):
    case: Case
    activity: float
    chosen: str
    method: str
    seconds: dict[str, float]  # for a tick of `auto`, of the `loop` and of each engine

    @property
    def best(self) -> str:
        return min(self.seconds.keys() - {"auto", "loop"}, key=self.seconds.__getitem__)

    @property
    def to_loop(self) -> float:
        return self.seconds["loop"] / self.seconds["auto"]

    @property
    def to_best(self) -> float:
        return self.seconds[self.best] / self.seconds["auto"]

    def row(self, number: int) -> str:
        loop, best = f"{self.to_loop:.3g} ({self.method})", f"{self.to_best:.2f} ({self.best})"
        auto = f"{shown(self.seconds['auto'])} ({self.chosen})"
        return f"| {number} | {self.case} | {self.activity:.1%} | {auto} | {loop} | {best} |"


HEADER = "| case | net | activity | `auto`, a tick | to the loop | to the best engine |"
HEADER += "\n" + "|---" * 6 + "|"
Runner = Callable[[np.ndarray], tuple[np.ndarray, float]]


def _runner(simulator: mpsim.Simulator) -> Runner:
    def run(drive: np.ndarray) -> np.ndarray:
        if len(drive) > 1:
            return simulator.run_batch({"x": drive}).table
        simulator.reset()
        return simulator.run({"x": drive[0]}).table[None]

    return lambda drive: timed(run, drive)


def _quickest_loop(net: Arrays, drive: np.ndarray) -> PlainLoop:
    loops = [PlainLoop(net, method) for method in PlainLoop.methods(net, len(drive))]
    return min(loops, key=lambda loop: min(loop.run(drive)[1] for _ in range(2)))


def _is_worth_trying(spec: EngineSpec, netlist: Netlist, streams: int) -> bool:
    """The reference and the packed engine can take minutes to run or to set up a large net."""
    if spec.unsupported(netlist) or not (spec.takes_stream(False) or streams > 1):
        return False
    if spec.name == "reference":
        return netlist.fibers.size * streams < 200
    return spec.name != "packed" or spec.costs[0](netlist, streams).set_up < _MOST_SET_UP


def _begin_long_run(simulator: mpsim.Simulator, rate: float) -> None:
    """`auto` sets an engine up only for a job that repays it, so it is promised a long one."""
    began = time.perf_counter()
    for _ in simulator.stream({"x": mpsim.RandomBits(rate)}, 10**12):
        if simulator.tick > 200 and time.perf_counter() - began > 0.3:
            return


def _check(ours: np.ndarray, theirs: np.ndarray, name: str, case: Case) -> None:
    """Rounding differences grow in a chaotic net, so only the first graded values are compared."""
    is_exact = ours.dtype.kind == "i" and case.kind != "leaky"
    ticks = min(ours.shape[1], theirs.shape[1] if is_exact else 6)
    if not np.allclose(ours[:, :ticks], theirs[:, :ticks], rtol=0, atol=1e-7):
        raise SystemExit(f"the traces of `{name}` and the loop differ on: {case}")


def measure(case: Case, rng: np.random.Generator, repeats: int) -> Outcome:
    circuit, net = draw_net(rng, case)
    short = draw_drive(rng, case, net.inputs, 10 + 2 * case.delay)
    loop, auto = _quickest_loop(net, short), mpsim.Simulator(circuit)
    sample = net._replace(outputs=np.arange(min(case.cells, 10_000)))
    trace = PlainLoop(sample, "product").run(
        draw_drive(rng, case._replace(streams=1), net.inputs, 60)
    )
    runners, set_up = {"loop": loop.run, "auto": _runner(auto)}, 0.0
    for name, spec in SPECS.items():
        if _is_worth_trying(spec, auto.netlist, case.streams):
            runners[name] = _runner(mpsim.Simulator(auto.netlist, name))
            set_up = max(set_up, runners[name](short[:16, :2])[1])

    if case.streams == 1:
        _begin_long_run(auto, short.mean())
    runners["auto"](short)
    most = max(_MOST_DRIVE // (case.streams * net.inputs), short.shape[1])
    drive = short
    while (seconds := runners["auto"](drive)[1]) < _SECONDS / 2 and drive.shape[1] < most:
        ticks = min(int(drive.shape[1] * _SECONDS / seconds), most)
        drive = draw_drive(rng, case, net.inputs, ticks)
    spent = 0.0
    while case.streams > 1 and spent < min(3 * set_up, 3):
        spent += runners["auto"](drive)[1]

    # A slow one runs fewer ticks, but never so few that the cost of a call would count.
    pace = {name: run(short)[1] / short.shape[1] for name, run in runners.items() if name == "loop"}
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(repeats):
        drive = draw_drive(rng, case, net.inputs, drive.shape[1])
        for name, run in runners.items():
            if name not in pace and name != "auto":
                pace[name] = run(short)[1] / short.shape[1]
            if times[name] and name != "loop" and times[name][0] > _HOPELESS * times["auto"][0]:
                continue
            ticks = max(int(4 * _SECONDS / pace.get(name, 1e-12)), short.shape[1])
            found, seconds = run(drive[:, :ticks])
            pace[name] = seconds / found.shape[1] if name != "auto" else 1e-12
            times[name].append(seconds / found.shape[1])
            if name == "loop":
                wanted = found
            else:
                _check(found, wanted, name, case)
    medians = {name: median(found) for name, found in times.items()}
    return Outcome(case, (trace[0][:, 30:] != 0).mean(), auto.engine, loop.method, medians)


def summary(outcomes: dict[int, Outcome]) -> list[str]:
    lines = []
    for title, ratio in (
        ("the loop", Outcome.to_loop.fget),
        ("the best engine", Outcome.to_best.fget),
    ):
        order = sorted(outcomes, key=lambda number: ratio(outcomes[number]))
        mean = geometric_mean(map(ratio, outcomes.values()))
        lines += ["", f"The worst ratios to {title}; the geometric mean is {mean:.3g}.", "", HEADER]
        lines += [outcomes[number].row(number) for number in order[:5]]
    wins = [outcome.best for outcome in outcomes.values()]
    counts = ", ".join(f"{name} {wins.count(name)}" for name in SPECS)
    return [*lines, "", f"The best engine was: {counts}."]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, help="the cases to run; by default all")
    parser.add_argument("--cases", type=int, default=150, help="how many there are")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most-cells", type=int, default=10**6)
    parser.add_argument("--repeats", type=int, default=3)
    options, outcomes = parser.parse_args(), {}
    print(HEADER)
    for number in options.numbers or range(options.cases):
        rng = np.random.default_rng([options.seed, number])
        outcomes[number] = measure(draw_case(rng, options.most_cells), rng, options.repeats)
        print(outcomes[number].row(number), flush=True)
    print(*summary(outcomes), sep="\n")


if __name__ == "__main__":
    main()
