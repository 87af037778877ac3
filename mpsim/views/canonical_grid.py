"""The textbook's picture of a canonical net: a row for each symbol and a column for each state.

Each cell's fiber climbs to the track of the state that it leads into, and that track comes down the
state's column as a bus. Fibers to outputs run along the bottom. A dot marks where fibers join.
"""

import textwrap
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.views.drawing import Drawing

_TITLE_WIDTH, _LINE = 9, 12  # characters that fit between the wires; the height of a line

Point = tuple[float, float]

_MOST_CELLS = 400
_RADIUS, _ROW, _LANE, _TRACK, _ARROW = 24, 78, 8, 14, 8  # in points


class _Grid(NamedTuple):
    symbols: list[str]
    columns: list[dict[str, str]]  # a cell for each symbol
    titles: list[str]
    sources: dict[str, list[str]]  # of each cell, its input aside
    start: str
    outputs: list[str]


def _recognised(circuit: Circuit) -> _Grid | None:
    """By its wiring, so that a net which was saved or written by hand counts too."""
    nodes, symbols, outputs = dict(circuit.nodes()), circuit.inputs, list(circuit.outputs)
    if (
        len(nodes) > _MOST_CELLS
        or not symbols
        or not all(name.startswith("s_") for name in symbols)
    ):
        return None
    if any(
        node["kind"] not in ("input", "step") or node.keys() & {"shape", "part"}
        for node in nodes.values()
    ):
        return None
    names = list(nodes)
    sources: dict[str, list[str]] = defaultdict(list)
    reads: dict[str, list[str]] = defaultdict(list)
    for source, target, weight, delay, veto, _ in circuit.fibers().rows():
        if (weight, delay, veto) != (1, 1, False) or names[source] in (
            *outputs,
            *sources[names[target]],
        ):
            return None
        (reads if names[source] in symbols else sources)[names[target]].append(names[source])
    cells = [name for name in nodes if name not in (*symbols, *outputs)]
    starts = [
        name for name in cells if nodes[name]["init"] and not sources[name] and not reads[name]
    ]
    gates = [name for name in cells if name not in starts]
    if (
        len(starts) != 1
        or not gates
        or any(name not in nodes or reads[name] or name in symbols for name in outputs)
    ):
        return None
    if any(len(reads[name]) != 1 or nodes[name]["init"] for name in gates):
        return None

    columns: dict[tuple[str, frozenset[str]], dict[str, str]] = defaultdict(dict)
    for name in gates:
        symbol = reads[name][0]
        state = (
            name.removeprefix("c_").removesuffix(symbol[1:]) if name.endswith(symbol[1:]) else ""
        )
        if columns[state, frozenset(sources[name])].setdefault(symbol, name) != name:
            return None
    return _Grid(
        symbols,
        list(columns.values()),
        [state for state, _ in columns],
        sources,
        starts[0],
        outputs,
    )


def canonical_grid(circuit: Circuit, past: Array | None) -> Drawing | None:
    grid = _recognised(circuit)
    return grid and _Painter(circuit, grid, past).paint()


class _Painter:
    def __init__(self, circuit: Circuit, grid: _Grid, past: Array | None) -> None:
        self.circuit, self.grid = circuit, grid
        self.drawing = Drawing(past, layout="nop2", outputorder="edgesfirst")
        self.ids: dict[str, str] = {}
        self.pitch = 2 * _RADIUS + 44 + _LANE * len(grid.symbols)
        self.lines: dict[object, list[tuple[Point, ...]]] = defaultdict(list)  # by what they carry

    def _signal(self, name: str) -> int:
        return int(self.circuit.directory.find(name))

    def _cell(self, name: str, at: Point) -> None:
        node = self.circuit.node(name)
        # A long name would not fit, and its row and column say it all.
        lines = [name * (len(name) <= 7), f"≥ {node['threshold']}", "init 1" * node["init"]]
        style = {
            "shape": "circle",
            "fixedsize": "true",
            "width": str(_RADIUS / 36),
            "fontsize": "10",
        }
        style |= {"penwidth": "2.5"} if name in self.grid.outputs else {}
        self.ids[name] = self.drawing.node(lines, [self._signal(name)], pos=_spot(at), **style)

    def _text(self, text: str, at: Point, signals: list[int], side: int = 0) -> str:
        """`side` is -1 for text that ends at the point, and 1 for text that begins there."""
        half = 3.4 * len(text) + 5
        style = {
            "shape": "box",
            "color": "transparent",
            "width": str(half / 36),
            "height": "0.22",
            "fixedsize": "true",
        }
        return self.drawing.node([text], signals, pos=_spot((at[0] + side * half, at[1])), **style)

    def _fiber(
        self, sources: list[str], target: str, net: object, *points: Point, arrow: bool = True
    ) -> None:
        self.lines[net].append(points)
        (x, y), (end_x, end_y), route = points[-2], points[-1], list(points)
        length = abs(end_x - x) + abs(end_y - y)
        if arrow:
            route[-1] = end_x - _ARROW * (end_x - x) / length, end_y - _ARROW * (end_y - y) / length
        curve = [route[0], *(point for a, b in pairwise(route) for point in (a, b, b))]
        pos = f"e,{_spot(points[-1])} " * arrow + " ".join(map(_spot, curve))
        ends = self.ids[sources[0]], self.ids[target]
        self.drawing.edge(
            *ends,
            list(map(self._signal, sources)),
            pos=pos,
            arrowhead="normal" if arrow else "none",
        )

    def paint(self) -> Drawing:
        grid, left, right = self.grid, -_RADIUS - 60, len(self.grid.columns) * self.pitch
        rows = {symbol: -k * _ROW for k, symbol in enumerate(grid.symbols)}
        tracks = [_RADIUS + 44 + k * _TRACK for k in range(len(grid.columns))]
        places = {grid.start: (left - _RADIUS, tracks[-1] + _RADIUS + 10)}
        lanes = {grid.start: left + 14.0}
        for k, column in enumerate(grid.columns):
            for symbol, name in column.items():
                places[name] = k * self.pitch, rows[symbol]
                lanes[name] = k * self.pitch + _RADIUS + _LANE * (1 + grid.symbols.index(symbol))
        titles = [textwrap.wrap(title, _TITLE_WIDTH) for title in grid.titles]
        bottom = min(rows.values()) - _RADIUS - 32 - _LINE * max(1, *map(len, titles))
        places |= {
            name: (right + 20, bottom - k * (2 * _RADIUS + 8))
            for k, name in enumerate(grid.outputs)
        }
        for name, at in places.items():
            self._cell(name, at)
            if len(name) > 7 and name in grid.outputs:
                self._text(name, (at[0] + _RADIUS + 4, at[1]), [self._signal(name)], 1)
        for symbol, y in rows.items():
            self.ids[symbol] = self._text(
                symbol, (left, y + _RADIUS + 18), [self._signal(symbol)], -1
            )

        def leaving(name: str, y: float) -> tuple[Point, ...]:
            x, own = places[name]
            return (x + _RADIUS, own), (lanes[name], own), (lanes[name], y)

        for k, (column, title, track) in enumerate(zip(grid.columns, titles, tracks, strict=True)):
            x, bus, first = (
                k * self.pitch,
                k * self.pitch - _RADIUS - 20,
                next(iter(column.values())),
            )
            for row, line in enumerate(title):
                self._text(line, (x, min(rows.values()) - _RADIUS - 14 - _LINE * row), [])
            for source in grid.sources[first]:
                self._fiber([source], first, k, *leaving(source, track), (bus, track), arrow=False)
            for symbol, name in column.items():
                y = rows[symbol]
                above = y + _RADIUS + 18
                self._fiber([symbol], name, symbol, (left, above), (x, above), (x, y + _RADIUS))
                if grid.sources[name]:
                    self._fiber(
                        grid.sources[name], name, k, (bus, track), (bus, y), (x - _RADIUS, y)
                    )
        for name in grid.outputs:
            x, y = places[name]
            for source in grid.sources[name]:
                self._fiber([source], name, name, *leaving(source, y), (x - _RADIUS, y))
                self.lines[source] += [leaving(source, y), leaving(source, tracks[0])]
        for dot in sorted({dot for lines in self.lines.values() for dot in _junctions(lines)}):
            self.drawing.node([], [], pos=_spot(dot), shape="point", width="0.06")
        return self.drawing


def _junctions(lines: list[tuple[Point, ...]]) -> list[Point]:
    """The corners from which these lines leave in three directions or more."""
    segments = {(min(a, b), max(a, b)) for line in lines for a, b in pairwise(line) if a != b}
    found = []
    for point in {point for line in lines for point in line}:
        own = [(a, b) for a, b in segments if all(a[k] <= point[k] <= b[k] for k in (0, 1))]
        ways = {
            (end[0] == point[0], end > point) for segment in own for end in segment if end != point
        }
        found += [point] * (len(ways) > 2)
    return found


def _spot(point: Point) -> str:
    return f"{point[0]:g},{point[1]:g}"
