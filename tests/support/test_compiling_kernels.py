"""What happens while the cache of compiled code is empty."""

import os
import pty
import subprocess
import sys

import pytest

import mpsim
from mpsim.support import jit
from tests.helpers import SCALER

KERNELS = """
from mpsim.support.jit import kernel

@kernel
def double(n):
    return 2 * n

@kernel
def fourfold(n):
    return double(double(n))
"""


@pytest.fixture
def python(write, folder):
    write("own.py", KERNELS)
    settings = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}

    def run(script, **streams):
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, env=settings, text=True, **streams).split()

    return run


def test_only_a_terminal_is_told_and_only_while_something_is_compiled(python):
    script = "from mpsim.cli.process import set_up_process; set_up_process(); import own; print({})"
    terminal, stderr = pty.openpty()
    for _ in range(2):
        assert python(script.format("own.fourfold(3)"), stderr=stderr) == ["12"]
    assert python(script.format("own.double(3)"), stderr=subprocess.STDOUT) == ["6"]
    assert os.read(terminal, 1_000).count(b"compiling") == 1
    os.close(terminal), os.close(stderr)


def test_lost_time_adds_up_over_runs_until_it_repays_compiling(python):
    script = "from mpsim.support import jit; print(jit.is_worth_loading('own', {}))"
    share = script.format("0.6 * jit.COMPILE_SECONDS")
    assert python(share) == ["False"]
    assert python(share + "; import own; own.double(1)") == ["True"]
    assert python(script.format(0)) == ["True"]


def test_auto_stays_with_the_event_engine_if_compiling_another_would_not_pay(monkeypatch):
    monkeypatch.setattr(jit, "is_worth_loading", lambda module, seconds: False)
    simulator = mpsim.Simulator(mpsim.load(SCALER))
    assert simulator.run({"s": "1" * 2_000_001})["r"].sum() == 1_000_000
    assert simulator.engine == "event"
