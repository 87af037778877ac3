"""Workbooks as tables."""


def test_a_workbook_of_another_kind_is_named(cli, write):
    assert (
        "save it as .xlsx or as CSV"
        in cli("train", "hopfield", write("a.ods", b"PK\xff"), "-o", "n.mp").err
    )
