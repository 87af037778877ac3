"""The Hamming net, which scores each stored pattern, and the MaxNet that picks the best score."""

from fractions import Fraction

from mpsim import limits
from mpsim.circuit import exact
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.stored_patterns import new_memory

TICKS_PER_STEP = 2


def hamming(patterns: object) -> Circuit:
    """Stores patterns in a Hamming net, which finds the stored pattern nearest to a probe.

    Give the probe to the inputs `x` at tick 0. The outputs `m` are a MaxNet with one cell for each
    pattern. They show its steps at ticks 2, 4, 6 and so on, until only the winner is above 0.

    Args:
        patterns: The patterns to store: `Patterns`, or anything that `Patterns.of` accepts.

    Returns:
        The net.

    Raises:
        MpsimError: The patterns are not valid, or there are too many.
    """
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
    _add_maxnet(circuit, scores, None)
    return circuit


def maxnet(size: int, eps: object = None) -> Circuit:
    """Builds a MaxNet, in which only the cell with the highest score stays above 0.

    Give scores from 0 to 1 to the inputs `x` at tick 0. The outputs `m` show the steps at ticks 1,
    3, 5 and so on.

    Args:
        size: The number of scores.
        eps: How strongly each cell inhibits the others. The default is 1 / (size + 1).

    Returns:
        The net.

    Raises:
        MpsimError: `eps` is not between 0 and 1 / size.
    """
    circuit = Circuit("maxnet")
    circuit.meta["model"] = "maxnet"
    _add_maxnet(circuit, circuit.add_input("x", size, real=True), eps)
    return circuit


def _add_maxnet(circuit: Circuit, scores: Array, given: object) -> None:
    """Adds a MaxNet. Each step subtracts from each cell eps times the sum of the other cells.

    One extra cell computes the sum for all. With a full weight matrix, each cell would add the
    values in a different order, and rounding errors would break ties.
    """
    eps = Fraction(1, scores.size + 1) if given is None else exact.number(given)
    if not 0 < eps * scores.size < 1:
        raise MpsimError(f"`eps` must be above 0 and below 1/{scores.size}, not {exact.text(eps)}")
    competitors = circuit.add_cell("m", scores.size, kind="ramp")
    total = circuit.add_cell("total", kind="linear")
    circuit.connect(scores, competitors, each=True)
    circuit.connect(competitors, total)
    circuit.connect(total, competitors, weight=-eps)
    circuit.connect(competitors, competitors, weight=1 + eps, delay=TICKS_PER_STEP, each=True)
    circuit.add_output("m")
