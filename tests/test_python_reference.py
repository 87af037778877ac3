"""docs/reference/python.md is written from the docstrings by docs/make_python_reference.py."""

import griffe
import pytest

from docs.make_python_reference import PAGE, Reference


@pytest.fixture(scope="module")
def reference():
    return Reference()


def test_every_public_name_and_argument_is_described(reference):
    assert reference.problems == []


def test_the_page_is_up_to_date(reference):
    is_current = PAGE.read_text(encoding="utf-8") == reference.text
    assert is_current, "run `python docs/make_python_reference.py`"


def test_a_missing_description_is_found(reference, monkeypatch):
    monkeypatch.setattr(reference, "problems", [])
    source = 'def bare(): ...\ndef half(x, y):\n    """Adds.\n\n    Args:\n        x: One.\n    """'
    with griffe.temporary_visited_module(source, docstring_parser="google") as module:
        for name, function in module.members.items():
            reference._entry(name, function)
    assert reference.problems == ["bare has no docstring", "half does not describe `y`"]
