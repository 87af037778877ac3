"""KISS2, the Mealy tables of the LGSynth'91 benchmarks, as SIS reads them."""

from collections.abc import Iterator

from mpsim import limits
from mpsim.circuit.names import check_name, flat_names
from mpsim.errors import MpsimError, Place, counted, located, unknown
from mpsim.formats.reading import InputFile
from mpsim.machines.guards import is_pattern
from mpsim.machines.machine import Machine, Transition

_ANY = "*"
_WILDCARDS = (_ANY, "ANY")
_HEADERS = (".i", ".o", ".p", ".s", ".r")
_IGNORED = (".ilb", ".ob", ".model", ".start_kiss", ".inputs", ".outputs", ".code", ".type")
_ENDS = (".e", ".end", ".end_kiss")

Line = tuple[list[str], Place]


def read_kiss2(file: InputFile) -> Machine:
    headers, lines = _split(file.text(), str(file.path))
    whole = file.place
    inputs, outputs = (_count(headers, key, whole) for key in (".i", ".o"))
    if not lines:
        raise MpsimError("this table has no rows", whole)
    if ".p" in headers and (promised := _count(headers, ".p", whole)) != len(lines):
        message = f"`.p` promises {counted(promised, 'row')}, and the table has {len(lines):,}"
        hint = "is the file whole? If so, correct or remove `.p`"
        raise MpsimError(message, headers[".p"][1], hint)

    rows = list(_rows(lines, inputs, outputs))
    named = (state for row in rows for state in (row.source, row.target))
    states = [state for state in dict.fromkeys(named) if state not in (_ANY, None)]
    starts = states[:1]  # as in SIS: after a first row `* reset`, that is `reset`
    if ".r" in headers and headers[".r"][0][0] not in _WILDCARDS:
        starts, place = headers[".r"]
        if starts[0] not in states:
            raise unknown("state", starts[0], map(str, states), place)
    limits.TRANSITIONS.check(sum(len(states) if row.source == _ANY else 1 for row in rows), whole)
    transitions = [
        row._replace(source=str(state), cell=_shared(row))
        for row in rows
        for state in (states if row.source == _ANY else [row.source])
    ]
    return Machine(
        name=file.name,
        states=list(map(str, states)),
        starts=list(map(str, starts)),
        transitions=transitions,
        inputs={"x": (inputs,)} if inputs else {},
        outputs={"y": (outputs,)} if outputs else {},
        place=whole,
    )


def _shared(row: Transition) -> str | None:
    return f"c_any_{(row.guard or '').replace('-', 'x')}" if row.source == _ANY else None


def _split(text: str, file: str) -> tuple[dict[str, Line], list[Line]]:
    headers: dict[str, Line] = {}
    rows: list[Line] = []
    ended = False
    for number, line in enumerate(text.split("\n"), 1):
        words, place = line.partition("#")[0].split(), Place(file, number, text=text)
        key = words[0].lower() if words else None
        if key is None or key in _IGNORED:
            continue
        if key in _ENDS:
            ended = True
        elif ended:
            raise MpsimError("the table goes on after its end mark", place)
        elif not key.startswith("."):
            rows.append((words, place))
        elif key not in _HEADERS:
            raise unknown("header", key, _HEADERS, place)
        elif key in headers:
            raise MpsimError(f"`{key}` is given twice", place, other=headers[key][1])
        elif len(words) != 2:
            raise MpsimError(f"`{key}` takes one value", place)
        else:
            headers[key] = words[1:], place
    return headers, rows


def _count(headers: dict[str, Line], key: str, whole: Place) -> int:
    if key not in headers:
        raise MpsimError(f"the header `{key}` is missing", whole._replace(line=1))
    (text,), place = headers[key]
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise MpsimError(f"`{key}` takes a whole number, not `{text}`", place)
    limits.CELLS.check(int(text), place)
    return int(text)


def _rows(lines: list[Line], inputs: int, outputs: int) -> Iterator[Transition]:
    names: list[str] = []
    for words, place in lines:
        fields = [""] * (not inputs) + words + [""] * (not outputs)
        if len(fields) != 4:
            hint = "a row is: input pattern, state, next state, output pattern"
            raise MpsimError(f"this row has {counted(len(words), 'field')}", place, hint)
        guard, source, target, answer = fields
        for pattern, width, key in ((guard, inputs, ".i"), (answer, outputs, ".o")):
            if not is_pattern(pattern, width):
                hint = f"`{key}` asks for {counted(width, 'character')}, each 0, 1 or -"
                raise MpsimError(f"`{pattern}` is not a pattern of this table", place, hint)
        with located(place):
            check_name(source + target)
        names = names or flat_names("y", (outputs,))
        emits, unspecified = (
            frozenset(name for name, bit in zip(names, answer, strict=True) if bit == wanted)
            for wanted in "1-"
        )
        next_state = None if target in _WILDCARDS else target
        source = _ANY if source in _WILDCARDS else source
        yield Transition(source, guard or None, next_state, emits, unspecified, place)
