"""Experiments on what the memories hold."""

from collections.abc import Iterator, Sequence

import numpy as np

from mpsim import limits
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.errors import option
from mpsim.formats.datasets.patterns import Patterns, read_patterns
from mpsim.formats.datasets.stored_patterns import stored_patterns
from mpsim.models import assess, bgn, hamming, hopfield, recall, with_noise
from mpsim.models.memories import rules
from mpsim.models.training import check_positive
from mpsim.simulation.simulator import checked_count
from mpsim.support.files import bundled
from mpsim.views.plots.patterns import side_by_side, table

_NOISES = (0.0, 0.1, 0.2, 0.3)
_TRIALS = 50
_MOST_PROBES = 100
_SIDE = 7  # of a letter


def final_states(circuit: Circuit, probes: Array) -> Array:
    return np.array([result.state for result in recall(circuit, probes)])


def _letters(count: int | None = None) -> Patterns:
    return read_patterns(bundled("circuits") / "models" / "letters.txt", count)


def _on_letters(nets: dict[str, Circuit], seed: int) -> Iterator[str]:
    letters = _letters()
    pictures = letters.values.reshape(-1, _SIDE, _SIDE)
    yield from side_by_side([(letters.label(k), picture) for k, picture in enumerate(pictures)])
    rows = [["exact recall, by noise", *(f"{noise:.0%}" for noise in _NOISES)]]
    for name, net in nets.items():
        clean = stored_patterns(net, _SIDE**2).values
        states = (final_states(net, with_noise(clean, noise, _TRIALS, seed)) for noise in _NOISES)
        shares = ((found == clean.repeat(_TRIALS, axis=0)).all(axis=1).mean() for found in states)
        rows.append([name, *(f"{share:.0%}" for share in shares)])
    yield from table(rows)


def exercise3(seed: int) -> Iterator[str]:
    """A Hopfield net stores two letters of 7 x 7 pixels, and then seven letters."""
    runs = [("hebb", 2), ("hebb", 7), ("projection", 7)]
    nets = {f"{rule}, {count} letters": hopfield(_letters(count), rule) for rule, count in runs}
    yield from _on_letters(nets, seed)


def exercise4(seed: int) -> Iterator[str]:
    """A Hamming net stores the same letters as in exercise 3."""
    yield from _on_letters({f"{count} letters": hamming(_letters(count)) for count in (2, 7)}, seed)


def mean_overlap(
    load: float,
    seed: int = 0,
    size: int = 500,
    nets: int = 10,
    rule: str = "hebb",
    temperature: float = 0,
) -> float:
    """Measures how well Hopfield nets keep random patterns. This is one entry of `capacity`.

    Each net is started in its patterns, or in at most 100 evenly spaced ones if it has more.

    Args:
        load: The number of patterns for each cell. A net stores at least one pattern.
        seed: The seed for all random choices.
        size: The number of cells.
        nets: How many nets are tried, each with new patterns.
        rule: The learning rule, as for `models.hopfield`.
        temperature: The temperature of the cells, as for `models.recall`.

    Returns:
        The mean overlap of a pattern with its recall: 1 if they are equal, and near 0 if they are
        unrelated. Above the temperature 0, it is an average over the second half of each run.

    Raises:
        MpsimError: A setting is not valid, or the nets would be too large.
    """
    size, nets = checked_count(size, option("size")), checked_count(nets, option("nets"))
    check_positive(size=size, nets=nets, loads=load)
    limits.FIBERS.check(size * (size - 1))
    count = max(1, round(min(load, 2**63) * size))
    limits.ENTRIES.check(count * size)
    rng, overlaps = np.random.default_rng(checked_count(seed, "a seed")), []
    for k in range(nets):
        patterns = rng.choice([-1, 1], (count, size))
        probes = patterns[:: -(-count // _MOST_PROBES)]
        own_seed = (seed * nets + k) % 2**63
        results = recall(hopfield(patterns, rule), probes, temperature=temperature, seed=own_seed)
        ends = np.array([r.state if r.mean is None else r.mean for r in results])
        overlaps.append(np.mean(ends * probes))
    return float(np.mean(overlaps))


def capacity(
    seed: int,
    size: int = 500,
    rule: str = "hebb",
    temperature: float = 0,
    loads: Sequence[float] | None = None,
) -> Iterator[str]:
    """With Hebb's rule, a Hopfield net of 500 cells fails near 0.15 patterns per cell."""
    if loads is None and rule == "hebb":
        loads = (0.02, 0.05, 0.08, 0.10, 0.14) if temperature else (0.10, 0.14, 0.15, 0.18, 0.20)
    elif loads is None:
        loads = (0.1, 0.2, 0.4, 0.6, 0.8)
    overlaps = [
        mean_overlap(load, seed, size, rule=rule, temperature=temperature) for load in loads
    ]
    titles = [np.format_float_positional(float(load), min_digits=2) for load in loads]
    yield from table(
        [["patterns a cell", *titles], ["mean overlap", *(f"{m:.3f}" for m in overlaps)]]
    )


def overlaps_after_cuts(shares: Sequence[float], seed: int) -> list[float]:
    """Recalls ten random patterns on 200 cells from 10% noise, after removing some fibers."""
    rng = np.random.default_rng(seed)
    patterns = rng.choice([-1, 1], (10, 200))
    probes = with_noise(patterns, 0.1, 10, seed)
    weights = rules.coupling(hopfield(patterns, "hebb"))
    # Fibers are removed in both directions, because only symmetric weights guarantee settling.
    draws = np.triu(rng.random(weights.shape))
    overlaps = []
    for share in shares:
        net = Circuit("damaged")
        cells = net.add_cell("x", 200, kind="spin", order="sequential")
        net.connect_matrix(cells, cells, weights * (draws + draws.T >= share))
        overlaps.append(float(np.mean(final_states(net, probes) * patterns.repeat(10, axis=0))))
    return overlaps


def decay(seed: int) -> Iterator[str]:
    """A memory gets worse gradually as its fibers are removed."""
    shares = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95)
    overlaps = (f"{overlap:.3f}" for overlap in overlaps_after_cuts(shares, seed))
    yield "A Hebbian Hopfield net: 10 patterns on 200 cells, from probes with an overlap of 0.8."
    titles = [f"{share:.0%}" for share in shares]
    yield from table([["fibers removed", *titles], ["mean overlap", *overlaps]])


def overlapping_patterns() -> Array:
    """Three patterns that share ten active cells, and have two more active cells each."""
    return np.hstack([np.ones((3, 10), int), 2 * np.eye(3, dtype=int).repeat(2, axis=1) - 1])


def thought(seed: int) -> Iterator[str]:
    """The paper's thought experiment: Hebb's rule loses patterns that overlap."""
    patterns = overlapping_patterns()
    yield from side_by_side([(str(k), row.reshape(4, 4)) for k, row in enumerate(patterns)])
    nets = {
        "Hopfield, Hebb": hopfield(patterns, "hebb"),
        "BGN, Hebb": bgn(patterns, "hebb"),
        "BGN, CD at amplitude 1": bgn(patterns, amplitude=1, seed=seed),
        "BGN, CD at amplitude 2": bgn(patterns, seed=seed),
    }
    for name, net in nets.items():
        yield f"{name}: {assess(net, seed)}"
