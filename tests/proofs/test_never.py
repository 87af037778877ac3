"""`verify --never`, against an exhaustive search and as a command."""

import csv
import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.proofs.methods.portfolio import METHODS
from tests.generators import random_circuits as rc
from tests.proofs.oracle import first_firing, small_designs

LATCH = """circuit latch(need = 2) {
  input a, b; output y
  cell m[2]; cell y threshold need; cell minus sign threshold 5
  a -> m[0]; b -> m[1] delay 3; m -> y
}"""


@settings(max_examples=settings().max_examples // 3)
@given(small_designs, st.data(), st.integers(0, 3))
def test_the_first_firing_is_that_of_an_exhaustive_search(design, data, start):
    name = data.draw(st.sampled_from([*design.cells(), *(group[0] for group in design.groups)]))
    elements = [cell for cell in design.cells() if name in (cell, cell.partition("[")[0])]
    wanted = first_firing(design, elements, start)
    for method in METHODS:
        may_not_end = method in ("bmc", "sweep", "linear") and wanted is None
        verdict = mpsim.verify_never(
            design.build(),
            name,
            from_tick=start,
            method=method,
            timeout=0.02 if may_not_end else 60,
        )
        assert getattr(verdict, "tick", None) == wanted
        assert may_not_end or verdict.result != "undecided"
        if wanted is not None:
            assert verdict.output in elements
            assert rc.by_definition(design, verdict.inputs, wanted + 1)[verdict.output][-1] == 1


def test_the_printed_command_shows_the_signal_firing(cli, write):
    write("latch.mp", LATCH)
    code, out, _ = cli("verify", "latch.mp", "--never", "m", "--stuck", "a=0")
    assert (code, out.splitlines()[0]) == (1, "latch.mp: refuted: `m` can fire")
    assert "`m[1]` fires at tick 3" in out
    replay = cli(*shlex.split(out.splitlines()[-1])[1:], "--format", "csv").out
    assert [row["m[1]"] for row in csv.DictReader(replay.splitlines())] == list("0001")


def test_a_negative_value_is_not_a_firing(cli, write):
    code, out, _ = cli("verify", write("latch.mp", LATCH).name, "--never", "minus")
    assert code == 0
    assert out.startswith("latch.mp: proved that `minus` never fires, on every input")


def test_several_files_as_json_and_csv(cli, write):
    write("class/a.mp", LATCH)
    write("class/b.mp", LATCH.replace("need = 2", "need = 3"))
    write("class/c.mp", "circuit c { input a }")
    code, out, _ = cli("verify", "class", "--never", "y", "--format", "json")
    a, b, c = map(json.loads, out.splitlines())
    assert (code, a["result"], b["result"], c["result"]) == (2, "refuted", "proved", "error")
    assert (a["never"], a["tick"], a["inputs"]["b"][0], a["inputs"]["a"][2]) == ("y", 4, 1, 1)
    out = cli("verify", "class/a.mp", "class/b.mp", "--never", "y", "--format", "csv").out
    rows = [
        (row["result"], row["lag"], row["command"][:9]) for row in csv.DictReader(out.splitlines())
    ]
    assert rows == [("refuted", "", "mpsim run"), ("proved", "", "")]


def test_fixed_inputs_and_a_late_start():
    net = mpsim.parse(LATCH)
    assert mpsim.verify_never(net, "a").tick == 0
    assert mpsim.verify_never(net, "y", from_tick=9).tick == 9
    assert mpsim.verify_never(net, "y", stimulus={"b": [0, 1]}).tick == 5
    assert mpsim.verify_never(net, "y", stimulus={"b": [0, 1]}, from_tick=6).result == "proved"


def test_a_symbol_machine_reads_only_words(write):
    text = "fsm m { symbols a, b; start P; accept R; P -> P on a; P -> Q on b; Q -> R on a }"
    machine = mpsim.load_machine(write("m.mp", text))
    assert mpsim.verify_never(machine, "accept").inputs["s_b"][:2] == [1, 0]
    assert mpsim.verify_never(machine, "accept", alphabet="a").result == "proved"
    assert mpsim.verify_never(machine, "accept", every_input=True).streams == "every input"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--never", "q"], "no signal named `q`"),
        (["--never", "y", "--lag", "0"], "--lag does not apply"),
        (["--never", "y", "--regex", "a"], "--regex does not apply"),
        (["--never", "y", "--set", "n=1"], "no parameter named `n`"),
        (["--never", "y", "--alphabet", "ab"], "reads no symbols"),
    ],
)
def test_mistakes_are_named(cli, write, more, message):
    code, _, err = cli("verify", write("latch.mp", LATCH).name, *more)
    assert code == 2
    assert message in err
