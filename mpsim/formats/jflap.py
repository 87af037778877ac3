"""JFLAP's files, of versions 4 to 8: finite automata, and Mealy and Moore machines."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from mpsim import limits
from mpsim.circuit.names import check_name, fresh
from mpsim.errors import MpsimError, Place, located
from mpsim.files import read_bytes
from mpsim.formats.labels import Reading, alternatives, imported_machine, output_name
from mpsim.machines.machine import ACCEPT, EMPTY_MOVE, Machine, Transition

_OTHER_KINDS = {
    "pda": "a pushdown automaton",
    "turing": "a Turing machine",
    "turingbb": "a Turing machine",
    "tm": "a Turing machine",
    "grammar": "a grammar",
    "re": "a regular expression, which a .regex file takes as text",
    "lsystem": "an L-system",
}
_EDITOR = ("editor_panel", "transition_graph")
_RANGE = re.compile(r"\[(.)-(.)\]")
_EXPRESSION = re.compile(r".[*?]|.[+|].|\.\.|\(.*\)|\[.*\]|\A\w-\w\Z|\s")


class _State(NamedTuple):
    id: str
    name: str
    is_start: bool
    accepts: bool
    output: str = ""


class _Edge(NamedTuple):
    source: str  # ids
    target: str
    label: str
    output: str = ""


def read_jflap(path: Path, reading: Reading) -> Machine:
    place = Place(str(path))
    with located(place):
        root = _parse(path, place)
        # Version 8 nests its machine among the editor's own structures.
        inner = [s for s in root.iter("structure") if s.get("type") not in _EDITOR]
        kind = (root.findtext("type") or (inner[0].get("type") if inner else None) or "").strip()
        if not kind:
            raise MpsimError("this XML is not a JFLAP file")
        if kind not in (("fsa",) if root.find("type") is None else ("fa", "mealy", "moore")):
            what = _OTHER_KINDS.get(kind.lower(), "a structure")
            hint = "mpsim reads finite automata, and Mealy and Moore machines"
            raise MpsimError(f"this file holds {what} (type `{kind}`)", hint=hint)
        states, edges = _version_8(inner[0]) if kind == "fsa" else _up_to_version_7(root, kind)
        return _machine(path, kind, states, edges, reading)


def _parse(path: Path, place: Place) -> Element:
    content = read_bytes(path, limits.MACHINE_FILE).removeprefix(codecs.BOM_UTF8)
    xml = content.lstrip()  # nothing may stand before the declaration
    try:
        return ElementTree.fromstring(xml, forbid_dtd=True)
    except DefusedXmlException:
        raise MpsimError("this XML declares entities or a DTD, which JFLAP never does") from None
    except ParseError as error:
        cause = str(error).partition(":")[0]
        line = error.position[0] + content.count(b"\n", 0, len(content) - len(xml))
        raise MpsimError(f"this is not XML: {cause}", place._replace(line=line)) from None
    except (LookupError, ValueError) as error:
        raise MpsimError(f"cannot read this XML: {error}") from None


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _label(element: Element, path: str) -> str:
    """A blank can be a symbol, but a line end is only layout."""
    text = element.findtext(path) or ""
    return text if text == " " else text.strip()


def _up_to_version_7(root: Element, kind: str) -> tuple[list[_State], list[_Edge]]:
    automaton = next(root.iterfind("automaton"), root)
    states = [
        _State(
            state.get("id", "").strip(),
            state.get("name", "").strip(),
            state.find("initial") is not None,
            state.find("final") is not None and kind == "fa",
            _text(state, "output") if kind == "moore" else "",
        )
        for state in automaton.iterfind("state")
    ]
    return states, [
        _Edge(
            _text(t, "from"),
            _text(t, "to"),
            _label(t, "read"),
            _text(t, "transout") if kind == "mealy" else "",
        )
        for t in automaton.iterfind("transition")
    ]


def _version_8(automaton: Element) -> tuple[list[_State], list[_Edge]]:
    def part(name: str) -> list[Element]:
        return automaton.findall(f"structure[@type='{name}']/*")

    starts, finals = (
        {_text(s, "id") for s in part(name)} for name in ("start_state", "final_states")
    )
    ids = [(_text(state, "id"), _text(state, "name")) for state in part("state_set")]
    states = [_State(id_, name, id_ in starts, id_ in finals) for id_, name in ids]
    return states, [
        _Edge(_text(t, "from/id"), _text(t, "to/id"), _label(t, "input"))
        for t in part("transition_set")
    ]


def _machine(
    path: Path, kind: str, states: list[_State], edges: list[_Edge], reading: Reading
) -> Machine:
    place = Place(str(path))
    names: dict[str, str] = {}
    taken: dict[str, None] = {}
    for state in states:
        if state.id in names:
            raise MpsimError(f"two states have the id `{state.id}`")
        name = state.name or f"q{state.id}"
        check_name(name)
        names[state.id] = fresh(f"{name}_{state.id}" if name in taken else name, taken)
        taken[names[state.id]] = None

    transitions: list[Transition] = []
    within: dict[tuple[str, str], str] = {}  # labels that begin alike share their first states
    for edge in edges:
        if edge.source not in names or edge.target not in names:
            ends = f"from id `{edge.source}` to id `{edge.target}`"
            raise MpsimError(f"a transition {ends} has no such state")
        source, target = names[edge.source], names[edge.target]
        with located(None, f"the edge from `{source}` to `{target}`"):
            emits = output_name(edge.output)
            for *before, last in _words(edge.label, reading):
                limits.TRANSITIONS.check(len(transitions) + len(before) + 1)
                at = source
                for symbol in before:
                    if (at, symbol) not in within:
                        within[at, symbol] = step = fresh(f"{source}_{len(within)}", taken)
                        taken[step] = None
                        transitions.append(Transition(at, symbol, step, place=place))
                    at = within[at, symbol]
                transitions.append(Transition(at, last, target, emits, place=place))

    moore = {
        names[s.id]: frozenset([ACCEPT]) if s.accepts else output_name(s.output) for s in states
    }
    starts = [names[state.id] for state in states if state.is_start]
    outputs = [ACCEPT] if kind in ("fa", "fsa") else []
    return imported_machine(path, taken, starts, transitions, moore, outputs)


def _words(label: str, reading: Reading) -> list[list[str]]:
    """The runs of symbols that an edge consumes."""
    words = []
    for text in alternatives(label, reading, literal="string"):
        if text:
            check_name(text)
        span = _RANGE.fullmatch(text)
        if not text or reading.symbol:
            words.append([text or EMPTY_MOVE])
        elif span and span[1] <= span[2]:
            words += [[chr(code)] for code in range(ord(span[1]), ord(span[2]) + 1)]
        elif len(text) > 1 and _EXPRESSION.search(text[:1000]) and not reading.string:
            hint = "--labels string reads it as text, like JFLAP, and --labels symbol as one symbol"
            message = f"the label `{text}` is ambiguous: it looks like an expression"
            raise MpsimError(message, hint=hint)
        else:
            words.append(list(text))
    return words
