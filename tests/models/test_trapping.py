"""The proof that a bistable net cannot reach a pattern, against Euler's method written out here."""

import numpy as np
import pytest

import mpsim
from mpsim import models
from mpsim.models.memories.trapping import Traps


def ends(weights, thresholds, dt, x):
    for _ in range(3_000):
        x = x + dt * (x - x * x * x + x @ weights.T - thresholds)
    return np.sign(x)


@pytest.mark.parametrize("seed", range(8))
def test_no_probe_is_given_up_on_the_signs_that_it_ends_with(seed):
    rng, net = np.random.default_rng(seed), mpsim.Circuit()
    weights, thresholds = rng.normal(0, [0.3, 1][seed % 2], (6, 6)), rng.normal(0, 0.5, 6)
    weights = weights + weights.T if seed < 4 else weights
    dt = [0.002, 0.03][seed // 2 % 2]
    cells = net.add_cell("x", 6, kind="bistable", dt=dt, threshold=thresholds)
    net.connect(np.tile(cells, 6), cells.repeat(6), weight=weights.ravel(), each=True)
    probes = rng.choice([-1.0, 1.0], (64, 6))
    wanted, traps = ends(weights, thresholds, dt, probes), Traps(net, mpsim.Simulator(net))
    assert not traps.are_lost(probes, wanted).any()
    if seed == 3:
        assert traps.are_lost(probes, -wanted).any()


def test_similar_patterns_are_given_up_early_under_hebbs_rule():
    rng = np.random.default_rng(0)
    patterns = np.where(rng.random((40, 60)) < 0.1, 1, -1)
    patterns[0] = -1
    net = models.bgn(patterns, "hebb")
    weights = (patterns.T @ patterns - 40 * np.eye(60)) / 60
    stable = (ends(weights, 0, 0.005, patterns) == patterns).all(axis=1)
    assert np.array_equal(Traps(net, mpsim.Simulator(net)).are_lost(patterns, patterns), ~stable)
    assert models.assess(net).stable == stable.sum() > 0
