"""Moves that add new cells. Most of these are cubes: the AND of some literals."""

from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network, as_literal
from mpsim.synthesis.optimisation.collapsing import collapsed
from mpsim.synthesis.optimisation.kernels import FREE
from mpsim.synthesis.optimisation.resubstitution import Rewriter
from mpsim.synthesis.optimisation.windows import (
    LocalWindow,
    WholeWindow,
    Window,
    fits,
    local_window,
)

_MOST_CUBES = 16  # of one sum of products
_CUBE_COST = 30


def lift(rewriter: Rewriter, node: int, new_cells: int) -> bool:
    """Tries to lower the level of `node`, with at most that many new cells."""
    editor = rewriter.editor
    level, cells = editor.level, editor.cells
    goal = level[node] - 1
    late = [source for source in cells[node].weights if level[source] == goal]
    if goal < 1:
        return False
    rule = rewriter.without(node, late, goal) or rewriter.collapse(node, late)
    if not rule and new_cells and goal > 1:
        # A new cell can read only what is two levels below the goal.
        next_late = {s for cell in late for s in cells[cell].weights if level[s] == goal - 1}
        for inner in ([*late, *next_late], late):
            if window := _window(rewriter, node, inner):
                rule = _with_cubes(rewriter, window, node, late, goal, new_cells)
                break
        rule = rule or _by_cases(rewriter, node, late, new_cells)
    if rule:
        editor.change(node, rule)
    return rule is not None and editor.commit()


def _by_cases(rewriter: Rewriter, node: int, late: list[int], most: int) -> Threshold | None:
    """With one late source: new cells answer early for both of its values, and it only chooses."""
    editor = rewriter.editor
    old, source = editor.cells[node], late[0]
    rest = {s: w for s, w in old.weights.items() if s != source}
    if len(late) > 1 or any(editor.level[s] >= editor.level[source] - 1 for s in rest):
        return None
    weight = old.weights[source]
    cases = [Threshold(rest, old.threshold - shift) for shift in sorted((0, weight))]
    if sum(as_literal(case) is None for case in cases) > most:
        return None
    always, sometimes = (
        2 * editor.add(case) if as_literal(case) is None else as_literal(case) or 0
        for case in cases
    )
    choice = Threshold.of([(always, 2), (sometimes, 1), (2 * source + (weight < 0), 1)], 2)
    rule = collapsed(choice, source, editor.cells[source])
    if rule and rewriter.is_allowed(rule, old):
        return rule
    editor.undo()
    return None


def rebuild(rewriter: Rewriter, node: int) -> None:
    """Tries to put new cells in the place of those that only `node` needs, and no more of them."""
    editor = rewriter.editor
    private = sorted(editor.private(node, 4), key=editor.level.__getitem__, reverse=True)
    for count in range(min(len(private), 4), 0, -1):
        if window := _window(rewriter, node, private[:count]):
            if rule := _with_cubes(
                rewriter, window, node, private[:count], editor.latest[node], count
            ):
                editor.change(node, rule)
                editor.commit()
            break


def _window(rewriter: Rewriter, node: int, inner: list[int]) -> Window | None:
    rule, stage = rewriter.editor.cells[node], rewriter.stage
    rewriter.work += 100 + len(rule.weights)
    if not (stage.leaves and fits(rule)):
        return None
    return local_window(rewriter.editor, inner, rule.weights, stage.leaves, stage.divisors)


def _with_cubes(
    rewriter: Rewriter, window: Window, node: int, banned: Collection[int], goal: int, most: int
) -> Threshold | None:
    """A rule of at most the level `goal`, which may choose among the terms of sums of products."""
    editor, draw = rewriter.editor, rewriter.random.random
    rewriter.work += 900
    demands = rewriter.demands(window, node)
    costs = rewriter.divisors(window, node, banned, goal)
    early = {n for n in costs if editor.level[n] < goal - 1}
    leaves = window.table.shape[1].bit_length() - 1
    # A late literal cannot be part of a new cell, so it is left for the rule itself to read.
    nodes = sorted(costs, key=lambda n: (n in early or window.lines[n] < leaves, draw()))
    rules: dict[frozenset[int], Threshold] = {}
    for total in np.unique(demands.fires[demands.fires != FREE])[:2]:
        on, off = demands.fires <= total, (demands.rests >= total) & (demands.rests != FREE)
        for sides in ((on, off), (off, on)):
            for cube in islice(cover(window, nodes, *sides), _MOST_CUBES):
                if len(part := [(literal, 1) for literal in cube if literal >> 1 in early]) > 1:
                    rules[frozenset(literal for literal, _ in part)] = Threshold.of(part, len(part))
    # Until the rule has chosen among them, the cubes have numbers that no node has.
    offered = {-k: rule for k, rule in enumerate(rules.values(), 1)}
    lines = window.lines | {number: len(window.lines) - number - 1 for number in offered}
    window = LocalWindow(
        editor, lines, np.resize(window.table, (len(lines), window.table.shape[1]))
    )
    window.simulate(window.table, offered.items())
    costs |= {number: _CUBE_COST * (1 + draw()) for number in offered}
    found = rewriter.solve(window, node, demands, costs)
    if not found or sum(source < 0 for source in found.weights) > most:
        return None
    weights = {editor.add(offered[s]) if s < 0 else s: w for s, w in found.weights.items()}
    return Threshold(weights, found.threshold)


def two_levels(whole: WholeWindow) -> Network:
    """Each output, or its opposite, as a sum of products."""
    network = Network(whole.editor.inputs)
    inputs, made = list(range(1, network.inputs + 1)), dict[tuple[int, ...], int]()
    for values, cares in zip(whole.values, whole.cares, strict=True):
        on, off = values & cares, ~values & cares
        covers = [
            list(map(tuple, cover(whole, inputs, *sides))) for sides in ((on, off), (off, on))
        ]
        is_opposite = len(covers[1]) < len(covers[0])
        for cube in covers[is_opposite]:
            if cube not in made:
                made[cube] = network.add(((literal, 1) for literal in cube), len(cube))
        network.outputs.append(
            network.add(((made[c], 1) for c in covers[is_opposite]), 1) ^ is_opposite
        )
    return network


def cover(window: Window, nodes: list[int], cases: Array, others: Array) -> Iterator[list[int]]:
    """Cubes that together hold in all `cases` and in no `others`. The last nodes are preferred."""

    def as_number(line: Array) -> int:
        return int.from_bytes(np.packbits(line).tobytes(), "little")

    every, left = as_number(np.ones_like(cases)), as_number(cases)
    forbidden = as_number(others)
    lines = [as_number(window.table[window.lines[node]]) for node in nodes]
    while left:
        case = left & -left
        masks = [line if line & case else every ^ line for line in lines]
        after = [every]
        for mask in reversed(masks):
            after.append(after[-1] & mask)
        after.pop()
        cube, holds = [], every
        for node, line, mask in zip(nodes, lines, masks, strict=True):
            if holds & after.pop() & forbidden:
                cube.append(2 * node + (not line & case))
                holds &= mask
        left &= ~holds
        yield cube
