"""A pandas DataFrame or Series as a stimulus. pandas is optional, so it is never imported here."""

import sys
from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, located


def is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def by_label(given: Any) -> dict[str, Any]:
    """The columns of a DataFrame, or the entries of a Series."""
    found = {}
    for label, values in given.items():
        if str(label) in found:
            raise MpsimError(f"`{label}` is given twice")
        found[str(label)] = _plain(values) if is_pandas(values) else values
    return found


def stimulus_of(given: Any, netlist: Netlist, tick: int, is_batch: bool) -> dict[str, Any]:
    """The values of each input, for a run that starts at `tick`.

    The ticks and the outputs, which a recorded trace also has, are left out.
    """
    if given.ndim == 1:
        if given.name is None:
            raise MpsimError("this Series has no name", hint='name its input: {"s": series}')
        given = given.to_frame()
    directory, columns = netlist.directory, {}
    streams = _streams(given.index, is_batch)
    ticks = [given.index.get_level_values(-1)] if is_batch or given.index.name == "tick" else []
    with located(None, "the DataFrame"):
        for name, values in by_label(given).items():
            signals = directory.get(name)
            is_input = signals is not None and netlist.is_input[signals].all()
            if signals is None and name in ("tick", "tick_"):
                ticks.append(values)
            elif is_input or name not in directory.outputs.names:
                columns[name] = values
        if not columns:
            raise MpsimError("no column names an input")
        for numbers in ticks:
            _check_ticks(np.asarray(numbers).reshape(streams, -1), 0 if is_batch else tick)
    if not is_batch:
        return columns
    length = len(given) // streams
    return {
        name: [values[k * length : (k + 1) * length] for k in range(streams)]
        for name, values in columns.items()
    }


def values_of(given: Any, netlist: Netlist, signals: Array) -> Any:
    """The values of one input. Columns that have the names of its elements go by those names."""
    if given.ndim == 2:
        found = [netlist.directory.get(str(title)) for title in given.columns]
        named = [int(s) if s is not None and not s.ndim else -1 for s in found]
        if np.isin(named, signals).any():
            if sorted(named) != sorted(signals.flat):
                raise MpsimError("some columns name its elements, so each element needs one column")
            given = given.iloc[:, np.argsort(named)[np.argsort(np.argsort(signals.ravel()))]]
    return _plain(given)


def _plain(given: Any) -> Any:
    if (missing := given.isna().to_numpy()).any():
        row = given.index[np.argwhere(missing)[0, 0]]
        column = given.name if given.ndim == 1 else given.columns[np.argwhere(missing)[0, 1]]
        where = "" if column is None else f" of the column `{column}`"
        raise MpsimError(f"a value is missing in row {row}{where}")
    values = given.to_numpy()
    return values.tolist() if values.dtype == object else values


def _streams(index: Any, is_batch: bool) -> int:
    if index.nlevels != 1 + is_batch:
        hint = "`run` takes a row for each tick, and `run_batch` an index of stream and tick"
        raise MpsimError("the index of this DataFrame does not fit", hint=hint)
    if not is_batch:
        return 1
    codes, labels = index.get_level_values(0).factorize()
    count = max(len(labels), 1)
    if not np.array_equal(codes, np.arange(count).repeat(len(codes) // count)):
        raise MpsimError("each stream needs the same number of rows, one after the other")
    return count


def _check_ticks(ticks: Array, now: int) -> None:
    """`ticks` has a row for each stream. They count from 0, or from the simulator's next tick."""
    first = now if ticks.size and ticks[0, 0] == now else 0
    wanted = first + np.arange(ticks.shape[1])
    for stream, row in np.argwhere(ticks != wanted)[:1]:
        hint = "a stimulus has a row for every tick, in order"
        raise MpsimError(f"expected tick {wanted[row]}, found {ticks[stream, row]}", hint=hint)
