"""Compiles public logic benchmarks, and compares the nets with those of threABC."""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import mpsim
from benchmarks.measure import succeeding


def report(folder: Path, quick: bool) -> Iterator[str]:
    """`threabc.csv` in the folder has the columns `file`, `gates` and `levels`."""
    if not (figures := folder / "threabc.csv").exists():
        yield f"synthesis is left out: MPSIM_CORPUS has no {folder.name}/{figures.name}"
        return
    rows = list(csv.DictReader(figures.read_text().splitlines()))
    yield "| circuit | cells | threABC's gates | lag | threABC's levels | seconds | MiB |"
    yield "|---|---|---|---|---|---|---|"
    cell_ratios, lag_ratios = [], []
    for row in sorted(rows, key=lambda row: int(row["gates"]))[:1] if quick else rows:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "net.mp")
            cost = succeeding("compile", folder / row["file"], "-o", path)
            net = mpsim.load(path)
        cells, lag = _gate_count(net), net.meta["lag"]
        cell_ratios.append(cells / int(row["gates"]))
        lag_ratios.append(lag / int(row["levels"]))
        columns = row["file"], cells, row["gates"], lag, row["levels"], f"{cost.seconds:.1f}"
        yield f"| {' | '.join(map(str, columns))} | {cost.mebibytes} |"
    cells, lag = geometric_mean(cell_ratios), geometric_mean(lag_ratios)
    yield f"\nGeometric means: {cells:.3f} of threABC's gates, and {lag:.3f} of its levels"


def _gate_count(net: mpsim.Circuit) -> int:
    """The cells with two or more sources. The others only delay or negate, which is free there."""
    fibers = net.fibers()
    targets = np.unique(np.stack([fibers.target, fibers.source]), axis=1)[0]
    return int((np.bincount(targets) > 1).sum())
