"""Whatever is done to a valid file, reading it gives a result or an `MpsimError`."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from tests.helpers import EXAMPLES, MODELS

JFLAP = """<structure><type>mealy</type><automaton>
<state id="0" name="a"><initial/></state><state id="1" name="b"><final/></state>
<transition><from>0</from><to>1</to><read>x</read><transout>p</transout></transition>
<transition><from>1</from><to>0</to><read>x</read><transout>q</transout></transition>
</automaton></structure>"""
DOT = """digraph g { __start0 [label="", shape=none]; a [label="a"]; b [shape=doublecircle];
a -> b [label="x / 1"]; b -> a [label="x / 0"]; __start0 -> a; }"""
KISS2 = ".i 2\n.o 1\n.s 2\n.p 3\n.r a\n0- a b 1\n1- a a 0\n-- b a -\n.e\n"
SOURCES = ["basics/scaler.mp", "machines/divisible.mp", "std/adders.mp", "std/decoder.mp"]

DESIGNS = {name.replace("/", "_"): EXAMPLES[name].read_text("utf-8") for name in SOURCES} | {
    "a.json": mpsim.to_json(mpsim.load(EXAMPLES["std/register.mp"])),
    "a.jff": JFLAP,
    "a.dot": DOT,
    "a.kiss2": KISS2,
}
ODD = ["", "0", "-1", "0.5", "1e999", "9" * 30, "null", "true", "[]", "{}", '""', "\0", "²", "\n"]


@st.composite
def mutants(draw, text):
    words = re.findall(r'"[^"\n]*"|\w+|\s+|.', re.sub("(?m)^# .*\n", "", text))
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.sampled_from([k for k, word in enumerate(words) if word.strip()]))
        words[at] = draw(st.sampled_from(ODD) | st.sampled_from(words))
    return "".join(words)


@pytest.mark.parametrize("name", DESIGNS)
@given(data=st.data())
def test_a_mutated_design_runs_or_is_refused(write, name, data):
    with contextlib.suppress(mpsim.MpsimError):
        net = mpsim.load(write(name, data.draw(mutants(DESIGNS[name]))))
        assert mpsim.Simulator(net, "reference").run({}, 3).ticks == 3


@pytest.mark.parametrize("name", DESIGNS)
def test_the_designs_are_valid_before_mutation(write, name):
    assert mpsim.load(write(name, DESIGNS[name])).cell_count > 0


@pytest.mark.parametrize(("model", "name"), [("lms", "nand.csv"), ("hamming", "letters.txt")])
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_mutated_data_trains_or_is_refused(cli, write, model, name, data):
    write(name, data.draw(mutants((MODELS / name).read_text("utf-8"))))
    result = cli("train", model, name, "-o", "net.mp")
    assert result.code in (0, 1) or result.err.startswith("error:")
