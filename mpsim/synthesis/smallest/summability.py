"""The proof that a function is not a threshold function."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.functions.function import Function
from mpsim.synthesis.smallest.separation import Separation
from mpsim.synthesis.smallest.tables import cone, table_of

_MOST_INPUTS = 12
_MOST_NODES = 200  # of the search for a shorter proof
_MOST_SECONDS = 2


@dataclass(frozen=True)
class NotThreshold:
    """Rows of a truth table which prove that no single cell computes it.

    There are as many true rows as false rows, and each input is 1 equally often in both groups. So
    with any weights, both groups have the same total of weighted sums. But every true row must
    reach the threshold, and no false row may.

    Attributes:
        output: The name of the output.
        inputs: The names of the inputs.
        true_rows: Rows of input bits for which the output is 1. A row may occur several times.
        false_rows: Rows for which the output is 0.
    """

    output: str
    inputs: list[str]
    true_rows: list[tuple[int, ...]]
    false_rows: list[tuple[int, ...]]

    def summary(self) -> str:
        """Returns the proof as text: the two groups of rows, their sums, and the argument."""
        table = [["", *self.inputs, self.output]]
        for value, rows in (("1", self.true_rows), ("0", self.false_rows)):
            for row in dict.fromkeys(rows):
                times = f"{rows.count(row)} times" * (rows.count(row) > 1)
                table.append([times, *map(str, row), value])
            table.append(["sum", *(str(sum(column)) for column in zip(*rows, strict=True)), ""])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        count = len(self.true_rows)
        return "\n".join(
            [
                f"`{self.output}` is not a threshold function, so one cell is not enough:",
                *("  ".join(["", *map(str.rjust, line, widths)]).rstrip() for line in table),
                f"The {count} true rows and the {count} false rows have the same column sums.",
                "So with any weights, the weighted sums of both groups have the same total.",
                "But each true row must reach the threshold, and no false row may reach it.",
            ]
        )


def equal_sums(function: Function) -> NotThreshold | None:
    """The proof for a function of one output and few inputs, if there is one."""
    table = table_of(*cone(function, [0])) if len(function.values) == 1 else None
    if table is None or len(table.inputs) > _MOST_INPUTS:
        return None
    rows, values = table.rows()
    if (counts := _counts(rows, values[:, 0] == 1)) is None:
        return None
    whole = np.zeros((counts.sum(), len(function.gates.inputs)), int)
    whole[:, table.inputs] = np.repeat(rows, counts, axis=0)
    is_true = np.repeat(values[:, 0] == 1, counts)
    true, false = (list(map(tuple, whole[side].tolist())) for side in (is_true, ~is_true))
    return NotThreshold(function.output_names[0], function.input_names, true, false)


def _counts(rows: Array, is_true: Array) -> Array | None:
    """How often to take each row, so that the true and the false ones have the same sums."""
    if (pairs := _two_of_each(rows, is_true)) is not None:
        return pairs
    separation = Separation(rows, is_true)
    if separation.any_weights():
        return None
    signed = np.where(is_true, 1, -1) * np.vstack([rows.T, np.ones(len(rows), int)])
    proposals = _from_shares(separation.obstacle(), len(rows)), _fewest(signed)
    proofs = [c for c in proposals if c.any() and c.min() >= 0 and not (signed @ c).any()]
    return min(proofs, key=np.sum, default=None)


def _two_of_each(rows: Array, is_true: Array) -> Array | None:
    """The shortest possible proof. In base 3, adding two rows causes no carry."""
    codes = rows @ 3 ** np.arange(rows.shape[1])[::-1]
    sides = np.flatnonzero(is_true), np.flatnonzero(~is_true)
    reached = np.zeros((2, 3 ** rows.shape[1]), bool)
    for sums, side in zip(reached, sides, strict=True):
        for code in codes[side]:
            sums[code + codes[side]] = True
    if not (common := np.flatnonzero(reached.all(axis=0))).size:
        return None
    counts = np.zeros(len(rows), int)
    for side in sides:
        first = side[np.isin(common[0] - codes[side], codes[side])][0]
        counts[first] += 1
        counts[codes == common[0] - codes[first]] += 1
    return counts


def _from_shares(shares: dict[int, float], size: int) -> Array:
    """The whole numbers that are in the same proportion as the shares."""
    largest = max(shares.values(), default=1)
    ratios = [Fraction(share / largest).limit_denominator(10**5) for share in shares.values()]
    factor = math.lcm(*(ratio.denominator for ratio in ratios))
    counts = np.zeros(size, int)
    if factor <= 10**5:
        counts[list(shares)] = [int(ratio * factor) for ratio in ratios]
    return counts


def _fewest(signed: Array) -> Array:
    """Asks an integer program for few rows. It starts at three of each, as two are impossible."""
    from scipy.optimize import milp

    ones = np.ones(signed.shape[1])
    constraints = [(signed, 0, 0), (ones, 6, np.inf)]
    options = {"node_limit": _MOST_NODES, "time_limit": _MOST_SECONDS}
    found = milp(ones, integrality=ones, constraints=constraints, options=options)
    return np.rint(0 * ones if found.x is None else found.x).astype(int)
