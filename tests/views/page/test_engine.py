"""Holds the page's engine to the reference, also after a threshold or a weight was changed."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.designs import as_circuit
from tests.generators import random_spiking
from tests.generators.random_circuits import DISCRETE, GRADED, designs, stimuli
from tests.helpers import EXAMPLES, circuit, refusal
from tests.views.page.reader import assert_agrees, enter, example, history, press, tick, words

pytestmark = pytest.mark.usefixtures("no_diagrams")

TICKS = 8
FEW = settings(max_examples=settings().max_examples // 8)


@pytest.fixture
def drive(show, folder):
    """Runs a circuit on one open page, which is much quicker than opening its own."""
    script = """([text, stimulus, ticks]) => {
      const data = JSON.parse(text), own = new Run(data);
      const signals = stimulus.map(([name]) => own.simulation.names.indexOf(name));
      const answer = withStop(ANSWERS[data.answer.type](data.answer, own, data), own, data.stopOn);
      for (const tick of range(ticks)) {
        own.goTo(tick);
        own.enter(signals, stimulus.map(([, values]) => values[tick]));
        answer.describe(tick);
      }
      Object.assign(run, own);
    }"""
    page = show(circuit(""))

    def drive(design, stimulus, ticks, **options):
        mpsim.view(design, file := folder / "other.html", **options)
        text = re.search('"application/json">(.*?)</script>', file.read_text(encoding="utf-8"))[1]
        page.evaluate(script, [text, list(map(list, stimulus.items())), ticks])
        return page

    return drive


def test_the_bundled_circuits_run_as_in_the_reference(drive):
    for name in EXAMPLES:
        design, rng = example(name), np.random.default_rng(0)
        simulator = mpsim.Simulator(as_circuit(design), "reference")
        inputs = map(simulator.netlist.name, np.flatnonzero(simulator.netlist.is_input).tolist())
        stimulus = {name: rng.integers(2, size=TICKS).tolist() for name in inputs}
        assert_agrees(drive(design, stimulus, TICKS), simulator, stimulus, 1e-9)


@pytest.mark.parametrize(("kinds", "tolerance"), [(DISCRETE, 0), (GRADED, 1e-9)])
@FEW
@given(data=st.data())
def test_a_random_circuit_runs_as_in_the_reference(drive, kinds, tolerance, data):
    design = data.draw(designs(kinds))
    net, stimulus = design.build(), data.draw(stimuli(design, TICKS))
    page = drive(net, stimulus, TICKS)
    assert_agrees(page, mpsim.Simulator(net, "reference"), stimulus, tolerance)


@settings(max_examples=settings().max_examples // 8)
@given(random_spiking.nets(), random_spiking.stimuli(16), st.integers(0, 9))
def test_potentials_and_noise_follow_the_definition(drive, net, stimulus, seed):
    found = history(drive(net.build(), stimulus, 16, seed=seed))
    expected = random_spiking.interpret(net, stimulus, 16, seed)
    assert {name: found[name] for name in expected} == expected


def test_going_back_restores_an_exact_potential(show):
    page = show(circuit("output n; cell n integrate threshold 1 bias 1/3"))
    press(page, *">><>>")
    assert words(page, "#why").startswith("n is 1 at tick 3. Its potential was 0.6666666667.")
    assert "n.v" in page.text_content("#waves")


@pytest.mark.parametrize(
    ("cell", "threshold", "weight"),
    [
        ("", "0.8", "0.7"),  # in floats, 0.7 + 0.1 is below 0.8
        ("", "13/30", "1/3"),
        ("", "1e30", "999999999999999999999999999999.9"),
        ("spin", "-1/7", "-1/7"),
        ("integrate bias 1/5 floor -1/2 reset -1/3", "9/7", "2/11"),
        ("integrate subtract", "4/3", "0.9"),
        ("integrate leak 0.5", "0.7", "1/3"),
        ("temperature 0.5", "1/3", "0.4"),
        ("sigmoid", "-0.25", "1/3"),
    ],
)
def test_a_changed_cell_runs_as_if_its_file_were_changed(show, cell, threshold, weight):
    def net(threshold, weight):
        return circuit(f"""input a, b; output y; cell y {cell} threshold {threshold}
            a -> y weight {weight}; b -> y weight 0.1""")

    stimulus = {"a": "1101110011110101", "b": "1011010111100111"}
    page = show(net(5, 2), stimulus=stimulus)
    page.evaluate("act(() => run.goTo(16))")
    before = history(page)
    enter(page, "threshold", threshold)
    enter(page, "weight from a", weight)
    assert (tick(page), history(page) != before) == (16, True)
    changed = mpsim.Simulator(net(threshold, weight), "reference")
    assert_agrees(page, changed, stimulus, 1e-12 * (cell == "sigmoid"))
    assert "the threshold of y from 5 to" in words(page, "#edits")
    page.click("#undo")
    assert history(page) == before


def test_a_random_input_is_endless_and_the_same_as_in_a_run(show):
    net, given = circuit("input x[3]; output y = x"), {"x": mpsim.RandomBits(0.3)}
    simulator = mpsim.Simulator(net, "reference", seed=5, stuck={"x[1]": 1})
    page = show(net, stimulus=given, simulator=simulator)
    page.evaluate("act(() => run.goTo(2100))")
    assert any(history(page)["x[0]"][2000:])
    assert_agrees(page, simulator, given)


def test_a_long_run_forgets_its_oldest_ticks_and_goes_on(show):
    net = circuit("""input x, go; output y, n; cell y threshold 1; cell n integrate threshold 7/2
        x -> y delay 150; x, go -> n weight 1/3""")
    given = {"x": mpsim.RandomBits(0.5)}
    page = show(net, stimulus=given)
    press(page, *">2>2")
    assert "not arrived" in words(page, "#fibers")
    page.evaluate("run.capacity = 200; act(() => run.goTo(900))")
    oldest, kept = page.evaluate("[run.oldest, run.simulation.history.items.length]")
    assert (tick(page), kept <= 200, oldest < 900) == (900, True, True)
    trace = mpsim.Simulator(net, "reference").run(given | {"go": "01"}, 901)
    found = page.evaluate("range(901 - run.oldest).map(k => run.values([2, 3], run.oldest + k))")
    assert found == np.c_[trace["y"], trace["n"]][oldest:].tolist()
    page.evaluate("act(() => run.goTo(1))")
    assert (tick(page), page.is_disabled("#back")) == (oldest, True)
    assert f"before {oldest} are forgotten" in words(page, "#forgotten")
    page.evaluate("byId('copy').click(); byId('close').click()")
    assert page.input_value("#command").endswith("-i x=random:0.5 -i go=01 --ticks 901")
    press(page, "Home", *">>>")
    assert history(page)["go"] == [0, 1, 0, 0]
    page.evaluate("run.capacity = 100; act(() => run.goTo(900))")
    assert "longest delay" in words(page, "#headline")


def test_every_answer_outlives_its_first_ticks(show):
    script = """() => {
      run.capacity = 140;
      act(() => run.goTo(400));
      act(() => run.goTo(run.oldest));
      return run.oldest > 250 && byId("words").textContent;
    }"""
    turing, machine = example("std/turing.mp", states=3), example("machines/ends_in_abb.mp")
    assert "It took 14 steps" in show(turing).evaluate(script)
    page = show(machine, word="abb")
    assert "last in a state at tick 3" in page.evaluate(script)
    assert page.input_value("#word") == "abb"
    memory = circuit("meta patterns = [[1, 1]]; output x; cell x[2] spin; x -> x all")
    assert "recalled" in show(memory).evaluate(script)
    assert "at tick 1." in show(circuit("output y; cell y threshold 0")).evaluate(script)


def test_an_overflow_stops_the_run_and_names_the_cell(show):
    page = show(circuit("output y; cell y linear init 1; y -> y weight 1e200"))
    press(page, *">>>")
    assert (tick(page), words(page, "#headline")) == (1, "stopped: y overflows at tick 2")


def test_a_circuit_past_the_limit_is_refused(folder):
    assert "50,000" in str(refusal(mpsim.view, circuit("cell x[50001]"), "page.html"))
