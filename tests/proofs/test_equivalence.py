import json
import shlex

import pytest

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, SCALER, circuit, refusal
from tests.proofs.hard_cases import TRAP, adder, delay, delay_line, disguised, flipped, with_trap

LOSSY, HALF = EXAMPLES["basics/lossy_scaler.mp"], EXAMPLES["machines/half.mp"]
EDGE, ADDERS = EXAMPLES["machines/trailing_edge.mp"], EXAMPLES["std/adders.mp"]


def machine(body):
    return parse_design(f"fsm m {{ {body} }}")


def outcome(verdict):
    return type(verdict).__name__, verdict.lag


def test_the_lossy_scaler_is_refuted_and_the_other_proved(cli):
    result = cli("verify", LOSSY, HALF, "--format", "json")
    found = json.loads(result.out)
    assert result.code == 1
    assert {key: found[key] for key in found.keys() - {"method", "streams"}} == {
        "definition": "lossy_scaler",
        "kind": "circuit",
        "imports": [],
        "result": "refuted",
        "lag": 1,
        "from": None,
        "inputs": {"s": [1, 1, 1, 1]},
        "output": "r",
        "tick": 4,
        "expected": 1,
        "got": 0,
    }
    text = cli("verify", LOSSY, HALF).out
    assert "expected 0101, got 0100" in text
    replayed = cli(*shlex.split(text.splitlines()[-1])[1:], "--format", "json")
    assert json.loads(replayed.out)["signals"]["r"] == [0, 0, 1, 0, 0]
    assert cli("verify", SCALER, HALF) == (
        0,
        f"{SCALER}: proved at lag 1, on every input (search)\n  circuit `scaler`, 3 cells, no imports\n",
        "",
    )


@pytest.mark.parametrize(
    ("name", "lag"), [("scaler", 1), ("lossy_scaler", 1), ("trailing_edge", 2), ("memory", 0)]
)
def test_each_net_of_the_chapter_is_its_machine(name, lag):
    net, spec = (
        mpsim.load(EXAMPLES[f"basics/{name}.mp"]),
        mpsim.load_machine(EXAMPLES[f"machines/{name}.mp"]),
    )
    assert outcome(mpsim.verify(net, spec)) == ("Proved", lag)


def test_a_folder_of_submissions(cli, write):
    (
        write("work/a.mp", SCALER.read_text()),
        write("work/b.mp", "circuit {"),
        write("work/c.mp", LOSSY.read_text()),
    )
    result = cli("verify", "work", write("work/half.mp", HALF.read_text()), "--format", "json")
    rows = [(row["file"], row["result"]) for row in map(json.loads, result.out.splitlines())]
    assert (result.code, rows) == (
        2,
        [("work/a.mp", "proved"), ("work/b.mp", "error"), ("work/c.mp", "refuted")],
    )


def test_compiled_nets_are_compared_at_one_lag_only(cli):
    for name, text in {"a.mp": "abb", "b.mp": "a|abb", "plus.mp": "[ab]+"}.items():
        assert cli("compile", "--regex", text, "-o", name).code == 0
    assert (
        cli("verify", "a.mp", "b.mp").code == cli("verify", "plus.mp", "--regex", "[ab]*").code == 1
    )
    assert (
        cli("verify", "plus.mp", "--regex", "(a|b)(b|a)*").code
        == cli("verify", "plus.mp", "--regex", ".+").code
        == 0
    )
    assert cli("verify", "plus.mp", "--regex", "a+").code == 1  # `b` is a symbol too


def test_a_map_hides_no_symbol_and_compiled_nets_are_compared_on_words(cli, write):
    (
        cli("compile", "--regex", "[abc]*a", "-o", "x.mp"),
        cli("compile", "--regex", "[abc]*a", "--minimize", "-o", "y.mp"),
    )
    assert (
        "proved at lag 0, on every stream of exactly one symbol"
        in cli("verify", "x.mp", "y.mp").out
    )
    for pairs in ("accept=accept", "s_a=a"):
        assert [
            cli("verify", "x.mp", "--regex", text, "--map", pairs).code
            for text in ("[ab]*a", ".*a")
        ] == [1, 0]
    write("last.mp", "circuit last { input s; output accept; cell accept; s -> accept }")
    assert cli("verify", "last.mp", "--regex", ".*1").code == 0


def test_no_lag_hides_a_stray_pulse():
    verdict = mpsim.verify(
        circuit("input a; output y; cell y init 1; a -> y"), circuit("input a; output y = a")
    )
    assert (outcome(verdict), verdict.tick, verdict.inputs, verdict.remedy) == (
        ("Refuted", 1),
        0,
        {"a": []},
        (1, 1),
    )
    always = machine("input a; start A; accept A; A -> A else")
    verdict = mpsim.verify(circuit("input a; output accept = 1"), always, lag=0)
    assert (verdict.tick, verdict.expected, verdict.remedy) == (-1, 1, None)
    assert outcome(mpsim.verify(circuit("input a; output accept = 1"), always)) == ("Proved", 1)


def test_two_nots_pulse_once_at_start_up(cli, write):
    write("c.mp", "circuit c { input a; output y; cell N, y threshold 0; a -| N -| y }")
    write("wire.mp", "circuit wire { input a; output y = a }")
    assert "--from 2 --lag 2 proves it" in cli("verify", "c.mp", "wire.mp").out
    assert (
        json.loads(cli("verify", "c.mp", "wire.mp", "--from", "latency", "--format", "json").out)[
            "from"
        ]
        == 2
    )
    assert [cli("verify", "c.mp", "wire.mp", "--from", start).code for start in (1, 2)] == [1, 0]


def test_a_quicker_circuit_has_a_negative_lag():
    slow, quick = (circuit(f"input a; output y; cell y; a -> y delay {delay}") for delay in (5, 2))
    assert [outcome(mpsim.verify(*pair)) for pair in ((slow, quick), (quick, slow))] == [
        ("Proved", 3),
        ("Proved", -3),
    ]
    assert outcome(mpsim.verify(slow, quick, max_lag=2))[0] == "Refuted"


def test_later_inputs_are_given_only_where_zeros_would_hide_the_difference():
    spec = circuit("input a, b; output y = 0")
    needed = circuit("input a, b; output y; cell y threshold 2; a -> y delay 3; b -> y")
    assert mpsim.verify(needed, spec, lag=3).inputs == {"a": [1, 0, 0], "b": [0, 0, 1]}
    spared = circuit(
        "input a, b; output y; cell y threshold 2; a -> y delay 3; b -> y; b -> y delay 3"
    )
    assert mpsim.verify(spared, spec, lag=3).inputs == {"a": [1], "b": [1]}


def test_gaps_and_partial(cli, write):
    write("spec.mp", "fsm m { input a; output y; start A; A -> A on 1 emit y }")
    write("c.mp", "circuit c { input a; output y; cell y; a -> y }")
    result = cli("verify", "c.mp", "spec.mp")
    assert (result.code, "refuted at lag 1" in result.out, "after a gap" in result.out) == (
        1,
        True,
        True,
    )
    assert cli("verify", "c.mp", "spec.mp", "--partial").code == 0


def test_an_unspecified_output_is_not_compared_unless_another_row_specifies_it(write):
    relay = circuit("input x[1]; output y = 1")
    for rows, wanted in (("1 A A 1\n0 A A -", "Proved"), ("1 A A 1\n0 A A -\n0 A A 0", "Refuted")):
        spec = mpsim.load_machine(write("m.kiss2", f".i 1\n.o 1\n{rows}"))
        assert outcome(mpsim.verify(relay, spec, mapping={"y": "y[0]"}, lag=0))[0] == wanted


def test_hold():
    net, spec = mpsim.load(EDGE), mpsim.load_machine(EDGE)
    assert [outcome(mpsim.verify(c, spec, hold=True))[0] for c in (net, spec)] == [
        "Refuted",
        "Proved",
    ]
    assert "at most one symbol" in mpsim.verify(spec, spec, hold=True).streams


def test_ports():
    spec = mpsim.load_machine(EDGE)
    body = (
        "input w{}; output out; cell out threshold 2; w -> out delay 2; w -> out delay 3; w -| out"
    )
    assert outcome(mpsim.verify(circuit(body.format("")), spec, mapping={"out": "edge"})) == (
        "Proved",
        1,
    )
    spare = circuit(body.format(", v"))
    assert outcome(mpsim.verify(spare, spec, mapping={"out": "edge", "w": "1"})) == ("Proved", 1)
    assert outcome(mpsim.verify(spare, spec, mapping={"out": "edge", "w": "s_0"}))[0] == "Refuted"
    assert outcome(mpsim.verify(spec, circuit(body.format("")), mapping={"edge": "out"})) == (
        "Proved",
        1,
    )
    free = circuit(body.format(", v") + "; v -| out")
    assert 1 in mpsim.verify(free, spec, mapping={"out": "edge", "w": "1"}).inputs["v"]
    assert "`mapping={'out': 'edge'}`" in str(refusal(mpsim.verify, circuit(body.format("")), spec))
    assert "no input for" in str(refusal(mpsim.verify, spare, spec, mapping={"out": "edge"}))
    assert "did you mean `out`" in str(refusal(mpsim.verify, spare, spec, mapping={"ot": "edge"}))


def test_set_goes_to_each_side_that_has_the_parameter(cli):
    both = "verify", ADDERS, ADDERS, "--top", "ripple_adder"
    assert "proved at lag 5" in cli(*both, "--set", "n=6").out
    assert [cli(*both, *more).code for more in (("--spec-set", "n=5"), ("--set", "m=1"))] == [2, 2]


@pytest.mark.parametrize(
    ("body", "name"),
    [("cell g sigmoid", "`g`"), ("input r real", "`r`"), ("cell m[2] order random", "`m`")],
)
def test_graded_cells_are_refused_by_name(body, name):
    assert name in str(
        refusal(mpsim.verify, circuit(f"output y = 0; {body}"), circuit("output y = 0"))
    )


def test_a_cell_with_25_inputs():
    wide = "input x[25]; output y; cell y threshold {}; x -> y weight {}"
    assert outcome(mpsim.verify(circuit(wide.format(13, 1)), circuit(wide.format(25, 2)))) == (
        "Proved",
        0,
    )
    verdict = mpsim.verify(circuit(wide.format(13, 1)), circuit(wide.format(14, 1)))
    assert sum(values[0] for values in verdict.inputs.values()) == 13


def test_a_delay_line():
    same, shorter = (mpsim.verify(delay_line(60), delay(ticks), lag=0) for ticks in (60, 59))
    assert (outcome(same), shorter.tick) == (("Proved", 0), 59)


def test_adders_of_32_bits():
    assert outcome(mpsim.verify(adder("ripple_adder"), adder("adder"))) == ("Proved", 31)
    verdict = mpsim.verify(adder("ripple_adder"), with_trap(adder("adder")))
    assert (outcome(verdict), verdict.output) == (("Refuted", 31), "sum[0]")
    assert list(verdict.inputs.values()) == [[bit, 0, 0] for bit in TRAP]  # it answers at tick 2


def test_wide_counters_are_proved_by_induction():
    counter = mpsim.load(EXAMPLES["std/counter.mp"], {"n": 32})
    assert mpsim.verify(
        counter, mpsim.parse(mpsim.to_source(counter).replace("carry", "c"))
    ).method in ("induction", "pdr")


def test_a_deep_mistake_is_found_and_a_deeper_one_undecided(cli, write):
    write(
        "top.mp",
        'import "std/counter.mp"\ncircuit top(n) { input s; part c = counter(n); c.pulse = s; c.reset = 0; output y = c.count[n - 1] }',
    )
    write("never.mp", "circuit never { input s; output y = 0 }")
    assert (
        json.loads(cli("verify", "top.mp", "never.mp", "--set", "n=10", "--format", "json").out)[
            "tick"
        ]
        == 513
    )
    result = cli(
        "verify", "top.mp", "never.mp", "--set", "n=40", "--timeout", 1, "--format", "json"
    )
    assert (result.code, json.loads(result.out)["result"]) == (3, "undecided")
    assert json.loads(result.out)["depth"] > 2


@pytest.mark.parametrize("share", range(4))
def test_every_corpus_machine_against_its_net(corpus, write, share):
    for path in sorted((corpus / "kiss2").glob("*.kiss2"))[share::4]:
        net = disguised(mpsim.load(path))
        assert isinstance(mpsim.verify(net, mpsim.load_machine(path)), mpsim.Proved), path
        wrong = mpsim.load_machine(write("wrong.kiss2", flipped(path.read_text())))
        assert outcome(mpsim.verify(net, wrong))[0] == "Refuted", path
