import pygraphviz
import pytest

from mpsim.views.diagrams import render


@pytest.fixture
def graphviz_in_this_process(monkeypatch):
    """Starting a process for each layout would take most of the time."""

    def run(source, format):
        return pygraphviz.AGraph(string=source).draw(format=format, prog="dot")

    monkeypatch.setattr(render, "_graphviz", run)
