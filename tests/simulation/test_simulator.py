import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import mpsim
from tests.helpers import EXAMPLES, SCALER, bits, circuit, refusal, run

RELAY = "input a[3]; input x real; output y = m, z; cell m[3]; a -> m each; cell z linear; x -> z"


def test_the_names_of_the_manual(engine):
    counter = mpsim.load(EXAMPLES["basics/counter.mp"], params={"bits": 8})
    simulator = mpsim.Simulator(counter, engine=engine, seed=0, init={"stage[0].A": 1})
    trace = simulator.run({"pulse": [1, 1, 0, 1]}, ticks=100, watch=["stage[0].A"])
    assert trace["carry"].shape == (100, 8)
    assert np.argwhere(trace["carry"]).tolist() == [[1, 0], [4, 0], [5, 1]]
    assert trace["stage[0].A"][0] == 1
    assert np.array_equal(trace["carry[1]"], trace["carry"][:, 1])
    assert simulator.tick == 100
    assert "watch" in str(refusal(trace.__getitem__, "stage[1].A"))
    assert "stage[1].A" not in trace


def test_step_and_reset(engine):
    simulator = mpsim.Simulator(mpsim.load(SCALER), engine)
    for _ in range(2):
        assert [simulator.step({"s": 1})["r"] for _ in range(5)] == [0, 0, 1, 0, 1]
        simulator.reset()


def test_a_batch_leaves_the_run_where_it_stands(engine):
    simulator = mpsim.Simulator(mpsim.load(SCALER), engine)
    simulator.run({"s": "1"})
    assert simulator.run_batch({"s": [[1, 1, 0], [1, 0, 0]]})["r"].tolist() == [
        [0, 0, 1],
        [0, 0, 0],
    ]
    assert bits(simulator.run({"s": "10"})["r"]) == "01"


@pytest.mark.parametrize(
    "given", [[5, 2], [[1, 0, 1], [0, 1, 0]], np.array([5.0, 2.0]), (n for n in (5, 2))]
)
def test_an_array_takes_lists_or_whole_numbers(given):
    assert run(RELAY, 3, a=given)["y"].tolist() == [[0, 0, 0], [1, 0, 1], [0, 1, 0]]


def test_bits_and_graded_values_keep_their_types():
    trace = run(RELAY, 2, x=[0.25])
    assert (trace["y"].dtype, trace["z"].dtype, trace["z"][1]) == (np.int8, np.float64, 0.25)
    assert pickle.loads(pickle.dumps(trace)) == trace


@pytest.mark.parametrize(
    ("stimulus", "cause"),
    [
        ({"a": [8]}, "8 does not fit in 3 bits"),
        ({"a": [-1]}, "-1 does not fit"),
        ({"a": [[1, 0]]}, "found 2 values a tick for 3 signals"),
        ({"a": [[1, 0, 2]]}, "0 or 1, not 2"),
        ({"a[0]": [0.5]}, "0 or 1, not 0.5"),
        ({"a": [1], "a[0]": [1]}, "`a[0]` is driven twice"),
        ({"x": [float("nan")]}, "not a number"),
        ({"x": np.array([np.inf])}, "not a finite number"),
        ({"x": 1}, "a value for each tick"),
        ({"a": [[1], [1, 0]]}, "differ in length"),
        ({"m": [1]}, "`m` is not an input"),
        ({"X": [1]}, "did you mean `x`"),
    ],
)
def test_a_bad_stimulus_is_refused(stimulus, cause):
    assert cause in str(refusal(mpsim.Simulator(circuit(RELAY)).run, stimulus))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"init": {"m": 2}}, "0 or 1, not 2"),
        ({"init": {"m": [1, 0]}}, "2 values for 3 cells"),
        ({"init": {"x": 1}}, "is an input"),
        ({"stuck": {"m[3]": 1}}, "out of range"),
        ({"engine": "evnt"}, "did you mean `event`"),
        ({"seed": -1}, "a seed"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    assert cause in str(refusal(mpsim.Simulator, circuit(RELAY), **settings))


def test_an_engine_names_what_it_cannot_run():
    error = refusal(mpsim.Simulator, circuit("cell A; A -> A delay 2"), "dense")
    assert "a delay above 1" in error.message


def test_stuck_signals_keep_their_value(engine):
    net = circuit("input x; cell A, B; cell S sign; cell L linear; x -> A -> B, S, L; x -| S, L")
    stuck = {"A": 1, "S": -1, "L": 0.3}
    trace = mpsim.Simulator(net, engine, stuck=stuck).run({"x": "0101"}, watch="*")
    assert {name: set(trace[name].tolist()) for name in stuck} == {k: {v} for k, v in stuck.items()}
    assert bits(trace["B"]) == "0111"
    assert (
        bits(mpsim.Simulator(net, engine, stuck={"x": 1}).run({"x": "000"}, watch="A")["A"])
        == "011"
    )


def test_random_bits_follow_the_seed_however_the_run_is_split():
    def draw(seed, lengths):
        simulator = mpsim.Simulator(circuit(RELAY), seed=seed)
        runs = [simulator.run({"a": mpsim.RandomBits(0.3)}, n, watch="a")["a"] for n in lengths]
        return np.concatenate(runs)

    assert np.array_equal(draw(1, [3000]), draw(1, [7, 2993]))
    assert not np.array_equal(draw(1, [3000]), draw(2, [3000]))
    assert draw(1, [3000]).mean() == pytest.approx(0.3, abs=0.02)


def test_watch_patterns_take_brackets_literally():
    simulator = mpsim.Simulator(mpsim.load(EXAMPLES["basics/counter.mp"]))
    assert list(simulator.run(ticks=1, watch="stage[1]*")) == ["carry"] + [
        f"stage[1].{c}" for c in "ABC"
    ]
    assert list(simulator.run(ticks=1, watch=["stage[2].r"])) == ["carry", "stage[2].r"]
    assert "no signal matches" in str(refusal(simulator.run, ticks=1, watch="stage[12]*"))


def test_a_small_job_imports_none_of_the_slow_libraries():
    script = f"""
import atexit, sys
from mpsim.cli import main
atexit.register(lambda: print(sorted({{'networkx', 'numba', 'scipy'}} & sys.modules.keys())))
main(['run', {str(SCALER)!r}, '-i', 's=1101111'])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("\n[]\n")


def test_a_large_job_leaves_the_reference_engine():
    simulator = mpsim.Simulator(mpsim.load(SCALER))
    assert simulator.run({"s": np.ones(10**6, bool)})["r"].sum() == 10**6 // 2 - 1
    assert simulator.engine != "reference"


def test_memory_grows_only_with_what_is_recorded():
    body = "input x; output y = m[1]; cell m[100000]; x -> m[0]; m[0] -> m[1] delay 1000000"
    simulator = mpsim.Simulator(circuit(body), "event")
    simulator.run({"x": "1"}, 10)
    tracemalloc.start()
    trace = simulator.run({}, 2_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.flatnonzero(trace["y"]).tolist() == [1_000_001 - 10]
    assert peak < trace.table.nbytes + 20 * 2**20  # two blocks of ticks


def test_a_trace_too_large_for_memory_is_refused():
    assert "too large" in str(refusal(mpsim.Simulator(mpsim.load(SCALER)).run, ticks=10**12))


def test_a_circuit_may_grow_while_a_simulator_runs_it():
    net = mpsim.Circuit()
    net.connect(net.add_input("x"), net.add_cell("y"))
    simulator = mpsim.Simulator(net)
    net.add_input("late")
    net.add_output("shown", net.add_cell("z", 3))
    trace = simulator.run({"x": [1, 0]}, watch="*")
    assert {name: values.tolist() for name, values in trace.items()} == {"x": [1, 0], "y": [0, 1]}
    with pytest.raises(mpsim.MpsimError, match="no input named `late`"):
        simulator.run({"late": [1]})


@pytest.mark.parametrize("values", [["0101"], [3, "10"], np.array(["0101"], object)])
def test_text_of_bits_for_an_array_is_not_read_as_a_decimal(values):
    net = mpsim.Circuit()
    net.add_input("x", 8)
    with pytest.raises(mpsim.MpsimError, match="ambiguous"):
        mpsim.Simulator(net).run({"x": values})
