"""The reference follows the definition, and every other engine follows the reference."""

import itertools

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import mpsim
from mpsim.engines import choice
from mpsim.engines.catalogue import ENGINES
from tests import random_circuits as rc

TICKS = 14
FAST = [name for name in ENGINES if name != "reference"]


# What each engine can run. The others run everything.
CLASSES = {"dense": {"orders": ("sync",), "delays": (1,), "numbers": rc.mild_numbers}}
GENERAL = [name for name in FAST if name not in CLASSES]


def designs_for(engine, **settings):
    return rc.designs(**settings | CLASSES.get(engine, {}))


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


@pytest.mark.parametrize("fast", FAST)
@given(st.data(), st.lists(st.integers(0, TICKS), max_size=2), st.integers(0, 3))
def test_engines_give_the_reference_trace_in_one_run_or_several(fast, data, cuts, seed):
    design = data.draw(designs_for(fast))
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, TICKS))
    whole = pieces(mpsim.Simulator(circuit, "reference", seed), stimulus, [])
    for name in (fast, "reference"):
        simulator = mpsim.Simulator(circuit, name, seed)
        assert np.array_equal(pieces(simulator, stimulus, cuts), whole)
        simulator.reset()
        assert np.array_equal(pieces(simulator, stimulus, []), whole)


@given(st.data(), rc.designs(), st.integers(0, TICKS))
def test_auto_can_change_engine_in_the_middle_of_a_run(data, design, cut):
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, TICKS))
    whole = pieces(mpsim.Simulator(circuit, "reference"), stimulus, [])
    simulator, found = mpsim.Simulator(circuit), []
    for start, stop, cost, used in ((0, cut, 10**18, "reference"), (cut, TICKS, 0, "event")):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(choice, "_START_NUMBA", cost)
            patch.setattr(choice, "_ARRANGE", cost)
            part = {name: values[start:stop] for name, values in stimulus.items()}
            found.append(simulator.run(part, watch="*").table)
        assert start == stop or simulator.engine == used
    assert np.array_equal(np.concatenate(found), whole)


@pytest.mark.parametrize("name", ENGINES)
@given(st.data(), st.integers(0, TICKS))
def test_graded_cells_follow_the_definition_step_by_step(name, data, cut):
    kinds = rc.DISCRETE + rc.GRADED * 2
    design = data.draw(designs_for(name, kinds=kinds, orders=("sync", "sequential")))
    stimulus = data.draw(rc.stimuli(design, TICKS))
    simulator = mpsim.Simulator(design.build(), name)
    try:
        table = pieces(simulator, stimulus, [cut])
    except mpsim.MpsimError as error:
        if "overflows" not in error.message:
            raise
        reject()
    names = simulator.run({}, 0, watch="*").columns.names.flat()
    values = dict(zip(names, table.T.tolist(), strict=True))
    for cell, (kind, _, init, _) in design.cells().items():
        assert values[cell][0] == float(init)
        for t in range(1, TICKS):
            wanted, size, a = rc.next_value(design, cell, t, lambda s, when: values[s][when])
            if kind in rc.GRADED or a is None or abs(a) > size / 10**9:
                assert abs(rc.Fraction(values[cell][t]) - rc.Fraction(wanted)) <= size / 10**9


@pytest.mark.parametrize("fast", FAST)
@given(st.data(), st.sampled_from(["settled", "g0"]))
def test_engines_stop_at_the_same_tick(fast, data, until):
    design = data.draw(designs_for(fast))
    circuit, stimulus = design.build(), data.draw(rc.stimuli(design, 3))
    ours, theirs = (mpsim.Simulator(circuit, name) for name in (fast, "reference"))
    first, second = (s.run(stimulus, 60, "*", until) for s in (ours, theirs))
    assert (first, first.stopped) == (second, second.stopped)
    if until == "settled" and first.stopped:
        assert (theirs.run({}, 20, "*").table == first.table[-1]).all()


@pytest.mark.parametrize("name", ENGINES)
@given(st.data())
def test_a_batch_is_its_streams_one_by_one(name, data):
    design = data.draw(designs_for(name))
    circuit = design.build()
    streams = [data.draw(rc.stimuli(design, TICKS)) for _ in range(3)]
    cell, inits = next(iter(design.cells())), data.draw(st.tuples(*[st.integers(0, 1)] * 3))
    stacked = {key: np.array([stream[key] for stream in streams]) for key in design.inputs}
    batch = mpsim.Simulator(circuit, name, 5).run_batch(stacked, watch="*", init={cell: inits})
    for table, stream, init in zip(batch.table, streams, inits, strict=True):
        alone = mpsim.Simulator(circuit, "reference", 5, {cell: init}).run(stream, watch="*")
        assert np.array_equal(table, alone.table)

    ends = mpsim.Simulator(circuit, name, 5).settle({cell: inits}, 20, watch="*")
    for k, init in enumerate(inits):
        alone = mpsim.Simulator(circuit, "reference", 5, {cell: init}).run({}, 20, "*", "settled")
        assert (ends.ticks[k], ends.settled[k]) == (alone.ticks - 1, alone.stopped)
        assert all(np.array_equal(ends.last[key][k], alone[key][-1]) for key in alone)


@pytest.mark.parametrize("fast", GENERAL)
@pytest.mark.parametrize("order", ["sync", "sequential", "random"])
@pytest.mark.parametrize("kind", ["step", "spin", "bistable"])
@pytest.mark.parametrize("weights", ["whole", "tenths", "floats"])
def test_dense_matrices(fast, order, kind, weights):
    rng = np.random.default_rng(1)
    matrix = {
        "whole": rng.integers(-2, 3, (40, 40)),
        "tenths": rng.integers(-2, 3, (40, 40)) / 10,
        "floats": rng.choice([-1, 1, 0], (40, 40)) * 0.12345678901234568,  # ties need the referee
    }[weights]
    circuit = mpsim.Circuit()
    circuit.add_input("u", 40)
    circuit.add_cell("x", 40, kind=kind, order=order, threshold=0, init=rng.integers(0, 2, 40))
    circuit.connect_matrix("x", "x", matrix)
    circuit.connect_matrix("u", "x", matrix.T, delay=2)
    circuit.add_output("x")
    stimulus = {"u": rng.integers(0, 2, (12, 40))}
    ours, theirs = (mpsim.Simulator(circuit, e).run(stimulus)["x"] for e in (fast, "reference"))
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
    ours, theirs = (mpsim.Simulator(circuit, e).run(stimulus) for e in (fast, "reference"))
    assert 0.2 < theirs["m"].mean() < 0.8
    assert ours == theirs


@pytest.mark.parametrize("fast", GENERAL)
def test_a_veto_is_forgotten_in_a_long_run(fast):
    circuit = mpsim.parse("circuit c { input x; output N; cell N threshold 0; x -| N }")
    silent = np.flatnonzero(mpsim.Simulator(circuit, fast).run({"x": "001"}, 200_000)["N"] == 0)
    assert silent.tolist() == [0, 3]
