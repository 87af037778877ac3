from fractions import Fraction

import pytest

import mpsim
from tests.helpers import SCALER, bits, circuit, description, fibers, refusal, run

ARRAYS = "input a, b, x[2]; cell A, B, h[2], g[2][2]\n"


@pytest.mark.parametrize(
    ("statement", "wanted"),
    [
        ("a, b -> A, B", "a A, a B, b A, b B"),
        ("a -> A -> B weight -0.5 delay 3", "a A -1/2 3, A B -1/2 3"),
        ("a -> A -| B delay 2", "a A 1 2, A B veto 2"),
        ("a -> h; x -| A", "a h[0], a h[1], x[0] A veto 1, x[1] A veto 1"),
        ("x -> h each", "x[0] h[0], x[1] h[1]"),
        ("a, b -> h each", "a h[0], b h[1]"),
        ("x, h -> g[1] each", "x[0] g[1][0], x[1] g[1][1], h[0] g[1][0], h[1] g[1][1]"),
        ("x -> h each weights [2, 3] delays [4, 5]", "x[0] h[0] 2 4, x[1] h[1] 3 5"),
        ("x -> h all", "x[0] h[0], x[0] h[1], x[1] h[0], x[1] h[1]"),
        ("x -> h weights [[0, 2], [0, 3]]", "x[1] h[0] 2 1, x[1] h[1] 3 1"),
        ("x -> h weights [[0, 2], [1, 0]] delays [[0, 7], [8, 9]]", "x[1] h[0] 2 7, x[0] h[1] 1 8"),
        ("x -| h mask [[0, -2], [0, 0]]", "x[1] h[0] veto 1"),
        ("g -> A weights [0, 0, 5, 0]", "g[1][0] A 5 1"),
        ("g[:][1] -> h each", "g[0][1] h[0], g[1][1] h[1]"),
        ('"x[1]" -> "g[1]"[0]; x[0:0] -> A', "x[1] g[1][0]"),
        ("a,\n  b -> A weight (1 +\n 1)", "a A 2 1, b A 2 1"),
        (
            "for i in range(2) { let j = 1 - i; if i { x[i] -> h[j] } else { a -> h[j] } }",
            "x[1] h[0], a h[1]",
        ),
    ],
)
def test_fibers(statement, wanted):
    rows = [[*row.split(), "1", "1"][:4] for row in wanted.split(", ")]
    found = [list(map(str, fiber)) for fiber in fibers(circuit(ARRAYS + statement))]
    assert sorted(found) == sorted(rows)


def test_keywords_are_names_where_a_name_can_stand():
    body = """
        input input, test, in; cell output, cell, threshold threshold 2; cell not, and, else, if, for
        input, test -> output; in -> cell -> threshold, if weight 2; if -> for; for -| else
        output output, start = and, each = not
    """
    trace = run(body, 3, **{"input": "1", "test": "1", "in": "1"})
    assert (bits(trace["output"]), bits(trace["threshold"])) == ("010", "001")
    assert (
        "start_"
        not in mpsim.parse("fsm fsm { symbols on; start start; start -> start on on }").graph
    )


def test_names_are_unicode_or_quoted():
    net = circuit(
        'cell größe, 細胞, किताब, "Alert / Fatal", "a\\"b\\u00e9", "x[0]", "x[1]"; x[0] -> größe; output x'
    )
    assert list(net.graph) == ["größe", "細胞", "किताब", "Alert / Fatal", 'a"bé', "x[0]", "x[1]"]
    assert net.outputs == {"x[0]": "x[0]", "x[1]": "x[1]"}


def test_the_order_of_statements_does_not_matter():
    lines = [
        "input s",
        "output r = q",
        "output q = B",
        "cell A",
        "cell B threshold k",
        "let k = 2",
        "s -> A -> B",
    ]
    forward, backward = (description(circuit("\n".join(order))) for order in (lines, lines[::-1]))
    assert forward[1:3] + forward[4:] == backward[1:3] + backward[4:]
    assert forward[3] == backward[3][::-1] == [("r", "B"), ("q", "B")]


def test_as_saved_on_windows(write):
    messy = "\ufeff" + SCALER.read_text().replace("  ", "\t").replace(" {", "\n{").replace(
        "\n", "\r\n\r\n"
    )
    assert description(mpsim.load(write("s.mp", messy.rstrip()))) == description(mpsim.load(SCALER))


def test_an_array_is_one_node_and_its_fibers_one_edge():
    net = circuit("cell m[50] threshold 0.1; for i in range(49) { m[i] -> m[i + 1] weight i }")
    assert (len(net.graph), net.graph.number_of_edges()) == (1, 1)
    assert net.graph.nodes["m"]["threshold"] == Fraction(1, 10)
    assert net.graph.edges["m", "m", 0]["weight"].tolist() == list(range(49))
    assert (len(net.flatten().graph), net.flatten().graph.number_of_edges()) == (50, 49)


@pytest.mark.parametrize(
    ("body", "spot", "cause"),
    [
        ("a -> Bb", "Bb", "did you mean `B`"),
        ("A -> a", "a", "`a` is an input"),
        ("output r; a -> r", "r", "declare `cell r`"),
        ("x -> h", "x -> h", "`each`, `all`, `weights` or `mask`"),
        ("x -> g each", "x -> g", "cannot pair 2 sources with 4 targets"),
        ("x -> g weights [[1] * 4] * 2", "weights [[1] * 4] * 2", "the other way round"),
        ("x -> h weights [[1, 2], [3]]", "[", "differ in length"),
        ("x -> h all weight [1, 2]", "weight [", "one number"),
        ("x -> h weight 2 weights [[1, 1], [1, 1]]", "weights [", "do not go together"),
        ("x -> h weights [[1, 1], [1, 1]] delays [[1, 0], [1, 1]]", "x -> h", "at least 1"),
        ("a -| A weight 2", "weight 2", "a veto has no weight"),
        ("a -> A delay 0", "a -> A", "at least 1"),
        ("a -> A delay 1.5", "a -> A", "whole number"),
        ("a -> A delay 1 delay 2", "delay 2", "given twice"),
        ("x[2] -> A", "x[2]", "out of range"),
        ("x[-1] -> A", "x[-1]", "out of range"),
        ("x[0:3] -> A", "x[0:3]", "out of range"),
        ("a[0] -> A", "a[0]", "not an array"),
        ("cell A", "A", "already declared"),
        ('cell "h[1]"', '"h[1]"', "already declared"),
        ("for i in range(1, 3) { cell k[i] }", "k", "give a size"),
        ("cell k[0]", "0", "give a size"),
        ("cell k init 2", "k", "0 or 1"),
        ("cell k[2] threshold [1, 2, 3]", "k", "3 values for 2 cells"),
        ("cell k scale 2", "k", "only a `ramp`"),
        ("cell k ramp scale 0", "k", "above 0"),
        ("cell k[2] order randm", "k", "did you mean `random`"),
        ("cell k sign spin", "spin", "given twice"),
        ("output r", "r", "never joined"),
        ("output r = A; r = B", "r", "joined twice"),
        ("output r[2] = A", "r", "size 1 to a port of size 2"),
        ("output A = B", "A", "already declared"),
        ("output h[1]", "h", "give a size"),
        ("output r = 2", "2", "constants 0 and 1"),
        ("output r = A and B", "A and B", "cannot compute"),
        ("A = a", "A", "a fiber is written `->`"),
        ("output r, q; r = q; q = r", "r", "in a circle"),
        ("start A", "start", "belongs in an `fsm`"),
        ("cel k", "cel", "did you mean `cell`"),
        ("cell k treshold 2", "treshold", "did you mean `threshold`"),
        ("cell k threshold = 2", "=", "`threshold 2`"),
        ("a => A", ">", "`a -> b`"),
        ("a → A", "→", "`a -> b`"),
        ("g[0, 1] -> A", ",", "own brackets"),
        ("// note", "//", "starts with `#`"),
        ('cell "k', '"', "never closed"),
        ("cell k threshold (1", "(", "never closed"),
        ('cell ""', '""', "not a name"),
        ('cell "\\u001b"', '"\\u001b"', "not a name"),
        ("a ->", "", "too soon"),
    ],
)
def test_errors_point_at_their_cause(body, spot, cause):
    error = refusal(circuit, ARRAYS + body)
    assert cause in str(error)
    assert error.place.line == 3
    assert error.place.source_line[error.place.column - 1 :].startswith(spot)


def test_else_stands_on_the_line_of_its_brace():
    assert "one line" in str(refusal(circuit, "if 1 { cell A }\nelse { cell B }"))
    assert list(circuit("if 0 { cell A } else if 0 { cell B } else { cell C }").graph) == ["C"]
