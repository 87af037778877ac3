"""A teacher marks a folder of answers."""

import csv
import json
import shlex

import pytest

import mpsim
from tests.helpers import EXAMPLES, circuit

EVEN = (
    "fsm m { symbols a, b; start e; accept e; e -> o on a; o -> e on a; e -> e on b; o -> o on b }"
)
REGEX = "(b|ab*a)*"


def test_a_table_of_marks(cli, write):
    write("class/right.mp", EVEN)
    write("class/=sum.regex", "b*(ab*ab*)*\n")
    write("class/no_empty.re", "(b|ab*a)+")
    write("class/stuck.mp", EVEN.replace("o -> e on a", "o -> o on a"))
    write("class/typo.mp", EVEN.replace("accept e", "\nfinal e"))
    write("class/notepad.mp.txt", EVEN)
    result = cli("verify", "class", "--regex", REGEX, "--format", "csv")
    rows = {row["file"][6:]: row for row in csv.DictReader(result.out.splitlines())}
    assert {name: row["result"] for name, row in rows.items()} == {
        "=sum.regex": "proved",
        "no_empty.re": "refuted",
        "right.mp": "proved",
        "stuck.mp": "refuted",
        "typo.mp": "error",
    }
    assert rows["right.mp"]["cells"] == "6"  # 2 states by 2 symbols, `start` and `accept`
    assert "rejects the empty word" in rows["no_empty.re"]["remark"]
    assert "rejects the word `aa`" in rows["stuck.mp"]["remark"]
    assert "fsm `m`, 6 cells, no imports; alphabet `a`, `b`" in rows["right.mp"]["remark"]
    assert "typo.mp:2" in rows["typo.mp"]["remark"]
    assert "`accept Q1, Q2`" in rows["typo.mp"]["remark"]
    assert "notepad.mp.txt" in result.err
    assert (result.code, result.err.splitlines()[-1]) == (
        2,
        "5 files: 2 proved, 2 refuted, 1 error",
    )


def test_each_of_several_circuits_takes_the_pairs_that_it_can_use(cli, write):
    write("spec.mp", "circuit spec { input x; output y = x }")
    write("class/plain.mp", "circuit c { input x; output y = x }")
    write("class/own.mp", "circuit c { input in1; output out = in1 }")
    assert "--map in1=x,out=y" in cli("verify", "class", "spec.mp").err
    assert cli("verify", "class", "spec.mp", "--map", "in1=x,out=y").code == 0
    assert cli("verify", "class/plain.mp", "spec.mp", "--map", "in1=x").code == 2


def test_a_counterexample_shows_buses_as_numbers_and_can_be_replayed(cli, write):
    head = "circuit c { input a[4]; output y; cell y threshold "
    write("wrong.mp", head + "9; a -> y }")
    write("spec.mp", head + "2; a[1], a[2] -> y; a[0], a[3] -| y }")
    command = cli("verify", "wrong.mp", "spec.mp", "--lag", 0).out.splitlines()[-1]
    assert "-i a=6," in command
    trace = json.loads(cli(*shlex.split(command)[1:], "--format", "json").out)["signals"]
    assert [trace[f"a[{k}]"][0] for k in range(4)] == [0, 1, 1, 0]


def test_a_difference_before_the_latency_says_so(cli, write):
    write("c.mp", "circuit c { input x; output y; cell y threshold 0; x -> y delay 5 }")
    write("spec.mp", "fsm m { input x; output y; start q; q -> q on 1 emit y; q -> q on 0 }")
    assert "--from latency" in cli("verify", "c.mp", "spec.mp").out


def test_the_timeout_covers_the_building_of_the_logic(monkeypatch):
    net = mpsim.load(EXAMPLES["std/adders.mp"])
    monkeypatch.setattr(
        "mpsim.proofs.logic.sums.Sums.at_least", lambda *_: pytest.fail("it went on")
    )
    assert isinstance(mpsim.verify(net, net, timeout=1e-9), mpsim.Undecided)


def test_a_mistake_in_a_regex_file_names_its_place(cli, write):
    assert "a.regex:2:2" in cli("check", write("a.regex", "\na(b\n")).err


@pytest.mark.parametrize(
    "call", [mpsim.verify, mpsim.save, mpsim.draw, mpsim.models.recall, mpsim.models.predict]
)
def test_a_path_is_not_a_circuit(folder, call):
    other = circuit("input a; output y = a") if call is mpsim.verify else "a.dot"
    with pytest.raises(mpsim.MpsimError, match=r"mpsim\.load"):
        call("c.mp", other)
