import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpsim.synthesis.compiler import synthesize
from mpsim.synthesis.timing import LagError
from tests.synthesis.cases import answers, function_of, table_function


@st.composite
def tables(draw):
    inputs = draw(st.integers(1, 5))
    return inputs, draw(st.lists(st.integers(0, 2**2**inputs - 1), min_size=1, max_size=3))


@pytest.mark.parametrize("options", [{}, {"lag": 5}, {"max_weight": 2}, {"unit": True}])
@settings(max_examples=30, deadline=None, derandomize=True)
@given(tables())
def test_a_random_table_is_computed_as_a_stream(options, table):
    inputs, columns = table
    circuit = synthesize(table_function(inputs, columns), **options)
    rows = range(2**inputs)
    wanted = [sum((column >> row & 1) << k for k, column in enumerate(columns)) for row in rows]
    assert answers(circuit, inputs, rows) == wanted
    fibers = list(circuit.fibers().rows())
    assert len({fiber[:2] for fiber in fibers}) == len(fibers)
    assert circuit.meta["lag"] == options.get("lag", circuit.meta["lag"])
    assert all(abs(fiber[2]) <= options.get("max_weight", 2**20) for fiber in fibers)
    assert "unit" not in options or all(fiber[2:4] == (1, 1) for fiber in fibers)


def test_a_weighted_sum_is_one_cell_at_any_width():
    function = function_of(
        301, lambda g, x: [g.at_least(zip(x, [1] * 300 + [2], strict=True), 150) ^ 1]
    )
    circuit = synthesize(function)
    assert (circuit.cell_count, circuit.meta["lag"]) == (1, 1)
    assert answers(circuit, 301, [2**149 - 1, 2**150 - 1, 2**148 - 1 + 2**300]) == [1, 0, 0]


def test_a_lag_that_cannot_be_met_gives_the_least_one():
    with pytest.raises(LagError, match="with lag 1: the least lag found is 2"):
        synthesize(table_function(2, [0b0110]), lag=1)
