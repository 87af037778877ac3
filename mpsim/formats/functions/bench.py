"""The bench format of the ISCAS benchmarks: `INPUT(a)`, `OUTPUT(y)` and `y = NAND(a, b)`."""

import re
from functools import partial

from mpsim.errors import MpsimError, Place, counted, unknown
from mpsim.formats.functions.wires import Port, Wires, function_of, latch_error, lines_of
from mpsim.formats.reading import InputFile
from mpsim.functions.function import Function
from mpsim.functions.gates import Gates
from mpsim.proofs.logic.gates import FALSE, TRUE

_NAME = r"[^\s(),=]++"
_PORT = re.compile(rf"(INPUT|OUTPUT)\s*+\(\s*+({_NAME})\s*+\)", re.IGNORECASE)
_GATE = re.compile(
    rf"({_NAME})\s*+=\s*+(\w++)\s*+(?:\(\s*+({_NAME}(?:\s*+,\s*+{_NAME})*+)?\s*+\))?"
)
# For each kind: how it joins its sources, whether it negates, and its number of sources if fixed.
_KINDS = {
    "AND": (Gates.all, FALSE, None),
    "NAND": (Gates.all, TRUE, None),
    "OR": (Gates.any, FALSE, None),
    "NOR": (Gates.any, TRUE, None),
    "XOR": (Gates.parity, FALSE, None),
    "XNOR": (Gates.parity, TRUE, None),
    "NOT": (Gates.all, TRUE, 1),
    "BUF": (Gates.all, FALSE, 1),
    "BUFF": (Gates.all, FALSE, 1),
    "VDD": (Gates.all, FALSE, 0),
    "GND": (Gates.all, TRUE, 0),
}


def read_bench(file: InputFile) -> Function:
    gates, wires = Gates(), Wires()
    inputs: list[Port] = []
    outputs: list[Port] = []
    for line, place in lines_of(file):
        if port := _PORT.fullmatch(line):
            if port[1].upper() == "OUTPUT":
                outputs.append((port[2], place))
            else:
                inputs.append((port[2], place))
                wires.fix(port[2], gates.input(), place)
        elif gate := _GATE.fullmatch(line):
            kind, sources = gate[2].upper(), re.findall(_NAME, gate[3] or "")
            _check_gate(gate[1], kind, len(sources), place)
            wires.drive(gate[1], sources, partial(_build, gates, kind), place)
        else:
            hint = "a line is like `INPUT(a)`, `OUTPUT(y)` or `y = NAND(a, b)`"
            raise MpsimError("this line is neither a port nor a gate", place, hint)
    return function_of(file, gates, inputs, outputs, wires.literals(outputs))


def _check_gate(wire: str, kind: str, sources: int, place: Place) -> None:
    if kind in ("DFF", "DFFRSE", "LATCH"):
        raise latch_error(wire, place)
    if kind not in _KINDS:
        raise unknown("kind of gate", kind, _KINDS, place)
    fixed = _KINDS[kind][2]
    if sources == 0 if fixed is None else sources != fixed:
        wanted = "at least 1 input" if fixed is None else counted(fixed, "input")
        raise MpsimError(f"`{kind}` takes {wanted}, and this one has {sources}", place)


def _build(gates: Gates, kind: str, sources: list[int]) -> int:
    join, negation, _ = _KINDS[kind]
    return join(gates, sources) ^ negation
