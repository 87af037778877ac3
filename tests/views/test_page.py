"""Drives the page in Chromium, and holds it to the reference engine."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import mpsim
from tests.generators import random_spiking
from tests.generators.random_circuits import DISCRETE, GRADED, designs, stimuli
from tests.helpers import EXAMPLES, MODELS, SCALER, circuit, refusal

TICKS = 8

_CLICK_THROUGH = """([stimulus, ticks]) => {
  const fields = [...document.querySelectorAll("#inputs button, #inputs input")], rows = [];
  const columns = simulation.names.flatMap((name, k) =>
    simulation.kinds[k].name === "integrate" ? [[name, k], [`${name}.v`, simulation.stateAt[k]]] : [[name, k]]);
  for (let tick = 0; tick < ticks; tick++) {
    if (tick) document.getElementById("step").click();
    for (const field of fields) {
      const value = stimulus[(field.closest("label") ?? field).textContent.trim()][tick];
      if (field.type === "number") {
        field.value = value;
        field.dispatchEvent(new Event("input"));
      } else if (field.getAttribute("aria-pressed") !== String(value > 0)) field.click();
    }
    rows.push(columns.map(([, at]) => simulation.now[at]));
  }
  return [columns.map(([name]) => name), rows];
}"""


@pytest.fixture(scope="module")
def tab(tool):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium")).new_page()


@pytest.fixture
def show(tab, folder):
    """Opens a circuit's page. The test fails on a console error or a request."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url.startswith("file:") or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(net, **options):
        mpsim.view(net, "page.html", **options)
        tab.goto((folder / "page.html").as_uri())
        return tab

    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def assert_agrees(page, net, stimulus, tolerance=0):
    names, rows = page.evaluate(_CLICK_THROUGH, [stimulus, TICKS])
    trace = mpsim.Simulator(net, "reference").run(stimulus, TICKS, watch=names)
    expected = np.column_stack([trace[name] for name in names])
    np.testing.assert_allclose(rows, expected, rtol=tolerance, atol=tolerance)


def value(page, name):
    return page.evaluate("name => simulation.now[simulation.names.indexOf(name)]", name)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_bundled_circuit_runs_as_in_the_reference(show, name):
    net, rng = mpsim.load(EXAMPLES[name]), np.random.default_rng(0)
    inputs = [n for n, node in net.flatten().graph.nodes(data=True) if node["kind"] == "input"]
    stimulus = {name: rng.integers(2, size=TICKS).tolist() for name in inputs}
    assert_agrees(show(net), net, stimulus, 1e-9)


@pytest.mark.parametrize(("kinds", "tolerance"), [(DISCRETE, 0), (GRADED, 1e-9)])
@settings(max_examples=20)
@given(data=st.data())
def test_a_random_circuit_runs_as_in_the_reference(show, kinds, tolerance, data):
    design = data.draw(designs(kinds))
    net = design.build()
    assert_agrees(show(net), net, data.draw(stimuli(design, TICKS)), tolerance)


@settings(max_examples=settings().max_examples // 8)
@given(random_spiking.nets(), random_spiking.stimuli(16), st.integers(0, 9))
def test_potentials_and_noise_follow_the_definition(show, net, stimulus, seed):
    names, rows = show(net.build(), seed=seed).evaluate(_CLICK_THROUGH, [stimulus, 16])
    expected = random_spiking.interpret(net, stimulus, 16, seed)
    assert {name: [row[names.index(name)] for row in rows] for name in expected} == expected


def test_going_back_restores_an_exact_potential(show):
    page = show(circuit("output n; cell n integrate threshold 1 bias 1/3"))
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert (page.inner_text("#status"), value(page, "n")) == ("tick 3", 1)
    assert "potential was 0.6667" in page.inner_text("#why")
    assert "n.v" in page.text_content("#waves")


def test_the_keyboard_toggles_steps_goes_back_and_resets(show):
    page = show(mpsim.load(SCALER))
    for key in ("1", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert (page.inner_text("#status"), value(page, "B")) == ("tick 2", 1)
    page.keyboard.press("ArrowLeft")
    assert (page.inner_text("#status"), value(page, "A"), value(page, "B")) == ("tick 1", 1, 0)
    page.keyboard.press("r")
    assert (page.inner_text("#status"), value(page, "A")) == ("tick 0", 0)


def test_a_click_on_a_cell_shows_its_sum_and_vetoes(show):
    net = circuit("input x, y; cell A threshold 7; x -> A weight 9; y -| A")
    page = show(net, stimulus={"x": [1], "y": [1]})
    page.click("#step")
    page.click("#diagram [aria-label='A']")
    assert all(word in page.inner_text("#why") for word in ("9", "7", "veto"))


def test_a_memory_takes_noise_and_settles_on_a_narrow_screen(show, cli):
    assert cli("train", "hopfield", MODELS / "letters.txt", "-o", "h.mp").code == 0
    page = show(mpsim.load("h.mp"))
    page.set_viewport_size({"width": 360, "height": 700})
    stored = page.evaluate("[...simulation.now]")
    page.click("#noise")
    assert np.count_nonzero(np.subtract(page.evaluate("[...simulation.now]"), stored)) == 5
    page.click("#load")
    page.click("#pictures canvas")
    assert np.count_nonzero(np.subtract(page.evaluate("[...simulation.now]"), stored)) == 1
    page.click("#play")
    page.locator("#status", has_text="settled").wait_for()
    assert page.evaluate("[...simulation.now]") == stored
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_stay_text(show):
    names = ["</script><img src=x>", "@@DATA@@", "<!--", "__proto__"]
    net = mpsim.Circuit("</title><i>")
    for name in names:
        net.add_input(name)
    page = show(net)
    assert page.title() == "</title><i>"
    assert page.locator("#inputs button").all_inner_texts() == names


def test_a_circuit_past_the_limit_is_refused(folder):
    assert "50,000" in str(refusal(mpsim.view, circuit("cell x[50001]"), "page.html"))


def test_a_random_input_is_endless_and_the_same_as_in_a_run(show):
    net, given = circuit("input x[3]; output y = x"), {"x": mpsim.RandomBits(0.3)}
    simulator = mpsim.Simulator(net, "reference", seed=5, stuck={"x[1]": 1})
    tab = show(net, stimulus=given, simulator=simulator)
    rows = tab.evaluate("Array.from({length: 2100}, () => (step(), [...simulation.now]))")
    assert rows == simulator.run(given, 2101)["y"][1:].tolist()
