"""Times the prover: small jobs in Python, and large ones as whole commands."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mpsim
from benchmarks.measure import measure, succeeding
from tests.proofs.hard_cases import (
    adder,
    binarized,
    delay,
    delay_line,
    disguised,
    flipped,
    with_trap,
)

PROVED, REFUTED = 0, 1  # exit codes
FUNCTIONS = (".aig", ".bench", ".blif", ".pla")
SEQUENTIAL = "s27.blif"  # it has latches, so it is no function


def timed(wanted: type, *sides: object, **settings: int) -> float:
    began = time.perf_counter()
    if not isinstance(verdict := mpsim.verify(*sides, **settings), wanted):
        sys.exit(f"expected {wanted.__name__}, got {verdict}")
    return time.perf_counter() - began


def command(wanted: int, *words: object) -> float:
    if (found := measure("verify", *words)).code != wanted:
        sys.exit(f"verify {' '.join(map(str, words))}: exit code {found.code}. {found.messages}")
    return found.seconds


def summary(job: str, seconds: dict[str, float]) -> str:
    slowest = ", ".join(f"{n} {seconds[n]:.1f} s" for n in sorted(seconds, key=seconds.get)[:-5:-1])
    return f"{len(seconds)} {job} in {sum(seconds.values()):.1f} s; the slowest are {slowest}"


def small_jobs() -> Iterator[str]:
    jobs = {
        "60 cells against a delay of 60": timed(mpsim.Proved, delay_line(60), delay(60), lag=0),
        "60 cells against a delay of 59": timed(mpsim.Refuted, delay_line(60), delay(59), lag=0),
        "two 32-bit adders": timed(mpsim.Proved, adder("ripple_adder"), adder("adder")),
        "one input in 2**64": timed(
            mpsim.Refuted, adder("ripple_adder"), with_trap(adder("adder"))
        ),
    }
    for job, seconds in jobs.items():
        yield f"{job}: {seconds:.2f} s"


def machines(paths: list[Path], folder: Path) -> Iterator[str]:
    proofs, refutations = {}, {}
    for path in paths:
        net = disguised(mpsim.load(path))
        proofs[path.stem] = timed(mpsim.Proved, net, mpsim.load_machine(path))
        (wrong := folder / path.name).write_text(flipped(path.read_text()))
        refutations[path.stem] = timed(mpsim.Refuted, net, mpsim.load_machine(wrong))
    yield summary("machines proved", proofs)
    yield summary("machines refuted", refutations)


def binarized_nets(jobs: list[tuple[list[int], int, int]], folder: Path) -> Iterator[str]:
    for sizes, flips, wanted in jobs:
        mpsim.save(binarized(sizes, flips), path := folder / "binarized.mp")
        seconds = command(wanted, path, "--never", "bad", "--from", len(sizes) + 1)
        verdict = "refuted" if wanted else "proved"
        yield f"a random net {[*sizes, 1]}, {flips} flips: {verdict} in {seconds:.1f} s"


def robust(logic: Path) -> Iterator[str]:
    for flips, wanted in (1, PROVED), (20, PROVED), (60, REFUTED):
        seconds = command(wanted, logic / "robust.mp", "--never", "bad", "--set", f"flips={flips}")
        yield f"robust.mp, {flips} flips: {'refuted' if wanted else 'proved'} in {seconds:.1f} s"


def beside_abc(logic: Path) -> Iterator[str]:
    for files in ("adder.aig", "adder_best.blif"), ("ctrl.aig", "ctrl_best.blif"):
        seconds, peer = command(PROVED, *(logic / name for name in files)), "is not installed"
        if abc := shutil.which("berkeley-abc"):
            began = time.perf_counter()
            said = subprocess.check_output([abc, "-c", f"cec {' '.join(files)}"], cwd=logic)
            peer = f"{time.perf_counter() - began:.2f} s"
            if b"Networks are equivalent" not in said:
                sys.exit(f"ABC does not prove {files}: {said.decode()}")
        yield f"{' against '.join(files)}: {seconds:.1f} s; ABC {peer}"


def with_a_wrong_weight(net: mpsim.Circuit) -> mpsim.Circuit:
    """The net with one weight raised by 1, such that the simulator sees other outputs."""
    rng, lag = np.random.default_rng(0), mpsim.latency(net)
    stimulus = {name: mpsim.RandomBits(0.5) for name in net.inputs}

    def outputs(circuit: mpsim.Circuit) -> list[object]:
        trace = mpsim.run(circuit, stimulus, ticks=lag + 2_000, seed=0)
        return [trace[name][lag:].tolist() for name in net.outputs]

    while True:
        graph = net.flatten().graph.copy()
        fibers = [fiber for _, _, fiber in graph.edges(data=True)]
        fiber = fibers[rng.integers(len(fibers))]
        fiber["weight"] = fiber.get("weight", 1) + 1
        if outputs(wrong := mpsim.from_graph(graph)) != outputs(net):
            return wrong


def compiled_nets(paths: list[Path], folder: Path) -> Iterator[str]:
    """Each function's compiled net, with its cells renamed, and then with a wrong weight too."""
    seconds: dict[str, dict[str, float]] = {}
    net, renamed, wrong = (folder / f"{name}.mp" for name in ("net", "renamed", "wrong"))
    for path in paths:
        succeeding("compile", path, "-o", net)
        circuit = mpsim.load(net)
        mpsim.save(disguised(circuit), renamed)
        mpsim.save(with_a_wrong_weight(disguised(circuit)), wrong)
        specs = {"function": [path, "--lag", circuit.meta["lag"]], "compiled net": [net]}
        for against, words in specs.items():
            for job, file, wanted in ("proved", renamed, PROVED), ("refuted", wrong, REFUTED):
                found = seconds.setdefault(f"nets {job} against the {against}", {})
                found[path.stem] = command(wanted, file, *words)
    yield from (summary(job, found) for job, found in seconds.items())


def report(is_quick: bool) -> Iterator[str]:
    corpus = Path(os.environ.get("MPSIM_CORPUS", "."))
    yield from small_jobs()
    with tempfile.TemporaryDirectory() as name:
        folder, logic = Path(name), corpus / "logic"
        if is_quick:
            yield from binarized_nets([([100, 11], 20, REFUTED)], folder)
            return
        jobs = [([784, 101], 5, PROVED), ([784, 101], 40, REFUTED), ([784, 100, 31], 5, PROVED)]
        yield from binarized_nets(jobs, folder)
        if tables := sorted(corpus.glob("kiss2/*.kiss2")):
            yield from machines(tables, folder)
        if logic.is_dir():
            yield from robust(logic)
            yield from beside_abc(logic)
            paths = [p for p in logic.iterdir() if p.suffix in FUNCTIONS and p.name != SEQUENTIAL]
            yield from compiled_nets(sorted(paths), folder)
