"""A verdict in words, and as a row of a table of marks."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mpsim
from mpsim.circuit.exact import Array
from mpsim.cli.console import width
from mpsim.engines.stimulus import number_of
from mpsim.errors import MpsimError
from mpsim.machines.machine import ACCEPT
from mpsim.views.terminal import waveform

COLUMNS = ("file", "result", "lag", "cells", "remark", "command")
_MOST_TICKS_SHOWN = 80


class Judged(NamedTuple):
    file: Path
    circuit: mpsim.Circuit
    verdict: mpsim.Verdict
    run_flags: list[str]


def row(judged: Judged) -> list[object]:
    file, circuit, verdict, _ = judged
    head = [str(file), verdict.result, verdict.lag, circuit.cell_count]
    if isinstance(verdict, mpsim.Refuted):
        return [*head, "; ".join(_mistake(verdict)), _replay(judged, verdict)]
    return [*head, verdict.summary(), ""]


def error_row(file: Path, error: MpsimError) -> list[object]:
    return [str(file), "error", "", "", str(error), ""]


def lines(judged: Judged) -> Iterator[str]:
    verdict = judged.verdict
    method = f" ({verdict.method})" if isinstance(verdict, mpsim.Proved) else ""
    yield f"{judged.file}: {verdict.summary()}{method}"
    if isinstance(verdict, mpsim.Refuted):
        details = *_mistake(verdict), *_advice(verdict), *_course(verdict), _replay(judged, verdict)
        yield from (f"  {line}".rstrip() for line in details)


def _mistake(verdict: mpsim.Refuted) -> Iterator[str]:
    found = f"`{verdict.output}` is {verdict.got} at tick {verdict.tick}"
    yield f"{found}, and should be {verdict.expected}"
    if (symbols := verdict.word) is None:
        return
    joint = "" if all(len(symbol) == 1 for symbol in symbols) else " "
    word = f"the word `{joint.join(symbols)}`" if symbols else "the empty word"
    if verdict.output != ACCEPT:
        yield f"that is its answer to {word}"
    elif verdict.got:
        yield f"it accepts {word}, and should reject it"
    else:
        yield f"it rejects {word}, and should accept it"


def _advice(verdict: mpsim.Refuted) -> Iterator[str]:
    if verdict.after_gap:
        yield "that is after a gap in the machine, where only --partial lets the circuit fire"
    if verdict.remedy:
        yield "it differs only at start-up: --from {} --lag {} proves it".format(*verdict.remedy)
    elif verdict.before_latency:
        yield "that is before the circuit's latency; --from latency looks past its start-up"
    elif verdict.tried_lags > 1:
        yield "no lag fits; --lag N shows the mistake at the lag that you meant"


def _course(verdict: mpsim.Refuted) -> Iterator[str]:
    if verdict.tick < 0:
        return
    answering = verdict.lag if verdict.lag <= verdict.tick else 0
    first = max(verdict.tick + 1 - _MOST_TICKS_SHOWN, answering, verdict.from_tick or 0)
    rows = verdict.expected_so_far[first:], verdict.got_so_far[first:]
    joint = "" if {*rows[0], *rows[1]} <= {0, 1} else " "
    expected, got = (joint.join("-" if v is None else str(v) for v in values) for values in rows)
    if verdict.word is None or verdict.output != ACCEPT:  # bits would look like a word
        yield f"from tick {first}: expected {expected}, got {got}"
    trace = verdict.trace()
    shown = trace.between(verdict.tick - _MOST_TICKS_SHOWN, trace.ticks)
    yield from ("", *waveform(shown, width() - 2).splitlines(), "")


def _replay(judged: Judged, verdict: mpsim.Refuted) -> str:
    words = ["mpsim", "run", str(judged.file), *judged.run_flags]
    for name, values in verdict.stimulus().items():
        if values.any():
            words += ["-i", f"{name}={_typed(values)}"]
    return shlex.join([*words, "--ticks", str(verdict.trace().ticks)])


def _typed(values: Array) -> str:
    if values.ndim == 1:
        return "".join(map(str, values.tolist()))
    return ",".join(str(number_of(row)) for row in values)
