"""Reads the label of a transition in a drawing, which can mean different things in each tool."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, option, unknown
from mpsim.formats.reading import InputFile
from mpsim.machines.machine import ACCEPT, Machine, Transition
from mpsim.machines.regex_syntax import EMPTY_WORD

READINGS = ("string", "symbol", "list")
_EMPTY = (*EMPTY_WORD, "epsilon", "eps", "lambda")
_BARE_COMMA = re.compile(r",(?![^()\[\]]{0,1000}+[)\]])")


class Reading(NamedTuple):
    """The value of the option `labels`. If nothing is chosen, an ambiguous label is an error."""

    string: bool = False  # each character is a symbol
    symbol: bool = False  # the whole label is one
    list: bool = False  # commas separate alternatives, and a typed lambda is an empty move

    @staticmethod
    def of(text: str | None) -> "Reading":
        words = [word.strip() for word in text.split(",")] if text else []
        for word in set(words) - set(READINGS):
            raise unknown("reading of labels", word, READINGS)
        if {"string", "symbol"} <= set(words):
            raise MpsimError("a label is read as a `string` or as a `symbol`, not as both")
        return Reading(*(reading in words for reading in READINGS))


def labels_hint(**effects: str) -> str:
    """A hint that says what each of these values of the option `labels` would do."""
    return ", and ".join(f"{option('labels', value)} {effect}" for value, effect in effects.items())


def alternatives(label: str, reading: Reading, literal: str) -> list[str]:
    """Splits a label into its alternatives, where "" is an empty move.

    `literal` is the value of `labels` that would keep the label as it is. It is used in the hint.
    """
    parts = [part.strip() for part in _BARE_COMMA.split(label)] if len(label) > 1 else [label]
    if reading.list:
        return ["" if part in _EMPTY else part for part in parts if part or not label]
    if not (reading.string or reading.symbol) and (len(parts) > 1 or label in _EMPTY):
        meaning = "an empty move" if label in _EMPTY else " or ".join(f"`{part}`" for part in parts)
        hint = labels_hint(list=f"reads it as {meaning}", **{literal: "as the text itself"})
        raise MpsimError(f"the label `{label}` is ambiguous", hint=hint)
    return [label]


def output_name(symbol: str) -> frozenset[str]:
    """The output for an output symbol; none for an empty one."""
    if not symbol:
        return frozenset()
    check_name(symbol)
    return frozenset([f"r_{symbol}"])


def imported_machine(
    file: InputFile,
    states: Iterable[str],
    starts: Iterable[str],
    transitions: list[Transition],
    moore: dict[str, frozenset[str]],
    outputs: Collection[str] = (),
) -> Machine:
    """A machine whose symbols and outputs are those that its transitions and states use."""
    used = set(outputs).union(*moore.values(), *(transition.emits for transition in transitions))
    return Machine(
        name=file.name,
        states=list(states),
        starts=list(dict.fromkeys(starts)),
        transitions=transitions,
        outputs=dict.fromkeys(sorted(used, key=lambda output: (output != ACCEPT, output)), ()),
        symbols=sorted({transition.guard for transition in transitions if transition.guard}),
        moore={state: own for state, own in moore.items() if own},
        place=file.place,
    )
