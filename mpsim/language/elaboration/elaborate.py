"""The second step of loading: builds a circuit or a machine from a definition."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.cells import cell_node, input_node, sized
from mpsim.circuit.circuit import Circuit, Origin
from mpsim.circuit.kinds import SETTINGS
from mpsim.circuit.names import Shape
from mpsim.designs import Design, as_circuit, noun
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.functions.function import Form, Function
from mpsim.language.elaboration.declarations import (
    SIZE_HINT,
    add_meta,
    as_lag,
    declare_once,
    shape_of,
)
from mpsim.language.elaboration.joins import Joins
from mpsim.language.elaboration.link import link
from mpsim.language.elaboration.mistakes import Mistakes, stem
from mpsim.language.elaboration.module import Module, Part
from mpsim.language.elaboration.references import joined, resolve
from mpsim.language.elaboration.wiring import wire
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion, open_scope
from mpsim.language.expressions.values import Blueprint
from mpsim.language.parsing import syntax as s
from mpsim.language.program import Program
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine
from mpsim.machines.regex import Regex

Declared = tuple[s.Declare, s.Declaration, Scope]


class Elaboration:
    """Builds one top definition. Each blueprint becomes a module once, however often it is used."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.budget = Budget()
        self.origins: list[Origin] = []
        self.machines: list[Machine] = []  # those used as parts
        self.functions: list[Function] = []  # those used as parts
        self._modules: dict[Blueprint, Module] = {}
        self._depth = 0

    @property
    def blueprints(self) -> list[Blueprint]:
        """The blueprints of all the parts that have been built, at any depth."""
        return list(self._modules)

    def design(self, blueprint: Blueprint, start: str | None = None) -> Design:
        """Builds the top definition. `start` replaces the start state of a machine."""
        design = self._build(blueprint)
        self.program.passes += self.budget.passes
        limits.ALL_PASSES.check(self.program.passes, blueprint.place)
        if start is None:
            return design
        if not isinstance(design, Machine):
            message = f"`{design.name}` is a {noun(design)}, and only a machine has a start state"
            raise MpsimError(message)
        return design.starting_at(start)

    def _build(self, blueprint: Blueprint) -> Design:
        definition, options = blueprint.definition, self.program.options
        if isinstance(definition, Regex):
            return definition.machine(options.get("alphabet"), options.get("notation"))
        if isinstance(definition, Function) and blueprint.arguments:
            return replace(definition, lag=as_lag(dict(blueprint.arguments)["lag"]))
        if not isinstance(definition, s.Definition):
            return definition
        if definition.keyword == "logic":
            from mpsim.language.elaboration.logic import build_function

            return build_function(blueprint, self.budget, Form())
        with deep_recursion(definition.place), located(definition.place):
            if definition.keyword == "fsm":
                from mpsim.language.elaboration.fsm import build_machine

                return build_machine(definition, open_scope(blueprint, self.budget))
            circuit = link(self._module(blueprint), self.origins)
        circuit.files = self.program.folders.named_in(circuit.meta, blueprint.file.path.parent)
        return circuit

    def part(self, blueprint: Blueprint, place: Place) -> Module:
        if self._depth >= limits.NESTING.most:
            message = f"{limits.TOO_LARGE}parts are nested more than {limits.NESTING.most} deep"
            hint = "a circuit that uses itself needs an `if` that ends it"
            raise MpsimError(message, place, hint)
        definition = blueprint.definition
        if isinstance(definition, s.Definition) and definition.keyword == "logic":
            self._require_lag(blueprint, definition, place)
        self._depth += 1
        try:
            return self._module(blueprint)
        except MpsimError as error:
            for each in error.errors if blueprint.arguments else ():
                if each.place not in (None, place):
                    each.other = each.other or place
            raise
        finally:
            self._depth -= 1

    def _require_lag(self, blueprint: Blueprint, definition: s.Definition, place: Place) -> None:
        """Otherwise a better compiler would change the timing of the circuit around the part."""
        if definition.lag is None:
            lag = as_circuit(self._build(blueprint)).meta["lag"]
            hint = f"write its lag before its brace, as in `lag {lag} {{`"
            message = f"`{definition.name}` is used as a part, so it must state its `lag`"
            raise MpsimError(message, place, hint, definition.place)

    def _module(self, blueprint: Blueprint) -> Module:
        if blueprint not in self._modules:
            definition = blueprint.definition
            if not isinstance(definition, s.Definition) or definition.keyword != "circuit":
                module = Module.of_net(self._net(self._build(blueprint)), self.origins)
            else:
                module = _Builder(self, definition).build(open_scope(blueprint, self.budget))
            self._modules[blueprint] = module
        return self._modules[blueprint]

    def _net(self, design: Design) -> Circuit:
        """The net of a machine or a function that is used as a part."""
        if isinstance(design, Machine):
            self.machines.append(design)
            return canonical_net(design, hold=True)
        assert isinstance(design, Function)
        self.functions.append(design)
        net = as_circuit(design)
        for _, node in net.nodes():  # the note marks a cell that the user did not write
            node["note"] = f"compiled from {design.name}"
        return net

    def numbers(self, expr: s.Expr, scope: Scope) -> Any:
        """A number, an array from a list, or what a matrix file holds."""

        def convert(value: v.Value) -> Any:
            if isinstance(value, str):
                return self.program.matrix(value, scope.file)
            return value if v.is_number(value) else v.as_array(value)

        return scope.evaluate(expr, convert)


class _Builder:
    """Builds the module of one circuit: all declarations first, and then the wiring."""

    def __init__(self, elaboration: Elaboration, definition: s.Definition) -> None:
        self.elaboration, self.definition = elaboration, definition
        self.module = Module(definition.name)
        self.joins = Joins(self.module, elaboration.origins)
        self.seen: dict[str, s.Declaration] = {}
        self.mistakes = Mistakes()
        self._has_broken_part = False
        self._origins: dict[s.Syntax, int] = {}
        # Settings that name a signal wait here, because it may be declared after the cell.
        self._signal_settings: dict[tuple[str, str], tuple[s.Expr, Scope]] = {}

    def build(self, scope: Scope) -> Module:
        module, declared = self.module, self._declarations(scope)
        with self.mistakes as mistakes:
            for item in declared["input"]:
                mistakes.attempt(item[1], self._add_signal, *item)
            module.input_count = module.names.count
            for item in declared["cell"]:
                mistakes.attempt(item[1], self._add_signal, *item)
            module.cells_end = module.names.count
            for item in declared["part"]:
                mistakes.attempt(item[1], self._add_part, *item)
            first_output = module.names.count
            self._add_outputs(declared["output"])
            for (name, key), (expr, inner) in self._signal_settings.items():
                mistakes.attempt(expr, self._add_setting_slot, name, key, expr, inner)
            for statement, inner in scope.walk(self.definition.body, wiring=True):
                mistakes.attempt(statement, self._connect, statement, inner)
        module.joins = self.joins.checked(first_output)
        module.totals = module.totals._replace(fibers=module.totals.fibers + module.fibers.size)
        return module

    def _declarations(self, scope: Scope) -> dict[str, list[Declared]]:
        found = defaultdict(list)
        outputs: dict[str, s.Declaration] = {}
        for statement, inner in scope.walk(self.definition.body, wiring=False):
            if isinstance(statement, s.Declare):
                seen = outputs if statement.keyword == "output" else self.seen
                for declaration in statement.declarations:
                    declare_once(seen, declaration)
                    found[statement.keyword].append((statement, declaration, inner))
            elif isinstance(statement, s.Meta):
                add_meta(self.module.meta, statement, inner)
            elif isinstance(statement, s.Mark):
                raise MpsimError(f"`{statement.keyword}` belongs in an `fsm`", statement.place)
        return found

    def _add_signal(self, statement: s.Declare, declaration: s.Declaration, scope: Scope) -> None:
        module, shape, given = self.module, shape_of(declaration, scope), statement.settings
        with located(declaration.place):
            if statement.keyword == "input":
                limits.INPUTS.check(module.names.count + math.prod(shape))
                node = input_node(shape, "real" in given)
            else:
                module.totals = module.totals._replace(cells=module.totals.cells + math.prod(shape))
                limits.CELLS.check(module.totals.cells)
                exprs = {key: setting.value for key, setting in given.items() if setting.value}
                settings = {
                    k: self._setting(declaration.name, k, exprs[k], scope) if k in exprs else True
                    for k in given
                    if k in SETTINGS
                }
                order = scope.evaluate(exprs["order"]) if "order" in exprs else "sync"
                kind = given["kind"].key if "kind" in given else "step"
                node = cell_node(kind, shape, order, settings)
            module.names.add(declaration.name, shape)
        module.nodes[declaration.name] = node | {"place": declaration.place}

    def _setting(self, cell: str, key: str, expr: s.Expr, scope: Scope) -> Any:
        """The numbers of a setting. For a signal it is 0, until `link` knows the flat name."""
        if SETTINGS[key].takes_signal:
            while isinstance(expr, s.Conditional):
                expr = expr.then if scope.evaluate(expr.condition) else expr.otherwise
            if self._is_signal(expr, scope):
                self._signal_settings[cell, key] = expr, scope
                return 0
            for name in s.names_in(expr):
                if self._is_signal(s.Name(expr.place, name), scope):
                    message = f"`{name}` is a signal, so a `{key}` cannot compute with it"
                    raise MpsimError(message, expr.place, "compute it in a `linear` cell")
            if isinstance(expr, s.Name) and expr.text not in (known := scope.known()):
                what = "signal, constant or parameter"
                raise unknown(what, expr.text, [*self.seen, *known], expr.place)
        return self.elaboration.numbers(expr, scope)

    def _add_setting_slot(self, cell: str, key: str, expr: s.Expr, scope: Scope) -> None:
        slots = np.ravel(resolve(self.module, expr, scope))
        if slots.size != 1:
            raise MpsimError(f"a `{key}` is one signal, and this is an array", expr.place)
        self.module.setting_slots[cell, key] = int(slots[0])

    def _is_signal(self, expr: s.Expr, scope: Scope) -> bool:
        """A parameter or a `let` comes before a signal of the same name, as in other settings."""
        if isinstance(expr, s.Index | s.Member):
            return self._is_signal(expr.base, scope)
        if not isinstance(expr, s.Name) or (scope.has(expr.text) and not expr.quoted):
            return False
        return expr.text in self.seen or expr.text.partition("[")[0] in self.seen

    def _add_part(self, statement: s.Declare, declaration: s.Declaration, scope: Scope) -> None:
        assert statement.circuit is not None
        module, shape, place = self.module, shape_of(declaration, scope), declaration.place
        passes = self.elaboration.budget.passes
        limits.PASSES.check(passes + module.totals.parts + math.prod(shape), place)
        self._refuse_signals_as_arguments(statement.circuit, scope)
        blueprints: list[Blueprint] = scope.evaluate(
            statement.circuit, lambda value: _blueprints(value, shape, scope)
        )
        if self._has_broken_part:  # trying them all could take twice as long for each level
            self.mistakes.leave_out(declaration)
            return
        built, self._has_broken_part = {}, True
        for blueprint, copies in Counter(blueprints).items():
            with located(place):
                built[blueprint] = inner = self.elaboration.part(blueprint, place)
                module.totals = module.totals.plus(inner.totals, copies)
                module.totals.check(self.elaboration.budget.passes)
        self._has_broken_part = False
        modules = [built[blueprint] for blueprint in blueprints]
        ends = module.names.count + np.cumsum([0, *(inner.names.count for inner in modules)])
        limits.PORTS.check(int(ends[-1]), place)
        module.parts[declaration.name] = Part(shape, modules, ends[:-1], place)
        module.names.count = int(ends[-1])

    def _refuse_signals_as_arguments(self, circuit: s.Expr, scope: Scope) -> None:
        for argument in circuit.arguments if isinstance(circuit, s.Call) else ():
            name = argument.text if isinstance(argument, s.Name) and not argument.quoted else ""
            if name in self.module.nodes and not (scope.has(name) or scope.file.find(name)):
                hint = f"the brackets take parameters; a port is joined as `part.port = {name}`"
                raise MpsimError(f"`{name}` is a signal", argument.place, hint)

    def _add_outputs(self, declared: list[Declared]) -> None:
        """Adds the outputs.

        If one refers to an output that is declared later, that one is added first.
        """
        module, by_stem = self.module, defaultdict(list)
        pending = {declaration.name: (declaration, scope) for _, declaration, scope in declared}
        for name in pending:
            by_stem[stem(name)].append(name)

        def add(name: str) -> None:
            if name not in pending:
                return
            declaration, scope = pending.pop(name)
            for shown in s.names_in(declaration.shows):
                if shown not in module.names.entries and shown not in module.parts:
                    for other in [shown] if shown in pending else by_stem.pop(stem(shown), ()):
                        add(other)
            self.mistakes.attempt(declaration, self._add_output, declaration, scope)

        for name in list(pending):
            add(name)
        if not self.mistakes.errors:
            module.outputs = {d.name: module.outputs[d.name] for _, d, _ in declared}

    def _add_output(self, declaration: s.Declaration, scope: Scope) -> None:
        module, name, shape = self.module, declaration.name, shape_of(declaration, scope)
        shown = joined(module, declaration.shows, scope) if declaration.shows else None
        slots = module.names.find(name)
        has_namesake = shown is not None and slots is not None and not np.array_equal(shown, slots)
        if name in module.parts or has_namesake:
            other = self.seen[name].place if name in self.seen else None
            raise MpsimError(f"`{name}` is already declared", other=other)
        if slots is not None and shape and slots.shape != shape:
            sizes = f"size {sized(shape)}, and its cells {sized(slots.shape)}"
            hint = f"{SIZE_HINT}; for one element, `output y = {name}[i]`"
            raise MpsimError(f"the output `{name}` has {sizes}", hint=hint)
        if slots is None:
            shape = shape or (() if shown is None else np.shape(shown))
            limits.PORTS.check(module.names.count + math.prod(shape))
            if shown is not None:
                ports = module.names.count + np.arange(math.prod(shape)).reshape(shape)
                self.joins.add(ports, shown, self._origin(declaration))
            module.names.add(name, shape)
            slots = module.names.numbers(name)
        module.outputs[name] = slots
        module.places[name] = declaration.place

    def _connect(self, statement: s.Syntax, scope: Scope) -> None:
        module = self.module
        if isinstance(statement, s.Fiber):
            wire(module, statement, scope, self._origin(statement), self.elaboration.numbers)
        elif isinstance(statement, s.Join):
            ports = resolve(module, statement.port, scope)
            self.joins.add(ports, joined(module, statement.signal, scope), self._origin(statement))
        elif isinstance(statement, s.Transition):
            raise MpsimError("a transition, with `on` or `else`, belongs in an `fsm`")

    def _origin(self, statement: s.Syntax) -> int:
        if statement not in self._origins:
            self._origins[statement] = len(self.elaboration.origins)
            self.elaboration.origins.append(statement.place)
        return self._origins[statement]


def _blueprints(value: v.Value, shape: Shape, scope: Scope) -> list[Blueprint]:
    """One for each part of an array, row by row."""
    if not v.is_list(value):
        return [scope.blueprint(value)] * math.prod(shape)
    if not shape or v.length(value) != shape[0]:
        raise MpsimError(f"found a list of {v.length(value)} circuits for {sized(shape)} parts")
    return [blueprint for item in value for blueprint in _blueprints(item, shape[1:], scope)]
