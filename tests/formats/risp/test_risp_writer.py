"""A written network has the circuit's spikes: in an independent simulator, and by proof."""

import json

import numpy as np
import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

import mpsim
from tests.formats.risp.simulator import check_loadable, spikes
from tests.generators import random_circuits as rc
from tests.generators import random_integrators as ri
from tests.helpers import EXAMPLES, SCALER, circuit, refusal

step_nets = rc.designs(("step",), ("sync",), rc.mild_numbers, (1, 1, 2, 3)).map(rc.Design.build)
shown = st.lists(st.sampled_from("xxab"), min_size=1, max_size=3)
spiking_nets = st.builds(ri.Net.build, ri.any_nets(), st.none() | shown)


def written(net):
    """The only cells that may be refused here have no bound, or are `prompted`."""
    try:
        return mpsim.to_risp(net)
    except mpsim.MpsimError as error:
        if "without limit" not in error.message and "it is `prompted`" not in error.message:
            raise
        event("refused")
        return assume(False)


def same_spikes(net, network, seed=0, ticks=40):
    check_loadable(data := json.loads(network.text))
    bits = np.random.default_rng(seed).random((len(network.inputs), ticks)) < 0.3 + seed % 3 / 4
    stimulus = dict(zip(network.inputs, bits.astype(int).tolist(), strict=True))
    trace, late = mpsim.Simulator(net, "reference").run(stimulus, ticks), network.shift - 1
    fired = spikes(data, [*stimulus.values(), *[[1]] * (network.start is not None)], ticks + late)
    assert data["Outputs"] == list(network.outputs.values())
    for name, number in network.outputs.items():
        assert fired[number] == [0] * late + trace[name].tolist()


@ri.few
@given(step_nets | spiking_nets, st.integers(0, 99))
def test_an_independent_simulator_gives_the_same_spikes(net, seed):
    same_spikes(net, written(net), seed)


@ri.few
@given(step_nets | spiking_nets)
def test_a_net_that_is_read_back_is_proved_equal(write, net):
    network = written(net)
    back = mpsim.load(write("net.json", network.text))
    assert mpsim.verify(back, net, lag=network.shift).result == "proved"


@pytest.mark.parametrize(
    "body",
    [
        "cell y threshold 0; a -| y",
        "cell y init 1; y -> y; a -| y",
        "cell y threshold 0.5; a -> y weight 1/3; a -> y weight 1/3 delay 4; b -| y delay 2",
        "cell y integrate threshold 3; a -> y; b -| y",
        "cell y integrate threshold 5 subtract floor -2; a -> y weight 3; b -> y weight -1",
        "cell y integrate threshold 4 bias 1 reset -2 refractory 3 init 1; a -> y",
        "cell y integrate floor -3; cell m integrate floor 0; a -> y, m; b, m -> y, m weight -1",
        "cell y integrate threshold 0 prompted floor -1; a -> y weight 0; b -> y weight -0.5",
    ],
)
def test_what_risp_lacks_is_built(write, body):
    net = circuit(f"input a, b; output y, again = y; {body}")
    same_spikes(net, network := mpsim.to_risp(net))
    back = mpsim.load(write("net.json", network.text))
    verdicts = [(v.result, v.lag) for v in (mpsim.verify(back, net), mpsim.verify(net, back))]
    assert verdicts == [("proved", network.shift), ("proved", -network.shift)]


@pytest.mark.parametrize(
    ("name", "text", "shift"),
    [
        ("scaler.mp", SCALER.read_text(), "1 tick"),
        ("half.mp", EXAMPLES["machines/half.mp"].read_text(), "2 ticks"),
        ("abb.regex", "[ab]*abb", "2 ticks"),
        ("nand.csv", "a,b,y\n0,0,1\n0,1,1\n1,0,1\n1,1,0\n", "1 tick"),
    ],
)
def test_convert_and_then_verify(cli, write, name, text, shift):
    result = cli("convert", write(name, text), "net.txt", "--format", "risp")
    assert result.out.startswith(f"the outputs are shifted by {shift}\n")
    assert ("start spike" in result.out) == (name != "scaler.mp")
    result = cli("verify", "net.txt", name)
    assert (result.code, "proved" in result.out) == (0, True)


def test_a_changed_network_is_refuted(write):
    net = circuit("input a; output y; cell y threshold 0; a -| y")
    data = json.loads(mpsim.to_risp(net).text)
    data["Edges"] = [edge for edge in data["Edges"] if edge["from"] != edge["to"]]  # the clock
    verdict = mpsim.verify(mpsim.load(write("net.json", json.dumps(data))), net, lag=1)
    assert (verdict.result, verdict.tick, verdict.inputs["in2"][0]) == ("refuted", 3, 1)


def test_a_network_that_is_written_twice_keeps_its_ports_apart(write):
    net = circuit("input in1, in0; output n2; cell n2; in0 -> n2; in1 -| n2")
    back = mpsim.load(write("net.json", mpsim.to_risp(net).text))
    assert [mpsim.verify(back, spec).lag for spec in (net, back)] == [1, 0]
    assert [mpsim.verify(back, spec).result for spec in (net, back)] == ["proved"] * 2


def test_a_net_with_many_states_is_proved_by_its_structure(write):
    ring = """input a[8]; output n; cell n[8] integrate threshold 9 floor -4; cell free threshold 0
        for i in range(8) { a[i], free -> n[i]; n[i] -> n[(i + 1) % 8] weight -2 delay 9 }; n -| free"""
    back = mpsim.load(write("net.json", mpsim.to_risp(net := circuit(ring)).text))
    assert mpsim.verify(back, net, lag=1, method="induction").result == "proved"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("cell y sign", "`y` is a `sign` cell"),
        ("input r real; cell y", "`r` is a `real` input"),
        ("cell y error 0.1", "`error` of `y` is noise"),
        ("cell y integrate leak 0.5", "`leak 0` or `leak 1`"),
        ("cell y integrate; a -> y weight -1", "a `floor` would bound it"),
        ("cell y integrate prompted bias 1", "it is `prompted`"),
        ("cell y integrate threshold 900; a -> y; y -| y", "RISP cannot take `y`: too large"),
        ("cell y[2] order sequential; y[0] -> y[1]", "`y` has `order sequential`"),
        ("cell y; a -> y weight 1e-12; y -> y", "larger than 2,147,483,647"),
    ],
)
def test_the_rest_is_refused_by_name(folder, body, words):
    notes, net = [], circuit(f"input a; output y; {body}")
    assert words in str(refusal(mpsim.save, net, "net.json", format="risp", note=notes.append))
    assert not notes
    assert not list(folder.iterdir())


def test_the_public_networks_can_be_written_again(corpus):
    for table in sorted((corpus / "risp").glob("*.csv")):
        net = mpsim.load(table.with_suffix(".json"))
        same_spikes(net, mpsim.to_risp(net))
