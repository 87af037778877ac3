"""`Simulator.step` plans once, and must still do what a run of one tick does."""

from fractions import Fraction

import numpy as np
import pytest

import mpsim
from mpsim.engines import catalogue
from tests.helpers import SCALER, circuit, refusal

MIXED = """
input s, a[3], g[2][2]; input x real; input w[2] real; output y = m, z, n
cell m[3]; a -> m each; s -| m[0]; cell z linear; x, w -> z; z -> z weight 0.5 delay 3
cell n integrate threshold 2.5; g, s -> n; cell p[2] integrate threshold 9; s -> p
"""
VALUES = {
    "s": [0, 1, True, np.int8(1), np.False_, 1.0, Fraction(0), mpsim.RandomBits(0.5)],
    "a": [5, np.int64(2), True, [1, 0, 1], (0, 1, 1), np.array([True, False, True]), [1.0, 0, 0]],
    "g": [9, [[1, 0], [1, 1]], [0, 0, 1, 0], np.eye(2), np.tri(2, dtype=np.int8).T],
    "x": [0.25, -3, -0.0, np.float64(1.5), np.float32(0.1), Fraction(1, 4), 1e20, "0.5"],
    "w": [[0.5, -1], np.array([2, 3]), np.array([0.1, 0], np.float32), [np.float32(0.1), 0.5]],
}


@pytest.mark.parametrize("stuck", [{}, {"a[1]": 1, "x": 2}])
def test_steps_equal_runs_of_one_tick(engine, stuck):
    rng = np.random.default_rng(0)
    stepped, whole = (mpsim.Simulator(circuit(MIXED), engine, stuck=stuck) for _ in range(2))
    for _ in range(400):
        names = [list(VALUES), ["a", "s"], ["x"], ["w"], ["g"], []][rng.integers(6)]
        given = {name: VALUES[name][rng.integers(len(VALUES[name]))] for name in names}
        watch = [(), "*", ["p.v", "n.v", "g[1]"]][rng.integers(3)]
        found = stepped.step(given, watch)
        stimulus = {k: v if isinstance(v, mpsim.RandomBits) else [v] for k, v in given.items()}
        trace = whole.run(stimulus, 1, watch)
        wanted = {name: v[0] if v.ndim > 1 else v[0].item() for name, v in trace.items()}
        assert repr(found) == repr(wanted)
        assert all(np.array_equal(found[name], wanted[name]) for name in wanted)
    assert stepped.tick == 400


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("s", 2, "0 or 1, not 2"),
        ("s", -1, "0 or 1, not -1"),
        ("s", None, "expected a number"),
        ("a", 8, "8 does not fit"),
        ("a", -1, "-1 does not fit"),
        ("a", [1, 0], "found 2 values"),
        ("a", [1, 0, 2], "0 or 1, not 2"),
        ("a", np.array([0, 0.5, 1]), "0 or 1, not 0.5"),
        ("x", float("nan"), "not a number"),
        ("w", [1, float("inf")], "not a number"),
        ("w", 1, "found 1 values"),
    ],
)
def test_a_wrong_value_after_good_ones_is_refused_and_costs_no_tick(name, value, cause):
    simulator = mpsim.Simulator(circuit(MIXED))
    for _ in range(2):
        simulator.step({name: VALUES[name][0]})
    assert cause in str(refusal(simulator.step, {name: value}))
    simulator.step({name: VALUES[name][0]})
    assert simulator.tick == 3


@pytest.mark.parametrize("name", catalogue.ENGINES)
def test_every_engine_counts_in_steps_with_runs_and_resets_between(name):
    simulator = mpsim.Simulator(mpsim.load(SCALER), name)
    for _ in range(2):
        pulses = 0
        for _ in range(3):
            pulses += sum(simulator.step({"s": 1} if k % 3 else {})["r"] for k in range(30))
            pulses += simulator.run({"s": "1111"})["r"].sum()
        assert pulses + simulator.step()["r"] == 3 * (20 + 4) // 2
        simulator.reset()


def test_a_result_does_not_change_in_later_steps():
    simulator = mpsim.Simulator(circuit(MIXED))
    found = [simulator.step({"w": [k, 0]}, "w")["w"] for k in range(4)]
    assert [row[0] for row in found] == [0, 1, 2, 3]


def test_steps_fill_a_long_delay(engine):
    simulator = mpsim.Simulator(circuit("input s; output y; cell y; s -> y delay 3000"), engine)
    found = [simulator.step({"s": 1}, ["s"] * (k % 2))["y"] for k in range(3_100)]
    assert found == [0] * 3_000 + [1] * 100


def test_an_overflow_in_a_step_needs_a_reset(engine):
    simulator = mpsim.Simulator(circuit("cell A linear init 1; A -> A weight 1e100"), engine)
    for _ in range(4):
        simulator.step()
    assert "overflows at tick 4" in str(refusal(simulator.step))
    assert "reset" in str(refusal(simulator.step))
    simulator.reset()
    assert simulator.step(watch="A") == {"A": 1}


def test_many_steps_leave_the_reference_but_not_for_an_engine_with_slow_calls():
    simulator = mpsim.Simulator(mpsim.load(SCALER))
    assert sum(simulator.step({"s": 1})["r"] for _ in range(100_001)) == 50_000
    assert simulator.engine == "event"
