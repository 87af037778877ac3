"""What every method of proof is: a generator, so that several can take turns and stop in time.

It asks whether the first output of a model can ever be true. It yields often, each time with the
number of ticks that it has found safe so far. It returns its finding, or None if it gives up.
"""

from collections.abc import Generator
from typing import NamedTuple

from mpsim.circuit.exact import Array


class Finding(NamedTuple):
    method: str
    # A shortest run to a true output, a row a tick; None if there is none.
    inputs: Array | None = None


Method = Generator[int, None, Finding | None]
