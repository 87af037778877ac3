"""The NumPy or SciPy loop that a capable user would write, for any kind of cell.

It uses the narrowest numbers that hold its sums. With float weights, its sums are not exact.
"""

import time
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Arrays(NamedTuple):
    kind: str  # "leaky" is `integrate` with `leak 0.1`
    inputs: int
    source: np.ndarray  # the inputs are numbered first
    target: np.ndarray  # the cells are numbered from 0
    weight: np.ndarray
    delay: np.ndarray
    threshold: np.ndarray
    outputs: np.ndarray


def _sigmoid(a: np.ndarray) -> np.ndarray:
    np.exp(np.negative(a, out=a), out=a)
    a += 1
    return np.reciprocal(a, out=a)


_GRADED = {
    "linear": lambda a, y: a,
    "ramp": lambda a, y: np.clip(a, 0, 1, out=a),
    "sigmoid": lambda a, y: _sigmoid(a),
    "bipolar": lambda a, y: np.tanh(np.multiply(a, 0.5, out=a), out=a),
    "bistable": lambda a, y: y + 0.05 * (y - y * y * y + a),
}


class PlainLoop:
    """`method` is a sparse `product`, a `dense` one, or a sum over the `active` signals."""

    def __init__(self, net: Arrays, method: str) -> None:
        self.net, self.method, cells = net, method, net.threshold.size
        self.depth, self.size = int(net.delay.max()), net.inputs + cells
        self.type = np.dtype(np.float64)
        if net.weight.dtype.kind == "i" and net.kind not in _GRADED:
            widest = np.bincount(net.target, np.abs(net.weight)).max() + np.abs(net.threshold).max()
            narrow = np.min_scalar_type(-int(widest) - 1)
            self.type = np.dtype(np.float32) if method == "dense" else narrow
        columns = (self.depth - net.delay) * self.size + net.source
        ends = net.target.astype(np.int32), columns.astype(np.int32)
        shape = cells, self.depth * self.size
        self.matrix = sparse.csr_array((net.weight.astype(self.type), ends), shape)
        if method != "product":
            self.matrix = self.matrix.toarray() if method == "dense" else self.matrix.T.tocsr()

    @staticmethod
    def methods(net: Arrays, streams: int) -> list[str]:
        entries = net.threshold.size * (net.threshold.size + net.inputs) * int(net.delay.max())
        is_dense = entries <= max(64 * net.source.size, 10**5) and entries <= 2**26
        can_rest = streams == 1 and net.kind in ("step", "integrate", "leaky", "ramp")
        return ["product", *["dense"] * is_dense, *["active"] * can_rest]

    def _active(self, window: np.ndarray) -> np.ndarray:
        chosen = np.flatnonzero(window != 0)
        return self.matrix[chosen].T @ window[chosen]

    def run(self, drive: np.ndarray) -> tuple[np.ndarray, float]:
        """From inputs by stream, tick and column: the outputs likewise, and the seconds taken."""
        net, depth, size, kind = self.net, self.depth, self.size, self.net.kind
        streams = (len(drive),) if len(drive) > 1 else ()
        drive = np.ascontiguousarray(drive.transpose(1, 2, 0) if streams else drive[0])
        add = self._active if self.method == "active" else self.matrix.__matmul__
        keeps_sums = kind in ("integrate", "leaky")
        v_type = np.float64 if kind == "leaky" else np.promote_types(self.type, np.int32)
        threshold = net.threshold.astype(v_type if keeps_sums else self.type)
        threshold = threshold.reshape(-1, *[1] * len(streams))
        # Each tick is stored twice, so that the last `depth` of them are always in one piece.
        past = np.zeros((2 * depth * size, *streams), self.type)
        y = past[net.inputs : size].copy()
        v, rule, outputs = np.zeros(y.shape, v_type), _GRADED.get(kind), net.outputs
        trace = np.empty((len(drive), outputs.size, *streams), self.type)
        began = time.perf_counter()
        for tick, given in enumerate(drive):
            at = tick % depth * size
            if tick:
                a = add(past[at : at + depth * size])
                if kind == "step":
                    y = a >= threshold
                elif rule:
                    a -= threshold
                    y = rule(a, y)
                elif kind == "sign":
                    y = (a >= threshold).view(np.int8) * 2 - 1
                elif kind == "spin":
                    y = (
                        np.sign(2 * np.sign(a - threshold) + y)
                        if a.dtype.kind == "i"
                        else (np.where(a == threshold, y, np.sign(a - threshold)))
                    )
                else:
                    if kind == "leaky":
                        v *= 0.9
                    v += a
                    y = v >= threshold
                    v *= ~y
            past[at : at + net.inputs], past[at + net.inputs : at + size] = given, y
            if depth > 1:
                past[at + depth * size : at + (depth + 1) * size] = past[at : at + size]
            trace[tick] = y[outputs]
        seconds = time.perf_counter() - began
        return (trace.transpose(2, 0, 1) if streams else trace[None]), seconds
