"""A function from input bits to output bits."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from mpsim.circuit.names import Shape, flat_names, fresh, readings
from mpsim.errors import MpsimError, Place, counted

if TYPE_CHECKING:
    from mpsim.functions.gates import Gates

_MOST_SHOWN = 16  # inputs; of more, only those that are not 0


class Form(NamedTuple):
    """How the arithmetic of a `logic` definition is laid out in gates.

    Attributes:
        max_weight: adders use no larger weights.
        flat: use as few levels as possible, at the cost of more cells.
    """

    max_weight: int | None = None
    flat: bool = False


@dataclass(eq=False, repr=False)
class Function:
    """A function from input bits to output bits. It says nothing about cells.

    `load_function` reads one from a `logic` definition, a truth table or a file of gates.

    Attributes:
        name: the name of the definition, or of the file.
        inputs: the shape of each input port, in order. `gates.inputs` has a literal for each bit.
        outputs: the shape of each output port, in order.
        gates: the graph of AND gates that defines the function.
        values: a literal of that graph for each output bit.
        dont_cares: for each output bit, a literal that is true where any value is right.
        lag: the number of ticks after which a net must answer, if that is fixed.
        meta: notes that are saved with its net.
        place: where it is defined.
        in_form: builds the same function from other gates, for the compiler. It may be None.
    """

    name: str
    inputs: dict[str, Shape]
    outputs: dict[str, Shape]
    gates: "Gates"
    values: list[int]
    dont_cares: list[int]
    lag: int | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    place: Place | None = None
    in_form: "Callable[[Form], Function] | None" = None

    def __repr__(self) -> str:
        return f"<Function {self.name}({', '.join(self.inputs)}) -> {', '.join(self.outputs)}>"

    @property
    def input_names(self) -> list[str]:
        """The flat name of each input bit."""
        return [flat for port in self.inputs.items() for flat in flat_names(*port)]

    @property
    def output_names(self) -> list[str]:
        """The flat name of each output bit."""
        return [flat for port in self.outputs.items() for flat in flat_names(*port)]

    def evaluate(self, bits: Sequence[int]) -> list[int | None]:
        """Computes one row of the truth table.

        Args:
            bits: a 0 or a 1 for each of `input_names`.

        Returns:
            A 0 or a 1 for each of `output_names`, or None where any value is right.

        Raises:
            MpsimError: there are too few or too many bits, or one is not 0 or 1.
        """
        if len(bits) != len(self.gates.inputs):
            raise MpsimError(f"`{self.name}` has {counted(len(self.gates.inputs), 'input bit')}")
        if wrong := [bit for bit in bits if bit not in (0, 1)]:
            raise MpsimError(f"expected a list of 0s and 1s, found {wrong[0]!r} in it")
        model = self.gates.model(self.values + self.dont_cares)
        found = [column[0] for column in model.run([list(map(bool, bits))])]
        pairs = zip(found, found[len(self.values) :], strict=False)
        return [None if is_free else value for value, is_free in pairs]


def row_text(row: Mapping[str, int]) -> str:
    """Input bits by flat name, as in `a = 5, c = 1`. An array is shown as its number."""
    bits = iter(row.values())
    numbers = {
        name: sum(next(bits) << k for k in range(math.prod(shape)))
        for name, shape in as_ports(list(row)).items()
    }
    if len(numbers) > _MOST_SHOWN:
        shown = ", ".join(f"{name} = {_text(value)}" for name, value in numbers.items() if value)
        return f"{shown}, and the other inputs 0" if shown else "all inputs 0"
    return ", ".join(f"{name} = {_text(value)}" for name, value in numbers.items())


def _text(number: int) -> str:
    return hex(number) if number >> 64 else str(number)


def renamed_outputs(inputs: Sequence[str], outputs: Sequence[str]) -> list[str]:
    """The flat names of the outputs. One that has the name of an input gains `_`."""
    names, input_names, taken = list(outputs), set(inputs), {*inputs, *outputs}
    for k, name in enumerate(names):
        if name in input_names:
            names[k] = fresh(name, taken)
            taken.add(names[k])
    return names


def as_ports(names: Sequence[str], others: Sequence[str] = ()) -> dict[str, Shape]:
    """Ports with these flat names, in this order: `a[0]`, `a[1]` become the array `a`.

    No array is made whose name is also used elsewhere, here or in `others`.
    """

    def stem(name: str) -> str:
        return [name, *(array for array, _ in readings(name))][-1]

    uses = Counter(map(stem, [*names, *others]))
    ports: dict[str, Shape] = {}
    for array, group in groupby(names, stem):
        run = list(group)
        is_array = len(run) == uses[array] and run == flat_names(array, (len(run),))
        ports |= {array: (len(run),)} if is_array else dict.fromkeys(run, ())
    return ports
