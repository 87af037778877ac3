"""Shows a mark as text, or as a row of a table."""

from collections.abc import Iterator

import mpsim
from mpsim.circuit.exact import Array
from mpsim.cli.options.spelling import flag_words
from mpsim.cli.output.console import shell_line, width
from mpsim.errors import counted, listing
from mpsim.functions.function import row_text
from mpsim.machines.machine import ACCEPT
from mpsim.signals.stimulus import number_of
from mpsim.views.terminal import waveform

COLUMNS = ("file", "result", "lag", "cells", "remark", "command")
_MOST_TICKS_SHOWN = 80


def row(mark: mpsim.Mark) -> list[object]:
    verdict = mark.verdict
    if verdict is None:
        return [str(mark.file), "error", "", "", str(mark.error), ""]
    remarks = [*_mistake(verdict)] if isinstance(verdict, mpsim.Refuted) else [verdict.summary()]
    remark = "; ".join([*remarks, *_remarks(mark, verdict), _marked(mark, verdict)])
    lag = "" if verdict.lag is None else verdict.lag
    command = _replay(mark, verdict) if isinstance(verdict, mpsim.Refuted) else ""
    return [str(mark.file), mark.result, lag, mark.cells, remark, command]


def lines(mark: mpsim.Mark) -> Iterator[str]:
    verdict = mark.verdict
    if verdict is None:
        yield f"{mark.file}: error: {mark.error and mark.error.message}"
        return
    if mark.result == "failed":
        yield f"{mark.file}: failed: it breaks a rule of the exercise"
    else:
        method = f" ({verdict.method})" if isinstance(verdict, mpsim.Proved) else ""
        yield f"{mark.file}: {verdict.summary()}{method}"
    details = [_marked(mark, verdict), *_remarks(mark, verdict)]
    if isinstance(verdict, mpsim.Refuted):
        details += *_mistake(verdict), *_advice(verdict), *_history(verdict), _replay(mark, verdict)
    yield from (f"  {line}".rstrip() for line in details)


def _marked(mark: mpsim.Mark, verdict: mpsim.Verdict) -> str:
    imports = f"imports {listing(mark.imports, 20)}" if mark.imports else "no imports"
    facts = f"{mark.kind} `{mark.definition}`, {counted(mark.cells, 'cell')}, {imports}"
    return facts + (f"; alphabet {listing(verdict.alphabet, 40)}" if verdict.alphabet else "")


def _remarks(mark: mpsim.Mark, verdict: mpsim.Verdict) -> Iterator[str]:
    yield from (f"`{own}` was taken for `{other}`" for own, other in verdict.matched.items())
    yield from (f"against the rules: {figures}" for figures in mark.broken_rules)
    if isinstance(verdict, mpsim.Refuted) and verdict.right_at_lag is not None:
        yield f"it gives the right answers, but at lag {verdict.right_at_lag}"
    if isinstance(verdict, mpsim.Proved) and verdict.unfinished_word is not None:
        word = _word(verdict.unfinished_word)
        yield f"this holds only while symbols keep coming: {word} alone gets a wrong answer"


def _word(symbols: list[str]) -> str:
    joint = "" if all(len(symbol) == 1 for symbol in symbols) else " "
    return f"the word `{joint.join(symbols)}`" if symbols else "the empty word"


def _mistake(verdict: mpsim.Refuted) -> Iterator[str]:
    if verdict.never is not None:
        yield f"`{verdict.output}` fires at tick {verdict.tick}"
        return
    got = "a don't-care" if verdict.left_open else verdict.got
    when = "" if verdict.lag is None else f" at tick {verdict.tick}"
    found = f"`{verdict.output}` is {got}{when}, and should be {verdict.expected}"
    if verdict.row and verdict.lag is None:
        yield f"for {row_text(verdict.row)}: {found}"
        return
    yield found
    if verdict.row:
        yield f"that is its answer to {row_text(verdict.row)}"
    if verdict.word is None:
        return
    word = _word(verdict.word)
    if verdict.output != ACCEPT:
        yield f"that is its answer to {word}"
    elif verdict.got:
        yield f"it accepts {word}, and should reject it"
    else:
        yield f"it rejects {word}, and should accept it"


def _advice(verdict: mpsim.Refuted) -> Iterator[str]:
    if verdict.after_gap and verdict.output != ACCEPT:  # for an acceptor, a gap means "reject"
        yield "that is after a gap in the machine, where only --partial lets the circuit fire"
    if verdict.right_when_settled:
        yield "only its timing is wrong: it is right once it has settled, as --settled shows"
    elif verdict.remedy:
        yield "it differs only at start-up: --from {} --lag {} proves it".format(*verdict.remedy)
    elif verdict.before_latency and verdict.right_at_lag is None:
        yield "that is before the circuit's latency; --from latency looks past its start-up"
    elif verdict.tried_lags > 1:
        yield "no lag fits; --lag N shows the mistake at the lag that you meant"


def _history(verdict: mpsim.Refuted) -> Iterator[str]:
    if verdict.never is not None:
        yield from _waveform(verdict)
    if verdict.tick < 0 or verdict.lag is None:
        return
    answering = verdict.lag if verdict.lag <= verdict.tick else 0
    first = max(verdict.tick + 1 - _MOST_TICKS_SHOWN, answering, verdict.from_tick or 0)
    rows = verdict.expected_so_far[first:], verdict.got_so_far[first:]
    joint = "" if {*rows[0], *rows[1]} <= {0, 1} else " "
    expected, got = (joint.join("-" if v is None else str(v) for v in values) for values in rows)
    if verdict.word is None or verdict.output != ACCEPT:  # bits would look like a word
        yield f"from tick {first}: expected {expected}, got {got}"
    yield from _waveform(verdict)


def _waveform(verdict: mpsim.Refuted) -> Iterator[str]:
    trace = verdict.trace()
    shown = trace.between(verdict.tick - _MOST_TICKS_SHOWN, trace.ticks)
    yield from ("", *waveform(shown, width() - 2).splitlines(), "")


def _replay(mark: mpsim.Mark, verdict: mpsim.Refuted) -> str:
    words = ["mpsim", "run", str(mark.file)]
    for name, value in mark.options.items():
        words += flag_words(name, value) if value else []
    for name, values in verdict.stimulus().items():
        if values.any():
            words += ["-i", f"{name}={_typed(values)}"]
    if verdict.never is not None:
        words += "--watch", verdict.output
    return shell_line([*words, "--ticks", str(verdict.trace().ticks)])


def _typed(values: Array) -> str:
    if values.ndim == 1:
        return "".join(map(str, values.tolist()))
    return ",".join(str(number_of(row)) for row in values)
