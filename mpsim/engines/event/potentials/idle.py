"""What an `integrate` cell does while nothing reaches it, in floats or in whole numbers."""

from mpsim.circuit.kinds import Cell


def skip(cell: Cell, ticks: int) -> None:
    """Moves on by this many ticks, in which the cell is known not to fire."""
    resting = min(cell.rest, ticks)
    cell.rest -= resting
    left = int(ticks - resting)
    while left > 0:
        v = max((1 - cell.leak) * cell.v + cell.bias, cell.floor)
        if v == cell.v:
            return
        cell.v, left = v, left - 1
        if cell.is_exact and cell.leak == 0:  # nothing rounds, so one step will do for the rest
            cell.v, left = max(v + left * cell.bias, cell.floor), 0


def may_fire_unaided(cell: Cell) -> bool:
    """False only if it is sure that the cell stays silent until a pulse reaches it.

    A larger potential never leads to a smaller one than a lower potential does, even in floats.
    So if `top` does not rise or fire in a tick, no potential below it ever gets past it.
    """
    if cell.prompted:
        return False
    top = max(cell.v, cell.ceiling)
    u = (1 - cell.leak) * top + cell.bias
    return not (u <= top and (u < cell.threshold or (cell.strict and u == cell.threshold)))
