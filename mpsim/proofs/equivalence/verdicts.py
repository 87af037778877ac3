"""The results of `verify`, each with its evidence."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import Names, fresh, readings
from mpsim.errors import counted
from mpsim.signals.trace import Trace

_FEW_INPUTS = 8  # are all shown, even if they stay 0
_WIDEST_ROW = 64


@dataclass(frozen=True)
class Verdict:
    lag: int
    method: str
    from_tick: int | None  # the circuit's earlier ticks were not compared
    streams: str  # the inputs that counted, in words
    _: KW_ONLY
    alphabet: list[str] | None = None  # if only words counted
    hold: bool = False  # whether ticks without a symbol counted too
    matched: dict[str, str] = field(default_factory=dict)  # ports that have only similar names

    def _repr_svg_(self) -> str | None:
        from mpsim.views.notebook import picture

        return picture(self)

    @property
    def result(self) -> str:
        return type(self).__name__.lower()

    def summary(self) -> str:
        start = "" if self.from_tick is None else f" from tick {self.from_tick}"
        return f"{self.result} at lag {self.lag}{start}, on {self.streams}"

    def as_json(self) -> dict[str, Any]:
        return {
            "result": self.result,
            "lag": self.lag,
            "from": self.from_tick,
            "method": self.method,
            "streams": self.streams,
        } | {key: value for key in ("alphabet", "matched") if (value := getattr(self, key))}


@dataclass(frozen=True)
class Proved(Verdict):
    """For all time."""

    # At a lag that the caller gave: a word that it answers wrongly unless more symbols follow.
    unfinished_word: list[str] | None = None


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
    word: list[str] | None = None  # what a symbol machine had read when it gave that answer
    tried_lags: int = 1  # none of which proves
    remedy: tuple[int, int] | None = None  # a `from_tick` and a lag with which it is proved
    before_latency: bool = False  # so that it may be a mere matter of starting up

    def as_json(self) -> dict[str, Any]:
        keys = ["inputs", "output", "tick", "expected", "got"]
        keys += [] if self.word is None else ["word"]
        return super().as_json() | {key: getattr(self, key) for key in keys}

    def stimulus(self) -> dict[str, Array]:
        """The inputs that matter, with a row of bits under its own name and a column for each."""
        names = Names()
        for name in self.inputs:
            names.add(name)
        table = np.array(list(self.inputs.values()), np.int8).T
        stems = (next((stem for stem, _ in readings(name)), name) for name in self.inputs)
        found = {}
        for name, stem in zip(self.inputs, stems, strict=True):
            columns = names.find(stem)
            is_row = columns is not None and columns.ndim == 1 and 1 < columns.size <= _WIDEST_ROW
            found[stem if is_row else name] = table[:, columns if is_row else names.numbers(name)]
        return {name: v for name, v in found.items() if len(found) <= _FEW_INPUTS or v.any()}

    def trace(self) -> Trace:
        """The inputs that matter, the output, and below it what was expected."""
        rows = self.stimulus()
        rows[fresh(self.output, {*rows, *self.inputs})] = np.array(self.got_so_far)
        pairs = zip(self.expected_so_far, self.got_so_far, strict=True)
        expected = [got if wanted is None else wanted for wanted, got in pairs]
        rows[fresh("expected", rows)] = np.array(expected)
        return Trace.of(rows)
