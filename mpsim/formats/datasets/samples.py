"""Samples for the learners. Inputs are numbers or text, and targets are numbers or classes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, Place, counted, option
from mpsim.formats.datasets.categories import Categories
from mpsim.formats.datasets.column_roles import Roles
from mpsim.formats.datasets.columns import Sheet
from mpsim.formats.datasets.patterns import Patterns, holds_pictures, read_patterns
from mpsim.formats.tables.frames import as_table, frame_table, titles_of
from mpsim.formats.tables.reader import INDEX_TITLES
from mpsim.signals.frames import is_pandas
from mpsim.support.blas import one_blas_thread
from mpsim.support.unicode import composed


@dataclass(frozen=True)
class Samples:
    """Inputs for a feed-forward net, with or without targets. `len(samples)` is their number.

    Attributes:
        inputs: An array of floats, with a row for each sample. Text columns are one-hot encoded.
        targets: An array of floats with a column for each target, one column of text, or None.
        input_names: The titles of the input columns, if the table has a header.
        target_names: The titles of the target columns.
        target_columns: The positions of the targets among the columns that were used, from 0.
        place: The file that the samples were read from, or None.
        ignored_columns: The positions of the unused columns among all columns, from 0.
        shape: The shape of one sample, if the samples are pictures.
        categories: The categories of each input column, if any input column holds text.
        skipped: The number of rows that were left out because of a missing value.
        ambiguity: The error that training raises if it treats the targets as classes, or None. It
            is set when the default choice of columns looks wrong for classes.
    """

    inputs: Array
    targets: Array | None = None
    input_names: Sequence[str] = ()
    target_names: Sequence[str] = ()
    target_columns: Sequence[int] = ()
    place: Place | None = None
    ignored_columns: Sequence[int] = ()
    shape: Shape = ()
    categories: Categories = ()
    skipped: int = 0
    ambiguity: MpsimError | None = field(default=None, compare=False)

    @staticmethod
    def of_pictures(patterns: Patterns) -> "Samples":
        """Makes samples from pictures.

        Args:
            patterns: The pictures. Their labels become the classes.

        Returns:
            Samples with an input for each pixel, which is +1 for black and -1 for white.
        """
        targets = None if patterns.labels is None else np.array(patterns.labels)[:, None]
        inputs = patterns.values.astype(np.float64)
        return Samples(inputs, targets, place=patterns.place, shape=patterns.shape)

    @staticmethod
    def of(inputs: object, targets: object = None) -> "Samples":
        """Makes samples from data in memory.

        For example, `Samples.of([[0, 1], [1, 1]], ["no", "yes"])`.

        Args:
            inputs: A list of rows, an array, a DataFrame or a Series.
            targets: A number, a row of numbers or a class label for each sample.

        Returns:
            The samples.

        Raises:
            MpsimError: A value is missing or not valid, or the targets do not match the inputs.
        """
        if table := as_table(inputs, series_is_column=True):
            sheet = Sheet(table, table.place)
            samples = samples_in(sheet, _without_ids(sheet, sheet.columns), [])
        else:
            samples = Samples(_floats(inputs))
        if samples.inputs.ndim != 2 or not samples.inputs.size:
            raise MpsimError("the inputs must be a table with a row for each sample")
        if targets is None:
            return samples
        if np.shape(np.asarray(targets))[:1] != (len(samples),):
            raise MpsimError(
                f"there must be a target for each of {counted(len(samples), 'sample')}"
            )
        names = []
        if is_pandas(targets):
            _check_frame_of_targets(inputs, targets)
            names = titles_of(targets)
        wanted = _target_values(targets).reshape(len(samples), -1)
        first = len(samples.categories) or samples.inputs.shape[1]
        columns = range(first, first + wanted.shape[1])
        return replace(samples, targets=wanted, target_names=names, target_columns=columns)

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Array) -> "Samples":
        """Selects some of the samples.

        Args:
            rows: Their positions, from 0.

        Returns:
            The selected samples.
        """
        targets = None if self.targets is None else self.targets[rows]
        return replace(self, inputs=self.inputs[rows], targets=targets)


def _floats(values: object) -> Array:
    """Converts to floats. A finite float array is not copied; a dot product checks it quickly."""
    if isinstance(values, np.ndarray) and values.dtype == np.float64:
        with one_blas_thread():
            if np.vdot(values, values) < 1e300:
                return values
    return exact.array(values).astype(np.float64)


def _target_values(targets: object) -> Array:
    wanted = np.asarray(targets)
    if wanted.dtype.kind != "U" and not isinstance(wanted.flat[0], str):
        return _floats(wanted)
    for k, label in enumerate(np.array(targets, object).flat):
        if label is None or (isinstance(label, float) and np.isnan(label)):
            raise MpsimError(f"target {k + 1} is missing")
    return np.array([composed(str(label)) for label in wanted.flat])


def _check_frame_of_targets(inputs: Any, targets: Any) -> None:
    if (gaps := np.argwhere(np.asarray(targets.isna()))).size:
        raise MpsimError(
            f"target {gaps[0][0] + 1} is missing", hint="`dropna` leaves out such rows"
        )
    is_other_order = is_pandas(inputs) and not inputs.index.equals(targets.index)
    if is_other_order and set(inputs.index) == set(targets.index):
        message = "the inputs and the targets have the same index in different orders"
        hint = "give `targets.loc[inputs.index]`, or `targets.to_numpy()` to pair them by position"
        raise MpsimError(message, hint=hint)


def _without_ids(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    return [k for k in columns if sheet.title(k).casefold() not in INDEX_TITLES]


def samples_in(
    sheet: Sheet,
    inputs: Sequence[int],
    targets: Sequence[int],
    skip_incomplete: bool = False,
    categories: Categories | None = None,
) -> Samples:
    """`categories` are those of a trained net. Without them, they are collected from the data."""
    if not inputs:
        hint = f"a column titled `id` or `index` is an input only if {option('inputs')} names it"
        has_ids = _without_ids(sheet, sheet.columns) != sheet.columns
        raise MpsimError("no column is left for the inputs", sheet.place, hint if has_ids else None)
    kept = sorted([*inputs, *targets])
    whole = sheet.complete(kept, skip_incomplete)
    categories = whole.categories(inputs) if categories is None else categories
    return Samples(
        whole.inputs(inputs, categories),
        whole.targets(targets) if targets else None,
        [sheet.header[k] for k in inputs] if sheet.header else (),
        [sheet.header[k] for k in targets] if sheet.header else (),
        [kept.index(k) for k in targets],
        sheet.place,
        [position for position, k in enumerate(sheet.columns) if k not in kept],
        categories=categories if any(categories) else (),
        skipped=len(sheet) - len(whole),
    )


def read_samples(
    path: Any,
    targets: Sequence[str] = (),
    ignore: Sequence[str] = (),
    *,
    inputs: Sequence[str] = (),
    skip_incomplete: bool = False,
) -> Samples:
    """Reads samples from a file or a DataFrame.

    A column is named by its title, or by its number from 1. `"3-5"` names a range of columns.

    Args:
        path: A table, a `.npy` file, an IDX file, labelled pictures, or a DataFrame.
        targets: The target columns. The default is the last column.
        ignore: Columns to leave out.
        inputs: The input columns. The default is all other columns, except `id` or `index`.
        skip_incomplete: Leave out the rows that have a missing value, instead of refusing them.

    Returns:
        The samples.

    Raises:
        MpsimError: The file cannot be read, a column is unknown, a value is missing or not valid,
            or it is not clear which column is the target.
    """
    if is_pandas(path):
        table = frame_table(path)
        sheet = Sheet(table, table.place)
    elif not isinstance(path, str | os.PathLike):
        raise MpsimError("columns and rows can be chosen only from a file or a DataFrame")
    elif holds_pictures(Path(path)):
        if targets or ignore or inputs:
            message = "pictures have no columns; their labels are the classes"
            raise MpsimError(message, Place(os.fspath(path)))
        return Samples.of_pictures(read_patterns(path))
    else:
        sheet = Sheet.read(path)
    unused, named, chosen = (
        sheet.find_all([names] if isinstance(names, str) else names)
        for names in (ignore, inputs, targets)
    )
    free = [k for k in _without_ids(sheet, sheet.columns) if k not in {*unused, *named}]
    chosen = chosen or free[-1:]
    if not chosen and named:
        raise MpsimError("no column is left for the target", sheet.place)
    given = [k for k in sorted(named) or free if k not in chosen and k not in unused]
    samples = samples_in(sheet, given, chosen, skip_incomplete)
    if named or samples.targets is None:
        return samples

    roles = Roles(sheet, given, samples.categories or [[]] * len(given), samples.inputs)
    ambiguity = roles.row_number_input()
    if not targets:
        roles.check_target(chosen[0], samples.targets[:, 0])
        ambiguity = roles.too_many_classes(chosen[0], samples.targets[:, 0]) or ambiguity
    return replace(samples, ambiguity=ambiguity)
