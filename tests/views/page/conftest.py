"""One Chromium and one Firefox for all the tests of the page."""

import pytest
from playwright.sync_api import sync_playwright

import mpsim
from tests.views.page.firefox import firefox
from tests.views.page.reader import LAPTOP


@pytest.fixture(scope="package")
def chromium(tool):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=tool("chromium"), args=["--disable-gpu"]
        )
        tab = browser.new_page(viewport=LAPTOP, has_touch=True)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(error))
        tab.on("console", lambda message: tab.faults.append(message.text))
        tab.on("request", lambda sent: sent.url.startswith("file:") or tab.faults.append(sent.url))
        yield tab


@pytest.fixture(scope="package", name="firefox")
def firefox_tab(tool, tmp_path_factory):
    with firefox(tool("firefox-esr"), tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def show(request, folder, graphviz_in_this_process):
    """Opens the page of a circuit or, without one, `page.html`.

    The test fails on an error in the console, and in Chromium on any request.
    """
    tab = request.getfixturevalue(getattr(request, "param", "chromium"))
    tab.faults.clear()

    def show(design=None, **options):
        if design is not None:
            mpsim.view(design, "page.html", **options)
        tab.goto((folder / "page.html").as_uri())
        return tab

    yield show
    assert tab.faults == []


@pytest.fixture
def no_diagrams(monkeypatch):
    """Graphviz takes most of the time that a page needs."""
    monkeypatch.setattr("mpsim.views.page.diagram_data", lambda *_: {"views": [], "pictures": []})
