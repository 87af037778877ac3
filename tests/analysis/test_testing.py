import pytest

import mpsim
from tests.helpers import EXAMPLES, refusal

RELAY = """circuit relay(n = 2) {{
  input a[n], s; input x real
  output m, y; cell m[n], B; cell y sigmoid; cell S sign
  a -> m each; s -> B; x -> y
  {}
}}"""


def outcomes(write, tests, **settings):
    return mpsim.run_tests(write("t.mp", RELAY.format(tests)), **settings)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_bundled_circuit_has_tests_and_passes_them(name, engine):
    results = mpsim.run_tests(EXAMPLES[name], engine=engine)
    assert results
    assert [outcome.mismatch for outcome in results] == [None] * len(results)


@pytest.mark.parametrize(
    ("right", "old", "new", "where"),
    [
        ("{ s: 1 10; B: 01 - 0 }", "- 0", "- 1", ("B", 3)),
        ("lag 1 { a: [1, 2]; m: [[1, 0], [-, 1]] }", "[-, 1]", "[-, 0]", ("m[1]", 2)),
        ("with n = 4 lag 1 { a: [5, 9]; m: [5, 9, -] }", "9, -", "1, -", ("m[3]", 2)),
        (
            "with n = 3 { a[1:3]: [2]; m[2]: [t == 1 for t in range(n)] }",
            "== 1",
            "== 2",
            ("m[2]", 1),
        ),
        ("within 0.001 { init y = 1; x: [0.5]; y: [1, 0.622] }", "0.001", "0.0001", ("y", 1)),
        ("{ init S = -1; init m = [0, 1]; S: [-1, 1]; m: [2] }", "S = -1", "S = 1", ("S", 0)),
        ("{ x: [0]; y: [0, 0.5000000001] }", "0001]", "01]", ("y", 1)),
    ],
)
def test_rows(write, right, old, new, where):
    good, bad = outcomes(write, f'test "good" {right}\ntest "bad" {right.replace(old, new)}')
    assert good.mismatch is None
    assert (bad.mismatch.signal, bad.mismatch.tick, bad.mismatch.place.line) == (*where, 6)


def test_tests_in_a_loop(write):
    tests = 'for k in [1, 3] { test "t" with n = k lag 1 { a: [2**k - 1]; m: [[1] * k] } }'
    assert [(o.mismatch, o.trace["m"].shape[1]) for o in outcomes(write, tests)] == [
        (None, 1),
        (None, 3),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("s: 11", "nothing to compare"),
        ("s: 11; B: --", "nothing to compare"),
        ("s: 1-; B: 0", "takes no `-`"),
        ("s: 1; s: 0; B: 0", "driven twice"),
        ("s: [2]; B: 0", "0 or 1, not 2"),
        ("B: 012", "go in brackets"),
        ("B: 0, 1", "go in brackets"),
        ("S: 1 -1", "go in brackets"),
        ("m: 01", "go in brackets"),
        ("m: [4]", "does not fit in 2 bits"),
        ("m: [[1]]", "1 value for 2 signals"),
        ("init B = 1; init B = 0; B: 0", "two `init` rows"),
        ("Bb: 0", "did you mean `B`"),
        ("init s = 1; B: 0", "is an input"),
    ],
)
def test_bad_tests_are_errors(write, rows, cause):
    error = refusal(outcomes, write, f'test "t" {{ {rows} }}')
    assert cause in str(error)
    assert error.place.line == 5


def test_tests_in_loops_run_where_a_parameter_has_no_default(write):
    text = """circuit c(n) { input a[n]; output y = a; let most = 2
        for i in range(most) { test "t" with n = i + 1 { a: [1]; y: [i] } } }"""
    assert [bool(o.mismatch) for o in mpsim.run_tests(write("t.mp", text))] == [True, False]
