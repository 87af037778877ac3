"""Sweeping and branch and bound: against an exhaustive search, and on circuits too large for one."""

import math
import random
from contextlib import contextmanager
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim import limits
from mpsim.proofs.logic import inequalities, lanes, sweeping
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.sampling import Waves
from mpsim.proofs.logic.sums import expanded
from mpsim.proofs.methods import linear, sweep
from tests.generators import random_circuits as rc
from tests.proofs.hard_cases import binarized, disguised
from tests.proofs.oracle import first_difference, mutants, showing

few = settings(max_examples=settings().max_examples // 2)


@st.composite
def cells(draw):
    """A number of inputs, and cells as lists of (literal, weight) with a threshold."""
    inputs, found = draw(st.integers(1, 7)), []
    weights = draw(st.sampled_from([rc.small, st.integers(-50, 50), rc.small | rc.huge]))
    for node in range(inputs + 1, inputs + draw(st.integers(2, 8))):
        terms = draw(st.lists(st.tuples(st.integers(2, 2 * node - 1), weights), min_size=2))
        some = sum(weight for _, weight in terms if draw(st.booleans()))
        found.append((terms, some + draw(st.integers(-1, 1))))
    return inputs, found


def values_of(rules, row):
    values = [0, *row]
    for terms, threshold in rules:
        values.append(int(sum(w for x, w in terms if values[x >> 1] != x & 1) >= threshold))
    return values[1 + len(row) :]


def as_logic(inputs, rules):
    logic = Logic()
    new = [FALSE, *(logic.input() for _ in range(inputs))]
    for terms, threshold in rules:
        new.append(logic.at_least([(new[x >> 1] ^ x & 1, w) for x, w in terms], threshold))
    return logic, new[1 + inputs :]


def result_of(generator):
    try:
        while True:
            next(generator)
    except StopIteration as end:
        return end.value


@few
@given(cells())
def test_sums_as_nodes_and_as_gates_have_the_values_of_their_cells(problem):
    logic, literals = as_logic(*problem)
    rows = lanes.counting(problem[0])
    for model in (logic.model(literals), expanded(logic.model(literals))):
        true = model.evaluate(lanes.known(lanes.to_lanes(rows), len(rows)), len(rows))
        found = lanes.to_rows([true[literal] for literal in model.outputs], len(rows))
        assert found.tolist() == [values_of(problem[1], row) for row in rows.tolist()]


@pytest.mark.parametrize("solver_is_wrong", [False, True])
@few
@given(cells(), st.randoms(use_true_random=False))
def test_branch_and_bound_is_exact_whatever_the_floats_say(solver_is_wrong, problem, rng):
    inputs, rules = problem
    logic, literals = as_logic(inputs, rules)
    wanted = {k: rng.randrange(2) for k in range(len(rules)) if rng.random() < 0.6}
    goal = logic.all(literals[k] ^ 1 ^ bit for k, bit in wanted.items())
    noise = np.random.default_rng(0)

    def nonsense(self, *_):
        return noise.random(self._size + 1), noise.normal(0, 3, len(self._rows))

    def fits(row):
        values = values_of(rules, row)
        return all(values[k] == bit for k, bit in wanted.items())

    with pytest.MonkeyPatch.context() as patch:
        if solver_is_wrong:
            patch.setattr(inequalities.Relaxation, "_solve", nonsense)
        patch.setattr(linear, "_GUESSES", rng.choice([0, 0, 2]))
        found = result_of(linear.branch_and_bound(logic.model([goal]), 0))
    if found is None:
        assert not any(map(fits, product((0, 1), repeat=inputs)))
    else:
        assert fits(found)


@contextmanager
def without_shortcuts():
    """Small nets take the way of large ones: simulation finds nothing, and every cell is wide."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweeping, "EXHAUSTIVE_INPUTS", -1)
        patch.setattr(sweeping, "_WINDOWS", (1, 2))
        patch.setattr(sweeping.Sweeper, "_draw", lambda self: 0)
        patch.setattr(sweep, "_MOST_TO_ENUMERATE", 0)
        patch.setattr(sweep, "_simulate", lambda *_: None)
        patch.setattr(sweep, "is_wide", lambda rule: True)
        yield


@st.composite
def pipelines(draw):
    """Nets without loops, whose paths may take different times. The last cell is the output."""
    numbers = draw(st.sampled_from([rc.small, rc.mild_numbers, rc.exact_numbers]))
    inputs, groups, fibers = {"a": False, "b": False}, [], []
    for k in range(draw(st.integers(1, 3))):
        sources = st.sampled_from([*inputs, *(group[0] for group in groups)])
        weights = st.one_of(numbers, numbers, numbers, st.none())
        fiber = st.tuples(sources, st.just(f"c{k}"), weights, st.sampled_from([1, 1, 2]))
        fibers += (own := draw(st.lists(fiber, min_size=2, max_size=5)))
        threshold = sum(weight or 0 for _, _, weight, _ in own if draw(st.booleans()))
        cell = rc.Cell(
            draw(st.sampled_from(["step", "sign"])), threshold, draw(st.integers(0, 1)), 1
        )
        groups.append((f"c{k}", False, "sync", [cell]))
    return rc.Design(inputs, groups, fibers)


@few
@given(pipelines(), st.data())
def test_two_pipelines_differ_first_where_an_exhaustive_search_says(design, data):
    mutant, watched = data.draw(mutants(design)), design.groups[-1][0]
    wanted = first_difference(design, mutant, watched)
    sides = showing(mutant, watched), showing(design, watched)
    for method in ("sweep", "linear"):
        with without_shortcuts():
            verdict = mpsim.verify(*sides, lag=0, from_tick=0, method=method)
        assert verdict.result == ("proved" if wanted is None else "refuted")
        assert getattr(verdict, "tick", None) == wanted


@pytest.mark.parametrize("has_loop", [False, True])
def test_waves_are_shifted_like_delayed_literals(has_loop):
    logic = Logic()
    late, seen = logic.delayed(x := logic.input(), 3), logic.latch(False)
    logic.next[seen] = logic.or_(x, seen if has_loop else FALSE)
    waves = Waves(logic, [x, late, seen, TRUE, FALSE], 12, math.inf)
    differ = (waves.xor(waves.delayed(x, lag), waves.delayed(late, 0)) for lag in range(6))
    assert list(map(waves.first_tick, differ)) == [0, 1, 2, math.inf, 3, 3]
    assert waves.first_tick(waves.delayed(seen, 4)) == 5
    assert waves.first_tick(waves.delayed(FALSE, 4, before=True)) == 3
    assert waves.first_tick(waves.delayed(TRUE, 99)) == math.inf


def test_the_fewest_flips_that_change_a_wide_cell_are_found_exactly():
    rng = random.Random(0)
    weights = [Fraction(rng.randrange(-(2**70), 2**70), 3) for _ in range(300)]
    best = sum(sorted(weights)[-12:])  # no 12 inputs give more

    def verdict(flips, threshold):
        net = mpsim.parse(f"circuit c {{ input z[300]; cell far threshold {flips + 1}; z -> far }}")
        net.add_cell("h", threshold=threshold)
        net.add_cell("bad")
        net.connect("z", "h", weight=weights)
        net.connect("h", "bad")
        net.connect("far", "bad", veto=True)
        return mpsim.verify_never(net, "bad")

    assert (verdict(11, best).result, verdict(11, best).method) == ("proved", "linear")
    fired = verdict(12, best).inputs
    assert sum(w * fired[f"z[{k}]"][0] for k, w in enumerate(weights)) == best


def test_a_binarized_net_of_two_layers_is_robust_exactly_if_no_single_flip_changes_it():
    results = set()
    for seed in range(4):
        net = binarized([60, 15, 7], 1, seed)
        rows = np.vstack([np.eye(60, dtype=int), np.zeros((5, 60), int)])
        changes = mpsim.run(net, {"z": rows})["bad"][4:].any()
        results.add(result := mpsim.verify_never(net, "bad", from_tick=4, method="linear").result)
        assert result == ("refuted" if changes else "proved")
    assert len(results) == 2


def wide_layer(weights, thresholds):
    net = mpsim.Circuit("layer")
    net.add_input("x", weights.shape[1])
    net.add_cell("h", len(weights), threshold=thresholds)
    net.add_cell("y", threshold=3)
    net.connect_matrix("x", "h", weights)
    net.connect("h", "y")
    net.add_output("y")
    return net


@pytest.mark.parametrize("bits", [3, 17])
def test_with_few_inputs_the_only_firing_input_is_found(bits):
    net, pattern = mpsim.Circuit("lock"), [k % 3 != 2 for k in range(bits)]
    net.add_input("x", bits)
    net.add_cell("open", threshold=sum(pattern))
    net.connect("x", "open", weight=[1 if bit else -1 for bit in pattern])
    verdict = mpsim.verify_never(net, "open", method="sweep")
    assert [values[0] for values in verdict.inputs.values()] == pattern


def test_wide_nets_with_other_weights_are_compared():
    rng = np.random.default_rng(0)
    weights, noise = rng.integers(-3, 4, (5, 200)), rng.integers(-2, 3, (5, 200))
    # The noise adds up to at most 400, so it cannot bridge a gap of 500.
    blurred = 1000 * weights + noise
    spec = wide_layer(weights, 2)
    verdict = mpsim.verify(wide_layer(blurred[::-1], 1500), spec)
    assert (verdict.result, verdict.method) == ("proved", "linear")
    assert isinstance(mpsim.verify(wide_layer(blurred, 2000), spec), mpsim.Refuted)


def test_a_net_with_too_many_gates_is_left_to_the_method_that_needs_none(monkeypatch):
    net = mpsim.parse("""circuit c {
        input z[300]; cell many threshold 150; cell far threshold 100; cell y
        z -> many, far; many, y -> y; far -| y }""")
    monkeypatch.setattr(limits, "GATES", limits.Limit(1_500, "gates"))
    verdict = mpsim.verify_never(net, "y")
    assert (verdict.result, verdict.method) == ("proved", "linear")
    with pytest.raises(mpsim.MpsimError, match="gates"):
        mpsim.verify_never(net, "y", method="pdr")


def test_a_wide_cell_in_a_loop_is_proved_by_induction():
    net = mpsim.parse("""circuit c {
        input z[300]; cell many threshold 150; cell far threshold 100; cell bad
        z -> many, far; many, bad -> bad; far -| bad }""")
    net.connect("z[0]", "many", weight=40)
    assert isinstance(mpsim.verify_never(net, "bad"), mpsim.Proved)
    net.connect("z[1]", "many", weight=11)
    assert mpsim.verify_never(net, "bad").tick == 2


def ripple(bits, carry_weight=-2):
    """An adder that takes a new input at every tick, with a lag of `bits` + 1."""
    return mpsim.parse(f"""circuit ripple {{
        meta lag = {bits + 1}
        input a[{bits}], b[{bits}]; output sum
        cell carry[{bits}] threshold 2; cell sum[{bits}]
        for i in range({bits}) {{
            a[i], b[i] -> carry[i] delay i + 1
            a[i], b[i] -> sum[i] delay {bits + 1}
            carry[i] -> sum[i] weight ({carry_weight} if i == {bits - 1} else -2) delay {bits} - i
            if i > 0 {{
                carry[i - 1] -> carry[i]
                carry[i - 1] -> sum[i] delay {bits + 1} - i
            }}
        }} }}""")


def test_a_long_pipeline_is_compared_with_a_shorter_one_and_the_lag_is_found():
    quick = mpsim.load(mpsim.examples()["std/adders.mp"], {"n": 40}, top="adder")
    verdict = mpsim.verify(quick, disguised(ripple(40)))
    assert (verdict.result, verdict.lag, verdict.method) == ("proved", 2 - 41, "sweep")
    wrong = mpsim.verify(ripple(40, carry_weight=-1), ripple(40))
    assert (wrong.output, wrong.tick, wrong.lag) == ("sum[39]", 41, 0)
