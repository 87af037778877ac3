"""Verilator, with a register for each cell."""

import shutil
import subprocess
from collections import defaultdict

import numpy as np

from benchmarks.peers.net import Net

FLAGS = "-O3 --x-assign fast --x-initial fast --noassert -Wno-fatal -Wno-lint"
MAKE = "OPT_FAST=-O2 OPT_SLOW=-O0"

_MAIN = """
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include "Vnet.h"
int main(int, char** argv) {
  size_t ticks = atol(argv[1]);
  std::vector<unsigned long> x(ticks), y(ticks);
  if (fread(x.data(), 8, ticks, stdin) != ticks) return 1;
  Vnet net;
  net.eval();
  auto began = std::chrono::steady_clock::now();
  for (size_t t = 0; t < ticks; t++) {
    y[t] = net.y;
    net.x = x[t];
    net.clk = !net.clk;
    net.eval();
  }
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  fwrite(&seconds, 8, 1, stdout);
  fwrite(y.data(), 8, ticks, stdout);
}
"""


def install() -> str:
    """Returns its version."""
    if not shutil.which("verilator"):
        for words in (["update"], ["install", "-y", "verilator", "g++", "make"]):
            subprocess.run(["apt-get", "-qq", *words], check=True)
    return subprocess.check_output(["verilator", "--version"], text=True).split()[1]


def _module(net: Net) -> str:
    """Both edges of the clock are ticks, which halves the calls."""
    names = [f"x[{k}]" if k < net.inputs else f"c{k}" for k in range(net.init.size)]
    sums, vetoes = defaultdict(list), defaultdict(list)
    for source, target, weight, veto in zip(*(c.tolist() for c in net[3:7]), strict=True):
        term = f"{{31'b0, {names[source]}}}" + f" * {weight}" * (weight != 1)
        (vetoes if veto else sums)[target].append(names[source] if veto else term)
    cells = range(net.inputs, len(names))
    totals = {k: " + ".join(sums[k]) or 0 for k in cells}
    rules = (
        f"c{k} <= ($signed({totals[k]}) >= {net.threshold[k]}) & ~({' | '.join(vetoes[k]) or 0});"
        for k in cells
    )
    ports = f"input [{max(net.inputs, 1) - 1}:0] x, output [{net.outputs.size - 1}:0] y"
    return "\n".join(
        [
            f"module net(input clk, {ports});",
            *(f"reg c{k} = {net.init[k]};" for k in cells),
            f"assign y = {{{', '.join(names[k] for k in net.outputs[::-1])}}};",
            # Verilator takes many minutes over one block that holds every cell.
            *("always @(posedge clk or negedge clk) " + r.replace(" + ", " +\n") for r in rules),
            "endmodule\n",
        ]
    )


class Verilator:
    def __init__(self, net: Net, sample: np.ndarray) -> None:
        self.net, folder = net, net.folder("verilator", install() + FLAGS + MAKE + _MAIN)
        self.program = folder / "obj_dir" / "Vnet"
        if not self.program.exists():
            (folder / "net.v").write_text(_module(net))
            (folder / "main.cpp").write_text(_MAIN)
            build = (
                f"verilator --cc --exe --build -j 0 {FLAGS} -CFLAGS -march=native net.v main.cpp"
            )
            subprocess.run(
                [*build.split(), "-MAKEFLAGS", MAKE], cwd=folder, check=True, capture_output=True
            )

    def run(self, drive: np.ndarray) -> tuple[np.ndarray, float]:
        words = np.zeros((len(drive), 8), np.uint8)
        words[:, : (drive.shape[1] + 7) // 8] = np.packbits(drive, axis=1, bitorder="little")
        said = subprocess.check_output([self.program, str(len(drive))], input=words.tobytes())
        rows = np.frombuffer(said, np.uint8, offset=8).reshape(-1, 8)
        trace = np.unpackbits(rows, axis=1, count=self.net.outputs.size, bitorder="little")
        return trace, float(np.frombuffer(said, np.float64, 1)[0])
