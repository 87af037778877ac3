"""The Hamming net, which scores each stored pattern, and the MaxNet that picks the best score."""

from fractions import Fraction

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import new_memory

TICKS_A_STEP = 2


def hamming(patterns: object) -> Circuit:
    """Give a probe to the inputs `x` at tick 0. The race shows on `m` at ticks 2, 4, 6, ..."""
    stored = Patterns.of(patterns)
    limits.FIBERS.check(stored.values.size, stored.place)
    count, size = stored.values.shape
    circuit = new_memory("hamming", stored)
    inputs = circuit.add_input("x", size, real=True)
    scores = circuit.add_cell("score", count, kind="ramp", threshold=Fraction(-size, 2), scale=size)
    circuit.node("score")["note"] = "the share of cells that agree with the probe"
    circuit.connect_matrix(inputs, scores, stored.values / 2)
    loaded = circuit.add_cell("loaded", threshold=0)
    circuit.node("loaded")["note"] = "silences the scores, which would be 1/2 without a probe"
    circuit.connect(loaded, scores, veto=True)
    _add_race(circuit, scores, None)
    return circuit


def maxnet(size: int, eps: object = None) -> Circuit:
    """Give scores from 0 to 1 to the inputs `x` at tick 0. The race shows on `m` at ticks 1, 3, ...

    Args:
        eps: how strongly each cell holds the others down; below 1 / size.
    """
    circuit = Circuit("maxnet")
    circuit.meta["model"] = "maxnet"
    _add_race(circuit, circuit.add_input("x", size, real=True), eps)
    return circuit


def _add_race(circuit: Circuit, scores: Array, given: object) -> None:
    """Each step takes eps times the others' sum from each cell.

    One cell pools the sum for all. A full matrix would add it up in another order for each cell,
    and its rounding would break ties.
    """
    eps = Fraction(1, scores.size + 1) if given is None else exact.number(given)
    if not 0 < eps * scores.size < 1:
        raise MpsimError(f"`eps` is above 0 and below 1/{scores.size}, not {exact.text(eps)}")
    racers = circuit.add_cell("m", scores.size, kind="ramp")
    total = circuit.add_cell("total", kind="linear")
    circuit.connect(scores, racers, each=True)
    circuit.connect(racers, total)
    circuit.connect(total, racers, weight=-eps)
    circuit.connect(racers, racers, weight=1 + eps, delay=TICKS_A_STEP, each=True)
    circuit.add_output("m")
