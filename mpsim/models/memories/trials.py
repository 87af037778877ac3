"""Recall from noisy copies of the probes, and the scores of such trials."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place, counted, located, option
from mpsim.formats.datasets.pattern_writer import write_patterns
from mpsim.formats.datasets.patterns import Patterns, as_patterns
from mpsim.formats.tables.frames import titles_of
from mpsim.formats.tables.matrices import read_matrix
from mpsim.models.memories.recall import Memory, Recall
from mpsim.models.training import Progress, check_positive, left_out_notes, quiet
from mpsim.signals.frames import is_pandas
from mpsim.simulation.simulator import checked_count
from mpsim.support.files import PathLike, guarding_inputs, writing_last
from mpsim.views import picture_format


@dataclass(frozen=True)
class Trials:
    """The trials at one level of noise. Each list and array has one entry for each trial.

    Attributes:
        noise: The fraction of the cells that were flipped, or None if no noise was asked for.
        names: The label of each trial's probe, or its number if it has no label.
        clean: The probes without noise.
        probes: The probes as the net got them.
        results: How each trial ended.
        recovered: How many trials ended at their clean probe.
        correct_labels: How many trials ended at a stored pattern with the label of their probe.
            It is None unless every probe has the label of some stored pattern.
        overlap: For a net with noisy cells, the overlap of each trial's `mean` with its clean
            probe, averaged over the trials. It is 1 if they are equal, and near 0 if they are
            unrelated. For other nets it is None.
    """

    noise: float | None
    names: list[str]
    clean: Array
    probes: Array
    results: list[Recall]
    recovered: int
    correct_labels: int | None
    overlap: float | None = None


@dataclass(frozen=True)
class RecallReport:
    """The result of `recall_trials`.

    Attributes:
        memory: The memory that was run. Its `stored` has the stored patterns and their labels.
        levels: The trials at each level of noise. Without noise, there is one entry.
        warnings: A warning if noise was added to probes that are not stored patterns.
        notes: Remarks on data that was left out.
    """

    memory: Memory
    levels: list[Trials]
    warnings: list[str]
    notes: list[str]

    def to_json(self) -> str:
        """Returns the JSON text that `mpsim recall --format json` prints."""
        scores = [
            {"noise": level.noise, "recovered": level.recovered / len(level.results)}
            | ({} if level.overlap is None else {"overlap": level.overlap})
            for level in self.levels
        ]
        if len(scores) > 1:
            return json.dumps({"levels": scores})
        (trials,), results = self.levels, []
        for name, result in zip(trials.names, trials.results, strict=True):
            label = None if result.match is None else self.memory.stored.label(result.match)
            added = {"state": result.state.tolist(), "probe": name, "label": label}
            entry = vars(result) | added
            if (mean := entry.pop("mean")) is not None:
                entry["mean"] = mean.tolist()
            results.append(entry)
        del scores[0]["noise"]
        is_scored = trials.noise is not None or self.memory.is_noisy
        return json.dumps({"results": results, **(scores[0] if is_scored else {})})


@guarding_inputs()
def recall_trials(
    circuit: Circuit,
    probes: object,
    *,
    noise: float | Sequence[float] = (),
    trials: int = 1,
    temperature: float | None = None,
    ticks: int | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    first: int | None = None,
    threshold: float | None = None,
    skip_incomplete: bool = False,
    patterns: object = None,
    engine: str = "auto",
    seed: int = 0,
    progress: Progress = quiet,
    net_file: PathLike | None = None,
) -> RecallReport:
    """Runs a memory from each probe, with or without noise, and scores the results.

    For example, `recall_trials(net, "letters.txt", noise=0.2, trials=20)` does what
    `mpsim recall net.mp letters.txt --noise 0.2 --trials 20` does.

    Args:
        circuit: A Hopfield net, a bistable gradient network, a Hamming net or a MaxNet.
        probes: A file or folder of patterns, or anything that `Patterns.of` accepts. The probes
            of a MaxNet are rows of scores from 0 to 1.
        noise: The fraction of each probe's cells to flip, or several fractions to compare.
        trials: The number of trials for each probe. Each has its own random draws.
        temperature: Makes the cells of a Hopfield net noisy, as for `recall`.
        ticks: Stop a trial after this many ticks. The default depends on the model.
        output: A file or folder for the recalled patterns. See `write_patterns`.
        plot: A `.png`, `.svg` or `.pdf` file for a figure of some of the trials.
        first: Read only this many probes from the file.
        threshold: Which values in a file count as +1. See `read_patterns`.
        skip_incomplete: Leave out the rows of the file that have a missing value.
        patterns: For a net that was built by hand, the patterns that it stores, or their file.
        engine: The name of the simulation engine.
        seed: The seed for the flips, for noisy cells and for a random order of updates.
        progress: Is called with the number of finished trials and their total, for each level.
        net_file: The file that the circuit came from, which errors about the circuit then name.

    Returns:
        The trials and their scores, for each level of noise.

    Raises:
        MpsimError: The circuit is not a memory, the probes do not fit it, a setting is not
            valid, or `output` or `plot` is given together with several levels of noise.
    """
    levels = list(dict.fromkeys(np.ravel(noise).tolist()))
    plot_format = picture_format(Path(plot)) if plot else ""
    if len(levels) > 1 and (output or plot):
        raise MpsimError(f"{option('output' if output else 'plot')} needs one level of noise")
    with located(Place(str(net_file)) if net_file else None):
        if isinstance(patterns, str | os.PathLike):
            patterns = as_patterns(patterns, threshold=threshold)
        memory = Memory(circuit, engine, seed, patterns=patterns, temperature=temperature)
    if memory.model == "maxnet" and (levels or trials != 1):
        raise MpsimError("noise cannot be added for a MaxNet: its probes are scores, not patterns")
    clean = _read_probes(memory, probes, first, threshold, skip_incomplete)
    stored, found = memory.stored, []
    has_known_labels = clean.labels and set(clean.labels) <= set(stored.labels or ())
    for level in levels or [None]:
        rows = clean.values
        noisy = rows if memory.model == "maxnet" else with_noise(rows, level or 0, trials, seed)
        # Only now, because `with_noise` refuses too many trials.
        names = [clean.label(k) for k in range(len(clean)) for _ in range(trials)]
        results, rows = memory.recall(noisy, ticks, progress), rows.repeat(trials, axis=0)
        recovered = sum(map(Recall.is_at, results, rows))
        reached = (stored.label(r.match or 0) if r.outcome == "stored" else None for r in results)
        pairs = zip(names, reached, strict=True)
        correct = sum(name == label for name, label in pairs) if has_known_labels else None
        means = [result.mean for result in results]
        overlap = float(np.mean(np.array(means) * rows)) if memory.is_noisy else None
        found.append(Trials(level, names, rows, noisy, results, recovered, correct, overlap))

    plots = []
    if plot:
        from mpsim.models.plots import recall_picture

        picture = recall_picture(circuit, memory, names, noisy, rows, results, plot_format)
        plots.append((Path(plot), picture))
    with writing_last(plots):
        if output:
            states = np.array([result.state for result in results])
            write_patterns(replace(stored, values=states, labels=names), output)
    warnings = _not_stored(stored, clean) if levels else []
    return RecallReport(memory, found, warnings, left_out_notes(clean.skipped, clean.left_out))


def _read_probes(
    memory: Memory, data: object, first: int | None, threshold: float | None, skip_incomplete: bool
) -> Patterns:
    """The probes, with their columns in the same order as the net's cells."""
    if memory.model != "maxnet":
        patterns = as_patterns(data, first, threshold, skip_incomplete)
        rows = memory.checked(data if is_pandas(data) else patterns)
        # The rows of a single picture are one probe, so their labels do not apply to it.
        labels = patterns.labels if len(rows) == len(patterns) else None
        return replace(patterns, values=rows, labels=labels)
    if not isinstance(data, str | os.PathLike):
        return Patterns(memory.checked(data), memory.stored.shape)
    with located(Place(str(data))):
        return Patterns(memory.checked(read_matrix(Path(data))), memory.stored.shape)


def _not_stored(stored: Patterns, probes: Patterns) -> list[str]:
    known = {row.tobytes() for row in stored.values}
    if not known or not (count := sum(row.tobytes() not in known for row in probes.values)):
        return []
    share = f"{count:,} of {counted(len(probes), 'probe')}"
    return [f"{share} are not stored patterns, so the net is unlikely to recover them"]


def with_noise(patterns: object, share: float, trials: int = 1, seed: int = 0) -> Any:
    """Makes noisy copies of patterns, by flipping cells that are chosen at random.

    Args:
        patterns: Anything that `Patterns.of` accepts.
        share: The fraction of the cells to flip. Every copy has the same number of flips.
        trials: The number of copies of each pattern.
        seed: The seed for the choice of cells.

    Returns:
        An array of +1 and -1 with a row for each copy, starting with all copies of the first
        pattern. For a DataFrame with column titles, it is a DataFrame with the same titles and
        with the labels as its index, so that `recall` still finds the columns by title.

    Raises:
        MpsimError: The patterns are not valid, `share` is not from 0 to 1, or `trials` is below 1.
    """
    clean = Patterns.of(patterns)
    if not 0 <= share <= 1:
        raise MpsimError(f"the noise must be a share from 0 to 1, not {share}")
    check_positive(trials=trials)
    limits.ENTRIES.check(clean.values.size * trials)
    rows = np.repeat(clean.values, trials, axis=0)
    flipped = np.arange(rows.shape[1]) < round(share * rows.shape[1])
    rng = np.random.default_rng(checked_count(seed, "a seed"))
    noisy = np.where(rng.permuted(np.broadcast_to(flipped, rows.shape), axis=1), -rows, rows)
    if not (is_pandas(patterns) and clean.titles):
        return noisy
    frame: Any = patterns
    frame = frame.to_frame().T if frame.ndim == 1 else frame
    titles = zip(frame.columns, titles_of(frame), strict=True)
    columns = [column for column, title in titles if title.casefold() in clean.titles]
    return type(frame)(noisy, np.repeat(clean.labels, trials) if clean.labels else None, columns)
