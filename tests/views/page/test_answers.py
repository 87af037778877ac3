"""The answer at the top of the page, compared with what the library says."""

from pathlib import Path

import numpy as np
import pytest

import mpsim
from mpsim import models
from tests.helpers import MODELS, circuit, refusal
from tests.views.page.reader import (
    both_browsers,
    enter,
    example,
    field,
    history,
    play,
    press,
    shown,
    tick,
    touch_square,
    words,
)

RELEASED = Path(__file__).parents[2] / "released"
LETTERS = models.read_patterns(MODELS / "letters.txt")
quick = pytest.mark.usefixtures("no_diagrams")


@quick
@both_browsers
def test_an_adder_takes_numbers_and_gives_a_number(show):
    page = show(example("std/adders.mp", "ripple_adder", n=16))
    enter(page, "a", 50000)
    enter(page, "b", "0x100")
    assert words(page, "#tiles") == "sum 0 → 50256 at tick 17"
    play(page)
    assert (tick(page), words(page, "#tiles")) == (17, "sum 50256")
    rows = page.evaluate(
        "[...document.querySelectorAll('[data-row]')].map(row => [row.dataset.row, row.textContent])"
    )
    assert rows[:2] == [["a", "50000"], ["b", "256"]]


@quick
def test_a_number_that_does_not_fit_is_refused_and_changes_nothing(show):
    page = show(example("std/adders.mp", "ripple_adder"))
    enter(page, "a", 3)
    for text, message in [("16", "from 0 to 15"), ("-1", "from 0 to 15"), ("0101", "0b0101")]:
        page.fill(field("a"), "")
        page.keyboard.type(text)
        assert message in page.text_content("#fields")
        assert shown(page, "a").tolist() == [1, 1, 0, 0]


def test_an_accumulator_adds_and_its_parts_open(show, monkeypatch):
    monkeypatch.setattr("mpsim.views.page.drawings._MOST_PARTS", 2)  # `unit` and `store`
    page = show(example("basics/accumulator.mp"))
    for number in (5, 9):
        enter(page, "b", number)
        for button in ("[aria-label=go].switch", "#step") * 2:
            page.click(button)
        press(page, *">>>>")
    assert words(page, "#tiles") == "total 14 carry 0 zero 0"
    assert words(page, "#details") == "At tick 12, total went from 5 to 14."
    drawn = page.locator("#drawing text").all_text_contents()
    assert ("= 14" in drawn, "total" in drawn, "total[4]" in drawn) == (True, True, False)
    page.click("[aria-label='Open store']")
    page.locator("#drawing [aria-label^='store.q']").first.click()
    assert words(page, "#why").startswith("store.q[0] is 0 at tick 12.")
    page.click("#up")
    assert page.is_visible("[aria-label='Open unit']")


def lit_states(page):
    return page.evaluate(
        "[...document.querySelectorAll('#drawing .node.on')].map(node => node.textContent.trim())"
    )


@both_browsers
def test_a_machine_reads_a_word_and_shows_its_states(show):
    page = show(example("machines/ends_in_abb.mp"))
    page.fill("#word", "aab")
    assert words(page, "#headline") == "not accepted, in states waiting, saw_ab"
    page.click("#symbols button:last-child")
    assert words(page, "#words") == "accepted, in states waiting, done It accepts aabb."
    assert sorted(lit_states(page)) == ["done", "waiting"]
    press(page, "<", "1")  # a in the place of the last b
    found = history(page)
    assert (found["s_a"], found["s_b"]) == ([1, 1, 0, 1, 0], [0, 0, 1, 0, 0])


def test_a_machine_says_why_it_halted(show, write):
    text = "fsm m { symbols up, down; output top; start low; low -> high on up emit top; high -> low on down }"
    page = show(mpsim.load_machine(write("m.mp", text)), word="up down up")
    page.select_option("#speed", "64")
    play(page, "p")
    assert words(page, "#words") == "state high It has read up down up. The last move emits top."
    press(page, ">")
    assert words(page, "#headline") == "halted"
    assert "no symbol at tick 3, in state high" in words(page, "#details")
    page.click("#symbols >> text=up")
    assert (
        words(page, "#words") == "halted At tick 3, there was no next state for up in state high."
    )
    assert page.text_content("#drawing .halted").strip() == "high"
    page.fill("#word", "up left")
    assert "left is not a symbol" in page.text_content("#fields")


@quick
def test_a_space_can_be_a_symbol(show):
    page = show(mpsim.regex_machine("a[ ]b", notation="python"))
    for symbol in ("a", '" "', "b"):
        page.get_by_role("button", name=symbol, exact=True).click()
    assert page.input_value("#word") == 'a " " b'
    page.fill("#word", 'a " "')
    page.keyboard.type(" b")
    assert words(page, "#details") == 'It accepts a " " b.'


def test_a_machine_on_wires_and_a_saved_net_name_their_states(show):
    machine = example("machines/half.mp")
    for design in (machine, mpsim.parse(mpsim.to_source(mpsim.canonical_net(machine)))):
        page = show(design)
        page.fill("#word", "1101")
        assert (words(page, "#headline"), lit_states(page)) == ("state odd", ["odd"])
    page = show(mpsim.load(RELEASED / "by_three.mp"))
    for number in (5, 6, 7):
        page.fill("#word", f"{number:b}")
        assert (
            words(page, "#headline")
            == f"{'not ' * bool(number % 3)}accepted, in state rest[{number % 3}]"
        )
        assert lit_states(page) == [f"rest[{number % 3}]"]


def headline_of(result, label):
    return {
        "stored": f"recalled {label(result.match or 0)}",
        "complement": f"the complement of {label(result.match or 0)}",
        "spurious": "a spurious state",
        "cycle": f"a cycle of {result.period}",
    }.get(result.outcome, result.outcome)


def probes_for(stored):
    """Noisy patterns, a complement and random states."""
    noisy, rng = models.with_noise(stored.values[:2], 0.1), np.random.default_rng(1)
    return np.vstack([noisy, -noisy[:1], rng.choice([-1, 1], (4, stored.values.shape[1]))])


def run_from(page, probe):
    script = """probe => {
      const {signals, draws} = data.fields[0];
      if (draws === "start") run.draw(signals, probe);
      else run.enterAll(signals, [probe]);
      act();
    }"""
    page.evaluate(script, probe.tolist())
    play(page)


@quick
@pytest.mark.parametrize(
    ("make", "scale", "outcomes"),
    [
        (lambda: models.hopfield(LETTERS), 2**30, {"stored", "complement", "spurious"}),
        (lambda: models.hopfield(LETTERS, order="sync"), 2**30, {"stored", "cycle"}),
        (lambda: models.hopfield(LETTERS, "hebb", "random"), 1, {"spurious"}),
        (lambda: mpsim.load(RELEASED / "bgn.mp"), 1, {"stored", "complement"}),
    ],
    ids=["hopfield", "sync", "hebb", "bgn"],
)
def test_a_memory_gives_the_outcome_of_recall_and_the_energy(show, make, scale, outcomes):
    memory = models.Memory(net := make(), "reference")
    page, seen = show(net), set()
    for probe in probes_for(memory.stored):
        (result,) = memory.recall([probe])
        seen.add(result.outcome)
        run_from(page, probe)
        assert words(page, "#headline") == headline_of(result, memory.stored.label)
        if result.outcome != "cycle":
            assert f"settled after {result.ticks:,} tick" in words(page, "#details")
        energies = [float(words(page, f".tile:nth-child({k}) b")) for k in (1, 2)]
        expected = models.energy(net, [shown(page, "x"), probe]) / scale
        assert energies == pytest.approx(expected, rel=1e-5)
    assert seen >= outcomes


@quick
@pytest.mark.parametrize(("temperature", "outcome"), [(1, "stored"), (50, "unsettled")])
def test_a_noisy_memory_is_judged_as_recall_judges_it(show, temperature, outcome):
    net = circuit(f"""meta patterns = [[1] * 6]; output x
        cell x[6] spin order sequential temperature {temperature}; x -> x all""")
    memory, probe = models.Memory(net, "reference"), np.array([1, 1, 1, 1, 1, -1])
    (result,) = memory.recall([probe])
    run_from(page := show(net), probe)
    assert (result.outcome, result.ticks) == (outcome, tick(page))
    assert words(page, "#headline") == headline_of(result, memory.stored.label)


@quick
def test_a_hamming_net_stops_at_the_winner_of_recall(show):
    memory = models.Memory(net := mpsim.load(RELEASED / "hamming.mp"), "reference")
    page, (top, left, _) = show(net), memory.stored.values
    between = top.copy()
    between[(differing := np.flatnonzero(top != left))[: differing.size // 2]] *= -1
    seen = set()
    for probe in [*probes_for(memory.stored)[:4], between]:
        (result,) = memory.recall([probe])
        names = ", ".join(map(memory.stored.label, result.tied or [result.match]))
        seen.add(result.outcome)
        run_from(page, probe)
        expected = f"a tie between {names}" if result.tied else f"winner {names}"
        assert (words(page, "#headline"), tick(page)) == (expected, result.ticks)
    assert seen == {"stored", "tie"}


@quick
def test_a_maxnet_takes_its_scores_at_tick_0(show):
    page = show(net := example("models/maxnet.mp"))
    for k, score in enumerate(scores := [0.2, 0.8, 0.6, 0.4]):
        enter(page, f"x[{k}]", score)
        press(page, ">")
    play(page)
    (result,) = models.recall(net, [scores])
    assert (words(page, "#headline"), tick(page)) == ("winner 1", result.ticks)


@quick
@pytest.mark.parametrize("name", ["mlp.mp", "perceptron.mp"])
def test_a_learner_answers_as_predict_does_and_only_when_it_is_ready(show, name):
    page, rows = show(net := mpsim.load(RELEASED / name)), [[0, 1], [1, 1], [1, 0]]
    answers = models.predict(net, rows).predictions
    assert len(set(answers)) == 2
    for (a, b), answer in zip(rows, answers, strict=True):
        enter(page, "a", a)
        enter(page, "b", b)
        assert words(page, "#headline") == f"answer: {answer}"
    page.fill(field("a"), "0.5")
    assert words(page, "#headline") == "no answer yet"


@quick
def test_a_learner_has_the_columns_of_its_data_and_keeps_all_digits(show, cli, write):
    rows = [
        f"{area},{town},{area + 500 * (town == 'Oslo')}"
        for area in (1, 2, 5)
        for town in ("Oslo", "Bern")
    ]
    assert (
        cli(
            "train", "lms", write("d.csv", "\n".join(["area,town,price", *rows])), "-o", "n.mp"
        ).code
        == 0
    )
    page = show(mpsim.load("n.mp"))
    enter(page, "area", 123456)
    assert words(page, "#details") == "Choose a value for town."
    page.select_option("[aria-label=town]", label="Oslo")
    answer = cli("predict", "n.mp", write("q.csv", "area,town\n123456,Oslo\n")).out.strip()
    assert words(page, "#headline") == f"price = {answer}"
    assert "123456" in page.text_content("#waves")


@quick
def test_a_turing_machine_shows_its_head_and_stops_at_the_halt(show):
    page = show(example("std/turing.mp", states=3))
    press(page, *">>>")  # the first rule writes 1, moves right and goes to state 1
    assert words(page, "#headline") == "state 1, head on square 13"
    assert page.get_attribute(".tape .head", "aria-label") == "machine.tape[13]"
    page.select_option("#speed", "1000")
    play(page, "p")
    assert (tick(page), words(page, "#headline")) == (28, "halted at tick 28")
    assert "14 steps" in words(page, "#details")
    assert page.text_content(".tape").count("1") == 6


@quick
def test_life_runs_from_a_drawn_board(show):
    page = show(example("std/life.mp"))
    page.click("text=Clear")
    for column in (2, 3, 4):
        touch_square(page, 5, column, (8, 8))
    assert words(page, "#tiles") == "board 0 of 64 on → 3 of 64 on at tick 1"
    press(page, *">>")
    assert np.argwhere(shown(page, "board").reshape(8, 8)).tolist() == [[4, 3], [5, 3], [6, 3]]


@quick
def test_a_board_that_feeds_itself_is_drawn_on_where_it_is_touched(show):
    page = show(circuit("output g; cell g[2][2]; g[0] -> g[1] each; g[1] -> g[0] each"))
    touch_square(page, 0, 1, (2, 2))
    assert shown(page, "g").tolist() == [0, 1, 0, 0]


@quick
def test_a_lone_cell_named_x_is_no_memory(show):
    page = show(circuit("input a; output x; cell x spin; a -> x"))
    assert (page.locator("canvas").count(), words(page, "#tiles")) == (0, "x 0")


@pytest.mark.parametrize(
    ("meta", "message"),
    [
        ('stop_on = "dne"', "`meta stop_on`: no signal named `dne`; did you mean `done`?"),
        ("stop_on = 3", "name of a signal"),
        ('tape = "t"; meta head = "done"', "a row for each cell"),
    ],
)
def test_meta_that_does_not_fit_is_refused(folder, meta, message):
    net = circuit(f"cell done, t[3]; meta {meta}")
    assert message in str(refusal(mpsim.view, net, "page.html"))
