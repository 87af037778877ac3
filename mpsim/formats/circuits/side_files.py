"""The files that are saved beside a circuit: large matrices, and the files that `meta` names.

The name of a matrix file contains a hash of its content. So saving never changes a file that
another circuit uses, or that the earlier version of this circuit needs if saving fails.
"""

import hashlib
import io
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.support.files import accessing, read_bytes, write_bytes


def npy_bytes(values: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, _narrowed(values), allow_pickle=False)
    return stream.getvalue()


def _narrowed(values: Array) -> Array:
    if values.dtype.kind != "i":
        return values
    extreme = max(int(values.max(initial=0)), -1 - int(values.min(initial=0)))
    return values.astype(np.min_scalar_type(-1 - extreme))


class SideFiles:
    def __init__(self, main: Path) -> None:
        self._main = main
        self._contents: dict[str, bytes] = {}

    def dense(self, values: Array) -> str:
        return self._add(self._main.stem, ".npy", npy_bytes(values))

    def sparse(self, values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> str:
        from scipy import sparse

        stream = io.BytesIO()
        matrix = sparse.csr_array((_narrowed(values), (rows, columns)), shape)
        sparse.save_npz(stream, matrix, compressed=False)
        return self._add(self._main.stem, ".npz", stream.getvalue())

    def meta_of(self, circuit: Circuit) -> dict[str, Any]:
        """The circuit's `meta`, with the names that its files will have here."""
        names = {text: self._add_file(Path(text), file) for text, file in circuit.files.items()}

        def renamed(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(renamed, value))
            return names.get(value, value) if isinstance(value, str) else value

        return {key: renamed(value) for key, value in circuit.meta.items()}

    def _add_file(self, name: Path, file: Path | bytes) -> str:
        if isinstance(file, bytes):
            return self._add(self._main.stem, name.suffix, file)
        content = read_bytes(file, limits.SIDE_FILE)
        if not self._is_free(name.name, content):
            return self._add(name.stem, name.suffix, content)
        self._contents[name.name] = content
        return name.name

    def _is_free(self, name: str, content: bytes) -> bool:
        path = self._main.with_name(name)
        # On macOS and Windows, names that differ only in case are the same file.
        taken = [self._main.name, *(n for n, held in self._contents.items() if held != content)]
        if name.casefold() in map(str.casefold, taken):
            return False
        with accessing(path, "write"):
            return not path.is_symlink() and (not path.exists() or _holds(path, content))

    def _add(self, stem: str, suffix: str, content: bytes) -> str:
        name = f"{stem}.{hashlib.sha256(content).hexdigest()[:12]}{suffix}"
        self._contents[name] = content
        return name

    def save(self, main_content: bytes) -> list[Path]:
        """Writes the side files and then the main file.

        If that fails, removes the new side files.
        """
        paths, added = [self._main.with_name(name) for name in self._contents], []
        try:
            for path, content in zip(paths, self._contents.values(), strict=True):
                if not _holds(path, content):
                    with accessing(path, "write"):
                        added += [] if path.exists() else [path]
                    write_bytes(path, content)
            write_bytes(self._main, main_content)
        except BaseException:
            if not _holds(self._main, main_content):
                for path in added:
                    path.unlink(missing_ok=True)
            raise
        return paths


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return (
            path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
        )
    return False
