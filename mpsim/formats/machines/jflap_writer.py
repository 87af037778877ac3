"""Writes a machine as a file for JFLAP 7: a finite automaton, a Mealy or a Moore machine."""

import math
from collections import Counter
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mpsim.circuit.names import fresh
from mpsim.errors import MpsimError, listing
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.machines.forms import as_moore, on_characters
from mpsim.machines.machine import ACCEPT, EMPTY_MOVE, Machine, Transition
from mpsim.machines.minimize import minimize
from mpsim.machines.regex_syntax import EMPTY_WORD

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="no"?>\n'
# In pixels. JFLAP draws a state with a radius of 20, and its loops and their labels above it.
_MARGIN, _SPACING = 110, 150
_MOST_ON_A_CIRCLE = 16


def write_jflap(machine: Machine, _: SideFiles) -> str:
    return to_jflap(machine)


def to_jflap(machine: Machine) -> str:
    """Writes a machine as the text of a `.jff` file for JFLAP 7.

    A machine whose only output is `accept` becomes a finite automaton. Any other becomes a Mealy
    or a Moore machine, in which an output named `Y` or `r_Y` is the output symbol `Y`. One input
    wire becomes the symbols 0 and 1.

    Args:
        machine: The machine, for example from `extract` or `load_machine`.

    Returns:
        The XML text.

    Raises:
        MpsimError: The machine has several wires or a symbol of several characters, or several of
            its outputs fire together.
    """
    kind, machine = _in_jflaps_form(on_characters(machine, "a JFLAP machine"))
    short = {name: name.removeprefix("r_") or name for name in machine.output_names}
    are_distinct = len(set(short.values())) == len(short)

    def output(names: frozenset[str], state: str) -> str:
        if len(names) > 1:
            problem = f"at `{state}`, {listing(sorted(names))} fire together"
            raise MpsimError(f"JFLAP has one output at a time, but {problem}", machine.place)
        return "".join(short[name] if are_distinct else name for name in names)

    root = Element("structure")
    SubElement(root, "type").text = kind
    automaton = SubElement(root, "automaton")
    ids, positions = {state: str(k) for k, state in enumerate(machine.states)}, _layout(machine)
    for state, number in ids.items():
        x, y = positions[state]
        fields = {"x": f"{x:.0f}.0", "y": f"{y:.0f}.0"}
        if state in machine.starts:
            fields["initial"] = ""
        if kind == "moore":
            fields["output"] = output(machine.moore_outputs([state]), state)
        elif kind == "fa" and machine.moore.get(state):
            fields["final"] = ""
        _fill(SubElement(automaton, "state", id=number, name=state), fields)
    for t in machine.transitions:
        fields = {"from": ids[t.source], "to": ids[t.target or ""], "read": t.guard or ""}
        # A Moore machine needs this too: JFLAP overwrites the output of the target with it.
        if kind != "fa":
            fields["transout"] = output(machine.emitted(t), t.source)
        elif t.guard and t.guard in "[" + EMPTY_WORD:
            # JFLAP takes any `[` for a range, and `λ` looks like an empty move.
            fields["read"] = f"[{t.guard}-{t.guard}]"
        _fill(SubElement(automaton, "transition"), fields)
    indent(root, "\t")
    return f"{_DECLARATION}{tostring(root, 'unicode')}\n"


def _fill(element: Element, fields: dict[str, str]) -> None:
    for tag, text in fields.items():
        SubElement(element, tag).text = text


def _in_jflaps_form(machine: Machine) -> tuple[str, Machine]:
    """JFLAP has one start state, and outputs either on the states or on the transitions."""
    is_acceptor = set(machine.output_names) <= {ACCEPT}
    if any(transition.emits for transition in machine.transitions):
        if not is_acceptor and not machine.moore_outputs(machine.starts):
            return "mealy", machine
        # Some of the copies that `as_moore` makes can be equivalent.
        machine = as_moore(machine) if machine.nondeterminism else minimize(as_moore(machine))
    if len(machine.starts) > 1:
        start = fresh("start", set(machine.states))
        moves = [Transition(start, EMPTY_MOVE, state) for state in machine.starts]
        states, transitions = [start, *machine.states], [*moves, *machine.transitions]
        machine = replace(machine, states=states, starts=[start], transitions=transitions)
    return "fa" if is_acceptor else "moore", machine


def _layout(machine: Machine) -> dict[str, tuple[float, float]]:
    """A few states lie on a circle, where no edge crosses a state. More stand in columns.

    Either way the start is on the left, and the others follow by their distance from it.
    """
    distances: dict[str, int] = {}
    for first in (*machine.starts, *machine.states):
        queue = [] if first in distances else [first]
        distances.setdefault(first, 0)
        for state in queue:  # the loop appends to this list
            for target in (t.target for t in machine.leaving[state]):
                if target and target not in distances:
                    distances[target] = distances[state] + 1
                    queue.append(target)
    points: list[tuple[float, float]] = []
    if (count := len(distances)) <= _MOST_ON_A_CIRCLE:
        radius = 0.6 / math.sin(math.pi / max(count, 2))
        angles = (2 * math.pi * k / count for k in range(count))
        points = [(-radius * math.cos(angle), -radius * math.sin(angle)) for angle in angles]
    else:
        rows: Counter[int] = Counter()
        for column in distances.values():
            # The columns are shifted, so that an edge that skips one does not cross its states.
            points.append((column, rows[column] + 0.3 * (column % 4 - 2) ** 2))
            rows[column] += 1
    left, top = map(min, zip(*points, strict=True))
    return {
        state: (_MARGIN + _SPACING * (x - left), _MARGIN + _SPACING * (y - top))
        for state, (x, y) in zip(distances, points, strict=True)
    }
