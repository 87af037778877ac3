"""Regular expressions as textbooks write them. Python's `re` is the judge."""
# ruff: noqa: RUF001

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim.language.program import Program
from mpsim.machines.regex import AmbiguousNotationError, Regex
from tests.helpers import refusal
from tests.machines.languages import assert_language

ATOMS = [("a", "a"), ("b", "b"), ("ε", "(?:)"), ("λ", "(?:)"), ("∅", "(?!)"), ("Σ", "[ab]")]
REPEATS = [("*", "*"), ("^*", "*"), (" *", "*"), ("**", "*"), ("^+", "+"), ("⁺", "+"), ("?", "?")]


def joined(signs, python):
    return lambda inner: st.builds(
        lambda x, sign, y: (x[0] + sign + y[0], x[1] + python + y[1]),
        inner,
        st.sampled_from(signs),
        inner,
    )


twins = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.one_of(
        joined(["", " ", "·", " ∘ "], "")(inner),
        joined(["+", " + ", "|", "∪"], "|")(inner),
        st.builds(
            lambda x, r: (f"({x[0]}){r[0]}", f"(?:{x[1]}){r[1]}"), inner, st.sampled_from(REPEATS)
        ),
    ),
    max_leaves=6,
)


@given(twins)
def test_textbook_notation_agrees_with_its_python_twin(twin):
    machine = mpsim.regex_machine(twin[0], "ab", "textbook")
    assert machine.symbols == ["a", "b"]
    assert_language(machine, twin[1])
    assert mpsim.canonical_net(machine).outputs == {"accept": "accept"}


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("a+", 3, "missing"),
        ("(a+)b", 4, "missing"),
        ("+a", 1, "missing"),
        ("a·", 3, "missing"),
        ("*a", 1, "nothing to repeat"),
        ("a.b", 2, "no single meaning"),
        ("[ab]", 1, "no single meaning"),
        ("a^2", 2, "no single meaning"),
        ("a (b", 3, "never closed"),
        ("aΣ", 2, "all the symbols"),
        ("(" * 300, 202, "nesting"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_textbook_expressions(text, column, cause):
    error = refusal(mpsim.regex_machine, text, (), "textbook")
    assert (cause in str(error), error.place.column) == (True, column)


@pytest.mark.parametrize("notation", ["python", "textbook"])
def test_repeats_may_nest_to_the_limit(notation):
    assert_language(mpsim.regex_machine("(" * 200 + "a" + ")*" * 200, (), notation), "a*")


@pytest.mark.parametrize("sign", " ελ∪∅·Σ")
def test_a_textbook_sign_is_ambiguous_until_a_notation_is_chosen(sign):
    with pytest.raises(
        AmbiguousNotationError, match=r":1:2.*notation='textbook'.*notation='python'"
    ):
        mpsim.regex_machine(f"a{sign}b")
    assert sign in mpsim.regex_machine(f"a{sign}b", notation="python").symbols
    assert sign in mpsim.regex_machine(f"a\\{sign}b").symbols


def test_the_notation_reaches_files_and_imports(cli, write):
    path = write("either.regex", "\n  a + b\n")
    assert "either.regex:2:4" in cli("compile", path).err
    assert_language(mpsim.load_machine(path, notation="textbook"), "a|b")
    user = write("user.mp", 'import "either.regex"\n')
    for command in ("check", "compile"):
        assert cli(command, user, "--top", "either").code == 2
        assert cli(command, user, "--top", "either", "--notation", "textbook").code == 0
    assert "no notation named `perl`" in cli("check", user, "--notation", "perl").err


@pytest.mark.parametrize("alphabet", ["abc", "a,b,c", "{a, b, c}", "a b c"])
def test_the_alphabet_gives_a_dot_its_meaning(cli, write, alphabet):
    assert "--alphabet" in cli("compile", "--regex", ".a").err
    for source in (["--regex", ".a"], [write("dot.regex", ".a")]):
        assert cli("compile", *source, "--alphabet", alphabet, "-o", "net.mp").code == 0
        verdict = mpsim.verify(mpsim.load("net.mp"), mpsim.regex_machine("[abc]a"))
        assert isinstance(verdict, mpsim.Proved)
    assert "is for a regular expression" in cli("run", "net.mp", "--alphabet", alphabet).err


def test_an_expression_tells_whether_it_needs_an_alphabet(write):
    assert Program(write("a.re", "a[^b]"), {}).regex.needs_alphabet()
    assert not Regex(r"a\.[.]").needs_alphabet()
    assert Regex("Σa").needs_alphabet("textbook")
    assert Regex("a+b").symbols("textbook") == ["a", "b"]
