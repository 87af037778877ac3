"""Run with `python -m benchmarks`."""

from mpsim.support import jit

jit.COMPILE_SECONDS = 0  # so that `auto` chooses as it does once the engines are compiled
