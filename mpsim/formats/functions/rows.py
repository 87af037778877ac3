"""The rows of a truth table or a PLA."""

from collections.abc import Sequence
from typing import NamedTuple

from mpsim import limits
from mpsim.errors import MpsimError, Place


class Row(NamedTuple):
    pattern: str  # 0, 1 or - for each input
    answers: str  # the same for each output
    place: Place


def refuse_contradictions(
    rows: Sequence[Row], inputs: Sequence[str], outputs: Sequence[str]
) -> None:
    """Refuses two rows that cover the same input, and give an output both 0 and 1."""
    if any("-" in row.pattern for row in rows):
        _compare(rows, inputs, outputs)
        return
    by_pattern: dict[str, dict[str, Row]] = {}
    for row in rows:
        by_pattern.setdefault(row.pattern, {}).setdefault(row.answers, row)
    for same in by_pattern.values():
        if len(same) > 1:
            _compare(list(same.values()), inputs, outputs)


def _compare(rows: Sequence[Row], inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Sets of rows are the bits of whole numbers, so that a row meets all others at once."""
    limits.COMPARED_ROWS.check(len(rows), rows[-1].place if rows else None)

    def having(columns: list[str], mark: str) -> list[int]:
        table = {ord(other): "01"[other == mark] for other in "01-~"}
        return [int(column.translate(table)[::-1], 2) for column in columns]

    patterns = ["".join(c) for c in zip(*(row.pattern for row in rows), strict=True)]
    answers = ["".join(c) for c in zip(*(row.answers for row in rows), strict=True)]
    opposed = {"0": having(patterns, "1"), "1": having(patterns, "0")}
    zeros = having(answers, "0")
    for row in rows:
        apart = 0
        for k, bit in enumerate(row.pattern if "1" in row.answers else ""):
            if bit != "-":
                apart |= opposed[bit][k]
        for k, answer in enumerate(row.answers):
            if answer == "1" and (clashes := zeros[k] & ~apart):
                other = rows[clashes.bit_length() - 1]
                both = zip(inputs, row.pattern, other.pattern, strict=True)
                shared = ", ".join(f"{name} = {int('1' in pair)}" for name, *pair in both)
                message = f"two rows contradict each other: `{outputs[k]}` is 1 and 0"
                raise MpsimError(
                    f"{message} for {shared or 'every input'}", row.place, other=other.place
                )
