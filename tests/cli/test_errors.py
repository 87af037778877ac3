"""How the commands report bad input."""

import pytest

MIXED = "circuit c { input a[4]; input x real; output m, y; cell m[4]; cell y linear; a -> m each; x -> y }"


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
        ("compile c.mp -o old.mp", "is a `real` input"),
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
