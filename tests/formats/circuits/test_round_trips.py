"""Source, JSON and networkx graphs give the same circuit back."""

import json
import pickle
import shutil
import unicodedata
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from tests.generators import random_circuits as rc
from tests.helpers import EXAMPLES, SCALER, circuit, description, refusal

TRIPS = {
    "source": lambda net: mpsim.parse(mpsim.to_source(net)),
    "json": lambda net: mpsim.from_json(mpsim.to_json(net)),
    "graph": lambda net: mpsim.from_graph(net.graph),
    "flat graph": lambda net: mpsim.from_graph(net.flatten().graph),
    "flat source": lambda net: mpsim.parse(mpsim.to_source(net.flatten())),
    "flat": lambda net: net.flatten(),
    "pickle": lambda net: pickle.loads(pickle.dumps(net)),
}
trips = pytest.mark.parametrize("trip", TRIPS.values(), ids=TRIPS)


@trips
@given(st.data(), rc.designs() | rc.designs(rc.GRADED + rc.DISCRETE))
def test_random_circuits(trip, data, design):
    net = design.build()
    back = trip(net)
    assert description(back) == description(net)
    if all(cell.kind in rc.DISCRETE for cell in design.cells().values()) and not any(
        design.inputs.values()
    ):
        stimulus = data.draw(rc.stimuli(design, 6))
        first, second = (mpsim.Simulator(c, seed=3).run(stimulus)["shown"] for c in (net, back))
        assert np.array_equal(first, second)


KEYWORDS = [
    "if",
    "not",
    "else",
    "for",
    "in",
    "and",
    "start",
    "input",
    "test",
    "cell",
    "weight",
    "each",
    "word",
    "True",
    "circuit",
]
names = st.sampled_from(
    [*KEYWORDS, "a.b", "x[0]", "x[1]", "y[01]", "1", "-", '"', "\\", "#", "é", "a b"]
)
names |= st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=4)


@trips
@given(st.lists(names, min_size=5, max_size=5, unique=True), st.text())
def test_any_printable_name(trip, chosen, text):
    title, wire, cell, array, output = chosen
    net = mpsim.Circuit(title)
    try:
        net.add_input(wire)
        net.add_cell(cell)
        net.add_cell(array, (2, 2))
        net.add_output(output, [f"{array}[1][0]", cell])
    except mpsim.MpsimError as error:  # such as `x[0]` beside the array `x`
        assert "already declared" in error.message or "another signal" in error.message  # noqa: PT017
        return
    net.add_output(cell)
    net.connect([wire, cell], [cell, f"{array}[0][1]"])
    net.connect(array, cell, veto=True)
    # Names and labels are kept in one Unicode form.
    title, wire, text = (unicodedata.normalize("NFC", each) for each in (title, wire, text))
    net.meta = {title: [text, Fraction(1, 3), [Fraction(1, 10), -(2**70)]], wire: "1/3"}
    assert description(trip(net)) == description(net)


@trips
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_bundled_circuits(trip, name):
    net = mpsim.load(EXAMPLES[name])
    if net.fiber_count < 20_000:
        assert description(trip(net)) == description(net)


@trips
@pytest.mark.parametrize(
    "wiring",
    [
        "x -> h all weight 0.25 delay 2",
        "x[1:4] -> h[0:3] each; x -| h all",
        "x -> h weights [[i - j for i in range(4)] for j in range(4)] delays [[1, 2, 3, 4]] * 4",
        "x -| h mask [[i != j for i in range(4)] for j in range(4)]; x -> g each; g -> g each",
        "x -> h each; x -> h each; x -> h[0] weight 0; x[0] -> g weight 5e-324",
        "output a = g, b = g[1], c = h[1:4], d[2][2] = h, e = [x[0], 1, 0], f = h[0:1], h, x",
    ],
)
def test_arrays(trip, wiring):
    net = circuit(
        f"input x[4]; cell h[4] threshold [1, 2, 1/3, 2**80]; cell g[2][2] spin; {wiring}"
    )
    assert description(trip(net)) == description(net)


def test_the_json_form_is_node_link_data():
    data = json.loads(mpsim.to_json(mpsim.load(SCALER)))
    assert data["graph"] == {"format": 1, "name": "scaler", "outputs": {"r": "B"}, "meta": {}}
    assert data["nodes"][:2] == [
        {"id": "s", "kind": "input"},
        {"id": "A", "kind": "step", "threshold": 1, "init": 0},
    ]
    assert {"source": "s", "target": "A", "key": 0, "weight": 1, "delay": 1, "veto": False} in data[
        "edges"
    ]
    graph = nx.node_link_graph(data, edges="edges")
    assert (len(graph), graph.number_of_edges()) == (4, 10)
    again = mpsim.from_json(json.dumps(nx.node_link_data(graph, edges="edges")))
    assert description(again) == description(mpsim.load(SCALER))


def test_json_nodes_carry_what_applies():
    net = circuit(
        "input x real; cell m[1] ramp threshold 1/3 scale 0.1 order random; cell b bistable"
    )
    assert json.loads(mpsim.to_json(net))["nodes"] == [
        {"id": "x", "kind": "input", "real": True},
        {
            "id": "m[0]",
            "kind": "ramp",
            "threshold": "1/3",
            "init": 0,
            "scale": 0.1,
            "order": "random",
            "array": "m",
        },
        {"id": "b", "kind": "bistable", "threshold": 0, "init": 0, "dt": 0.05},
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "format 2"),
        ('"nodes"', '"knots"', "not a circuit"),
        ('"id": "C"', '"id": "B"', "two nodes named `B`"),
        ('"target": "C"', '"target": "D"', "no signal named `D`"),
        ('"target": "C"', '"target": "s"', "is an input"),
        ('"threshold": 1', '"treshold": 1', "did you mean `threshold`"),
        ('"threshold": 1', '"threshold": NaN', "not a number"),
        ('"threshold": 1', '"threshold": null', "expected a number"),
        ('"threshold": 1', '"threshold": 1e999', "too large"),
        ('"kind": "step"', '"kind": "stepp"', "did you mean `step`"),
        ('"delay": 1', '"delay": 0', "at least 1"),
        ('"veto": true', '"veto": "no"', "true or false"),
        ('{"r": "B"}', '["B"]', "must map"),
        ('"init": 0}', '"init": 0,}', "not JSON"),
        ('"meta": {}', '"meta": {"a": ' + "[" * 10**5, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_is_refused(write, old, new, cause):
    path = write("bad.json", mpsim.to_json(mpsim.load(SCALER)).replace(old, new))
    error = refusal(mpsim.load, path)
    assert cause in str(error)
    assert error.place.file == str(path)


def large_net(seed):
    rng = np.random.default_rng(seed)
    net = mpsim.Circuit("large")
    net.add_input("x", 30)
    net.add_cell("m", 500, threshold=rng.integers(0, 200, 500))
    net.connect_matrix("x", "m", rng.normal(size=(500, 30)))
    mask = rng.random((500, 500)) < 0.01
    net.connect_matrix("m", "m", mask * -129, delay=rng.integers(1, 9, (500, 500)))
    net.connect_matrix("m", "m", mask.T, veto=True)
    return net


def test_large_matrices_go_beside_the_source_and_move_with_it(folder):
    (folder / "a").mkdir()
    mpsim.save(large_net(0), "a/net.mp")
    shutil.copy("a/net.mp", "a/kept.mp")
    mpsim.save(large_net(1), "a/net.mp")
    shutil.move("a", "b")
    assert (folder / "b/net.mp").stat().st_size < 500
    assert description(mpsim.load("b/net.mp")) == description(large_net(1))
    assert description(mpsim.load("b/kept.mp")) == description(large_net(0))


@pytest.mark.parametrize("target", ["out/net.mp", "out/net.json"])
def test_files_that_meta_names_go_along(write, folder, target):
    (
        write("in/p.npy", "patterns"),
        write("in/q.txt", "ours"),
        write("out/q.txt", "theirs"),
        write("secret.txt", ""),
    )
    source = 'circuit c { meta p = "p.npy"; meta q = "q.txt"; meta s = "../secret.txt"; meta v = "v1.2" }'
    mpsim.save(mpsim.load(write("in/net.mp", source)), target)
    meta = mpsim.load(target).meta
    assert (meta["p"], meta["s"], meta["v"]) == ("p.npy", "../secret.txt", "v1.2")
    contents = [(folder / "out" / name).read_text() for name in (meta["p"], meta["q"], "q.txt")]
    assert contents == ["patterns", "ours", "theirs"]
    assert len(list((folder / "out").iterdir())) == 4


def test_files_in_a_meta_list_and_without_an_extension_go_along(write, folder):
    write("in/a.txt", "a"), write("in/notes", "b"), (folder / "out").mkdir()
    source = 'circuit c { meta some = ["a.txt", "b.txt", 1.5]; meta one = "notes" }'
    mpsim.save(mpsim.load(write("in/net.mp", source)), "out/net.mp")
    assert {path.name for path in (folder / "out").iterdir()} == {"net.mp", "a.txt", "notes"}


def test_a_failed_save_leaves_nothing(folder):
    (folder / "net.mp").mkdir()
    assert "cannot write" in str(refusal(mpsim.save, large_net(0), "net.mp"))
    assert [path.name for path in folder.iterdir()] == ["net.mp"]


def test_parallel_fibers_do_not_put_a_large_bundle_in_the_text(folder):
    rng, net = np.random.default_rng(0), mpsim.Circuit("c")
    net.add_cell("m", 300)
    net.connect(*rng.integers(300, size=(2, 9_000)), each=True, weight=[0] + [2] * 8_999)
    net.connect(*rng.integers(300, size=(2, 9_000)), each=True, veto=True)
    mpsim.save(net, "c.mp")
    assert len((folder / "c.mp").read_text().splitlines()) < 1_000
    assert description(mpsim.load("c.mp")) == description(net)


@pytest.mark.parametrize(
    ("multigraph", "keys"), [(True, [0, 0]), (True, [0, 1]), (True, [None] * 2), (False, [0, 1])]
)
def test_json_has_the_edges_that_networkx_finds_or_is_refused(multigraph, keys):
    edges = [{"source": "A", "target": "A", "key": key} for key in keys]
    data = {"directed": True, "multigraph": multigraph, "nodes": [{"id": "A"}], "edges": edges}
    if nx.node_link_graph(data, edges="edges").number_of_edges() == 2:
        assert mpsim.from_json(json.dumps(data)).fiber_count == 2
    else:
        assert "listed twice" in str(refusal(mpsim.from_json, json.dumps(data)))


def test_json_with_sorted_keys_keeps_an_array_of_outputs():
    text = mpsim.to_json(circuit("cell m[12]; output y = m"))
    net = mpsim.from_json(json.dumps(json.loads(text), sort_keys=True))
    assert list(net.outputs.items()) == [(f"y[{k}]", f"m[{k}]") for k in range(12)]
