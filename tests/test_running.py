import pandas as pd
import pytest

import mpsim


@pytest.fixture
def delay():
    net = mpsim.Circuit("delay")
    net.connect(net.add_input("s"), net.add_cell("A", threshold=1), delay=3)
    net.add_output("r", "A")
    return net


@pytest.mark.parametrize(
    "given",
    [
        lambda: {"stimulus": {"s": "1,0_1"}},
        lambda: {"stimulus": {"s": iter([1, 0, 1])}},
        lambda: {"stimulus": pd.DataFrame({"s": [1, 0, 1]})},
        lambda: {"word": "1 0 1"},
    ],
)
def test_a_run_records_its_inputs_and_lasts_until_they_reach_the_outputs(delay, given):
    trace = mpsim.run(delay, **given())
    assert {name: values.tolist() for name, values in trace.items()} == {
        "s": [1, 0, 1, 0, 0, 0],
        "r": [0, 0, 0, 1, 0, 1],
    }


def test_a_run_without_an_end_names_the_keywords_that_give_one(delay):
    with pytest.raises(mpsim.MpsimError, match="give `ticks` or `until`"):
        mpsim.run(delay, {"s": "random"})


def test_a_misspelt_keyword_is_an_error(delay):
    with pytest.raises(TypeError, match="stuk"):
        mpsim.run(delay, {"s": "1"}, stuk={"A": 1})
    with pytest.raises(TypeError, match="tik"):
        mpsim.draw(delay, "never.dot", tik=1)


def test_a_simulator_cannot_be_given_other_initial_values(delay):
    with pytest.raises(mpsim.MpsimError, match="already has its `init`"):
        mpsim.why(mpsim.Simulator(delay), "A", 0, init={"A": 1})


def test_an_ignored_column_of_a_table_is_a_warning(delay, write):
    with pytest.warns(UserWarning, match="not inputs: r"):
        mpsim.run(delay, inputs=write("in.csv", "s,r\n1,0\n"))


def test_a_stream_is_simulated_only_as_far_as_it_is_read(delay):
    assert next(mpsim.stream(delay, {"s": "1"}, ticks=10**15))["r"][:5].tolist() == [0, 0, 0, 1, 0]


def test_a_trace_that_cannot_be_written_leaves_the_file_alone(delay, write):
    file = write("old.csv", "kept")
    for trace in (mpsim.Simulator(delay).run_batch({"s": [[1], [0]]}), iter([])):
        with pytest.raises(mpsim.MpsimError, match=r"batch|no pieces"):
            mpsim.write_trace(trace, file)
    assert file.read_text() == "kept"
