"""Runs a real notebook: the one in the guide, and then cells that go wrong."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import mpsim

GUIDE = Path(__file__).resolve().parents[2] / "docs/guide/editors.md"
EXAMPLES = re.findall(r"(?ms)^```ipython\n(.*?)^```", GUIDE.read_text(encoding="utf-8"))
NAME = '"></iframe><script>parent.hacked = 1</script>&amp;'
CELLS = {
    **dict(enumerate(EXAMPLES)),
    "old": "%%mpsim\ncircuit kept { input a; output y; cell y; a -> y delay 3 }",
    "mistakes": "%%mpsim\ncircuit kept {\n  input a b\n  neuron y\n}",
    "wrong test": "%%mpsim\ncircuit kept { input a; output a; test { b: 1 } }",
    "still there": "print(mpsim.latency(kept))",
    "again": "%%mpsim\ncircuit kept { input a; output y; cell y; a -> y delay 5 }",
    "as a part": "%%mpsim\ncircuit outer { input a; output y = p.y; part p = kept; p.a = a }",
    "newest": "print(mpsim.latency(outer))",
    "failing": "%%mpsim\ncircuit mute { input a; output y; cell y threshold 2; a -> y\n  test lag 1 { a: 1; y: 1 } }",
    "kinds": "%%mpsim\nfsm m { symbols x; start q; accept q; q -> q on x }\ncircuit needs(n) { input a[n]; output a }\nlogic f { input a, b; output y = a & b }",
    "types": "print(type(m).__name__, type(f).__name__, 'needs' in globals(), type(mute).__name__)",
    "unknown": "%%mpsim nedes(2)\n# nothing new",
    "page": f"c = mpsim.parse('circuit c {{ input a; output a }}'); c.name = {NAME!r}; mpsim.view(c)",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    folder = tmp_path_factory.mktemp("notebook")
    env = os.environ | {
        "PYTHONPATH": str(Path(mpsim.__file__).parents[1]),
        "IPYTHONDIR": str(folder),
    }
    NotebookClient(notebook, allow_errors=True).execute(cwd=folder, env=env)
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def printed(outputs):
    return "".join(
        output.get("text", "") + "\n".join(output.get("traceback", ())) for output in outputs
    )


def shown(outputs, kind):
    return outputs[-1].data[kind]


def test_the_guides_cells_run_and_draw(outputs):
    assert len(EXAMPLES) > 3
    for number, code in enumerate(EXAMPLES):
        assert re.fullmatch(r"(\d+ tests? passed, 0 failed\n)?", printed(outputs[number])), code
        if code.startswith("%%mpsim"):
            assert "<svg" in shown(outputs[number], "image/svg+xml")


def test_all_mistakes_are_shown_at_their_lines_and_nothing_is_lost(outputs):
    (error,) = outputs["mistakes"]
    assert error.output_type == "error"
    number = list(CELLS).index("mistakes") + 1
    assert re.findall(r"--> <cell (\d+)>:(\d+)", printed([error])) == [
        (str(number), "3"),
        (str(number), "4"),
    ]
    assert "3 |   input a b" in printed([error])
    assert ".py" not in printed([error])
    assert "no signal named `b`" in printed(outputs["wrong test"])
    assert printed(outputs["still there"]) == "3\n"
    assert "did you mean `needs`?" in printed(outputs["unknown"])


def test_a_later_cell_uses_the_newest_definition(outputs):
    assert printed(outputs["newest"]) == "5\n"


def test_warnings_and_failed_tests_do_not_stop_the_drawing(outputs):
    text = printed(outputs["failing"])
    assert "warning: `y` can never fire" in text
    assert "`y` at tick 1: expected 1, got 0" in text
    assert "0 tests passed, 1 failed" in text
    assert "<svg" in shown(outputs["failing"], "image/svg+xml")


def test_each_definition_keeps_its_kind(outputs):
    assert printed(outputs["types"]) == "Machine Function False Circuit\n"
    assert "`needs` has a parameter without a default" in printed(outputs["kinds"])
    assert "<svg" in shown(outputs["kinds"], "image/svg+xml")


def test_the_page_runs_inside_its_frame_and_names_stay_text(outputs, tool):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=tool("chromium")).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(shown(outputs["page"], "text/html"))
        frame = page.frames[1]
        assert NAME in frame.title()
        before = frame.inner_text("body")
        frame.get_by_role("button", name="Step").click()
        assert frame.inner_text("body") != before
        assert page.evaluate("[window.hacked, document.body.children.length]") == [None, 1]
        assert errors == []
