"""No text, and no position in it, makes a part of the server fail."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from mpsim.errors import Spelling
from mpsim.lsp.checking import results_of
from mpsim.lsp.completion import choices
from mpsim.lsp.cursor import Cursor
from mpsim.lsp.hover import hover_text
from mpsim.lsp.lookup import Lookup
from mpsim.lsp.results import Job, Outline
from tests.lsp.test_names import TEXT

PATH = Path(__file__).with_name("unsaved.mp")
PIECES = [
    "",
    *'{}[]().,"#=\n;\\',
    " for ",
    " -> ",
    " test ",
    "\ncircuit ",
    " part p = ",
    " let ",
    "-1",
]


@settings(max_examples=settings().max_examples // 5)
@given(
    st.integers(0, len(TEXT)), st.sampled_from([0, 1, 5, 40, len(TEXT)]), st.sampled_from(PIECES)
)
def test_an_edit_anywhere(start, removed, typed):
    text = TEXT[:start] + typed + TEXT[start + removed :]
    results = list(results_of(Job(PATH, {PATH: text}, [], Spelling())))
    problems = [problem for found in results if isinstance(found, list) for problem in found]
    assert {problem.place.file for problem in problems} <= {str(PATH)}
    outline = next((found for found in results if isinstance(found, Outline)), Outline())
    for offset in range(max(start - 3, 0), min(start + len(typed) + 3, len(text) + 1)):
        lookup = Lookup(outline, Cursor(text, offset), str(PATH))
        assert all(choice.name for choice in choices(lookup))
        if symbol := lookup.symbol():
            assert symbol.name == lookup.cursor.word.name
            assert hover_text(lookup, symbol, as_markdown=True)
