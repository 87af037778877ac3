"""One-hot encoding of text columns: each category gets its own input, which is 1 or 0."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, option, unknown
from mpsim.formats.tables.fields import is_number
from mpsim.formats.tables.reader import Table

# For each input column its words, or none if it holds numbers.
Categories = Sequence[Sequence[str]]

_MOST_MIXED_VALUES = 10  # values in a column that mixes numbers and words, such as 2, 4 and `more`
_MANY_ROWS = 20
_NARROW = {0xFF01 + k: 0x21 + k for k in range(94)}  # East Asian keyboards type wide ASCII
_AMOUNT = re.compile(r"[^\w<>]{0,3}\d[\d\s.,'\u2019]*+(?!st|nd|rd|th)[^\d+-]{0,3}")


def words_of(table: Table, column: int, is_only_input: bool) -> list[str]:
    """The categories in a column. A column of numbers has none, even if it has typing errors."""
    counts = Counter(map(str.strip, table.columns[column]))
    words, rows = [text for text in counts if not is_number(text)], len(table.lines)
    if len(words) < len(counts):
        are_categories = len(counts) <= _MOST_MIXED_VALUES and min(counts.values()) > 1
        if not are_categories or 5 * sum(counts[word] for word in words) < rows:
            return []

    def error(message: str, hint: str) -> MpsimError:
        row = next(k for k, text in enumerate(table.columns[column]) if text.strip() == words[0])
        return table.error(message, row, column, hint)

    if all(map(_AMOUNT.fullmatch, words)):
        hint = "write numbers without units and without thousands separators"
        raise error(f"`{words[0]}` is not a number", hint)
    are_names = 2 * len(counts) > rows >= _MANY_ROWS or (len(counts) == rows and not is_only_input)
    if are_names:
        message = f"`{words[0]}` is not a number, and too few words repeat for it to be a category"
        hint = f"name it in {option('targets')} if it is the class, or else in {option('ignore')}"
        raise error(message, hint)
    limits.CATEGORIES.check(len(counts), table.place)
    if duplicates := near_duplicates(counts):
        words = [duplicates[1]]
        raise error(*duplicates_message(duplicates))
    return sorted(counts)


def near_duplicates(words: Iterable[str]) -> tuple[str, str] | None:
    """The first two words that differ only in case, in character width or by a final dot."""
    first: dict[str, str] = {}
    for word in words:
        key = word.translate(_NARROW).casefold()
        if (other := first.setdefault(key.removesuffix("."), word)) != word:
            return other, word
    return None


def duplicates_message(duplicates: tuple[str, str]) -> tuple[str, str]:
    """The error message and the hint for two words that are almost the same."""
    a, b = duplicates
    how = "differ only in case" if a.casefold() == b.casefold() else "are almost the same"
    return (
        f"`{a}` and `{b}` are ambiguous: they {how}",
        "use the same spelling for both, or rename one",
    )


def position_of(text: str, words: Sequence[str]) -> int:
    """Finds a category, ignoring case. A DataFrame may write the category 2 as 2.0."""
    folded = [word.casefold() for word in words]
    for spelling in (text.casefold(), text.removesuffix(".0")):
        if spelling in folded:
            return folded.index(spelling)
    raise unknown("category", text, words)


def one_hot(table: Table, column: int, words: Sequence[str]) -> Array:
    texts, positions = table.columns[column], {}
    for text in dict.fromkeys(texts):
        try:
            positions[text] = position_of(text.strip(), words)
        except MpsimError as error:
            raise table.error(error.message, texts.index(text), column, error.hint) from None
    return np.eye(len(words))[list(map(positions.__getitem__, texts))]


def widths(categories: Categories) -> list[int]:
    """How many inputs each column takes."""
    return [max(len(words), 1) for words in categories]


def is_one_hot(columns: Array) -> bool:
    """Whether each row has a single 1 among several 0s or -1s."""
    if columns.shape[1] < 2 or columns.dtype.kind == "U":
        return False
    return bool(np.isin(columns, (-1, 0, 1)).all() and ((columns == 1).sum(axis=1) == 1).all())
