"""The rules of an exercise, such as `cells <= 5 and lag <= 2`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from mpsim.circuit import exact, structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import lower
from mpsim.errors import MpsimError, Place, option, unknown
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion
from mpsim.language.expressions.values import File, Value, is_number
from mpsim.language.parsing import syntax
from mpsim.language.parsing.parser import parse_expression
from mpsim.marking.entries import Entry

_KINDS = ("circuit", "fsm", "regex", "logic")


def figures(entry: Entry, circuit: Circuit, lag: int | None) -> dict[str, Value]:
    """The values that a rule can use, by name."""
    netlist = lower(circuit)
    fibers = netlist.fibers
    latency = structure.latency(netlist)
    weights = fibers.weight[~fibers.veto]
    return {
        "kind": entry.kind,
        "imports": len(entry.imports),
        "parts": len(circuit.parts),
        "machine_parts": entry.machine_parts,
        "logic_parts": entry.logic_parts,
        "inputs": netlist.size - circuit.cell_count,
        "outputs": len(circuit.directory.outputs.signals),
        "cells": circuit.cell_count,
        "fibers": fibers.size,
        "vetoes": int(fibers.veto.sum()),
        "lag": latency if lag is None else lag,
        "latency": latency,
        "largest_fan_in": structure.largest_fan_in(netlist),
        "largest_weight": exact.largest(weights),
        "smallest_weight": exact.number(weights.min()) if weights.size else 1,
        "largest_delay": int(fibers.delay.max(initial=0)),
    }


class Rules:
    def __init__(self, text: str) -> None:
        self._place = Place(f"<{option('require').strip('`')}>")
        if lone := re.search(r"(?<![<>=!])=(?!=)", text):
            place = self._place._replace(line=1, column=lone.end(), text=text)
            raise MpsimError("a rule compares with `==`, not with `=`", place)
        text = text.replace("'", '"')  # PowerShell and cmd keep only single quotes in an argument
        with deep_recursion(self._place):
            self._rules = list(_each_rule(parse_expression(text, self._place.file)))
        # A wrong name is the teacher's mistake, so it is found before any hand-in is marked.
        self._known = [*figures(Entry(Circuit()), Circuit(), 0)]
        for rule in self._rules:
            for name in syntax.names_in(rule):
                if name not in (*self._known, *_KINDS, "True", "False", "min", "max", "abs"):
                    raise unknown("figure", name, self._known, rule.place)

    def broken(self, values: Mapping[str, Value]) -> list[str]:
        """For each rule that fails, a text with the values that it uses, such as `cells is 7`."""
        scope = Scope(File(Path()), Budget())
        scope.variables = {**values, **{kind: kind for kind in _KINDS}}
        found = []
        for rule in self._rules:
            with deep_recursion(self._place):
                holds = scope.evaluate(rule)
            if holds not in (0, 1):
                raise MpsimError("a rule must be true or false, as `cells <= 5` is", rule.place)
            if not holds:
                names = dict.fromkeys(name for name in syntax.names_in(rule) if name in values)
                found.append(", ".join(f"{name} is {_shown(values[name])}" for name in names))
        return found


def _each_rule(expr: syntax.Expr) -> Iterator[syntax.Expr]:
    if isinstance(expr, syntax.Binary) and expr.operator == "and":
        yield from _each_rule(expr.left)
        yield from _each_rule(expr.right)
    else:
        yield expr


def _shown(value: Value) -> str:
    return exact.text(value) if is_number(value) else str(value)
