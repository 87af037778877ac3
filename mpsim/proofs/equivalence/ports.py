"""Matches the inputs and outputs of a circuit with those of its specification."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from mpsim.circuit.directory import Directory
from mpsim.circuit.names import readings
from mpsim.errors import MpsimError, did_you_mean, listing, option
from mpsim.signals.words import flat_inputs, symbol_inputs


@dataclass(frozen=True)
class Ports:
    """The matched ports, bit by bit. The specification's symbol X counts as its input `s_X`."""

    inputs: dict[str, str]  # the circuit's input: the specification's
    opposites: dict[str, str]  # the circuit's input: the one of the specification that it negates
    outputs: dict[str, str]  # the specification's output: the circuit's
    guessed: dict[str, str]  # the circuit's port: the specification's, whose name is only similar


class PortNames(NamedTuple):
    inputs: Sequence[str]
    outputs: Sequence[str]

    @staticmethod
    def of(circuit: Directory) -> "PortNames":
        return PortNames(flat_inputs(circuit), circuit.outputs.names.flat())

    @property
    def ports(self) -> list[str]:
        return [*self.inputs, *self.outputs]


def match_ports(
    circuit: Directory,
    spec: PortNames,
    are_symbols: bool,
    given: Mapping[str, str],
    partners: Mapping[str, str] | None = None,
) -> Ports:
    """Pairs the ports by `given`, then by equal names, then by similar names.

    `partners` suggests a name for some of the circuit's ports, and counts more than an equal name.
    """
    own = PortNames.of(circuit)
    pairs_in, pairs_out = _mapped(own, spec, are_symbols, given)
    if partners:
        pairs_in |= _suggested(partners, own.inputs, spec.inputs, pairs_in)
        chosen = {ours: theirs for theirs, ours in pairs_out.items()}
        found = _suggested(partners, own.outputs, spec.outputs, chosen)
        pairs_out |= {theirs: ours for ours, theirs in found.items()}
    unclaimed = set(spec.inputs) - set(pairs_in.values())
    pairs_in |= {name: name for name in own.inputs if name in unclaimed and name not in pairs_in}
    shown = set(own.outputs) - set(pairs_out.values())
    pairs_out = {name: name for name in spec.outputs if name in shown} | pairs_out
    similar_in = _similar(_without(own.inputs, pairs_in), _without(spec.inputs, pairs_in.values()))
    similar_out = _similar(
        _without(own.outputs, pairs_out.values()), _without(spec.outputs, pairs_out)
    )
    pairs_in = (pairs_in | similar_in) or _wire_as_symbols(own.inputs, spec.inputs, are_symbols)
    pairs_out |= {theirs: ours for ours, theirs in similar_out.items()}
    opposites = {} if are_symbols else _opposites(circuit, pairs_in)
    outputs = {name: pairs_out[name] for name in spec.outputs if name in pairs_out}
    return Ports(pairs_in, opposites, outputs, similar_in | similar_out)


def check_partners(ports: Ports, own: PortNames, needed: PortNames) -> None:
    """Raises an error if one of the `needed` ports has no match in the circuit."""
    missing = PortNames(
        _without(needed.inputs, ports.inputs.values()), _without(needed.outputs, ports.outputs)
    )
    if missing.ports:
        spare_outputs = _without(own.outputs, ports.outputs.values())
        raise _missing(missing, PortNames(_without(own.inputs, ports.inputs), spare_outputs))
    if not needed.outputs:
        raise MpsimError("the specification has no outputs, so there is nothing to compare")


def _without(names: Sequence[str], taken: Iterable[str]) -> list[str]:
    taken = set(taken)
    return [name for name in names if name not in taken]


def plain_name(name: str) -> str:
    """What similar names have in common."""
    return name.casefold().removeprefix("s_").removeprefix("r_").removesuffix("_")


def _suggested(
    partners: Mapping[str, str], own: Sequence[str], spec: Sequence[str], pairs: Mapping[str, str]
) -> dict[str, str]:
    """More pairs, of the ports that are not in `pairs`."""
    unclaimed = set(spec) - set(pairs.values())
    ports = {partners[name]: name for name in _without(own, pairs) if name in partners}
    return {name: partner for partner, name in ports.items() if partner in unclaimed}


def _similar(own: Sequence[str], spec: Sequence[str]) -> dict[str, str]:
    """Pairs names that differ only in case, or by `s_`, `r_` or a last `_`, if unambiguous."""
    groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((own, spec)):
        for name in names:
            groups[plain_name(name)][side].append(name)
    return {ours[0]: theirs[0] for ours, theirs in groups.values() if len(ours) == len(theirs) == 1}


def _mapped(
    own: PortNames, spec: PortNames, are_symbols: bool, given: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The input pairs and the output pairs that `given` asks for, in the form of `Ports`."""
    pairs_in: dict[str, str] = {}
    pairs_out: dict[str, str] = {}
    for ours, theirs in given.items():
        if are_symbols and theirs not in spec.ports and f"s_{theirs}" in spec.inputs:
            theirs = f"s_{theirs}"
        as_inputs = _pairs(ours, own.inputs, theirs, spec.inputs)
        as_outputs = _pairs(ours, own.outputs, theirs, spec.outputs)
        if not as_inputs and not as_outputs:
            raise _unmapped(ours, theirs, own.ports, spec.ports)
        pairs_in |= as_inputs
        pairs_out |= {wanted: name for name, wanted in as_outputs.items()}
    return pairs_in, pairs_out


def _wire_as_symbols(own: Sequence[str], spec: Sequence[str], are_symbols: bool) -> dict[str, str]:
    """A single wire on one side stands for the symbols 0 and 1 on the other."""
    if are_symbols and len(own) == 1 and set(spec) == {"s_0", "s_1"}:
        return {own[0]: "s_1"}
    if not are_symbols and len(spec) == 1 and set(own) == {"s_0", "s_1"}:
        return {"s_1": spec[0]}
    return {}


def _opposites(circuit: Directory, pairs: Mapping[str, str]) -> dict[str, str]:
    """If only one of a circuit's two symbols is paired, the other is its negation."""
    symbols = list(symbol_inputs(circuit).values())
    paired = [name for name in symbols if name in pairs]
    if len(symbols) != 2 or len(paired) != 1:
        return {}
    return {name: pairs[paired[0]] for name in symbols if name not in pairs}


def _missing(missing: PortNames, spare: PortNames) -> MpsimError:
    side = "input" if missing.inputs else "output"
    message = f"the circuit has no {side} for the specification's `{missing.ports[0]}`"
    pairs = (
        pair for sides in zip(spare, missing, strict=True) for pair in zip(*sides, strict=False)
    )
    guess = dict(islice(pairs, 8))
    hint = f"its spare ports are {listing(spare.ports)}, so perhaps {option('mapping', guess)}"
    return MpsimError(message, hint=hint if guess else None)


def _elements(name: str, flat: Sequence[str]) -> list[str]:
    return [other for other in flat if other == name or name in dict(readings(other))]


def _pairs(ours: str, own: Sequence[str], theirs: str, spec: Sequence[str]) -> dict[str, str]:
    left, right = _elements(ours, own), _elements(theirs, spec)
    if left and right and len(left) != len(right):
        message = f"cannot map `{ours}` of size {len(left)} to `{theirs}` of size {len(right)}"
        raise MpsimError(message)
    return dict(zip(left, right, strict=False))


def _unmapped(ours: str, theirs: str, own: Sequence[str], spec: Sequence[str]) -> MpsimError:
    for side, name, ports in (("circuit", ours, own), ("specification", theirs, spec)):
        if not _elements(name, ports):
            hint = (
                did_you_mean(name, ports) or f"{option('mapping')} names the circuit's port first"
            )
            return MpsimError(f"the {side} has no port `{name}`", hint=hint)
    return MpsimError(f"cannot map `{ours}` to `{theirs}`: one is an input and the other an output")
