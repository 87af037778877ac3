from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import circuit, refusal


def value(text):
    return circuit(f"meta v = {text}").meta["v"]


@pytest.mark.parametrize(
    "text",
    [
        "-2 ** 2 + 2 ** 3 ** 2 - -7 // 2 + -7 % 3",
        "1 | 6 ^ 3 & 5 << 2 >> 1",
        "~5 + 0x1F + 0b101 + 1_000",
        "[1 < 2 < 3, 1 < 3 < 2, 2 in [1, 2], 2 not in range(2), not 0 == 1]",
        "[0 or 5, 2 and 3, 0 and 1 // 0, 1 if [] else 2 if 0 else 3]",
        "[[i * j for j in range(i) if j != 1] for i in range(1, 9, 3)]",
        "[i + j for i in [1, 2] for j in [10, 20]]",
        "[min(3, 1), max([2, 7]), abs(-4), len([[1], 2]), sum(i for i in range(5)), sum([1], 2)]",
        "([1, 2] + [3] * 2)[1:4] + [4, 5, 6][::2] + [7, 8][:1] + 2 * [9] + [1, 2, 3][::-1]",
        "[[1, 2] < [1, 3], [1] == [1], True + True]",
    ],
)
def test_expressions_have_pythons_meaning(text):
    assert value(text) == eval(text)


OPERATORS = ["+", "-", "*", "//", "%", "&", "|", "^", "<", "<=", "==", "!=", "and", "or"]
terms = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(OPERATORS), inner).map(" ".join),
        st.builds("({} {})".format, st.sampled_from(["-", "~", "not", ""]), inner),
        st.builds("({} if ({}) else {})".format, inner, inner, inner),
    ),
)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@given(terms)
def test_precedence_is_pythons(text):
    try:
        wanted = eval(text)
    except ZeroDivisionError:
        assert "division by zero" in str(refusal(value, text))
    else:
        assert value(text) == wanted


def test_numbers_are_exact():
    assert value("[0.1 + 0.2, 1/3, 2 ** -2, 1e-3, .5, [5, 6][4 / 4], 4 ** 0.5]") == [
        *(Fraction(3, 10), Fraction(1, 3), Fraction(1, 4), Fraction(1, 1000), Fraction(1, 2), 6, 2)
    ]
    assert value("9 * 10 ** 299 - 1") == 9 * 10**299 - 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1, 2][2]", "out of range"),
        ("[1, 2][-1]", "out of range"),
        ("[1, 2][0:3]", "out of range"),
        ("[1, 2][0.5]", "whole number"),
        ("0.5 & 1", "whole number"),
        ("1 << -1", "negative"),
        ("0 ** -1", "division by zero"),
        ("(-8) ** 0.5", "fractional power"),
        ("[1] - 1", "does not work on a list"),
        ("[1] < 1", "cannot compare"),
        ("min([])", "empty list"),
        ("range(1, 2, 0)", "cannot be 0"),
        ("len(1)", "expected a list"),
        ("010", "ambiguous"),
        ("rnage(3)", "did you mean `range`"),
        ('__import__("os")', "no function or circuit"),
        ("(1).__class__", "has no `__class__`"),
        ("c", "not a circuit"),
    ],
)
def test_bad_expressions_are_refused(text, cause):
    error = refusal(value, text)
    assert cause in str(error)
    assert error.place.line == 2


def test_constants_come_in_any_order_and_may_depend_on_conditions():
    body = "meta v = a; let a = b + 1; if c > 1 { let b = 10 } else { let b = 20 }; let c = 2"
    assert circuit(body).meta["v"] == 11
    assert "itself" in str(refusal(circuit, "let a = b; let b = a"))
    assert "already defined" in str(refusal(circuit, "let a = 1; let a = 2"))
