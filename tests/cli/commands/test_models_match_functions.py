"""Each command for models gives the same result as its public function."""

from pathlib import Path

import pandas as pd
import pytest

import mpsim
from mpsim import experiments, models
from tests.helpers import MODELS, refusal

LETTERS = MODELS / "letters.txt"
TABLE = "u,v,kind\n" + "".join(f"{k},{k % 3},{'ab'[k > 5]}\n" for k in range(12)) + "1,?,a\n"


def same_files(stem, *suffixes):
    return all(
        Path(f"cli/{stem}{suffix}").read_bytes() == Path(f"py/{stem}{suffix}").read_bytes()
        for suffix in suffixes
    )


@pytest.fixture(autouse=True)
def _folders(folder):
    (folder / "cli").mkdir(), (folder / "py").mkdir()


@pytest.mark.parametrize(
    ("model", "flags", "settings"),
    [
        ("hamming", "--plot cli/n.png", {"plot": "py/n.png"}),
        ("hopfield", "--rule hebb --order random", {"rule": "hebb", "order": "random"}),
        ("bgn", "--epochs 3 --first 4", {"epochs": 3, "first": 4}),
    ],
)
def test_train_memory(cli, model, flags, settings):
    printed = cli("train", model, LETTERS, "-o", "cli/n.mp", "--seed", 3, *flags.split())
    found = models.train_memory(model, LETTERS, "py/n.mp", seed=3, **settings)
    assert same_files("n", ".mp", *[".png"] * ("plot" in settings))
    assert printed.out.endswith(f"; {found.assessment}\n")
    assert [s[9:] for s in printed.err.splitlines() if s.startswith("warning: ")] == found.warnings


@pytest.mark.parametrize(
    ("model", "flags", "settings"),
    [
        ("correlation", "--inputs u,v --rate 2", {"inputs": ["u", "v"], "rate": 2}),
        ("perceptron", "--plot cli/n.png", {"plot": "py/n.png"}),
        ("lms", "--rule online --target u", {"online": True, "targets": ["u"]}),
        ("mlp", "--hidden 2 --output-cells sigmoid", {"hidden": [2], "output_cells": "sigmoid"}),
    ],
)
def test_train_learner_and_predict(cli, write, model, flags, settings):
    write("d.csv", TABLE.replace("0,0,a", "1,0,a"))
    common = "d.csv -o cli/n.mp --holdout 0.25 --seed 3 --skip-incomplete"
    printed = cli("train", model, *common.split(), *flags.split())
    found = models.train_learner(
        model, "d.csv", "py/n.mp", holdout=0.25, seed=3, skip_incomplete=True, **settings
    )
    assert same_files("n", ".mp", *[".png"] * ("plot" in settings))
    assert (len(found.training.predictions), len(found.holdout.predictions)) == (9, 3)
    assert f"training: {found.training.score}\nholdout: {found.holdout.score}\n" in printed.out
    assert found.notes == ["left out 1 row with missing values"]

    answers = models.predict(mpsim.load("py/n.mp"), "d.csv", skip_incomplete=True)
    for format, text in (("json", answers.to_json() + "\n"), ("csv", answers.to_csv())):
        assert (
            cli("predict", "cli/n.mp", "d.csv", "--skip-incomplete", "--format", format).out == text
        )


@pytest.mark.parametrize(
    ("train", "model", "data"),
    [(models.train_memory, "bgn", LETTERS), (models.train_learner, "lms", MODELS / "nand.csv")],
)
def test_a_diverged_net_is_saved_aside(cli, write, train, model, data):
    write("cli/n.mp", "old"), write("py/n.mp", "old")
    printed = cli("train", model, data, "-o", "cli/n.mp", "--rate", 9)
    found = train(model, data, "py/n.mp", rate=9)
    assert (found.path, Path("py/n.mp").read_text()) == (Path("py/n.diverged.mp"), "old")
    assert same_files("n.diverged", ".mp")
    assert found.failure in printed.err


@pytest.mark.parametrize("noise", [[], [0.3], [0.1, 0.4]])
def test_recall(cli, noise):
    net = models.train_memory("hopfield", LETTERS, "n.mp", order="random").circuit
    flags, files = [word for level in noise for word in ("--noise", level)], {}
    if len(noise) == 1:
        flags += ["-o", "cli/r.txt", "--plot", "cli/r.png"]
        files = {"output": "py/r.txt", "plot": "py/r.png"}
    printed = cli("recall", "n.mp", LETTERS, "--trials", 2, "--seed", 3, "--format", "json", *flags)
    found = models.recall_trials(net, LETTERS, noise=noise, trials=2, seed=3, **files)
    assert printed.out == found.to_json() + "\n"
    assert not files or same_files("r", ".txt", ".png")


def test_experiment(cli):
    assert (
        cli("experiment", "thought", "--seed", 2).out == experiments.run("thought", seed=2) + "\n"
    )
    listed = [line.split(maxsplit=1) for line in cli("experiment").out.splitlines()]
    assert dict(listed) == experiments.descriptions()


def test_noise_and_trials_keep_the_titles_and_labels_of_a_frame():
    stored = pd.DataFrame([[1, 0, 0, 0], [0, 0, 0, 1]], ["left", "right"], list("PQRS"))
    net, turned = models.train_memory("hamming", stored).circuit, stored[list("SRQP")]
    noisy = models.with_noise(turned, 0, trials=2)
    assert (list(noisy), list(noisy.index)) == (list("SRQP"), ["left", "left", "right", "right"])
    assert [result.match for result in models.recall(net, noisy)] == [0, 0, 1, 1]
    assert list(models.with_noise(turned.iloc[0], 0.5)) == list("SRQP")
    levels = models.recall_trials(net, turned, noise=[0, 1]).levels
    assert [(level.recovered, level.correct_labels) for level in levels] == [(2, 2), (0, 0)]


def test_the_functions_refuse_mistakes_without_naming_flags(write):
    write("d.csv", TABLE), write("p.csv", "1,0,1\n")
    net = models.hamming([[1, 0, 1]])
    for error, words in [
        (refusal(models.train_learner, "lms", "d.csv"), "`skip_incomplete=True`"),
        (refusal(models.train_learner, "lms", "d.csv", epoch=1), "did you mean `epochs`"),
        (refusal(models.train_learner, "lms", [[1, 2]], ignore=["1"]), "file or a DataFrame"),
        (refusal(models.train_memory, "hopfeld", "p.csv"), "did you mean `hopfield`"),
        (refusal(models.train_memory, "hamming", [[1, 0]], first=1), "only to a file"),
        (refusal(models.train_memory, "hamming", [[1, 5]]), "`threshold`"),
        (refusal(models.recall_trials, net, "p.csv", noise=[0, 1], plot="p.png"), "`plot` needs"),
        (refusal(models.recall_trials, net, "p.csv", output="p.csv"), "both read and written"),
    ]:
        assert words in str(error)
        assert "--" not in str(error)
