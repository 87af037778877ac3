"""Builds the network and the program that a plan describes."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.scaling import for_decisions
from mpsim.engines.shared.simd import BITS
from mpsim.engines.vector.benes import switches
from mpsim.engines.vector.cells import Adder, Cells
from mpsim.engines.vector.plan import Plan
from mpsim.engines.vector.program import Code, Program
from mpsim.support.jit import kernel


class Network(NamedTuple):
    feeds: Array  # for each word that enters it, the word of the state that it copies
    switches: Array


@kernel
def _count(keys: Array, seen: Array, ranks: Array) -> None:
    for k, key in enumerate(keys):
        ranks[k] = seen[key]
        seen[key] += 1


def _ranks(keys: Array, count: int) -> Array:
    """For each entry, how many earlier ones have its key."""
    ranks = np.empty(keys.size, np.int32)
    _count(keys, np.zeros(count, np.int32), ranks)
    return ranks


def build(netlist: Netlist, plan: Plan) -> tuple[Network, Code]:
    fibers, scaled, vectors = netlist.fibers, for_decisions(netlist), plan.planes.size
    source, target = plan.lanes[fibers.source], plan.lanes[fibers.target]
    # Equal weights meet in the same plane, which then needs fewer masks. Vetoes come last.
    routed = np.flatnonzero(plan.is_routed)
    kind = np.where(fibers.veto[routed], 127, np.clip(scaled.weight[routed], -128, 126))
    routed = routed[np.argsort(kind.astype(np.int8), kind="stable")]
    rank = np.zeros(fibers.size, np.int32)
    rank[routed] = _ranks(target[routed], vectors * BITS)
    first_wires = np.cumsum(plan.planes) - plan.planes
    ends = BITS * (first_wires[target[routed] // BITS] + rank[routed]) + target[routed] % BITS
    network = _network(plan, source[routed], ends)

    threshold, is_used = np.full(vectors * BITS, np.inf), np.zeros(vectors * BITS, bool)
    threshold[plan.lanes] = np.where(netlist.is_input, np.inf, scaled.threshold)
    is_used[plan.lanes] = True
    bounds, order = index_by((target // BITS).astype(np.min_scalar_type(vectors)), vectors)

    def cells(vector: int) -> Cells:
        own = order[bounds[vector] : bounds[vector + 1]]
        lane, is_shifted = target[own] & BITS - 1, ~plan.is_routed[own]
        start = (source[own] - lane + BITS)[is_shifted]
        starts, _ = np.unique(start, return_counts=True)  # quicker than without counts
        plane = rank[own] + starts.size
        plane[is_shifted] = np.searchsorted(starts, start)
        wires = range(first_wires[vector], first_wires[vector] + plan.planes[vector])
        entry, size = plane * BITS + lane, (starts.size + len(wires)) * BITS
        vetoes = np.zeros(size, bool)
        vetoes[entry[fibers.veto[own]]] = True
        weights = np.bincount(entry, scaled.weight[own], size).reshape(-1, BITS)
        lanes = slice(vector * BITS, (vector + 1) * BITS)
        given = weights, vetoes.reshape(-1, BITS), threshold[lanes], is_used[lanes]
        return Cells(starts.tolist(), wires, *given)

    # Vectors that read the same signals follow each other, to keep what they share in the cache.
    lowest = np.zeros(vectors, np.int64)
    for vector in np.flatnonzero(np.diff(bounds)):
        lowest[vector] = source[order[bounds[vector] : bounds[vector + 1]]].min()
    program = Program(vectors, plan.network // BITS)
    for vector in np.argsort(lowest, kind="stable").tolist():
        program.write(vector, Adder(program, cells(vector)).fires())
    return network, program.code()


def _network(plan: Plan, source: Array, ends: Array) -> Network:
    """`source` has the lane that each routed fiber leaves, and `ends` its bit among the wires."""
    first_copies = np.cumsum(plan.copies) - plan.copies
    starts = 64 * (first_copies[source // 64] + _ranks(source, 64 * plan.copies.size)) + source % 64
    places, is_free = np.full(plan.network, -1), np.ones(plan.network, bool)
    places[starts], is_free[ends] = ends, False
    places[places < 0] = np.flatnonzero(is_free)
    feeds = np.arange(plan.copies.size, dtype=np.uint32).repeat(plan.copies)
    return Network(feeds, switches(places))
