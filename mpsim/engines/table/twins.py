"""Finds the cells that have exactly the same outgoing fibers."""

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.scaling import for_decisions


def leaders(netlist: Netlist) -> Array:
    """For each cell, the first of its twins; -1 for an input, and for a cell that nothing reads."""
    fibers, size = netlist.fibers, netlist.size
    weight = for_decisions(netlist).weight.astype(np.int64)
    end = 2 * fibers.target.astype(np.int64) + fibers.veto
    order = np.lexsort((weight, end, fibers.source))
    source, weight, end = fibers.source[order], weight[order], end[order]
    counts = np.bincount(source, minlength=size)
    starts = np.cumsum(counts) - counts

    marks = (end * 0x2545F4914F6CDD1D + weight).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    digests = np.zeros(size, np.uint64)
    np.add.at(digests, source, (marks ^ marks >> np.uint64(31)) * marks)
    cells = np.flatnonzero(~netlist.is_input & (counts > 0))
    _, firsts, which = np.unique(digests[cells], return_index=True, return_inverse=True)
    leader = np.arange(size)
    leader[cells] = cells[firsts][which]

    # Equal hashes prove nothing, so each fiber is compared with that of the first twin.
    leader = np.where(counts[leader] == counts, leader, np.arange(size))
    theirs = np.arange(source.size) - starts[source] + starts[leader[source]]
    different = source[(weight != weight[theirs]) | (end != end[theirs])]
    leader[different] = different
    return np.where(netlist.is_input | (counts == 0), -1, leader).astype(np.int32)
