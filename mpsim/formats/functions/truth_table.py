"""Reads a truth table: a header, and then rows of 0, 1 and `-`."""

from collections.abc import Sequence

from mpsim.circuit.names import readings
from mpsim.errors import MpsimError, option, unknown
from mpsim.formats.functions.rows import Row, refuse_contradictions
from mpsim.formats.functions.wires import cube, function_of
from mpsim.formats.reading import InputFile
from mpsim.formats.tables.fields import is_number, number_in
from mpsim.formats.tables.reader import Table, read_table
from mpsim.formats.tables.workbooks import WORKBOOKS
from mpsim.functions.function import Function
from mpsim.functions.gates import Gates
from mpsim.functions.search import InputSearch
from mpsim.proofs.logic.gates import FALSE
from mpsim.support.unicode import composed

_DASHES = "-\u2013\u2014\u2212"  # a spreadsheet or a word processor may replace the hyphen
_BAR = "|"  # between the inputs and the outputs, in the table that mpsim prints


def read_truth_table(file: InputFile) -> Function:
    return TruthTable(file).function()


class TruthTable:
    """The columns of a table, before it is known which of them are outputs.

    Attributes:
        names: the title of each column.
        outputs: the positions of the output columns, if the user or the file has named them.
    """

    def __init__(self, file: InputFile) -> None:
        is_workbook = file.path.suffix.lower() in WORKBOOKS
        text = None if is_workbook else file.text()
        table = read_table(file.path, text=text, marks=[*_DASHES, _BAR])
        if table.header is None:
            hint = "its first line must name the columns, as in `a,b,y`"
            raise MpsimError("this truth table has no header", file.place, hint)
        if not table.lines:
            raise MpsimError("this truth table has no rows", file.place)
        self.file, self._header = file, table.place._replace(line=table.header_line)
        self._table = table
        titles = table.header or []
        chosen = [k for k in table.named_columns() if titles[k] != _BAR]
        self.names = [titles[k] for k in chosen]
        if "" in self.names:
            raise MpsimError(f"column {titles.index('') + 1} has no name", self._header)
        self._columns = [_bits(table, k) for k in chosen]
        self.outputs: list[int] | None = None
        if targets := file.options.get("targets"):
            names = [targets] if isinstance(targets, str) else targets
            self.outputs = sorted({k for name in names for k in self._named(composed(name))})
        elif _BAR in titles:
            self.outputs = [n for n, k in enumerate(chosen) if k > titles.index(_BAR)]

    def _named(self, target: str) -> list[int]:
        """The last column with this title, or else the columns of the array with this name."""
        same = [k for k, name in enumerate(self.names) if name == target]
        elements = [k for k, name in enumerate(self.names) if target in dict(readings(name))]
        if not same and not elements:
            raise unknown("column", target, self.names, self._header)
        return same[-1:] or elements

    def targets_of(self, function: Function) -> list[str] | None:
        """The `targets` with which this table is read as that function, unless none are needed."""
        outputs = function.output_names
        if outputs == self.names[-1:]:
            return None
        return [name if name in self.names else name.rstrip("_") for name in outputs]

    def function(self, outputs: Sequence[int] = ()) -> Function:
        """The outputs are the columns in `self.outputs`, or else these, or else the last one."""
        outs = self.outputs or list(outputs) or [len(self.names) - 1]
        ins = sorted(set(range(len(self.names))) - set(outs))
        rows = [
            Row("".join(bits[k] for k in ins), "".join(bits[k] for k in outs), place)
            for n, bits in enumerate(zip(*self._columns, strict=True))
            for place in [self._table.row_place(n)]
        ]
        try:
            refuse_contradictions(rows, [self.names[k] for k in ins], [self.names[k] for k in outs])
        except MpsimError as error:
            if not self.outputs and not outputs:
                error.hint = f"the output is the last column, unless you give {option('targets')}"
            raise
        gates = Gates()
        literals = [gates.input() for _ in ins]
        cubes = [cube(gates, literals, row.pattern) for row in rows]

        def where(output: int, marks: str) -> int:
            pairs = zip(cubes, rows, strict=True)
            return gates.any(literal for literal, row in pairs if row.answers[output] in marks)

        values = [where(k, "1") for k in range(len(outs))]
        missing = _missing_row(gates, cubes, rows)
        dont_cares = [
            where(k, "01") ^ 1 if missing or "-" in self._columns[column] else FALSE
            for k, column in enumerate(outs)
        ]
        ports = ([(self.names[k], self._header) for k in side] for side in (ins, outs))
        function = function_of(self.file, gates, next(ports), next(ports), values, dont_cares)
        if missing and not self.file.options.get("partial"):
            raise self._missing(function, missing)
        return function

    def _missing(self, function: Function, bits: Sequence[int]) -> MpsimError:
        row = ", ".join(f"{n} = {bit}" for n, bit in zip(function.input_names, bits, strict=True))
        hint = f"{option('partial', True)} allows any output for a missing row"
        if self.outputs is None:
            hint += f"; if some of these are outputs, name all outputs with {option('targets')}"
        return MpsimError(f"the table has no row for {row}", self.file.place, hint)


def _missing_row(gates: Gates, cubes: list[int], rows: list[Row]) -> list[int] | None:
    width, patterns = len(gates.inputs), {row.pattern for row in rows}
    if any("-" in pattern for pattern in patterns):
        return InputSearch(gates).find(gates.any(cubes) ^ 1, "whether this table lacks a row")
    if len(patterns) == 2**width:
        return None
    every = (f"{number:0{width}b}" for number in range(len(patterns) + 1))
    return list(map(int, next(pattern for pattern in every if pattern not in patterns)))


def _bits(table: Table, column: int) -> str:
    """A column as one character for each row."""
    meanings = {}
    for text in dict.fromkeys(table.columns[column]):
        field = text.strip()
        if field and field in _DASHES:
            meanings[text] = "-"
        elif is_number(field) and len(field) < 30 and (number := number_in(field)) in (0, 1):
            meanings[text] = str(int(number))
        else:
            found = f"`{field[:50]}`" if field else "nothing"
            row = table.columns[column].index(text)
            raise table.error(f"expected 0, 1 or -, found {found}", row, column)
    return "".join(map(meanings.__getitem__, table.columns[column]))
