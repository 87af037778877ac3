"""Every example in the README and the manual works."""

import re
import shlex
from pathlib import Path

import pytest

import mpsim

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, write):
    """A page's examples run in order, in one folder. `# exit N` marks a command that must fail."""
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / link).exists(), link
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "mp":
            named = re.match(r"# (\w+\.mp)\n", code)
            path = write(named[1] if named else "example.mp", code)
            mpsim.check_file(path)
            assert not any(outcome.mismatch for outcome in mpsim.run_tests(path))
        elif language == "json":
            mpsim.from_json(code)
        elif language == "python":
            exec(code, {"__name__": "__main__"})
        elif language == "console":
            for command, wanted in re.findall(
                r"^\$ mpsim (.*?)(?: +# exit (\d).*)?$", code, re.MULTILINE
            ):
                result = cli(*shlex.split(command))
                assert result.code == int(wanted or 0), (command, result.err)
