"""What every engine does, and the state that passes from one to another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError
from mpsim.signals.stimulus import Stimulus
from mpsim.signals.trace import Columns

# A graded value that moves by less than this share of itself is only rounding noise.
STILL = 1e-12


class State(NamedTuple):
    """The values other than 0 that still matter before `tick` is computed.

    Before tick 0 they are the cells' values at tick 0, and their age is 0.
    """

    tick: int
    signal: Array
    age: Array  # 0 for a value of the previous tick
    value: Array
    # For each hidden variable, one float for each signal. One that is left out is 0 in every cell.
    # The potentials may be an array of objects, in which those of exact cells are exact numbers.
    hidden: Mapping[str, Array] = {}

    @staticmethod
    def initial(values: Array) -> "State":
        signal = np.flatnonzero(values)
        return State(0, signal, np.zeros_like(signal), values[signal])


@dataclass(frozen=True)
class Run:
    """What the caller asked for: the inputs, the number of ticks and the signals to record."""

    netlist: Netlist
    stimulus: Stimulus
    length: int
    columns: Columns
    until: str | None = None
    still: float = STILL


@dataclass
class Job:
    """One stream of a run, in signal numbers: what it drives and records, and when it ends."""

    driven: Array  # signal numbers
    recorded: Array  # as `signals/potentials.py` numbers them
    awaited: Array  # the run ends when one of these is above 0
    # If the run ends on settling: the first tick at which all past changes have arrived.
    settled_at: int | None = None
    still: float = STILL
    stream: int = 0  # its number, on which random draws depend
    stopped: bool = False
    # Where the next rows will be kept. An engine that writes them there saves the caller a copy.
    room: Array | None = None

    @property
    def may_stop(self) -> bool:
        return self.settled_at is not None or self.awaited.size > 0

    def record(self, ticks: int, dtype: type) -> Array:
        """An array for the recorded values of the next ticks."""
        if self.room is not None and self.room.dtype == dtype:
            return self.room[:ticks]
        return np.empty((ticks, self.recorded.size), dtype)


class Engine(Protocol):
    def load(self, state: State) -> None: ...

    def state(self) -> State: ...

    def advance(self, job: Job, drive: Array) -> Array:
        """A row of recorded values for each row of `drive`, or for fewer: at least one."""
        ...


class DecliningEngine(Protocol):
    """An engine that can do only some of the runs of a netlist that it supports."""

    def takes(self, job: Job) -> bool:
        """Whether it can do the job's next block of ticks, from the state that it holds."""
        ...


@runtime_checkable
class FiringEngine(Protocol):
    """An engine that has a quicker way than `state` to show its activity."""

    def firing(self) -> Array:
        """The signals that are not 0, and perhaps some higher numbers of its own."""
        ...


@runtime_checkable
class SteppingEngine(Protocol):
    """An engine that has a quicker way than `advance` to compute one tick at a time."""

    def stepper(self, job: Job, drive: Array, record: Array) -> Callable[[], object]:
        """A function that computes a tick from the floats in `drive`, and fills `record`.

        The job has no `until`. The function is used only until the next `load` or `advance`, but
        it may take turns with others from this method.
        """
        ...


def overflow(netlist: Netlist, cell: int, tick: int) -> MpsimError:
    message = f"the value of `{netlist.name(cell)}` overflows at tick {tick}"
    return MpsimError(message, netlist.place(cell))
