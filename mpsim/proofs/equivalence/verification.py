"""Proves that a circuit behaves as its specification, or finds a shortest input that breaks it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mpsim.circuit import structure
from mpsim.circuit.netlist import Netlist
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, option
from mpsim.functions.function import Function
from mpsim.machines.canonical import LAG
from mpsim.machines.machine import ACCEPT, Machine, alphabet_symbols
from mpsim.proofs.equivalence.functions import compare_settled, compare_streams, is_timeless
from mpsim.proofs.equivalence.miter import Question
from mpsim.proofs.equivalence.prover import Prover
from mpsim.proofs.equivalence.sides import Pairing, Sides
from mpsim.proofs.equivalence.verdicts import Proved, Refuted, Undecided, Verdict
from mpsim.proofs.methods.portfolio import check_method
from mpsim.support.unicode import composed

_EXTRA_LAGS = 16
_MOST_HINTED_LAGS = 64  # tried only to tell that a wrong circuit is merely early or late
_MOST_LAGS = 100_000
_TEXTBOOK_LAGS = (1, 2)


class AmbiguousError(MpsimError):
    """The circuit is right only at an unusual lag, and the caller did not ask for that lag."""


def verify(
    circuit: Design,
    spec: Design,
    *,
    lag: int | None = None,
    max_lag: int | None = None,
    from_tick: int | Literal["latency"] | None = None,
    settled: bool = False,
    partial: bool = False,
    hold: bool = False,
    mapping: Mapping[str, str] | None = None,
    alphabet: Sequence[str] | None = None,
    every_input: bool = False,
    stimulus: Mapping[str, object] | None = None,
    stuck: Mapping[str, object] | None = None,
    timeout: float = 60,
    method: str = "auto",
) -> Verdict:
    """Proves that the circuit's outputs are the specification's, `lag` ticks later, on every input.

    If the specification is a function, the lag is `lag`, or else the function's own, or else the
    circuit's `meta lag`. If there is none of these, the circuit is compared once it has settled.

    Args:
        circuit: The circuit, machine or function to check.
        spec: The specification: a circuit, machine or function that is known to be right.
        lag: How many ticks later the circuit answers. The default is its `meta lag`, or else the
            lag nearest 0 that gives a proof.
        max_lag: The largest lag to try. The default is the circuit's latency plus 16.
        from_tick: Ignore the circuit's ticks before this one, or before its `"latency"`.
        settled: Hold each input, and compare the outputs once they have settled. Neither side may
            have a loop.
        partial: Stop comparing when the machine has no transition for its input. By default, the
            circuit's outputs must be 0 from then on.
        hold: Allow ticks without a symbol in a word.
        mapping: For each port of the circuit that has another name in the specification, that name.
        alphabet: The symbols that words are made of.
        every_input: Compare two circuits on every input, even if they seem to be made for words.
        stimulus: Fixed values for some inputs, tick by tick. After those values, the input is 0.
        stuck: Inputs and cells that keep one value.
        timeout: The number of seconds after which the verdict is `Undecided`.
        method: The proof method: `auto`, `search`, `bmc`, `induction`, `pdr`, `sweep` or
            `linear`.

    Returns:
        A `Proved`, a `Refuted` with a shortest input that shows the difference, or an `Undecided`.

    Raises:
        MpsimError: A port has no match on the other side, a cell is graded, noisy or has a
            potential without bounds, or an acceptor is right only at an unusual lag that was not
            stated.
    """
    check_method(method)
    first_tick = from_tick if isinstance(from_tick, int) else 0
    if not timeout > 0 or first_tick < 0 or (max_lag or 0) < 0:
        message = "the timeout must be above 0, and the first tick and the largest lag at least 0"
        raise MpsimError(message)
    deadline = time.monotonic() + timeout
    mapping = {composed(own): composed(other) for own, other in (mapping or {}).items()}
    alphabet = None if alphabet is None else alphabet_symbols(alphabet)
    if settled and lag is not None:
        raise MpsimError(f"give either {option('settled')} or {option('lag')}")
    function = circuit if isinstance(circuit, Function) else None
    settled = settled or is_timeless(circuit, spec, lag)
    net = as_circuit(circuit) if isinstance(circuit, Function) else circuit
    pairing = Pairing(net, spec, mapping, stimulus or {}, stuck or {})
    if alphabet is not None and (settled or isinstance(spec, Function)):
        raise MpsimError(f"a function reads no words, so {option('alphabet')} does not apply")
    if settled:
        # A stuck cell exists only in the function's net.
        are_inputs = pairing.circuit.is_input[pairing.circuit.assign(stuck or {})[0]].all()
        return compare_settled(pairing, function if are_inputs else None, method, deadline)
    if isinstance(spec, Function):
        return compare_streams(pairing, lag, from_tick, method, deadline)
    if function and from_tick is None:
        from_tick = pairing.lag  # before that, the outputs of a function's net are unspecified
    has_symbols = isinstance(spec, Machine) and bool(spec.symbols)
    if every_input and (has_symbols or alphabet is not None):
        hint = f"leave out {option('every_input')}"
        raise MpsimError("with a symbol machine or an alphabet, only words count", hint=hint)
    if isinstance(spec, Machine) and (lag or 0) < 0:
        raise MpsimError("a circuit cannot be ahead of a machine, so the lag is at least 0")
    on_words = (
        has_symbols or alphabet is not None or (pairing.are_nets_on_words and not every_input)
    )
    sides = pairing.on_words(alphabet, hold) if on_words else pairing.on_every_input()
    latency = structure.latency(sides.circuit)
    start = latency if isinstance(from_tick, str) else from_tick
    proof = _Proof(pairing, lag, max_lag, latency, start, partial, method, deadline)
    try:
        if isinstance(spec, Machine):
            return proof.against_machine(sides)
        return proof.between_nets_on_words(sides) if on_words else proof.between_nets(sides)
    except TimeoutError:
        return Undecided(lag or 0, method, start, "every input", 0)


@dataclass(frozen=True)
class _Proof:
    """Chooses the lags at which the sides are compared."""

    pairing: Pairing
    lag: int | None
    max_lag: int | None
    latency: int
    start: int | None
    partial: bool
    method: str
    deadline: float

    def against_machine(self, sides: Sides) -> Verdict:
        stated = self.pairing.lag if self.lag is None else self.lag
        prover = Prover(sides, self.method, self.deadline, words_end=self.lag is None)
        if stated is None and sides.is_acceptor:
            return self._at_a_textbook_lag(prover)
        verdict = self._verdict(prover, self._lags_from(0) if stated is None else [stated])
        if isinstance(verdict, Proved) and self.lag is not None:
            word = prover.unfinished_word(Question(self.lag, self.start, self.partial))
            return replace(verdict, unfinished_word=word)
        if isinstance(verdict, Refuted) and self.lag is not None and not verdict.remedy:
            others = range(min(self.latency + _EXTRA_LAGS, _MOST_HINTED_LAGS))
            return replace(
                verdict, right_at_lag=prover.proving_lag(others, self.start, self.partial)
            )
        return verdict

    def _at_a_textbook_lag(self, prover: Prover) -> Verdict:
        """Accepts only the lags 1 and 2, because a shift in time changes an acceptor's language."""
        lags = sorted(self._lags_from(0), key=lambda lag: lag not in _TEXTBOOK_LAGS)
        verdict = self._verdict(prover, lags)
        if isinstance(verdict, Proved) and verdict.lag not in _TEXTBOOK_LAGS:
            raise AmbiguousError(
                f"ambiguous: it is right only at lag {verdict.lag}, and may have been built for "
                "another language at the usual lag of 1 or 2",
                hint=f"if that lag is meant, give {option('lag', verdict.lag)}",
            )
        return verdict

    def between_nets(self, sides: Sides) -> Verdict:
        prover = Prover(sides, self.method, self.deadline, words_end=False)
        return self._verdict(prover, self._lags_between_nets())

    def between_nets_on_words(self, sides: Sides) -> Verdict:
        """Compares on words at lag 0. Another lag changes the language, so it needs every input."""
        pairing = self.pairing
        if self.lag is not None:
            return self.between_nets(sides)
        answer_lag = pairing.lag if pairing.spec_lag is None else pairing.spec_lag
        prover = Prover(replace(sides, answer_lag=answer_lag), self.method, self.deadline, True)
        verdict = self._verdict(prover, [0])
        lags = [lag for lag in self._lags_between_nets() if lag]
        if (
            not isinstance(verdict, Refuted)
            or not lags
            or len(sides.ports.inputs) < len(sides.inputs)
        ):
            return verdict
        on_wires = replace(sides, alphabet=(), holds=False)
        shifted = Prover(on_wires, self.method, self.deadline, words_end=False)
        found = shifted.unrefuted(lags, self.start, self.partial)
        return found or replace(verdict, tried_lags=1 + len(lags))

    def _lags_between_nets(self) -> list[int]:
        pairing = self.pairing
        assert isinstance(pairing.spec, Netlist)
        if self.lag is not None:
            return [self.lag]
        if pairing.lag == pairing.spec_lag == LAG:
            return [0]
        return self._lags_from(-structure.latency(pairing.spec))

    def _lags_from(self, lowest: int) -> list[int]:
        """The lags to try, with those nearest to 0 first."""
        highest = self.latency + _EXTRA_LAGS if self.max_lag is None else self.max_lag
        if highest - lowest > _MOST_LAGS:
            message = f"too large: {highest - lowest:,} lags to try"
            raise MpsimError(message, hint=f"give {option('lag')}")
        return sorted(range(lowest, highest + 1), key=lambda lag: (abs(lag), lag < 0))

    def _verdict(self, prover: Prover, lags: Sequence[int]) -> Verdict:
        verdict = prover.verdict(lags, self.start, self.partial)
        is_word = ACCEPT in prover.sides.ports.outputs  # an early answer is an answer to a word
        if not isinstance(verdict, Refuted) or self.start is not None or is_word:
            return verdict
        remedy = prover.remedy(lags, self.latency, self.partial)
        return replace(verdict, remedy=remedy, before_latency=verdict.tick < self.latency)
