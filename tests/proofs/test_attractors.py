import json
from collections import Counter
from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim import models
from tests.helpers import SCALER
from tests.proofs.oracle import small_designs, tick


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
