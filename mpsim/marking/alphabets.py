"""The symbols over which a regular expression is read, when the teacher has not given them."""

from collections.abc import Collection, Iterable

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, listing, option
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex
from mpsim.signals.words import flat_inputs, symbol_inputs

_BITS = {"0", "1"}


def symbols_of(
    design: Circuit | Machine | Regex, notation: str | None, taken: Collection[str] = ()
) -> set[str]:
    """The symbols that it reads, except those whose inputs are `taken` for something else."""
    if isinstance(design, Circuit):
        inputs = symbol_inputs(design.directory)
    else:
        named = design.symbols(notation) if isinstance(design, Regex) else design.symbols
        inputs = {symbol: f"s_{symbol}" for symbol in named}
    return {symbol for symbol, name in inputs.items() if name not in taken}


def alphabet_of(
    design: Circuit | Machine | Regex, named: set[str], notation: str | None, taken: Collection[str]
) -> frozenset[str]:
    """The `named` symbols of the specification, and the further ones of this hand-in."""
    own = symbols_of(design, notation, taken)
    if not own and not isinstance(design, Regex):
        wires = design.wires if isinstance(design, Machine) else flat_inputs(design.directory)
        if named <= _BITS and len([wire for wire in wires if wire not in taken]) == 1:
            return frozenset(_BITS)
    stand_ins = {symbol.casefold() for symbol in named - own}  # such as `A` for `a`
    return frozenset(named | {symbol for symbol in own if symbol.casefold() not in stand_ins})


def shared_alphabet(alphabets: Iterable[frozenset[str]], changes_meaning: bool) -> frozenset[str]:
    """What all hand-ins are marked on. One with a single symbol has no say in it."""
    different = sorted({each for each in alphabets if len(each) > 1}, key=sorted)
    if len(different) > 1 and changes_meaning:
        first, second = (listing(sorted(each)) for each in different[:2])
        message = f"ambiguous: some circuits read the symbols {first}, and some read {second}"
        raise MpsimError(
            message, hint=f"give the symbols of the exercise with {option('alphabet')}"
        )
    return frozenset.intersection(*different) if different else frozenset()


def refuse_single_symbol(expression: Regex, alphabet: Collection[str], notation: str) -> None:
    if len(alphabet) < 2 and expression.needs_alphabet(notation):
        message = (
            f"ambiguous: `.` and `[^...]` need all symbols, and only {listing(alphabet)} is known"
        )
        hint = f"give the symbols of the exercise, as in {option('alphabet', 'ab')}"
        raise MpsimError(message, hint=hint)
