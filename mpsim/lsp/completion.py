"""The words that can be typed at the cursor."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from mpsim.circuit.cells import ORDERS
from mpsim.circuit.kinds import CELL_KINDS, SETTINGS
from mpsim.language.expressions.scope import FUNCTIONS
from mpsim.language.parsing.words import DEFINITIONS
from mpsim.lsp.cursor import Cursor
from mpsim.lsp.lookup import CIRCUITS, CONSTANTS, SIGNALS, Lookup
from mpsim.lsp.results import Names
from mpsim.support.files import LIBRARY, bundled

_COMMON = ["input", "output", "let", "meta", "for", "if", "test"]
# The keywords that start a statement, in each kind of block.
STATEMENTS = {
    "file": ["import", *DEFINITIONS],
    "circuit": ["cell", "part", *_COMMON],
    "fsm": ["symbols", "start", "state", "accept", "enable", *_COMMON],
    "logic": _COMMON,
    "test": ["init"],
}
# The keywords that can come later in a statement, by its first keyword or its arrow.
CLAUSES = {
    "import": ["as"],
    "logic": ["lag"],
    "input": ["real"],
    "for": ["in"],
    "state": ["emit"],
    "test": ["with", "lag", "within"],
    "fiber": ["each", "all", "weight", "delay", "weights", "delays", "mask"],
    "transition": ["on", "else", "emit"],
}
_OPERATORS = ("and", "or", "not", "if", "else", "in", "for")
_VALUED = {"order", "weight", "delay", "weights", "delays", "mask", "lag", "within", "with"} | {
    name for name, setting in SETTINGS.items() if not setting.is_flag
}
_OF_STATES = ("start", "state", "accept")


class Choice(NamedTuple):
    name: str
    kind: str  # that of a symbol, or "keyword", "function" or "file"


def choices(lookup: Lookup) -> list[Choice]:
    cursor, owners = lookup.cursor, lookup.cursor.owners()
    words = cursor.outer_words
    if cursor.word.text.startswith("#") or owners is None:
        return []
    if owners:
        return _members(lookup, owners)
    block = _block(cursor)
    if not words:
        return _first_words(lookup, block)
    if block == "test" and words[:2] == ["word", ":"] and not cursor.brackets:
        return _named(lookup.locals, ("symbol",))
    is_keyword = words[0] in STATEMENTS[block]
    statement = words[0] if is_keyword else ""
    if not is_keyword and ("->" in words or "-|" in words):
        statement = "transition" if block == "fsm" else "fiber"
    if not cursor.brackets and _ends_with_value(cursor, is_keyword):
        clauses = _cell_clauses(words) if statement == "cell" else CLAUSES.get(statement, [])
        return _keywords(word for word in clauses if word not in words[2:])
    return _values(lookup, block, statement, words)


def _block(cursor: Cursor) -> str:
    if not cursor.headers:
        return "file"
    keyword = cursor.definition[0].text if cursor.definition else ""
    return "test" if cursor.is_in_test else keyword if keyword in DEFINITIONS else "circuit"


def _keywords(words: Iterable[str]) -> list[Choice]:
    return [Choice(word, "keyword") for word in words]


def _named(names: Names, kinds: Container[str]) -> list[Choice]:
    found = {s.name: s.kind for symbols in names.values() for s in symbols if s.kind in kinds}
    return [Choice(*pair) for pair in found.items()]


def _members(lookup: Lookup, owners: list[str]) -> list[Choice]:
    """A test can watch any signal of a part. Other statements can use only its ports."""
    found = lookup.find(owners)
    if found and found[0].kind == "import":
        return _named(lookup.inside(found), DEFINITIONS)
    parts = [symbol for symbol in found if symbol.kind == "part"]
    kinds = SIGNALS if lookup.cursor.is_in_test else ("input", "output")
    return _named(lookup.inside(parts), kinds)


def _first_words(lookup: Lookup, block: str) -> list[Choice]:
    keywords, cursor = STATEMENTS[block], lookup.cursor
    if block == "file":
        return _keywords(keywords)
    if cursor.text[: cursor.word.start].rstrip(" \t").endswith("}"):
        return _keywords(["else"])
    if block == "test" and _named(lookup.locals, ("symbol",)):
        keywords = [*keywords, "word"]
    kinds = {"fsm": ("state",), "logic": ("output",)}.get(block, SIGNALS)
    return _keywords(keywords) + _named(lookup.locals, kinds)


def _ends_with_value(cursor: Cursor, starts_with_keyword: bool) -> bool:
    last = cursor.before[-1]
    if len(cursor.before) == 1:
        return not starts_with_keyword or last.text == "test"
    # Directly after `cell`, a comma, a dot or an arrow, even a keyword is a name.
    is_name = cursor.before[-2].text in (",", ".", "->", "-|", "cell", "input")
    wants_more = last.text in (*_VALUED, *_OPERATORS, "on", "emit") and not is_name
    return last.text in (")", "]") or (last.is_name and not wants_more)


def _cell_clauses(words: list[str]) -> list[str]:
    """Until the cell has a kind, the settings are those of a `step` cell."""
    kinds = [word for word in words[2:] if word in CELL_KINDS]
    settings = CELL_KINDS[kinds[-1] if kinds else "step"].all_settings
    return [*settings, *(() if kinds else CELL_KINDS), *(["order"] if "[" in words else [])]


def _values(lookup: Lookup, block: str, statement: str, words: list[str]) -> list[Choice]:
    """The names that fit where the statement needs a name or a value."""
    local, is_in_brackets = lookup.locals, bool(lookup.cursor.brackets)
    constants = _named(local, CONSTANTS) + [Choice(name, "function") for name in FUNCTIONS]
    clause = next((w for w in reversed(words[1:]) if w in (*_VALUED, "on", "emit", "=", ":")), "")
    if statement == "import":
        files = sorted((bundled("circuits") / LIBRARY).glob("*.mp")) if len(words) == 1 else []
        return [Choice(LIBRARY + file.name, "file") for file in files]
    if lookup.wants_circuit and block != "file":
        arguments = _named(lookup.parameters(), CONSTANTS)
        return arguments + _named(lookup.globals, CIRCUITS) + constants * is_in_brackets
    if words[-1] == "order":
        return _keywords(ORDERS)
    if clause == "with" or (statement == "test" and words[-1] == ","):
        return _named(local, ("parameter",))
    if block == "logic" and (clause == "=" or is_in_brackets):
        return _named(local, ("input",)) + constants
    if block == "fsm" and not is_in_brackets and statement in ("", "transition", *_OF_STATES):
        kinds = {"on": ("symbol", *CONSTANTS), "emit": ("output",)}
        return _named(local, kinds.get(clause, ("state",)))
    is_signal = statement in ("", "fiber", "output", "init") and clause in ("", "=")
    if is_signal or clause == "temperature":
        return _named(local, SIGNALS) + constants * bool(is_in_brackets or clause)
    is_new_name = not clause and not is_in_brackets and statement != "if" and "in" not in words
    return [] if is_new_name else constants
