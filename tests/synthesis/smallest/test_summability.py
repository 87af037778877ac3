import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.synthesis.compiler import synthesize
from tests.synthesis.cases import function_of, partial_function, table_function


def check(proof, function):
    assert len(proof.true_rows) == len(proof.false_rows) >= 2
    assert np.sum(proof.true_rows, 0).tolist() == np.sum(proof.false_rows, 0).tolist()
    assert all(function.evaluate(row) == [1] for row in proof.true_rows)
    assert all(function.evaluate(row) == [0] for row in proof.false_rows)


@st.composite
def functions(draw):
    """Tables with few rows that matter are those that need long proofs."""
    inputs, chance = draw(st.integers(2, 7)), draw(st.integers(0, 10**6))
    rng = np.random.default_rng(chance)
    rows = rng.permutation(2**inputs)[: draw(st.sampled_from([inputs + 2, 2 * inputs, 2**inputs]))]
    column = sum(1 << row for row in rows.tolist() if rng.random() < 0.5)
    return partial_function(
        inputs, column, 2**2**inputs - 1 - sum(1 << row for row in rows.tolist())
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(functions())
def test_a_function_is_one_cell_or_has_a_proof_that_checks(function):
    if proof := mpsim.why_not_threshold(function):
        check(proof, function)
    else:
        assert synthesize(function).cell_count == 1


def test_the_proof_for_exclusive_or():
    assert mpsim.why_not_threshold(table_function(2, [0b0110])).summary().splitlines()[1:8] == [
        "       x[0]  x[1]  y[0]",
        "          0     1     1",
        "          1     0     1",
        "  sum     1     1",
        "          0     0     0",
        "          1     1     0",
        "  sum     1     1",
    ]


def test_a_row_that_must_count_twice():
    # The only way to balance 000 and 111 against the three rows with a single 1.
    function = partial_function(3, 0b10000001, 0b01101000)
    proof = mpsim.why_not_threshold(function)
    assert proof.true_rows == [(0, 0, 0), (0, 0, 0), (1, 1, 1)]
    assert "2 times" in proof.summary()
    check(proof, function)


def test_twelve_inputs_among_more():
    function = function_of(15, lambda g, x: [g.or_(g.all(x[1:7]), g.all(x[9:]))])
    check(proof := mpsim.why_not_threshold(function), function)
    assert len(proof.true_rows) == 2


def test_several_outputs_have_no_proof():
    assert mpsim.why_not_threshold(table_function(2, [0b0110, 0b1000])) is None
