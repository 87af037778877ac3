"""`%%mpsim`, which defines circuits in a cell of a notebook."""

import io
import keyword
import unicodedata
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mpsim.analysis.checking import check
from mpsim.analysis.testing import cases_in, describe_failure, run_cases
from mpsim.cli.output.console import excerpt, note, report, say
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, Place, counted
from mpsim.functions.function import Function
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion
from mpsim.language.expressions.values import Blueprint, File
from mpsim.language.parsing.parser import parse_expression
from mpsim.language.program import Program


def register(shell: Any) -> None:
    shell.register_magic_function(_Notebook(shell).define, "cell", "mpsim")


class CellError(MpsimError):
    """IPython shows it as the command line would, without the steps inside mpsim."""

    def __init__(self, original: MpsimError) -> None:
        super().__init__(original.message, original.place, original.hint, original.other)
        self._further = original.errors[1:]

    def _render_traceback_(self) -> list[str]:
        with redirect_stderr(io.StringIO()) as printed:
            report(self)
        return printed.getvalue().splitlines()


@dataclass(eq=False)
class _EarlierCells(File):
    """The definitions of other cells. Each still finds its own parts in its own cell."""

    blueprints: dict[str, Blueprint] = field(default_factory=dict)

    def find(self, name: str) -> Blueprint | None:
        return self.blueprints.get(name)


class _Notebook:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._known: dict[str, Blueprint] = {}

    def define(self, line: str, cell: str) -> Design | None:
        """Defines the circuits in this cell, runs their tests, and draws the last one.

        Each definition becomes a Python variable, and later cells can use it as a part. To draw
        another definition, or to give parameters, write for example `%%mpsim adder(n = 8)`.
        """
        try:
            design = self._define(line.strip(), cell)
            return as_circuit(design) if isinstance(design, Function) else design
        except MpsimError as error:
            raise CellError(error) from None

    def _define(self, line: str, cell: str) -> Design | None:
        name = f"<cell {self._shell.displayhook.prompt_count}>"
        program = Program(name, {}, "\n" + cell)  # its first line is the one with `%%mpsim`
        self._add_earlier_cells(program)
        own = {name: program.blueprint(name) for name in program.file.definitions}
        top = _named(program, line) if line else program.blueprint(None)
        built = {name: found for name, found in own.items() if all(found.parameters.values())}
        if line:
            built[top.definition.name] = top
        designs = {name: _checked(program, blueprint) for name, blueprint in built.items()}
        _run_tests(program)
        # Nothing is changed until the whole cell is known to have no errors.
        self._known |= own
        for name in own | built:
            self._set_variable(name, designs.get(name))
        return designs.get(top.definition.name)

    def _set_variable(self, name: str, design: Design | None) -> None:
        variables = self._shell.user_ns
        if design is None:
            note(f"note: `{name}` has a parameter without a default, so it is not a variable")
            if isinstance(variables.get(name), Design):  # it is from an older definition
                del variables[name]
        elif not name.isidentifier() or keyword.iskeyword(name):
            note(f"note: `{name}` cannot be the name of a Python variable")
        else:
            variables[unicodedata.normalize("NFKC", name)] = design  # as Python reads names

    def _add_earlier_cells(self, program: Program) -> None:
        taken = set(program.file.names())
        earlier = {name: found for name, found in self._known.items() if name not in taken}
        definitions = {name: found.definition for name, found in earlier.items()}
        cells = _EarlierCells(Path("<cells>"), definitions, blueprints=earlier)
        program.file.imported.append((cells, Place(str(cells.path))))


def _named(program: Program, line: str) -> Blueprint:
    expr = parse_expression(line, "<first line>")
    scope = Scope(program.file, Budget())
    with deep_recursion(expr.place):
        return scope.evaluate(expr, scope.blueprint)


def _checked(program: Program, blueprint: Blueprint) -> Design:
    elaboration = Elaboration(program)
    design = elaboration.design(blueprint)
    for message, place in check(design, elaboration.machines).warnings:
        _print(f"warning: {message}", place)
    return design


def _run_tests(program: Program) -> None:
    outcomes = list(run_cases(cases_in(program, {})))
    for outcome in outcomes:
        if outcome.mismatch:
            heading = f"the test `{outcome.name}` of `{outcome.definition}` fails"
            _print(heading, outcome.mismatch.place, "; ".join(describe_failure(outcome)))
    if outcomes:
        failed = sum(outcome.mismatch is not None for outcome in outcomes)
        say(f"{counted(len(outcomes) - failed, 'test')} passed, {failed} failed")


def _print(heading: str, place: Place | None, remark: str | None = None) -> None:
    for line in (heading, *excerpt(place, remark)):
        note(line)
