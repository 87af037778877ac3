"""Brian2 and SuperNeuroMAT, in an environment of their own, since Brian2 needs an older NumPy."""

import subprocess
from pathlib import Path

import numpy as np

from benchmarks.peers.environments import python_with
from benchmarks.peers.net import Net

PACKAGES = ["brian2==2.9.0", "superneuromat==3.5.0", "numpy<2.4", "scipy", "numba", "setuptools"]


class _Worker:
    name: str

    def __init__(self, net: Net, sample: np.ndarray) -> None:
        self.folder = net.folder(self.name, "")
        np.savez(self.folder / "net.npz", **net._asdict())
        python = python_with(PACKAGES, "environment")
        command = [python, Path(__file__).with_name("spiking_worker.py"), self.name]
        self.process = subprocess.Popen(command, cwd=self.folder, stdin=-1, stdout=-1, text=True)

    def run(self, drive: np.ndarray) -> tuple[np.ndarray, float]:
        np.save(self.folder / "drive.npy", drive)
        print(file=self.process.stdin, flush=True)
        seconds = float(self.process.stdout.readline())
        return np.load(self.folder / "trace.npy"), seconds


class Brian2(_Worker):
    name = "brian2"


class SuperNeuroMAT(_Worker):
    name = "superneuromat"
