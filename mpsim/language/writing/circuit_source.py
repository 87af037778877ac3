"""Writes a circuit as readable source without parts. Loading it gives the same circuit."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np

from mpsim.circuit import exact, fibers
from mpsim.circuit.cells import Node, changed_settings
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import NO_ORIGIN, Fibers
from mpsim.circuit.graphs import from_graph, meta_value
from mpsim.circuit.names import flat_name, flat_names
from mpsim.circuit.noise import noise_of
from mpsim.formats.circuits.side_files import SideFiles

_WIDTH = 100
_MOST_INLINE = 400  # numbers in one list; more go to a file beside the source, if there is one


def to_source(circuit: Circuit, beside: SideFiles | None = None) -> str:
    """Writes a circuit as source text. Its parts are flattened into one definition.

    Args:
        circuit: the circuit.
        beside: used by `save` to put large matrices in files of their own. Without it, all numbers
            are in the text.

    Returns:
        Text from which `parse` builds the same circuit.

    Raises:
        MpsimError: `circuit` is not a circuit.
    """
    check_circuit(circuit)
    meta = beside.meta_of(circuit) if beside else circuit.meta
    if any("array" in node for _, node in circuit.nodes()):
        circuit = from_graph(circuit.graph)
    noise_of(dict(circuit.nodes()), circuit.directory)  # refuses a wrong temperature signal
    writer = _Writer(circuit, beside)
    sections = [
        meta_lines(meta, _COMMA),
        [*writer.declarations(inputs=True), *writer.outputs()],
        list(writer.declarations(inputs=False)),
        *writer.wiring(),
    ]
    body = "\n\n".join("\n".join(map(_wrapped, lines)) for lines in sections if lines)
    return f"circuit {quoted(circuit.name)} {{\n{body}\n}}\n"


def meta_lines(meta: Mapping[str, Any], comma: str = ", ") -> list[str]:
    lines = (f"meta {quoted(key)} = {_value(meta_value(value))}" for key, value in meta.items())
    return [line.replace(_COMMA, comma) for line in lines]


def quoted(name: str) -> str:
    """A name, in quotes if it needs them. `if` and `not` do, because `if[0]` would be misread."""
    return name if name.isidentifier() and name not in ("if", "not") else _text(name)


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


# Stands for a comma at which a long line may break. No name or text holds it unescaped.
_COMMA = "\0"


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{_COMMA.join(map(_value, value))}]"
    return _text(value) if isinstance(value, str) else exact.text(exact.number(value))


def _wrapped(statement: str) -> str:
    first, *rest = statement.split(_COMMA)
    lines = [f"  {first}"]
    for piece in rest:
        if len(lines[-1]) + len(piece) + 3 > _WIDTH:
            lines[-1] += ","
            lines.append(f"    {piece}")
        else:
            lines[-1] += f", {piece}"
    return "\n".join(lines)


def _sizes(name: str, shape: tuple[int, ...]) -> str:
    return flat_name(quoted(name), shape)


class _Writer:
    def __init__(self, circuit: Circuit, beside: SideFiles | None) -> None:
        self.circuit, self.beside = circuit, beside
        self.names = circuit.directory.signals

    def declarations(self, inputs: bool) -> Iterator[str]:
        described = [
            (name, node.get("shape", ()), self._settings(node))
            for name, node in self.circuit.nodes()
            if (node["kind"] == "input") == inputs
        ]
        for settings, run in groupby(described, key=lambda item: item[2]):
            declared = _COMMA.join(_sizes(name, shape) for name, shape, _ in run)
            yield f"{'input' if inputs else 'cell'} {declared}{settings}"

    def _settings(self, node: Node) -> str:
        kind = node["kind"]
        if kind == "input":
            return " real" if node.get("real") else ""
        text = "" if kind == "step" else f" {kind}"
        # A `step` cell always shows its threshold.
        always = {"threshold": node["threshold"]} if kind == "step" else {}
        for key, value in (always | changed_settings(node)).items():
            if isinstance(value, np.ndarray):
                text += f" {key} {self._numbers(value.reshape(node['shape']))}"
            elif isinstance(value, str):
                text += f" {key} {self._reference(self.circuit.directory.find(value).flat[0])}"
            else:
                text += f" {key}" if value is True else f" {key} {_value(value)}"
        text += f" order {node['order']}" if "order" in node else ""
        return text + (f"  # {node['note']}" if "note" in node else "")

    def _numbers(self, values: Array) -> str:
        if self.beside and values.size > _MOST_INLINE and values.dtype != object:
            return _text(self.beside.dense(values))
        return _value(np.array(exact.unpack(values), object).reshape(values.shape).tolist())

    def outputs(self) -> Iterator[str]:
        for name, signals in self.circuit.directory.outputs.items():
            if np.array_equal(self.names.find(name), signals):  # type: ignore[arg-type]
                yield f"output {_sizes(name, signals.shape)}"
            elif self.names.rival(name, signals.shape) is not None:
                for flat, signal in zip(flat_names(name, signals.shape), signals.flat, strict=True):
                    yield f"output {quoted(flat)} = {self._reference(signal)}"
            else:
                yield f"output {_sizes(name, signals.shape)} = {self._shown(signals)}"

    def _shown(self, signals: Array) -> str:
        runs = self._references(signals.ravel().tolist())
        shape = self.names.entries[self.names.owner(signals.flat[0])][1]
        if not signals.ndim or (len(runs) == 1 and (len(shape) == 1 or shape == signals.shape)):
            return runs[0]
        return f"[{_COMMA.join(map(self._reference, signals.flat))}]"

    def _reference(self, signal: int) -> str:
        return _sizes(*self.names.locate(signal))

    def _references(self, signals: Iterable[int], slices: bool = True) -> list[str]:
        """Names signals briefly: a whole array by its name, and three or more neighbours as a
        slice.
        """
        found = []
        runs = groupby(enumerate(signals), lambda p: (p[1] - p[0], self.names.owner(p[1])))
        for (_, name), pairs in runs:
            run = [signal for _, signal in pairs]
            first, shape = self.names.entries[name]
            if slices and len(run) > 1 and len(run) == np.prod(shape):
                found.append(quoted(name))
            elif slices and len(run) > 2 and len(shape) == 1:
                found.append(f"{quoted(name)}[{run[0] - first}:{run[-1] + 1 - first}]")
            else:
                found += map(self._reference, run)
        return found

    def wiring(self) -> Iterator[list[str]]:
        """The fibers between arrays, and then the other fibers, grouped under their comments."""
        every = self.circuit.fibers()
        is_array = np.array([bool(shape) for _, shape in self.names.entries.values()], bool)
        source, target = self.names.owners(every.source), self.names.owners(every.target)
        loose = ~(is_array[source] & is_array[target])
        between = np.flatnonzero(~loose)
        lines = []
        for group in fibers.groups(((source * is_array.size + target) * 2 + every.veto)[between]):
            for layer in _layers(every, between[group]):
                if line := self._between_arrays(every.take(layer)):
                    lines.append(line)
                else:
                    loose[layer] = True
        yield lines

        rest = every.take(loose)
        notes = [isinstance(origin, str) for origin in self.circuit.origins]
        note = np.where(np.array([*notes, False])[rest.origin], rest.origin, NO_ORIGIN)
        for group in sorted(fibers.groups(note), key=lambda group: note[group[0]]):
            position = note[group[0]]
            heading = [] if position == NO_ORIGIN else [f"# {self.circuit.origins[position]}"]
            yield [*heading, *self._lists(rest.take(group))]

    def _lists(self, some: Fibers) -> Iterator[str]:
        """Targets that have the same sources share a line."""
        sources = defaultdict(list)
        for source, target, weight, delay, veto, _ in some.rows():
            sources[weight, delay, veto, target].append(source)
        targets = defaultdict(list)
        for (weight, delay, veto, target), found in sources.items():
            targets[weight, delay, veto, tuple(sorted(found))].append(target)
        for (weight, delay, veto, starts), ends in targets.items():
            left = self._references(starts)
            right = self._references(sorted(ends), slices=len(left) == len(starts))
            yield _line(_COMMA.join(left), _COMMA.join(right), veto) + _uniform(weight, delay)

    def _between_arrays(self, some: Fibers) -> str | None:
        """One statement for the fibers from one array to another, if one will do."""
        ends = self.names.owner(some.source[0]), self.names.owner(some.target[0])
        sources, targets = (self.names.numbers(name).ravel() for name in ends)
        columns, rows = some.source - sources[0], some.target - targets[0]
        position = rows.astype(np.int64) * sources.size + columns
        order = np.argsort(position)
        if some.size < 3 or not np.diff(position[order]).all():
            return None
        veto = bool(some.veto[0])
        weight, delay = exact.uniform(some.weight), exact.uniform(some.delay)
        line = _line(quoted(ends[0]), quoted(ends[1]), veto)
        if weight is not None and delay is not None:
            if some.size == sources.size * targets.size:
                return f"{line} all{_uniform(weight, delay)}"
            if (np.diff(rows[order]) == 1).all() and (np.diff(columns[order]) == 1).all():
                runs = [self._references(end[order].tolist()) for end in (some.source, some.target)]
                if len(runs[0]) == len(runs[1]) == 1:
                    return f"{_line(runs[0][0], runs[1][0], veto)} each{_uniform(weight, delay)}"

        shape = targets.size, sources.size
        to_file = self.beside and some.size > _MOST_INLINE and some.weight.dtype != object
        if not some.weight.all() or not (to_file or shape[0] * shape[1] <= 3 * some.size):
            return None

        def matrix(values: Array) -> str:
            if self.beside and shape[0] * shape[1] > 3 * some.size:
                return _text(self.beside.sparse(values, rows, columns, shape))
            dense = np.zeros(shape, values.dtype)
            dense[rows, columns] = values
            return self._numbers(dense)

        line += f" {'mask' if veto else 'weights'} {matrix(some.weight)}"
        return line + (f" delays {matrix(some.delay)}" if delay is None else _uniform(1, delay))


def _layers(every: Fibers, bundle: Array) -> list[Array]:
    """Splits off parallel fibers and those of weight 0, which a matrix cannot express."""
    if bundle.size <= _MOST_INLINE:
        return [bundle]
    pairs = every.target[bundle].astype(np.int64) << 32 | every.source[bundle]
    order = np.argsort(pairs, kind="stable")
    bundle, pairs = bundle[order], pairs[order]
    repeats = np.arange(pairs.size) - np.searchsorted(pairs, pairs)
    return [bundle[k] for k in fibers.groups(2 * repeats + (every.weight[bundle] == 0))]


def _line(sources: str, targets: str, veto: bool) -> str:
    return f"{sources} {'-|' if veto else '->'} {targets}"


def _uniform(weight: exact.Number, delay: exact.Number) -> str:
    return (f" weight {exact.text(weight)}" * (weight != 1)) + (f" delay {delay}" * (delay != 1))
