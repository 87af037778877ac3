"""Lists the names that a file declares. It only looks at the syntax, so it is quick."""

import re
from collections.abc import Iterator
from contextlib import suppress

from mpsim.errors import MpsimError, Place
from mpsim.language.expressions.values import Blueprint, Definition, File
from mpsim.language.parsing import syntax as s
from mpsim.lsp.draft import Draft
from mpsim.lsp.results import Names, Outline, Symbol


class Outliner:
    """Builds the outline of a draft.

    Attributes:
        outline: the result.
        symbols: the symbol for each declaration, and for each definition of the main file.
    """

    def __init__(self, draft: Draft) -> None:
        imports = {name: Place(str(file.path)) for name, file in draft.imports.items()}
        self.outline = Outline([], imports, draft.paths)
        self.symbols: dict[s.Syntax, Symbol] = {}
        self._numbers: dict[int, int] = {}
        self._waiting: list[tuple[Names, Blueprint]] = []
        self._add_main_file(draft.file)
        while self._waiting:
            self._add_members(*self._waiting.pop())

    def _new_scope(self) -> int:
        self.outline.scopes.append({})
        return len(self.outline.scopes) - 1

    def _add_main_file(self, file: File) -> None:
        names = self.outline.scopes[self._new_scope()]
        for imported, _ in file.imported:
            names |= self._definitions(imported)
        for alias, imported in file.aliases.items():
            inside = self._new_scope()
            self.outline.scopes[inside] = self._definitions(imported)
            names[alias] = [Symbol(alias, "import", Place(str(imported.path)), inside)]
        names |= self._definitions(file)
        for name, definition in file.definitions.items():
            assert isinstance(definition, s.Definition)
            self.symbols[definition] = names[name][0]

    def _definitions(self, file: File) -> Names:
        found = {}
        for name, definition in file.definitions.items():
            blueprint = Blueprint(definition, file)
            kind = definition.keyword if isinstance(definition, s.Definition) else "circuit"
            found[name] = [Symbol(name, kind, blueprint.place, self._scope_of(blueprint))]
        return found

    def _scope_of(self, blueprint: Blueprint) -> int:
        if (key := id(blueprint.definition)) not in self._numbers:
            self._numbers[key] = number = self._new_scope()
            self._waiting.append((self.outline.scopes[number], blueprint))
        return self._numbers[key]

    def _add_members(self, names: Names, blueprint: Blueprint) -> None:
        definition = blueprint.definition
        if not isinstance(definition, s.Definition):
            return  # its ports come with the facts
        for name in definition.parameters:
            names[name] = [Symbol(name, "parameter", _parameter(definition.place, name))]
        statements = list(_statements(definition.body))
        for statement in statements:
            for symbol in self._declared(statement, blueprint):
                names.setdefault(symbol.name, []).append(symbol)
        for kind, word in _machine_words(statements):
            while isinstance(word, s.Index):
                word = word.base
            if isinstance(word, s.Name) and word.text not in names:
                is_port = kind in ("input", "output")
                names[word.text] = [Symbol(word.text, kind, word.place, is_port=is_port)]

    def _declared(self, statement: s.Syntax, owner: Blueprint) -> Iterator[Symbol]:
        if isinstance(statement, s.Let):
            self.symbols[statement] = Symbol(statement.name, "let", statement.place)
            yield self.symbols[statement]
        elif isinstance(statement, s.Declare):
            used = _used(statement.circuit, owner.definition, owner.file)
            for declaration in statement.declarations:
                symbol = Symbol(declaration.name, statement.keyword, declaration.place)
                symbol.inside = self._scope_of(used) if used else None
                symbol.is_port = statement.keyword in ("input", "output")
                self.symbols[declaration] = symbol
                yield symbol


def _statements(block: s.Block) -> Iterator[s.Syntax]:
    for statement in block.statements:
        if isinstance(statement, s.For):
            yield from _statements(statement.body)
        elif isinstance(statement, s.If):
            yield from _statements(statement.then)
            yield from _statements(statement.otherwise)
        else:
            yield statement


def _machine_words(statements: list[s.Syntax]) -> Iterator[tuple[str, s.Expr]]:
    """A state needs no declaration, so the best place for it comes first: its own transitions."""
    marks = [statement for statement in statements if isinstance(statement, s.Mark)]
    transitions = [statement for statement in statements if isinstance(statement, s.Transition)]
    kinds = {"symbols": "symbol", "enable": "input", "state": "state"}
    yield from ((kinds[m.keyword], word) for m in marks if m.keyword in kinds for word in m.words)
    yield from (("state", word) for transition in transitions for word in transition.sources)
    yield from (("state", word) for mark in marks for word in mark.words)
    yield from (("state", word) for transition in transitions for word in transition.targets)
    yield from (("output", s.Name(m.place, "accept")) for m in marks if m.keyword == "accept")


def _parameter(header: Place, name: str) -> Place:
    """The syntax has no place for a parameter, so it is looked up after the definition's name."""
    pattern = re.compile(rf"[(,]\s*({re.escape(name)})\s*[=,)]")
    found = pattern.search(header.source_line, header.column)
    return header._replace(column=found.start(1) + 1, width=len(name)) if found else header


def _used(expr: s.Expr | None, owner: Definition, file: File) -> Blueprint | None:
    """The definition that a `part` uses. If there is a choice, it is the first one."""
    assert isinstance(owner, s.Definition)
    constants = {name: lets[0][1].value for name, lets in owner.body.lets.items()}
    constants |= {name: value for name, value in owner.parameters.items() if value}
    while True:
        match expr:
            case s.Call(function=expr) | s.Comprehension(item=expr) | s.Conditional(then=expr):
                pass
            case s.ListOf(items=[expr, *_]) | s.Index(base=expr):
                pass
            case s.Name(text=name) if name in constants:
                expr = constants.pop(name)
            case s.Member(base=s.Name(text=alias)) if alias in file.aliases:
                expr, file = s.Name(expr.place, expr.name), file.aliases[alias]
                constants = {}
            case s.Name(text=name):
                with suppress(MpsimError):
                    found = file.find(name)
                    return found if isinstance(found, Blueprint) else None
                return None
            case _:
                return None
