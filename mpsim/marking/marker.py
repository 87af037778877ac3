"""Marks files against one specification."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import lower
from mpsim.designs import Design, as_circuit
from mpsim.errors import (
    MpsimError,
    Place,
    left_out_files,
    located,
    option,
    unknown,
)
from mpsim.formats.catalogue import TRUTH_TABLE, readable_suffixes
from mpsim.formats.functions.truth_table import TruthTable
from mpsim.formats.reading import LoadOptions
from mpsim.formats.traces.states import parse_states
from mpsim.formats.traces.stimuli import parse_stimulus
from mpsim.functions.function import Function
from mpsim.language.program import Params
from mpsim.loading import file_or_regex
from mpsim.machines.machine import Machine, alphabet_symbols
from mpsim.machines.regex import Regex
from mpsim.marking.alphabets import Alphabet
from mpsim.marking.entries import Entry, read_entry
from mpsim.marking.marks import Mark
from mpsim.marking.notations import Attempt, Notations, fairest_attempt, likely_notation
from mpsim.marking.rules import Rules, figures
from mpsim.marking.tables import with_tables_built
from mpsim.proofs.equivalence.never import verify_never
from mpsim.proofs.equivalence.sides import ports_of
from mpsim.proofs.equivalence.verification import verify
from mpsim.signals.words import flat_inputs
from mpsim.support.files import Found, PathLike, files_in, identity
from mpsim.support.unicode import composed

_BY_PORT = ("mapping", "stimulus", "stuck")  # the arguments of `verify` whose keys are ports
_FOR_A_SPEC = ("lag", "max_lag", "settled", "mapping")


def mark(
    circuits: PathLike | Iterable[PathLike],
    spec: PathLike | None = None,
    *,
    regex: str | None = None,
    never: str | None = None,
    require: str | None = None,
    params: Params | None = None,
    spec_params: Params | None = None,
    spec_top: str | None = None,
    report: Callable[[Mark], None] | None = None,
    note: Callable[[str], None] | None = None,
    **keywords: Any,
) -> list[Mark]:
    """Verifies each file against one specification, for example to mark a class's homework.

    For example, `mark("class", regex=".*ab", alphabet="ab", require="cells <= 5")`.

    Args:
        circuits: a file, a folder of files, or a list of files and folders.
        spec: the file that says what is right.
        regex: a regular expression, instead of `spec`.
        never: instead of `spec`, a signal that must never fire. The keyword arguments are then
            those of `verify_never`.
        require: rules that each circuit must follow, such as `"cells <= 5 and lag <= 2"`.
        params: values for parameters. Each circuit and the specification take those that they have.
        spec_params: values for parameters of the specification only.
        spec_top: the definition to use in the specification's file. The default is the last.
        report: a function that is called with each mark as soon as it is known.
        note: a function that is called with a sentence about the files that were ignored.
        **keywords: the keyword arguments of `verify`, and those of `LoadOptions`. `top` applies to
            the circuits only, and `start` to each side that has this state. If there are several
            circuits, each takes those entries of `mapping`, `stimulus` and `stuck` that name one
            of its ports.

    Returns:
        A `Mark` for each file. If a file cannot be marked, its mark has an `error`.

    Raises:
        MpsimError: there is no file to mark, or the specification or a rule has a mistake.
    """
    if never is None:
        source = file_or_regex(spec, regex, "specification")
    else:
        given = {"spec": spec, "regex": regex, "spec_top": spec_top, "spec_params": spec_params}
        _refuse_with_never(given | {key: keywords.pop(key, None) for key in _FOR_A_SPEC})
    files = _hand_ins(circuits, spec, note)
    options, proof = _split(keywords)
    params = _with_composed_keys(params)
    wanted: Entry | str
    if never is None:
        wanted = read_entry(source, params, spec_params or {}, options | {"top": spec_top})
    else:
        wanted = never
    rules = None if require is None else Rules(require)
    alphabet = Alphabet(proof.get("alphabet"), {name for key in _BY_PORT for name in proof[key]})
    marker = _Marker(files, wanted, params, options, proof, rules, alphabet)
    marker.prepare()
    marks = []
    for file in files:
        try:
            with located(Place(str(file.path))):
                marks.append(marker.mark(file))
        except MpsimError as error:
            marks.append(Mark(file.path, error=error))
        if report:
            report(marks[-1])
    return marks


def _refuse_with_never(given: Mapping[str, object]) -> None:
    for name, value in given.items():
        if value is not False and value not in (None, {}):
            message = f"{option('never')} takes no specification, so {option(name)} does not apply"
            raise MpsimError(message)


def _split(keywords: dict[str, Any]) -> tuple[LoadOptions, dict[str, Any]]:
    """The options for loading, and the arguments for `verify`, with names in one Unicode form."""
    names = LoadOptions.__optional_keys__ - {"alphabet"}  # the proof needs that one too
    options = {name: keywords[name] for name in sorted(names & keywords.keys())}
    if options.get("start"):
        options["start"] = composed(options["start"])
    proof = {name: value for name, value in keywords.items() if name not in names}
    proof["partial"] = keywords.get("partial", False)  # a gap in a machine, or in a table
    proof |= {key: _with_composed_keys(proof.get(key)) for key in _BY_PORT}
    if proof.get("alphabet") is not None:
        proof["alphabet"] = alphabet_symbols(proof["alphabet"])
    return cast("LoadOptions", options), proof


def _with_composed_keys(values: Mapping[str, object] | None) -> dict[str, object]:
    return {composed(name): value for name, value in (values or {}).items()}


def _hand_ins(
    given: PathLike | Iterable[PathLike], spec: PathLike | None, note: Callable[[str], None] | None
) -> list[Found]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    # A table in a folder is more likely a list of marks, or a matrix that a hand-in reads.
    files, others = files_in(paths, {*readable_suffixes()} - {*TRUTH_TABLE.suffixes})
    others = [path for path in others if not spec or identity(path) != identity(spec)]
    if others and note:
        note(left_out_files(others))
    if spec:  # the specification may be in the same folder as the hand-ins
        files = [f for f in files if f.folder is None or identity(f.path) != identity(spec)]
    if not files:
        raise MpsimError("there is no circuit to verify", hint="name it before the specification")
    return files


@dataclass
class _Marker:
    files: list[Found]
    spec: Entry | str  # or the signal that must never fire
    params: Params
    options: LoadOptions
    proof: dict[str, Any]
    rules: Rules | None
    alphabet: Alphabet

    @property
    def _is_a_class(self) -> bool:
        return len(self.files) > 1 or self.files[0].folder is not None

    def _read(self, file: Found) -> Entry:
        return read_entry(file.checked(), self.params, {}, self.options)

    def _designs(self) -> Iterator[Design | Regex]:
        for file in self.files:
            with suppress(MpsimError):  # the error is reported when the file is marked
                if not isinstance(design := self._read(file).design, TruthTable):
                    yield design

    def prepare(self) -> None:
        """Finds the teacher's own mistakes, and the alphabet that the class shares."""
        fixed = {*self.proof["stimulus"], *self.proof["stuck"]}
        if fixed and self._is_a_class:
            inputs = {name for design in self._designs() for name in _inputs_of(design)}
            if strange := fixed - inputs:
                raise unknown("input of any circuit", min(strange), sorted(inputs))
        if isinstance(self.spec, Entry) and isinstance(self.spec.design, Regex):
            hand_ins = self._designs() if len(self.files) > 1 else ()
            self.alphabet.find_shared(self.spec.design, hand_ins, self.options.get("notation"))

    def mark(self, file: Found) -> Mark:
        entry, given = self._read(file), self.options.get("notation")
        if isinstance(self.spec, str):
            notations, design, verdict = self._verify_never(entry, self.spec)
        else:
            self._check(entry, self.spec)
            sides = with_tables_built(entry.design, self.spec.design, self.proof["mapping"])
            notations, design, verdict = fairest_attempt(partial(self._verify, sides), sides, given)
        circuit = as_circuit(design)
        broken = self.rules.broken(figures(entry, circuit, verdict.lag)) if self.rules else []
        options: dict[str, Any] = {"params": entry.params, **self.options, "start": entry.start}
        if isinstance(entry.design, Regex) and isinstance(design, Machine):
            notation = notations.hand_in
            options["notation"] = notation if entry.design.has_two_readings else None
            options["alphabet"] = design.symbols if entry.design.needs_alphabet(notation) else None
        if not entry.reads_a_table:
            options |= {"targets": None, "partial": False}
        elif isinstance(entry.design, TruthTable) and isinstance(design, Function):
            options["targets"] = entry.design.targets_of(design)
        options |= {"hold": verdict.hold and isinstance(design, Machine)}
        options |= {"stuck": self._own("stuck", circuit)}
        marked = design.name, entry.kind, entry.imports, circuit.cell_count
        return Mark(file.path, verdict, None, *marked, broken, options)

    def _check(self, entry: Entry, spec: Entry) -> None:
        """Refuses an argument that neither side uses, and a hand-in that uses the specification."""
        start = self.options.get("start")
        if unused := self.params.keys() - entry.params.keys() - spec.params.keys():
            raise unknown("parameter on either side", min(unused), ())
        if start not in (None, entry.start, spec.start):
            raise unknown("state on either side", start or "", ())
        if not (spec.origins and spec.origins[0] in entry.origins and entry.file and spec.file):
            return
        if identity(entry.file) != identity(spec.file):
            message = f"it is built from the specification itself, `{spec.origins[0].name}`"
            raise MpsimError(message, hint=f"`{spec.file.name}` is imported, so nothing is proved")

    def _verify(self, sides: list[Design | Regex], notations: Notations) -> Attempt:
        design, spec = self.alphabet.build_sides(sides[0], sides[1], notations)
        proof = self._arguments(design)
        if self._is_a_class and isinstance(design, Machine) and isinstance(spec, Machine):
            proof["lag"] = None  # it is meant for the nets in the class; a machine has no timing
        with located(None, f"`{design.name}`"):
            return Attempt(notations, design, verify(design, spec, **proof))

    def _verify_never(self, entry: Entry, signal: str) -> Attempt:
        if unused := self.params.keys() - entry.params.keys():
            raise unknown("parameter", min(unused), ())
        if (start := self.options.get("start")) != entry.start:
            raise unknown("state", start or "", ())
        design = entry.design.function() if isinstance(entry.design, TruthTable) else entry.design
        notation = likely_notation(design, self.options.get("notation"))
        if isinstance(design, Regex):
            design = design.machine(self.proof.get("alphabet"), notation)
        proof = self._arguments(design)
        del proof["mapping"], proof["partial"]
        with located(None, f"`{design.name}`"):
            verdict = verify_never(design, signal, **proof)
        return Attempt(Notations(notation, notation), design, verdict)

    def _arguments(self, design: Design) -> dict[str, Any]:
        if not any(self.proof[key] for key in _BY_PORT):  # building a large net takes time
            return dict(self.proof)
        circuit = as_circuit(design)
        proof: dict[str, Any] = self.proof | {key: self._own(key, circuit) for key in _BY_PORT}
        if proof["stimulus"] or proof["stuck"]:
            netlist = lower(circuit)
            proof["stimulus"] = parse_stimulus(netlist, proof["stimulus"])
            proof["stuck"] = parse_states(netlist, "stuck", proof["stuck"])
        return proof

    def _own(self, key: str, circuit: Circuit) -> dict[str, Any]:
        """In a class, each circuit takes only the entries for the ports that it has."""
        if not self._is_a_class:
            return dict(self.proof[key])
        ports = _inputs_of(circuit)
        if key == "mapping":
            ports |= {*circuit.outputs, *circuit.directory.outputs.names}
        return {name: value for name, value in self.proof[key].items() if name in ports}


def _inputs_of(design: Design | Regex) -> set[str]:
    if isinstance(design, Circuit):
        return {*design.inputs, *flat_inputs(design.directory)}
    return set() if isinstance(design, Regex) else {*design.inputs, *ports_of(design).inputs}
