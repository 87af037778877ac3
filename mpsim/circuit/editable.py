"""The arrays in a circuit's graph, which a user may change in place."""

from typing import Any

import numpy as np

from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError


class EditableArray(np.ndarray[Any, Any]):
    """Refuses a number that it cannot hold exactly, where NumPy would round it in silence."""

    def __setitem__(self, index: Any, values: Any) -> None:
        super().__setitem__(index, self._exactly(values))

    def fill(self, value: Any) -> None:
        self[...] = value

    def put(self, indices: Any, values: Any, mode: Any = "raise") -> None:
        super().put(indices, self._exactly(values), mode)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the array is a plain array or number."""
        return array[()] if return_scalar else array

    def _exactly(self, values: Any) -> Array:
        wanted = exact.array(values)
        if self.dtype == object:
            return np.array(exact.unpack(wanted), object).reshape(wanted.shape)[()]
        try:
            with np.errstate(all="ignore"):
                stored = wanted.astype(self.dtype)
            is_same = wanted.dtype == self.dtype or (
                exact.unpack(exact.array(stored)) == exact.unpack(wanted)
            )
        except OverflowError:
            is_same = False
        if not is_same:
            hint = "replace the array by its .astype(object), which holds any number"
            raise MpsimError(f"an array of {self.dtype} would change this number", hint=hint)
        return stored


def editable(numbers: Array) -> Array:
    """A copy of weights or settings. Whole numbers become floats, so that 0.5 can be stored."""
    is_small = numbers.dtype == np.int64 and exact.largest(numbers) < exact.WHOLE_FLOATS
    return numbers.astype(np.float64 if is_small else numbers.dtype).view(EditableArray)
