"""The packed engine builds each cell from gates, and must get every weighted sum right."""

import numpy as np
import pytest

import mpsim


@pytest.mark.parametrize("fan_in", range(1, 9))
def test_cells_of_each_fan_in_on_every_input(fan_in):
    rng, cells = np.random.default_rng(fan_in), 300
    weights = rng.integers(-5, 6, (cells, fan_in)) // rng.choice([1, 2, 5], (cells, 1))
    vetoes = rng.random((cells, fan_in)) < 0.05
    threshold = (weights * rng.random(weights.shape)).sum(axis=1).round().astype(int)
    net = mpsim.Circuit()
    x, m = net.add_input("x", fan_in), net.add_cell("m", cells, threshold=threshold)
    net.connect_matrix("x", "m", weights)
    net.connect(x[vetoes.nonzero()[1]], m[vetoes.nonzero()[0]], each=True, veto=True)
    net.add_output("m")
    inputs = np.arange(2**fan_in)[:, None] >> np.arange(fan_in) & 1
    fires = mpsim.Simulator(net, "packed").run_batch({"x": inputs[:, None]}, 2)["m"][:, 1]
    assert np.array_equal(fires, (inputs @ weights.T >= threshold) & (inputs @ vetoes.T == 0))


def test_a_comparison_with_a_constant_of_900_bits():
    limit, net = 2**900 // 3, mpsim.Circuit()
    x, above = net.add_input("x", 900), net.add_cell("above", threshold=limit)
    net.connect(x, above, weight=[2**k for k in range(900)])
    net.add_output("above")
    numbers = [0, limit - 1, limit, limit + 1, 2**898, 2**899]
    trace = mpsim.Simulator(net, "packed").run_batch({"x": [[n] for n in numbers]}, 2)
    assert trace["above"][:, 1].tolist() == [n >= limit for n in numbers]
