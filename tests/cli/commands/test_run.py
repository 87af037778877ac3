import json
import os
import subprocess
import sys

import numpy as np
import pytest

import mpsim
from mpsim.cli.output import progress
from mpsim.formats.traces import text as traces
from tests.helpers import EXAMPLES, SCALER, bits, refusal

COUNTER, EDGE = EXAMPLES["basics/counter.mp"], EXAMPLES["machines/trailing_edge.mp"]


MIXED = "circuit c { input a[4]; input x real; output m, y; cell m[4]; cell y linear; a -> m each; x -> y }"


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


def test_every_format_streams_the_same_ticks(cli, folder, monkeypatch):
    monkeypatch.setattr(traces, "_MOST_IN_MEMORY", 1_000)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    for name in ("t.csv", "t.json", "t.txt"):
        result = cli("run", SCALER, "-i", "s=random:0.5", "--ticks", 25_000, "-o", name)
        assert (result.code, "of at most 25,000" in result.err) == (0, True)
    tick, s, r = np.loadtxt("t.csv", int, delimiter=",", skiprows=1).T
    assert np.array_equal(tick, np.arange(25_000))
    assert np.array_equal(np.cumsum(r)[1:], np.cumsum(s)[:-1] // 2)
    assert json.loads((folder / "t.json").read_text())["signals"] == {
        "s": s.tolist(),
        "r": r.tolist(),
    }
    rows = [
        line[6:]
        for line in (folder / "t.txt").read_text(encoding="utf-8").splitlines()
        if line[:1] == "r"
    ]
    assert "".join(rows)[::2] == "".join("▁▇"[bit] for bit in r)


ALU = EXAMPLES["std/alu.mp"]


def test_a_bus_is_held_at_a_binary_number(cli):
    words = "run", ALU, "--ticks", 1, "--format", "json", "--stuck"
    signals = json.loads(cli(*words, "a=0b110").out)["signals"]
    assert [signals[f"a[{k}]"] for k in range(4)] == [[0], [1], [1], [0]]
    assert "0b110" in cli(*words, "a=6").err
    refused = cli(*words, "a=1")
    assert refused.code == 2
    assert all(part in refused.err for part in ("ambiguous", "0b1 ", "1111"))
    for text, wanted in {"0b1": [1, 0, 0, 0], "1111": [1] * 4, "0": [0] * 4}.items():
        signals = json.loads(cli(*words, f"a={text}").out)["signals"]
        assert [signals[f"a[{k}]"][0] for k in range(4)] == wanted
    assert "ambiguous" in str(refusal(mpsim.Simulator, mpsim.load(ALU), stuck={"a": 1}))
    assert "array" in str(refusal(mpsim.Simulator(mpsim.load(ALU)).run, {"a": "0101"}))
