"""Machines in Graphviz DOT, by the conventions of LearnLib and AALpy."""

import html
import re
from functools import lru_cache
from pathlib import Path

from mpsim import limits
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, Place, located
from mpsim.files import read_text
from mpsim.formats.dot_graph import Attributes, Edge, Graph, Html, parse_digraph
from mpsim.formats.labels import Reading, alternatives, imported_machine, output_name
from mpsim.machines.machine import ACCEPT, Machine, Transition

_CHANCE = re.compile(r"(.*:\s*+(1|0?\.[0-9]+|1\.0+|[0-9.]++e-[0-9]+)|0?\.[0-9]+|1\.0+)")
_BREAK = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_ESCAPES = {"\\\\": "\\", "\\n": "\n", "\\l": "\n", "\\r": "\n"}
_START = "__start"


def read_dot(path: Path, reading: Reading) -> Machine:
    place = Place(str(path))
    with located(place):
        graph = parse_digraph(read_text(path, limits.DOT_FILE), place)
        markers, edges = _markers(graph), graph.edges.values()
        states = {name: node for name, node in graph.nodes.items() if name not in markers}
        if not states:
            raise MpsimError("this graph has no states")
        starts = [edge.target for edge in edges if edge.source in markers]
        red = [name for name, node in states.items() if node.get("color") == "red"]
        moore = {name: _moore_outputs(name, node) for name, node in states.items()}
        moves = [edge for edge in edges if edge.source not in markers]
        transitions = _transitions(moves, reading, place)
        return imported_machine(path, states, starts or red, transitions, moore)


def _text(label: str) -> str:
    """What Graphviz shows."""
    if isinstance(label, Html):
        return html.unescape(re.sub("<[^<>]*>", "", label)).strip()
    text = re.sub(r"\\.", lambda found: _ESCAPES.get(found[0], found[0]), label)
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text).strip()


def _label(edge: Edge) -> str:
    return edge.attributes.get("label", "")


def _markers(graph: Graph) -> set[str]:
    """The invisible nodes from which start arrows come."""
    edges = graph.edges.values()
    states = {edge.target for edge in edges}
    states |= {
        e.source for e in edges if _label(e) not in ("", " ") and not e.source.startswith(_START)
    }
    return {name for name, node in graph.nodes.items() if _is_invisible(name, node)} - states


def _is_invisible(name: str, node: Attributes) -> bool:
    is_bare = node.get("shape") in ("none", "plaintext", "plain", "point")
    return name.startswith(_START) or is_bare or "invis" in node.get("style", "")


def _moore_outputs(name: str, node: Attributes) -> frozenset[str]:
    check_name(name)
    label = _text(node.get("label", ""))
    output = label.strip("{}").partition("|")[2] if "|" in label else label.partition(" / ")[2]
    accepts = node.get("shape") == "doublecircle" or node.get("peripheries") == "2"
    with located(None, f"the node `{name}`"):
        return output_name(" ".join(output.strip().splitlines())) | ({ACCEPT} if accepts else set())


def _transitions(moves: list[Edge], reading: Reading, place: Place) -> list[Transition]:
    labels = set(map(_label, moves))
    if labels and all(_CHANCE.fullmatch(_text(label)) for label in labels):
        raise MpsimError("this is a probabilistic machine: its edges carry chances")
    is_mealy = any(
        _has_break(label) or ("/" in _text(label) and _text(label) != "/") for label in labels
    )

    @lru_cache(typed=True)  # a group of nodes gives one label to many edges
    def meanings(label: str) -> list[tuple[str, frozenset[str]]]:
        pairs = _mealy(label, reading) if is_mealy else _plain(label, reading)
        for symbol in (symbol for symbol, _ in pairs if symbol or is_mealy):
            check_name(symbol)
        return [(symbol, output_name(output)) for symbol, output in pairs]

    transitions = []
    for edge in moves:
        with located(None, f"the edge from `{edge.source}` to `{edge.target}`"):
            for symbol, emits in meanings(_label(edge)):
                transitions.append(Transition(edge.source, symbol, edge.target, emits, place=place))
        limits.TRANSITIONS.check(len(transitions))
    return transitions


def _has_break(label: str) -> bool:
    return isinstance(label, Html) and bool(_BREAK.search(label))


def _lines(label: str) -> list[str]:
    lines = [line.strip() for line in _text(label).split("\n") if line.strip()]
    if not lines:
        raise MpsimError("it has no label")
    return lines


def _plain(label: str, reading: Reading) -> list[tuple[str, str]]:
    return [(s, "") for line in _lines(label) for s in alternatives(line, reading, "symbol")]


def _mealy(label: str, reading: Reading) -> list[tuple[str, str]]:
    if _has_break(label):
        inputs, output = (_text(Html(part)) for part in _BREAK.split(label, maxsplit=1))
        return [(symbol.strip(), output) for symbol in inputs.split("|")]
    pairs = []
    for line in _lines(label):
        parts = line.split(" / " if line.count(" / ") == 1 else "/")
        if len(parts) != 2:
            message = f"the label `{line}` is ambiguous: it needs one `/` between input and output"
            raise MpsimError(message)
        symbols = alternatives(parts[0].strip(), reading, "symbol")
        pairs += [(symbol, parts[1].strip()) for symbol in symbols]
    return pairs
