"""The text that an editor shows for the name under the mouse."""

import re

from mpsim.language.parsing.words import DEFINITIONS
from mpsim.lsp.lookup import Lookup
from mpsim.lsp.results import Symbol

_WIDEST = 200
_MOST_LINES = 20


def hover_text(lookup: Lookup, symbol: Symbol, *, as_markdown: bool) -> str:
    blocks = {"mpsim": _source(symbol), "text": symbol.facts or _ports(lookup, symbol)}
    texts = {language: "\n".join(map(_cut, lines)) for language, lines in blocks.items() if lines}
    if not as_markdown:
        return "\n\n".join(texts.values())
    return "\n\n".join(map(_fenced, texts, texts.values()))


def _source(symbol: Symbol) -> list[str]:
    """The line that declares the name. For a definition, the comment above it comes too."""
    place = symbol.place
    if not place.line or not place.text:
        return []
    *above, line = place.text.split("\n", place.line)[: place.line][-_MOST_LINES:]
    if len(line) > _WIDEST:
        line = line[max(place.column - _WIDEST // 4, 0) :]
    lines = [line.strip()]
    while symbol.kind in DEFINITIONS and above and above[-1].startswith("#"):
        lines.insert(0, above.pop())
    return lines


def _ports(lookup: Lookup, symbol: Symbol) -> list[str]:
    """What the syntax tells, for a circuit that has not been built."""
    if symbol.kind == "import" or not symbol.place.line:
        return [symbol.place.file]
    members = [member for found in lookup.inside([symbol]).values() for member in found]
    ports = {
        kind: dict.fromkeys(member.name for member in members if member.kind == kind)
        for kind in ("input", "output")
    }
    return [f"{kind}s: {', '.join(names)}" for kind, names in ports.items() if names]


def _cut(line: str) -> str:
    shown = "".join(c if c.isprintable() else " " for c in line[:_WIDEST])
    return shown + "..." * (len(line) > _WIDEST)


def _fenced(language: str, text: str) -> str:
    """Nothing inside a code block is Markdown, and the text cannot end a longer fence."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
