"""Small random circuits with exact `integrate` cells, and their tick, written without mpsim."""

from fractions import Fraction
from typing import NamedTuple

from hypothesis import settings
from hypothesis import strategies as st

import mpsim

few = settings(max_examples=settings().max_examples // 5)
numbers = st.sampled_from([1, 1, 2, 3, 0, -1, -2, Fraction(1, 2), Fraction(-3, 2)])


class Net(NamedTuple):
    cells: dict  # name: kind and settings
    fibers: list  # source, target, weight or None for a veto, delay

    def build(self, outputs=None):
        """It has the inputs `a` and `b`. Its outputs are all its cells, unless others are named."""
        net = mpsim.Circuit("net")
        net.add_input("a"), net.add_input("b")
        for name, own in self.cells.items():
            net.add_cell(name, **own)
        for source, target, weight, delay in self.fibers:
            given = {"veto": True} if weight is None else {"weight": weight}
            net.connect(source, target, delay=delay, **given)
        for k, name in enumerate(outputs or self.cells):
            net.add_output(f"out{k}", name)
        return net

    def start(self):
        return {name: own["init"] for name, own in self.cells.items()}

    def tick(self, state, inputs):
        """A state has `x`, `x(t-1)`, `x.v` and `x.rest`. What it leaves out is 0."""
        now = state | inputs
        new = {f"{name}(t-1)": now[name] for name in ("a", "b", *self.cells)}
        for name, own in self.cells.items():
            arriving = [
                (weight, now.get(source if delay == 1 else f"{source}(t-1)", 0))
                for source, target, weight, delay in self.fibers
                if target == name
            ]
            total = sum(w * x for w, x in arriving if w is not None)
            is_vetoed = any(w is None and x > 0 for w, x in arriving)
            if own["kind"] != "integrate":
                low = -(own["kind"] == "sign")
                new[name] = 0 if is_vetoed else 1 if total >= own["threshold"] else low
                continue
            v, rest, fires = now.get(f"{name}.v", 0), now.get(f"{name}.rest", 0), False
            if not is_vetoed and not rest:
                u = (1 - own["leak"]) * v + own.get("bias", 0) + total
                fires = u > own["threshold"] or (u == own["threshold"] and not own["strict"])
                fires &= not own["prompted"] or any(x for _, x in arriving)
                v = u - own["threshold"] if fires else u
                v = max(v, own.get("floor", v))
                if fires and not own["subtract"]:
                    v = own.get("reset", 0)
            new[name], new[f"{name}.v"] = int(fires), v * (1 - own["leak"])
            new[f"{name}.rest"] = own.get("refractory", 0) if fires else max(rest - 1, 0)
        return new


rarely = st.sampled_from([False, False, False, True])


@st.composite
def integrators(draw, floored=True):
    own = {"kind": "integrate", "threshold": draw(numbers), "init": int(draw(rarely))}
    own |= {flag: draw(rarely) for flag in ("subtract", "prompted", "strict")}
    own["leak"] = int(draw(rarely))
    if floored or draw(st.booleans()):
        own["floor"] = draw(st.sampled_from([0, -1, -2, Fraction(-1, 2), 1]))
    optional = {"bias": numbers, "reset": numbers, "refractory": st.integers(1, 3)}
    return own | {key: draw(values) for key, values in optional.items() if draw(rarely)}


@st.composite
def _nets(draw, others, most, floored):
    other = {"kind": st.sampled_from(others), "threshold": numbers, "init": rarely.map(int)}
    more = st.lists(integrators(floored) | st.fixed_dictionaries(other), max_size=most - 1)
    cells = dict(zip("xyz", [draw(integrators(floored)), *draw(more)], strict=False))
    fiber = st.tuples(
        st.sampled_from(["a", "b", *cells]),
        st.sampled_from(list(cells)),
        st.one_of(numbers, numbers, numbers, st.none()),
        st.sampled_from([1, 1, 1, 2]),
    )
    fibers = draw(st.lists(fiber, min_size=len(cells), max_size=3 * len(cells)))
    return Net(cells, [("a", "x", draw(numbers), 1), *fibers])


def is_bounded(net):
    try:
        mpsim.to_verilog(net.build())
    except mpsim.MpsimError:
        return False
    return True


def bounded_nets(others=("step", "sign"), most=3):
    return _nets(others, most, floored=True).filter(is_bounded)


def any_nets(others=("step",), most=3):
    return _nets(others, most, floored=False)


def stimuli(ticks):
    bits = st.lists(st.integers(0, 1), min_size=ticks, max_size=ticks)
    return st.fixed_dictionaries({"a": bits, "b": bits})
