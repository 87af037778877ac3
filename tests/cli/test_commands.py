import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tests.helpers import EXAMPLES, SCALER, bits

COUNTER, EDGE = EXAMPLES["basics/counter.mp"], EXAMPLES["machines/trailing_edge.mp"]
MIXED = "circuit c { input a[4]; input x real; output m, y; cell m[4]; cell y linear; a -> m each; x -> y }"


@pytest.fixture
def signals(cli):
    def run(*arguments):
        result = cli("run", *arguments, "--format", "json")
        assert result.code == 0, result.err
        data = json.loads(result.out)
        assert {len(values) for values in data["signals"].values()} == {data["ticks"]}
        return data["signals"]

    return run


def test_the_waveform(cli):
    assert cli("run", SCALER, "-i", "s=1101").out.splitlines() == [
        "tick  0  1  2  3  4",
        "s     ▇▇▇▇▇▇▁▁▁▇▇▇▁▁▁",
        "r     ▁▁▁▁▁▁▇▇▇▁▁▁▁▁▁",
    ]


def test_a_long_waveform_fits_the_window_and_shows_its_ends(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("run", COUNTER, "-i", "pulse=random:0.5", "--ticks", 30_000).out.splitlines()
    assert max(map(len, lines)) <= 80
    assert any("29,600 ticks are not shown" in line for line in lines)
    assert lines[-3].split()[-1] == "29995"


def test_the_grid(cli, write):
    write("g.mp", "circuit g { output g; cell g[2][2] init [[1, 0], [0, 0]]; g[0][0] -> g[1][1] }")
    assert cli("run", "g.mp", "--ticks", 2, "--format", "grid").out.split("\n\n")[:2] == [
        "tick 0\ng\n██ ·\n · ·",
        "tick 1\ng\n · ·\n ·██",
    ]


def test_json_and_the_default_length(signals):
    assert signals(SCALER, "-i", "s=1101111") == {
        "s": [1, 1, 0, 1, 1, 1, 1, 0],
        "r": [0, 0, 1, 0, 0, 1, 0, 1],
    }


def test_csv(cli, write, folder):
    write(
        "t.mp",
        'circuit t { input tick; output "=1+1", "a,b"; cell "=1+1"; cell "a,b" sign; tick -> "a,b" weight -1 }',
    )
    assert cli("run", "t.mp", "-i", "tick=1", "--ticks", 11, "-o", "t.csv").code == 0
    lines = (folder / "t.csv").read_text().splitlines()
    assert lines[:3] + lines[-1:] == ['tick_,tick,\'=1+1,"a,b"', "0,1,0,0", "1,0,0,-1", "10,0,0,1"]
    assert (
        cli("run", "t.mp", "--inputs", "t.csv", "--ticks", 11, "--format", "csv").out.splitlines()
        == lines
    )


def test_numbers_for_arrays_and_real_inputs(signals, cli, write):
    write("c.mp", MIXED)
    found = signals("c.mp", "-i", "a=5,0b1100", "-i", "x=0.5,-1")
    assert [bits(found[f"m[{i}]"]) for i in range(4)] == ["010", "000", "011", "001"]
    assert found["y"] == [0, 0.5, -1]
    assert (
        cli("run", "c.mp", "-i", "x=0.5", "--format", "csv").out.splitlines()[2]
        == "1,0,0,0,0,0.0,0,0,0,0,0.5"
    )


@pytest.mark.parametrize("word", ["000110", "0 0 0 1 1 0", "0,0,0,1,1,0"])
def test_a_word(signals, word):
    assert bits(signals(EDGE, "--word", word)["edge"][:8]) == "00000001"


def test_a_word_of_patterns_or_long_symbols(signals, write):
    write("w.mp", "fsm w { input a, b; output y; start A; A -> A on 10 emit y; A -> A else }")
    assert bits(signals("w.mp", "--word", "01 10")["y"]) == "0001"
    write(
        "s.mp",
        'fsm s { symbols go, "a b"; output y; start A; A -> B on go; B -> A on "a b" emit y }',
    )
    assert bits(signals("s.mp", "--word", 'go "a b"', "--ticks", 4)["y"]) == "0001"
    assert bits(signals("s.mp", "--word", "a b", "--start", "B", "--ticks", 3)["y"]) == "001"


def test_until(signals, cli):
    assert (
        len(
            signals(COUNTER, "--set", "bits=6", "--stuck", "pulse=1", "--until", "carry[5]")[
                "pulse"
            ]
        )
        == 63 + 6 + 1
    )
    result = cli("run", SCALER, "-i", "s=1", "--until", "r", "--ticks", 9)
    assert (result.code, result.err) == (3, "`r` has not fired after 9 ticks\n")


def test_init_stuck_and_watch(signals, write):
    assert signals(SCALER, "-i", "s=1", "--init", "A=1", "--watch", "A,C") == {
        "s": [1, 0],
        "r": [0, 1],
        "A": [1, 1],
        "C": [0, 0],
    }
    assert bits(signals(SCALER, "-i", "s=1111", "--stuck", "C=0")["r"]) == "00100"
    write("x.mp", "circuit x { output x; cell x[3] spin }")
    np.save("p.npy", [1, 0, 1])
    for init in ("x=p.npy", "x=1,-1,1", "x=101", "x=1,x[1]=-1"):
        assert list(signals("x.mp", "--ticks", 1, "--init", init).values()) == [[1], [-1], [1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run c.mp", "--ticks or --until"),
        ("run c.mp -i x=random:0.5", "--ticks or --until"),
        ("run c.mp -i a=0101", "ambiguous"),
        ("run c.mp -i a=16", "does not fit"),
        ("run c.mp -i a[0]=012", "`2` is not a bit"),
        ("run c.mp -i a", "NAME=VALUE"),
        ("run c.mp -i q=1", "no input named `q`"),
        ("run c.mp -i a=random:2 --ticks 1", "between 0 and 1"),
        ("run c.mp --ticks -1", "number of ticks"),
        ("run c.mp --ticks 1 --watch q", "no signal named `q`"),
        ("run c.mp --until q", "no signal named `q`"),
        ("run c.mp --ticks 1 --init m=none.npy", "cannot read"),
        ("run c.mp --ticks 1 --start A", "only a machine"),
        ("run c.mp --ticks 1 --set n=1", "no parameter"),
        ("run c.mp --inputs none.csv", "cannot read `none.csv`"),
        ("run c.mp --ticks 1 -o old.xyz", "no trace format"),
        ("run c.mp --ticks 1 -o none/old.csv", "cannot write"),
        ("run c.mp --inputs x.csv -o x.csv", "both read and written"),
        ("run grows.mp --ticks 100000 -o old.csv", "overflows at tick 71333"),
        ("run none.mp --ticks 1", "cannot read `none.mp`"),
        ("run . --ticks 1", "cannot read"),
        ("compile c.mp -o old.mp", "not a machine"),
        ("convert bad.mp old.mp", "bad.mp:1"),
        ("convert c.mp c.mp", "both read and written"),
        ("convert user.mp c.mp", "both read and written"),
        ("run user.mp --ticks 1 -o one.csv", "both read and written"),
        ("run c.mp --ticks 1 --init y=one.csv -o one.csv", "both read and written"),
        (f"check {'x' * 300}.mp", "too long"),
        ("convert c.mp c.xyz", "no circuit format"),
        ("draw c.mp -o old.csv", "no diagram format"),
        ("check c.mp bad.mp", "bad.mp:1"),
        ("test bad.mp", "bad.mp:1"),
    ],
)
def test_bad_input_is_exit_2_and_changes_no_file(cli, write, folder, arguments, cause):
    (
        write("c.mp", MIXED),
        write("bad.mp", "circuit {"),
        write("old.csv", "old"),
        write("old.mp", "old"),
    )
    write("grows.mp", "circuit g { output y; cell y linear init 1; y -> y weight 1.01 }")
    (
        write("user.mp", 'import "c.mp"\ncircuit u { cell A threshold "one.csv" }'),
        write("one.csv", "1"),
    )
    write("x.csv", "x\n1\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = cli(*arguments.split())
    assert result.code == 2
    assert cause in result.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_error_shows_the_source(cli, write):
    write("s.mp", "circuit s {\n  input s; cell A, B\n\ts, A -> Bb # \x1b[2J\n}")
    assert cli("check", "s.mp").err.splitlines() == [
        "error: no cell or input named `Bb`",
        "  --> s.mp:3:10",
        "   |",
        " 3 |  s, A -> Bb # \ufffd[2J",
        "   |          ^^ did you mean `B`?",
    ]


def test_a_wrong_row_is_exit_1_and_no_tests_is_exit_2(cli, write):
    write("scaler.mp", SCALER.read_text())
    write("counter.mp", COUNTER.read_text().replace("0000 0000 0010", "0000 0000 0000"))
    result = cli("test", "counter.mp")
    assert result.code == 1
    assert "`carry[2]` at tick 10: expected 0, got 1" in result.out
    assert result.out.endswith("1 passed, 1 failed\n")
    assert cli("test", write("none.mp", "circuit c { cell A }")).code == 2


def test_check(cli):
    result = cli("check", SCALER, "--format", "json")
    assert (result.code, json.loads(result.out)["cells"]) == (0, 3)
    assert (
        "3 cells, 10 fibers, latency 1, largest fan-in 4, largest weight 1"
        in cli("check", SCALER).out
    )


def test_compile_and_convert_keep_the_behaviour(cli, signals):
    steps = [
        ("compile", EDGE, "-o", "a.mp"),
        ("convert", "a.mp", "b.json"),
        ("convert", "b.json", "c.mp"),
    ]
    assert [cli(*step).code for step in steps] == [0, 0, 0]
    assert signals("c.mp", "--word", "0110") == signals(EDGE, "--word", "0110")
    assert "start, c_Q0_0, c_Q1_0, c_Q3_0 -> c_Q0_0, c_Q0_1" in cli("compile", EDGE).out
    assert cli("compile", EDGE, "--hold", "-o", "held.mp").code == 0
    assert bits(signals("held.mp", "-i", "s_1=101", "-i", "s_0=00001")["edge"][:7]) == "0000001"


def test_examples_are_copied_but_never_over_a_changed_file(cli, write, folder):
    assert "basics/scaler.mp" in cli("examples").out
    assert (
        cli("examples", "ex").code
        == cli("examples", "ex").code
        == cli("test", "ex/basics").code
        == 0
    )
    write("ex/basics/scaler.mp", "mine")
    assert cli("examples", "ex").code == 2
    assert (folder / "ex/basics/scaler.mp").read_text() == "mine"


def test_no_compiler_and_no_cache_folder_are_needed(write):
    environment = os.environ | {"PATH": "", "XDG_CACHE_HOME": str(write("file", "") / "cache")}
    command = [
        sys.executable,
        "-m",
        "mpsim",
        "run",
        SCALER,
        "-i",
        "s=11",
        "--engine",
        "event",
        "--format",
        "csv",
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("tick,s,r\n0,1,0\n1,1,0\n2,0,1\n", "")


def test_a_machine_that_ignores_its_input_still_shows_every_answer(signals, write):
    write("m.mp", "fsm m { input x; output y; start q; q -> q on - emit y }")
    assert bits(signals("m.mp", "--word", "1 1 1")["y"]) == "00111"


def test_digits_are_one_number_for_linear_cells(signals, write):
    write("y.mp", "circuit y { output y; cell y[2] linear }")
    assert list(signals("y.mp", "--ticks", 1, "--init", "y=10").values()) == [[10], [10]]
    assert list(signals("y.mp", "--ticks", 1, "--init", "y=[1,0]").values()) == [[1], [0]]
