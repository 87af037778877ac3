"""A small valid file of each kind that holds a circuit or a machine, and workbooks."""

import io
import re
import zipfile

import openpyxl

import mpsim
from tests.helpers import EXAMPLES

JFLAP = """<?xml version="1.0" encoding="UTF-8"?>
<structure><type>mealy</type><automaton>
<state id="0" name="a"><initial/></state><state id="1" name="b"><final/></state>
<transition><from>0</from><to>1</to><read>x</read><transout>p</transout></transition>
<transition><from>1</from><to>0</to><read>x</read><transout>q</transout></transition>
</automaton></structure>"""
DOT = """digraph g { __start0 [label="", shape=none]; a [label="a"]; b [shape=doublecircle];
a -> b [label="x / 1"]; b -> a [label="x / 0"]; __start0 -> a; }"""
KISS2 = ".i 2\n.o 1\n.s 2\n.p 3\n.r a\n0- a b 1\n1- a a 0\n-- b a -\n.e\n"
SOURCES = ["basics/scaler.mp", "machines/divisible.mp", "std/adders.mp", "std/decoder.mp"]

DESIGNS = {name.replace("/", "_"): EXAMPLES[name].read_text("utf-8") for name in SOURCES} | {
    "a.json": mpsim.to_json(mpsim.load(EXAMPLES["std/register.mp"])),
    "a.jff": JFLAP,
    "a.dot": DOT,
    "a.kiss2": KISS2,
    "a.regex": "(a|[b-d]{1,2})*\\.x?\n",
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
