"""The random nets of the sweep."""

from typing import NamedTuple

import numpy as np

import mpsim
from benchmarks.peers.plain_loop import Arrays, PlainLoop

KINDS = ("step", "step", "step", "integrate", "leaky", "sign", "spin")
KINDS += ("sigmoid", "ramp", "linear", "bipolar", "bistable")
# "signs" are plus or minus one float, such as 1/sqrt(20), so that sums are often exactly 0.
WEIGHTS = ("whole", "whole", "tenths", "floats", "floats", "signs")
_CAN_REST = ("step", "integrate", "leaky", "ramp")
_TRIAL_CELLS = 1_000


class Case(NamedTuple):
    cells: int
    fan_in: int
    activity: float  # the share of the cells that should fire, if they can rest
    kind: str
    weights: str
    delay: int  # the longest
    streams: int

    def __str__(self) -> str:
        return (
            f"{self.cells:,} {self.kind}, fan-in {self.fan_in}, {self.weights},"
            f" delay {self.delay}, {self.streams:,} stream{'s' * (self.streams > 1)}"
        )


def draw_case(rng: np.random.Generator, most_cells: int) -> Case:
    """Each feature is drawn by itself. A case that would take too much memory is drawn again."""
    while True:
        case = Case(
            min(round(10 ** rng.uniform(0.9, np.log10(most_cells) + 0.3)), most_cells),
            round(10 ** rng.uniform(0.2, 1.7 if rng.random() < 0.7 else 3)),
            float(rng.choice([0.002, 0.01, 0.05, 0.2, 0.5])),
            str(rng.choice(KINDS)),
            str(rng.choice(WEIGHTS)),
            int(rng.choice([1, 1, 1, 4, 20])),
            int(rng.choice([1, 1, 1, 1, 4, 64, 1_024])),
        )
        entries = case.cells * max(case.fan_in, case.streams * case.delay)
        work = case.cells * case.fan_in * case.streams
        if 10 <= case.cells >= case.fan_in and entries <= 8 * most_cells >= work / 16:
            return case


def draw_net(rng: np.random.Generator, case: Case) -> tuple[mpsim.Circuit, Arrays]:
    """The same net for mpsim and for the loop, which gets whole numbers wherever it can."""
    level = _level(rng, case) if case.kind in _CAN_REST else 0.0
    net = _arrays(rng, case, level)
    unit = {"tenths": 0.1, "signs": case.fan_in**-0.5}.get(case.weights, 1)
    weight, threshold = net.weight * 1, net.threshold * 1
    if net.weight.dtype.kind == "i" and case.weights == "tenths":
        weight, threshold = weight / 10, threshold / 10
    elif net.weight.dtype.kind == "i" and case.weights == "signs":
        # A multiple of the unit would be rounded, so a threshold lies between two of them.
        weight, threshold = weight * unit, (threshold - 0.5) * unit * (threshold != 0)
    circuit = mpsim.Circuit("random")
    circuit.add_input("x", net.inputs)
    kind, settings = ("integrate", {"leak": 0.1}) if case.kind == "leaky" else (case.kind, {})
    cells = circuit.add_cell("m", case.cells, kind=kind, threshold=threshold, **settings)
    circuit.connect(net.source, cells[net.target], weight=weight, delay=net.delay, each=True)
    circuit.add_output("y", cells[:16])
    return circuit, net._replace(outputs=np.arange(min(case.cells, 16)))


def draw_drive(rng: np.random.Generator, case: Case, inputs: int, ticks: int) -> np.ndarray:
    """By stream, tick and input."""
    rate = max(case.activity, 0.02) if case.kind in _CAN_REST else 0.5
    return rng.integers(1000, size=(case.streams, ticks, inputs), dtype=np.int16) < 1000 * rate


def _arrays(rng: np.random.Generator, case: Case, level: float) -> Arrays:
    """Some fibers come from the inputs. `level` is the mean threshold, in typical weights."""
    inputs, count = int(np.clip(case.cells // 20, 2, 1_000)), case.cells * case.fan_in
    source = inputs + rng.integers(case.cells, size=count)
    is_driven = rng.random(count) < 0.1
    source[is_driven] = rng.integers(inputs, size=np.count_nonzero(is_driven))
    if case.weights == "floats":
        weight = rng.normal(size=count)
    else:
        largest = {"whole": 3, "tenths": 15, "signs": 1}[case.weights]
        weight = rng.integers(1, largest + 1, count) * rng.choice([-1, 1], count)
    threshold = level * np.abs(weight).mean() * rng.uniform(0.25, 1.75, case.cells)
    if case.kind in ("step", "sign", "spin", "integrate"):
        threshold = threshold if case.weights == "floats" else np.ceil(threshold).astype(int)
    elif case.weights == "whole":
        pass
    else:  # the loop cannot use whole numbers
        scale = np.abs(weight).mean() * case.fan_in**0.5
        scale = 10 if case.weights == "tenths" else scale
        weight, threshold = weight / scale, threshold / scale
    if case.kind in ("linear", "bistable"):  # larger weights would make the values overflow
        weight = weight / (2 * np.abs(weight).mean() * case.fan_in)
    target = np.arange(case.cells).repeat(case.fan_in)
    delay = rng.integers(1, case.delay + 1, count)
    return Arrays(case.kind, inputs, source, target, weight, delay, threshold, target[:0])


def _level(rng: np.random.Generator, case: Case) -> float:
    """Finds the thresholds that give about the wanted activity, by trials on a smaller net."""
    cells = min(case.cells, max(_TRIAL_CELLS // (1 + case.fan_in // 50), case.fan_in))
    small, low, high = case._replace(cells=cells, delay=1, streams=1), 0.0, 4 * case.fan_in**0.5
    seed = rng.integers(2**32)
    for _ in range(8):
        own = np.random.default_rng(seed)
        net = _arrays(own, small, level := (low + high) / 2)._replace(outputs=np.arange(cells))
        trace = PlainLoop(net, "product").run(draw_drive(own, small, net.inputs, 60))[0]
        low, high = (level, high) if (trace[:, 30:] != 0).mean() > case.activity else (low, level)
    return low or high
