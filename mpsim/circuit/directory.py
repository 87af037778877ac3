"""Every name in a circuit, and the signals that each one stands for."""

import re
from array import array
from collections.abc import Iterator
from itertools import chain

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import POTENTIAL, Names, Shape, check_name, flat_names, readings
from mpsim.errors import MpsimError, unknown
from mpsim.support.unicode import composed


class Aliases:
    """Further names for signals."""

    def __init__(self) -> None:
        self.names = Names()
        self.signals = array("i")  # a list would take ten times the memory

    def copy(self) -> "Aliases":
        other = Aliases()
        other.names, other.signals = self.names.copy(), self.signals[:]
        return other

    def add(self, name: str, signals: Array) -> None:
        self.names.add(name, signals.shape)
        self.signals.frombytes(signals.astype(np.intc).tobytes())

    def find(self, name: str) -> Array | None:
        found = self.names.find(name)
        if found is None:
            return None
        return np.array(np.frombuffer(self.signals, np.intc)[found])

    def items(self) -> Iterator[tuple[str, Array]]:
        signals = np.array(self.signals, dtype=np.int32)
        return ((name, np.asarray(signals[self.names.numbers(name)])) for name in self.names)


class Directory:
    def __init__(self) -> None:
        self.signals = Names()
        self.inputs: list[str] = []
        self.outputs = Aliases()
        self.ports = Aliases()  # of parts, such as `stage[0].r`
        self.input_ports: set[str] = set()  # the other ports are outputs

    def copy(self) -> "Directory":
        other = Directory()
        other.signals, other.inputs = self.signals.copy(), self.inputs.copy()
        other.outputs, other.ports = self.outputs.copy(), self.ports.copy()
        other.input_ports = self.input_ports.copy()
        return other

    def add_signal(self, name: str, shape: Shape, *, is_input: bool) -> int:
        check_name(name)
        if self.outputs.names.rival(name, shape) is not None:
            raise MpsimError(f"`{name}` is already declared, as an output")
        first = self.signals.add(name, shape)
        if is_input:
            self.inputs.append(composed(name))
        return first

    def add_output(self, name: str, signals: Array) -> None:
        check_name(name)
        if signals.size == 0:
            raise MpsimError(f"the output `{name}` shows no signal")
        if self.signals.rival(name, signals.shape) is not None:
            for flat, signal in zip(flat_names(name, signals.shape), signals.flat, strict=True):
                namesake = self.signals.find(flat)
                if namesake is not None and not np.array_equal(namesake, signal):
                    raise MpsimError(f"the output `{name}` has the name of another signal")
        self.outputs.add(name, signals)

    def get(self, name: str) -> Array | None:
        for table in (self.signals, self.outputs, self.ports):
            if (found := table.find(name)) is not None:
                return found
        return None

    def find(self, name: str) -> Array:
        """The numbers of the signals that `name` stands for, in its shape."""
        found = self.get(name)
        if found is not None:
            return found
        for stem, _ in readings(name):
            if (whole := self.get(stem)) is not None and whole.ndim:
                size = "".join(f"[{n}]" for n in whole.shape)
                raise MpsimError(f"`{name}` is out of range: the array is `{stem}{size}`")
        if name.endswith(POTENTIAL) and self.get(name.removesuffix(POTENTIAL)) is not None:
            hint = "the potential of an `integrate` cell can only be watched"
            raise MpsimError(f"`{name}` is not a signal", hint=hint)
        if self.is_part(name):
            hint = f"name a signal in it, or watch them all as `{name}*`"
            raise MpsimError(f"`{name}` is a part, not a signal", hint=hint)
        raise unknown("signal", name, chain(self.outputs.names, self.signals, self.ports.names))

    def is_part(self, name: str) -> bool:
        return any(other.startswith((f"{name}.", f"{name}[")) for other in self.ports.names)

    def match(self, pattern: str) -> list[str]:
        """The names that `pattern` stands for: `*` is any text, and brackets are literal."""
        pattern = composed(pattern)
        if "*" not in pattern or self.get(pattern) is not None:
            self.find(pattern)
            return [pattern]
        first, *middle, last = map(re.escape, pattern.split("*"))
        # Atomic groups keep a pattern with many stars from backtracking.
        fits = re.compile(first + "".join(f"(?>.*?{m})" for m in middle) + ".*" + last).fullmatch
        found: list[str] = []
        for table in (self.signals, self.outputs.names):
            for name, (_, shape) in table.entries.items():
                found += [name] if fits(name) else filter(fits, flat_names(name, shape))
        found = found or list(filter(fits, self.ports.names))
        if not found:
            raise MpsimError(f"no signal matches `{pattern}`")
        return found
