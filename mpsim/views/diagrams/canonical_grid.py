"""The textbook's picture of a canonical net: a row for each symbol and a column for each state.

Each cell's fiber climbs to the track of the state that it leads into, and that track comes down the
state's column as a bus. Fibers to outputs run along the bottom. A dot marks where fibers join.
"""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mpsim.circuit.cells import Node
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import all_pairs, bundle
from mpsim.views.diagrams.drawing import Drawing, route, spot

Point = tuple[float, float]
_Feeders = dict[str, list[str]]  # by the cell that they feed

_MOST_CELLS = 400
_TITLE_WIDTH = 9  # characters that fit between the wires
_LONGEST_NAME = 7  # that fits in a cell
_RADIUS, _ROW, _LANE, _TRACK, _LINE = 24, 78, 8, 14, 12  # in points
_LEFT = -_RADIUS - 60  # where the inputs' wires begin


class _Grid(NamedTuple):
    symbols: list[str]
    columns: list[dict[str, str]]  # a cell for each symbol
    titles: list[str]
    sources: _Feeders  # without the inputs
    start: str
    outputs: list[str]


def _recognised(circuit: Circuit) -> _Grid | None:
    """Recognises a canonical net by its wiring, so that a saved or hand-written one counts too."""
    nodes, symbols, outputs = dict(circuit.nodes()), circuit.inputs, list(circuit.outputs)
    has_symbols = bool(symbols) and all(name.startswith("s_") for name in symbols)
    if len(nodes) > _MOST_CELLS or not has_symbols or not all(map(_is_plain, nodes.values())):
        return None
    if (wiring := _wiring(circuit)) is None:
        return None
    reads, sources = wiring
    cells = [name for name in nodes if name not in (*symbols, *outputs)]
    starts = [name for name in cells if nodes[name]["init"] and not (sources[name] or reads[name])]
    gates = [name for name in cells if name not in starts]
    gates_fit = all(len(reads[name]) == 1 and not nodes[name]["init"] for name in gates)
    outputs_fit = all(name in nodes and name not in symbols and not reads[name] for name in outputs)
    if not (len(starts) == 1 and gates and gates_fit and outputs_fit):
        return None

    columns: dict[tuple[str, frozenset[str]], dict[str, str]] = defaultdict(dict)
    for name in gates:
        symbol = reads[name][0]
        column = columns[_state(name, symbol), frozenset(sources[name])]
        if symbol in column:
            return None
        column[symbol] = name
    titles = [state for state, _ in columns]
    return _Grid(symbols, list(columns.values()), titles, sources, starts[0], outputs)


def _is_plain(node: Node) -> bool:
    return node["kind"] in ("input", "step") and not node.keys() & {"shape", "part"}


def _wiring(circuit: Circuit) -> tuple[_Feeders, _Feeders] | None:
    """The inputs and the cells that feed each cell; None if a fiber has no place in the grid."""
    names, inputs, outputs = list(dict(circuit.nodes())), circuit.inputs, circuit.outputs
    reads: _Feeders = defaultdict(list)
    sources: _Feeders = defaultdict(list)
    for start, end, weight, delay, veto, _ in circuit.fibers().rows():
        source, target = names[start], names[end]
        if weight != 1 or delay != 1 or veto or source in outputs or source in sources[target]:
            return None
        (reads if source in inputs else sources)[target].append(source)
    return reads, sources


def _state(gate: str, symbol: str) -> str:
    """The Q of a gate `c_Q_X` that reads `s_X`, and nothing for a gate that is named otherwise."""
    ending = symbol.removeprefix("s")
    return gate.removeprefix("c_").removesuffix(ending) if gate.endswith(ending) else ""


def canonical_grid(
    circuit: Circuit, past: Array | None, stuck: Sequence[int] = ()
) -> Drawing | None:
    grid = _recognised(circuit)
    return grid and _Painter(circuit, grid, past, stuck).paint()


class _Painter:
    def __init__(
        self, circuit: Circuit, grid: _Grid, past: Array | None, stuck: Sequence[int]
    ) -> None:
        self.circuit, self.grid = circuit, grid
        self.drawing = Drawing(past, stuck, layout="nop2", outputorder="edgesfirst")
        self.ids: dict[str, str] = {}
        self.pitch = 2 * _RADIUS + 44 + _LANE * len(grid.symbols)
        self.lines: dict[object, list[tuple[Point, ...]]] = defaultdict(list)  # by what they carry
        self.rows = {symbol: -k * _ROW for k, symbol in enumerate(grid.symbols)}
        self.tracks = [_RADIUS + 44 + k * _TRACK for k in range(len(grid.columns))]
        self.titles = [textwrap.wrap(title, _TITLE_WIDTH) for title in grid.titles]
        self.floor = min(self.rows.values()) - _RADIUS  # the lower edge of the last row
        self.places, self.lanes = self._laid_out()

    def _laid_out(self) -> tuple[dict[str, Point], dict[str, float]]:
        """Each cell's centre, and the x at which its fiber climbs or falls."""
        grid = self.grid
        places: dict[str, Point] = {grid.start: (_LEFT - _RADIUS, self.tracks[-1] + _RADIUS + 10)}
        lanes = {grid.start: _LEFT + 14.0}
        for k, column in enumerate(grid.columns):
            for symbol, name in column.items():
                places[name] = k * self.pitch, self.rows[symbol]
                lanes[name] = k * self.pitch + _RADIUS + _LANE * (1 + grid.symbols.index(symbol))
        right = len(grid.columns) * self.pitch + 20
        bottom = self.floor - 32 - _LINE * max(1, *map(len, self.titles))
        for k, name in enumerate(grid.outputs):
            places[name] = right, bottom - k * (2 * _RADIUS + 8)
        return places, lanes

    def _signal(self, name: str) -> int:
        return int(self.circuit.directory.find(name))

    def _cell(self, name: str, at: Point) -> None:
        node, signals = self.circuit.node(name), [self._signal(name)]
        # A long name would not fit, and the row and column already identify the cell.
        fits, is_output = len(name) <= _LONGEST_NAME, name in self.grid.outputs
        lines = [name if fits else "", f"≥ {node['threshold']}", "init 1" if node["init"] else ""]
        lines += self.drawing.values(signals)
        width = str(_RADIUS / 36)
        style = {"shape": "circle", "fixedsize": "true", "width": width, "fontsize": "10"}
        if is_output:
            style["penwidth"] = "2.5"
        self.ids[name] = self.drawing.node(lines, signals, pos=spot(at), **style)
        if is_output and not fits:
            self._text(name, (at[0] + _RADIUS + 4, at[1]), signals, 1)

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
        lines = [text, *(self.drawing.values(signals) if signals else ())]
        return self.drawing.node(lines, signals, pos=spot((at[0] + side * half, at[1])), **style)

    def _fiber(
        self, sources: list[str], target: str, net: object, *points: Point, arrow: bool = True
    ) -> None:
        self.lines[net].append(points)
        pos, head = route(points, arrow), "normal" if arrow else "none"
        carried = list(map(self._signal, sources))
        weighted = [bundle(*all_pairs(np.array(carried), np.array([self._signal(target)])))]
        ends = self.ids[sources[0]], self.ids[target]
        self.drawing.edge(*ends, carried, weighted if arrow else [], pos=pos, arrowhead=head)

    def _leaving(self, name: str, y: float) -> tuple[Point, ...]:
        x, own = self.places[name]
        return (x + _RADIUS, own), (self.lanes[name], own), (self.lanes[name], y)

    def _column(self, k: int) -> None:
        column, sources, track = self.grid.columns[k], self.grid.sources, self.tracks[k]
        x = k * self.pitch
        bus = x - _RADIUS - 20
        for row, line in enumerate(self.titles[k]):
            self._text(line, (x, self.floor - 14 - _LINE * row), [])
        first = next(iter(column.values()))
        for source in sources[first]:
            corners = *self._leaving(source, track), (bus, track)
            self._fiber([source], first, k, *corners, arrow=False)
        for symbol, name in column.items():
            y = self.rows[symbol]
            above = y + _RADIUS + 18
            self._fiber([symbol], name, symbol, (_LEFT, above), (x, above), (x, y + _RADIUS))
            if sources[name]:
                self._fiber(sources[name], name, k, (bus, track), (bus, y), (x - _RADIUS, y))

    def _output(self, name: str) -> None:
        x, y = self.places[name]
        for source in self.grid.sources[name]:
            self._fiber([source], name, name, *self._leaving(source, y), (x - _RADIUS, y))
            self.lines[source] += [self._leaving(source, y), self._leaving(source, self.tracks[0])]

    def paint(self) -> Drawing:
        for name, at in self.places.items():
            self._cell(name, at)
        for symbol, y in self.rows.items():
            at = _LEFT, y + _RADIUS + 18
            self.ids[symbol] = self._text(symbol, at, [self._signal(symbol)], -1)
        for k in range(len(self.grid.columns)):
            self._column(k)
        for name in self.grid.outputs:
            self._output(name)
        for dot in sorted({dot for lines in self.lines.values() for dot in _junctions(lines)}):
            self.drawing.node([], [], pos=spot(dot), shape="point", width="0.06")
        return self.drawing


def _junctions(lines: list[tuple[Point, ...]]) -> list[Point]:
    """The corners from which these lines leave in three directions or more."""
    segments = {(min(a, b), max(a, b)) for line in lines for a, b in pairwise(line) if a != b}
    found = []
    for point in {point for line in lines for point in line}:
        own = [(a, b) for a, b in segments if all(a[k] <= point[k] <= b[k] for k in (0, 1))]
        ends = {end for segment in own for end in segment} - {point}
        if len({(end[0] == point[0], end > point) for end in ends}) > 2:
            found.append(point)
    return found
