"""Noisy cells against what can be computed on paper. Each margin is four standard errors or more."""

import itertools
from math import comb

import numpy as np
import pytest
from scipy.optimize import brentq

import mpsim
from mpsim import models
from tests.helpers import EXAMPLES, circuit


def within_sampling_error(shares, chances, count):
    return (np.abs(shares - chances) <= 4 * np.sqrt(chances * (1 - chances) / count)).all()


@pytest.mark.parametrize("order", ["sequential", "random"])
@pytest.mark.parametrize(("kind", "lowest"), [("spin", -1), ("sign", -1), ("step", 0)])
def test_a_symmetric_net_visits_its_states_with_boltzmanns_chances(kind, lowest, order):
    weights = np.array([[0, 1, -0.5, 0.2], [1, 0, 0.7, -1], [-0.5, 0.7, 0, 0.4], [0.2, -1, 0.4, 0]])
    thresholds, temperature, count = np.array([0.3, -0.2, 0, 0.5]), 1.5, 40_000
    net = mpsim.Circuit()
    net.add_cell("x", 4, kind=kind, order=order, threshold=thresholds, temperature=temperature)
    net.connect_matrix("x", "x", weights)
    last = mpsim.Simulator(net).run_batch(ticks=30, watch="x", streams=count)["x"][:, -1]

    states = np.array(list(itertools.product([lowest, 1], repeat=4)))
    energies = -np.sum(states @ weights * states, axis=1) / 2 + states @ thresholds
    assert models.energy(net, states) == pytest.approx(energies)
    chances = np.exp(-energies / temperature)
    shares = (last[:, None] == states).all(axis=2).mean(axis=0)
    assert within_sampling_error(shares, chances / chances.sum(), count)


@pytest.mark.parametrize("rule", ["hebb", "projection", "storkey", "given"])
def test_one_pattern_keeps_the_overlap_of_the_mean_field(rule):
    size = 400
    pattern = np.random.default_rng(0).choice([-1, 1], (1, size))
    if rule == "given":
        net = models.hopfield(pattern, weights=(pattern.T @ pattern - np.eye(size)) / size)
    else:
        net = models.hopfield(pattern, rule)
    # In a net of finite size, the overlap is lower by some multiple of 1 / size.
    for temperature, rounded, margin in (0.5, 0.96, 0.004), (0.8, 0.71, 0.025), (1.2, 0, 0.04):
        (found,) = models.recall_trials(net, pattern, temperature=temperature, trials=16).levels
        wanted = rounded and brentq(lambda m, t: np.tanh(m / t) - m, 0.1, 1, (temperature,))
        assert round(wanted, 2) == rounded
        assert found.overlap == pytest.approx(wanted, abs=margin)
        assert {r.outcome for r in found.results} == {"stored" if rounded else "unsettled"}


def after_a_vote(wrong, error):
    """The chance that an unreliable majority of three independent lines is wrong."""
    outvoted = sum(comb(3, k) * wrong**k * (1 - wrong) ** (3 - k) for k in (2, 3))
    return outvoted * (1 - error) + (1 - outvoted) * error


@pytest.mark.parametrize("bit", [0, 1])
@pytest.mark.parametrize("own_error", [0, 0.05])
def test_a_majority_of_three_unreliable_cells(bit, own_error):
    net = circuit(
        f"input a; output y; cell line[3] error 0.1; cell y threshold 2 error {own_error}\n"
        "a -> line -> y"
    )
    y = mpsim.Simulator(net, stuck={"a": bit}).run_batch(ticks=1002, streams=200)["y"][:, 2:]
    assert within_sampling_error(np.mean(y != bit), after_a_vote(0.1, own_error), y.size)


def test_eight_queens_are_solved_in_95_of_100_runs():
    net, solutions = mpsim.load(EXAMPLES["models/queens.mp"]), []
    for seed in range(100):
        board = mpsim.Simulator(net, "noisy", seed).run(ticks=1000)["board"][-1]
        rows, columns = np.nonzero(board)
        lines = rows, columns, rows + columns, rows - columns
        if len(rows) == 8 and all(len(set(line)) == 8 for line in lines):
            solutions.append(tuple(columns))
    assert len(solutions) >= 95
    assert len(set(solutions)) > 40  # of the 92 that there are


@pytest.mark.parametrize("error", [0.01, 0.05])
def test_the_restoring_organ_keeps_a_bit_that_plain_copies_lose(error):
    net = mpsim.load(EXAMPLES["models/restoring_organ.mp"], {"p": error})
    trace = mpsim.Simulator(net).run_batch(ticks=300, streams=64)
    steady = brentq(lambda wrong: after_a_vote(wrong, error) - wrong, 0, 0.4)
    # The formula takes the three lines as independent, which they only nearly are.
    assert 1 - trace["restored"][:, 50:].mean() == pytest.approx(steady, rel=0.04)
    for tick in (10, 299):  # `plain` shows the copies one tick late
        chance = (1 + (1 - 2 * error) ** (tick - 1)) / 2
        assert within_sampling_error(trace["plain"][:, tick].mean(), chance, 64 * 101)


def test_the_restoring_organ_fails_if_more_than_a_sixth_of_its_votes_err():
    net = mpsim.load(EXAMPLES["models/restoring_organ.mp"], {"p": 0.2})
    shares = mpsim.Simulator(net).run_batch(ticks=300, streams=64)["restored"]
    assert shares[:, 100:].mean() == pytest.approx(0.5, abs=0.02)
