"""Reading and writing circuits: the extension of a file picks its format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.designs import as_circuit, as_machine
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.formats.circuits import node_link
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.formats.circuits.verilog import to_verilog
from mpsim.formats.machines.machine_files import is_machine_file
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion
from mpsim.language.expressions.values import Blueprint, File, Value, from_python
from mpsim.language.parsing.parser import parse_expression
from mpsim.language.sources import Sources, top_of
from mpsim.language.writing.circuit_source import to_source
from mpsim.machines.machine import Machine
from mpsim.support.files import Folders, PathLike, read_text
from mpsim.support.unicode import composed

Params = Mapping[str, object]

_NOT_CIRCUITS = (".csv", ".npy", ".npz", ".svg", ".png", ".pdf", ".v", ".vcd", ".html")


@dataclass
class Program:
    """A source file with its imports, from which definitions are built."""

    sources: Sources
    file: File
    passes: int = 0

    @staticmethod
    def read(
        path: PathLike,
        include: Iterable[PathLike] = (),
        labels: str | None = None,
        notation: str | None = None,
    ) -> "Program":
        path = Path(path)
        if path.suffix.lower() in _NOT_CIRCUITS:
            raise MpsimError(f"a {path.suffix} file holds no circuit or machine", Place(str(path)))
        sources = Sources(path.parent, include, labels, notation)
        return Program(sources, sources.read(path))

    @staticmethod
    def parse(
        text: str,
        include: Iterable[PathLike] = (),
        labels: str | None = None,
        notation: str | None = None,
    ) -> "Program":
        sources = Sources(Path(), include, labels, notation)
        return Program(sources, sources.parse(text, Path("<text>")))

    def design(self, top: str | None = None, params: Params | None = None) -> Circuit | Machine:
        return self.build(self.blueprint(top, params))

    def blueprint(self, top: str | None, params: Params | None) -> Blueprint:
        blueprint = top_of(self.file, top)
        arguments = {name: self._value(name, value) for name, value in (params or {}).items()}
        with located(blueprint.definition.place):
            return blueprint.given(arguments)

    def _value(self, name: str, value: object) -> Value:
        """Text is an expression of the language, so it can name a circuit."""
        place = Place(f"<parameter {name}>")
        with located(place), deep_recursion(place):
            if isinstance(value, str):
                return Scope(self.file, Budget()).evaluate(parse_expression(value, place.file))
            return from_python(value)

    def build(self, blueprint: Blueprint) -> Circuit | Machine:
        elaboration = Elaboration(self.sources)
        design = elaboration.build(blueprint)
        self.passes += elaboration.budget.passes
        limits.ALL_PASSES.check(self.passes, blueprint.definition.place)
        return design


def is_json(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".json"


def read(
    path: PathLike,
    params: Params | None = None,
    *,
    top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    notation: str | None = None,
) -> Circuit | Machine:
    """Like `load`, but a machine stays a machine."""
    if not is_json(path):
        return started(Program.read(path, include, labels, notation).design(top, params), start)
    path = Path(path)
    circuit = node_link.from_json(read_text(path), str(path))
    if params or (top is not None and composed(top) != circuit.name):
        raise MpsimError("a JSON file holds one circuit, without parameters", Place(str(path)))
    circuit.files = Folders(path.parent, include).named_in(circuit.meta, path.parent)
    return started(circuit, start)


def parameters(
    path: PathLike,
    top: str | None,
    include: Iterable[PathLike],
    labels: str | None,
    notation: str | None = None,
) -> list[str]:
    if is_json(path) or is_machine_file(Path(path)):
        return []
    return list(Program.read(path, include, labels, notation).blueprint(top, None).parameters)


def started(design: Circuit | Machine, start: str | None) -> Circuit | Machine:
    if start is None:
        return design
    if isinstance(design, Circuit):
        raise MpsimError(f"`{design.name}` is a circuit, and only a machine has a start state")
    return design.starting_at(start)


def load(
    path: PathLike,
    params: Params | None = None,
    *,
    top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    notation: str | None = None,
) -> Circuit:
    """Reads a `.mp`, `.json` or machine file. A machine becomes its canonical net.

    Args:
        params: values for the parameters of the top definition.
        top: the definition to build, by default the file's last one.
        start: a machine's start state, in place of its own.
        include: further folders from which the circuit may read files.
        labels: how to read a JFLAP or DOT label: as a `string`, a `symbol` or a `list`.
        notation: how to read a `.regex` file: in `python` or in `textbook` notation.
    """
    return as_circuit(
        read(path, params, top=top, start=start, include=include, labels=labels, notation=notation)
    )


def load_machine(
    path: PathLike,
    params: Params | None = None,
    *,
    top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    notation: str | None = None,
) -> Machine:
    with located(Place(str(path))):
        return as_machine(
            read(
                path,
                params,
                top=top,
                start=start,
                include=include,
                labels=labels,
                notation=notation,
            )
        )


def parse(
    text: str,
    params: Params | None = None,
    *,
    top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    notation: str | None = None,
) -> Circuit:
    """Like `load`, for source text. The files that it names lie in the current folder."""
    return as_circuit(
        started(Program.parse(text, include, labels, notation).design(top, params), start)
    )


def save(circuit: Circuit, path: PathLike) -> list[Path]:
    """Writes flat `.mp` source, `.json` or Verilog, and returns the files written beside it."""
    path, circuit = Path(path), as_circuit(circuit)
    beside = SideFiles(path)
    if is_json(path):
        text = node_link.to_json(circuit, beside.meta_of(circuit))
    elif path.suffix.lower() == ".mp":
        text = to_source(circuit, beside)
    elif path.suffix.lower() == ".v":
        text = to_verilog(circuit)
    else:
        raise unknown("circuit format", path.suffix, (".mp", ".json", ".v"))
    content = text.encode()
    limits.TEXT.check(len(content), Place(str(path)), "mpsim could not read it again")
    return beside.save(content)
