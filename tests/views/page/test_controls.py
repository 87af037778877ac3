"""Moving through time, the keys, the diagram, the waveform, and small screens."""

import html

import numpy as np
import pytest

import mpsim
from mpsim import models
from tests.helpers import MODELS, SCALER, circuit
from tests.views.page.reader import (
    LAPTOP,
    PHONE,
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

LETTERS = models.read_patterns(MODELS / "letters.txt")
quick = pytest.mark.usefixtures("no_diagrams")


@quick
@both_browsers
def test_back_and_then_step_gives_the_same_history(show):
    page = show(mpsim.load(SCALER))
    press(page, *"1>>1>1>")
    before = history(page)
    assert before["s"] == [1, 1, 0, 1, 1]
    press(page, *"<<<<>>>>")
    assert (tick(page), history(page)) == (4, before)
    press(page, *"<<<1")  # a change in the past keeps the later ones
    assert history(page)["s"] == [1, 0, 0, 1, 1]
    press(page, "r")
    assert (tick(page), history(page)["s"]) == (0, [0])


@quick
def test_each_input_plays_its_stimulus_until_it_is_changed(show):
    page = show(circuit("input a, b"), stimulus={"a": "10101", "b": "01100"})
    press(page, *">>1>>")
    assert history(page) == {"a": [1, 0, 0, 0, 0], "b": [0, 1, 1, 0, 0]}
    press(page, *"r>>>>")
    assert history(page) == {"a": [1, 0, 1, 0, 1], "b": [0, 1, 1, 0, 0]}


@quick
@pytest.mark.parametrize("train", [models.hopfield, models.hamming])
def test_reset_gives_the_drawn_probe_again(show, train):
    page = show(train(LETTERS))
    page.click("[aria-label='Load T']")
    page.click("text=Add 10% noise")
    pattern = LETTERS.values[LETTERS.labels.index("T")]
    assert np.count_nonzero(shown(page, "x") != pattern) == 5
    page.click("[aria-label='Load T']")
    touch_square(page, 6, 0, (7, 7))
    page.focus("figure > canvas")
    press(page, "ArrowUp", " ", "Shift+Tab")
    probe = shown(page, "x")
    assert np.flatnonzero(probe != pattern).tolist() == [35, 42]
    play(page)
    assert words(page, "#headline") in ("recalled T", "winner T")
    page.click("#reset")
    assert (tick(page), shown(page, "x").tolist()) == (0, probe.tolist())


@quick
def test_reset_keeps_the_last_drawing_and_forgets_other_inputs(show):
    page = show(circuit("input g[2][2], go"))
    touch_square(page, 0, 0, (2, 2))
    press(page, *"5>")
    touch_square(page, 1, 1, (2, 2))
    press(page, "r")
    assert (shown(page, "g").tolist(), history(page)["go"]) == ([1, 0, 0, 1], [0])


def edited(page):
    return page.evaluate(
        "[...document.querySelectorAll('#drawing text.edited')].map(text => text.textContent).sort()"
    )


def test_the_diagram_shows_changed_weights_and_thresholds(show):
    page = show(
        circuit("""input a, b, c[20]; output y; cell y; cell z[20] threshold 2
        a -> y weight 2; b -> y; b -> y delay 2 weight 9; c -> z each weight 3""")
    )
    drawn = page.text_content("#drawing")
    enter(page, "weight from a", "-1/3")
    page.locator(field("weight from b")).first.fill("7")
    page.select_option("#array", label="z")
    enter(page, "threshold", 5)
    enter(page, "weight from c[0]", 4)
    assert edited(page) == ["-1/3", "7", "weight 3 to 4", "≥ 2 to 5"]
    page.click("#undo")
    assert page.text_content("#drawing") == drawn


def test_the_picture_of_weights_shows_a_changed_weight(show):
    page = show(
        circuit("""output u; cell u[3] spin; cell v[2] spin
        u -> v weights [[11, 12, 13], [14, 15, 16]]; v -> u weights [[11, 14], [12, 15], [13, 16]]""")
    )
    enter(page, "weight from v[1]", -3)
    assert edited(page) == ["-3 to 14", "14, -3"]
    page = show(models.hopfield(LETTERS, "ridge"))
    enter(page, "weight from x[2]", -(2**30))
    assert edited(page)[0].startswith("weight -1 to 0.")
    row, column, fill = page.eval_on_selector(
        "polygon.edited",
        """square => {
          const [own, frame] = [square, square.parentNode.querySelector(":scope > polygon[fill=none]")].map(e => e.getBBox());
          return [Math.floor((own.y - frame.y) / own.height), Math.floor((own.x - frame.x) / own.width), square.style.fill];
        }""",
    )
    assert (row, column, fill) == (0, 2, "rgb(33, 102, 172)")


def test_a_tall_diagram_opens_large_enough_to_read(show):
    page = show(example("std/adders.mp", "ripple_adder"))
    name = page.locator("#drawing [aria-label='sum[0]'] text").first
    assert (name.bounding_box()["height"] >= 10, page.is_visible("#clipped")) == (True, True)
    page.click("#diagram >> text=Fit")
    assert page.eval_on_selector("#drawing", "e => e.scrollHeight - e.clientHeight") == 0


def test_the_cells_of_one_tick_are_not_shown_as_a_number(show):
    cells = ", ".join(f"h{k}" for k in range(12))
    inputs = cells.replace("h", "i")
    page = show(circuit(f"input a[12], {inputs}; cell {cells}; a, {inputs} -> {cells}"))
    drawn = page.evaluate("byId('drawing').textContent")
    assert ("12 cells" in drawn, drawn.count("= 0")) == (True, 1)


def test_a_stuck_cell_says_so_and_is_marked(show):
    page = show(mpsim.load(SCALER), stuck={"A": 1, "s": 1})
    press(page, *"1>")
    page.click("#drawing .stuck[aria-label=A]")
    assert words(page, "#why") == "A is 1 at tick 1. It is stuck."
    assert page.locator("#drawing .note", has_text="stuck").count() == 2
    assert page.locator("#cell input").count() == 0
    assert (page.is_disabled(".switch"), history(page)["s"]) == (True, [1, 1])


@quick
def test_a_stuck_cell_of_a_memory_survives_a_loaded_pattern(show):
    page = show(models.hopfield(LETTERS), stuck={"x[0]": -1})
    page.click("[aria-label='Load T']")  # whose first cell is +1
    press(page, ">")
    assert (history(page)["x[0]"], history(page)["x[1]"]) == ([-1, -1], [1, 1])


def test_a_cell_is_explained_in_the_words_of_why(show, cli, write):
    file = write(
        "c.mp",
        """circuit c {
        input x, y; cell A threshold 7; cell B threshold 1/3; cell C spin threshold 0.25
        cell D temperature 2; cell E integrate leak 0.5 bias 1/2 threshold 0.75
        x -> A, B, C, D, E weight 0.1; y -| A }""",
    )
    page = show(mpsim.load(file), stimulus={"x": "11", "y": "11"})
    press(page, *">>")
    for cell in "ABCED":
        page.click(f"#drawing [aria-label={cell}]")
        line = cli("why", file, cell, 2, "-i", "x=11", "-i", "y=11").out.splitlines()[0]
        expected = line.replace("`", "").replace(":", ".").replace(";", ".") + "."
        assert words(page, "#why").lower() == expected.lower()
    enter(page, "threshold", 12)
    assert " 12" in page.text_content("#drawing [aria-label=D]")


@quick
def test_the_waveform_goes_to_a_tick_scrolls_fits_and_zooms(show):
    page = show(circuit("output y; cell y sign init 1; y -> y weight -1"))

    def ruler():
        return [int(text) for text in page.locator(".ruler text").all_text_contents()]

    page.evaluate("act(() => run.goTo(500))")
    assert ruler()[-1] == 500
    page.hover("#waves")
    page.mouse.wheel(-20_000, 0)
    page.locator(".ruler text").get_by_text("0", exact=True).wait_for()
    box = page.locator(".ruler text").get_by_text("7", exact=True).bounding_box()
    page.mouse.click(box["x"] + 3, box["y"] + 30)
    assert (tick(page), words(page, "#tiles")) == (7, "y -1")
    page.click("#waveform >> text=Fit")
    assert (ruler()[0], ruler()[-1]) == (0, 500)
    page.click("#waveform [aria-label='Zoom in']")
    assert ruler()[-1] < 400
    fills = page.evaluate(
        "[...document.querySelectorAll('[data-row] :is(.positive, .negative)')].filter(path => path.getBBox().height).map(path => getComputedStyle(path).fill)"
    )
    assert len(set(fills)) == 2
    page.evaluate("act(() => run.goTo(40_000))")
    page.click("#waveform >> text=Fit")  # which draws 20 ticks for each pixel at most
    assert ruler()[0] >= 40_000 - 20 * LAPTOP["width"]


@quick
@both_browsers
def test_the_keys_work_after_a_field_was_used(show):
    page = show(circuit("input a[4]; output y; cell y; a -> y"))
    page.fill(field("a"), "12")
    press(page, ">")
    assert (tick(page), shown(page, "a").tolist()) == (1, [0, 0, 1, 1])
    enter(page, "threshold", 3)
    press(page, ">")
    page.evaluate("byId('speed').focus()")
    press(page, ">")
    assert tick(page) == 3
    page.fill(field("a"), "1")
    press(page, "r")
    assert tick(page) == 0


def test_a_diagram_fits_a_laptop_and_a_phone_and_zooms(show):
    page = show(example("std/turing.mp"))

    def overflow(selector):
        return page.eval_on_selector(
            selector, "e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
        )

    assert overflow("html") == overflow("#drawing") == [0, 0]
    page.click("#diagram [aria-label='Zoom in']", click_count=3)
    assert overflow("#drawing") != [0, 0]
    page.set_viewport_size(PHONE)
    try:
        page.tap("#diagram >> text=Fit")
        page.tap("#step")
        assert (overflow("#drawing"), overflow("html")[0], tick(page)) == ([0, 0], 0, 1)
    finally:
        page.set_viewport_size(LAPTOP)


@quick
def test_the_page_works_in_a_sandboxed_frame(show, folder):
    mpsim.view(mpsim.load(SCALER), file := folder / "page.html")
    source = html.escape(file.read_text(encoding="utf-8"))
    frame = f'<iframe sandbox="allow-scripts" width="900" height="640" srcdoc="{source}"></iframe>'
    file.write_text(f'<meta charset="utf-8">{frame}', encoding="utf-8")
    inner = show().frame_locator("iframe")
    for button in (".switch", "#step", "#step", "#copy", "[data-copies=command]"):
        inner.locator(button).click()
    assert inner.locator("#command").input_value() == "mpsim run scaler.mp -i s=111 --ticks 3"
    assert inner.locator("[data-copies=command]").inner_text() == "Copied"


def test_names_stay_text(show):
    names = ["</script><img src=x>", "@@DATA@@", "<!--", "__proto__"]
    net = mpsim.Circuit("</title><i>")
    cell = net.add_cell("<img src=y>")
    for name in names:
        net.connect(net.add_input(name), cell)
    page = show(net)
    assert page.title() == "</title><i>"
    assert page.locator("#inputs button").all_inner_texts() == [f"{name} = 0" for name in names]
    for place in ("#drawing", "#cell", "#waves"):
        assert all(name in page.text_content(place) for name in [*names, "<img src=y>"])
    assert page.locator("img").count() == 0
