"""Full adders and trees of XOR gates, found in a network of gates and rebuilt as counters.

A full adder takes 2 cells, and the parity of 7 bits takes 3. Small steps seldom get there.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.network import Network
from mpsim.synthesis.optimisation.editor import Editor

Cut = tuple[int, ...]  # nodes that together decide a cell, in rising order

_MOST_CUTS = 10  # of one cell
_LEAVES = (0b10101010, 0b11001100, 0b11110000)  # a table has a bit for each case of three leaves
_PARITY_2, _PARITY_3, _ALWAYS = 0b01100110, 0b10010110, 0b11111111


def regroup_adders(network: Network) -> Network:
    """Where three nodes have both a majority and a parity, the parity reads the majority."""
    # By table: which of the leaves are negated in a majority.
    majorities = {}
    for flips in product((0, 1), repeat=3):
        a, b, c = (leaf ^ _ALWAYS * flip for leaf, flip in zip(_LEAVES, flips, strict=True))
        majorities[a & b | a & c | b & c] = flips
    carries: dict[Cut, tuple[int, list[tuple[int, int]]]] = {}
    sums = defaultdict(list)
    for node, cut, table in _cuts(network, 3):
        if table in majorities:
            pairs = zip(cut, majorities[table], strict=True)
            carries.setdefault(cut, (node, [(2 * leaf + flip, 1) for leaf, flip in pairs]))
        elif table in (_PARITY_3, _PARITY_3 ^ _ALWAYS):
            sums[cut].append((node, table & 1))
    cells, helper = dict(network.cells), max(network.cells, default=0)
    for cut in sorted(carries.keys() & sums.keys()):
        carry, terms = carries[cut]
        cells[helper := helper + 1] = Threshold.of(terms, 2)
        cells[carry] = Threshold({helper: 1}, 1)
        rule = Threshold.of([*terms, (2 * helper, -2)], 1)
        for node, flip in sums[cut]:
            is_opposite = (flip + sum(literal & 1 for literal, _ in terms)) % 2
            cells[node] = rule.negated() if is_opposite else rule
    return Network.of(network.inputs, cells, network.outputs)


def regroup_parities(network: Network, most: int) -> Network:
    """Each counter takes a subtree of up to `most` leaves, so that a proof can still find it."""
    editor = Editor(network)
    trees: dict[int, tuple[list[int], int]] = {}  # by node: it is the parity of these, plus 0 or 1
    for node, pair, table in _cuts(network, 2):
        if node in trees or table not in (_PARITY_2, _PARITY_2 ^ _ALWAYS):
            continue
        leaves, flip, inner = list(pair), table & 1, _between(network, node, pair)
        for child in sorted(trees.keys() & pair, key=lambda child: len(trees[child][0])):
            is_private = editor.readers[child] <= inner and child not in editor.shown
            if is_private and len(leaves) + len(trees[child][0]) - 1 <= most:
                leaves.remove(child)
                leaves += trees[child][0]
                flip ^= trees[child][1]
        trees[node] = leaves, flip
    cells, helper = dict(network.cells), max(network.cells, default=0)
    for node, (leaves, flip) in trees.items():
        if len(leaves) > 2:
            # Each bit of the count, from the highest down, is taken away from the sum.
            terms = [(2 * leaf, 1) for leaf in leaves]
            for place in range(len(leaves).bit_length() - 1, 0, -1):
                cells[helper := helper + 1] = Threshold.of(terms, 1 << place)
                terms.append((2 * helper, -(1 << place)))
            rule = Threshold.of(terms, 1)
            cells[node] = rule.negated() if flip else rule
    return Network.of(network.inputs, cells, network.outputs)


def _between(network: Network, root: int, cut: Cut) -> set[int]:
    """The root, and the first few cells on the way from it to the cut."""
    found = [root]
    for node in found:  # grows on the way
        if len(found) < 12:
            found += network.cells[node].weights.keys() - {*cut, *found}
    return set(found)


def _cuts(network: Network, size: int) -> Iterator[tuple[int, Cut, int]]:
    """Each cell with some of its cuts of up to `size` nodes, and its table for each."""
    known: dict[int, list[tuple[Cut, int]]] = {}
    for node, (weights, threshold) in network.cells.items():
        if len(weights) > 4:
            continue
        found: dict[Cut, tuple[tuple[Cut, int], ...]] = {(): ()}
        for source in weights:
            choices = [((source,), _LEAVES[0]), *known.get(source, ())]
            found = {
                tuple(sorted(leaves)): (*chosen, choice)
                for (cut, chosen), choice in product(found.items(), choices)
                if len(leaves := {*cut, *choice[0]}) <= size
            }
        known[node] = []
        for cut in sorted(found, key=len)[:_MOST_CUTS]:
            sources = tuple((tuple(map(cut.index, own)), table) for own, table in found[cut])
            table = _table(sources, tuple(weights.values()), threshold)
            known[node].append((cut, table))
            yield node, cut, table


@lru_cache(maxsize=4096)
def _table(sources: tuple[tuple[Cut, int], ...], weights: tuple[int, ...], threshold: int) -> int:
    """Each source has its own table, and the positions of its leaves in the cut."""
    result = 0
    for case in range(8):
        total = 0
        for (positions, table), weight in zip(sources, weights, strict=True):
            own_case = sum((case >> position & 1) << k for k, position in enumerate(positions))
            total += weight * (table >> own_case & 1)
        result |= (total >= threshold) << case
    return result
