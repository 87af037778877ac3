"""Chooses the output columns of a truth table: those that are outputs on the other side."""

from collections.abc import Mapping

from mpsim.circuit.names import readings
from mpsim.designs import Design
from mpsim.formats.functions.truth_table import TruthTable
from mpsim.machines.regex import Regex
from mpsim.proofs.equivalence.ports import plain_name
from mpsim.proofs.equivalence.sides import ports_of

Side = Design | Regex


def with_tables_built(
    hand_in: Side | TruthTable, spec: Side | TruthTable, mapping: Mapping[str, str]
) -> list[Side]:
    """The hand-in and the specification, with each truth table made into a function."""
    if isinstance(hand_in, TruthTable):
        if isinstance(spec, TruthTable) and spec.outputs:
            spec = spec.function()
        hand_in = hand_in.function(_outputs(hand_in, spec, {v: k for k, v in mapping.items()}))
    if isinstance(spec, TruthTable):
        spec = spec.function(_outputs(spec, hand_in, mapping))
    return [hand_in, spec]


def _outputs(table: TruthTable, other: Side | TruthTable, mapping: Mapping[str, str]) -> list[int]:
    """The columns that are outputs of `other`, and those after the last one that is its input.

    So if a circuit lacks an output, the error says that, and not that the table lacks rows.
    """
    if isinstance(other, Regex | TruthTable):
        return []
    inputs, outputs = ({_renamed(name, mapping) for name in side} for side in ports_of(other))
    similar_inputs, similar_outputs = ({*map(plain_name, side)} for side in (inputs, outputs))
    found, last_input = set(), None
    for k, name in enumerate(table.names):
        if name in inputs or (name not in outputs and plain_name(name) in similar_inputs):
            if table.names.index(name) == k:  # a repeated title is an output that shows the input
                last_input = k
        elif plain_name(name) in similar_outputs:
            found.add(k)
    if last_input is not None and all(k > last_input for k in found):
        unmatched_inputs = max(len(inputs) - last_input - 1, 0)
        first = min([last_input + 1 + unmatched_inputs, *found])
        found.update(range(first, len(table.names)))
    return sorted(found)


def _renamed(name: str, mapping: Mapping[str, str]) -> str:
    for stem in (name, *(array for array, _ in readings(name))):
        if stem in mapping:
            return mapping[stem] + name.removeprefix(stem)
    return name
