"""Espresso's PLA format, with the types f, fd, fr and fdr."""

from mpsim import limits
from mpsim.circuit.names import flat_names
from mpsim.errors import MpsimError, Place, counted, located, unknown
from mpsim.formats.functions.rows import Row, refuse_contradictions
from mpsim.formats.functions.wires import Port, cube, function_of, lines_of, whole_number
from mpsim.formats.reading import InputFile
from mpsim.functions.function import Function
from mpsim.functions.gates import Gates

_HEADERS = (".i", ".o", ".p", ".ilb", ".ob", ".type")
_IGNORED = (".phase", ".pair", ".model")  # the first two only advise Espresso's minimiser
_TYPES = ("f", "fd", "fr", "fdr")
_SPELLINGS = str.maketrans("243", "-1~", "| \t")

Line = tuple[list[str], Place]


def read_pla(file: InputFile) -> Function:
    headers, lines = _split(file)
    whole = file.place
    inputs = _ports(headers, ".i", ".ilb", "x", whole)
    outputs = _ports(headers, ".o", ".ob", "y", whole)
    words, place = headers.get(".type", (["fd"], whole))
    if (kind := " ".join(words)) not in _TYPES:
        raise unknown("type of PLA", kind, _TYPES, place)
    rows = _rows(lines, len(inputs), len(outputs))
    if ".p" in headers and (promised := _count(headers[".p"])) != len(rows):
        message = f"`.p` promises {counted(promised, 'row')}, and the table has {len(rows):,}"
        raise MpsimError(message, headers[".p"][1], "is the file whole? If so, correct `.p`")
    if "r" in kind:
        refuse_contradictions(rows, [name for name, _ in inputs], [name for name, _ in outputs])

    gates = Gates()
    literals = [gates.input() for _ in inputs]
    values, dont_cares = [], []
    with located(whole):
        cubes = [cube(gates, literals, row.pattern) for row in rows]

        def marked(output: int, mark: str) -> int:
            pairs = zip(cubes, rows, strict=True)
            return gates.any(literal for literal, row in pairs if row.answers[output] == mark)

        for k in range(len(outputs)):
            values.append(marked(k, "1"))
            free = [marked(k, "-")] if "d" in kind else []
            if "r" in kind:
                free.append(gates.or_(values[k], marked(k, "0")) ^ 1)
            dont_cares.append(gates.any(free))
    return function_of(file, gates, inputs, outputs, values, dont_cares)


def _split(file: InputFile) -> tuple[dict[str, Line], list[tuple[str, Place]]]:
    headers: dict[str, Line] = {}
    lines, has_ended = [], False
    for line, place in lines_of(file):
        key, *words = line.split()
        if key in (".e", ".end"):
            has_ended = True
        elif has_ended:
            raise MpsimError("the table goes on after its end mark", place)
        elif not key.startswith("."):
            lines.append(("".join([key, *words]).translate(_SPELLINGS), place))
        elif key in headers:
            raise MpsimError(f"`{key}` is given twice", place, other=headers[key][1])
        elif key in _HEADERS:
            headers[key] = words, place
        elif key not in _IGNORED:
            raise unknown("header", key, _HEADERS, place)
    return headers, lines


def _count(header: Line) -> int:
    return whole_number(" ".join(header[0]), header[1])


def _ports(headers: dict[str, Line], key: str, labels: str, stem: str, whole: Place) -> list[Port]:
    if key not in headers:
        raise MpsimError(f"the header `{key}` is missing", whole._replace(line=1))
    count, place = _count(headers[key]), headers[key][1]
    limits.FUNCTION_PORTS.check(count, place)
    names, named_at = headers.get(labels, (flat_names(stem, (count,)), place))
    if len(names) != count:
        message = f"`{labels}` has {counted(len(names), 'name')}, and `{key}` says {count:,}"
        raise MpsimError(message, named_at, other=place)
    return [(name, named_at) for name in names]


def _rows(lines: list[tuple[str, Place]], inputs: int, outputs: int) -> list[Row]:
    """A long row may take several lines, but it ends where a line ends."""
    rows, text, first = [], "", None
    hint = f"a row has {counted(inputs, 'input')} and {counted(outputs, 'output')}, each 0, 1 or -"
    for line, place in lines:
        text, first = text + line, first or place
        if len(text) > inputs + outputs:
            break
        if len(text) == inputs + outputs:
            if wrong := text[:inputs].strip("01-") or text[inputs:].strip("01-~"):
                raise MpsimError(f"`{wrong[0]}` cannot stand here in a row", first, hint)
            rows.append(Row(text[:inputs], text[inputs:], first))
            text, first = "", None
    if first:
        raise MpsimError("this row has the wrong length", first, hint)
    return rows
