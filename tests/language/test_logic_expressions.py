"""The net of a random expression gives what Python's own `eval` gives, for every input."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.designs import as_circuit
from mpsim.functions.function import Form
from mpsim.loading import parse_design

ROWS = list(product(range(8), range(4), range(2)))
WIDTH = 12
FEW = max(settings().max_examples // 10, 1)


def filled(forms, *parts):
    return st.builds(str.format, st.sampled_from(forms), *parts)


def compound(x):
    binary = ["+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
    constants = st.lists(st.integers(-4, 9), min_size=1, max_size=9)
    return st.one_of(
        filled([f"({{}} {symbol} {{}})" for symbol in binary], x, x),
        filled(["(-{})", "(~{})", "(not {})", "abs({})"], x),
        filled(["({} // {})", "({} % {})"], x, st.integers(1, 9)),
        filled(["({} << {} % 5)", "({} >> {})", "min({}, {})", "max([{}, {}])"], x, x),
        filled(["({} if {} else {})", "({} < {} <= {})", "sum([{}, {}, {}])"], x, x, x),
        filled(
            ["({0} in {1})", "({0} not in {1})", "{1}[{0}]", "{1}[{0} % len({1})]"], x, constants
        ),
    )


LEAVES = ["a", "b", "c", "a", "b", "c", "a[0]", "a[2]", "b[1]", "a[1:3]", "sum(a)"]
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES) | st.integers(-3, 9).map("({})".format), compound, max_leaves=8
)


class Strict(list):
    """Unlike in Python, an index cannot be negative."""

    def __getitem__(self, index):
        if index < 0:
            raise IndexError
        return super().__getitem__(index)


def python(expression, a, b, c):
    """The value, or None if Python fails."""
    for leaf, value in [("sum(a)", a.bit_count()), ("a[1:3]", a >> 1), ("a[0]", a & 1), ("a[2]", a >> 2), ("b[1]", b >> 1)]:  # fmt: skip
        expression = expression.replace(leaf, f"({value})")
    expression = re.sub(r"(\[[-\d, ]+\])\[", r"Strict(\1)[", expression).replace("~", "~+")
    try:
        return int(eval(expression, {"a": a, "b": b, "c": c, "Strict": Strict}))
    except (IndexError, ValueError):
        return None


def function_of(expression):
    return parse_design(f"logic f {{ input a[3], b[2], c; output y[{WIDTH}]; y = {expression} }}")


def stream(net):
    """The outputs, when the net gets the next row at each tick."""
    lag, (a, b, c) = net.meta["lag"], np.array(ROWS).T
    inputs = {"a": a[:, None] >> np.arange(3) & 1, "b": b[:, None] >> np.arange(2) & 1, "c": c}
    trace = mpsim.Simulator(net, "reference").run(inputs, len(ROWS) + lag)
    return (trace["y"][lag:].astype(int) @ (1 << np.arange(WIDTH))).tolist()


def check(expression, build):
    wanted = [python(expression, *row) for row in ROWS]
    if None not in wanted:
        assert stream(build(function_of(expression))) == [value % 2**WIDTH for value in wanted]
        return
    with pytest.raises(mpsim.MpsimError, match=r"out of range|negative") as caught:
        function_of(expression)
    if row := re.search(r"for a = (\d), b = (\d), c = (\d)", caught.value.message):
        assert python(expression, *map(int, row.groups())) is None
    else:
        assert set(wanted) == {None}


@given(EXPRESSIONS, st.sampled_from([Form(), Form(), Form(flat=True), Form(max_weight=2)]))
def test_the_net_of_an_expression_equals_python(expression, form):
    check(expression, lambda function: as_circuit(function.in_form(form)))


@settings(max_examples=FEW)
@given(EXPRESSIONS)
def test_the_compiled_net_of_an_expression_equals_python(expression):
    check(expression, mpsim.compile)


@pytest.mark.parametrize(
    "expression",
    ["a + b", "a - b - 1", "a // 7", "(a - b) // 10", "a % 1000", "(b - a) % 3", "a >> b", "max(a, -b) * 3", "(b << a) if a < 70 else ~a"],
)  # fmt: skip
def test_wide_numbers(expression):
    function = parse_design(f"logic f {{ input a[70], b[40]; output y[120]; y = {expression} }}")
    rng = np.random.default_rng(0)
    pairs = [(int(rng.integers(2**62)) * 251, int(rng.integers(2**40))) for _ in range(3)]
    for a, b in [*pairs, (2**70 - 1, 1), (0, 2**40 - 1), (69, 3)]:
        bits = [(a | b << 70) >> k & 1 for k in range(110)]
        value = eval(expression, {"a": a, "b": b})
        assert function.evaluate(bits) == [value >> k & 1 for k in range(120)]
