"""`compile` for functions and for circuits without loops."""

import subprocess
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, SCALER, circuit, refusal

XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
FLAGS = [{}, {"unit": True}, {"max_weight": 1}, {"max_weight": 2}, {"lag": 2}, {"lag": 5, "unit": True}, {"timeout": 0.001}]  # fmt: skip


@st.composite
def tables(draw):
    inputs, outputs = draw(st.integers(1, 4)), draw(st.integers(1, 2))
    answers = st.lists(st.sampled_from("0101-"), min_size=outputs, max_size=outputs)
    return {row: draw(answers) for row in product((0, 1), repeat=inputs)}


@pytest.mark.parametrize("flags", FLAGS, ids=str)
@settings(max_examples=max(settings().max_examples // 30, 1))
@given(tables())
def test_the_net_of_a_table_equals_the_table(write, flags, table):
    row, answers = next(iter(table.items()))
    inputs, outputs = "abcd"[: len(row)], "yz"[: len(answers)]
    lines = [inputs + outputs, *([*map(str, row), *answers] for row, answers in table.items())]
    path = write("t.csv", "\n".join(map(",".join, lines)))
    net = mpsim.compile(mpsim.load_function(path, targets=list(outputs)), **flags)
    net = mpsim.parse(mpsim.to_source(net))
    lag, stimulus = net.meta["lag"], dict(zip(inputs, np.array(list(table)).T, strict=True))
    trace = mpsim.Simulator(net, "reference").run(stimulus, len(table) + lag)
    for tick, answers in enumerate(table.values(), lag):
        assert all(a in ("-", str(trace[n][tick])) for n, a in zip(outputs, answers, strict=True))
    fibers = net.fibers()
    weights = fibers.weight[~fibers.veto]
    assert lag == flags.get("lag", lag)
    assert all(abs(weights) <= flags.get("max_weight", np.inf))
    if "unit" in flags:
        assert {*weights, *fibers.delay} <= {1}
        assert len({*zip(fibers.source, fibers.target, strict=True)}) == fibers.size


@pytest.mark.parametrize("symbol", ["<", "<=", ">", ">="])
def test_a_weighted_sum_is_one_cell_at_any_width(symbol):
    rule = f"3 * a - 5 * sum(x) + sum(k * x[k] for k in range(60)) {symbol} b + 700"
    net = mpsim.compile(
        parse_design(f"logic f {{ input a[9], b[9], x[60]; output y; y = {rule} }}")
    )
    assert (net.cell_count, net.meta["lag"]) == (1, 1)


@pytest.mark.parametrize("n", [4, 16])
def test_the_alu_as_logic_is_no_larger_than_the_librarys(n):
    ours, library = (mpsim.load(EXAMPLES[f"{f}/alu.mp"], {"n": n}) for f in ("logic", "std"))
    assert ours.meta["lag"] == 4
    assert ours.cell_count <= library.cell_count


def test_a_short_lag_counts_bits_and_does_not_list_rows():
    """With two levels, parity takes a cell for each even count, and one for the output."""
    parity = parse_design("logic f { input x[8]; output y; y = sum(x) % 2 }")
    assert mpsim.compile(parity, lag=2).cell_count <= 8 // 2 + 1


def test_a_weighted_circuit_becomes_one_of_the_textbook():
    body = "input a, b, c; output y, a; cell y threshold 0.7; a -> y delay 3; b, c -> y weight 0.4"
    net = mpsim.compile(circuit(body), unit=True)
    table = mpsim.truth_table(net).outputs
    assert table["y"].tolist() == [0, 0, 0, 1, 1, 1, 1, 1]
    assert table["a_"].tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert mpsim.verify(net, circuit(body), settled=True).result == "proved"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["xor.csv", "--lag", 1], "the least lag found is 2"),
        (["xor.csv", "--lag", -1], "--lag must be at least 0"),
        (["xor.csv", "--max-weight", 0], "--max-weight must be at least 1"),
        (["xor.csv", "--target", "z"], "no column named `z`"),
        (["xor.csv", "--minimize"], "--minimize is for a machine"),
        (["both.csv"], "contradict"),
        (["latch.blif"], "`q` is a latch"),
        (["sign.mp"], "`y` can be -1"),
        ([SCALER], "is in a loop"),
    ],
)
def test_an_error_leaves_the_earlier_file(cli, write, arguments, words):
    write("xor.csv", XOR), write("both.csv", XOR + "1,1,1\n")
    write("latch.blif", ".inputs d\n.outputs q\n.latch d q 0\n")
    write("sign.mp", "circuit c { input a; output y; cell y sign threshold 1; a -> y }")
    old = write("net.mp", "# earlier")
    result = cli("compile", *arguments, "-o", "net.mp")
    assert (result.code, old.read_text()) == (2, "# earlier")
    assert words in result.err


def test_the_result_is_repeatable_source_with_the_names_of_the_ports(cli, write):
    first, second = (cli("compile", write("xor.csv", XOR)).out for _ in range(2))
    assert first == second
    assert all(
        words in first for words in ("circuit xor", "input a, b", "output y", "meta lag = 2")
    )


BENCH = """module bench;
  reg clk = 0; reg [3:0] a, b; reg [2:0] op; wire [3:0] y; wire carry, zero; wire rst = 0;
  reg [4:0] r; reg [5:0] wanted [0:2051]; integer k, wrong = 0;
  alu net(PORTS);
  initial begin
    for (k = 0; k < 2052; k = k + 1) begin
      {op, b, a} = k;
      case (op)
        0: r = a + b; 1: r = a - b; 2: r = a & b; 3: r = a | b; 4: r = a ^ b; default: r = 0;
      endcase
      wanted[k] = {r[3:0] == 0, r};
      #1 if (k >= 4 && {zero, carry, y} !== wanted[k - 4]) wrong = wrong + 1;
      clk = 1; #1 clk = 0;
    end
    $display("%0d ticks, %0d wrong", k, wrong);
  end
endmodule
"""


def test_icarus_finds_that_the_compiled_alu_does_verilogs_arithmetic(tool, write):
    net = mpsim.compile(mpsim.load_function(EXAMPLES["logic/alu.mp"]))
    assert net.cell_count <= mpsim.load(EXAMPLES["std/alu.mp"]).cell_count
    ports = ", ".join(
        f".{name}({name})" for name in ("clk", "rst", "a", "b", "op", "y", "carry", "zero")
    )
    write("all.v", mpsim.to_verilog(net) + BENCH.replace("PORTS", ports))
    subprocess.run([tool("iverilog"), "-o", "bench", "all.v"], check=True)
    found = subprocess.run([tool("vvp"), "bench"], check=True, capture_output=True, text=True)
    assert found.stdout.strip() == "2052 ticks, 0 wrong"


@pytest.mark.parametrize("lag", [3.0, np.int64(3)])
def test_a_whole_lag_of_another_type_is_still_the_lag_of_the_net(write, lag):
    xor = mpsim.load_function(write("xor.csv", XOR))
    net = mpsim.from_json(mpsim.to_json(mpsim.compile(xor, lag=lag)))
    assert mpsim.verify(net, xor).lag == 3


@pytest.mark.parametrize("name", ["lag", "max_weight"])
def test_a_fraction_is_refused(write, name):
    xor = mpsim.load_function(write("xor.csv", XOR))
    assert "whole number" in refusal(mpsim.compile, xor, **{name: 2.5}).message


@pytest.mark.parametrize("bits", ["01", {"a": 0, "b": 1}, [2, 0], [-1, 1], [None, 1]])
def test_a_function_evaluates_only_bits(write, bits):
    xor = mpsim.load_function(write("xor.csv", XOR))
    assert "0s and 1s" in refusal(xor.evaluate, bits).message


def parity_table(write, inputs):
    rows = ([*row, sum(row) % 2] for row in product((0, 1), repeat=inputs))
    lines = [[*(f"x[{k}]" for k in range(inputs)), "y"], *rows]
    text = "".join(",".join(map(str, line)) + "\n" for line in lines)
    return mpsim.load_function(write("odd.csv", text))


@pytest.mark.parametrize(
    ("inputs", "flags"), [(8, {}), (8, {"lag": 2}), (8, {"max_weight": 1}), (13, {})]
)
def test_a_long_table_of_a_simple_function_gives_a_small_net(write, inputs, flags):
    """A chain of XORs needs three cells of weight 1 for each input, and far fewer than the rows."""
    assert mpsim.compile(parity_table(write, inputs), **flags).cell_count <= 3 * inputs
