"""Times the whole commands for which a user may have to wait, each beside a quicker case."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np

import mpsim
from benchmarks.timing import shown, timed
from mpsim.engines.shared.threads import cores
from mpsim.experiments.mnist import load_digits

Pair = tuple[float, float]  # the seconds of the slow case, and of the quick one


def seconds(*words: object, **environment: object) -> float:
    command = [sys.executable, "-m", "mpsim", *map(str, words)]
    settings = os.environ | {name: str(value) for name, value in environment.items()}
    return timed(lambda: subprocess.run(command, env=settings, capture_output=True, check=True))[1]


def empty_cache(folder: Path, size: float) -> Pair:
    run = "run", mpsim.examples()["basics/counter.mp"], "--set", "bits=16", "-o", folder / "a.csv"
    stimulus = "-i", "pulse=random:0.5", "--ticks", round(size * 10**6)
    cache = folder / "cache"
    first = seconds(*run, *stimulus, NUMBA_CACHE_DIR=cache)
    return first, seconds(*run, *stimulus, NUMBA_CACHE_DIR=cache)


def training(folder: Path, size: float) -> tuple[object, ...]:
    np.save(folder / "digits.npy", load_digits()[: max(round(100 * size), 2)])
    return "train", "bgn", folder / "digits.npy", "-o", folder / "net.mp"


@contextmanager
def busy_cores() -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores())]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def busy(folder: Path, size: float) -> Pair:
    words = training(folder, size)
    with busy_cores():
        return seconds(*words), seconds(*words, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)


def hebb(folder: Path, size: float) -> Pair:
    words = training(folder, size)
    return seconds(*words, "--rule", "hebb"), seconds(*words)


JOBS: dict[str, tuple[Callable[[Path, float], Pair], str, str]] = {
    "cache": (empty_cache, "the 16-bit counter with an empty cache", "the second run"),
    "busy": (busy, "`train bgn` while all cores are busy", "the same with one BLAS thread"),
    "hebb": (hebb, "`train bgn --rule hebb`", "the default rule"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(JOBS)}; by default all")
    parser.add_argument("--size", type=float, default=1, help="multiplies the size of each job")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if strange := set(options.names) - JOBS.keys():
        parser.error(f"no job is named {', '.join(strange)}")
    print("| job | time | compared with | multiple |\n|---|---|---|---|")
    for name in options.names or JOBS:
        measure, job, other = JOBS[name]
        pairs = []
        for _ in range(options.repeats):
            with tempfile.TemporaryDirectory() as folder:
                pairs.append(measure(Path(folder), options.size))
        slow, quick = map(median, zip(*pairs, strict=True))
        print(f"| {job} | {shown(slow)} | {other}: {shown(quick)} | **{slow / quick:.2g}** |")


if __name__ == "__main__":
    main()
