"""Machines written as JFLAP files and as `fsm` source."""

import math
from itertools import combinations, product
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from mpsim.machines.answers import answers
from tests.generators import random_machines as rm
from tests.helpers import EXAMPLES, SCALER, description, refusal
from tests.machines.languages import words

few = settings(max_examples=settings().max_examples // 3)


def fsm(body):
    return parse_design(f"fsm m {{\n{body}\n}}")


def as_jflap_runs_it(text, word):
    """The output for the empty word and for each symbol, by the rules of JFLAP 7's source."""
    root = ElementTree.fromstring(text)
    kind, states = root.findtext("type"), {int(s.get("id")): s for s in root.iter("state")}
    (start,) = (k for k, state in states.items() if state.find("initial") is not None)
    tags = "from", "to", "read", "transout"
    edges = [[edge.findtext(tag, "") for tag in tags] for edge in root.iter("transition")]
    outputs = {k: state.findtext("output", "") for k, state in states.items()}
    if kind == "moore":  # loading a transition sets the output of its target
        outputs |= {int(target): output for _, target, _, output in edges}
    if kind == "fa":
        outputs = {k: "accept" * (state.find("final") is not None) for k, state in states.items()}
    now = {start}
    for symbol in [None, *word]:
        taken = [edge for edge in edges if int(edge[0]) in now and edge[2] == symbol]
        now = {int(edge[1]) for edge in taken} if symbol else now
        while more := {int(e[1]) for e in edges if int(e[0]) in now and not e[2]} - now:
            now |= more
        yield ({edge[3] for edge in taken} if kind == "mealy" else {outputs[k] for k in now}) - {""}


@st.composite
def with_one_output_at_a_time(draw):
    spec = draw(rm.transducers(rm.SYMBOLS, "abc", str.__eq__))
    moore = {state: own[:1] for state, own in spec.moore.items()} if draw(st.booleans()) else {}
    keep = draw(st.integers(0, 1))
    rows = [(*row[:3], [] if moore.get(row[2]) else row[3][:keep]) for row in spec.rows]
    return spec._replace(rows=rows, moore=moore)


@few
@given(with_one_output_at_a_time() | rm.acceptors(rm.SYMBOLS, [*"aabbc", "", "else"]))
def test_a_jflap_file_answers_as_its_machine_in_jflap_and_here(tmp_path_factory, spec):
    path = tmp_path_factory.getbasetemp() / "written.jff"
    mpsim.save(parse_design(spec.source()), path)
    again = mpsim.load_machine(path)
    for word in words("abc", 3)[-27:]:
        wanted = list(spec.answers(word, str.__eq__))[1:]
        assert list(as_jflap_runs_it(path.read_text(), word)) == wanted
        here = [{name.removeprefix("r_") for name in a.emitted} for a in answers(again, word)]
        assert here == wanted


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("fa", 'symbols "<", "[", "λ", " "; accept "Q&"; P -> "Q&" on "<", "[", "λ", " ", ""'),
        ("mealy", "symbols a, b; output r_0, r_1; P -> Q on a emit r_0; Q -> P on b emit r_1"),
        ("moore", "symbols a; output r_x, r_y; state P emit r_x; state Q emit r_y; P -> Q on a"),
    ],
)
def test_each_kind_reads_back_with_its_own_states_and_transitions(folder, kind, body):
    def parts(machine):
        rows = sorted(t[:4] for t in machine.transitions)
        return machine.states, machine.starts, machine.outputs, machine.moore, rows

    mpsim.save(machine := fsm(f"start P; {body}; state alone"), "m.jff")
    assert ElementTree.parse("m.jff").findtext("type") == kind
    assert parts(mpsim.load_machine("m.jff")) == parts(machine)


@pytest.mark.parametrize("length", [0, 1, 4, 13, 14, 40])
def test_states_are_on_the_canvas_and_apart(length):
    root = ElementTree.fromstring(mpsim.to_jflap(mpsim.regex_machine(f"(a|b)?c{{{length}}}")))
    points = [(float(s.findtext("x")), float(s.findtext("y"))) for s in root.iter("state")]
    assert min(map(min, points)) >= 60
    assert points[0][0] == min(points)[0]
    assert all(math.dist(*pair) >= 100 for pair in combinations(points, 2))


def test_extract_writes_jflap_files_that_verify_proves(cli, folder):
    assert cli("extract", SCALER, "--lag", 1, "-o", "m.jff").code == 0
    assert cli("verify", SCALER, "m.jff").code == 0
    by_three = EXAMPLES["machines/divisible.mp"]
    assert cli("extract", by_three, "--lag", 2, "--symbols", "-o", "m.jff").code == 0
    assert cli("verify", by_three, "m.jff").code == 0
    assert (folder / "m.jff").read_text().count("<state ") == 3


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("symbols a; output u, v; start P; P -> P on a emit u, v", "`u`, `v` fire together"),
        ("symbols coin; start P; accept P", "one character"),
        ("input x[2]; start P; accept P", "2 wires"),
    ],
)
def test_machines_that_jflap_cannot_hold(folder, body, cause):
    assert cause in str(refusal(mpsim.save, fsm(body), "m.jff"))
    assert not (folder / "m.jff").exists()


def test_convert_keeps_a_machine_unless_its_net_is_asked_for(cli, write):
    machine = mpsim.load_machine(write("m.regex", "[ab]*abb"))
    for name, *more in (("net.mp", "--net"), ("net.json",)):
        assert cli("convert", "m.regex", name, *more).code == 0
        assert description(mpsim.load_design(name)) == description(mpsim.compile(machine))
    assert cli("convert", "m.regex", "m.mp").code == 0
    assert mpsim.load_machine("m.mp").states[0] == "q0"
    assert cli("verify", "m.mp", "m.regex").code == 0
    assert "not a machine" in cli("convert", "m.regex", "m.jff", "--net").err


def test_source_keeps_meta_and_states_without_transitions():
    machine = fsm('meta tags = ["a, b", 1/3]; symbols a; start P; accept P; state alone')
    again = parse_design(mpsim.machine_source(machine))
    assert (again.meta, again.states, again.moore) == (machine.meta, machine.states, machine.moore)


kiss2_rows = st.tuples(
    st.sampled_from(["".join(p) for p in product("01--", repeat=2)]),
    st.sampled_from("PQ*"),
    st.booleans(),
    st.tuples(st.booleans(), st.booleans()),
)


@few
@given(st.lists(kiss2_rows, min_size=2, max_size=6))
def test_overlapping_rows_with_open_entries_give_source_with_the_same_net(tmp_path_factory, rows):
    lines = [".i 2", ".o 2", "00 P Q --", "11 Q Q --"]
    for guard, state, halts, are_open in rows:
        answer = "".join("-" if is_open else "1" for is_open in are_open)
        lines.append(f"{guard} {state} {'*' if halts else 'Q'} {answer}")
    path = tmp_path_factory.getbasetemp() / "open.kiss2"
    path.write_text("\n".join(lines))
    source = mpsim.machine_source(mpsim.load_machine(path))
    assert mpsim.verify(mpsim.parse(source), mpsim.load(path), lag=0).result == "proved"
