"""Times mpsim beside the other ways to run the same circuits, and prints the ratios.

It installs the peers on first use, and keeps their builds in the user's cache folder.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import (
    annealing,
    attractors,
    floats,
    learning,
    life,
    nets,
    processes,
    proofs,
    smallest,
    synthesis,
    timing,
    workloads,
)
from benchmarks.peers.scipy_loop import SciPy
from benchmarks.peers.spiking import Brian2, SuperNeuroMAT
from benchmarks.peers.verilator import Verilator

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help="the workloads to run; by default all")
parser.add_argument("--size", type=float, default=1, help="multiplies the size of each circuit")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--engine", default="auto")
parser.add_argument("--quick", action="store_true", help="small and short, only to see it work")
parser.add_argument("--without", nargs="*", default=[], metavar="PEER", help="leave these out")
options = parser.parse_args()
repeats, share = (1, 0.02) if options.quick else (5, 1)
corpus = Path(os.environ.get("MPSIM_CORPUS", "."), "kiss2")


def sized(count: int, least: int = 2) -> int:
    return max(least, round(count * options.size * share))


def long(ticks: int) -> int:
    return max(100, int(ticks * share))


def net(name: str, build: Callable[[], workloads.Workload], **ticks: int) -> str:
    """`ticks` names the peers. Those left out take too long to build or run at this size."""
    kinds = {kind.__name__: kind for kind in (SciPy, Verilator, Brian2, SuperNeuroMAT)}
    chosen = [peer for peer in ticks if peer not in options.without]
    chosen = chosen[:1] if options.quick and name != "small" else chosen
    return nets.compare(
        f"{name}, a tick",
        build(),
        {kinds[peer]: long(ticks[peer]) for peer in chosen},
        repeats,
        options.engine,
    )


def real(name: str) -> str:
    if not (path := corpus / f"{name}.kiss2").exists():
        return f"| {name} | left out: MPSIM_CORPUS has no {path.name} |"
    return net(
        name,
        lambda: workloads.kiss2(path, long(10**6)),
        SciPy=5_000,
        Brian2=20_000,
    )


def game_of_life(rng: np.random.Generator, side: int, ticks: int) -> str:
    """A larger board runs for fewer ticks if its trace would take more than 256 MiB."""
    side = sized(side, 16)
    return life.compare(rng, side, long(min(ticks, 2**28 // side**2)), repeats, options.engine)


def anneal(rng: np.random.Generator, streams: int, is_first: bool = False) -> str:
    sizes = sized(2_000, 200), streams, long(1_000)
    return annealing.compare(rng, *sizes, repeats, options.engine, is_first)


def with_floats(rng: np.random.Generator, kind: str) -> str:
    return floats.compare(rng, kind, sized(20_000, 200), long(2_000), repeats, options.engine)


JOBS: dict[str, Callable[[np.random.Generator], str]] = {
    "small": lambda rng: net(
        "small",
        lambda: workloads.machine(rng, sized(8, 4), 2, long(10**7)),
        SciPy=50_000,
        Verilator=10**7,
        Brian2=100_000,
        SuperNeuroMAT=20_000,
    ),
    "machine": lambda rng: net(
        "machine",
        lambda: workloads.machine(rng, sized(2_000), 8, long(10**6)),
        SciPy=10_000,
        Brian2=20_000,
        SuperNeuroMAT=1_000,
    ),
    "sparse": lambda rng: net(
        "sparse",
        lambda: workloads.sparse(rng, sized(100_000), long(5_000)),
        SciPy=5_000,
        Brian2=1_000,
    ),
    "busy": lambda rng: net(
        "busy",
        lambda: workloads.busy(rng, sized(10_000), long(20_000)),
        SciPy=10_000,
        Verilator=20_000,
        Brian2=2_000,
        SuperNeuroMAT=1_000,
    ),
    "integrate": lambda rng: net(
        "integrate",
        lambda: workloads.integrating(rng, sized(100_000), long(5_000)),
        SciPy=2_000,
        Brian2=2_000,
        SuperNeuroMAT=200,
    ),
    "leaky": lambda rng: net(
        "leaky",
        lambda: workloads.integrating(rng, sized(100_000), long(5_000), leak=0.1),
        SciPy=2_000,
        Brian2=2_000,
    ),
    "batch": lambda rng: net(
        "batch", lambda: workloads.batch(rng, sized(1_000), 4_096, long(1_000)), SciPy=1_000
    ),
    "floats": lambda rng: with_floats(rng, "step"),
    "sigmoid": lambda rng: with_floats(rng, "sigmoid"),
    "step": lambda _: net("step", lambda: workloads.steps(sized(20_000, 200)), SciPy=20_000),
    "recall": lambda rng: learning.recall(rng, sized(1_024, 64), long(1_000), repeats),
    "perceptron": lambda rng: learning.perceptron(rng, sized(20_000, 2_000), repeats),
    "backpropagation": lambda rng: learning.backpropagation(rng, sized(32, 8), 5_000, repeats),
    "start": lambda _: processes.start(repeats),
    "tbk": lambda _: real("tbk"),
    "s298": lambda _: real("s298"),
    "life": lambda rng: game_of_life(rng, 256, 2_000),
    "life-small": lambda rng: game_of_life(rng, 64, 5_000),
    "annealing": lambda rng: anneal(rng, 64),
    "annealing-one": lambda rng: anneal(rng, 1),
    "annealing-first": lambda rng: anneal(rng, 1, is_first=True),
    "bgn": lambda _: learning.bgn(sized(100), repeats),
}

names = options.names or [*JOBS, "growth", "attractors", "smallest", "proofs", "synthesis"]
if strange := set(names) - {*JOBS, "growth", "attractors", "smallest", "proofs", "synthesis"}:
    parser.error(f"no workload is named {', '.join(strange)}")
print(timing.HEADER)
for name in (name for name in names if name in JOBS):
    print(JOBS[name](np.random.default_rng(options.seed)), flush=True)
if "growth" in names:
    print("", *processes.growth(share), sep="\n", flush=True)
if "attractors" in names:
    print("", *attractors.report(options.seed, options.quick), sep="\n", flush=True)
if "smallest" in names:
    machines = [] if options.quick else sorted(corpus.glob("*.kiss2"))
    print("", flush=True)
    for line in smallest.report(machines, 3 if options.quick else 7):
        print(line, flush=True)
if "proofs" in names:
    print("", *proofs.report(options.quick), sep="\n")
if "synthesis" in names:
    print()
    for line in synthesis.report(corpus.with_name("logic"), options.quick):
        print(line, flush=True)
