"""The graph of states and basins."""

import re

import pygraphviz

import mpsim
from tests.helpers import EXAMPLES, circuit, refusal

SWAP = 'cell a, "<b>"; a -> "<b>" -> a'


def arrows(path):
    graph = pygraphviz.AGraph(str(path))
    return sorted((source.attr["label"], target.attr["label"]) for source, target in graph.edges())


def test_each_state_leads_to_the_next(cli, write, folder):
    write("c.mp", "circuit c { cell a, b; a -> a, b }")
    assert cli("attractors", "c.mp", "-o", "all.dot").code == 0
    on_cycles = [("(none)", "(none)"), ("a b", "a b")]
    assert arrows(folder / "all.dot") == sorted([*on_cycles, ("a", "a b"), ("b", "(none)")])
    assert cli("attractors", "c.mp", "--period", 2, "-o", "cycles.dot").code == 0
    assert arrows(folder / "cycles.dot") == on_cycles


def test_names_stay_text(folder):
    mpsim.draw_basins(mpsim.attractors(circuit(SWAP)), "labelled.svg")
    assert ">&lt;b&gt;</text>" in (folder / "labelled.svg").read_text()
    mpsim.draw_basins(mpsim.attractors(circuit(f"{SWAP}; cell m[5]")), "dots.svg")
    assert "cycle of 2, basin 64 (50.0%): &lt;b&gt;" in (folder / "dots.svg").read_text()


def test_a_larger_graph_has_every_state(folder):
    mpsim.draw_basins(mpsim.attractors(mpsim.load(EXAMPLES["models/yeast.mp"])), "yeast.dot")
    text = (folder / "yeast.dot").read_text()
    assert sorted(map(int, re.findall(r"n(\d+) ->", text))) == list(range(2048))
    assert text.split("subgraph")[1].count("->") == 1764


def test_too_many_states_are_refused(folder):
    for cells, path, hint in ((12, "a.svg", ".dot"), (17, "a.dot", "`period`")):
        found = mpsim.attractors(circuit(f"cell m[{cells}]"))
        assert hint in str(refusal(mpsim.draw_basins, found, path))
