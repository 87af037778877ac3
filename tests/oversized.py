"""An input past each stated limit. The tests check the refusals, and a benchmark times them."""

import gzip
import json
import struct
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mpsim.formats.catalogue import FORMATS
from tests.samples import with_sheet, workbook


class Case(NamedTuple):
    says: str  # in the refusal
    command: str
    files: dict  # text, bytes, or a function that writes to a path
    is_slow: bool = False  # a running count, or a large file


def prepare(case, folder):
    for name, content in case.files.items():
        path = Path(folder, name)
        path.parent.mkdir(exist_ok=True)
        if callable(content):
            content(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def repeated(head, piece, count, tail=""):
    return lambda path: path.write_text(head + piece * count + tail)


def lines(head, piece, count, tail=""):
    return lambda path: path.write_text(head + "".join(map(piece, range(count))) + tail)


def hollow(size, head=b""):
    """Takes no room on the disk."""

    def write(path):
        with path.open("wb") as stream:
            stream.write(head)
            stream.truncate(size)

    return write


def npy(shape):
    def write(path):
        np.lib.format.open_memmap(path, "w+", np.int8, shape)

    return write


def npz(**members):
    """Each member is an array, or the shape of one of zeros."""

    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, member in members.items():
                array = np.zeros(member, np.int8) if isinstance(member, tuple) else member
                with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                    np.lib.format.write_array(stream, np.asarray(array))

    return write


def xlsx(piece, count):
    """A workbook with this XML repeated among its rows."""

    def change(xml):
        return xml.replace("</sheetData>", f"{piece * count}</sheetData>")

    return lambda path: path.write_bytes(with_sheet(workbook([[1, 0]]), change))


def png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(b"\0")) + chunk(b"IEND")


def source(says, body, command="check c.mp", is_slow=False, **files):
    doubling = "circuit d(n) { cell A[9]; if n { part a, b = d(n - 1) } }\n"
    named = {name.replace("_", "."): content for name, content in files.items()}
    return Case(says, command, {"c.mp": f"{doubling}circuit c {{ {body} }}", **named}, is_slow)


def machine(says, body, command="check m.mp", is_slow=False):
    return Case(says, command, {"m.mp": f"fsm m {{ {body} }}"}, is_slow)


def matrix(says, name, content, size=2, is_slow=False):
    text = f'circuit c {{ cell m[{size}]; m -> m weights "{name}" }}'
    return Case(says, "check c.mp", {"c.mp": text, name: content}, is_slow)


def design(says, name, content, is_slow=False):
    return Case(says, f"check {name}", {name: content}, is_slow)


def patterns(says, name, content, is_slow=False):
    return Case(says, f"train hamming {name} -o net.mp", {name: content}, is_slow)


def regex(says, text, flags=""):
    return Case(says, f"compile --regex {text} {flags}", {}, bool(flags))


LETS = "let a0 = [1]\n" + "".join(f"let a{i + 1} = [a{i}, a{i}]\n" for i in range(60))
IMPORTS = {f"f{k}.mp": f'import "f{k + 1}.mp"\ncircuit c{k} {{ }}' for k in range(300)}
WIDE = "input x[{0}]; output y; cell y; x -> y"
FA = '<structure><type>fa</type><automaton><state id="0"><initial/></state>'
MOVE = "<transition><from>0</from><to>0</to><read>{}</read></transition>"
CSR = {"format": "csr", "indices": [0], "indptr": [0, 1, 1], "shape": [2, 2], "data": [1]}
IDX = b"\0\0\x08\x03" + struct.pack(">III", 10**6, 1000, 1000)

LANGUAGE = {
    "cells": source("cells", "cell m[10_000_001]"),
    "cells in two arrays": source("cells", "cell m[6_000_000], n[6_000_000]"),
    "cells on two axes": source("cells", "cell m[10**20][10**20]"),
    "cells in parts": source("cells", "part p = d(100)"),
    "inputs": source("inputs", "input x[6_000_000], z[6_000_000]"),
    "fibers": source("fibers", "cell m[8000]; m -> m all"),
    "fibers in a loop": source("fibers", "cell m[999]; for i in range(99) { m -> m all }", is_slow=True),
    "ports": source("ports", "cell m[10**7]; output a = m, b = m, e = m, f = m, g = m", is_slow=True),
    "passes": source("loop passes", "for i in range(10**100) { }"),
    "nested passes": source("loop passes", "cell A; for i in range(10**5) { for j in range(10**5) { A -> A } }"),
    "passes of a comprehension": source("loop passes", "let a = [i for i in range(10**7)]"),
    "passes of a sum": source("loop passes", "let a = sum(range(10**12))"),
    "parts": source("parts", "part p[2_000_001] = d(0)"),
    "endless parts": source("nested", "part p = c"),
    "delay": source("delay", "cell A; A -> A delay 1_000_001"),
    "delay lines": source("delay lines", "cell m[2000]; m -> m each delay 1_000_000"),
    "pulses under way": source("delay lines", "cell m[999] threshold 0; m -> m each delay 10**6", "run c.mp --ticks 2000000", True),
    "digits": source("300 digits", "let a = 10**300"),
    "digits of a power": source("300 digits", "let a = 9**9**9"),
    "digits of a shift": source("300 digits", "let a = 1 << 10**9"),
    "digits of an exponent": source("300 digits", "let a = 1e999999999"),
    "digits written out": source("300 digits", "let a = " + "9" * 5000),
    "digits of a fraction": source("300 digits", "let a = 0.1 ** 400"),
    "entries": source("entries", "let a = [0] * 10**9"),
    "entries of shared rows": source("entries", "let a = [[0] * 10**5] * 10**5"),
    "entries of a range": source("entries", "cell m[3] threshold range(10**12)"),
    "entries by doubling": source("entries", LETS),
    "work on lists": source("list entries", "let a = [0] * 10**6; for i in range(300) { if 1 in a { } }", is_slow=True),
    "brackets": source("nesting", "let a = " + "(" * 201 + "1" + ")" * 201),
    "blocks": source("nesting", "if 1 { " * 201 + "}" * 201),
    "dimensions": source("dimensions", "cell m" + "[1]" * 17),
    "imports": Case("nesting", "check f0.mp", IMPORTS),
    "an import loop": design("cycle", "c.mp", 'import "c.mp"'),
    "ticks of a test": source("ticks", "cell A; test lag 2 * 10**9 { A: 1 }", "test c.mp"),
    "entries of a test": source("entries", "cell m[10**6]; test { m: ([0] * 10**6) }", "test c.mp"),
    "size of all tests": Case("tests of one", "check c.mp", {"c.mp": "circuit c(n = 1) { cell m[3000], A; m -> m all; for k in range(999) { test with n = k { A: 0 } } }"}, True),
    "passes of all tests": source("loop passes", "cell A; for i in range(999) { test lag 0 * len([j for j in range(10**6)]) { A: 0 } }", is_slow=True),
    "passes of one file": Case("one file", "check c.mp", {"c.mp": "".join(f"circuit c{k} {{ let a = sum(range(1_900_000)) }}\n" for k in range(99))}, True),
    "steps of a test": source("ticks times", "cell z[10**6] sigmoid; test lag 10**6 { z[0]: [0] }", "test c.mp"),
    "source without an end": Case("bytes", "check /dev/zero", {}),
    "symbols": machine("loop passes", "symbols (range(20_000_000)); start q"),
    "transitions": machine("transitions", "symbols (range(5000)); start q; for i in range(5000) { p[i] -> q on (range(5000)) }", is_slow=True),
    "transitions by else": machine("transitions", "symbols (range(20000)); start q; for i in range(20000) { p[i] -> q else }"),
    "fibers of a machine": machine("fibers", "symbols (range(9000)); start q; q -> q else"),
    "empty moves": machine("too large", 'symbols a; start q[0]; accept q[0]; for i in range(50000) { q[i] -> q[i + 1] on "", a }', is_slow=True),
}  # fmt: skip

SIZES = {
    f"{row.suffixes[0]} file": design(row.limit.unit, "a" + row.suffixes[0], hollow(row.limit.most + 1))
    for row in FORMATS
    if row.is_readable and row.suffixes
}  # fmt: skip

READERS = SIZES | {
    "JFLAP entities": design("entities", "m.jff", '<!DOCTYPE s [<!ENTITY a "a"><!ENTITY b "&a;&a;">]><s>&b;</s>'),
    "JFLAP label": design("transitions", "m.jff", FA + MOVE.format("a" * 3_000_000) + "</automaton></structure>", True),
    "JFLAP ranges": design("transitions", "m.jff", FA + MOVE.format("[一-龥]") * 200 + "</automaton></structure>", True),
    "DOT subgraphs": design("nesting", "m.dot", "digraph " + "{" * 10**5 + "}" * 10**5),
    "DOT groups": design("transitions", "m.dot", "digraph {{ {{ {0} }} -> {{ {0} }} }}".format(" ".join(map(str, range(9000))))),
    "KISS2 wires": design("cells", "m.kiss2", ".i 99999999\n.o 1\n0 a a 1"),
    "KISS2 rows of one state": design("one state", "m.kiss2", repeated(".i 1\n.o 1\n", "0 a a 1\n", 100_001), True),
    "KISS2 stars": design("transitions", "m.kiss2", lines(".i 1\n.o 1\n", "- * s{} 1\n".format, 5000)),
    "logic ports": design("of a function", "f.mp", "logic f { input a[10**6]; output y; y = 0 }"),
    "logic bits": design("bits in a number", "f.mp", "logic f { input a; output y[2]; y = a << 10**12 }"),
    "logic shift": design("too large", "f.mp", "logic f { input a[60]; output y[2]; y = 1 << a }"),
    "logic product": design("terms and bits", "f.mp", "logic f { input a[5000], b[5000]; output y[2]; y = a * b }"),
    "logic search": design("too hard", "f.mp", "logic f { input a[24], b[24]; output y; y = [0][a * b == 2**47 - 115] }", True),
    "logic gates": design("gates", "f.mp", "logic f { input a[2000], b[2000]; output y[2]; y = a * b }", True),
    "JSON values": design("values", "c.json", repeated("[", "[],", 60_000_000, "[]]"), True),
    "RISP neurons": design("flat graph", "c.txt", repeated('{"Edges": [], "Nodes": [', "0,", 2_000_000, "0]}")),
    "JSON nesting": design("nested", "c.json", "[" * 10**6),
    "JSON digits": design("300 digits", "c.json", '{"nodes": [' + "9" * 10**5 + "]}"),
    "JSON array": design("cells", "c.json", json.dumps({"nodes": [{"id": "a", "shape": [10**9]}], "edges": []})),
    "table": matrix("bytes", "w.csv", hollow(2**33)),
    "table entries": matrix("entries", "w.csv", repeated("", "0," * 9999 + "0\n", 10_000), is_slow=True),
    "table rows": matrix("lines", "w.csv", repeated("", "10\n", 40_000_000), is_slow=True),
    "table padding": matrix("entries", "w.csv", "a" + "," * 10**5 + "\n" + "1,\n" * 10**5, is_slow=True),
    "workbook": matrix("bytes in a workbook", "w.xlsx", hollow(2**33)),
    "workbook unpacked": matrix("bytes in a workbook", "w.xlsx", xlsx(" ", 2**26)),
    "workbook cells": matrix("cells in a workbook", "w.xlsx", xlsx('<row><c r="XFD1"/></row>', 400), is_slow=True),
    "workbook rows": matrix("cells in a workbook", "w.xlsx", xlsx('<row r="999999999999"/>', 1), is_slow=True),
    "categories": Case("different words", "train lms a.csv -o net.mp", {"a.csv": lines("kind,y\n", lambda k: f"w{k // 3},1\n", 3003)}),
    "npy": matrix("entries", "w.npy", npy((10**5, 10**5))),
    "npz": matrix("entries", "w.npz", npz(**CSR | {"data": (10**8,)}), is_slow=True),
    "npz shape": matrix("is needed", "w.npz", npz(format="coo", row=[0], col=[0], data=[1], shape=[10**11] * 2)),
    "image": patterns("pixels", "a.png", png(4_000)),
    "image bomb": patterns("pixels", "a.png", png(10**6)),
    "IDX": patterns("entries", "images-idx3-ubyte", IDX),
    "IDX gzipped": patterns("entries", "images-idx3-ubyte.gz", gzip.compress(IDX)),
    "text art": patterns("bytes", "a.txt", repeated("", "#." * 500 + "\n", 100_000), True),
    "text art padding": patterns("entries", "a.txt", "#" * 10**5 + "\n# #\n" + "#\n" * 10**5),
    "regex repeats": regex("regular expression", "((a{999}){999}){999}"),
    "regex count": regex("too large", "a{99999999999}"),
    "regex nesting": regex("nesting", "(" * 300 + "a" + ")" * 300),
    "regex transitions": regex("transitions", "a?" * 3000),
    "regex subsets": regex("transitions", "[ab]*a[ab]{30}", "--minimize"),
}  # fmt: skip

RING = "input x[{0}]; output m; cell m[{0}]; x -> m each; m[0] -> m; m -> m[0]"
ANALYSES = {
    "table": source("inputs", WIDE.format(21), "table c.mp"),
    "table ticks": source("too large", WIDE.format(20) + " delay 10**6", "table c.mp"),
    "extract inputs": source("inputs", WIDE.format(17), "extract c.mp"),
    "extract states": source("transitions", WIDE.format(1) + " delay 40", "extract c.mp", True),
    "attractors": source("2**22", "cell m[23]", "attractors c.mp"),
    "attractors sampled": source("entries", "cell m[999]", "attractors c.mp --sample 999999999"),
    "verify": source("gates", WIDE.format(10**6 * 3), "verify c.mp c.mp", True),
    "verify lags": source("lags", WIDE.format(1), "verify c.mp c.mp --max-lag 999999999"),
    "latency": source("latency", RING.format(10**5), is_slow=True),
    "why ticks": source("ticks", WIDE.format(1), "why c.mp y 99999999999999"),
    "why causes": source("causes", "cell A init 1; A -> A", "why c.mp A 20000 --all"),
    "draw ticks": source("ticks", WIDE.format(1), "draw c.mp --tick 99999999999999 -o c.dot"),
    "draw": source("too large", "cell m[1]; " + "; ".join(f"cell c{k}" for k in range(500)), "draw c.mp -o c.svg"),
    "view": source("page", "cell m[50_001]", "view c.mp -o c.html"),
    "trace picture": source("trace", "output m; cell m[10**5]", "run c.mp --ticks 999999 -o c.png"),
    "flat JSON": source("flat graph", "cell m[2000]; m -> m all", "convert c.mp c.json"),
    "Verilog": source("Verilog", "cell m[7000]; m -> m all", "convert c.mp c.v", True),
    "predict": source("ticks times", "meta depth = 10**6; input x real; cell y, z[10**6]", "predict c.mp a.csv", a_csv="1\n"),
    "memory": Case("fibers", "train hopfield a.npy -o net.mp", {"a.npy": npy((1, 10**4))}),
    "layers": Case("fibers", "train mlp a.csv -o net.mp --hidden 9999,9999", {"a.csv": "0,1\n1,0\n"}),
    "trials": source("entries", "cell x[2] spin", "recall c.mp a.csv --noise 0.5 --trials 999999999", a_csv="0,1\n"),
}  # fmt: skip

CASES = {
    f"{group}: {name}": case
    for group, cases in {"language": LANGUAGE, "reader": READERS, "analysis": ANALYSES}.items()
    for name, case in cases.items()
}
