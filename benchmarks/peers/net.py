"""A net as the peers take it: plain arrays, with the inputs first."""

import hashlib
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import platformdirs

import mpsim
from mpsim.circuit.netlist import lower

CACHE = platformdirs.user_cache_path("mpsim") / "benchmarks"


class Net(NamedTuple):
    inputs: int
    threshold: np.ndarray
    init: np.ndarray
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray  # a veto's outweighs all the excitation of its cell
    veto: np.ndarray
    outputs: np.ndarray
    leak: float  # 1 for `step` cells. `integrate` cells all have the same leak and threshold

    @staticmethod
    def of(circuit: mpsim.Circuit) -> "Net":
        net = lower(circuit)
        source, target, weight, _, veto, _ = net.fibers
        excitation = np.bincount(target, np.maximum(weight, 0) * ~veto, net.size).astype(int)
        weight = np.where(veto, -np.maximum(excitation - net.threshold + 1, 0)[target], weight)
        outputs = np.array(net.directory.outputs.signals)
        leak = float(net.settings["leak"][-1]) if net.integrating.size else 1.0
        return Net(
            int(net.is_input.sum()),
            net.threshold,
            net.init,
            source,
            target,
            weight,
            veto,
            outputs,
            leak,
        )

    def folder(self, peer: str, recipe: str) -> Path:
        """Where a peer keeps its build of this net."""
        digest = hashlib.sha256(
            recipe.encode() + b"".join(np.array(part).tobytes() for part in self)
        )
        (folder := CACHE / f"{peer}-{digest.hexdigest()[:16]}").mkdir(parents=True, exist_ok=True)
        return folder


class Peer(Protocol):
    def run(self, drive: np.ndarray) -> tuple[np.ndarray, float]:
        """From a row of inputs a tick: the outputs by tick, and the seconds that its loop took."""
