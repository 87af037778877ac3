"""Checks the geometry of diagrams as Graphviz lays them out."""

import random
import re

import numpy as np
import pytest

import mpsim
from mpsim.views.diagrams import render
from mpsim.views.diagrams.circuit_diagram import diagram
from mpsim.views.diagrams.state_diagram import state_diagram
from tests.helpers import circuit
from tests.views.geometry import Geometry

EXAMPLES = {name: path for name, path in mpsim.examples().items() if name.endswith(".mp")}
PARTS = """
circuit pair { input a[2], go; output y; cell y[2] threshold 2; a -> y each; go -> y delay 2 }
circuit one { input a; output y; cell h, y; a -> h -> y weight 3; y -| h }
"""


pytestmark = pytest.mark.usefixtures("graphviz_in_this_process")


def random_circuit(seed):
    """Cells, arrays and parts with names of any length. Every second circuit has no loops."""
    rng, has_loops = random.Random(seed), seed % 2
    lines, names = ["input i[2], j"], ["i", "i[1]", "j"]
    for k in range(rng.randint(2, 6)):
        name, kind = rng.choice(["c", "Wide_name", "a_rather_long_name"]) + str(k), rng.random()
        if kind < 0.15:
            wires = f"{name}.a = i; {name}.go = j"
            lines.append(f"part {name} = pair; {wires}")
            names.append(f"{name}.y")
        elif kind < 0.3:
            lines.append(f"part {name} = one; {name}.a = {f'{name}.y' if has_loops else 'j'}")
            names.append(f"{name}.y")
        else:
            lines.append(
                f"cell {name}{rng.choice(['', '', '[3]'])} threshold {rng.randint(-9, 99)}"
            )
            names.append(name)
    for _ in range(2 * len(names)):
        source, target = rng.choices(range(len(names)), k=2)
        if target > 2 and "." not in names[target] and (has_loops or source < target):
            weight = rng.choice(["1", "-1", "2", "0.125", "-1234.5"])
            arrow = rng.choice([f"-> @ all weight {weight}"] * 4 + ["-| @ all"])
            delay = rng.choice([1, 1, 1, 2, 12])
            lines.append(f"{names[source]} {arrow.replace('@', names[target])} delay {delay}")
    body = "\n".join([*lines, f"output result = {names[-1]}"])
    return mpsim.parse(f"{PARTS} circuit random {{\n{body}\n}}")


def laid_out(net, depth=None):
    return Geometry.of(diagram(net, depth).dot)


def layered(*sizes):
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    below = net.add_input("x", sizes[0], real=True)
    for name, size in zip("hy", sizes[1:], strict=True):
        cells = net.add_cell(name, size, kind="sigmoid", threshold=rng.normal(size=size))
        net.connect_matrix(below, cells, rng.normal(size=(size, below.size)))
        below = cells
    return net


def is_a_column(found, name, size):
    """Whether the elements of an array stand one below the other, in their order."""
    x, y = np.transpose([found.places[f"{name}[{k}]"] for k in range(size)])
    return np.ptp(x) < 0.5 and (np.diff(y) < 0).all()


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_label_of_an_example_is_overprinted(name):
    path = EXAMPLES[name]
    for kind, top in re.findall(r"^(circuit|fsm|logic) (\w+)", path.read_text("utf-8"), re.M):
        if top == "turing":  # it has no default for its rules, and `busy_beaver` shows it
            continue
        dots = [diagram(mpsim.load(path, top=top)).dot]
        dots += [state_diagram(mpsim.load_machine(path, top=top))] if kind == "fsm" else []
        for found in map(Geometry.of, dots):
            assert found.texts
            assert (top, found.overprinted(), found.struck_through()) == (top, [], [])


@pytest.mark.parametrize("seed", range(12))
def test_no_label_of_a_random_circuit_is_overprinted(seed):
    assert laid_out(random_circuit(seed), [None, 0, 1][seed % 3]).overprinted() == []


def test_the_check_finds_overprinted_labels():
    source = """digraph { layout=nop2; a [pos="0,0"]; b [pos="200,0"]; c [pos="100,60"]
        a -> b [label=one, lp="100,0", pos="27,0 27,0 173,0 173,0"]
        a -> b [label=two, lp="104,3", pos="27,0 27,0 173,0 173,0"]
        a -> b [label=three, lp="100,70", pos="27,0 27,0 173,0 173,0"] }"""
    found = Geometry(render._graphviz(source, "json"))
    assert {("one", "two"), ("three", "c")} <= set(found.overprinted())
    assert "one" in found.struck_through()


@pytest.mark.parametrize("sizes", [(2, 4, 1), (4, 8, 3)])
def test_a_layered_net_has_straight_lines_and_shows_every_weight(sizes):
    net = layered(*sizes)
    found = laid_out(net)
    assert len(found.lines) == net.fiber_count
    assert found.is_straight()
    assert all(is_a_column(found, name, size) for name, size in zip("xhy", sizes, strict=True))
    assert (found.overprinted(), found.struck_through()) == ([], [])
    shown = {float(text) for _, text, _ in found.texts if re.fullmatch(r"-?[\d.]+", text)}
    assert shown == {float(f"{weight:.3g}") for weight in net.fibers().weight.astype(float)}


@pytest.mark.parametrize("brackets", ["[%d]", "%d"])
def test_an_associative_memory_is_two_layers_with_a_line_for_each_pair(brackets):
    net, weights = mpsim.Circuit(), np.array([[2, -2, 1], [-1, 3, 2]])
    a, b = (
        [net.add_cell(name + brackets % k, kind="spin") for k in range(size)]
        if brackets == "%d"
        else net.add_cell(name, size, kind="spin")
        for name, size in (("a", 3), ("b", 2))
    )
    net.connect_matrix(a, b, weights)
    net.connect_matrix(b, a, weights.T)
    found = laid_out(net)
    assert [edge["dir"] for edge in found.edges] == ["both"] * 6
    assert found.is_straight()
    columns = {(name[0], x) for name, (x, _) in found.places.items()}
    assert len(columns) == len({x for _, x in columns}) == 2


def test_a_net_without_loops_has_a_column_for_each_tick():
    text = "input x; cell A, B, C, D; x -> A -> B; x -> C delay 2; x -> D delay 7; A, B, C -> D"
    x = {name: place[0] for name, place in laid_out(circuit(text)).places.items()}
    for name, tick in {"x": "", "A": " + 1", "B": " + 2", "C": " + 2", "D": " + 7"}.items():
        assert x[name] == pytest.approx(x[f"tick t{tick}"], abs=0.5)
    assert x["x"] < x["A"] < x["B"] < x["D"]


def test_arrays_keep_their_order_even_if_lines_then_cross():
    reverse = "for k in range(4) { a[k] -> y[3 - k] }"
    for more in ("", "; y -> y each"):  # with loops, Graphviz makes the layout
        found = laid_out(circuit(f"input a[4]; cell y[4]; {reverse}{more}"))
        assert is_a_column(found, "a", 4)
        assert is_a_column(found, "y", 4)
    assert is_a_column(laid_out(mpsim.load(EXAMPLES["basics/counter.mp"])), "carry", 4)


def test_a_wire_that_leads_back_goes_around_the_parts():
    found = laid_out(mpsim.load(EXAMPLES["basics/accumulator.mp"]))
    for node in found.nodes:
        inside = (np.abs(np.vstack(found.lines) - node["centre"]) < node["half"] - 3).all(axis=1)
        assert node["shape"] != "box" or not inside.any()
