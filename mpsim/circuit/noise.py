"""The `temperature` and the `error` of a netlist's cells."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mpsim.circuit.cells import Node, kind_of
from mpsim.circuit.directory import Directory
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, located

NO_SIGNAL = -1


class Noise(NamedTuple):
    """One entry for each noisy cell, in signal order."""

    cells: Array
    temperature: Array  # 0 if there is none, or if a signal gives it
    source: Array  # the signal whose value at the previous tick is the temperature, or NO_SIGNAL
    error: Array

    def take(self, which: Array) -> "Noise":
        return Noise(*(column[which] for column in self))

    def only_noisy(self) -> "Noise":
        return self.take((self.temperature > 0) | (self.source != NO_SIGNAL) | (self.error > 0))


def noise_of(nodes: Mapping[str, Node], directory: Directory) -> Noise:
    found = [Noise(np.zeros(0, np.int32), np.zeros(0), np.zeros(0, np.int32), np.zeros(0))]
    for name, node in nodes.items():
        if "temperature" in node or "error" in node:
            temperature, source = node.get("temperature", 0), NO_SIGNAL
            if isinstance(temperature, str):
                with located(node.get("place"), f"the `temperature` of `{name}`"):
                    source = _source(temperature, nodes, directory)
                temperature = 0
            columns = np.broadcast_arrays(
                directory.signals.numbers(name).ravel(),
                np.maximum(np.asarray(temperature, np.float64), 0),
                np.int32(source),
                np.asarray(node.get("error", 0), np.float64),
            )
            found.append(Noise(*columns))
    return Noise(*map(np.concatenate, zip(*found, strict=True))).only_noisy()


def _source(name: str, nodes: Mapping[str, Node], directory: Directory) -> int:
    signals = directory.find(name)
    if signals.size != 1:
        raise MpsimError(f"`{name}` is an array, and one signal is needed")
    signal = int(signals.flat[0])
    kind = kind_of(nodes[directory.signals.owner(signal)])
    if not kind.values.is_graded:
        hint = "a temperature is a number, a `real` input, or a graded cell such as `linear`"
        raise MpsimError(f"`{name}` is {kind.a_noun}", hint=hint)
    return signal
