"""What only a whole process shows: start-up, peak memory, and growth with size."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mpsim
from benchmarks import workloads
from benchmarks.measure import succeeding
from benchmarks.timing import Times, shown, timed
from mpsim.experiments.mnist import load_digits

SCALER = str(mpsim.examples()["basics/scaler.mp"])


def start(repeats: int) -> str:
    commands = {
        "mpsim": ["-m", "mpsim", "run", SCALER, "-i", "s=1101111"],
        "import numpy": ["-c", "import numpy"],
    }
    times = Times()
    for _ in range(4 * repeats):
        for name, words in commands.items():
            times[name].append(timed(subprocess.check_output, [sys.executable, *words])[1])
    return times.row("start, in all")


def _measured(what: str, *words: object) -> str:
    found = succeeding(*words)
    return f"| {what} | {shown(found.seconds)} | {found.mebibytes:,} MiB |"


def growth(share: float) -> Iterator[str]:
    yield "| whole process | time | peak memory |\n|---|---|---|"
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        net, trace = Path(folder, "net.mp"), Path(folder, "trace.csv")
        for kind, cells in (("sparse", 100_000), ("busy", 10_000)):
            for size, lengths in ((cells, (10_000, 100_000)), (10 * cells, (10_000,))):
                size = int(size * share)
                mpsim.save(getattr(workloads, kind)(rng, size, 0).circuit, net)
                for ticks in (int(length * share) for length in lengths):
                    run = "run", net, "-i", "x=random:0.5", "--ticks", ticks, "-o", trace
                    yield _measured(f"{kind}, {size:,} cells, {ticks:,} ticks", *run)
        for ticks in (int(length * share) for length in (10**7, 10**8)):
            run = "run", SCALER, "-i", "s=random:0.5", "--ticks", ticks, "-o", trace
            yield _measured(f"the scaler, {ticks:,} ticks to a CSV file", *run)
        digits = Path(folder, "digits.npy")
        np.save(digits, load_digits()[: max(int(100 * share), 2)])
        yield _measured("`train bgn` on the digits", "train", "bgn", digits, "-o", net)
        yield _measured("`recall` of them from noise", "recall", net, digits, "--noise", 0.2)
