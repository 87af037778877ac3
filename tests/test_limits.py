"""Input past a limit is refused before its memory is taken."""

import tracemalloc

import pytest

import mpsim
from tests.helpers import circuit, refusal

DOUBLING = "circuit d(n) { cell A[9]; if n { part a, b = d(n - 1) } }\n"
LETS = "let a0 = [1]\n" + "".join(f"let a{i + 1} = [a{i}, a{i}]\n" for i in range(60))


@pytest.mark.parametrize(
    ("body", "unit"),
    [
        ("cell m[10_000_001]", "cells"),
        ("cell m[6_000_000], n[6_000_000]", "cells"),
        ("cell m[10**20][10**20]", "cells"),
        ("input x[10**9]", "cells"),
        ("cell m[8000]; m -> m all", "fibers"),
        ("for i in range(10**100) { }", "loop passes"),
        ("cell A; for i in range(10**5) { for j in range(10**5) { A -> A } }", "loop passes"),
        ("let a = [i for i in range(10**7)]", "loop passes"),
        ("let a = sum(range(10**12))", "loop passes"),
        ("part p[2_000_001] = d(0)", "parts"),
        ("part p = d(100)", "cells"),
        ("cell A; A -> A delay 1_000_001", "delay"),
        ("cell m[2000]; m -> m each delay 1_000_000", "delay lines"),
        ("let a = 10**300", "300 digits"),
        ("let a = 9**9**9", "300 digits"),
        ("let a = 1 << 10**9", "300 digits"),
        ("let a = 1e999999999", "300 digits"),
        ("let a = " + "9" * 5000, "300 digits"),
        ("let a = 0.1 ** 400", "300 digits"),
        ("let a = [0] * 10**9", "entries"),
        ("let a = [[0] * 10**5] * 10**5", "entries"),
        ("cell m[3] threshold range(10**12)", "entries"),
        (LETS, "entries"),
        ("let a = " + "(" * 201 + "1" + ")" * 201, "nesting"),
        ("if 1 { " * 201 + "}" * 201, "nesting"),
    ],
    ids=lambda text: text[:30],
)
def test_too_large(body, unit):
    tracemalloc.start()
    error = refusal(lambda: mpsim.Simulator(mpsim.parse(f"{DOUBLING}circuit c {{ {body} }}")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "too large" in error.message
    assert unit in error.message
    assert error.place.line
    assert peak < 50 * 2**20


@pytest.mark.parametrize(
    "text",
    [
        "fsm m { symbols (range(20000)); start q[0]; for i in range(20000) { q[i] -> q[0] else } }",
        "fsm m { symbols (range(20_000_000)); start q }",
        "circuit c { let a = [0] * 10**6; for i in range(10**6) { if a == a { let b = 1 } }; for i in range(300) { if 0 in a { } } }",
    ],
)
def test_too_much_work(text):
    assert "too large" in refusal(mpsim.parse, text).message


def test_at_the_limits():
    assert circuit("meta a = " + "(" * 200 + "1" + ")" * 200).meta["a"] == 1
    assert circuit("meta a = " + "9" * 300).meta["a"] == 10**300 - 1
    assert circuit("meta a = " + "+".join("1" * 2000)).meta["a"] == 2000
    assert circuit("cell m[10_000_000]").cell_count == 10**7


def test_an_endless_chain_of_operators_is_an_error():
    assert "nested too deeply" in str(refusal(circuit, "meta a = " + "-" * 30_000 + "1"))
