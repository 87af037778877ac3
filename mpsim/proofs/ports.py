"""Which port of a circuit stands for which of its specification."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mpsim.circuit.directory import Directory
from mpsim.circuit.names import readings
from mpsim.engines.words import flat_inputs, symbol_inputs
from mpsim.errors import MpsimError, did_you_mean, listing


@dataclass(frozen=True)
class Ports:
    """All names are flat. A symbol X of the specification is its input `s_X`."""

    inputs: dict[str, str]  # the circuit's input: the specification's
    opposites: dict[str, str]  # the circuit's input: the one of the specification that it negates
    outputs: dict[str, str]  # the specification's output: the circuit's
    is_implied: bool  # whether one of two symbols is only the absence of the other


def match_ports(
    circuit: Directory,
    inputs: Sequence[str],
    outputs: Sequence[str],
    are_symbols: bool,
    given: Mapping[str, str],
) -> Ports:
    own_inputs, own_outputs = flat_inputs(circuit), circuit.outputs.names.flat()
    pairs_in: dict[str, str] = {}
    pairs_out: dict[str, str] = {}
    for ours, theirs in given.items():
        if are_symbols and theirs not in (*inputs, *outputs):
            theirs = f"s_{theirs}" if f"s_{theirs}" in inputs else theirs
        as_inputs, as_outputs = (
            _pairs(ours, own_inputs, theirs, inputs),
            _pairs(ours, own_outputs, theirs, outputs),
        )
        if not as_inputs and not as_outputs:
            raise _unmapped(ours, theirs, [*own_inputs, *own_outputs], [*inputs, *outputs])
        pairs_in |= as_inputs
        pairs_out |= {spec: own for own, spec in as_outputs.items()}
    claimed, wanted = set(pairs_in.values()), set(inputs)
    pairs_in |= {
        name: name for name in own_inputs if name in wanted - claimed and name not in pairs_in
    }
    shown = set(own_outputs) - set(pairs_out.values())
    pairs_out = {name: name for name in outputs if name in shown} | pairs_out

    own_symbols, opposites = list(symbol_inputs(circuit).values()), {}
    if not pairs_in and are_symbols and wanted == {"s_0", "s_1"} and len(own_inputs) == 1:
        pairs_in = {own_inputs[0]: "s_1"}
    if not pairs_in and len(inputs) == 1 and not are_symbols and set(own_inputs) == {"s_0", "s_1"}:
        pairs_in = {"s_1": inputs[0]}
    matched = [name for name in own_symbols if name in pairs_in]
    if len(own_symbols) == 2 and len(matched) == 1 and (len(inputs) == 2 or not are_symbols):
        opposites = {name: pairs_in[matched[0]] for name in own_symbols if name not in pairs_in}

    left = [name for name in inputs if name not in set(pairs_in.values())]
    is_implied = are_symbols and len(inputs) == 2 and len(left) == 1
    for side, missing, spare in (
        (
            "input",
            [] if is_implied else left,
            [name for name in own_inputs if name not in pairs_in],
        ),
        (
            "output",
            [name for name in outputs if name not in pairs_out],
            sorted(shown - set(outputs)),
        ),
    ):
        if missing:
            hint = (
                f"--map {spare[0]}={missing[0]} pairs it with one of {listing(spare)}"
                if spare
                else None
            )
            raise MpsimError(
                f"the circuit has no {side} for the specification's `{missing[0]}`", hint=hint
            )
    if not outputs:
        raise MpsimError("the specification has no outputs, so there is nothing to compare")
    return Ports(pairs_in, opposites, {name: pairs_out[name] for name in outputs}, is_implied)


def _elements(name: str, flat: Sequence[str]) -> list[str]:
    return [other for other in flat if other == name or name in dict(readings(other))]


def _pairs(ours: str, own: Sequence[str], theirs: str, spec: Sequence[str]) -> dict[str, str]:
    left, right = _elements(ours, own), _elements(theirs, spec)
    if left and right and len(left) != len(right):
        raise MpsimError(
            f"cannot map `{ours}` of size {len(left)} to `{theirs}` of size {len(right)}"
        )
    return dict(zip(left, right, strict=False))


def _unmapped(ours: str, theirs: str, own: Sequence[str], spec: Sequence[str]) -> MpsimError:
    for side, name, ports in (("circuit", ours, own), ("specification", theirs, spec)):
        if not _elements(name, ports):
            hint = did_you_mean(name, ports) or "--map takes CIRCUIT's port = SPEC's port"
            return MpsimError(f"the {side} has no port `{name}`", hint=hint)
    return MpsimError(f"cannot map `{ours}` to `{theirs}`: one is an input and the other an output")
