"""The recall command."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import typer

from mpsim import models
from mpsim.circuit import exact
from mpsim.circuit.exact import Array
from mpsim.cli.commands.train.saving import SkipIncomplete, note_skipped
from mpsim.cli.options import common as options
from mpsim.cli.options.loading import NetLoading
from mpsim.cli.output.console import emit, note, note_left_out, say, width
from mpsim.cli.output.progress import progress
from mpsim.errors import MpsimError, Place, counted, located, percent
from mpsim.formats.tables.matrices import read_matrix
from mpsim.support.files import writing_last
from mpsim.views.plots.patterns import side_by_side, table

_MOST_PICTURES = 10
_MOST_LINES = 100

_Noise = Annotated[
    list[str] | None,
    typer.Option(metavar="SHARE,SHARE", help="Flip this share of cells first; several compare."),
]
_Stored = Annotated[
    Path | None,
    typer.Option("--patterns", metavar="DATA", help="What a net that was built by hand stores."),
]
_Output = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="OUT", help="Write the results: .txt, .csv or a folder."
    ),
]


class _Trials(NamedTuple):
    names: list[str]
    clean: Array
    probes: Array
    results: list[models.Recall]

    @property
    def recovered(self) -> int:
        return sum(map(models.Recall.is_at, self.results, self.clean))


def recall(
    net: options.Net,
    probes: Annotated[Path, typer.Argument(metavar="PROBES", help="Patterns, or one image.")],
    noise: _Noise = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Noisy copies of each probe.")] = 1,
    ticks: Annotated[int | None, typer.Option(metavar="N", help="Give up after this many.")] = None,
    format: Literal["text", "json"] = "text",
    output: _Output = None,
    plot: options.Plot = None,
    first: options.First = None,
    threshold: options.Threshold = None,
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    stored: _Stored = None,
    skip_incomplete: SkipIncomplete = False,
    *,
    loading: NetLoading,
) -> None:
    """Run a memory from each probe, and say how it ended."""
    circuit, levels, plot_format = loading.circuit(net), _levels(noise), options.plot_format(plot)
    with located(Place(str(net))):
        known = models.read_patterns(stored, threshold=threshold) if stored else None
        memory = models.Memory(circuit, engine, seed, patterns=known)
    is_race = memory.model == "maxnet"
    if is_race and (levels or trials != 1):
        raise MpsimError("a MaxNet's scores have no cells to flip")
    patterns = _read_probes(memory, probes, first, threshold, skip_incomplete)

    def run(level: float) -> _Trials:
        clean = patterns.values
        shown = clean if is_race else models.with_noise(clean, level, trials, seed)
        names = [patterns.label(k) for k in range(len(clean)) for _ in range(trials)]
        with progress("recalling") as report:
            results = memory.recall(shown, ticks, report)
        return _Trials(names, clean.repeat(trials, axis=0), shown, results)

    if levels:
        _note_strangers(memory, patterns)
    if len(levels) > 1:
        if output or plot:
            raise MpsimError("-o and --plot take one level of noise")
        _compare({level: run(level).recovered for level in levels}, len(patterns) * trials, format)
        return

    found, plots = run(levels[0] if levels else 0), []
    if plot:
        from mpsim.views.plots.models import recall_picture

        shown = found.names, found.probes, found.clean, found.results
        plots.append((plot, recall_picture(circuit, memory, *shown, plot_format)))
    with writing_last(plots):
        if output:
            states = np.array([result.state for result in found.results])
            shape, titles = memory.stored.shape, memory.stored.titles
            models.write_patterns(
                models.Patterns(states, shape, found.names, titles=titles), output
            )
    if format == "json":
        emit([json.dumps(_as_json(memory, found, bool(levels))), "\n"])
    else:
        say(*_lines(memory, found), *_scores(memory, found, bool(patterns.labels), bool(levels)))


def _levels(given: list[str] | None) -> list[float]:
    levels = []
    for text in given or ():
        if re.fullmatch("0,[0-9]+", text):
            raise MpsimError(f"--noise `{text}` is ambiguous", hint="a decimal takes a point")
        for word in text.split(","):
            with located(None, "--noise"):
                number = exact.parse(word.removesuffix("%"))
            levels.append(float(number / 100 if word.endswith("%") else number))
    return levels


def _read_probes(
    memory: models.Memory,
    path: Path,
    first: int | None,
    threshold: float | None,
    skip_incomplete: bool,
) -> models.Patterns:
    """With their columns in the net's own order."""
    if memory.model == "maxnet":
        with located(Place(str(path))):
            return models.Patterns(memory.checked(read_matrix(path)), memory.stored.shape)
    patterns = models.read_patterns(path, first, threshold, skip_incomplete=skip_incomplete)
    note_skipped(patterns.skipped)
    note_left_out(patterns.left_out)
    return models.Patterns(memory.checked(patterns), memory.stored.shape, patterns.labels)


def _note_strangers(memory: models.Memory, patterns: models.Patterns) -> None:
    stored = {row.tobytes() for row in memory.stored.values}
    if stored and (count := sum(row.tobytes() not in stored for row in patterns.values)):
        share = f"{count:,} of {counted(len(patterns), 'probe')}"
        note(f"warning: {share} are not stored patterns, so they can hardly come back")


def _compare(recovered: dict[float, int], count: int, format: str) -> None:
    if format == "json":
        levels = [{"noise": level, "recovered": back / count} for level, back in recovered.items()]
        emit([json.dumps({"levels": levels}), "\n"])
        return
    rows = [[f"{level:g}", f"{back:,}", percent(back, count)] for level, back in recovered.items()]
    say(*table([["noise", f"back, of {count:,}", "share"], *rows]))


def _as_json(memory: models.Memory, found: _Trials, is_noisy: bool) -> dict[str, Any]:
    results = []
    for name, result in zip(found.names, found.results, strict=True):
        label = None if result.match is None else memory.stored.label(result.match)
        results.append(
            vars(result) | {"state": result.state.tolist(), "probe": name, "label": label}
        )
    if is_noisy:
        return {"results": results, "recovered": found.recovered / len(results)}
    return {"results": results}


def _lines(memory: models.Memory, found: _Trials) -> Iterator[str]:
    shape, label, results = memory.stored.shape, memory.stored.label, found.results
    is_race = memory.model == "maxnet"
    step = len(results) // _MOST_PICTURES if len(results) > _MOST_LINES else 1
    for count, k in enumerate(range(0, len(results), step)):
        result = results[k]
        what = {
            "stored": f"{'winner' if is_race else 'stored pattern'} {label(result.match or 0)}",
            "complement": f"the complement of {label(result.match or 0)}",
            "spurious": "a spurious state",
            "settled": "settled",
            "cycle": f"a cycle of {result.period}",
            "tie": f"a tie between {', '.join(map(label, result.tied))}",
            "unsettled": "unsettled",
        }[result.outcome]
        yield f"probe {found.names[k]}: {what}, after {counted(result.ticks, 'tick')}"
        if count < _MOST_PICTURES and not is_race and shape[-1] <= width():
            before, after = found.probes[k].reshape(shape), result.state.reshape(shape)
            yield from side_by_side([("probe", before), ("result", after)], width())
    if len(results) > 1:
        outcomes = Counter(result.outcome for result in results)
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
        more = "; --format json lists them all" if step > 1 else ""
        yield f"{counted(len(results), 'probe')}: {counts}{more}"


def _scores(memory: models.Memory, found: _Trials, is_named: bool, is_noisy: bool) -> Iterator[str]:
    count = len(found.results)
    if is_noisy:
        back = f"{found.recovered:,} of {counted(count, 'trial')}"
        yield f"the clean probe came back in {back} ({percent(found.recovered, count)})"
    if is_named and count > 1 and set(found.names) <= set(memory.stored.labels or ()):
        right = sum(
            result.outcome == "stored" and memory.stored.label(result.match or 0) == name
            for name, result in zip(found.names, found.results, strict=True)
        )
        if not is_noisy or right != found.recovered:
            yield f"{right:,} of {count:,} reached a pattern with their own label"
