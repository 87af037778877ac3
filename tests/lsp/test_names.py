"""Hover, go to definition and completion."""

import pytest
from markdown_it import MarkdownIt

from mpsim.language.parsing.words import CELL_WORDS, keywords
from mpsim.lsp.completion import CLAUSES, STATEMENTS
from tests.helpers import EXAMPLES
from tests.lsp.editor import marked

TEXT = """import "std/gates.mp"
import "std/gates.mp" as gates
# Waits for k ticks.
circuit late(k = 1) { input a; output y; cell y, inner; a -> y delay k }
logic add(n = 2) lag 2 { input p[n], q[n]; output total[n + 1] = p + q }
fsm half {
  symbols up, down
  output r
  start even
  even -> odd on up
  odd -> even on up emit r
}
circuit main(n = 3) {
  input x[n], "carry out"
  output h
  let twice = 2 * n
  cell h[n] integrate threshold twice + 1 leak 1/4 strict
  part slow[2] = late(k = n + 1)
  part delay = gates.xor_gate
  part adder = add(n)
  part machine = half
  for i in range(2) {
    slow[i].a = x[i]
  }
  test { slow[0].inner: 0 }
}
"""
# `main` has a mistake, as it has while it is being written: some ports are not joined yet.


def at(words):
    """The text, with the cursor where `words` has it."""
    assert TEXT.count(words.replace("‸", "")) == 1
    return TEXT.replace(words.replace("‸", ""), words)


@pytest.fixture
def file(included):
    return included / "names.mp"


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        (
            "output ‸h",
            [
                "h[3]: integrate cell",
                "threshold 7",
                "leak 0.25",
                "strict",
                "reset 0 (the default)",
                "this is for main(n = 3)",
            ],
        ),
        ("cell ‸y", ["y: step cell", "threshold 1 (the default)"]),
        ("threshold twi‸ce", ["let twice = 2 * n", "twice = 6"]),
        (
            "slo‸w[i]",
            ["slow[2]: late(k = 4)", "inputs: a", "outputs: y", "lag: 4 ticks"],
        ),
        ("part de‸lay", ["inputs: a[2]", "outputs: y", "lag: 2 ticks"]),
        ("part add‸er", ["inputs: p[3], q[3]", "outputs: total[4]", "lag: 2 ticks"]),
        ("part mach‸ine", ["inputs: s_up, s_down", "outputs: r", "lag: 2 ticks"]),
        ("= la‸te", ["# Waits for k ticks.", "lag: 1 tick", "this is for late(k = 1)"]),
        ("gates.xor‸_gate", ["circuit xor_gate {", "inputs: a", "outputs: y"]),
    ],
)
def test_hover(editor, file, words, lines):
    editor.until(
        lambda: editor.hover(file, at(words)), lambda text: set(lines) <= set(text.split("\n"))
    )


def test_a_lag_is_not_taken_from_a_part_that_lacks_a_statement(editor, file):
    text = at("slo‸w[i]").replace("delay k", "delay k +")
    found = editor.until(lambda: editor.hover(file, text), lambda found: "slow[2]:" in found)
    assert "inputs: a" in found
    assert "lag" not in found


def test_names_and_comments_stay_text_in_a_hover(editor, file):
    name = "``` <img src=x> [a](command:quit) **b**"
    text = f'# ````\ncircuit "‸c" {{ input "{name}"; output y = "{name}" }}'
    found = editor.until(lambda: editor.hover(file, text), lambda found: "lag" in found)
    blocks = MarkdownIt().parse(found)
    assert [block.type for block in blocks] == ["fence", "fence"]
    assert f"inputs: {name}\n" in blocks[1].content


@pytest.mark.parametrize(
    ("words", "target"),
    [
        ("= ‸x[i]", ("x", 14)),
        ("x[‸i]", ("i", 22)),
        ("[i].‸a", ("a", 4)),
        ("].inn‸er", ("inner", 4)),
        ("late(‸k = n", ("k", 4)),
        ("k = ‸n", ("n", 13)),
        ("= ha‸lf", ("half", 6)),
        ("-> od‸d", ("odd", 11)),
        ("emit ‸r", ("r", 8)),
        ("odd on ‸up", ("up", 7)),
        ("for ‸k ticks", None),
        ("integ‸rate", None),
    ],
)
def test_go_to_definition(editor, file, words, target):
    found = editor.definition(file, at(words))
    assert (found and (found.uri, marked(TEXT, found.range))) == (
        target and (file.as_uri(), target)
    )


def test_go_to_another_file(editor, file):
    gates = EXAMPLES["std/gates.mp"]
    found = editor.definition(file, at("gates.xor‸_gate"))
    assert (found.uri, marked(gates.read_text(), found.range)[0]) == (gates.as_uri(), "xor_gate")
    assert editor.definition(file, at('gat‸es.mp" as')).uri == gates.as_uri()


@pytest.mark.parametrize(
    ("before", "typed", "offered", "not_offered"),
    [
        ("# Waits", "‸", "import circuit fsm logic", "cell"),
        ("# Waits", 'import "‸"', "std/alu.mp", "circuit"),
        ("  let", "‸", "cell part test x slow", "symbols threshold inner"),
        ("  let", "cell z ‸", "threshold sigmoid temperature", "leak weight x"),
        ("  let", "cell z integrate bias 2 le‸", "leak threshold", "sigmoid bias temperature"),
        ("  let", "cell z threshold ‸", "n twice max", "x sigmoid"),
        ("  let", "cell z[2] order ‸", "sequential random", "n"),
        ("  let", "x,\n ‸", "h x", "cell"),
        ("  let", "x -> ‸", "h slow", "weight cell"),
        ("  let", "x[0:2] -> ‸", "h slow", "n"),
        ("  let", "if n { } else if ‸", "n twice", "x"),
        ("  let", "let z = [‸\n for j in range(2)]", "j n", "x"),
        ("  start", "test { word: up ‸ }", "up down", "even"),
        ("  let", "x -> h[0] ‸", "weight delay each", "on threshold"),
        ("  let", "part p = ‸", "late and_gate gates", "x"),
        ("  let", "part p = late(‸", "k n", "x"),
        ("    slow[i]", "h[‸", "i n", "cell"),
        ("  start", "‸", "state accept even odd", "cell part"),
        ("  start", "even -> ‸", "odd", "up r"),
        ("  start", "even -> odd ‸", "on else", "weight"),
        ("  start", "even -> odd on ‸", "up down", "odd r"),
    ],
)
def test_completion_in_an_unfinished_statement(editor, file, before, typed, offered, not_offered):
    found = editor.complete(file, TEXT.replace(before, f"{typed}\n{before}")).keys()
    assert set(offered.split()) - found == set()
    assert set(not_offered.split()) & found == set()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("slow[twice - x[0]].‸", "a y"),
        ("x -> delay.‸", "a y"),
        ("test { slow[0].‸", "a y inner"),
        ("part p = gates.‸", "delay not_gate and_gate or_gate nand_gate nor_gate xor_gate"),
        ("x -> h weight 0.‸", ""),
        ("cell ‸", ""),
        ("# slow.‸", ""),
    ],
)
def test_completion_gives_nothing_else_in_a_file_that_ends_at_the_cursor(
    editor, file, typed, offered
):
    assert editor.complete(file, TEXT.partition("for i")[0] + typed).keys() == set(offered.split())


def test_the_ports_of_a_machine_are_completed(editor, file):
    text = TEXT.replace("  for i", "machine.‸\n  for i")
    editor.until(
        lambda: editor.complete(file, text).keys(), lambda found: found == {"s_up", "s_down", "r"}
    )


def test_a_completed_name_gets_its_quotes(editor, file):
    text = TEXT.replace("  for i", "car‸\n  for i")
    edit = editor.complete(file, text)["carry out"].text_edit
    assert (marked(text, edit.range)[0], edit.new_text) == ("car", '"carry out"')


def test_every_keyword_of_a_statement_is_offered_somewhere():
    offered = {
        word for table in (STATEMENTS, CLAUSES) for words in table.values() for word in words
    }
    assert offered == keywords() - {"and", "or", "not", "order", *CELL_WORDS}
