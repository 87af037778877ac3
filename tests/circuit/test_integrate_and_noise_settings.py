import networkx as nx
import numpy as np
import pytest

import mpsim

SOURCE = """
circuit warm { input T real; output y; cell y spin temperature T }
circuit c {
  input a
  output n, x, g, y = p.y
  cell n[2] integrate threshold [3, 1/3] leak 1/2 bias 0.1 floor -7 refractory 2 prompted strict
  cell x[3] spin order sequential temperature T[1]
  cell g threshold 2 error 0.25 temperature 1/3
  cell T[2] linear init 3
  part p = warm
  p.T = T[0]
  T -> T each weight 0.99
  a -> n, x, g
}
"""


def one(declaration):
    return mpsim.parse(f"circuit c {{ input a, b[2]; input T real; output n; {declaration} }}")


def test_every_form_keeps_the_settings():
    net = mpsim.parse(SOURCE)
    assert net.node("p.y")["temperature"] == "T[0]"
    forms = [
        mpsim.parse(mpsim.to_source(net)),
        mpsim.from_json(mpsim.to_json(net)),
        mpsim.from_graph(net.graph),
        net.flatten(),
    ]
    stimulus = {"a": [1, 1, 0] * 20}
    for form in forms:
        assert mpsim.to_json(form).count("temperature") == 5
        assert mpsim.Simulator(form).run(stimulus) == mpsim.Simulator(net).run(stimulus)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("cell n leak 1", "a `step` cell has no `leak`; only an `integrate` cell has"),
        ("cell n spin prompted", "no `prompted`"),
        ("cell n integrate error 0.1", "an `integrate` cell has no `error`"),
        ("cell n sigmoid temperature T", "no `temperature`"),
        ("cell n integrate leak 1.5", "`leak`: it must be from 0 to 1"),
        ("cell n[2] integrate leak [0, -1/3]", "`leak`: it must be from 0 to 1"),
        ("cell n integrate refractory 1/2", "`refractory`: it must be a whole number"),
        ("cell n integrate refractory -1", "`refractory`: it must be a whole number"),
        ("cell n error 2", "`error`: it must be from 0 to 1"),
        ("cell n temperature a", "`temperature` of `n`: `a` is a bit input"),
        ("cell n temperature b", "`temperature` is one signal"),
        ("cell n temperature T / 2", "`T` is a signal"),
    ],
)
def test_a_wrong_setting_is_named(declaration, message):
    with pytest.raises(mpsim.MpsimError, match=message):
        mpsim.check(one(declaration))


def test_a_signal_number_is_not_taken_for_a_temperature():
    net = mpsim.Circuit()
    with pytest.raises(mpsim.MpsimError, match="signal number"):
        net.add_cell("x", temperature=net.add_input("T", real=True))


@pytest.mark.parametrize(
    "word",
    [
        "integrate",
        "leak",
        "bias",
        "floor",
        "reset",
        "subtract",
        "refractory",
        "prompted",
        "strict",
        "temperature",
        "error",
        "v",
    ],
)
def test_the_words_are_still_names(word):
    net = mpsim.parse(
        f"circuit {word}({word} = 2) {{ input x; output {word}\n"
        f"cell {word} integrate threshold {word}\n x -> {word} }}"
    )
    for form in (net, mpsim.parse(mpsim.to_source(net))):
        assert mpsim.Simulator(form).run({"x": [1] * 5})[word].tolist() == [0, 0, 1, 0, 1]


@pytest.mark.parametrize("engine", ["table", "vector", "packed", "dense"])
def test_the_special_engines_refuse_by_name(engine):
    for setting, words in [("integrate", "`integrate` cell `n`"), ("error 0.1", "`error` of `n`")]:
        with pytest.raises(mpsim.MpsimError, match=words):
            mpsim.Simulator(mpsim.parse(f"circuit c {{ cell n {setting} }}"), engine)


@pytest.mark.parametrize("setting", ["error", "temperature"])
def test_settling_proofs_and_verilog_refuse_noise(setting):
    net = mpsim.parse(f"circuit c {{ input a; output n; cell n {setting} 0.5; a -> n }}")
    jobs = [mpsim.to_verilog, mpsim.truth_table, mpsim.extract, mpsim.attractors]
    jobs += [
        lambda net: mpsim.verify(net, net),
        lambda net: mpsim.Simulator(net).run(until="settled"),
        lambda net: mpsim.Simulator(net).settle(streams=2),
    ]
    for job in jobs:
        with pytest.raises(mpsim.MpsimError, match=f"`{setting}` of `n`"):
            job(net)
    trace = mpsim.Simulator(net, stuck={"n": 1}).run(until="settled")
    assert np.all(trace["n"] == 1)


@pytest.mark.parametrize(
    ("settings", "can_fire"),
    [
        ("threshold 100", True),
        ("threshold 3 leak 1/2", False),  # the potential tends to 2
        ("threshold 3 leak 1/2 bias 1", True),
        ("threshold 3 leak 1/2 floor 4", True),
        ("threshold 2 leak 1", False),
        ("threshold 2 bias -2", False),
    ],
)
def test_check_knows_whether_a_potential_can_reach_the_threshold(settings, can_fire):
    warnings = mpsim.check(one(f"cell n integrate {settings}; a -> n")).warnings
    assert any("`n` can never fire" in w.message for w in warnings) != can_fire


def test_check_knows_that_noise_fires_a_cell_and_reads_its_temperature():
    messages = [w.message for w in mpsim.check(one("cell n temperature T")).warnings]
    assert not [message for message in messages if "`n`" in message or "`T`" in message]


@pytest.mark.parametrize("loop", ["", "y -> y"])
def test_the_latency_counts_the_path_of_a_temperature(loop):
    cells = "cell h linear; cell y temperature h; T -> h delay 2"
    net = mpsim.parse(f"circuit c {{ input T real; output y; {cells}; {loop} }}")
    assert mpsim.latency(net) == 3
    assert mpsim.run(net, {"T": [1, 1]}).ticks == 5


def test_a_misspelt_temperature_signal_gets_a_hint():
    with pytest.raises(mpsim.MpsimError, match="did you mean `heat`"):
        mpsim.parse("circuit c { input heat real; cell y temperature haet }")


def test_source_text_does_not_choose_one_temperature_from_an_array():
    net = mpsim.Circuit()
    net.add_input("T", 2, real=True)
    net.add_cell("y", 2, temperature="T")
    with pytest.raises(mpsim.MpsimError, match="`T` is an array"):
        mpsim.to_source(net)


def test_only_a_cells_own_settings_can_be_misspelt():
    graph = nx.DiGraph()
    graph.add_node("y", result=1, leaf=True, flow=2)
    assert mpsim.from_graph(graph).cell_count == 1
    graph.add_node("y", kind="integrate")
    with pytest.raises(mpsim.MpsimError, match="unknown attribute"):
        mpsim.from_graph(graph)
