from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.synthesis.timing import LagError
from tests.synthesis.cases import answers, function_of, partial_function, table_function


def parity(bits):
    return function_of(bits, lambda gates, x: [gates.parity(x)])


@pytest.mark.parametrize(("bits", "cells"), [(2, 2), (3, 2), (4, 3), (5, 3), (6, 3), (7, 3)])
def test_parity(bits, cells):
    found = mpsim.smallest_net(parity(bits))
    assert (found.circuit.cell_count, found.is_minimal) == (cells, True)
    rows = range(2**bits)
    assert answers(found.circuit, bits, rows) == [row.bit_count() % 2 for row in rows]


def cells_by_trying_all(column):
    """For three inputs, with weights of 1 and -1: 1, 2, or 3 for more."""

    def tables(sources):
        for weights in product((-1, 0, 1), repeat=len(sources)):
            sums = [
                sum(w * (s >> row & 1) for w, s in zip(weights, sources, strict=True))
                for row in range(8)
            ]
            for threshold in range(min(sums), max(sums) + 2):
                yield sum(1 << row for row in range(8) if sums[row] >= threshold)

    inputs = [0xAA, 0xCC, 0xF0]
    if column in (single := set(tables(inputs))):
        return 1
    return 2 if any(column in tables([*inputs, hidden]) for hidden in single) else 3


@pytest.mark.parametrize("column", [0x96, 0xF8, 0xCA, 0x16, 0x18, 0x66, 0xE8, 0x6A])
def test_the_count_is_that_of_trying_every_net(column):
    found = mpsim.smallest_net(table_function(3, [column]), max_weight=1)
    assert found.is_minimal
    assert min(found.circuit.cell_count, 3) == cells_by_trying_all(column)
    assert all(abs(fiber[2]) == 1 for fiber in found.circuit.fibers().rows())
    assert "weights up to 1" in found.summary()


@pytest.mark.parametrize("options", [{}, {"lag": 2}, {"unit": True}, {"unit": True, "lag": 3}])
@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 15), min_size=1, max_size=2))
def test_a_random_table_is_computed_as_a_stream(options, columns):
    found = mpsim.smallest_net(table_function(2, columns), **options)
    wanted = [sum((column >> row & 1) << k for k, column in enumerate(columns)) for row in range(4)]
    assert answers(found.circuit, 2, range(4)) == wanted
    assert found.is_minimal
    assert found.circuit.meta["lag"] == options.get("lag", found.circuit.meta["lag"])
    assert "unit" not in options or all(f[2:4] == (1, 1) for f in found.circuit.fibers().rows())


def test_exclusive_or_takes_three_textbook_cells():
    found = mpsim.smallest_net(parity(2), unit=True)
    assert (found.circuit.cell_count, found.is_minimal) == (3, True)


def test_dont_cares_save_a_cell():
    assert mpsim.smallest_net(partial_function(2, 0b0110, 0b1000)).circuit.cell_count == 1


def test_a_lag_that_no_net_meets():
    with pytest.raises(LagError, match="the least lag found is 2"):
        mpsim.smallest_net(parity(3), lag=1)


def test_nothing_is_claimed_when_the_time_runs_out():
    found = mpsim.smallest_net(parity(7), timeout=1e-6)
    assert (found.is_minimal, found.timed_out, found.at_least) == (False, True, 1)
    assert found.summary().endswith("A smaller net may exist: the time ran out.")


def test_nothing_is_claimed_for_many_inputs():
    found = mpsim.smallest_net(function_of(20, lambda g, x: [g.or_(g.all(x[:10]), g.all(x[10:]))]))
    assert (found.is_minimal, found.timed_out) == (False, False)
