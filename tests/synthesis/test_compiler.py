import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.support.files import bundled
from mpsim.synthesis.compiler import synthesize
from mpsim.synthesis.optimisation import search
from mpsim.synthesis.timing import LagError
from tests.synthesis.cases import (
    alu,
    answers,
    cells_of,
    function_of,
    multiplier,
    random_gates,
    ripple,
    table_function,
)


@pytest.fixture(autouse=True, scope="module")
def short_search():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_LEAST_WORK", 50_000)
        patch.setattr(search, "_WORK_PER_CELL", 4_000)
        yield


@st.composite
def tables(draw):
    inputs = draw(st.integers(1, 5))
    return inputs, draw(st.lists(st.integers(0, 2**2**inputs - 1), min_size=1, max_size=3))


@pytest.mark.parametrize("options", [{}, {"lag": 5}, {"max_weight": 2}, {"unit": True}])
@settings(max_examples=15, deadline=None, derandomize=True)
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


@pytest.mark.parametrize("options", [{}, {"max_weight": 3}, {"unit": True}])
@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_random_gates_with_many_inputs_keep_their_meaning(options, seed):
    rng = random.Random(seed)
    function, meaning = random_gates(rng, 15, 20)
    circuit = synthesize(function, **options)
    rows = [rng.getrandbits(15) for _ in range(40)]
    assert answers(circuit, 15, rows) == list(map(meaning, rows))
    assert max(abs(circuit.fibers().weight)) <= options.get("max_weight", 2**16)


def test_the_same_function_gives_the_same_circuit():
    first, second = (synthesize(random_gates(random.Random(1), 14, 20)[0]) for _ in range(2))
    assert list(first.fibers().rows()) == list(second.fibers().rows())


def test_equal_sources_do_not_add_up_to_too_large_a_weight():
    def make(gates, x):
        a, b, c, d = x
        twin = gates.or_(gates.and_(a, b), gates.and_(a, b ^ 1))
        return [gates.at_least([(a, 1), (twin, 1), (c, 1), (d, 1)], 2)]

    circuit = synthesize(function_of(4, make), max_weight=1)
    assert max(abs(circuit.fibers().weight)) == 1
    assert answers(circuit, 4, range(16)) == [int(k & 1 or k >= 12) for k in range(16)]


def test_dont_cares_save_cells():
    function = table_function(2, [0b0110])
    function.dont_cares = [function.gates.all(function.gates.inputs)]
    circuit = synthesize(function)
    assert (circuit.cell_count, answers(circuit, 2, range(3))) == (1, [0, 1, 1])


@pytest.mark.parametrize("n", [12, 14])
def test_a_long_chain_of_full_adders_takes_two_cells_a_bit_and_few_ticks(n):
    circuit = synthesize(function_of(2 * n, lambda gates, x: ripple(gates, x[:n], x[n:])), lag=2)
    assert cells_of(circuit) <= 2 * n
    pairs = [(2**n - 1, 1), (1234, 2789), (0, 0), (2**n - 1, 2**n - 1)]
    assert answers(circuit, 2 * n, [a + (b << n) for a, b in pairs]) == list(map(sum, pairs))


def test_a_multiplier_is_proved_even_if_the_search_has_no_time():
    steps = set()
    circuit = synthesize(multiplier(8), timeout=0, progress=lambda step, share: steps.add(step))
    assert answers(circuit, 16, [255 + (255 << 8), 57 + (201 << 8)]) == [255 * 255, 57 * 201]
    assert steps == {"optimising", "proving"}


def test_the_alu_is_smaller_than_the_library_s(monkeypatch):
    monkeypatch.setattr(search, "_WORK_PER_CELL", 15_000)
    circuit = synthesize(alu(4), lag=4)
    assert circuit.cell_count <= mpsim.load(bundled("circuits") / "std/alu.mp").cell_count
    rows, wanted = range(0, 2048, 7), []
    for op, b, a in ((row >> 8, row >> 4 & 15, row & 15) for row in rows):
        result = [a + b, a - b, a & b, a | b, a ^ b, 0, 0, 0][op] % 32
        wanted.append(result + 32 * (result % 16 == 0))
    assert answers(circuit, 11, rows) == wanted


def test_a_table_meets_a_lag_of_two_even_without_time_to_search():
    circuit = synthesize(multiplier(3), lag=2, timeout=0)
    assert answers(circuit, 6, range(64)) == [(k >> 3) * (k & 7) for k in range(64)]
