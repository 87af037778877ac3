from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, SCALER, circuit, refusal
from tests.proofs.oracle import showing, small_designs, tick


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
    machine = parse_design(mpsim.machine_source(mpsim.extract(net, **settings)))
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
    machine = parse_design(mpsim.machine_source(mpsim.extract(net, lag=lag)))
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
