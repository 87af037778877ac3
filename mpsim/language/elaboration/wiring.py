"""The fiber statements of a circuit."""

from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit import fibers
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Matrix
from mpsim.errors import MpsimError, located
from mpsim.language.elaboration.module import Module
from mpsim.language.elaboration.references import Slots, resolve
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Scope
from mpsim.language.parsing import syntax as s

Numbers = Callable[[s.Expr, Scope], Any]  # a setting's number, list or matrix file

_CONTRADICTIONS = [
    ("each", "all"),
    ("each", "mask"),
    ("weights", "mask"),
    ("weight", "weights"),
    ("delay", "delays"),
]


def wire(module: Module, statement: s.Fiber, scope: Scope, origin: int, numbers: Numbers) -> None:
    _check_settings(statement)
    stops = [[resolve(module, expr, scope) for expr in stop] for stop in statement.stops]
    for exprs, targets in zip(statement.stops[1:], stops[1:], strict=True):
        for expr, slots in zip(exprs, targets, strict=True):
            _check_targets(module, slots, expr)
    settings = {
        key: numbers(setting.value, scope) if setting.value else None
        for key, setting in statement.settings.items()
    }
    for (sources, targets), veto in zip(pairwise(stops), statement.vetoes, strict=True):
        _Hop(module, statement, settings, veto, origin).lay(sources, targets)


def _check_settings(statement: s.Fiber) -> None:
    settings = statement.settings
    for first, second in _CONTRADICTIONS if len(settings) > 1 else ():
        if first in settings and second in settings:
            raise MpsimError(f"`{first}` and `{second}` do not go together", settings[second].place)
    weight = settings.get("weight") or settings.get("weights")
    if weight and any(statement.vetoes):
        hint = "to subtract, write `->` with a negative weight; for a matrix of vetoes, `mask`"
        raise MpsimError("a veto has no weight", weight.place, hint)


def _check_targets(module: Module, slots: Slots, expr: s.Expr) -> None:
    ends = (slots,) if isinstance(slots, int) else (slots.min(), slots.max()) if slots.size else ()
    for slot in ends:
        if module.input_count <= slot < module.cells_end:
            continue
        name, part = module.slot_name(int(slot)), module.part_at(int(slot))
        if slot < module.input_count:
            what, hint = "an input", None
        elif part is None:
            what, hint = "an output", f"declare `cell {name}`, or join it with `{name} = ...`"
        elif part[2] < part[1].input_count:
            what, hint = "a part's input", f"join it with `=`: `{name} = ...`"
        else:
            what, hint = "a part's output", None
        raise MpsimError(f"a fiber must end on a cell, and `{name}` is {what}", expr.place, hint)


class _Hop:
    def __init__(
        self, module: Module, statement: s.Fiber, settings: dict[str, Any], veto: bool, origin: int
    ) -> None:
        self.module, self.statement, self.settings = module, statement, settings
        self.veto, self.origin = veto, origin
        self.weight, self.delay = settings.get("weight", 1), settings.get("delay", 1)

    def lay(self, sources: list[Slots], targets: list[Slots]) -> None:
        settings = self.settings
        if "each" in settings:
            weight, delay = settings.get("weights", self.weight), settings.get("delays", self.delay)
            for source, target in self._pairs(sources, targets):
                self._make_room(source.size)
                self._add(source, target, weight, delay)
        elif not settings.keys().isdisjoint(("weights", "mask", "delays")):
            self._matrix(_end_to_end(sources), _end_to_end(targets))
        else:
            self._all_pairs(sources, targets)

    def _pairs(self, sources: list[Slots], targets: list[Slots]) -> Iterator[tuple[Array, Array]]:
        """Arrays of the same size are paired element by element. Other lists are concatenated."""
        ends = [*sources, *targets]
        if not any(isinstance(end, int) for end in ends) and len(set(map(np.size, ends))) == 1:
            return product(map(np.ravel, sources), map(np.ravel, targets))
        return iter([(_end_to_end(sources), _end_to_end(targets))])

    def _all_pairs(self, sources: list[Slots], targets: list[Slots]) -> None:
        for key in self.settings.keys() & {"weight", "delay"}:
            if not v.is_number(self.settings[key]):
                place = self.statement.settings[key].place
                hint = f"a matrix goes after `{key}s`"
                raise MpsimError(f"`{key}` takes one number", place, hint)
        singles = [[end for end in ends if isinstance(end, int)] for ends in (sources, targets)]
        has_arrays = len(singles[0]) < len(sources), len(singles[1]) < len(targets)
        if all(has_arrays) and "all" not in self.settings:
            hint = "add `each`, `all`, `weights` or `mask`"
            raise MpsimError("between two arrays, say which cells are joined", hint=hint)
        if not any(has_arrays) and len(sources) * len(targets) < 32:
            self._make_room(len(sources) * len(targets))
            delay = fibers.checked_delay(self.delay)
            for target, source in product(singles[1], singles[0]):
                self.module.fibers.add_one(
                    source, target, self.weight, delay, self.veto, self.origin
                )
        else:
            self._make_room(sum(map(np.size, sources)) * sum(map(np.size, targets)))
            ends = fibers.all_pairs(_end_to_end(sources), _end_to_end(targets))
            self._add(*ends, self.weight, self.delay)

    def _matrix(self, sources: Array, targets: Array) -> None:
        matrices = {}
        for key in ("weights", "mask", "delays"):
            if key in self.settings:
                with located(self.statement.settings[key].place):
                    matrices[key] = Matrix(self.settings[key], sources.size, targets.size)
        pattern = matrices.get("weights") or matrices.get("mask")
        if pattern is None and "all" not in self.settings and min(sources.size, targets.size) > 1:
            raise MpsimError("`delays` needs `weights`, `mask`, `each` or `all` beside it")
        self._make_room(pattern.count() if pattern else sources.size * targets.size)
        if pattern:
            rows, columns, values = pattern.nonzero()
        else:
            columns, rows = fibers.all_pairs(np.arange(sources.size), np.arange(targets.size))
        weight = values if "weights" in matrices else self.weight
        delay = matrices["delays"].at(rows, columns) if "delays" in matrices else self.delay
        self._add(sources[columns], targets[rows], weight, delay)

    def _make_room(self, count: int) -> None:
        limits.FIBERS.check(self.module.totals.fibers + self.module.fibers.size + count)

    def _add(self, sources: Array, targets: Array, weight: object, delay: object) -> None:
        self.module.fibers.add(
            fibers.bundle(sources, targets, weight, delay, self.veto, self.origin)
        )


def _end_to_end(ends: list[Slots]) -> Array:
    limits.FIBERS.check(sum(map(np.size, ends)))
    return np.concatenate([np.ravel(end) for end in ends], dtype=np.int32)
