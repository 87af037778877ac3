"""Input past a limit is refused before its memory is taken."""

import os
import tracemalloc

import pytest

from tests.helpers import circuit, refusal
from tests.oversized import CASES, prepare


# `python -m benchmarks.refusals` also tries the slow ones.
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.is_slow])
def test_too_large(cli, folder, name):
    if "/dev/" in CASES[name].command and os.name != "posix":
        pytest.skip("this needs a Unix device")
    prepare(CASES[name], folder)
    before = set(folder.iterdir())
    tracemalloc.start()
    result = cli(*CASES[name].command.split())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.code in (2, 3)
    lines = [line for line in result.err.splitlines() if " of at most " not in line]  # progress
    assert CASES[name].says in lines[0]
    assert set(folder.iterdir()) == before
    assert peak < 500 * 2**20


def test_at_the_limits():
    assert circuit("meta a = " + "(" * 200 + "1" + ")" * 200).meta["a"] == 1
    assert circuit("meta a = " + "9" * 300).meta["a"] == 10**300 - 1
    assert circuit("meta a = " + "+".join("1" * 2000)).meta["a"] == 2000
    assert circuit("cell m[10_000_000]").cell_count == 10**7


def test_an_endless_chain_of_operators_is_an_error():
    assert "nested too deeply" in str(refusal(circuit, "meta a = " + "-" * 30_000 + "1"))
