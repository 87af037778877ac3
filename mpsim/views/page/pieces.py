"""The descriptions from which the page builds its answer and its input fields."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from mpsim.circuit.exact import Array
from mpsim.circuit.names import Shape

Piece = dict[str, Any]

_LONGEST_ROW = 16  # of the picture of a flat array; a longer array is folded into a square


class Layout(NamedTuple):
    """What is particular to one type of circuit. Other inputs and outputs get the usual fields."""

    answer: Piece
    fields: Sequence[Piece] = ()
    pulses: Sequence[int] = ()  # inputs that go back to 0 after one tick


def picture(label: str, signals: Array, shape: Shape, low: int) -> Piece:
    """A field that shows signals as squares. A white square has the value `low`."""
    columns = shape[-1]
    if len(shape) == 1 and columns > _LONGEST_ROW:
        columns = math.isqrt(columns - 1) + 1
    flat = signals.ravel().tolist()
    return {"type": "picture", "label": label, "signals": flat, "columns": columns, "low": low}
