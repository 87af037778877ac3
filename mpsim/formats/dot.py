"""Machines in Graphviz DOT, by the conventions of LearnLib and AALpy."""

import html
import re
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import pydot
import pyparsing
from pydot.dot_parser import GraphParser

from mpsim import limits
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, Place, located
from mpsim.files import read_text
from mpsim.formats.labels import Reading, alternatives, imported_machine, output_name
from mpsim.machines.machine import ACCEPT, Machine, Transition

Attributes = dict[str, str]  # the values as written, with their quotes

_CHANCE = re.compile(r"(.*:\s*(1|0?\.[0-9]+|1\.0+|[0-9.]+e-[0-9]+)|0?\.[0-9]+|1\.0+)")
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_BRACES = limits.Limit(4, "levels of subgraphs")  # pydot's time multiplies with each level


class _Edge(NamedTuple):
    source: str
    target: str
    label: str  # as written


def read_dot(path: Path, reading: Reading) -> Machine:
    place = Place(str(path))
    with located(place):
        nodes: dict[str, Attributes] = {}
        edges: list[_Edge] = []
        _collect(_parse(path, place), nodes, edges, {"node": {}, "edge": {}})
        entered = {edge.target for edge in edges}
        entered |= {
            e.source for e in edges if _text(e.label) and not e.source.startswith("__start")
        }
        markers = {name for name in nodes if _is_marker(name, nodes[name]) and name not in entered}
        states = {name: node for name, node in nodes.items() if name not in markers}
        starts = [edge.target for edge in edges if edge.source in markers]
        starts = starts or [
            name for name, node in states.items() if _text(node.get("color", "")) == "red"
        ]
        moves = [edge for edge in edges if edge.source not in markers]
        if not states:
            raise MpsimError("this graph has no states")
        if moves and all(_CHANCE.fullmatch(_text(edge.label)) for edge in moves):
            raise MpsimError("this is a probabilistic machine: its edges carry chances")

        moore = {name: _moore_outputs(name, node) for name, node in states.items()}
        is_mealy = any(
            _BREAK.search(e.label) or (len(e.label) > 3 and "/" in _text(e.label)) for e in moves
        )
        transitions = []
        for source, target, label in moves:
            with located(None, f"the edge from `{source}` to `{target}`"):
                for symbol, output in (
                    _mealy(label, reading) if is_mealy else _plain(label, reading)
                ):
                    transitions.append(
                        Transition(source, symbol, target, output_name(output), place=place)
                    )
        return imported_machine(place, path.stem, states, starts, transitions, moore)


def _parse(path: Path, place: Place) -> Any:
    text = read_text(path)
    limits.DOT_FILE.check(len(text))
    braces = re.findall(r'"(?:[^"\\]|\\.)*+"|([{}])', text)
    _BRACES.check(max(accumulate({"{": 1, "}": -1, "": 0}[b] for b in braces), default=0) - 1)
    try:
        graphs = GraphParser.parser.parse_string(text, parse_all=True)
    except pyparsing.ParseBaseException as error:
        at = place._replace(line=error.lineno, column=error.col, text=text)
        raise MpsimError("this is not DOT from here on", at) from None
    except RecursionError:
        raise MpsimError("a label is nested too deeply") from None
    if len(graphs) != 1 or graphs[0].get_type() != "digraph":
        raise MpsimError("a machine is one `digraph`")
    return graphs[0]


def _collect(
    graph: Any, nodes: dict[str, Attributes], edges: list[_Edge], defaults: dict[str, Attributes]
) -> None:
    """In the order of the text, since `node [...]` holds for nodes that first appear after it."""

    def node(written: object) -> str:
        if not isinstance(written, str):
            raise MpsimError("an edge to a group of nodes is not supported")
        # What follows a colon outside quotes only says where the arrow meets the node.
        check_name(name := _text(re.sub(r'\A("(?:[^"\\]|\\.)*"|[^":<]+):.*', r"\1", written)))
        nodes.setdefault(name, dict(defaults["node"]))
        return name

    items = [*graph.get_nodes(), *graph.get_edges(), *graph.get_subgraphs()]
    for item in sorted(items, key=lambda item: item.get_sequence()):
        given = {_text(key): str(value) for key, value in item.get_attributes().items()}
        if isinstance(item, pydot.Edge):
            label = (defaults["edge"] | given).get("label", "")
            edges.append(_Edge(node(item.get_source()), node(item.get_destination()), label))
        elif not isinstance(item, pydot.Node):
            _collect(item, nodes, edges, dict(defaults))
        elif item.get_name() in ("node", "edge", "graph"):
            defaults[item.get_name()] = defaults.get(item.get_name(), {}) | given
        else:
            nodes[node(item.get_name())].update(given)


def _text(written: str) -> str:
    if written.startswith("<"):
        return html.unescape(re.sub("<[^<>]*>", "", written[1:-1])).strip()
    if written.startswith('"'):
        written = re.sub(r'\\(["\\])|\\\n', lambda escape: escape[1] or "", written[1:-1])
    return html.unescape(written).strip() if ";" in written else written.strip()


def _is_marker(name: str, node: Attributes) -> bool:
    """The invisible node from which the start arrow comes."""
    is_bare = _text(node.get("shape", "")) in ("none", "plaintext", "plain", "point")
    return name.startswith("__start") or is_bare or "invis" in node.get("style", "")


def _moore_outputs(name: str, node: Attributes) -> frozenset[str]:
    label = _text(node.get("label", ""))
    mark = "|" if "|" in label else " / "
    output = (label.strip("{}") if mark == "|" else label).partition(mark)[2].strip()
    accepts = (
        _text(node.get("shape", "")) == "doublecircle" or _text(node.get("peripheries", "")) == "2"
    )
    with located(None, f"the node `{name}`"):
        return output_name(output) | ({ACCEPT} if accepts else set())


def _lines(label: str) -> list[str]:
    lines = [line.strip() for line in re.split(r"\\[nlr]|\n", _text(label)) if line.strip()]
    if not lines:
        raise MpsimError("it has no label")
    return lines


def _plain(label: str, reading: Reading) -> list[tuple[str, str]]:
    symbols = [s for line in _lines(label) for s in alternatives(line, reading, literal="symbol")]
    for symbol in filter(None, symbols):
        check_name(symbol)
    return [(symbol, "") for symbol in symbols]


def _mealy(label: str, reading: Reading) -> list[tuple[str, str]]:
    if label.startswith("<") and _BREAK.search(label):
        inputs, output = (_text(f"<{part}>") for part in _BREAK.split(label[1:-1], maxsplit=1))
        pairs = [(symbol.strip(), output) for symbol in inputs.split("|")]
    else:
        pairs = []
        for line in _lines(label):
            parts = line.split(" / ") if line.count(" / ") == 1 else line.split("/")
            if len(parts) != 2:
                raise MpsimError(
                    f"the label `{line}` is ambiguous: it needs one `/` between input and output"
                )
            symbols = alternatives(parts[0].strip(), reading, literal="symbol")
            pairs += [(symbol, parts[1].strip()) for symbol in symbols]
    for symbol, _ in pairs:
        check_name(symbol)
    return pairs
