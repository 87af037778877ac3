"""Whatever a reader is given, the outcome is a result or an `MpsimError`."""

import gzip
import io
import json
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import event, given
from hypothesis import strategies as st
from lark import Lark
from PIL import Image
from scipy import sparse

import mpsim
from mpsim import models
from mpsim.circuit.netlist import lower
from mpsim.formats.traces.stimuli import parse_values, read_stimulus
from mpsim.language.parsing.words import CELL_WORDS
from mpsim.support.files import bundled
from tests.helpers import MODELS, circuit
from tests.samples import DESIGNS, with_sheet, workbook

ODD = ["", "0", "-1", "0.5", "1e999", "9" * 30, "null", "true", "[]", "{}", '""', "\0", "²", "\n"]
ODD += [",", ";", '"', "\\", "\ufeff", "\x85", "\\ud800", '"\\ud800"', "1/0", "0x", "٣", "<", "*"]


def use(path):
    """All that is done with a design, since a reader's slip may show only later."""
    with suppress(mpsim.MpsimError):
        mpsim.check_file(path)
    with suppress(mpsim.MpsimError):
        mpsim.run_tests(path, engine="reference")
    try:
        net = mpsim.load(path)
    except mpsim.MpsimError:
        event("refused")
        return
    event("accepted")
    try:
        assert mpsim.Simulator(net, "reference").run({}, 3).ticks == 3
    except mpsim.MpsimError as error:
        if "overflows at tick" not in error.message:  # the one way in which a run may fail
            raise
    mpsim.save(net, "flat.mp")
    assert mpsim.load("flat.mp").fiber_count == net.fiber_count


# ---- From the grammars


@cache
def grammar(name, start):
    lark = Lark.open(bundled("grammar") / name, parser="lalr", lexer="basic", start=start)
    rules = defaultdict(list)
    for rule in sorted(lark.rules, key=lambda rule: len(rule.expansion)):
        rules[rule.origin.name].append([symbol.name for symbol in rule.expansion])
    words = {terminal.name: [terminal.pattern.value] for terminal in lark.terminals}
    for word, type_ in CELL_WORDS.items():
        words.setdefault(type_, []).append(word)
    words.setdefault("CELL_FLAG", words["CELL_KIND"])  # in case no kind has a flag
    heights = dict.fromkeys(words, 0)
    for height in range(1, 40):
        ready = [r for r in rules if any(heights.keys() >= set(way) for way in rules[r])]
        heights = dict.fromkeys(ready, height) | heights
    return rules, words, heights


@st.composite
def sentences(draw, name, start, symbol, vocabulary):
    """`vocabulary` spells the open terminals, and may stand in for a whole rule."""
    rules, words, heights = grammar(name, start)
    fuel = draw(st.integers(5, 60))

    def expand(symbol):
        nonlocal fuel
        if symbol not in rules or (symbol in vocabulary and (fuel < 0 or draw(st.integers(0, 2)))):
            return draw(st.sampled_from(vocabulary.get(symbol) or words[symbol]))
        fuel -= 1
        ways = [
            w for w in rules[symbol] if fuel > 0 or all(heights[s] < heights[symbol] for s in w)
        ]
        return " ".join(map(expand, draw(st.sampled_from(ways))))

    return expand(symbol)


NAMES = ["a", "x", "A", "m", "g", "p", "q", "y", "n", "row", "inner", "new", "range", "sum", "max"]
NUMBERS = ["0", "1", "2", "3", "0.5", "1e20", "0b10", "007"]
VALUES = [
    *NUMBERS,
    *NAMES,
    "- 1",
    "[1, 0]",
    "[]",
    "range(2)",
    "m[0:2]",
    "p.y",
    '"w.csv"',
    "[[1, 0], [0, 1]]",
]
MPSIM_WORDS = {
    "name": NAMES,
    "NAME": NAMES,
    "word": NAMES,
    "NUMBER": NUMBERS,
    "STRING": ['""', '"a"', '"m[0]"', '"p.y"', '"w.csv"', '"std/gates.mp"'],
    "_END": ["\n", ";"],
    **dict.fromkeys(["expr", "or_", "bit_or", "sum", "factor", "primary"], VALUES),
}
INNER = "circuit inner(k = 1) { input a; output y; cell y; a -> y }\n"
CONSTANTS = "let n = 2; let row = [1, 2]\n"
SETTINGS = {
    "circuit": f"{INNER}circuit c {{ {CONSTANTS}input a, x[2]; output y = A; cell A, m[2], g[2][2]; part p = inner; p.a = a\n@\n}}",
    "symbols": f"fsm f {{ {CONSTANTS}symbols a, 1; output y; start q; q -> p on a\n@\n}}",
    "wires": f"fsm f {{ {CONSTANTS}input a; output y, m[2]; start q; q -> p on 1\n@\n}}",
    "logic": f"logic f lag 9 {{ {CONSTANTS}input a, x[2], m[2], g[2][2]; output y; y = a\n@\n}}",
    "formula": f"logic f {{ {CONSTANTS}input a, x[2], m[2], g[2][2]; let q = ~a; output y[3], z; y = r; z = r; let r = @\n}}",
    "value": f"{INNER}circuit c {{ {CONSTANTS}meta value = @ }}",
    "file": "@",
}


@pytest.mark.parametrize(
    ("setting", "symbol"),
    [
        *(
            ("circuit", symbol)
            for symbol in ("simple", "compound", "fiber", "cell", "output", "test")
        ),
        *(
            (machine, symbol)
            for machine in ("symbols", "wires")
            for symbol in ("simple", "transition", "test")
        ),
        ("logic", "simple"),
        ("formula", "or_"),
        ("value", "and_"),
        ("file", "file"),
    ],
)
@given(data=st.data())
def test_source_from_the_grammar(write, setting, symbol, data):
    text = data.draw(sentences("mpsim.lark", "file", symbol, MPSIM_WORDS))
    write("w.csv", "1,0\n0,1\n")
    use(write("c.mp", SETTINGS[setting].replace("@", text)))


DOT_WORDS = {
    "WORD": ["a", "b", "label", "shape", "doublecircle", "none", "__start0", "0.5"],
    "QUOTED": ['""', '"x/y"', '"a|1"', '"x,y"', r'"\n"', '"/"', '"&#0;"'],
    "HTML": ["<>", "<x<br/>y>", "<<br/>>", "<a|>"],
}


@given(sentences("dot.lark", "graph", "block", DOT_WORDS))
def test_dot_from_the_grammar(write, block):
    use(write("m.dot", f"digraph {{ __start0 -> a; edge [label=x]; {block} }}"))


@given(st.text("ab01|*+?()[]{},-^$.\\d:", max_size=12))
def test_regular_expressions(text):
    try:
        machine = mpsim.regex_machine(text, "ab")
    except mpsim.MpsimError:
        return
    assert mpsim.canonical_net(machine).outputs == {"accept": "accept"}


# ---- From valid files


@st.composite
def mutants(draw, text):
    words = re.findall(r'"[^"\n]*"|\w+|\s+|.', re.sub("(?m)^# .*\n", "", text))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(words) - 1))
        new = draw(st.sampled_from(ODD) | st.sampled_from(words))
        words[at] = new + draw(st.sampled_from(["", words[at]]))
    return "".join(words)


@st.composite
def damaged(draw, content):
    found = bytearray(content)
    for _ in range(draw(st.integers(1, 3))):
        found[draw(st.integers(0, len(found) - 1))] = draw(
            st.sampled_from(b"\0\1\2\x7f\xff 09-(),'")
        )
    return bytes(found[: draw(st.none() | st.integers(0, len(found)))])


@pytest.mark.parametrize("name", DESIGNS)
@given(data=st.data())
def test_a_mutated_design(write, name, data):
    change = mutants if isinstance(DESIGNS[name], str) else damaged
    use(write(name, data.draw(change(DESIGNS[name]))))


KEYS = "id kind shape array order real init scale threshold source target key weight delay veto"
KEYS += " format name outputs meta ratios graph nodes edges sources a[0]"
JSON_VALUES = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2, 0.5, float("nan"), "", "1/3", "input", "ramp", "q", "a[0]"]
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(data=st.data())
def test_json_with_other_values(write, data):
    document = json.loads(
        mpsim.to_json(circuit("input x[2]; output q; cell q; x -> q; meta a = 1/3"))
    )
    objects = [document, document["graph"], *document["nodes"], *document["edges"]]
    objects += [document["graph"]["outputs"], document["graph"]["meta"]]
    for _ in range(data.draw(st.integers(1, 2))):
        data.draw(st.sampled_from(objects))[data.draw(st.sampled_from(KEYS.split()))] = data.draw(
            JSON_VALUES
        )
    use(write("c.json", json.dumps(document)))


def saved(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


SQUARE = np.eye(2, dtype=np.uint8)
IDX = b"\0\0\x08\x03" + np.array([1, 2, 2], ">u4").tobytes() + bytes([0, 255, 255, 0])
TEXTS = {
    "a.csv": "Title\nlabel;a;b\nA;1;0\nB;0;1,0\n",
    "b.csv": "a,x,v\n1,2,0.5\n0,3,-1\n",
    "c.csv": "1,0\n0,1\n",
    "d.data": "id,hue,v,class\n1,red,1,a\n2,red,2,b\n3,tan,3,a\n4,tan,4,b\n",
    "a.pat": "2 2 2\n\n*.\n.*\n\n**\n..\n",
    "a.txt": "".join((MODELS / "letters.txt").read_text("utf-8").splitlines(keepends=True)[:17]),
}
BINARIES = {
    "a.xlsx": workbook([["label", "a", "b"], ["A", 1, 0], ["B", 0, 1]]),
    "utf16.txt": "a\tv\n1\t0,5\n".encode("utf-16"),
    "a.npy": saved(lambda stream: np.save(stream, SQUARE)),
    "a.npz": saved(lambda stream: sparse.save_npz(stream, sparse.csr_array(SQUARE), False)),
    "a-idx3-ubyte": IDX,
    "a-idx3-ubyte.gz": gzip.compress(IDX, mtime=0),
    **{
        f"a.{kind}": saved(
            lambda stream, kind=kind: Image.fromarray(255 * SQUARE).save(stream, kind)
        )
        for kind in ("png", "ppm", "bmp", "gif", "tiff", "jpeg")
    },
}
INPUTS = lower(circuit("input a, x[2]; input v real"))


def readings(path):
    """How many of the readers of data take the file."""
    readers = (
        lambda: models.hamming(models.read_patterns(path)),
        lambda: models.correlation(models.read_samples(path)),
        lambda: read_stimulus(Path(path), INPUTS, print),
        lambda: circuit(f'cell m[2]; m -> m weights "{path.name}"'),
    )
    taken = 0
    for read in readers:
        with suppress(mpsim.MpsimError):
            taken += read() is not None
    return taken


@pytest.mark.parametrize("name", TEXTS | BINARIES)
@given(data=st.data())
def test_mutated_data(write, name, data):
    readings(
        write(name, data.draw(mutants(TEXTS[name]) if name in TEXTS else damaged(BINARIES[name])))
    )


@given(data=st.data())
def test_a_workbook_with_a_mutated_sheet(write, data):
    readings(write("a.xlsx", with_sheet(BINARIES["a.xlsx"], lambda xml: data.draw(mutants(xml)))))


@given(
    st.sampled_from("axv"),
    st.text("01259,.-+ _/bxe;", max_size=8) | st.sampled_from(ODD).map("random:".__add__),
)
def test_typed_stimuli(name, text):
    with suppress(mpsim.MpsimError):
        stimulus = {name: parse_values(INPUTS, name, text)}
        assert mpsim.Simulator(INPUTS, "reference").run(stimulus, 2).ticks == 2


@pytest.mark.parametrize("step", ["Simulator", "save"])
def test_a_failure_after_loading_does_not_count_as_a_refusal(write, monkeypatch, step):
    def fail(*_):
        raise mpsim.MpsimError("broken")

    monkeypatch.setattr(mpsim, step, fail)
    monkeypatch.setitem(globals(), "event", print)
    with pytest.raises(mpsim.MpsimError, match="broken"):
        use(write("c.mp", INNER))


def test_the_files_are_valid_before_they_are_changed(write):
    assert all(readings(write(name, content)) for name, content in (TEXTS | BINARIES).items())
    for name, text in DESIGNS.items():
        assert mpsim.load(write(name, text)).cell_count > 0
    for setting in ("circuit", "symbols", "wires"):
        assert mpsim.parse(SETTINGS[setting].replace("@", "")).cell_count > 0
