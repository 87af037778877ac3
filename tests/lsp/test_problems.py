import pytest
from lsprotocol.types import DiagnosticSeverity as Severity

from tests.helpers import EXAMPLES, symlink
from tests.lsp.editor import marked

WIRE = "circuit wire { input a; output y; cell y; a -> y }\n"
USER = 'import "wire.mp"\ncircuit user { input a; output y = w.y; part w = wire; w.a = a }\n'


def test_errors_come_and_go_as_the_unsaved_text_changes(editor, file):
    file.write_text(WIRE)
    text = "circuit c {\n  input a b\n  output y\n  neuron y\n  a -> y"
    found = editor.problems(editor.type(file, text), 3)
    assert sorted(problem.range.start.line + 1 for problem in found) == [1, 2, 4]
    assert {problem.severity for problem in found} == {Severity.Error}
    editor.problems(editor.type(file, WIRE), 0)


def test_each_definition_gets_its_errors_warnings_and_failed_tests(editor, file):
    text = """circuit typo { input pulse; output y; cell y; pluse -> y }
circuit silent { input a; output y; cell y threshold 2; a -> y }
circuit needs(n) { input a; output y; cell y; a -> y delay n
  test "late" with n = 2 lag 1 {
    a: 100
    y: 100
  }
}"""
    error, warning, failure = editor.problems(editor.type(file, text), 3)
    assert (marked(text, error.range), error.severity) == (("pluse", 1), Severity.Error)
    assert "did you mean `pulse`?" in error.message
    assert (marked(text, warning.range), warning.severity) == (("y", 2), Severity.Warning)
    assert warning.message == "`y` can never fire"
    assert marked(text, failure.range) == ("y: 100", 6)
    assert (
        failure.message
        == "the test `late` fails: `y` at tick 1: expected 1, got 0\nwith `lag 2` it would pass"
    )


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_columns_are_the_editors(editor, file, end):
    """The text has a byte order mark, a letter of two UTF-16 units, a separate accent, and a line separator."""
    lines = [
        '\ufeffcircuit c { input "😀", e\u0301; output y; cell y; e\u0301, o\u0308 -> y } # \u2028 \f',
        'circuit d { input "😀"; output y; cell y; "😀", 𝑥 -> y }',  # noqa: RUF001
    ]
    text = end.join(lines)
    found = editor.problems(editor.type(file, text), 2)
    assert [marked(text, problem.range) for problem in found] == [("o\u0308", 1), ("𝑥", 2)]  # noqa: RUF001
    where = editor.definition(file, text.replace("e\u0301, o", "e\u0301‸, o"))
    assert marked(text, where.range) == ("e\u0301", 1)
    assert where.range.start.character == len('?circuit c { input "??", ')


def test_an_imported_file_is_read_from_the_editor_while_it_is_open(editor, file):
    (wire := file.with_name("wire.mp")).write_text(WIRE)
    user = editor.type(file, USER)
    editor.problems(user, 0)
    opened = editor.type(wire, WIRE.replace("input a", "input a b"))
    (problem,) = editor.problems(user, 1)
    assert marked(USER, problem.range) == ('"wire.mp"', 1)
    assert problem.related_information[0].location.uri == opened
    editor.problems(opened, 1)
    editor.close(opened)
    editor.problems(user, 0)
    editor.problems(opened, 0)
    wire.write_text(WIRE.replace("-> y", "-> z"))
    editor.changed_on_disk(wire)
    (problem,) = editor.problems(user, 1)
    there = problem.related_information[0].location
    assert (there.uri, marked(wire.read_text(), there.range)) == (wire.as_uri(), ("z", 1))


def test_it_reads_only_what_check_may_read(editor, tmp_path, included):
    (inside := tmp_path / "inside").mkdir()
    (secret := tmp_path / "secret.mp").write_text(WIRE.replace("wire", "hidden"))
    symlink(inside / "link.mp", secret)
    (included / "wire.mp").write_text(WIRE)
    editor.type(secret, secret.read_text())  # being open does not make it readable
    text = 'import "../secret.mp"\nimport "link.mp"\nimport "wire.mp"\ncircuit c { part p = ‸ }'
    assert editor.complete(inside / "c.mp", text).keys() == {"wire", "c"}
    found = editor.problems((inside / "c.mp").as_uri(), 3)
    refused = [problem for problem in found if "outside the circuit's folder" in problem.message]
    assert [problem.range.start.line for problem in refused] == [0, 1]
    assert "--include" in refused[0].message
    assert (
        editor.definition(inside / "c.mp", text.replace("‸", "").replace("link", "li‸nk")) is None
    )


def test_a_text_without_a_file_can_import_only_the_library(editor):
    text = 'import "std/gates.mp"\nimport "near.mp"\n'
    (problem,) = editor.problems(editor.type("untitled:Untitled-1", text), 1)
    assert (marked(text, problem.range), problem.message) == (
        ('"near.mp"', 2),
        "no file named `near.mp`",
    )


def test_a_cycle_of_imports_is_an_error(editor, file):
    file.write_text("")
    file.with_name("other.mp").write_text(f'import "{file.name}"')
    (problem,) = editor.problems(editor.type(file, 'import "other.mp"'), 1)
    assert "the imports form a cycle" in problem.message


@pytest.mark.parametrize("name", ["basics/accumulator.mp", "machines/half.mp", "logic/vote.mp"])
def test_a_good_file_gets_only_the_problem_that_is_added(editor, name):
    text = EXAMPLES[name].read_text() + "circuit added { input a; output a; test { a: 1; b: 1 } }"
    (problem,) = editor.problems(editor.type(EXAMPLES[name], text), 1)
    assert marked(text, problem.range) == ("b", text.count("\n") + 1)
