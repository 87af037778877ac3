from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpsim.synthesis.compiler import synthesize
from mpsim.synthesis.smallest.one_cell import single_cells
from tests.synthesis.cases import answers, function_of, partial_function, table_function


def single(function, max_weight=None):
    return single_cells(function, max_weight, False, np.inf).get(0)


def weights_of(circuit):
    return [int(fiber[2]) for fiber in sorted(circuit.fibers().rows())]


def classes(inputs):
    """One table for each way to rename and negate inputs, and how many tables it stands for."""
    rows = np.arange(2**inputs)
    seen = np.zeros(2**2**inputs, bool)
    moves = np.array(
        [
            sum((rows >> k & 1) << place for k, place in enumerate(order)) ^ flips
            for order, flips in product(permutations(range(inputs)), rows)
        ]
    )
    while not seen.all():
        column = int(seen.argmin())
        same = np.unique(((column >> moves & 1) << rows).sum(axis=1))
        seen[same] = True
        yield column, len(same)


@pytest.mark.parametrize(("inputs", "count"), [(2, 14), (3, 104), (4, 1_882)])
def test_the_known_number_of_functions_are_one_cell(inputs, count):
    found = (size for column, size in classes(inputs) if single(table_function(inputs, [column])))
    assert sum(found) == count


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-4, 4), min_size=4, max_size=4),
    st.integers(-3, 4),
    st.integers(0, 2**16 - 1),
    st.sampled_from([None, 1, 2]),
)
def test_the_weights_are_the_least_of_all_that_fit(weights, threshold, free, most):
    rows = np.arange(16)[:, None] >> np.arange(4) & 1
    free &= free >> 3
    is_true, matters = rows @ weights >= threshold, free >> np.arange(16) & 1 == 0
    # No function of four inputs needs a weight above 3, but the least total might.
    tried = np.array(list(product(range(-(most or 5), (most or 5) + 1), repeat=4)))
    sums = tried @ rows.T
    fits = sums[:, is_true & matters].min(1, initial=99) > sums[:, ~is_true & matters].max(
        1, initial=-99
    )
    column = sum(1 << k for k in np.flatnonzero(is_true).tolist())
    rule = single(partial_function(4, column, free), most)
    assert (rule is not None) == fits.any()
    if rule:
        assert sum(map(abs, rule.weights.values())) == abs(tried[fits]).sum(axis=1).min()
        found = rows @ [rule.weights.get(k + 1, 0) for k in range(4)] >= rule.threshold
        assert (found == is_true)[matters].all()


def test_twelve_inputs_that_need_the_fibonacci_numbers():
    def chain(gates, x):
        value = x[0]
        for k, bit in enumerate(x[1:]):
            value = (gates.or_ if k % 2 else gates.and_)(value, bit)
        return [value]

    circuit = synthesize(function_of(12, chain))
    assert weights_of(circuit) == [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144]


def test_weights_that_are_too_large_in_the_source_are_made_small():
    function = function_of(3, lambda g, x: [g.at_least(zip(x, [100, 101, -102], strict=True), 90)])
    assert weights_of(synthesize(function)) == [1, 1, -1]


def test_inputs_that_the_gates_read_in_vain_do_not_count():
    def make(gates, x):
        noise, rare = gates.parity(x[10:]), gates.all(x[:10])
        return [gates.xor(gates.xor(rare, noise), noise)]

    circuit = synthesize(function_of(40, make))
    assert (circuit.cell_count, weights_of(circuit)) == (1, [1] * 10)


def test_one_output_among_others_is_one_cell():
    def make(gates, x):
        return [gates.parity(x[:2]), gates.at_least(zip(x[2:], [70, 40, 40], strict=True), 100)]

    circuit = synthesize(function_of(5, make))
    second = circuit.directory.outputs.signals[1]
    fibers = sorted((f[0], f[2]) for f in circuit.fibers().rows() if f[1] == second)
    assert fibers == [(2, 2), (3, 1), (4, 1)]


def test_a_majority_with_a_veto_is_one_textbook_cell():
    function = function_of(
        5, lambda g, x: [g.all([g.at_least([(b, 1) for b in x[:3]], 2), x[3] ^ 1, x[4] ^ 1])]
    )
    circuit = synthesize(function, unit=True)
    assert (circuit.cell_count, weights_of(circuit)) == (1, [1] * 5)
    assert answers(circuit, 5, range(32)) == [int(k in (3, 5, 6, 7)) for k in range(32)]
    assert synthesize(replace(function, lag=3), unit=True).meta["lag"] == 3
