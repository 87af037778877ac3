"""Translates an `integrate` cell into gates, with its potential as a binary number in latches."""

from collections.abc import Sequence

from mpsim.circuit.integrators import Integrator
from mpsim.proofs.logic.gates import TRUE, Logic
from mpsim.proofs.logic.sums import Sums

Bits = list[int]  # the literals of a binary number, lowest bit first


def encode_integrator(
    sums: Sums, cell: Integrator, terms: list[tuple[int, int]], is_prompted: int, is_free: int
) -> tuple[int, dict[str, Bits]]:
    """Returns a literal for "it fires at the next tick", and the latches of its hidden state.

    `v` counts from the least potential. `terms` are the literals and weights of its fibers.
    `is_prompted` says that it is allowed to fire, and `is_free` that no veto is active.
    """
    logic, (lowest, highest) = sums.logic, cell.potentials
    width = (highest - lowest).bit_length()
    v = [logic.latch(bit == TRUE) for bit in _constant(-lowest, width)]
    rest = [logic.latch(False) for _ in range(cell.refractory.bit_length())]
    is_resting = logic.any(rest)
    is_active = logic.and_(is_free, is_resting ^ 1)

    # Like `v`, this sum counts from the least potential.
    u = [*terms, *weighted(v), (TRUE, cell.bias)]
    fires = logic.all([sums.at_least(u, cell.threshold - lowest), is_prompted, is_active])
    if cell.subtracted is not None:
        u.append((fires, -cell.subtracted))
    new = sums.binary(u, width)
    if cell.floor is not None:
        floor = cell.floor - lowest
        new = _either(logic, sums.at_least(u, floor), new, _constant(floor, width))
    if cell.subtracted is None:
        new = _either(logic, fires, _constant(cell.reset - lowest, width), new)
    logic.next.update(zip(v, _either(logic, is_active, new, v), strict=True))

    less = sums.binary([*weighted(rest), (is_resting, -1)], len(rest))
    left = _either(logic, fires, _constant(cell.refractory, len(rest)), less)
    logic.next.update(zip(rest, left, strict=True))
    return fires, {"v": v, "rest": rest}


def _constant(number: int, width: int) -> Bits:
    return [number >> place & 1 for place in range(width)]


def weighted(bits: Sequence[int]) -> list[tuple[int, int]]:
    return [(bit, 1 << place) for place, bit in enumerate(bits)]


def _either(logic: Logic, condition: int, then: Bits, otherwise: Bits) -> Bits:
    return [
        logic.or_(logic.and_(condition, a), logic.and_(condition ^ 1, b))
        for a, b in zip(then, otherwise, strict=True)
    ]
