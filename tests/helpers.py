import os

import pytest

import mpsim

EXAMPLES = mpsim.examples()
SCALER = EXAMPLES["basics/scaler.mp"]
MODELS = EXAMPLES["models/maxnet.mp"].parent

posix_only = pytest.mark.skipif(os.name != "posix", reason="this needs Unix signals or devices")


def symlink(link, target):
    try:
        link.symlink_to(target)
    except OSError:
        if os.name == "posix":
            raise
        pytest.skip("Windows lets only some users make symbolic links")


def circuit(body, **params):
    return mpsim.parse(f"circuit c {{\n{body}\n}}", params)


def bits(values):
    return "".join(map(str, values))


def run(body, ticks, engine="auto", **stimulus):
    """Every signal of a circuit with this body."""
    return mpsim.Simulator(circuit(body), engine).run(stimulus, ticks, watch="*")


def refusal(function, *arguments, **keywords):
    with pytest.raises(mpsim.MpsimError) as caught:
        function(*arguments, **keywords)
    return caught.value


def fibers(net):
    """Each fiber as (source, target, weight or "veto", delay), sorted."""
    edges = net.flatten().graph.edges(data=True)
    rows = [(s, t, "veto" if e["veto"] else e["weight"], e["delay"]) for s, t, e in edges]
    return sorted(rows, key=str)


def description(net):
    """All that decides how a circuit behaves."""
    keys = ("kind", "real", "threshold", "init", "scale", "dt", "order")
    nodes = {n: [node.get(k) for k in keys] for n, node in net.flatten().graph.nodes(data=True)}
    inputs = [name for name, node in nodes.items() if node[0] == "input"]
    return net.name, nodes, inputs, list(net.outputs.items()), fibers(net), net.meta
