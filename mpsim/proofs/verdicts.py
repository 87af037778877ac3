"""The results of `verify`, each with its evidence."""

from dataclasses import dataclass, field
from typing import Any

from mpsim.circuit.names import fresh
from mpsim.engines.trace import Trace
from mpsim.errors import counted

_FEW_INPUTS = 8  # are all shown, even if they stay 0


@dataclass(frozen=True)
class Verdict:
    lag: int
    method: str
    from_tick: int | None  # the circuit's earlier ticks were not compared
    streams: str  # the inputs that counted, in words

    def _repr_svg_(self) -> str | None:
        from mpsim.views.notebook import picture

        return picture(self)

    def summary(self) -> str:
        start = "" if self.from_tick is None else f" from tick {self.from_tick}"
        return f"{type(self).__name__.lower()} at lag {self.lag}{start}, on {self.streams}"

    def as_json(self) -> dict[str, Any]:
        result = type(self).__name__.lower()
        return {
            "result": result,
            "lag": self.lag,
            "from": self.from_tick,
            "method": self.method,
            "streams": self.streams,
        }


@dataclass(frozen=True)
class Proved(Verdict):
    """For all time."""


@dataclass(frozen=True)
class Undecided(Verdict):
    depth: int  # there is no difference in this many ticks

    def summary(self) -> str:
        return f"{super().summary()}: no difference to a depth of {counted(self.depth, 'tick')}"

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"depth": self.depth}


@dataclass(frozen=True)
class Refuted(Verdict):
    inputs: dict[str, list[int]]  # a shortest stimulus that shows it; 0 from there on
    output: str
    tick: int  # the circuit's
    expected: int
    got: int
    # That output from tick 0 to `tick`, with None where anything would do.
    expected_so_far: list[int | None] = field(repr=False)
    got_so_far: list[int] = field(repr=False)
    after_gap: bool = False
    remedy: tuple[int, int] | None = None  # a `from_tick` and a lag with which it is proved

    def as_json(self) -> dict[str, Any]:
        keys = ("inputs", "output", "tick", "expected", "got")
        return super().as_json() | {key: getattr(self, key) for key in keys}

    def trace(self) -> Trace:
        """The inputs that matter, the output, and below it what was expected."""
        are_few = len(self.inputs) <= _FEW_INPUTS
        rows = {name: values for name, values in self.inputs.items() if are_few or any(values)}
        rows[fresh(self.output, rows)] = self.got_so_far
        pairs = zip(self.expected_so_far, self.got_so_far, strict=True)
        rows[fresh("expected", rows)] = [got if wanted is None else wanted for wanted, got in pairs]
        return Trace.of(rows)
