"""Steps a random circuit without the simulator or the prover."""

import mpsim
from tests import random_circuits as rc

small_designs = rc.designs(orders=("sync", "sequential"), delays=(1, 1, 1, 1, 2)).filter(
    lambda design: len(design.cells()) <= 4 and len(design.inputs) <= 2
)


def tick(design, past, letter):
    """The values of this tick and the one before, from those of the two before."""
    values = {(name, 2): bit for name, bit in zip(design.inputs, letter, strict=True)}
    for age, row in enumerate(past or ()):
        values |= {(name, 1 - age): value for name, value in row}
    for name, cell in design.cells().items():
        values[name, 2] = (
            rc.next_value(design, name, 2, lambda *key: values.get(key, 0))[0]
            if past
            else cell.init
        )
    return tuple((name, value) for (name, t), value in values.items() if t == 2), past[
        0
    ] if past else ()


def showing(design, watched):
    graph = design.build().graph.copy()
    graph.graph["outputs"] = {"y": watched}
    return mpsim.from_graph(graph)
