"""Nets for a state table. Each cube becomes a cell, like a transition in the canonical net."""

from collections import defaultdict
from math import prod
from typing import NamedTuple

import numpy as np

from mpsim.circuit import fibers
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.names import flat_names
from mpsim.machines.machine import Machine
from mpsim.synthesis.smallest.cover import Cover, Cube
from mpsim.synthesis.smallest.separation import Separation
from mpsim.synthesis.smallest.state_table import StateTable, check_time, members
from mpsim.synthesis.timing import declarations

_MOST_ENTRIES = 2_000_000  # in the linear program for an output at lag 1


class Fiber(NamedTuple):
    source: int  # the inputs are numbered from 0, and the cells follow
    weight: int = 1
    delay: int = 1
    is_veto: bool = False


class Cell(NamedTuple):
    fibers: list[Fiber]
    threshold: int = 1
    init: int = 0


class Net(NamedTuple):
    cells: list[Cell]
    outputs: list[int]


def to_circuit(net: Net, machine: Machine, canonical: Circuit, lag: int) -> Circuit:
    """The net with the ports of the machine's canonical net."""
    circuit = Circuit(machine.name)
    circuit.meta = {**machine.meta, "lag": lag}
    inputs = {name: canonical.directory.find(name).shape for name in canonical.directory.inputs}
    signals = dict(enumerate(s for port in inputs.items() for s in circuit.add_input(*port).flat))
    cells = dict(enumerate(net.cells, len(signals)))
    for name, shape, nodes in declarations(cells, net.outputs, inputs, machine.outputs):
        thresholds = np.reshape([cells[node].threshold for node in nodes], shape).tolist()
        inits = np.reshape([cells[node].init for node in nodes], shape).tolist()
        added = circuit.add_cell(name, shape, threshold=thresholds, init=inits)
        signals.update(zip(nodes, added.flat, strict=True))
    rows = [(signals[f.source], signals[k], *f[1:]) for k, c in cells.items() for f in c.fibers]
    if rows:
        circuit.add_fibers(fibers.bundle(*map(np.array, zip(*rows, strict=True))))
    shown = (signals[node] for node in net.outputs)
    for name, shape in machine.outputs.items():
        circuit.add_output(name, np.reshape([next(shown) for _ in flat_names(name, shape)], shape))
    return circuit


def _cube_cells(
    table: StateTable, cubes: list[Cube], start: int, together: int | None
) -> tuple[list[Cell], dict[int, list[int]]]:
    """The cubes' cells, and the cells that have each column.

    Args:
        start: the columns that are 1 at tick 0.
        together: the most cubes that fire at once, if that is known.
    """
    first_state = sum(masks := table.masks).bit_length()
    if start and all(cube.columns != start for cube in cubes):
        cubes = [Cube(0, start), *cubes]
    first = next((cube for cube in cubes if cube.columns == start), None)
    having = defaultdict(list)
    for node, cube in enumerate(cubes, table.inputs):
        for column in members(cube.columns):
            having[column].append(node)
    cells = []
    for cube in cubes:
        states = members(cube.values >> first_state)
        sources = sorted({node for state in states for node in having[table.outputs + state]})
        # An input weighs so much that the cell cannot fire without it.
        weight = min(len(sources), together or len(sources))
        found, threshold = list(map(Fiber, sources)), 1
        for field, mask in zip(table.fields, masks, strict=True) if sources else ():
            taken = [field[k] for k in members((cube.values & mask) // (mask & -mask))]
            if None in taken:
                found += [Fiber(x, is_veto=True) for x in field if x is not None and x not in taken]
            else:
                found += [Fiber(x, weight) for x in taken if x is not None]
                threshold += weight
        cells.append(Cell(found, threshold, int(cube is first)))
    return cells, having


def _start_states(table: StateTable) -> int:
    return sum(1 << table.outputs + state for state in table.starts)


def _is_deterministic(table: StateTable) -> bool:
    return len(table.starts) < 2 and all(len(r.targets) < 2 for rows in table.rows for r in rows)


def two_layers(table: StateTable, cover: Cover, cubes: list[Cube], lag: int) -> Net:
    """Each output is an OR of cubes, so the lag is at least 2."""
    cubes = [cover.widened(cube, range(len(table.fields))) for cube in cubes]
    touched = [row for cube in cubes for row in members(cover.touched(cube))]
    together = int(np.bincount([0, *touched]).max()) if _is_deterministic(table) else None
    start = _start_states(table) | sum({1 << cover.twins[k] for k in members(table.before)})
    cells, having = _cube_cells(table, cubes, start, together)
    shown = {}
    for column in dict.fromkeys(cover.twins):
        shown[column] = table.inputs + len(cells)
        cells.append(Cell([Fiber(node, delay=lag - 1) for node in having[column]]))
    return Net(cells, [shown[column] for column in cover.twins])


def one_layer(table: StateTable, deadline: float) -> Net | None:
    """A net of lag 1: each output weighs the inputs, and has a bias for each state.

    The bias needs exactly one cell to lead into the state, so the cubes here do not overlap.
    """
    inputs, states, first_state = (
        table.inputs,
        len(table.rows),
        sum(table.masks).bit_length(),
    )
    size = prod(map(len, table.fields)) * (states + 1) * (inputs + states)
    if size > _MOST_ENTRIES or not _is_deterministic(table):
        return None
    sources: dict[tuple[int, int], int] = defaultdict(int)
    rows, answers = [], []
    for state, own in enumerate(table.rows):
        for guard, targets, ones, free in own:
            for target in targets:
                sources[guard, target] |= 1 << first_state + state
            for bits in table.letters(guard):
                rows.append([*bits, *(int(k == state) for k in range(states))])
                answers.append((ones, free))
    if not table.starts or any(not row.targets for own in table.rows for row in own):
        rows += [[*bits, *[0] * states] for bits in table.letters(sum(table.masks))]
        answers += [(0, 0)] * (len(rows) - len(answers))
    cubes = [Cube(g | some, 1 << table.outputs + t) for (g, t), some in sources.items()]
    cells, having = _cube_cells(table, cubes, _start_states(table), 1)
    feeders = [[k] for k in range(inputs)] + [having[table.outputs + s] for s in range(states)]
    outputs = []
    for k in range(table.outputs):
        check_time(deadline)
        is_true, is_free = (np.array([a[part] >> k & 1 for a in answers], bool) for part in (0, 1))
        if not (
            found := Separation(np.array(rows, int)[~is_free], is_true[~is_free]).any_weights()
        ):
            return None
        weights = zip(feeders, found.weights, strict=True)
        own_fibers = [Fiber(node, weight) for nodes, weight in weights if weight for node in nodes]
        outputs.append(inputs + len(cells))
        cells.append(Cell(own_fibers, found.threshold, table.before >> k & 1))
    return Net(cells, outputs)
