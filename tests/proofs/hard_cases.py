"""Circuits for proofs that take some work. The tests and the benchmark share them."""

import networkx as nx
import numpy as np

import mpsim

TRAP = [number >> i & 1 for number in (0x9E3779B9, 0x12345678) for i in range(32)]


def delay(ticks):
    return mpsim.load(mpsim.examples()["std/gates.mp"], {"ticks": ticks}, top="delay")


def delay_line(n):
    return mpsim.parse(
        f"circuit line {{ input a; output y = m[{n - 1}]; cell m[{n}]; a -> m[0]; m[:{n - 1}] -> m[1:] each }}"
    )


def adder(design):
    return mpsim.load(mpsim.examples()["std/adders.mp"], {"n": 32}, top=design)


def with_trap(net):
    """The adder, wrong for the one pair of numbers in TRAP."""
    net.add_cell("trap", threshold=sum(TRAP))
    net.connect(["a", "b"], "trap", weight=[2 * bit - 1 for bit in TRAP])
    net.connect("trap", "sum[0]", veto=True)
    return net


def disguised(net):
    """Read back from source, with its cells renamed and reordered, and no `meta`."""
    graph = net.flatten().graph
    cells = [
        name
        for name, node in graph.nodes(data=True)
        if node["kind"] != "input" and "array" not in node
    ]
    names = {name: f"n{k}" for k, name in enumerate(reversed(cells))}
    renamed, graph = nx.relabel_nodes(graph, names), type(graph)(**graph.graph)
    graph.add_nodes_from(node for node in net.flatten().graph if node not in names)
    graph.add_nodes_from(names.values())
    graph.update(renamed.edges(keys=True, data=True), renamed.nodes(data=True))
    graph.graph["outputs"] = {
        port: [names.get(s, s) for s in shown]
        if isinstance(shown, list)
        else names.get(shown, shown)
        for port, shown in graph.graph["outputs"].items()
    }
    graph.graph["meta"] = {}
    return mpsim.parse(mpsim.to_source(mpsim.from_graph(graph)))


def flipped(text):
    """The table with one specified output bit changed, in the start's rows that share its input."""
    lines = [line.split() for line in text.splitlines()]
    rows = [line for line in lines if len(line) == 4]
    start = [line[1] for line in lines if line[:1] == [".r"]] or [
        row[1] for row in rows if row[1] != "*"
    ]
    reached, frontier = [], start[:1]
    while frontier:
        reached += frontier
        frontier = list(
            dict.fromkeys(r[2] for r in rows if r[1] in (*frontier, "*") and r[2] not in reached)
        )
    for row in (row for state in reversed(reached) for row in rows if row[1] == state):
        rivals = [
            r
            for r in rows
            if r is not row
            and r[1] in (row[1], "*")
            and all("-" in p or p[0] == p[1] for p in zip(r[0], row[0], strict=True))
        ]
        for k, bit in enumerate(row[3]):
            if bit != "-" and all(rival[3][k] == "-" for rival in rivals):
                row[3] = row[3][:k] + str(1 - int(bit)) + row[3][k + 1 :]
                return "\n".join(map(" ".join, lines))
    raise AssertionError("no bit can be flipped alone")


def binarized(sizes, flips, seed=0):
    """A random net of sign cells that says +1 for one image. `z` marks the pixels to flip.

    `bad` fires if at most `flips` pixels are flipped, and the net says -1.
    """
    rng, net = np.random.default_rng(seed), mpsim.Circuit("binarized")
    net.add_input(source := "z", sizes[0])
    values = np.ones(sizes[0], int)
    for layer, size in enumerate([*sizes[1:], 1]):
        leaning = np.outer(rng.choice([-1, 1], size) if size > 1 else 1, values)
        weights = leaning * np.where(rng.random(leaning.shape) < (0.65 if layer else 0.53), 1, -1)
        sums, name = weights @ values, f"h{layer}"
        net.add_cell(name, size, kind="sign", threshold=0 if layer else -sums)
        net.connect_matrix(source, name, weights if layer else -2 * weights)
        source, values = name, np.where(sums >= 0, 1, -1)
    net.add_cell("far", threshold=flips + 1)
    net.add_cell("bad")
    net.connect("z", "far")
    net.connect(source, "bad", weight=-1)
    net.connect("far", "bad", veto=True, delay=len(sizes))
    net.add_output("bad")
    return net
