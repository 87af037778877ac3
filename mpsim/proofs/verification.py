"""Proves that a circuit behaves as its specification, or finds a shortest input that breaks it."""

import math
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist, lower
from mpsim.engines.words import symbol_inputs
from mpsim.errors import MpsimError
from mpsim.machines.canonical import LAG, canonical_net
from mpsim.machines.machine import ACCEPT, Machine
from mpsim.proofs.encoding import check_encodable
from mpsim.proofs.method import Finding
from mpsim.proofs.miter import Miter, Question, Sides
from mpsim.proofs.portfolio import check_method, decide
from mpsim.proofs.replay import Difference, first_difference, shortened
from mpsim.proofs.sampling import first_seen
from mpsim.proofs.verdicts import Proved, Refuted, Undecided, Verdict

_EXTRA_LAGS = 16
_MOST_LAGS = 100_000
_EXTRA_SAMPLED_TICKS = 16
_COURTESY_SECONDS = 5  # for work that only improves the message about a refutation


def verify(
    circuit: Circuit | Machine,
    spec: Circuit | Machine,
    *,
    lag: int | None = None,
    max_lag: int | None = None,
    from_tick: int | Literal["latency"] | None = None,
    partial: bool = False,
    hold: bool = False,
    mapping: Mapping[str, str] | None = None,
    timeout: float = 60,
    method: str = "auto",
) -> Verdict:
    """Whether, on every input, the circuit's outputs are the specification's `lag` ticks later.

    Args:
        lag: by default the one nearest 0 that proves, up to `max_lag`.
        from_tick: compare none of the circuit's ticks before this.
        partial: compare nothing after a gap in the machine, instead of asking for silence.
        hold: against a symbol machine, allow ticks without a symbol.
        mapping: for a port of the circuit, its name in the specification.
    """
    check_method(method)
    first_tick = from_tick if isinstance(from_tick, int) else 0
    if not timeout > 0 or first_tick < 0 or (max_lag or 0) < 0:
        message = "the timeout must be above 0, and the first tick and the largest lag not below"
        raise MpsimError(message)
    mapping = mapping or {}
    deadline = time.monotonic() + timeout
    net = canonical_net(circuit, hold=hold) if isinstance(circuit, Machine) else circuit
    ours, is_compiled = _discrete(net), net.meta.get("lag") == LAG
    latency = structure.latency(ours)
    theirs: Machine | Netlist
    if isinstance(spec, Machine):
        spec.check()
        if (lag or 0) < 0:
            raise MpsimError("a circuit cannot be ahead of a machine, so the lag is at least 0")
        theirs = _with_symbols_of(spec, ours, mapping) if is_compiled else spec
        fixed, lowest, as_words = LAG, 0, False
    else:
        theirs = _discrete(spec)
        is_compiled = is_compiled and spec.meta.get("lag") == LAG
        as_words = is_compiled and _takes_words(ours) and _takes_words(theirs)
        fixed, lowest = 0, -structure.latency(theirs)
    if lag is not None or is_compiled:
        lags = [fixed if lag is None else lag]
    else:
        highest = latency + _EXTRA_LAGS if max_lag is None else max_lag
        lags = _nearest_first(lowest, highest)

    start = latency if isinstance(from_tick, str) else from_tick
    try:
        prover = _Prover(Sides(ours, theirs, mapping, hold, as_words), method, deadline)
    except TimeoutError:
        return Undecided(lags[0], method, start, "every input", 0)
    verdict = prover.verdict(lags, start, partial)
    if isinstance(verdict, Refuted) and start is None and ACCEPT not in prover.miter.wanted:
        remedy = prover.remedy(lags, latency, partial)
        return replace(verdict, remedy=remedy, before_latency=verdict.tick < latency)
    return verdict


def _nearest_first(lowest: int, highest: int) -> list[int]:
    if highest - lowest > _MOST_LAGS:
        raise MpsimError(f"too large: {highest - lowest:,} lags to try", hint="give --lag")
    return sorted(range(lowest, highest + 1), key=lambda lag: (abs(lag), lag < 0))


def _discrete(circuit: Circuit) -> Netlist:
    netlist = lower(circuit)
    check_encodable(netlist, "`verify`")
    return netlist


def _takes_words(net: Netlist) -> bool:
    return 0 < len(symbol_inputs(net.directory)) == net.is_input.sum()


def _with_symbols_of(spec: Machine, net: Netlist, mapping: Mapping[str, str]) -> Machine:
    """A compiled net's further symbols are no free wires, but symbols on which `spec` halts."""
    own = symbol_inputs(net.directory)
    more = [s for s, name in own.items() if s not in spec.symbols and name not in mapping]
    are_opposites = len(own) == len(spec.symbols) == 2
    if not more or not spec.symbols or are_opposites:
        return spec
    transitions = [transition for leaving in spec.leaving.values() for transition in leaving]
    return replace(spec, symbols=[*spec.symbols, *more], transitions=transitions)


def _failing_tick(answer: Finding | int) -> float:
    """The miter's first tick that is not known to be safe."""
    if isinstance(answer, int):
        return answer
    return math.inf if answer.inputs is None else len(answer.inputs) - 1


class _Prover:
    def __init__(self, sides: Sides, method: str, deadline: float) -> None:
        self.sides, self.miter = sides, Miter(sides, deadline)
        self.method, self.deadline = method, deadline
        self._answers: dict[int, Finding] = {}

    def _answer(self, question: Question, deadline: float | None = None) -> Finding | int:
        if self.miter.differs_before_tick_0(question):
            return Finding("search", np.zeros((0, len(self.miter.logic.inputs)), bool))
        bad = self.miter.differs(question)
        if bad in self._answers:
            return self._answers[bad]
        answer = decide(self.miter.logic.model([bad]), self.method, deadline or self.deadline)
        if isinstance(answer, Finding):
            self._answers[bad] = answer
        return answer

    def _seen(self, questions: Sequence[Question], deadline: float) -> list[float]:
        """For each, a tick of the miter by which it is known to differ, from random runs."""
        if len(questions) == 1:
            return [math.inf]
        model = self.miter.logic.model([self.miter.differs(question) for question in questions])
        farthest = max(abs(question.lag) for question in questions)
        ticks = 2 * farthest + (questions[0].from_tick or 0) + _EXTRA_SAMPLED_TICKS
        return first_seen(model, ticks, random.Random(0), deadline)

    def _first_proof(self, questions: Sequence[Question]) -> tuple[Question, Finding | int] | None:
        """The first question that is proved or, failing that, one that is still open."""
        still_open = None
        for question, seen in zip(questions, self._seen(questions, self.deadline), strict=True):
            if seen < math.inf:
                continue
            answer = self._answer(question)
            if isinstance(answer, int):
                still_open = still_open or (question, answer)
                if time.monotonic() > self.deadline:
                    break
            elif answer.inputs is None:
                return question, answer
        return still_open

    def verdict(self, lags: Sequence[int], from_tick: int | None, partial: bool) -> Verdict:
        found = self._first_proof([Question(lag, from_tick, partial) for lag in lags])
        lag = found[0].lag if found else self._telling_lag(lags, from_tick)
        question = Question(lag, from_tick, partial)
        answer = found[1] if found else self._answer(question)
        method = self.method if isinstance(answer, int) else answer.method
        common = question.lag, method, from_tick, self._streams(partial)
        if isinstance(answer, int):
            return Undecided(*common, answer)
        if answer.inputs is None:
            return Proved(*common)
        inputs, difference = self._shortest(question, answer.inputs)
        lists = {name: values.tolist() for name, values in inputs.items()}
        return Refuted(*common, inputs=lists, **difference._asdict(), tried_lags=len(lags))

    def _streams(self, partial: bool) -> str:
        streams = "every input"
        if self.miter.takes_words:
            how_many = "at most" if self.miter.holds else "exactly"
            streams = f"every stream of {how_many} one symbol a tick"
        if partial and isinstance(self.miter.spec, Machine):
            streams += ", up to its first gap"
        return streams

    def _telling_lag(self, lags: Sequence[int], from_tick: int | None) -> int:
        """Of the lags that the wiring allows, the smallest that goes wrong latest, gaps aside."""
        if len(lags) == 1:
            return lags[0]
        circuit, spec = self.miter.circuit, self.miter.spec
        least = structure.shortest_delay(circuit)
        if not isinstance(spec, Machine):
            least -= structure.shortest_delay(spec)
        least = min(least, max(lags))
        questions = [Question(lag, from_tick, True) for lag in sorted(lags) if lag >= least]
        # A date is the earlier of the two ticks. Random runs bound it, which spares most proofs.
        halfway = (time.monotonic() + self.deadline) / 2  # the rest is for the refutation itself
        seen = zip(questions, self._seen(questions, halfway), strict=True)
        bounds = {q: (tick - abs(q.lag), -q.lag) for q, tick in seen}
        best = (-math.inf, -questions[0].lag)
        for question in sorted(questions, key=bounds.__getitem__, reverse=True):
            if bounds[question] < best or time.monotonic() > halfway:
                break
            tick = _failing_tick(self._answer(question, halfway))
            best = max(best, (tick - abs(question.lag), -question.lag))
        return -best[1]

    def _shortest(self, question: Question, rows: Array) -> tuple[dict[str, Array], Difference]:
        """Inputs after the earlier of the two ticks are kept only where zeros would hide it."""
        ticks, miter = len(rows), self.miter
        inputs, spec_inputs = miter.streams(rows)
        if first_difference(miter, question, inputs, spec_inputs, ticks) is None:
            raise AssertionError("the simulator does not confirm a counterexample")
        is_machine = isinstance(miter.spec, Machine)
        for length in range(max(ticks - abs(question.lag), 0), ticks):
            short = shortened(inputs, length)
            theirs = spec_inputs if is_machine else shortened(spec_inputs, length)
            if difference := first_difference(miter, question, short, theirs, ticks):
                return short, difference
            if time.monotonic() > self.deadline:
                break
            if other := self._ending_early(question, ticks, length):
                return other
        difference = first_difference(miter, question, inputs, spec_inputs, ticks)
        assert difference is not None
        return inputs, difference

    def _ending_early(
        self, question: Question, ticks: int, length: int
    ) -> tuple[dict[str, Array], Difference] | None:
        """Another counterexample, if there is one whose inputs end after `length` ticks."""
        from mpsim.proofs.bounded import with_first_input

        try:
            miter = Miter(self.sides, self._courtesy(), mute=True)
        except TimeoutError:
            return None
        muted = [tick >= length for tick in range(ticks)]
        model = miter.logic.model([miter.differs(question)])
        rows = with_first_input(model, muted, self.deadline)
        if rows is None:
            return None
        inputs, spec_inputs = miter.streams(rows)
        difference = first_difference(miter, question, inputs, spec_inputs, ticks)
        return difference and (shortened(inputs, length), difference)

    def _courtesy(self) -> float:
        self.deadline = min(self.deadline, time.monotonic() + _COURTESY_SECONDS)
        return self.deadline

    def remedy(self, lags: Sequence[int], latency: int, partial: bool) -> tuple[int, int] | None:
        """The first tick and the lag from which the circuit is right, if it only starts badly."""
        self._courtesy()
        found = self._first_proof([Question(lag, latency, partial) for lag in lags])
        if found is None or isinstance(found[1], int):
            return None
        lag, start = found[0].lag, 0
        while start < latency:
            answer = self._answer(Question(lag, start, partial))
            if isinstance(answer, int):
                return latency, lag
            if answer.inputs is None:
                break
            start = len(answer.inputs) + min(lag, 0)
        return start, lag
