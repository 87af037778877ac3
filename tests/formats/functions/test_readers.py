from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpsim.errors import MpsimError
from mpsim.loading import load_function

# Each is a full adder, with the outputs s and c.
SAMPLES = {
    "adder.pla": ".i 3\n.o 2\n.ilb a b d\n.ob s c\n.p 7\n100 10\n010 10\n001 1~\n111 10\n11- 01\n1-1|01\n-11\n01\n.e\n",
    "adder.bench": "# adder\nINPUT(a)\nINPUT(b)\nINPUT(d)\nOUTPUT(s)\nOUTPUT(c)\nc = nand(p, q)\ns = XOR(a, b, d)\np = NAND(a, b)\no = NOR(a, b)\nn = NOT(d)\nq = OR(o, n)\n",
    "adder.blif": ".model m\n.inputs a b \\\n d\n.outputs s c\n.names h d s\n01 1\n10 1\n.names a b h\n00 0\n11 0\n.names a b d c\n11- 1\n1-1 1\n-11 1\n.end\n",
    "adder.aag": "aag 10 3 0 2 7\n2\n4\n6\n18\n21\n20 15 9\n8 4 2\n10 5 3\n12 11 9\n14 12 6\n16 13 7\n18 17 15\ni0 a\ni1 b\ni2 d\no0 s\no1 c\nc\nhello\n",
    "adder.aig": b"aig 10 3 0 2 7\n18\n21\n\4\2\5\2\1\2\2\6\3\6\1\2\5\6i0 a\ni1 b\ni2 d\no0 s\no1 c\n",
}
ADDERS = {
    name[5:]: text if name == "adder.aig" else text.encode() for name, text in SAMPLES.items()
}


def read(folder, extension, content):
    path = folder / f"f{extension}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_function(path)


def table(function):
    rows = product((0, 1), repeat=len(function.input_names))
    return [function.evaluate(row) for row in rows]


@pytest.mark.parametrize("extension", ADDERS)
def test_a_full_adder_adds(tmp_path, extension):
    function = read(tmp_path, extension, ADDERS[extension])
    assert (function.input_names, function.output_names) == (["a", "b", "d"], ["s", "c"])
    assert table(function) == [[sum(r) % 2, sum(r) // 2] for r in product((0, 1), repeat=3)]


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [("f", [1, 0, 0, 0]), ("fd", [1, 0, None, 0]), ("fr", [1, 0, None, None]), ("fdr", [1, 0, None, None])],
)  # fmt: skip
def test_the_type_of_a_pla_says_what_is_a_dont_care(tmp_path, kind, wanted):
    function = read(tmp_path, ".pla", f".i 2\n.o 1\n.type {kind}\n00 1\n01 0\n10 -\n")
    assert (function.inputs, function.outputs) == ({"x": (2,)}, {"y": (1,)})
    assert table(function) == [[value] for value in wanted]


def test_blif_has_constants_and_dont_cares(tmp_path):
    text = ".inputs a\n.outputs y z\n.names y\n1\n.names z\n.exdc\n.names a y\n1 1\n.end\n"
    assert table(read(tmp_path, ".blif", text)) == [[1, 0], [None, 0]]


def test_ports_keep_their_names_and_order(tmp_path):
    text = ".inputs a[0] a[1] b[1] b[0] c\n.outputs c c_\n.names c_\n"
    function = read(tmp_path, ".blif", text)
    assert function.inputs == {"a": (2,), "b[1]": (), "b[0]": (), "c": ()}
    assert function.output_names == ["c__", "c_"]


@pytest.mark.parametrize(
    ("extension", "text", "message"),
    [
        (".bench", "INPUT(a)\nOUTPUT(q)\nq = DFF(a)", ":3: `q` is a latch"),
        (".bench", "OUTPUT(p)\np = NOT(q)\nq = NOT(p)", ":3: .*loop through `p`, `q`"),
        (".bench", "OUTPUT(p)\np = NOT(q)", ":2: the wire `q` is undriven"),
        (".bench", "INPUT(a)\na = NOT(a)", ":2: the wire `a` is driven twice"),
        (".bench", "INPUT(a)\nb = NOT(a, a)", ":2: `NOT` takes 1 input"),
        (".blif", ".inputs a\n.latch a q 0", ":2: `q` is a latch"),
        (".blif", ".outputs y", ":1: the wire `y` is undriven"),
        (".blif", ".subckt half a=a", ":1: `.subckt half` refers to another model"),
        (".blif", ".names a y\n1 1\n0 0", ":3: this row gives another value"),
        (".aag", "aag 1 0 1 1 0\n2 3\n2\nl0 q\n", ":1: `q` is a latch"),
        (".aag", "aag 2 0 0 1 2\n2\n2 4 1\n4 2 1\n", ":4: .*loop through `2`, `4`"),
        (".aag", "aag 2 1 0 1 0\n2\n4\n", ":3: the wire `4` is undriven"),
        (".aig", "aig 999999999 999999999 0 1 0\n2\n", "too large"),
        (".aig", "aig 3 2 0 1 1\n6\n\2", "cut short"),
        (
            ".pla",
            ".i 2\n.o 1\n.type fr\n1- 1\n-0 0",
            r":4: .*`y\[0\]` is 1 and 0 for x\[0\] = 1, x\[1\] = 0",
        ),
        (".pla", ".i 2\n.o 1\n1 1\n10 1", ":3: this row has the wrong length"),
        (".pla", ".i 2\n.o 1\n.p 2\n10 1", ":3: `.p` promises 2 rows"),
        (".pla", ".i 99999999999\n.o 1", ":1: too large"),
    ],
)
def test_a_fault_is_refused_by_name(tmp_path, extension, text, message):
    with pytest.raises(MpsimError, match=message):
        read(tmp_path, extension, text)


def test_a_long_chain_of_gates_needs_no_recursion(tmp_path):
    chain = "".join(f"w{k} = NOT(w{k + 1})\n" for k in range(5001))
    assert table(read(tmp_path, ".bench", f"INPUT(w5001)\nOUTPUT(w0)\n{chain}")) == [[1], [0]]


PIECES = st.sampled_from([b"", b"\n", b" ", b"0", b"1", b"-", b"\\", b".", b"99", b"\xff", b"\0"])
EDITS = st.lists(st.tuples(st.integers(0, 150), st.integers(0, 6), PIECES), min_size=1, max_size=3)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.sampled_from(list(ADDERS)), EDITS)
def test_a_damaged_file_is_read_or_refused_with_a_place(tmp_path_factory, extension, edits):
    content = ADDERS[extension]
    for start, length, piece in edits:
        start %= len(content)
        content = content[:start] + piece + content[start + length :]
    try:
        function = read(tmp_path_factory.getbasetemp(), extension, content)
    except MpsimError as error:
        outcome = error.place is not None
    else:
        row = [0] * len(function.input_names)
        outcome = len(function.evaluate(row)) == len(function.output_names)
    assert outcome
