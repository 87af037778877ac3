"""Each memory's netlist, run by the simulator, against its mathematics written out here."""

import shutil
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mpsim
from mpsim import models
from tests.helpers import EXAMPLES, description, refusal

signs = st.sampled_from([-1, 1])


@st.composite
def problems(draw, most=5):
    size = draw(st.integers(2, 20))
    patterns = draw(
        arrays(int, (draw(st.integers(1, most)), size), elements=signs, fill=st.nothing())
    )
    return patterns, draw(arrays(int, size, elements=signs, fill=st.nothing()))


def weights_by(rule, x):
    w = {
        "hebb": lambda: x.T @ x,
        "projection": lambda: x.T @ np.linalg.pinv(x @ x.T, rcond=1e-10) @ x,
        "ridge": lambda: x.T @ np.linalg.inv(x @ x.T + 10 * np.eye(len(x))) @ x,
    }[rule]()
    return w - np.diag(np.diag(w))


def weights_of(net):
    size = net.cell_count
    w = np.zeros((size, size))
    for _, _, edge in net.graph.edges(data=True):
        w[edge["targets"], edge["sources"]] = edge["weight"]
    return w


def states(net, probe, ticks, **settings):
    return mpsim.Simulator(net, init={"x": probe}, **settings).run(ticks=ticks)["x"].astype(float)


@given(
    problems(),
    st.sampled_from(["hebb", "projection", "ridge"]),
    st.sampled_from(["sync", "sequential"]),
)
def test_hopfield(problem, rule, order):
    patterns, x = problem
    net = models.hopfield(patterns, rule, order)
    w = weights_of(net)
    np.testing.assert_allclose(
        w, weights_by(rule, patterns) * (1 if rule == "hebb" else 2**30), atol=0.51
    )
    for got in states(net, x, 6):
        assert got.tolist() == x.tolist()
        old, x = x, x.copy()
        for i in range(len(x)):
            x[i] = np.sign(w[i] @ (old if order == "sync" else x)) or x[i]


@given(
    problems(8), st.sampled_from(["hebb", "projection"]), st.sampled_from(["sequential", "random"])
)
def test_hopfields_energy_never_rises_one_cell_at_a_time(problem, rule, order):
    net = models.hopfield(problem[0], rule, order)
    x = states(net, problem[1], 8)
    energy = np.array([-row @ weights_of(net) @ row / 2 for row in x])
    assert np.array_equal(models.energy(net, x), energy)
    assert (np.diff(energy) <= 0).all()
    assert models.recall(net, [problem[1]])[0].outcome in ("stored", "complement", "spurious")


def test_patterns_one_pixel_apart_are_stable():
    for seed in range(20):
        patterns = np.random.default_rng(seed).choice([-1, 1], (5, 40))
        patterns[1] = patterns[0] * np.where(np.arange(40) == seed, -1, 1)
        assert [r.match for r in models.recall(models.hopfield(patterns), patterns)] == [
            0,
            1,
            2,
            3,
            4,
        ]


@pytest.mark.parametrize(
    ("stored", "order", "probe", "outcome", "state"),
    [
        ([[1, 1, 0, 0]], "sequential", [1, 0, 0, 0], "stored", [1, 1, -1, -1]),
        ([[1, 1, 0, 0]], "sequential", [0, 0, 0, 1], "complement", [-1, -1, 1, 1]),
        ([[1, 0]], "sync", [1, 1], "cycle", [1, 1]),
    ],
)
def test_how_a_probe_ends(engine, stored, order, probe, outcome, state):
    (result,) = models.recall(models.hopfield(stored, "hebb", order), [probe], engine=engine)
    assert (result.outcome, result.state.tolist()) == (outcome, state)
    assert (result.match is None, result.period) == (
        (True, 2) if outcome == "cycle" else (False, 0)
    )


def test_a_mixture_of_three_is_spurious_and_a_short_run_unsettled():
    patterns = np.random.default_rng(0).choice([-1, 1], (3, 200))
    mixture = np.sign(patterns.sum(axis=0))
    (result,) = models.recall(models.hopfield(patterns, "hebb"), [mixture])
    assert (result.outcome, result.match, result.ticks) == ("spurious", None, 0)
    assert models.recall(models.bgn(patterns), patterns[:1], ticks=3)[0].outcome == "unsettled"


def test_a_net_without_weights_holds_nothing():
    found = models.assess(models.hopfield(np.random.default_rng(0).choice([-1, 1], (30, 25))))
    assert (found.stable, found.held, found.repaired) == (30, 0, 0)


@given(problems(), st.sampled_from(["hebb", "ridge", "cd"]))
def test_the_bgn_takes_euler_steps_and_its_energy_never_rises(problem, rule):
    patterns, x = problem
    net = models.bgn(patterns, rule)
    w, dt = weights_of(net), float(net.graph.nodes["x"]["dt"])
    if rule != "cd":
        gamma = 1 / len(x) if rule == "hebb" else 10
        np.testing.assert_allclose(w, gamma * weights_by(rule, patterns), atol=1e-9)
    trace = states(net, x, 60)
    np.testing.assert_allclose(
        trace[1:], (trace + dt * (trace - trace**3 + trace @ w))[:-1], atol=1e-9
    )
    energy = [np.sum(row**4 / 4 - row**2 / 2) - row @ w @ row / 2 for row in trace]
    np.testing.assert_allclose(models.energy(net, trace), energy, atol=1e-9)
    assert (np.diff(energy) <= 1e-9).all()


@given(problems(), st.sampled_from([1, 1.5, 2]), st.integers(1, 3))
def test_contrastive_divergence(problem, amplitude, steps):
    patterns, size = problem[0], problem[0].shape[1]
    rng = np.random.default_rng(7)
    w = np.triu(rng.normal(0, 0.001, (size, size)), 1)
    w += w.T
    for _ in range(3):
        for start in amplitude * patterns[rng.permutation(len(patterns))]:
            x = start
            for _ in range(steps):
                x = x + 0.1 * (x - x**3 + w @ x)
            w += (
                0.5
                / (steps * 0.1 * amplitude**2 * size)
                * (np.outer(start, start) - np.outer(x, x))
            )
            np.fill_diagonal(w, 0)
    net = models.bgn(patterns, amplitude=amplitude, steps=steps, epochs=3, seed=7)
    np.testing.assert_allclose(weights_of(net), w, atol=1e-9)


@pytest.mark.parametrize(("gamma", "repairs"), [(0.3, False), (0.37, True)])
def test_one_hebbian_pattern_repairs_a_cell_above_a_third(gamma, repairs):
    pattern = np.ones(400)
    end = states(models.bgn([pattern], "hebb", gamma=gamma), np.r_[-1, pattern[1:]], 3000)[-1]
    assert end[1] == pytest.approx((1 + gamma) ** 0.5, abs=0.01)
    assert (end[0] > 0) == repairs


@pytest.mark.parametrize("settings", [{"steps": 2}, {"steps": 5}, {"amplitude": 4}])
def test_higher_orders_and_amplitudes_hold_their_patterns(settings):
    patterns = np.random.default_rng(0).choice([-1, 1], (6, 49))
    assert models.assess(models.bgn(patterns, **settings)).held == 6


@pytest.mark.parametrize("engine", ["reference", "event"])
@given(problems(8))
def test_the_hamming_net_gives_the_nearest_pattern_or_a_true_tie(engine, problem):
    patterns, probe = problem
    net, distances = models.hamming(patterns), (patterns != probe).sum(axis=1)
    scores = mpsim.Simulator(net, engine).run({"x": [probe]}, 4, "score")["score"]
    np.testing.assert_allclose(scores, np.outer([0, 1, 0, 0], 1 - distances / len(probe)))
    nearest = np.flatnonzero(distances == distances.min()).tolist()
    (result,) = models.recall(net, [probe], engine=engine)
    if len(nearest) == 1:
        assert (result.outcome, [result.match], result.state.tolist()) == (
            "stored",
            nearest,
            patterns[nearest[0]].tolist(),
        )
    else:
        assert (result.outcome, result.match, result.tied) == ("tie", None, nearest)


def test_ties_and_close_races_among_many_patterns():
    rng = np.random.default_rng(0)
    patterns, probes = rng.choice([-1, 1], (600, 40)), rng.choice([-1, 1], (40, 40))
    results = models.recall(models.hamming(patterns), probes)
    nearest = [np.flatnonzero(row == row.max()).tolist() for row in probes @ patterns.T]
    assert [result.tied or [result.match] for result in results] == nearest
    assert {result.outcome for result in results} == {"stored", "tie"}


@given(st.lists(st.integers(0, 20), min_size=1, max_size=6))
def test_the_maxnet_takes_the_textbooks_steps(scores):
    x, eps = [Fraction(score, 20) for score in scores], Fraction(1, len(scores) + 1)
    for got in mpsim.Simulator(models.maxnet(len(x))).run({"x": [x]}, 12)["m"][1::2]:
        np.testing.assert_allclose(got, np.array(x, float), atol=1e-12)
        x = [max(0, value - eps * (sum(x) - value)) for value in x]


def test_the_maxnet_alone():
    assert description(models.maxnet(4)) == description(mpsim.load(EXAMPLES["models/maxnet.mp"]))
    (won,) = models.recall(models.maxnet(4, 0.2), [0.2, 0.4, 0.6, 0.8])
    assert (won.match, won.ticks) == (3, 1 + 2 * 5)
    tie, close = models.recall(models.maxnet(3), [[0.5, 0.5, 0.1], [0.5, 0.5 + 1e-12, 0.1]])
    assert (tie.outcome, tie.tied, close.match) == ("tie", [0, 1], 1)
    assert "outside 0 to 1" in str(refusal(models.recall, models.maxnet(2), [3, 2]))
    assert "below 1/3" in str(refusal(models.maxnet, 3, 0.5))


def test_noise_flips_just_its_share():
    noisy = models.with_noise(np.ones((2, 50)), 0.2, trials=30)
    assert (noisy == -1).sum(axis=1).tolist() == [10] * 60
    assert len(np.unique(noisy, axis=0)) == 60


@pytest.mark.parametrize("train", [models.hopfield, models.bgn, models.hamming])
@pytest.mark.parametrize("name", ["net.mp", "net.json"])
def test_a_trained_net_moves_with_its_files(folder, train, name):
    patterns = models.Patterns.of(
        np.random.default_rng(0).choice([-1, 1], (12, 8, 8)), list("abcdefghijkl")
    )
    probes, net = models.with_noise(patterns, 0.3, 3), train(patterns)
    (folder / "here").mkdir()
    mpsim.save(net, f"here/{name}")
    shutil.move("here", "there")
    moved = mpsim.load(f"there/{name}")
    before, after = (
        [(r.outcome, r.match, r.ticks, r.state.tolist()) for r in models.recall(c, probes)]
        for c in (net, moved)
    )
    assert before == after
    assert sum(row[0] == "stored" for row in after) > 10
    assert (moved.meta["labels"], moved.meta["shape"]) == (list("abcdefghijkl"), [8, 8])
