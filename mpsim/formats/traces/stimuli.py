"""Reads stimuli: a table with a row for each tick, or a short text for one input."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, listing, located, unknown
from mpsim.signals.stimulus import RandomBits, input_signals, parse_bits, rows_of
from mpsim.signals.words import flat_inputs

if TYPE_CHECKING:
    from mpsim.formats.tables.reader import Table


def parse_stimulus(netlist: Netlist, given: Mapping[str, object]) -> dict[str, object]:
    """The same stimulus, with each text replaced by the values that it stands for."""
    return {
        name: parse_values(netlist, name, values) if isinstance(values, str) else values
        for name, values in given.items()
    }


def parse_values(netlist: Netlist, name: str, text: str) -> Array | list[int] | RandomBits:
    """The values that a text such as `1011` or `3,5` gives to an input."""
    signals = input_signals(netlist, name)
    with located(None, f"input `{name}`"):
        if text.strip() == "random" or text.startswith("random:"):
            return RandomBits(float(exact.parse(text.partition(":")[2] or "0.5")))
        if not text.strip():
            raise MpsimError("there is no value after `=`")
        if netlist.is_graded[signals].any():
            return _reals(text, signals.size)
        if signals.size == 1 and not text.startswith("0b"):
            return parse_bits(re.sub("[,_]", "", text))
        return [_whole(word) for word in text.replace(",", " ").split()]


def _reals(text: str, size: int) -> Array:
    numbers = exact.pack([exact.parse(word) for word in re.split(r"\s*[,;]\s*|\s+", text.strip())])
    if numbers.size % size:
        raise MpsimError(f"each tick takes {size} values, and there are {numbers.size} in all")
    return numbers.reshape(-1, size)


def _whole(word: str) -> int:
    if re.fullmatch("0[0-9]+", word):
        hint = f"write 0b{word} for one binary number, or commas between the ticks"
        raise MpsimError(f"`{word}` is ambiguous", hint=hint)
    try:
        return exact.whole(int(word, 0), "a value")
    except ValueError:
        raise MpsimError(f"`{word[:50]}` is not a whole number") from None


def read_stimulus(path: Path, netlist: Netlist, note: Callable[[str], None]) -> dict[str, Array]:
    """Reads a table. Columns for other signals, as in a saved trace, are ignored with a `note`."""
    from mpsim.formats.tables.reader import read_table

    directory = netlist.directory
    known = dict.fromkeys([*flat_inputs(directory), *directory.inputs])
    table = read_table(path, known)
    at_header = table.place._replace(line=table.header_line or table.lines[0])
    if table.header is None:
        hint = f"the first row names the inputs, such as `{next(iter(known), 's')}`"
        raise MpsimError("this table has no header", at_header, hint)

    stimulus: dict[str, Array] = {}
    if not table.lines:
        raise MpsimError("this table has no rows below its header", at_header)
    others, strange, has_ticks = [], [], False
    for k, written in enumerate(table.header):
        # A saved trace puts `'` before a name that a spreadsheet would run as a formula.
        title = written if directory.get(written) is not None else written.removeprefix("'")
        alike = [title] if title in known else [n for n in known if _loose(n) == _loose(title)]
        is_signal = directory.get(title) is not None
        if len(alike) == 1 and (title in known or not is_signal):
            if alike[0] in stimulus:
                raise MpsimError(f"two columns name the input `{alike[0]}`", at_header)
            stimulus[alike[0]] = _column(table, k, netlist, directory.find(alike[0]))
        elif is_signal:
            others.append(title)
        elif title.casefold().rstrip("_") in ("", "tick"):
            _check_ticks(table, k)
            has_ticks = True
        elif table.is_index(k):
            others.append(title)
        else:
            strange.append(title)
    # While an input has no column, an unknown title is probably its name with a typo.
    if strange and sum(values.shape[1] for values in stimulus.values()) < netlist.is_input.sum():
        raise unknown("input", strange[0], known, at_header)
    others += strange
    if not stimulus:
        raise MpsimError("no column of this table names an input", at_header)
    if not has_ticks:
        _refuse_empty_rows(table)
    driven = np.concatenate([directory.find(name).ravel() for name in stimulus])
    if (absent := np.setdiff1d(np.flatnonzero(netlist.is_input), driven)).size:
        note(f"{path}: no column for {listing(map(netlist.name, absent.tolist()[:9]))}")
    if others:
        note(f"{path}: left out the columns that are not inputs: {', '.join(others[:8])}")
    return stimulus


def _refuse_empty_rows(table: "Table") -> None:
    """Refuses an empty row, because ignoring it would move all later rows to an earlier tick."""
    empty = [line for line in table.empty_rows if table.header_line < line < table.lines[-1]]
    if len(table.columns) == 1:
        # Here an empty field is saved as a blank line. But one after every row is only layout.
        lines = np.array([table.header_line, *table.lines])
        if ((steps := np.diff(lines)) != steps[0]).any():
            empty.append(int(lines[(steps > 1).argmax()]) + 1)
    if empty:
        hint = "each row is a tick: fill it in, with 0 for silence, or delete it"
        place = table.place._replace(line=min(empty))
        raise MpsimError("this row is empty, so its values are missing", place, hint)


def _loose(name: str) -> str:
    return "".join(name.split()).casefold()


def _column(table: "Table", k: int, netlist: Netlist, signals: Array) -> Array:
    are_bits = bool(netlist.is_bit[signals].all())
    numbers = table.numbers([k])[:, 0]
    if not are_bits:
        with located(table.place._replace(line=table.header_line)):
            return rows_of(numbers, signals.shape, are_bits)
    fits = (numbers >= 0) & (numbers < 2**signals.size) & (numbers % 1 == 0)
    texts = table.columns[k]
    for row in np.flatnonzero(~fits)[:1]:
        wanted = "0 or 1" if signals.size == 1 else f"a whole number of {signals.size} bits"
        raise table.error(f"`{texts[row].strip()}` is not {wanted}", row, k)
    for text in set(texts) if signals.size > 1 else ():
        if re.fullmatch(r"\s*0[0-9]+\s*", text):
            hint = f"write 0b{text.strip()} for a binary number, or leave out the leading zeros"
            raise table.error(f"`{text.strip()}` is ambiguous", texts.index(text), k, hint)
    return rows_of(numbers, signals.shape, are_bits).astype(np.int8)


def _check_ticks(table: "Table", k: int) -> None:
    ticks = table.numbers([k])[:, 0]
    for row in np.flatnonzero(ticks != np.arange(ticks.size))[:1]:
        hint = "the table has a row for every tick, counted from 0"
        found = table.columns[k][row].strip()
        raise table.error(f"expected tick {row}, found {found}", row, k, hint)
