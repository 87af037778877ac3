"""Reads matrices from `.npy` files, sparse `.npz` files and tables. Pickles are never loaded."""

import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, located
from mpsim.formats.tables.reader import read_table
from mpsim.support.files import accessing

_WIDEST_ENTRY = 16  # bytes


def read_matrix(path: Path) -> Any:
    """A NumPy array, or a SciPy sparse one."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return read_npy(path)
    if suffix == ".npz":
        return _read_sparse(path)
    table = read_table(path)
    return table.numbers([k for k in table.named_columns() if k or not table.is_index(k)])


@contextmanager
def _reading(path: Path, what: str) -> Iterator[None]:
    with accessing(path), located(None, f"`{path.name}`"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python's, about a header that it cannot parse
        try:
            yield
        except (MpsimError, OSError, MemoryError):
            raise
        except Exception as error:  # NumPy, SciPy and zipfile report damage in a dozen ways
            raise MpsimError(f"this is not {what} ({error})") from None


def _check_size(stream: IO[bytes]) -> None:
    """Checks the size in the header, before any memory is allocated."""
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    limits.ENTRIES.check(max(1, math.prod(shape), *shape) * -(-dtype.itemsize // _WIDEST_ENTRY))


def read_npy(path: Path) -> Array:
    with _reading(path, "a NumPy array of numbers"), path.open("rb") as stream:
        _check_size(stream)
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)


def _read_sparse(path: Path) -> Any:
    from scipy import sparse

    with _reading(path, "a matrix that scipy.sparse.save_npz wrote"):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                with archive.open(member) as stream:
                    _check_size(stream)
        matrix = sparse.load_npz(path)
        if hasattr(matrix, "check_format"):  # SciPy's routines trust the indices
            matrix.check_format(full_check=True)
        return matrix
