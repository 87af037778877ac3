"""A machine's net answers as the machine does. The judge here shares no code with the compiler."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from tests.helpers import EXAMPLES, bits, fibers, refusal

STATES = ["P", "Q", "R", "S"]


class Spec(NamedTuple):
    header: str
    starts: list
    rows: list  # (state, guard or "else", next state, emitted outputs)
    moore: dict
    outputs: list

    def source(self):
        lines = [
            self.header,
            f"output {', '.join(self.outputs)}",
            f"start {', '.join(self.starts)}",
        ]
        lines += [f"state {s} emit {', '.join(o)}" for s, o in self.moore.items() if o]
        for state, guard, target, emits in self.rows:
            on = guard if guard == "else" else f'on "{guard}"'
            lines.append(f"{state} -> {target} {on}" + f" emit {', '.join(emits)}" * bool(emits))
        return "fsm m {\n" + "\n".join(lines) + "\n}"

    def closure(self, states):
        more = states | {t for s, guard, t, _ in self.rows if s in states and guard == ""}
        return states if more == states else self.closure(more)

    def answers(self, word, fits):
        """The outputs at each tick of the net. None in the word is a tick on which it holds."""
        states = self.closure(set(self.starts))
        yield set()
        yield {output for state in states for output in self.moore.get(state, ())}
        for letter in word:
            if letter is None:
                yield set()
                continue
            taken = []
            for state in states:
                own = [row for row in self.rows if row[0] == state]
                matching = [
                    row for row in own if row[1] not in ("", "else") and fits(row[1], letter)
                ]
                taken += matching or [row for row in own if row[1] == "else"]
            states = self.closure({row[2] for row in taken})
            yield {o for row in taken for o in row[3]} | {
                o for s in states for o in self.moore.get(s, ())
            }


def matches(pattern, letter):
    return all(p in (bit, "-") for p, bit in zip(pattern, letter, strict=True))


states = st.sampled_from(STATES)
emitted = st.lists(st.sampled_from(["u", "v"]), unique=True).map(sorted)


@st.composite
def transducers(draw, header, guards, overlap):
    rows = []
    for state in STATES:
        own = []
        for guard in draw(st.lists(st.sampled_from(guards), max_size=5)):
            rivals = {(t, tuple(e)) for _, g, t, e in own if overlap(g, guard)}
            if len(rivals) < 2:  # rows that overlap must agree
                own.append(
                    (state, guard, *(rivals.pop() if rivals else draw(st.tuples(states, emitted))))
                )
        rows += own + [(state, "else", draw(states), draw(emitted))] * (draw(st.integers(0, 3)) > 0)
    return Spec(header, [draw(states)], rows, draw(st.dictionaries(states, emitted)), ["u", "v"])


def acceptors(header, guards):
    rows = st.lists(
        st.tuples(states, st.sampled_from(guards), states, st.just([])), min_size=4, max_size=16
    )
    starts = st.lists(states, min_size=1, unique=True)
    moore = st.dictionaries(states, st.just(["accept"]))
    return st.builds(Spec, st.just(header), starts, rows, moore, st.just(["accept"]))


def check(spec, net, stimulus, word, fits, engine):
    trace = mpsim.Simulator(net, engine).run(stimulus, len(word) + 2)
    got = [{o for o in spec.outputs if trace[o][t]} for t in range(trace.ticks)]
    assert got == list(spec.answers(word, fits))


SYMBOLS = "symbols a, b, c"
symbol_machines = transducers(SYMBOLS, "abc", str.__eq__) | acceptors(
    SYMBOLS, [*"aabbc", "", "else"]
)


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


PATTERNS = ["".join(p) for p in product("01-", repeat=3)]
LETTERS = ["".join(p) for p in product("01", repeat=3)]


def wire_machines(header):
    def overlap(first, second):
        return any(matches(first, letter) and matches(second, letter) for letter in LETTERS)

    return transducers(header, PATTERNS, overlap) | acceptors(header, [*PATTERNS, "", "", "---"])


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
