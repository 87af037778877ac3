"""Converts DataFrames, Series and rows with text to tables, without importing pandas."""

from typing import Any

import numpy as np

from mpsim.errors import MpsimError, Place
from mpsim.formats.tables.reader import Table
from mpsim.signals.frames import is_pandas
from mpsim.support.unicode import composed


def titles_of(data: Any) -> list[str]:
    """A DataFrame's column titles or a Series' name. The default 0, 1, 2, ... do not count."""
    titles = list(data.columns) if data.ndim == 2 else [data.name]
    if titles in ([None], list(range(len(titles)))):
        return []
    return [composed(str(title)).strip() for title in titles]


def frame_table(data: Any, series_is_column: bool = False) -> Table:
    """A Series whose index is text is always a row, as `frame.iloc[0]` is."""
    if data.ndim == 1:
        is_column = series_is_column and not any(isinstance(key, str) for key in data.index)
        data = data.to_frame() if is_column else data.to_frame().T
    columns = []
    for k in range(data.shape[1]):
        codes, values = data.iloc[:, k].factorize()
        texts = [*(composed(str(value)) for value in values), ""]  # a missing value has the code -1
        columns.append(list(map(texts.__getitem__, codes.tolist())))
    rows = range(1, len(data) + 1)
    return Table(Place("<data frame>"), "\t", titles_of(data) or None, 0, columns, rows)


def as_table(data: object, series_is_column: bool = False) -> Table | None:
    """Converts a DataFrame, a Series or rows with text. Returns None for plain numbers."""
    if is_pandas(data):
        return frame_table(data, series_is_column)
    if isinstance(data, np.ndarray) and data.dtype.kind not in "UO":
        return None
    try:
        rows = np.array(data, object)
    except ValueError:
        raise MpsimError("the rows of this list differ in length") from None
    if rows.ndim != 2 or not any(isinstance(value, str) for value in rows.flat):
        return None
    columns = [["" if v is None else composed(str(v)) for v in column] for column in rows.T]
    return Table(Place("<rows>"), "\t", None, 0, columns, range(1, len(rows) + 1))
