"""Other people's circuits are safe to run."""

import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import mpsim
from tests.helpers import posix_only, refusal, symlink

SECRET = "31337"


@pytest.fixture
def outside(write, folder):
    """Files that the circuits in `class` must not read, with links to them from there."""
    write("private/answer.mp", f"circuit c{SECRET} {{ input a; output y = a; test {{ y: 1 }} }}")
    write("private/marks.csv", f"{SECRET}\n")
    (folder / "class").mkdir()
    for name in ("answer.mp", "marks.csv"):
        symlink(folder / "class" / f"link_{name}", folder / "private" / name)
    symlink(folder / "class" / "door", folder / "private")
    return folder


WAYS = ["../private/{}", "{root}/private/{}", "link_{}", "door/{}", "std/../../private/{}"]


@pytest.mark.parametrize("way", WAYS)
def test_no_import_or_matrix_leads_outside(cli, write, outside, way):
    answer, marks = (
        way.format(name, root=outside.as_posix()) for name in ("answer.mp", "marks.csv")
    )
    for text in (
        f'import "{answer}"; circuit c {{ }}',
        f'circuit c {{ cell A threshold "{marks}" }}',
    ):
        result = cli("convert", write("class/c.mp", text), "flat.mp")
        assert (result.code, "outside" in result.err, SECRET in result.err) == (2, True, False)


@pytest.mark.parametrize("way", WAYS)
def test_meta_takes_nothing_along_from_outside(cli, write, outside, way):
    name = way.format("marks.csv", root=outside.as_posix())
    write(
        "class/c.mp",
        f'circuit c {{ cell x[1] spin; meta patterns = "{name}"; meta all = ["{name}"] }}',
    )
    nodes = [{"id": "x[0]", "array": "x", "kind": "spin"}]
    write(
        "class/c.json",
        json.dumps({"graph": {"meta": {"patterns": name}}, "nodes": nodes, "edges": []}),
    )
    (outside / "out").mkdir()
    for net in ("class/c.mp", "class/c.json"):
        assert cli("convert", net, "out/c.mp").code == 0
        assert [path.name for path in (outside / "out").iterdir()] == ["c.mp"]
        for result in (cli("recall", net, write("p.csv", "1\n")), cli("view", net, "-o", "c.html")):
            assert (result.code, "not beside the net" in result.err) == (2, True)


@pytest.mark.parametrize(
    "start", ["//", "\\\\", "/\\", "\\\\?\\UNC\\", "\\\\.\\UNC\\", "\\??\\UNC\\"]
)
def test_a_name_on_another_computer_is_never_looked_up(write, monkeypatch, start):
    """On Windows, looking it up would send the user's login to that computer."""
    name, asked = f"{start}elsewhere.invalid\\share\\a.csv", []

    def intercepted(function):
        def call(path, *rest, **keywords):
            if "elsewhere.invalid" in str(path):
                asked.append(path)
                raise FileNotFoundError(path)
            return function(path, *rest, **keywords)

        return call

    for owner, function in ((os, "stat"), (os, "lstat"), (os.path, "realpath")):
        monkeypatch.setattr(owner, function, intercepted(getattr(owner, function)))
    text = json.dumps(name)
    for source in (f"import {text}; circuit c {{ }}", f"circuit c {{ cell A threshold {text} }}"):
        assert "outside" in refusal(mpsim.load, write("c.mp", source)).message
    assert mpsim.load(write("c.mp", f"circuit c {{ meta patterns = {text} }}")).files == {}
    assert asked == []


@pytest.mark.parametrize("command", ["check class", "test class", "verify class spec.mp"])
def test_a_searched_folder_leads_nowhere_else(cli, write, outside, command):
    write("spec.mp", "circuit spec { input a; output y = a }")
    result = cli(*command.split())
    assert (result.code, "a link to a file outside" in result.err) == (2, True)
    assert SECRET not in result.out + result.err


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize("name", ["w.npy", "w.npz", "raw.npy", "raw.npz"])
def test_nothing_is_unpickled(cli, write, folder, name):
    traps = np.array([[Trap()]], object)
    np.save("w.npy", traps)
    np.savez("w.npz", format="coo", shape=[1, 1], row=[0], col=[0], data=traps[0])
    write("raw.npy", pickle.dumps(Trap()))
    write("raw.npz", pickle.dumps(Trap()))
    write("c.mp", f'circuit c {{ cell x[1] spin; x -> x weights "{name}" }}')
    write("d.mp", f'circuit c {{ cell x[1] spin; meta patterns = "{name}" }}')
    write("e.mp", "circuit c { cell x[1] spin }")
    write("p.csv", "1\n")
    for command in (
        "check c.mp",
        "recall d.mp p.csv",
        f"run e.mp --ticks 1 --init x={name}",
        f"train lms {name} -o n.mp",
    ):
        assert cli(*command.split()).code == 2
    assert not (folder / "sprung").exists()
    np.load("w.npy", allow_pickle=True)
    assert (folder / "sprung").exists()


@pytest.mark.parametrize(
    "expression",
    ['open("sprung", "w")', '__import__("os")', "(1).real", "[].__class__", 'eval("1")'],
)
def test_nothing_is_evaluated(cli, write, folder, expression):
    assert cli("check", write("c.mp", f"circuit c {{ let a = {expression} }}")).code == 2
    assert cli("check", write("c.mp", "circuit c(n = 1) { }"), "--set", f"n={expression}").code == 2
    assert not (folder / "sprung").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_entity_is_expanded(cli, write, outside, encoding):
    text = '<!DOCTYPE s [<!ENTITY e SYSTEM "private/marks.csv">]><structure><type>&e;</type></structure>'
    result = cli("check", write("m.jff", text.encode(encoding)))
    assert (result.code, "entities" in result.err, SECRET in result.err) == (2, True, False)


@posix_only
def test_no_import_hangs(cli, write, folder):
    os.mkfifo(folder / "pipe.mp")
    symlink(folder / "loop.mp", "loop.mp")
    symlink(folder / "again", ".")
    write("b.mp", 'import "again/again/a.mp"')
    for name, cause in (("pipe.mp", "regular file"), ("loop.mp", "no file"), ("b.mp", "cycle")):
        result = cli("check", write("a.mp", f'import "{name}"; circuit c {{ }}'))
        assert (result.code, cause in result.err) == (2, True)


def test_imports_that_meet_again_are_read_once(cli, write):
    for k in range(60):
        write(f"f{k}.mp", f'import "f{k + 1}.mp" as a; import "f{k + 1}.mp" as b; circuit c {{ }}')
    write("f60.mp", "")
    assert cli("check", "f0.mp").code == 0
