from tests.helpers import EXAMPLES, bits

COUNTER, EDGE = EXAMPLES["basics/counter.mp"], EXAMPLES["machines/trailing_edge.mp"]


def test_compile_and_convert_keep_the_behaviour(cli, signals):
    steps = [
        ("compile", EDGE, "-o", "a.mp"),
        ("convert", "a.mp", "b.json"),
        ("convert", "b.json", "c.mp"),
    ]
    assert [cli(*step).code for step in steps] == [0, 0, 0]
    assert signals("c.mp", "--word", "0110") == signals(EDGE, "--word", "0110")
    assert "start, c_Q0_0, c_Q1_0, c_Q3_0 -> c_Q0_0, c_Q0_1" in cli("compile", EDGE).out
    assert cli("compile", EDGE, "--hold", "-o", "held.mp").code == 0
    assert bits(signals("held.mp", "-i", "s_1=101", "-i", "s_0=00001")["edge"][:7]) == "0000001"


def test_examples_are_copied_but_never_over_a_changed_file(cli, write, folder):
    assert "basics/scaler.mp" in cli("examples").out
    assert (
        cli("examples", "ex").code
        == cli("examples", "ex").code
        == cli("test", "ex/basics").code
        == 0
    )
    write("ex/basics/scaler.mp", "mine")
    assert cli("examples", "ex").code == 2
    assert (folder / "ex/basics/scaler.mp").read_text() == "mine"


ALU = EXAMPLES["std/alu.mp"]


def test_convert_takes_its_output_as_the_other_commands_do(cli, folder):
    assert cli("convert", ALU, "-o", "a.v").code == cli("convert", ALU, "b.v").code == 0
    assert (folder / "a.v").read_text() == (folder / "b.v").read_text()
