"""Reads VCD files back with vcdvcd, which shares no code with the writer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vcdvcd import VCDVCD

import mpsim
from tests.generators.random_circuits import DISCRETE, GRADED, designs, stimuli
from tests.helpers import EXAMPLES


def read(ticks):
    dump = VCDVCD("t.vcd")
    return {name: [dump[name][t] for t in range(ticks)] for name in dump.signals}


def test_the_lossy_scaler_fires_at_ticks_2_and_5(cli):
    cli("run", EXAMPLES["basics/lossy_scaler.mp"], "-i", "s=1101111", "--watch", "B", "-o", "t.vcd")
    assert "".join(read(8)["lossy_scaler.B"]) == "00100100"


def test_parts_are_scopes(cli, write):
    part = "circuit p { input a; cell A; a -> A; output y = A }\n"
    write("c.mp", part + "circuit c { input x; part u = p; u.a = x; output z = u.y }")
    assert cli("run", "c.mp", "-i", "x=101", "--watch", "*", "-o", "t.vcd").err == ""
    assert read(4)["c.u.A"] == list("0101")


def test_no_name_becomes_another_signal(cli):
    net = mpsim.Circuit("a $end")
    for k, name in enumerate(["a b", "a_b", "$end", "é"]):
        net.add_input(name, real=True)
        net.add_cell(f"c{k}", kind="linear", threshold=-k - 1, init=k + 1)
        net.add_output(f"{name} ", f"c{k}")
    mpsim.save(net, "c.json")
    cli("run", "c.json", "--ticks", 2, "-o", "t.vcd")
    assert sorted(float(v[0]) for v in read(1).values()) == [0, 0, 0, 0, 1, 2, 3, 4]


@settings(max_examples=30)
@given(data=st.data())
def test_an_independent_reader_sees_the_trace(cli, write, data):
    design = data.draw(designs(data.draw(st.sampled_from([DISCRETE, GRADED]))))
    stimulus, net = data.draw(stimuli(design, 6)), design.build()
    mpsim.save(net, "c.json")
    rows = [list(stimulus), *zip(*stimulus.values(), strict=True)]
    write("in.csv", "\n".join(",".join(map(str, row)) for row in rows))
    cli("run", "c.json", "--inputs", "in.csv", "--ticks", 6, "--watch", "*", "-o", "t.vcd")
    trace = mpsim.Simulator(net, "reference").run(stimulus, 6, watch="*")
    found = read(6)
    for name, cell in design.cells().items():
        group, _, index = name.rstrip("]").partition("[")
        if index and cell.kind == "step":
            (vector,) = [v for key, v in found.items() if key.split("[")[0] == f"random.{group}"]
            seen = [int(bits, 2) >> int(index) & 1 for bits in vector]
        elif cell.kind in DISCRETE:  # 32-bit integers in two's complement, or one wire
            seen = [(int(bits, 2) + 2**31) % 2**32 - 2**31 for bits in found[f"random.{name}"]]
        else:
            seen = list(map(float, found[f"random.{name}"]))
        assert seen == pytest.approx(trace[name].tolist())
