"""A machine's net answers as the machine does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from tests.generators.random_machines import LETTERS, matches, symbol_machines, wire_machines
from tests.helpers import EXAMPLES, bits, fibers, refusal


def check(spec, net, stimulus, word, fits, engine):
    trace = mpsim.Simulator(net, engine).run(stimulus, len(word) + 2)
    got = [{o for o in spec.outputs if trace[o][t]} for t in range(trace.ticks)]
    assert got == list(spec.answers(word, fits))


@pytest.mark.parametrize("engine", ["reference", "event"])
@given(symbol_machines, st.lists(st.sampled_from("abc"), max_size=12))
def test_symbol_machines(engine, spec, word):
    stimulus = {f"s_{s}": [letter == s for letter in word] for s in "abc"}
    check(spec, mpsim.parse(spec.source()), stimulus, word, str.__eq__, engine)


@given(symbol_machines, st.lists(st.sampled_from([*"abc", None]), max_size=12))
def test_a_symbol_machine_holds_as_a_part(spec, word):
    ports = [f"output {o} = p.{o}" for o in spec.outputs] + [
        f"input {s}; p.s_{s} = {s}" for s in "abc"
    ]
    net = mpsim.parse(spec.source() + "\ncircuit top { part p = m; " + "; ".join(ports) + " }")
    check(spec, net, {s: [letter == s for letter in word] for s in "abc"}, word, str.__eq__, "auto")


@pytest.mark.parametrize("engine", ["reference", "event"])
@given(wire_machines("input w, x[2]"), st.lists(st.sampled_from(LETTERS), max_size=12))
def test_wire_machines(engine, spec, word):
    table = np.array([list(map(int, letter)) for letter in word]).reshape(-1, 3)
    net = mpsim.parse(mpsim.to_source(mpsim.parse(spec.source())))
    check(spec, net, {"w": table[:, 0], "x": table[:, 1:]}, word, matches, engine)


@given(
    wire_machines("input x[3]; enable go"),
    st.lists(st.tuples(st.sampled_from(LETTERS), st.booleans())),
)
def test_wire_machines_hold_while_not_enabled(spec, ticks):
    stimulus = {"x": [list(map(int, letter)) for letter, _ in ticks], "go": [go for _, go in ticks]}
    word = [letter if go else None for letter, go in ticks]
    check(spec, mpsim.parse(spec.source()), stimulus, word, matches, "auto")


def test_the_net_of_figure_8_7():
    net = mpsim.load(EXAMPLES["machines/trailing_edge.mp"])
    by_hand = mpsim.load(EXAMPLES["basics/trailing_edge.mp"])
    grid = {f"c_Q{q}_{x}": f"C{q}{x}" for q in range(4) for x in range(2)}
    assert set(net.graph) == {"s_0", "s_1", "start", "edge", *grid}
    assert {net.graph.nodes[name]["threshold"] for name in grid} == {2}
    renamed = [(grid.get(s, s), grid.get(t, t), w, d) for s, t, w, d in fibers(net)]
    assert sorted(renamed) == sorted(fibers(by_hand))
    assert net.meta == {"lag": 2}


def test_exercise_1():
    net = mpsim.load(EXAMPLES["machines/trailing_edge.mp"])
    trace = mpsim.Simulator(net).run({"s_0": "111001", "s_1": "000110"}, 8, watch="c_*")
    fired = [name for t in range(1, 7) for name in trace if name != "edge" and trace[name][t]]
    assert fired == ["c_Q0_0", "c_Q0_0", "c_Q0_0", "c_Q0_1", "c_Q1_1", "c_Q2_0"]
    assert bits(trace["edge"][2:]) == "000001"


def test_cells_grow_with_the_text():
    wide = mpsim.parse(
        f"fsm m {{ input x[40]; output y; start A; A -> B on {'1' * 40}; A -> A else }}"
    )
    assert wide.cell_count == 4
    # The deterministic machine for "the 30th symbol from the end is a" has 2**30 states.
    far = """fsm m { symbols a, b; start q[0]; accept q[30]; q[0] -> q[0] on a, b; q[0] -> q[1] on a
        for i in range(1, 30) { q[i] -> q[i + 1] on a, b } }"""
    assert mpsim.parse(far).cell_count == 61 + 2


def test_a_name_that_is_taken_gains_an_underscore():
    text = (
        "fsm m { symbols a, a_a; output start, s_a; start start; start -> start_a on a_a emit start"
    )
    net = mpsim.parse(text + "; start_a -> start on a emit s_a }")
    assert set(net.graph) == {
        "s_a_",
        "s_a_a",
        "start_",
        "c_start_a_a",
        "c_start_a_a_",
        "start",
        "s_a",
    }


def test_loop_variables_can_be_symbols():
    net = mpsim.parse("""fsm m { symbols (range(10)); start r[0]; accept r[0]
        for k in range(7) { for d in range(10) { r[k] -> r[(10 * k + d) % 7] on d } } }""")
    stimulus = {f"s_{d}": [c == str(d) for c in "1470"] for d in range(10)}
    assert mpsim.Simulator(net).run(stimulus, 6)["accept"][2:].tolist() == [
        n % 7 == 0 for n in (1, 14, 147, 1470)
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("input a; output y; A -> A on 1", "no start state"),
        ("input a; output y; start A, B", "several start states"),
        ('input a; output y; start A; A -> B on ""', "empty move"),
        ("input a; start A; accept B; A -> A, B on 1; A -> A else", "`else` on wires"),
        ("input a; output y; start A; A -> A else; A -> B else", "disagree on `else`"),
        ("input a, b; output y; start A; A -> A on 1", "each of its 2 inputs"),
        ("input a, b; output y; start A; A -> A on 1 0", "one word"),
        ("symbols go; output y; start A; A -> A on goo", "did you mean `go`"),
        ("symbols a; output yes; start A; A -> A on a emit ye", "did you mean `yes`"),
        ("symbols a; input b; start A", "not both"),
        ("symbols a, a; start A", "already declared"),
        ("symbols a; start A; A -> A", "needs `on ...` or `else`"),
        ("symbols a; cell A", "belongs in a `circuit`"),
    ],
)
def test_bad_machines_are_refused(body, cause):
    error = refusal(mpsim.parse, f"fsm m {{ {body} }}")
    assert cause in str(error)
    assert error.place.line == 1


def test_a_conflict_names_both_transitions():
    text = (
        "fsm m { input a, b; output y; start A\nA -> A on 1-\nA -> B on 00\nA -> A on -1 emit y }"
    )
    error = refusal(mpsim.parse, text)
    assert (error.place.line, error.other.line) == (4, 2)
    assert "on `11`" in error.message


def test_fibers_are_counted_before_they_are_built():
    text = "fsm m { symbols (range(8000)); start A; accept A; A -> A else }"
    assert "64,008,000 fibers" in str(refusal(mpsim.parse, text))
