"""Matrix files: NumPy's `.npy`, SciPy's sparse `.npz`, and tables. Nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place, located
from mpsim.files import accessing
from mpsim.formats.tables import read_table

TABLES = (".csv", ".tsv", ".txt")
# A sparse entry takes at most a value and two indices.
_MOST_UNPACKED = limits.Limit(limits.ENTRIES.most * 24 + 2**20, "bytes in an archive")


def read_matrix(path: Path) -> Any:
    """A NumPy array, or a SciPy sparse one."""
    suffix = path.suffix.lower()
    if suffix in TABLES:
        table = read_table(path)
        return table.numbers(table.named_columns())
    if suffix == ".npy":
        return read_npy(path)
    if suffix == ".npz":
        return _read_sparse(path)
    raise MpsimError(f"`{path.name}` is not a matrix file", hint="those end in .npy, .npz or .csv")


@contextmanager
def _reading(path: Path, what: str) -> Iterator[None]:
    faults = (ValueError, TypeError, KeyError, EOFError, SyntaxError, OverflowError, RuntimeError)
    with accessing(path), located(None, f"`{path.name}`"):
        try:
            yield
        except (*faults, AttributeError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise MpsimError(f"this is not {what} ({error})") from None


def read_npy(path: Path) -> Array:
    with _reading(path, "a NumPy array of numbers"):
        # Mapping tells the size before any memory is taken.
        mapped = np.lib.format.open_memmap(path, mode="r")
        limits.ENTRIES.check(mapped.size, Place(str(path)))
        return np.array(mapped)


def _read_sparse(path: Path) -> Any:
    from scipy import sparse

    with _reading(path, "a matrix that scipy.sparse.save_npz wrote"):
        with zipfile.ZipFile(path) as archive:
            _MOST_UNPACKED.check(sum(member.file_size for member in archive.infolist()))
        matrix = sparse.load_npz(path)
        if hasattr(matrix, "check_format"):  # SciPy's routines trust the indices
            matrix.check_format(full_check=True)
        return matrix
