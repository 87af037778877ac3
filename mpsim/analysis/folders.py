"""Checks or tests many files at once. An error in one file does not stop the others."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, Unpack

from mpsim.analysis.checking import Report, check_file
from mpsim.analysis.testing import Outcome, run_tests
from mpsim.errors import MpsimError
from mpsim.formats.catalogue import SOURCE
from mpsim.formats.reading import LoadOptions
from mpsim.support.files import PathLike, files_in

T = TypeVar("T")


@dataclass(frozen=True)
class FileResult(Generic[T]):
    """What `check_files` or `run_test_files` found for one file.

    Attributes:
        file: The path of the file.
        result: The `Report`, or the list of test outcomes. It is None if there is an `error`.
        error: What is wrong with the file, or None.
    """

    file: Path
    result: T | None = None
    error: MpsimError | None = None


def check_files(
    paths: PathLike | Iterable[PathLike],
    params: Mapping[str, object] | None = None,
    *,
    report: Callable[[FileResult[Report]], None] | None = None,
    **options: Unpack[LoadOptions],
) -> list[FileResult[Report]]:
    """Calls `check_file` on each file, and on each `.mp` file in each folder.

    Args:
        paths: A file, a folder, or a list of those. Subfolders are searched too.
        params: As for `check_file`.
        report: Called with the result for each file as soon as it is known.
        **options: How to read the files. See `LoadOptions`.

    Returns:
        For each file, its `Report` or its error.

    Raises:
        MpsimError: There is no file to check.
    """
    wanted = f"{SOURCE.suffixes[0]} files"
    return _for_each(paths, lambda file: check_file(file, params, **options), report, wanted)


def run_test_files(
    paths: PathLike | Iterable[PathLike],
    params: Mapping[str, object] | None = None,
    *,
    report: Callable[[FileResult[list[Outcome]]], None] | None = None,
    **options: Any,
) -> list[FileResult[list[Outcome]]]:
    """Calls `run_tests` on each file, and on each `.mp` file in each folder.

    Args:
        paths: A file, a folder, or a list of those. Subfolders are searched too.
        params: As for `run_tests`.
        report: Called with the result for each file as soon as it is known.
        **options: The other keyword arguments of `run_tests`.

    Returns:
        For each file, the outcomes of its tests or its error.

    Raises:
        MpsimError: There is no test to run.
    """
    return _for_each(paths, lambda file: run_tests(file, params, **options), report, "tests")


def _for_each(
    paths: PathLike | Iterable[PathLike],
    job: Callable[[Path], T],
    report: Callable[[FileResult[T]], None] | None,
    wanted: str,
) -> list[FileResult[T]]:
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    results: list[FileResult[T]] = []
    for file in files_in(paths, SOURCE.suffixes)[0]:
        try:
            results.append(FileResult(file.path, job(file.checked())))
        except MpsimError as error:
            results.append(FileResult(file.path, error=error))
        if report:
            report(results[-1])
    if not any(found.result or found.error for found in results):
        raise MpsimError(f"found no {wanted} in {', '.join(map(str, paths))}")
    return results
