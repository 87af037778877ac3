"""A small valid file of each kind that holds a circuit or a machine, and workbooks."""

import ast
import io
import re
import zipfile
from pathlib import Path

import openpyxl

import mpsim
from tests.helpers import EXAMPLES

SOURCES = [
    "basics/scaler.mp",
    "machines/divisible.mp",
    "std/adders.mp",
    "std/decoder.mp",
    "logic/seven_segment.mp",
]


def _declared_samples():
    """A format's test file has its samples in a literal: `SAMPLES = {"a.kiss2": "..."}`."""
    for path in sorted(Path(__file__).parent.rglob("test_*.py")):
        if "\nSAMPLES = {" in (text := path.read_text("utf-8")):
            for node in ast.parse(text).body:
                if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "SAMPLES":
                    yield from ast.literal_eval(node.value).items()


DESIGNS = {
    **{name.replace("/", "_"): EXAMPLES[name].read_text("utf-8") for name in SOURCES},
    "a.json": mpsim.to_json(mpsim.load(EXAMPLES["std/register.mp"])),
    **dict(_declared_samples()),
}


def workbook(*sheets):
    """The bytes of an .xlsx file. Each sheet is a list of rows."""
    book = openpyxl.Workbook()
    for k, rows in enumerate(sheets):
        sheet = book.create_sheet() if k else book.active
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return with_sheet(stream.getvalue(), str)


def with_sheet(content, change):
    """The workbook with its first sheet's XML changed, and no dates, so that tests repeat."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            xml = re.sub(r"\d{4}-[\d-]+T[\d:]+Z", "2000-01-01T00:00:00Z", old.read(name).decode())
            xml = change(xml) if name.endswith("sheet1.xml") else xml
            new.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
