"""The interface of a proof method.

A method decides whether the first output of a model can ever be true. It is a generator, so that
several methods can take turns and can be stopped at the deadline. It often yields the number of
ticks for which the output is known to be false. It returns a `Finding`, or None if it gives up.
"""

from collections.abc import Generator
from typing import NamedTuple

from mpsim.circuit.exact import Array


class Finding(NamedTuple):
    method: str
    # The shortest inputs that make the output true, with a row for each tick. None for a proof.
    inputs: Array | None = None


Method = Generator[int, None, Finding | None]
