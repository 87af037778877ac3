"""The `=` statements of a circuit: every port is joined exactly once."""

from collections.abc import Sequence

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import sized
from mpsim.circuit.circuit import Origin
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place
from mpsim.language.elaboration.module import ONE, ZERO, Module
from mpsim.language.elaboration.references import LIST_HINT, Slots


class Joins:
    def __init__(self, module: Module, origins: Sequence[Origin]) -> None:
        self.module, self.origins = module, origins
        self._singles: list[tuple[int, int, int]] = []
        self._blocks: list[Array] = []
        self._count = 0

    def add(self, ports: Slots, signals: Slots, origin: int) -> None:
        if isinstance(ports, int) and isinstance(signals, int):
            self._singles.append((ports, signals, origin))
            return
        if isinstance(signals, int) and signals == ZERO:  # the same as bits or as a number
            signals = np.full(np.shape(ports), ZERO)
        given, wanted = np.shape(signals), np.shape(ports)
        if np.size(ports) != np.size(signals) or (len(given) == len(wanted) and given != wanted):
            message = (
                f"cannot join signals of size {sized(given)} to a port of size {sized(wanted)}"
            )
            raise MpsimError(message, hint=_size_hint(ports, signals))
        self._count += np.size(ports)
        limits.PORTS.check(self._count)
        columns = np.broadcast_arrays(np.ravel(ports), np.ravel(signals), origin)
        self._blocks.append(np.stack(columns, axis=1, dtype=np.int32))

    def checked(self, first_output: int) -> Array:
        """Checks the joins, and returns a row for each.

        The slots of outputs begin at `first_output`.
        """
        module = self.module
        rows = np.concatenate([np.array(self._singles, np.int32).reshape(-1, 3), *self._blocks])
        inputs = [
            np.arange(first, first + inner.input_count)
            for part in module.parts.values()
            for first, inner in zip(part.firsts.tolist(), part.modules, strict=True)
        ]
        waiting = np.concatenate([*inputs, np.arange(first_output, module.names.count)])

        for port, _, origin in rows[~np.isin(rows[:, 0], waiting, kind="table")][:1]:
            hint = "`=` joins an output or a part's input to a signal; a fiber is written `->`"
            raise MpsimError(f"`{module.slot_name(port)}` cannot be joined", self._at(origin), hint)
        ports, counts = np.unique(rows[:, 0], return_counts=True)
        for port in ports[counts > 1][:1]:
            first, second = map(self._at, np.sort(rows[rows[:, 0] == port, 2])[:2])
            other = first if first != second else None
            raise MpsimError(f"`{module.slot_name(port)}` is joined twice", second, other=other)
        for port in waiting[~np.isin(waiting, ports, kind="table")][:1]:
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
        hint = f"write `{name} = ...`"
        return MpsimError(f"the input `{name}` is never joined", part.place, hint)

    def _at(self, origin: int) -> Place | None:
        place = self.origins[origin]
        return place if isinstance(place, Place) else None


def _size_hint(ports: Slots, signals: Slots) -> str:
    if isinstance(signals, int) and signals == ONE:
        return LIST_HINT
    if np.size(signals) < np.size(ports):
        return (
            "each element needs its own signal; a list such as `[a for i in range(4)]` repeats one"
        )
    return "a slice picks some of them; `+` puts arrays end to end, and does not add"
