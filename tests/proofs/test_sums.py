from hypothesis import given
from hypothesis import strategies as st

from mpsim.proofs.logic import lanes
from mpsim.proofs.logic.gates import Logic
from mpsim.proofs.logic.sums import Sums
from tests.generators import random_circuits as rc

weights = st.one_of(st.integers(-3, 3), st.integers(-(2**70), 2**70), rc.huge)


@given(st.lists(weights, min_size=1, max_size=11), st.data())
def test_sums_are_exact(numbers, data):
    need = sum(n for n in numbers if data.draw(st.booleans())) + data.draw(st.integers(-1, 1))
    logic, rows = Logic(), lanes.counting(len(numbers))
    sums, terms = Sums(logic), [(logic.input(), number) for number in numbers]
    by_cases = sums.at_least(terms, need)
    sums._by_cases = lambda *_: None
    model = logic.model([by_cases, sums.at_least(terms, need)])
    true = model.evaluate(lanes.known(lanes.to_lanes(rows), len(rows)), len(rows))
    wanted = [
        [sum(n for n, bit in zip(numbers, row, strict=True) if bit) >= need] * 2 for row in rows
    ]
    assert lanes.to_rows([true[literal] for literal in model.outputs], len(rows)).tolist() == wanted
