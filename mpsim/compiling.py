"""Builds a circuit from a description of what it should do."""

from mpsim.circuit.circuit import Circuit
from mpsim.designs import Design, as_machine
from mpsim.machines import minimize as minimization
from mpsim.machines.canonical import canonical_net


def compile(design: Design, *, minimize: bool = False, hold: bool = False) -> Circuit:
    """Compiles a machine into its canonical net, whose outputs come two ticks after its inputs.

    Args:
        design: The machine, for example from `load_machine` or `regex_machine`.
        minimize: First make the machine deterministic, with as few states as possible. This is
            only for a machine that reads symbols.
        hold: Add cells that keep the state during a tick without a symbol.

    Returns:
        The net. `save` writes it to a file, and `to_source` gives it as text.

    Raises:
        MpsimError: The design is already a circuit, the machine cannot be minimized, or the net
            would be too large.
    """
    machine = as_machine(design)
    return canonical_net(minimization.minimize(machine) if minimize else machine, hold=hold)
