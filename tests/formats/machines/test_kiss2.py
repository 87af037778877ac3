import numpy as np
import pytest

import mpsim
from tests import kiss2_tables
from tests.helpers import description, refusal

SAMPLES = {"a.kiss2": ".i 2\n.o 1\n.s 2\n.p 3\n.r a\n0- a b 1\n1- a a 0\n-- b a -\n.e\n"}

TABLE = ".i 2\n.o 2\n.p 4\n.s 3\n11 * b 1-\n0- b 000 01\n0- 000 0 00\n10 b * 10\n.e\n"


def test_every_corpus_machine_follows_its_table(corpus):
    paths = sorted((corpus / "kiss2").glob("*.kiss2"))
    assert len(paths) == 37
    for path in paths:
        simulator = mpsim.Simulator(mpsim.parse(mpsim.to_source(mpsim.load(path))))
        for seed in range(5):
            inputs, outputs = kiss2_tables.walk(path, 400, seed)
            simulator.reset()
            assert simulator.run({"x": inputs}, len(inputs) + 2)["y"][2:].tolist() == outputs, path


def test_a_row_is_one_cell_however_wide(corpus):
    assert mpsim.load(corpus / "kiss2" / "scf.kiss2").cell_count == 166 + 56 + 1


def test_tbk_through_a_long_table_on_the_command_line(corpus, cli):
    inputs, outputs = kiss2_tables.walk(corpus / "kiss2" / "tbk.kiss2", 20_000, 0)
    np.savetxt(
        "in.csv", inputs, "%d", ",", header=",".join(f"x[{i}]" for i in range(6)), comments=""
    )
    assert (
        cli("run", corpus / "kiss2" / "tbk.kiss2", "--inputs", "in.csv", "-o", "out.csv").code == 0
    )
    assert np.loadtxt("out.csv", int, delimiter=",", skiprows=1)[2:20_002, 7:].tolist() == outputs


@pytest.mark.parametrize(
    ("word", "answers"),
    [
        ("00 00 11 00", "01 00 10 01"),  # `*` covers a state that is only a target
        ("00 00 00 11", "01 00 00 00"),  # `0` is not `000`, and has a gap
        ("10 11 11", "10 00 00"),  # no next state is not "stay"
    ],
)
def test_wildcards_and_gaps(write, word, answers):
    inputs, outputs = ([list(map(int, w)) for w in text.split()] for text in (word, answers))
    trace = mpsim.Simulator(mpsim.load(write("m.kiss2", TABLE))).run({"x": inputs}, len(inputs) + 2)
    assert trace["y"][2:].tolist() == outputs


def test_the_start_state(write):
    assert mpsim.load_machine(write("m.kiss", TABLE)).starts == ["b"]
    assert mpsim.load_machine(write("m.kiss", ".r 0\n" + TABLE)).starts == ["0"]
    assert mpsim.load_machine("m.kiss", start="000").starts == ["000"]


def test_as_saved_on_windows(write):
    messy = "\ufeff# a comment\n" + TABLE.replace(" ", "\t").replace("\n", " \r\n\r\n").rstrip()
    assert description(mpsim.load(write("a/m.kiss2", messy))) == description(
        mpsim.load(write("m.kiss2", TABLE))
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("10 b * 10", "00 b 0 01", 8, "disagree on `00`"),
        ("10 b * 10", "00 b 000 11", 8, "disagree on `00`"),
        ("10 b * 10", "1 b * 10", 8, "asks for 2 characters"),
        ("10 b * 10", "10 b * 1x", 8, "`1x` is not a pattern"),
        ("10 b * 10", "10 b 10", 8, "3 fields"),
        ("10 b * 10\n", "", 3, "promises 4 rows"),
        (".s 3", ".r c", 4, "no state named `c`"),
        (".i 2", ".i two", 1, "whole number"),
        (".i 2", "", 1, "`.i` is missing"),
        (".e", ".e\n00 0 0 00", 10, "after its end mark"),
    ],
)
def test_bad_tables_are_refused(write, old, new, line, cause):
    error = refusal(mpsim.load, write("m.kiss2", TABLE.replace(old, new)))
    assert cause in str(error)
    assert error.place.line == line


def test_a_table_can_be_a_part(write):
    write("lion.kiss2", TABLE)
    top = write(
        "top.mp",
        'import "lion.kiss2"\ncircuit top { part p = lion; p.x = [1, 1]; output y = p.y[0] }',
    )
    assert mpsim.Simulator(mpsim.load(top)).run(ticks=4)["y"].tolist() == [0, 0, 1, 1]
