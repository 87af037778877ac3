"""Each learner's netlist, run by the simulator, against its mathematics written out here."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mpsim import models
from mpsim.circuit.kinds import CELL_KINDS
from mpsim.models.learners.backpropagation import Network, Rule, descend
from mpsim.support.jit import summing_kernel
from tests.helpers import refusal

rngs = st.integers(0, 10**6).map(np.random.default_rng)
sizes = st.integers(1, 5)
Samples = models.Samples
PAIRS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
FUNCTIONS = {
    "linear": lambda a: a,
    "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
    "bipolar": lambda a: 2 / (1 + np.exp(-a)) - 1,
}
kinds = st.sampled_from(list(FUNCTIONS))


def outputs(trained, x):
    return models.predict(trained.circuit, x).outputs


def unscaled(rng, rows, columns):
    """Columns of very different sizes, far from 0."""
    return (rng.normal(size=(rows, columns)) + rng.normal(0, 5, columns)) * 10.0 ** rng.integers(
        -3, 4, columns
    )


@given(rngs, sizes, sizes, sizes)
def test_the_correlation_matrix(rng, pairs, inputs, cells):
    keys, recollections, probes = (
        rng.normal(size=s) for s in ((pairs, inputs), (pairs, cells), (3, inputs))
    )
    keys /= np.linalg.norm(keys, axis=1, keepdims=True)
    matrix = 0.5 * sum(np.outer(r, s) for s, r in zip(keys, recollections, strict=True))
    trained = models.correlation(Samples.of(keys, recollections), rate=0.5)
    np.testing.assert_allclose(outputs(trained, probes), probes @ matrix.T, atol=1e-9)
    assert ("not orthogonal" in trained.summary) == (pairs > 1)


@given(rngs, sizes)
def test_orthogonal_keys_of_any_length_recall_exactly(rng, size):
    keys = np.linalg.qr(rng.normal(size=(size, size)))[0] * rng.uniform(0.1, 9, (size, 1))
    recollections = rng.normal(size=(size, 2))
    trained = models.correlation(Samples.of(keys, recollections))
    np.testing.assert_allclose(outputs(trained, keys), recollections, atol=1e-9)
    assert "orthogonal" not in trained.summary


@given(rngs, sizes, st.booleans())
def test_the_perceptron_takes_the_textbooks_steps(rng, size, fixed):
    x, d, w, theta = (
        rng.normal(size=(9, size)),
        np.r_[1, -1, rng.choice([-1, 1], 7)],
        rng.normal(size=size),
        0.3,
    )
    trained = models.perceptron(
        Samples.of(x, d),
        rate=0.2,
        epochs=4,
        weights=list(w),
        threshold=theta,
        fixed_threshold=fixed,
    )
    for row, wanted in [*zip(x, d, strict=True)] * 4:
        error = wanted - (1 if w @ row - theta >= 0 else -1)
        w, theta = w + 0.2 * error * row, theta - 0.2 * error * (not fixed)
    probes = rng.normal(size=(50, size))
    assert (
        outputs(trained, probes)[:, 0].tolist() == np.where(probes @ w - theta >= 0, 1, -1).tolist()
    )


@given(rngs, sizes, st.integers(2, 4))
def test_the_perceptron_converges_on_separable_data(rng, size, classes):
    z = rng.normal(size=(60, size))
    scores = z @ rng.normal(size=(size, classes)) + rng.normal(0, 0.3, classes)
    clear = np.diff(np.sort(scores)[:, -2:])[:, 0] > 0.1
    x, labels = (z * 10.0 ** rng.integers(-3, 4, size) + 7)[clear], scores.argmax(axis=1)[clear]
    assume(len(set(labels)) > 1)
    trained = models.perceptron(Samples.of(x, labels))
    assert trained.failure is None
    assert models.predict(trained.circuit, x).predictions == labels.tolist()


@given(rngs, sizes, st.integers(1, 2), st.booleans())
def test_lms_reaches_least_squares(rng, size, cells, collinear):
    x, d = unscaled(rng, 30, size), unscaled(rng, 30, cells)
    with_bias = np.column_stack([x / x.std(axis=0), np.ones(30)])
    wanted = with_bias @ np.linalg.lstsq(with_bias, d)[0]
    x = np.column_stack([x, 2 * x[:, 0], np.full(30, 0.1)]) if collinear else x
    trained = models.lms(Samples.of(x, d))
    assert trained.failure is None
    np.testing.assert_allclose(outputs(trained, x), wanted, atol=1e-5 * np.abs(d).max())


@given(rngs, sizes, st.booleans())
def test_lms_takes_the_textbooks_steps(rng, size, online):
    x, d = np.column_stack([rng.normal(size=(8, size)), -np.ones(8)]), rng.normal(size=8)
    trained = models.lms(
        Samples.of(x[:, :-1], d), online=online, rate=0.001, epochs=3, raw=True, seed=1
    )
    w, order = np.zeros(size + 1), np.random.default_rng(1)
    for _ in range(3):
        if online:
            for k in order.permutation(8):
                w = w + 0.001 * (d[k] - w @ x[k]) * x[k]
        else:
            w = w + 2 * 0.001 / 8 * sum((d[k] - w @ x[k]) * x[k] for k in range(8))
    np.testing.assert_allclose(outputs(trained, x[:, :-1])[:, 0], x @ w, atol=1e-12)


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("raw", [False, True])
def test_default_rates_do_not_diverge_on_unscaled_data(online, raw):
    rng = np.random.default_rng(0)
    x = unscaled(rng, 50, 4) * 1000
    trained = models.lms(Samples.of(x, x @ [1, 2, 3, 4]), online=online, raw=raw, epochs=500)
    assert trained.failure is None
    assert trained.curve[-1] < trained.curve[0] / 10


def forward(weights, widths, names, x):
    for below, size, name in zip(widths, widths[1:], names, strict=False):
        rows, weights = (
            weights[: size * (below + 1)].reshape(size, -1),
            weights[size * (below + 1) :],
        )
        x = FUNCTIONS[name](x @ rows[:, :-1].T - rows[:, -1])
    return x


def gradient(weights, widths, names, x, d):
    def loss(w):
        return np.sum((d - forward(w, widths, names, x)) ** 2) / 2

    return np.array(
        [(loss(weights + h) - loss(weights - h)) / 2e-6 for h in 1e-6 * np.eye(weights.size)]
    )


def after_steps(weights, widths, names, x, d, rule):
    net = Network.of(widths, [CELL_KINDS[name] for name in names], weights.copy())
    summing_kernel(descend)(net, rule, x, d, np.arange(len(x)), np.empty(len(x)))
    return net.weights


@given(rngs, st.lists(st.tuples(sizes, kinds), min_size=2, max_size=5), st.sampled_from([0.0, 0.9]))
def test_gradients_match_finite_differences(rng, layers, momentum):
    widths, (_, *names) = map(list, zip(*layers, strict=True))
    w = start = rng.uniform(-1, 1, sum((a + 1) * b for a, b in pairwise(widths)))
    x, d, velocity = rng.normal(size=(3, widths[0])), rng.normal(size=(3, widths[-1])), 0
    for row, wanted in zip(x, d, strict=True):
        velocity = momentum * velocity - 0.01 * gradient(w, widths, names, row, wanted)
        w = w + velocity
    np.testing.assert_allclose(
        after_steps(start, widths, names, x, d, Rule(0.01, momentum)), w, atol=1e-7
    )


@pytest.mark.parametrize(("x", "moves"), [(3.0, False), (0.5, True), (-3.0, True)])
def test_clipping_forgives_only_an_output_beyond_its_target(x, moves):
    w = after_steps(
        np.array([1.0, 0]),
        [1, 1],
        ["linear"],
        np.array([[x]]),
        np.ones((1, 1)),
        Rule(0.1, clip=True),
    )
    assert (w.tolist() != [1, 0]) == moves


@settings(max_examples=40)
@given(rngs, st.lists(sizes, max_size=2), kinds, kinds)
def test_the_mlps_netlist_has_the_error_that_training_saw(rng, hidden, activation, output):
    """The scaling of inputs and targets is folded in, or the two would differ."""
    x = unscaled(rng, 20, 3)
    d = np.column_stack([x[:, 0] * 3, np.sin(x[:, 1] / x[:, 1].std()) + 100])
    trained = models.mlp(Samples.of(x, d), hidden, activation=activation, output=output, epochs=50)
    assert trained.failure is None
    y = x
    for name in [n for n in trained.circuit.graph if n != "x"]:
        node, (edge,) = (
            trained.circuit.graph.nodes[name],
            [e for _, _, e in trained.circuit.graph.in_edges(name, data=True)],
        )
        w = np.zeros((node["shape"][0], y.shape[1]))
        w[edge["targets"], edge["sources"]] = edge["weight"]
        y = FUNCTIONS[node["kind"]](y @ w.T - np.asarray(node["threshold"], float))
    np.testing.assert_allclose(outputs(trained, x), y, rtol=1e-7, atol=1e-7)
    assert np.mean((y - d) ** 2) == pytest.approx(min(trained.curve), rel=1e-6)


def test_the_default_mlp_solves_xor_from_any_start():
    for seed in range(20):
        trained = models.mlp(Samples.of(PAIRS, [0, 1, 1, 0]), seed=seed)
        assert models.predict(trained.circuit, PAIRS).predictions == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("train", "settings", "cause"),
    [
        (models.perceptron, {}, "linearly separable"),
        (models.lms, {"goal": 0.01}, "above the goal"),
        (models.mlp, {"hidden": [1], "goal": 0.01}, "local minimum"),
        (models.mlp, {"goal": 1e-9, "epochs": 2}, "epochs ran out"),
        (models.mlp, {"rate": 50}, "diverged"),
        (models.mlp, {"rate": 50, "goal": 0.01, "window": 50}, "diverged"),
    ],
)
def test_failed_training_says_why_and_leaves_a_sound_net(train, settings, cause):
    trained = train(Samples.of(PAIRS, [0, 1, 1, 0]), **settings)
    assert cause in trained.failure
    assert np.isfinite(outputs(trained, PAIRS)).all()


@pytest.mark.parametrize("online", [False, True])
def test_a_diverging_rate_is_named(online):
    assert (
        "the rate 30 is too high"
        in models.lms(Samples.of(PAIRS, [1, 2, 3, 5]), rate=30, online=online).failure
    )


@pytest.mark.parametrize(
    ("name", "train", "least"),
    [
        ("iris", models.perceptron, 0.9),
        ("iris", models.lms, 0.78),
        ("iris", models.mlp, 0.92),
        ("sonar", models.perceptron, 0.68),
        ("sonar", models.lms, 0.68),
        ("sonar", models.mlp, 0.76),
    ],
)
def test_the_defaults_work_on_raw_data(corpus, name, train, least):
    """The bounds are a little under what linear and small nets are known to reach on these sets."""
    samples = models.read_samples(corpus / "data" / f"{name}.csv")
    shares = (models.split(samples, 0.25, seed) for seed in range(5))
    assert np.mean([models.predict(train(a).circuit, b).accuracy for a, b in shares]) > least


def test_the_holdout_is_stratified_and_seeded():
    samples = Samples.of(np.arange(100)[:, None], ["a"] * 80 + ["b"] * 20)
    kept, held = models.split(samples, 0.25, 1)
    assert held.targets[:, 0].tolist() == ["a"] * 20 + ["b"] * 5
    assert sorted([*kept.inputs[:, 0], *held.inputs[:, 0]]) == list(range(100))
    assert [
        np.array_equal(held.inputs, models.split(samples, 0.25, s)[1].inputs) for s in (1, 2)
    ] == [True, False]


def is_inside(polygon, point):
    """By the parity of the sides that a ray to the right crosses."""
    x, y = point
    sides = pairwise([*polygon, polygon[0]])
    return (
        sum(
            (p[1] > y) != (q[1] > y) and x < p[0] + (y - p[1]) * (q[0] - p[0]) / (q[1] - p[1])
            for p, q in sides
        )
        % 2
        == 1
    )


@given(rngs, st.lists(st.integers(4, 9), min_size=1, max_size=3))
def test_regions(rng, corner_counts):
    polygons = []
    for count in corner_counts:  # stars, which are seldom convex
        angles = (
            (np.arange(count) + rng.uniform(0, 0.9, count))
            * 2
            * np.pi
            / count
            * rng.choice([-1, 1])
        )
        polygons.append(
            rng.uniform(0.2, 2, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
            + rng.normal(size=2)
        )
    points = rng.normal(size=(60, 2))
    wanted = [int(any(is_inside(polygon, point) for polygon in polygons)) for point in points]
    assert models.predict(models.regions(polygons), points).predictions == wanted


def test_a_convex_region_takes_two_layers_and_includes_its_edge():
    net = models.regions([[(0, 0), (1, 0), (2, 0), (2, 2), (0, 2), (0, 0)]])
    assert (net.cell_count, models.predict(net, [[2, 1], [0, 0], [2.001, 1]]).predictions) == (
        5,
        [1, 1, 0],
    )
    assert "cross" in str(refusal(models.regions, [[(0, 0), (1, 1), (1, 0), (0, 1)]]))
    assert "no area" in str(refusal(models.regions, [[(0, 0), (1, 1), (2, 2)]]))


@pytest.mark.parametrize("hidden", [None, []])
def test_the_default_mlp_learns_many_alike_classes(hidden):
    rng = np.random.default_rng(0)
    rows = np.repeat(rng.integers(2, size=(26, 32)), 8, axis=1)
    samples = models.Samples.of(rows, [f"c{k}" for k in range(26)])
    trained = models.mlp(samples, hidden)
    assert (trained.failure, models.predict(trained.circuit, samples).accuracy) == (None, 1)
    assert "`.circuit`" in str(refusal(models.predict, trained, samples))
