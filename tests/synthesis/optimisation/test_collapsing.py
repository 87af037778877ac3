from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.optimisation.collapsing import collapsed

WEIGHTS = st.integers(-6, 6).filter(bool)
RULES = st.builds(
    Threshold, st.dictionaries(st.integers(1, 5), WEIGHTS, min_size=1), st.integers(-4, 6)
)


def fires(rule, values):
    return sum(weight * values[node] for node, weight in rule.weights.items()) >= rule.threshold


@settings(max_examples=300, deadline=None, derandomize=True)
@given(RULES, WEIGHTS, RULES, st.sampled_from([1, 10**20]))
def test_a_collapsed_rule_does_the_work_of_both(rest, weight, inner, scale):
    weights = {node: scale * w for node, w in (rest.weights | {6: weight}).items()}
    outer = Threshold(weights, scale * rest.threshold)
    rule = collapsed(outer, 6, inner)
    assert rule or abs(weight) > 1
    for bits in product((0, 1), repeat=5) if rule else ():
        values = [0, *bits]
        assert fires(rule, values) == fires(outer, [*values, fires(inner, values)])
