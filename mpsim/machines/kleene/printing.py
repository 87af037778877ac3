"""Writes an expression in Python's notation or in that of textbooks."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

from mpsim.machines.kleene.algebra import EMPTY, NOTHING, Expression, factors, without_empty
from mpsim.machines.regex_syntax import NO_WORD, TEXTBOOK_SIGNS

_SPECIAL = set("\\.^$*+?{}[]|()" + TEXTBOOK_SIGNS)
_SPECIAL_IN_CLASS = set("\\^[]-&~|" + TEXTBOOK_SIGNS)
_SPECIAL_IN_TEXTBOOKS = _SPECIAL | set(",!²³φϕΦ")
_SUFFIXES = {(0, None): "*", (1, None): "+", (0, 1): "?"}

_Run = tuple[Expression, int, int | None]  # an expression, and the least and most repeats of it


def _escaped(symbol: str, special: set[str]) -> str:
    # An accent would merge with the symbol before it when the text is read.
    is_accent = unicodedata.category(symbol).startswith("M")
    return "\\" + symbol if symbol in special or is_accent else symbol


def _symbol(symbol: str, special: set[str]) -> str:
    """A blank gets brackets, because blanks at the end of a line are not read."""
    return "(\\ )" if symbol == " " else _escaped(symbol, special)


def python_text(x: Expression) -> str:
    if x in (NOTHING, EMPTY):
        return "()" if x.is_nullable else NO_WORD
    if x.kind == "choice" and EMPTY not in x.items:
        return "|".join(map(python_text, x.items))
    return "".join(_repeated(*run) for run in _runs(x))


def _runs(x: Expression) -> list[_Run]:
    """The factors, with neighbours that repeat the same thing joined: `aaa*` becomes `a{2,}`."""
    items, runs = factors(x), list[_Run]()
    at = 0
    while at < len(items):
        item, least, most = _as_run(items[at])
        at += 1
        if most is None and len(body := factors(item)) > 1:  # ab(ab)* = (ab)*ab = (ab)+
            while items[at : at + len(body)] == body:
                at, least = at + len(body), least + 1
            before = _runs(item)
            while runs[-len(before) :] == before:
                runs, least = runs[: -len(before)], least + 1
        if runs and runs[-1][0] == item:
            _, fewest, limit = runs.pop()
            least, most = least + fewest, None if most is None or limit is None else most + limit
        runs.append((item, least, most))
    return runs


def _as_run(x: Expression) -> _Run:
    if x.kind == "star":
        return x.items[0], 0, None
    return (without_empty(x), 0, 1) if x.kind == "choice" and EMPTY in x.items else (x, 1, 1)


def _repeated(x: Expression, least: int, most: int | None) -> str:
    text = _class(x.members) if x.kind == "symbols" else f"({python_text(x)})"
    if (least, most) in _SUFFIXES:
        return text + _SUFFIXES[least, most]
    counted = f"{text}{{{least}}}" if least == most else f"{text}{{{least},{most or ''}}}"
    if most is None:
        return min(text * least + "+", counted, key=len)
    return min(text * least + f"{text}?" * (most - least), counted, key=len)


def _class(members: str) -> str:
    if len(members) == 1:
        return _symbol(members, _SPECIAL)
    return f"[{''.join(_ranges(members))}]"


def _ranges(members: str) -> Iterator[str]:
    for _, pairs in groupby(enumerate(members), lambda pair: ord(pair[1]) - pair[0]):
        run = [_escaped(symbol, _SPECIAL_IN_CLASS) for _, symbol in pairs]
        yield f"{run[0]}-{run[-1]}" if len(run) > 3 else "".join(run)


def textbook_text(x: Expression) -> str:
    """The blanks around `+` keep mpsim from reading it as Python's `+` by default."""
    if x in (NOTHING, EMPTY):
        return "ε" if x.is_nullable else "∅"
    if x.kind == "symbols":
        return " + ".join(_symbol(symbol, _SPECIAL_IN_TEXTBOOKS) for symbol in x.members)
    if x.kind == "choice":
        return " + ".join(map(textbook_text, x.items))
    return "".join(map(_textbook_factor, x.items)) + "*" * (x.kind == "star")


def _textbook_factor(x: Expression) -> str:
    is_one_piece = x.kind == "star" or len(x.members) == 1
    return textbook_text(x) if is_one_piece else f"({textbook_text(x)})"
