"""The commands that show a circuit at work: draw, view and why."""

import json
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal

import typer

import mpsim
from mpsim import api
from mpsim.circuit import exact
from mpsim.cli import options, stimulus
from mpsim.cli.console import emit, say
from mpsim.errors import MpsimError, Place, counted
from mpsim.explanation import Explanation, Term

Depth = Annotated[
    int | None,
    typer.Option(metavar="N", help="Open parts this many levels deep. Default: what fits."),
]

_MOST_TERMS = 20


def draw(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help="A .svg, .png, .pdf or .dot file.")
    ],
    file: options.FileOrRegex = None,
    net: Annotated[
        bool, typer.Option("--net", help="Draw a machine's net, not its states.")
    ] = False,
    depth: Depth = None,
    tick: Annotated[
        int | None, typer.Option(metavar="T", help="Colour what fires at this tick.")
    ] = None,
    input_: stimulus.Input = None,
    inputs: stimulus.Inputs = None,
    word: stimulus.Word = None,
    init: stimulus.Init = None,
    stuck: stimulus.Stuck = None,
    regex: options.Regex = None,
    minimize: options.Minimize = False,
    seed: options.Seed = 0,
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
    labels: options.Labels = None,
) -> None:
    """Draw a circuit, or a machine's state diagram."""
    design = options.design(file, set_, top, start, include, labels, regex)
    design = mpsim.minimize(api.as_machine(design)) if minimize else design
    if tick is None:
        if input_ or inputs or word or init or stuck:
            raise MpsimError("a stimulus needs --tick, which says what moment to draw")
        mpsim.draw(api.as_circuit(design) if net else design, output, depth=depth)
        return
    circuit = api.as_circuit(design)
    simulator = stimulus.simulator(circuit, "auto", seed, init, stuck)
    given = stimulus.read(simulator.netlist, input_, inputs, word)
    mpsim.draw(circuit, output, depth=depth, tick=tick, stimulus=given, simulator=simulator)


def view(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT.html", help="The page.")],
    file: options.FileOrRegex = None,
    depth: Depth = None,
    input_: stimulus.Input = None,
    inputs: stimulus.Inputs = None,
    word: stimulus.Word = None,
    init: stimulus.Init = None,
    stuck: stimulus.Stuck = None,
    regex: options.Regex = None,
    seed: options.Seed = 0,
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
    labels: options.Labels = None,
) -> None:
    """Write one offline page on which the circuit runs."""
    circuit = api.as_circuit(options.design(file, set_, top, start, include, labels, regex))
    simulator = stimulus.simulator(circuit, "auto", seed, init, stuck)
    given = stimulus.read(simulator.netlist, input_, inputs, word)
    mpsim.view(circuit, output, depth=depth, stimulus=given, simulator=simulator)


def why(
    file: options.File,
    signal: Annotated[str, typer.Argument(metavar="SIGNAL", help="A cell, an input or an output.")],
    tick: Annotated[int, typer.Argument(metavar="TICK")],
    depth: Annotated[
        int, typer.Option(metavar="N", help="Also explain the causes, this many steps back.")
    ] = 0,
    all_: Annotated[
        bool, typer.Option("--all", help="Explain the causes back to the inputs.")
    ] = False,
    input_: stimulus.Input = None,
    inputs: stimulus.Inputs = None,
    word: stimulus.Word = None,
    init: stimulus.Init = None,
    stuck: stimulus.Stuck = None,
    format: Literal["text", "json"] = "text",
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    top: options.Top = None,
    set_: options.Set = None,
    start: options.Start = None,
    include: options.Include = None,
    labels: options.Labels = None,
) -> None:
    """Show the sum, the threshold, the vetoes and the source lines behind one value."""
    circuit = options.circuit(file, set_, top, start, include, labels)
    simulator = stimulus.simulator(circuit, engine, seed, init, stuck)
    given = stimulus.read(simulator.netlist, input_, inputs, word)
    found = mpsim.why(simulator, signal, tick, given, None if all_ else depth)
    if format == "json":
        emit([json.dumps({"explanations": list(map(_as_json, found))}, default=_plain), "\n"])
        return
    if found[0].signal != signal:
        say(f"`{signal}` shows `{found[0].signal}`.")
    say(*[line for explanation in found for line in (*_lines(explanation), "")][:-1])


def _plain(value: Fraction) -> object:
    near = exact.compact(value)
    return near if isinstance(near, float) else str(value)


def _as_json(found: Explanation) -> dict[str, object]:
    terms = [
        t._asdict() | {"veto": t.weight is None, "place": t.place and str(t.place)}
        for t in found.terms
    ]
    return vars(found) | {"place": found.place and str(found.place), "terms": terms}


def _number(value: exact.Number | float | None) -> str:
    return (
        f"{value + 0.0:.10g}" if isinstance(value, float) else exact.text(exact.checked(value or 0))
    )


def _cited(place: Place | None) -> str:
    if place is None or not place.line:
        return ""
    return f"{place._replace(column=0)}: {place.source_line.partition('  #')[0].strip()[:80]}"


def _lines(found: Explanation) -> Iterator[str]:
    from mpsim.views.pictures import table

    head = f"`{found.signal}` is {_number(found.value)} at tick {found.tick}"
    if found.sum is None or found.threshold is None:
        yield f"{head}: " + {"input": "it is an input", "stuck": "it is stuck"}.get(
            found.kind, "that is its `init`"
        )
        return
    relation = "reaches" if found.sum >= found.threshold else "is below"
    reason = f"its sum {_number(found.sum)} {relation} its threshold {_number(found.threshold)}"
    if found.kind not in ("step", "sign"):
        reason = f"it is a `{found.kind}` cell with the sum {_number(found.sum)}"
        reason += f" and the threshold {_number(found.threshold)}"
        reason += f", and was {_number(found.previous)}" * (found.kind in ("spin", "bistable"))
    if found.vetoes:
        reason = f"`{found.vetoes[0].source}` vetoes it; {reason}"
    yield f"{head}: {reason}"
    yield from [f"  declared at {_cited(found.place)}"] * bool(_cited(found.place))
    terms = list(found.terms)
    if len(terms) > _MOST_TERMS:
        terms = sorted(terms, key=_strength, reverse=True)[:_MOST_TERMS]
    rows = table(
        [
            [f"  {t.source}", f"was {_number(t.value)}", f"at tick {t.tick}", _effect(t)]
            for t in terms
        ]
    )
    widest = max(map(len, rows), default=0)
    yield from (
        f"{row:{widest}}   {_cited(term.place)}".rstrip()
        for row, term in zip(rows, terms, strict=True)
    )
    if len(terms) < len(found.terms):
        yield f"  and {counted(len(found.terms) - len(terms), 'fiber')} with less effect"


def _strength(term: Term) -> tuple[bool, exact.Number | float]:
    return (term.value > 0, 0) if term.weight is None else (False, abs(term.weight * term.value))


def _effect(term: Term) -> str:
    if term.weight is None:
        return "vetoes" if term.value > 0 else "no veto"
    return f"times {_number(term.weight)} adds {_number(term.weight * term.value)}"
