"""The JSON form of a circuit: networkx's node-link data, one node a signal and one edge a fiber."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from mpsim import limits
from mpsim.circuit import edges, exact
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.graphs import assemble, meta_value
from mpsim.circuit.kinds import SETTINGS
from mpsim.errors import MpsimError, Place, located
from mpsim.formats.circuits.side_files import SideFiles
from mpsim.formats.reading import InputFile
from mpsim.support.files import Folders
from mpsim.support.unicode import composed

FORMAT = 1
_NODE_KEYS = ("kind", "real", *SETTINGS, "order", "array")


def read_json(file: InputFile) -> Circuit:
    circuit, folder = from_json(file.text(), str(file.path)), file.path.parent
    circuit.files = Folders(folder, file.options.get("include", ())).named_in(circuit.meta, folder)
    return circuit


def write_json(circuit: Circuit, beside: SideFiles) -> str:
    return to_json(circuit, beside.meta_of(circuit))


def to_json(circuit: Circuit, meta: Mapping[str, Any] | None = None) -> str:
    """Writes a circuit as JSON, in the node-link format of networkx.

    Args:
        circuit: the circuit.
        meta: values to write instead of the circuit's own `meta`.

    Returns:
        The text, with one line for each signal and each fiber.

    Raises:
        MpsimError: the circuit is too large for JSON.
    """
    check_circuit(circuit)
    limits.FLAT_GRAPH.check(circuit.directory.signals.count + circuit.fiber_count)
    values = {key: meta_value(value) for key, value in (meta or circuit.meta).items()}
    header = {"format": FORMAT, "name": circuit.name, "outputs": circuit.outputs, "meta": values}
    # Only in `meta` can "1/3" be text, so the keys are listed under which it is a number.
    if ratios := [key for key, value in values.items() if _has_ratio(value)]:
        header["ratios"] = ratios
    nodes = (
        {"id": flat} | {key: element[key] for key in _NODE_KEYS if key in element}
        for name, node in circuit.nodes()
        for flat, element in edges.elements(name, node)
    )
    dump = json.JSONEncoder(ensure_ascii=False, default=exact.for_json).encode
    graph = json.dumps(header, default=exact.for_json)
    node_lines = ",".join(f"\n  {dump(node)}" for node in nodes)
    edge_lines = ",".join(f"\n  {dump(edge)}" for edge in _edges(circuit))
    return (
        f'{{"directed": true, "multigraph": true,\n "graph": {graph},\n'
        f' "nodes": [{node_lines}],\n "edges": [{edge_lines}]}}\n'
    )


def _has_ratio(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_has_ratio, value))
    return isinstance(value, Fraction) and isinstance(exact.for_json(value), str)


def _edges(circuit: Circuit) -> Iterator[dict[str, Any]]:
    names = circuit.directory.signals.flat()
    keys: Counter[tuple[int, int]] = Counter()
    for source, target, weight, delay, veto, _ in circuit.fibers().rows():
        ends = {"source": names[source], "target": names[target], "key": keys[source, target]}
        yield ends | {"weight": weight, "delay": delay, "veto": veto}
        keys[source, target] += 1


def from_json(text: str, file: str = "<json>") -> Circuit:
    """Reads a circuit from JSON, in the node-link format of networkx.

    Args:
        text: the JSON text.
        file: the name that error messages give to the text.

    Returns:
        The circuit.

    Raises:
        MpsimError: the text is not JSON, does not describe a valid circuit, or is too large.
    """
    with _reading(file, text):
        return _circuit(parse_json(text, file))


def parse_json(text: str, file: str) -> Any:
    """Any JSON, with exact numbers."""
    text = text.removeprefix("\ufeff")
    with _reading(file, text):
        limits.JSON_VALUES.check(sum(map(text.count, ",[{")))
        return json.loads(text, parse_float=exact.parse, parse_int=exact.parse)


@contextmanager
def _reading(file: str, text: str) -> Iterator[None]:
    whole = Place(file)
    try:
        with located(whole):
            yield
    except json.JSONDecodeError as error:
        place = Place(file, error.lineno, error.colno, 1, text)
        raise MpsimError(f"this is not JSON: {error.msg.lower()}", place) from None
    except RecursionError:
        raise MpsimError("this JSON is nested too deeply", whole) from None


def _circuit(data: Any) -> Circuit:
    if not isinstance(data, dict) or "nodes" not in data:
        raise MpsimError("this JSON is not a circuit", hint="it needs `nodes` and `edges`")
    header = data.get("graph", {})
    if not isinstance(header, dict) or data.get("directed") is False:
        raise MpsimError("a circuit is a directed graph, whose `graph` is an object")
    if header.get("format", FORMAT) != FORMAT:
        message = f"this file has format {header['format']!r}, and this mpsim reads format {FORMAT}"
        raise MpsimError(message, hint="a newer mpsim may read it")
    nodes = _objects(data, "nodes", "id")
    links = _objects(data, "links" if "links" in data else "edges", "source", "target")
    limits.FLAT_GRAPH.check(len(nodes) + len(links))
    _refuse_merged(links, is_multigraph=data.get("multigraph") is not False)
    circuit = assemble(
        header,
        ((node["id"], node) for node in nodes),
        ((edge["source"], edge["target"], edge) for edge in links),
    )
    ratios = header.get("ratios", [])
    for key in (
        key
        for key in circuit.meta
        if isinstance(ratios, list) and key in map(composed, map(str, ratios))
    ):
        circuit.meta[key] = _read_ratios(circuit.meta[key])
    return circuit


def _refuse_merged(links: list[dict[str, Any]], is_multigraph: bool) -> None:
    """Refuses a repeated edge, which is one edge for networkx but would be two fibers here."""
    keys = Counter(
        (link["source"], link["target"], repr(link["key"]) if is_multigraph else None)
        for link in links
        if not is_multigraph or link.get("key") is not None
    )
    for (source, target, _), count in keys.most_common(1):
        if count > 1:
            hint = "for parallel fibers, set `multigraph` to true and give each its own `key`"
            raise MpsimError(f"the edge `{source}` -> `{target}` is listed twice", hint=hint)


def _read_ratios(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_read_ratios, value))
    parts = value.removeprefix("-").split("/") if isinstance(value, str) else []
    return exact.parse(value) if len(parts) == 2 and all(map(str.isdecimal, parts)) else value


def _objects(data: dict[str, Any], key: str, *needed: str) -> list[dict[str, Any]]:
    items = data.get(key)
    if not isinstance(items, list):
        raise MpsimError(f"`{key}` must be a list")
    for position, item in enumerate(items):
        for name in needed:
            if not isinstance(item, dict) or not isinstance(item.get(name), str | int):
                raise MpsimError(f"entry {position} of `{key}` has no `{name}`")
    return items
