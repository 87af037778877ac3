"""What Windows, macOS and notebooks do differently, imitated on the system at hand."""

import shlex
import sys

import pytest

from mpsim.cli.console import shell_line


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("--ticks", "--ticks"),
        ("s=1101", "s=1101"),
        (r"C:\class\ann.mp", r"C:\class\ann.mp"),
        (r"my class\ann's.mp", '"my class\\ann\'s.mp"'),
        ("x=1,2,3", '"x=1,2,3"'),
        ("a&b.mp", '"a&b.mp"'),
        ("@a.mp", '"@a.mp"'),
        ("$(a)`.mp", '"`$(a)``.mp"'),
        ("\u201d;a.mp", '"`\u201d;a.mp"'),
        ('n="a"', '"n=""a"""'),
        ("my class\\", '"my class\\\\"'),
        ("", '""'),
    ],
)
def test_a_printed_command_is_quoted_for_the_users_shell(monkeypatch, word, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delenv("SHELL", raising=False)
    assert shell_line(["mpsim", word]) == f"mpsim {typed}"
    monkeypatch.setenv("SHELL", "/usr/bin/bash")
    assert shlex.split(shell_line(["mpsim", word])) == ["mpsim", word]
