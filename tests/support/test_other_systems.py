"""What Windows, macOS and notebooks do differently, imitated on the system at hand."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

import mpsim
from mpsim.cli import command
from mpsim.cli.output.console import shell_line
from mpsim.support import files
from mpsim.views.diagrams import render
from tests.helpers import MODELS, SCALER, posix_only, refusal

ROOT = Path(__file__).parents[2]
WIRE = "circuit wire { input a; output y = a }"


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


@pytest.mark.parametrize(
    ("words", "first", "second"),
    [
        ("compile Ab.regex -o other.mp", "Ab.regex", "other.mp"),
        ("convert Top.mp other.mp", "Top.mp", "other.mp"),
        ("convert Top.mp other.mp", "Wire.mp", "other.mp"),
        ("run Wire.mp --inputs In.csv -o other.csv", "In.csv", "other.csv"),
    ],
)
def test_an_input_is_not_replaced_under_another_name(cli, write, words, first, second):
    """A hard link gives a file two names, as `Top.mp` and `top.mp` are on macOS."""
    write("Ab.regex", "ab")
    write("Wire.mp", WIRE)
    write("Top.mp", 'import "Wire.mp"; circuit top { cell A }')
    write("In.csv", "a\n1\n")
    os.link(first, second)
    result = cli(*words.split())
    assert (result.code, "both read and written" in result.err) == (2, True)
    assert Path(first).samefile(second)


def test_one_output_does_not_replace_another(cli, write):
    write("p.csv", "1,-1,1,-1\n")
    cli("train", "hopfield", "p.csv", "-o", "net.mp")
    result = cli("recall", "net.mp", "p.csv", "-o", "a.png", "--plot", "a.png")
    assert (result.code, "two outputs" in result.err) == (2, True)


def test_files_differ_on_a_drive_that_numbers_them_all_zero(write, monkeypatch):
    a, b = write("a.mp", ""), write("b.mp", "")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda _: SimpleNamespace(st_dev=1, st_ino=0))
        found = [files.identity(path) for path in (a, "a.mp", b)]
    assert found[0] == found[1] != found[2]


def test_side_files_differ_by_more_than_case(write, folder):
    write("one/Notes.txt", "first")
    write("two/notes.txt", "second")
    source = 'circuit c { cell A; meta a = "one/Notes.txt"; meta b = "two/notes.txt" }'
    beside = mpsim.save(mpsim.parse(source), folder / "net.mp")
    assert len({path.name.casefold() for path in beside}) == 2


@posix_only
def test_a_share_that_the_user_named_may_be_read(write, folder, monkeypatch):
    """On Unix, `//tmp/x` is a local name that looks like one on a share."""
    write("class/wire.mp", WIRE)
    write("private.mp", WIRE)
    real = os.path.realpath
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: "/" + real(path))
    folders = files.Folders(folder / "class")
    assert folders.find(f"/{folder}/class/wire.mp", folder).name == "wire.mp"
    assert "outside" in refusal(folders.find, f"/{folder}/class/../private.mp", folder).message


@posix_only
@pytest.mark.parametrize(("platform", "name"), [("linux", "dot"), ("win32", "dot.exe")])
def test_dot_is_never_taken_from_the_current_folder(write, folder, monkeypatch, platform, name):
    for path in ("dot", "dot.exe", "dot.bat", "first/dot.bat", f"second/{name}"):
        write(path, "").chmod(0o755)
    monkeypatch.setattr(render, "sys", SimpleNamespace(platform=platform))
    # Windows acts as if every PATH began with the current folder.
    monkeypatch.setenv("PATH", f".::{folder}/first")
    assert render._installed_dot() is None
    monkeypatch.setenv("PATH", f".::{folder}/first:{folder}/second")
    assert render._installed_dot() == str(folder / "second" / name)


def test_wildcards_in_file_arguments_are_expanded_on_windows(cli, write, monkeypatch):
    monkeypatch.setattr(command, "sys", SimpleNamespace(platform="win32"))
    for name in ("ann.mp", "bob.mp", ".hidden.mp", "notes.txt"):
        write(f"class [1]/{name}", WIRE)
    write("spec.mp", WIRE)
    for words in (["check", "class [1]/*.mp"], ["verify", "class [1]/???.mp", "spec.mp"]):
        result = cli(*words)
        assert (result.code, set(re.findall(r"ann|bob|hidden", result.out))) == (0, {"ann", "bob"})
    # `a*` and `*` match files here, but they are not file arguments.
    write("another", "")
    assert cli("run", "class [1]/a*.mp", "-i", "a=1", "--watch", "*").code == 0
    assert cli("compile", "--regex", "a*").out.count("s_") > 0
    assert "s_n" not in cli("compile", "--regex", "a*").out
    assert "matches several files" in cli("run", "class [1]/*.mp", "-i", "a=1").err
    assert "cannot read `*.kiss2`" in cli("run", "*.kiss2").err


@pytest.mark.parametrize("backend", ["module://matplotlib_inline.backend_inline", "no_such_one"])
def test_pictures_need_no_matplotlib_backend(folder, backend):
    for words in (
        ["run", SCALER, "-i", "s=11", "-o", "wave.svg"],
        ["train", "perceptron", MODELS / "nand.csv", "-o", "n.mp", "--plot", "plot.svg"],
    ):
        env = os.environ | {"MPLBACKEND": backend}
        subprocess.run([sys.executable, "-m", "mpsim", *words], env=env, check=True)
        assert b"<svg" in (folder / words[-1]).read_bytes()


def test_a_program_keeps_its_own_matplotlib_backend():
    script = """
import os, mpsim.views.plots, matplotlib
print(matplotlib.get_backend(), os.environ["MPLBACKEND"])
"""
    env = os.environ | {"MPLBACKEND": "pdf"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env).split() == [b"pdf"] * 2


def test_the_users_matplotlib_settings_do_not_change_a_picture(folder):
    import matplotlib

    trace = mpsim.Simulator(mpsim.load(SCALER)).run({"s": "1101"}, watch="*")
    mpsim.plot(trace, "plain.png", "raster")
    with matplotlib.rc_context({"image.origin": "lower"}):
        mpsim.plot(trace, "styled.png", "raster")
    assert (folder / "styled.png").read_bytes() == (folder / "plain.png").read_bytes()


@pytest.mark.parametrize(
    ("system", "machine", "has_later_wheels"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_intel_macs_get_a_numba_that_has_wheels(system, machine, has_later_wheels):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    computer = {"sys_platform": system, "platform_machine": machine}
    ranges = [
        wanted.specifier
        for wanted in map(Requirement, project["dependencies"])
        if wanted.name == "numba" and (not wanted.marker or wanted.marker.evaluate(computer))
    ]
    assert all("0.62.1" in versions for versions in ranges)
    assert all("0.63.0" in versions for versions in ranges) == has_later_wheels


def test_the_readme_gives_the_same_commands_for_every_system():
    """`.ci/run` runs those for Linux."""
    text = (ROOT / "README.md").read_text("utf-8")

    def steps(language, prefix):
        code = "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", text))
        found = re.split(r" && |\n", code.strip())
        return [step.removeprefix(prefix) for step in found if "-m venv" not in step]

    assert len(steps("sh", ".venv/bin/")) == 4
    assert (
        steps("sh", ".venv/bin/")
        == steps("powershell", ".\\.venv\\Scripts\\")
        == steps("ipython", "!")
    )
