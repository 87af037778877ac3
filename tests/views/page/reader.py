"""What a reader does on a page, and what they see there."""

import json

import numpy as np
import pytest

import mpsim
from tests.helpers import EXAMPLES

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}

both_browsers = pytest.mark.parametrize("show", ["chromium", "firefox"], indirect=True)


def example(name, top=None, **params):
    return mpsim.load_design(EXAMPLES[name], params, top=top)


def press(page, *keys):
    for key in keys:
        page.keyboard.press({">": "ArrowRight", "<": "ArrowLeft"}.get(key, key))


def field(label):
    return f"input[aria-label='{label}']"


def enter(page, label, text):
    page.fill(field(label), str(text))
    press(page, "Enter")


def words(page, selector):
    """Playwright's `inner_text` would first load its large script into each page."""
    text = page.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")
    return " ".join(text.split())


def tick(page):
    return int(words(page, "#tick").removeprefix("tick "))


def play(page, key="End"):
    """Plays until the page stops by itself."""
    press(page, key)
    page.evaluate("""new Promise((done, fail) => {
      const check = () => byId("play").textContent === "Play" ? done() : setTimeout(check, 10);
      setTimeout(() => fail(new Error("the page did not stop")), 30000);
      check();
    })""")


def history(page):
    """Each signal's values up to the last visited tick. `n.v` is a potential."""
    return dict(
        json.loads(  # Playwright is slow at handing over long lists
            page.evaluate("""JSON.stringify(run.simulation.names.flatMap((name, k) =>
          run.simulation.kinds[k].name === "integrate" ? [[name, k], [`${name}.v`, run.simulation.stateAt[k]]] : [[name, k]])
          .map(([name, k]) => [name, range(run.end + 1).map(tick => run.simulation.value(k, tick))]))""")
        )
    )


def shown(page, name):
    """The values of an array at the shown tick."""
    at, rows = tick(page), history(page).items()
    return np.array([values[at] for flat, values in rows if flat.startswith(f"{name}[")])


def assert_agrees(page, simulator, stimulus, tolerance=0):
    found = history(page)
    trace = simulator.run(stimulus, page.evaluate("run.end + 1"), watch=list(found))
    expected = [trace[name] for name in found]
    np.testing.assert_allclose(list(found.values()), expected, rtol=tolerance, atol=tolerance)


def touch_square(page, row, column, shape):
    box = page.locator("figure > canvas").bounding_box()
    x, y = (column + 0.5) / shape[1] * box["width"], (row + 0.5) / shape[0] * box["height"]
    page.touchscreen.tap(box["x"] + x, box["y"] + y)
