"""Machines in Graphviz DOT, by the conventions of LearnLib, AALpy and pyformlang."""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from mpsim import limits
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, Place, located
from mpsim.formats.machines.dot_graph import Attributes, Edge, Graph, Html, parse_digraph
from mpsim.formats.machines.labels import (
    Reading,
    alternatives,
    imported_machine,
    labels_hint,
    output_name,
)
from mpsim.formats.reading import InputFile
from mpsim.machines.machine import ACCEPT, EMPTY_MOVE, Machine, Transition
from mpsim.support.unicode import composed

_CHANCE = re.compile(r"(.*:\s*+(1|0?\.[0-9]+|1\.0+|[0-9.]++e-[0-9]+)|0?\.[0-9]+|1\.0+)")
_BREAK = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_ESCAPES = {"\\\\": "\\", "\\n": "\n", "\\l": "\n", "\\r": "\n"}
_START = "__start"
_STACK_MOVE = re.compile(r" / (push|pop|)\(")  # as AALpy writes it
_PYFORMLANG_EMPTY = "\N{LATIN SMALL LETTER OPEN E}"

Meanings = list[tuple[str, str]]  # a symbol and its output
LabelReader = Callable[[str, Reading], Meanings]


def read_dot(file: InputFile) -> Machine:
    place, reading = file.place, Reading.of(file.options.get("labels"))
    graph = parse_digraph(file.text(), place)
    if _is_a_diagram(graph):
        message = "this is a picture that mpsim drew, and its labels may be shortened"
        raise MpsimError(message, hint="use the file that it was drawn from")
    edges = [arrow for edge in graph.edges.values() for arrow in _arrows(edge)]
    markers = _markers(graph, edges)
    states = {name: node for name, node in graph.nodes.items() if name not in markers}
    if not states:
        raise MpsimError("this graph has no states")
    starts = [edge.target for edge in edges if edge.source in markers]
    moves = [edge for edge in edges if edge.source not in markers]
    moore, reader = _conventions(states, set(map(_label, moves)), reading)
    transitions = _transitions(moves, reader, reading, place)
    starts = starts or _red_start(states)
    outputs = [ACCEPT] if reader is _pyformlang else []  # even if no state accepts
    return imported_machine(file, states, starts, transitions, moore, outputs)


def _is_a_diagram(graph: Graph) -> bool:
    """mpsim numbers the nodes of its diagrams, and gives most of them this margin."""
    are_numbered = all(re.fullmatch(r"(n|start)\d+|halt", name) for name in graph.nodes)
    return are_numbered and any(node.get("margin") == "0.03" for node in graph.nodes.values())


def _arrows(edge: Edge) -> Iterator[Edge]:
    """The transitions for an edge: one for each arrowhead that Graphviz draws."""
    source, target, attributes = edge
    if source.startswith(_START):
        yield edge
    elif "invis" not in attributes.get("style", ""):
        direction = attributes.get("dir", "forward")
        has_head = direction not in ("back", "none") and attributes.get("arrowhead") != "none"
        has_tail = direction in ("back", "both") and attributes.get("arrowtail") != "none"
        if has_head or source == target:
            yield edge
        elif not has_tail:
            message = f"the edge between `{source}` and `{target}` has no arrowhead"
            raise MpsimError(message, hint="remove `dir=none` or `arrowhead=none`")
        if has_tail and source != target:
            yield Edge(target, source, attributes)


def _red_start(states: dict[str, Attributes]) -> list[str]:
    """Some tools write the start state first and in red. Other red states are not start states."""
    red = [name for name, node in states.items() if node.get("color") == "red"]
    return red if red == [next(iter(states))] else []


def _conventions(
    states: dict[str, Attributes], labels: set[str], reading: Reading
) -> tuple[dict[str, frozenset[str]], LabelReader]:
    """The outputs of the states, and how to read the edges. A DOT file does not name its kind."""
    for name in states:
        check_name(name)
    accepting = {name: frozenset([ACCEPT]) for name, node in states.items() if _accepts(node)}
    texts = [_text(label) for label in labels]
    if all("is_final" in node for node in states.values()):
        if any(" -> " in text and text.endswith("]") for text in texts):
            raise MpsimError("this is a transducer or a pushdown automaton of pyformlang")
        return accepting, _pyformlang
    if texts and all(map(_CHANCE.fullmatch, texts)):
        raise MpsimError("this is a probabilistic machine: its edges have probabilities")
    if accepting and any(map(_STACK_MOVE.search, texts)):
        raise MpsimError("this is a pushdown automaton: its edges use a stack")

    paired = sorted(label for label in labels if _has_output(label))
    moore = {
        name: _moore_output(name, node, not (accepting or paired))
        | accepting.get(name, frozenset())
        for name, node in states.items()
    }
    if not paired and not any(moore.values()):
        return _labels_as_outputs(states), _plain
    doubtful = [label for label in paired if " / " not in label]
    if doubtful and any(moore.values()) and not reading.list:
        if reading.symbol or reading.string:
            return moore, _plain
        raise MpsimError(
            f"the label `{doubtful[0]}` is ambiguous, since states accept or have outputs too",
            hint=labels_hint(list="reads it as input and output", symbol="as an input"),
        )
    return moore, _mealy if paired else _plain


def _text(label: str) -> str:
    """What Graphviz shows."""
    if isinstance(label, Html):
        return composed(html.unescape(re.sub("<[^<>]*>", "", _BREAK.sub("\n", label)))).strip()
    text = re.sub(r"\\.", lambda found: _ESCAPES.get(found[0], found[0]), label)
    return composed(re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)).strip()


def _label(edge: Edge) -> str:
    return edge.attributes.get("label", "")


def _markers(graph: Graph, edges: list[Edge]) -> set[str]:
    """The invisible nodes from which start arrows come."""
    states = {edge.target for edge in edges}
    states |= {
        e.source for e in edges if _label(e) not in ("", " ") and not e.source.startswith(_START)
    }
    return {name for name, node in graph.nodes.items() if _is_invisible(name, node)} - states


def _is_invisible(name: str, node: Attributes) -> bool:
    is_bare = node.get("shape", "").lower() in ("none", "plaintext", "plain", "point")
    return name.startswith(_START) or is_bare or "invis" in node.get("style", "")


def _accepts(node: Attributes) -> bool:
    is_double = node.get("shape", "").lower() in ("doublecircle", "doubleoctagon")
    return is_double or node.get("peripheries") == "2"


def _moore_output(name: str, node: Attributes, has_no_other_outputs: bool) -> frozenset[str]:
    """AutomataLib takes `q0/x` for `q0 / x`. In an acceptor or a Mealy machine it is a name."""
    label = _text(node.get("label", ""))
    slash = "/" if has_no_other_outputs and label.count("/") == 1 else " / "
    output = label.strip("{}").partition("|")[2] if "|" in label else label.partition(slash)[2]
    with located(None, f"the node `{name}`"):
        return output_name(" ".join(output.strip().splitlines()))


def _labels_as_outputs(states: dict[str, Attributes]) -> dict[str, frozenset[str]]:
    """AALpy takes a Moore state's whole label for its output. Labels that repeat are not names."""
    labels = [_text(node.get("label", "")) for node in states.values()]
    if len(set(labels)) == len(labels) or any(label in ("", r"\N") for label in labels):
        return {}
    return {
        name: output_name(" ".join(label.splitlines()))
        for name, label in zip(states, labels, strict=True)
    }


def _transitions(
    moves: list[Edge], reader: LabelReader, reading: Reading, place: Place
) -> list[Transition]:
    @lru_cache(typed=True)  # a group of nodes gives one label to many edges
    def meanings(label: str) -> list[tuple[str, frozenset[str]]]:
        pairs = reader(label, reading)
        for symbol in (symbol for symbol, _ in pairs if symbol or reader is _mealy):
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


def _has_output(label: str) -> bool:
    return _has_break(label) or ("/" in _text(label) and _text(label) != "/")


def _lines(label: str) -> list[str]:
    lines = [line.strip() for line in _text(label).split("\n") if line.strip()]
    if not lines:
        raise MpsimError("it has no label")
    return lines


def _plain(label: str, reading: Reading) -> Meanings:
    return [(s, "") for line in _lines(label) for s in alternatives(line, reading, "symbol")]


def _pyformlang(label: str, reading: Reading) -> Meanings:
    """A label is one symbol, exactly as it stands."""
    if reading.list or not label:
        return _plain(label, reading)
    return [(EMPTY_MOVE if label == _PYFORMLANG_EMPTY else label, "")]


def _mealy(label: str, reading: Reading) -> Meanings:
    if _has_break(label):
        inputs, output = (_text(Html(part)) for part in _BREAK.split(label, maxsplit=1))
        if "/" not in inputs or "/" not in output:  # otherwise each line is a pair of its own
            return [(symbol.strip(), output.replace("\n", "")) for symbol in inputs.split("|")]
    pairs = []
    for line in _lines(label):
        parts = line.split(" / " if line.count(" / ") == 1 else "/")
        if len(parts) != 2:
            message = f"the label `{line}` is ambiguous: it needs one `/` between input and output"
            raise MpsimError(message)
        symbols = alternatives(parts[0].strip(), reading, "symbol")
        pairs += [(symbol, parts[1].strip()) for symbol in symbols]
    return pairs
