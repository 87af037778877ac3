"""Interleaved repeats, medians, and the row of the table that they give."""

import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np

HEADER = (
    "| workload | mpsim | fastest peer | ratio | other peers | set-up |\n|---|---|---|---|---|---|"
)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def same(ours: np.ndarray, theirs: np.ndarray, peer: str) -> None:
    if not np.array_equal(ours, theirs) or len(np.unique(theirs)) < 2:
        raise SystemExit(f"the results of mpsim and {peer} differ, or never change")


def shown(seconds: float) -> str:
    unit, scale = next(
        pair
        for pair in (("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9))
        if seconds * pair[1] >= 1 or pair[0] == "ns"
    )
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


class Times(defaultdict[str, list[float]]):
    """The seconds of each repeat, for `mpsim` and for each peer."""

    def __init__(self) -> None:
        super().__init__(list)

    def row(self, workload: str, remark: str = "", set_up: float = 0) -> str:
        ours, peers = median(self["mpsim"]), {k: median(v) for k, v in self.items() if k != "mpsim"}
        best, *others = (f"{name} {shown(peers[name])}" for name in sorted(peers, key=peers.get))
        ratio = min(peers.values()) / ours
        cells = [
            workload,
            f"{shown(ours)} {remark}".strip(),
            best,
            f"**{float(f'{ratio:.3g}'):,g}**",
            ", ".join(others),
            shown(set_up) if set_up else "",
        ]
        return f"| {' | '.join(cells)} |"
