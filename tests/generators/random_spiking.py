"""Random circuits with `integrate` cells and noise, and their definition, written without mpsim."""

import hashlib
import math
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

import mpsim
from tests.generators.random_circuits import exact_numbers, mild_numbers, small

# Sums of these are exact in floats too, so the order of adding cannot change a spike.
quarters = st.integers(-12, 12).map(lambda n: Fraction(n, 4))


class Net(NamedTuple):
    """The bit inputs `a` and `b` and the real input `r` feed some arrays."""

    arrays: dict  # name: kind, order, shared settings, and the settings of each cell
    fibers: list  # source, target, weight or None for a veto, delay

    def cells(self):
        for name, (kind, _, shared, cells) in self.arrays.items():
            for k, own in enumerate(cells):
                yield f"{name}[{k}]", kind, shared | own

    def build(self, spare=None):
        """Many `"silent"` spare cells make the event engine skip cells, and `"busy"` ones sweep."""
        net = mpsim.Circuit()
        for name in "abr":
            net.add_input(name, real=name == "r")
        for name, (kind, order, shared, cells) in self.arrays.items():
            columns = {key: [own[key] for own in cells] for key in cells[0]}
            net.add_cell(name, len(cells), kind=kind, order=order, **shared, **columns)
        for source, target, weight, delay in self.fibers:
            given = {"veto": True} if weight is None else {"weight": weight}
            net.connect(source, target, delay=delay, **given)
        if spare:
            net.add_cell("spare", 3_000, kind="integrate", bias=int(spare == "busy"))
        return net

    def watched(self):
        cells = list(self.cells())
        return [n for n, _, _ in cells] + [f"{n}.v" for n, kind, _ in cells if kind == "integrate"]


@st.composite
def nets(draw, integrating=True, noisy=True):
    family = draw(st.sampled_from(["small", "huge", "leaky", "graded"]))
    numbers = {"small": small, "huge": exact_numbers, "leaky": mild_numbers, "graded": quarters}[
        family
    ]
    leaks = [0, 0, 1] + [Fraction(1, 2), Fraction(1, 10)] * (family in ("leaky", "graded"))
    arrays = {}
    for name in "xyz"[: draw(st.integers(1, 3))]:
        kind = draw(st.sampled_from(["integrate"] * 4 * integrating + ["step", "sign", "spin"]))
        shared, own = {}, {"threshold": numbers, "init": st.integers(0, 1)}
        if kind == "integrate":
            shared = {flag: draw(st.booleans()) for flag in ("subtract", "prompted", "strict")}
            optional = {"bias": numbers, "floor": numbers, "reset": numbers}
            optional |= {"leak": st.sampled_from(leaks), "refractory": st.integers(0, 3)}
            own |= {key: values for key, values in optional.items() if draw(st.booleans())}
        elif noisy:
            own["error"] = st.sampled_from([0, 0, Fraction(3, 10), 1])
            if draw(st.booleans()):
                shared = {"temperature": "r"}
            else:
                own["temperature"] = st.sampled_from([-1, 0, Fraction(1, 3), 2, 10**-30])
        cells = draw(st.lists(st.fixed_dictionaries(own), min_size=1, max_size=3))
        arrays[name] = kind, draw(st.sampled_from(["sync", "sync", "sequential"])), shared, cells
    names = [name for name, _, _ in Net(arrays, []).cells()]
    fiber = st.tuples(
        st.sampled_from(["a", "b", *names] + ["r"] * (family == "graded")),
        st.sampled_from(names),
        st.one_of(numbers, numbers, numbers, st.sampled_from([None, 0])),
        st.sampled_from([1, 1, 1, 2, 5]),
    )
    return Net(arrays, draw(st.lists(fiber, min_size=len(names), max_size=3 * len(names))))


def stimuli(ticks):
    """Long silences let potentials leak while the event engine skips their cells."""

    def values(choices):
        runs = st.lists(st.tuples(st.sampled_from(choices), st.integers(1, 7)), min_size=3)
        return runs.map(lambda runs: ([v for v, n in runs for _ in range(n)] + [0] * ticks)[:ticks])

    bits = values([1, 0])
    return st.fixed_dictionaries({"a": bits, "b": bits, "r": values([0.5, 0, 2, -1.25])})


def uniform(seed, name, purpose, tick, stream):
    """The draw as the language reference defines it, from 0 up to 1."""

    def mix(x):
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
            x = ((x % 2**32) ^ (x % 2**32 >> shift)) * factor % 2**32
        return x

    digest = hashlib.blake2b(f"{seed} {name}".encode(), digest_size=16).digest()
    k0, k1 = (int.from_bytes(digest[8 * purpose + at :][:4], "little") for at in (0, 4))
    return (mix(mix(k0 ^ mix(tick)) + (k1 ^ mix(stream))) // 2 + 0.5) / 2**31


def interpret(net, stimulus, ticks, seed=0, stream=0):
    """The value of each cell and each potential at each tick."""
    past = {name: [Fraction(v) for v in values] for name, values in stimulus.items()}
    fired_at = {}
    for name, kind, own in net.cells():
        past[name] = [own["init"]]
        if kind == "integrate":
            past[f"{name}.v"] = [0]
    for t in range(1, ticks):
        for name, kind, own in net.cells():
            sums, vetoes, is_exact = [], [], own.get("leak", 0) in (0, 1)
            for source, _, weight, delay in (fiber for fiber in net.fibers if fiber[1] == name):
                is_newest = source[0] == name[0] and net.arrays[name[0]][1] == "sequential"
                when = len(past[source]) - 1 if is_newest and delay == 1 else t - delay
                value = past[source][when] if when >= 0 else 0
                (vetoes if weight is None else sums).append((weight, value))
                is_exact &= source != "r" or weight is None
            total, is_vetoed = sum(w * v for w, v in sums), any(v > 0 for _, v in vetoes)
            if kind != "integrate":
                draws = [uniform(seed, name, purpose, t, stream) for purpose in (0, 1)]
                heat = (
                    past["r"][t - 1] if own.get("temperature") == "r" else own.get("temperature", 0)
                )
                a = total - own["threshold"]
                y = 0 if is_vetoed else _decide(kind, a, past[name][-1], heat, draws[0])
                if draws[1] < own.get("error", 0):
                    y = 1 - y if kind == "step" else -y
                past[name].append(y)
                continue
            v, fires = past[f"{name}.v"][-1], False
            if not is_vetoed and t - fired_at.get(name, -math.inf) > own.get("refractory", 0):
                may_fire = not own["prompted"] or any(value for _, value in sums + vetoes)
                v, fires = _integrate(own, v, total, may_fire, Fraction if is_exact else float)
            if fires:
                fired_at[name] = t
            past[name].append(int(fires))
            past[f"{name}.v"].append(v)
    return {name: [float(v) for v in past[name]] for name in net.watched()}


def _decide(kind, a, previous, temperature, draw):
    low = 0 if kind == "step" else -1
    if temperature > 0:
        x = (1 if kind == "step" else 2) * a / Fraction(temperature)
        return 1 if draw < 1 / (1 + math.exp(-max(min(x, 99), -99))) else low
    return previous if kind == "spin" and a == 0 else 1 if a >= 0 else low


def _integrate(own, v, total, may_fire, number):
    threshold, leak, bias, reset = (
        number(own.get(k, 0)) for k in ("threshold", "leak", "bias", "reset")
    )
    floor = number(own["floor"]) if "floor" in own else -math.inf
    u = (1 - leak) * v + bias + number(total)
    if may_fire and (u > threshold or (u == threshold and not own["strict"])):
        return max(u - threshold, floor) if own["subtract"] else reset, True
    return max(u, floor), False
