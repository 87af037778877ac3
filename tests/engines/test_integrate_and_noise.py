"""Every engine that takes `integrate` cells or noise, against an interpreter that is not mpsim's."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chisquare

import mpsim
from mpsim.circuit.netlist import lower
from mpsim.engines.catalogue import SPECS
from mpsim.engines.shared.draws import draw, draw_keys, logistic
from tests.generators.random_spiking import interpret, nets, stimuli
from tests.helpers import circuit

TICKS = 24
SPARE = st.sampled_from([None, "silent", "busy"])
some = settings(max_examples=settings().max_examples // 3)


def engines_for(built):
    netlist = lower(built)
    names = [name for name, spec in SPECS.items() if not spec.unsupported(netlist)]
    return [name for name in names if name != "reference" or netlist.size < 100]


def recorded(trace, names):
    return {name: trace[name].tolist() for name in names}


@given(nets(), stimuli(TICKS), SPARE, st.integers(0, 2**40))
def test_each_engine_follows_the_definition(net, stimulus, spare, seed):
    built, expected = net.build(spare), interpret(net, stimulus, TICKS, seed)
    for engine in engines_for(built):
        trace = mpsim.Simulator(built, engine, seed).run(stimulus, watch=expected)
        assert recorded(trace, expected) == expected, engine


@some
@given(nets(), stimuli(TICKS), SPARE, st.lists(st.integers(0, TICKS), max_size=4))
def test_split_runs_and_copies_go_on_alike(net, stimulus, spare, cuts):
    """Only the last piece watches the potentials, as watching makes a skipped cell catch up."""
    expected, simulator = (
        interpret(net, stimulus, TICKS),
        mpsim.Simulator(net.build(spare), "event"),
    )
    spikes, cuts = [name for name in expected if ".v" not in name], [0, *sorted(cuts), TICKS]
    for k in range(1, len(cuts)):
        piece, names = slice(*cuts[k - 1 : k + 1]), expected if k == len(cuts) - 1 else spikes
        trace = simulator.run({name: v[piece] for name, v in stimulus.items()}, watch=names)
        assert recorded(trace, names) == {name: expected[name][piece] for name in names}
        if k % 2 == 0:
            simulator = pickle.loads(pickle.dumps(simulator))
        if not spare:  # `auto` changes engines in this way
            simulator._choice._wanted = "reference" if k % 3 == 1 else "event"


@some
@given(
    st.one_of(nets(), nets(integrating=False)),
    st.lists(stimuli(10), min_size=2, max_size=3),
    st.sampled_from([0, 7]),
)
def test_each_stream_of_a_batch_has_its_own_draws(net, streams, first):
    numbers, built = range(first, first + len(streams)), net.build()
    expected = [interpret(net, given, 10, 3, k) for k, given in zip(numbers, streams, strict=True)]
    stimulus = {name: [stream[name] for stream in streams] for name in "abr"}
    for engine in engines_for(built):
        simulator = mpsim.Simulator(built, engine, 3)
        trace = simulator.run_batch(stimulus, watch=net.watched(), streams=numbers)
        assert recorded(trace, net.watched()) == {n: [e[n] for e in expected] for n in expected[0]}


@some
@given(nets(noisy=False), stimuli(6), st.sampled_from([None, "silent"]))
def test_a_settled_run_changes_no_more(net, stimulus, spare):
    stimulus["r"] = [0] * 6
    expected, ends = interpret(net, {k: v + [0] * 90 for k, v in stimulus.items()}, 90), set()
    for engine in ("reference", "event"):
        trace = mpsim.Simulator(net.build(spare if engine == "event" else None), engine).run(
            stimulus, 70, until="settled"
        )
        ends.add((trace.ticks, trace.stopped))
    ((ticks, stopped),) = ends
    if stopped:
        assert all(np.allclose(v[ticks - 1 :], v[-1], 1e-10, 0) for v in expected.values())
    else:
        refractory = any(own.get("refractory") for _, _, own in net.cells())
        huge = any(abs(v[-1]) > 2**50 for v in expected.values())  # a float hides the change
        assert refractory or huge or any(len(set(v[60:])) > 1 for v in expected.values())


@pytest.mark.parametrize(
    ("settings", "fires_at"),
    [
        ("threshold 5 bias 1/3", 15),
        ("threshold 2 bias 1 leak 1/2", 54),  # 2 - 2**-53 rounds to 2
        ("threshold 10**20 + 9 bias 1 floor 10**20", 10),
    ],
)
def test_a_creeping_potential_has_not_settled(engine, settings, fires_at):
    net = circuit(f"output n; cell n integrate {settings}")
    trace = mpsim.Simulator(net, engine).run(ticks=60, until="settled")
    assert (trace.stopped, trace["n"].argmax()) == (False, fires_at)


def test_a_potential_stays_exact_as_it_outgrows_float64(engine):
    """It falls to -900 * (2**44 + 1/3), and needs exactly as many ticks to come back to 0."""
    net = circuit(
        "input down, up; output n; cell n integrate threshold 0 prompted\n"
        "down -> n weight -(2**44 + 1/3); up -> n weight 2**44 + 1/3"
    )
    stimulus = {"down": [1] * 900 + [0] * 900, "up": [0] * 900 + [1] * 900}
    trace = mpsim.Simulator(net, engine).run(stimulus, 1801, ["n.v"])
    assert np.flatnonzero(trace["n"]).tolist() == [1800]
    assert trace["n.v"][900] == float(-900 * (2**44 + Fraction(1, 3)))


def test_bursts_and_silences_give_the_spikes_of_a_matrix_loop():
    """The event engine changes between updating all groups and only the reached ones."""
    rng, size, net = np.random.default_rng(0), 700, mpsim.Circuit()
    weights = rng.integers(-3, 4, (size, size)) * (rng.random((size, size)) < 0.004)
    leak, bias = rng.choice([0, 0.1, 1], size), -rng.integers(2, size=size)
    drive = (rng.random((600, size)) < 0.4) * (np.arange(600) % 200 < 30)[:, None]
    x = net.add_input("x", size)
    n = net.add_cell(
        "n", size, kind="integrate", threshold=5, leak=leak, bias=bias, floor=-2, refractory=2
    )
    net.connect(x, n, weight=3, each=True)
    net.connect_matrix(n, n, weights)
    net.add_output("n")
    v, rest, spikes = np.zeros(size), np.zeros(size), np.zeros((600, size))
    for t in range(1, 600):
        u = (1 - leak) * v + bias + (weights @ spikes[t - 1] + 3 * drive[t - 1])
        spikes[t] = (u >= 5) & (rest == 0)
        v = np.where(rest > 0, v, np.where(spikes[t], 0, np.maximum(u, -2)))
        rest = np.where(spikes[t], 2, np.maximum(rest - 1, 0))
    simulator = mpsim.Simulator(net, "event")
    assert np.array_equal(simulator.run({"x": drive[:-1]})["n"], spikes[:-1])
    assert np.array_equal(simulator.step(watch=["n.v"])["n.v"], v)
    assert spikes[400:].sum() > 100


def test_a_potential_that_overflows_is_an_error(engine):
    net = circuit("cell g linear init 1; cell n integrate; g -> g weight 2; g -> n weight -1024")
    # The potential at tick t is -1024 * (2**t - 1).
    with pytest.raises(mpsim.MpsimError, match="`n` overflows at tick 1014"):
        mpsim.Simulator(net, engine).run(ticks=2000)


def test_adding_or_sticking_a_cell_changes_no_other_draws(engine):
    alone = mpsim.Simulator(circuit("output x; cell x[9] spin temperature 1"), engine).run(ticks=30)
    net = circuit("output x; cell g error 0.5; cell x[9] spin temperature 1")
    other = mpsim.Simulator(net, engine, stuck={"x[0]": 1}).run(ticks=30)
    assert np.array_equal(other["x"][:, 1:], alone["x"][:, 1:])
    assert (other["x"][:, 0] == 1).all()


def test_random_order_and_noise_agree_between_engines():
    net = circuit(
        "output x, n; cell x[5] spin order random temperature T error 0.1; cell T linear init 3\n"
        "cell n[4] integrate threshold 3/2 order random floor -1\n"
        "T -> T weight 0.9; x -> x all weight 1/3; x[0:4] -> n each; n -> n all weight 1/2"
    )
    first, second = (
        mpsim.Simulator(net, e, 5).run(ticks=60, watch="n.v") for e in ("reference", "event")
    )
    assert first == second


@pytest.mark.parametrize("engine", ["auto", "reference", "event"])
@pytest.mark.parametrize("value", [0, 1])
def test_a_stuck_cell_keeps_its_value_and_a_potential_of_0(engine, value):
    net = circuit(
        "input a; output n; cell n integrate bias 1/2 refractory 3 strict prompted; a -> n"
    )
    trace = mpsim.Simulator(net, engine, stuck={"n": value}).run({"a": [1, 0] * 4}, watch="n.v")
    assert (trace["n"].tolist(), trace["n.v"].tolist()) == ([value] * 8, [0] * 8)


@pytest.mark.parametrize("axis", ["cell", "tick", "stream"])
def test_neighbouring_draws_are_independent(axis):
    """Pairs of neighbours fill a grid of 16 x 16 evenly, in their highest and in their lowest bits."""
    netlist = lower(circuit("cell x[64] error 0.5"))
    keys = draw_keys(netlist, netlist.noise.cells, 0).astype(np.uint64)[:, :, None, None]
    counting = np.arange(64, dtype=np.uint64)
    drawn = draw(keys[:, 0], keys[:, 1], counting[:, None], counting).astype(np.int64)
    drawn = np.moveaxis(drawn, ["cell", "tick", "stream"].index(axis), 0)
    for digit in (drawn >> 27, drawn & 15):
        assert chisquare(np.bincount((16 * digit[::2] + digit[1::2]).ravel())).pvalue > 0.001


def test_the_logistic_function_is_as_close_as_it_says():
    assert max(abs(logistic(x) - expit(x)) for x in np.linspace(-40, 40, 4001)) < 1e-10
