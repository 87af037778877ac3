"""Prepares a batch: its number of streams, and their values at tick 0."""

from collections.abc import Mapping

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.engines.batch import Batch
from mpsim.engines.engine import Run
from mpsim.errors import MpsimError, located
from mpsim.signals.stimulus import rows_of


def plan(
    run: Run,
    netlist: Netlist,
    initial: Array,
    init: Mapping[str, object],
    stuck: Array,
    streams: range | None,
) -> Batch:
    """`netlist` is the one without stuck signals, whose kinds say which values are allowed."""
    shared, own = initial.copy(), []
    for name, given in init.items():
        signals = netlist.directory.find(name)
        netlist.refuse_inputs(signals.ravel())
        is_plain = isinstance(given, np.ndarray) and given.dtype.kind in "bi"
        values = np.asarray(given) if is_plain else exact.array(given)
        if values.ndim == 0 or values.shape == signals.shape:
            chosen, numbers = netlist.assign({name: values})
            shared[chosen] = numbers
            continue
        with located(None, f"`{name}`"):
            values = rows_of(values, signals.shape, are_bits=False)
            netlist.check_values(signals.ravel(), values)
        free = ~np.isin(signals.ravel(), stuck)
        own.append((signals.ravel()[free], values if free.all() else values[:, free]))
    shared[stuck] = initial[stuck]
    counts = run.stimulus.streams | {len(values) for _, values in own}
    if streams is not None:
        counts.add(len(streams))
    if not counts:
        raise MpsimError("nothing says how many streams the batch has", hint="give `streams`")
    if len(counts) > 1:
        found = " and ".join(map(str, sorted(counts)))
        raise MpsimError(f"a batch needs one number of streams, and this has {found}")
    return Batch(run, counts.pop(), shared, own)
