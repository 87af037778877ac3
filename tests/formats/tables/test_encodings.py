"""Text in the encodings that people's tools write, and workbooks."""

import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mpsim import models
from mpsim.formats.tables.matrices import read_matrix
from mpsim.support.files import read_text
from tests.helpers import circuit, refusal
from tests.samples import with_sheet, workbook

ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=200)
# Text that looks like another encoding's, declares one, or looks like noise.
MISLEADING = st.lists(
    st.sampled_from(["Ã©", "ÿþ", "é", "# coding: cp1252\n", "█", "\x1b", "€", "+/v8"])
)


@given(ANY_TEXT | MISLEADING.map("".join), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("1,0\n" * 5000 + "é", "utf-8")
@example("", "utf-8-sig")
@example("", "utf-16")
def test_unicode_is_never_read_as_anything_else(write, text, encoding):
    text = text.lstrip("\ufeff")
    assert read_text(write("t", text.encode(encoding))) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize("text", ["é", "Größe;€\n1;2\n", "1,0\n" * 5000 + "“naïve”"], ids=len)
def test_windows_1252_of_any_length(write, text):
    assert read_text(write("t", text.encode("cp1252"))) == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\r", bytes(range(256)), "a,b".encode("utf-16-le"), workbook([[1]])], ids=len)  # fmt: skip
@pytest.mark.parametrize("command", ["check f.mp", "train lms f.data -o n.mp"])
def test_a_binary_file_is_named_as_such(cli, write, content, command):
    write("f.mp", content), write("f.data", content)
    assert "not a text file" in cli(*command.split()).err


def saved_as(write, form, rows):
    if form == "xlsx":
        return write("t.xlsx", workbook([], [["Week 3"], [], *([None, *row] for row in rows)]))
    mark = ";" if form == "cp1252" else "\t"
    return write("t.txt", "".join(mark.join(map(str, row)) + "\r\n" for row in rows).encode(form))


@pytest.mark.parametrize("form", ["cp1252", "utf-16", "xlsx"])
def test_every_kind_of_table_as_excel_saves_it(cli, write, form):
    samples = models.read_samples(
        saved_as(write, form, [["Maß", "Art"], [1.234, "süß"], [2, "öd"]])
    )
    assert (samples.input_names, samples.inputs.tolist()) == (["Maß"], [[1.234], [2]])
    assert samples.targets.tolist() == [["süß"], ["öd"]]
    found = models.read_patterns(saved_as(write, form, [["label", "p", "q"], ["Ä", 1, 0]]))
    assert (found.labels, found.values.tolist()) == (["Ä"], [[1, -1]])
    name = saved_as(write, form, [[3, 0.5], [0, -2]]).name
    assert circuit(f'cell m[2]; m -> m weights "{name}"').fibers().weight.tolist() == [3, 0.5, -2]
    write("c.mp", "circuit c { input ä, b; output y = ä; cell m[2] }")
    saved_as(write, form, [["ä", "b"], [True, 0], [False, 1]])
    assert cli("run", "c.mp", "--inputs", name, "--format", "csv").out.startswith(
        "tick,ä,b,y\n0,1,0,1\n1,0,1,0\n"
    )
    saved_as(write, form, [[0, 1]])
    shown = cli(
        "run", "c.mp", "--init", f"m={name}", "--watch", "m", "--ticks", 1, "--format", "csv"
    )
    assert shown.out.endswith("0,0,1\n")


def test_a_formula_is_its_saved_result(write):
    content = workbook([[1, 2], [3, "=A2+1"]])
    assert "B2 has no saved result" in str(refusal(read_matrix, write("w.xlsx", content)))
    content = with_sheet(content, lambda xml: xml.replace("</f><v />", "</f><v>4</v>").replace("</f><v></v>", "</f><v>4</v>"))  # fmt: skip
    assert read_matrix(write("w.xlsx", content)).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (workbook([[1]], [], [[2]]), "ambiguous: `Sheet` and `Sheet2`"),
        (workbook([]), "empty"),
        (b"1,2\n", "not an .xlsx file"),
        (with_sheet(workbook([[1]]), '<!DOCTYPE w [<!ENTITY a "1">]>'.__add__), "damaged"),
    ],
    ids=["two sheets", "empty", "text", "entities"],
)
def test_bad_workbooks(write, content, cause):
    assert cause in str(refusal(read_matrix, write("w.xlsx", content)))
