from xml.etree import ElementTree

import pytest

import mpsim
from tests.helpers import EXAMPLES, MODELS, SCALER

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


@pytest.mark.parametrize("model", ["perceptron", "lms", "mlp"])
def test_a_learner_of_two_inputs_shows_its_boundary(cli, folder, model):
    cli("train", model, MODELS / "nand.csv", "-o", "n.mp", "--plot", "p.svg")
    assert "decision boundary" in texts((folder / "p.svg").read_bytes())


@pytest.mark.parametrize("model", ["hamming", "hopfield", "bgn"])
def test_recall_shows_stored_probe_and_result(cli, folder, model):
    assert cli("train", model, LETTERS, "-o", "m.mp", "--plot", "t.png").code == 0
    assert (folder / "t.png").read_bytes().startswith(b"\x89PNG")
    cli("recall", "m.mp", LETTERS, "--noise", 0.1, "--plot", "p.svg")
    assert texts((folder / "p.svg").read_bytes()) >= {"stored", "probe", "result"}


def test_each_object_is_a_picture_in_a_notebook():
    lossy = mpsim.load(EXAMPLES["basics/lossy_scaler.mp"])
    machine = mpsim.load_machine(EXAMPLES["machines/half.mp"])
    assert "B" in texts(lossy._repr_svg_())
    assert set(machine.states) <= texts(machine._repr_svg_())
    assert "r" in texts(mpsim.Simulator(lossy).run({"s": "1111"})._repr_svg_())
    for net, word in ((lossy, "refuted"), (mpsim.load(SCALER), "proved")):
        assert word in " ".join(texts(mpsim.verify(net, mpsim.load(SCALER))._repr_svg_())).lower()
