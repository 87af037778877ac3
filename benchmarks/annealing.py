"""Times simulated annealing of a spin glass beside dwave-samplers."""

import json
import subprocess
from pathlib import Path

import networkx as nx
import numpy as np

import mpsim
from benchmarks.peers.environments import python_with
from benchmarks.timing import Times, timed

PACKAGES = ["dwave-samplers==1.8.0"]
HOT, COLD = 3, 0.1


def spin_glass(couplings: np.ndarray, spins: int, cooling: float) -> mpsim.Circuit:
    """`couplings` has a row for each pair: two spins and their weight."""
    net, (first, second, weight) = mpsim.Circuit("spin_glass"), couplings.T
    x = net.add_cell("x", spins, kind="spin", order="sequential", temperature="T")
    net.connect(x[first], x[second], weight=weight, each=True)
    net.connect(x[second], x[first], weight=weight, each=True)
    net.add_cell("T", kind="linear", init=HOT)
    net.connect("T", "T", weight=cooling)
    net.add_output("x")
    return net


def compare(
    rng: np.random.Generator,
    spins: int,
    streams: int,
    sweeps: int,
    repeats: int,
    engine: str,
    is_first: bool = False,
) -> str:
    """Their random draws differ, so the check is that both reach the same energy.

    With `is_first`, each repeat makes a new simulator, so that its time includes the set-up.
    """
    pairs = np.array(nx.random_regular_graph(6, spins, rng).edges)
    couplings = np.column_stack([pairs, rng.choice([-1, 1], len(pairs))])
    cooling = (COLD / HOT) ** (1 / (sweeps - 1))
    net = spin_glass(couplings, spins, cooling)
    simulator, set_up = timed(mpsim.Simulator, net, engine)
    job = {
        "couplings": couplings.tolist(),
        "temperatures": (HOT * cooling ** np.arange(sweeps)).tolist(),
        "streams": streams,
    }
    worker = Path(__file__).parent / "peers" / "dwave_worker.py"
    command = [python_with(PACKAGES, "dwave"), worker]

    def anneal(repeat: int) -> np.ndarray:
        nonlocal simulator
        if is_first:
            simulator = mpsim.Simulator(net, engine, repeat)
        if streams == 1:
            simulator.reset()
            return simulator.run(ticks=sweeps + 1)["x"][-1:]
        numbers = range(repeat * streams, (repeat + 1) * streams)
        return simulator.run_batch(ticks=sweeps + 1, streams=numbers)["x"][:, -1]

    times, updates = Times(), spins * streams * sweeps
    set_up += timed(anneal, repeats)[1]
    for repeat in range(repeats):
        x, seconds = timed(anneal, repeat)
        times["mpsim"].append(seconds / updates)
        ours = -np.mean((x[:, pairs[:, 0]] * x[:, pairs[:, 1]]) @ couplings[:, 2])
        printed = subprocess.check_output(
            command, input=json.dumps(job | {"seed": repeat}), text=True
        )
        for rule, (theirs, peer_seconds) in json.loads(printed).items():
            if abs(ours / theirs - 1) > 0.005 + 1 / np.sqrt(spins * streams):
                raise SystemExit(f"mpsim reached the energy {ours}, and dwave-samplers {theirs}")
            times[f"dwave-samplers ({rule})"].append(peer_seconds / updates)
    what = f"annealing, {streams} stream{'s' * (streams > 1)}{', first run' * is_first}, an update"
    return times.row(what, f"({simulator.engine})", max(set_up - seconds, 0))
