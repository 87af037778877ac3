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
