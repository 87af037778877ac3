"""Finds the columns that a trained net needs, and encodes them in the same way as in training."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from mpsim.circuit.cells import sized
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, counted, located, unknown
from mpsim.formats.datasets.categories import Categories, position_of, widths
from mpsim.formats.datasets.columns import Sheet
from mpsim.formats.datasets.patterns import Patterns, holds_pictures, read_patterns
from mpsim.formats.datasets.samples import Samples, samples_in
from mpsim.formats.tables.fields import is_number
from mpsim.formats.tables.frames import as_table
from mpsim.support.files import PathLike


def ports(circuit: Circuit) -> tuple[Array, Array]:
    check_circuit(circuit)
    x, y = circuit.directory.get("x"), circuit.directory.get("y")
    if x is None or y is None or "x" not in {name.partition("[")[0] for name in circuit.inputs}:
        hint = "such a net has inputs `x` and outputs `y`; for a memory, use `recall`"
        raise MpsimError(f"`{circuit.name}` is not a feed-forward net", hint=hint)
    return x, y


def meta_list(circuit: Circuit, key: str) -> list[Any]:
    value = circuit.meta.get(key, [])
    if not isinstance(value, list) or any(isinstance(item, list) for item in value):
        raise MpsimError(f"`meta {key}` must be a list of text or numbers")
    return value


def _titles(circuit: Circuit, key: str) -> list[str]:
    return list(map(str, meta_list(circuit, key)))


def _categories(circuit: Circuit) -> Categories:
    size, words = ports(circuit)[0].size, _titles(circuit, "categories")
    counts = meta_list(circuit, "category_counts")
    if not counts:
        return [[]] * size
    are_whole = all(isinstance(count, int) and count >= 0 for count in counts)
    if not are_whole or sum(counts) != len(words) or len(words) + counts.count(0) != size:
        raise MpsimError("`meta category_counts` does not fit `meta categories` and the inputs")
    rest = iter(words)
    return [list(islice(rest, count)) for count in counts]


def samples_for(circuit: Circuit, data: object, skip_incomplete: bool = False) -> Samples:
    """Converts a file, `Samples`, `Patterns`, a DataFrame or rows to samples for this net."""
    if isinstance(data, str | os.PathLike):
        return read_for(circuit, data, skip_incomplete=skip_incomplete)
    if isinstance(data, Patterns):
        return _pictures_for(circuit, data)
    if isinstance(data, Samples):
        with located(data.place):
            return _recoded(circuit, data)
    if table := as_table(data, series_is_column=len(_categories(circuit)) == 1):
        return _sheet_for(circuit, Sheet(table, table.place), skip_incomplete)
    return Samples.of(data)


def read_for(circuit: Circuit, path: PathLike, *, skip_incomplete: bool = False) -> Samples:
    """Reads the columns that a trained net needs from a file.

    Columns are found by title if both the file and the net have titles, and else by position.

    Args:
        circuit: A net with inputs `x` and outputs `y`.
        path: A table with or without the targets, or pictures.
        skip_incomplete: Leave out the rows that have a missing value.

    Returns:
        The samples, with text columns encoded as they were in training.

    Raises:
        MpsimError: The circuit is not a feed-forward net, or the file does not fit it.
    """
    ports(circuit)
    if holds_pictures(Path(path)):
        return _pictures_for(circuit, read_patterns(path))
    names = [name for name in _titles(circuit, "inputs") if not is_number(name)]
    sheet = Sheet.read(path, names, _titles(circuit, "categories"))
    return _sheet_for(circuit, sheet, skip_incomplete)


def _sheet_for(circuit: Circuit, sheet: Sheet, skip_incomplete: bool) -> Samples:
    categories = _categories(circuit)
    inputs, targets = _columns(circuit, sheet, len(categories))
    return samples_in(sheet, inputs, targets, skip_incomplete, categories)


def _columns(circuit: Circuit, sheet: Sheet, count: int) -> tuple[list[int], list[int]]:
    """Finds the `count` input columns, and the target columns if the table has them."""
    inputs, targets = _titles(circuit, "inputs"), _titles(circuit, "targets")
    outputs = ports(circuit)[1].size
    titles = {title.casefold() for title in sheet.header or ()}
    known = {name.casefold() for name in inputs}
    if titles and known and len(known) == len(inputs) == count:
        given = targets if titles >= {name.casefold() for name in targets} else []
        return list(map(sheet.find, inputs)), list(map(sheet.find, given))

    columns = sheet.columns
    if len(columns) == count:
        return columns, []
    usual = range(count, count + (1 if "classes" in circuit.meta else outputs))
    positions = meta_list(circuit, "target_columns") or list(usual)
    ignored = meta_list(circuit, "ignored_columns")
    if ignored and len(columns) != count + len(positions) + len(ignored):
        message = "without titles, it is unclear which of these columns are the net's inputs"
        hint = "give the inputs alone, or all the columns of training"
        raise MpsimError(message, sheet.place, hint)
    columns = [k for position, k in enumerate(columns) if position not in ignored]
    if len(columns) != count + len(positions) or not set(positions) <= set(range(len(columns))):
        found = counted(len(columns), "column")
        message = f"this table has {found}, and the net has {counted(count, 'input')}"
        hint = f"with targets it would have {count + len(positions)}"
        raise MpsimError(message, sheet.place, hint)
    chosen = [columns[k] for k in positions]
    return [k for k in columns if k not in chosen], chosen


def _recoded(circuit: Circuit, samples: Samples) -> Samples:
    """Reorders the columns and categories of samples that were read without regard to this net."""
    wanted, own = _categories(circuit), samples.categories or [[]] * samples.inputs.shape[1]
    titles = _titles(circuit, "inputs")
    order = _order(titles, samples.input_names) if len(titles) == len(wanted) else None
    if order or (samples.categories and len(own) == len(wanted) and own != wanted):
        order = order or list(range(len(own)))
        blocks = np.split(samples.inputs, np.cumsum(widths(own))[:-1], axis=1)
        coded = [_recoded_column(blocks[k], own[k], w) for k, w in zip(order, wanted, strict=True)]
        samples = replace(samples, inputs=np.hstack(coded))
    targets = _titles(circuit, "targets")
    if samples.targets is not None and len(targets) > 1:
        samples = replace(
            samples,
            targets=samples.targets[:, _order(targets, samples.target_names) or slice(None)],
        )
    return samples


def _order(wanted: list[str], given: Sequence[str]) -> list[int] | None:
    """The position of each wanted title, or None if the columns need no reordering."""
    titles, own = ([title.casefold() for title in side] for side in (wanted, given))
    if not own or own == titles or len(set(titles)) < len(titles):
        return None
    position = {title: k for k, title in enumerate(own)}
    for title in wanted:
        if title.casefold() not in position:
            raise unknown("column", title, given)
    return [position[title] for title in titles]


def _recoded_column(block: Array, own: Sequence[str], wanted: Sequence[str]) -> Array:
    if bool(own) != bool(wanted):
        message = "the net and these samples disagree on which columns hold text"
        raise MpsimError(message, hint="`read_for` reads a table as the net needs it")
    return block @ np.eye(len(wanted))[[position_of(w, wanted) for w in own]] if own else block


def _pictures_for(circuit: Circuit, patterns: Patterns) -> Samples:
    """Labels are used as targets only if they are the net's classes, as file names may not be."""
    if tuple(meta_list(circuit, "shape")) != patterns.shape:
        message = f"this net was not trained on pictures of {sized(patterns.shape)}"
        raise MpsimError(message, patterns.place)
    are_classes = set(patterns.labels or ()) <= set(meta_list(circuit, "classes"))
    return Samples.of_pictures(patterns if are_classes else replace(patterns, labels=None))
