"""`logic` definitions: their statements, their errors, and their use as parts."""

from itertools import product

import pytest

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, refusal

PORTS = "input a, b, x[3], g[2][2]"


def logic(body, head=""):
    return parse_design(f"logic f {head} {{ {body} }}")


def rows(function):
    every = product((0, 1), repeat=len(function.input_names))
    return {row: function.evaluate(row) for row in every}


@pytest.mark.parametrize(
    ("formula", "rule"),
    [
        ("~a", lambda a, b: not a),
        ("~a | b", lambda a, b: not a or b),
        ("~(a ^ b)", lambda a, b: a == b),
        ("~a and b", lambda a, b: not a and b),
        ("~a or b", lambda a, b: not a or b),
        ("not ~a", lambda a, b: a),
        ("~b if ~a else b", lambda a, b: b if a else not b),
        ("n & ~(a & 0)", lambda a, b: not b),
        ("~a < b", lambda a, b: ~a < b),
        ("a + b - 2 * (a & b)", lambda a, b: a != b),
        ("[0, 1, 7][a + b] if a != b else 0", lambda a, b: a != b),
    ],
)
def test_outputs_of_one_bit(formula, rule):
    found = rows(logic(f"input a, b; output y; let n = ~b; y = {formula}"))
    assert found == {row: [int(rule(*row))] for row in found}


@pytest.mark.parametrize(
    ("body", "same"),
    [
        ("output y[3]; for i in range(len(x)) { y[i] = x[2 - i] }", "x[::-1]"),
        ("output y[3]; y[0:2] = x[1:]; y[2] = a", "x >> 1 | a << 2"),
        ("output y[3] = [a, x[0:2]]", "a + 2 * x"),
        ("output y[3]; y = [~bit for bit in x]", "7 - x"),
        ("output y[3]; y = sum(bit for bit in x if True)", "x[0] + x[1] + x[2]"),
        ("output y[3]; y = sum([x, x])", "2 * x"),
        ("output y[3]; y = g[:][1] + g[1]", "g[0][1] + 2 * g[1][1] + (g >> 2)"),
        ("output y[3]; y = [[1, 2], [3, 4]][a][b]", "1 + 2 * a + b"),
        ("output y[3]; y = x[a + b]", "x >> a + b & 1"),
        ("output y[3]; y = x in range(2, 5)", "1 < x < 5"),
        ("y = r; let r = s + 1; let s = x; output y[len(x)]", "x + 1"),
        ("output y[3]; if len(x) > 5 { y = 0 } else { y = -a }", "7 * a"),
    ],
)
def test_two_ways_to_say_the_same(body, same):
    assert rows(logic(f"{body}; {PORTS}")) == rows(logic(f"{PORTS}; output y[3]; y = {same}"))


def test_ports_may_have_the_names_of_functions_and_keywords():
    text = 'logic logic { input sum[2], logic, "carry in"; output len[3]; len = sum(sum) + logic + "carry in" + sum }'
    function = parse_design(text)
    assert function.evaluate([1, 1, 1, 1]) == [1, 1, 1]
    assert mpsim.parse("circuit logic { input logic; output y = logic }").name == "logic"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y = a + b", "`y` is one bit, but it is 2 for a = 1, b = 1, x = 0; write `(...) != 0`"),
        ("y = ~x", "it is -1 for a = 0, b = 0, x = 0"),
        ("y = 2", "it is 2 for"),
        ("y = [0, 1][a + b]", "the index 2 is out of range for a = 1, b = 1, x = 0"),
        ("y = [0, 1][a - b]", "the index -1 is out of range for a = 0, b = 1, x = 0"),
        ("y = [0, 1][5] if b else 0", "the index 5 is out of range for a = 0, b = 1"),
        ("let r = [0, 1][x]; y = r if x < 2 else 0", "the index 4 is out of range"),
        ("y = 1 >> a - b", "the shift is -1, which is negative, for a = 0, b = 1"),
        ("y = sum(x + 1) > 1", "only an input array or a slice of it has elements"),
        ("y = (x + 1)[0]", "only an input array"),
        ("y = x // a", "must be a constant above 0"),
        ("y = x % -2", "must be a constant above 0"),
        ("y = x / 2", "`/` works only on constants"),
        ("y = 0.5 * x > 1", "whole number"),
        ("y = [a, b] == [0, 1]", "found a list"),
        ("y = sum(1 for bit in x if bit) > 1", "this condition depends on the inputs"),
        ("if a { y = 1 } else { y = 0 }", "this condition depends on the inputs"),
        ("y = a && b", "the operators are Python's"),
        ("y = a xor b", "`^` for exclusive or"),
        ("y = a ? b : 0", "`x if condition else y`"),
        ("y = a; y = b", "`y` is set twice"),
        ("y = a; output z[2]; z[0] = a", "the output `z[1]` is never set"),
        ("y = a; output z; z = y", "`y` is an output, so it cannot be read"),
        ("y = a; r = b", "`let r = ...`"),
        ("y = a; let b = 1", "`b` is an input, and also defined by `let`"),
        ("y = a; cell c", "belongs in a `circuit`"),
        ("a -> y", "no fibers"),
        ("y = a; input r real", "are bits"),
        ("y = a; meta lag = 2", "comes before the brace"),
    ],
)
def test_mistakes(body, words):
    error = refusal(logic, f"input a, b, x[3]; output y; {body}")
    assert words in str(error)
    assert error.place.column > 1


XOR = "logic xor(n = 2) LAG { input a[n]; output y; y = sum(a) % 2 }\n"
AROUND = "circuit c { input a[5]; part p = xor(5); p.a = a; output y = p.y }"


@pytest.mark.parametrize("lag", [2, 3, 7])
def test_a_part_answers_at_its_lag(lag):
    net = mpsim.parse(XOR.replace("LAG", f"lag {lag} + 0 * n") + AROUND)
    numbers = [7, 0, 31, 3, 16, 30, 1]
    assert mpsim.run(net, {"a": numbers})["y"][lag:].tolist() == [
        k.bit_count() % 2 for k in numbers
    ]


def test_a_part_must_state_a_lag_that_can_be_met():
    assert "must state its `lag`" in str(refusal(mpsim.parse, XOR.replace("LAG", "") + AROUND))
    error = refusal(mpsim.parse, XOR.replace("LAG", "lag 1") + AROUND.replace("5", "2"))
    assert "least lag found is 2" in str(error)
    assert "only `logic`" in str(refusal(mpsim.parse, "circuit c lag 1 { }"))


def test_an_unused_output_of_a_part_is_no_reason_for_a_warning():
    text = "logic f lag 1 { input a; output y, z; y = a; z = ~a }\n"
    net = mpsim.parse(text + "circuit c { input a; part p = f; p.a = a; output y = p.y }")
    assert mpsim.check(net).warnings == []


def test_a_function_file_as_a_part_takes_its_lag_as_a_parameter(write):
    write("nand.csv", "a,b,y\n0,-,1\n-,0,1\n1,1,0\n")
    body = "input a, b; part p = nand(lag = 4); p.a = a; p.b = b; output y = p.y"
    net = mpsim.load(write("c.mp", f'import "nand.csv"\ncircuit c {{ {body} }}'))
    assert (
        mpsim.verify(net, logic("input a, b; output y; y = ~(a & b)", "lag 4")).result == "proved"
    )


@pytest.mark.parametrize("head", ["", "lag 5"])
def test_a_test_has_each_answer_in_the_column_of_its_input(write, head):
    tests = "test with n = 3 { a: [1, 7]; y: [2, 8] }; test { a: [1, 2]; y: [2, 2] }"
    text = f"logic f(n = 2) {head} {{ input a[n]; output y[n + 1]; y = a + 1; {tests} }}"
    right, wrong = mpsim.run_tests(write("f.mp", text))
    assert (right.mismatch, wrong.mismatch.signal, wrong.fitting_lag) == (None, "y[0]", None)
    late = write("g.mp", text.replace("test {", "test lag 3 {"))
    assert "no lag of its own" in str(refusal(mpsim.run_tests, late))


@pytest.mark.parametrize(
    "command",
    ["run -i x=15", "check", "test", "table", "why @ yes 1", "draw -o a.dot", "view -o a.html", "extract", "attractors", "convert @ a.v", "compile"],
)  # fmt: skip
def test_every_command_takes_logic(cli, command):
    words = (command if "@" in command else command + " @").split()
    result = cli(*(EXAMPLES["logic/vote.mp"] if word == "@" else word for word in words))
    assert result.code == 0, result.err


def test_a_failed_test_names_its_column_and_suggests_no_lag(cli, write):
    """The row is right if it is moved by one tick, but a test of `logic` cannot have a lag."""
    source = "logic f lag 2 { input a, b; output y = a ^ b; test { a: 0011; b: 0101; y: 1100 } }"
    result = cli("test", write("f.mp", source))
    assert "`y` at tick 2: expected 1, got 0" in result.out
    assert "its answer to the input at tick 0" in result.out
    assert "would pass" not in result.out
