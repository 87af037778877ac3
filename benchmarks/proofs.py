"""Times the prover."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import mpsim
from tests.proofs.hard_cases import adder, delay, delay_line, disguised, flipped, with_trap


def timed(wanted: type, *sides: object, **settings: int) -> float:
    began = time.perf_counter()
    if not isinstance(verdict := mpsim.verify(*sides, **settings), wanted):
        sys.exit(f"expected {wanted.__name__}, got {verdict}")
    return time.perf_counter() - began


def report(machines: list[Path]) -> Iterator[str]:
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
    proofs, refutations = {}, {}
    for path in machines:
        net = disguised(mpsim.load(path))
        proofs[path.stem] = timed(mpsim.Proved, net, mpsim.load_machine(path))
        with tempfile.TemporaryDirectory() as folder:
            (wrong := Path(folder, path.name)).write_text(flipped(path.read_text()))
            refutations[path.stem] = timed(mpsim.Refuted, net, mpsim.load_machine(wrong))
    for what, seconds in {"proved": proofs, "refuted": refutations}.items() if proofs else ():
        slowest = ", ".join(
            f"{n} {seconds[n]:.1f} s" for n in sorted(seconds, key=seconds.get)[:-5:-1]
        )
        total = f"{len(seconds)} machines {what} in {sum(seconds.values()):.1f} s"
        yield f"{total}; the slowest are {slowest}"
