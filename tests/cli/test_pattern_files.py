"""Letters as people bring them, and as they want them back."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from mpsim import models
from mpsim.errors import percent
from tests.helpers import MODELS, refusal

LETTERS = MODELS / "letters.txt"
INK = np.array([[1, 1, 1], [0, 1, 0]], bool)


def paint(name, ink, paper, mode="L"):
    pixels = np.where(INK[..., None], np.atleast_1d(ink), np.atleast_1d(paper)).astype(np.uint8)
    Image.frombytes(mode, (3, 2), pixels.tobytes()).save(name)


@pytest.mark.parametrize(
    ("ink", "paper", "mode", "threshold"),
    [
        (150, 255, "L", None),
        (0, 90, "L", None),
        ((255, 165, 0), (255, 255, 255), "RGB", None),
        ((255, 255, 255, 255), (0, 0, 0, 0), "RGBA", None),
        (240, 250, "L", 245),
    ],
)
def test_pale_ink_is_ink(folder, ink, paper, mode, threshold):
    paint("T.png", ink, paper, mode)
    assert np.array_equal(
        models.read_patterns("T.png", threshold=threshold).values[0] > 0, INK.ravel()
    )


def test_blank_equal_and_left_out_pictures_get_a_warning(cli, write):
    write("d/C.heic", "")
    paint("d/A.png", 250, 255)
    paint("d/B.png", 255, 255)
    messages = cli("train", "hopfield", "d", "-o", "net.mp").err
    assert all(text in messages for text in ("C.heic", "`A` and `B` are the same", "one colour"))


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


def test_a_learner_takes_pictures_sorted_into_folders(cli, write, folder):
    for name, ink, paper in (("T", 0, 255), ("not T", 255, 0)):
        (folder / "d" / name).mkdir(parents=True)
        paint(f"d/{name}/1.png", ink, paper)
    assert cli("train", "perceptron", "d", "-o", "net.mp").code == 0
    assert cli("predict", "net.mp", "d/not T/1.png").out == "not T\n"
    assert "in each set" in cli("train", "perceptron", "d", "-o", "net.mp", "--holdout", 0.5).err
    cli("train", "perceptron", write("t.csv", "1,1,1,0,1,0,T\n0,0,0,1,0,1,U\n"), "-o", "net.mp")
    assert "not trained on pictures" in cli("predict", "net.mp", "d/T/1.png").err


@pytest.mark.parametrize("hidden", [None, []])
def test_the_default_mlp_learns_many_alike_classes(hidden):
    rng = np.random.default_rng(0)
    rows = np.repeat(rng.integers(2, size=(26, 32)), 8, axis=1)
    samples = models.Samples.of(rows, [f"c{k}" for k in range(26)])
    trained = models.mlp(samples, hidden)
    assert (trained.failure, models.predict(trained.circuit, samples).accuracy) == (None, 1)
    assert "`.circuit`" in str(refusal(models.predict, trained, samples))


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


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (",0,1,2\n0,5,6,7\n1,8,9,1\n", 2),
        ("0,1,2,3,4,5\n" + "1,0,1,0,1,1\n" * 2, 2),
        ("0,1,2\n" + "1.0,2.5,3.0\n" * 4, 4),
        ("0,1,2\n1,1,3\n2,1,4\n", 3),
        ("400,500,class\n0.1,0.2,a\n0.8,0.9,b\n", 2),
        ("400,500,kind\n" + "0.1,0.2,a\n0.8,0.9,b\n" * 2, 4),
        ("1,2,label\n3,4,label\n5,6,other\n", 3),
        ("Iris data,2024,\nx,y,c\n1,2,a\n3,4,b\n", 2),
        ("Run 7, by day\nx,y\n1,2\n3,4\n", 2),
        ("0x1,0x2\n3,4\n", 2),
        ("1 2 \n3 4\n", 2),
    ],
)
def test_the_header_is_told_from_the_data(write, text, rows):
    assert len(models.read_samples(write("a.csv", text))) == rows


def test_no_column_or_row_is_lost_to_a_header(write):
    assert models.read_samples(write("a.csv", "u,v,\n0,1,7\n1,1,8\n")).targets.tolist() == [
        [7],
        [8],
    ]
    labels = models.read_patterns(write("a.csv", "cat,1,0\nname,0,1\nfox,1,1\n")).labels
    assert labels == ["cat", "name", "fox"]
    assert models.read_patterns(write("a.txt", "10\n#.\n.#\n\n11\n##\n..\n")).labels == ["10", "11"]


@pytest.mark.parametrize("white", [np.uint16(4095), np.float32(1)])
def test_a_deep_image_has_its_own_white(folder, white):
    Image.fromarray(~INK * white).save("T.tiff")
    assert np.array_equal(models.read_patterns("T.tiff").values[0] > 0, INK.ravel())


def test_a_workbook_of_another_kind_is_named(cli, write):
    assert (
        "save it as .xlsx or as CSV"
        in cli("train", "hopfield", write("a.ods", b"PK\xff"), "-o", "n.mp").err
    )


def test_only_all_is_a_hundred_percent():
    assert [percent(part, 1000) for part in (0, 1, 999, 1000)] == ["0%", "1%", "99%", "100%"]
