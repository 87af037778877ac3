"""The names `n.v` and `n[3].v`, by which the potentials of `integrate` cells are watched.

A potential is not a signal, as no fiber can start from it. Among the things that a run records it
has the number of its cell plus the number of signals.
"""

from contextlib import suppress

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE
from mpsim.circuit.names import POTENTIAL, flat_names
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError


def cells_of(netlist: Netlist, name: str) -> Array | None:
    """The cells whose potentials `name` stands for. A signal of that name comes first."""
    directory, stem = netlist.directory, name.removesuffix(POTENTIAL)
    if stem == name or directory.get(name) is not None:
        return None
    if directory.get(stem) is None and (directory.is_part(stem) or not netlist.integrating.size):
        return None
    cells = directory.find(stem)
    for other in cells[netlist.kind[cells] != INTEGRATE.number][:1].tolist():
        what = f"`{netlist.name(other)}` is {netlist.kind_of(other).a_noun}"
        raise MpsimError(f"{what}, and only {INTEGRATE.a_noun} has the potential `{POTENTIAL}`")
    return cells


def flat_potentials(name: str, cells: Array) -> list[str]:
    """`n[0].v` and `n[1].v` for `n.v`."""
    return [flat + POTENTIAL for flat in flat_names(name.removesuffix(POTENTIAL), cells.shape)]


def match(netlist: Netlist, pattern: str) -> list[str]:
    """Like `Directory.match`. A pattern that ends in `.v` also stands for potentials."""
    directory = netlist.directory
    if "*" not in pattern and cells_of(netlist, pattern) is not None:
        return [pattern]
    found = []
    if "*" in pattern and pattern.endswith(POTENTIAL):
        with suppress(MpsimError):
            stems = directory.match(pattern.removesuffix(POTENTIAL))
            kinds = (netlist.kind[directory.find(stem)] for stem in stems)
            pairs = zip(stems, kinds, strict=True)
            found = [stem + POTENTIAL for stem, kind in pairs if (kind == INTEGRATE.number).all()]
    try:
        return found + directory.match(pattern)
    except MpsimError:
        if not found:
            raise
    return found
