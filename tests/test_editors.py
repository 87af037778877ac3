"""The files in editors/. `.ci/run` also packages the extension, and runs its own test."""

import json
import re
import tomllib
from pathlib import Path

from mpsim.language.parsing.words import CELL_WORDS, keywords

ROOT = Path(__file__).resolve().parents[1]
VSCODE = ROOT / "editors/vscode"


def test_the_textmate_grammar_has_exactly_the_keywords_of_the_language():
    grammar = json.loads((VSCODE / "mpsim.tmLanguage.json").read_text(encoding="utf-8"))
    patterns = "".join(rule.get("match", "") for rule in grammar["patterns"])
    words = "|".join(re.findall(r"\\b\(([a-z|]+)\)\\b", patterns)).split("|")
    assert sorted(words) == sorted(keywords() | CELL_WORDS.keys())


def test_the_vim_syntax_has_exactly_the_keywords_of_the_language():
    syntax = (ROOT / "editors/vim/syntax/mpsim.vim").read_text(encoding="utf-8")
    words = " ".join(re.findall(r"syntax keyword \w+ (.*)", syntax)).split()
    assert sorted(words) == sorted(keywords() | CELL_WORDS.keys())


def test_the_extension_has_the_version_of_mpsim():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (
        json.loads((VSCODE / "package.json").read_text(encoding="utf-8"))["version"]
        == project["version"]
    )
