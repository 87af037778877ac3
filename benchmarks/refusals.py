"""How soon an input past a limit is refused, under a cap of 4 GiB. Arguments pick cases by name."""

import sys
import tempfile

from benchmarks.measure import measure
from tests.oversized import CASES, prepare

refused = []
chosen = [name for name in CASES if any(word in name for word in sys.argv[1:] or [""])]
for name in chosen:
    with tempfile.TemporaryDirectory() as folder:
        prepare(case := CASES[name], folder)
        found = measure(*case.command.split(), folder=folder, cap=4 * 2**30, patience=60)
    is_refused = found.code in (2, 3) and case.says in found.messages
    refused += [found] * is_refused
    outcome = "refused" if is_refused else f"NOT REFUSED: {found.messages[-200:]!r}"
    print(f"{name:40} {found.seconds:5.1f} s {found.mebibytes:6,} MiB  {outcome}", flush=True)
print(
    f"{len(refused)} of {len(chosen)} refused, in at most "
    f"{max((found.seconds for found in refused), default=0):.1f} s and "
    f"{max((found.mebibytes for found in refused), default=0):,} MiB"
)
sys.exit(len(refused) < len(chosen))
