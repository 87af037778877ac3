"""Data as it is downloaded gives the right result, or a message with the true cause."""

import json

import numpy as np
import pytest

from mpsim.models import read_patterns, read_samples
from tests.helpers import refusal
from tests.samples import workbook


def table(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


def train(cli, write, text, options="", model="perceptron"):
    return cli("train", model, write("d.data", text).name, "-o", "n.mp", *options.split())


def predicted(cli, write, text, *options):
    result = cli("predict", "n.mp", write("u.data", text), "--format", "json", *options)
    assert result.code == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize("name", ["p.data", "p.dat", "p.pat", "p.txt", "p"])
def test_the_content_decides_between_a_table_and_text_art(write, name):
    rows = [[1, -1, -1, 1], [-1, -1, 1, 1]]
    for text in ("1 0 0 1\n0 0 1 1\n", table(rows, " "), table(rows), "#.\n.#\n\n..\n##\n"):
        assert read_patterns(write(name, text)).values.tolist() == rows
    assert read_samples(write(name, "a:\n#.\n.#\n\nb:\n..\n##\n")).inputs.tolist() == rows


@pytest.mark.parametrize("title", ["id", "Index", "Unnamed: 0"])
def test_an_id_is_no_input(cli, write, title):
    text = table([[title, "u", "kind"], *([k, k % 2, "ab"[k % 2]] for k in range(6))])
    assert read_samples(write("d.csv", text)).input_names == ["u"]
    assert read_samples("d.csv", inputs=["1-2"]).input_names == [title, "u"]
    train(cli, write, text)
    assert predicted(cli, write, text)["accuracy"] == 1


@pytest.mark.parametrize("header", ["", "PassengerId,u,kind\n"])
def test_a_column_that_counts_the_rows_is_ambiguous_for_classes(cli, write, header):
    text = header + table([k + 1, k // 10 + k % 3 / 10, k // 10] for k in range(20))
    error = train(cli, write, text).err
    assert all(words in error for words in ("counts the rows", "--ignore", "--inputs"))
    assert [train(cli, write, text, way).code for way in ("--ignore 1", "--inputs 1,2")] == [0, 0]
    assert train(cli, write, text, "--numbers", "lms").code == 0


@pytest.mark.parametrize(
    ("text", "model", "column"),
    [
        (table([k % 2, k % 2 + k / 50, 100 + 7 * k] for k in range(8)), "perceptron", "1"),
        (table(["AB"[k % 2], k % 2 + k / 50, k % 3] for k in range(8)), "mlp", "1"),
        ("label,p,q\n0,0,0\n1,9,0\n0,1,1\n1,8,1\n", "mlp", "label"),
    ],
)
def test_classes_in_the_first_column_are_named(cli, write, text, model, column):
    assert f"--target {column} takes" in train(cli, write, text, model=model).err
    assert "2 classes" in train(cli, write, text, f"--target {column}", model).out


def test_one_sample_for_each_class_is_no_mistake(cli, write):
    assert "4 classes" in train(cli, write, "0,0,1\n0,1,2\n1,0,3\n1,1,4\n").out


@pytest.mark.parametrize(("header", "classes"), [("", [1, 2, 3]), ("u v c b a\n", ["c", "b", "a"])])
def test_one_hot_targets(cli, write, header, classes):
    corners = [(0, 0), (5, 0), (0, 5)]
    rows = ([u + k / 9, v, *np.eye(3, dtype=int)[c]] for k in range(4) for c, (u, v) in enumerate(corners))  # fmt: skip
    text = header + table(rows, " ")
    assert "--target 3-5" in train(cli, write, text, model="mlp").err
    out = train(cli, write, text, "--target 3-5 --classes --holdout 0.25 --plot p.svg", "lms").out
    assert ("3 classes" in out, "holdout: accuracy 100.0% (3 of 3)" in out) == (True, True)
    found = predicted(cli, write, text)
    assert (found["predictions"], found["accuracy"]) == (classes * 4, 1)
    assert cli("predict", "n.mp", "u.data", "--format", "csv").out.startswith(
        f"{'class' if header else 'y[0]'}\n{classes[0]}\n"
    )


@pytest.mark.parametrize("row", ["?,red,a", "NA,red,a", "1,,a", "1,red,?", "1,red,NA"])
def test_missing_values(cli, write, row):
    text = f"0,red,a\n1,tan,a\n{row}\n8,red,b\n9,tan,b\n"
    error = train(cli, write, text).err
    assert ("d.data:3" in error, "--skip-incomplete" in error) == (True, True)
    result = train(cli, write, text, "--skip-incomplete")
    assert ("left out 1 row " in result.err, "(4 of 4)" in result.out) == (True, True)
    assert predicted(cli, write, text, "--skip-incomplete")["predictions"] == list("aabb")


def test_missing_values_in_patterns_and_arrays(cli, write):
    result = train(cli, write, "1,0,1\n1,?,0\n0,1,0\n", "--skip-incomplete", "hamming")
    assert ("left out 1 row " in result.err, "of 2 patterns" in result.out) == (True, True)
    assert "2 probes: 2 stored" in cli("recall", "n.mp", "d.data", "--skip-incomplete").out
    np.save("d.npy", [[1, 2], [np.nan, 3]])
    assert "skip_incomplete=True" in str(refusal(read_samples, "d.npy"))
    assert read_samples("d.npy", skip_incomplete=True).inputs.tolist() == [[1]]


@pytest.mark.parametrize("mark", [",", " "])
@pytest.mark.parametrize("header", [[], [["hue", "form", "kind"]]])
def test_text_inputs_are_coded_one_hot(cli, write, header, mark):
    rows = [["red", "flat", "no"], ["red", "tall", "yes"], ["ash", "flat", "no"], ["ash", "tall", "yes"]]  # fmt: skip
    train(cli, write, table(header + rows, mark))
    assert read_samples("d.data").inputs.tolist() == [[0, 1, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0], [1, 0, 0, 1]]  # fmt: skip
    assert predicted(cli, write, "ash,Tall\nred,flat\n")["predictions"] == ["yes", "no"]
    assert (
        "no category named `pink`" in cli("predict", "n.mp", write("u", "red,flat\npink,flat")).err
    )
    if header:
        assert predicted(cli, write, "form,hue\ntall,red\n")["predictions"] == ["yes"]


def test_a_header_in_prose_above_text_loses_no_row(write):
    text = "skin hue,body form,the kind\nred,flat,no\nash,tall,yes\nred,tall,no\nash,flat,yes\n"
    found = read_samples(write("d.csv", text))
    assert (found.input_names, len(found)) == (["skin hue", "body form"], 4)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("1 2 3 four", "`four` is not a number"),
        ("1 2 l l", "`l` is not a number"),
        ("5kg 5kg 7kg 7kg", "without units"),
        ("ann bob eve joe", "too few words repeat"),
        ("red red. tan tan", "almost the same"),
        ("red Red tan tan", "differ only in case"),
    ],
)
def test_text_that_is_no_category(cli, write, values, cause):
    rows = ([value, k, "ab"[k % 2]] for k, value in enumerate(values.split()))
    assert cause in train(cli, write, "p,q,class\n" + table(rows)).err


def test_labels_in_two_forms_or_two_cases(cli, write):
    assert "2 classes" in train(cli, write, "0,caf\xe9\n1,cafe\u0301\n8,tea\n9,tea\n").out
    assert predicted(cli, write, "0,cafe\u0301\n9,Tea\n")["accuracy"] == 1
    for options in ("", "--holdout 0.3"):
        assert "`Yes` and `yes`" in train(cli, write, "0,yes\n1,Yes\n8,no\n9,no\n", options).err


def test_one_column_is_one_pattern(write):
    assert read_patterns(write("p.pat", "-1\n1\n1\n")).values.tolist() == [[-1, 1, 1]]


def test_a_size_line_above_a_table_is_named(cli, write):
    assert "takes two lines" in train(cli, write, "2 2 1\n0.5 1\n0\n1 0.5\n1\n").err
    assert "takes two lines" in train(cli, write, "2 2 1\n0 1\n0\n1 1\n1\n").err
    assert "size of the table" in train(cli, write, "2 4\n1 0 0 1\n1 1 0 0\n", model="hopfield").err


@pytest.mark.parametrize(("suffix", "mark"), [("csv", ","), ("dat", " "), ("txt", "\t")])
def test_a_folder_of_grids(write, suffix, mark):
    write(f"g/L.{suffix}", table([[1, 0], [1, 1]], mark))
    write(f"g/T.{suffix}", table([[1, 1], [-1, 1]], mark))
    write("g/README.md", "Two letters")
    found = read_patterns("g")
    assert (found.values.tolist(), found.shape) == ([[1, -1, 1, 1], [1, 1, -1, 1]], (2, 2))
    assert found.labels == ["L", "T"]


def test_probes_are_found_by_title_or_refused(cli, write):
    train(cli, write, "p,q,r\n1,0,0\n0,0,1\n", model="hamming")
    assert "stored pattern 1" in cli("recall", "n.mp", write("u.csv", "r,q,p\n1,0,0\n")).out
    assert "no column named `p`" in cli("recall", "n.mp", write("u.csv", "r,q,pp\n1,0,0\n")).err


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("s.csv", "a,b\n1,0\n,\n0,1\n", 3),
        ("s.csv", "a;b\n;\n0;1\n", 2),
        ("s.csv", "a\n1\n\n0\n", 3),
        ("s.csv", 'a\n""\n1\n', 2),
        ("s.xlsx", workbook([["a", "b"], [1, 0], [], [0, 1]]), 3),
    ],
    ids=range(5),
)
def test_an_empty_row_of_a_stimulus_never_vanishes(cli, write, name, content, line):
    run = (
        "run",
        write("c.mp", "circuit c { input a, b; output y = a }"),
        "--format",
        "csv",
        "--inputs",
    )
    error = cli(*run, write(name, content)).err
    assert ("this row is empty" in error, f"{name}:{line}" in error) == (True, True)
    assert cli(*run, write("s.csv", "a,b\n1,0\n,\n,\n")) == cli(*run, write("s.csv", "a,b\n1,0\n"))


@pytest.mark.parametrize(
    "text",
    [
        "r,q,p\n1,0,0\n",
        "id,label,r,q,p\n9,7,1,0,0\n",
        "0 0 1\n",
        "r,q,note,p\n1,0,ok,0\n",
        "-1\n-1\n1\n",
    ],
)
def test_a_first_state_is_read_as_a_probe_is(cli, write, text):
    train(cli, write, "p,q,r\n1,0,0\n", model="hopfield")
    write("u.dat", text)
    out = cli("run", "n.mp", "--init", "x=u.dat", "--ticks", 1, "--format", "csv").out
    assert out.endswith("\n0,-1,-1,1\n")
