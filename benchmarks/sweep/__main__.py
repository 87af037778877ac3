"""Compares `auto` with a plain loop and with every engine, on many random nets."""

import argparse
from statistics import geometric_mean

import numpy as np

from benchmarks.sweep.cases import draw_case
from benchmarks.sweep.measuring import Outcome, measure
from benchmarks.timing import shown
from mpsim.engines.catalogue import SPECS

HEADER = (
    "| case | net | activity | `auto`, a tick | ratio to the loop | ratio to the best engine |\n"
    "|---|---|---|---|---|---|"
)


def row(number: int, outcome: Outcome) -> str:
    cells = (
        number,
        outcome.case,
        f"{outcome.activity:.1%}",
        f"{shown(outcome.seconds['auto'])} ({outcome.chosen})",
        f"{outcome.ratio('loop'):.3g} ({outcome.method})",
        f"{outcome.ratio(outcome.best):.2f} ({outcome.best})",
    )
    return f"| {' | '.join(map(str, cells))} |"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("numbers", nargs="*", type=int, help="the cases to run; by default all")
parser.add_argument("--cases", type=int, default=120, help="how many there are")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--most-cells", type=int, default=10**6)
parser.add_argument("--repeats", type=int, default=3)
options, outcomes = parser.parse_args(), {}

print(HEADER)
for number in options.numbers or range(options.cases):
    rng = np.random.default_rng([options.seed, number])
    outcomes[number] = measure(draw_case(rng, options.most_cells), rng, options.repeats)
    print(row(number, outcomes[number]), flush=True)

for title, ratios in {
    "the loop": {number: found.ratio("loop") for number, found in outcomes.items()},
    "the best engine": {number: found.ratio(found.best) for number, found in outcomes.items()},
}.items():
    mean = geometric_mean(ratios.values())
    print(f"\nThe geometric mean of the ratios to {title} is {mean:.3g}. The worst are:\n")
    worst = sorted(ratios, key=ratios.__getitem__)[:5]
    print(HEADER, *(row(number, outcomes[number]) for number in worst), sep="\n")
wins = [outcome.best for outcome in outcomes.values()]
print(f"\nThe best engine was: {', '.join(f'{name} {wins.count(name)}' for name in SPECS)}.")
