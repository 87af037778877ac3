import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from mpsim.cli import main
from mpsim.support import jit

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5_000, **_COMMON)
settings.load_profile("quick")
jit.COMPILE_SECONDS = 0  # so that `auto` chooses the same engines, whatever is in the cache


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def cli(folder, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(params=["reference", "event"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def tool():
    """Finds a program that a test needs. Away from CI, the test is skipped without it."""

    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"`{name}` is not installed")
        return path

    return find


@pytest.fixture
def corpus():
    if "MPSIM_CORPUS" not in os.environ:
        pytest.skip("MPSIM_CORPUS does not name a folder of public machine files")
    return Path(os.environ["MPSIM_CORPUS"])
