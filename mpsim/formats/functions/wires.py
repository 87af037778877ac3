"""What the readers share: named ports, and gates that may come in any order."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from mpsim import limits
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, Place, listing, located
from mpsim.formats.reading import InputFile
from mpsim.functions.function import Function, as_ports, renamed_outputs
from mpsim.functions.gates import Gates
from mpsim.proofs.logic.gates import FALSE

Port = tuple[str, Place]


def lines_of(file: InputFile) -> Iterator[tuple[str, Place]]:
    """The lines that are not empty, without their comments."""
    text, path = file.text(), str(file.path)
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.partition("#")[0].strip():
            yield line, Place(path, number, text=text)


def whole_number(text: str, place: Place) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise MpsimError(f"expected a whole number, found `{text[:40]}`", place)
    return int(text)


def latch_error(name: str, place: Place) -> MpsimError:
    hint = "a function has no memory, so only gates without a clock can be read"
    return MpsimError(f"`{name}` is a latch", place, hint)


def cube(gates: Gates, literals: Sequence[int], pattern: str) -> int:
    """Whether the literals match a pattern of 0, 1 and -."""
    pairs = zip(literals, pattern, strict=True)
    return gates.all(literal ^ (bit == "0") for literal, bit in pairs if bit != "-")


def function_of(
    file: InputFile,
    gates: Gates,
    inputs: list[Port],
    outputs: list[Port],
    values: list[int],
    dont_cares: list[int] | None = None,
) -> Function:
    """Checks the ports' names. An output with the name of an input gains `_`."""
    whole = file.place
    if not outputs:
        raise MpsimError("this file has no outputs", whole)
    for kind, ports in (("input", inputs), ("output", outputs)):
        limits.FUNCTION_PORTS.check(len(ports), whole)
        seen: dict[str, Place] = {}
        for name, place in ports:
            with located(place):
                check_name(name)
            if name in seen:
                raise MpsimError(f"the {kind} `{name}` is declared twice", place, other=seen[name])
            seen[name] = place
    ins, outs = [name for name, _ in inputs], [name for name, _ in outputs]
    outs = renamed_outputs(ins, outs)
    shapes = as_ports(ins, outs), as_ports(outs, ins)
    dont_cares = dont_cares or [FALSE] * len(values)
    return Function(file.name, *shapes, gates, values, dont_cares, place=whole)


class _Driver(NamedTuple):
    sources: Sequence[Hashable]
    build: Callable[[list[int]], int]
    place: Place


class Wires:
    """Collects the gate that drives each wire, and then builds them with their sources first."""

    def __init__(self) -> None:
        self.drivers: dict[Hashable, _Driver] = {}
        self._literals: dict[Hashable, int] = {}

    def drive(
        self,
        wire: Hashable,
        sources: Sequence[Hashable],
        build: Callable[[list[int]], int],
        place: Place,
    ) -> None:
        """`build` gets the literals of the sources, and returns that of the wire."""
        if wire in self.drivers:
            other = self.drivers[wire].place
            raise MpsimError(f"the wire `{wire}` is driven twice", place, other=other)
        limits.FUNCTION_GATES.check(len(self.drivers), place)
        self.drivers[wire] = _Driver(sources, build, place)

    def fix(self, wire: Hashable, literal: int, place: Place) -> None:
        self.drive(wire, (), lambda _: literal, place)

    def literals(self, wanted: Sequence[tuple[Hashable, Place]]) -> list[int]:
        """Builds every gate, so that a fault is found even where no output depends on it."""
        for wire, place in [*((w, d.place) for w, d in self.drivers.items()), *wanted]:
            if wire not in self._literals:
                self._build(wire, place)
        return [self._literals[wire] for wire, _ in wanted]

    def _build(self, first: Hashable, place: Place) -> None:
        # The path is a dictionary, to find a loop quickly. It holds each wire's unvisited sources.
        path = {first: iter(self._driver(first, place).sources)}
        stack = [first]
        while stack:
            driver = self.drivers[wire := stack[-1]]
            source = next((s for s in path[wire] if s not in self._literals), None)
            if source is None:
                with located(driver.place):
                    self._literals[wire] = driver.build([self._literals[s] for s in driver.sources])
                del path[stack.pop()]
            elif source in path:
                loop = listing(stack[stack.index(source) :])
                raise MpsimError(f"the gates form a loop through {loop}", driver.place)
            else:
                path[source] = iter(self._driver(source, driver.place).sources)
                stack.append(source)

    def _driver(self, wire: Hashable, place: Place) -> _Driver:
        if wire not in self.drivers:
            hint = "it is neither an input nor the output of a gate"
            raise MpsimError(f"the wire `{wire}` is undriven", place, hint)
        return self.drivers[wire]
