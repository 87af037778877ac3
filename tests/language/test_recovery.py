"""The parser reports every mistake of a file, each once, and keeps the good statements."""

import random
import re

import pytest

import mpsim
from mpsim import limits
from mpsim.language.parsing import syntax
from mpsim.language.parsing.parser import parse_partly
from mpsim.support.files import bundled
from tests.helpers import refusal

GOOD = """\
import "std/gates.mp"
circuit first(n = 3, w = [1, 2]) {
  input a[n], b
  output y, z = h[0]  # a comment with { and "
  cell y threshold (n + 1) // 2
  cell h[n] sigmoid init [0, 1, 0]
  let table = [
    [1, 2, 3],
    [4, 5, 6],
    [7, 8, 9]]
  for i in range(n) {
    a[i] -> h[i] weight table[i][0] delay 2
    if i % 2 {
      b -| h[i]
    } else {
      b -> h[i]
    }
    if i == 0 { b -> y }
  }
  meta title = "the first"
  test "one" lag 1 {
    b: 0 1 1
    y: [0, 1, 0]
  }
  h -> y;  b -> y
}

fsm second {
  symbols a, b
  start p
  p -> q on a
  q -> p else
  accept q
}

logic third lag 2 {
  input x[4]
  output odd
  odd = sum(x) % 2
}
""".splitlines()


def lines_with_errors(lines):
    return [error.place.line for error in parse_partly("\n".join(lines), "f.mp").errors]


def before_comment(change):
    def changed(line):
        code, mark, comment = line.partition("  #")
        return change(code) + mark + comment

    return changed


def last_replaced(old, new):
    return before_comment(lambda code: new.join(code.rsplit(old, 1)))


# Each of these makes a line wrong by itself, or leaves it as it is.
BREAKS = [
    before_comment(lambda code: re.sub(r"^(\s*\w+)", r"\1 $", code)),
    before_comment(lambda code: re.sub(r'(\w)(?!.*[\w"])', r"\1 = = ", code)),
    before_comment(lambda code: re.sub(r"^(\s*)(input|output|cell|let|meta)", r"\1neuron x", code)),
    before_comment(lambda code: re.sub(r"(?<=\w)$", " ( [", code)),
    before_comment(lambda code: re.sub(r"(?<=\w)$", " ]", code)),
    before_comment(lambda code: re.sub(r"(?<=\w)$", ' "open', code)),
    before_comment(lambda code: re.sub(r"(?<=\d), (?=\d)", " ", code, count=1)),
    before_comment(lambda code: re.sub(r"^(\s*)(for|circuit|fsm|logic|test) ", r"\1\2x ", code)),
    before_comment(lambda code: re.sub(r"^([^}]*) \{$", r"\1", code)),
    before_comment(lambda code: re.sub(r"^(.*(?:->|:|input) .*)\](?!,)", r"\1", code)),
    last_replaced(")", ""),
    last_replaced('"', ""),
    last_replaced("->", "=>"),
    before_comment(lambda code: re.sub(r"(?<=\w) \}$", "", code)),
]


def broken(lines, rng, count):
    lines, changed = list(lines), []
    for number in rng.sample(range(len(lines)), len(lines)):
        ways = [text for change in BREAKS if (text := change(lines[number])) != lines[number]]
        if ways and len(changed) < count and not lines[number].lstrip().startswith("#"):
            lines[number] = rng.choice(ways)
            changed.append(number + 1)
    return lines, sorted(changed)


def test_each_line_broken_in_each_way():
    for number, line in enumerate(GOOD):
        for text in {change(line) for change in BREAKS} - {line}:
            assert lines_with_errors([*GOOD[:number], text, *GOOD[number + 1 :]]) == [number + 1], (
                text
            )


@pytest.mark.parametrize("count", [2, 3, 6, 12])
def test_k_broken_lines_give_exactly_those_lines(count):
    for seed in range(40):
        lines, changed = broken(GOOD, random.Random(seed), count)
        assert lines_with_errors(lines) == changed, "\n".join(lines)


def test_a_missing_closing_brace_is_reported_at_its_opening_brace():
    opened = []
    for number, line in enumerate(GOOD):
        if line.strip() == "}":
            lines = [*GOOD[:number], "", *GOOD[number + 1 :]]
            assert lines_with_errors(lines) == [opened[-1]]
            assert lines_with_errors([*lines, "circuit more { input a b }"]) == [
                opened[-1],
                len(GOOD) + 1,
            ]
        if line.lstrip().startswith("}"):
            opened.pop()
        if line.endswith("{"):
            opened.append(number + 1)
    assert not opened


def test_an_extra_closing_brace_is_reported_once():
    for number, line in enumerate(GOOD):
        if re.fullmatch(r"\s+\w.*\w", line):
            extra = line[: -len(line.lstrip())] + "}"
            assert lines_with_errors([*GOOD[:number], extra, *GOOD[number:]]) == [number + 1], line


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("input a\ncell y\na -> y", [1]),
        ("circuit c {\n  input a,\n  cell y z\n}", [2, 3]),
        ("circuit c {\n  cell y threshold (1\n  a b\n}", [2, 3]),
        ("circuit c:\n  input a\n  for i in range(3):\n    a -> y\n  cell y", [1, 3]),
        ("circuit c {\n  x: 0 1\n  y: 1 0\n  cell y\n}", [2]),
        ("circuit c {\n  if 1 {\n  }\n  else {\n    a b\n  }\n}", [4, 5]),
        ("circuit c {\n  cell h threshold {1, 2}\n  a b\n}", [2, 3]),
        ("circuit c {\n  for (i = 0; i < 3; i++) {\n    a -> y\n  }\n}", [2]),
        ("circuit c {\ninput a b\nfor i in range(2)\na -> y\n}\ncell y z\n}", [2, 3, 6]),
        ("circuit c {\n    input a\nfor i in range(2) {\n  a -> y\n      }\n cell y z\n}", [6]),
        (
            "circuit c(n, n) {\n  cell a init 1 init 0\n  let x = 007\n  test lag 1 lag 2 {\n  }\n}",
            [1, 2, 3, 4],
        ),
        ("circuit c\n{\n  input a b\n}\n}", [3, 5]),
        ('circuit c {\n  import "x.mp"\n  input a\n}', [2]),
        ("circuit c {\n  test {\n    a -> b\n    a: 0 1\n  }\n}", [3]),
    ],
)
def test_no_mistake_causes_another(text, lines):
    assert lines_with_errors([text]) == lines


def test_the_good_statements_are_kept():
    text = "circuit c(n {\n  input a b\n  cell y\n  for i range(2) {\n    cell z\n  }\n  a -> y\n  cell"
    (definition,), errors = parse_partly(text, "f.mp")
    cell, block, fiber = definition.body.statements
    assert (definition.name, definition.place.column) == ("c", 9)
    assert (cell.declarations[0].name, block.then.statements[0].declarations[0].name) == ("y", "z")
    assert isinstance(fiber, syntax.Fiber)
    assert [error.place.line for error in errors] == [1, 2, 4, 8]


def test_a_file_that_is_being_typed_has_errors_only_where_something_is_open():
    text = "\n".join(GOOD)
    for end in range(0, len(text), 7):
        lines = text[:end].split("\n")
        for error in parse_partly(text[:end], "f.mp").errors:
            assert error.place.line == len(lines) or "never closed" in error.message, lines[-1]


def test_any_mixture_of_words_gives_errors_with_places():
    words = [*re.findall(r"\w+|->|\S", "\n".join(GOOD)), *"{}\n" * 15, *["\n  "] * 25]
    for seed in range(200):
        rng = random.Random(seed)
        text = "circuit c {\n" * (seed % 2) + " ".join(rng.choices(words, k=rng.randint(1, 40)))
        lines = lines_with_errors([text])
        assert lines == sorted(set(lines))


def test_the_bundled_files_with_a_broken_line():
    rng = random.Random(0)
    for path in sorted(bundled("circuits").glob("*/*.mp"))[::3]:
        lines = path.read_text(encoding="utf-8").splitlines()
        code = [k for k, line in enumerate(lines) if re.match(r"\s*\w[^#]*$", line)]
        chosen = sorted(rng.sample(code, 2))
        for number in chosen:
            lines[number] = BREAKS[0](lines[number])
        assert lines_with_errors(lines) == [number + 1 for number in chosen], path


def test_the_error_is_the_first_and_lists_all():
    error = refusal(mpsim.parse, "circuit c {\n  input a b\n  neuron y\n}")
    assert (error.message, error.place.line) == ("unexpected `b`", 2)
    assert error.errors[0] is error
    assert [each.place.line for each in error.errors] == [2, 3]


@pytest.mark.parametrize("piece", ["a b\n", "$", "a b;", "(\n", "{", "}", "  $\n", '"\\', "x { "])
def test_garbage_is_not_read_to_its_end(piece, monkeypatch):
    monkeypatch.setattr(limits, "SKIPPED", limits.SKIPPED._replace(most=5_000))
    text = "circuit c {\n$\n" + piece * 20_000 + "\n}\ncircuit last { }"
    items, errors = parse_partly(text, "f.mp")
    assert len(errors) <= limits.ERRORS.most + 1
    if piece != '"\\':  # that line is one token
        assert "stopped looking" in errors[-1].message
        assert "last" not in [item.name for item in items]
