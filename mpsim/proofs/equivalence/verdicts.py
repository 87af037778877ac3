"""The results of `verify`, each with its evidence."""

from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.names import Names, fresh, readings
from mpsim.errors import counted
from mpsim.signals.trace import Trace
from mpsim.support.display import Displayable

_FEW_INPUTS = 8  # up to this many inputs are all shown, even those that stay 0
_WIDEST_ROW = 64


def streams_text(on_words: bool, hold: bool) -> str:
    how_many = "at most" if hold else "exactly"
    return f"every stream of {how_many} one symbol a tick" if on_words else "every input"


@dataclass(frozen=True)
class Verdict(Displayable):
    """The result of `verify` or `verify_never`: always a `Proved`, a `Refuted` or an `Undecided`.

    Attributes:
        lag: How many ticks after the specification the circuit was expected to answer. None if
            time played no part, because the circuit had settled or both sides are functions.
            None for `verify_never` too.
        method: The proof method that reached the verdict.
        from_tick: The first tick of the circuit that was compared, or None if all were.
        streams: A description of the inputs that were covered, such as "every input".
        alphabet: The symbols, if the comparison covered only words. Otherwise None.
        hold: Whether ticks without a symbol were covered too.
        matched: The ports of the circuit that were matched by a similar but not equal name, each
            with its name in the specification.
        settled: Whether the inputs were held, and the outputs compared once they had settled.
        never: The signal that must never fire, for `verify_never`. Otherwise None.
    """

    lag: int | None
    method: str
    from_tick: int | None
    streams: str
    _: KW_ONLY
    alphabet: list[str] | None = None
    hold: bool = False
    matched: dict[str, str] = field(default_factory=dict)
    settled: bool = False
    never: str | None = None

    @property
    def result(self) -> str:
        """The verdict as one word: `proved`, `refuted` or `undecided`."""
        return type(self).__name__.lower()

    def summary(self) -> str:
        """Returns the verdict as one line of text, such as "proved at lag 1, on every input"."""
        start = "" if self.from_tick is None else f" from tick {self.from_tick}"
        if self.never is not None:
            return {
                "proved": f"proved that `{self.never}` never fires{start}, on {self.streams}",
                "refuted": f"refuted: `{self.never}` can fire",
                "undecided": f"undecided whether `{self.never}` can fire",
            }[self.result]
        if self.lag is None:
            how = "once it has settled" if self.settled else "as a function"
            return f"{self.result} {how}, on {self.streams}"
        return f"{self.result} at lag {self.lag}{start}, on {self.streams}"

    def as_json(self) -> dict[str, Any]:
        """Returns the verdict as a dictionary that `json.dumps` can write."""
        optional = "alphabet", "matched", "settled", "never"
        return {
            "result": self.result,
            "lag": self.lag,
            "from": self.from_tick,
            "method": self.method,
            "streams": self.streams,
        } | {key: value for key in optional if (value := getattr(self, key))}


@dataclass(frozen=True)
class Proved(Verdict):
    """The circuit agrees with its specification on every input, at every tick.

    Attributes:
        unfinished_word: A word that gets a wrong answer unless more symbols follow it, or None.
            There can be one only if the caller gave the lag.
    """

    unfinished_word: list[str] | None = None


@dataclass(frozen=True)
class Undecided(Verdict):
    """The time ran out before a proof or a counterexample was found.

    Attributes:
        depth: There is no difference in the first `depth` ticks.
    """

    depth: int

    def summary(self) -> str:
        if self.never is not None:
            return f"{super().summary()}: not to a depth of {counted(self.depth, 'tick')}"
        if self.lag is None:
            return super().summary()
        return f"{super().summary()}: no difference to a depth of {counted(self.depth, 'tick')}"

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"depth": self.depth}


@dataclass(frozen=True)
class Refuted(Verdict):
    """The circuit differs from its specification, and here is a shortest counterexample.

    Attributes:
        inputs: The values of each input, tick by tick. After them, every input is 0.
        output: The name of the circuit's output that is wrong.
        tick: The circuit's tick at which that output is wrong.
        expected: The value that the specification asks for.
        got: The value that the circuit gives.
        expected_so_far: The expected values from tick 0 to `tick`. None allows any value.
        got_so_far: The circuit's values from tick 0 to `tick`.
        after_gap: Whether the machine had halted before, because it had no transition to take.
        word: The symbols that the machine had read when it gave the expected answer. None if the
            specification is not a machine that reads symbols.
        tried_lags: How many lags were tried. None of them gave a proof.
        remedy: A `from_tick` and a `lag` that give a proof, if the circuit is wrong only at
            start-up. Otherwise None.
        right_at_lag: Another lag at which the circuit is proved, if a lag was asked for and the
            specification is a machine or a function. Otherwise None.
        before_latency: Whether `tick` is less than the circuit's latency.
        row: The input of the specification that gets the wrong answer, as in a row of a truth
            table. None unless the specification is a function, or `settled` is true.
        left_open: Whether the circuit is a function that has a don't-care there.
        right_when_settled: Whether only the timing is wrong: the circuit gives the function's
            answers if each input is held until it has settled.
    """

    inputs: dict[str, list[int]]
    output: str
    tick: int
    expected: int
    got: int
    expected_so_far: list[int | None] = field(repr=False)
    got_so_far: list[int] = field(repr=False)
    after_gap: bool = False
    word: list[str] | None = None
    tried_lags: int = 1
    remedy: tuple[int, int] | None = None
    right_at_lag: int | None = None
    before_latency: bool = False
    row: dict[str, int] | None = None
    left_open: bool = False
    right_when_settled: bool = False

    def as_json(self) -> dict[str, Any]:
        keys = ["inputs", "output", "tick", "expected", "got"]
        keys += [key for key in ("word", "row") if getattr(self, key) is not None]
        return super().as_json() | {key: getattr(self, key) for key in keys}

    def stimulus(self) -> dict[str, Array]:
        """Returns the counterexample as a stimulus for `run`.

        The bits of an array are joined under the array's name, with a column for each. If there
        are more than eight inputs, those that stay 0 are left out.
        """
        names = Names()
        for name in self.inputs:
            names.add(name)
        table = np.array(list(self.inputs.values()), np.int8).T
        stems = (next((stem for stem, _ in readings(name)), name) for name in self.inputs)
        found, find = {}, cache(names.find)
        for name, stem in zip(self.inputs, stems, strict=True):
            columns = find(stem)
            is_row = columns is not None and columns.ndim == 1 and 1 < columns.size <= _WIDEST_ROW
            found[stem if is_row else name] = table[:, columns if is_row else names.numbers(name)]
        return {name: v for name, v in found.items() if len(found) <= _FEW_INPUTS or v.any()}

    def trace(self) -> Trace:
        """Returns a trace of the counterexample: the inputs, the output and the expected output."""
        rows = self.stimulus()
        if self.never is None or self.output not in self.inputs:
            rows[fresh(self.output, {*rows, *self.inputs})] = np.array(self.got_so_far)
        if self.never is not None:
            return Trace.of(rows)
        pairs = zip(self.expected_so_far, self.got_so_far, strict=True)
        expected = [got if wanted is None else wanted for wanted, got in pairs]
        rows[fresh("expected", rows)] = np.array(expected)
        return Trace.of(rows)
