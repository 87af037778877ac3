"""Finds the alphabet of an exercise, and turns its regular expressions into machines over it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design
from mpsim.errors import MpsimError, listing, option
from mpsim.functions.function import Function
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex
from mpsim.marking.notations import Notations, likely_notation
from mpsim.proofs.equivalence.sides import ports_of
from mpsim.signals.words import symbol_inputs

_BITS = {"0", "1"}


@dataclass
class Alphabet:
    """The symbols of an exercise.

    Attributes:
        given: those that the teacher gave, if any.
        other_inputs: inputs that are renamed or fixed, and so do not stand for symbols.
        shared: the symbols that all hand-ins read.
    """

    given: Collection[str] | None
    other_inputs: Collection[str]
    shared: frozenset[str] = frozenset()

    def find_shared(
        self, spec: Regex, hand_ins: Iterable[Design | Regex], notation: str | None
    ) -> None:
        """Sets `shared`. A hand-in with only one symbol is ignored."""
        spec_notation = likely_notation(spec, notation)
        named, alphabets = _symbols_of(spec, spec_notation), set()
        for design in hand_ins if self.given is None else ():
            with suppress(MpsimError):
                alphabets.add(self._extended(named, design, likely_notation(design, notation)))
        different = sorted((each for each in alphabets if len(each) > 1), key=sorted)
        if len(different) > 1 and spec.needs_alphabet(spec_notation):
            first, second = (listing(sorted(each)) for each in different[:2])
            raise MpsimError(
                f"ambiguous: some circuits read the symbols {first}, and some read {second}",
                hint=f"give the symbols of the exercise with {option('alphabet')}",
            )
        self.shared = frozenset.intersection(*different) if different else frozenset()

    def build_sides(
        self, design: Design | Regex, spec: Design | Regex, notations: Notations
    ) -> tuple[Design, Design]:
        """The hand-in and the specification, with each regular expression made into a machine."""
        symbols = sorted(self.given or ())
        if self.given is None and Regex in (type(design), type(spec)):
            named = _symbols_of(spec, notations.spec) | self.shared
            symbols = sorted(self._extended(named, design, notations.hand_in))
        if isinstance(design, Regex):
            self._check_guess(symbols, design, notations.hand_in)
            own = symbols if design.needs_alphabet(notations.hand_in) else None
            design = design.machine(own, notations.hand_in)
        if isinstance(spec, Regex):
            self._check_guess(symbols, spec, notations.spec)
            spec = spec.machine(symbols, notations.spec)
        return design, spec

    def _check_guess(self, symbols: list[str], expression: Regex, notation: str) -> None:
        if self.given is None and len(symbols) < 2 and expression.needs_alphabet(notation):
            known = listing(symbols)
            raise MpsimError(
                f"ambiguous: `.` and `[^...]` need all symbols, and only {known} is known",
                hint=f"give the symbols of the exercise, as in {option('alphabet', 'ab')}",
            )

    def _extended(self, named: set[str], design: Design | Regex, notation: str) -> frozenset[str]:
        """The `named` symbols of the specification, and any others that this hand-in reads."""
        own = _symbols_of(design, notation, self.other_inputs)
        if not own and not isinstance(design, Regex):
            wires = design.wires if isinstance(design, Machine) else ports_of(design).inputs
            if named <= _BITS and sum(wire not in self.other_inputs for wire in wires) == 1:
                return frozenset(_BITS)
        missing = {symbol.casefold() for symbol in named - own}  # it may have `A` instead of `a`
        return frozenset(named | {symbol for symbol in own if symbol.casefold() not in missing})


def _symbols_of(design: Design | Regex, notation: str, ignored: Collection[str] = ()) -> set[str]:
    """The symbols that a design reads, except those whose inputs are `ignored`."""
    if isinstance(design, Function):
        return set()
    if isinstance(design, Circuit):
        inputs = symbol_inputs(design.directory)
    else:
        named = design.symbols(notation) if isinstance(design, Regex) else design.symbols
        inputs = {symbol: f"s_{symbol}" for symbol in named}
    return {symbol for symbol, name in inputs.items() if name not in ignored}
