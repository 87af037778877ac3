"""A netlist of `step`, `sign` and `spin` cells in whole numbers, for proofs and for hardware."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.fibers import index_by
from mpsim.circuit.kinds import BIT_INPUT, SIGN, SPIN, STEP, CellKind
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError

NEWEST = 0  # the delay of a fiber that reads a cell which has already had its turn in this tick


class WholeCell(NamedTuple):
    signal: int
    kind: CellKind
    threshold: int
    fibers: list[tuple[int, int, int]]  # source, delay, weight
    vetoes: list[tuple[int, int]]


def check_discrete(netlist: Netlist, job: str) -> None:
    hint = f"{job} takes bit inputs and `step`, `sign` and `spin` cells, in a fixed order"
    if (signal := netlist.first_other_than((BIT_INPUT, STEP, SIGN, SPIN))) is not None:
        kind = netlist.kind_of(signal)
        is_graded_cell = kind.rule and kind.values.is_graded
        what = f"a graded cell (`{kind.name}`)" if is_graded_cell else kind.a_noun
        raise MpsimError(f"`{netlist.name(signal)}` is {what}", netlist.place(signal), hint)
    netlist.refuse_noise(f"{job} cannot take this circuit")
    for array in (array for array in netlist.ordered if array.random):
        raise MpsimError(f"`{array.name}` has `order random`", netlist.place(array.first), hint)


def whole_cells(netlist: Netlist) -> Iterator[WholeCell]:
    """In signal order, each scaled by the common denominator of its numbers."""
    fibers = netlist.fibers
    is_newest = netlist.is_inner & (fibers.source < fibers.target)
    starts, order = index_by(fibers.target, netlist.size)
    fibers = fibers._replace(delay=np.where(is_newest, NEWEST, fibers.delay)).take(order)
    rows, thresholds = fibers.rows(), exact.unpack(netlist.threshold)
    for signal, count in enumerate(np.diff(starts).tolist()):
        own = [next(rows) for _ in range(count)]
        if not netlist.is_input[signal]:
            scale = math.lcm(thresholds[signal].denominator, *(row[2].denominator for row in own))
            sums = [(s, delay, int(w * scale)) for s, _, w, delay, veto, _ in own if not veto]
            vetoes = [(s, delay) for s, _, _, delay, veto, _ in own if veto]
            threshold = int(thresholds[signal] * scale)
            yield WholeCell(signal, netlist.kind_of(signal), threshold, sums, vetoes)
