"""What follows from the wiring alone: latency, dead signals and cells that can never fire."""

import heapq
from collections.abc import Iterator

import numpy as np

from mpsim import limits
from mpsim.circuit import kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.netlist import Netlist
from mpsim.circuit.noise import NO_SIGNAL
from mpsim.errors import option
from mpsim.support.jit import compiled_if_large

# Up to this many steps, a search in Python is over before SciPy or networkx is imported.
_SMALL_SEARCH = 50_000
# SciPy pays for every signal from every start, so past this only the reached ones are visited.
_LARGE_SEARCH = 1_000_000_000


def latency(netlist: Netlist) -> int:
    """The longest delay from an input to an output.

    With loops it is the shortest delay, for the connected pair where that is largest.
    """
    inputs, outputs = _ends(netlist)
    if not inputs.size or not outputs.size:
        return 0
    if (arrival := arrival_times(netlist)) is not None:
        return int(arrival[outputs].max(initial=0))
    return int(max(found.max(initial=0) for found in _shortest_delays(netlist)))


def shortest_delay(netlist: Netlist) -> int:
    """The least delay from any input to any output, or 0 if none is reached."""
    return int(min((found.min() for found in _shortest_delays(netlist) if found.size), default=0))


def quickest_path(netlist: Netlist) -> int | None:
    """Like `shortest_delay`, in one pass; None for a circuit with loops."""
    arrival = np.where(netlist.is_input, 0.0, -np.inf)
    if not _in_order(netlist, arrival, sign=-1).all():
        return None
    reached = arrival[_ends(netlist)[1]]
    return -int(reached.max()) if np.isfinite(reached).any() else 0


def largest_fan_in(netlist: Netlist) -> int:
    """The most fibers, vetoes included, that end on one cell."""
    return int(np.bincount(netlist.fibers.target).max(initial=0))


def settling_time(netlist: Netlist) -> int:
    """The longest delay along any path, in a circuit without loops."""
    arrival = np.where(netlist.is_input, 0.0, 1.0)
    _in_order(netlist, arrival)
    return int(arrival.max(initial=0))


def arrival_times(netlist: Netlist) -> Array | None:
    """The longest delay from an input to each signal, or -inf; None for a circuit with loops."""
    arrival = np.where(netlist.is_input, 0.0, -np.inf)
    return arrival if _in_order(netlist, arrival).all() else None


def loop_cells(netlist: Netlist) -> Array:
    """The cells that lie on a loop, or on a path from one loop to another."""
    source, target, _ = _links(netlist)
    before = ~_spread(target, source, 1.0, np.bincount(source, minlength=netlist.size))
    return np.flatnonzero(before & ~_in_order(netlist, np.zeros(netlist.size)))


def _ends(netlist: Netlist) -> tuple[Array, Array]:
    is_output = np.zeros(netlist.size, bool)
    is_output[netlist.directory.outputs.signals] = True
    return np.flatnonzero(netlist.is_input), np.flatnonzero(is_output)


def _links(netlist: Netlist) -> tuple[Array, Array, Array]:
    """Sources, targets and delays. A temperature is read like a fiber with the delay 1."""
    fibers, heated = netlist.fibers, netlist.noise.take(netlist.noise.source != NO_SIGNAL)
    if not heated.cells.size:
        return fibers.source, fibers.target, fibers.delay
    return (
        np.concatenate([fibers.source, heated.source]),
        np.concatenate([fibers.target, heated.cells]),
        np.concatenate([fibers.delay, np.ones_like(heated.cells)]),
    )


def _in_order(netlist: Netlist, arrival: Array, sign: int = 1) -> Array:
    """The signals that no loop feeds."""
    source, target, delay = _links(netlist)
    fan_in = np.bincount(target, minlength=netlist.size)
    return _spread(source, target, 1.0, fan_in, sign * delay, arrival)


def dead_signals(netlist: Netlist) -> Array:
    """The signals from which no output can be reached."""
    need = np.ones(netlist.size)
    need[netlist.directory.outputs.signals] = 0
    source, target, _ = _links(netlist)
    return np.flatnonzero(~_spread(target, source, 1.0, need))


def silent_cells(netlist: Netlist) -> Array:
    """The `step` and `integrate` cells that stay below their threshold even if all that can
    fire does.
    """
    fibers = netlist.fibers.take(~netlist.fibers.veto)
    weight = fibers.weight.astype(np.float64)
    unsigned = netlist.where(lambda kind: kind.values.lowest >= 0)[fibers.source]
    gain = np.where(unsigned, np.maximum(weight, 0), np.abs(weight))
    unbounded = netlist.where(lambda kind: kind.values.lowest < -1 or kind.values.highest > 1)
    gain[unbounded[fibers.source] & (gain > 0)] = np.inf
    # Rounding must never call a cell silent that just reaches its threshold.
    need = netlist.threshold.astype(np.float64) * (1 - 1e-8)
    if (cells := netlist.is_kind(kinds.INTEGRATE)).any():
        need[cells] = _least_sum_to_fire(netlist.settings_of(cells))
    need[~netlist.is_kind(kinds.STEP, kinds.INTEGRATE) | (netlist.init != 0)] = 0
    need[netlist.noise.cells] = 0
    return np.flatnonzero(~_spread(fibers.source, fibers.target, gain, need))


def _least_sum_to_fire(cell: kinds.Cell) -> Array:
    """For `integrate` cells: if the sum is always smaller, the potential never gets there."""
    threshold, start = cell.threshold.astype(np.float64), np.maximum(cell.floor, 0)
    # It must fire at once from its starting potential, or gain more than it leaks on the way up.
    at_once, on_the_way = threshold - (1 - cell.leak) * start, cell.leak * threshold
    need = np.minimum(at_once, on_the_way) - cell.bias
    need -= 1e-8 * (np.abs(at_once) + np.abs(on_the_way) + np.abs(cell.bias)) * (need != 0)
    # Without a leak, it needs a gain above 0, however small.
    is_stalled = (
        (cell.leak == 0) & (cell.bias == 0) & (at_once > 1e-8 * threshold) & (threshold > 0)
    )
    return np.where(is_stalled, np.finfo(float).smallest_subnormal, need)


def _spread(
    source: Array,
    target: Array,
    gain: Array | float,
    need: Array,
    delay: Array | float = 0.0,
    arrival: Array | None = None,
) -> Array:
    """The signals that wake, if each wakes once its awake sources' gains meet its need.

    `arrival` is raised in place to the latest time at which a fiber from an awake source arrives.
    """
    starts, order = index_by(source, need.size)
    gains, delays = (np.broadcast_to(x, source.size)[order].astype(float) for x in (gain, delay))
    times = np.zeros(need.size) if arrival is None else arrival
    wake = compiled_if_large(_wake, 4 * (source.size + need.size))  # `check` makes four passes
    return wake(starts, target[order], gains, delays, need.astype(float), times)


def _wake(
    starts: Array, target: Array, gain: Array, delay: Array, need: Array, arrival: Array
) -> Array:
    awake = need <= 0
    stack = list(np.flatnonzero(awake))
    while stack:
        signal = stack.pop()
        for fiber in range(starts[signal], starts[signal + 1]):
            cell = np.int64(target[fiber])
            arrival[cell] = max(arrival[cell], arrival[signal] + delay[fiber])
            need[cell] -= gain[fiber]
            if need[cell] <= 0 and not awake[cell]:
                awake[cell] = True
                stack.append(cell)
    return awake


def _shortest_delays(netlist: Netlist) -> Iterator[Array]:
    """The shortest delay of each connected pair of an input and an output, some at a time."""
    (source, target, delay), (starts, ends) = _links(netlist), _ends(netlist)
    if starts.size > ends.size:
        source, target, starts, ends = target, source, ends, starts
    steps = starts.size * (source.size + netlist.size)
    search = _by_scipy if _SMALL_SEARCH < steps <= _LARGE_SEARCH else _by_heap
    return search(netlist, source, target, delay, starts, ends)


def _by_scipy(
    netlist: Netlist, source: Array, target: Array, delay: Array, starts: Array, ends: Array
) -> Iterator[Array]:
    from scipy.sparse import csgraph, csr_array

    # Of parallel fibers only the quickest counts, and a sparse matrix would add them up.
    by_delay = np.argsort(delay, kind="stable")
    pairs = source[by_delay].astype(np.int64) * netlist.size + target[by_delay]
    kept = by_delay[np.unique(pairs, return_index=True)[1]]
    delay = delay[kept].astype(float)
    matrix = csr_array((delay, (source[kept], target[kept])), shape=(netlist.size,) * 2)
    batches = np.array_split(starts, min(starts.size, 1 + starts.size * netlist.size // 2**22))
    for delays in (csgraph.dijkstra(matrix, indices=batch)[:, ends] for batch in batches):
        yield delays[np.isfinite(delays)]


def _by_heap(
    netlist: Netlist, source: Array, target: Array, delay: Array, starts: Array, ends: Array
) -> Iterator[Array]:
    firsts, order = index_by(source, netlist.size)
    leaving = np.column_stack([delay[order], target[order]])
    is_end, steps = np.isin(np.arange(netlist.size), ends), 0
    hint = f"a run with {option('ticks')} does not need it"
    for start in starts.tolist():
        found, heap = {}, [(0, start)]
        while heap:
            time, signal = heapq.heappop(heap)
            if signal not in found:
                found[signal] = time
                fibers = leaving[firsts[signal] : firsts[signal + 1]]
                steps += 1 + len(fibers)
                limits.LATENCY_SEARCH.check(steps, hint=hint)
                for ticks, cell in fibers.tolist():
                    heapq.heappush(heap, (time + ticks, cell))
        yield np.array([time for signal, time in found.items() if is_end[signal]], int)
