from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from mpsim.functions.gates import Gates


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-20, 20)), max_size=7), st.integers(-9, 9))
def test_sums_agree_with_whole_numbers(terms, total):
    gates = Gates()
    for _ in range(4):
        gates.input()
    bits = gates.sum_bits(terms, 5)
    model = gates.model([gates.at_least(terms, total), gates.equals(terms, total), *bits])
    for row in product((0, 1), repeat=4):
        value = sum(weight * ((0, *row)[literal >> 1] ^ literal & 1) for literal, weight in terms)
        wanted = [value >= total, value == total, *(value >> k & 1 for k in range(5))]
        assert [column[0] for column in model.run([row])] == wanted
