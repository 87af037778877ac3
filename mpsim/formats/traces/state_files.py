"""The values of an array of cells from a file, as `--init` and `--stuck` take them."""

from pathlib import Path

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place, located
from mpsim.formats.datasets import idx
from mpsim.formats.datasets.patterns import LABEL_COLUMNS, Patterns, holds_pictures, read_patterns
from mpsim.formats.tables.matrices import read_npy
from mpsim.formats.tables.reader import read_table


def read_state(path: Path, meta_titles: object = None) -> Array:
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
