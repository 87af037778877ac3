"""`verify`, `extract` and `attractors` on `integrate` cells, against exhaustive search."""

import json
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import mpsim
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.sums import Sums
from tests.generators import random_integrators as ri
from tests.helpers import circuit, refusal

LETTERS = [{"a": a, "b": b} for a, b in product((0, 1), repeat=2)]
JOBS = {
    "`verify`": lambda net: mpsim.verify(net, net),
    "`extract`": mpsim.extract,
    "`attractors`": mpsim.attractors,
    "Verilog": mpsim.to_verilog,
}


def key(state):
    return frozenset((name, value) for name, value in state.items() if value)


def first_difference(one, other):
    """The first tick at which some input makes their cells `x` differ, or None."""
    layer, seen, tick = [(one.start(), other.start())], set(), 0
    while layer:
        if any(p["x"] != q["x"] for p, q in layer):
            return tick
        later = ((one.tick(p, x), other.tick(q, x)) for p, q in layer for x in LETTERS)
        new = {(key(p), key(q)): (p, q) for p, q in later}
        layer, tick = [pair for k, pair in new.items() if k not in seen], tick + 1
        seen |= new.keys()
    return None


@ri.few
@given(st.data(), ri.bounded_nets(most=2), st.sampled_from(["auto", "induction", "pdr"]))
def test_verify_agrees_with_a_search_of_all_states(data, net, method):
    changed = data.draw(st.sampled_from(["threshold", "floor", "reset", "bias"]))
    cell = net.cells["x"] | {changed: data.draw(ri.numbers)}
    other = net._replace(cells=net.cells | {"x": cell})
    assume(ri.is_bounded(other))
    verdict = mpsim.verify(net.build("x"), other.build("x"), lag=0, method=method)
    tick = first_difference(net, other)
    assert verdict.result == ("proved" if tick is None else "refuted")
    assert tick is None or verdict.tick == tick


@ri.few
@given(ri.bounded_nets(), ri.stimuli(20))
def test_the_extracted_machine_answers_like_the_definition(net, stimulus):
    machine = mpsim.extract(net.build("x"))
    state, wanted = net.start(), []
    for a, b in zip(stimulus["a"], stimulus["b"], strict=True):
        wanted.append(state["x"])
        state = net.tick(state, {"a": a, "b": b})
    trace = mpsim.Simulator(mpsim.canonical_net(machine), "reference").run(stimulus, 22)
    assert trace["out0"].tolist()[2:] == wanted


@ri.few
@given(ri.bounded_nets(most=2), st.sampled_from(LETTERS))
def test_attractors_agree_with_the_definition(net, held):
    built = net.build()
    found = mpsim.attractors(built, held)
    assume(found.starts < 3_000)
    past = {f"{name}(t-1)": value for name, value in held.items()}

    def following(row):
        new = net.tick(dict(zip(found.cells, row, strict=True)) | past, held)
        assert all(name in found.cells or not new[name] for name in new if "." in name)
        return tuple(new[name] for name in found.cells)

    rows = list(map(tuple, found.graph.states.tolist()))
    successor = {row: following(row) for row in rows}
    assert [rows[k] for k in found.graph.successors] == list(successor.values())
    signs = [k for k, name in enumerate(found.cells) if name in found.signs]
    starts = [row for row in rows if all(row[k] for k in signs)]
    assert len(starts) == found.starts
    basins = Counter()
    for row in starts:
        path = {}
        while row not in path:
            path[row], row = len(path), successor[row]
        basins[frozenset(list(path)[path[row] :])] += 1

    def cycles(landscape):
        return {frozenset(map(tuple, a.states)): a.basin for a in landscape.attractors}

    assert cycles(found) == basins
    assert cycles(mpsim.attractors(built, held, sample=5)).keys() <= basins.keys()
    short = cycles(mpsim.attractors(built, held, period=4)).keys()
    assert {cycle for cycle in basins if len(cycle) <= 4} <= short
    # A cycle in which a veto keeps a sign at 0 may have no start that leads to it.
    assert all(cycle in basins or any(0 in row for row in cycle) for cycle in short)
    assert all({following(row) for row in cycle} == cycle for cycle in short)
    if not signs:
        assert short <= basins.keys()


@given(ri.integrators(floored=False), ri.numbers, ri.numbers)
def test_a_cell_is_refused_exactly_if_its_potential_has_no_bound(cell, first, second):
    net = ri.Net({"x": cell}, [("a", "x", first, 1), ("b", "x", second, 1)])
    states, seen = [net.start()], set()
    for state in states:  # the loop appends to this list
        if key(state) not in seen and abs(state.get("x.v", 0)) < 20:
            seen.add(key(state))
            new = (net.tick(state, letter) for letter in LETTERS)
            states += ({k: v for k, v in state.items() if "(" not in k} for state in new)
    assert ri.is_bounded(net) == all(abs(state.get("x.v", 0)) < 20 for state in states)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(-40, 40)), max_size=5), st.integers(0, 6))
def test_a_sum_in_binary(terms, width):
    logic = Logic()
    assert [FALSE, TRUE, logic.input(), logic.input(), logic.input()] == [0, 1, 2, 4, 6]
    model = logic.model(Sums(logic).binary(terms, width))
    for row in product((0, 1), repeat=3):
        total = sum(weight * ((0, *row)[x >> 1] ^ x & 1) for x, weight in terms)
        assert [bit for (bit,) in model.run([row])] == [total >> k & 1 for k in range(width)]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("integrate; a -> n weight -1", ["fall without limit", "`floor`"]),
        ("integrate bias -1", ["fall without limit", "`floor`"]),
        ("integrate threshold 2 subtract; a -> n weight 3", ["`subtract`", "`threshold 3`"]),
        ("integrate bias 1 prompted", ["rise without limit", "leaving out `prompted`"]),
        ("integrate leak 1/2 floor 0", ["`leak 0` or `leak 1`"]),
        ("error 0.1", ["`error`", "noise"]),
        ("temperature T; cell T linear", ["`temperature`", "noise"]),
    ],
)
def test_refusals_name_the_cell_and_the_setting(job, cell, words):
    error = refusal(JOBS[job], circuit(f"input a; output n\ncell n {cell}"))
    assert all(word in str(error) for word in ["`n`", job, *words])
    assert error.place.line == 3


def test_an_ordered_array_passes_a_spike_on_within_a_tick():
    chain = "input a; output y = n[1]; cell n[2] integrate threshold 2 order sequential"
    quarter = "input a; output y; cell y integrate threshold 4; a -> y"
    verdict = mpsim.verify(circuit(f"{chain}; a -> n[0] -> n[1]"), circuit(quarter))
    assert (verdict.result, verdict.lag) == ("proved", 0)


def test_a_potential_may_need_more_than_64_bits():
    body = "input a; output n; cell n integrate threshold {} floor 0; a -> n weight {}"
    wide = circuit(body.format(3, 1) + "; n -> n weight -1e-30")
    assert mpsim.verify(wide, circuit(body.format(3, 1)), lag=0).tick == 6
    (cycle,) = mpsim.attractors(wide, {"a": 1}, sample=3).attractors
    assert [v for _, v in cycle.states] == [*(k - Fraction(1, 10**30) for k in (1, 2, 3)), 0]


def test_the_forms_of_a_landscape_show_potentials(cli, write):
    write("c.mp", "circuit c { output n; cell n integrate bias 1/3 refractory 1 }")
    text = cli("attractors", "c.mp").out
    assert "1 attractor from 12 starts" in text
    assert text.endswith("  (none)\n  n.v=1/3\n  n.v=2/3\n  n n.rest=1\n")
    found = json.loads(cli("attractors", "c.mp", "--period", 4, "--format", "json").out)
    assert found["cells"] == ["n", "n.v", "n.rest"]
    assert found["attractors"][0]["states"] == [[0, 0, 0], [0, "1/3", 0], [0, "2/3", 0], [1, 0, 1]]
    assert "1,4,12,1,0,1/3,0" in cli("attractors", "c.mp", "--format", "csv").out


def test_too_many_potentials_are_out_of_reach():
    net = circuit("cell n integrate threshold 10_000_000 bias 1")
    assert "over 2**24 states" in str(refusal(mpsim.attractors, net))
    assert mpsim.attractors(net, period=3).attractors == []


def test_a_stuck_cell_has_no_potential():
    net = circuit("cell n, m integrate threshold 2; n -> m")
    found = mpsim.attractors(net, stuck={"n": 1})
    assert (found.cells, found.attractors[0].states) == (["m", "m.v"], [[0, 1], [1, 0]])
