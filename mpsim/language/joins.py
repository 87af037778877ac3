"""The `=` statements of a circuit: every port is joined exactly once."""

from collections.abc import Sequence

import numpy as np

from mpsim.circuit.cells import sized
from mpsim.circuit.circuit import Origin
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place
from mpsim.language.module import ONE, Module
from mpsim.language.references import Slots


class Joins:
    def __init__(self, module: Module, origins: Sequence[Origin]) -> None:
        self.module, self.origins = module, origins
        self._rows: list[tuple[int, int, int]] = []

    def add(self, ports: Slots, signals: Slots, origin: int) -> None:
        if isinstance(ports, int) and isinstance(signals, int):
            self._rows.append((ports, signals, origin))
            return
        if isinstance(signals, int) and signals < 0 and not (signals == ONE and np.size(ports) > 1):
            signals = np.full(np.shape(ports), signals)  # 0 is the same read as bits or a number
        if np.size(ports) != np.size(signals) or (
            np.ndim(ports) == np.ndim(signals) and np.shape(ports) != np.shape(signals)
        ):
            given, wanted = sized(np.shape(signals)), sized(np.shape(ports))
            raise MpsimError(f"cannot join signals of size {given} to a port of size {wanted}")
        pairs = zip(np.ravel(ports).tolist(), np.ravel(signals).tolist(), strict=True)
        self._rows += [(port, signal, origin) for port, signal in pairs]

    def checked(self, first_output: int) -> Array:
        """A row for each join. Outputs that wait for one have the slots from `first_output` on."""
        module = self.module
        rows = np.array(self._rows, np.int64).reshape(-1, 3)
        inputs = [
            np.arange(first, first + inner.input_count)
            for part in module.parts.values()
            for first, inner in zip(part.firsts.tolist(), part.modules, strict=True)
        ]
        waiting = np.concatenate([*inputs, np.arange(first_output, module.names.count)])

        for port, _, origin in rows[~np.isin(rows[:, 0], waiting)][:1]:
            hint = "`=` joins an output or a part's input to a signal; a fiber is written `->`"
            raise MpsimError(f"`{module.slot_name(port)}` cannot be joined", self._at(origin), hint)
        ports, counts = np.unique(rows[:, 0], return_counts=True)
        for port in ports[counts > 1][:1]:
            first, second = (self._at(origin) for origin in rows[rows[:, 0] == port, 2][:2])
            other = first if first != second else None
            raise MpsimError(f"`{module.slot_name(port)}` is joined twice", second, other=other)
        for port in np.setdiff1d(waiting, ports)[:1]:
            raise self._never_joined(int(port), first_output)
        return rows

    def _never_joined(self, port: int, first_output: int) -> MpsimError:
        module = self.module
        name = module.slot_name(port)
        if port >= first_output:
            hint = f"declare a cell of that name, or write `{name} = ...`"
            place = module.places[module.names.owner(port)]
            return MpsimError(f"the output `{name}` is never joined to a signal", place, hint)
        part = [p for p in module.parts.values() if p.firsts.size and p.firsts[0] <= port][-1]
        return MpsimError(
            f"the input `{name}` is never joined", part.place, f"write `{name} = ...`"
        )

    def _at(self, origin: int) -> Place | None:
        place = self.origins[origin]
        return place if isinstance(place, Place) else None
