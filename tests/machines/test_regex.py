import re
from itertools import product

import numpy as np
import pytest
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from tests.generators import random_machines as machines
from tests.helpers import refusal

SAMPLES = {"a.regex": "(a|[b-d]{1,2})*\\.x?\n"}

repeats = st.sampled_from(["*", "+", "?", "{2}", "{0}", "{1,2}", "{0,3}", "{2,}", "{,1}", "*?"])
regexes = st.recursive(
    st.sampled_from(["a", "b", "c", "[ab]", "[a-c]", "[^a]", ".", "", "\\+", "[c+-]"]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("{}|{}".format, inner, inner),
        st.builds("({}){}".format, inner, repeats),
    ),
    max_leaves=6,
)


@given(regexes, st.booleans())
def test_regular_expressions_agree_with_python(text, minimal):
    machine = mpsim.regex_machine(text, "abc+")
    net = mpsim.canonical_net(mpsim.minimize(machine) if minimal else machine)
    words = np.array(list(product("abc+", repeat=4)))
    accept = mpsim.Simulator(net).run_batch({f"s_{s}": words == s for s in "abc+"}, 6)["accept"]
    wanted = [[bool(re.fullmatch(text, "".join(word[:n]))) for n in range(5)] for word in words]
    assert accept[:, 1:].tolist() == wanted


def test_a_class_takes_one_cell_and_nothing_is_made_deterministic():
    assert mpsim.canonical_net(mpsim.regex_machine("[a-z]+")).cell_count == 3
    assert mpsim.canonical_net(mpsim.regex_machine("[ab]*a[ab]{40}")).cell_count == 44
    assert len(mpsim.minimize(mpsim.regex_machine("[ab]*a[ab]{6}")).states) == 2**7


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("a(b", 2, "never closed"),
        ("a)", 2, "closes nothing"),
        ("[ab", 1, "never closed"),
        ("a|*", 3, "nothing to repeat"),
        ("a*+", 3, "repeat of a repeat"),
        ("a{3,2}", 2, "above the second"),
        ("[b-a]", 1, "lower character to a higher"),
        ("a.", 2, "all the symbols"),
        ("(a)\\1", 4, "not supported"),
        ("(?=a)", 1, "only `(?:`"),
        ("a\\", 3, "ends too soon"),
        ("(a{1000}){1000}", 0, "too large"),
        ("(" * 300, 202, "nesting"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_expressions(text, column, cause):
    error = refusal(mpsim.regex_machine, text)
    assert (cause in str(error), error.place.column) == (True, column)


@given(machines.acceptors(machines.SYMBOLS, [*"aabbc", ""]))
def test_minimal_machines_agree_with_automata_lib(spec):
    moves = {state: {} for state in machines.STATES} | {"in": {"": set(spec.starts)}}
    for state, symbol, target, _ in spec.rows:
        moves[state].setdefault(symbol, set()).add(target)
    nfa = NFA(
        states=set(moves),
        input_symbols=set("abc"),
        transitions=moves,
        initial_state="in",
        final_states=set(spec.moore),
    )
    ours = mpsim.minimize(parse_design(spec.source()))
    table = {state: {t.guard: t.target for t in leaving} for state, leaving in ours.leaving.items()}
    dfa = DFA(
        states=set(table),
        input_symbols=set("abc"),
        transitions=table,
        initial_state=ours.starts[0],
        final_states=set(ours.moore),
        allow_partial=True,
    )
    assert dfa == DFA.from_nfa(nfa)
    assert len(dfa.to_complete().states) - dfa.isempty() * (not table[ours.starts[0]]) == len(
        DFA.from_nfa(nfa).to_complete().minify().states
    )


@given(machines.symbol_machines)
def test_minimizing_keeps_the_answers(spec):
    machine = parse_design(spec.source())
    smallest = mpsim.minimize(machine)
    assert isinstance(mpsim.verify(smallest, machine), mpsim.Proved)
    assert len(mpsim.minimize(smallest).states) == len(smallest.states)


def test_a_complete_machine_keeps_its_trap():
    text = "fsm m { symbols a, b; start A; accept A; A -> A on a; A -> T on b; T -> U else; U -> T else }"
    assert mpsim.minimize(parse_design(text)).states == ["A", "T"]
    assert mpsim.minimize(parse_design(text.replace("; U -> T else", ""))).states == ["A"]
