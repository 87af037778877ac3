"""Anneals with dwave-samplers. It reads one job in JSON, and prints the results in JSON."""

import json
import sys

import dimod
from dwave.samplers import SimulatedAnnealingSampler

job = json.load(sys.stdin)
# Its energy has the opposite sign.
model = dimod.BQM.from_ising({}, {(i, j): -weight for i, j, weight in job["couplings"]})
results = {}
for rule in ("Gibbs", "Metropolis"):
    found = SimulatedAnnealingSampler().sample(
        model,
        num_reads=job["streams"],
        beta_schedule_type="custom",
        beta_schedule=[1 / temperature for temperature in job["temperatures"]],
        proposal_acceptance_criteria=rule,
        seed=job["seed"],
    )
    results[rule] = found.record.energy.mean(), found.info["timing"]["sampling_ns"] / 1e9
json.dump(results, sys.stdout)
