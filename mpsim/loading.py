"""Loads and saves circuits and machines. The suffix of a file selects its format.

Loading has three steps. `Program` reads the files, `Elaboration` turns each definition that is used
into a module, and `link` copies the modules into one circuit.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.designs import Design, as_circuit, as_function, as_machine
from mpsim.errors import MpsimError, Place, command, located, option
from mpsim.formats.catalogue import format_to_write
from mpsim.formats.reading import LoadOptions
from mpsim.functions.function import Function
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.program import Params, Program
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex
from mpsim.support.files import PathLike


def load(path: PathLike, params: Params | None = None, **options: Unpack[LoadOptions]) -> Circuit:
    """Reads a file as a circuit.

    If the file holds a machine, you get its canonical net. If it holds a function, you get a net
    that is quick to build; `compile` finds a smaller one.

    For example, `load("counter.mp", {"bits": 8})`.

    Args:
        path: a source file, a JSON file, a machine file or a function file.
        params: values for the parameters of the definition. Text is evaluated as an expression.
        **options: how to read the file. See `LoadOptions`.

    Returns:
        The circuit.

    Raises:
        MpsimError: the file cannot be read or has a mistake, or an argument does not fit it.
    """
    return as_circuit(load_design(path, params, **options))


def load_machine(
    path: PathLike, params: Params | None = None, **options: Unpack[LoadOptions]
) -> Machine:
    """Reads a file as a finite-state machine.

    Args:
        path: a machine file, or a source file with an `fsm`.
        params: values for the parameters of the definition, as for `load`.
        **options: how to read the file. See `LoadOptions`.

    Returns:
        The machine.

    Raises:
        MpsimError: the file cannot be read, has a mistake, or holds a circuit.
    """
    with located(Place(str(path))):
        return as_machine(load_design(path, params, **options))


def load_function(
    path: PathLike, params: Params | None = None, **options: Unpack[LoadOptions]
) -> Function:
    """Reads a file as a function from input bits to output bits.

    For example, `load_function("half_adder.csv", targets=["sum", "carry"])`.

    Args:
        path: a truth table, a PLA, bench, BLIF or AIGER file, or a source file with `logic`. A
            circuit without loops gives what it computes once it has settled.
        params: values for the parameters of the definition, as for `load`.
        **options: how to read the file. See `LoadOptions`.

    Returns:
        The function.

    Raises:
        MpsimError: the file cannot be read, has a mistake, or holds a machine or a loop.
    """
    with located(Place(str(path))):
        return as_function(load_design(path, params, **options))


def load_design(
    path: PathLike | None = None,
    params: Params | None = None,
    *,
    regex: str | None = None,
    **options: Unpack[LoadOptions],
) -> Design:
    """Reads a file or a regular expression as whatever it is: a circuit, machine or function.

    For example, `load_design("parity.jff")` or `load_design(regex=".*ab", alphabet="ab")`.

    Args:
        path: a source file, a JSON file, a machine file or a function file.
        params: values for the parameters of the definition, as for `load`.
        regex: a regular expression, instead of `path`.
        **options: how to read it. See `LoadOptions`.

    Returns:
        A `Circuit`, a `Machine` or a `Function`.

    Raises:
        MpsimError: both or neither of `path` and `regex` are given, the file cannot be read or has
            a mistake, or an argument does not fit it.
    """
    return _build(Program(file_or_regex(path, regex), options), params)


def parse(text: str, params: Params | None = None, **options: Unpack[LoadOptions]) -> Circuit:
    """Builds a circuit from source text. If the text defines a machine, you get its canonical net.

    Args:
        text: what a source file would contain. Its imports are found in the current folder.
        params: values for the parameters of the definition, as for `load`.
        **options: how to read the text. See `LoadOptions`.

    Returns:
        The circuit.

    Raises:
        MpsimError: the text has a mistake, or an argument does not fit it.
    """
    return as_circuit(parse_design(text, params, **options))


def parse_design(text: str, params: Params | None = None, **options: Unpack[LoadOptions]) -> Design:
    """Like `parse`, but a machine or a function stays what it is."""
    return _build(Program("<text>", options, text), params)


def file_or_regex(path: PathLike | None, regex: str | None, what: str = "file") -> PathLike | Regex:
    if (path is None) == (regex is None):
        raise MpsimError(f"give either a {what} or {option('regex')}")
    return Regex(regex or "") if path is None else path


def _build(program: Program, params: Params | None) -> Design:
    blueprint = program.blueprint(program.options.get("top"), params)
    return Elaboration(program).design(blueprint, program.options.get("start"))


def save(
    circuit: Design,
    path: PathLike,
    *,
    format: str | None = None,
    notation: str | None = None,
    note: Callable[[str], None] | None = None,
) -> list[Path]:
    """Writes a circuit to a file, in the format that the suffix names.

    Large matrices, and files that the circuit's `meta` names, are written to the same folder. If
    saving fails, an earlier file of that name is unchanged.

    Args:
        circuit: a circuit. For a machine its canonical net is written, unless the format is one
            for machines only.
        path: the file to write, such as `net.mp`, `net.json` or `machine.jff`.
        format: the name of the format, if the suffix does not tell it, such as `"risp"`.
        notation: for a `.regex` file, `"python"` (the default) or `"textbook"`.
        note: a function that gets each remark on the file, such as the shift of a RISP network.

    Returns:
        The other files that were written, which the saved circuit needs.

    Raises:
        MpsimError: the suffix is unknown, the format cannot express this circuit, or the file
            cannot be written.
    """
    if not isinstance(circuit, Machine | Function):
        check_circuit(circuit)
    row = format_to_write(Path(path), name=format)
    if "circuit" in row.writers:
        remarks: list[str] = []  # they hold only if the file gets written
        beside = row.write("circuit", as_circuit(circuit), Path(path), note=remarks.append)
        if note:
            for remark in remarks:
                note(remark)
        return beside
    if not isinstance(circuit, Machine):
        message = f"`{circuit.name}` is a circuit, not a machine, so it has no {row.name} form"
        hint = f"{command('extract')} finds the machine of a circuit, which you can then write"
        raise MpsimError(message, hint=hint)
    return row.write("machine", circuit, Path(path), notation=notation)


def save_machine(machine: Machine, path: PathLike, *, notation: str | None = None) -> None:
    """Writes a machine to a file as a machine, with its states and transitions.

    Args:
        machine: the machine.
        path: the file to write. In a source file, such as `m.mp`, the machine is an `fsm`. For
            `.jff` see `to_jflap`, and for `.regex` see `to_regex`.
        notation: for a `.regex` file, `"python"` (the default) or `"textbook"`.

    Raises:
        MpsimError: machines cannot be written in this format, or the file cannot be written.
    """
    format = format_to_write(Path(path), "machine")
    format.write("machine", as_machine(machine), Path(path), notation=notation)
