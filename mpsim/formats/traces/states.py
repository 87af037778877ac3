"""Reads the values of cells for `init` and `stuck`, from typed text or from a file."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mpsim.circuit import exact, kinds
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, Place, located, option
from mpsim.formats.datasets import idx
from mpsim.formats.datasets.patterns import LABEL_COLUMNS, Patterns, holds_pictures, read_patterns
from mpsim.formats.tables.matrices import read_npy
from mpsim.formats.tables.reader import read_table
from mpsim.signals.stimulus import bits_of
from mpsim.simulation.simulator import takes_a_number


def parse_states(
    netlist: Netlist, keyword: str, given: Mapping[str, object], titles: object = None
) -> dict[str, object]:
    """The values for `init` or `stuck`, with each text replaced by what it stands for.

    `titles` are a memory's `meta titles`, by which the columns of a file are found.
    """
    found = dict(given)
    for name, text in given.items():
        with located(None, option(keyword)):
            signals = netlist.directory.find(name)
            if keyword == "init":
                netlist.refuse_inputs(signals.ravel())
            if isinstance(text, str | Path):
                found[name] = _state(
                    netlist, signals, str(text).strip(), titles if name == "x" else None
                )
    return found


def _state(netlist: Netlist, signals: Array, text: str, titles: object) -> object:
    is_bit = netlist.is_bit[signals]
    # A `bistable` cell is graded, but comes to rest near -1 or +1.
    is_sign = netlist.where(lambda k: k.values == kinds.SIGNS or k is kinds.BISTABLE)[signals]
    are_bits = signals.size > 1 and bool(is_bit.all())
    if Path(text).suffix[1:2].isalpha():
        pattern = _read_state(Path(text), titles)
        pattern = pattern.ravel() if signals.ndim == 1 else pattern
    elif len(text) == signals.size > 1 and not text.strip("01") and (is_bit | is_sign).all():
        pattern = np.array(list(map(int, text)))
    elif are_bits and re.fullmatch("0b[01]+", text):
        return bits_of(np.array(int(text, 2), object), signals.size)
    else:
        numbers = [exact.parse(word) for word in text.strip("[]").split(",")]
        if are_bits and len(numbers) == 1 and isinstance(numbers[0], int) and numbers[0] > 1:
            hint = f"one value goes to every bit; as a number, write 0b{numbers[0]:b}"
            raise MpsimError(f"a bit is 0 or 1, not {text}", hint=hint)
        if takes_a_number(netlist, signals) and numbers == [1]:
            ones = "1" * signals.size if signals.size <= 64 else f"a run of {signals.size:,} ones"
            hint = f"write 0b1 for the number one, or {ones} to set every bit"
            raise MpsimError(f"`{text}` is ambiguous for an input array of bits", hint=hint)
        return numbers if len(numbers) > 1 else numbers[0]
    # A pattern is two-valued, and either way of writing its blanks means the cell's low value.
    if is_sign.all() and np.isin(pattern, [0, 1]).all():
        return 2 * pattern - 1
    if (is_bit & ~netlist.is_input[signals]).all() and np.isin(pattern, [-1, 1]).all():
        return (pattern + 1) // 2
    return pattern


def _read_state(path: Path, meta_titles: object = None) -> Array:
    """Any numbers from a matrix file, or else one pattern in any of a memory's formats.

    `meta_titles` are the titles of the table that a memory was trained on.
    """
    titles = list(map(str, meta_titles)) if isinstance(meta_titles, list) else []
    if path.suffix.lower() == ".npy":
        with located(Place(str(path))):
            return exact.array(read_npy(path))
    if not (holds_pictures(path) or idx.is_idx(path)):
        table = read_table(path, LABEL_COLUMNS, may_be_numbered=True)
        chosen = [k for k in table.named_columns() if not table.is_index(k)]
        own = [table.header[k].casefold() for k in chosen] if table.header else []
        if not table.lines:
            raise MpsimError("this table has no rows", Place(str(path)))
        if len(table.lines) == 1 and len(set(titles)) == len(titles) > 0 and {*titles} <= {*own}:
            return table.numbers([chosen[own.index(title)] for title in titles])
        if set(own).isdisjoint(LABEL_COLUMNS) and not any(map(table.is_text, chosen)):
            numbers = Patterns(table.numbers(chosen), (), place=Place(str(path)), titles=own)
            return numbers.in_order_of(titles if len(table.lines) == 1 else ())
    patterns = read_patterns(path)
    if len(patterns) > 1:
        raise MpsimError(f"`{path}` holds {len(patterns)} patterns, and one is needed")
    return patterns.in_order_of(titles)[0]
