from itertools import product

import pytest

import mpsim
from tests.helpers import EXAMPLES, refusal
from tests.samples import workbook

SAMPLES = {"select.csv": "s,a,b,y\n0,0,-,0\n0,1,-,1\n1,-,0,0\n1,-,1,1\n"}
HALF_ADDER = "a,b,sum,carry\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n"


def table(function):
    return [function.evaluate(row) for row in product((0, 1), repeat=len(function.input_names))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", SAMPLES["select.csv"]),
        ("t.csv", SAMPLES["select.csv"].replace(",", "; ").replace("-", "\u2013")),
        ("t.csv", SAMPLES["select.csv"].replace("0", "FALSE").replace("1", "TRUE")),
        ("t.tsv", SAMPLES["select.csv"].replace(",", "\t")),
        ("t.txt", SAMPLES["select.csv"].replace(",", " ")),
        ("t.xlsx", workbook([[*"saby"], [0, 0, "-", 0], [0, 1, "-", 1], [1, "-", 0, 0], [1, "-", 1, 1]])),
    ],
    ids=range(6),
)  # fmt: skip
def test_a_dash_stands_for_both_values(write, name, content):
    function = mpsim.load_function(write(name, content))
    assert (function.input_names, function.output_names) == (["s", "a", "b"], ["y"])
    assert table(function) == [[b if s else a] for s, a, b in product((0, 1), repeat=3)]


def test_rows_that_are_mostly_dashes_are_not_the_header(write):
    text = "a,b,c,d,y\n1,-,-,-,1\n-,1,-,-,1\n-,-,1,-,1\n-,-,-,1,1\n0,0,0,0,0\n"
    assert table(mpsim.load_function(write("t.csv", text))) == [[0]] + [[1]] * 15


def test_the_outputs_keep_the_order_of_the_file(write):
    function = mpsim.load_function(write("t.csv", HALF_ADDER), targets=["carry", "sum"])
    assert function.output_names == ["sum", "carry"]
    assert table(function) == [[0, 0], [1, 0], [1, 0], [0, 1]]


def test_an_output_with_the_name_of_an_input_gains_an_underscore(write):
    assert mpsim.load_function(write("t.csv", "a,a\n0,1\n1,0\n")).output_names == ["a_"]


@pytest.mark.parametrize("rows", ["0,0,1\n0,1,-\n1,1,0\n", "0,-,-\n0,0,1\n1,1,0\n"])
def test_a_missing_row_is_named_unless_it_is_a_dont_care(write, rows):
    path = write("t.csv", "a,b,y\n" + rows)
    assert "no row for a = 1, b = 0" in str(refusal(mpsim.load_function, path))
    assert table(mpsim.load_function(path, partial=True)) == [[1], [None], [None], [0]]


@pytest.mark.parametrize("first", ["1,1", "-,1"])
def test_a_contradiction_names_both_rows(write, first):
    error = refusal(mpsim.load, write("t.csv", f"a,y\n{first}\n0,1\n1,0\n"))
    assert "contradict each other: `y` is 1 and 0 for a = 1" in error.message
    assert {error.place.line, error.other.line} == {2, 4}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0,1\n1,0\n", "no header"),
        ("a,y\n", "no rows"),
        ("y,a,b\n0,0,0\n0,0,1\n", "the output is the last column"),
        ("a,y\n0,1\n1,2\n", "t.csv:3: column `y`: expected 0, 1 or -, found `2`"),
        ("a,y\n0,1\n1,\n", "found nothing"),
        ("a,a,y\n-,-,1\n", "`a` is declared twice"),
    ],
)
def test_mistakes(write, text, words):
    assert words in str(refusal(mpsim.load, write("t.csv", text)))


@pytest.mark.parametrize(
    ("format", "name"), [("csv", "t.csv"), ("text", "t.csv"), ("text", "t.txt")]
)
def test_table_writes_what_compile_reads(cli, write, format, name):
    adder = EXAMPLES["std/adders.mp"], "--set", "n=2"
    write(name, cli("table", *adder, "--format", format).out)
    targets = ["--target", "sum"] if format == "csv" else []
    assert cli("compile", name, "-o", "net.mp", *targets).code == 0
    assert cli("verify", *adder, "net.mp", "--settled").code == 0
    assert cli("verify", *adder, name).code == 0
