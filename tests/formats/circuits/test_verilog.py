"""Icarus Verilog runs the exported module, and must see the simulator's trace."""

import re
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from tests.generators import random_circuits as rc
from tests.generators import random_integrators as ri
from tests.helpers import EXAMPLES, circuit, refusal


def agree(tool, folder, net, stimulus, ticks):
    """Ports are joined by position. The run is repeated after a reset."""
    text, trace = mpsim.to_verilog(net), mpsim.Simulator(net, "reference").run(stimulus, ticks)
    ports = re.findall(r"^  (input|output) wire (?:signed )?(?:\[(\d+):0\] )?", text, re.MULTILINE)[
        2:
    ]
    lines = [
        f"{'reg' if way == 'input' else 'wire'} [{top or 0}:0] p{k};"
        for k, (way, top) in enumerate(ports)
    ]
    names = [f"p{k}" for k in range(len(ports))]
    lines += [
        "reg clk = 0, rst = 0;",
        f"{text.split()[1]} dut({', '.join(['clk', 'rst', *names])});",
        "initial begin",
    ]
    for t in [*range(ticks)] * 2:
        lines += [
            f"p{k} = 'b{''.join(map(str, np.ravel(stimulus[name][t])[::-1]))};"
            for k, name in enumerate(net.inputs)
        ]
        lines += [f'#1 $display("%b", {name});' for name in names[len(net.inputs) :]]
        lines.append(f"rst = {int(t == ticks - 1)}; #1 clk = 1; #1 clk = 0;")
    (folder / "all.v").write_text(text + "\n".join(["module bench;", *lines, "end endmodule"]))
    subprocess.run([tool("iverilog"), "-g2012", "-o", "all", "all.v"], cwd=folder, check=True)
    shown = iter(
        subprocess.run(
            [tool("vvp"), "all"], cwd=folder, check=True, capture_output=True, text=True
        ).stdout.split()
    )
    for t in [*range(ticks)] * 2:
        for name in trace:
            bits, values = next(shown), np.ravel(trace[name][t])[::-1].tolist()
            assert bits == "".join(
                format(value % 4, f"0{len(bits) // len(values)}b") for value in values
            )


@settings(max_examples=settings().max_examples // 2)
@given(st.data(), rc.designs(orders=("sync", "sequential")))
def test_random_circuits(tool, tmp_path_factory, data, design):
    agree(
        tool,
        tmp_path_factory.mktemp("verilog"),
        design.build(),
        data.draw(rc.stimuli(design, 12)),
        12,
    )


@ri.few
@given(ri.bounded_nets(), ri.stimuli(16))
def test_integrating_cells(tool, tmp_path_factory, net, stimulus):
    agree(tool, tmp_path_factory.mktemp("verilog"), net.build(), stimulus, 16)


def test_verilator_takes_integrating_cells(tool, write):
    net = circuit(
        """input a, b; output n, m; cell n integrate threshold 9 floor -3 refractory 5 prompted reset 9
        cell m integrate threshold 3 subtract floor 0; a -> n, m; b -> n, m weight -2; n -| m"""
    )
    subprocess.run(
        [tool("verilator"), "--lint-only", write("c.v", mpsim.to_verilog(net))], check=True
    )


@pytest.mark.parametrize("name", [name for name in EXAMPLES if not name.startswith("models/")])
def test_bundled_circuits(tool, folder, name):
    net, rng = mpsim.load(EXAMPLES[name]), np.random.default_rng(0)
    stimulus = {
        n: rng.integers(2, size=(30, *net.graph.nodes[n].get("shape", ()))) for n in net.inputs
    }
    agree(tool, folder, net, stimulus, 30)


def test_names_cannot_clash_or_become_code(tool, folder):
    body = """input clk, "a b", a_b, wire, "1"; output module, "é */", a_b_q = clk, "`define"
        cell module, "é */", "`define", "module_q"; clk, "a b" -> module -> "é */"; a_b, wire, "1" -> "`define" delay 2"""
    net = mpsim.parse(f'circuit "always" {{ {body} }}')
    agree(
        tool,
        folder,
        net,
        {name: np.random.default_rng(k).integers(2, size=9) for k, name in enumerate(net.inputs)},
        9,
    )


def test_graded_cells_are_refused():
    assert "`g` is a graded cell" in str(refusal(mpsim.to_verilog, circuit("cell g linear")))


def test_verilator_takes_built_in_names_and_long_delays(tool, write):
    net = circuit(
        "input process, mailbox, semaphore; output std; cell std; process -> std delay 70000"
    )
    subprocess.run(
        [tool("verilator"), "--lint-only", write("c.v", mpsim.to_verilog(net))], check=True
    )
