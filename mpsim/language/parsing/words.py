"""The words of the language. They come from the grammar and from the table of kinds."""

import re
from functools import cache

from mpsim.circuit.kinds import CELL_KINDS, SETTINGS
from mpsim.support.files import bundled

# The token type of each word in the table of kinds. `init` is a keyword of the grammar itself.
CELL_WORDS = dict.fromkeys(CELL_KINDS, "CELL_KIND") | {
    name: "CELL_FLAG" if setting.is_flag else "CELL_SETTING"
    for name, setting in SETTINGS.items()
    if name != "init"
}
DEFINITIONS = ("circuit", "fsm", "logic")
OPEN_A_BLOCK = (*DEFINITIONS, "for", "if", "else", "test")


def grammar_text() -> str:
    return (bundled("grammar") / "mpsim.lark").read_text(encoding="utf-8")


@cache
def keywords() -> frozenset[str]:
    """The words in the grammar. Those in `CELL_WORDS` are not among them."""
    return frozenset(re.findall(r'(?m)^[A-Z]+: "([a-z]+)"$', grammar_text()))


def terminal(name: str) -> str:
    """The regular expression of a terminal of the grammar, such as `NUMBER`."""
    return re.findall(rf"(?m)^{name}: /(.*)/$", grammar_text())[0]
