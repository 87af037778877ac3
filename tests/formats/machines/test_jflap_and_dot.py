"""JFLAP and DOT files. Corpus files are also read here with regular expressions, as a judge."""

import html
import random
import re

import pygraphviz
import pytest

import mpsim
from mpsim.formats.machines.dot_graph import parse_digraph
from tests.formats.machines.drawings import answers, jflap
from tests.helpers import refusal

SAMPLES = {
    "a.jff": """<?xml version="1.0" encoding="UTF-8"?>
<structure><type>mealy</type><automaton>
<state id="0" name="a"><initial/></state><state id="1" name="b"><final/></state>
<transition><from>0</from><to>1</to><read>x</read><transout>p</transout></transition>
<transition><from>1</from><to>0</to><read>x</read><transout>q</transout></transition>
</automaton></structure>""",
    "a.dot": """digraph g { __start0 [label="", shape=none]; a [label="a"]; b [shape=doublecircle];
a -> b [label="x / 1"]; b -> a [label="x / 0"]; __start0 -> a; }""",
}


def accepts(machine, word):
    return "accept" in answers(machine, word)[-1]


@pytest.mark.parametrize(
    ("label", "labels", "accepted", "rejected"),
    [
        ("ab", None, ["ab"], ["", "a", "b", "abb"]),
        ("ab", "symbol", [["ab"]], [["ab", "ab"]]),
        ("[0-2]", None, ["0", "2"], ["", "01"]),
        ("", None, [""], []),
        ("a, b", "list", ["a", "b"], ["ab"]),
        ("a,b", "string", ["a,b"], ["a"]),
        ("λ", "list", [""], []),
        ("λ", "string", ["λ"], [""]),
        ("a*", "string", ["a*"], ["a"]),
    ],
)
def test_jflap_labels(write, label, labels, accepted, rejected):
    machine = mpsim.load_machine(write("m.jff", jflap((0, 5, label, ""))), labels=labels)
    assert [accepts(machine, word) for word in accepted + rejected] == [True] * len(accepted) + [
        False
    ] * len(rejected)


def test_jflap_transducers_and_version_4(write):
    mealy = jflap((0, 5, "ab", "hi"), (0, 0, "ac", "x"), (5, 0, "a", ""), kind="mealy")
    assert answers(mpsim.load_machine(write("m.jff", mealy)), "acaba") == [
        set(),
        set(),
        {"r_x"},
        set(),
        {"r_hi"},
        set(),
    ]
    moore = jflap((0, 5, "a", "no"), (5, 0, "a", "no"), kind="moore", extra="<output>1</output>")
    assert answers(mpsim.load_machine(write("m.jff", moore)), "aa") == [{"r_1"}, set(), {"r_1"}]
    old = re.sub(r'</?automaton>| name="A"', "", jflap((0, 5, "a", "")))
    assert accepts(mpsim.load_machine(write("m.jff", "\ufeff" + old)), "a")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "m.jff",
            jflap((0, 5, "a,b", "")),
            "edge from `A` to `A_5`.*labels='list'.*labels='string'",
        ),
        ("m.jff", jflap((0, 5, "a-z", "")), "ambiguous"),
        ("m.jff", jflap((0, 7, "a", "")), "no such state"),
        ("m.jff", jflap(kind="grammar"), "a grammar"),
        ("m.jff", jflap()[:60], "not XML"),
        ("m.jff", "<html/>", "not a JFLAP"),
        (
            "m.jff",
            '<!DOCTYPE a [<!ENTITY e SYSTEM "m.jff">]><structure>&e;</structure>',
            "entities",
        ),
        ("m.dot", "digraph { a -> b [label=x] ", "not valid DOT"),
        ("m.dot", "graph { a -- b }", "a `digraph`"),
        ("m.dot", "digraph { a -> b }", "no label"),
        ("m.dot", 'digraph { a -> b [label="x/y/z"] }', "ambiguous"),
        ("m.dot", 'digraph { a -> b [label="x/y"]; b -> a [label=x] }', "ambiguous"),
        ("m.dot", 'digraph { a -> b [label="0,1"] }', "ambiguous"),
        ("m.dot", 'digraph { a -> b [label="x/y:0.5"] }', "probabilistic"),
    ],
    ids=lambda value: value[-20:],
)
def test_files_that_are_refused(write, name, text, cause):
    assert re.search(cause, str(refusal(mpsim.load, write(name, text))))


def test_dot_as_people_write_it(write):
    text = 'digraph { node [shape=point]; in; node [shape=doublecircle]; "the end"; node [shape=circle]\n'
    text += 'in -> q; subgraph s { q -> q [label=0] } q -> "the end" [label="1, 2"] }'
    machine = mpsim.load_machine(write("m.gv", text.replace("\n", "\r\n")), labels="list")
    assert [accepts(machine, word) for word in ("002", "1", "0")] == [True, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "DiGraph { EDGE [label=x]; a -> b -> c; Graph [rankdir=LR]; rankdir = TB }",
        r'digraph { "a" + "1" -> b [label="x" + "y"] }',
        "digraph { {a b} -> subgraph s { edge [label=y]; c -> d } [label=x]; d -> a }",
        "digraph { a, b -> c [label=x][color=red; style=bold,] }",
        "digraph { subgraph s { edge [label=y]; b c } a -> subgraph s { c -> d } [label=x] }",
        "strict digraph { a -> b [label=x]; a -> b [label=y] }",
        "digraph { a -> b [key=k, label=x]; a -> b [key=k, label=y] }",
        '# 1 "x"\ndigraph { // 5" {{{{{{\n a -> b [label=x] /* } */ }',
        r'digraph { "a\\b" -> "a\b" -> "a\"b" -> "node" -> " a" -> a -> "a&amp;" [label="x\\ny"] }',
        'digraph { a:p:n -> "b:c":s [label="x\\\ny"]; 1.5 -> -2 -> .5 -> é [label=-1] }',
    ],
)
def test_dot_is_parsed_as_graphviz_parses_it(text):
    theirs = pygraphviz.AGraph(string=text)
    wanted = sorted((*edge, edge.attr["label"] or "") for edge in theirs.edges())
    ours = parse_digraph(text, mpsim.Place("m.dot"))
    assert sorted((a, b, own.get("label", "")) for a, b, own in ours.edges.values()) == wanted
    assert list(ours.nodes) == theirs.nodes()


def test_a_start_arrow_from_a_nameless_node_and_a_backslash_in_a_label(write):
    text = r'digraph { "" [shape=none]; "" -> A; A -> A [label="a\\n"] }'
    machine = mpsim.load_machine(write("m.dot", text))
    assert (machine.starts, machine.symbols) == (["A"], ["a\\n"])


def test_dot_ports_entities_and_lines(write):
    text = r'digraph { start [shape=none]; start -> a; "c:d" [shape=doublecircle]; a:e -> b:w [label="x\ly\l"]; b -> "c:d":n [label="&epsilon;"] }'
    machine = mpsim.load_machine(write("m.dot", text), labels="list")
    assert (machine.states, accepts(machine, "x"), accepts(machine, "y")) == (
        ["a", "c:d", "b"],
        True,
        True,
    )
    mealy = write("m.dot", 'digraph { __start0 -> a; a -> a [label="0,1/z"] }')
    assert mpsim.load_machine(mealy, labels="list").symbols == ["0", "1"]


REFUSED = {
    "gonzalez_Logger.jff": "no start state",
    "gonzalez_Monster_MDP.jff": "nondeterministic",
    "opendsa_DFA_withTrapState.jff": "`a,b` is ambiguous",
    "opendsa_PDAwcwR.jff": "pushdown",
    "opendsa_RILinearGramNFACON.jff": "`λ` is ambiguous",
    "opendsa_RegExCon2.jff": "expression",
    "opendsa_TMPlusone.jff": "Turing",
    "v8_Slide04Pag04.jflap": "expression",
    "aalpy_faulty_car_alarm.dot": "probabilistic",
    "aalpy_onfsm_1.dot": "nondeterministic",
    "automatalib_nfa2.dot": "give `start`",
    "hybridads_lee_yannakakis.dot": "give `start`",
}


def read_jflap(text):
    text = re.sub(r"&#13;|\s*\n\s*", "", text)
    if "fsa_trans" in text:
        starts, finals = (
            re.findall(r"<id>(\d+)", re.search(f'"{part}">(.*?)</structure>', text)[1])
            for part in ("start_state", "final_states")
        )
        blocks = re.findall("<fsa_trans>(.*?)</fsa_trans>", text)
        fields = r"<from>.*?<id>(\d+)", r"<to>.*?<id>(\d+)", "<input>(.*?)<|$"
    else:
        states = re.findall(r'<state id="(\d+)"(.*?)</state>', text)
        starts, finals = (
            [k for k, body in states if mark in body] for mark in ("<initial/>", "<final/>")
        )
        blocks, fields = (
            re.findall("<transition>(.*?)</transition>", text),
            (r"<from>(\d+)", r"<to>(\d+)", "<read>(.*?)<|$"),
        )
    edges = [[re.search(field, block)[1] or "" for field in fields] for block in blocks]
    return (
        starts,
        [(a, b, list(label), set()) for a, b, label in edges],
        {k: {"accept"} for k in finals},
    )


def read_dot(text):
    starts = re.findall(r"__start0 -> (\w+)", text) or re.findall(r'(\w+) \[color="red"', text)
    edges, moore = [], {}
    for a, b, label in re.findall(
        r'^\s*([^\W_]\w*) -> (\w+)\s*\[label=("[^"]*"|<.*>|\w+)', text, re.MULTILINE
    ):
        if label[0] == "<":
            inputs, output = html.unescape(label[1:-1]).split("<br />")
            edges += [(a, b, [symbol.strip()], {f"r_{output}"}) for symbol in inputs.split("|")]
        else:
            symbol, *output = map(str.strip, label.strip('"').split("/"))
            edges.append((a, b, [symbol], {f"r_{o}" for o in output}))
    for name, settings in re.findall(r"^\s*(\w+) \[(.*)\]", text, re.MULTILINE):
        if text.startswith("digraph car_alarm"):  # its labels are nothing but outputs
            settings = settings.replace('="', '="|')
        moore[name] = {f"r_{o}" for o in re.findall(r'[|/] ?(\w+) ?}?"', settings)} | (
            {"accept"} if "doublecircle" in settings else set()
        )
    return starts, edges, moore


def follow(starts, edges, moore, word):
    """Each way in which the edges can consume the word gives its outputs."""
    said = [set() for _ in range(len(word) + 1)]
    reached = [(state, 0) for state in starts]
    for state, at in reached:
        said[at] |= moore.get(state, set())
        for source, target, symbols, emits in edges:
            if source == state and word[at : at + len(symbols)] == symbols:
                said[at + len(symbols)] |= emits
                reached += [(target, at + len(symbols))] * (
                    (target, at + len(symbols)) not in reached
                )
    return said


def test_every_corpus_file_runs_as_its_source_says_or_is_refused(corpus):
    paths, rng = [*(corpus / "jflap").iterdir(), *(corpus / "dot").iterdir()], random.Random(0)
    assert len(paths) == 48
    for path in paths:
        if path.name in REFUSED:
            assert REFUSED[path.name] in str(refusal(mpsim.load, path)), path
            continue
        machine = mpsim.load_machine(path)
        starts, edges, moore = (read_dot if path.suffix == ".dot" else read_jflap)(
            path.read_text(encoding="utf-8")
        )
        assert set(machine.symbols) == {symbol for edge in edges for symbol in edge[2]}, path
        for _ in range(8):
            word, state = [], starts[0]
            while (
                len(word) < 25
                and (own := [edge for edge in edges if edge[0] == state])
                and rng.random() < 0.98
            ):
                _, state, symbols, _ = rng.choice(own)
                word += symbols
            word += rng.sample(machine.symbols, min(2, len(machine.symbols)))
            assert answers(machine, word) == follow(starts, edges, moore, word), path


def test_options_open_the_files_that_need_a_choice(corpus, cli):
    dot, jff = corpus / "dot", corpus / "jflap"
    assert (
        cli("run", dot / "hybridads_lee_yannakakis.dot", "--start", "s1", "--word", "aab").code == 0
    )
    assert (
        cli(
            "run",
            jff / "gonzalez_Logger.jff",
            "--start",
            "Init",
            "--labels",
            "symbol",
            "--word",
            "startSignal",
        ).code
        == 0
    )
    assert (
        cli(
            "check",
            jff / "opendsa_DFA_withTrapState.jff",
            jff / "opendsa_RILinearGramNFACON.jff",
            "--labels",
            "list",
        ).code
        == 0
    )
    assert "no output" in cli("run", dot / "automatalib_nfa2.dot", "--start", "s0").err
