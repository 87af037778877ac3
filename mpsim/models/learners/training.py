"""Trains a feed-forward net, scores it and saves it, in one call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpsim.circuit.circuit import Circuit
from mpsim.formats.datasets.samples import read_samples
from mpsim.models.learners.coding import as_samples, split
from mpsim.models.learners.correlation import correlation
from mpsim.models.learners.lms import lms
from mpsim.models.learners.multilayer import mlp
from mpsim.models.learners.perceptron import perceptron
from mpsim.models.learners.prediction import Prediction, predict
from mpsim.models.saving import OutputFiles
from mpsim.models.training import Progress, Trained, configured, left_out_notes, quiet
from mpsim.support.files import PathLike, guarding_inputs


@dataclass(frozen=True, kw_only=True)
class LearnerReport(Trained):
    """The result of `train_learner`. It has all the attributes of `Trained`, and these.

    Attributes:
        training: The net's answers and score on the samples that it was trained on.
        holdout: Its answers and score on the samples that were held out, or None.
        path: The file that the net was written to, or None.
        notes: Remarks on data that was left out and on the files that were written.
    """

    training: Prediction
    holdout: Prediction | None
    path: Path | None
    notes: list[str]


@guarding_inputs()
def train_learner(
    model: str,
    data: object,
    output: PathLike | None = None,
    *,
    plot: PathLike | None = None,
    targets: Sequence[str] = (),
    inputs: Sequence[str] = (),
    ignore: Sequence[str] = (),
    skip_incomplete: bool = False,
    holdout: float | None = None,
    output_cells: str | None = None,
    seed: int = 0,
    progress: Progress = quiet,
    **settings: Any,
) -> LearnerReport:
    """Trains a feed-forward net on samples, scores it, and saves it.

    For example, `train_learner("mlp", "iris.csv", "iris.mp", hidden=[4], holdout=0.25)` does what
    `mpsim train mlp iris.csv -o iris.mp --hidden 4 --holdout 0.25` does.

    Args:
        model: `correlation`, `perceptron`, `lms` or `mlp`.
        data: A file, a folder of pictures, a DataFrame or `Samples`.
        output: A `.mp` or `.json` file for the net. A net that diverged never replaces an
            existing `net.mp`. It is written to `net.diverged.mp`, without a plot.
        plot: A `.png`, `.svg` or `.pdf` file for a figure of the learning curve and, with two
            inputs, of the decision boundary.
        targets: The target columns, as for `read_samples`. The default is the last column.
        inputs: The input columns. The default is all other columns, except `id` or `index`.
        ignore: Columns to leave out.
        skip_incomplete: Leave out the rows that have a missing value.
        holdout: The fraction of the samples that is not used for training, but only for scoring.
        output_cells: For `mlp`, the kind of the output cells. `mlp` itself calls this `output`.
        seed: The seed for all random choices.
        progress: Is called with the work done so far and the total.
        **settings: Keyword arguments of the model's own function, such as `rate` or `hidden`.

    Returns:
        The net with its scores. If training did not reach its aim, `failure` says why.

    Raises:
        MpsimError: The data or a setting is not valid, or a file cannot be written.
    """
    models = {"correlation": correlation, "perceptron": perceptron, "lms": lms, "mlp": mlp}
    settings |= {"output": output_cells} if output_cells else {}
    train = configured(models, model, settings, seed=seed, progress=progress)
    if isinstance(data, str | os.PathLike) or targets or inputs or ignore or skip_incomplete:
        data = read_samples(data, targets, ignore, inputs=inputs, skip_incomplete=skip_incomplete)
    samples, files = as_samples(data), OutputFiles(output, plot)
    shown, held_out = split(samples, holdout, seed) if holdout else (samples, None)
    trained = train(shown)

    def picture(_: Circuit, format: str) -> bytes:
        from mpsim.models.plots import learner_picture

        return learner_picture(trained, shown, format)

    training = predict(trained.circuit, shown)
    test = None if held_out is None else predict(trained.circuit, held_out)
    path, notes = files.save(trained.circuit, picture, trained.diverged)
    notes = left_out_notes(samples.skipped) + notes
    return LearnerReport(**vars(trained), training=training, holdout=test, path=path, notes=notes)
