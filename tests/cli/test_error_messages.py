"""A newcomer's slip gets a message that says what to write."""

import json

import pytest

import mpsim
from tests.helpers import EXAMPLES, circuit, refusal

PART = "circuit inner { input a[4]; output y = a }\n"
ALU = EXAMPLES["std/alu.mp"]


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("output y = a[3:0]", "`[0:4]`"),
        ("output y[4] = a + a", "does not add"),
        ("part p = inner; p.a = 5", "list of bits"),
        ("part p = inner; p.a = 1", "list of bits"),
        ("part p = inner; p.a = a[0]", "repeats one"),
        ("part p = inner(a)", "`part.port = a`"),
        ("part p = adder(4)", 'import "std/adders.mp"'),
        ("cell A; a \u2013> A", "not a hyphen"),
    ],
)
def test_in_a_circuit(body, advice):
    assert advice in str(refusal(mpsim.parse, f"{PART}circuit c {{ input a[4]\n{body}\n}}"))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("alphabet 0, 1", "`symbols a, b`"),
        ("p -0-> q", "`A -> B on 0`"),
        ("p -> q with 0", "`A -> B on 0`"),
    ],
)
def test_in_a_machine(line, advice):
    assert advice in str(refusal(mpsim.parse, f"fsm m {{\n{line}\n}}"))


def test_computed_bounds_may_cross():
    assert circuit("input a[4]; cell A; let n = 3; a[n:1] -> A").fiber_count == 0


def test_outputs_may_show_later_ones():
    shown = "\n".join(f"output y{k} = y{k + 1}" for k in range(500))
    assert set(circuit(f"{shown}\ncell y500").outputs.values()) == {"y500"}
    for outputs in (
        'r = A, "A.copy" = r',
        '"y[1]" = "y[0]", "y[0]" = A',
        '"y[1]" = y[0], "y[0]" = A',
    ):
        assert set(circuit(f"cell A; output {outputs}").outputs.values()) == {"A"}


def test_a_bus_is_held_at_a_binary_number(cli):
    words = "run", ALU, "--ticks", 1, "--format", "json", "--stuck"
    signals = json.loads(cli(*words, "a=0b110").out)["signals"]
    assert [signals[f"a[{k}]"] for k in range(4)] == [[0], [1], [1], [0]]
    assert "0b110" in cli(*words, "a=6").err
    refused = cli(*words, "a=1")
    assert refused.code == 2
    assert all(part in refused.err for part in ("ambiguous", "0b1 ", "1111"))
    for text, wanted in {"0b1": [1, 0, 0, 0], "1111": [1] * 4, "0": [0] * 4}.items():
        signals = json.loads(cli(*words, f"a={text}").out)["signals"]
        assert [signals[f"a[{k}]"][0] for k in range(4)] == wanted
    assert "ambiguous" in str(refusal(mpsim.Simulator, mpsim.load(ALU), stuck={"a": 1}))
    assert "array" in str(refusal(mpsim.Simulator(mpsim.load(ALU)).run, {"a": "0101"}))


def test_a_failed_test_names_the_lag_that_would_pass(cli, write):
    write(
        "c.mp", "circuit c { input a; output y; cell y; a -> y delay 3; test { a: 1101; y: 1101 } }"
    )
    assert "with `lag 3` it would pass" in cli("test", "c.mp").out


def test_check_shows_uneven_paths_and_spares_the_library(cli, write):
    uneven = "circuit c { input a; output y; cell y; a -> y delay 2; a -> y delay 5 }"
    assert "quickest path 2" in cli("check", write("c.mp", uneven)).out
    half_used = 'import "std/adders.mp"; circuit c { input a[4]; output y = p.sum[0]; part p = adder; p.a = a; p.b = 0 }'
    assert "std/" not in cli("check", write("c.mp", half_used)).out
    assert " std/adders.mp:" in cli("why", "c.mp", "y", 2, "-i", "a=1").out
    assert "`p*`" in cli("run", "c.mp", "-i", "a=1", "--watch", "p").err


def test_a_diagram_shows_a_bus_as_a_number_and_a_part_by_its_definition(cli, write, folder):
    write(
        "c.mp",
        'import "std/words.mp"; circuit c { input a[9]; output y = p.y; part p = word_not(n = 9); p.a = a }',
    )
    assert cli("draw", "c.mp", "-i", "a=5", "--tick", 0, "--depth", 0, "-o", "c.dot").code == 0
    assert all(text in (folder / "c.dot").read_text() for text in ("= 5", "word_not"))


def test_convert_takes_its_output_as_the_other_commands_do(cli, folder):
    assert cli("convert", ALU, "-o", "a.v").code == cli("convert", ALU, "b.v").code == 0
    assert (folder / "a.v").read_text() == (folder / "b.v").read_text()


def test_a_row_that_repeats_keeps_a_short_name(write):
    net = mpsim.load(write("m.kiss2", ".i 1\n.o 1\n" + "1 a b 1\n" * 100))
    names = [name for name, _ in net.nodes() if name.startswith("c_")]
    assert (len(names), names[:2], max(map(len, names))) == (100, ["c_a_1", "c_a_1_"], 9)
