"""`é` as one character and as two is the same name everywhere."""

import json

import numpy as np
import pytest

import mpsim
from mpsim import models
from tests.helpers import circuit, refusal
from tests.samples import DESIGNS

ONE, TWO = "\xe9", "e\u0301"
pytestmark = pytest.mark.parametrize(("a", "b"), [(ONE, TWO), (TWO, ONE)], ids=["NFC", "NFD"])


def test_source_and_python(a, b):
    net = circuit(f"input {a}; cell y; output y; {b} -> y; {json.dumps(a)} -> y")
    assert (net.inputs, net.fiber_count) == ([ONE], 2)
    assert mpsim.Simulator(net).run({b: "10"}, watch=f"{b}*")[a].tolist() == [1, 0]
    assert "already declared" in str(refusal(circuit, f"cell {a}, {b}"))
    built = mpsim.Circuit()
    built.add_cell(a), built.connect(b, b), built.add_output(b)
    assert (built.outputs, built.node(b)["kind"]) == ({ONE: ONE}, "step")


def test_arguments_and_titles(cli, write, a, b):
    write("c.mp", f"circuit {a}(n{a} = 1) {{ input {a}; output y; cell y threshold n{a}; {a} -> y }}\ncircuit z {{ }}")  # fmt: skip
    write("s.csv", f"{b}\n1\n0\n")
    for driving in (f"-i {b}=10", "--inputs s.csv"):
        command = f"run c.mp --top {b} --set n{b}=1 {driving} --ticks 2 --format csv"
        assert cli(*command.split()).out == f"tick,{ONE},y\n0,1,0\n1,0,1\n"
    write("d.csv", f"{a},u\n1,0\n3,1\n")
    assert models.read_samples("d.csv", [b]).target_names == [ONE]
    assert models.Samples.of([[0], [1]], [a, b]).targets.tolist() == [[ONE], [ONE]]


def test_machines(cli, write, a, b):
    jflap = DESIGNS["a.jff"].replace(">x<", f">{a}<", 1).replace(">x<", f">{b}<")
    dot = DESIGNS["a.dot"].replace("x /", f"{a} /", 1).replace("x /", f"{b} /")
    for path in (write("m.jff", jflap), write("m.dot", dot)):
        assert list(mpsim.load_machine(path).symbols) == [ONE]
    assert list(mpsim.regex_machine(f"{a}{b}*", [b]).symbols) == [ONE]
    assert cli("run", "--regex", f"{a}*", "--word", b + b).code == 0


def test_a_saved_net_opens_with_its_side_file(write, a, b):
    write(f"{a}/keep", "")
    np.save(f"{a}/{a}.npy", [[3]])
    text = f'circuit c {{ cell m[1]; m -> m weights "{b}/{b}.npy" }}'
    assert mpsim.load(write("c.mp", text)).fibers().weight.tolist() == [3]
    document = {"nodes": [{"id": a}], "edges": [{"source": b, "target": a}]}
    assert mpsim.load(write("c.json", json.dumps(document))).fiber_count == 1


def test_a_net_that_was_trained_with_both_forms_as_classes(a, b):
    meta = f'meta depth = 1; meta classes = ["{a}", "{b}"]'
    net = circuit(f"{meta}; input x[1] real; cell y[1] sign; output y; x -> y each")
    found = models.predict(net, models.Samples.of([[-1], [1]], [a, b]))
    assert (found.predictions, found.accuracy) == ([ONE, ONE], 1)


def test_a_map_of_ports(cli, write, a, b):
    write("c.mp", "circuit c { input p, q; output y; cell y; p -> y; q -| y }")
    write("spec.mp", f"circuit c {{ input {a}, r; output y; cell y; {a} -> y; r -| y }}")
    assert cli("verify", "c.mp", "spec.mp", "--map", f"p={b},q=r").code == 0


def test_verify_and_mark_in_python(write, a, b):
    body = "circuit c(n{0} = 1) {{ input {1}, {2}; output y; cell y; {1} -> y; {2} -| y }}"
    own = write("class/c.mp", body.format(a, f"p{a}", "q"))
    spec = write("spec.mp", body.format(a, f"u{a}", "r"))
    mapping = {f"p{b}": f"u{b}", "q": "r"}
    assert mpsim.verify(mpsim.load(own), mpsim.load(spec), mapping=mapping).result == "proved"
    (mark,) = mpsim.mark(own.parent, spec, mapping=mapping, params={f"n{b}": 2})
    assert mark.result == "proved"

    machine = mpsim.regex_machine(f"{a}*")
    own = write("m.mp", f"fsm m {{ symbols {a}; accept {a}; {a} -> {a} on {a} }}")
    for alphabet in (f"{b}x", [b, "x"]):
        assert mpsim.verify(machine, machine, alphabet=alphabet).alphabet == ["x", ONE]
        (mark,) = mpsim.mark(own, regex=f"{b}*", alphabet=alphabet, start=b)
        assert (mark.result, mark.verdict.alphabet) == ("proved", ["x", ONE])
