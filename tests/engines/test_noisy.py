"""The noisy engine agrees with the reference, draw for draw."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.engines.noisy import decisions, engine, lanes
from mpsim.support.jit import kernel
from tests.generators import random_circuits as rc
from tests.helpers import circuit, refusal

TICKS = 10
# The last weight has too many digits for exact sums in float64, and makes ties that need them.
WIDE = st.sampled_from([-1, 0, 1, 2]).map(lambda k: k * rc.Fraction("0.12345678901234568"))
TEMPERATURES = st.sampled_from([0, -1, 1e-40, 0.1, 0.7, 2.5, 40.0, 1e30])
SCHEDULES = st.sampled_from(["given", "cooling", "follower"])
EXAMPLES = max(40, settings().max_examples // 4)


@st.composite
def noisy_circuits(draw):
    numbers = draw(st.sampled_from([rc.small, rc.mild_numbers, rc.NARROW, WIDE]))
    orders = draw(st.sampled_from([("sync", "sequential"), ("sync", "sequential", "random")]))
    design, net = draw(rc.designs(orders=orders, numbers=numbers, delays=(1,))), mpsim.Circuit()
    net.add_input("given", real=True)
    net.add_cell("cooling", kind="linear", init=3, threshold=0.3)  # it ends below 0
    for name in design.inputs:
        net.add_input(name)
    for name, is_array, order, cells in design.groups:
        kind, threshold, init, _ = map(list, zip(*cells, strict=True))
        each = {"min_size": len(cells), "max_size": len(cells)}
        net.add_cell(
            name,
            len(cells) if is_array else (),
            kind=kind[0],
            threshold=threshold,
            init=init,
            order=order,
            temperature=draw(SCHEDULES | st.lists(TEMPERATURES, **each)),
            error=draw(st.lists(st.sampled_from([0, 0, 0.3, 1]), **each)),
        )
    kind = draw(st.sampled_from(rc.GRADED[:2]))  # the others could round differently
    net.add_cell("follower", kind=kind, threshold=-0.5)
    net.connect("cooling", "cooling", weight=0.7)
    net.connect(["given", "g0", "in0"], "follower", weight=0.25)
    for source, target, weight, _ in design.fibers:
        net.connect(source, target, weight=1 if weight is None else weight, veto=weight is None)
    return net


def stimulus_for(net, seed, *front):
    rng, shape = np.random.default_rng(seed), (*front, TICKS)
    bits = {name: rng.integers(2, size=shape) for name in net.inputs}
    return bits | {"given": rng.choice([-1, 0, 1e-50, 0.4, 3, 1e40], shape)}


@settings(max_examples=2 * EXAMPLES)
@given(noisy_circuits(), st.integers(0, 99), st.lists(st.integers(0, TICKS), max_size=2))
def test_one_stream_in_one_run_or_several(net, seed, cuts):
    stimulus, simulator = stimulus_for(net, seed), mpsim.Simulator(net, "noisy", seed)
    pieces = [
        simulator.run({name: row[a:b] for name, row in stimulus.items()}, b - a, "*").table
        for a, b in itertools.pairwise([0, *sorted(cuts), TICKS])
    ]
    assert simulator.engine == "noisy"
    wanted = mpsim.Simulator(net, "reference", seed).run(stimulus, watch="*")
    assert np.array_equal(np.concatenate(pieces), wanted.table)


@settings(max_examples=EXAMPLES)
@given(
    noisy_circuits(), st.sampled_from([2, 7, 34]), st.sampled_from([0, 2**32 - 34]), st.booleans()
)
def test_a_batch_whole_or_in_small_parts(net, count, first, in_parts):
    stimulus, streams = stimulus_for(net, 0, count), range(first, first + count)
    init = {"cooling": np.linspace(0, 4, count)}
    simulators = [mpsim.Simulator(net, name, 3) for name in ("noisy", "reference")]
    with pytest.MonkeyPatch.context() as patch:
        if in_parts:
            patch.setattr(engine, "_PART_ENTRIES", 1)
            patch.setattr(engine, "_BLOCK_ENTRIES", 700)
            patch.setattr(engine.threads, "cores", lambda: 1)
        ours, theirs = (s.run_batch(stimulus, TICKS, "*", init, streams) for s in simulators)
    assert simulators[0].engine == "noisy"
    assert np.array_equal(ours.table, theirs.table)


def random_net(size, share, weights, order, temperature=3.0):
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    matrix = (
        rng.integers(-3, 4, (size, size)) if weights == "whole" else rng.normal(size=(size, size))
    )
    net.add_cell("x", size, kind="spin", order=order, temperature=temperature, error=0.01)
    net.connect_matrix("x", "x", matrix * (rng.random((size, size)) < share))
    net.connect("x[0]", [f"x[{k}]" for k in range(size // 2, size)], veto=True)
    net.add_output("x")
    return net


@pytest.mark.parametrize("order", ["sync", "sequential", "random"])
@pytest.mark.parametrize(("share", "weights"), [(1, "whole"), (0.05, "whole"), (0.4, "floats")])
def test_larger_nets_sparse_and_dense(order, share, weights):
    net = random_net(45, share, weights, order)
    wanted = mpsim.Simulator(net, "reference").run_batch(ticks=6, streams=2).table
    for streams in (2, 40):
        simulator = mpsim.Simulator(net, "noisy")
        assert np.array_equal(simulator.run_batch(ticks=6, streams=streams).table[:2], wanted)
        assert simulator.engine == "noisy"


@pytest.mark.parametrize("weights", ["whole", "floats"])
def test_a_million_draws_with_their_close_calls_agree_with_the_event_engine(weights):
    net = random_net(200, 0.03, weights, "sequential")
    wanted = mpsim.Simulator(net, "event").run_batch(ticks=700, streams=8).table
    for streams in (4, 8):
        found = mpsim.Simulator(net, "noisy").run_batch(ticks=700, streams=streams)
        assert np.array_equal(found.table, wanted[:streams])


def _logits(drawn, found):
    for at in range(0, len(drawn), lanes.LANES):
        lanes.store(found, at, decisions.logit(lanes.load(drawn, at)))


def test_the_quick_logit_is_well_within_its_margin():
    ends, spread = np.arange(2**14), np.random.default_rng(0).integers(2**31, size=2**18)
    drawn = np.concatenate([ends, 2**31 - 1 - ends, spread, spread >> 10]).astype(np.uint32)
    found = np.zeros(drawn.size, np.float32)
    kernel(_logits)(drawn, found)
    share = (drawn + 0.5) / 2**31
    assert np.abs(found - np.log(share / (1 - share))).max() < decisions.MARGIN / 4


def test_auto_takes_it_at_once_for_many_noisy_cells():
    simulator = mpsim.Simulator(circuit("output a; cell a[2000] spin temperature 1"))
    next(simulator.stream(ticks=1_000))
    assert simulator.engine == "noisy"


def test_auto_takes_it_for_long_noisy_runs_only():
    net = random_net(200, 0.03, "whole", "sequential")
    simulator = mpsim.Simulator(net)
    trace = simulator.run(ticks=20_000)
    assert simulator.engine == "noisy"
    assert trace == mpsim.Simulator(net, "event").run(ticks=20_000)
    simulator.run_batch(ticks=50, streams=64)
    assert simulator.engine == "noisy"
    quiet = mpsim.Simulator(circuit("output a; cell a error 0.1; cell rest[5000]"))
    quiet.run_batch(ticks=50, streams=64)
    assert quiet.engine == "event"


@pytest.mark.parametrize("streams", [1, 8])
def test_an_overflow_names_its_cell_and_tick(streams):
    net = circuit("output x; cell x temperature T; cell T linear init 1; T -> T weight 1e100")
    error = refusal(mpsim.Simulator(net, "noisy").run_batch, ticks=9, streams=streams)
    assert error.message == "the value of `T` overflows at tick 4"


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("x -> x delay 2", "a delay above 1"),
        ("T -> x", "a fiber from a graded signal"),
        ("T -| x", "a fiber from a graded signal"),
        ("x -| T", "a veto on a graded cell"),
        ("cell g[2] linear order sequential", "an update order for graded cells"),
        ("x -> x weight 2 ** 70 + 1", "this large"),
    ],
)
def test_what_it_cannot_run_is_named(more, reason):
    net = circuit(f"cell x temperature T; cell T linear; {more}")
    assert reason in refusal(mpsim.Simulator, net, "noisy").message
