"""The numbers with which the clock-driven kernel computes.

A circuit with graded signals, or with `integrate` cells that have long weights, is computed in
float64. Any other has int8 values, which stay in the fastest cache, and int32 sums. Weights that do
not fit are rounded, and a sum that is then too close to its threshold goes to `close_calls.py`.
"""

from typing import NamedTuple

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import INTEGRATE
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared.scaling import NO_SLACK, Scaled, largest_sums

_SUM_BITS = 30
_MOST_COUNTED = 127  # fibers


class Numbers(NamedTuple):
    weights: Array
    thresholds: Array
    # For each cell: an activation is a close call if its size is from `close[0]` to `close[1]`.
    close: Array


def numbers_of(netlist: Netlist, scaled: Scaled) -> Numbers:
    """An `integrate` cell gets its plain sum, and `potentials.py` does the rest."""
    integrates = netlist.is_kind(INTEGRATE)
    scaled = scaled._replace(
        threshold=scaled.threshold * ~integrates, slack=np.where(integrates, NO_SLACK, scaled.slack)
    )
    if netlist.is_graded.any() or (scaled.bound[integrates] > 2**_SUM_BITS).any():
        close = np.stack([np.zeros(netlist.size), scaled.slack])
        return Numbers(scaled.weight, scaled.threshold, close)
    fibers, bound = netlist.fibers, largest_sums(netlist, scaled)
    is_rounded = (scaled.slack > 0) | (bound > 2**_SUM_BITS)
    shift = is_rounded * (_SUM_BITS - np.frexp(bound)[1])
    terms = np.bincount(fibers.target, minlength=netlist.size)

    # With a threshold of 0, every tick without a pulse would be a close call. So the low bits of
    # such a sum count the pulses, and the sum is 0 only if there were none.
    counts = is_rounded & (netlist.threshold == 0) & (terms <= _MOST_COUNTED)
    counts[fibers.target[~netlist.is_bit[fibers.source]]] = False
    low_bits = counts * np.frexp(terms)[1]
    weights = np.rint(np.ldexp(scaled.weight, (shift - low_bits)[fibers.target])).astype(np.int32)
    if counts.any():
        weights <<= low_bits[fibers.target]
        weights += counts[fibers.target]

    slack = (terms + 1) * (2**low_bits + counts) + np.ldexp(np.maximum(scaled.slack, 0), shift)
    slack = np.where(is_rounded, np.minimum(np.ceil(slack), 2**31 - 1), NO_SLACK)
    thresholds = np.rint(np.ldexp(scaled.threshold, shift)).astype(np.int32)
    return Numbers(weights, thresholds, np.stack([counts, slack]).astype(np.int32))
