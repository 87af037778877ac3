"""Times `mpsim run` on a million ticks of a KISS2 machine, and checks them against its table.

Usage: python -m benchmarks.tbk path/to/tbk.kiss2
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests import kiss2_tables

machine = Path(sys.argv[1]).resolve()
inputs, outputs = map(np.array, kiss2_tables.walk(machine, 10**6, seed=0))
with tempfile.TemporaryDirectory() as folder:
    header = ",".join(f"x[{i}]" for i in range(inputs.shape[1]))
    np.savetxt(Path(folder, "walk.csv"), inputs, "%d", ",", header=header, comments="")
    command = ["mpsim", "run", machine, "--inputs", "walk.csv", "-o", "trace.csv"]
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True)
    seconds = time.perf_counter() - began
    trace = np.loadtxt(Path(folder, "trace.csv"), int, delimiter=",", skiprows=1)
if not np.array_equal(trace[2 : 2 + len(outputs), -outputs.shape[1] :], outputs):
    sys.exit("the trace differs from the table")
print(f"{len(outputs):,} ticks match the table; the command took {seconds:.1f} s")
