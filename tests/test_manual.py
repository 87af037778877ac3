"""Every example in the README and the manual works."""

import re
import shlex
from pathlib import Path

import pytest

import mpsim

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples(page, cli, write):
    """A page's examples run in order, in one folder.

    `# exit N` marks a command that must fail, and the lines below one must be among its output.
    """
    text = page.read_text(encoding="utf-8")
    for link, anchor in re.findall(r"\]\(([^)#:]*)(?:#([\w-]+))?\)", text):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            titles = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ], anchor
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "mp":
            named = re.match(r"# ([\w/]+\.mp)\n", code)
            path = write(named[1] if named else "example.mp", code)
            mpsim.check_file(path)
            assert not any(outcome.mismatch for outcome in mpsim.run_tests(path))
        elif language == "text":
            write(*code.removeprefix("# ").split("\n", 1))
        elif language == "json":
            mpsim.from_json(code)
        elif language == "python":
            exec(code, {"__name__": "__main__"})
        elif language == "console":
            for step in re.split(r"(?m)^\$ mpsim ", code)[1:]:
                command, *shown = step.splitlines()
                wanted = re.search(r"# exit (\d)", command)
                result = cli(*shlex.split(command, comments=True))
                assert result.code == (int(wanted[1]) if wanted else 0), (command, result.err)
                printed = result.out.splitlines() + result.err.splitlines()
                assert [line for line in shown if line not in printed] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    links = re.findall(r"\]\(([^)#]+)", index.read_text(encoding="utf-8"))
    assert set(PAGES) - {index, ROOT / "CHANGELOG.md"} == {
        (index.parent / link).resolve() for link in links
    }


def test_every_public_name_and_option_is_in_the_manual(cli):
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = re.findall(r"(?m)^  (\w+)  ", cli("--help").out)
    kinds = re.findall(r"(?m)^  (\w+)  ", cli("train", "--help").out)
    helps = [cli(command, "--help").out for command in commands]
    helps += [cli("train", kind, "--help").out for kind in kinds]
    options = set(re.findall(r"--[a-z-]+", "".join(helps))) - {"--help", "--input", "--output"}
    names = [*commands, *kinds, *options, *mpsim.__all__, *mpsim.models.__all__]
    assert len(options) > 50
    assert [name for name in names if not re.search(rf"{name}\b", manual)] == []
