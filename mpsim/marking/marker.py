"""Marks files against one specification."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.netlist import lower
from mpsim.designs import as_circuit
from mpsim.errors import MpsimError, Place, counted, listing, located, option, unknown
from mpsim.formats.machines.machine_files import EXTENSIONS
from mpsim.formats.traces.states import parse_states
from mpsim.formats.traces.stimuli import parse_stimulus
from mpsim.machines.machine import Machine
from mpsim.machines.regex import AmbiguousNotationError, Regex, check_notation
from mpsim.marking import alphabets
from mpsim.marking.entries import Entry, read_entry
from mpsim.marking.marks import Mark
from mpsim.marking.rules import Rules, figures
from mpsim.proofs.equivalence.sides import ports_of
from mpsim.proofs.equivalence.verdicts import Proved, Refuted, Verdict
from mpsim.proofs.equivalence.verification import AmbiguousError, verify
from mpsim.signals.words import flat_inputs
from mpsim.support.files import Found, PathLike, files_in, identity

_Notations = tuple[str, str]  # of the hand-in, and of the specification


def mark(
    circuits: PathLike | Iterable[PathLike],
    spec: PathLike | None = None,
    *,
    regex: str | None = None,
    require: str | None = None,
    params: Mapping[str, object] | None = None,
    spec_params: Mapping[str, object] | None = None,
    top: str | None = None,
    spec_top: str | None = None,
    start: str | None = None,
    include: Iterable[PathLike] = (),
    labels: str | None = None,
    notation: str | None = None,
    report: Callable[[Mark], None] | None = None,
    note: Callable[[str], None] | None = None,
    **proof: Any,
) -> list[Mark]:
    """Verifies each file against one specification, as `mpsim verify` does.

    Args:
        circuits: a file, a folder of files, or a list of those.
        spec: the file that says what is right.
        regex: a regular expression, in place of `spec`.
        require: rules that each circuit must keep, such as `"cells <= 5 and lag <= 2"`.
        params: parameters, for each side that has them.
        spec_params: parameters for the specification alone.
        top: the definition to use in each circuit's file. The default is the last.
        spec_top: the definition to use in the specification's file.
        start: a start state, for each side that has it.
        include: as for `load`.
        labels: as for `load`.
        notation: as for `load`. It holds for both sides.
        report: called with each mark as soon as it is known.
        note: called with a sentence about the files in a folder that were left out.
        **proof: the keywords of `verify`. Among several circuits, each takes those entries of
            `mapping`, `stimulus` and `stuck` that name one of its ports.

    Returns:
        A `Mark` for each file. A file that cannot be marked gets one with an `error`.

    Raises:
        MpsimError: there is no file to mark, or the specification or a rule is wrong.
    """
    if (spec is None) == (regex is None):
        raise MpsimError(f"give either a specification or {option('regex')}")
    check_notation(notation)
    files = _hand_ins(circuits, None if spec is None else Path(spec), note)
    reading = {"include": include, "labels": labels, "notation": notation}
    wanted = Entry(Regex(regex or ""))
    if spec is not None:
        wanted = read_entry(Path(spec), params or {}, spec_params or {}, spec_top, start, reading)
    rules = None if require is None else Rules(require)
    are_several = len(files) > 1 or files[0].folder is not None
    marker = _Marker(wanted, params or {}, top, start, reading, proof, rules, are_several)
    marker.prepare(files)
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


def _hand_ins(
    given: PathLike | Iterable[PathLike], spec: Path | None, note: Callable[[str], None] | None
) -> list[Found]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    files, others = files_in(paths, (".mp", ".json", *EXTENSIONS))
    if others and note:
        note(f"left out {counted(len(others), 'file')} of other kinds: {listing(others, 20)}")
    if spec:  # it may lie among the circuits
        files = [f for f in files if f.folder is None or identity(f.path) != identity(spec)]
    if not files:
        raise MpsimError("there is no circuit to verify", hint="name it before the specification")
    return files


@dataclass
class _Marker:
    spec: Entry
    params: Mapping[str, object]
    top: str | None
    start: str | None
    reading: dict[str, Any]
    proof: dict[str, Any]
    rules: Rules | None
    are_several: bool
    shared_symbols: frozenset[str] = field(default_factory=frozenset)

    def _read(self, file: Found) -> Entry:
        return read_entry(file.checked(), self.params, {}, self.top, self.start, self.reading)

    @property
    def _taken(self) -> set[str]:
        """The names of inputs that are not symbols, whatever they are called."""
        return {
            name for key in ("mapping", "stimulus", "stuck") for name in self.proof.get(key) or ()
        }

    def prepare(self, files: Sequence[Found]) -> None:
        """Finds the teacher's own mistakes first, and the alphabet that the class shares."""
        fixed = {name for key in ("stimulus", "stuck") for name in self.proof.get(key) or ()}
        if fixed and self.are_several:
            inputs = {name for design in self._designs(files) for name in _inputs_of(design)}
            if strange := fixed - inputs:
                raise unknown("input of any circuit", min(strange), sorted(inputs))
        expression = self.spec.design
        if not isinstance(expression, Regex):
            return
        notation = self._likely_notation(expression)
        named = alphabets.symbols_of(expression, notation)
        if len(files) > 1 and self.proof.get("alphabet") is None:
            found = []
            for design in self._designs(files):
                with suppress(MpsimError):
                    own = self._likely_notation(design)
                    found.append(alphabets.alphabet_of(design, named, own, self._taken))
            changes_meaning = expression.needs_alphabet(notation)
            self.shared_symbols = alphabets.shared_alphabet(found, changes_meaning)

    def _designs(self, files: Sequence[Found]) -> Iterator[Circuit | Machine | Regex]:
        for file in files:
            with suppress(MpsimError):  # it gets its error when it is marked
                yield self._read(file).design

    def _likely_notation(self, design: Circuit | Machine | Regex) -> str:
        if self.reading["notation"] or not isinstance(design, Regex):
            return self.reading["notation"] or "python"
        try:
            design.symbols()
        except AmbiguousNotationError:
            with suppress(MpsimError):
                design.symbols("textbook")
                return "textbook"
        return "python"

    def mark(self, file: Found) -> Mark:
        entry = self._read(file)
        self._check(entry)
        design, verdict, notations = self._in_its_notation(entry)
        circuit = as_circuit(design)
        broken = self.rules.broken(figures(entry, circuit, verdict.lag)) if self.rules else []
        options = self.reading | {"params": entry.params, "top": self.top, "start": entry.start}
        if isinstance(entry.design, Regex) and isinstance(design, Machine):
            options["notation"] = self.reading["notation"] or _unless_python(notations[0])
            options["alphabet"] = (
                design.symbols if entry.design.needs_alphabet(notations[0]) else None
            )
        options |= {"hold": verdict.hold and isinstance(design, Machine)}
        options |= {"stuck": self._own("stuck", circuit)}
        marked = design.name, entry.kind, entry.imports, circuit.cell_count
        return Mark(file.path, verdict, None, *marked, broken, options)

    def _check(self, entry: Entry) -> None:
        spec = self.spec
        if unused := self.params.keys() - entry.params.keys() - spec.params.keys():
            raise unknown("parameter on either side", min(unused), ())
        if self.start not in (None, entry.start, spec.start):
            raise unknown("state on either side", self.start or "", ())
        if not (spec.origins and spec.origins[0] in entry.origins and entry.file and spec.file):
            return
        if identity(entry.file) != identity(spec.file):
            message = f"it is built from the specification itself, `{spec.origins[0].name}`"
            raise MpsimError(message, hint=f"`{spec.file.name}` is imported, so nothing is proved")

    def _in_its_notation(self, entry: Entry) -> tuple[Circuit | Machine, Verdict, _Notations]:
        """Without a notation, Python's counts, unless only the textbook's would prove it."""
        first = (self.reading["notation"] or "python",) * 2
        outcome: tuple[Circuit | Machine, Verdict, _Notations] | MpsimError
        try:
            outcome = *self._verify(entry, first), first
        except AmbiguousError:
            raise
        except MpsimError as error:
            outcome = error
        likely = self._likely_notation(entry.design), self._likely_notation(self.spec.design)
        is_proved = not isinstance(outcome, MpsimError) and isinstance(outcome[1], Proved)
        for notations in () if is_proved else self._other_notations(entry):
            try:
                design, verdict = self._verify(entry, notations)
            except AmbiguousError:
                raise self._ambiguous_notation(entry, notations) from None
            except MpsimError:
                continue
            if isinstance(verdict, Proved):
                raise self._ambiguous_notation(entry, notations)
            if notations == likely and isinstance(verdict, Refuted):
                outcome = design, verdict, notations  # wrong either way, and this shows why
        if isinstance(outcome, MpsimError):
            raise outcome
        return outcome

    def _other_notations(self, entry: Entry) -> Iterator[_Notations]:
        choices = [
            ("textbook", "python")
            if isinstance(side, Regex) and not self.reading["notation"] and side.has_two_readings
            else ("python",)
            for side in (entry.design, self.spec.design)
        ]
        return (
            (ours, theirs) for ours, theirs in product(*choices) if "textbook" in (ours, theirs)
        )

    def _ambiguous_notation(self, entry: Entry, notations: _Notations) -> MpsimError:
        sides = zip(("it", "the specification"), notations, strict=True)
        subject = " and ".join(name for name, notation in sides if notation == "textbook")
        hint = f"give {option('notation', 'textbook')} or {option('notation', 'python')}"
        message = (
            f"ambiguous: it is right only if {subject} is read as in textbooks, with `+` for `or`"
        )
        return MpsimError(message, hint=hint)

    def _verify(self, entry: Entry, notations: _Notations) -> tuple[Circuit | Machine, Verdict]:
        design, spec = self._built(entry.design, self.spec.design, notations)
        circuit = as_circuit(design)
        proof: dict[str, Any] = self.proof | {
            key: self._own(key, circuit) for key in ("mapping", "stimulus", "stuck")
        }
        if proof["stimulus"] or proof["stuck"]:
            netlist = lower(circuit)
            proof["stimulus"] = parse_stimulus(netlist, proof["stimulus"])
            proof["stuck"] = parse_states(netlist, "stuck", proof["stuck"])
        with located(None, f"`{design.name}`"):
            return design, verify(design, spec, **proof)

    def _built(
        self,
        design: Circuit | Machine | Regex,
        spec: Circuit | Machine | Regex,
        notations: _Notations,
    ) -> tuple[Circuit | Machine, Circuit | Machine]:
        """Both sides, with each regular expression turned into a machine over one alphabet."""
        given = self.proof.get("alphabet")
        symbols = set(given or ())
        if given is None and Regex in (type(design), type(spec)):
            named = alphabets.symbols_of(spec, notations[1]) | self.shared_symbols
            symbols = set(alphabets.alphabet_of(design, named, notations[0], self._taken))

        def built(
            side: Circuit | Machine | Regex, notation: str, always: bool
        ) -> Circuit | Machine:
            if not isinstance(side, Regex):
                return side
            if given is None:
                alphabets.refuse_single_symbol(side, symbols, notation)
            return side.machine(
                sorted(symbols) if always or side.needs_alphabet(notation) else (), notation
            )

        return built(design, notations[0], False), built(spec, notations[1], True)

    def _own(self, key: str, circuit: Circuit) -> dict[str, Any]:
        """Among several circuits, each takes the entries for the ports that it has."""
        given = dict(self.proof.get(key) or {})
        if not self.are_several:
            return given
        ports = _inputs_of(circuit)
        if key == "mapping":
            ports |= {*circuit.outputs, *circuit.directory.outputs.names}
        return {name: value for name, value in given.items() if name in ports}


def _inputs_of(design: Circuit | Machine | Regex) -> set[str]:
    if isinstance(design, Circuit):
        return {*design.inputs, *flat_inputs(design.directory)}
    return {*design.inputs, *ports_of(design).inputs} if isinstance(design, Machine) else set()


def _unless_python(notation: str) -> str | None:
    return None if notation == "python" else notation
