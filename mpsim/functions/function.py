"""A function from input bits to output bits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from mpsim.circuit.names import Shape, flat_names, readings
from mpsim.errors import Place
from mpsim.functions.gates import Gates


@dataclass
class Function:
    """What the outputs are for each input.

    Attributes:
        inputs: the shape of each input port, in order. `gates.inputs` has a literal for each bit.
        outputs: the shape of each output port, in order.
        values: a literal for each output bit.
        dont_cares: for each output bit, a literal that is true where any value is right.
        lag: the number of ticks after which a net must answer, if that is fixed.
    """

    name: str
    inputs: dict[str, Shape]
    outputs: dict[str, Shape]
    gates: Gates
    values: list[int]
    dont_cares: list[int]
    lag: int | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    place: Place | None = None

    @property
    def input_names(self) -> list[str]:
        """The flat name of each input bit."""
        return [flat for port in self.inputs.items() for flat in flat_names(*port)]

    @property
    def output_names(self) -> list[str]:
        """The flat name of each output bit."""
        return [flat for port in self.outputs.items() for flat in flat_names(*port)]

    def evaluate(self, bits: Sequence[int]) -> list[int | None]:
        """The output bits for one row of input bits. A don't-care is None."""
        model = self.gates.model(self.values + self.dont_cares)
        found = [column[0] for column in model.run([list(map(bool, bits))])]
        pairs = zip(found, found[len(self.values) :], strict=False)
        return [None if is_free else value for value, is_free in pairs]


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
