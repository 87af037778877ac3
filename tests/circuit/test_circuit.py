import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import mpsim
from tests.helpers import SCALER, bits, description, fibers, refusal


def test_the_scaler_from_python():
    net = mpsim.Circuit("scaler")
    net.add_input("s")
    net.add_cell("A")
    both = [net.add_cell(name, threshold=2) for name in "BC"]
    net.connect(["s", "A", "C"], ["A", "B"])
    net.connect(["s", "B"], both[1])
    net.connect("B", ["A", "B"], veto=True)
    net.add_output("r", "B")
    assert description(net) == description(mpsim.load(SCALER))


def test_a_graph_made_by_hand_takes_the_defaults():
    graph = nx.DiGraph([("x", "A"), ("A", "B", {"delay": 2})], outputs={"y": "B"})
    graph.nodes["x"]["kind"] = "input"
    assert bits(mpsim.Simulator(mpsim.from_graph(graph)).run({"x": "1"}, 4)["y"]) == "0001"


def test_a_change_to_the_graph_is_a_change_to_the_circuit():
    net = mpsim.load(SCALER)
    net.graph.remove_edge("C", "B")
    assert bits(mpsim.Simulator(net).run({"s": "1111"}, 5)["r"]) == "00100"
    net.graph.nodes["B"]["threshold"] = 9
    assert bits(mpsim.Simulator(net).run({"s": "1111"}, 5)["r"]) == "00000"
    net.graph.add_node("D")
    assert "from_graph" in str(refusal(mpsim.Simulator, net))


def test_later_fibers_join_the_same_edge():
    net = mpsim.Circuit()
    cells = net.add_cell("m", 3)
    net.connect_matrix(cells, cells, sparse.eye_array(3, k=1) * 0.5)
    assert net.graph.number_of_edges() == 1
    net.connect(cells[0], cells[2], weight=2**70)
    assert net.graph.number_of_edges() == 1
    assert fibers(net) == [
        ("m[0]", "m[2]", 2**70, 1),
        ("m[1]", "m[0]", 0.5, 1),
        ("m[2]", "m[1]", 0.5, 1),
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda net: net.add_cell("A"), "already declared"),
        (lambda net: net.add_cell("r"), "as an output"),
        (lambda net: net.add_cell("D", kind="relu"), "no kind of cell"),
        (lambda net: net.add_cell("D", -1), "negative"),
        (lambda net: net.add_output("A", "B"), "another signal"),
        (lambda net: net.connect("A", "s"), "is an input"),
        (lambda net: net.connect("A", 99), "signal number"),
        (lambda net: net.connect("A", "B", weight=np.nan), "not a number"),
        (lambda net: net.connect("A", "B", weight=2, veto=True), "no weight"),
        (lambda net: net.connect_matrix(["A", "B"], "C", np.eye(2)), "1 x 2 is needed"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(change, cause):
    net = mpsim.load(SCALER)
    assert cause in str(refusal(change, net))
    assert description(net) == description(mpsim.load(SCALER))
