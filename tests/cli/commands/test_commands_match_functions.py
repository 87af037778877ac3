"""A command and its public function give the same result."""

import json
from pathlib import Path

import pytest

import mpsim
from tests.helpers import EXAMPLES, SCALER

ABB, HALF = EXAMPLES["machines/ends_in_abb.mp"], EXAMPLES["machines/half.mp"]
ADDERS = EXAMPLES["std/adders.mp"]
DRIVING = [
    (SCALER, ["-i", "s=1101"], {"stimulus": {"s": "1101"}}),
    (SCALER, ["--inputs", "in.csv", "--init", "A=1"], {"inputs": "in.csv", "init": {"A": "1"}}),
    (SCALER, ["-i", "s=11", "--stuck", "A=1"], {"stimulus": {"s": [1, 1]}, "stuck": {"A": "1"}}),
    (ABB, ["--word", "a,b b"], {"word": ["a", "b", "b"]}),
]


@pytest.fixture(autouse=True)
def _table(write):
    write("in.csv", "s\n1\n0\n1\n")


def assert_same_files(suffix):
    assert Path(f"command{suffix}").read_bytes() == Path(f"function{suffix}").read_bytes() != b""


@pytest.mark.parametrize(("file", "flags", "keywords"), DRIVING)
def test_run(cli, capsys, file, flags, keywords):
    printed = cli("run", file, *flags).out
    mpsim.write_trace(mpsim.run(mpsim.load(file), **keywords))
    assert capsys.readouterr().out == printed != ""


@pytest.mark.parametrize("function", [mpsim.run, mpsim.stream])
@pytest.mark.parametrize(
    ("suffix", "format"),
    [*((s, None) for s in (".txt", ".csv", ".json", ".vcd")), (".txt", "grid"), (".svg", "raster")],
)
def test_run_writes_each_format(cli, function, suffix, format):
    flags = ["-i", "s=random:0.4", "--seed", 3, "--ticks", 20, "--watch", "A,B"]
    cli("run", SCALER, *flags, "-o", f"command{suffix}", *(["--format", format] if format else []))
    trace = function(mpsim.load(SCALER), {"s": "random:0.4"}, 20, ["A", "B"], seed=3)
    mpsim.write_trace(trace, f"function{suffix}", format)
    assert_same_files(suffix)


@pytest.mark.parametrize(("file", "flags", "keywords"), DRIVING)
def test_draw(cli, file, flags, keywords):
    cli("draw", file, *flags, "--tick", 2, "-o", "command.dot")
    mpsim.draw(mpsim.load(file), "function.dot", tick=2, **keywords)
    assert_same_files(".dot")


@pytest.mark.parametrize(("file", "flags", "keywords"), DRIVING)
def test_view(cli, file, flags, keywords):
    cli("view", file, *flags, "-o", "command.html")
    mpsim.view(mpsim.load_design(file), "function.html", **keywords)
    assert_same_files(".html")


@pytest.mark.parametrize(("file", "flags", "keywords"), DRIVING)
def test_why(cli, file, flags, keywords):
    circuit = mpsim.load(file)
    signal = next(iter(circuit.outputs))
    printed = json.loads(cli("why", file, signal, 4, *flags, "--all", "--format", "json").out)
    found = mpsim.why(circuit, signal, 4, depth=None, **keywords)
    assert [(e["signal"], e["tick"], e["value"], e["sum"]) for e in printed["explanations"]] == [
        (e.signal, e.tick, e.value, e.sum) for e in found
    ]


def test_check(cli, write):
    write("work/good.mp", SCALER.read_text())
    write("work/bad.mp", "circuit {")
    printed = cli("check", "work", "--format", "json")
    bad, good = mpsim.check_files("work")
    assert bad.error.message in printed.err
    assert json.loads(printed.out) == {"file": str(good.file), **vars(good.result)}


def test_test(cli):
    printed = cli("test", HALF.parent).out.splitlines()
    results = mpsim.run_test_files(HALF.parent)
    lines = [f"ok    {r.file}: {o.definition}: {o.name}" for r in results for o in r.result]
    assert printed == [*lines, f"{len(lines)} passed, 0 failed"]


def test_compile(cli):
    printed = cli("compile", "--regex", "[ab]*abb", "--minimize", "--hold").out
    net = mpsim.compile(mpsim.regex_machine("[ab]*abb"), minimize=True, hold=True)
    assert printed == mpsim.to_source(net)


def test_convert(cli):
    cli("convert", HALF, "command.v")
    mpsim.save(mpsim.load(HALF), "function.v")
    assert_same_files(".v")


def test_verify(cli):
    lossy = EXAMPLES["basics/lossy_scaler.mp"]
    printed = cli("verify", lossy, HALF, "--format", "json").out
    assert json.loads(printed) == mpsim.mark(lossy, HALF)[0].as_json()


def test_table(cli):
    printed = json.loads(cli("table", ADDERS, "--top", "full_adder", "--format", "json").out)
    table = mpsim.truth_table(mpsim.load(ADDERS, top="full_adder"))
    assert list(printed.values()) == [{n: c.tolist() for n, c in side.items()} for side in table]


def test_extract(cli):
    cli("extract", SCALER, "--lag", 1, "-o", "command.mp")
    mpsim.save_machine(mpsim.extract(mpsim.load(SCALER), lag=1), "function.mp")
    assert_same_files(".mp")


def test_attractors(cli):
    printed = json.loads(cli("attractors", SCALER, "-i", "s=1", "--format", "json").out)
    found = mpsim.attractors(mpsim.load(SCALER), {"s": "1"})
    assert printed["attractors"] == [vars(attractor) for attractor in found.attractors]


def test_examples(cli):
    assert [line.split()[0] for line in cli("examples").out.splitlines()] == [*mpsim.examples()]
    cli("examples", "command")
    copies = {path.relative_to("function") for path in mpsim.copy_examples("function")}
    assert copies == {path.relative_to("command") for path in Path("command").rglob("*.*")}
