"""The loops that a SciPy user writes."""

import time

import numpy as np
from scipy import sparse

from benchmarks.peers.net import Net


class SciPy:
    """Tries a product with the state and a sum of the active rows, and keeps the quicker."""

    def __init__(self, net: Net, sample: np.ndarray) -> None:
        self.net = net
        widest = max(np.bincount(net.target, np.abs(net.weight)).max(), np.abs(net.threshold).max())
        self.type = np.min_scalar_type(-int(widest) - 1)
        shape = (net.threshold.size,) * 2
        self.columns = sparse.csr_array(
            (net.weight.astype(self.type), (net.target, net.source)), shape
        )
        self.rows = self.columns.T.tocsr()
        seconds = {}
        for add in (self._product, self._rows) if sample.ndim == 2 else [self._product]:
            self.add = add
            seconds[add] = self.run(sample)[1]
        self.add = min(seconds, key=seconds.__getitem__)

    def _product(self, state: np.ndarray) -> np.ndarray:
        return self.columns @ state.view(np.int8).astype(self.type, copy=False)

    def _rows(self, state: np.ndarray) -> np.ndarray:
        active = self.rows[np.flatnonzero(state)]
        return active.T @ np.ones(active.shape[0], self.type)

    def run(self, drive: np.ndarray) -> tuple[np.ndarray, float]:
        """A batch has its streams on a last axis."""
        if self.net.leak < 1:
            return self._integrate(drive)
        net, add, streams = self.net, self.add, drive.shape[2:]
        threshold = net.threshold.astype(self.type).reshape(-1, *[1] * len(streams))
        state = np.empty((net.init.size, *streams), bool)
        state.T[:] = net.init
        trace = np.empty((len(drive), net.outputs.size, *streams), np.int8)
        began = time.perf_counter()
        for tick, given in enumerate(drive):
            if tick:
                state = add(state) >= threshold
            state[: net.inputs] = given
            trace[tick] = state[net.outputs]
        return trace, time.perf_counter() - began

    def _integrate(self, drive: np.ndarray) -> tuple[np.ndarray, float]:
        net, add = self.net, self.add
        v, threshold = (
            np.zeros(net.init.size, float if net.leak else np.int32),
            int(net.threshold[-1]),
        )
        state, trace = np.zeros(v.size, bool), np.empty((len(drive), net.outputs.size), np.int8)
        began = time.perf_counter()
        for tick, given in enumerate(drive):
            if net.leak:
                v *= 1 - net.leak
            v += add(state)
            state = v >= threshold
            v[np.flatnonzero(state)] = 0
            state[: net.inputs] = given
            trace[tick] = state[net.outputs]
        return trace, time.perf_counter() - began
