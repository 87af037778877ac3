"""Common mistakes in source files get advice on how to correct them."""

import pytest

import mpsim
from tests.helpers import circuit, refusal

PART = "circuit inner { input a[4]; output y = a }\n"


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("output y = a[3:0]", "`[0:4]`"),
        ("output y[4] = a + a", "does not add"),
        ("part p = inner; p.a = 5", "list of bits"),
        ("part p = inner; p.a = 1", "list of bits"),
        ("part p = inner; p.a = a[0]", "repeats one"),
        ("part p = inner(a)", "`part.port = a`"),
        ("part p = adder(4)", 'import "std/adders.mp"'),
        ("cell A; a \u2013> A", "not a hyphen"),
    ],
)
def test_in_a_circuit(body, advice):
    assert advice in str(refusal(mpsim.parse, f"{PART}circuit c {{ input a[4]\n{body}\n}}"))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("alphabet 0, 1", "`symbols a, b`"),
        ("p -0-> q", "`A -> B on 0`"),
        ("p -> q with 0", "`A -> B on 0`"),
    ],
)
def test_in_a_machine(line, advice):
    assert advice in str(refusal(mpsim.parse, f"fsm m {{\n{line}\n}}"))


@pytest.mark.parametrize(
    ("where", "wrong", "right"),
    [
        ("circuit", "input a b", "input a, b"),
        ("circuit", "input a[2] b c, d", "input a[2], b, c, d"),
        ("circuit", "neuron y", "cell y"),
        ("circuit", "neuron y z threshold 2", "cell y, z threshold 2"),
        ("circuit", "cell h threshold 2, y threshold 1", "cell h threshold 2; cell y threshold 1"),
        ("circuit", "cell h threshold 2, init 1", "cell h threshold 2 init 1"),
        ("circuit", "cell h, threshold 2", "cell h threshold 2"),
        ("circuit", "cell h threshold = 2", "cell h threshold 2"),
        ("circuit", "cell h threshold 0,5", "cell h threshold 0.5"),
        ("circuit", "cell h 2", "cell h threshold 2"),
        ("circuit", "sigmoid y", "cell y sigmoid"),
        ("circuit", "Input a", "input a"),
        ("circuit", "input: a, b", "input a, b"),
        ("circuit", "input x(4)", "input x[4]"),
        ("circuit", "input a output y", "input a; output y"),
        ("circuit", "a -> y 2", "a -> y weight 2"),
        ("circuit", "a b -> y", "a, b -> y"),
        ("circuit", "y <- a", "a -> y"),
        ("circuit", "connect a -> y", "a -> y"),
        ("circuit", "a -> y // note", "a -> y # note"),
        ("circuit", "a[1 -> y", "a[1] -> y"),
        ("circuit", "g[0, 1] -> y", "g[0][1] -> y"),
        ("circuit", "var x = 3", "let x = 3"),
        ("circuit", "let x = [1 2 3]", "let x = [1, 2, 3]"),
        ("circuit", "let x = 2n", "let x = 2 * n"),
        ("circuit", "part p adder(4)", "part p = adder(4)"),
        ("circuit", "for i range(3) { }", "for i in range(3) {"),
        ("circuit", "if n = 1 { }", "if n == 1 {"),
        ("circuit", "test and gate { }", 'test "and gate" {'),
        ("logic", "y = a && !b", "y = a and not b"),
        ("fsm", "p -> q 0", "p -> q on 0"),
        ("fsm", "p -a-> q", "p -> q on a"),
        ("fsm", "p -> q on a / y", "p -> q on a emit y"),
        ("fsm", "symbols {a, b}", "symbols a, b"),
        ("fsm", "start: p", "start p"),
        ("test", "a 0 1", "a: 0 1"),
        ("test", "a: 5, 9", "a: [5, 9]"),
        ("file", "module c { }", "circuit c {"),
        ("file", "import gates.mp", 'import "gates.mp"'),
    ],
)
def test_the_hint_shows_the_corrected_statement(where, wrong, right):
    around = {"file": "%s", "test": "circuit c { test {\n  %s\n}}"}.get(
        where, where + " c {\n%s\n}"
    )
    (error,) = refusal(mpsim.parse, around % wrong).errors
    assert error.hint.lower().endswith(f"write `{right}`")


def test_computed_bounds_may_cross():
    assert circuit("input a[4]; cell A; let n = 3; a[n:1] -> A").fiber_count == 0


def test_outputs_may_show_later_ones():
    shown = "\n".join(f"output y{k} = y{k + 1}" for k in range(500))
    assert set(circuit(f"{shown}\ncell y500").outputs.values()) == {"y500"}
    for outputs in (
        'r = A, "A.copy" = r',
        '"y[1]" = "y[0]", "y[0]" = A',
        '"y[1]" = y[0], "y[0]" = A',
    ):
        assert set(circuit(f"cell A; output {outputs}").outputs.values()) == {"A"}


def test_a_row_that_repeats_keeps_a_short_name(write):
    net = mpsim.load(write("m.kiss2", ".i 1\n.o 1\n" + "1 a b 1\n" * 100))
    names = [name for name, _ in net.nodes() if name.startswith("c_")]
    assert (len(names), names[:2], max(map(len, names))) == (100, ["c_a_1", "c_a_1_"], 9)
