"""The clock-driven engine on nets that are larger than those of `test_agreement.py`."""

import math
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim.engines.shared import team, threads
from mpsim.engines.shared.close_calls import ExactSums
from tests.generators import random_integrators
from tests.generators.random_integrators import few
from tests.helpers import circuit, refusal

WEIGHTS = {
    "whole": lambda rng, size: rng.integers(-3, 4, size),
    "large": lambda rng, size: rng.integers(-1, 2, size) * 2**40 + rng.integers(-1, 2, size),
    "floats": lambda rng, size: rng.normal(size=size),
    "one magnitude": lambda rng, size: rng.choice([-1, 1], size) / math.sqrt(7),
    # As decimals, the first two add up to the third. As floats, they do not.
    "ties": lambda rng, size: (
        rng.choice([-1, 1], size)
        * rng.choice([0.1000000000000001, 0.2000000000000002, 0.3000000000000003], size)
    ),
    "far apart": lambda rng, size: rng.choice([-1, 1], size) * rng.choice([1e-60, 0.7, 1e30], size),
}


def mixed(kinds, weights, cells=23, delay=3, seed=0):
    """Groups of several kinds with uneven fan-in, vetoes and delays, and a dense layer on top."""
    rng, net = np.random.default_rng(seed), mpsim.Circuit()
    signals = [*net.add_input("x", 5)]
    for k, kind in enumerate(kinds):
        threshold = WEIGHTS[weights](rng, cells) * rng.integers(2, size=cells)
        signals += [*net.add_cell(f"g{k}", cells, kind=kind, threshold=threshold)]
    for k in range(6):
        some = np.array(signals[5:])[rng.random(len(signals) - 5) < (0.7 if k else 0.1)]
        settings = {"weight": WEIGHTS[weights](rng, some.size)} if k else {"veto": True}
        delays = rng.integers(1, delay + 1, some.size)
        net.connect(rng.choice(signals, some.size), some, delay=delays, each=True, **settings)
    top = net.add_cell("top", 6, kind=kinds[0], threshold=0)
    net.connect_matrix(np.array(signals), top, WEIGHTS[weights](rng, (6, len(signals))))
    net.add_output("top")
    return net, lambda *front: {"x": rng.integers(2, size=(*front, 5))}


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("kinds", [["step", "step"], ["spin", "sign", "step"]])
def test_exact_cells_never_round(weights, kinds):
    net, draw = mixed(kinds, weights)
    stimulus = draw(29, 16)
    clock = mpsim.Simulator(net, "clock")
    batch = clock.run_batch(stimulus, watch="*").table
    for stream in (0, 28):
        own = {"x": stimulus["x"][stream]}
        wanted = mpsim.Simulator(net, "reference").run(own, watch="*").table
        assert len(np.unique(wanted, axis=0)) > 8
        clock.reset()
        assert np.array_equal(clock.run(own, watch="*").table, wanted)
        assert np.array_equal(batch[stream], wanted)
        assert np.array_equal(mpsim.Simulator(net, "event").run(own, watch="*").table, wanted)


def test_graded_and_exact_cells_side_by_side():
    net, draw = mixed(["sigmoid", "ramp", "bipolar", "bistable", "linear"], "floats", cells=9)
    exact = net.add_cell("exact", 8, threshold=0)
    net.connect_matrix("x", exact, WEIGHTS["ties"](np.random.default_rng(0), (8, 5)))
    stimulus = draw(13, 10)
    found = mpsim.Simulator(net, "clock").run_batch(stimulus, watch="*").table
    wanted = mpsim.Simulator(net, "reference").run_batch(stimulus, watch="*").table
    np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        ("sigmoid", lambda a: math.exp(min(a, 0)) / (1 + math.exp(-abs(a)))),
        ("bipolar", lambda a: math.tanh(a / 2)),
    ],
)
def test_exp_and_tanh_match_the_c_library(kind, function):
    sizes = np.concatenate([np.geomspace(1e-300, 1e90, 2_000), np.linspace(0, 760, 5_000)])
    sums = np.concatenate([sizes, -sizes])
    net = mpsim.parse(f"circuit c {{ input x real; output y; cell y {kind}; x -> y }}")
    found = mpsim.Simulator(net, "clock").run({"x": sums}, sums.size + 1)["y"][1:]
    np.testing.assert_allclose(found, list(map(function, sums)), rtol=1e-15, atol=1e-323)


@pytest.mark.parametrize("kinds", [["step", "spin"], ["sigmoid", "ramp"]])
def test_the_trace_is_the_same_for_any_number_of_threads(monkeypatch, kinds):
    net, draw = mixed(kinds, "ties", cells=1_500)
    one, many, traces = draw(60), draw(45, 12), []
    monkeypatch.setattr(team, "LEAST_CALL", 0)
    monkeypatch.setattr(team, "LEAST_PART", 1)
    for cores in (1, 2, 5):
        monkeypatch.setattr(threads, "cores", lambda cores=cores: cores)
        simulator = mpsim.Simulator(net, "clock")
        traces.append((simulator.run(one, watch="*"), simulator.run_batch(many, watch="*")))
    assert traces[0] == traces[1] == traces[2]


def test_an_overflow_names_its_cell_and_tick():
    net = mpsim.parse("circuit c { output y; cell y[5] linear; y -> y each weight 1e90 }")
    simulator = mpsim.Simulator(net, "clock", init={"y": [0, 0, 0, 1, 1]})
    init = {"y": np.eye(30, 5, -16)}
    assert "`y[3]` overflows at tick 4" in refusal(simulator.run, {}, 9).message
    assert "`y[0]` overflows at tick 4" in refusal(simulator.run_batch, {}, 9, (), init).message
    simulator.reset()
    assert [simulator.step()["y"][4] for _ in range(4)] == pytest.approx([1, 1e90, 1e180, 1e270])
    assert "`y[3]` overflows at tick 4" in refusal(simulator.step).message


def test_auto_gives_the_same_floats_however_slow_the_computer_is(monkeypatch):
    """A chaotic net shows any change in the tick at which another engine takes over."""
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    cells = net.add_cell("m", 300, kind="bipolar", init=rng.normal(size=300))
    weights = 3 * rng.normal(size=3_000)
    net.connect(rng.choice(cells, 3_000), cells.repeat(10), weight=weights, each=True)
    net.add_output("m")
    for name in ("event", "clock"):  # an engine that is loaded is cheaper to start
        mpsim.Simulator(net, name).run({}, 2)
    traces = []
    for seconds in (0, math.inf):
        monkeypatch.setattr("mpsim.simulation.runs._BLOCK_SECONDS", seconds)
        monkeypatch.setattr("mpsim.simulation.runs._FIRST_BLOCK_WORK", 25_000)
        simulator = mpsim.Simulator(net)
        traces.append(simulator.run({}, 3_000))
        assert simulator.engine == "clock"
    assert traces[0] == traces[1]


@few
@given(random_integrators.any_nets(("step", "sign")), st.integers(0, 2**32))
def test_integrate_cells_follow_the_definition(net, seed):
    for own in net.cells.values():
        own.pop("prompted", None)
    pulses = np.random.default_rng(seed).integers(2, size=(2, 29, 12))
    simulator = mpsim.Simulator(net.build(), "clock")
    trace = simulator.run_batch({"a": pulses[0], "b": pulses[1]})
    assert simulator.engine == "clock"
    simulator.reset()
    for tick in range(12):  # one stream, which changes engines
        simulator._choice._wanted = wanted = ("clock", "clock", "reference")[tick % 3]
        found = simulator.run({"a": pulses[0, :1, tick], "b": pulses[1, :1, tick]}).table
        assert (found[0].tolist(), simulator.engine) == (trace.table[0, tick].tolist(), wanted)
    for own in net.cells.values():
        own["prompted"] = False
    for stream in (0, 28):
        state = net.start()
        for tick, (a, b) in enumerate(pulses[:, stream].T.tolist()):
            assert trace.table[stream, tick].tolist() == [state[name] for name in net.cells]
            state = net.tick(state, {"a": a, "b": b})


@pytest.mark.parametrize(
    ("weights", "leak", "engine"),
    [
        ("whole", 0.1, "clock"),
        ("floats", 0.1, "clock"),
        ("floats", 0, "clock"),
        ("ties", 0, "event"),
    ],
)
def test_a_batch_of_rounded_potentials_is_given_up_only_in_doubt(weights, leak, engine):
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    net.add_input("x", 5)
    threshold = np.abs(WEIGHTS[weights](rng, 9)) + (weights == "whole")
    net.add_cell(
        "n", 9, kind="integrate", threshold=threshold, leak=leak, subtract=weights == "floats"
    )
    net.connect_matrix("x", "n", WEIGHTS[weights](rng, (9, 5)))
    net.connect_matrix("n", "n", WEIGHTS[weights](rng, (9, 9)), delay=2)
    net.add_output("n")
    stimulus, simulator = {"x": rng.integers(2, size=(13, 30, 5))}, mpsim.Simulator(net, "clock")
    wanted = mpsim.Simulator(net, "reference").run_batch(stimulus)
    assert 0.1 < wanted.table.mean() < 0.9
    assert simulator.run_batch(stimulus) == wanted
    assert simulator.engine == engine


def test_a_potential_that_outgrows_floats_goes_to_the_event_engine():
    """The bias is odd, so a float64 above 2**53 would lose its last 1."""
    bias = 2**29 + 1
    net = circuit(f"input x; output n; cell n integrate bias -{bias} threshold 5; x -> n")
    simulator = mpsim.Simulator(net, "clock")
    simulator.run({}, 10)
    assert simulator.engine == "clock"
    ticks = 2**24 + 11
    simulator.run({}, ticks - 10)
    assert simulator.engine == "event"
    assert simulator._choice.event.state().hidden["v"][1] == -bias * (ticks - 1)


def test_the_event_engine_agrees_when_it_sorts_a_long_agenda():
    net, draw = mixed(["step"], "floats", cells=12_000)
    stimulus = draw(12)
    event, clock = (mpsim.Simulator(net, e).run(stimulus, watch="*") for e in ("event", "clock"))
    assert 0.2 < clock["g0"].mean() < 0.8
    assert event == clock


def test_a_run_can_start_again_after_ctrl_c_in_a_shared_tick(monkeypatch):
    net, draw = mixed(["step"], "ties", cells=1_500)
    stimulus = draw(5)
    monkeypatch.setattr(team, "LEAST_PART", 1)
    monkeypatch.setattr(threads, "cores", lambda: 3)
    simulator = mpsim.Simulator(net, "clock")
    with monkeypatch.context() as patch:
        patch.setattr(ExactSums, "activation", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            simulator.run(stimulus)
    simulator.reset()
    assert simulator.run(stimulus) == mpsim.Simulator(net, "event").run(stimulus)
