import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from mpsim.support.jit import compiled
from mpsim.synthesis.optimisation import kernels
from mpsim.synthesis.optimisation.windows import leaf_lines


def propose(table, fires, costs):
    demands = np.where(fires, 0, kernels.FREE), np.where(fires, kernels.FREE, 0)
    problem = table, np.arange(len(table)), *demands
    return problem, compiled(kernels.propose)(*problem, np.append(costs, 1.0), 1e6)


def test_104_functions_of_three_inputs_get_whole_weights():
    table, count = leaf_lines(3), 0
    for number in range(256):
        fires = number >> np.arange(8) & 1
        problem, real = propose(table, fires, np.ones(3))
        if real.size:
            whole = compiled(kernels.round_weights)(*problem, real)
            assert ((whole[:3] @ table >= whole[-1]) == fires).all()
            count += 1
    assert count == 104


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_the_least_cost_is_that_of_highs(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(2, size=(12, 32), dtype=np.uint8)
    fires = rng.normal(size=12) @ table + rng.normal(size=32) > 0
    costs, sides = rng.uniform(1, 3, 12), np.where(fires, -1, 1)[:, None]
    matrix = sides * np.hstack([table.T, -1.0 * table.T, np.ones((32, 1))])
    bounds = [(0, None)] * 24 + [(None, None)]
    wanted = linprog([*costs, *costs, 0], matrix, fires - 1.0, bounds=bounds)
    real = propose(table, fires, costs)[1]
    assert (costs @ abs(real[:12]) if real.size else None) == pytest.approx(wanted.fun)
