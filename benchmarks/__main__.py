"""Times the event engine beside a SciPy loop, and checks that their traces are the same."""

import argparse
import resource
import subprocess
import sys
import time
from statistics import median

import numpy as np

import mpsim
from benchmarks.scipy_loop import SciPyLoop
from benchmarks.workloads import WORKLOADS

PEER_TICKS = 20_000  # the peer's time a tick is steady, and the full run would take it minutes


def compare(name: str, repeats: int, share: float) -> str:
    rng = np.random.default_rng(0)
    began = time.perf_counter()
    workload = WORKLOADS[name](rng)
    ticks = int(workload.ticks * share)
    simulator = mpsim.Simulator(workload.circuit, "event")
    sample = simulator.run(workload.stimulus(rng, 300), watch="*")
    set_up = time.perf_counter() - began
    peer = SciPyLoop(workload.circuit)
    peer.tune(workload.stimulus(rng, 300))

    ours, theirs = [], []
    for _ in range(repeats):
        stimulus = workload.stimulus(rng, ticks)
        simulator.reset()
        began = time.perf_counter()
        trace = simulator.run(stimulus)["y"]
        ours.append((time.perf_counter() - began) / len(trace))
        began = time.perf_counter()
        wanted = peer.run(stimulus, PEER_TICKS)
        theirs.append((time.perf_counter() - began) / len(wanted))
        if not np.array_equal(trace[: len(wanted)], wanted) or not wanted.any():
            sys.exit(f"{name}: the traces differ, or are silent")
    times = f"{median(ours) * 1e6:.3f} | {median(theirs) * 1e6:.1f}"
    ratio = median(theirs) / median(ours)
    return f"| {name} | {sample.table[200:].mean():.2%} | {set_up:.1f} | {times} | {ratio:.1f} |"


def peak_memory(name: str, ticks: int) -> None:
    rng = np.random.default_rng(0)
    workload = WORKLOADS[name](rng)
    mpsim.Simulator(workload.circuit, "event").run(workload.stimulus(rng, ticks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name}, {ticks:,} ticks: the process peaks at {peak} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--quick", action="store_true", help="one short repeat, to see it work")
    parser.add_argument("--memory", type=int, metavar="TICKS", help="report only peak memory")
    options = parser.parse_args()
    if options.memory:
        peak_memory(options.workloads[0], options.memory)
        return
    # First, because a child process inherits the peak of its parent.
    for ticks in () if options.quick else (5_000, 50_000):
        subprocess.run(
            [sys.executable, "-m", "benchmarks", "sparse", f"--memory={ticks}"], check=True
        )
    print("| workload | active | set-up, s | event, µs a tick | SciPy, µs a tick | ratio |")
    print("|---|---|---|---|---|---|")
    for name in options.workloads:
        print(compare(name, *((1, 0.01) if options.quick else (5, 1))), flush=True)


main()
