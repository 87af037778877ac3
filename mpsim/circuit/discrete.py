"""A netlist whose cells have finitely many states, in whole numbers, for proofs and hardware."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.fibers import index_by
from mpsim.circuit.integrators import Integrator, check_bounded, integrator
from mpsim.circuit.kinds import BIT_INPUT, INTEGRATE, SIGN, SPIN, STEP, CellKind
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError

NEWEST = 0  # the delay of a fiber that reads a cell which has already had its turn in this tick


class WholeCell(NamedTuple):
    signal: int
    kind: CellKind
    threshold: int
    fibers: list[tuple[int, int, int]]  # source, delay, weight
    vetoes: list[tuple[int, int]]
    integrator: Integrator | None = None


def check_discrete(netlist: Netlist, job: str) -> None:
    """Refuses a netlist that has noise, or infinitely many states."""
    check_exact(netlist, job, (STEP, SIGN, SPIN, INTEGRATE))
    for cell in whole_cells(netlist) if INTEGRATE in netlist.kinds else ():
        if cell.integrator:
            check_bounded(netlist, cell.signal, cell.integrator, job)


def check_exact(netlist: Netlist, job: str, allowed: Sequence[CellKind]) -> None:
    """Refuses other kinds of cell, and whatever `whole_cells` cannot express."""
    netlist.refuse_noise(f"{job} cannot take this circuit")
    *others, last = (f"`{kind.name}`" for kind in allowed)
    hint = f"{job} takes bit inputs and {', '.join(others)} and {last} cells, in a fixed order"
    if (signal := netlist.first_other_than((BIT_INPUT, *allowed))) is not None:
        kind = netlist.kind_of(signal)
        is_graded_cell = kind.rule and kind.values.is_graded
        what = f"a graded cell (`{kind.name}`)" if is_graded_cell else kind.a_noun
        raise MpsimError(f"`{netlist.name(signal)}` is {what}", netlist.place(signal), hint)
    if INTEGRATE in netlist.kinds:
        for cell in np.flatnonzero(netlist.is_kind(INTEGRATE) & ~netlist.is_exact).tolist():
            cause = "its `leak` is between 0 and 1, so its potential has infinitely many values"
            message = f"{job} cannot take `{netlist.name(cell)}`: {cause}"
            raise MpsimError(message, netlist.place(cell), "it needs `leak 0` or `leak 1`")
    for array in (array for array in netlist.ordered if array.random):
        raise MpsimError(f"`{array.name}` has `order random`", netlist.place(array.first), hint)


def whole_cells(netlist: Netlist) -> Iterator[WholeCell]:
    """In signal order, each scaled so that its numbers are whole."""
    fibers = netlist.fibers
    is_newest = netlist.is_inner & (fibers.source < fibers.target)
    starts, order = index_by(fibers.target, netlist.size)
    fibers = fibers._replace(delay=np.where(is_newest, NEWEST, fibers.delay)).take(order)
    rows, thresholds = fibers.rows(), exact.unpack(netlist.threshold)
    for signal, count in enumerate(np.diff(starts).tolist()):
        own = [next(rows) for _ in range(count)]
        weighted = [(s, delay, w) for s, _, w, delay, veto, _ in own if not veto]
        vetoes = [(s, delay) for s, _, _, delay, veto, _ in own if veto]
        if (kind := netlist.kind_of(signal)) is INTEGRATE:
            cell = integrator(netlist, signal, weighted)
            sums = [(s, delay, w // cell.unit) for s, delay, w in weighted]
            yield WholeCell(signal, kind, cell.threshold, sums, vetoes, cell)
        elif not netlist.is_input[signal]:
            scale = math.lcm(thresholds[signal].denominator, *(row[2].denominator for row in own))
            sums = [(s, delay, int(w * scale)) for s, delay, w in weighted]
            yield WholeCell(signal, kind, int(thresholds[signal] * scale), sums, vetoes)
