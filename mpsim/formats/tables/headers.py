"""Finds a table's header and its first row of data, below any title lines."""

from collections.abc import Collection
from itertools import pairwise

from mpsim.formats.tables.fields import is_missing, is_number

MOST_TITLE_ROWS = 50

Row = tuple[int, list[str]]  # a line number and its fields


def title(field: str) -> str:
    """numpy.savetxt writes `# ` before a header."""
    return field.strip().removeprefix("# ")


def split_top(
    top: list[Row],
    names: set[str],
    may_be_numbered: bool,
    words: set[str],
    marks: Collection[str] = (),
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of data. `words` are known to be data."""
    rows = [[title(field) for field in fields] for _, fields in top]
    rows = [["0" if field in marks else field for field in row] for row in rows]
    if (header := _by_names(rows, names)) is not None:
        return top[header], top[header + 1 :]
    if any(field.casefold() in words and not is_number(field) for field in rows[0]):
        return None, top
    header, start = _by_content(rows, [line for line, _ in top])
    if header is None and _is_numbered(rows[start:], may_be_numbered):
        header, start = start, start + 1
    return None if header is None else top[header], top[start:]


def is_one_column(text: str, names: set[str]) -> bool:
    """Whether this is one known title above a column of numbers with decimal commas."""
    lines = [line.strip() for line in text.split("\n", MOST_TITLE_ROWS)[:MOST_TITLE_ROWS]]
    for k, line in enumerate(lines):
        if title(line).casefold() in names:
            below = list(filter(None, lines[k + 1 :]))
            has_fractions = any(number.partition(",")[2].strip("0") for number in below)
            return has_fractions and all(map(is_number, below))
    return False


def size_line_error(rows: list[list[str]]) -> tuple[str, str] | None:
    """The message and the hint for a first line that gives the size of the data below it."""
    first, widths = [field.strip() for field in rows[0]], [len(row) for row in rows[1:]]
    if len(first) not in (2, 3) or not all(text.isdecimal() and len(text) < 10 for text in first):
        return None
    sizes = list(map(int, first))
    if set(widths) <= {len(sizes)}:
        return None
    if len(sizes) == 3 and widths[:2] == sizes[1:]:
        message = "this line gives sizes, and each sample below takes two lines, as FANN writes it"
        return message, "delete this line, and put each sample's inputs and targets on one line"
    if len(set(widths)) == 1 and {widths[0], widths[0] - 1} & set(sizes) and min(sizes) > 1:
        return "this line seems to give the size of the table", "delete it, or complete the row"
    return None


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _looks_like_data(row: list[str]) -> bool:
    return 2 * sum(not (is_number(field) or is_missing(field)) for field in row) <= _filled(row)


def _count_up(fields: list[str]) -> bool:
    """Whether the fields are increasing integers, as in a header that numbers the columns."""
    return all(map(str.isdecimal, fields)) and all(
        (len(a), a) < (len(b), b) for a, b in pairwise(fields)
    )


def _recurs(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a word of the first row occurs again in its column, as a class label does."""
    pairs = (pair for row in rest for pair in zip(first, row, strict=False))
    return any(word and word == below and not is_number(word) for word, below in pairs)


def _holds_categories(rows: list[list[str]], k: int) -> bool:
    """Whether most words of row k occur again in their columns. If so, they are not titles."""
    words = [(j, word) for j, word in enumerate(rows[k]) if word and not is_number(word)]
    below = [row for row in rows[k + 1 :] if len(row) == len(rows[k])]
    # A header may be repeated too, as in joined files, but then its columns hold numbers.
    again = sum(
        any(row[j] == word for row in below)
        and 2 * sum(is_number(r[j]) for r in below) < len(below)
        for j, word in words
    )
    return 2 * again > len(words) > 1


def _by_names(rows: list[list[str]], names: set[str]) -> int | None:
    def is_header(k: int) -> bool:
        if names.isdisjoint(map(str.casefold, rows[k])):
            return False
        numbers = [field for field in rows[k] if is_number(field) and field not in names]
        # In a row of numbers, the name may be a class label instead of a title.
        is_first = not any(map(_looks_like_data, rows[:k]))
        return not numbers or (
            is_first and _count_up(numbers) and not _recurs(rows[k], rows[k + 1 :])
        )

    found = next(filter(is_header, range(len(rows))), None)
    # A title may hold a name too.
    while found is not None and found + 1 < len(rows) and is_header(found + 1):
        if any(map(is_number, rows[found + 1])):
            break
        found += 1
    return found


def _by_content(rows: list[list[str]], lines: list[int]) -> tuple[int | None, int]:
    """Finds the positions of the header and of the first row of data, when no title is known."""
    widest = max(map(_filled, rows))
    full = next(k for k, row in enumerate(rows) if _filled(row) == widest)
    is_all_words = not any(map(is_number, rows[full])) and not _holds_categories(rows, full)
    if full and full + 1 < len(rows) and widest > 1 and is_all_words:
        return full, full + 1  # below titles, which may hold a year
    data = (k for k, row in enumerate(rows) if _looks_like_data(row) or _holds_categories(rows, k))
    start = next(data, 1)
    if start == 0 or _is_like_the_rest(rows[0], rows[1:]):
        return None, 0

    def rank(k: int) -> tuple[int, bool, bool, int]:
        """Ranks the rows that could be the header.

        Of two full rows the first wins, unless it is prose. A row of units below the header thus
        counts as data, and is reported as an error later.
        """
        is_prose = any(" " in field for field in rows[k])
        return (
            _filled(rows[k]),
            not _recurs(rows[k], rows[k + 1 :]),
            not is_prose,
            k if _filled(rows[k]) == 1 else -k,
        )

    header = max(range(start), key=rank)
    if start < len(rows):
        is_lone = _filled(rows[header]) == 1 < _filled(rows[start])
        gaps = [b - a for a, b in pairwise([lines[header], *lines[start : start + 2]])]
        stands_apart = len(rows[header]) < len(rows[start]) and gaps[0] > gaps[-1]
        if is_lone or stands_apart:
            return None, start
    return header, header + 1


def _is_like_the_rest(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a row with some numbers is data, because the rows below have words where it has."""
    if not any(map(is_number, first)) or any(len(row) != len(first) for row in rest):
        return False
    columns = zip(first, *rest, strict=True)
    below_words = (text for word, *below in columns if not is_number(word) for text in below)
    return _recurs(first, rest) or not any(map(is_number, below_words))


def _is_numbered(rows: list[list[str]], may_be: bool) -> bool:
    """Whether the first row numbers the columns, and could hardly be data."""
    if len(rows) < 2:
        return False
    first, *rest = rows
    if first[0] == "" and all(row[0] for row in rest):  # above a data frame's index
        return first[1:] == list(map(str, range(len(first) - 1)))
    numbers = [k for k, field in enumerate(first) if is_number(field)]
    if not may_be or len(first) < 3 or not _count_up([first[k] for k in numbers]):
        return False
    columns = list(zip(*rest, strict=False))
    has_wholes = [any(text.lstrip("-").isdigit() for text in column) for column in columns]
    if first == list(map(str, range(len(first)))):
        return len(first) > 5 or (len(rest) > 3 and not all(has_wholes))
    has_own_word = len(numbers) < _filled(first) and not _recurs(first, rest)
    return has_own_word and len(rest) > 3 and not any(has_wholes)
