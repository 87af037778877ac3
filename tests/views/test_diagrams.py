import re
import sys
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

import mpsim
from mpsim.views.diagrams import render
from mpsim.views.diagrams.circuit_diagram import diagram
from tests.helpers import SCALER, circuit, refusal

SVG = "{http://www.w3.org/2000/svg}"


def drawn(net, kind):
    mpsim.draw(net, "d.svg")
    return [
        g for g in ElementTree.parse("d.svg").iter(f"{SVG}g") if kind in g.get("class", "").split()
    ]


def texts(group):
    return [text.text for text in group.iter(f"{SVG}text")]


def test_names_stay_text(folder):
    names = ["node", "u1:A", "u1:B", "<b>", "a\\nb\\", "&amp;", '"', "\\N"]
    net = mpsim.Circuit("</svg>")
    for name in names:
        net.add_cell(name)
    net.connect(names[:2], names[2:4])
    assert sorted(texts(node)[0] for node in drawn(net, "node")) == sorted(names)
    assert len(drawn(net, "edge")) == 4


def test_thresholds_weights_and_delays_are_shown(folder):
    net = circuit("input x; cell A threshold 7; x -> A weight 0.25 delay 3")
    assert [texts(node) for node in drawn(net, "node")] == [["x"], ["A", "≥ 7"]]
    assert [texts(edge) for edge in drawn(net, "edge")] == [["0.25", "delay 3"]]


def test_a_veto_ends_in_a_circle_and_a_negative_weight_in_an_arrow(folder):
    veto, negative = drawn(circuit("input i; cell V, W; i -| V; i -> W weight -1"), "edge")
    shapes = [[e.tag.removeprefix(SVG) for e in edge][1:] for edge in (veto, negative)]
    assert shapes == [["path", "ellipse"], ["path", "polygon", "text"]]
    assert texts(negative) == ["-1"]


def test_an_array_is_one_node(folder):
    net = circuit("cell x[28][28] spin; x -> x all weight 2")
    assert [texts(edge) for edge in drawn(net, "edge")] == [["614,656 fibers", "weight 2"]]


@pytest.mark.parametrize(
    ("name", "magic"), [("d.png", b"\x89PNG"), ("d.pdf", b"%PDF"), ("d.dot", b"digraph")]
)
def test_formats_need_no_installed_graphviz(folder, monkeypatch, name, magic):
    monkeypatch.setenv("PATH", "")
    mpsim.draw(mpsim.load(SCALER), name)
    assert (folder / name).read_bytes().startswith(magic)


def test_a_bare_server_writes_dot_and_names_the_package(write, folder, monkeypatch):
    write("lib/pygraphviz.py", "raise ImportError('libX11.so.6: cannot open shared object file')")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PYTHONPATH", str(folder / "lib"))
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    mpsim.draw(mpsim.load(SCALER), "d.dot")
    assert "install the package `graphviz`" in str(refusal(mpsim.draw, mpsim.load(SCALER), "d.svg"))
    assert not (folder / "d.svg").exists()


def test_a_net_too_large_to_lay_out_gets_a_message(folder, monkeypatch):
    monkeypatch.setattr(render, "_MOST_STATEMENTS", 10)
    assert "too large" in str(refusal(mpsim.draw, mpsim.load(SCALER), "d.svg"))


def test_the_grid_has_a_row_a_symbol_and_a_column_a_state(folder):
    net = mpsim.load(mpsim.examples()["machines/trailing_edge.mp"])
    circles = {texts(n)[0]: n.find(f"{SVG}ellipse") for n in drawn(net, "node") if texts(n)}
    for state in range(4):
        for symbol in range(2):
            circle = circles[f"c_Q{state}_{symbol}"]
            assert circle.get("cx") == circles[f"c_Q{state}_0"].get("cx")
            assert circle.get("cy") == circles[f"c_Q0_{symbol}"].get("cy")


def test_the_grid_shows_long_state_names_whole(write):
    a, b = "waiting_for_ack_0", "waiting_for_ack_1"
    table = f'digraph {{ __start0 -> {a}; {a} -> {b} [label="x/0"]; {b} -> {a} [label="x/1"] }}'
    shown = "".join(t for n in drawn(mpsim.load(write("m.dot", table)), "node") for t in texts(n))
    assert a in shown
    assert b in shown


def test_a_tick_fills_what_fires(cli, folder):
    cli("draw", SCALER, "-i", "s=110", "--tick", 2, "-o", "d.svg")
    nodes = [g for g in ElementTree.parse("d.svg").iter(f"{SVG}g") if g.get("class") == "node"]
    assert {texts(n)[0] for n in nodes if n[1].get("fill") != "none"} == {"A", "B", "r"}


@pytest.mark.parametrize(("depth", "cells"), [(0, 0), (1, 4)])
def test_parts_open_to_a_depth(cli, folder, depth, cells):
    cli("draw", mpsim.examples()["basics/counter.mp"], "--depth", depth, "-o", "d.svg")
    assert (folder / "d.svg").read_text("utf-8").count(">A</text>") == cells


def test_parts_stay_closed_where_their_frames_would_crowd_the_picture(cli, folder):
    cli("draw", mpsim.examples()["basics/accumulator.mp"], "-o", "d.svg")
    picture = (folder / "d.svg").read_text("utf-8")
    assert ">register</text>" in picture
    assert 'class="cluster"' not in picture


def test_stuck_cells_are_marked(cli, write, folder):
    write("c.mp", "circuit c { input x; cell A, B, m[30]; x -> A, B, m }")
    cli("draw", "c.mp", "-i", "x=1", "--stuck", "A=0,m[1]=0", "--tick", 1, "-o", "c.dot")
    marked = re.findall(r'label="(\w).*\\n([^\\]*stuck)"', (folder / "c.dot").read_text("utf-8"))
    assert sorted(marked) == [("A", "stuck"), ("m", "1 stuck")]


def test_only_bits_are_shown_as_a_number(folder):
    mpsim.draw(circuit("cell g[12] linear init 1; cell s[12] spin init 1"), "c.dot", tick=0)
    assert (folder / "c.dot").read_text("utf-8").count("12 above 0") == 2


def test_an_output_that_joins_arrays_shows_its_own_number(folder):
    net = circuit("cell ones[12] init 1; cell z[12]; output y = z[0:3] + ones[0:6] + z[3:6]")
    mpsim.draw(net, "c.dot", tick=0)
    assert f"y[12]\\n= {0b000_111111_000}" in (folder / "c.dot").read_text("utf-8")


def test_a_diagram_shows_a_bus_as_a_number_and_a_part_by_its_definition(cli, write, folder):
    write(
        "c.mp",
        'import "std/words.mp"; circuit c { input a[9]; output y = p.y; part p = word_not(n = 9); p.a = a }',
    )
    assert cli("draw", "c.mp", "-i", "a=5", "--tick", 0, "--depth", 0, "-o", "c.dot").code == 0
    assert all(text in (folder / "c.dot").read_text() for text in ("= 5", "word_not"))


def test_the_inside_of_a_part_leads_to_the_signals_of_the_whole_circuit():
    net = mpsim.load(mpsim.examples()["basics/accumulator.mp"])
    assert set(diagram(net, 0).parts.values()) == {("unit",), ("store",)}
    assert ("unit", "both") in diagram(net, 0, part=("unit",)).parts.values()
    drawing = diagram(net, part=("unit", "both"))
    a, b, y = (net.directory.find(name).tolist() for name in ("total", "b", "unit.both.y"))
    assert sorted(k for some in drawing.nodes.values() for k in some) == sorted(a + b + y)
    assert sorted(k for some, _ in drawing.edges.values() for k in some) == sorted(a + b)


def test_only_fibers_that_mirror_each_other_are_one_line():
    def ends(text):
        return sorted(
            sources for sources, _ in diagram(circuit(f"cell A, B; {text}")).edges.values()
        )

    assert ends("A -> B weight 2; B -> A weight 2") == [[0, 1]]
    assert ends("A -| B; B -| A") == [[0, 1]]
    for back in ("B -> A weight 3", "B -> A weight 2 delay 2", "B -| A"):
        assert ends(f"A -> B weight 2; {back}") == [[0], [1]]


def test_an_array_enters_a_part_as_one_bus(folder):
    net = mpsim.parse(
        'import "std/words.mp"\n'
        "circuit c { input a[2], b[3]; part p = word_and(2); p.a = a; p.b = b[1:3]; output y = p.y }"
    )
    buses = [sources for sources, _ in diagram(net, depth=0).edges.values()]
    assert buses == [net.directory.find(name).tolist()[-2:] for name in ("a", "b", "y")]
    mpsim.draw(net, "d.svg", depth=0)
    assert ">b[1:3]</text>" in (folder / "d.svg").read_text("utf-8")


def test_a_temperature_is_an_arrow_from_its_signal(folder):
    net = circuit("input T real; cell A temperature T")
    assert [texts(edge) for edge in drawn(net, "edge")] == [["temperature"]]
    assert list(diagram(net).edges.values()) == [[[0], [0]]]


def caption(net):
    mpsim.draw(net, "d.svg")
    return ElementTree.parse("d.svg").find(f"{SVG}g")


def test_a_memory_shows_its_weights_in_the_units_of_its_rule(folder):
    # For one pattern s of four cells, Hebb's rule gives s sᵀ, and the projection is a quarter of it.
    s = np.array([1, -1, 1, 1])
    for rule, factor in (("hebb", 1), ("projection", 0.25)):
        mpsim.save(mpsim.models.hopfield([s], rule), "m.mp")
        shown = [text.text for text in caption(mpsim.load("m.mp")).findall(f"{SVG}text")]
        numbers = [float(text) for text in shown if re.fullmatch(r"-?[\d.]+", text)]
        assert numbers == (factor * (np.outer(s, s) - np.eye(4))).ravel().tolist()


def test_a_large_memory_is_a_picture_with_a_colour_for_each_sign(folder):
    s = np.where(np.arange(12) % 3, 1, -1)
    squares = caption(mpsim.models.hopfield([s])).findall(f"{SVG}polygon")[1 : 1 + 144]
    red, blue = ([int(square.get("fill")[k : k + 2], 16) for square in squares] for k in (1, 5))
    assert (np.sign(np.subtract(red, blue)) == (np.outer(s, s) - np.eye(12)).ravel()).all()
    assert ">weight -0.0833 to 0.0833<" in (folder / "d.svg").read_text("utf-8").replace(
        "&#45;", "-"
    )


def test_names_stay_text_in_a_picture_of_weights(folder):
    name, net = '<b>&amp;\\N"];', mpsim.Circuit()
    net.meta["rule"] = "</td>"
    cells = net.add_cell(name, 2, kind="spin")
    net.connect_matrix(cells, cells, [[5, 2], [3, 0]])
    shown = [text.text for text in caption(net).iter(f"{SVG}text")]
    assert f"weights within {name} (rule: </td>)" in shown
    assert shown.count(f"{name}[1]") == 3  # the cell, its row and its column


def test_a_large_net_without_loops_is_summarised_by_tick(folder):
    net = mpsim.Circuit()
    x = net.add_input("x", 20)
    first = [net.add_cell(f"a{k}") for k in range(500)]
    net.connect(x, first)
    net.connect(first, [net.add_cell(f"b{k}") for k in range(3)])
    shown = {texts(node)[0] for node in drawn(net, "node")}
    assert shown == {"x[20]", "500 cells", "3 cells", "tick t", "tick t + 1", "tick t + 2"}


def test_the_inside_of_a_part_shows_a_temperature_from_outside_and_ports_that_share_a_signal():
    net = mpsim.parse(
        "circuit p { input T real; input a, b; output y; cell y temperature T; a, b -> y }\n"
        "circuit c { input x; input t real; part q = p; q.T = t; q.a = x; q.b = x }"
    )
    drawing = diagram(net, part=("q",))
    assert sorted(sources for sources, _ in drawing.edges.values()) == [[0], [0], [1]]
    assert all(text in drawing.dot.source for text in ("label=temperature", 'label="a, b"'))


def test_a_pdf_has_no_more_margin_than_an_svg(folder):
    for name in ("d.svg", "d.pdf"):
        mpsim.draw(mpsim.load(SCALER), name)
    width = float(ElementTree.parse("d.svg").getroot().get("width").removesuffix("pt"))
    content = (folder / "d.pdf").read_bytes()
    # Some versions of Cairo compress the description of the page.
    for stream in re.findall(rb"stream\r?\n(x.*?)endstream", content, re.DOTALL):
        content += zlib.decompressobj().decompress(stream)
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) == pytest.approx(
        width, abs=2
    )


def test_only_an_array_shows_its_bits_as_a_number():
    net = mpsim.Circuit()
    bus = net.add_input("a", 12)
    for k in range(12):
        net.connect(bus[k], cell := net.add_cell(f"h{k}"))
        for other in range(12):
            net.connect(net.add_input(f"i{k}_{other}"), cell)
    source = diagram(net, past=np.ones((1, net.directory.signals.count))).dot.source
    assert (source.count("= 4095"), source.count(r"12 cells\n12 above 0")) == (1, 1)
