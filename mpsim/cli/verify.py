"""The verify command."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim import api
from mpsim.cli import options
from mpsim.cli.console import BAD_INPUT, FAILED, UNDECIDED, emit, report, say, width
from mpsim.engines.words import flat_inputs, symbol_inputs
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.files import is_folder
from mpsim.formats.machine_files import EXTENSIONS
from mpsim.proofs.portfolio import METHODS
from mpsim.testing import source_files

_MOST_TICKS_SHOWN = 80


def verify(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="CIRCUIT... SPEC", help="Files or folders, then a machine or a circuit."
        ),
    ],
    regex: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of SPEC.")] = None,
    lag: Annotated[
        int | None, typer.Option(metavar="N", help="Default: the one that proves.")
    ] = None,
    max_lag: Annotated[
        int | None, typer.Option(metavar="N", help="Default: the latency + 16.")
    ] = None,
    from_: Annotated[
        str | None,
        typer.Option("--from", metavar="T|latency", help="Ignore CIRCUIT's earlier ticks."),
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Compare nothing after a gap.")
    ] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Allow ticks without a symbol.")] = False,
    map_: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="out=r,in=s", help="CIRCUIT's port = SPEC's port."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each circuit.")] = 60,
    method: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")
    ] = "auto",
    format: Literal["text", "json"] = "text",
    top: options.Top = None,
    set_: options.Set = None,
    spec_top: Annotated[str | None, typer.Option(metavar="NAME", help="SPEC's definition.")] = None,
    spec_set: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a parameter of SPEC alone.")
    ] = None,
    start: options.Start = None,
    include: options.Include = None,
    labels: options.Labels = None,
) -> None:
    """Prove that circuits behave as a specification on every input, or refute it."""
    given, spec_file = (paths, None) if regex is not None else (paths[:-1], paths[-1])
    files = source_files(given, (".mp", ".json", *EXTENSIONS))
    files = [
        file
        for file in files
        if file in given or not spec_file or file.resolve() != spec_file.resolve()
    ]
    if not files:
        raise MpsimError(
            "there is no circuit to verify", hint="give CIRCUIT, and then SPEC or --regex"
        )
    if from_ not in (None, "latency") and not (from_ or "").isdecimal():
        raise MpsimError(f"--from takes a tick or `latency`, not `{from_}`")
    shared, mapping = options.params(set_), options.assignments("--map", map_)

    def read(
        file: Path, top: str | None, own: dict[str, object]
    ) -> tuple[mpsim.Circuit | mpsim.Machine, dict[str, object]]:
        known = api.parameters(file, top, include or (), labels)
        params = {name: value for name, value in shared.items() if name in known} | own
        design = api.read(file, params, top=top, include=include or (), labels=labels)
        has_start = isinstance(design, mpsim.Machine) and (
            start in design.states or not design.starts
        )
        return api.started(design, start if has_start else None), params

    spec, spec_params = (
        read(spec_file, spec_top, options.params(spec_set)) if spec_file else (None, {})
    )

    def judge(file: Path) -> tuple[mpsim.Verdict, list[str]]:
        design, params = read(file, top, {})
        for name in sorted(shared.keys() - params.keys() - spec_params.keys()):
            raise unknown("parameter on either side", name, ())
        starts_here = [
            isinstance(side, mpsim.Machine) and start in side.states for side in (design, spec)
        ]
        if start is not None and not any(starts_here):
            raise unknown("state on either side", start, ())
        verdict = mpsim.verify(
            design,
            spec or mpsim.regex_machine(regex or "", _alphabet(design, mapping)),
            lag=lag,
            max_lag=max_lag,
            from_tick="latency" if from_ == "latency" else None if from_ is None else int(from_),
            partial=partial,
            hold=hold,
            mapping=mapping,
            timeout=timeout,
            method=method,
        )
        flags = [("--top", top), ("--start", starts_here[0] and start), ("--labels", labels)]
        words = [str(word) for pair in flags if pair[1] for word in pair]
        words += [f"--set={name}={value}" for name, value in params.items()]
        words += [f"--include={folder}" for folder in include or ()]
        words += ["--hold"] * (hold and isinstance(design, mpsim.Machine))
        return verdict, ["mpsim", "run", str(file), *words]

    are_several, code = len(files) > 1 or is_folder(given[0]), 0
    for file in files:
        named = {"file": str(file)} if are_several else {}
        try:
            with located(Place(str(file))):
                verdict, command = judge(file)
        except MpsimError as error:
            report(error)
            code = max(code, BAD_INPUT)
            if are_several:
                found = named | {"result": "error", "message": str(error)}
                say(json.dumps(found) if format == "json" else f"{file}: error: {error.message}")
            continue
        code = max(code, {mpsim.Refuted: FAILED, mpsim.Undecided: UNDECIDED}.get(type(verdict), 0))
        if format == "json":
            emit([json.dumps(named | verdict.as_json()), "\n"])
        else:
            say(*_lines(file, verdict, command))
    raise typer.Exit(code)


def _alphabet(design: mpsim.Circuit | mpsim.Machine, mapping: dict[str, str]) -> list[str]:
    """The symbols of a circuit, which a regular expression need not name to reject."""
    directory = api.as_circuit(design).directory
    if symbols := symbol_inputs(directory):
        return [symbol for symbol, name in symbols.items() if name not in mapping]
    return (
        ["0", "1"]
        if len(flat_inputs(directory)) == 1 and not mapping.keys() & directory.inputs
        else []
    )


def _lines(file: Path, verdict: mpsim.Verdict, command: list[str]) -> Iterator[str]:
    yield f"{file}: {verdict.summary()}" + f" ({verdict.method})" * isinstance(
        verdict, mpsim.Proved
    )
    if isinstance(verdict, mpsim.Refuted):
        yield from (f"  {line}".rstrip() for line in _refutation(verdict, command))


def _refutation(verdict: mpsim.Refuted, command: list[str]) -> Iterator[str]:
    from mpsim.views.terminal import waveform

    found = f"`{verdict.output}` is {verdict.got} at tick {verdict.tick}"
    yield f"{found}, and should be {verdict.expected}"
    if verdict.after_gap:
        yield "that is after a gap in the machine, where only --partial lets the circuit fire"
    if verdict.remedy:
        yield "it differs only at start-up: --from {} --lag {} proves it".format(*verdict.remedy)
    bits = {
        name: "".join(map(str, values)) for name, values in verdict.inputs.items() if any(values)
    }
    first = max(
        verdict.tick + 1 - _MOST_TICKS_SHOWN, verdict.lag if verdict.lag <= verdict.tick else 0, 0
    )
    if verdict.tick >= 0:
        expected, got = (
            ("" if -1 not in (*verdict.expected_so_far, *verdict.got_so_far) else " ").join(
                "-" if v is None else str(v) for v in values[first:]
            )
            for values in (verdict.expected_so_far, verdict.got_so_far)
        )
        yield f"from tick {first}: expected {expected}, got {got}"
        yield ""
        yield from waveform(
            verdict.trace().between(verdict.tick - _MOST_TICKS_SHOWN, 2**62), width() - 2
        ).splitlines()
        yield ""
    flags = [word for name, text in bits.items() for word in ("-i", f"{name}={text}")]
    yield shlex.join([*command, *flags, "--ticks", str(verdict.trace().ticks)])
