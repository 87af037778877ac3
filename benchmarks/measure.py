"""The time and peak memory of a whole mpsim process."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A process inherits the peak of its parent, so each is started from a small one.
_PARENT = """
import json, resource, subprocess, sys, time
cap, patience, *words = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))
began = time.perf_counter()
try:
    done = subprocess.run(
        [sys.executable, "-m", "mpsim", *words],
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, timeout=float(patience),
    )
    ending = done.returncode, done.stderr
except subprocess.TimeoutExpired:
    ending = -1, "it was stopped"
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
print(json.dumps([time.perf_counter() - began, peak, *ending]))
"""


class Measure(NamedTuple):
    seconds: float
    mebibytes: int
    code: int
    messages: str


def measure(
    *words: object, folder: Path | str = ".", cap: int = -1, patience: int = 600
) -> Measure:
    """`cap` is the most bytes of address space."""
    command = [sys.executable, "-c", _PARENT, *map(str, (cap, patience, *words))]
    return Measure(*json.loads(subprocess.check_output(command, cwd=folder)))


def succeeding(*words: object, folder: Path | str = ".") -> Measure:
    found = measure(*words, folder=folder)
    if found.code != 0:
        sys.exit(f"mpsim {words[0]} failed: {found.messages}")
    return found
