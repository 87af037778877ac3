"""`verify` against a function: settled, at every tick, and directly."""

import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, circuit, refusal

TABLE = "a,b,sum,carry\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n"
# The sum reads its inputs a tick before it reads their carry, so it needs held inputs.
UNBALANCED = "input a, b; output carry, sum; cell carry threshold 2; cell sum; a, b -> carry, sum; carry -| sum"
BALANCED = "input a, b; output carry, sum; cell both, carry threshold 2; cell sum; a, b -> both; a, b -> sum, carry delay 2; both -| sum"


def half_adder(head=""):
    return parse_design(f"logic f {head} {{ input a, b; output sum = a ^ b, carry = a & b }}")


def source(body):
    return f"circuit c {{ {body} }}"


@pytest.mark.parametrize(
    ("body", "head", "keywords", "result", "lag"),
    [
        (UNBALANCED, "", {}, "proved", None),
        (UNBALANCED, "", {"lag": 2}, "refuted", 2),
        (UNBALANCED, "lag 2", {}, "refuted", 2),
        (UNBALANCED + "; meta lag = 2", "", {}, "refuted", 2),
        (UNBALANCED + "; meta lag = 2", "lag 2", {"settled": True}, "proved", None),
        (BALANCED + "; meta lag = 2", "", {}, "proved", 2),
        (BALANCED + "; meta lag = 5", "lag 2", {}, "proved", 2),
        (BALANCED + "; meta lag = 5", "lag 3", {"lag": 2}, "proved", 2),
        (BALANCED + "; meta lag = 2", "lag 3", {}, "refuted", 3),
    ],
)
def test_which_lag_is_used(body, head, keywords, result, lag):
    verdict = mpsim.verify(circuit(body), half_adder(head), **keywords)
    assert (verdict.result, verdict.lag, verdict.settled) == (result, lag, lag is None)
    assert ("settled" in verdict.summary()) == (lag is None)
    assert result == "proved" or verdict.right_when_settled


def test_the_outputs_before_the_lag_are_not_compared():
    net = circuit("input a; output y; cell y init 1; a -> y")
    spec = parse_design("logic f lag 1 { input a; output y = a }")
    assert mpsim.verify(net, spec).result == "proved"


@st.composite
def nets_without_loops(draw):
    lines, names = ["input a, b, c; output y = k3"], ["a", "b", "c"]
    for k in range(4):
        kind, threshold = draw(st.sampled_from(["step", "sign"])), draw(st.integers(-1, 2))
        lines.append(f"cell k{k} {kind} threshold {threshold} init {draw(st.integers(0, 1))}")
        for name in draw(st.lists(st.sampled_from(names), max_size=4)):
            arrow = draw(st.sampled_from(["-| @", "-> @", "-> @ weight -1", "-> @ weight 1.5"]))
            lines.append(f"{name} {arrow.replace('@', f'k{k}')} delay {draw(st.integers(1, 3))}")
        names.append(f"k{k}")
    return circuit("\n".join(lines))


@settings(max_examples=settings().max_examples // 6)
@given(nets_without_loops(), nets_without_loops())
def test_settled_circuits_are_equal_if_their_tables_are(one, other):
    tables = [mpsim.truth_table(net).outputs["y"].tolist() for net in (one, other)]
    verdict = mpsim.verify(one, other, settled=True)
    assert verdict.result == ("proved" if tables[0] == tables[1] else "refuted")
    if verdict.result == "refuted":
        row = 4 * verdict.row["a"] + 2 * verdict.row["b"] + verdict.row["c"]
        assert (verdict.got, verdict.expected) == (tables[0][row], tables[1][row])


def test_fixed_inputs_and_stuck_cells_count():
    net = circuit(UNBALANCED + "; input off; off -| sum")
    assert mpsim.verify(net, half_adder()).result == "refuted"
    assert mpsim.verify(net, half_adder(), stuck={"off": 0}).result == "proved"
    assert mpsim.verify(net, half_adder(), stuck={"off": 0, "carry": 0}).row == {"a": 1, "b": 1}


def test_a_loop_is_named_unless_a_lag_is_given():
    net = circuit(BALANCED + "; cell idle; idle -> idle, sum")
    assert "`idle` is in a loop" in str(refusal(mpsim.verify, net, half_adder()))
    assert mpsim.verify(net, half_adder(), lag=2).result == "proved"
    assert "either" in str(refusal(mpsim.verify, net, half_adder(), lag=2, settled=True))


@pytest.mark.parametrize("lag", [[], ["--lag", 2]])
def test_a_refutation_gives_the_row_and_a_command_that_shows_it(cli, write, lag):
    write("t.csv", TABLE), write("c.mp", source(BALANCED.replace("; both -| sum", "")))
    result = cli("verify", "c.mp", "t.csv", *lag)
    assert (result.code, "a = 1, b = 1" in result.out) == (1, True)
    replay = shlex.split(result.out.splitlines()[-1])[1:]
    assert json.loads(cli(*replay, "--format", "json").out)["signals"]["sum"][-1] == 1
    found = json.loads(cli("verify", "c.mp", "t.csv", "--format", "json", *lag).out)
    assert (found["row"], found["output"], found["expected"]) == ({"a": 1, "b": 1}, "sum", 0)


def test_only_the_dont_cares_of_the_specification_are_skipped(cli, write):
    write("open.pla", ".i 2\n.o 1\n01 1\n10 1\n11 -\n")
    write("or.pla", ".i 2\n.o 1\n-1 1\n1- 1\n"), write("xor.pla", ".i 2\n.o 1\n01 1\n10 1\n")
    for name in ("open.pla", "or.pla", "xor.pla"):
        assert "proved as a function" in cli("verify", name, "open.pla").out
    assert "for x = 3: `y[0]` is 1, and should be 0" in cli("verify", "or.pla", "xor.pla").out
    assert "`y[0]` is a don't-care, and should be 0" in cli("verify", "open.pla", "xor.pla").out


def test_a_function_is_checked_against_a_circuit_or_a_machine():
    assert mpsim.verify(half_adder(), circuit(UNBALANCED)).summary().startswith("proved once")
    assert (
        mpsim.verify(half_adder("lag 3"), circuit(BALANCED)).summary().startswith("proved at lag 1")
    )
    machine = parse_design("fsm m { input a; output y; start q; q -> q on 0 emit y; q -> q else }")
    inverter = parse_design("logic f lag 3 { input a; output y = ~a }")
    assert mpsim.verify(inverter, machine).result == "proved"
    assert mpsim.verify(machine, inverter, lag=2).result == "proved"


def test_the_library_alu_is_its_logic_definition():
    sides = (
        mpsim.load_design(EXAMPLES[f"{folder}/alu.mp"], {"n": 8}) for folder in ("std", "logic")
    )
    assert mpsim.verify(*sides).summary() == "proved at lag 4 from tick 4, on every input"


def test_a_class_is_marked_against_a_table(write):
    hand_ins = {
        "right.mp": (source(UNBALANCED), "proved"),
        "capitals.mp": (source(UNBALANCED.replace("sum", "Sum")), "proved"),
        "renamed.mp": (source(UNBALANCED.replace("carry", "cy")), "proved"),
        "large.mp": (source(BALANCED), "failed"),
        "formula.mp": ("logic f { input a, b; output sum = a ^ b, carry = a & b }", "failed"),
        "wrong.mp": (source(UNBALANCED.replace("2", "1")), "refuted"),
        "half.mp": (source(UNBALANCED.replace("output carry,", "output")), "error"),
    }  # fmt: skip
    for name, (text, _) in hand_ins.items():
        write(f"class/{name}", text)
    write("class/marks.csv", "name,mark\nx,7\n")
    notes, rule = [], "cells <= 2 and kind == circuit and logic_parts == 0 and lag <= 2"
    spec = write("class/t.csv", TABLE)
    marks = mpsim.mark("class", spec, require=rule, mapping={"cy": "carry"}, note=notes.append)
    found = {mark.file.name: mark for mark in marks}
    assert {n: mark.result for n, mark in found.items()} == {n: r for n, (_, r) in hand_ins.items()}
    assert "no output for the specification's `carry`" in str(found["half.mp"].error)
    assert ["marks.csv" in note and "t.csv" not in note for note in notes] == [True]


def test_a_hand_in_cannot_use_the_table_as_a_part(write):
    body = "input a; part p = t; p.a = a; output y = p.y"
    (mark,) = mpsim.mark(
        write("c.mp", f'import "t.csv"; {source(body)}'), write("t.csv", "a,y\n0,1\n1,0")
    )
    assert "built from the specification itself" in str(mark.error)


def test_partial_allows_missing_rows_in_the_specification(cli, write):
    write("c.mp", source(UNBALANCED)), write("t.csv", TABLE.removesuffix("1,1,0,1\n"))
    assert "no row for a = 1, b = 1" in cli("verify", "c.mp", "t.csv").err
    assert cli("verify", "c.mp", "t.csv", "--partial").code == 0


@pytest.mark.parametrize("values", [[1], [0, 1]])
def test_an_input_that_changes_is_refused_when_inputs_are_held(values):
    """OR differs from XOR only where `a` is 1, and a stimulus ends with 0."""
    either = circuit("input a, b; output y; cell y; a, b -> y")
    xor, stimulus = parse_design("logic f { input a, b; output y = a ^ b }"), {"a": values}
    assert "stuck" in refusal(mpsim.verify, either, xor, stimulus=stimulus).hint
    verdict = mpsim.verify(either, xor, stimulus=stimulus, lag=1)
    assert (verdict.result, verdict.right_when_settled) == ("refuted", False)


@pytest.mark.parametrize(("body", "right"), [(BALANCED, 2), (UNBALANCED, None)])
@pytest.mark.parametrize("lag", [1, 3])
def test_a_refutation_gives_the_lag_at_which_the_circuit_is_right(body, right, lag):
    assert mpsim.verify(circuit(body), half_adder(), lag=lag).right_at_lag == right


def test_a_stuck_input_does_not_hide_a_dont_care_of_the_first_side(write):
    open_row = mpsim.load_function(write("t.csv", "a,b,y\n0,-,0\n1,0,1\n1,1,-\n"))
    for value in ("0", "1"):
        spec = mpsim.load_function(write("s.csv", f"a,b,y\n0,-,0\n1,0,1\n1,1,{value}\n"))
        assert mpsim.verify(open_row, spec, stuck={"a": 1}).result == "refuted"
        assert mpsim.verify(open_row, spec, stuck={"a": 0}).result == "proved"
