"""Small inputs that other simulators get wrong."""

import numpy as np
import pytest

import mpsim
from tests.helpers import bits, circuit, refusal, run


def test_a_cell_with_threshold_0_fires_unprompted(engine):
    trace = run("input x; cell N threshold 0; x -| N", 6, engine, x="00100")
    assert bits(trace["N"]) == "011011"


def test_back_to_back_pulses_are_not_lost(engine):
    assert bits(run("input x; cell R; x -> R", 5, engine, x="11100")["R"]) == "01110"


@pytest.mark.parametrize("lengths", [[25], [10, 15]])
def test_each_delay_gives_one_firing(engine, lengths):
    net = circuit("input x; output m; cell m[3]; x -> m delays [1, 2, 20]")
    simulator = mpsim.Simulator(net, engine)
    runs = [simulator.run({"x": [k == 0]}, ticks)["m"] for k, ticks in enumerate(lengths)]
    assert np.argwhere(np.concatenate(runs)).tolist() == [[1, 0], [2, 1], [20, 2]]


def test_a_fiber_written_twice_counts_twice(engine):
    body = "input x; cell A threshold 2; x -> A; x -> A"
    assert bits(run(body, 2, engine, x="1")["A"]) == "01"
    assert circuit(body).graph.number_of_edges("x", "A") == 2


def test_a_veto_is_absolute_and_a_negative_weight_is_not(engine):
    body = "input a, b, c, i; cell V, W; a, b, c -> V, W; i -| V; i -> W weight -1"
    trace = run(body, 2, engine, a="1", b="1", c="1", i="1")
    assert (bits(trace["V"]), bits(trace["W"])) == ("00", "01")


@pytest.mark.parametrize(
    ("first", "second", "threshold", "fires"),
    [
        ("0.1", "0.7", "0.8", 1),
        ("1/3", "2/3", "1", 1),
        ("0.1", "0.2", "0.30000000000000004", 0),
        ("2**200", "1", "2**200 + 1", 1),
        ("2**200", "1", "2**200 + 2", 0),
        ("2**53", "1", "2**53 + 1", 1),
        ("1e-299", "1", "1 + 2e-299", 0),
    ],
)
def test_numbers_are_exact(engine, first, second, threshold, fires):
    body = (
        f"input a, b; cell A threshold {threshold}; a -> A weight {first}; b -> A weight {second}"
    )
    assert run(body, 2, engine, a="1", b="1")["A"][1] == fires


def test_a_comparator_of_200_bits(engine):
    body = """
        input a[201], b[201]; cell above threshold 1
        a -> above weights [2**i for i in range(201)]
        b -> above weights [-2**i for i in range(201)]
    """
    a, b = [2**200, 2**200 + 1, 2**200 - 1, 2**200, 1], [2**200, 2**200, 2**200, 2**200 - 1, 0]
    above = run(body, 6, engine, a=a, b=b)["above"]
    assert above[1:].tolist() == [x > y for x, y in zip(a, b, strict=True)]


def hopfield(pattern, order, probe):
    weights = (np.outer(pattern, pattern) - np.eye(len(pattern), dtype=int)).tolist()
    size = len(pattern)
    return circuit(
        f"cell x[{size}] spin order {order} init {probe}; x -> x weights {weights}; output x"
    )


def test_hopfield_settles_only_when_no_cell_would_change(engine):
    net = hopfield([1, 1, -1, -1], "sequential", [1, -1, -1, -1])
    trace = mpsim.Simulator(net, engine).run(until="settled")
    assert trace.stopped
    assert trace["x"].tolist() == [[1, -1, -1, -1], [1, 1, -1, -1], [1, 1, -1, -1]]


def test_synchronous_hopfield_cycles(engine):
    trace = mpsim.Simulator(hopfield([1, -1], "sync", [1, 1]), engine).run(
        ticks=50, until="settled"
    )
    assert not trace.stopped
    assert trace["x"].tolist() == [[1, 1], [-1, -1]] * 25


def test_a_pulse_under_way_is_not_settled(engine):
    simulator = mpsim.Simulator(circuit("input x; output A; cell A; x -> A delay 30"), engine)
    assert simulator.run({"x": "1"}, until="settled")["A"].sum() == 1
    simulator.run({"x": "1"}, 5)
    assert simulator.run(until="settled")["A"].sum() == 1


@pytest.mark.parametrize(
    ("kind", "weight", "tick"), [("linear", "1e100", 4), ("bistable", "1e290", 2)]
)
def test_overflow_names_the_cell_and_the_tick(engine, kind, weight, tick):
    simulator = mpsim.Simulator(circuit(f"cell y {kind} init 1; y -> y weight {weight}"), engine)
    error = refusal(simulator.run, ticks=10)
    assert (error.message, error.place.line) == (f"the value of `y` overflows at tick {tick}", 2)
    assert "reset" in str(refusal(simulator.run, ticks=1))


def test_random_order_draws_every_permutation_equally(engine):
    # Each cell adds 1 to the sum of the others, so their sizes tell the order of a tick.
    body = "cell x[3] linear threshold -1 order random; x -> x weights [[0,1,1],[1,0,1],[1,1,0]]"
    body += "; cell odd threshold 0; odd -| odd, x; output x"
    runs = [
        mpsim.Simulator(circuit(body), engine, seed).run(ticks=1200)["x"][1::2] for seed in (0, 1)
    ]
    orders, counts = np.unique(runs[0], axis=0, return_counts=True)
    assert np.sort(orders).tolist() == [[1, 2, 4]] * 6
    assert 65 < counts.min() <= counts.max() < 135  # 100 each, with a deviation of 9
    assert not np.array_equal(*runs)


@pytest.mark.parametrize(
    ("name", "size", "largest"), [("flip", 77, 9), ("flip", 300, 10**6), ("dense", 600, 9)]
)
def test_the_first_tick_of_a_large_batch_is_a_matrix_product(name, size, largest):
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    weights, vetoes = rng.integers(-largest, largest, (size, size)), rng.permutation(size)[:9]
    x = net.add_cell("x", size, kind="sign")
    net.connect(x.repeat(size), np.tile(x, size), weight=weights.ravel(), each=True)
    net.connect(x[vetoes], x[:9], veto=True, each=True)
    init = rng.integers(rng.integers(-1, 2, size), 2, (101, size))
    wanted = np.where(init @ weights >= 0, 1, -1)
    wanted[:, :9] *= init[:, vetoes] <= 0
    trace = mpsim.Simulator(net, name).run_batch(ticks=2, watch="x", init={"x": init})
    assert np.array_equal(trace["x"][:, 1], wanted)


@pytest.mark.parametrize("kind", ["step", "sign", "spin"])
@pytest.mark.parametrize("order", ["sync", "sequential"])
def test_the_flip_engine_passes_over_no_cell_that_changes(kind, order):
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    x = net.add_cell("x", 101, kind=kind, order=order, init=1)
    weights = np.where(rng.random((101, 101)) < 0.03, rng.integers(-2, 4, (101, 101)), 0)
    net.connect_matrix(x, x, weights + np.eye(101, dtype=int))
    flip, reference = (mpsim.Simulator(net, name) for name in ("flip", "reference"))
    trace = reference.run(ticks=20, watch="x")
    assert flip.run(ticks=20, watch="x") == trace
    assert (trace["x"][2] != trace["x"][1]).any()
