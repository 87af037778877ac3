"""AIGER, the format of and-inverter graphs, as text (`aag`) and as bytes (`aig`)."""

import re
from functools import partial
from io import BytesIO

from mpsim import limits
from mpsim.errors import MpsimError, counted
from mpsim.formats.functions.wires import Wires, function_of, latch_error, whole_number
from mpsim.formats.reading import InputFile
from mpsim.functions.function import Function
from mpsim.functions.gates import Gates
from mpsim.proofs.logic.gates import FALSE
from mpsim.support.unicode import composed

_SYMBOL = re.compile(r"([io])([0-9]{1,18})\s+(.+)")


class _Stream:
    def __init__(self, file: InputFile) -> None:
        data = file.content()
        self.is_binary = data.startswith(b"aig")
        self.place = file.place
        if not self.is_binary:
            self.place = file.place._replace(text=file.text())
            data = self.place.text.encode()
        self.data = BytesIO(data)

    def line(self) -> str | None:
        """The next line that is not empty."""
        while line := self.data.readline():
            # The binary part has no lines, so an error in such a file names the whole file.
            self.place = self.place._replace(line=self.place.line + (not self.is_binary))
            if text := line.decode(errors="replace").strip():
                return text
        return None

    def literals(self, count: int, what: str, largest: int) -> list[int]:
        if (line := self.line()) is None:
            raise MpsimError(f"the file ends where {what} should be", self.place)
        if len(words := line.split()) != count:
            raise MpsimError(f"expected {what}, which is {counted(count, 'number')}", self.place)
        found = [whole_number(word, self.place) for word in words]
        if max(found) > largest:
            message = f"the literal {max(found)} is too large: the header allows {largest}"
            raise MpsimError(message, self.place)
        return found

    def difference(self) -> int:
        """Seven bits to a byte, the lowest first. The eighth bit says that more follow."""
        value = 0
        for shift in range(0, 63, 7):
            if not (byte := self.data.read(1)):
                break
            value |= (byte[0] & 127) << shift
            if byte[0] < 128:
                return value
        raise MpsimError("the gates are cut short or damaged", self.place)


def read_aiger(file: InputFile) -> Function:
    stream, gates, wires = _Stream(file), Gates(), Wires()
    largest, input_count, output_count, gate_count = _header(stream)

    def defined(literal: int) -> int:
        if literal & 1 or literal == 0:
            message = f"an input or a gate needs an even literal above 0, not {literal}"
            raise MpsimError(message, stream.place)
        return literal

    wires.fix(0, FALSE, stream.place)
    for k in range(input_count):
        wire = 2 * k + 2 if stream.is_binary else stream.literals(1, "an input", largest)[0]
        wires.fix(defined(wire), gates.input(), stream.place)
    shown = [
        (stream.literals(1, "an output", largest)[0], stream.place) for _ in range(output_count)
    ]
    for k in range(gate_count):
        if stream.is_binary:
            wire = 2 * (input_count + k + 1)
            a = wire - stream.difference()
            if (b := a - stream.difference()) < 0:
                raise MpsimError(f"the gate {wire} is damaged", stream.place)
        else:
            wire, a, b = stream.literals(3, "an AND gate", largest)
        build = partial(_gate, gates, a & 1, b & 1)
        wires.drive(defined(wire), (a & ~1, b & ~1), build, stream.place)
    found = wires.literals([(literal & ~1, place) for literal, place in shown])
    values = [value ^ literal & 1 for value, (literal, _) in zip(found, shown, strict=True)]

    ports = {
        "i": [(f"x[{k}]", stream.place) for k in range(input_count)],
        "o": [(f"y[{k}]", stream.place) for k in range(output_count)],
    }
    while (line := stream.line()) and not line.startswith("c"):  # the rest is a comment
        symbol = _SYMBOL.fullmatch(line)
        if not symbol or int(symbol[2]) >= len(ports[symbol[1]]):
            hint = "are the numbers in the header right?"
            raise MpsimError("expected the name of a port, such as `i0 a`", stream.place, hint)
        ports[symbol[1]][int(symbol[2])] = composed(symbol[3]), stream.place
    return function_of(file, gates, ports["i"], ports["o"], values)


def _header(stream: _Stream) -> tuple[int, int, int, int]:
    """The largest literal, and the numbers of inputs, outputs and gates."""
    kind, *words = (stream.line() or "empty").split()
    place = stream.place
    if kind != ("aig" if stream.is_binary else "aag") or not 5 <= len(words) <= 9:
        raise MpsimError("an AIGER file starts with `aag` or `aig` and five numbers", place)
    most, inputs, latches, outputs, gates, *properties = (whole_number(w, place) for w in words)
    limits.FUNCTION_PORTS.check(max(inputs, outputs), place)
    limits.FUNCTION_GATES.check(gates, place)
    if latches:
        named = re.search(rb"(?:\n|^)l0 ([ -~]+)", stream.data.read())
        raise latch_error(named[1].decode() if named else "l0", place)
    if any(properties):
        message = "this file has properties for a model checker, and a function has only outputs"
        raise MpsimError(message, place)
    if most < inputs + gates:
        raise MpsimError("the header's first number is less than the inputs and gates", place)
    return 2 * most + 1, inputs, outputs, gates


def _gate(gates: Gates, negate_a: int, negate_b: int, sources: list[int]) -> int:
    return gates.and_(sources[0] ^ negate_a, sources[1] ^ negate_b)
