"""Random circuits as plain data, and the language's definition of a tick, written without mpsim."""

import math
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

import mpsim

DISCRETE = ("step", "sign", "spin")
GRADED = ("linear", "ramp", "sigmoid", "bipolar", "bistable")

small = st.integers(-3, 3)
fractions = st.sampled_from([Fraction(n, d) for n in (-7, -1, 1, 2, 7, 8) for d in (3, 10)])


def near_powers(powers):
    return st.builds(
        lambda sign, power, more: sign * 2**power + more,
        st.sampled_from([-1, 1]),
        st.sampled_from(powers),
        small,
    )


# Sums of these land on both sides of each integer width, and of what float64 holds exactly.
huge = near_powers([7, 8, 14, 15, 16, 24, 31, 32, 49, 52, 53, 62, 63, 64, 200])
exact_numbers = st.one_of(small, small, fractions, huge, st.just(Fraction("0.1234567890123456")))
mild_numbers = st.one_of(small, fractions)


class Cell(NamedTuple):
    kind: str
    threshold: Fraction
    init: Fraction
    factor: Fraction


class Design(NamedTuple):
    inputs: dict  # name: is it real?
    groups: list  # (name, is it an array?, order, cells)
    fibers: list  # (source, target, weight or None for a veto, delay)

    def cells(self):
        return {
            f"{name}[{i}]" if is_array else name: cell
            for name, is_array, _, cells in self.groups
            for i, cell in enumerate(cells)
        }

    def build(self):
        circuit = mpsim.Circuit("random")
        for name, real in self.inputs.items():
            circuit.add_input(name, real=real)
        for name, is_array, order, cells in self.groups:
            kind = cells[0].kind
            _, threshold, init, factor = map(list, zip(*cells, strict=True))
            extra = {"ramp": {"scale": factor}, "bistable": {"dt": factor}}.get(kind, {})
            shape = len(cells) if is_array else ()
            circuit.add_cell(
                name, shape, kind=kind, threshold=threshold, init=init, order=order, **extra
            )
        for source, target, weight, delay in self.fibers:
            veto = weight is None
            circuit.connect(source, target, weight=1 if veto else weight, delay=delay, veto=veto)
        circuit.add_output(self.groups[0][0])
        circuit.add_output("shown", list(self.cells())[::-1])
        return circuit


@st.composite
def designs(
    draw,
    kinds=DISCRETE,
    orders=("sync", "sequential", "random"),
    numbers=None,
    delays=(1, 1, 1, 2, 3, 7),
):
    graded = not set(kinds) <= set(DISCRETE)
    if numbers is None:
        numbers = (
            mild_numbers if graded else draw(st.sampled_from([small, mild_numbers, exact_numbers]))
        )
    inputs = {f"in{i}": graded and draw(st.booleans()) for i in range(draw(st.integers(1, 3)))}
    groups = []
    for g in range(draw(st.integers(1, 4))):
        kind, size = draw(st.sampled_from(kinds)), draw(st.integers(0, 4))
        inits = {"step": st.integers(0, 1), "sign": st.integers(-1, 1), "spin": st.integers(-1, 1)}
        factors = st.sampled_from([Fraction(1, 100), Fraction(1, 30)])
        cell = st.builds(Cell, st.just(kind), numbers, inits.get(kind, fractions), factors)
        cells = draw(st.lists(cell, min_size=max(size, 1), max_size=max(size, 1)))
        groups.append((f"g{g}", size > 0, draw(st.sampled_from(orders)) if size else "sync", cells))
    names = list(Design(inputs, groups, []).cells())
    weights = st.one_of(numbers, numbers, numbers, numbers, st.none())
    ends = st.sampled_from([*inputs, *names]), st.sampled_from(names)
    fiber = st.tuples(*ends, weights, st.sampled_from(delays))
    return Design(
        inputs, groups, draw(st.lists(fiber, min_size=len(names), max_size=4 * len(names)))
    )


@st.composite
def stimuli(draw, design, ticks):
    values = {False: st.integers(0, 1), True: st.sampled_from([-1.5, 0.0, 0.3, 1.0])}
    return {
        name: draw(st.lists(values[real], min_size=ticks, max_size=ticks))
        for name, real in design.inputs.items()
    }


def next_value(design, name, t, value):
    """The cell's value at t, the size of its terms, and its activation. No random order."""
    cell = design.cells()[name]
    group, _, index = name.rstrip("]").partition("[")
    is_sequential = any(g[0] == group and g[2] == "sequential" for g in design.groups)

    def carried(source, delay):
        other, _, position = source.rstrip("]").partition("[")
        newest = is_sequential and delay == 1 and other == group and int(position) < int(index)
        when = t if newest else t - delay
        return Fraction(value(source, when)) if when >= 0 else 0

    mine = [
        (w, carried(source, delay)) for source, target, w, delay in design.fibers if target == name
    ]
    terms = [w * x for w, x in mine if w is not None]
    a, y = sum(terms) - cell.threshold, Fraction(value(name, t - 1))
    size = sum(map(abs, terms)) + abs(cell.threshold) + abs(y) ** 3 + 1
    if any(w is None and x > 0 for w, x in mine):
        return 0, size, None
    rules = {
        "step": lambda: int(a >= 0),
        "sign": lambda: 1 if a >= 0 else -1,
        "spin": lambda: y if a == 0 else 1 if a > 0 else -1,
        "linear": lambda: a,
        "ramp": lambda: min(max(a / cell.factor, 0), 1),
        "sigmoid": lambda: 1 / (1 + math.exp(min(-a, 700))),
        "bipolar": lambda: 2 / (1 + math.exp(min(-a, 700))) - 1,
        "bistable": lambda: y + cell.factor * (y - y**3 + a),
    }
    return rules[cell.kind](), size, a


def by_definition(design, stimulus, ticks):
    values = {name: list(given) for name, given in stimulus.items()}
    values |= {name: [cell.init] for name, cell in design.cells().items()}
    for t in range(1, ticks):
        for name in design.cells():
            values[name].append(next_value(design, name, t, lambda s, when: values[s][when])[0])
    return values


# What each engine can run. The others run everything.
BITS = {"kinds": ("step",), "orders": ("sync",)}
# Their sums lie on both sides of 8, 16, 24 and 32 bits.
NARROW = small | fractions | near_powers([7, 8, 14, 15, 16, 23, 24, 31, 32])
CLASSES = {
    "dense": {"orders": ("sync",), "delays": (1,), "numbers": mild_numbers},
    "clock": {"orders": ("sync",)},
    "flip": {"kinds": DISCRETE, "delays": (1,), "numbers": NARROW},
    "noisy": {"kinds": DISCRETE, "delays": (1,), "numbers": NARROW},
    "table": BITS | {"numbers": NARROW},
    "vector": BITS | {"numbers": NARROW},
    "packed": BITS,
}


def designs_for(engine, **settings):
    if "numbers" in (own := CLASSES.get(engine, {})):
        return designs(**settings | own) | designs(**settings | own | {"numbers": small})
    return designs(**settings | own)
