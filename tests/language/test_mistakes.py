"""Independent mistakes of meaning are reported together, and none causes another."""

import itertools

import pytest

import mpsim
from mpsim import limits
from tests.helpers import refusal

# Each line, and a way to make it wrong. No line here needs another that can be wrong.
LINES = [
    ("circuit inner { input x; output y = x }", None),
    ("circuit c {", None),
    ("input a, b[2]; cell y, h[2]; output y", None),
    ("cell p threshold 2", "cell p threshold two"),
    ("cell q init 1", "cell q init 5"),
    ("part w = inner", "part w = outer"),
    ("output z = a", "output z = nothing"),
    ("a -> y", "aa -> y"),
    ("b -> h each", "b -> h"),
    ("for i in range(2) { b[i] -> y }", "for i in range(9) { b[i] -> y }"),
    ("p, q, w.y, z -> y; a -> p, q; w.x = a }", None),
]


def lines_of(error):
    return [each.place.line for each in error.errors]


def test_any_set_of_wrong_lines_gives_exactly_those_lines():
    numbers = [k for k, (_, wrong) in enumerate(LINES, 1) if wrong]
    mpsim.parse("\n".join(right for right, _ in LINES))
    for count in range(1, len(numbers) + 1):
        for chosen in itertools.combinations(numbers, count):
            text = "\n".join(pair[k in chosen] for k, pair in enumerate(LINES, 1))
            assert lines_of(refusal(mpsim.parse, text)) == list(chosen)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("circuit c { input a; cell y\n a -> h[0]\n h[1] -> y\n g -> y }", [2, 4]),
        ("circuit c { input a; output y\n a -> y\n a -| y }", [2]),
        ("circuit c { input a\n cell g, h threshold n\n a -> g, h }", [2]),
        ("circuit c { input a\n cell h[n]\n output y = h\n cell k\n y[0] -> k }", [2]),
        ("circuit c { input a; cell y\n for i in [1] { a -> y weight w\n let w = n } }", [3]),
        ("fsm m { symbols a; start p\n p -> q on b\n q -> p on a emit y\n q -> q on b }", [2, 3]),
    ],
)
def test_one_mistake_gives_one_error(text, lines):
    assert lines_of(refusal(mpsim.parse, text)) == lines


def test_check_reports_each_definition_once(tmp_path):
    (tmp_path / "f.mp").write_text(
        "circuit one { cell y; a -> y }\n"
        "circuit two { cell y; b -> y }\n"
        "circuit top { part p = one; part q = two; cell y; p.y, q.y -> y\n c -> y }"
    )
    assert sorted(lines_of(refusal(mpsim.check_file, tmp_path / "f.mp"))) == [1, 2, 4]


def test_the_list_is_capped():
    text = "circuit c { cell y\n" + "".join(f"x{k} -> y\n" for k in range(500)) + "}"
    error = refusal(mpsim.parse, text)
    assert lines_of(error) == [*range(2, limits.ERRORS.most + 2), 0]
    assert "stopped looking" in error.errors[-1].message


def test_a_long_loop_is_not_finished_after_an_error():
    text = "circuit c { cell y\n a -> y\n for i in range(1_000_000) { y -> y }\n b -> y }"
    assert lines_of(refusal(mpsim.parse, text)) == [2, 0]


def test_a_broken_part_is_not_built_once_for_each_path_to_it():
    text = "circuit t(n = 60) { if n { part a = t(n - 1); part b = t(n - 1) } else {\n x -> x } }"
    assert lines_of(refusal(mpsim.parse, text)) == [2]
