import re
import shlex

COMMANDS = "examples run why draw view check test verify table extract attractors compile convert"


def commands_in(page):
    """The name and the summary of each command that a help page lists."""
    rows = re.findall(r"^  ([a-z]+)  +(.*(?:\n    .*)*)", page, re.MULTILINE)
    return {name: " ".join(summary.split()) for name, summary in rows}


def test_the_commands_are_listed_by_task_in_whole_sentences(cli):
    page = cli("--help").out
    assert re.search(r"Find mistakes:\n  check ", page)
    found = commands_in(page) | commands_in(cli("train", "--help").out)
    assert found.keys() > {*COMMANDS.split(), "train", "hopfield"}
    assert [text for text in found.values() if not re.fullmatch(r"[A-Z].*[^.]\.", text)] == []


def test_options_are_listed_in_groups(cli):
    assert re.search(r"Inputs and initial values:\n  -i, --input ", cli("run", "--help").out)


def test_the_examples_in_the_help_work(cli):
    for name in COMMANDS.split():
        examples = cli(name, "--help").out.partition("\nExamples:\n")[2].splitlines()
        assert examples, name
        for example in examples:
            assert example.startswith(f"  mpsim {name}")
            assert cli(*shlex.split(example)[1:]).code == 0, example
