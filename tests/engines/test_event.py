"""The event engine on nets that are large enough to reach its quick paths."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import mpsim
from mpsim.engines.event.potentials import forms
from mpsim.engines.event.potentials.pairs import shortest_decimals
from mpsim.engines.shared import team, threads
from tests.helpers import circuit

SIZE, INPUTS, TICKS = 330, 40, 200
WEIGHTS = {
    "small": lambda rng, count: rng.integers(-4, 5, count),
    "tenths": lambda rng, count: rng.integers(-40, 41, count) / 10,
    "decimals": lambda rng, count: rng.normal(0, 2, count).round(6),
    "normal": lambda rng, count: rng.normal(0, 2, count),
}
SETTINGS = {
    "uniform": lambda rng: {"threshold": 5},
    "mixed": lambda rng: {
        "threshold": rng.integers(4, 9, SIZE),
        "reset": -rng.integers(3, size=SIZE),
        "strict": True,
    },
    "all": lambda rng: {
        "threshold": rng.integers(4, 9, SIZE),
        "reset": rng.choice([-1, 0, 0, 0, 0, 9], SIZE) * (np.arange(SIZE) < 64),
        "bias": rng.choice([-0.5, 0, 0.5], SIZE) * (np.arange(SIZE) < 192),
        "floor": -3,
        "refractory": rng.integers(4, size=SIZE),
    },
    "flags": lambda rng: {"threshold": 3, "subtract": True, "prompted": True},
}


def cells_of(simulator):
    return simulator._choice.event.potentials


def forms_in(simulator):
    return set(cells_of(simulator)._form.tolist()) - {-1}


class Spiking:
    """A random net, which gets bursts of input and long pauses, and a plain loop for it."""

    def __init__(self, weights, settings, leak):
        rng, count = np.random.default_rng(0), 8 * SIZE
        self.own = SETTINGS[settings](rng) | {"leak": rng.choice(leak, SIZE)}
        self.source = rng.integers(INPUTS + SIZE, size=count)
        self.source[:300] = 0  # a long row
        self.target, self.delay = rng.integers(SIZE, size=count), rng.choice([1, 1, 1, 3], count)
        self.weight = WEIGHTS[weights](rng, count)
        self.veto = rng.random(count) < 0.05 * (settings == "all")
        ticks = np.arange(TICKS)[:, None]
        self.drive = rng.random((TICKS, INPUTS)) < np.where(ticks % 100 < 35, 0.3, 0.002)

        net = self.circuit = mpsim.Circuit()
        net.add_input("x", INPUTS)
        n = net.add_cell("n", SIZE, kind="integrate", **self.own)
        for chosen, given in (
            (~self.veto, {"weight": self.weight[~self.veto]}),
            (self.veto, {"veto": True}),
        ):
            if chosen.any():
                ends = self.source[chosen], n[self.target[chosen]]
                net.connect(*ends, delay=self.delay[chosen], each=True, **given)
        net.add_output("n")

    def loop(self):
        """The spikes and the potentials. Exact cells count in Python's ints."""
        unit, own = 10**30, {"bias": 0, "reset": 0, "floor": -math.inf, "refractory": 0} | self.own
        is_exact = (own["leak"] == 0) | (own["leak"] == 1)

        def whole(numbers):
            return np.array([int(Fraction(str(x)) * unit) for x in numbers.tolist()], object)

        def amount(name):
            given = np.broadcast_to(own[name], SIZE)
            return np.where(is_exact, whole(given), given) if np.isfinite(given).all() else given

        threshold, bias, reset, floor = map(amount, ("threshold", "bias", "reset", "floor"))
        kept = np.where(is_exact, (own["leak"] == 0).astype(int).astype(object), 1 - own["leak"])
        weight, v, rest = whole(self.weight), np.zeros(SIZE, object), np.zeros(SIZE, int)
        values, potentials = np.zeros((TICKS + 3, INPUTS + SIZE), bool), np.zeros((TICKS, SIZE))
        values[:TICKS, :INPUTS] = self.drive
        for t in range(1, TICKS):
            carries, total = values[t - self.delay, self.source], np.zeros(SIZE, object)
            np.add.at(total, self.target[carries & ~self.veto], weight[carries & ~self.veto])
            is_open = (rest == 0) & ~np.isin(range(SIZE), self.target[carries & self.veto])
            u = kept * v + bias + np.where(is_exact, total, total / unit)
            fires = is_open & (u > threshold if own.get("strict") else u >= threshold)
            fires &= np.isin(range(SIZE), self.target[carries]) | (not own.get("prompted"))
            after = np.maximum(u - threshold, floor) if own.get("subtract") else reset
            v = np.where(fires, after, np.where(is_open, np.maximum(u, floor), v))
            rest = np.where(fires, own["refractory"], np.maximum(rest - 1, 0))
            values[t, INPUTS:], potentials[t] = fires, np.where(is_exact, v / unit, v)
        return values[:TICKS, INPUTS:], potentials


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(
    ("weights", "leak", "expected"),
    [
        ("small", [0], {forms.SMALL}),
        ("tenths", [0.1], {forms.SMALL_LEAKY}),
        ("decimals", [0], {forms.EXACT}),
        ("decimals", [0.25], {forms.LEAKY}),
        ("normal", [0], {forms.WIDE}),
        ("normal", [0, 1], {forms.WIDE}),
        ("small", [0, 0.1, 1], {forms.SMALL, forms.SMALL_LEAKY}),
    ],
)
def test_each_form_gives_the_spikes_and_potentials_of_a_plain_loop(
    weights, leak, expected, settings
):
    net = Spiking(weights, settings, leak)
    spikes, potentials = net.loop()
    assert spikes[:40].sum() > 100 < spikes[100:].sum()
    simulator = mpsim.Simulator(net.circuit, "event")
    assert np.array_equal(simulator.run({"x": net.drive[:90]})["n"], spikes[:90])
    assert expected <= forms_in(simulator)
    simulator = pickle.loads(pickle.dumps(simulator))
    assert np.array_equal(simulator.run({"x": net.drive[90:170]})["n"], spikes[90:170])
    trace = simulator.run({"x": net.drive[170:]}, watch="n.v")
    assert np.array_equal(trace["n"], spikes[170:])
    assert np.array_equal(trace["n.v"], potentials[170:])


@pytest.mark.parametrize("cores", [2, 3])
@pytest.mark.parametrize(("weights", "leak"), [("small", [0, 0.1]), ("normal", [0, 0.1])])
def test_the_trace_is_the_same_on_any_number_of_cores(monkeypatch, weights, leak, cores):
    """Leaky cells round their sums of long weights, so the order of the pulses must not change."""
    net = Spiking(weights, "all", leak)
    alone = mpsim.Simulator(net.circuit, "event").run({"x": net.drive}, watch="n.v")
    assert np.array_equal(alone["n"], net.loop()[0])
    monkeypatch.setattr(threads, "cores", lambda: cores)
    for name, value in {"LEAST_PART": 1, "LEAST_CALL": 1, "_FAIR_SHARE": 0}.items():
        monkeypatch.setattr(team, name, value)
    simulator = mpsim.Simulator(net.circuit, "event")
    for first in range(0, TICKS, 20):
        trace = simulator.run({"x": net.drive[first : first + 17]}, watch="n[300].v")
        assert np.array_equal(trace["n"], alone["n"][first : first + 17])
        assert np.array_equal(trace["n[300].v"], alone["n.v"][first : first + 17, 300])
        for tick in range(first + 17, first + 20):  # on one core
            assert np.array_equal(simulator.step({"x": net.drive[tick]})["n"], alone["n"][tick])
    board = cells_of(simulator).sharing._team.board
    assert (len(board), board.any()) == (cores + 1, True)


@pytest.mark.parametrize("in_steps", [False, True])
@pytest.mark.parametrize(
    ("weight", "ticks", "order", "before", "after"),
    [
        (32_000, 34_100, "sync", forms.SMALL, forms.EXACT),
        (2**42 + 1, 2_100, "sync", forms.EXACT, forms.WIDE),
        (2**96 + 1, 2_100, "sync", forms.WIDE, forms.IN_PYTHON),
        (2**42 + 1, 2_100, "sequential", forms.ORDERED, forms.IN_PYTHON),
    ],
)
def test_a_potential_that_outgrows_its_form_stays_exact(
    weight, ticks, order, before, after, in_steps
):

    net = circuit(f"input a; output n; cell n[2] integrate order {order}; a -> n weight -{weight}")
    simulator = mpsim.Simulator(net, "event")
    simulator.run({"a": [1] * (ticks - 2_000)})
    assert forms_in(simulator) == {before}
    if in_steps:
        shown = [simulator.step({"a": 1}, ["n.v"])["n.v"][0] for _ in range(2_000)]
    else:
        shown = simulator.run({"a": [1] * 2_000}, watch="n.v")["n.v"][:, 0].tolist()
    assert forms_in(simulator) == {after}
    assert shown == [float(-weight * tick) for tick in range(ticks - 2_000, ticks)]
    assert simulator._choice.event.state().hidden["v"][1] == -weight * (ticks - 1)


def test_long_weights_reach_a_threshold_exactly():
    """In floats, the sums miss these thresholds by a rounding error in either direction."""
    weights, net = np.abs(np.random.default_rng(0).normal(size=100)), mpsim.Circuit()
    sums = [7 * Fraction(str(w)) for w in weights.tolist()]
    thresholds = [*sums[:50], *(s + Fraction(1, 10**25) for s in sums[50:])]
    a = net.add_input("a")
    n = net.add_cell("n", 100, kind="integrate", threshold=thresholds)
    net.connect(np.repeat(a, 100), n, weight=weights, each=True)
    simulator = mpsim.Simulator(net, "event")
    trace = simulator.run({"a": [1] * 10}, watch="n")
    assert trace["n"].argmax(axis=0).tolist() == [7] * 50 + [8] * 50
    assert forms_in(simulator) == {forms.WIDE}


def test_the_digits_of_a_float_are_those_that_python_prints():
    rng = np.random.default_rng(0)
    spread = rng.normal(size=20_000) * 10.0 ** rng.integers(-9, 14, 20_000)
    marks = np.concatenate([10.0 ** np.arange(-9, 14), 2.0 ** np.arange(-30, 45)])
    halves = rng.integers(2**44, size=2_000) / 2.0 ** rng.integers(1, 20, 2_000)
    near = [np.nextafter(marks, side) for side in (0, np.inf)]
    numbers = np.concatenate([spread, spread.round(4), halves, marks, *near])
    digits, places = shortest_decimals(numbers)
    found = places >= 0
    assert found[:20_000][np.abs(np.log10(np.abs(spread))) < 7].mean() > 0.99
    rows = zip(*(column[found].tolist() for column in (numbers, digits, places)), strict=True)
    assert [x for x, d, p in rows if Decimal(repr(x)) != Decimal(d).scaleb(-p)] == []


@pytest.mark.parametrize(
    "settings", ["leak 1/10 bias 0.05", "bias -1 floor -9", "leak 1", "prompted refractory 2"]
)
def test_a_group_that_nothing_reaches_is_not_visited(settings):
    net = circuit(f"input a; cell n[5000] integrate {settings}; a -> n[0] weight 1/4")
    simulator = mpsim.Simulator(net, "event")
    simulator.run({"a": [1, 0] * 50})
    assert np.count_nonzero(cells_of(simulator).arrays.groups.updated_at > 1) == 1


@pytest.mark.parametrize("chance", [0.003, 0.3])
def test_step_cells_with_short_and_long_rows_of_vetoes(chance):
    rng, size, net = np.random.default_rng(0), 3_000, mpsim.Circuit()
    x, n = net.add_input("x", 300), net.add_cell("n", size, threshold=2)
    density = rng.choice([0.002, 0.004, 0.015, 0.04], (300, 1), p=[0.5, 0.4, 0.07, 0.03])
    weights = rng.integers(-2, 4, (300, size)) * (rng.random((300, size)) < density)
    vetoes = rng.random((300, size)) < density[::-1]
    (sources, targets), (veto_sources, veto_targets) = weights.nonzero(), vetoes.nonzero()
    net.connect(x[sources], n[targets], weight=weights[sources, targets], each=True)
    net.connect(x[veto_sources], n[veto_targets], veto=True, each=True)
    drive = rng.random((60, 300)) < chance
    expected = (drive @ weights.astype(float) >= 2) & (drive @ vetoes.astype(float) == 0)
    simulator = mpsim.Simulator(net, "event")
    assert np.array_equal(simulator.run({"x": drive}, 61, "n")["n"][1:], expected)
    assert expected.any()
    assert simulator._choice.event.layout.int8.starts[-1] > 5_000
