"""The function `attractors`, which chooses a way to search and keeps it within its limits."""

import time
from collections.abc import Mapping
from itertools import compress

import numpy as np

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, OutOfReachError, option
from mpsim.proofs.attractors.basins import every_start, some_starts
from mpsim.proofs.attractors.landscape import Attractor, Landscape, from_smallest
from mpsim.proofs.attractors.states import StateSpace

MOST_BITS = 22
LIMIT, TIMEOUT = 10_000, 60


def attractors(
    circuit: Circuit,
    inputs: Mapping[str, object] | None = None,
    *,
    stuck: Mapping[str, object] | None = None,
    sample: int | None = None,
    seed: int = 0,
    period: int | None = None,
    limit: int = LIMIT,
    timeout: float = TIMEOUT,
) -> Landscape:
    """Finds the fixed points and cycles of a circuit whose inputs are constant.

    By default, the circuit is run from every initial state. In an initial state, each `step` cell
    is 0 or 1, and each other cell is -1 or +1. The same holds for past values that are still in a
    fiber. An `integrate` cell also starts from each of its potentials and refractory times. For a
    circuit that has too many states for that, give `period` or `sample`.

    Args:
        circuit: A circuit of `step`, `sign`, `spin` and bounded `integrate` cells.
        inputs: The constant value of each input, such as `{"s": 1}` or `{"a": "0b101"}`. Other
            inputs are 0.
        stuck: Cells and inputs that keep one value, such as `{"Cdh1": 0}` for a gene that is
            knocked out. They are not part of the state.
        sample: Try only this many random initial states.
        seed: The seed for the random sample.
        period: Find every fixed point, and every cycle of up to this many states, with a SAT
            solver. This does not visit the other states, so it gives no basins.
        limit: With `period`, the most attractors to find. If there are more, that is an error.
        timeout: With `period`, the most seconds to search.

    Returns:
        The attractors, with the sizes of their basins unless `period` was given.

    Raises:
        MpsimError: The circuit has another kind of cell, a name is unknown, there are more than
            2**22 initial states to try, or the search reaches `limit` or `timeout`.
    """
    if sample is not None and period is not None:
        raise MpsimError(f"give either {option('sample')} or {option('period')}, not both")
    sizes = {"the size of a sample": sample, "the period": period, "the limit": limit}
    for what, size in sizes.items():
        if size is not None and exact.whole(size, what) < 1:
            raise MpsimError(f"{what} must be at least 1, not {size}")
    if not timeout > 0:
        raise MpsimError(f"the timeout must be above 0, not {timeout}")
    space = StateSpace(circuit, inputs or {}, stuck or {})
    graph = None
    if period is not None:
        limits.GATES.check(space.width)
        found, starts = _short_cycles(space, int(period), limit, timeout), 0
    elif sample is not None:
        limits.ENTRIES.check(space.width * sample)
        found, starts = some_starts(space, sample, seed), sample
    elif space.count <= 2**MOST_BITS:
        (found, graph), starts = every_start(space), space.count
    else:
        count = f"{'over ' * (space.count.bit_count() > 1)}2**{space.count.bit_length() - 1}"
        raise OutOfReachError(
            f"this circuit has {count} states, and only 2**{MOST_BITS} can be tried",
            hint=f"{option('period', 1)} finds all the fixed points without trying the states, "
            f"and {option('sample', 1000)} tries 1,000 random ones",
        )
    if (hidden := space.hidden).variables:
        found = [Attractor(hidden.decoded(np.array(a.states)).tolist(), a.basin) for a in found]
        graph = graph and graph._replace(states=hidden.decoded(graph.states))
    found.sort(key=lambda a: (-a.basin if a.basin else len(a.states), a.states))
    unfinished = starts - sum(attractor.basin or 0 for attractor in found)
    signs = frozenset(compress(space.names, ~space.is_bit))
    kinds = signs, graph, frozenset(hidden.names)
    return Landscape(space.names, found, starts, bool(sample), unfinished, period, *kinds)


def _short_cycles(space: StateSpace, longest: int, limit: int, timeout: float) -> list[Attractor]:
    from mpsim.proofs.attractors.cycles import CycleSearch  # it loads the SAT solver

    search = CycleSearch(space, time.monotonic() + timeout)
    found: list[Attractor] = []
    entries = 0
    try:
        for cycle in search.cycles(longest):
            if len(found) == limit:
                problem = (
                    f"there are more than {limit:,} attractors of period up to {search.period:,}"
                )
                hint = f"{option('limit')} allows more"
                break
            limits.ENTRIES.check(entries := entries + len(cycle) * space.width)
            found.append(Attractor(from_smallest(cycle), None))
        else:
            return found
    except TimeoutError:
        problem = f"the search did not finish period {search.period:,} in {timeout:g} s"
        hint = f"{option('timeout')} allows more time"
    if search.period > 1:
        hint += f", and {option('period', search.period - 1)} lists the shorter ones"
    raise OutOfReachError(problem, hint=hint)
