"""Random draws: independent between streams, and the same however the work is divided."""

import json

import numpy as np
import pytest

import mpsim
from mpsim import models
from mpsim.engines import dense, flip
from mpsim.engines.catalogue import ENGINES
from mpsim.models.memories import recall as probing
from mpsim.signals import stimulus
from tests.helpers import bits, circuit, refusal

# Whichever cell comes first at tick 1 fires, and keeps the other silent.
RACE = "output m; cell m[2] threshold 0 order random; m[0] -| m[1]; m[1] -| m[0]"
# At each tick, m[1] is equal to m[0] if its turn comes second.
TURNS = "output m; cell m[2] threshold [0, 1] order random; m[0] -| m[0]; m[0] -> m[1]"
ORDERED = ["auto", "reference", "event", "flip"]
WIRES = "input x[4]; output y; cell y[4]; x -> y each"


def is_fair(outcomes):
    """Within four standard deviations of one half."""
    return abs(np.mean(outcomes) - 0.5) < 2 / np.sqrt(np.size(outcomes))


@pytest.mark.parametrize("name", ORDERED)
def test_a_fair_race_is_won_by_each_side_about_as_often(name):
    simulator = mpsim.Simulator(circuit(RACE), name, seed=3)
    ends = simulator.run_batch(ticks=3, streams=1000)["m"][:, -1]
    assert (ends.sum(axis=1) == 1).all()
    assert is_fair(ends[:, 0])
    assert np.array_equal(simulator.settle({"m": np.zeros((1000, 2))}).last["m"], ends)
    assert np.array_equal(simulator.run(ticks=3)["m"][-1], ends[0])


def test_orders_are_independent_between_streams_ticks_and_seeds():
    def orders(seed):
        m = mpsim.Simulator(circuit(TURNS), "flip", seed).run_batch(ticks=201, streams=200)["m"]
        return m[:, 1:, 0] == m[:, 1:, 1]

    a = orders(0)
    assert len(np.unique(a, axis=0)) == 200
    for same in (a, a[1:] == a[:-1], a[:, 1:] == a[:, :-1], a[1:, 1:] == a[:-1, :-1]):
        assert is_fair(same)
    assert is_fair(a[1:] == orders(1)[:-1])


@pytest.mark.parametrize("name", ORDERED)
def test_a_seed_keeps_the_trace_that_version_0_1_gave(name):
    simulator = mpsim.Simulator(circuit(f"input x[2]; {TURNS}"), name, seed=7)
    trace = simulator.run({"x": mpsim.RandomBits(0.5)}, 32, "x")
    assert bits(trace["m[1]"]) == "01110100011100000100111101111011"
    assert bits(trace["x[1]"]) == "01001110001100011111000000111001"


@pytest.mark.parametrize("name", ENGINES)
def test_a_batch_is_the_same_however_it_is_cut(name, monkeypatch):
    net = circuit(f"{WIRES}; {TURNS}" if name in ORDERED else WIRES)
    given, simulator = {"x": mpsim.RandomBits(0.5)}, mpsim.Simulator(net, name, seed=2)
    whole = mpsim.Simulator(net, "reference", seed=2).run_batch(given, 20, streams=40)
    assert len(np.unique(whole["y"], axis=0)) == 40
    assert is_fair(whole["y"][:, 1:])
    assert np.array_equal(simulator.run(given, 20).table, whole.table[0])
    assert simulator.run_batch(given, 20, streams=40) == whole
    for module in (dense, flip):
        monkeypatch.setattr(module, "_GROUP_ENTRIES", 50)
    monkeypatch.setattr(stimulus, "_DRAWN_TOGETHER", 100)
    cut = [simulator.run_batch(given, 20, streams=r).table for r in (range(13), range(13, 40))]
    assert np.array_equal(np.concatenate(cut), whole.table)


@pytest.mark.parametrize("name", ORDERED)
def test_each_probe_of_a_recall_has_its_own_order(name, monkeypatch):
    """From (1, -1), the cell that comes first takes the other's sign."""
    net, probes = models.hopfield([[1, 1]], "hebb", "random"), [[1, -1]] * 400
    memory = models.Memory(net, name)
    ends = [result.state.tolist() for result in memory.recall(probes)]
    assert is_fair([end == [1, 1] for end in ends])
    assert [memory.course(np.array([1, -1]), 3, k)[-1].tolist() for k in range(20)] == ends[:20]
    monkeypatch.setattr(probing, "_GROUP", 3)
    assert [result.state.tolist() for result in memory.recall(probes)] == ends


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "give `streams`"),
        ({"streams": 3, "init": {"m[0]": [0, 1]}}, "2 and 3"),
        ({"streams": -1}, "between 0"),
        ({"streams": range(0, 9, 2)}, "steps of 1"),
        ({"streams": range(2**32, 2**32 + 1)}, "4,294,967,295"),
    ],
)
def test_a_bad_number_of_streams_is_refused(settings, cause):
    assert cause in str(refusal(mpsim.Simulator(circuit(RACE)).run_batch, ticks=2, **settings))


@pytest.mark.parametrize("stuck", [0, 2, 3])
def test_a_stuck_element_leaves_the_random_bits_of_the_others(cli, write, stuck):
    write("c.mp", f"circuit c {{ {WIRES} }}")
    words = "run", "c.mp", "-i", "x=random:0.5", "--ticks", 40, "--format", "json"
    free = json.loads(cli(*words).out)["signals"]
    held = json.loads(cli(*words, "--stuck", f"x[{stuck}]=0").out)["signals"]
    assert held == free | {f"x[{stuck}]": [0] * 40, f"y[{stuck}]": [0] * 40} != free


def test_steps_draw_the_bits_of_a_whole_run():
    stepped, whole = (mpsim.Simulator(circuit(WIRES)) for _ in range(2))
    given = {"x": mpsim.RandomBits(0.5)}
    assert np.array_equal([stepped.step(given)["y"] for _ in range(9)], whole.run(given, 9)["y"])
