"""RISP networks give the spikes of RISP's own simulator."""

import csv
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from tests.formats.risp.simulator import spikes
from tests.generators import random_integrators as ri
from tests.helpers import refusal

SAMPLES = {
    "risp.json": """{"Properties": {
  "node_properties": [{"name": "Leak", "index": 0}, {"name": "Threshold", "index": 1}],
  "edge_properties": [{"name": "Delay", "index": 0}, {"name": "Weight", "index": 1}]},
"Nodes": [{"id": 7, "name": "every third", "values": [0, 1.5]}, {"id": 2, "values": [1, 1]}],
"Edges": [{"from": 2, "to": 7, "values": [2.0, 0.5]}],
"Inputs": [2],
"Outputs": [7],
"Associated_Data": {"other": {"proc_name": "risp"}, "proc_params": {
  "discrete": false, "leak_mode": "configurable", "min_potential": -1, "max_weight": 1},
  "mpsim": {"lag": 3, "original_names": [["in2", "a"]], "start_input": "in9"}}}
""",
}
TEXT = SAMPLES["risp.json"]


@pytest.mark.parametrize("name", ["net.json", "net.txt", "net.risp"])
def test_names_and_times(write, name):
    net = mpsim.load(write(name, TEXT))
    assert (net.inputs, net.outputs) == (["in2"], {"n7": "n7"})
    trace = mpsim.Simulator(net).run({"in2": [1, 0, 1, 1]}, 8, watch="*")
    assert trace["n2"].tolist() == [0, 1, 0, 1, 1, 0, 0, 0]
    assert trace["n7"].tolist() == [0, 0, 0, 0, 0, 0, 1, 0]
    assert "# every third" in mpsim.to_source(net)


def test_other_files_with_these_suffixes_stay_what_they_are(write):
    source = 'circuit c { output "Nodes"; cell "Nodes"; meta Edges = [1] }'
    net = mpsim.load(write("c.txt", source))
    assert mpsim.load(write("c.json", mpsim.to_json(net))).outputs == {"Nodes": "Nodes"}


@st.composite
def networks(draw):
    discrete, has_table = draw(st.booleans()), draw(st.booleans())
    numbers = st.integers(-3, 4).map(lambda n: n if discrete else n / 2)
    params = {
        "discrete": discrete,
        "leak_mode": draw(st.sampled_from(["none", "all", "configurable"])),
        "min_potential": -abs(draw(numbers)),
        "threshold_inclusive": draw(st.booleans()),
        "spike_value_factor": draw(st.sampled_from([0.5, 1, 2.5])),
    }
    if has_table:
        params["weights"] = sorted(draw(st.lists(numbers, min_size=3, max_size=3)))
    ids = draw(st.lists(st.integers(0, 99), min_size=1, max_size=4, unique=True))
    some, weights = st.sampled_from(ids), st.integers(0, 2) if has_table else numbers
    ends = draw(st.lists(st.tuples(some, some), unique=True))
    return json.loads(TEXT) | {
        "Nodes": [{"id": k, "values": [draw(st.integers(0, 1)), draw(numbers)]} for k in ids],
        "Edges": [
            {"from": a, "to": b, "values": [draw(st.integers(1, 3)), draw(weights)]}
            for a, b in ends
        ],
        "Inputs": ids[:2],
        "Outputs": ids[::-1],
        "Associated_Data": {"proc_params": params},
    }


@ri.few
@given(networks(), ri.stimuli(20))
def test_random_networks(write, data, stimulus):
    net, rows = mpsim.load(write("n.json", json.dumps(data))), [*stimulus.values()]
    rows = rows[: len(data["Inputs"])]
    trace = mpsim.Simulator(net, "reference").run(dict(zip(net.inputs, rows, strict=True)), 21)
    assert list(net.outputs) == [f"n{k}" for k in data["Outputs"]]
    for number, fired in spikes(data, rows, 20).items():
        assert trace[f"n{number}"].tolist() == [0, *fired]


def test_the_public_networks(corpus, engine):
    tables = sorted((corpus / "risp").glob("*.csv"))
    assert len(tables) == 18
    for table in tables:
        net = mpsim.load(table.with_suffix(".json"))
        rows = list(csv.DictReader(table.read_text().splitlines()))
        columns = {name: [int(row[name]) for row in rows] for name in rows[0] if name != "tick"}
        stimulus = {name: columns[name] for name in net.inputs}
        trace = mpsim.Simulator(net, engine).run(stimulus, len(rows), watch="*")
        assert {name: trace[name].tolist() for name in trace} == columns, table.name


def test_the_public_networks_that_are_refused(corpus):
    for name, word in {
        "noisy": "noisy_stddev",
        "inputs_from_weights": "inputs_from_weights",
    }.items():
        assert f"`{word}`" in refusal(mpsim.load, corpus / f"risp/refused_{name}.json").message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"discrete"', '"noisy_stddev": 0.1, "discrete"', "`noisy_stddev` is not supported"),
        ('"discrete"', '"stds": [0, 0.1], "discrete"', "`stds` is not supported"),
        ('"discrete"', '"fire_like_ravens": true, "discrete"', "`fire_like_ravens` is not"),
        ('"discrete"', '"inputs_from_weights": true, "discrete"', "`inputs_from_weights` is not"),
        ('"discrete"', '"non_negative_charge": true, "discrete"', "`non_negative_charge` is not"),
        (
            '"discrete"',
            '"weights": [1], "discrete"',
            "`Edges`: with `weights`, a weight is a whole",
        ),
        ('"risp"', '"ravens"', "for the processor 'ravens'"),
        ('"proc_params"', '"params"', "`proc_params` is missing"),
        ('"min_potential": -1', '"min_potential": 1', "at most 0"),
        ('"configurable"', '"some"', "`leak_mode` is"),
        ('"Leak"', '"leak"', "no property `Leak`"),
        ('"id": 2', '"id": 7', "entry 1 of `Nodes`: there are two neurons with the id 7"),
        ('"to": 7', '"to": 8', "entry 0 of `Edges`: there is no neuron 8"),
        ("[2.0, 0.5]", "[0, 0.5]", "a delay is at least 1"),
        ("[2.0, 0.5]", "[2e9, 0.5]", "too large"),
        ("[2.0, 0.5]", "[2]", "no entry 1, which is the `Weight`"),
        ("[2.0, 0.5]", "[2, NaN]", "a list of numbers"),
        ("0.5]}", '0.5]}, {"from": 2, "to": 7, "values": [1, 1]}', "only one synapse from 2 to 7"),
        ('"Inputs": [2]', '"Inputs": [2, 2]', "`Inputs`: a neuron is listed twice"),
        ('"Outputs": [7],', '"Outputs": [7]', "net.txt:8:1: this is not JSON"),
    ],
)
def test_mistakes_are_named(write, old, new, words):
    error = refusal(mpsim.load, write("net.txt", TEXT.replace(old, new)))
    assert words in str(error)
    assert error.place.file.endswith("net.txt")


def _places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        yield from _places(item) if isinstance(item, dict | list) else ()


@ri.few
@given(st.data())
def test_any_value_in_any_place(write, data):
    document = json.loads(TEXT)
    holder, key = data.draw(st.sampled_from(list(_places(document))))
    holder[key] = data.draw(
        st.sampled_from([None, True, -1, 0.5, 1e99, "", "\ud800", [], [[]], [None], {}, {"a": 1}])
    )
    with suppress(mpsim.MpsimError):
        net = mpsim.load(write("n.json", json.dumps(document)))
        mpsim.save(net, "n.mp")
        assert mpsim.Simulator(net, "reference").run({}, 3).ticks == 3
