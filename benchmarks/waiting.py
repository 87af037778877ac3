"""Times the whole commands for which a user may have to wait, each beside a quicker case."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import mpsim
from benchmarks import flat
from benchmarks.timing import shown, timed
from mpsim.engines.shared.threads import cores
from mpsim.experiments.mnist import load_digits

Pair = tuple[float, float]  # the seconds of the slow case, and of the quick one


def seconds(*words: object, checkout: Path | None = None, **environment: object) -> float:
    """The time of a command. With `checkout`, it uses the code in that folder."""
    command = [sys.executable, "-m", "mpsim", *map(str, words)]
    settings = os.environ | {name: str(value) for name, value in environment.items()}
    run = partial(subprocess.run, env=settings, cwd=checkout, capture_output=True, check=True)
    return timed(run, command)[1]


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


def check_flat(sort: str, against: Path | None, folder: Path, size: float) -> Pair:
    lines = round(size * 200_000)
    whole, half = folder / "whole.mp", folder / "half.mp"
    whole.write_text(flat.source(sort, lines))
    half.write_text(flat.source(sort, lines // 2))
    return seconds("check", whole), seconds("check", whole if against else half, checkout=against)


def load_life(folder: Path, size: float) -> float:
    """The board has `size` times as many squares as 256 x 256, and 35% of them are alive."""
    side = round(256 * size**0.5)
    alive = np.random.default_rng(0).choice(side**2, round(23_000 * size), replace=False)
    start = [list(divmod(square, side)) for square in alive.tolist()]
    text = mpsim.examples()["std/life.mp"].read_text(encoding="utf-8")
    head = f"circuit life(rows = {side}, columns = {side}, start = {start}) {{"
    (folder / "life.mp").write_text(re.sub(r"(?m)^circuit life.*", head, text), encoding="utf-8")
    return timed(mpsim.load, folder / "life.mp")[1]


def life(folder: Path, size: float) -> Pair:
    load_life(folder, 0.01)  # the imports are not timed
    return load_life(folder, size), load_life(folder, size / 2)


Job = tuple[Callable[[Path, float], Pair], str, str]


def flat_jobs(against: Path | None) -> dict[str, Job]:
    other = "the other checkout" if against else "half as many lines"
    return {
        f"check-{sort}": (
            partial(check_flat, sort, against),
            f"`check` of flat {sort}",
            other,
        )
        for sort in flat.SORTS
    }


JOBS: dict[str, Job] = {
    "cache": (empty_cache, "the 16-bit counter with an empty cache", "the second run"),
    "busy": (busy, "`train bgn` while all cores are busy", "the same with one BLAS thread"),
    "hebb": (hebb, "`train bgn --rule hebb`", "the default rule"),
    "life": (life, "loading `life.mp` with a long list in `start`", "half as many squares"),
    **flat_jobs(None),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(JOBS)}; by default all")
    parser.add_argument("--size", type=float, default=1, help="multiplies the size of each job")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--against", type=Path, help="another checkout, for the `check-` jobs")
    options = parser.parse_args()
    if options.against and not (options.against / "mpsim/__main__.py").is_file():
        parser.error(f"{options.against} is not a checkout of mpsim")
    if strange := set(options.names) - JOBS.keys():
        parser.error(f"no job is named {', '.join(strange)}")
    print("| job | time | compared with | multiple |\n|---|---|---|---|")
    for name in options.names or JOBS:
        measure, job, other = (JOBS | flat_jobs(options.against))[name]
        pairs = []
        for _ in range(options.repeats):
            with tempfile.TemporaryDirectory() as folder:
                pairs.append(measure(Path(folder), options.size))
        slow, quick = map(median, zip(*pairs, strict=True))
        print(f"| {job} | {shown(slow)} | {other}: {shown(quick)} | **{slow / quick:.2g}** |")


if __name__ == "__main__":
    main()
