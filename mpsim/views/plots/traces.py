"""Figures for traces: waveforms and rasters. Importing this module imports Matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.signals.trace import Trace
from mpsim.views.plots.backend import Figure, MaxNLocator, style_context
from mpsim.views.terminal import rows_of

INK, FILL = "#1f2937", "#ffc94d"
_MOST_ROWS = 40  # of a waveform
_MOST_TICKS = 2_000
_MOST_PIXELS = 1_200  # of a raster, each way
_ROWS = limits.Limit(200, "rows in a waveform")
# Names are not parsed as formulas, an SVG keeps text as text, and equal plots give equal files.
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "mpsim",
    "font.size": 9,
}


@contextmanager
def styled() -> Iterator[None]:
    # The defaults come first, because a `matplotlibrc` could turn an image upside down.
    with style_context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def figure(width: float, height: float) -> Figure:
    return Figure((width, height), dpi=120, layout="constrained")


def rendered(drawn: Figure, format: str) -> bytes:
    stream = io.BytesIO()
    unsigned = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
    drawn.savefig(stream, format=format, metadata=unsigned.get(format))
    return stream.getvalue()


def short(name: object) -> str:
    text = "".join(c if c.isprintable() else " " for c in str(name))
    return text if len(text) <= 32 else f"{text[:15]}…{text[-16:]}"


def trace_picture(trace: Trace, format: str, style: str | None = None, title: str = "") -> bytes:
    """`style` is `wave` or `raster`; by default a waveform, if the trace is small enough."""
    if trace.table.ndim == 3:
        title = f"the first of {len(trace.table):,} streams"
        trace = Trace(trace.columns, trace.table[0])
    is_wave = _is_small(trace) if style is None else style == "wave"
    with styled():
        drawn = _waveform(trace) if is_wave else _raster(trace)
        axes = drawn.axes[0]
        axes.set(xlabel="tick", xlim=(trace.first - 0.5, trace.first + max(trace.ticks, 1) - 0.5))
        axes.set_title(title, loc="left")
        axes.xaxis.set_major_locator(whole_ticks(20 if trace.ticks <= 40 else 10))
        return rendered(drawn, format)


def _is_small(trace: Trace) -> bool:
    return trace.ticks <= _MOST_TICKS and sum(1 for _ in rows_of(trace.between(0, 0))) <= _MOST_ROWS


def whole_ticks(most: int = 10) -> MaxNLocator:
    return MaxNLocator(most, integer=True, min_n_ticks=1)


def banner(text: str, format: str) -> bytes:
    with styled():
        drawn = figure(0.3 + 0.085 * len(text), 0.4)
        frame = {"boxstyle": "round", "fc": FILL}
        drawn.text(0.5, 0.5, text, ha="center", va="center", size=10, bbox=frame)
        return rendered(drawn, format)


def _waveform(trace: Trace) -> Figure:
    limits.TRACE.check(1_000 * trace.table.size)
    rows = list(rows_of(trace))
    _ROWS.check(len(rows))
    width = min(1.6 + 0.4 * trace.ticks, 12)
    drawn = figure(max(width, 3.5), 0.75 + 0.4 * len(rows))
    axes, edges = drawn.add_subplot(), trace.first - 0.5 + np.arange(trace.ticks + 1)
    for k, (_, values, kind) in enumerate(rows if trace.ticks else ()):
        base = -k - 0.3
        if kind == "number":
            _numbers(axes, edges, values, base, (width - 1) / trace.ticks)
            continue
        low = min(values.min(), 0)
        high = max(values.max(), 0) if kind == "graded" else 1
        levels, zero = (base + 0.6 * (v - low) / ((high - low) or 1) for v in (values, 0))
        axes.stairs(levels, edges, baseline=zero, fill=True, color=FILL)
        axes.stairs(levels, edges, baseline=None, color=INK)
        if kind == "graded" or low:
            axes.text(edges[-1], -k, f" {low:.3g} to {high:.3g}", va="center", size=7, color="gray")
    axes.set_yticks(-np.arange(len(rows)), [short(name) for name, _, _ in rows])
    axes.set_ylim(0.4 - max(len(rows), 1), 0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    if trace.ticks <= 80:
        axes.vlines(edges, 0.4 - len(rows), 0.6, color="0.9", linewidth=0.6, zorder=0)
    return drawn


def _numbers(axes: Any, edges: Array, values: Array, base: float, inches: float) -> None:
    cuts = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1), len(values)]
    axes.hlines([base, base + 0.6], edges[0], edges[-1], color=INK, linewidth=1)
    axes.vlines(edges[cuts], base, base + 0.6, color=INK, linewidth=1)
    for start, end in pairwise(cuts):
        if len(text := str(values[start])) * 0.075 < (end - start) * inches:
            middle = (edges[start] + edges[end]) / 2
            axes.text(middle, base + 0.28, text, ha="center", va="center", size=8)


def _raster(trace: Trace) -> Figure:
    """A pixel for each value. If there are too many values, each pixel shows a mean."""
    image: Array = trace.table
    if trace.columns.is_graded.any():  # or one large signal would wash out the others
        peaks = np.abs(image).max(axis=0, initial=0)
        image = image / np.where(peaks > 0, peaks, 1)
    for axis, size in enumerate(image.shape):
        if size > _MOST_PIXELS:
            starts = np.linspace(0, size, _MOST_PIXELS, endpoint=False).astype(int)
            runs = np.split(image, starts[1:], axis)
            image = np.stack([run.mean(axis) for run in runs], axis)
    names, count = trace.columns.names, trace.columns.signals.size
    drawn = figure(9, min(1.2 + 0.16 * count, 7))
    axes = drawn.add_subplot()
    if image.size:
        extent = trace.first - 0.5, trace.first + trace.ticks - 0.5, count - 0.5, -0.5
        white = min(image.min(), 0)
        shown = axes.imshow(image.T, cmap="Greys", aspect="auto", extent=extent, vmin=white)
        if trace.columns.is_graded.any() or image.shape != trace.table.shape:
            drawn.colorbar(shown, aspect=40, label="share of the signal's peak")
    marked = range(0, count, count // 36 + 1)
    axes.set_yticks(marked, [short(names.name(k)) for k in marked], size=7)
    return drawn
