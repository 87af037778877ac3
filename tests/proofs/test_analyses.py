"""Truth tables, extracted machines and attractors."""

import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim import models
from tests import random_circuits as rc
from tests.helpers import EXAMPLES, SCALER, circuit, refusal
from tests.proofs.test_methods import as_machine, showing, tick

small_designs = rc.designs(orders=("sync", "sequential"), delays=(1, 1, 1, 1, 2)).filter(
    lambda design: len(design.cells()) <= 4 and len(design.inputs) <= 2
)


def test_a_truth_table(cli, write):
    assert cli("table", EXAMPLES["std/gates.mp"]).out.splitlines() == [
        "a[0] a[1] | y",
        "   0    0 | 0",
        "   0    1 | 1",
        "   1    0 | 1",
        "   1    1 | 0",
    ]
    write(
        "c.mp",
        "circuit c { input a; output y; cell N threshold 0; cell y; N -> y delay 9; a -| y }",
    )
    assert cli("table", "c.mp", "--format", "csv").out == "a,y\n0,1\n1,0\n"
    assert json.loads(cli("table", "c.mp", "--format", "json").out) == {
        "inputs": {"a": [0, 1]},
        "outputs": {"y": [1, 0]},
    }


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("input a; output y; cell y, L; a, L -> L -> y", "`L` is in a loop"),
        ("input x[25]; output y; cell y; x -> y", "25 inputs"),
        ("input x real; output y = x", "`real`"),
    ],
)
def test_circuits_without_a_truth_table(body, cause):
    assert cause in str(refusal(mpsim.truth_table, circuit(body)))


@pytest.mark.parametrize(
    ("name", "settings", "states"),
    [
        ("basics/memory.mp", {}, 4),
        ("basics/memory.mp", {"lag": 2}, 1),
        ("basics/scaler.mp", {"lag": 1}, 2),
        ("machines/trailing_edge.mp", {"lag": 2, "symbols": True}, 3),  # Q3 is Q0 again
        ("machines/divisible.mp", {"lag": 2, "symbols": True}, 3),
    ],
)
def test_the_smallest_machines(name, settings, states):
    net = mpsim.load(EXAMPLES[name])
    machine = as_machine(mpsim.machine_source(mpsim.extract(net, **settings)))
    assert len(machine.states) == states
    assert isinstance(mpsim.verify(net, machine, lag=settings.get("lag", 0)), mpsim.Proved)


def test_extract_on_the_command_line(cli):
    assert cli("extract", SCALER, "-o", "m.mp").code == cli("verify", SCALER, "m.mp").code == 0
    assert "at most 1" in cli("extract", SCALER, "--lag", 2).err
    assert "`s_X`" in cli("extract", SCALER, "--symbols").err
    assert "can be -1" in str(refusal(mpsim.extract, circuit("output y; cell y sign threshold 1")))


@given(
    small_designs.filter(lambda design: design.groups[0][3][0].kind == "step"), st.integers(0, 1)
)
def test_an_extracted_machine_behaves_as_its_circuit_and_no_smaller_one_does(design, lag):
    watched = next(iter(design.cells()))
    net = showing(design, watched)
    machine = as_machine(mpsim.machine_source(mpsim.extract(net, lag=lag)))
    assert isinstance(mpsim.verify(net, machine, lag=lag), mpsim.Proved)
    if lag == 0:
        letters, states, moves = list(product((0, 1), repeat=len(design.inputs))), [None], {}
        for state in states:
            moves[state] = [tick(design, state, letter) for letter in letters]
            states += [new for new in dict.fromkeys(moves[state]) if new not in states]
        kind = dict.fromkeys(states, 0)
        for _ in range(len(machine.states) + 1):
            keys = {
                s: tuple((dict(new[0])[watched], kind[new]) for new in moves[s]) for s in states
            }
            kind = {s: list(keys.values()).index(keys[s]) for s in states}
        assert len(machine.states) == len(set(kind.values()))


@given(small_designs, st.data())
def test_attractors_by_following_every_start(design, data):
    held = data.draw(st.tuples(*[st.integers(0, 1)] * len(design.inputs)))
    cells, inputs = design.cells(), tuple(zip(design.inputs, held, strict=True))
    slow = [name for name in cells if any(f[0] == name and f[3] == 2 for f in design.fibers)]

    def following(state):
        past = (
            inputs + tuple(zip(cells, state, strict=False)),
            inputs + tuple(zip(slow, state[len(cells) :], strict=True)),
        )
        now, before = map(dict, tick(design, past, held))
        return tuple([now[name] for name in cells] + [before[name] for name in slow])

    basins = Counter()
    for state in product(
        *([0, 1] if cells[name].kind == "step" else [-1, 1] for name in [*cells, *slow])
    ):
        path = [state]
        while (state := following(state)) not in path:
            path.append(state)
        cycle = path[path.index(state) :]
        basins[tuple(cycle[cycle.index(min(cycle)) :] + cycle[: cycle.index(min(cycle))])] += 1
    found = mpsim.attractors(design.build(), dict(inputs))
    assert found.cells == [*cells, *(f"{name}(t-1)" for name in slow)]
    assert {tuple(map(tuple, a.states)): a.basin for a in found.attractors} == basins
    sampled = mpsim.attractors(design.build(), dict(inputs), sample=20)
    assert {tuple(map(tuple, a.states)) for a in sampled.attractors} <= basins.keys()
    assert sum(a.basin for a in sampled.attractors) == 20


def test_attractors_on_the_command_line(cli, write):
    write(
        "c.mp",
        "circuit c { input x[25]; part p = latch; p.on = 1; cell y threshold 13; x -> y }\ncircuit latch { input on; cell A threshold 2; on, A -> A }",
    )
    found = json.loads(
        cli("attractors", "c.mp", "--top", "c", "-i", f"x={2**13 - 1}", "--format", "json").out
    )
    assert (found["cells"], found["attractors"]) == (
        ["y", "p.A"],
        [{"states": [[1, 0]], "basin": 2}, {"states": [[1, 1]], "basin": 2}],
    )
    assert "cycle of 2, basin 8" in cli("attractors", SCALER, "-i", "s=1").out


def test_past_the_limit_it_says_so_and_can_sample(cli):
    pattern = np.random.default_rng(0).choice([-1, 1], 49)
    mpsim.save(models.hopfield([pattern]), "net.mp")
    result = cli("attractors", "net.mp")
    assert (result.code, "--sample" in result.err) == (3, True)
    found = json.loads(cli("attractors", "net.mp", "--sample", 100, "--format", "json").out)
    assert sorted(a["states"][0] for a in found["attractors"]) == sorted(
        [pattern.tolist(), (-pattern).tolist()]
    )
