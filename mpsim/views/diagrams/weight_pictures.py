"""The weights between two arrays as a grid of coloured squares.

It is a table in the diagram's caption, so a `.dot` file needs no image beside it.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from mpsim.circuit import fibers
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import Fibers
from mpsim.circuit.names import flat_names
from mpsim.circuit.weights import weight_scale
from mpsim.views.diagrams.sketch import Sketch
from mpsim.views.diagrams.text import in_table, text_size

_MOST_PICTURES = 4
_MOST_SQUARES = 64  # each way. In a larger matrix, a square is the mean of several weights.
_MOST_NUMBERED = 10  # rows and columns of a matrix whose squares show their numbers
_FONT = 10
_SIDE = 250  # of a picture without numbers, in points
_NEGATIVE, _POSITIVE = np.array([33, 102, 172]), np.array([178, 24, 43])  # red, green and blue
_PALE = 0.55  # the strongest colour on which a number is still readable
_MEMORY_CELLS = ("spin", "bistable")


class Matrix(NamedTuple):
    source: str  # arrays
    target: str
    fibers: Fibers
    is_symmetric: bool
    links: list[int]  # that show the same fibers


def matrices(circuit: Circuit, view: Sketch) -> list[Matrix]:
    """The fibers from each array to each array, where a matrix can tell all about them."""
    names = circuit.directory.signals
    between: dict[tuple[str, str], list[tuple[int, Fibers]]] = defaultdict(list)
    for k, link in enumerate(view.links):
        ends = view.boxes[link.source], view.boxes[link.target]
        if link.kind == "fiber" and all(
            box.kind != "part" and (box.bus or box.array) for box in ends
        ):
            for some in link.directions:
                source, target = (
                    names.owner(int(signals[0])) for signals in (some.source, some.target)
                )
                if names.entries[source][1] and names.entries[target][1]:
                    between[source, target].append((k, some))
    joined = {ends: fibers.concatenate([f for _, f in own]) for ends, own in between.items()}
    found = []
    for (source, target), some in joined.items():
        numbers = [k for k, _ in between[source, target]]
        both = (
            view.links[k].back for k in numbers + [k for k, _ in between.get((target, source), ())]
        )
        is_symmetric = all(both)
        is_repeated = is_symmetric and names.entries[source] > names.entries[target]
        if (some.delay == 1).all() and not is_repeated:
            found.append(Matrix(source, target, some, is_symmetric, numbers))
    return found if len(found) <= _MOST_PICTURES else []


def is_memory(circuit: Circuit, matrix: Matrix) -> bool:
    """Whether the weights are what the net has stored, so that they are worth a picture."""
    has_memory_cells = circuit.node(matrix.target)["kind"] in _MEMORY_CELLS
    return matrix.is_symmetric or has_memory_cells or "patterns" in circuit.meta


def vary(matrix: Matrix) -> bool:
    return bool((matrix.fibers.weight != matrix.fibers.weight[0]).any())


def caption(circuit: Circuit, shown: list[Matrix], text: str) -> str:
    """The pictures side by side, as an HTML-like label of Graphviz."""
    pictures = [_picture(circuit, matrix) for matrix in shown]
    rows = [
        "".join(f'<td valign="top">{piece}</td>' for piece in row)
        for row in zip_longest(*pictures, fillvalue="")
    ]
    rows += [f'<td colspan="{len(shown)}">{in_table(text)}</td>'] * bool(text)
    space = '<td height="12"></td>'
    return f"<{_table([space, *rows], cellspacing=2, cellpadding=2)}>"


def square_tables(circuit: Circuit, shown: list[Matrix]) -> Iterator[dict[str, Any]]:
    """What a page needs to paint a square again. `first` counts the squares before a picture's."""
    count = 0
    for matrix in shown:
        weights, steps = _squares(circuit, matrix)
        is_numbered = max(weights.shape) <= _MOST_NUMBERED  # then a row and a column hold names
        rows, stride = (size + is_numbered for size in weights.shape)
        sources, targets = (circuit.directory.signals.numbers(name).ravel() for name in matrix[:2])
        yield {
            "first": count + is_numbered * (stride + 1),
            "stride": stride,
            "sources": sources.tolist(),
            "targets": targets.tolist(),
            "steps": steps,
            "isBothWays": matrix.is_symmetric and matrix.source != matrix.target,
            "colours": [_NEGATIVE.tolist(), _POSITIVE.tolist()],
            "largest": float(np.abs(weights).max() or 1),
            "strength": _PALE if is_numbered else 1,
            "isNumbered": is_numbered,
        }
        count += rows * stride


def _picture(circuit: Circuit, matrix: Matrix) -> list[str]:
    """The title, the squares and what explains them, from the top down."""
    weights, steps = _squares(circuit, matrix)
    largest = np.abs(weights).max() or 1
    if matrix.source == matrix.target:
        title = f"weights within {matrix.source}"
    elif matrix.is_symmetric:
        title = f"weights between {matrix.source} and {matrix.target}"
    else:
        title = f"weights from {matrix.source} to {matrix.target}"
    title += f" (rule: {circuit.meta['rule']})" if "rule" in circuit.meta else ""
    if max(weights.shape) <= _MOST_NUMBERED:
        return [in_table(title), _numbered(circuit, matrix, weights, largest)]
    notes = ["a row for each target, a column for each source"]
    if steps != (1, 1):
        notes.append(f"each square is the mean of {steps[0]} by {steps[1]} weights")
    small = (_small(in_table(note)) for note in notes)
    return [in_table(title), _plain(weights / largest), _scale(largest), *small]


def _squares(circuit: Circuit, matrix: Matrix) -> tuple[Array, tuple[int, ...]]:
    """The value of each square, and how many rows and columns of weights it stands for."""
    positions, counts, steps = [], [], []
    for name, signals in (
        (matrix.target, matrix.fibers.target),
        (matrix.source, matrix.fibers.source),
    ):
        numbers = circuit.directory.signals.numbers(name).ravel()
        steps.append(-(-numbers.size // _MOST_SQUARES))
        positions.append((signals - numbers[0]) // steps[-1])
        counts.append(np.bincount(np.arange(numbers.size) // steps[-1]))
    areas = np.outer(*counts)
    weights = matrix.fibers.weight.astype(float) / weight_scale(circuit)
    sums = np.bincount(positions[0] * areas.shape[1] + positions[1], weights, areas.size)
    return sums.reshape(areas.shape) / areas, tuple(steps)


def _colour(share: float) -> str:
    """From blue at -1, through white, to red at 1."""
    mixed = 255 + abs(share) * ((_POSITIVE if share > 0 else _NEGATIVE) - 255)
    return "#{:02x}{:02x}{:02x}".format(*np.rint(mixed).astype(int))


def _table(rows: list[str], **settings: object) -> str:
    defaults = {"border": 0, "cellborder": 0, "cellspacing": 0, "cellpadding": 0}
    head = " ".join(f'{key}="{value}"' for key, value in (defaults | settings).items())
    return f"<table {head}>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _grid(squares: list[list[tuple[str, str]]], width: int, height: int, border: int = 0) -> str:
    """Squares of one size, each with a text and a colour. Graphviz must not stretch them."""
    size = f'width="{width}" height="{height}"'
    rows = [
        "".join(f'<td {size} bgcolor="{fill}">{_small(text)}</td>' for text, fill in row)
        for row in squares
    ]
    whole = {
        "width": width * len(squares[0]) + 2 * border,
        "height": height * len(rows) + 2 * border,
    }
    return _table(rows, border=border, color="gray60", fixedsize="true", valign="top", **whole)


def _small(text: str) -> str:
    return text and f'<font point-size="{_FONT}">{text}</font>'


def _number(weight: float) -> str:
    return f"{weight:.0f}" if weight.is_integer() and abs(weight) < 1e10 else f"{weight:.3g}"


def _numbered(circuit: Circuit, matrix: Matrix, weights: Array, largest: float) -> str:
    names = circuit.directory.signals
    sources, targets = (flat_names(name, names.entries[name][1]) for name in matrix[:2])
    squares = [[(text, "white") for text in ("to \\ from", *sources)]]
    for name, row in zip(targets, weights.tolist(), strict=True):
        squares.append(
            [(name, "white"), *((_number(w), _colour(_PALE * w / largest)) for w in row)]
        )
    width = text_size([text for row in squares for text, _ in row], _FONT)[0]
    return _grid(
        [[(in_table(text), fill) for text, fill in row] for row in squares], round(width) + 4, 22
    )


def _plain(shares: Array) -> str:
    side = min(max(_SIDE // max(shares.shape), 4), 14)
    # A matrix with few rows gets taller squares.
    height = max(side, min(_SIDE // 3 // len(shares), 14))
    return _grid(
        [[("", _colour(share)) for share in row] for row in shares.tolist()], side, height, 1
    )


def _scale(largest: float) -> str:
    """A row of colours from the lowest weight to the highest, each with its number."""
    shares = np.linspace(-1, 1, 5).tolist()
    texts = [_number(largest * share) for share in shares]
    width = round(text_size(texts, _FONT)[0]) + 8
    return _grid(
        [[("", _colour(share)) for share in shares], [(text, "white") for text in texts]], width, 15
    )
