"""The peak memory of building and running the workload `leaky` with a million cells."""

import resource

import numpy as np

import mpsim
from benchmarks import workloads

net = workloads.integrating(np.random.default_rng(0), 1_000_000, 0, leak=0.1).circuit
trace = mpsim.Simulator(net).run({"x": mpsim.RandomBits(0.01)}, 200)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(f"{net}: {trace['y'].mean():.1%} of the outputs fire, and the peak memory is {peak:,} MiB")
