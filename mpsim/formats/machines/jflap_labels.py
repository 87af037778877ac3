"""The symbols that a JFLAP label stands for. JFLAP's simulators differ in this."""

import re
from collections.abc import Collection

from mpsim import limits
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError
from mpsim.formats.machines.labels import Reading, alternatives, labels_hint
from mpsim.machines.machine import EMPTY_MOVE

_RANGE = re.compile(r"\[(.)-(.)\]")
_READ_AS_RANGE = re.compile(r"\[...")  # JFLAP 7 looks no further, and ignores all the rest
_EXPRESSION = re.compile(r".[*?]|.[+|].|\.\.|\(.*\)|\[.*\]|\A\w-\w\Z|\s")


class Labels:
    """Only the finite automata of version 7 have ranges, and only version 8 has an `alphabet`."""

    def __init__(
        self, reading: Reading, has_ranges: bool, alphabet: Collection[str] | None = None
    ) -> None:
        self._reading, self._has_ranges = reading, has_ranges
        self._has_alphabet, self._alphabet = alphabet is not None, set(alphabet or ())
        self._lengths = sorted({1, *map(len, self._alphabet)} - {0})
        self._work = 0

    def words(self, label: str) -> list[list[str]]:
        """The sequences of symbols on which an edge is taken."""
        if self._has_alphabet:
            label = label.strip(" ")
        if len(label) > 1 and label in self._alphabet and not self._reading.list:
            check_name(label)
            return [[label]]
        choices = alternatives(trimmed(label, self._reading), self._reading, literal="string")
        return [word for text in choices for word in self._words(text)]

    def _words(self, text: str) -> list[list[str]]:
        if not text:
            return [[EMPTY_MOVE]]
        check_name(text)
        if self._reading.symbol:
            return [[text]]
        if span := self._range(text):
            return [[chr(code)] for code in span]
        parts = text.split() if self._has_alphabet else [text]
        if len(text) > 1 and not self._reading.string and _EXPRESSION.search("".join(parts)[:1000]):
            hint = labels_hint(string="reads it as text, like JFLAP", symbol="as one symbol")
            message = f"the label `{text}` is ambiguous: it looks like an expression"
            raise MpsimError(message, hint=hint)
        return [[symbol for part in parts for symbol in self._split(part)]]

    def _range(self, text: str) -> range | None:
        ends = _RANGE.fullmatch(text)
        if ends and ends[1] <= ends[2]:
            if self._has_ranges or self._reading.list:
                return range(ord(ends[1]), ord(ends[2]) + 1)
            if not self._reading.string:
                raise MpsimError(
                    f"the label `{text}` is ambiguous: JFLAP has no ranges in this kind of machine",
                    hint=labels_hint(list="reads it as a range", string="as JFLAP does"),
                )
        elif self._has_ranges and (start := _READ_AS_RANGE.search(text)):
            raise MpsimError(
                f"JFLAP reads the label `{text}` as the one range `[{start[0][1]}-{start[0][3]}]`",
                hint="give each range an edge of its own, with the lower end first, as in `[a-c]`; "
                + labels_hint(symbol="reads the label as one symbol"),
            )
        return None

    def _split(self, text: str) -> list[str]:
        """As in JFLAP 8: the fewest characters outside the alphabet, then the fewest symbols."""
        lengths = [length for length in self._lengths if length <= len(text)]
        if len(lengths) == 1 or text in self._alphabet:
            return [text] if text in self._alphabet else list(text)
        self._work += len(text) * sum(1 + length // 100 for length in lengths)
        limits.LABEL_SPLITS.check(self._work)
        best = [(0, 0, 0)]  # for each prefix: unknown characters, symbols, the last one's length
        for end in range(1, len(text) + 1):
            options = []
            for length in (length for length in lengths if length <= end):
                is_known = text[end - length : end] in self._alphabet
                if is_known or length == 1:
                    unknown, count, _ = best[end - length]
                    options.append((unknown + (not is_known), count + is_known, length))
            best.append(min(options))
        symbols, end = [], len(text)
        while end:
            symbols.append(text[end - best[end][2] : end])
            end -= best[end][2]
        return symbols[::-1]


def trimmed(text: str, reading: Reading) -> str:
    """Handles a space at either end of a label or an output.

    JFLAP keeps it, but does not show it.
    """
    if text == " " or text == text.strip() or reading.string:
        return text
    if not (reading.symbol or reading.list):
        hint = labels_hint(string="keeps the space, like JFLAP", list="ignores it")
        raise MpsimError(f"`{text}` is ambiguous: it begins or ends with a space", hint=hint)
    return text.strip()
