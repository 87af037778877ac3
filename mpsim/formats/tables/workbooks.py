"""Reads an Excel workbook as rows of text. Only one of its sheets may have content."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from mpsim import limits
from mpsim.errors import MpsimError, Place
from mpsim.formats.tables.headers import Row
from mpsim.support.files import read_bytes
from mpsim.support.unicode import composed

_READABLE = (".xlsx", ".xlsm")
WORKBOOKS = (*_READABLE, ".xls", ".xlsb", ".ods", ".numbers")


def read_workbook(path: Path) -> list[Row]:
    """The rows that are not empty, padded to the same length."""
    place = Place(str(path))
    if path.suffix.lower() not in _READABLE:
        message = f"a {path.suffix} workbook cannot be read"
        raise MpsimError(message, place, "save it as .xlsx or as CSV")
    content = read_bytes(path, limits.WORKBOOK)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.WORKBOOK.check(sum(member.file_size for member in archive.infolist()), place)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl's, about styles and extensions
            rows = _filled_rows(content, place)
    except (MpsimError, MemoryError):
        raise
    except Exception:  # openpyxl, zipfile and the XML parser report damage in a dozen ways
        message = "this workbook is damaged, has a password, or is not an .xlsx file"
        raise MpsimError(message, place) from None
    width = max((len(fields) for _, fields in rows), default=0)
    limits.ENTRIES.check(width * len(rows), place)
    return [(line, fields + [""] * (width - len(fields))) for line, fields in rows]


def _filled_rows(content: bytes, place: Place) -> list[Row]:
    rows: list[Row] = []
    first_sheet = None
    results, last_result = _rows(content, place, results=True), (None, 0, ())
    for sheet, line, cells in _rows(content, place, results=False):
        # openpyxl gives either the formulas or their results, so a formula needs a second reading.
        if formulas := [k for k, cell in enumerate(cells) if cell.data_type == "f"]:
            while last_result[:2] != (sheet, line):
                last_result = next(results)
            cells = last_result[2]
        for cell in (cells[k] for k in formulas):
            if cell.value is None and cell.data_type == "n":
                message = f"the formula in {cell.coordinate} has no saved result"
                hint = "open the workbook in a spreadsheet program, and save it again"
                raise MpsimError(message, place._replace(line=line), hint)
        fields = ["" if cell.value is None else composed(str(cell.value)) for cell in cells]
        if "".join(fields).strip():
            if first_sheet not in (None, sheet):
                message = (
                    f"this workbook is ambiguous: `{first_sheet}` and `{sheet}` are both filled"
                )
                raise MpsimError(
                    message, place, "save the sheet that you mean as a file of its own"
                )
            first_sheet = sheet
            rows.append((line, fields))
    return rows


def _rows(content: bytes, place: Place, results: bool) -> Iterator[tuple[Any, int, Any]]:
    """The sheet's name, the number and the cells of each row."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=results, keep_links=False)
    count = 0
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            for line, cells in enumerate(sheet.iter_rows(), 1):
                count += max(len(cells), 1)
                limits.WORKBOOK_CELLS.check(count, place)
                yield sheet.title, line, cells
