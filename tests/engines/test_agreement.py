"""The reference follows the definition, and every other engine follows the reference."""

import itertools

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import mpsim
from mpsim.engines import catalogue
from mpsim.engines.catalogue import ENGINES
from mpsim.engines.table import engine as table
from mpsim.simulation import choice
from tests.generators import random_circuits as rc
from tests.helpers import SCALER, bits
from tests.helpers import circuit as circuit_of

TICKS = 14
some = settings(max_examples=settings().max_examples // 3)  # for tests that run on many engines
SINGLE = [name for name, spec in catalogue.SPECS.items() if spec.single]
FAST = [name for name in ENGINES if name != "reference"]


GENERAL = [name for name in FAST if name not in rc.CLASSES]


def ran_on(simulator, name):
    return simulator.engine in SINGLE if name == "auto" else simulator.engine == name


def run_on(name, circuit, *arguments, **keywords):
    simulator = mpsim.Simulator(circuit, name)
    trace = simulator.run(*arguments, **keywords)
    assert ran_on(simulator, name)
    return trace


def pieces(simulator, stimulus, cuts):
    bounds = [0, *sorted(cuts), TICKS]
    return np.concatenate(
        [
            simulator.run({k: v[a:b] for k, v in stimulus.items()}, b - a, watch="*").table
            for a, b in itertools.pairwise(bounds)
        ]
    )


@given(st.data(), rc.designs(orders=("sync", "sequential")))
def test_the_reference_follows_the_definition(data, design):
    stimulus = data.draw(rc.stimuli(design, TICKS))
    trace = mpsim.Simulator(design.build(), "reference").run(stimulus, watch="*")
    for name, values in rc.by_definition(design, stimulus, TICKS).items():
        assert trace[name].tolist() == values


@pytest.mark.parametrize("fast", [name for name in FAST if name != "packed"])
@given(st.data(), st.lists(st.integers(0, TICKS), max_size=2), st.integers(0, 3))
def test_engines_give_the_reference_trace_in_one_run_or_several(fast, data, cuts, seed):
    design = data.draw(rc.designs_for(fast))
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, TICKS))
    whole = pieces(mpsim.Simulator(circuit, "reference", seed), stimulus, [])
    for name in (fast, "reference"):
        simulator = mpsim.Simulator(circuit, name, seed)
        assert np.array_equal(pieces(simulator, stimulus, cuts), whole)
        assert ran_on(simulator, name)
        simulator.reset()
        assert np.array_equal(pieces(simulator, stimulus, []), whole)


@given(st.data(), rc.designs(), st.integers(0, TICKS))
def test_auto_can_change_engine_in_the_middle_of_a_run(data, design, cut):
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, TICKS))
    whole = pieces(mpsim.Simulator(circuit, "reference"), stimulus, [])
    simulator, found = mpsim.Simulator(circuit), []
    for start, stop, cost, used in ((0, cut, 10**18, "reference"), (cut, TICKS, 0, "event")):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(choice, "_TRIFLE", cost)
            patch.setattr(choice.Choice, "cheapest", lambda *_: ("event", 0))
            part = {name: values[start:stop] for name, values in stimulus.items()}
            found.append(simulator.run(part, watch="*").table)
        assert start == stop or simulator.engine == used
    assert np.array_equal(np.concatenate(found), whole)


@pytest.mark.parametrize("name", ["auto", "reference", "event", "dense", "clock"])
@some
@given(st.data(), st.integers(0, TICKS))
def test_graded_cells_follow_the_definition_step_by_step(name, data, cut):
    kinds = rc.DISCRETE + rc.GRADED * 2
    design = data.draw(rc.designs_for(name, kinds=kinds, orders=("sync", "sequential")))
    stimulus = data.draw(rc.stimuli(design, TICKS))
    simulator = mpsim.Simulator(design.build(), name)
    try:
        table = pieces(simulator, stimulus, [cut])
    except mpsim.MpsimError as error:
        if "overflows" not in error.message:
            raise
        reject()
    assert ran_on(simulator, name)
    names = simulator.run({}, 0, watch="*").columns.names.flat()
    values = dict(zip(names, table.T.tolist(), strict=True))
    for cell, (kind, _, init, _) in design.cells().items():
        assert values[cell][0] == float(init)
        for t in range(1, TICKS):
            wanted, size, a = rc.next_value(design, cell, t, lambda s, when: values[s][when])
            if kind in rc.GRADED or a is None or abs(a) > size / 10**9:
                assert abs(rc.Fraction(values[cell][t]) - rc.Fraction(wanted)) <= size / 10**9


@pytest.mark.parametrize("fast", ["auto", "event", "dense", "clock"])
@some
@given(st.data(), st.sampled_from(["settled", "g0"]))
def test_engines_stop_at_the_same_tick(fast, data, until):
    design = data.draw(rc.designs_for(fast))
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, 3))
    ours, theirs = (mpsim.Simulator(circuit, name) for name in (fast, "reference"))
    first, second = (s.run(stimulus, 60, "*", until) for s in (ours, theirs))
    assert (first, first.stopped) == (second, second.stopped)
    assert ran_on(ours, fast)
    if until == "settled" and first.stopped:
        assert (theirs.run({}, 20, "*").table == first.table[-1]).all()


@pytest.mark.parametrize("name", ["table", "vector", "flip", "packed"])
def test_the_event_engine_steps_in_for_until_and_hands_the_run_back(name):
    simulator = mpsim.Simulator(mpsim.load(SCALER), name)
    own = "event" if name == "packed" else name
    found = [(bits(simulator.run({"s": "1"})["r"]), simulator.engine)]
    found += [(bits(simulator.run({"s": "1111"}, until="r")["r"]), simulator.engine)]
    found += [(bits(simulator.run({"s": "1111"})["r"]), simulator.engine)]
    assert found == [("0", own), ("01", "event"), ("0101", own)]


@pytest.mark.parametrize("name", ENGINES)
@some
@given(st.data())
def test_a_batch_is_its_streams_one_by_one(name, data):
    design = data.draw(rc.designs_for(name))
    circuit = design.build()
    streams = [data.draw(rc.stimuli(design, TICKS)) for _ in range(3)]
    cell, inits = next(iter(design.cells())), data.draw(st.tuples(*[st.integers(0, 1)] * 3))
    stacked = {key: np.array([stream[key] for stream in streams]) for key in design.inputs}
    simulator = mpsim.Simulator(circuit, name, 5)
    batch = simulator.run_batch(stacked, watch="*", init={cell: inits})
    assert ran_on(simulator, name)
    for k, (stream, init) in enumerate(zip(streams, inits, strict=True)):
        reference = mpsim.Simulator(circuit, "reference", 5, {cell: init})
        if k == 0 or not has_random_order(design):
            alone = reference.run(stream, watch="*").table
        else:
            own = {key: [values] for key, values in stream.items()}
            alone = reference.run_batch(own, watch="*", streams=range(k, k + 1)).table[0]
        assert np.array_equal(batch.table[k], alone)


def has_random_order(design):
    return any(order == "random" for _, _, order, _ in design.groups)


@pytest.mark.parametrize("name", ["auto", "reference", "event", "flip", "dense"])
@some
@given(st.data(), st.tuples(*[st.integers(0, 1)] * 3))
def test_a_batch_settles_as_its_streams_do_one_by_one(name, data, inits):
    design = data.draw(rc.designs_for(name))
    circuit, cell = design.build(), next(iter(design.cells()))
    simulator = mpsim.Simulator(circuit, name, 5)
    ends = simulator.settle({cell: inits}, 20, watch="*")
    assert ran_on(simulator, name)
    for k, init in enumerate(inits):
        reference = mpsim.Simulator(circuit, "reference", 5, {cell: init})
        if k == 0 or not has_random_order(design):
            alone = reference.run({}, 20, "*", "settled")
            assert (ends.ticks[k], ends.settled[k]) == (alone.ticks - 1, alone.stopped)
            assert all(np.array_equal(ends.last[key][k], alone[key][-1]) for key in alone)
        else:
            alone = reference.settle({}, 20, "*", streams=range(k, k + 1))
            assert (ends.ticks[k], ends.settled[k]) == (alone.ticks[0], alone.settled[0])
            assert all(np.array_equal(ends.last[key][k], v[0]) for key, v in alone.last.items())


@pytest.mark.parametrize("name", ["table", "vector", "packed"])
def test_the_event_engine_steps_in_to_settle_a_batch(name):
    simulator = mpsim.Simulator(circuit_of("output B; cell A, B; A, B -> B"), name)
    assert simulator.settle({"A": [0, 1]}).last["B"].tolist() == [0, 1]
    assert simulator.engine == "event"


@pytest.mark.parametrize("fast", GENERAL)
@pytest.mark.parametrize("order", ["sync", "sequential", "random"])
@pytest.mark.parametrize("kind", ["step", "spin", "bistable"])
@pytest.mark.parametrize("weights", ["whole", "tenths", "floats"])
def test_dense_matrices(fast, order, kind, weights):
    rng = np.random.default_rng(1)
    matrix = {
        "whole": rng.integers(-2, 3, (40, 40)),
        "tenths": rng.integers(-2, 3, (40, 40)) / 10,
        "floats": rng.choice([-1, 1, 0], (40, 40)) * 0.12345678901234568,  # ties need exact sums
    }[weights]
    circuit = mpsim.Circuit()
    circuit.add_input("u", 40)
    circuit.add_cell("x", 40, kind=kind, order=order, threshold=0, init=rng.integers(0, 2, 40))
    circuit.connect_matrix("x", "x", matrix)
    circuit.connect_matrix("u", "x", matrix.T, delay=2)
    circuit.add_output("x")
    stimulus = {"u": rng.integers(0, 2, (12, 40))}
    ours, theirs = (run_on(e, circuit, stimulus)["x"] for e in (fast, "reference"))
    assert len(np.unique(theirs, axis=0)) > 5
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("fast", GENERAL)
def test_wide_inputs_and_many_pulses_under_way(fast):
    rng = np.random.default_rng(2)
    circuit = mpsim.Circuit()
    wide = circuit.add_input("wide", 3)
    cells = circuit.add_cell("m", 400, threshold=rng.integers(0, 4, 400))
    circuit.connect(wide[0], cells)
    circuit.connect(wide[1], cells, weight=rng.integers(-1, 3, 400))
    circuit.connect(wide[2], cells[:200], veto=True)
    for _ in range(2):
        circuit.connect(rng.permutation(cells), cells, delay=rng.integers(1, 40, 400), each=True)
    circuit.add_output("m")
    stimulus = {"wide": rng.integers(0, 2, (120, 3))}
    ours, theirs = (run_on(e, circuit, stimulus) for e in (fast, "reference"))
    assert 0.2 < theirs["m"].mean() < 0.8
    assert ours == theirs


@pytest.mark.parametrize("fast", GENERAL)
def test_a_veto_is_forgotten_in_a_long_run(fast):
    circuit = mpsim.parse("circuit c { input x; output N; cell N threshold 0; x -| N }")
    silent = np.flatnonzero(run_on(fast, circuit, {"x": "001"}, 200_000)["N"] == 0)
    assert silent.tolist() == [0, 3]


@given(st.data(), st.lists(st.sampled_from(SINGLE), min_size=4, max_size=4))
def test_any_engine_can_take_over_from_any_other(data, names):
    delays = (1,) if {"flip", "dense", "noisy"} & set(names) else (1, 1, 2, 3, 7)
    design = data.draw(rc.designs(**rc.BITS, numbers=rc.mild_numbers, delays=delays))
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, TICKS))
    simulator, found = mpsim.Simulator(circuit), []
    bounds = [0, *sorted(data.draw(st.lists(st.integers(0, TICKS), min_size=3, max_size=3))), TICKS]
    for name, start, stop in zip(names, bounds, bounds[1:], strict=False):
        simulator._choice._wanted = name
        found.append(
            simulator.run({k: v[start:stop] for k, v in stimulus.items()}, watch="*").table
        )
        assert start == stop or simulator.engine == name
    assert np.array_equal(
        np.concatenate(found), pieces(mpsim.Simulator(circuit, "reference"), stimulus, [])
    )


def tangle(seed, cells, inputs, fan_in, delay=1):
    """A net that keeps moving, with vetoes, negative weights, twins and uneven fan-in."""
    rng, net = np.random.default_rng(seed), mpsim.Circuit()
    signals = [
        *(net.add_input("x", inputs) if inputs else []),
        *(m := net.add_cell("m", cells, threshold=rng.integers(-1, 3, cells))),
    ]
    for k in range(fan_in):
        some = m[rng.random(cells) < 0.8]
        options = {"veto": True} if k == 1 else {"weight": rng.integers(-3, 4, some.size)}
        net.connect(
            rng.choice(signals, some.size),
            some,
            delay=rng.integers(1, delay + 1, some.size),
            each=True,
            **options,
        )
    twins = net.add_cell("twin", 3)
    net.connect(rng.choice(signals, 3), twins, each=True)
    net.connect(twins, m[:2])
    net.add_output("y", m[:3])
    return net, lambda *front: {"x": rng.integers(2, size=(*front, inputs))} if inputs else {}


@pytest.mark.parametrize("moves", [2**22, 64])
@pytest.mark.parametrize("inputs", [0, 1, 2, 3, 4, 5, 12, 64])
def test_long_runs_on_a_table_that_may_be_full(monkeypatch, moves, inputs):
    monkeypatch.setattr(table, "MOST_MOVES", moves)
    for seed in range(4):
        net, draw = tangle(seed, 7, inputs, 3, delay=2)
        ours, theirs = (mpsim.Simulator(net, name) for name in ("table", "event"))
        for ticks, watch in ((20_001, ()), (30_002, ()), (20_003, "*")):
            ticks //= 20 if moves == 64 else 1
            stimulus = draw(ticks)
            assert ours.run(stimulus, ticks, watch) == theirs.run(stimulus, ticks, watch)
            assert ours.engine == "table"


@pytest.mark.parametrize("fast", ["event", "vector", "table", "auto"])
@pytest.mark.parametrize(("cells", "fan_in"), [(70, 30), (2_500, 5)])
def test_nets_of_several_vectors(fast, cells, fan_in):
    net, draw = tangle(0, cells, 5, fan_in, delay=2)
    ours, theirs = (
        run_on(name, net, stimulus, watch="*")
        for stimulus in [draw(25)]
        for name in (fast, "reference")
    )
    assert ours == theirs
    assert 0.1 < theirs["m"].mean() < 0.9


@pytest.mark.parametrize("streams", [1, 65, 1_025, 4_100])
def test_batches_of_several_words(streams):
    net, draw = tangle(0, 40, 3, 9)
    stimulus, init = (
        draw(streams, 11),
        {"m": np.random.default_rng(1).integers(2, size=(streams, 40))},
    )
    simulators = [mpsim.Simulator(net, name) for name in ("packed", "flip", "dense")]
    packed, flip, dense = (s.run_batch(stimulus, 13, "*", init) for s in simulators)
    assert [simulator.engine for simulator in simulators] == ["packed", "flip", "dense"]
    assert packed == flip == dense
    last = mpsim.Simulator(net, "reference", init={"m": init["m"][-1]}).run(
        {"x": stimulus["x"][-1]}, 13, "*"
    )
    assert np.array_equal(packed.table[-1], last.table)


@pytest.mark.parametrize(
    ("build", "ticks", "wanted"),
    [
        (lambda: tangle(0, 7, 2, 3), 10**6, {"table"}),
        (lambda: tangle(0, 5_000, 2, 12), 20_000, {"vector"}),
        (lambda: tangle(0, 60, 40, 3), 500_000, {"vector", "clock"}),  # no state comes back
    ],
)
def test_auto_follows_the_activity(build, ticks, wanted):
    net, draw = build()
    simulator, stimulus = mpsim.Simulator(net), draw(ticks)
    assert simulator.run(stimulus) == mpsim.Simulator(net, "event").run(stimulus)
    assert simulator.engine in wanted
