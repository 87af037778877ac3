"""Peers that are installed in environments of their own, on first use."""

import subprocess
import venv
from pathlib import Path

from benchmarks.peers.net import CACHE


def python_with(packages: list[str], name: str) -> Path:
    folder = CACHE / name
    if not (done := folder / "installed").exists() or done.read_text() != str(packages):
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *packages], check=True)
        done.write_text(str(packages))
    return folder / "bin" / "python"
