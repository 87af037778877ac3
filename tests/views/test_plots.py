from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.contour import ContourSet

import mpsim
from mpsim.models import plots as model_plots
from mpsim.models.memories.recall import Memory
from tests.helpers import EXAMPLES, MODELS, SCALER, circuit

LETTERS = MODELS / "letters.txt"


def texts(svg):
    root = ElementTree.fromstring(svg)
    return {"".join(text.itertext()) for text in root.iter("{http://www.w3.org/2000/svg}text")}


@pytest.mark.parametrize("style", ["wave", "raster"])
def test_a_trace_is_drawn_with_its_names_as_text(cli, folder, style):
    names = ["$x^2$", "<b>", "_a"]
    net = mpsim.Circuit("c")
    for name in names:
        net.add_input(name)
    mpsim.save(net, "c.json")
    assert cli("run", "c.json", "--ticks", 3, "--format", style, "-o", "t.svg").err == ""
    assert texts((folder / "t.svg").read_bytes()) >= set(names)


def boundary(cli, write, monkeypatch, model, rows, *options):
    """The points of the line that is drawn between the classes, and the axes' titles."""
    figures, render = [], model_plots.rendered
    monkeypatch.setattr(
        model_plots, "rendered", lambda f, kind: figures.append(f) or render(f, kind)
    )
    write("d.csv", "u,v,class\n" + "".join(f"{u},{v},{label}\n" for u, v, label in rows))
    assert cli("train", model, "d.csv", "-o", "n.mp", "--plot", "p.svg", *options).code == 0
    axes = figures[0].axes[-1]
    assert (axes.get_title(), axes.get_xlabel(), axes.get_ylabel()) == (
        "decision boundary",
        "u",
        "v",
    )
    (line,) = (c for c in axes.collections if isinstance(c, ContourSet) and not c.filled)
    return np.concatenate([path.vertices for path in line.get_paths()])


def test_the_boundary_of_least_squares_is_where_the_mathematics_puts_it(cli, write, monkeypatch):
    # For AND on the corners of a 4 by 10 box, least squares gives u/4 + v/10 - 3/2.
    rows = [(0, 0, "no"), (4, 0, "no"), (0, 10, "no"), (4, 10, "yes")]
    u, v = boundary(cli, write, monkeypatch, "lms", rows).T
    assert np.abs(u / 4 + v / 10 - 1.5).max() < 0.02
    assert (u.max() > 4, v.max() > 10) == (True, True)


@pytest.mark.parametrize("model", ["perceptron", "lms", "mlp"])
def test_the_boundary_runs_between_the_classes(cli, write, monkeypatch, model):
    rows = [(u, v, "low" if u < 7 else "high") for u in (5, 6, 8, 9) for v in range(20, 61, 5)]
    u, v = boundary(cli, write, monkeypatch, model, rows).T
    among = u[(v >= 20) & (v <= 60)]
    assert (among.min() > 5.95, among.max() < 8.05) == (True, True)
    assert (v.min() < 20, v.max() > 60) == (True, True)


@pytest.mark.parametrize("model", ["hamming", "hopfield", "bgn"])
def test_recall_shows_stored_probe_and_result(cli, folder, model):
    assert cli("train", model, LETTERS, "-o", "m.mp", "--plot", "t.png").code == 0
    assert (folder / "t.png").read_bytes().startswith(b"\x89PNG")
    cli("recall", "m.mp", LETTERS, "--noise", 0.1, "--plot", "p.svg")
    assert texts((folder / "p.svg").read_bytes()) >= {"stored", "probe", "result"}


def test_recall_tells_probes_of_one_pattern_apart():
    patterns = mpsim.models.Patterns.of([[1, -1, 1, 1]])
    net, probes = mpsim.models.hopfield(patterns), np.repeat(patterns.values, 3, axis=0)
    memory = Memory(net)
    results = list(memory.recall(probes))
    svg = model_plots.recall_picture(net, memory, ["T", "L", "T"], probes, probes, results, "svg")
    assert texts(svg) >= {" T (1)", " L", " T (2)"}


def test_each_object_is_a_picture_in_a_notebook():
    lossy = mpsim.load(EXAMPLES["basics/lossy_scaler.mp"])
    machine = mpsim.load_machine(EXAMPLES["machines/half.mp"])
    assert "B" in texts(lossy._repr_svg_())
    assert set(machine.states) <= texts(machine._repr_svg_())
    assert "r" in texts(mpsim.Simulator(lossy).run({"s": "1111"})._repr_svg_())
    for net, word in ((lossy, "refuted"), (mpsim.load(SCALER), "proved")):
        assert word in " ".join(texts(mpsim.verify(net, mpsim.load(SCALER))._repr_svg_())).lower()


@pytest.mark.parametrize(("output", "plot"), [("n.mp", "no/p.png"), ("no/n.mp", "p.png")])
def test_a_net_and_its_plot_are_written_together_or_not_at_all(cli, write, output, plot):
    earlier = [write("n.mp", "old"), write("p.png", "old")]
    assert cli("train", "lms", MODELS / "nand.csv", "-o", output, "--plot", plot).code == 2
    assert [path.read_text() for path in earlier] == ["old", "old"]


def test_one_tick_has_one_mark():
    trace = mpsim.Simulator(mpsim.load(SCALER)).run({"s": "1"})
    assert texts(trace._repr_svg_()) == {"r", "0", "tick"}


def test_a_raster_scales_each_graded_signal_to_its_peak(folder):
    net = circuit("input x real; output y = x")
    trace = mpsim.Simulator(net).run({"x": [1e299, -1e299]})
    mpsim.plot(trace, "t.svg", "raster")
    assert {"\N{MINUS SIGN}1", "1"} <= texts((folder / "t.svg").read_bytes())
