"""The why command."""

import json
import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

import mpsim
from mpsim.analysis.explanation import Charging, Explanation, Term
from mpsim.circuit import exact
from mpsim.circuit.kinds import CELL_KINDS
from mpsim.circuit.names import POTENTIAL
from mpsim.cli.options import common as options
from mpsim.cli.options.driving import Driving
from mpsim.cli.options.loading import Loading
from mpsim.cli.output.console import emit, say
from mpsim.errors import Place, counted
from mpsim.views.plots.patterns import table

_MOST_TERMS = 20


def why(
    file: options.File,
    signal: Annotated[str, typer.Argument(metavar="SIGNAL", help="A cell, an input or an output.")],
    tick: Annotated[int, typer.Argument(metavar="TICK", help="The tick, counted from 0.")],
    depth: Annotated[
        int, typer.Option(metavar="N", help="Also explain the causes, N steps back.")
    ] = 0,
    all_: Annotated[
        bool, typer.Option("--all", help="Explain the causes back to the inputs.")
    ] = False,
    format: Annotated[Literal["text", "json"], options.FORMAT] = "text",
    engine: options.Engine = "auto",
    *,
    driving: Driving,
    loading: Loading,
) -> None:
    """Explain why a signal has its value at a tick.

    It shows the cell's weighted sum, its threshold, its vetoes and the source lines for them.

    mpsim why demo/basics/scaler.mp r 2 -i s=11 --depth 1
    """
    given: dict[str, Any] = driving.keywords | {"engine": engine, "depth": None if all_ else depth}
    found = mpsim.why(loading.circuit(file), signal, tick, **given)
    if format == "json":
        fields = {"explanations": list(map(_as_json, found))}
        emit([json.dumps(fields, default=exact.for_json), "\n"])
        return
    if signal not in (found[0].signal, found[0].signal + POTENTIAL):
        say(f"`{signal}` shows `{found[0].signal}`.")
    say(*[line for explanation in found for line in (*_lines(explanation), "")][:-1])


def _as_json(found: Explanation) -> dict[str, object]:
    terms = [
        t._asdict() | {"veto": t.weight is None, "place": t.place and str(t.place)}
        for t in found.terms
    ]
    fields: dict[str, Any] = vars(found) | {
        "place": found.place and str(found.place),
        "terms": terms,
    }
    extras = {name: fields.pop(name) for name in ("charging", "luck")}
    return fields | {name: extra._asdict() for name, extra in extras.items() if extra}


def _number(value: exact.Number | float | None) -> str:
    if isinstance(value, float):
        return f"{value + 0.0:.10g}"
    return exact.text(exact.checked(value or 0))


def _cited(place: Place | None) -> str:
    if place is None or not place.line:
        return ""
    line = place.source_line.partition("  #")[0].strip()
    return f"{place._replace(column=0)}: {line if len(line) <= 80 else line[:77] + '...'}"


def _lines(found: Explanation) -> Iterator[str]:
    yield f"`{found.signal}` is {_number(found.value)} at tick {found.tick}: {_reason(found)}"
    if found.sum is not None and (declaration := _cited(found.place)):
        yield f"  declared at {declaration}"
    terms = list(found.terms)
    if len(terms) > _MOST_TERMS:
        terms = sorted(terms, key=_strength, reverse=True)[:_MOST_TERMS]
    rows = table(
        [[t.source, f"was {_number(t.value)}", f"at tick {t.tick}", _effect(t)] for t in terms]
    )
    widest = max(map(len, rows), default=0)
    for row, term in zip(rows, terms, strict=True):
        yield f"  {row:{widest}}   {_cited(term.place)}".rstrip()
    if len(terms) < len(found.terms):
        yield f"  and {counted(len(found.terms) - len(terms), 'fiber')} with less effect"


def _reason(found: Explanation) -> str:
    if found.sum is None or found.threshold is None:
        return {"input": "it is an input", "stuck": "it is stuck"}.get(
            found.kind, "that is its `init`"
        )
    total, threshold = _number(found.sum), _number(found.threshold)
    kind = CELL_KINDS[found.kind]
    if found.charging:
        return _charging(found, found.charging)
    is_warm = found.luck is not None and found.luck.chance is not None
    if found.luck and is_warm:
        reason = f"its sum {total} and its threshold {threshold} give it the chance "
        reason += (
            f"{found.luck.chance:.3g} to be 1, at the temperature {_number(found.luck.temperature)}"
        )
    elif kind.is_threshold_test:
        relation = "reaches" if found.sum >= found.threshold else "is below"
        reason = f"its sum {total} {relation} its threshold {threshold}"
    else:
        reason = f"it is a `{found.kind}` cell with the sum {total} and the threshold {threshold}"
    if kind.state:
        reason += f", and also depends on its hidden {' and '.join(f'`{v}`' for v in kind.state)}"
    if kind.reads_previous != "never" and not is_warm:
        reason += f", and was {_number(found.previous)}"
    if found.luck and found.luck.erred:
        reason += "; then its `error` gave the opposite value"
    return f"`{found.vetoes[0].source}` vetoes it; {reason}" if found.vetoes else reason


def _charging(found: Explanation, charging: Charging) -> str:
    before, after = _number(charging.before), _number(charging.after)
    if charging.fired_at is not None:
        cause = f"it fired at tick {charging.fired_at} and is still refractory"
        return f"{cause}, so its potential stays {after}"
    if found.vetoes:
        return f"`{found.vetoes[0].source}` vetoes it, so its potential stays {after}"
    assert found.sum is not None
    if charging.leaked:
        before += f", and {_total(charging.before, -charging.leaked)} after the leak"
    bias = f"its bias {_number(charging.bias)} and " if charging.bias else ""
    reached = _total(charging.before, -charging.leaked, charging.bias, float(found.sum))
    if charging.is_unprompted:
        outcome = "but no fiber prompts it"
    else:
        relations = ("is not above", "is above") if charging.is_strict else ("is below", "reaches")
        outcome = f"which {relations[int(found.value)]} its threshold {_number(found.threshold)}"
    added = f"{bias}its sum {_number(found.sum)}"
    reason = f"its potential was {before}; with {added} that makes {reached}, {outcome}"
    return reason if after == reached else f"{reason}; the potential is now {after}"


def _total(*terms: float) -> str:
    """Without the digits that come from rounding, so that 0.1 + 0.2 - 0.3 is 0."""
    largest = max(map(abs, terms)) or 1
    return _number(round(sum(terms), 13 - math.floor(math.log10(largest))))


def _strength(term: Term) -> tuple[bool, exact.Number | float]:
    return (term.value > 0, 0) if term.weight is None else (False, abs(term.weight * term.value))


def _effect(term: Term) -> str:
    if term.weight is None:
        return "vetoes" if term.value > 0 else "no veto"
    return f"times {_number(term.weight)} adds {_number(term.weight * term.value)}"
