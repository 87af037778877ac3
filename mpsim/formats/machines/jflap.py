"""JFLAP's files, of versions 4 to 8: finite automata, Mealy and Moore machines, expressions."""

import codecs
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from mpsim import limits
from mpsim.circuit.names import check_name, fresh
from mpsim.errors import MpsimError, located, option
from mpsim.formats.machines.jflap_labels import Labels, trimmed
from mpsim.formats.machines.labels import Reading, imported_machine, output_name
from mpsim.formats.reading import InputFile
from mpsim.machines.machine import ACCEPT, Machine, Transition
from mpsim.machines.regex import Regex
from mpsim.machines.regex_syntax import TEXTBOOK_SIGNS, JflapParser
from mpsim.support.unicode import composed

_OTHER_KINDS = {
    "pda": "a pushdown automaton",
    "turing": "a Turing machine",
    "turingbb": "a Turing machine",
    "tm": "a Turing machine",
    "grammar": "a grammar",
    "mealy_machine": "a Mealy machine of JFLAP 8",
    "moore_machine": "a Moore machine of JFLAP 8",
    "lsystem": "an L-system",
}
_EDITOR = ("editor_panel", "transition_graph")
_KINDS_7, _KINDS_8 = ("fa", "mealy", "moore", "re"), ("fsa", "regex")
_DOUBTFUL_SIGNS = set(TEXTBOOK_SIGNS + "|?^[") - set("λε")  # plain symbols to JFLAP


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


def read_jflap(file: InputFile) -> Machine:
    reading = Reading.of(file.options.get("labels"))
    root = _parse(file)
    # Version 8 nests its machine among the editor's own structures.
    inner = [s for s in root.iter("structure") if s.get("type") not in _EDITOR]
    kind = (root.findtext("type") or (inner[0].get("type") if inner else None) or "").strip()
    if not kind:
        raise MpsimError("this XML is not a JFLAP file")
    if kind not in (_KINDS_8 if root.find("type") is None else _KINDS_7):
        what = _OTHER_KINDS.get(kind.lower(), "a structure")
        hint = (
            "mpsim reads finite automata and regular expressions, "
            "and the Mealy and Moore machines of JFLAP 7 or earlier"
        )
        raise MpsimError(f"this file holds {what} (type `{kind}`)", hint=hint)
    if kind == "re":
        return _expression(file, _label(root, "expression"), reading)
    if kind == "regex":
        return _expression(file, _expression_8(inner[0]), reading)
    if kind == "fsa":
        labels = Labels(reading, has_ranges=False, alphabet=_alphabet(inner[0]))
        return _machine(file, kind, *_version_8(inner[0]), labels)
    labels = Labels(reading, has_ranges=kind == "fa")
    return _machine(file, kind, *_up_to_version_7(root, kind, reading), labels)


def _expression(file: InputFile, text: str, reading: Reading) -> Machine:
    if not text:
        raise MpsimError("the regular expression in this file is empty")
    regex = Regex(text, file.name, file.place)
    sign = next((sign for sign in text if sign in _DOUBTFUL_SIGNS), None)
    if sign is None or reading.string:
        return regex.read_by(JflapParser)
    if file.options.get("notation") == "textbook":
        return replace(regex, text=text.replace("!", "λ")).machine((), "textbook")
    what = "a space" if sign == " " else f"`{sign}`"
    raise MpsimError(
        f"this expression is ambiguous: JFLAP reads {what} as a symbol like any other",
        hint=f"{option('labels', 'string')} reads it like JFLAP, "
        f"and {option('notation', 'textbook')} as textbooks do",
    )


def _expression_8(structure: Element) -> str:
    for symbol in _alphabet(structure):
        if len(symbol) > 1:
            raise MpsimError(
                f"in a regular expression a symbol is one character, and `{symbol}` is longer",
                hint="let JFLAP convert the expression to a finite automaton",
            )
    return "".join(_text(structure, ".//exp").split())


def _alphabet(structure: Element) -> list[str]:
    symbols = structure.iterfind("structure[@type='input_alph']/symbol")
    return [_text(symbol, ".") for symbol in symbols]


def _parse(file: InputFile) -> Element:
    content = file.content().removeprefix(codecs.BOM_UTF8)
    xml = content.lstrip()  # nothing may stand before the declaration
    try:
        root = ElementTree.fromstring(xml, forbid_dtd=True)
        for element in root.iter():
            element.text = element.text and composed(element.text)
            element.attrib = {key: composed(value) for key, value in element.attrib.items()}
        return root
    except DefusedXmlException:
        raise MpsimError("this XML declares entities or a DTD, which JFLAP never does") from None
    except ParseError as error:
        cause = str(error).partition(":")[0]
        line = error.position[0] + content.count(b"\n", 0, len(content) - len(xml))
        raise MpsimError(f"this is not XML: {cause}", file.place._replace(line=line)) from None
    except (LookupError, ValueError) as error:
        raise MpsimError(f"cannot read this XML: {error}") from None


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _label(element: Element, path: str) -> str:
    """The text of an element. A space can be a symbol, so only text with a line end is stripped."""
    text = element.findtext(path) or ""
    return text.strip() if "\n" in text or "\r" in text else text


def _up_to_version_7(
    root: Element, kind: str, reading: Reading
) -> tuple[list[_State], list[_Edge]]:
    def output(element: Element, tag: str) -> str:
        with located(None, "an output"):
            return trimmed(_label(element, tag), reading)

    automaton = next(root.iterfind("automaton"), root)
    states = [
        _State(
            state.get("id", "").strip(),
            state.get("name", "").strip(),
            state.find("initial") is not None,
            state.find("final") is not None and kind == "fa",
            output(state, "output") if kind == "moore" else "",
        )
        for state in automaton.iterfind("state")
    ]
    return states, [
        _Edge(
            _text(t, "from"),
            _text(t, "to"),
            _label(t, "read"),
            output(t, "transout") if kind == "mealy" else "",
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
    file: InputFile, kind: str, states: list[_State], edges: list[_Edge], labels: Labels
) -> Machine:
    place = file.place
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
            for *before, last in labels.words(edge.label):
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
    return imported_machine(file, taken, starts, transitions, moore, outputs)
