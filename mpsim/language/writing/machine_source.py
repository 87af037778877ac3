"""A machine as `fsm` source."""

from collections import defaultdict

from mpsim.circuit.names import flat_name
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.language.writing.circuit_source import quoted
from mpsim.machines.machine import Machine


def write_machine(machine: Machine, _: SideFiles) -> str:
    return machine_source(machine)


def machine_source(machine: Machine) -> str:
    """Writes a machine as source text.

    Args:
        machine: the machine.

    Returns:
        The text of an `fsm` definition.
    """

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
    lines = [
        f"{keyword} {names}" for keyword, items in declared.items() if (names := ", ".join(items))
    ]
    lines += [f"state {quoted(state)}{emitting(names)}" for state, names in machine.moore.items()]
    lines.append("")
    guards = defaultdict(list)
    for t in machine.transitions:
        guards[t.source, t.target or "", t.emits, t.guard is None].append(t.guard or "")
    for (source, target, emits, is_else), texts in guards.items():
        shown = (text if text and not machine.symbols else symbol(text) for text in texts)
        guard = "else" if is_else else f"on {', '.join(shown)}"
        lines.append(f"{quoted(source)} -> {quoted(target)} {guard}{emitting(emits)}")
    body = "".join(f"  {line}".rstrip() + "\n" for line in lines)
    return f"fsm {quoted(machine.name)} {{\n{body}}}\n"
