"""The rules of the kinds of cell, compiled as loops. Importing this module imports numba."""

import math
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import extending

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import CellKind
from mpsim.engines.clock import elementary
from mpsim.engines.clock.kinds import KINDS

_OPTIONS = {"error_model": "numpy", "_nrt": False}


def respond(
    kind: int, sums: Array, new: Array, old: Array, cells: Array, lanes: tuple[int, ...]
) -> None:
    """From the activations in `sums`, writes each cell's value, or NaN if it has overflowed.

    Only a kernel can call it. `cells` has the settings, and is read only if the kind has any.
    """
    raise NotImplementedError


def _loops(kinds: Sequence[CellKind], has_graded: bool) -> Any:
    """A chain of tests, one for each kind, each with a loop of its own."""
    if not kinds:
        return lambda kind, sums, new, old, cells, lanes: None
    assert kinds[0].rule
    rule = FunctionType(kinds[0].rule.__code__, {"math": elementary})
    rule = numba.njit(rule, forceinline=True, **_OPTIONS)
    number, others = kinds[0].number, numba.njit(_loops(kinds[1:], has_graded), inline="always")

    def loop(kind: int, sums: Array, new: Array, old: Array, cells: Array, lanes: Any) -> None:
        if kind != number:
            others(kind, sums, new, old, cells, lanes)
            return
        for k in range(new.size):
            y = rule(sums[k], old[k], cells[np.uint64(k) // np.uint64(len(lanes))])
            new[k] = y
            if has_graded and not abs(sums[k]) < math.inf:
                new[k] = math.nan

    return loop


@extending.overload(respond, jit_options=_OPTIONS)  # type: ignore[untyped-decorator]
def _respond(kind: int, sums: Array, new: Array, old: Array, cells: Array, lanes: Any) -> Any:
    has_graded = new.dtype == numba.float64
    kinds = [k for k in KINDS if k.rule and (has_graded or not k.values.is_graded)]
    return _loops(kinds, has_graded)
