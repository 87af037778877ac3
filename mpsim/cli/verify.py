"""The verify command."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import mpsim
from mpsim import api
from mpsim.cli import options, verdicts
from mpsim.cli.console import BAD_INPUT, FAILED, UNDECIDED, emit, note, note_left_out, report, say
from mpsim.cli.loading import Loading
from mpsim.engines.words import flat_inputs, symbol_inputs
from mpsim.errors import MpsimError, Place, counted, located, unknown
from mpsim.files import Found, files_in
from mpsim.formats.machine_files import EXTENSIONS
from mpsim.formats.traces import csv_fields
from mpsim.proofs.portfolio import METHODS

Design = mpsim.Circuit | mpsim.Machine

_CODES = {"proved": 0, "refuted": FAILED, "error": BAD_INPUT, "undecided": UNDECIDED}

_Paths = Annotated[
    list[Path],
    typer.Argument(metavar="CIRCUIT... SPEC", help="Files or folders, then the specification."),
]
_From = Annotated[
    str | None, typer.Option("--from", metavar="T|latency", help="Ignore CIRCUIT's earlier ticks.")
]
_Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="out=r,in=s", help="CIRCUIT's port = SPEC's port."),
]
_SpecSet = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a parameter of SPEC alone.")
]


@dataclass(frozen=True)
class Proving:
    regex: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of SPEC.")] = None
    lag: Annotated[int | None, typer.Option(metavar="N", help="Default: one that proves.")] = None
    max_lag: Annotated[int | None, typer.Option(metavar="N", help="Default: latency + 16.")] = None
    from_: _From = None
    partial: Annotated[bool, typer.Option("--partial", help="Compare nothing after a gap.")] = False
    hold: Annotated[bool, typer.Option("--hold", help="Allow ticks without a symbol.")] = False
    map_: _Map = None
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each proof.")] = 60
    method: Annotated[str, typer.Option(metavar="NAME", help=", ".join(METHODS) + ".")] = "auto"
    spec_top: Annotated[str | None, typer.Option(metavar="NAME", help="SPEC's definition.")] = None
    spec_set: _SpecSet = None

    @property
    def keywords(self) -> dict[str, Any]:
        start = self.from_
        if start not in (None, "latency") and not (start or "").isdecimal():
            raise MpsimError(f"--from takes a tick or `latency`, not `{start}`")
        same = ("lag", "max_lag", "partial", "hold", "timeout", "method")
        from_tick = int(start) if start and start.isdecimal() else start
        return {key: getattr(self, key) for key in same} | {"from_tick": from_tick}


def verify(
    paths: _Paths,
    format: Literal["text", "csv", "json"] = "text",
    *,
    proving: Proving,
    loading: Loading,
) -> None:
    """Prove that circuits behave as a specification on every input, or refute it."""
    given, spec = (paths, None) if proving.regex is not None else (paths[:-1], paths[-1])
    files = _candidates(given, spec)
    are_several = len(files) > 1 or files[0].folder is not None
    judge, results = _Judge(spec, proving, loading, are_several), Counter[str]()
    if format == "csv":
        emit([csv_fields([verdicts.COLUMNS])])
    for file in files:
        named = {"file": str(file.path)} if are_several else {}
        try:
            with located(Place(str(file.path))):
                judged = judge.judge(file.checked())
        except MpsimError as error:
            report(error)
            results["error"] += 1
            if format == "csv":
                emit([csv_fields([verdicts.error_row(file.path, error)])])
            elif are_several and format == "json":
                say(json.dumps(named | {"result": "error", "message": str(error)}))
            elif are_several:
                say(f"{file.path}: error: {error.message}")
            continue
        results[judged.verdict.result] += 1
        if format == "csv":
            emit([csv_fields([verdicts.row(judged)])])
        elif format == "json":
            emit([json.dumps(named | judged.verdict.as_json()), "\n"])
        else:
            say(*verdicts.lines(judged))
    if are_several:
        counts = ", ".join(f"{results[result]} {result}" for result in _CODES if results[result])
        note(f"{counted(len(files), 'file')}: {counts}")
    raise typer.Exit(max(_CODES[result] for result in results))


def _candidates(given: list[Path], spec: Path | None) -> list[Found]:
    files, others = files_in(given, (".mp", ".json", *EXTENSIONS))
    note_left_out(others)
    if spec:  # it may lie among the circuits
        files = [f for f in files if f.folder is None or f.path.absolute() != spec.absolute()]
    if not files:
        hint = "give CIRCUIT, and then SPEC or --regex"
        raise MpsimError("there is no circuit to verify", hint=hint)
    return files


class _Judge:
    """Holds the specification. `--set` and `--start` go to each side that can use them."""

    def __init__(self, spec: Path | None, proving: Proving, loading: Loading, many: bool) -> None:
        self.proving, self.loading, self.are_several = proving, loading, many
        self.keywords, self.shared = proving.keywords, loading.params
        self.mapping = options.assignments("--map", proving.map_)
        self.spec: Design | None = None
        self.spec_params: dict[str, object] = {}
        if spec:
            own: dict[str, object] = dict(options.assignments("--set", proving.spec_set))
            self.spec, self.spec_params = self._read(spec, proving.spec_top, own)

    def _read(
        self, file: Path, top: str | None, own: dict[str, object]
    ) -> tuple[Design, dict[str, object]]:
        include, labels, start = self.loading.include or (), self.loading.labels, self.loading.start
        notation = self.loading.notation
        known = api.parameters(file, top, include, labels, notation) if self.shared else ()
        params = {name: value for name, value in self.shared.items() if name in known} | own
        design = api.read(file, params, top=top, include=include, labels=labels, notation=notation)
        has_no_start = isinstance(design, mpsim.Machine) and not design.starts
        return api.started(
            design, start if has_no_start or self._has_start(design) else None
        ), params

    def _has_start(self, design: Design | None) -> bool:
        return isinstance(design, mpsim.Machine) and self.loading.start in design.states

    def judge(self, file: Path) -> verdicts.Judged:
        design, params = self._read(file, self.loading.top, {})
        if unused := self.shared.keys() - params.keys() - self.spec_params.keys():
            raise unknown("parameter on either side", min(unused), ())
        start = self.loading.start
        if start is not None and not (self._has_start(design) or self._has_start(self.spec)):
            raise unknown("state on either side", start, ())
        circuit = api.as_circuit(design)
        mapping = self._mapping_for(circuit)
        spec = self.spec or mpsim.regex_machine(
            self.proving.regex or "", _alphabet(circuit, mapping), self.loading.notation
        )
        with located(None, f"`{design.name}`"):
            verdict = mpsim.verify(design, spec, mapping=mapping, **self.keywords)
        return verdicts.Judged(file, circuit, verdict, self._run_flags(design, params))

    def _mapping_for(self, circuit: mpsim.Circuit) -> dict[str, str]:
        """Among several circuits, each takes the pairs whose port it has."""
        ports = {*circuit.inputs, *flat_inputs(circuit.directory), *circuit.outputs}
        ports |= set(circuit.directory.outputs.names)
        return {a: b for a, b in self.mapping.items() if a in ports or not self.are_several}

    def _run_flags(self, design: Design, params: dict[str, object]) -> list[str]:
        """With these, `run` builds the same circuit."""
        loading = self.loading
        start = loading.start if self._has_start(design) else None
        settings = {"--top": loading.top, "--start": start, "--labels": loading.labels}
        flags = [word for flag, value in settings.items() if value for word in (flag, value)]
        flags += [f"--set={name}={value}" for name, value in params.items()]
        flags += [f"--include={folder}" for folder in loading.include or ()]
        is_held = self.proving.hold and isinstance(design, mpsim.Machine)
        return [*flags, "--hold"] if is_held else flags


def _alphabet(circuit: mpsim.Circuit, mapping: dict[str, str]) -> list[str]:
    """The symbols of a circuit, which a regular expression need not name to reject."""
    directory = circuit.directory
    if symbols := symbol_inputs(directory):
        return [symbol for symbol, name in symbols.items() if name not in mapping]
    is_lone_wire = len(flat_inputs(directory)) == 1 and not mapping.keys() & directory.inputs
    return ["0", "1"] if is_lone_wire else []
