"""Figures of trained nets and of recall. Importing this module imports Matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.weights import weight_scale
from mpsim.formats.datasets.patterns import Patterns
from mpsim.formats.datasets.samples import Samples
from mpsim.formats.datasets.stored_patterns import stored_patterns
from mpsim.models.learners.prediction import predict
from mpsim.models.memories.recall import Memory, Recall
from mpsim.models.memories.rules import coupling, energy
from mpsim.models.training import Trained
from mpsim.views.plots.backend import colormaps
from mpsim.views.plots.traces import FILL, INK, figure, rendered, short, styled, whole_ticks

_MOST_PATTERNS = 8
_MARKERS = "os^Dv<>pPX"
_DASHES = ("-", "--", "-.", ":")
_COLOURS = (INK, "#d97706")
_MOST_DOTTED = 40  # a curve with fewer points marks each
_GRID = 150  # points each way, on which a net's answer is shown


def _pattern(axes: Any, values: Array | None, shape: tuple[int, ...], title: str = "") -> None:
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, size=8)
    if values is None:
        axes.set_frame_on(False)
    else:
        image, aspect = np.atleast_2d(values.reshape(shape)), "equal" if shape[1:] else "auto"
        axes.imshow(image, cmap="Greys", vmin=-1, vmax=1, aspect=aspect)


def _curve(axes: Any, curve: Sequence[float], what: str, unit: str, first: int = 0) -> None:
    marker = "." if len(curve) < _MOST_DOTTED else None
    axes.plot(first + np.arange(len(curve)), curve, color=INK, marker=marker)
    axes.set(title="learning curve", xlabel=unit, ylabel=what)
    axes.xaxis.set_major_locator(whole_ticks())
    if min(curve) > 0 and max(curve) > 100 * min(curve):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")  # the default is a formula
        axes.yaxis.set_minor_formatter("")


def learner_picture(trained: Trained, samples: Samples, format: str) -> bytes:
    """Draws the learning curve and, for two inputs, the net's answer at each point of the plane."""
    is_plane, circuit = samples.inputs.shape[1] == 2 and not samples.categories, trained.circuit
    count = max(bool(trained.curve) + is_plane, 1)
    with styled():
        drawn = figure(4.6 * count, 3.8)
        panels = drawn.subplots(1, count, squeeze=False)[0]
        if trained.curve:
            is_perceptron = circuit.meta["model"] == "perceptron"
            what = "share of mistakes" if is_perceptron else "mean squared error"
            unit = "check of the error" if circuit.meta["model"] == "mlp" else "epoch"
            # The other curves begin with the error before training.
            _curve(panels[0], trained.curve, what, unit, first=int(is_perceptron))
        if is_plane:
            _plane(panels[-1], circuit, samples)
        elif not trained.curve:
            _matrix(panels[0], coupling(circuit, "x", "y"))
        return rendered(drawn, format)


def _matrix(axes: Any, weights: Array) -> None:
    axes.figure.colorbar(axes.imshow(weights, cmap="cividis", aspect="auto"))
    axes.set(title="weights", xlabel="source", ylabel="target")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(whole_ticks())


def _plane(axes: Any, circuit: Circuit, samples: Samples) -> None:
    low, high = samples.inputs.min(axis=0), samples.inputs.max(axis=0)
    margin = np.where(high > low, high - low, 1) * 0.15
    xs, ys = np.meshgrid(*np.linspace(low - margin, high + margin, _GRID).T)
    found = predict(circuit, np.column_stack([xs.ravel(), ys.ravel()]))
    if classes := circuit.meta.get("classes"):
        _regions(axes, xs, ys, found.predictions)
        _samples_by_class(axes, samples, classes)
    else:
        heights = found.outputs[:, 0].reshape(xs.shape)
        axes.figure.colorbar(axes.contourf(xs, ys, heights, 12, cmap="cividis"))
        axes.scatter(*samples.inputs.T, 14, "white", edgecolors=INK)
    names = [short(name) for name in samples.input_names] or ["x[0]", "x[1]"]
    title = "decision boundary" if classes else "the net's answer"
    axes.set(title=title, xlabel=names[0], ylabel=names[1])


def _regions(axes: Any, xs: Array, ys: Array, predictions: list[Any]) -> None:
    order = {label: k for k, label in enumerate(sorted(set(predictions)))}
    regions = np.reshape([order[label] for label in predictions], xs.shape)
    levels = np.arange(len(order) + 1) - 0.5
    colours = ["white", FILL, *map(colormaps["tab20"], range(20))]
    axes.contourf(xs, ys, regions, levels, colors=colours, alpha=0.6)
    if len(order) > 1:
        axes.contour(xs, ys, regions, levels[1:-1], colors=INK, linewidths=1)


def _samples_by_class(axes: Any, samples: Samples, classes: list[Any]) -> None:
    assert samples.targets is not None
    is_one_hot = samples.targets.shape[1] > 1
    targets, marks = samples.targets.argmax(axis=1) if is_one_hot else samples.targets[:, 0], []
    for k, label in enumerate(np.unique(targets)):
        points = samples.inputs[targets == label]
        fill, marker = "white" if k % 2 else INK, _MARKERS[k % len(_MARKERS)]
        marks.append(axes.scatter(*points.T, 22, fill, marker=marker, edgecolors=INK))
    if len(marks) == len(classes) <= len(_MARKERS):
        texts = [f" {short(label)}" for label in classes]
        axes.legend(marks, texts, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))


def memory_picture(circuit: Circuit, format: str) -> bytes:
    """The first stored patterns, the weights and, if the rule has one, the learning curve."""
    stored = stored_patterns(circuit, circuit.directory.find("x").size)
    curve = circuit.meta.get("curve")
    with styled():
        drawn = figure(9, 5)
        heights = [1 if len(stored) else 0.01, 2.4]  # given weights may come without patterns
        top, bottom = drawn.subfigures(2, 1, squeeze=False, height_ratios=heights).flat
        if len(stored) > _MOST_PATTERNS:
            top.suptitle(f"the first {_MOST_PATTERNS} of {len(stored):,} patterns", size=9)
        for k, axes in enumerate(top.subplots(1, _MOST_PATTERNS) if len(stored) else ()):
            if k < len(stored):
                _pattern(axes, stored.values[k], stored.shape, short(stored.label(k)))
            else:
                axes.set_axis_off()
        panels = bottom.subplots(1, 1 + bool(curve), squeeze=False)[0]
        target = "score" if circuit.meta["model"] == "hamming" else "x"
        _matrix(panels[0], coupling(circuit, "x", target) / weight_scale(circuit))
        if curve:
            _curve(panels[1], list(map(float, curve)), "mean squared drift of a pattern", "epoch")
        return rendered(drawn, format)


def recall_picture(
    circuit: Circuit,
    memory: Memory,
    names: Sequence[str],
    probes: Array,
    clean: Array,
    results: list[Recall],
    format: str,
) -> bytes:
    """Draws some probes, each with its nearest stored pattern, its result and its energy curve."""
    chosen = _probes_to_draw(
        [result.is_at(row) for result, row in zip(results, clean, strict=True)]
    )
    stored, scale = memory.stored, weight_scale(circuit)
    titles = _distinct([short(names[k]) for k in chosen])
    with styled():
        drawn = figure(max(1.1 * len(chosen), 5), 6.4)
        top, bottom = drawn.subfigures(2, 1, squeeze=False, height_ratios=[1.4, 1]).flat
        if len(chosen) < len(results):
            top.suptitle(f"{len(chosen)} of {len(results):,} probes", size=9)
        panels, below = top.subplots(3, len(chosen), squeeze=False), bottom.subplots()
        for column, k in enumerate(chosen):
            nearest = None
            if len(stored):
                nearest = stored.values[(stored.values @ clean[k].astype(float)).argmax()]
            _pattern(panels[0, column], nearest, stored.shape, titles[column])
            _pattern(panels[1, column], probes[k], stored.shape)
            _pattern(panels[2, column], results[k].state, stored.shape)
            panels[2, column].set_xlabel(_ending(stored, results[k]), size=8)
            course = memory.course(probes[k], results[k].ticks + 1, k)
            heights = course.sum(axis=1) if memory.has_maxnet else energy(circuit, course) / scale
            colour, dashes = divmod(column, len(_DASHES))
            below.plot(
                heights,
                linestyle=_DASHES[dashes],
                color=_COLOURS[colour],
                label=f" {titles[column]}",
            )
        for axes, name in zip(panels[:, 0], ("stored", "probe", "result"), strict=True):
            axes.set_ylabel(name)
        below.set_xlabel("step" if memory.has_maxnet else "tick")
        below.set_ylabel("sum of the MaxNet's cells" if memory.has_maxnet else "energy")
        below.xaxis.set_major_locator(whole_ticks())
        below.legend(title="probe", fontsize=8, ncols=4)
        return rendered(drawn, format)


def _distinct(titles: list[str]) -> list[str]:
    """Numbers the titles that occur more than once, as in `T (1)` and `T (2)`."""
    return [
        f"{title} ({titles[: k + 1].count(title)})" if titles.count(title) > 1 else title
        for k, title in enumerate(titles)
    ]


def _probes_to_draw(came_back: list[bool]) -> list[int]:
    """Chooses evenly spaced probes to draw. Half of them are failures, if there are enough."""
    failed, fine = np.flatnonzero(np.logical_not(came_back)), np.flatnonzero(came_back)
    count = min(failed.size, max(_MOST_PATTERNS // 2, _MOST_PATTERNS - fine.size))
    shares = (failed, count), (fine, min(fine.size, _MOST_PATTERNS - count))
    picks = (some[np.linspace(0, some.size - 1, n).astype(int)] for some, n in shares)
    return sorted(k for some in picks for k in some.tolist())


def _ending(stored: Patterns, result: Recall) -> str:
    return short(stored.label(result.match or 0)) if result.outcome == "stored" else result.outcome
