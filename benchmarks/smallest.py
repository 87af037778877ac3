"""Counts the cells that the search for the smallest net finds."""

import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import mpsim
from mpsim.errors import counted
from tests.synthesis.cases import function_of

TIMEOUT = 10


def report(machines: list[Path], most_bits: int) -> Iterator[str]:
    for bits in range(2, most_bits + 1):
        began = time.perf_counter()
        found = mpsim.smallest_net(function_of(bits, lambda gates, x: [gates.parity(x)]))
        yield _line(f"parity of {bits} bits", found, time.perf_counter() - began)
    shares = []
    for path in machines:
        machine, began = mpsim.load_machine(path), time.perf_counter()
        found = mpsim.smallest_net(machine, timeout=TIMEOUT)
        seconds, canonical = time.perf_counter() - began, mpsim.compile(machine).cell_count
        if not isinstance(verdict := mpsim.verify(found.circuit, machine, lag=2), mpsim.Proved):
            sys.exit(f"{path.name}: {verdict.summary()}")
        shares.append(found.circuit.cell_count / canonical)
        yield _line(f"{path.stem}, with {canonical} canonical cells", found, seconds)
    if shares:
        mean = statistics.geometric_mean(shares)
        yield f"{len(shares)} machines, each proved: {mean:.2f} of the canonical cells"


def _line(name: str, found: mpsim.Smallest, seconds: float) -> str:
    least = ", and fewer are impossible" * found.is_minimal
    return f"{name}: {counted(found.circuit.cell_count, 'cell')} in {seconds:.1f} s{least}"
