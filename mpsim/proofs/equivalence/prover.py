"""Compares two sides at some lags, and turns what the methods find into a verdict."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import structure
from mpsim.circuit.exact import Array
from mpsim.circuit.netlist import Netlist
from mpsim.machines.machine import Machine
from mpsim.proofs.equivalence.miter import Miter, Question, Streams
from mpsim.proofs.equivalence.replay import Difference, first_difference, shortened
from mpsim.proofs.equivalence.sides import Sides
from mpsim.proofs.equivalence.verdicts import Proved, Refuted, Undecided, Verdict, streams_text
from mpsim.proofs.logic.sampling import Waves
from mpsim.proofs.methods.method import Finding
from mpsim.proofs.methods.portfolio import decide

_EXTRA_SAMPLED_TICKS = 16
EXTRA_SECONDS = 5  # for work that only improves the message about a verdict


class _Answer(NamedTuple):
    miter: Miter
    found: Finding | int  # or the number of ticks that are known to be safe

    @property
    def is_open(self) -> bool:
        return isinstance(self.found, int)

    @property
    def failing_tick(self) -> float:
        """The first tick of the miter at which the two sides differ, or may differ."""
        if isinstance(self.found, int):
            return self.found
        return math.inf if self.found.inputs is None else len(self.found.inputs) - 1


class Prover:
    """Proves or refutes one comparison. Building it raises `TimeoutError` at the deadline."""

    def __init__(self, sides: Sides, method: str, deadline: float, words_end: bool) -> None:
        """With `words_end`, the answer to a word must also be right if no symbol follows it."""
        self.sides, self.miter = sides, Miter(sides, deadline)
        self.method, self.deadline, self.words_end = method, deadline, words_end
        self._found: dict[tuple[bool, int], Finding] = {}
        self._waves: Waves | None = None

    @cached_property
    def _ending_miter(self) -> Miter:
        return Miter(self.sides, self.deadline, may_end=True)

    @cached_property
    def _shortest_delays(self) -> list[int]:
        nets = [net for net in (self.sides.circuit, self.sides.spec) if isinstance(net, Netlist)]
        return [structure.shortest_delay(net) for net in nets]

    def _reads_past_the_word(self, lag: int) -> bool:
        """Whether what follows a word can reach an output before the answer is due."""
        if self.sides.answer_lag is None or self.sides.holds:
            return False
        if not isinstance(self.sides.spec, Machine) or self.sides.circuit.ordered:
            return True
        return lag > self._shortest_delays[0]

    def _ask(self, miter: Miter, question: Question, deadline: float) -> _Answer:
        if miter.differs_before_tick_0(question):
            return _Answer(miter, Finding("search", np.zeros((0, len(miter.logic.inputs)), bool)))
        key = miter.may_end, miter.differs(question)
        found = self._found.get(key) or decide(miter.logic.model([key[1]]), self.method, deadline)
        if isinstance(found, Finding):
            self._found[key] = found
        return _Answer(miter, found)

    def _answer(self, question: Question, deadline: float | None = None) -> _Answer:
        deadline = deadline or self.deadline
        answer = self._ask(self.miter, question, deadline)
        if answer.failing_tick < math.inf or not self.words_end:
            return answer
        if not self._reads_past_the_word(question.lag):
            return answer
        try:
            return self._ask(self._ending_miter, question, deadline)
        except TimeoutError:
            return _Answer(self.miter, 0)

    def _seen(self, questions: Sequence[Question], deadline: float) -> list[float]:
        """For each question, the first tick at which random runs differ, or else infinity."""
        if len(questions) == 1:
            return [math.inf]
        farthest = max(abs(question.lag) for question in questions)
        ticks = 2 * farthest + (questions[0].from_tick or 0) + _EXTRA_SAMPLED_TICKS
        if self._waves is None or self._waves.ticks < ticks:
            self._waves = self.miter.sampled(ticks, deadline)
        waves, seen = self._waves, [math.inf] * len(questions)
        for k, question in enumerate(questions):
            seen[k] = waves.first_tick(self.miter.differs(question, waves))
            if time.monotonic() > deadline:
                break
        return seen

    def _first_proof(self, questions: Sequence[Question]) -> tuple[Question, _Answer] | None:
        """The first question that is proved. If none is, the first one that is undecided."""
        still_open = None
        for question, seen in zip(questions, self._seen(questions, self.deadline), strict=True):
            if seen < math.inf:
                continue
            answer = self._answer(question)
            if answer.failing_tick == math.inf:
                return question, answer
            if answer.is_open:
                still_open = still_open or (question, answer)
                if time.monotonic() > self.deadline:
                    break
        return still_open

    def unrefuted(
        self, lags: Sequence[int], from_tick: int | None, partial: bool
    ) -> Verdict | None:
        """A proof at the first of `lags` that has one, or else a lag that is still undecided."""
        found = self._first_proof([Question(lag, from_tick, partial) for lag in lags])
        return found and self._verdict(*found)

    def verdict(self, lags: Sequence[int], from_tick: int | None, partial: bool) -> Verdict:
        if found := self.unrefuted(lags, from_tick, partial):
            return found
        question = Question(self._likeliest_lag(lags, from_tick), from_tick, partial)
        return self._verdict(question, self._answer(question), len(lags))

    def _verdict(self, question: Question, answer: _Answer, tried_lags: int = 1) -> Verdict:
        found, sides = answer.found, self.sides
        method = self.method if isinstance(found, int) else found.method
        common = question.lag, method, question.from_tick, self._streams(question.partial)
        more: dict[str, Any] = {"alphabet": list(sides.alphabet) or None, "hold": sides.holds}
        more["matched"] = sides.ports.guessed
        if isinstance(found, int):
            return Undecided(*common, found, **more)
        if found.inputs is None:
            return Proved(*common, **more)
        streams, difference = self._shortest(answer.miter, question, found.inputs)
        ends = [np.flatnonzero(values).max(initial=-1) + 1 for values in streams.inputs.values()]
        length = max([streams.length, *ends])  # a fixed input may go on after the others
        inputs = {name: values[:length].tolist() for name, values in streams.inputs.items()}
        more |= difference._asdict()
        return Refuted(*common, inputs=inputs, tried_lags=tried_lags, **more)

    def _streams(self, partial: bool) -> str:
        streams = streams_text(bool(self.sides.alphabet), self.sides.holds)
        if partial and isinstance(self.sides.spec, Machine):
            streams += ", up to its first gap"
        return streams

    def _likeliest_lag(self, lags: Sequence[int], from_tick: int | None) -> int:
        """Guesses which lag the author meant, when no lag gives a proof.

        Among the lags that the delays allow, it is the one whose first difference comes latest.
        Gaps in the machine are ignored, and the smaller lag wins a tie.
        """
        if len(lags) == 1:
            return lags[0]
        least = min(self._shortest_delays[0] - sum(self._shortest_delays[1:]), max(lags))
        questions = [Question(lag, from_tick, True) for lag in sorted(lags) if lag >= least]
        # A difference is dated by the earlier of its two ticks. Random runs give an upper bound
        # on that date, so that most lags need no proof.
        halfway = (time.monotonic() + self.deadline) / 2  # the rest is for the refutation itself
        seen = zip(questions, self._seen(questions, halfway), strict=True)
        bounds = {q: (tick - abs(q.lag), -q.lag) for q, tick in seen}
        best = (-math.inf, -questions[0].lag)
        for question in sorted(questions, key=bounds.__getitem__, reverse=True):
            if bounds[question] < best or time.monotonic() > halfway:
                break
            tick = self._answer(question, halfway).failing_tick
            best = max(best, (tick - abs(question.lag), -question.lag))
        return -best[1]

    def _shortest(
        self, miter: Miter, question: Question, rows: Array
    ) -> tuple[Streams, Difference]:
        """Cuts the counterexample as short as it can be while it still shows the difference."""
        ticks, sides, streams = len(rows), self.sides, miter.streams(rows)
        if (whole := first_difference(sides, question, streams, ticks)) is None:
            raise AssertionError("the simulator does not confirm a counterexample")
        for length in range(max(ticks - abs(question.lag), 0), streams.length):
            short = shortened(sides, streams, length)
            if difference := first_difference(sides, question, short, ticks):
                return short, difference
            if time.monotonic() > self.deadline:
                break
            if other := self._ending_early(question, ticks, length):
                return other
        return streams, whole

    def _ending_early(
        self, question: Question, ticks: int, length: int
    ) -> tuple[Streams, Difference] | None:
        """Another counterexample, if there is one whose inputs end after `length` ticks."""
        from mpsim.proofs.methods.bounded import with_first_input

        self._limit_extra_time()
        try:
            miter = self._ending_miter
        except TimeoutError:
            return None
        ended = [tick >= length for tick in range(ticks)]
        rows = with_first_input(miter.logic.model([miter.differs(question)]), ended, self.deadline)
        if rows is None:
            return None
        streams = miter.streams(rows)
        difference = first_difference(self.sides, question, streams, ticks)
        return difference and (streams, difference)

    def _limit_extra_time(self) -> None:
        self.deadline = min(self.deadline, time.monotonic() + EXTRA_SECONDS)

    def unfinished_word(self, question: Question) -> list[str] | None:
        """Finds a word whose answer is right on endless streams, but wrong if it is the end."""
        self._limit_extra_time()
        self.words_end = True
        verdict = self._verdict(question, self._answer(question))
        return verdict.word if isinstance(verdict, Refuted) else None

    def proving_lag(self, lags: Sequence[int], from_tick: int | None, partial: bool) -> int | None:
        """The first of `lags` that is soon proved, also for words that end."""
        self._limit_extra_time()
        self.words_end = True
        verdict = self.unrefuted(lags, from_tick, partial)
        return verdict.lag if isinstance(verdict, Proved) else None

    def remedy(self, lags: Sequence[int], latency: int, partial: bool) -> tuple[int, int] | None:
        """If the circuit is wrong only at start-up, a first tick and a lag that prove it."""
        self._limit_extra_time()
        found = self._first_proof([Question(lag, latency, partial) for lag in lags])
        if found is None or found[1].is_open:
            return None
        lag, start = found[0].lag, 0
        while start < latency:
            answer = self._answer(Question(lag, start, partial))
            if answer.is_open:
                return latency, lag
            if answer.failing_tick == math.inf:
                break
            start = int(answer.failing_tick) + 1 + min(lag, 0)
        return start, lag
