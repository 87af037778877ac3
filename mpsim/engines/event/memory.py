"""All that changes while the event kernel runs."""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.engines.shared.close_calls import CloseCalls

NONE = -1
PULSE = np.dtype([("value", "f8"), ("delay_slot", "u4"), ("next", "i4")])
_COUNTERS = "tick active waiting place settled_at stopped overflowed has_outgrown round work stream"
CLOCK = np.dtype([(name, "i8") for name in _COUNTERS.split()] + [("still", "f8")])
SPARE = 1.25  # places for each waiting pulse, so that an unused one is soon found
AHEAD = 12  # how far down a list the memory is asked for early


class Memory(NamedTuple):
    """All that changes during a run."""

    clock: Array  # one CLOCK
    value: Array  # of each slot, at the last tick
    active: Array  # the slots that are not 0, without those for newest values
    fresh: Array  # and those of the tick that is being computed
    fresh_value: Array
    total: Array  # what has been pushed to each cell
    vetoed: Array  # the round in which each cell was last vetoed
    agenda: Array  # the cells to update: those of every tick, then those that a pulse reached
    on_agenda: Array
    int8_pulses: Array  # the int8 fibers that carry something in this tick
    int8_vetoes: Array
    int8_vetoed: Array  # a bit for each cell
    wheel: Array  # for each tick modulo its size, the first of a linked list of pulses
    pulses: Array  # a PULSE each; an unused one has the delay slot 0
    close_calls: CloseCalls
    variables: Array  # the settings and hidden state that the rules see
    hidden: Array  # the rows of `variables` that have hidden state, viewed as a matrix
