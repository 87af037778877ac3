"""numba's cache of compiled code, made to survive an upgrade, a bad disk and a second process.

It builds on numba's private classes, so any failure here only means that the code is compiled
again. Importing this module imports numba.
"""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


@cache
def _source_hash() -> str:
    """numba watches a kernel's own file, but not the functions and constants that it imports."""
    package = Path(__file__).parents[1]
    shared = [
        package / "support/jit.py",
        package / "support/jit_linking.py",
        package / "circuit/kinds.py",
        *package.glob("engines/**/*.py"),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(shared))).hexdigest()


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    """An entry says what it is, because numba writes the index first and takes no lock."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._version = f"{self._version} {_source_hash()}"  # type: ignore[has-type]

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._label(key), data))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            label, data = super().load(key)
            return data if label == self._label(key) else None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}

    def _label(self, key: Any) -> object:
        return self._version, self._source_stamp, key


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Otherwise numba would use files of its own, and load code from an earlier version.
        if not isinstance(self._cache_file, IndexDataCacheFile):  # type: ignore[has-type]
            raise TypeError("numba keeps its cache in another way")
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, *arguments: Any, **keywords: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(*arguments, **keywords)

    def save_overload(self, *arguments: Any, **keywords: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments, **keywords)


def enable_caching(dispatcher: Any) -> None:
    dispatcher._cache = _Cache(dispatcher.py_func)


def is_cached(dispatcher: Any) -> bool:
    return bool(dispatcher._cache._cache_file._load_index())


def adds_up_to(total: float, seconds: float, dispatcher: Any) -> bool:
    """Adds the seconds to a sum beside the dispatcher's cache, which ends on reaching `total`."""
    path = Path(dispatcher._cache.cache_path, f"{dispatcher.__module__}.seconds")
    with suppress(OSError, ValueError):
        seconds += float(path.read_bytes())
    if is_reached := not seconds < total:
        seconds = 0
    path.write_bytes(b"%f" % seconds)
    return is_reached
