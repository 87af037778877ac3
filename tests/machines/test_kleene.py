"""Regular expressions for machines and for nets."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from tests.generators import random_circuits as rc
from tests.generators import random_machines as rm
from tests.helpers import EXAMPLES, SCALER, refusal
from tests.machines.languages import accepts, assert_language, words

few = settings(max_examples=settings().max_examples // 3)


def fsm(body):
    return parse_design(f"fsm m {{\n{body}\n}}")


@st.composite
def nets_with_one_wire(draw):
    designs = rc.designs(orders=("sync", "sequential"), delays=(1, 1, 1, 2))
    design = draw(designs.filter(lambda design: len(design.cells()) <= 4))
    fibers = [("s" if f[0] in design.inputs else f[0], *f[1:]) for f in design.fibers]
    # The output counts the input and some of the cells, so that few languages are trivial.
    sources = draw(st.lists(st.sampled_from(["s", "y", *design.cells()]), min_size=1, max_size=3))
    fibers += [(source, "y", draw(st.sampled_from([1, 1, -1])), 1) for source in ("s", *sources)]
    output = ("y", False, "sync", [rc.Cell("step", 1, draw(st.integers(0, 1)), 1)])
    return rc.Design({"s": False}, [*design.groups, output], fibers)


@few
@given(nets_with_one_wire(), st.integers(0, 1))
def test_an_extracted_expression_agrees_with_the_net_under_re(design, lag):
    graph = design.build().graph.copy()
    graph.graph["outputs"] = {"y": "y"}
    pattern = re.compile(mpsim.to_regex(mpsim.extract(mpsim.from_graph(graph), lag=lag)))
    for word in [*words("01", 3)[-8:], "0110100110", "1111100000", "1010011101"]:
        y = rc.by_definition(design, {"s": [*map(int, word), 0]}, len(word) + 1)["y"]
        for length in range(len(word) + 1):
            fires = length + lag > 0 and y[length + lag - 1] == 1
            assert bool(pattern.fullmatch(word[:length])) == fires


@few
@given(rm.acceptors(rm.SYMBOLS, [*"aabbc", "", "else"]))
def test_an_expression_has_the_words_of_a_nondeterministic_machine(spec):
    pattern = re.compile(mpsim.to_regex(parse_design(spec.source())))
    for word in words("abc"):
        assert bool(pattern.fullmatch(word)) == bool([*spec.answers(word, str.__eq__)][-1])


expressions = st.recursive(
    st.sampled_from(["a", "b", "a", "b", "[ab]", "()", "(?!)"]),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=4).map("".join),
        st.builds("({}|{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{0,2}", "{2,}"])),
    ),
    max_leaves=8,
)


@few
@given(expressions)
def test_both_notations_read_back_as_the_same_language(text):
    machine = mpsim.regex_machine(text, "ab")
    for notation in ("python", "textbook"):
        again = mpsim.regex_machine(mpsim.to_regex(machine, notation), "ab", notation)
        assert_language(again, text)
    assert_language(machine, mpsim.to_regex(machine))


@pytest.mark.parametrize(
    ("python", "textbook"),
    [
        ("[ab]*abb", "(a + b)*abb"),
        ("(0|1(01*0)*1)*", "(0 + 1(01*0)*1)*"),
        ("a*b*c*", "a*b*c*"),
        ("(ab)+", "ab(ab)*"),
        ("ca[rt]|dog?", "ca(r + t) + do(ε + g)"),
        ("[a-e]x{5}", "(a + b + c + d + e)xxxxx"),
        ("()", "ε"),
        ("(?!)", "∅"),
    ],
)
def test_the_usual_expression_is_found_from_the_smallest_machine(python, textbook):
    machine = mpsim.minimize(mpsim.regex_machine(python, "ab"))
    assert (mpsim.to_regex(machine), mpsim.to_regex(machine, "textbook")) == (python, textbook)


def test_an_expression_does_not_need_the_deterministic_machine():
    assert mpsim.to_regex(mpsim.regex_machine("(a|b)*a(a|b){40}")) == "[ab]*a[ab]{40}"


@pytest.mark.filterwarnings("error")  # `re` warns of `[[` and `&&` in a class
@pytest.mark.parametrize("notation", [None, "textbook"])
def test_any_character_stays_a_symbol(folder, notation):
    signs = " \\.^$*+?{}[]|()-&~,!#ελΣ∅·²é\u0301"
    for some in (*signs, signs):
        edges = mpsim.regex_machine(f"[{''.join(map(re.escape, some))}]", notation="python")
        (symbol, *_) = edges.symbols
        machine = mpsim.regex_machine(f"({mpsim.to_regex(edges)})(e)({mpsim.to_regex(edges)})")
        mpsim.save(machine, "m.regex", notation=notation)
        again = mpsim.load_machine("m.regex", notation=notation)
        assert again.symbols == sorted({*some, "e"})
        assert all(accepts(again, [other, "e", symbol]) for other in some)
        assert all(re.fullmatch(mpsim.to_regex(machine), f"{s}e{s}") for s in some)


def test_a_textbook_file_is_not_read_as_python_by_mistake(cli, folder):
    cli("convert", EXAMPLES["machines/ends_in_abb.mp"], "m.regex", "--notation", "textbook")
    assert (folder / "m.regex").read_text() == "(a + b)*abb\n"
    assert "ambiguous" in cli("run", "m.regex", "--word", "abb").err


def test_extract_writes_an_expression_that_verify_proves(cli):
    assert cli("extract", SCALER, "--lag", 1, "-o", "m.regex").code == 0
    assert cli("verify", SCALER, "m.regex", "--map", "r=accept").code == 0
    assert "`mpsim extract`" in cli("convert", SCALER, "m.regex").err


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("symbols a; output u, v; start P", "2 outputs: `u`, `v`"),
        ("symbols a; start P", "has none"),
        ("symbols coin, a; start P; accept P", "one character, but this machine has `coin`"),
        ("input x[2]; start P; accept P", "2 wires"),
        ("input x; enable go; start P; accept P", "2 wires"),
        ("start P; accept P; P -> P else", "no input"),
    ],
)
def test_machines_without_an_expression(body, cause):
    assert cause in str(refusal(mpsim.to_regex, fsm(body)))


def test_an_expression_that_is_too_large_is_refused():
    rng = random.Random(0)
    rows = [f"q{k} -> q{rng.randrange(200)} on {s}" for k in range(200) for s in "abc"]
    machine = fsm("symbols a, b, c; start q0; accept q0\n" + "\n".join(rows))
    assert "10,000 symbols" in str(refusal(mpsim.to_regex, machine))
