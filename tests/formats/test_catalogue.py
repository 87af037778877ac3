"""Every format in the table works wherever a design is read or written."""

import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import mpsim
from mpsim import limits
from mpsim.formats import catalogue
from mpsim.formats.catalogue import FORMATS, Format, format_to_read
from tests.helpers import circuit, description, refusal
from tests.samples import DESIGNS


def test_the_table_is_consistent():
    suffixes = [suffix for format in FORMATS for suffix in format.suffixes]
    assert len(set(suffixes)) == len(suffixes)
    assert all(suffix == Path("a" + suffix.lower()).suffix for suffix in suffixes)
    for format in FORMATS:
        functions = [*filter(None, [format.reader]), *format.writers.values()]
        assert functions
        assert all(callable(resolve_name(function)) for function in functions)


def test_every_format_that_is_read_has_a_sample(write):
    sampled = {format_to_read(write(name, text)).name for name, text in DESIGNS.items()}
    assert sampled == {format.name for format in FORMATS if format.is_readable}


@pytest.mark.parametrize("name", DESIGNS)
def test_every_suffix_works_in_either_case(write, name):
    wanted = description(mpsim.load(write(name, DESIGNS[name])))
    format = format_to_read(Path(name))
    for suffix in {*format.suffixes, *format.shares} - {".xlsx"}:  # a workbook is not text
        path = write(Path("other", name).with_suffix(suffix.upper()), DESIGNS[name])
        assert description(mpsim.load(path)) == wanted


@pytest.mark.parametrize("name", DESIGNS)
def test_a_sample_can_be_imported_unless_it_is_a_finished_circuit(write, name):
    net = mpsim.load(write(name, DESIGNS[name]))
    top = write("top.mp", f'import "{name}"')
    if format_to_read(Path(name)).holds == "circuit":
        assert "cannot be imported" in str(refusal(mpsim.load, top))
    else:
        assert description(mpsim.load(top, top=net.name)) == description(net)


@pytest.mark.parametrize("name", DESIGNS)
def test_marking_finds_a_sample_in_a_folder(write, name):
    hand_in, spec = write(f"class/{name}", DESIGNS[name]), write(name, DESIGNS[name])
    is_table = format_to_read(Path(name)) is catalogue.TRUTH_TABLE  # only when it is named
    (mark,) = mpsim.mark(hand_in if is_table else hand_in.parent, spec)
    assert (mark.file, mark.result) == (hand_in, "proved")


@pytest.mark.parametrize("name", [n for n in DESIGNS if format_to_read(Path(n)).writers])
def test_a_sample_can_be_saved_in_its_own_format(write, name):
    design = mpsim.load_design(write(f"old/{name}", DESIGNS[name]))
    mpsim.save(design, name)
    assert mpsim.verify(mpsim.load_design(name), design).result == "proved"


def write_states(machine, _):
    return " ".join(machine.states).encode()


def test_a_writer_of_machines_gets_the_machine(cli, write, folder, monkeypatch):
    writers = {"machine": f"{__name__}:write_states"}
    row = Format("states", (".states",), "machine", limits.Limit(9, "bytes"), writers=writers)
    monkeypatch.setattr(catalogue, "FORMATS", [*FORMATS, row])
    for save in (mpsim.save, mpsim.save_machine):
        save(mpsim.regex_machine("ab"), f"{save.__name__}.states")
        assert (folder / f"{save.__name__}.states").read_text() == "q0 q1 q2"
        assert "not a machine" in str(refusal(save, circuit("cell a"), "bad.states"))
        assert "too large" in str(refusal(save, mpsim.regex_machine("abc"), "bad.states"))
    assert cli("convert", write("a.regex", "a"), "cli.states").code == 0
    assert (folder / "cli.states").read_text() == "q0 q1"
    assert not (folder / "bad.states").exists()
    assert "holds no circuit" in str(refusal(mpsim.load, "save.states"))


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("net.nir", b"\x89HDF\r\n\x1a\n\0\0", "NIR"),
        ("genes.bnet", "targets, factors\nA, !B\nB, A\n", "BoolNet"),
        ("gate.V", "module m(input a, output y); assign y = a; endmodule\n", "Verilog"),
    ],
)
def test_files_of_other_programs_are_refused_as_such(cli, write, name, content, format):
    write(name, content), write("top.mp", f'import "{name}"')
    for words in (["run", name], ["compile", name], ["attractors", name], ["run", "top.mp"]):
        result = cli(*words)
        assert (result.code, f"cannot read {format} files" in result.err) == (2, True)


def test_a_format_is_chosen_by_its_name(cli, write, folder):
    write("c.mp", "circuit c { input a; output y; cell y; a -> y }")
    assert cli("convert", "c.mp", "c.out", "--format", "Verilog").code == 0
    assert (folder / "c.out").read_text().startswith("module c")
    assert "did you mean `risp`" in cli("convert", "c.mp", "d.json", "--format", "rsip").err
    assert "the suffix `.json`" in cli("convert", "c.mp", "d.mp", "--format", "risp").err
    assert not list(folder.glob("d.*"))


def test_the_help_lists_the_suffixes(cli):
    assert all(suffix in cli("run", "--help").out for suffix in (".mp", ".kiss2", ".gv", ".regex"))
    assert {".mp", ".json", ".v"} <= set(re.findall(r"(?<= )\.\w+", cli("convert", "--help").out))


def test_loading_source_imports_no_other_format():
    named = [name for row in FORMATS for name in (row.reader, *row.writers.values()) if name]
    script = "import sys, mpsim; mpsim.parse('circuit c { }'); print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not {name.partition(":")[0] for name in named} & set(result.stdout.decode().split())
