"""Attractors: by trying the states, by period, and as text and tables."""

import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim import models
from tests.generators import random_circuits as rc
from tests.helpers import EXAMPLES, SCALER, circuit, refusal

YEAST = EXAMPLES["models/yeast.mp"]
few = settings(max_examples=settings().max_examples // 2)


class Exhaustive:
    """Every state of a random design, and its successor by the language's definition of a tick."""

    def __init__(self, design, held):
        self.design, self.held = design, held
        self.free = [name for name in design.cells() if name not in held]
        self.columns = [(name, 0) for name in self.free]
        for name in self.free:
            longest = max((f[3] for f in design.fibers if f[0] == name), default=1)
            self.columns += [(name, age) for age in range(1, longest)]

    def states(self, with_vetoed):
        vetoes = [f for f in self.design.fibers if f[2] is None and self.held.get(f[0], 1) > 0]
        vetoed = {f[1] for f in vetoes if with_vetoed}
        cells = self.design.cells()
        return product(
            *(
                [0, 1] if cells[name].kind == "step" else [-1, 1] + [0] * (name in vetoed)
                for name, _ in self.columns
            )
        )

    def following(self, state):
        values = {(name, 9 - age): x for (name, age), x in zip(self.columns, state, strict=True)}

        def value(name, tick):
            return self.held[name] if name in self.held else values[name, tick]

        for name in self.free:
            values[name, 10] = rc.next_value(self.design, name, 10, value)[0]
        return tuple(values[name, 10 - age] for name, age in self.columns)

    def basins(self, with_vetoed=False):
        found, successors = Counter(), {}
        for state in self.states(with_vetoed):
            path = []
            while state not in path:
                path.append(state)
                if state not in successors:
                    successors[state] = self.following(state)
                state = successors[state]
            cycle = path[path.index(state) :]
            first = cycle.index(min(cycle))
            found[tuple(cycle[first:] + cycle[:first])] += 1
        return found

    def attractors(self, **options):
        inputs = {name: self.held[name] for name in self.design.inputs}
        stuck = {name: value for name, value in self.held.items() if name not in inputs}
        found = mpsim.attractors(self.design.build(), inputs, stuck=stuck, **options)
        assert found.cells == [f"{name}(t-{age})" if age else name for name, age in self.columns]
        return [(tuple(map(tuple, a.states)), a.basin) for a in found.attractors]


@st.composite
def searches(draw):
    designs = rc.designs(orders=("sync", "sequential"), delays=(1, 1, 1, 1, 2, 3))
    design = draw(designs.filter(lambda design: len(design.cells()) <= 5))
    held = {name: draw(st.integers(0, 1)) for name in design.inputs}
    for name in draw(st.lists(st.sampled_from(list(design.cells())), max_size=1)):
        held[name] = draw(st.integers(0 if design.cells()[name].kind == "step" else -1, 1))
    return Exhaustive(design, held)


small_searches = searches().filter(lambda search: len(search.columns) <= 7)


@few
@given(small_searches)
def test_basins_are_those_of_an_exhaustive_search(search):
    basins = search.basins()
    assert dict(search.attractors()) == basins
    sampled = dict(search.attractors(sample=20))
    assert sampled.keys() <= basins.keys()
    assert sum(sampled.values()) == 20


@few
@given(small_searches, st.sampled_from([1, 2, 3, 6, 200]))
def test_the_list_by_period_is_that_of_an_exhaustive_search(search, period):
    cycles = sorted(search.basins(with_vetoed=True), key=lambda cycle: (len(cycle), cycle))
    wanted = [(cycle, None) for cycle in cycles if len(cycle) <= period]
    assert search.attractors(period=period) == wanted


def ring(size):
    return circuit(f"cell m[{size}]; for i in range({size}) {{ m[i] -> m[(i + 1) % {size}] }}")


@pytest.mark.parametrize("net", [ring(60), circuit("cell m; m -> m delay 60")])
def test_the_cycles_of_a_ring_are_the_necklaces(net):
    # Moreau's count of the aperiodic binary necklaces, for each length that divides 60.
    periods = Counter(len(a.states) for a in mpsim.attractors(net, period=10).attractors)
    assert periods == {1: 2, 2: 1, 3: 2, 4: 3, 5: 6, 6: 9, 10: 99}


@pytest.mark.parametrize("value", [-1, 0, 1])
def test_a_stuck_sign_has_only_its_own_value(value):
    net = circuit("cell s spin; cell copy spin; s -> copy")
    found = mpsim.attractors(net, stuck={"s": value}, period=2)
    assert [a.states for a in found.attractors] == ([[[value]]] if value else [[[-1]], [[1]]])


def test_a_difference_that_floats_cannot_hold_decides():
    def fixed_points(threshold):
        net = circuit(f"cell a threshold {threshold}; a -> a weight 2**70; a -> a weight 1/3")
        return [a.states for a in mpsim.attractors(net, period=1).attractors]

    assert fixed_points("2**70 + 1/3") == [[[0]], [[1]]]
    assert fixed_points("2**70 + 1/2") == [[[0]]]


def test_the_search_stops_at_its_limits(cli, write):
    write("c.mp", "circuit c { cell m[14]; m -> m each }")
    result = cli("attractors", "c.mp", "--period", 1)
    assert (result.code, result.out) == (3, "")
    assert "more than 10,000 attractors" in result.err
    assert len(mpsim.attractors(ring(60), period=3, limit=5).attractors) == 5
    error = str(refusal(mpsim.attractors, ring(60), period=3, limit=4))
    assert "more than 4" in error
    assert "`period=2`" in error
    assert cli("attractors", "c.mp", "--period", 1, "--timeout", 1e-9).code == 3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--period 0", "at least 1"),
        ("--period 1 --sample 5", "not both"),
        ("--period 1 --timeout 0", "above 0"),
        ("--stuck Cdh=0", "did you mean `Cdh1`"),
        ("--stuck Cdh1=2", "0 or 1"),
    ],
)
def test_bad_options(cli, words, cause):
    result = cli("attractors", YEAST, *words.split())
    assert result.code == 2
    assert cause in result.err


def test_the_yeast_cell_cycle_has_the_fixed_points_of_the_paper():
    table_1 = {
        "Cdh1 Sic1": 1764,
        "SBF Cln1_2": 151,
        "MBF Cdh1 Sic1": 109,
        "Sic1": 9,
        "MBF Sic1": 7,
        "(none)": 7,
        "Cdh1": 1,
    }
    found = mpsim.attractors(net := mpsim.load(YEAST))
    assert (len(found.cells), found.starts) == (11, 2048)
    assert {found.describe(*a.states): a.basin for a in found.attractors} == table_1
    by_period = mpsim.attractors(net, period=10**6)
    assert sorted(found.describe(*a.states) for a in by_period.attractors) == sorted(table_1)


def test_text_names_the_cells_that_fire_and_gives_the_signs(cli, write):
    cells = "cell on threshold 0; cell off; cell s sign threshold 1; cell z sign; on -| z"
    write("c.mp", f"circuit c {{ {cells}; cell x[5] sign threshold [1, 0, 0, 1, 0] }}")
    lines = cli("attractors", "c.mp").out.splitlines()
    assert lines[1:] == ["fixed point, basin 512 (100.0%)", "  on s=-1 z=0 x[0:5]=-++-+"]
    stuck = cli("attractors", "c.mp", "--period", 1, "--stuck", "x[1]=-1,on=0").out.splitlines()
    assert stuck[1:] == ["fixed point", "  s=-1 z=+1 x[0]=-1 x[2:5]=+-+"]


def test_csv_and_json(cli, write):
    write("c.mp", 'circuit c { cell step threshold 0; cell "=b"; step -| step; step -> "=b" }')
    assert cli("attractors", "c.mp", "--format", "csv").out.splitlines() == [
        "attractor,period,basin,step_,step,'=b",
        "1,2,4,0,0,1",
        "1,2,4,1,1,0",
    ]
    assert cli("attractors", "c.mp", "--format", "csv", "--period", 2).out.endswith("1,2,,1,1,0\n")
    assert json.loads(cli("attractors", "c.mp", "--format", "json").out) == {
        "cells": ["step", "=b"],
        "attractors": [{"states": [[0, 1], [1, 0]], "basin": 4}],
        "starts": 4,
        "is_sample": False,
        "unfinished": 0,
    }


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
