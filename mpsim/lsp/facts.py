"""Computes what a hover says beyond the source: a cell's settings, and a part's ports and lag.

Each declaration is evaluated alone, so a mistake elsewhere in its definition does not hide it.
"""

from contextlib import suppress
from copy import copy

from mpsim.circuit import exact, structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.kinds import CELL_KINDS
from mpsim.circuit.names import Shape
from mpsim.circuit.netlist import lower
from mpsim.designs import as_circuit
from mpsim.errors import MpsimError, counted
from mpsim.language.elaboration.declarations import shape_of
from mpsim.language.elaboration.elaborate import Elaboration
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion, open_scope
from mpsim.language.expressions.values import Blueprint
from mpsim.language.parsing import syntax as s
from mpsim.lsp.draft import Draft
from mpsim.lsp.outline import Outliner
from mpsim.lsp.results import Symbol

_SHOWN = 8  # entries of a list


def add_facts(draft: Draft, outliner: Outliner) -> None:
    facts = _Facts(draft, outliner)
    for definition in draft.file.definitions.values():
        assert isinstance(definition, s.Definition)
        with suppress(MpsimError), deep_recursion(definition.place):
            facts.add(definition)
    outliner.outline.has_facts = True


class _Facts:
    def __init__(self, draft: Draft, outliner: Outliner) -> None:
        self.draft = copy(draft)  # so that its loop passes do not count against the tests
        self.symbols, self.scopes = outliner.symbols, outliner.outline.scopes
        self._broken_files = {error.place.file for error, _ in draft.mistakes if error.place}
        self._interfaces: dict[Blueprint, list[str]] = {}

    def add(self, definition: s.Definition) -> None:
        blueprint = Blueprint(definition, self.draft.file)
        scope = open_scope(blueprint, Budget(), complete=False)
        given = [f"{n} = {_text(scope.variables[n])}" for n in blueprint.parameters if scope.has(n)]
        assumed = [f"this is for {definition.name}({', '.join(given)})"] if given else []
        for name, lets in definition.body.lets.items():
            with suppress(MpsimError):
                value = scope.evaluate(s.Name(definition.place, name))
                if len(lets) == 1:
                    self.symbols[lets[0][1]].facts = [f"{name} = {_text(value)}", *assumed]
        for statement, inner in scope.walk(s.only(definition.body, _declares), wiring=False):
            assert isinstance(statement, s.Declare)
            for declaration in statement.declarations:
                with suppress(MpsimError):
                    symbol = self.symbols[declaration]
                    symbol.facts = [*self._about(statement, declaration, inner), *assumed]
        symbol = self.symbols[definition]
        symbol.facts = [*self._interface(blueprint, symbol), *assumed]

    def _about(self, statement: s.Declare, declaration: s.Declaration, scope: Scope) -> list[str]:
        name = _sized(declaration.name, shape_of(declaration, scope))
        if statement.keyword == "cell":
            return _cell(name, statement.settings, scope)
        if statement.circuit is None:
            return [f"{statement.keyword} {name}"] if declaration.sizes else []
        value = first = scope.evaluate(statement.circuit)
        while v.is_list(first) and first:
            first = first[0]
        blueprint = scope.blueprint(first)
        which = "the first part is " if v.is_list(value) else ""
        heading = f"{name}: {which}{_text(blueprint)}"
        return [heading, *self._interface(blueprint, self.symbols[declaration])]

    def _interface(self, blueprint: Blueprint, symbol: Symbol) -> list[str]:
        """The ports and the lag of a circuit."""
        if blueprint in self._interfaces:
            return self._interfaces[blueprint]
        elaboration = Elaboration(self.draft)
        circuit = as_circuit(elaboration.design(blueprint))
        directory = circuit.directory
        ports = {
            "input": {name: directory.find(name).shape for name in directory.inputs},
            "output": {name: signals.shape for name, signals in directory.outputs.items()},
        }
        members = {} if symbol.inside is None else self.scopes[symbol.inside]
        lines = []
        for kind, shapes in ports.items():
            lines.append(f"{kind}s: {', '.join(map(_sized, shapes, shapes.values())) or 'none'}")
            # Some ports are not in the source, such as those for the symbols of a machine.
            for name in shapes:
                members.setdefault(name, [Symbol(name, kind, blueprint.place, is_port=True)])
        # A file with a syntax error lacks a statement, without which the lag could be wrong.
        files = {used.place.file for used in [blueprint, *elaboration.blueprints]}
        if files.isdisjoint(self._broken_files):
            lines.append(_lag(circuit))
        self._interfaces[blueprint] = lines
        return lines


def _declares(statement: s.Syntax) -> bool:
    return isinstance(statement, s.Declare)


def _sized(name: str, shape: Shape) -> str:
    return name + "".join(f"[{size}]" for size in shape)


def _lag(circuit: Circuit) -> str:
    if isinstance(stated := circuit.meta.get("lag"), int):
        return f"lag: {counted(stated, 'tick')}"
    netlist = lower(circuit)
    latency, quickest = structure.latency(netlist), structure.quickest_path(netlist)
    if quickest is None:
        return f"it has loops; its latency is {counted(latency, 'tick')}"
    if quickest < latency:
        return f"lag: {counted(latency, 'tick')} on the longest path, {quickest} on the shortest"
    return f"lag: {counted(latency, 'tick')}"


def _cell(name: str, given: dict[str, s.Setting], scope: Scope) -> list[str]:
    kind = CELL_KINDS[given["kind"].key if "kind" in given else "step"]
    lines = [f"{name}: {kind.name} cell"]
    lines += [f"{k} {_value(given[k].value, scope)}".strip() for k in given if k != "kind"]
    for key, setting in kind.all_settings.items():
        # A default that is a float means that the setting is not in use.
        if key not in given and not setting.is_flag and not isinstance(setting.default, float):
            lines.append(f"{key} {exact.text(setting.default)} (the default)")
    return lines


def _value(expr: s.Expr | None, scope: Scope) -> str:
    if expr is None:
        return ""
    try:
        return _text(scope.evaluate(expr))
    except MpsimError:  # it names a signal, or needs a parameter that has no default
        return f"depends on {', '.join(dict.fromkeys(s.names_in(expr))) or 'a wrong value'}"


def _text(value: v.Value, depth: int = 0) -> str:
    if v.is_number(value):
        return exact.text(value)
    if v.is_list(value):
        shown = [_text(item, depth + 1) for item in value[: _SHOWN if depth < 2 else 0]]
        return f"[{', '.join(shown + ['...'] * (v.length(value) > len(shown)))}]"
    if isinstance(value, Blueprint):
        given = dict(value.arguments)
        arguments = [f"{n} = {_text(given[n], depth + 1)}" for n in value.parameters if n in given]
        return value.definition.name + (f"({', '.join(arguments)})" if arguments else "")
    return value if isinstance(value, str) else v.describe(value)
