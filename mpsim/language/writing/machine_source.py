"""A machine as `fsm` source."""

from collections import defaultdict

from mpsim.circuit.names import flat_name
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.language.writing.circuit_source import meta_lines, quoted
from mpsim.machines.forms import fully_specified
from mpsim.machines.machine import ACCEPT, Machine


def write_machine(machine: Machine, _: SideFiles) -> str:
    return machine_source(machine)


def machine_source(machine: Machine) -> str:
    """Writes a machine as source text.

    Args:
        machine: the machine.

    Returns:
        The text of an `fsm` definition. An output that a KISS2 table leaves unspecified is 0.
    """
    has_unspecified = any(transition.unspecified for transition in machine.transitions)
    machine = fully_specified(machine)

    def symbol(text: str) -> str:
        return text if text.isascii() and text.isdigit() else quoted(text) if text else '""'

    def emitting(names: frozenset[str]) -> str:
        emitted = [quoted(name) for name in machine.output_names if name in names]
        return f" emit {', '.join(emitted)}" if emitted else ""

    declared = {
        "symbols": map(symbol, machine.symbols),
        "input": (flat_name(quoted(name), shape) for name, shape in machine.inputs.items()),
        "enable": map(quoted, [machine.enable] if machine.enable else []),
        "output": (flat_name(quoted(name), shape) for name, shape in machine.outputs.items()),
        "start": map(quoted, machine.starts),
    }
    lines = ["# Outputs that the original left unspecified are 0 here."] * has_unspecified
    lines += meta_lines(machine.meta)
    lines += [
        f"{keyword} {names}" for keyword, items in declared.items() if (names := ", ".join(items))
    ]
    used = {*machine.starts, *(s for t in machine.transitions for s in (t.source, t.target))}
    for state in machine.states:
        if (own := machine.moore_outputs([state])) == {ACCEPT}:
            lines.append(f"accept {quoted(state)}")
        elif own or state not in used:
            lines.append(f"state {quoted(state)}{emitting(own)}")
    lines.append("")
    guards = defaultdict(list)
    for t in machine.transitions:
        guards[t.source, t.target or "", t.emits, t.guard is None].append(t.guard or "")
    for (source, target, emits, is_else), texts in guards.items():
        shown = (text if text and not machine.symbols else symbol(text) for text in texts)
        guard = "else" if is_else else f"on {', '.join(dict.fromkeys(shown))}"
        lines.append(f"{quoted(source)} -> {quoted(target)} {guard}{emitting(emits)}")
    body = "".join(f"  {line}".rstrip() + "\n" for line in lines)
    return f"fsm {quoted(machine.name)} {{\n{body}}}\n"
