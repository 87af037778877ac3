import json

from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from tests.generators.random_circuits import by_definition, designs, next_value, stimuli
from tests.helpers import EXAMPLES

LOSSY = EXAMPLES["basics/lossy_scaler.mp"]


def test_the_lost_pulse_is_blamed_on_the_veto_and_its_line(cli):
    said = cli("why", LOSSY, "A", 3, "-i", "s=1111").out
    assert said.startswith("`A` is 0 at tick 3: `B` vetoes it")
    assert "B -| A, B" in said


def test_causes_go_back_to_the_inputs(cli):
    said = cli("why", LOSSY, "B", 2, "-i", "s=1111", "--all", "--format", "json").out
    found = {(e["signal"], e["tick"]) for e in json.loads(said)["explanations"]}
    assert found >= {("B", 2), ("s", 1), ("A", 1), ("s", 0)}


def test_an_unknown_signal_is_refused(cli):
    result = cli("why", LOSSY, "Z", 2)
    assert result.code == 2
    assert "`Z`" in result.err


@settings(max_examples=60)
@given(data=st.data())
def test_the_sum_is_that_of_the_definition(data):
    design = data.draw(designs(orders=("sync", "sequential")))
    stimulus, tick = data.draw(stimuli(design, 6)), data.draw(st.integers(1, 5))
    name = data.draw(st.sampled_from(list(design.cells())))
    values = by_definition(design, stimulus, 6)
    value, _, activation = next_value(design, name, tick, lambda s, t: values[s][t])
    found = mpsim.why(mpsim.Simulator(design.build()), name, tick, stimulus)[0]
    assert found.value == value
    assert bool(found.vetoes) == (activation is None)
    assert activation is None or found.sum - found.threshold == activation


def test_a_vetoed_graded_cell_is_not_worded_as_a_step(cli, write):
    write("c.mp", "circuit c { input x real; input v; cell r ramp; x -> r weight -1; v -| r }")
    said = cli("why", "c.mp", "r", 1, "-i", "v=1").out
    assert "`v` vetoes it; it is a `ramp` cell" in said
    assert "adds 0" in said
