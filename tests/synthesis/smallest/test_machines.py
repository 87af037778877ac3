import math

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import mpsim
from mpsim.machines.machine import Machine, Transition
from mpsim.synthesis.smallest.assignment import assign, moore_machine
from mpsim.synthesis.smallest.machine_nets import to_circuit
from mpsim.synthesis.smallest.machines import constructions, tables
from tests.helpers import EXAMPLES


@pytest.mark.parametrize("lag", [1, 2, 3])
def test_the_scaler_takes_two_cells(lag):
    half = mpsim.load_machine(EXAMPLES["machines/half.mp"])
    found = mpsim.smallest_net(half, lag=lag)
    assert (found.circuit.cell_count, found.is_minimal) == (2, True)
    trace = mpsim.run(found.circuit, {"s": [1, 1, 0, 1, 1, 1, 1]}, ticks=7 + lag)
    assert trace["r"].tolist() == [0] * lag + [0, 1, 0, 0, 1, 0, 1]


@st.composite
def machines(draw):
    """With gaps, `else`, overlaps, an enable input, Moore outputs and unspecified outputs."""
    states = [f"q{k}" for k in range(draw(st.integers(1, 4)))]
    on_wires, guesses = draw(st.booleans()), draw(st.booleans())
    outputs = ["accept"] if guesses else ["y", "z"]
    some_outputs = st.frozensets(st.sampled_from(outputs))
    guards = ["00", "01", "1-", None] if on_wires else ["a", "b", "c"]
    if guesses:
        guards = [*guards[:3], "-1" if on_wires else "a", ""]
    transitions = []
    for state in states:
        for guard in draw(st.lists(st.sampled_from(guards), unique=not guesses, max_size=5)):
            emits = frozenset() if guesses else draw(some_outputs)
            free = frozenset() if guesses else draw(some_outputs) - emits
            transitions.append(Transition(state, guard, draw(st.sampled_from(states)), emits, free))
    return Machine(
        "m",
        states,
        states[:1],
        transitions,
        dict.fromkeys(outputs, ()),
        () if on_wires else ("a", "b", "c"),
        {"x": (2,)} if on_wires else {},
        {state: draw(some_outputs) for state in states},
        "go" if on_wires and draw(st.booleans()) else None,
    )


@settings(max_examples=40, deadline=None, derandomize=True)
@given(machines(), st.integers(1, 3), st.booleans())
def test_every_construction_behaves_as_its_machine(machine, lag, hold):
    hold = hold and bool(machine.symbols)
    canonical = mpsim.compile(machine, hold=hold)
    nets = [
        net
        for table in tables(machine, hold, math.inf)
        for net in constructions(table, lag, math.inf)
    ]
    assert nets or lag == 1
    for net in nets:
        circuit = to_circuit(net, machine, canonical, lag)
        assert list(circuit.directory.inputs) == list(canonical.directory.inputs)
        assert mpsim.verify(circuit, machine, hold=hold).result == "proved"


@settings(max_examples=12, deadline=None, derandomize=True)
@given(machines(), st.integers(1, 3), st.booleans(), st.integers(0, 2))
def test_every_state_assignment_behaves_as_its_machine(machine, lag, hold, choice):
    hold = hold and bool(machine.symbols)
    moore = moore_machine(next(tables(machine, hold, math.inf)))
    timing = (moore.timings(lag) * 3)[choice]
    search = assign(moore, timing, lag, 8, math.inf)
    try:
        for _ in range(12):
            next(search)
        reject()
    except StopIteration as end:
        net = end.value
    circuit = to_circuit(net, machine, mpsim.compile(machine, hold=hold), lag)
    assert mpsim.verify(circuit, machine, hold=hold).result == "proved"


def test_equal_states_are_merged():
    # It counts to 40, but its output only shows whether the count is even.
    moves = [
        Transition(f"q{k}", "1", f"q{(k + 1) % 40}", frozenset("y" * (k % 2))) for k in range(40)
    ]
    moves += [Transition(f"q{k}", "0", f"q{k}") for k in range(40)]
    machine = Machine("m", [f"q{k}" for k in range(40)], ["q0"], moves, {"y": ()}, inputs={"x": ()})
    assert mpsim.smallest_net(machine).circuit.cell_count == 2


def test_an_acceptor_answers_when_its_word_ends():
    found = mpsim.smallest_net(mpsim.regex_machine("[ab]*ab"))
    assert found.is_minimal
    for word in ("ab", "bab", "aba", "abb", "b"):
        trace = mpsim.run(found.circuit, word=word)
        assert trace["accept"][len(word) + 1] == word.endswith("ab")


def test_a_lag_that_no_net_meets():
    moves = [
        Transition("q", guard, "q", frozenset("y" * (guard[0] != guard[1])))
        for guard in ("00", "01", "10", "11")
    ]
    machine = Machine("xor", ["q"], ["q"], moves, {"y": ()}, inputs={"x": (2,)})
    with pytest.raises(mpsim.MpsimError, match="found no net for `xor` with lag 1"):
        mpsim.smallest_net(machine, lag=1, timeout=0.3)


def test_with_no_time_the_canonical_net_is_the_result():
    machine = mpsim.regex_machine("[ab]*ab")
    found = mpsim.smallest_net(machine, timeout=1e-6)
    assert found.circuit.cell_count == mpsim.compile(machine).cell_count
    assert (found.is_minimal, found.timed_out) == (False, True)


@pytest.mark.parametrize("options", [{"unit": True}, {"max_weight": 2}, {"lag": 0}, {"timeout": 0}])
def test_options_that_do_not_fit_a_machine(options):
    with pytest.raises(mpsim.MpsimError, match=next(iter(options))):
        mpsim.smallest_net(mpsim.regex_machine("a"), **options)


def test_the_command_writes_the_net_of_the_function(cli):
    result = cli("compile", EXAMPLES["machines/half.mp"], "--smallest", "--lag", 1)
    net = mpsim.compile(mpsim.load_machine(EXAMPLES["machines/half.mp"]), smallest=True, lag=1)
    assert (result.out, net.cell_count) == (mpsim.to_source(net), 2)
    assert "Fewer cells are impossible" in result.err
