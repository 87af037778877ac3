"""Machine files mean what SIS, JFLAP, pyformlang, AALpy, AutomataLib and Graphviz take them for."""

import re

import pytest

import mpsim
from tests.formats.machines.drawings import answers, jflap
from tests.helpers import description, refusal
from tests.machines.languages import assert_language


@pytest.fixture
def load(write):
    return lambda suffix, text, **options: mpsim.load_machine(write("m" + suffix, text), **options)


def moves(machine):
    return sorted((t.source, t.guard, t.target, *t.emits) for t in machine.transitions)


def only_word(machine):
    return [transition.guard for transition in machine.transitions]


def test_kiss2_any_is_a_star(write):
    table = ".i 1\n.o 1\n.r *\n1 * idle 0\n0 idle busy 1\n0 busy * 1\n"
    star, spelt = (mpsim.load(write("m.kiss2", t)) for t in (table, table.replace("*", "ANY")))
    assert description(spelt) == description(star)
    assert mpsim.load_machine("m.kiss2").states == ["idle", "busy"]


def test_kiss2_starts_at_the_first_state_that_is_named(load):
    assert load(".kiss2", ".i 1\n.o 1\n1 * reset 0\n0 work reset 1\n").starts == ["reset"]
    assert load(".kiss2", ".i 1\n.o 1\n1 any reset 0\n").starts == ["any"]


def expression(text):
    return f"<structure><type>re</type><expression>{text}</expression></structure>"


def version_8(alphabet, body, kind="fsa"):
    symbols = "".join(f"<symbol>{symbol}</symbol>" for symbol in alphabet)
    return f'<structure type="{kind}"><structure type="input_alph">{symbols}</structure>{body}</structure>'


def edge_8(alphabet, label):
    first, last = (f"<name>q{k}</name><id>{k}</id>" for k in (0, 1))
    parts = {
        "state_set": f"<state>{first}</state><state>{last}</state>",
        "start_state": f"<state>{first}</state>",
        "final_states": f"<state>{last}</state>",
        "transition_set": f"<fsa_trans><input>{label}</input><from>{first}</from><to>{last}</to></fsa_trans>",
    }
    body = "".join(f'<structure type="{name}">{part}</structure>' for name, part in parts.items())
    return version_8(alphabet, body)


@pytest.mark.parametrize(
    ("text", "options", "python"),
    [
        ("ab+b*", {}, "ab|b*"),
        ("(a+!)b", {}, "a?b"),
        ("(λ+a)(b+ε)", {}, "a?b?"),
        ("a.b**", {}, r"a\.b*"),
        ("a|b", {"labels": "string"}, r"a\|b"),
        ("a + b", {"labels": "string"}, "a | b"),
        ("a | b + ! + ∅", {"notation": "textbook"}, "a|b|"),
    ],
)
def test_jflap_expressions(load, text, options, python):
    assert_language(load(".jff", expression(text), **options), python, "ab.| ")


def test_jflap_8_expressions(load):
    body = '<structure type="exp"><exp>(a+!) b</exp></structure>'
    assert_language(load(".jflap", version_8("ab", body, "regex")), "a?b")
    assert "`go` is longer" in str(refusal(load, ".jflap", version_8(["go"], body, "regex")))


@pytest.mark.parametrize("label", ["x ", " x"])
def test_a_blank_at_the_end_of_a_jflap_label(load, label):
    text = jflap((0, 5, label, ""))
    assert re.search("space.*labels='string'.*labels='list'", str(refusal(load, ".jff", text)))
    assert only_word(load(".jff", text, labels="string")) == list(label)
    assert only_word(load(".jff", text, labels="list")) == ["x"]
    assert only_word(load(".jff", text, labels="symbol")) == ["x"]


def test_a_lone_blank_is_a_symbol_and_a_line_end_is_layout(load):
    assert only_word(load(".jff", jflap((0, 5, " ", "")))) == [" "]
    assert only_word(load(".jff", jflap((0, 5, "\n  x\n", "")))) == ["x"]


def test_a_blank_in_a_jflap_output(load):
    text = jflap((0, 5, "a", "1 "), (0, 5, "b", " "), kind="mealy")
    assert "an output: `1 ` is ambiguous" in str(refusal(load, ".jff", text))
    assert list(load(".jff", text, labels="string").outputs) == ["r_ ", "r_1 "]
    assert list(load(".jff", text, labels="list").outputs) == ["r_ ", "r_1"]


@pytest.mark.parametrize(
    ("alphabet", "label", "word"),
    [
        (["push"], "push", ["push"]),
        (["up", "down"], "updownup", ["up", "down", "up"]),
        (["a", "b", "ab"], "a b", ["a", "b"]),
        (["a", "b", "ab"], "aab ", ["a", "ab"]),
        (["a", "ab", "bcd", "c", "d"], "abcd", ["a", "bcd"]),  # fewest, not longest first
        (["a", "ab", "bc", "c"], "abc", ["ab", "c"]),  # JFLAP tries the last split first
        (["up"], "upx", ["up", "x"]),
        (["x+1"], "x+1", ["x+1"]),
        (["a", "b"], "ab", ["a", "b"]),
        (["a"], "", [""]),
    ],
)
def test_jflap_8_splits_labels_by_its_alphabet(load, alphabet, label, word):
    assert only_word(load(".jflap", edge_8(alphabet, label))) == word


def test_splitting_a_label_has_a_limit(load):
    text = edge_8(["a" * n for n in range(1, 100)], "a" * 100_000)
    assert "too large" in str(refusal(load, ".jflap", text))


@pytest.mark.parametrize("labels", [None, "string", "list"])
@pytest.mark.parametrize("label", ["[p-rP-R]", "x[p-r]", "[p-r]*", "[p-r", "[r-p]", "[pqr]"])
def test_a_label_of_which_jflap_reads_only_one_range_is_refused(load, label, labels):
    assert "the one range" in str(refusal(load, ".jff", jflap((0, 5, label, "")), labels=labels))


@pytest.mark.parametrize(
    "text",
    [
        jflap((0, 5, "[p-r]", "1"), kind="mealy"),
        jflap((0, 5, "[p-r]", ""), kind="moore"),
        edge_8("[p-r]", "[p-r]"),
    ],
    ids=["mealy", "moore", "version 8"],
)
def test_only_finite_automata_of_jflap_7_have_ranges(load, text):
    assert "no ranges" in str(refusal(load, ".jff", text))
    assert only_word(load(".jff", text, labels="string")) == list("[p-r]")
    assert only_word(load(".jff", text, labels="list")) == list("pqr")


def pyformlang(*labels, final=True):
    return (
        'digraph { "0|1" [is_start=True, is_final=False, peripheries=1, label="0|1"];'
        f"2 [is_start=False, is_final={final}, peripheries={1 + final}, label=2];"
        'starting_0 [label="", shape=None, height=0.0, width=0.0]; starting_0 -> "0|1" [key=0];'
        + "".join(f'"0|1" -> 2 [key={k}, label="{label}"];' for k, label in enumerate(labels))
        + "}"
    )


def test_dot_as_pyformlang_writes_it(load):
    machine = load(".dot", pyformlang("ɛ", "a,b", "x/y", "λ"))
    assert (machine.starts, list(machine.outputs)) == (["0|1"], ["accept"])
    assert only_word(machine) == ["", "a,b", "x/y", "λ"]
    assert_language(load(".dot", pyformlang("ɛ", "b")), "b?")
    assert list(load(".dot", pyformlang("a", final=False)).outputs) == ["accept"]


def graph(body):
    return f"digraph {{ __start0 -> p; {body} }}"


@pytest.mark.parametrize("label", ["ɛ", "ε", "ϵ", "λ", "epsilon", "eps", "lambda"])
def test_each_spelling_of_an_empty_move(load, label):
    for suffix, text in (
        (".dot", graph(f"p -> q [label={label}]")),
        (".jff", jflap((0, 5, label, ""))),
    ):
        assert "ambiguous" in str(refusal(load, suffix, text))
        assert only_word(load(suffix, text, labels="list")) == [""]
        assert only_word(load(suffix, text, labels="symbol")) == [label]


@pytest.mark.parametrize(
    ("body", "arrows"),
    [
        ("p -> q [dir=back]", ["qp"]),
        ("edge [dir=back]; p -> q; p -> r [dir=forward]", ["pr", "qp"]),
        ("p -> q [dir=both]", ["pq", "qp"]),
        ("p -> q [dir=both, arrowhead=none]", ["qp"]),
        ("p -> q [dir=both, arrowtail=none]", ["pq"]),
        ("p -> q [arrowtail=normal]", ["pq"]),
        ("p -> p [dir=both]", ["pp"]),
        ("p -> q; q -> p [style=invis]", ["pq"]),
    ],
)
def test_dot_edges_are_read_as_drawn(load, body, arrows):
    machine = load(".dot", graph(f"edge [label=x]; {body}"))
    assert [source + target for source, _, target in moves(machine)] == arrows


@pytest.mark.parametrize(
    ("body", "starts"),
    [
        ("i [shape=point]; p -> i [dir=back]; p -> q [label=x]", ["p"]),
        ("i [shape=None]; i -> p; i -> q [style=invis]; p -> q [label=x]", ["p"]),
        ("p [color=red]; p -> q [label=x]", ["p"]),
        ("p -> trap [label=x]; trap [color=red]", []),
        ("node [color=red]; p -> q [label=x]", []),
    ],
)
def test_the_start_of_a_dot_machine(load, body, starts):
    assert load(".dot", f"digraph {{ {body} }}").starts == starts


@pytest.mark.parametrize(
    ("nodes", "outputs"),
    [
        ('p [label="0/off"]; q [label="1/on"]', [{"r_off"}, {"r_on"}]),
        ("p [label=off]; q [label=on]; r [label=on]", [{"r_off"}, {"r_on"}]),
        ("p [label=0]; q [label=1]", [set(), set()]),
        (r'node [label="\N"]; r; s', [set(), set()]),
        ('p [label="0/1"]; q [shape=doubleoctagon]', [set(), {"accept"}]),
    ],
)
def test_moore_outputs_in_dot(load, nodes, outputs):
    assert answers(load(".dot", graph(f"{nodes}; p -> q [label=x]")), "x") == outputs


def test_a_slash_in_an_acceptor_is_ambiguous(load):
    text = graph('q [shape=doublecircle]; p -> q [label="GET/home"]')
    assert re.search("labels='list'.*labels='symbol'", str(refusal(load, ".dot", text)))
    assert moves(load(".dot", text, labels="symbol")) == [("p", "GET/home", "q")]
    assert moves(load(".dot", text, labels="list")) == [("p", "GET", "q", "r_home")]


def test_the_lines_of_an_html_label(load):
    machine = load(".dot", graph("p -> q [label=<0/1<br/>1/0>]"))
    assert moves(machine) == [("p", "0", "q", "r_1"), ("p", "1", "q", "r_0")]
    text = graph("q [shape=doublecircle]; p -> q [label=<a<br/>b>]")
    assert only_word(load(".dot", text, labels="symbol")) == ["a", "b"]


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".jff", expression("a + b"), "a space.*labels='string'.*notation='textbook'"),
        (".jff", expression("a|b"), "ambiguous"),
        (".jff", expression("a+"), "m.jff: an expression is missing"),
        (".jff", expression(""), "empty"),
        (".jflap", version_8("a", "", "mealy_machine"), "a Mealy machine of JFLAP 8"),
        (".dot", graph("p -> q [label=x, dir=none]"), "no arrowhead"),
        (".dot", graph("p -> q [label=x, arrowhead=none]"), "no arrowhead"),
        (".dot", graph("p -- q [label=x]"), "m.dot.*not `--`"),
        (".dot", graph('p [shape=doublecircle]; p -> p [label="a / push(A)"]'), "pushdown"),
        (".dot", pyformlang(r"\"a\" -> [\"b\"]"), "transducer"),
    ],
    ids=lambda value: value[-20:],
)
def test_files_that_are_refused(load, suffix, text, cause):
    assert re.search(cause, str(refusal(load, suffix, text)))


@pytest.mark.parametrize(
    "name", ["machines/ends_in_abb.mp", "machines/half.mp", "basics/scaler.mp"]
)
def test_a_diagram_is_not_read_back_as_a_machine(cli, name):
    assert cli("draw", mpsim.examples()[name], "-o", "picture.dot").code == 0
    assert "a picture that mpsim drew" in cli("check", "picture.dot").err
