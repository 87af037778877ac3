"""Steps and searches a random circuit without the simulator or the prover."""

from fractions import Fraction
from itertools import count, product

from hypothesis import strategies as st

import mpsim
from tests.generators import random_circuits as rc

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


def first_difference(first, second, watched):
    layer, seen = {(None, None)}, set()
    for t in count():
        letters = product((0, 1), repeat=len(first.inputs))
        layer = {(tick(first, a, x), tick(second, b, x)) for x in letters for a, b in layer} - seen
        if any(dict(a[0])[watched] != dict(b[0])[watched] for a, b in layer):
            return t
        if not layer:
            return None
        seen |= layer
    raise AssertionError


@st.composite
def mutants(draw, design):
    fibers, k = list(design.fibers), draw(st.integers(0, len(design.fibers) - 1))
    source, target, weight, delay = fibers[k]
    fibers[k : k + 1] = draw(
        st.sampled_from(
            [
                [],
                [(source, target, (weight or 0) + 1, delay)],
                [(source, target, weight, 3 - delay)],
                [(source, target, weight and Fraction(weight, 3), delay)] * 3,
            ]
        )
    )
    return design._replace(fibers=fibers)


def first_firing(design, watched, start):
    layer, seen = {None}, set()
    for t in count():
        letters = product((0, 1), repeat=len(design.inputs))
        layer = {tick(design, past, x) for x in letters for past in layer} - seen
        if not layer:
            return None
        if t >= start:
            if any(dict(now)[name] > 0 for now, _ in layer for name in watched):
                return t
            seen |= layer
    raise AssertionError
