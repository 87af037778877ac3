"""Finds out what a name at the cursor stands for."""

from collections.abc import Sequence

from mpsim.errors import Place
from mpsim.language.parsing.words import DEFINITIONS
from mpsim.lsp.cursor import Cursor
from mpsim.lsp.results import Names, Outline, Symbol
from mpsim.support.unicode import composed

SIGNALS = ("input", "output", "cell", "part")
CONSTANTS = ("parameter", "let", "for")
CIRCUITS = (*DEFINITIONS, "import")


class Lookup:
    """The names that can be used at a cursor in the file that places call `file`.

    Attributes:
        globals: the definitions of the file, and what it imports.
        locals: the names in the definition around the cursor.
    """

    def __init__(self, outline: Outline, cursor: Cursor, file: str) -> None:
        self.outline, self.cursor, self._file = outline, cursor, file
        self.globals = outline.scopes[0]
        header = cursor.definition
        is_definition = len(header) > 1 and header[0].text in DEFINITIONS
        self.locals = self.inside(self.globals.get(header[1].name, ())) if is_definition else {}
        self.locals |= {
            name: [Symbol(name, "for", self._place(token.start, token.end))]
            for name, token in cursor.loop_variables().items()
        }

    def _place(self, start: int, end: int) -> Place:
        text = self.cursor.text
        before = text[text.rfind("\n", 0, start) + 1 : start].removeprefix("\ufeff")
        line, column = text.count("\n", 0, start) + 1, len(composed(before)) + 1
        return Place(self._file, line, column, len(composed(text[start:end])), text)

    def inside(self, symbols: Sequence[Symbol]) -> Names:
        scopes = [symbol.inside for symbol in symbols if symbol.inside is not None]
        return dict(self.outline.scopes[scopes[0]]) if scopes else {}

    @property
    def wants_circuit(self) -> bool:
        """Whether the cursor is where a definition is named, as after the `=` of a `part`."""
        words = self.cursor.outer_words
        if not self.cursor.headers:
            return len(words) == 1
        return words[:1] == ["part"] and "=" in words

    def find(self, path: Sequence[str]) -> list[Symbol]:
        """All the declarations of a dotted name."""
        found = self.locals.get(path[0], [])
        if not found or (self.wants_circuit and found[0].kind not in CONSTANTS):
            found = self.globals.get(path[0], found)
        for name in path[1:]:
            found = self.inside(found).get(name, [])
        return found

    def parameters(self) -> Names:
        """Those of the circuit that is being called, if an argument starts at the cursor."""
        called = self.cursor.called()
        names = self.inside(self.find(called)) if called else {}
        return {name: found for name, found in names.items() if found[0].kind == "parameter"}

    def symbol(self) -> Symbol | None:
        """The declaration of the word at the cursor."""
        cursor, name = self.cursor, self.cursor.word.name
        owners = cursor.owners()
        if not cursor.word.is_name or owners is None or cursor.outer_words == ["meta"]:
            return None
        if not cursor.headers and cursor.outer_words == ["import"]:
            place = self.outline.imports.get(name)
            return Symbol(name, "import", place) if place else None
        if cursor.after and cursor.after[0].text == "=" and name in self.parameters():
            return self.parameters()[name][0]
        found = self.find([*owners, name])
        if owners and not cursor.is_in_test:
            found = [symbol for symbol in found if symbol.is_port] or found
        else:  # `output y` only gives the name of `cell y` to the outside
            found = [symbol for symbol in found if symbol.kind != "output"] or found
        line = cursor.text.count("\n", 0, cursor.offset) + 1
        earlier = [symbol for symbol in found if symbol.place.line <= line and not owners]
        return earlier[-1] if earlier else found[0] if found else None
