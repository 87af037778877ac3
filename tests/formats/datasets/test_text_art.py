"""Patterns drawn with characters."""

from mpsim.models import read_patterns
from tests.helpers import refusal


def test_a_size_line_above_text_art(write):
    found = read_patterns(write("p.txt", "3 2 2\n\n*..\n.*.\n\n***\n...\n"))
    assert (found.shape, len(found), found.labels) == ((2, 3), 2, None)
    assert "do not fit" in str(refusal(read_patterns, write("p.txt", "3 2 5\n\n*..\n.*.\n")))


def test_a_circle_is_never_guessed_at(write):
    for text in ("xo.\n.ox\n", "ooo\nooo\n"):
        assert "`o` is ambiguous" in str(refusal(read_patterns, write("p.txt", text)))
    for text in ("o.\n.o\n", "o\n o\n", "xo\nox\n", "0.\n.0\n"):
        assert read_patterns(write("p.txt", text)).values.tolist() == [[1, -1, -1, 1]]
