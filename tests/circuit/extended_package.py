"""Checks that `test_kinds.py` runs on a copy of mpsim, to which it has added kinds and an engine."""

import copy
import pickle

import pytest

import mpsim

SOURCE = "circuit c { input x; output t; cell t tiring effort 2; x -> t }"
STEADY = [0, 1, 0, 0, 1, 0, 0, 1]
ENGINES = ["reference", "event"]


@pytest.fixture
def load(tmp_path):
    def load(text=SOURCE):
        (tmp_path / "c.mp").write_text(text)
        return mpsim.load(tmp_path / "c.mp")

    return load


def every_form(net, tmp_path):
    mpsim.save(net, tmp_path / "saved.mp")
    as_json = mpsim.from_json(mpsim.to_json(net))
    return [net, as_json, mpsim.load(tmp_path / "saved.mp"), mpsim.from_graph(net.graph)]


def test_every_form_keeps_flags_and_bounds(load, tmp_path):
    net = load(
        "circuit c { input x; output a, b[2]; cell a total; cell b[2] total cap [2, 3] negated\n"
        "x -> a; x -> b }"
    )
    for form in every_form(net, tmp_path):
        for engine in ENGINES:
            trace = mpsim.Simulator(form, engine).run({"x": [1] * 5})
            assert trace["a"].tolist() == [0, 1, 2, 3, 4]
            assert trace["b"].T.tolist() == [[0, -1, -2, -2, -2], [0, -1, -2, -3, -3]]


def test_the_new_words_are_still_names(load):
    net = load("circuit c { let effort = 2; cell tiring, negated tiring effort effort }")
    assert net.node("negated")["effort"] == 2


def test_hidden_state_survives_copies_and_changes_of_engine(load):
    simulator, found = mpsim.Simulator(load()), []
    for tick in range(8):
        simulator._choice._wanted = ENGINES[tick % 2]
        found.append(simulator.step({"x": 1})["t"])
        if tick % 3 == 2:
            simulator = pickle.loads(pickle.dumps(copy.copy(simulator)))
    assert found == STEADY


@pytest.mark.parametrize("engine", ["auto", *ENGINES])
def test_each_stream_starts_without_fatigue(load, engine):
    trace = mpsim.Simulator(load(), engine).run_batch({"x": [[1] * 8] * 3})
    assert trace["t"].tolist() == [STEADY] * 3


@pytest.mark.parametrize("engine", ENGINES)
def test_a_run_settles_only_when_hidden_state_does(load, engine):
    """The fatigue is 5 at tick 1 and 0 at tick 6, so tick 7 is the first without a change."""
    simulator = mpsim.Simulator(load(SOURCE.replace("2", "5")), engine)
    assert simulator.run({"x": [1]}, until="settled").ticks == 8


def test_why_leads_back_to_the_cell_itself(load):
    assert ("t", 1) in mpsim.why(load(), "t", 2, {"x": [1] * 3})[0].causes()


def test_a_setting_is_checked(load):
    with pytest.raises(mpsim.MpsimError, match="0 or more"):
        load(SOURCE.replace("2", "-1"))


@pytest.mark.parametrize("engine", ["table", "vector", "packed", "flip", "dense", "matrix"])
def test_other_engines_refuse_the_kind(load, engine):
    with pytest.raises(mpsim.MpsimError, match="`tiring` cell `t`"):
        mpsim.Simulator(load(), engine)


def test_analyses_refuse_the_kind(load, tmp_path):
    jobs = [mpsim.to_verilog, mpsim.truth_table, mpsim.extract, mpsim.attractors]
    jobs += [lambda net: mpsim.verify(net, net), lambda net: mpsim.view(net, tmp_path / "p.html")]
    for job in jobs:
        with pytest.raises(mpsim.MpsimError, match="`tiring` cell"):
            job(load())


def test_the_new_engine_runs_a_gate(load):
    net = load("circuit c { input a, b; output y; cell y; a -> y; b -| y }")
    simulator = mpsim.Simulator(net, "matrix")
    assert simulator.run({"a": [1, 1, 0], "b": [0, 1, 0]}, 4)["y"].tolist() == [0, 1, 0, 0]
    assert simulator.engine == "matrix"
