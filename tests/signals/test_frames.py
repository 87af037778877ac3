"""DataFrames in and out."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mpsim
from tests.helpers import circuit, refusal

NET = "input s, a[2]; input v real; output y, z; cell y[2]; a -> y each; s -| y; cell z linear; v -> z"
GIVEN = {"s": [0, 1, 0, 0], "a": [1, 3, 2, 0], "v": [0.5, -1, 0.25, 0]}
FLAT = {"s": GIVEN["s"], "a[0]": [1, 1, 0, 0], "a[1]": [0, 1, 1, 0], "v": GIVEN["v"]}
OUTPUTS = {"y[0]": [0, 1, 0, 0], "y[1]": [0, 0, 0, 1], "z": [0, 0.5, -1, 0.25]}
FRAME = pd.DataFrame(FLAT)


@pytest.fixture
def simulator():
    return mpsim.Simulator(circuit(NET))


@pytest.mark.parametrize(
    "stimulus",
    [
        pd.DataFrame(GIVEN),
        FRAME.iloc[:, ::-1],
        FRAME.convert_dtypes(),
        FRAME.astype({"s": bool, "a[0]": "category", "v": "float32"}),
        FRAME.set_axis(pd.date_range("2000-01-01", periods=4)),
        FRAME.assign(tick=range(4), **OUTPUTS),
        pd.DataFrame(GIVEN | {"a": [[1, 0], [1, 1], [0, 1], [0, 0]]}),
        GIVEN | {"s": FRAME["s"], "a": FRAME[["a[1]", "a[0]"]]},
        GIVEN | {"a": pd.DataFrame([[1, 0], [1, 1], [0, 1], [0, 0]])},
    ],
)
def test_a_frame_is_a_stimulus(simulator, stimulus):
    assert simulator.run(stimulus).to_pandas().to_dict("list") == OUTPUTS


def test_a_series_drives_the_input_of_its_name(simulator):
    assert simulator.run(FRAME["v"])["z"].tolist() == OUTPUTS["z"]


def test_a_row_is_a_step_or_a_start(simulator):
    assert [simulator.step(row)["z"] for _, row in FRAME.iterrows()] == OUTPUTS["z"]
    started = mpsim.Simulator(circuit(NET), init=pd.Series({"z": 3}), stuck=pd.Series({"v": 2}))
    assert started.run(ticks=2)["z"].tolist() == [3, 2]
    assert simulator.run_batch(ticks=1, init=pd.DataFrame({"z": [4, 5]}))["z"].tolist() == [
        [4],
        [5],
    ]


@pytest.mark.parametrize(
    ("stimulus", "cause"),
    [
        (FRAME.rename(columns={"s": "S"}), "did you mean `s`"),
        (FRAME.rename(columns={"v": "s"}), "`s` is given twice"),
        (FRAME.assign(s=[0, 1, None, 0]), "missing in row 2 of the column `s`"),
        (FRAME.assign(s=[0, 1, None, 0]).convert_dtypes(), "missing in row 2 of the column `s`"),
        (FRAME.assign(s=["0", "1", "on", "0"]), "`on` is not a number"),
        (FRAME.assign(tick=[0, 1, 5, 6]), "expected tick 2, found 5"),
        (FRAME.rename_axis("tick")[::-1], "expected tick 0, found 3"),
        (FRAME.set_index(["s", "v"]), "index"),
        (pd.DataFrame(OUTPUTS), "no column names an input"),
        (pd.Series([1, 0]), "no name"),
        ({"a": FRAME[["a[1]", "s"]]}, "each element needs one column"),
        (FRAME[:2].to_dict(), "found a `dict`"),
        ({"v": np.ma.array([0.5, 9], mask=[0, 1])}, "masked"),
        ({"s": np.ma.array([0, 1], mask=[0, 1])}, "masked"),
    ],
)
def test_a_frame_that_is_no_stimulus_is_refused(simulator, stimulus, cause):
    assert cause in str(refusal(simulator.run, stimulus))


def test_a_trace_is_indexed_by_tick_and_can_be_run_again(simulator):
    simulator.run(ticks=3)
    trace = simulator.run(GIVEN, watch=list(GIVEN))
    frame = trace.to_pandas()
    assert frame.equals(pd.DataFrame(FLAT | OUTPUTS, range(3, 7)))
    assert frame.index.name == "tick"
    simulator.reset()
    simulator.run(ticks=3)
    assert simulator.run(frame, watch=list(GIVEN)) == trace
    frame.iloc[0, -1] = 9
    assert trace["z"][0] == 0


def test_a_batch_is_indexed_by_stream_and_tick(simulator):
    given = {"v": [[1, 2, 3], [4, 5, 6]]}
    batch = simulator.run_batch(given, watch="v", streams=range(7, 9))
    frame = batch.to_pandas()
    assert frame.index.names == ["stream", "tick"]
    assert frame["z"].to_dict() == {
        (7, 0): 0,
        (7, 1): 1,
        (7, 2): 2,
        (8, 0): 0,
        (8, 1): 4,
        (8, 2): 5,
    }
    assert simulator.run_batch(frame, watch="v") == batch
    assert "one after the other" in str(refusal(simulator.run_batch, frame.sort_index(level=1)))
    assert "index" in str(refusal(simulator.run_batch, FRAME))


def test_pandas_is_optional():
    script = """
import sys
sys.modules["pandas"] = None
import mpsim
trace = mpsim.Simulator(mpsim.parse("circuit c { input s }")).run({"s": [1]})
try:
    trace.to_pandas()
except mpsim.MpsimError as error:
    print(error.hint)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "pip install pandas\n"
