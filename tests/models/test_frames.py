"""DataFrames and Series as the models' data, and memories that were built by hand."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mpsim
from mpsim import models
from tests.helpers import refusal

PLANE = pd.DataFrame({"u": [0, 1, 0, 2], "v": [0, 0, 1, 3], "w": [1, 3, -9, -25]})  # 1 + 2u - 10v
FRUIT = pd.DataFrame({"id": [1, 2, 3, 4], "hue": ["red", "red", "tan", "tan"], "size": [1, 2, 1, 2], "kind": list("aabb")})  # fmt: skip


@pytest.mark.parametrize(
    "data", [PLANE, models.Samples.of(PLANE[["u", "v"]], PLANE["w"])], ids=type
)
def test_predict_finds_columns_by_title(write, data):
    net = models.lms(data).circuit
    turned = pd.DataFrame({"V": [1], "spare": [7], "u": [5]})
    from_file = models.read_samples(write("t.csv", "v,u,w\n1,5,1\n"))
    for given in (turned, turned.iloc[0], models.Samples.of(turned), from_file, [[5, 1]]):
        assert models.predict(net, given).predictions == pytest.approx([1])
    assert models.predict(net, PLANE[["w", "v", "u"]]).error < 1e-9
    assert "no column named `v`" in str(refusal(models.predict, net, PLANE[["u", "w"]]))


@pytest.mark.parametrize("train", [models.perceptron, models.lms, models.mlp, models.correlation])
def test_trainers_read_a_frame_as_a_file(folder, train):
    FRUIT.to_csv("f.csv")
    net = train(FRUIT).circuit
    assert mpsim.to_json(net) == mpsim.to_json(train(models.read_samples("f.csv")).circuit)
    assert models.predict(net, FRUIT[::-1]).predictions == list("bbaa")
    for given in ([["tan", 1]], models.Samples.of(FRUIT[["size", "hue"]][2:])):
        assert models.predict(net, given).predictions[0] == "b"


def test_a_series_is_the_only_input_column():
    net = models.lms(models.Samples.of(pd.Series([0, 1, 2]), pd.Series([1, 3, 5]))).circuit
    assert models.predict(net, pd.Series([3, 4])).predictions == pytest.approx([7, 9])


def test_gaps_and_shuffled_targets_are_refused():
    inputs = PLANE[["u", "v"]]
    assert "`u`: a value is missing" in str(refusal(models.lms, PLANE.replace({"u": {2: np.nan}})))
    assert "target 2 is missing" in str(refusal(models.Samples.of, inputs, pd.Series(["a", None, "b", "b"])))  # fmt: skip
    assert "different orders" in str(refusal(models.Samples.of, inputs, PLANE["w"][::-1]))


def test_a_memory_finds_columns_by_title():
    stored = pd.DataFrame([[1, 0, 0, 0], [0, 0, 0, 1]], ["left", "right"], list("pqrs"))
    assert models.Patterns.of(stored).labels == ["left", "right"]
    net, turned = models.hamming(stored), stored[list("srqp")]
    assert [result.match for result in models.recall(net, turned)] == [0, 1]
    assert models.recall(net, turned.iloc[1])[0].match == 1
    hebb = models.hopfield(stored[:1], "hebb")
    assert models.energy(hebb, 2 * turned[:1] - 1).tolist() == [-6]  # -N (N - 1) / 2


def test_the_models_do_not_import_pandas():
    code = "import sys; from mpsim import models; models.Samples.of([['a'], ['b']], [0, 1]);"
    subprocess.run([sys.executable, "-c", f"{code} assert 'pandas' not in sys.modules"], check=True)


def test_a_hopfield_net_built_by_hand(cli, write):
    pattern = np.array([1, -1, 1, -1])
    net = mpsim.Circuit()
    cells = net.add_cell("x", 4, kind="spin", order="sequential")
    net.connect_matrix(cells, cells, np.outer(pattern, pattern) - np.eye(4))
    (result,) = models.recall(net, [pattern])
    assert (result.outcome, result.match, result.is_at(pattern)) == ("settled", None, True)
    results = models.Memory(net, patterns=[pattern]).recall([pattern, -pattern])
    assert [result.outcome for result in results] == ["stored", "complement"]
    assert "have 2 cells" in str(refusal(models.recall, net, [pattern], patterns=[[1, 0]]))
    mpsim.save(net, "n.mp"), write("p.csv", "1,0,1,0\n")
    assert "probe 0: settled" in cli("recall", "n.mp", "p.csv").out
    assert "stored pattern 0" in cli("recall", "n.mp", "p.csv", "--patterns", "p.csv").out
