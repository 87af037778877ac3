"""The Pygments lexer for `.mp` files. Pygments finds it through an entry point."""

from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

from mpsim.language.expressions.scope import FUNCTIONS
from mpsim.language.parsing.words import CELL_WORDS, DEFINITIONS, keywords, terminal

_NAME = terminal("NAME")
_WORD_END = f"(?![0-9]|{_NAME})"
# A keyword can also be a name, as in `start.y` or in the row `in: 0 1` of a test.
_NOT_A_NAME = rf"{_WORD_END}(?![.:])"


class MpsimLexer(RegexLexer):  # type: ignore[misc]
    name = "mpsim"
    aliases = ["mpsim"]  # noqa: RUF012 (the base class does not make it a ClassVar)
    filenames = ["*.mp"]  # noqa: RUF012

    tokens: ClassVar = {
        "root": [
            (r"\s+", Text.Whitespace),
            (r"#.*", Comment.Single),
            (terminal("STRING") + '|".*', String.Double),
            (terminal("NUMBER"), Number),
            (rf"(\.)({_NAME})", bygroups(Punctuation, Name)),
            (
                rf"({'|'.join(DEFINITIONS)})([ \t]+)({_NAME})(?=\s*(?:[({{]|lag\b))",
                bygroups(Keyword, Text.Whitespace, Name.Class),
            ),
            (words(sorted(keywords()), suffix=_NOT_A_NAME), Keyword),
            (words(sorted(CELL_WORDS), suffix=_NOT_A_NAME), Keyword.Type),
            (words(FUNCTIONS, suffix=r"(?=\s*\()"), Name.Builtin),
            (_NAME, Name),
            (r"->|-\||!=|[-+*/%&|^~<>=]", Operator),
            (r"[][(){},;:.]", Punctuation),
        ]
    }
