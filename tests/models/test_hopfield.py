"""Hopfield nets from given weights and from Storkey's rule, and recall at a temperature."""

import itertools
import json
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import mpsim
from mpsim import experiments, models
from mpsim.models.memories import temperature
from mpsim.models.memories.rules import coupling
from tests.helpers import MODELS, circuit, description, refusal

LETTERS = MODELS / "letters.txt"
WEIGHTS = [[0, 1, -2], [1, 0, 0.5], [-2, 0.5, 0]]
WEIGHTS_CSV = "0,1,-2\n1,0,0.5\n-2,0.5,0\n"


def test_storkeys_rule_term_by_term():
    size = 6
    patterns = np.random.default_rng(0).choice([-1, 1], (4, size))
    cells, w = range(size), np.zeros((size, size), object)
    for x in patterns.tolist():
        h = [[sum(w[i, k] * x[k] for k in cells if k not in (i, j)) for j in cells] for i in cells]
        for i, j in itertools.permutations(cells, 2):
            w[i, j] += Fraction(x[i] * x[j] - x[i] * h[j][i] - h[i][j] * x[j]) / size
    found = coupling(models.hopfield(patterns, "storkey"))
    assert found / 2**30 == pytest.approx(w.astype(float), abs=1e-9)
    assert (found == found.T).all()


def test_the_states_that_stay_are_the_minima_of_the_energy():
    thresholds = [0.25, -0.75, 1]
    net = models.hopfield(weights=WEIGHTS, thresholds=thresholds)
    states = np.array(list(itertools.product([-1, 1], repeat=3)))
    stays = (np.sign(states @ np.array(WEIGHTS) - thresholds) == states).all(axis=1)
    assert 0 < stays.sum() < 8
    assert list(map(models.Recall.is_at, models.recall(net, states), states)) == stays.tolist()
    assert models.energy(net, [1, 1, -1]) == -(1 + 2 - 0.5) + 0.25 - 0.75 - 1


@pytest.mark.parametrize("thresholds", ["1/3,-1,0", "t.csv"])
def test_the_command_takes_weights_and_thresholds(cli, write, thresholds):
    write("w.csv", WEIGHTS_CSV), write("t.csv", "1/3\n-1\n0\n")
    flags = "--weights", "w.csv", "--thresholds", thresholds, "--plot", "n.png"
    assert cli("train", "hopfield", *flags, "-o", "n.mp") == (0, "n.mp: 3 cells and 6 fibers\n", "")
    for weights in (WEIGHTS, sparse.csr_array(np.array(WEIGHTS)), "w.csv"):
        net = models.hopfield(weights=weights, thresholds=[Fraction(1, 3), -1, 0])
        assert description(mpsim.load("n.mp")) == description(net)
    assert cli("train", "hopfield", "--weights", "w.csv", "-o", "o.mp", "--thresholds", 2).code == 0
    assert mpsim.load("o.mp").node("x")["threshold"] == 2


def test_given_weights_are_tested_on_given_patterns():
    report = models.train_memory("hopfield", [[1, 1, -1], [1, -1, 1]], weights=WEIGHTS)
    assert (report.assessment.stable, report.assessment.held) == (1, 1)
    assert "the given weights do not store the others" in report.warnings[0]


@pytest.mark.parametrize(
    ("weights", "warning", "period"),
    [
        ([[0, 1], [-1, 0]], "not symmetric: `x[1]` to `x[0]` has 1, and the way back has -1", 2),
        ([[0, 1], [1, -2]], "`x[1]` has a negative weight to itself", 2),
    ],
)
def test_weights_that_can_cycle_are_kept_with_a_warning(weights, warning, period):
    report = models.train_memory("hopfield", weights=weights)
    assert warning in report.warnings[0]
    assert coupling(report.circuit).tolist() == weights
    (result,) = models.recall(report.circuit, [[1, 1]])
    assert (result.outcome, result.period) == ("cycle", period)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "needs patterns to store, or --weights"),
        ("p.csv --thresholds 1", "--thresholds can be given only with --weights"),
        ("--weights w.csv --rule hebb", "--rule or --weights, but not both"),
        ("--weights p.csv", "the weights are 1 x 2, not a square matrix"),
        ("--weights w.csv --thresholds 1,2", "2 thresholds for 3 cells"),
        ("--weights w.csv --threshold 1", "give --thresholds"),
        ("p.csv --weights w.csv", "the patterns have 2 cells, and the weights are for 3"),
        ("--weights missing.csv", "missing.csv"),
    ],
)
def test_wrong_weights_are_refused(cli, write, flags, message):
    write("w.csv", WEIGHTS_CSV), write("p.csv", "1,-1\n")
    result = cli("train", "hopfield", *flags.split(), "-o", "n.mp")
    assert (result.code, message in result.err) == (2, True), result.err


def test_each_trial_has_its_own_draws_however_they_are_grouped(monkeypatch):
    net, probe = (
        models.hopfield(models.read_patterns(LETTERS)),
        models.read_patterns(LETTERS).values[0],
    )
    memory = models.Memory(net, temperature=0.4, seed=2)
    means = [result.mean for result in memory.recall([probe] * 5, ticks=20)]
    assert len({mean.tobytes() for mean in means}) == 5
    assert means[3] == pytest.approx(memory.course(probe, 21, 3)[-10:].mean(axis=0))
    monkeypatch.setattr(temperature, "_TRACE_BYTES", 2 * 49 * 21)
    assert np.array_equal([r.mean for r in memory.recall([probe] * 5, ticks=20)], means)


def test_the_recall_command_at_a_temperature(cli):
    cli("train", "hopfield", LETTERS, "-o", "n.mp")
    words = "recall", "n.mp", LETTERS, "--format", "json"
    printed = cli(*words, "--temperature", 0.2, "--trials", 2).out
    report = models.recall_trials(mpsim.load("n.mp"), LETTERS, temperature=0.2, trials=2)
    assert printed == report.to_json() + "\n"
    assert json.loads(printed)["recovered"] == 1
    assert len(json.loads(printed)["results"][0]["mean"]) == 49
    assert cli(*words, "--temperature", 0) == cli(*words)
    assert "mean" not in cli(*words).out


def test_a_net_with_noise_of_its_own_is_judged_by_averages_too():
    net = circuit("output x; cell x[5] threshold 3 order sequential error 0.02; x -> x all")
    (result,) = models.recall(net, [[1, 1, 1, 1, 0]], patterns=[[1] * 5], ticks=40)
    assert (result.outcome, result.ticks) == ("stored", 40)
    assert 0.8 < result.mean.mean() < 1


def test_a_noisy_cycle_is_not_taken_for_a_stable_state():
    net = models.hopfield([[1, -1]], "hebb", "sync")
    assert models.recall(net, [[1, 1]], temperature=0.01)[0].outcome == "unsettled"


def test_a_temperature_that_cannot_be_used_is_refused():
    patterns = [[1, -1, 1]]
    for model in (models.bgn, models.hamming):
        error = refusal(models.recall, model(patterns), patterns, temperature=1)
        assert "cannot have a temperature" in error.message
    for wrong in (-1, float("nan"), float("inf")):
        error = refusal(models.recall, models.hopfield(patterns), patterns, temperature=wrong)
        assert "must be 0 or above" in error.message


def test_capacity_for_other_sizes_rules_and_temperatures(cli):
    """Hebb's rule fails above 0.14 patterns per cell, and much sooner at the temperature 0.8."""
    small = {"size": 150, "nets": 2}
    assert experiments.mean_overlap(0.25, **small) < 0.8
    assert experiments.mean_overlap(0.25, rule="storkey", **small) > 0.99
    assert experiments.mean_overlap(0.08, **small) > 0.99
    assert experiments.mean_overlap(0.08, temperature=0.8, **small) < 0.3
    flags = "--size 30 --rule projection --temperature 0.1 --loads 0.1,0.125"
    printed = cli("experiment", "capacity", *flags.split()).out
    settings = {"size": 30, "rule": "projection", "temperature": 0.1, "loads": [0.1, 0.125]}
    assert printed == experiments.run("capacity", **settings) + "\n"
    assert printed.split()[3:] == ["0.10", "0.125", "mean", "overlap", "1.000", "1.000"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("decay --size 5", "only `capacity` takes --size"),
        ("capacity --size 0", "--size must be above 0"),
        ("capacity --size 100000", "too large"),
        ("capacity --loads 1e200", "too large"),
        ("capacity --loads -1", "--loads must be above 0"),
    ],
)
def test_wrong_settings_of_an_experiment(cli, words, message):
    assert message in cli("experiment", *words.split()).err
