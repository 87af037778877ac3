"""The vector engine serves regular arrays by shifts, and other fibers by its network."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.engines.shared import team, threads
from mpsim.engines.shared.relays import Relayed
from mpsim.engines.vector import benes, plan

TICKS = 8


def arrays(rng, shape, taps, strays=0):
    """An input `x` and two arrays of cells, all of one shape.

    A tap joins two of them at a constant offset. Strays are fibers between random signals.
    """
    net = mpsim.Circuit()
    net.add_cell("clock", threshold=0)  # so that the arrays do not start at a round number
    layers = [net.add_input("x", shape)]
    for name, threshold in (("a", 1), ("b", rng.integers(-1, 3, shape))):
        layers += [net.add_cell(name, shape, threshold=threshold, init=rng.integers(2, size=shape))]
    for source, target, offset, wraps, weight, delay in taps:
        places = np.indices(shape).reshape(2, -1) + np.c_[list(offset)]
        is_inside = wraps | ((places >= 0) & (places < np.c_[list(shape)])).all(axis=0)
        sources = layers[source].ravel()[np.ravel_multi_index(places, shape, "wrap")][is_inside]
        own = {"veto": {"veto": True}, "varied": {"weight": rng.integers(-3, 4, sources.size)}}
        if sources.size:
            targets, own = layers[target].ravel()[is_inside], own.get(weight, {"weight": weight})
            net.connect(sources, targets, each=True, delay=delay, **own)
    if strays:
        ends = (rng.choice(np.ravel(some), strays) for some in (layers, layers[1:]))
        net.connect(*ends, each=True, weight=rng.integers(-2, 3, strays))
    net.add_output("b")
    return net


def assert_agrees(rng, net, shape, watch="*"):
    stimulus = {"x": rng.integers(2, size=(TICKS, *shape))}
    wanted = mpsim.Simulator(net, "reference").run(stimulus, watch=watch).table
    simulator = mpsim.Simulator(net, "vector")
    first = simulator.run({"x": stimulus["x"][:3]}, watch=watch).table
    rest = copy.copy(simulator).run({"x": stimulus["x"][3:]}, watch=watch).table
    assert np.array_equal(np.concatenate([first, rest]), wanted)
    return wanted


taps = st.tuples(
    st.integers(0, 2),
    st.integers(1, 2),
    st.tuples(st.integers(-2, 2), st.integers(-9, 9)),
    st.booleans(),
    st.sampled_from([1, 1, 2, 5, -1, -2, 0.5, "veto", "varied"]),
    st.sampled_from([1, 1, 1, 2, 3]),
)


@settings(max_examples=settings().max_examples // 3)
@given(
    st.sampled_from([(1, 1), (2, 2), (3, 50), (16, 32), (1, 1025), (23, 47)]),
    st.lists(taps, min_size=1, max_size=7),
    st.sampled_from([0, 0, 3, 400]),
    st.sampled_from(["*", "a"]),
)
def test_arrays_give_the_reference_trace(shape, taps, strays, watch):
    rng = np.random.default_rng(0)
    assert_agrees(rng, arrays(rng, shape, taps, strays), shape, watch)


@pytest.mark.parametrize("strays", [0, 2_000])
def test_only_the_irregular_fibers_go_through_the_network(strays):
    rng, shape = np.random.default_rng(1), (30, 41)
    offsets = [(r, c) for r in range(-2, 3) for c in range(-3, 4)]
    taps = [(1, 2, offset, False, int(np.sign(sum(offset))) or "varied", 1) for offset in offsets]
    taps += [(0, 1, (0, 3), True, 1, 3), (2, 1, (1, 0), False, "veto", 2)]
    net = arrays(rng, shape, taps, strays)
    routed = plan.plan_for(Relayed(mpsim.Simulator(net).netlist).netlist).is_routed.sum()
    assert 0.9 * strays <= routed <= 1.2 * strays
    assert 0.2 < assert_agrees(rng, net, shape).mean() < 0.8


@pytest.mark.parametrize("blocks", [1, 2, 3, 4, 5, 7, 11, 17])
def test_the_network_moves_each_bit_to_its_place(blocks):
    places = np.random.default_rng(blocks).permutation(blocks * benes.BLOCK)
    switches = benes.switches(places)
    # One pass for each binary digit of the positions tells every bit from every other.
    for digit in range(places.size.bit_length()):
        bits = np.arange(places.size) >> digit & 1
        words = np.packbits(bits, bitorder="little").view(np.uint64)
        benes.route(words, switches)
        assert np.array_equal(np.unpackbits(words.view(np.uint8), bitorder="little")[places], bits)


@pytest.mark.parametrize("cores", [1, 2])
def test_life_runs_by_shifts_on_one_core_or_two(monkeypatch, cores):
    monkeypatch.setattr(threads, "cores", lambda: cores)
    monkeypatch.setattr(team, "LEAST_CALL", 0)
    monkeypatch.setattr(team, "_LONGEST_REST", 0)
    boards = [np.random.default_rng(2).random((40, 56)) < 0.35]
    for _ in range(1_998):
        near = sum(np.roll(boards[-1], (r, c), (0, 1)) for r in (-1, 0, 1) for c in (-1, 0, 1))
        boards.append((near == 3) | (near == 4) & boards[-1])
    life = mpsim.load(mpsim.examples()["std/life.mp"], {"rows": 40, "columns": 56})
    simulator = mpsim.Simulator(life, "vector", init={"enough": boards[0]})
    assert np.array_equal(simulator.run(ticks=2_000)["board"][1:], boards)
    assert plan.plan_for(simulator.netlist).network == 0


def test_auto_makes_no_plan_for_a_large_random_net_that_is_quiet(monkeypatch):
    """The plan would need more memory than the run."""
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    cells = net.add_cell("m", 200_000, init=np.arange(200_000) < 300)
    net.connect(rng.permutation(cells), cells, each=True)
    net.connect(rng.choice(cells, 800_000), cells.repeat(4), weight=0.001, each=True)
    net.add_output("y", cells[:4])
    monkeypatch.setattr(plan, "plan_for", lambda _: pytest.fail("it made a plan"))
    simulator = mpsim.Simulator(net)
    pieces = simulator.stream({}, 10**9)
    while simulator.tick < 500:
        next(pieces)
    assert simulator.engine == "event"
