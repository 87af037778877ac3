"""The machine that the page finds in a saved net answers as the one that was compiled."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.views.page.saved_machines import saved_machine
from tests.generators.random_machines import LETTERS, Spec, matches, symbol_machines, wire_machines
from tests.helpers import circuit

FEW = settings(max_examples=settings().max_examples // 5)


def check(spec, word, stimulus, fits):
    net = mpsim.parse(mpsim.to_source(mpsim.parse(spec.source())))
    simulator = mpsim.Simulator(net, "reference")
    if (found := saved_machine(net, simulator.netlist)) is None:
        assert not any(guard for _, guard, _, _ in spec.rows)
        return
    machine, cells = found
    rows = [(t.source, t.guard or "else", t.target, t.emits) for t in machine.transitions]
    again = Spec("", machine.starts, rows, machine.moore, [])
    # The outputs of the start state are on no arrow.
    assert list(again.answers(word, fits))[2:] == list(spec.answers(word, fits))[2:]

    # With an output for each state, the answers tell which states the diagram is in.
    plain = [(*row[:3], ()) for row in rows]
    tracked = Spec("", machine.starts, plain, {state: [state] for state in cells}, [])
    names = net.directory.signals.flat()
    trace = simulator.run(stimulus, len(word) + 1, watch=names)
    for tick, states in enumerate(list(tracked.answers(word, fits))[1:]):
        sums = {s: sum(w * int(trace[names[k]][tick]) for k, w in cells[s].items()) for s in cells}
        assert {state for state in cells if sums[state] > 0} == states


@FEW
@given(symbol_machines, st.text("abc", min_size=4, max_size=8))
def test_a_symbol_machine(spec, word):
    check(spec, word, {f"s_{s}": [letter == s for letter in word] for s in "abc"}, str.__eq__)


@FEW
@given(wire_machines("input x[3]"), st.lists(st.sampled_from(LETTERS), min_size=4, max_size=8))
def test_a_wire_machine(spec, word):
    check(spec, word, {"x": np.array([list(map(int, letter)) for letter in word])}, matches)


def test_a_circuit_with_a_cell_named_start_is_no_machine():
    net = circuit("input s_a; cell start init 1; cell c_out_a; cell y linear; start -> c_out_a")
    assert saved_machine(net, mpsim.Simulator(net, "reference").netlist) is None


def test_a_gate_that_several_states_share_is_no_state(write):
    text = ".i 2\n.o 1\n.r A\n1- * A 0\n0- A B 1\n0- B B 0\n"
    net = mpsim.canonical_net(mpsim.load_machine(write("m.kiss2", text)))
    machine = saved_machine(net, mpsim.Simulator(net, "reference").netlist).machine
    assert sorted(transition[:3] for transition in machine.transitions) == [
        ("A", "0-", "B"),
        ("A", "1-", "A"),
        ("B", "0-", "B"),
        ("B", "1-", "A"),
    ]
