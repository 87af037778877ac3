"""Times nets of `step` or `integrate` cells beside the peers, per tick."""

from collections.abc import Mapping

import numpy as np

import mpsim
from benchmarks.peers.net import Net
from benchmarks.timing import Times, same, timed
from benchmarks.workloads import Workload


def compare(
    name: str, workload: Workload, peers: Mapping[type, int], repeats: int, engine: str
) -> str:
    """Each peer runs its own number of ticks, as the full run would take it minutes or hours.

    mpsim's whole trace is also compared with that of its event engine.
    """
    rng, times, net = np.random.default_rng(1), Times(), Net.of(workload.circuit)
    stimulus = workload.stimulus(rng, workload.ticks)
    simulator, lowering = timed(mpsim.Simulator, workload.circuit, engine)
    first, first_seconds = timed(workload.run, simulator, stimulus, workload.ticks)
    if not workload.streams:
        same(
            first,
            workload.run(mpsim.Simulator(workload.circuit, "event"), stimulus, workload.ticks),
            "event",
        )
    built = {
        kind: kind(net, workload.drive(stimulus, min(300, ticks))) for kind, ticks in peers.items()
    }
    for _ in range(repeats):
        stimulus = workload.stimulus(rng, workload.ticks)
        trace, seconds = timed(workload.run, simulator, stimulus, workload.ticks)
        times["mpsim"].append(seconds / workload.ticks)
        for kind, peer in built.items():
            ticks = min(peers[kind], workload.ticks)
            theirs, seconds = peer.run(workload.drive(stimulus, ticks))
            same(trace[:ticks], theirs, kind.__name__)
            times[kind.__name__].append(seconds / ticks)
    set_up = lowering + max(first_seconds - min(times["mpsim"]) * workload.ticks, 0)
    return times.row(name, f"({simulator.engine})", set_up)
