import json

import numpy as np
import pytest

from mpsim.cli.output import progress
from mpsim.support.files import bundled

DATA = bundled("circuits") / "models"
FRUIT = "weight,colour,kind\n150,0.9,apple\n160,0.8,apple\n20,0.1,plum\n25,0.2,plum\n"


def answer(cli, *arguments):
    result = cli(*arguments, "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize("kind", ["hopfield", "bgn", "hamming"])
def test_train_and_recall(cli, kind):
    trained = cli("train", kind, DATA / "letters.txt", "-o", "net.mp")
    assert (trained.code, "warning" in trained.err) == (0, False)
    assert "holds 7 of 7 patterns" in trained.out
    found = answer(cli, "recall", "net.mp", DATA / "letters.txt", "--noise", 0.04, "--trials", 2)
    assert [(r["outcome"], r["match"]) for r in found["results"]] == [
        ("stored", k // 2) for k in range(14)
    ]
    assert (found["results"][0]["state"][:7], found["recovered"]) == ([-1, -1, 1, 1, 1, -1, -1], 1)
    text = cli("recall", "net.mp", DATA / "letters.txt", "--noise", 0.04).out
    assert "probe X: stored pattern X" in text
    assert " · ·██████ · ·" in text
    assert "came back in 7 of 7 trials" in text
    assert [
        cli(*c).code for c in (("convert", "net.mp", "net.json"), ("draw", "net.mp", "-o", "n.dot"))
    ] == [0, 0]


def test_run_takes_a_memory_as_it_is(cli, write):
    cli("train", "hopfield", DATA / "letters.txt", "-o", "net.mp")
    write("probe.txt", "#######\n###.###\n" + "...#...\n" * 5)
    frames = cli(
        "run", "net.mp", "--init", "x=probe.txt", "--until", "settled", "--format", "grid"
    ).out.split("\n\n")
    assert [frame.splitlines()[3] for frame in frames[:2]] == ["██████ ·██████", "██████████████"]


def test_a_memory_that_holds_too_few_is_still_written(cli, write, folder):
    write("p.csv", "1,1,1,1,1,1,0,0\n1,1,1,1,1,0,1,0\n1,1,1,1,1,0,0,1\n")
    result = cli("train", "hopfield", "p.csv", "-o", "net.mp", "--rule", "hebb")
    assert (result.code, (folder / "net.mp").exists()) == (0, True)
    assert "holds only 0 of 3" in result.err


def test_a_cycle_and_a_tie(cli, write):
    cli("train", "hopfield", write("p.csv", "1,0\n"), "-o", "net.mp", "--order", "sync")
    assert "a cycle of 2" in cli("recall", "net.mp", write("q.csv", "1,1\n")).out
    assert (
        "a tie between 0, 1"
        in cli("recall", DATA / "maxnet.mp", write("s.csv", "0.5,0.5,0.1"), "--set", "n=3").out
    )


@pytest.mark.parametrize("kind", ["perceptron", "lms", "mlp"])
def test_predict_answers_in_the_datas_own_labels(cli, write, kind):
    assert cli("train", kind, write("d.csv", FRUIT), "-o", "net.mp").code == 0
    found = answer(cli, "predict", "net.mp", write("t.csv", FRUIT + "155,0.85,plum\n"))
    assert found["accuracy"] == 0.8
    assert found["confusion"] == {"apple": {"apple": 2, "plum": 0}, "plum": {"apple": 1, "plum": 2}}
    for text in ("155,0.85\n22,0.1\n", "Colour;id;Weight\n0,85;1;155\n0,1;2;22\n"):
        found = answer(cli, "predict", "net.mp", write("u.csv", text))
        assert (found["predictions"], "accuracy" in found) == (["apple", "plum"], False)
    assert cli("predict", "net.mp", "u.csv", "--format", "csv").out == "kind\napple\nplum\n"


def test_no_first_row_is_lost_and_labels_keep_their_spelling(cli, write):
    assert (
        "t.csv:1"
        in cli("train", "lms", write("t.csv", "1O,2,a\n2,3,a\n8,9,b\n9,9,b\n"), "-o", "n.mp").err
    )
    for low, high in (("true", "false"), ("01", "007"), ("NA", "EU")):
        write(
            "d.txt", f"s1 5 5 {low}\ns2 4 4 {low}\ns3 1 1 {high}\ns4 0 0 {high}\n".replace(" ", ",")
        )
        assert "4 of 4" in cli("train", "perceptron", "d.txt", "--ignore", 1, "-o", "n.mp").out
        assert answer(cli, "predict", "n.mp", "d.txt")["predictions"] == [low, low, high, high]
    assert "unclear" in cli("predict", "n.mp", write("u.csv", "1,5,5\n")).err
    assert (
        "holds 2 of 2"
        in cli(
            "train", "hamming", write("p.csv", "label,0,1,2\nA,1,1,1\nB,0,0,0\n"), "-o", "n.mp"
        ).out
    )


def test_predict_never_guesses_between_titles(cli, write):
    cli("train", "lms", write("d.csv", FRUIT), "-o", "n.mp")
    assert (
        "no column named `weight`"
        in cli("predict", "n.mp", write("u.csv", "height,width\n1,3\n")).err
    )


def test_targets_can_be_any_columns_and_keep_their_units(cli, write):
    rows = "".join(f"{1.8 * c + 32},{c},{c + 273.15}\n" for c in (-5, 0, 17, 40))
    for header, target in (("F,C,K\n", "F,k"), ("", "1,-1")):
        assert (
            cli(
                "train", "lms", write("d.csv", header + rows), "-o", "net.mp", "--target", target
            ).code
            == 0
        )
        np.testing.assert_allclose(
            answer(cli, "predict", "net.mp", write("u.csv", "100\n"))["predictions"],
            [[212, 373.15]],
        )
        assert answer(cli, "predict", "net.mp", "d.csv")["error"] < 1e-12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("perceptron", DATA / "xor.csv"), "no clean pass"),
        (("lms", DATA / "nand.csv", "--rate", 9), "diverged"),
        (("lms", DATA / "xor.csv", "--goal", 0.01), "above the goal"),
        (("bgn", DATA / "letters.txt", "--rate", 9), "diverged"),
    ],
)
def test_a_missed_aim_is_exit_1_with_the_net_written(cli, arguments, cause):
    result = cli("train", *arguments, "-o", "net.mp")
    assert (result.code, cli("check", "net.mp").code) == (1, 0)
    assert cause in result.err


@pytest.mark.parametrize(
    "arguments",
    [("mlp", DATA / "xor.csv"), ("perceptron", DATA / "nand.csv"), ("bgn", DATA / "letters.txt")],
)
def test_the_same_seed_gives_the_same_net(cli, folder, arguments):
    nets = []
    for seed in (1, 1, 2):
        cli("train", *arguments, "-o", "net.mp", "--seed", seed)
        nets.append((folder / "net.mp").read_text())
    assert nets[0] == nets[1] != nets[2]


def test_long_training_shows_progress(cli, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert (
        "training: 1 of at most 30" in cli("train", "bgn", DATA / "letters.txt", "-o", "net.mp").err
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train mlp gap.csv -o old.mp", "gap.csv:3"),
        ("train lms blank.csv -o old.mp", "blank.csv:4"),
        ("train lms units.csv -o old.mp", "`g` is not a number"),
        ("train lms typo.csv -o old.mp", "`1O` is not a number"),
        ("train lms d.csv -o old.mp --target knd", "did you mean `kind`"),
        ("train lms d.csv -o old.mp --holdout 1", "between 0 and 1"),
        ("train lms d.csv -o old.mp --rate -1", "above 0"),
        ("train lms d.csv -o old.txt", ".mp or .json"),
        ("train mlp d.csv -o old.mp --hidden 2,x", "not a number"),
        ("train mlp d.csv -o old.mp --momentum 1", "below 1"),
        ("train perceptron same.csv -o old.mp", "the target has 1"),
        ("train bgn p.csv -o old.mp --gamma 2", "has no `gamma`"),
        ("train hopfield d.csv -o old.mp", "d.csv:2"),
        ("recall memory.mp same.csv", "a probe has 1 cell, and the net has 4"),
        ("recall memory.mp p.csv --noise 2", "share from 0 to 1"),
        ("recall learner.mp p.csv", "not a memory"),
        ("predict memory.mp d.csv", "not a feed-forward net"),
        ("predict learner.mp p.csv", "4 columns, and the net has 2 inputs"),
        ("experiment mnst", "did you mean `mnist`"),
    ],
)
def test_bad_input(cli, write, folder, arguments, cause):
    (
        write("d.csv", FRUIT),
        write("p.csv", "1,1,0,0\n"),
        write("same.csv", "1,a\n0,a\n"),
        write("old.mp", "old"),
    )
    (
        write("gap.csv", FRUIT.replace("0.8", "")),
        write("blank.csv", FRUIT.replace("0.1,plum", "0.1,")),
    )
    write("units.csv", FRUIT.replace("kind\n", "kind\ng,,\n"))
    write("typo.csv", "1,2\n2,4\n3,6\n4,8\n5,1O\n")
    (
        cli("train", "hopfield", "p.csv", "-o", "memory.mp"),
        cli("train", "lms", "d.csv", "-o", "learner.mp"),
    )
    result = cli(*arguments.split())
    assert (result.code, (folder / "old.mp").read_text()) == (2, "old")
    assert cause in result.err


def test_the_examples_in_the_help_work(cli):
    cli("examples", "demo")
    kinds = ["hamming", "hopfield", "bgn", "correlation", "perceptron", "lms", "mlp"]
    for name in [*(f"train {kind}" for kind in kinds), "recall", "predict", "experiment"]:
        examples = cli(*name.split(), "--help").out.partition("\nExamples:\n")[2].splitlines()
        assert examples, name
        for example in examples:
            assert example.startswith(f"  mpsim {name}")
            assert cli(*example.split()[1:]).code == 0, example
