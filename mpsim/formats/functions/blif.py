"""The Berkeley Logic Interchange Format: one flat model of `.names` tables, and its `.exdc`."""

from collections.abc import Iterator
from functools import partial

from mpsim.errors import MpsimError, Place, counted, unknown
from mpsim.formats.functions.wires import Port, Wires, cube, function_of, latch_error, lines_of
from mpsim.formats.reading import InputFile
from mpsim.functions.function import Function
from mpsim.functions.gates import Gates
from mpsim.proofs.logic.gates import FALSE

_COMMANDS = (".model", ".inputs", ".outputs", ".names", ".exdc", ".end")
# These give timing, area and labels, and do not change the function.
_IGNORED = (
    *(".area", ".delay", ".wire", ".input_", ".output_", ".default_", ".max_input_load"),
    *(".attr", ".cname", ".param", ".clock", ".cycle"),
)

Row = tuple[str, str]  # a pattern of the sources, and the value


def read_blif(file: InputFile) -> Function:
    gates, main, free = Gates(), Wires(), Wires()
    wires = main
    inputs: list[Port] = []
    outputs: list[Port] = []
    rows: list[Row] | None = None
    width, has_ended = 0, False
    for (key, *words), place in _statements(file):
        if key == ".model" and (inputs or outputs):
            break  # later models are only parts, and the first has used none
        if has_ended:
            raise MpsimError("the model goes on after `.end`", place)
        if not key.startswith("."):
            if rows is None:
                raise MpsimError("this row has no `.names` before it", place)
            rows.append(_row([key, *words], width, rows, place))
            continue
        rows = None
        if key == ".names" and words:
            rows, width = [], len(words) - 1
            wires.drive(words[-1], words[:-1], partial(_table, gates, rows), place)
        elif key == ".inputs" and wires is main:
            for name in words:
                inputs.append((name, place))
                main.fix(name, literal := gates.input(), place)
                free.fix(name, literal, place)
        elif key == ".outputs" and wires is main:
            outputs += [(name, place) for name in words]
        elif key == ".exdc":
            wires = free
        else:
            _check_other(key, words, place)
            has_ended = key == ".end"
    values = main.literals(outputs)
    input_names = {name for name, _ in inputs}
    listed = [port for port in outputs if port[0] in free.drivers and port[0] not in input_names]
    found = dict(zip((name for name, _ in listed), free.literals(listed), strict=True))
    dont_cares = [found.get(name, FALSE) for name, _ in outputs]
    return function_of(file, gates, inputs, outputs, values, dont_cares)


def _statements(file: InputFile) -> Iterator[tuple[list[str], Place]]:
    """A line that ends with a backslash continues on the next."""
    words: list[str] = []
    first = None
    for line, place in lines_of(file):
        words += line.removesuffix("\\").split()
        first = first or place
        if not line.endswith("\\"):
            yield words, first
            words, first = [], None
    if first:
        raise MpsimError("the file ends in the middle of this statement", first)


def _check_other(key: str, words: list[str], place: Place) -> None:
    if key in (".latch", ".mlatch"):
        raise latch_error(words[1] if key == ".latch" and len(words) > 1 else key, place)
    if key in (".subckt", ".gate", ".search"):
        hint = "flatten the design into `.names` tables first"
        raise MpsimError(f"`{' '.join([key, *words[:1]])}` refers to another model", place, hint)
    if key == ".names":
        raise MpsimError("`.names` needs the name of a wire", place)
    if key not in _COMMANDS and not key.startswith(_IGNORED):
        raise unknown("command", key, _COMMANDS, place)


def _row(words: list[str], width: int, earlier: list[Row], place: Place) -> Row:
    pattern, value = "".join(words[:-1]), words[-1]
    if len(pattern) != width or pattern.strip("01-") or value not in ("0", "1"):
        hint = f"a row has {counted(width, 'character')}, each 0, 1 or -, then a space and 0 or 1"
        raise MpsimError("this row does not fit its `.names`", place, hint)
    if earlier and earlier[0][1] != value:
        hint = "a table lists either the rows that give 1 or the rows that give 0"
        raise MpsimError("this row gives another value than the rows before it", place, hint)
    return pattern, value


def _table(gates: Gates, rows: list[Row], sources: list[int]) -> int:
    listed = gates.any(cube(gates, sources, pattern) for pattern, _ in rows)
    return listed ^ (bool(rows) and rows[0][1] == "0")
