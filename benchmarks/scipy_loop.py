"""The loop that a SciPy user writes for a net of `step` cells with unit delays."""

import time

import numpy as np
from scipy import sparse

import mpsim
from mpsim.circuit.netlist import lower


class SciPyLoop:
    """Tries a product with the state and a sum of the active rows, and keeps the quicker."""

    def __init__(self, circuit: mpsim.Circuit) -> None:
        net = self.net = lower(circuit)
        fibers = net.fibers
        excitation = np.bincount(fibers.target, fibers.weight * ~fibers.veto, net.size)
        # A veto outweighs all excitation together.
        veto = -np.maximum(excitation - net.threshold + 1, 0)
        weights = np.where(fibers.veto, veto[fibers.target], fibers.weight)
        widest = np.bincount(fibers.target, np.abs(weights)).max()
        self.type = np.min_scalar_type(-int(widest) - 1)
        ends = fibers.target, fibers.source
        self.columns = sparse.csr_array((weights.astype(self.type), ends), (net.size,) * 2)
        self.rows = self.columns.T.tocsr()
        self.add = self._product

    def _product(self, state: np.ndarray) -> np.ndarray:
        return self.columns @ state.view(np.int8).astype(self.type, copy=False)

    def _rows(self, state: np.ndarray) -> np.ndarray:
        active = self.rows[np.flatnonzero(state)]
        return active.T @ np.ones(active.shape[0], self.type)

    def tune(self, stimulus: dict[str, np.ndarray]) -> None:
        seconds = {}
        for add in (self._product, self._rows):
            self.add = add
            began = time.perf_counter()
            self.run(stimulus, 300)
            seconds[self.add] = time.perf_counter() - began
        self.add = min(seconds, key=seconds.__getitem__)

    def run(self, stimulus: dict[str, np.ndarray], ticks: int) -> np.ndarray:
        net, add = self.net, self.add
        drive = np.column_stack([stimulus[name][:ticks] for name in net.directory.inputs])
        inputs, outputs = drive.shape[1], net.directory.find("y")
        threshold, state = net.threshold.astype(self.type), net.init.astype(bool)
        trace = np.empty((len(drive), *outputs.shape), np.int8)
        for tick, given in enumerate(drive):
            if tick:
                state = add(state) >= threshold
            state[:inputs] = given
            trace[tick] = state[outputs]
        return trace
