"""The examples in `spiking/`, and the ways to look at a potential."""

import networkx as nx
import numpy as np
import pytest
from vcdvcd import VCDVCD

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, SCALER, circuit

THIRDS = "input s; output n; cell n[2] integrate threshold [1, 2]; cell g; s -> n weight 1/3"


def test_the_scaler_of_one_cell_is_the_textbooks(cli):
    assert cli("verify", EXAMPLES["spiking/scaler.mp"], SCALER).code == 0
    assert (
        cli("verify", EXAMPLES["spiking/scaler.mp"], EXAMPLES["basics/lossy_scaler.mp"]).code == 1
    )


def test_the_coincidence_detector_is_proved():
    pairs = parse_design(
        "fsm pairs { input a, b; output y; start idle\n"
        "idle -> primed on 01, 10; idle -> idle on 00; primed -> idle on 00\n"
        "idle, primed -> idle on 11 emit y; primed -> idle on 01, 10 emit y }"
    )
    assert isinstance(
        mpsim.verify(mpsim.load(EXAMPLES["spiking/coincidence.mp"]), pairs), mpsim.Proved
    )


@pytest.mark.parametrize("seed", range(3))
def test_spike_times_are_dijkstras_distances(engine, seed):
    graph, rng = (
        nx.connected_watts_strogatz_graph(20, 4, 0.4, seed=seed),
        np.random.default_rng(seed),
    )
    roads = [[a, b, int(rng.integers(1, 9))] for a, b in graph.edges]
    graph.add_weighted_edges_from(roads)
    params = {"towns": 20, "roads": roads, "first": seed}
    net = mpsim.load(EXAMPLES["spiking/shortest_paths.mp"], params)
    ticks, towns = np.nonzero(mpsim.run(net, until="settled", engine=engine)["town"])
    distances = nx.single_source_dijkstra_path_length(graph, seed)
    assert sorted(zip(towns, ticks, strict=True)) == sorted(distances.items())


@pytest.mark.parametrize("watch", ["n.v", "*.v", "n[*].v", "n[0].v,n[1].v"])
def test_potentials_are_found_by_array_and_by_element(watch):
    trace = mpsim.run(circuit(THIRDS), {"s": "111"}, watch=watch)
    assert trace["n.v"].tolist() == [[0, 0], [1 / 3, 1 / 3], [2 / 3, 2 / 3], [0, 1]]
    assert trace["n[1].v"].tolist() == [0, 1 / 3, 2 / 3, 1]
    assert list(trace.flat())[-2:] == ["n[0].v", "n[1].v"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"watch": "g.v"}, "`g` is a `step` cell"),
        ({"watch": "n[2].v"}, "out of range"),
        ({"init": {"n.v": 1}}, "only be watched"),
        ({"until": "n.v"}, "only be watched"),
    ],
)
def test_a_potential_that_is_not_there_is_refused(keywords, message):
    with pytest.raises(mpsim.MpsimError, match=message):
        mpsim.run(circuit(THIRDS), {"s": "1"}, **keywords)


def test_a_test_row_compares_potentials(write):
    rows = "s: 11; n[0].v: [0, 1/3]; n[0:2].v: [[0, 0], [1/3, 1/3]]; n.v: [-, -, [2/3, 1]]"
    (outcome,) = mpsim.run_tests(write("c.mp", f"circuit c {{ {THIRDS}; test {{ {rows} }} }}"))
    assert (outcome.mismatch.signal, outcome.mismatch.tick) == ("n[1].v", 2)


def test_vcd_has_the_potential_as_a_real(cli):
    cli("run", EXAMPLES["spiking/scaler.mp"], "-i", "s=11", "--watch", "r.v", "-o", "t.vcd")
    changes = VCDVCD("t.vcd")["scaler.r.v"].tv
    assert [(tick, float(value)) for tick, value in changes] == [(0, 0), (1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("settings", "tick", "words"),
    [
        (
            "threshold 4 leak 1/2 bias 1",
            2,
            "was 2, and 1 after the leak; with its bias 1 and its sum 1 that makes 3",
        ),
        ("refractory 2", 3, "fired at tick 1 and is still refractory"),
        ("threshold 0 prompted", 4, "no fiber prompts it"),
        ("strict", 1, "is not above its threshold 1"),
    ],
)
def test_why_explains_a_potential(cli, write, settings, tick, words):
    write("c.mp", f"circuit c {{ input s; output n; cell n integrate {settings}; s -> n }}")
    assert words in cli("why", "c.mp", "n.v", tick, "-i", "s=111", "--all").out


def test_why_shows_no_rounding_in_an_exact_potential(cli, write):
    cell = "cell n integrate bias 0.1; a -> n weight 0.1; b -> n weight -0.3"
    write("c.mp", f"circuit c {{ input a, b; output n; {cell} }}")
    assert "that makes 0, which" in cli("why", "c.mp", "n", 2, "-i", "a=10", "-i", "b=01").out


@pytest.mark.parametrize("file", ["t.txt", "t.svg"])
def test_a_waveform_has_a_row_for_each_potential_of_an_array(folder, file):
    mpsim.write_trace(mpsim.run(circuit(THIRDS), {"s": "111"}, watch="n.v"), folder / file)
    assert all(name in (folder / file).read_text("utf-8") for name in ("n[0].v", "n[1].v"))


def test_why_explains_noise(cli, write):
    write("c.mp", "circuit c { input T real; output n; cell n temperature T error 1 }")
    out = cli("why", "c.mp", "n", 1, "-i", "T=0.5", "--depth", 1).out
    assert all(words in out for words in ("chance 0.119", "`error`", "`T` is 0.5 at tick 0"))
