"""Trains a memory, tests it and saves it, in one call."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError, counted, listing, option
from mpsim.formats.datasets.patterns import Patterns, as_patterns
from mpsim.models.memories.assessment import Assessment, assess
from mpsim.models.memories.bistable import DivergedError, bgn
from mpsim.models.memories.hamming import hamming
from mpsim.models.memories.hopfield import hopfield, reasons_to_cycle
from mpsim.models.saving import OutputFiles
from mpsim.models.training import Progress, configured, left_out_notes, quiet
from mpsim.support.files import PathLike, guarding_inputs


@dataclass(frozen=True)
class MemoryReport:
    """The result of `train_memory`.

    Attributes:
        circuit: The trained net. If training diverged, it has the last usable weights.
        patterns: The patterns that it was trained on, or None if only weights were given.
        assessment: How many of them the net holds, or None if there are no patterns or training
            diverged.
        warnings: Problems with the patterns: equal ones, blank ones, and ones that are not held.
            Also given weights with which the net may never settle.
        failure: Why training diverged, or None if it did not.
        path: The file that the net was written to, or None.
        notes: Remarks on data that was left out and on the files that were written.
    """

    circuit: Circuit
    patterns: Patterns | None
    assessment: Assessment | None
    warnings: list[str]
    failure: str | None
    path: Path | None
    notes: list[str]


@guarding_inputs()
def train_memory(
    model: str,
    data: object = None,
    output: PathLike | None = None,
    *,
    plot: PathLike | None = None,
    first: int | None = None,
    threshold: float | None = None,
    skip_incomplete: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
    **settings: Any,
) -> MemoryReport:
    """Stores patterns in a memory, tests how well it holds them, and saves it.

    For example, `train_memory("hopfield", "letters.txt", "letters.mp", rule="hebb")` does what
    `mpsim train hopfield letters.txt -o letters.mp --rule hebb` does.

    Args:
        model: `hopfield`, `bgn` or `hamming`.
        data: A file or folder of patterns, or anything that `Patterns.of` accepts. It may be
            left out for a Hopfield net with given `weights`.
        output: A `.mp` or `.json` file for the net. A net that diverged never replaces an
            existing `net.mp`. It is written to `net.diverged.mp`, without a plot.
        plot: A `.png`, `.svg` or `.pdf` file for a figure of the patterns and the weights.
        first: Read only this many patterns from the file.
        threshold: Which values in the file count as +1. See `read_patterns`.
        skip_incomplete: Leave out the rows of the file that have a missing value.
        seed: The seed for all random choices.
        progress: Is called during the training, and then again from the start during the test.
        **settings: Keyword arguments of the model's own function, such as `rule`.

    Returns:
        The net with its assessment. If training diverged, `failure` says why.

    Raises:
        MpsimError: The data or a setting is not valid, or a file cannot be written.
    """
    models = {"hopfield": hopfield, "bgn": bgn, "hamming": hamming}
    train = configured(models, model, settings, seed=seed, progress=progress)
    has_weights = settings.get("weights") is not None
    if data is None and has_weights and (threshold is not None or first is not None):
        hint = f"for the thresholds of the cells, give {option('thresholds')}"
        unused = f"{option('first')} and {option('threshold')}"
        raise MpsimError(f"{unused} apply only to a file of patterns", hint=hint)
    if data is None and model != "hopfield":
        raise MpsimError(f"a `{model}` net needs patterns to store")
    patterns = None if data is None else as_patterns(data, first, threshold, skip_incomplete)
    files = OutputFiles(output, plot)
    assessment, warnings, failure = None, [], None
    try:
        circuit = train(patterns)
    except DivergedError as error:
        circuit, failure = error.circuit, error.message
    else:
        warnings = reasons_to_cycle(circuit) if has_weights else []
        if patterns is not None:
            assessment = assess(circuit, seed, progress)
            warnings += _warnings(patterns, assessment, circuit.meta.get("rule"), has_weights)
    # Saving comes last, so that Ctrl-C does not replace an earlier net.
    path, notes = files.save(circuit, _picture, diverged=failure is not None)
    if patterns is not None:
        notes = left_out_notes(patterns.skipped, patterns.left_out) + notes
    return MemoryReport(circuit, patterns, assessment, warnings, failure, path, notes)


def _picture(circuit: Circuit, format: str) -> bytes:
    from mpsim.models.plots import memory_picture

    return memory_picture(circuit, format)


def _warnings(
    patterns: Patterns, found: Assessment, rule: object, has_weights: bool
) -> Iterator[str]:
    firsts: dict[bytes, int] = {}
    pairs = [(firsts.setdefault(row.tobytes(), k), k) for k, row in enumerate(patterns.values)]
    if duplicates := [(first, k) for first, k in pairs if first != k]:
        first, second = map(patterns.label, duplicates[0])
        yield f"`{first}` and `{second}` are the same; there are {len(firsts):,} different patterns"
    blank = [patterns.label(k) for k, row in enumerate(patterns.values) if (row == row[0]).all()]
    if blank and len(patterns.shape) == 2:
        hint = f"{option('threshold')} sets which grey levels count as black"
        yield f"these pictures have only one colour: {listing(blank)}; {hint}"
    if found.held < found.tried:
        cause = "there are too many, or they are too similar"
        if rule == "hebb":
            cause = "Hebb's rule cannot store patterns that are similar"
        if has_weights:
            cause = "the given weights do not store the others"
        yield f"it holds only {found.held:,} of {counted(found.tried, 'pattern')}; {cause}"
