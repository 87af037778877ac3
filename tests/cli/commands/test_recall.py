"""The recall command."""

import json
import shutil

import pytest

from mpsim import models
from tests.helpers import MODELS

LETTERS = MODELS / "letters.txt"


@pytest.mark.parametrize("output", ["clean.txt", "clean.csv", "clean"])
def test_cleaned_letters_are_written(cli, output):
    cli("train", "hamming", LETTERS, "-o", "net.mp")
    assert cli("recall", "net.mp", LETTERS, "--noise", "5%", "-o", output).code == 0
    wanted, found = (
        dict(zip(patterns.labels, patterns.values.tolist(), strict=True))
        for patterns in map(models.read_patterns, (LETTERS, output))
    )
    assert found == wanted


def test_a_label_cannot_lead_an_image_out_of_its_folder(folder):
    models.write_patterns(models.Patterns.of([[1, 0], [0, 1]], ["../a", "../a"]), "out")
    assert sorted(path.parent.name for path in folder.rglob("*.png")) == ["out", "out"]


def test_levels_of_noise_are_compared(cli):
    cli("train", "hamming", LETTERS, "-o", "net.mp")
    result = cli("recall", "net.mp", LETTERS, "--noise", "0.0,1", "--format", "json")
    assert json.loads(result.out)["levels"] == [
        {"noise": 0, "recovered": 1},
        {"noise": 1, "recovered": 0},
    ]
    assert "ambiguous" in cli("recall", "net.mp", LETTERS, "--noise", "0,1").err


def test_probes_go_by_their_titles_and_are_scored_by_their_labels(cli, write):
    write("a.csv", "id;label;a;b;c;d\n7;A;1;1;0;0\n8;B;0;0;1;1\n")
    write("b.csv", "label;D;C;B;A\nA;0;0;1;1\nB;0;1;1;1\n")
    cli("train", "hamming", "a.csv", "-o", "net.mp")
    assert "1 of 2 reached a pattern with their own label" in cli("recall", "net.mp", "b.csv").out
    results = json.loads(cli("recall", "net.mp", "b.csv", "--format", "json").out)["results"]
    assert [(r["probe"], r["label"]) for r in results] == [("A", "A"), ("B", "A")]


def test_a_net_that_left_its_matrices_behind_says_how_to_move_it(cli, folder):
    assert ".npy" in cli("train", "hopfield", LETTERS, "-o", "net.mp").err
    (folder / "away").mkdir()
    shutil.copy("net.mp", "away")
    assert "mpsim convert" in cli("recall", "away/net.mp", LETTERS).err
    cli("convert", "net.mp", "away/net.mp")
    assert cli("recall", "away/net.mp", LETTERS).code == 0


def test_one_picture_is_one_probe():
    letters = models.read_patterns(LETTERS)
    (result,) = models.recall(models.hamming(letters), letters.values[2].reshape(7, 7))
    assert result.match == 2
