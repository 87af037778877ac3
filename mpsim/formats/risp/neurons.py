"""RISP's neurons and synapses, and the small parts that are made of them.

A RISP neuron can fire only when a spike arrives. It then resets to 0. It either keeps all of its
potential or leaks all of it, and two neurons are joined by at most one synapse.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mpsim import limits

Synapse = tuple[int, int, int]  # source, delay, weight
Veto = tuple[int, int]  # source, delay


@dataclass
class Neuron:
    name: str
    threshold: int = 1
    leaks: bool = True
    synapses: list[Synapse] = field(default_factory=list)  # those that lead to it


class Network:
    """A cell's tick t is RISP's time t + `lead`. An input's tick t is RISP's time t."""

    def __init__(self, names: Iterable[str], lead: int) -> None:
        self.neurons = [Neuron(name) for name in names]
        self.lead = lead
        self.inputs: list[int] = []
        self.outputs: list[int] = []
        self.floor = 0
        self.start: int | None = None  # the extra input, which gets one spike at time 0
        self._size = len(self.neurons)

    def add(self, name: str) -> int:
        self.neurons.append(Neuron(name))
        return len(self.neurons) - 1

    def connect(self, target: int, synapses: Sequence[Synapse]) -> None:
        self._size += len(synapses)
        limits.FLAT_GRAPH.check(self._size)
        self.neurons[target].synapses += synapses

    def copy(self, source: int, target: int) -> None:
        """Makes `target` fire whenever `source` does."""
        old, new = self.neurons[source], self.neurons[target]
        new.threshold, new.leaks = old.threshold, old.leaks
        self.connect(target, old.synapses)

    def started(self) -> int:
        """The neuron of the start spike. It is added when it is first needed."""
        if self.start is None:
            self.start = self.add("start")
            self.inputs.append(self.start)
        return self.start

    @cached_property
    def clock(self) -> int:
        """A neuron that fires at every tick, from tick 0 on."""
        clock = start = self.started()
        if self.lead:
            self.connect(clock := self.add("clock"), [(start, self.lead, 1)])
        self.connect(clock, [(clock, 1, 1)])
        return clock

    def make_gate(
        self,
        number: int,
        threshold: int,
        synapses: Sequence[Synapse],
        vetoes: Sequence[Veto],
        prompted: bool = False,
    ) -> None:
        """Makes a neuron behave as a `step` cell."""
        unit = math.gcd(*(weight for *_, weight in synapses)) or 1
        threshold = -(-threshold // unit)
        own = [(source, delay, weight // unit) for source, delay, weight in synapses]
        surplus = sum(max(weight, 0) for *_, weight in own) - threshold
        own += [(source, delay, -max(surplus + 1, 0)) for source, delay in vetoes]
        if threshold <= 0 and not prompted:
            own.append((self.clock, 1, 1 - threshold))
            threshold = 1
        self.neurons[number].threshold = threshold
        self.connect(number, own)

    def remove_parallel_synapses(self) -> None:
        """Adds up those with the same delay. Those with longer delays go through relay neurons."""
        relays: dict[tuple[int, int], int] = {}
        for neuron in self.neurons[:]:
            weights: dict[tuple[int, int], int] = defaultdict(int)
            for source, delay, weight in neuron.synapses:
                weights[source, delay] += weight
            neuron.synapses, joined = [], set()
            for (source, delay), weight in sorted(weights.items()):
                if source not in joined:
                    joined.add(source)
                    neuron.synapses.append((source, delay, weight))
                    continue
                if (source, delay) not in relays:
                    relays[source, delay] = self.add(f"{self.neurons[source].name}(t-{delay - 1})")
                    self.connect(relays[source, delay], [(source, delay - 1, 1)])
                neuron.synapses.append((relays[source, delay], 1, weight))
