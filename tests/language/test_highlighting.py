import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, String

from mpsim.language.highlighting import MpsimLexer
from mpsim.language.parsing.grammar import lexer
from mpsim.support.files import bundled


def tokens(text):
    return [(word, kind) for kind, word in MpsimLexer().get_tokens(text) if word.strip()]


def test_pygments_finds_the_lexer():
    assert isinstance(get_lexer_by_name("mpsim"), MpsimLexer)
    assert isinstance(get_lexer_for_filename("adder.mp"), MpsimLexer)


def test_every_word_that_the_parser_knows_is_a_keyword():
    words = [word for word in lexer().types if word.isalpha()]
    assert {"circuit", "within", "threshold", "sigmoid"} <= set(words)
    for word in words:
        assert tokens(word)[0][1] in Keyword
        for name in (f"{word}_", f"{word}2", f"{word}é", f"x{word}"):
            assert tokens(name) == [(name, Name)]


@pytest.mark.parametrize(
    ("text", "word", "kind"),
    [
        ("circuit start(n) {", "start", Name.Class),
        ("p.input = a", "input", Name),
        ("in: 0 1", "in", Name),
        ("a -| b", "-|", Operator),
        ('"a # b" # c', '"a # b"', String.Double),
        ('a # "b', '# "b', Comment.Single),
        ("weight 1.5e-3", "1.5e-3", Number),
        ("range(3)", "range", Name.Builtin),
    ],
)
def test_the_kind_of_a_word(text, word, kind):
    assert (word, kind) in tokens(text)


def test_the_bundled_files_have_no_unknown_character():
    text = "".join(p.read_text(encoding="utf-8") for p in bundled("circuits").rglob("*.mp"))
    kinds = {kind for _, kind in tokens(text)}
    assert Keyword in kinds
    assert Error not in kinds
