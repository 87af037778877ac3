"""A change to a circuit's graph holds, or is refused."""

import copy
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest

import mpsim
from tests.helpers import circuit, description, refusal

BODY = """input a; output h; cell h[2] linear threshold [1, 2] init [3, 4]; a -> h weight 2
cell m[2] init [0, 1]; cell r[2] ramp scale [1, 2]; a -> r weight 3"""


def edge(net):
    return net.graph["a"]["h"][0]


def outputs(net):
    return mpsim.Simulator(net).run({"a": "100"})["h"].tolist()


@pytest.mark.parametrize(
    "store",
    [
        lambda values: operator.setitem(values, 0, 0.5),
        lambda values: operator.setitem(values[:1], ..., Fraction(1, 2)),
        lambda values: operator.setitem(values.flat, 0, 0.5),
        lambda values: np.put(values, [0], [0.5]),
        lambda values: values[:1].fill(0.5),
        lambda values: operator.itruediv(values[:1], 2 * values[0]),
    ],
)
def test_an_array_of_whole_numbers_holds_one_half(store):
    net = circuit(BODY)
    for values in (edge(net)["weight"], *map(net.graph.nodes["h"].get, ("threshold", "init"))):
        store(values)
    for same in (net, mpsim.parse(mpsim.to_source(net)), mpsim.from_json(mpsim.to_json(net))):
        assert outputs(same) == [[0.5, 4], [0, 0], [-0.5, -2]]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("weight", Fraction(1, 3)),
        ("weight", 2**60 + 1),
        ("delay", 1.5),
        ("delay", 2**32 + 1),
        ("targets", 0.5),
    ],
)
def test_a_number_that_would_be_rounded_is_refused(key, value, copied):
    net = circuit(BODY)
    edge(net)[key] *= 1
    for one in (net, copied(net)):
        assert "astype(object)" in str(refusal(operator.setitem, edge(one)[key], 0, value))
        assert description(one) == description(circuit(BODY))


def test_an_array_of_objects_holds_any_number():
    net = circuit("input a; output h; cell h[2]; a -> h; a -> h; a -> h")
    edge(net)["weight"] = edge(net)["weight"].astype(object)
    edge(net)["weight"][:] = Fraction(1, 3)
    edge(net)["weight"][1] = 0.3333333333333333
    edge(net)["delay"][:] = 2.0
    assert outputs(net) == [[0, 0], [0, 0], [1, 0]]


def test_a_change_reaches_neither_another_part_nor_an_earlier_simulator():
    parts = "part u = p; part v = p; u.a = 0; v.a = 0"
    net = mpsim.parse(f"circuit p {{ {BODY} }}\ncircuit c {{ {parts} }}")
    init, earlier = net.graph.nodes["u.h"]["init"], mpsim.Simulator(net)
    init[0] = 9
    for simulator, wanted in ((earlier, 3), (mpsim.Simulator(net), 9)):
        start = simulator.step(watch="*")
        assert (start["u.h"][0], start["v.h"][0]) == (wanted, 3)


def test_changed_attributes_mean_what_they_do_in_source():
    net = circuit("cell m[2] init [1, 0] threshold 5 order sequential; m[0] -> m[1]; cell r linear")
    net.graph.nodes["m"]["order"] = "sync"
    del net.graph.nodes["m"]["threshold"]
    net.graph.nodes["r"].update(kind="ramp", threshold=-0.25)
    trace = mpsim.Simulator(net).run(ticks=2, watch="*")
    assert (trace["m"][1].tolist(), trace["r"][1]) == ([0, 1], 0.25)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda g: operator.setitem(g.nodes["m"]["init"], 0, 0.5),
            "node `m`: `init`: a `step` cell is 0 or 1",
        ),
        (lambda g: operator.setitem(g.nodes["r"]["scale"], 0, 0), "above 0"),
        (lambda g: g.nodes["h"].update(threshold=np.ones(3)), "3 values for 2 cells"),
        (lambda g: g.nodes["h"].update(kind="relu"), "no kind of cell"),
        (lambda g: g.nodes["h"].update(kind="input"), "from_graph"),
        (lambda g: g.nodes["h"].update(shape=(3,)), "from_graph"),
        (lambda g: operator.setitem(g["a"]["h"][0]["targets"], 0, 2), "from 0 to 1"),
        (lambda g: operator.setitem(g["a"]["h"][0]["delay"], 0, 0), "edge `a` -> `h`: a delay"),
        (lambda g: g.add_edge("h", "m"), "needs `sources` and `targets`"),
        (lambda g: g.add_edge("a", "a"), "must end on a cell"),
        (lambda g: g.clear(), "removed"),
    ],
)
def test_a_change_that_makes_no_circuit_is_refused(change, cause):
    net = circuit(BODY)
    change(net.graph)
    for use in (mpsim.Simulator, mpsim.to_source, mpsim.to_json):
        assert cause in str(refusal(use, net))
